//! The lexer for `.lalrpop` files.

use logos::Logos;
use ublc_source::{Diagnostic, Span};

use super::LalrpopToken;
use crate::read::code::{self, Language};
use crate::read::{Fatal, GrammarReader, messages};

/// Symbols are expanded by recursion, so this limit prevents a stack overflow. It is far above the
/// nesting that a person writes.
const MAX_DEPTH: usize = 200;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[logos(skip r"\s+")]
// The pattern lists whole Unicode blocks, because `\p{L}` would make a much larger automaton.
#[logos(subpattern letter = r"[A-Za-z_\x{100}-\x{167f}\x{1e00}-\x{1fff}\x{3040}-\x{10ffff}À-ÿ]")]
pub enum LalrpopTokenKind {
    #[regex(r"(r#)?(?&letter)((?&letter)|[0-9])*", priority = 1)]
    Name,
    #[regex("`[^`\n]*`")]
    Escaped,
    #[token("\"")]
    String,
    #[regex("r#*\"")]
    Regex,
    #[token("=>")]
    Action,
    #[regex("==|!=|~~|!~")]
    Comparison,
    /// `&`, `::`, a lifetime, or another token that occurs only in a type.
    #[regex(r"[&#]|::|->|[0-9]+|'[A-Za-z_][A-Za-z0-9_]*")]
    OfType,
    #[regex("@[LR]")]
    Location,
    #[regex("//|/[*]")]
    Comment,
    #[token("#![")]
    InnerAttribute,
    #[token("#[")]
    OpenAttribute,
    #[token("use")]
    Use,
    #[token("grammar")]
    Grammar,
    #[token("extern")]
    Extern,
    #[token("enum")]
    Enum,
    #[token("type")]
    Type,
    #[token("match")]
    Match,
    #[token("else")]
    Else,
    #[token("pub")]
    Pub,
    #[token("if")]
    If,
    #[token("mut")]
    Mut,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("<")]
    Less,
    #[token(">")]
    Greater,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token("=")]
    Equal,
    #[token("*")]
    Star,
    #[token("+")]
    Plus,
    #[token("?")]
    Question,
    #[token("!")]
    Bang,
    #[token("_")]
    Underscore,
    /// A name that is directly followed by `<`. After a space, `<` starts a chosen symbol instead.
    Macro,
    /// What comes between the `<` and the symbol in `<mut name:Symbol>` or `<(a, b):Symbol>`.
    Binding,
    Stray,
}

/// Returns the tokens in a range of the file.
pub fn tokenize<'a>(
    reader: &GrammarReader<'a>,
    region: std::ops::Range<usize>,
) -> Fatal<Vec<LalrpopToken<'a>>> {
    let mut lexer = LalrpopTokenKind::lexer(&reader.text[..region.end]);
    lexer.bump(region.start);
    let (mut tokens, mut depth, mut repeats) = (Vec::<LalrpopToken>::new(), 0_usize, 0);
    while let Some(kind) = lexer.next() {
        let (kind, opener) = (kind.unwrap_or(LalrpopTokenKind::Stray), lexer.span());
        let (whole, rest) = (&reader.text[opener.start..], lexer.remainder());
        let up_to = |ends: &[u8]| {
            Some(opener.len() + code::find(rest, Language::Rust, |it| ends.contains(&it))?)
        };
        let (what, length) = match kind {
            LalrpopTokenKind::Comment => {
                ("comment", code::comment(whole, Language::Rust).flatten())
            }
            LalrpopTokenKind::String => ("quote", code::quoted(whole)),
            LalrpopTokenKind::Regex => ("quote", code::raw_string(whole)),
            LalrpopTokenKind::Action => ("action or a bracket in it", up_to(b",;)]}")),
            LalrpopTokenKind::Use => ("`use`", up_to(b";").map(|at| at + 1)),
            LalrpopTokenKind::InnerAttribute => ("attribute", up_to(b"]").map(|at| at + 1)),
            _ => ("", Some(opener.len())),
        };
        let span = Span::new(reader.file, opener.clone());
        if matches!(kind, LalrpopTokenKind::Action | LalrpopTokenKind::Use) {
            let end = length.map_or(region.end, |length| opener.start + length);
            let code = Span::new(reader.file, opener.end..end);
            if let Some(error) = code::lookalike_error(reader.text, code, Language::Rust) {
                return Err(error.into());
            }
        }
        lexer.bump(length.ok_or_else(|| messages::unclosed(what, span))? - opener.len());
        match kind {
            LalrpopTokenKind::Less | LalrpopTokenKind::OpenParen => depth += 1,
            LalrpopTokenKind::Greater | LalrpopTokenKind::CloseParen => {
                depth = depth.saturating_sub(1)
            }
            LalrpopTokenKind::Star | LalrpopTokenKind::Plus | LalrpopTokenKind::Question => {
                repeats += 1
            }
            _ if depth == 0 => repeats = 0,
            _ => {}
        }
        if depth + repeats > MAX_DEPTH {
            let message = format!("this nests over {MAX_DEPTH} levels deep");
            return Err(Diagnostic::error("grammar-too-deep", span, message).into());
        }
        let mut token =
            reader.token(kind, lexer.span().start..opener.start + lexer.slice().trim_end().len());
        match kind {
            LalrpopTokenKind::Comment | LalrpopTokenKind::InnerAttribute => continue,
            LalrpopTokenKind::Name if rest.starts_with('<') => token.kind = LalrpopTokenKind::Macro,
            LalrpopTokenKind::Colon => {
                if let Some(first) = binding(&tokens) {
                    token = reader.token(
                        LalrpopTokenKind::Binding,
                        tokens[first].span.range().start..opener.end,
                    );
                    tokens.truncate(first);
                }
            }
            _ => {}
        }
        tokens.push(token);
    }
    Ok(tokens)
}

/// If the next colon ends a binding, returns the index of the binding's first token. The lexer
/// decides this, because one token of lookahead cannot distinguish the tuple in `<(a):X>` from the
/// group in `<(A)>`.
fn binding(tokens: &[LalrpopToken]) -> Option<usize> {
    use LalrpopTokenKind::{CloseParen, Comma, Mut, OpenParen, Underscore};
    // A keyword is accepted here, because the code that runs the actions can give a better message.
    let is_inside = |token: &LalrpopToken| {
        matches!(token.kind, Underscore | Comma | OpenParen | CloseParen)
            || token.kind == LalrpopTokenKind::Name
            || token.text.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let before = tokens.iter().rposition(|token| !is_inside(token))?;
    let kinds: Vec<LalrpopTokenKind> =
        tokens[before + 1..].iter().map(|token| token.kind).collect();
    let is_binding = matches!(kinds[..], [OpenParen, .., CloseParen] | [Mut, _] | [_]);
    (is_binding && tokens[before].kind == LalrpopTokenKind::Less).then_some(before + 1)
}
