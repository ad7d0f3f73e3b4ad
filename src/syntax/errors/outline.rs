//! Finds where statements begin and end, in tokens that the parser has accepted.
//!
//! The generated parser does not expose its stack, so this module keeps its own stack of brackets.

use std::ops::Range;

use crate::syntax::token::{Kind, Token};

/// What the file, or a pair of brackets, contains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LevelContents {
    Items,
    Statements,
    Arms,
    /// Part of a statement or item: arguments, fields, an index, and so on.
    Parts,
}

#[derive(Clone, Copy)]
pub struct BracketLevel {
    pub holds: LevelContents,
    /// The index of the opening bracket.
    pub opener: usize,
    /// The index at which the unfinished item, statement or arm starts.
    pub statement: usize,
    /// Like `statement`, but after any block that the statement has had, as before an `else`.
    pub clause: usize,
    /// The number of `if` expressions whose next `{` is on this level, and is still to come.
    pending_arms: usize,
    /// Where this level starts in the summary.
    summary_start: usize,
    /// Where the unfinished statement starts in the summary.
    summary_statement: usize,
}

impl BracketLevel {
    /// `first` and `summary_start` are the indices of its first token in the file and the summary.
    fn new(holds: LevelContents, first: usize, summary_start: usize) -> BracketLevel {
        let (opener, summary_statement) = (first.saturating_sub(1), summary_start);
        BracketLevel {
            holds,
            opener,
            statement: first,
            clause: first,
            pending_arms: 0,
            summary_start,
            summary_statement,
        }
    }
}

pub struct StatementOutline {
    /// The file, then each bracket that is still open.
    pub levels: Vec<BracketLevel>,
    /// The tokens so far, without the contents of closed blocks and without all but the latest
    /// statement of each level. They bring the parser to the same state as the full list, in fewer
    /// steps.
    pub summary: Vec<Token>,
}

impl StatementOutline {
    /// The outline just before the token at `end`.
    pub fn before(tokens: &[Token], end: usize) -> StatementOutline {
        StatementOutline::visiting(tokens, end, |_, _| {})
    }

    /// Like [`Self::before`], and calls `finished` for each statement, item or arm, inner ones
    /// first.
    pub fn visiting(
        tokens: &[Token],
        end: usize,
        mut finished: impl FnMut(Range<usize>, LevelContents),
    ) -> StatementOutline {
        let file = BracketLevel::new(LevelContents::Items, 0, 0);
        let mut outline = StatementOutline { levels: vec![file], summary: Vec::new() };
        (0..end).for_each(|index| outline.read(tokens, index, &mut finished));
        outline
    }

    fn read(
        &mut self,
        tokens: &[Token],
        index: usize,
        finished: &mut impl FnMut(Range<usize>, LevelContents),
    ) {
        if self.advance(tokens, index) {
            let StatementOutline { levels, summary } = self;
            let level = levels.last_mut().expect("the file's level is never closed");
            finished(level.statement..index + 1, level.holds);
            summary.drain(level.summary_start..level.summary_statement);
            level.summary_statement = summary.len();
            (level.statement, level.clause) = (index + 1, index + 1);
        }
    }

    /// Finds the first `}` that ends a block in the middle of a statement. The parser accepts one
    /// in `if c { f() }`, which could be the start of an expression, but a `;` is missing there.
    pub fn first_unfinished(tokens: &[Token]) -> Option<usize> {
        let mut outline = StatementOutline::before(tokens, 0);
        (0..tokens.len()).find(|&index| {
            let level = outline.levels[outline.levels.len() - 1];
            outline.read(tokens, index, &mut |_, _| {});
            tokens[index].kind == Kind::CloseBrace
                && level.holds == LevelContents::Statements
                && level.statement < index
        })
    }

    /// The innermost level that is made of items, statements or arms.
    pub fn body(&self) -> BracketLevel {
        let mut levels = self.levels.iter().rev();
        *levels.find(|level| level.holds != LevelContents::Parts).unwrap_or(&self.levels[0])
    }

    /// Reads one token, and returns whether it finishes a statement.
    fn advance(&mut self, tokens: &[Token], index: usize) -> bool {
        let token = tokens[index];
        let depth = self.levels.len() - 1;
        let level = self.levels[depth];
        if token.kind.closes() && depth > 0 {
            self.levels.pop();
            if level.holds != LevelContents::Parts {
                self.summary.truncate(level.summary_start);
                self.levels[depth - 1].clause = index + 1;
            }
            self.summary.push(token);
            return match tokens[self.levels[depth - 1].statement].kind {
                Kind::Struct | Kind::Enum | Kind::Device => token.kind == Kind::CloseBrace,
                Kind::If if tokens.get(index + 1).is_some_and(|t| t.kind == Kind::Else) => false,
                Kind::Do => false,
                _ => level.holds != LevelContents::Parts,
            };
        }
        self.summary.push(token);
        let previous = index.checked_sub(1).map(|it| tokens[it].kind);
        let follows_block = previous == Some(Kind::Else) && index == level.clause + 1;
        let starts_statement = index == level.statement && level.holds != LevelContents::Arms;
        if token.kind == Kind::If && !starts_statement && !follows_block {
            self.levels[depth].pending_arms += 1;
        }
        let is_first_arm = token.kind == Kind::OpenBrace && level.pending_arms > 0;
        self.levels[depth].pending_arms -= usize::from(is_first_arm);
        let is_value = is_first_arm
            || previous == Some(Kind::Else) && !follows_block
            || matches!(previous, Some(Kind::Equal | Kind::Return));
        if token.kind.opens() {
            let holds = match tokens[level.statement].kind {
                _ if is_value => LevelContents::Parts,
                _ if token.kind != Kind::OpenBrace || level.holds == LevelContents::Parts => {
                    LevelContents::Parts
                }
                Kind::Var | Kind::Const | Kind::Struct | Kind::Enum | Kind::Device => {
                    LevelContents::Parts
                }
                Kind::Match => LevelContents::Arms,
                _ => LevelContents::Statements,
            };
            self.levels.push(BracketLevel::new(holds, index + 1, self.summary.len()));
        }
        matches!(token.kind, Kind::Semicolon | Kind::Raw)
    }
}
