//! Lexical errors: errors inside one token.
//!
//! This file handles comments and raw blocks. The others are in [`literals`] and [`characters`].

mod characters;
mod literals;

use std::ops::Range;

use ublc_source::{Diagnostic, Span};

use super::{SyntaxErrors, depth};
use crate::syntax::lexer::{is_name, lacks_end};
use crate::syntax::literal;
use crate::syntax::token::{Kind, Token};
pub use characters::stray_character;

/// What the parser receives in place of text that has a lexical error.
enum Placeholder {
    /// An `Invalid` token, for the text up to this offset.
    Invalid(usize),
    /// Nothing, for the text up to this offset.
    Nothing(usize),
    /// Nothing, for all the rest of the file.
    Lost,
}

type LexicalError = (Diagnostic, Placeholder);

impl SyntaxErrors<'_> {
    /// Checks one token. If it has an error, this reports the error, adds any placeholder to
    /// `tokens`, and returns the offset at which scanning continues.
    #[inline]
    pub fn check_token(&mut self, token: Token, tokens: &mut Vec<Token>) -> Option<usize> {
        let span = token.span(self.file);
        let error = match token.kind {
            kind if self.nesting.overflows_at(kind) => (depth::too_deep(span), Placeholder::Lost),
            Kind::Integer => self.number(span)?,
            Kind::Character | Kind::String => self.quoted(span)?,
            Kind::Raw => self.raw(token)?,
            Kind::LineComment => {
                self.warnings.extend(self.bare_carriage_return(span));
                return None;
            }
            Kind::BlockComment if lacks_end(token, self.text) => unclosed_comment(span),
            Kind::Stray => match self.replace_lookalikes(span, tokens) {
                Some(end) => return Some(end),
                None => self.stray(span)?,
            },
            _ => return None,
        };
        Some(self.report_error(error, token.start, tokens))
    }

    pub fn report_too_many_tokens(&mut self, token: Token, limit: usize) {
        let message = format!("a file may have {limit} tokens at most");
        self.diagnostics.push(Diagnostic::error("too-many-tokens", token.span(self.file), message));
    }

    /// Reports `?`, `++` and `--` when only the lexer runs. Normally the parser reports them,
    /// because it can tell what the user meant.
    pub fn report_deferred_tokens(&mut self, tokens: &[Token]) {
        for token in tokens {
            let (span, word) = (token.span(self.file), &self.text[token.range()]);
            self.diagnostics.push(match token.kind {
                Kind::Stray => stray_character('?', span),
                Kind::PlusPlus | Kind::MinusMinus => reserved(word, span),
                _ => continue,
            });
        }
    }

    #[cold]
    fn report_error(&mut self, error: LexicalError, start: u32, tokens: &mut Vec<Token>) -> usize {
        self.diagnostics.push(error.0);
        match error.1 {
            Placeholder::Invalid(end) if !self.is_full() => {
                self.explained.push(start);
                tokens.push(Token::new(Kind::Invalid, start as usize..end));
                end
            }
            Placeholder::Nothing(end) if !self.is_full() => end,
            _ => {
                self.is_truncated = true;
                self.text.len()
            }
        }
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }

    fn raw(&self, token: Token) -> Option<LexicalError> {
        let span = token.span(self.file);
        // An unclosed block extends to the end of the next raw block. The `{@` of that block
        // reveals the error, because `{@` is not valid Uxntal.
        let rest = token.range().start + "{@".len()..token.range().end;
        let runs_on = literal::uxntal_words(self.text, rest).any(|word| &self.text[word] == "{@");
        if runs_on || lacks_end(token, self.text) {
            let opening = Span { end: span.start + 2, ..span };
            let diagnostic =
                Diagnostic::error("unclosed-raw-block", opening, "this raw block is never closed")
                    .help("end it with `@}`");
            return Some((diagnostic, Placeholder::Lost));
        }
        let is_path = |word: &str| word[1..].splitn(2, '.').all(is_name);
        let mut words = literal::backquoted_words(self.text, span.range());
        let word = words.find(|word| !is_path(&self.text[word.clone()]))?;
        let message = "a backquote must be followed by a name";
        let diagnostic = Diagnostic::error("bad-raw-name", self.span(word), message)
            .note("the word is a backquote, then `name` or `module.name`, then a space");
        Some((diagnostic, Placeholder::Invalid(span.end as usize)))
    }

    /// Warns about a line break that UBL does not recognise. If a file's lines end in CR alone, its
    /// first `//` comment contains the rest of the file. Text pasted from slides can have the same
    /// problem.
    fn bare_carriage_return(&self, comment: Span) -> Option<Diagnostic> {
        let text = self.text[comment.range()].trim_end();
        let (at, mark) = text.match_indices(['\r', '\u{b}', '\u{2028}', '\u{2029}']).next()?;
        let span = Span { end: comment.start + at as u32, ..comment };
        let message = match mark {
            "\r" => "this comment continues after a carriage return with no line feed".into(),
            _ => format!(
                "this comment continues after {}, which is not a line end",
                mark.escape_unicode()
            ),
        };
        let warning = Diagnostic::warning("lone-carriage-return", span, message);
        Some(warning.help("save the file with LF or CRLF line ends"))
    }
}

fn reserved(word: &str, span: Span) -> Diagnostic {
    Diagnostic::error("reserved-word", span, format!("`{word}` is reserved"))
}

fn unclosed_comment(span: Span) -> LexicalError {
    let opening = Span { end: span.start + 2, ..span };
    let diagnostic =
        Diagnostic::error("unclosed-block-comment", opening, "this comment is never closed")
            .help("end it with `*/`");
    (diagnostic, Placeholder::Lost)
}
