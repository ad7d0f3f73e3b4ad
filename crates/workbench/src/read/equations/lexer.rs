//! Finds the blocks of equations and their tokens, which [`ublc_attributes::notation`] defines.

use std::ops::Range;

pub use ublc_attributes::notation::{DOTS, EquationTokenKind, QUOTES, kinds};
use ublc_source::{Diagnostic, Span};

use super::EquationToken;
use crate::read::{Fatal, GrammarReader, messages};

pub fn is_assignment(token: &EquationToken) -> bool {
    matches!(token.kind, EquationTokenKind::Mark("=" | "+=" | "-="))
}

/// Whether an attribute's symbol is named by its place on the parser's stack.
pub fn is_positional(text: &str) -> bool {
    text.starts_with('$') || text.starts_with("stack[top")
}

/// Whether the arguments of a call are the words of a text.
pub fn takes_words(name: &str) -> bool {
    ["gen", "emit", "generate", "print"].iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// The length of the block that a text starts with. The error is the range of the brace or the quote
/// that is never closed.
fn closed_length(text: &str) -> Result<usize, Range<usize>> {
    let mut depth = 0;
    for (kind, range) in kinds(text) {
        match kind {
            EquationTokenKind::Mark("{") => depth += 1,
            EquationTokenKind::Mark("}") if depth == 1 => return Ok(range.end),
            EquationTokenKind::Mark("}") => depth -= 1,
            EquationTokenKind::Unknown if text[range.start..].starts_with(QUOTES) => {
                return Err(range);
            }
            _ => {}
        }
    }
    Err(0..1)
}

pub(in crate::read) fn block_length(text: &str) -> Option<usize> {
    closed_length(text).ok()
}

/// The length of the block that the brace at `start` opens.
pub(in crate::read) fn checked_block_length(reader: &GrammarReader, start: usize) -> Fatal<usize> {
    let (text, advice) = (&reader.text[start..], "a brace that is a terminal needs quotes");
    let span = |range: Range<usize>| Span::new(reader.file, start + range.start..start + range.end);
    if text.starts_with('}') {
        let error = Diagnostic::error("grammar-syntax", span(0..1), "this brace closes nothing");
        return Err(error.note(advice).into());
    }
    closed_length(text).map_err(|range| match range.start {
        0 => messages::unclosed("brace", span(range)).note(advice).into(),
        _ => messages::unclosed("quote", span(range)).into(),
    })
}

pub(super) fn tokenize<'a>(reader: &GrammarReader<'a>, block: Span) -> Vec<EquationToken<'a>> {
    let start = block.range().start;
    let tokens = kinds(&reader.text[block.range()]);
    tokens.map(|(kind, range)| reader.token(kind, start + range.start..start + range.end)).collect()
}

/// Whether a text starts with an attribute that has no space after its dot, as a rule's body may.
pub(in crate::read) fn starts_with_attribute(text: &str) -> bool {
    kinds(text).next().is_some_and(|(kind, range)| {
        kind == EquationTokenKind::Attribute && !text[range].contains(' ')
    })
}

/// `Some(true)` if a text can only start with a statement, and `Some(false)` if it may also start with
/// symbols of a rule, as `id = E` and `if ( B )` may.
pub(in crate::read) fn starts_statement(text: &str) -> Option<bool> {
    use EquationTokenKind::{Attribute, Mark, Name, Number, String};
    let mut tokens = kinds(text);
    let ((first, name), (second, mark)) = (tokens.next()?, tokens.next()?);
    match (first, second) {
        (Attribute, Mark("=")) => Some(!text[name].contains(". ")),
        (Name | Attribute, Mark("(")) if name.end == mark.start => {
            let has_attribute = starts_with_attribute(&text[mark.end..]);
            Some(takes_words(&text[name]) && tokens.next()?.0 != Name || has_attribute)
        }
        (Name, String | Number) if &text[name.clone()] == "print" => Some(false),
        (Name, Mark("[")) if &text[name.clone()] == "val" => Some(false),
        (Name, Mark("=")) | (Mark("if" | "check"), _) => Some(false),
        _ => None,
    }
}
