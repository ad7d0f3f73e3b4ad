//! Faults inside one token.

use std::ops::Range;

use unicode_ident::is_xid_continue;

use super::{Problems, depth, stand_ins};
use crate::source::lookalikes;
use crate::source::{Diagnostic, Edit, Span};
use crate::syntax::is_name;
use crate::syntax::literal::{self, BadInteger};
use crate::syntax::token::{Kind, Token};

/// What the parser is given for faulty text.
enum StandIn {
    /// An `Invalid` token, for the text up to this offset.
    Invalid(usize),
    /// Nothing, for the text up to this offset.
    Nothing(usize),
    /// Nothing, for all the rest of the file.
    Lost,
}

type Fault = (Diagnostic, StandIn);

impl Problems<'_> {
    /// If `token` is faulty: reports it, adds any stand-in to `tokens`, and returns the offset from
    /// which to scan on.
    #[inline]
    pub fn check_token(&mut self, token: Token, tokens: &mut Vec<Token>) -> Option<usize> {
        let span = token.span(self.file);
        let fault = match token.kind {
            kind if self.nesting.overflows_at(kind) => (depth::too_deep(span), StandIn::Lost),
            Kind::Integer => self.number(span)?,
            Kind::Character | Kind::String => self.quoted(span)?,
            Kind::Raw => self.raw(span)?,
            Kind::LineComment => {
                self.diagnostics.extend(self.lone_return(span));
                return None;
            }
            Kind::BlockComment => self.block_comment(span)?,
            Kind::ReservedType => self.reserved_type(span),
            Kind::Stray => match self.replace_lookalikes(span, tokens) {
                Some(end) => return Some(end),
                None => self.stray(span)?,
            },
            _ => return None,
        };
        Some(self.report_fault(fault, token.start, tokens))
    }

    /// Reports the faulty tokens that are otherwise left to the parser, which knows better what
    /// they were meant to be.
    pub fn refuse_leftovers(&mut self, tokens: &[Token]) {
        for token in tokens {
            let (span, word) = (token.span(self.file), &self.text[token.range()]);
            self.diagnostics.push(match token.kind {
                Kind::Stray => stray_character('?', span),
                Kind::PlusPlus | Kind::MinusMinus => {
                    Diagnostic::error("reserved-word", span, format!("`{word}` is reserved"))
                }
                _ => continue,
            });
        }
    }

    #[cold]
    fn report_fault(&mut self, fault: Fault, start: u32, tokens: &mut Vec<Token>) -> usize {
        self.diagnostics.push(fault.0);
        match fault.1 {
            StandIn::Invalid(end) if !self.is_full() => {
                self.explained.push(start);
                tokens.push(Token::new(Kind::Invalid, start as usize..end));
                end
            }
            StandIn::Nothing(end) if !self.is_full() => end,
            _ => {
                self.text_is_lost = true;
                self.text.len()
            }
        }
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }

    fn rest_of_line(&self, span: Span) -> &str {
        self.text[span.start as usize..].lines().next().unwrap_or_default()
    }

    fn number(&self, span: Span) -> Option<Fault> {
        let (start, end) = (span.start as usize, span.end as usize);
        if let [b'.', b'0'..=b'9', ..] = self.text.as_bytes()[end..] {
            let end = end + 1 + word_length(&self.text[end + 1..]);
            let message = "UBL has no numbers with a fractional part";
            let diagnostic = Diagnostic::error("fraction", self.span(start..end), message)
                .help("count in a smaller unit, such as hundredths or 256ths");
            return Some((diagnostic, StandIn::Invalid(end)));
        }
        let text = &self.text[start..end];
        let diagnostic = match literal::integer(text).err()? {
            BadInteger::TooLarge => {
                Diagnostic::error("number-too-large", span, "this number is too large")
                    .note("constants are worked out in 64 bits, and the widest type has 16")
            }
            BadInteger::NoDigits => {
                Diagnostic::error("bad-digit", span, format!("`{text}` needs digits after it"))
            }
            BadInteger::Digit { at, radix } => bad_digit(text, span, at, radix),
        };
        Some((diagnostic, StandIn::Invalid(end)))
    }

    fn quoted(&self, span: Span) -> Option<Fault> {
        let text = &self.text[span.range()];
        let (quote, rest) = text.split_at(1);
        let is_escaped =
            |inside: &str| inside.bytes().rev().take_while(|&b| b == b'\\').count() % 2;
        let Some(inside) = rest.strip_suffix(quote).filter(|inside| is_escaped(inside) == 0) else {
            return Some(self.unclosed_quote(span, quote));
        };
        let diagnostic = if let Some(escape) = literal::bytes(inside).find_map(Result::err) {
            let first = span.start as usize + 1;
            let place = self.span(first + escape.start..first + escape.end);
            bad_escape(&inside[escape], place)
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
        Some((diagnostic, StandIn::Invalid(span.end as usize)))
    }

    fn unclosed_quote(&self, span: Span, quote: &str) -> Fault {
        let start = span.start as usize;
        let line = &self.text[span.range()];
        if let Some((at, curly)) = line.char_indices().find(|&(_, c)| lookalikes::is_quote(c)) {
            let place = self.span(start + at..start + at + curly.len_utf8());
            let diagnostic = lookalikes::message(curly, place)
                .fix("type a straight quote", [Edit::new(place, quote)]);
            return (diagnostic, StandIn::Invalid(place.end as usize));
        }
        // The punctuation that ends the line was most likely meant to be outside the quotes.
        let code = line.split(" //").next().unwrap_or(line);
        let end = start + code.trim_end_matches([')', ']', '{', '}', ';', ',', ' ', '\r']).len();
        let what = if quote == "'" { "character literal" } else { "string" };
        let place = self.span(start..end);
        let diagnostic =
            Diagnostic::error("unclosed-quote", place, format!("this {what} has no closing quote"))
                .note(format!("a {what} ends on the line where it starts"))
                .fix("close it", [Edit::new(place.after(), quote)]);
        (diagnostic, StandIn::Invalid(end))
    }

    fn raw(&self, span: Span) -> Option<Fault> {
        // A block that lacks its end runs on to the end of the next one, whose `{@` is no Uxntal.
        let inside = &self.text[span.range()][2..];
        let mut comments = 0_usize;
        let runs_on = inside.split_ascii_whitespace().any(|word| {
            comments += usize::from(word == "(" || comments == 0 && word.starts_with('('));
            comments = comments.saturating_sub(usize::from(word == ")"));
            comments == 0 && word == "{@"
        });
        if runs_on || !inside.ends_with("@}") {
            let opening = Span { end: span.start + 2, ..span };
            let diagnostic =
                Diagnostic::error("unclosed-raw-block", opening, "this raw block is never closed")
                    .help("end it with `@}`");
            return Some((diagnostic, StandIn::Lost));
        }
        let is_path = |word: &str| word[1..].splitn(2, '.').all(is_name);
        let mut words = literal::backquoted_words(self.text, span.range());
        let word = words.find(|word| !is_path(&self.text[word.clone()]))?;
        let message = "a backquote must be followed by a name";
        let diagnostic = Diagnostic::error("bad-raw-name", self.span(word), message)
            .note("the word is a backquote, then `name` or `module.name`, then a space");
        Some((diagnostic, StandIn::Invalid(span.end as usize)))
    }

    /// In a file whose lines end in CR alone, the first comment swallows all the rest.
    fn lone_return(&self, comment: Span) -> Option<Diagnostic> {
        let (before, _) = self.text[comment.range()].trim_end().split_once('\r')?;
        let span = Span { end: comment.start + before.len() as u32, ..comment };
        let message = "this comment runs on past a carriage return with no line feed";
        let warning = Diagnostic::warning("lone-carriage-return", span, message);
        Some(warning.help("save the file with LF or CRLF line ends"))
    }

    fn block_comment(&self, span: Span) -> Option<Fault> {
        if self.text[span.range()][2..].ends_with("*/") {
            return None;
        }
        let opening = Span { end: span.start + 2, ..span };
        let diagnostic =
            Diagnostic::error("unclosed-block-comment", opening, "this comment is never closed")
                .help("end it with `*/`");
        Some((diagnostic, StandIn::Lost))
    }

    fn reserved_type(&self, span: Span) -> Fault {
        let word = &self.text[span.range()];
        let diagnostic = Diagnostic::error("reserved-word", span, format!("`{word}` is reserved"))
            .label("neither a type nor a name")
            .note("Uxn's values have 8 or 16 bits, so the widest types are `u16` and `i16`");
        (diagnostic, StandIn::Invalid(span.end as usize))
    }

    /// Reads characters that resemble ASCII as their twins. A pasted text may be full of one, so
    /// only the first is reported.
    fn replace_lookalikes(&mut self, span: Span, tokens: &mut Vec<Token>) -> Option<usize> {
        let start = span.start as usize;
        let first = self.text[start..].chars().next()?;
        let (twin, length) = lookalikes::ascii_run(&self.text[start..])?;
        let place = self.span(start..start + length);
        if !self.lookalikes.contains(&first) {
            self.lookalikes.push(first);
            let mut diagnostic = lookalikes::message(first, span);
            if let count @ 2.. = self.text.matches(first).count() {
                diagnostic = diagnostic.note(format!("this file holds {count} of them"));
            }
            let advice = if twin.is_empty() { "delete it" } else { "type it again in ASCII" };
            self.diagnostics.push(diagnostic.fix(advice, [Edit::new(place, &twin)]));
        }
        tokens.extend(stand_ins(&twin, place));
        Some(start + length)
    }

    fn stray(&self, span: Span) -> Option<Fault> {
        let start = span.start as usize;
        let character = self.text[start..].chars().next()?;
        match character {
            // Only the parser can tell whether this is C's `a ? b : c`.
            '?' => None,
            '#' => Some(self.hash(span)),
            _ if lookalikes::is_quote(character) => {
                let (diagnostic, length) = lookalikes::curly_quotes(self.rest_of_line(span), span);
                Some((diagnostic, StandIn::Invalid(start + length)))
            }
            _ => {
                let rest = &self.text[start..];
                let length = rest.len() - rest.trim_start_matches(character).len();
                let end = start + length + word_length(&rest[length..]);
                Some((stray_character(character, span), StandIn::Invalid(end)))
            }
        }
    }

    /// A line for C's preprocessor, a Uxntal number, or a comment as Python writes it.
    fn hash(&self, hash: Span) -> Fault {
        let start = hash.start as usize;
        let line = self.rest_of_line(hash).trim_end();
        let whole = self.span(start..start + line.len());
        let (word, rest) = line[1..].split_at(word_length(&line[1..]));
        let head = self.span(start..start + 1 + word.len());
        let directive = || Diagnostic::error("preprocessor", head, "UBL has no preprocessor");
        let diagnostic = match (word, rest.trim().split_once(' ')) {
            ("include", _) if rest.trim().starts_with('"') => {
                directive().fix("load a file with `use`", [Edit::new(whole, format!("use{rest};"))])
            }
            ("include", _) => directive()
                .note("`print`, `println`, `putc` and `getc` are built in")
                .help("remove this line"),
            ("define", Some((name, value))) if is_name(name) => {
                let constant = Edit::new(whole, format!("const {name} = {};", value.trim()));
                let diagnostic = directive().fix("declare a constant", [constant]);
                return (diagnostic, StandIn::Invalid(head.end as usize));
            }
            ("define" | "if" | "ifdef" | "ifndef" | "else" | "endif" | "pragma", _) => directive(),
            _ if matches!(word.len(), 2 | 4 | 6) && u32::from_str_radix(word, 16).is_ok() => {
                let diagnostic = stray_character('#', hash)
                    .fix("a hexadecimal number starts with `0x`", [Edit::new(hash, "0x")]);
                return (diagnostic, StandIn::Invalid(head.end as usize));
            }
            _ => Diagnostic::error("hash-comment", hash, "`#` does not start a comment")
                .fix("use `//`", [Edit::new(hash, "//")]),
        };
        (diagnostic, StandIn::Nothing(whole.end as usize))
    }
}

