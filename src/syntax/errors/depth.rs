//! The limit on nesting, which bounds the parser's stack and the recursion of every later pass.

use super::Problems;
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::Ast;
use crate::syntax::token::Kind;

pub const MAX_DEPTH: u32 = 20_000;

/// How deep the tokens so far have gone. This is known before parsing starts.
#[derive(Default)]
pub struct Nesting {
    brackets: u32,
    prefixes: u32,
}

impl Nesting {
    /// Takes in the next token, and says whether it goes past the limit.
    #[inline]
    pub fn overflows_at(&mut self, kind: Kind) -> bool {
        match kind {
            Kind::Minus | Kind::Bang | Kind::Tilde | Kind::Star | Kind::Ampersand => {
                self.prefixes += 1;
            }
            _ if kind.opens() => self.brackets += 1,
            _ if kind.closes() => self.brackets = self.brackets.saturating_sub(1),
            _ => self.prefixes = 0,
        }
        self.brackets + self.prefixes > MAX_DEPTH
    }
}

/// Whether the nodes from index `first` on are within the limit. A chain of `+` has no brackets,
/// and is a tall tree all the same.
pub fn check_height(ast: &Ast, first: usize, problems: &mut Problems) -> bool {
    if ast.node_count() - first <= MAX_DEPTH as usize {
        return true;
    }
    let mut heights = Vec::with_capacity(ast.node_count() - first);
    for node in ast.nodes_from(first) {
        let mut height = 1;
        ast.for_each_child(node, |child| height = height.max(heights[child.index() - first] + 1));
        if height > MAX_DEPTH {
            problems.diagnostics.push(too_deep(ast.span(node).before()));
            return false;
        }
        heights.push(height);
    }
    true
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error("nested-too-deeply", span, format!("this nests over {MAX_DEPTH} levels deep"))
        .note("each bracket, each operator of a chain and each `else if` is one level")
        .help("move a part into a variable or an act of its own")
}
