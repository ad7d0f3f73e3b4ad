//! Bison's rules for the spelling of names, literals and code. The lexer is more lenient, because a
//! grammar from a course may have a terminal such as `'then'`.

use std::ops::Range;

use ublc_source::{Diagnostic, Edit, Span};

use super::{YaccToken, YaccTokenKind};
use crate::read::{GrammarReader, code, messages, number};

/// Checks the white space between two tokens.
pub fn check_gap(reader: &mut GrammarReader, gap: Range<usize>) {
    if let Some((at, space)) = reader.text[gap.clone()].char_indices().find(|it| !it.1.is_ascii()) {
        let span = Span::new(reader.file, gap.start + at..gap.start + at + space.len_utf8());
        let message = format!("Bison does not take U+{:04X} as white space", u32::from(space));
        reader.object(refusal(span, message).fix("write a plain space", [Edit::new(span, " ")]));
    }
}

/// Bison reads the comments and literals of the code that it copies, so they must be closed.
pub fn check_code(reader: &mut GrammarReader, region: Range<usize>) {
    if reader.options.collects_objections
        && let Some(at) = code::unclosed(&reader.text[region.clone()]).map(|at| region.start + at)
    {
        let what = if reader.text[at..].starts_with('/') { "comment" } else { "quote" };
        let error = messages::unclosed(what, Span::new(reader.file, at..at + 1));
        reader.object(error.note("Bison reads the comments and literals of C code too"));
    }
}

pub fn check_token(reader: &mut GrammarReader, token: YaccToken) {
    let YaccToken { kind, text, span } = token;
    let (before, after) = (&reader.text[..span.range().start], &reader.text[span.range().end..]);
    let objection = match kind {
        YaccTokenKind::Code | YaccTokenKind::Prologue => return check_code(reader, span.range()),
        YaccTokenKind::Name if !text.is_ascii() => {
            refusal(span, format!("Bison's names have only ASCII letters, unlike `{text}`"))
        }
        YaccTokenKind::Number if after.starts_with(|it: char| it.is_alphabetic() || it == '_') => {
            refusal(span, "a name cannot start with a digit")
        }
        YaccTokenKind::Number if number(text).is_none() => {
            refusal(span, "this number does not fit in a C `int`")
        }
        YaccTokenKind::Line if !before.is_empty() && !before.ends_with('\n') => {
            refusal(span, "`#line` must start its line")
        }
        YaccTokenKind::Reference if !is_name(token.inside()) => {
            refusal(span, "one name goes between these brackets")
        }
        YaccTokenKind::Character | YaccTokenKind::String => match length_in_bytes(token.inside()) {
            Err(escape) => refusal(span, format!("Bison has no escape sequence `{escape}`"))
                .note("an escape by number stands for a byte from 1 to 255"),
            Ok(length) if kind == YaccTokenKind::String || length == 1 => return,
            Ok(_) => {
                let message = format!("{text} is not one byte, so it needs double quotes");
                refusal(span, message).note("a token in single quotes stands for its character")
            }
        },
        _ => return,
    };
    reader.object(objection);
}

fn refusal(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("bison-spelling", span, message)
}

/// Whether the text is one name, apart from comments and white space.
fn is_name(text: &str) -> bool {
    let is_letter = |it: char| it.is_ascii_alphabetic() || it == '_' || it == '.';
    let name = text.trim();
    name.contains("/*")
        || name.starts_with(is_letter)
            && name.chars().all(|it| is_letter(it) || it.is_ascii_digit() || it == '-')
}

/// Returns the number of bytes that a literal stands for, or its first invalid escape sequence.
fn length_in_bytes(inside: &str) -> Result<usize, &str> {
    let (mut length, mut rest) = (0, inside);
    while let Some(at) = rest.find('\\') {
        let escape = &rest[at..];
        let number = |skipped: usize, radix: u32, most: usize| {
            let digits = escape[skipped..].chars().take(most).take_while(|it| it.is_digit(radix));
            let end = skipped + digits.count();
            (end, u8::from_str_radix(&escape[skipped..end], radix).is_ok_and(|byte| byte > 0))
        };
        let (end, is_valid) = match escape[1..].chars().next() {
            Some('0'..='7') => number(1, 8, 3),
            Some('x') => number(2, 16, usize::MAX),
            Some('u') => number(2, 16, 4),
            Some('U') => number(2, 16, 8),
            Some(letter) => (1 + letter.len_utf8(), "abfnrtv\"'?\\".contains(letter)),
            None => (1, false),
        };
        if !is_valid {
            return Err(&escape[..end]);
        }
        (length, rest) = (length + at + 1, &escape[end..]);
    }
    Ok(length + rest.len())
}
