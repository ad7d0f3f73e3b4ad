//! The parts of an equation that mean the same in a `.sdd` and in a `.ag` file.
//!
//! `var-list.type` is one token. The name of an attribute has no hyphen, so `a.x-b.y` is three tokens.

use std::ops::Range;

use logos::Logos;

/// The characters that may separate a symbol from its attribute.
pub const DOTS: [char; 3] = ['.', '·', '⋅'];
pub const QUOTES: [char; 6] = ['"', '\'', '“', '‘', '”', '`'];

/// This alias hides `'static` from Logos, which would replace it with the lifetime of the source.
type Spelling = &'static str;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s▷⊳▹]+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
#[logos(skip r"/\*[^*]*\*+([^/*][^*]*\*+)*/")]
#[logos(subpattern letter = r"[a-zA-Z_\u{c0}-\u{d6}\u{d8}-\u{f6}\u{f8}-\u{167f}\u{1681}-\u{1fff}\u{3040}-\u{d7ff}]")]
#[logos(subpattern part = r"(?&letter)|[0-9₀-₉]")]
#[logos(subpattern name = r"(?&letter)((?&part)|['’′]|-(?&part))*")]
#[logos(subpattern bracketed = r"[<⟨](?&letter)((?&part)|['’′ -])*[>⟩]['’′0-9₀-₉]*")]
#[logos(subpattern string = r#""([^"\\\r\n]|\\[^\r\n])*"|'([^'\\\r\n]|\\[^\r\n])*'|[“”][^”\r\n]*”|‘[^’\r\n]*’|`[^'\r\n]*'"#)]
#[logos(subpattern symbol = r"((?&name)|(?&bracketed))(\[[0-9]+\]['’′]*)?|(?&string)|[0-9]+|stack\[top *(- *[0-9]+)?\]|\$(\$|[0-9]+)")]
pub enum EquationTokenKind {
    #[regex(r"(?&symbol)[ \t]*[.·⋅][ \t]*(?&letter)(?&part)*")]
    #[regex(r"\$(\$|[0-9]+)")]
    Attribute,
    /// The `.width` of `L.type.width`.
    #[regex(r"[.·⋅](?&letter)(?&part)*")]
    Field,
    #[regex(r"(?&name)")]
    Name,
    #[regex(r"[0-9]+(\.[0-9]+)?")]
    Number,
    #[regex(r"(?&string)")]
    String,
    /// An operator or a keyword, in its plain spelling.
    #[regex(r"[-+=!<>:]=|\+\+|\*\*|\|\||&&|[-+*/%^=<>()\[\],;:?!{}←↑×÷≠≤≥‖∥∧∨¬]", |lexer| plain(lexer.slice()))]
    Mark(Spelling),
    Unknown,
}

/// The plain spelling of an operator or a keyword.
fn plain(text: &str) -> Option<Spelling> {
    macro_rules! spellings {
        ($($plain:literal $(| $other:literal)*),*) => {
            match text {
                $($plain $(| $other)* => Some($plain),)*
                _ => None,
            }
        };
    }
    spellings!(
        "check",
        "if",
        "then",
        "else",
        "or" | "∨",
        "and" | "&&" | "∧",
        "not" | "!" | "¬",
        "=" | "←" | ":=",
        "+=",
        "-=",
        "==",
        "!=" | "≠",
        "<",
        "<=" | "≤",
        ">",
        ">=" | "≥",
        "++",
        "||" | "‖" | "∥",
        "+",
        "-",
        "*" | "×",
        "/" | "÷",
        "%",
        "^" | "**" | "↑",
        "?",
        ":",
        "(",
        ")",
        "[",
        "]",
        ",",
        ";",
        "{",
        "}"
    )
}

/// The tokens of a text, each with its range.
pub fn kinds(text: &str) -> impl Iterator<Item = (EquationTokenKind, Range<usize>)> {
    EquationTokenKind::lexer(text).spanned().map(|(kind, range)| match kind {
        Ok(EquationTokenKind::Name) => {
            let keyword = plain(&text[range.clone()]);
            (keyword.map_or(EquationTokenKind::Name, EquationTokenKind::Mark), range)
        }
        kind => (kind.unwrap_or(EquationTokenKind::Unknown), range),
    })
}

/// Replaces the escape sequences in the contents of a literal.
pub fn unescape(inside: &str) -> String {
    let (mut text, mut rest) = (String::new(), inside);
    while let Some((before, escape)) = rest.split_once('\\') {
        text += before;
        let number = |skipped: usize, radix: u32, most: usize| {
            let digits = escape[skipped..].chars().take(most).take_while(|it| it.is_digit(radix));
            let end = skipped + digits.count();
            let code = u32::from_str_radix(&escape[skipped..end], radix).ok();
            let closing = usize::from(skipped == 2 && escape[end..].starts_with('}'));
            (code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER), end + closing)
        };
        let (character, length) = match escape.chars().next() {
            None => ('\\', 0),
            Some('x') => number(1, 16, 2),
            Some('u') if escape.starts_with("u{") => number(2, 16, 6),
            Some('u') => number(1, 16, 4),
            Some('U') => number(1, 16, 8),
            Some('0'..='7') => number(0, 8, 3),
            Some(letter) => {
                let control = "abfnrtv".find(letter).map(|at| b"\x07\x08\x0c\n\r\t\x0b"[at].into());
                (control.unwrap_or(letter), letter.len_utf8())
            }
        };
        text.push(character);
        rest = &escape[length..];
    }
    text + rest
}

/// The text that a `String` token stands for.
pub(crate) fn unquoted(token: &str) -> String {
    let mut inside = token.chars();
    _ = (inside.next(), inside.next_back());
    unescape(inside.as_str())
}

/// Where an attribute's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKind {
    /// The value comes from an equation in the rule of the parent node.
    Inherited,
    /// The value comes from an equation in the node's own rule.
    Synthesized,
    /// The value comes from the scanner.
    Intrinsic,
}

impl AttributeKind {
    pub fn word(self) -> &'static str {
        match self {
            AttributeKind::Inherited => "inherited",
            AttributeKind::Synthesized => "synthesized",
            AttributeKind::Intrinsic => "intrinsic",
        }
    }
}

/// The levels of precedence, from the lowest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Conditional,
    Or,
    And,
    Not,
    Comparison,
    Join,
    Sum,
    Product,
    Sign,
    Primary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Power,
    Multiply,
    Divide,
    /// `div`, which is `/` where the author means to drop the remainder.
    Quotient,
    Remainder,
    Add,
    Subtract,
    Join,
    /// The dragon book's `||`. It joins like `++`, but on two truth values it is `or`.
    Bars,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    And,
    Or,
}

impl Operator {
    pub fn spelling(self) -> &'static str {
        [
            "^", "*", "/", "div", "%", "+", "-", "++", "||", "==", "!=", "<", "<=", ">", ">=",
            "and", "or",
        ][self as usize]
    }
}
