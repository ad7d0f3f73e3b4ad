//! Where statements begin and end, in tokens that the parser has accepted.
//!
//! The generated parser keeps its stack to itself, so this follows the brackets beside it.

use std::ops::Range;

use crate::syntax::token::{Kind, Token};

/// What a pair of brackets, or the file, is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Items,
    Statements,
    Arms,
    /// Part of a statement or item: arguments, fields, an index, and so on.
    Parts,
}

#[derive(Clone, Copy)]
pub struct Level {
    pub holds: Holds,
    /// The index of the opening bracket.
    pub opener: usize,
    /// The index at which the unfinished item, statement or arm starts.
    pub statement: usize,
    /// The same, or past the statement's last block if it has had one, as before an `else`.
    pub clause: usize,
    /// Where this level starts in the summary.
    summary_start: usize,
    /// Where its unfinished statement does.
    summary_statement: usize,
}

impl Level {
    /// `first` is the index of its first token, and `summary_start` that token's place in the summary.
    fn new(holds: Holds, first: usize, summary_start: usize) -> Level {
        let (opener, summary_statement) = (first.saturating_sub(1), summary_start);
        Level { holds, opener, statement: first, clause: first, summary_start, summary_statement }
    }
}

pub struct Outline {
    /// The file, then each bracket that is still open.
    pub levels: Vec<Level>,
    /// The tokens so far, with blocks emptied and all but the latest statement of each level left
    /// out. They bring the parser to the same state as the whole would, in far fewer steps.
    pub summary: Vec<Token>,
}

impl Outline {
    /// The outline just before the token at `end`.
    pub fn before(tokens: &[Token], end: usize) -> Outline {
        Outline::visiting(tokens, end, |_, _| {})
    }

    /// The same, calling `finished` with each statement, item or arm, inner ones first.
    pub fn visiting(
        tokens: &[Token],
        end: usize,
        mut finished: impl FnMut(Range<usize>, Holds),
    ) -> Outline {
        let file = Level::new(Holds::Items, 0, 0);
        let mut outline = Outline { levels: vec![file], summary: Vec::new() };
        for index in 0..end {
            if outline.advance(tokens, index) {
                let Outline { levels, summary } = &mut outline;
                let level = levels.last_mut().expect("the file's level is never closed");
                finished(level.statement..index + 1, level.holds);
                summary.drain(level.summary_start..level.summary_statement);
                level.summary_statement = summary.len();
                (level.statement, level.clause) = (index + 1, index + 1);
            }
        }
        outline
    }

    /// The innermost level that is made of items, statements or arms.
    pub fn body(&self) -> Level {
        let mut levels = self.levels.iter().rev();
        *levels.find(|level| level.holds != Holds::Parts).unwrap_or(&self.levels[0])
    }

    /// Takes in one token, and says whether it finishes a statement.
    fn advance(&mut self, tokens: &[Token], index: usize) -> bool {
        let token = tokens[index];
        let depth = self.levels.len() - 1;
        let level = self.levels[depth];
        if token.kind.closes() && depth > 0 {
            self.levels.pop();
            if level.holds != Holds::Parts {
                self.summary.truncate(level.summary_start);
                self.levels[depth - 1].clause = index + 1;
            }
            self.summary.push(token);
            return match tokens[self.levels[depth - 1].statement].kind {
                Kind::Struct | Kind::Enum | Kind::Device => token.kind == Kind::CloseBrace,
                Kind::If if tokens.get(index + 1).is_some_and(|t| t.kind == Kind::Else) => false,
                Kind::Do => false,
                _ => level.holds != Holds::Parts,
            };
        }
        self.summary.push(token);
        if token.kind.opens() {
            let holds = match tokens[level.statement].kind {
                _ if token.kind != Kind::OpenBrace || level.holds == Holds::Parts => Holds::Parts,
                Kind::Var | Kind::Const | Kind::Struct | Kind::Enum | Kind::Device => Holds::Parts,
                Kind::Match => Holds::Arms,
                _ => Holds::Statements,
            };
            self.levels.push(Level::new(holds, index + 1, self.summary.len()));
        }
        matches!(token.kind, Kind::Semicolon | Kind::Raw)
    }
}
