//! Trial parses, which test how far the parser gets after a repair. Their trees are discarded.

use std::cell::Cell;
use std::ops::Range;

use ublc_source::FileId;

use super::context::ErrorContext;
use super::outline::StatementOutline;
use super::synthetic_tokens;
use crate::syntax::ast::Ast;
use crate::syntax::builder::Builder;
use crate::syntax::parser::{self, ParseFailure};
use crate::syntax::token::Token;

/// How many tokens all the trial parses of one file may read. It limits tokens and not time, so
/// that every machine gives the same messages.
const BUDGET: usize = 2_000_000;

/// How many tokens after the error a trial reads. The limit stops a trial from parsing the whole
/// rest of the file.
const TRIAL_LENGTH: usize = 60;

/// The parser and the budget that all the trials of one file share.
pub struct TrialParser<'a> {
    pub text: &'a str,
    pub file: FileId,
    budget: Cell<usize>,
}

impl<'a> TrialParser<'a> {
    pub fn new(text: &'a str, file: FileId) -> TrialParser<'a> {
        TrialParser { text, file, budget: Cell::new(BUDGET) }
    }

    /// Where the parser stops, if it does.
    pub fn parse(&self, tokens: impl Iterator<Item = Token>) -> Option<ParseFailure> {
        let mut read = Vec::new();
        let tokens = tokens.inspect(|&token| read.push(token));
        let failure =
            parser::strict(&Builder::new(&mut Ast::default(), self.text, self.file), tokens).err();
        read.truncate(failure.as_ref().map_or(usize::MAX, |it| it.at));
        let unfinished = StatementOutline::first_unfinished(&read);
        unfinished.map(|at| ParseFailure { at, expected: Vec::new() }).or(failure)
    }

    /// Takes the cost of a trial from the budget, if there is enough.
    fn afford(&self, tokens: usize) -> bool {
        self.budget.get().checked_sub(tokens).map(|left| self.budget.set(left)).is_some()
    }
}

/// Tries changes to the tokens around one error.
pub struct RepairTrial<'a> {
    context: &'a ErrorContext<'a>,
    start: usize,
    summary: Vec<Token>,
}

impl<'a> RepairTrial<'a> {
    /// The result of [`RepairTrial::reach`] when the trial finds no error.
    pub const NO_ERROR: usize = usize::MAX;

    /// The changes must not affect any token before `start`.
    pub fn new(context: &'a ErrorContext<'a>, start: usize) -> RepairTrial<'a> {
        RepairTrial {
            context,
            start,
            summary: StatementOutline::before(context.tokens, start).summary,
        }
    }

    /// Replaces the tokens at `replaced` with `text`, and returns the index at which the parser
    /// stops.
    pub fn reach(&self, replaced: Range<usize>, text: &str) -> usize {
        let ErrorContext { trials, tokens, at, .. } = *self.context;
        let end = tokens.len().min(at.max(replaced.end) + TRIAL_LENGTH);
        if !trials.afford(self.summary.len() + end - self.start) {
            return 0;
        }
        let inserted: Vec<Token> =
            synthetic_tokens(text, self.context.span(replaced.start)).collect();
        let head = [&self.summary[..], &tokens[self.start..replaced.start], &inserted];
        let head_length: usize = head.iter().map(|part| part.len()).sum();
        let all = head.into_iter().flatten().chain(&tokens[replaced.end..end]);
        let Some(stuck) = trials.parse(all.copied()) else { return RepairTrial::NO_ERROR };
        match stuck.at.checked_sub(head_length).map(|past| replaced.end + past) {
            Some(stop) if stop == end && end < tokens.len() => RepairTrial::NO_ERROR,
            stop => stop.unwrap_or(0),
        }
    }
}
