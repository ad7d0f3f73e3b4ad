//! The tokens of a `.ag` file. They are those of a `.sdd`, but an attribute is split at its dot and a
//! name at its hyphens.

use std::ops::Range;

use crate::notation::{DOTS, EquationTokenKind, kinds};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    /// A dot, and the name of an attribute.
    Field,
    Number,
    String,
    /// An operator or a keyword, in its plain spelling.
    Mark(&'static str),
    Unknown,
    End,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The last token is `End`.
pub fn tokenize(text: &str) -> Vec<Token> {
    // The built-in file has a token for every five bytes.
    let mut tokens = Vec::with_capacity(text.len() / 4);
    add_tokens(text, 0..text.len(), &mut tokens);
    let end = text.trim_end().len() as u32;
    tokens.push(Token { kind: TokenKind::End, start: end, end });
    tokens
}

fn add_tokens(text: &str, part: Range<usize>, tokens: &mut Vec<Token>) {
    let token =
        |kind, start: usize, end: usize| Token { kind, start: start as u32, end: end as u32 };
    for (kind, range) in kinds(&text[part.clone()]) {
        let (start, end) = (part.start + range.start, part.start + range.end);
        let word = &text[start..end];
        let kind = match kind {
            EquationTokenKind::Attribute if let Some(dot) = last_dot(word) => {
                // Nearly always this is one plain name, which needs no second scan.
                match word.as_bytes()[..dot].iter().all(u8::is_ascii_lowercase) {
                    true => tokens.push(token(TokenKind::Name, start, start + dot)),
                    false => add_tokens(text, start..start + dot, tokens),
                }
                tokens.push(token(TokenKind::Field, start + dot, end));
                continue;
            }
            EquationTokenKind::Name if word.bytes().any(|byte| byte == b'-') => {
                let mut from = start;
                for piece in word.split('-') {
                    tokens.extend(
                        (from > start).then(|| token(TokenKind::Mark("-"), from - 1, from)),
                    );
                    add_tokens(text, from..from + piece.len(), tokens);
                    from += piece.len() + 1;
                }
                continue;
            }
            EquationTokenKind::Name => TokenKind::Name,
            EquationTokenKind::Field => TokenKind::Field,
            EquationTokenKind::Number => TokenKind::Number,
            EquationTokenKind::String => TokenKind::String,
            EquationTokenKind::Mark(mark) => TokenKind::Mark(mark),
            _ if word == "|" => TokenKind::Mark("|"),
            _ if word == "→" => TokenKind::Mark("→"),
            _ => TokenKind::Unknown,
        };
        tokens.push(token(kind, start, end));
    }
}

fn last_dot(word: &str) -> Option<usize> {
    if word.is_ascii() { word.bytes().rposition(|byte| byte == b'.') } else { word.rfind(DOTS) }
}

/// The tokens of a text in their plain spellings. Two texts with the same words mean the same.
pub fn words(text: &str) -> Vec<&str> {
    let word = |token: Token| match token.kind {
        TokenKind::Mark(mark) => Some(mark),
        TokenKind::End => None,
        _ => Some(&text[token.range()]),
    };
    tokenize(text).into_iter().filter_map(word).collect()
}

/// A text without its comments, and with one space wherever it has a gap.
pub fn on_one_line(text: &str) -> String {
    let (mut line, mut end) = (String::new(), 0);
    for token in tokenize(text).into_iter().filter(|token| token.kind != TokenKind::End) {
        let is_tight = line.ends_with('(') || token.kind == TokenKind::Mark(")");
        if token.start > end && !line.is_empty() && !is_tight {
            line.push(' ');
        }
        line += &text[token.range()];
        end = token.end;
    }
    line
}
