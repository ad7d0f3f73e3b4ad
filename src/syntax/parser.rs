//! Runs the parsers that LALRPOP generates from `grammar/ubl.lalrpop`.

use std::convert::Infallible;

use lalrpop_util::{ParseError, lalrpop_mod};

use super::ast::NodeId;
use super::builder::Builder;
use super::token::Token;

lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    strict,
    "/ubl.rs"
);

lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    recovering,
    "/recovering/ubl.rs"
);

/// Where the parser could not go on.
#[derive(Debug)]
pub struct Stuck {
    /// The index of the token that does not fit, or the number of tokens if they ran out.
    pub at: usize,
    /// The terminals that would have fitted, in quotes as the grammar spells them.
    pub expected: Vec<String>,
}

/// Parses up to the first token that no valid file could have in its place.
pub fn strict(builder: &Builder, tokens: impl Iterator<Item = Token>) -> Result<NodeId, Stuck> {
    Ok(strict::FileParser::new().parse(builder, numbered(tokens))?.into_root())
}

/// Parses with the `!` rules, which leave an error node for a broken statement or item.
pub fn recovering(builder: &Builder, tokens: impl Iterator<Item = Token>) -> Option<NodeId> {
    Some(recovering::FileParser::new().parse(builder, numbered(tokens)).ok()?.into_root())
}

/// Tokens carry their own spans, so LALRPOP's locations are free to count them.
fn numbered(tokens: impl Iterator<Item = Token>) -> impl Iterator<Item = (u32, Token, u32)> {
    (0..).zip(tokens).map(|(index, token)| (index, token, index + 1))
}

impl From<ParseError<u32, Token, Infallible>> for Stuck {
    fn from(error: ParseError<u32, Token, Infallible>) -> Stuck {
        let (at, expected) = match error {
            ParseError::UnrecognizedToken { token: (at, ..), expected }
            | ParseError::UnrecognizedEof { location: at, expected } => (at, expected),
            ParseError::ExtraToken { token: (at, ..) }
            | ParseError::InvalidToken { location: at } => (at, Vec::new()),
        };
        Stuck { at: at as usize, expected }
    }
}
