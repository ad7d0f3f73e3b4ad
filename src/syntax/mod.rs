//! Lexical and syntax analysis: from characters to an abstract syntax tree.
//!
//! The [`lexer`] splits the text into tokens. The LR [`parser`] is generated from
//! `grammar/ubl.lalrpop`. When it reduces, it asks the [`builder`] for a node of the [`ast`]. A
//! valid file needs nothing more. For an invalid file, [`errors`] reports the errors and repairs
//! the tokens, so that later stages still get a tree.
//!
//! The views use [`token_queries`] and [`label`], and the editor uses [`cursor`]. The [`formatter`]
//! prints a tree as source text.

pub mod ast;
pub mod builder;
pub mod cursor;
pub mod errors;
mod formatter;
mod label;
pub mod lexer;
mod literal;
mod operator;
pub mod parser;
pub mod token;
mod token_queries;
mod walk;

#[cfg(test)]
mod tests;

use ublc_source::{Diagnostic, FileId, Sources};

use ast::{Ast, Comment, NodeId};
use builder::Builder;
use errors::SyntaxErrors;
pub use formatter::format;
pub use lexer::is_name;
use token::{Kind, Token};
pub use token_queries::{
    ActLocation, ClassifiedToken, TokenClass, acts, declares_main, highlight, keywords, lexemes,
};

/// The grammar from which the parser was generated.
pub const GRAMMAR: &str = include_str!("../../grammar/ubl.lalrpop");

/// What a text is parsed as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    File,
    /// One expression, with nothing around it.
    Expression,
}

impl Unit {
    pub fn end(self) -> &'static str {
        match self {
            Unit::File => "the end of the file",
            Unit::Expression => "the end of the text",
        }
    }
}

/// A parser that replaces the generated one. `--grammar` uses this.
pub trait OtherParser {
    /// Returns this parser's token at the position where UBL's lexer found `token`.
    fn rescan(&self, token: Token, text: &str) -> Token;

    /// Returns the root of the tree, or reports an error to `problems`.
    fn parse(
        &self,
        unit: Unit,
        builder: &Builder,
        tokens: &[Token],
        problems: &mut SyntaxErrors,
    ) -> Option<NodeId>;

    /// Returns the ranges of tokens that this parser reads as statements or items, in a valid file.
    fn statements(&self, tokens: &[Token], text: &str) -> Vec<std::ops::Range<usize>>;
}

/// Adds a file's tree to `ast`, and returns its `File` node. With no `other` parser, it uses UBL's.
pub fn parse(
    ast: &mut Ast,
    sources: &Sources,
    file: FileId,
    other: Option<&dyn OtherParser>,
    diagnostics: &mut Vec<Diagnostic>,
) -> NodeId {
    let text = &*sources.file(file).text;
    let mut problems = SyntaxErrors::new(text, file);
    let tokens = tokenize(other, &mut ast.comments, &mut problems);

    let builder = Builder::new(ast, text, file);
    let root = tokens.and_then(|tokens| match other {
        Some(other) => other.parse(Unit::File, &builder, &tokens, &mut problems),
        None => match parser::strict(&builder, tokens.iter().copied()) {
            Ok(root) if !problems.is_truncated() => Some(root),
            _ => parser::recovering(&builder, errors::recover(tokens, &mut problems).into_iter()),
        },
    });
    let root = root.filter(|_| errors::check_height(&builder, &mut problems));
    diagnostics.extend(problems.finish());
    root.unwrap_or_else(|| {
        Builder::new(ast, text, file).error_file(errors::guess_declared_names(text, 0)).into_root()
    })
}

/// Like [`parse`], for a text that is one expression. The parser must have a rule for expressions.
pub fn parse_expression(
    ast: &mut Ast,
    sources: &Sources,
    file: FileId,
    other: &dyn OtherParser,
    diagnostics: &mut Vec<Diagnostic>,
) -> NodeId {
    let text = &*sources.file(file).text;
    let mut problems = SyntaxErrors::new(text, file);
    let tokens = tokenize(Some(other), &mut ast.comments, &mut problems);
    let builder = Builder::new(ast, text, file);
    let root = tokens.and_then(|it| other.parse(Unit::Expression, &builder, &it, &mut problems));
    let root = root.filter(|_| errors::check_height(&builder, &mut problems));
    diagnostics.extend(problems.finish());
    let whole = Token::new(Kind::Invalid, 0..text.len());
    root.unwrap_or_else(|| Builder::new(ast, text, file).invalid(whole).into_root())
}

pub fn tokenize(
    other: Option<&dyn OtherParser>,
    comments: &mut Vec<Comment>,
    problems: &mut SyntaxErrors,
) -> Option<Vec<Token>> {
    let SyntaxErrors { text, file, .. } = *problems;
    let rescan = |token| other.map_or(token, |other| other.rescan(token, text));
    lexer::tokenize(text, file, comments, problems, rescan)
}
