//! From characters to an abstract syntax tree.
//!
//! The [`lexer`] cuts the text into tokens. The [`parser`], generated from `grammar/ubl.lalrpop`,
//! shifts and reduces them, and at each reduction asks the [`builder`] for a node of the [`ast`].
//! That is all that happens to a valid file. For any other, [`errors`] says what is wrong and
//! mends the tokens, so that there is a tree all the same.
//!
//! A [`dialect`] takes the parser's place, with a changed grammar that is read at run time. It can
//! also be watched, so traces come from one. [`survey`] and [`label`] serve the views, [`cursor`]
//! the editor and [`entry`] the REPL. The [`formatter`] prints a tree back as source.

pub mod ast;
mod builder;
pub mod cursor;
mod dialect;
pub mod entry;
mod errors;
mod formatter;
mod label;
mod lexer;
mod literal;
mod operator;
mod parser;
mod survey;
mod token;
mod walk;

#[cfg(test)]
mod tests;

use crate::source::{Diagnostic, FileId, Sources};
use ast::{Ast, Comment, NodeId};
use builder::Builder;
#[cfg(test)]
pub use dialect::tests::assert_parsers_agree;
pub use dialect::trace::{Trace, TraceStep};
pub use dialect::{Dialect, Unfit};
use errors::Problems;
pub use formatter::format;
pub use lexer::is_name;
pub use literal::quoted;
pub use survey::{ActSite, Class, Lexeme, acts, declares_main, highlight, keywords, lexemes};
use token::{Kind, Token};

/// The grammar from which the parser was generated.
pub const GRAMMAR: &str = include_str!("../../grammar/ubl.lalrpop");

/// What a text holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    File,
    /// One expression, with nothing around it.
    Expression,
}

impl Unit {
    fn end(self) -> &'static str {
        match self {
            Unit::File => "the end of the file",
            Unit::Expression => "the end of the text",
        }
    }
}

/// Adds a file's tree to `ast`, and returns its `File` node. With no dialect the grammar is UBL's.
pub fn parse(
    ast: &mut Ast,
    sources: &Sources,
    file: FileId,
    dialect: Option<&Dialect>,
    diagnostics: &mut Vec<Diagnostic>,
) -> NodeId {
    let text = &*sources.file(file).text;
    let mut problems = Problems::new(text, file);
    let tokens = tokenize(dialect, &mut ast.comments, &mut problems);

    let builder = Builder::new(ast, text, file);
    let root = tokens.and_then(|tokens| match dialect {
        Some(dialect) => dialect.parse(Unit::File, &builder, &tokens, &mut problems),
        None => match parser::strict(&builder, tokens.iter().copied()) {
            Ok(root) if !problems.text_is_lost() => Some(root),
            _ => parser::recovering(&builder, errors::recover(tokens, &mut problems).into_iter()),
        },
    });
    let root = root.filter(|_| errors::check_height(&builder, &mut problems));
    diagnostics.extend(problems.finish());
    root.unwrap_or_else(|| {
        Builder::new(ast, text, file).broken_file(errors::lost_names(text, 0)).into_root()
    })
}

/// The same for a text that is one expression. The dialect must have expressions.
pub fn parse_expression(
    ast: &mut Ast,
    sources: &Sources,
    file: FileId,
    dialect: &Dialect,
    diagnostics: &mut Vec<Diagnostic>,
) -> NodeId {
    let text = &*sources.file(file).text;
    let mut problems = Problems::new(text, file);
    let tokens = tokenize(Some(dialect), &mut ast.comments, &mut problems);
    let builder = Builder::new(ast, text, file);
    let root = tokens.and_then(|it| dialect.parse(Unit::Expression, &builder, &it, &mut problems));
    let root = root.filter(|_| errors::check_height(&builder, &mut problems));
    diagnostics.extend(problems.finish());
    let whole = Token::new(Kind::Invalid, 0..text.len());
    root.unwrap_or_else(|| Builder::new(ast, text, file).invalid(whole).into_root())
}

fn tokenize(
    dialect: Option<&Dialect>,
    comments: &mut Vec<Comment>,
    problems: &mut Problems,
) -> Option<Vec<Token>> {
    let Problems { text, file, .. } = *problems;
    let respell = |token| dialect.map_or(token, |dialect| dialect.respell(token, text));
    lexer::tokenize(text, file, comments, problems, respell)
}
