//! From characters to an abstract syntax tree.

pub mod ast;
mod builder;
mod lexer;
mod literal;
mod parser;
mod token;
mod walk;

#[cfg(test)]
mod tests;

use crate::source::{Diagnostic, FileId, Sources, Span};
use ast::{Ast, Node, NodeId};
use builder::Builder;
pub use lexer::is_name;

/// Adds a file's tree to `ast`, and returns its `File` node.
pub fn parse(
    ast: &mut Ast,
    sources: &Sources,
    file: FileId,
    diagnostics: &mut Vec<Diagnostic>,
) -> NodeId {
    let text = &*sources.file(file).text;
    let tokens = lexer::tokenize(text, file, &mut ast.comments);
    let parsed = parser::strict(&Builder::new(ast, text, file), tokens.iter().copied());
    parsed.unwrap_or_else(|stuck| {
        let place = tokens.get(stuck.at).map_or(text.len()..text.len(), |token| token.range());
        diagnostics.push(Diagnostic::error("expected", Span::new(file, place), "syntax error"));
        let none = ast.add_list([]);
        ast.add(Node::File { futures: none, items: none }, Span::new(file, 0..text.len()))
    })
}
