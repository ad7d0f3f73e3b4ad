//! A parser trace: every shift and reduce, and the value that each action built.

use std::rc::Rc;

use ublc_source::{FileId, Sources, Span};
use ublc_workbench::grammar::Terminal;
use ublc_workbench::parse::ParseStep;
use ublc_workbench::tables::lr::StateId;

use super::Dialect;
use crate::syntax::ast::Ast;
use crate::syntax::builder::{ActionValue, Builder, Tree};
use crate::syntax::errors::SyntaxErrors;
use crate::syntax::{Unit, tokenize};

/// A list with more elements than this is shown as its first and last, to keep the trace narrow.
const MAX_ELEMENTS: usize = 3;

pub struct ParserTrace {
    /// The terminal is `None` for a token that no rule uses.
    pub tokens: Vec<(Option<Terminal>, Span)>,
    /// The bottom of the stack. For an expression, it is a state in which one must come next.
    pub first_state: StateId,
    /// The lookahead after the last token: `$`, or the `;` that would end an expression.
    pub end: Terminal,
    pub steps: Vec<TraceStep>,
    /// The last step cannot show this, because the trace of an expression has no `Accept` step.
    pub is_accepted: bool,
}

pub struct TraceStep {
    pub step: ParseStep,
    /// The value that it pushes: a token's text, `#12` for a node, `[#3 #7]`, `None`.
    pub value: Rc<str>,
    /// If that is a node, its label.
    pub label: Option<Rc<str>>,
}

impl Dialect {
    /// Parses up to the first error. Its message comes from [`parse`](crate::syntax::parse).
    pub fn trace(&self, sources: &Sources, file: FileId, unit: Unit) -> ParserTrace {
        let text = &*sources.file(file).text;
        let tokens = tokenize(Some(self), &mut Vec::new(), &mut SyntaxErrors::new(text, file))
            .unwrap_or_default();
        let (mut ast, mut steps, mut last_node) = (Ast::default(), Vec::<TraceStep>::new(), None);
        let builder = Builder::new(&mut ast, text, file);
        let outcome = self.translate(unit, &builder, &tokens, |operation, value| {
            let node = match value {
                Some(ActionValue::Tree(tree) | ActionValue::Maybe(Some(tree))) => Some(tree.id()),
                _ => None,
            };
            // Most reductions pass on the node that the one before made.
            let is_passed_on = std::mem::replace(&mut last_node, node) == node && node.is_some();
            let (value, label) = match steps.last().filter(|_| is_passed_on) {
                Some(last) => (last.value.clone(), last.label.clone()),
                None => (
                    value.map_or(String::new(), |value| describe(value, text)).into(),
                    node.map(|node| builder.ast().label(node).into()),
                ),
            };
            steps.push(TraceStep { step: operation.into(), value, label });
        });
        let extent = self.extent(unit);
        ParserTrace {
            tokens: tokens.iter().map(|&it| (self.terminals.of(it, text), it.span(file))).collect(),
            first_state: extent.first_state,
            end: extent.end,
            steps,
            is_accepted: outcome.is_ok(),
        }
    }
}

fn describe(value: &ActionValue, text: &str) -> String {
    let number = |tree: &Tree| format!("#{}", tree.id().index());
    match value {
        ActionValue::Tree(tree) | ActionValue::Maybe(Some(tree)) => number(tree),
        ActionValue::Maybe(None) => "None".into(),
        ActionValue::Trees(trees) => match &trees[..] {
            [first, .., last] if trees.len() > MAX_ELEMENTS => {
                format!("[{} … {}]", number(first), number(last))
            }
            _ => format!("[{}]", trees.iter().map(number).collect::<Vec<_>>().join(" ")),
        },
        ActionValue::Token(token) => text[token.range()].into(),
        ActionValue::Op(op) => format!("Op::{op:?}"),
        ActionValue::Prefix(op) => format!("Prefix::{op:?}"),
        ActionValue::Boolean(value) => value.to_string(),
        ActionValue::Number(value) => value.to_string(),
        ActionValue::String(text) => format!("\"{text}\""),
        ActionValue::Unusable => "()".into(),
    }
}
