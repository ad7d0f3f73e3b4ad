//! Trial parses, whose trees are thrown away.

use std::cell::Cell;

use crate::source::FileId;
use crate::syntax::ast::Ast;
use crate::syntax::builder::Builder;
use crate::syntax::parser::{self, Stuck};
use crate::syntax::token::Token;

/// How many tokens the trials of repairs may parse in one file. It is a count and not a time, so
/// that every machine gives the same messages.
const BUDGET: usize = 2_000_000;

pub struct Trials<'a> {
    pub text: &'a str,
    pub file: FileId,
    budget: Cell<usize>,
}

impl<'a> Trials<'a> {
    pub fn new(text: &'a str, file: FileId) -> Trials<'a> {
        Trials { text, file, budget: Cell::new(BUDGET) }
    }

    /// Where the parser stops, if it does.
    pub fn parse(&self, tokens: impl Iterator<Item = Token>) -> Option<Stuck> {
        parser::strict(&Builder::new(&mut Ast::default(), self.text, self.file), tokens).err()
    }

    /// Takes the cost of a trial from the budget, if there is enough.
    pub fn afford(&self, tokens: usize) -> bool {
        self.budget.get().checked_sub(tokens).map(|left| self.budget.set(left)).is_some()
    }
}
