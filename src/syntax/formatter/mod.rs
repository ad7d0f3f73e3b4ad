//! The formatter, a pretty-printer for UBL. It has one style. Its output depends only on the
//! tokens, the comments, the blank lines and the rows of tables.
//!
//! [`rules`] and [`lists`] walk the tree and mark where a line may break. They write no text
//! themselves: the [`printer`] copies each token and comment from the source, so no literal,
//! parenthesis or comment can be lost. The `pretty` crate then chooses the line breaks.
//!
//! In a dialect, [`foreign`] finds the statements that UBL does not have. They stay as they are written.
//!
//! Reading: Wadler, "A prettier printer" (2003).

mod foreign;
mod lists;
mod printer;
mod rules;
#[cfg(test)]
mod tests;

use ublc_source::{Diagnostic, FileId, Sources, has_errors};

use super::ast::Ast;
use super::{OtherParser, parse};
use printer::SourcePrinter;

/// The line width and the indentation are the same as in the default style of `rustfmt`.
const WIDTH: usize = 100;
const INDENT: usize = 4;

/// Returns the formatted text of a file, or its syntax errors. All lines get the line end (LF or
/// CRLF) of the first line. With no `other` parser, it uses UBL's.
pub fn format(
    sources: &Sources,
    file: FileId,
    other: Option<&dyn OtherParser>,
) -> Result<String, Vec<Diagnostic>> {
    let (mut ast, mut diagnostics) = (Ast::default(), Vec::new());
    let mut root = parse(&mut ast, sources, file, other, &mut diagnostics);
    if has_errors(&diagnostics) {
        return Err(diagnostics);
    }
    let (text, arena) = (&*sources.file(file).text, pretty::Arena::new());
    let mut foreign = Default::default();
    if let Some(other) = other {
        ast = Ast::default();
        (root, foreign) = foreign::parse_as_ubl(&mut ast, text, file, other)
            .ok_or_else(|| foreign::refusal(file))?;
    }
    let mut printer = SourcePrinter::new(&arena, &ast, text, other, foreign);
    printer.node(root);
    let formatted = printer.finish();
    if other.is_some_and(|other| !foreign::is_same_program(text, &formatted, other)) {
        return Err(foreign::refusal(file));
    }
    let has_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    Ok(if has_crlf { formatted.replace('\n', "\r\n") } else { formatted })
}
