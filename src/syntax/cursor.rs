//! What is being typed at a place in a text. It goes by the tokens, since half a statement has no tree.

use super::lexer::Scanner;
use super::token::{Kind, Token};

/// One step of `a.b[i].c()`, after its first name.
#[derive(Debug, PartialEq, Eq)]
pub enum Step<'a> {
    Member(&'a str),
    /// An index, or a `*` in front of it all.
    Element,
    Call,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Typing<'a> {
    /// A comment, a literal, a name that is being declared, or a member of what is not understood.
    Unknown,
    /// The name after `use`.
    Module,
    Name,
    Member {
        first: &'a str,
        steps: Vec<Step<'a>>,
    },
}

pub struct Cursor<'a> {
    pub typing: Typing<'a>,
    /// An offset that is in the same blocks as the cursor: the end of the token before the word.
    pub anchor: u32,
    /// Whether that token is a `}`, so that a block that ends there is over.
    pub follows_block: bool,
}

impl<'a> Cursor<'a> {
    pub fn at(text: &'a str, offset: usize) -> Cursor<'a> {
        let mut tokens: Vec<Token> = Scanner::new(&text[..offset]).collect();
        let touched = tokens.last().filter(|last| last.range().end == offset).map(|last| last.kind);
        if touched
            .is_some_and(|kind| matches!(kind, Kind::Name | Kind::Underscore) || kind.is_keyword())
        {
            tokens.pop();
        }
        tokens.retain(|token| !matches!(token.kind, Kind::LineComment | Kind::BlockComment));
        let last = tokens.last().map(|token| token.kind);
        let typing = match (touched, last) {
            (
                Some(
                    Kind::LineComment
                    | Kind::BlockComment
                    | Kind::String
                    | Kind::Character
                    | Kind::Integer
                    | Kind::Raw,
                ),
                _,
            )
            | (
                _,
                Some(
                    Kind::Var
                    | Kind::Const
                    | Kind::Act
                    | Kind::Struct
                    | Kind::Enum
                    | Kind::Device
                    | Kind::For,
                ),
            ) => Typing::Unknown,
            (_, Some(Kind::Use)) => Typing::Module,
            (_, Some(Kind::Dot)) => {
                path(&tokens[..tokens.len() - 1], text).unwrap_or(Typing::Unknown)
            }
            _ => Typing::Name,
        };
        Cursor {
            typing,
            anchor: tokens.last().map_or(0, |token| token.end),
            follows_block: last == Some(Kind::CloseBrace),
        }
    }
}

/// Reads backwards over the postfix expression with which `tokens` end.
fn path<'a>(mut tokens: &[Token], text: &'a str) -> Option<Typing<'a>> {
    let mut steps = Vec::new();
    loop {
        let (last, before) = tokens.split_last()?;
        tokens = match (last.kind, before.split_last()) {
            (Kind::Name, Some((dot, before))) if dot.kind == Kind::Dot => {
                steps.push(Step::Member(&text[last.range()]));
                before
            }
            (Kind::Name, _) => {
                steps.reverse();
                return Some(Typing::Member { first: &text[last.range()], steps });
            }
            (Kind::CloseBracket | Kind::CloseParen, _) => {
                let (before, inside) = tokens.split_at(opening(tokens)?);
                let is_postfix = before.last().is_some_and(|it| {
                    matches!(it.kind, Kind::Name | Kind::CloseBracket | Kind::CloseParen)
                });
                match (is_postfix, &inside[1..inside.len() - 1]) {
                    (true, _) => {
                        steps.push(if last.kind == Kind::CloseParen {
                            Step::Call
                        } else {
                            Step::Element
                        });
                        before
                    }
                    (false, [star, rest @ ..]) if star.kind == Kind::Star => {
                        steps.push(Step::Element);
                        rest
                    }
                    (false, inside) => inside,
                }
            }
            _ => return None,
        };
    }
}

/// The index of the bracket that the last token closes.
fn opening(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += i32::from(token.kind.closes()) - i32::from(token.kind.opens());
        depth == 0
    })
}
