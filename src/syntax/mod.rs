//! From characters to an abstract syntax tree.
//!
//! The [`lexer`] cuts the text into tokens. The [`parser`], generated from `grammar/ubl.lalrpop`,
//! shifts and reduces them, and at each reduction asks the [`builder`] for a node of the [`ast`].
//! That is all that happens to a valid file. For any other, [`errors`] says what is wrong and
//! mends the tokens, so that there is a tree all the same.
//!
//! A [`dialect`] takes the parser's place, with a changed grammar that is read at run time.

pub mod ast;
mod builder;
mod dialect;
mod errors;
mod lexer;
mod literal;
mod parser;
mod token;
mod walk;

#[cfg(test)]
mod tests;

use crate::source::{Diagnostic, FileId, Sources};
use ast::{Ast, NodeId};
use builder::Builder;
#[cfg(test)]
pub use dialect::tests::assert_parsers_agree;
pub use dialect::{Dialect, Unfit};
use errors::Problems;
pub use lexer::is_name;

/// The grammar from which the parser was generated.
pub const GRAMMAR: &str = include_str!("../../grammar/ubl.lalrpop");

/// Adds a file's tree to `ast`, and returns its `File` node. With no dialect the grammar is UBL's.
pub fn parse(
    ast: &mut Ast,
    sources: &Sources,
    file: FileId,
    dialect: Option<&Dialect>,
    diagnostics: &mut Vec<Diagnostic>,
) -> NodeId {
    let text = &*sources.file(file).text;
    let first_node = ast.node_count();
    let mut problems = Problems::new(text, file);
    let respell = |token| dialect.map_or(token, |dialect| dialect.respell(token, text));
    let tokens = lexer::tokenize(text, file, &mut ast.comments, &mut problems, respell);

    let builder = Builder::new(ast, text, file);
    let root = match dialect {
        Some(dialect) => dialect.parse(&builder, &tokens, &mut problems),
        None => match parser::strict(&builder, tokens.iter().copied()) {
            Ok(root) if !problems.text_is_lost() => Some(root),
            _ => parser::recovering(&builder, errors::recover(tokens, &mut problems).into_iter()),
        },
    };
    let root = root.filter(|_| errors::check_height(ast, first_node, &mut problems));
    diagnostics.extend(problems.finish());
    root.unwrap_or_else(|| {
        Builder::new(ast, text, file).broken_file(errors::lost_names(text, 0)).into_root()
    })
}