fn word_length(text: &str) -> usize {
    text.find(|character| !is_xid_continue(character)).unwrap_or(text.len())
}

fn bad_digit(text: &str, span: Span, at: usize, radix: u32) -> Diagnostic {
    let (digits, rest) = text.split_at(at);
    let character = rest.chars().next().unwrap_or_default();
    let tail = Span { start: span.start + at as u32, ..span };
    let place = Span { end: tail.start + character.len_utf8() as u32, ..tail };
    let runs_on = || Diagnostic::error("number-runs-on", tail, "this number runs into a letter");
    match character {
        '_' => Diagnostic::error("bad-digit", place, "`_` in a number must follow a digit"),
        _ if matches!(rest, "u8" | "u16" | "i8" | "i16") => runs_on()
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

fn bad_escape(escape: &str, span: Span) -> Diagnostic {
    if escape.starts_with("\\x") {
        return Diagnostic::error("bad-escape", span, "`\\x` needs two hexadecimal digits");
    }
    Diagnostic::error("bad-escape", span, format!("`{escape}` is not an escape"))
        .note(r#"the escapes are \n \r \t \0 \\ \' \" and \xNN"#)
        .fix("for a backslash, write two", [Edit::new(span.before(), "\\")])
}

pub(super) fn stray_character(character: char, span: Span) -> Diagnostic {
    let shown = match character {
        '`' => "a backquote".to_owned(),
        _ if character.is_ascii_graphic() => format!("`{character}`"),
        _ => format!("the character U+{:04X}", u32::from(character)),
    };
    let diagnostic =
        Diagnostic::error("stray-character", span, format!("{shown} has no meaning here"));
    match character {
        '`' | '@' => diagnostic.note("Uxntal goes between `{@` and `@}`"),
        _ => diagnostic,
    }
}
