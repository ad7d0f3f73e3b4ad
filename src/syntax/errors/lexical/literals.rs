//! Lexical errors in numbers, character literals and strings.

use std::ops::Range;

use ublc_source::{Diagnostic, Edit, Span, lookalikes};

use super::{LexicalError, Placeholder, SyntaxErrors};
use crate::syntax::lexer::word_length;
use crate::syntax::literal::{self, BadInteger};

impl SyntaxErrors<'_> {
    pub(super) fn number(&self, span: Span) -> Option<LexicalError> {
        let (start, end) = (span.start as usize, span.end as usize);
        if let [b'.', b'0'..=b'9', ..] = self.text.as_bytes()[end..] {
            let end = end + 1 + word_length(&self.text[end + 1..]);
            let message = "UBL has no numbers with a fractional part";
            let diagnostic = Diagnostic::error("fraction", self.span(start..end), message)
                .help("count in a smaller unit, such as hundredths or 256ths");
            return Some((diagnostic, Placeholder::Invalid(end)));
        }
        let text = &self.text[start..end];
        let diagnostic = match literal::integer(text).err()? {
            BadInteger::TooLarge => {
                Diagnostic::error("number-too-large", span, "this number is too large")
                    .note("constants are computed in 64 bits, and the widest type has 16")
            }
            BadInteger::NoDigits => {
                Diagnostic::error("bad-digit", span, format!("`{text}` needs digits after it"))
            }
            BadInteger::Digit { at, radix } => bad_digit(text, span, at, radix),
        };
        Some((diagnostic, Placeholder::Invalid(end)))
    }

    pub(super) fn quoted(&self, span: Span) -> Option<LexicalError> {
        let text = &self.text[span.range()];
        let (quote, rest) = text.split_at(1);
        let escapes_quote =
            |inside: &str| inside.bytes().rev().take_while(|&b| b == b'\\').count() % 2 == 1;
        let Some(inside) = rest.strip_suffix(quote).filter(|inside| !escapes_quote(inside)) else {
            return Some(self.unclosed_quote(span, quote));
        };
        let diagnostic = if let Some(escape) = literal::bytes(inside).find_map(Result::err) {
            let first = span.start as usize + 1;
            let place = |escape: Range<usize>| self.span(first + escape.start..first + escape.end);
            let all = literal::bytes(inside).filter_map(Result::err).map(place);
            bad_escape(&inside[escape.clone()], place(escape), all)
        } else if quote == "'" && literal::bytes(inside).count() != 1 {
            let message = "a character literal holds one ASCII character";
            let diagnostic = Diagnostic::error("bad-character-literal", span, message);
            let string = Edit::new(span, format!("\"{}\"", inside.replace('"', "\\\"")));
            match literal::bytes(inside).count() {
                0 => diagnostic.label("this one is empty"),
                count => diagnostic
                    .label(format!("this one has {count} bytes"))
                    .fix("a string takes double quotes", [string]),
            }
        } else {
            return None;
        };
        Some((diagnostic, Placeholder::Invalid(span.end as usize)))
    }

    fn unclosed_quote(&self, span: Span, quote: &str) -> LexicalError {
        let start = span.start as usize;
        let line = &self.text[span.range()];
        if let Some((at, curly)) = line.char_indices().find(|&(_, c)| lookalikes::is_quote(c)) {
            let place = self.span(start + at..start + at + curly.len_utf8());
            let diagnostic = lookalikes::message(curly, place)
                .fix("type a straight quote", [Edit::new(place, quote)]);
            return (diagnostic, Placeholder::Invalid(place.end as usize));
        }
        // Punctuation at the end of the line probably belongs after the missing quote.
        let code = line.split(" //").next().unwrap_or(line);
        let end = start + code.trim_end_matches([')', ']', '{', '}', ';', ',', ' ', '\r']).len();
        let what = if quote == "'" { "character literal" } else { "string" };
        let place = self.span(start..end);
        let diagnostic =
            Diagnostic::error("unclosed-quote", place, format!("this {what} has no closing quote"))
                .note(format!("a {what} ends on the line where it starts"))
                .fix("close it", [Edit::new(place.after(), quote)]);
        (diagnostic, Placeholder::Invalid(end))
    }
}

fn bad_digit(text: &str, span: Span, at: usize, radix: u32) -> Diagnostic {
    let (digits, rest) = text.split_at(at);
    let character = rest.chars().next().unwrap_or_default();
    let tail = Span { start: span.start + at as u32, ..span };
    let place = Span { end: tail.start + character.len_utf8() as u32, ..tail };
    let runs_on =
        || Diagnostic::error("number-runs-on", tail, "a letter comes directly after this number");
    match character {
        _ if let Some((ascii, length)) = lookalikes::ascii_run(rest) => {
            let run = Span { end: tail.start + length as u32, ..tail };
            lookalikes::message(character, place)
                .fix("type it again in ASCII", [Edit::new(run, ascii)])
        }
        '_' => Diagnostic::error("bad-digit", place, "`_` in a number must follow a digit"),
        _ if matches!(rest, "u8" | "u16" | "u32" | "i8" | "i16" | "i32") => runs_on()
            .note("a number takes the type that its context expects")
            .fix("or give it one with `as`", [Edit::new(tail.before(), " as ")]),
        'X' | 'B' if digits == "0" => runs_on()
            .fix("the prefix is in lower case", [Edit::new(place, rest[..1].to_lowercase())]),
        _ if radix == 10 => runs_on()
            .note("numbers look like `42`, `0x2a` or `0b101010`, and no name starts with a digit"),
        _ => {
            let base = if radix == 2 { "binary" } else { "hexadecimal" };
            Diagnostic::error("bad-digit", place, format!("`{character}` is not a {base} digit"))
        }
    }
}

/// The fix covers `all` the bad escapes of the literal, since a Windows path has several.
fn bad_escape(escape: &str, span: Span, all: impl Iterator<Item = Span>) -> Diagnostic {
    if escape.starts_with("\\x") {
        return Diagnostic::error("bad-escape", span, "`\\x` needs two hexadecimal digits");
    }
    Diagnostic::error("bad-escape", span, format!("`{escape}` is not an escape"))
        .note(r#"the escapes are \n \r \t \0 \\ \' \" and \xNN"#)
        .fix("for a backslash, write two", all.map(|it| Edit::new(it.before(), "\\")))
}
