//! Explains the conflicts of a table. Each cell gets its own verdict. Cells with the same cause and
//! the same verdict are reported together.
//!
//! | Verdict | Proved by |
//! | --- | --- |
//! | a stronger method has no such conflict | the table of that method, or [`merging`] |
//! | the grammar is ambiguous | a sentence with two trees, from [`operators`] or [`ambiguity`] |
//! | k tokens are enough | trying every continuation, in [`lookahead`] |
//!
//! Ambiguity is undecidable, so some conflicts get no verdict.
//!
//! Read [`lr`] and [`ll`] first, which visit the cells of each kind of table. Then read the modules
//! in the table above; [`costs`] guides the search for an ambiguity.

mod ambiguity;
mod costs;
mod ll;
mod lookahead;
mod lr;
mod merging;
mod operators;

use crate::grammar::{Nonterminal, RuleId, Terminal};
use crate::language::context::Example;
use crate::limits::LimitExceeded;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{Action, ActionCell, StateId};
use crate::tables::method::Method;
pub use ll::{LlConflictKind, ll_conflict_kind};
pub use lr::causes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TableRow {
    State(StateId),
    Nonterminal(Nonterminal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictChoice {
    Take(Action),
    Predict(RuleId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictVerdict {
    Ambiguous,
    /// The weakest method that has no such conflict.
    Method(Method),
    /// This many tokens of lookahead are enough for an LR parser.
    Lookahead(usize),
    Unknown,
}

impl ConflictVerdict {
    /// Orders the verdicts by how hard it is to remove the conflict.
    fn severity(self) -> (u8, usize) {
        match self {
            ConflictVerdict::Method(method) => (0, method as usize),
            ConflictVerdict::Lookahead(tokens) => (1, tokens),
            ConflictVerdict::Unknown => (2, 0),
            ConflictVerdict::Ambiguous => (3, 0),
        }
    }

    pub fn key(self) -> &'static str {
        match self {
            ConflictVerdict::Ambiguous => "ambiguous",
            ConflictVerdict::Method(_) => "method",
            ConflictVerdict::Lookahead(_) => "lookahead",
            ConflictVerdict::Unknown => "unknown",
        }
    }
}

/// What the cells of one report have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConflictCause {
    /// A rule that ends with this nonterminal conflicts with a rule that starts with it.
    Operators(Nonterminal),
    /// These rules can be reduced. `has_shift` says whether a shift is possible too.
    Reductions {
        rules: Vec<RuleId>,
        has_shift: bool,
    },
    Prediction(Nonterminal, LlConflictKind),
}

pub struct Conflict {
    pub cause: ConflictCause,
    pub verdict: ConflictVerdict,
    /// The cells of the conflict. `choices` describes the first of them.
    pub cells: Vec<(TableRow, Terminal)>,
    /// Two entries of the cell, each with a sentence that needs it. In an ambiguity, both have the
    /// same sentence.
    pub choices: [(ConflictChoice, Option<Example>); 2],
}

impl Conflict {
    /// Returns the cells of a conflict in an LR table.
    pub fn action_cells(&self) -> impl Iterator<Item = ActionCell> {
        self.cells.iter().filter_map(|&(row, token)| match row {
            TableRow::State(state) => Some(ActionCell { state, token }),
            TableRow::Nonterminal(_) => None,
        })
    }

    pub fn examples(&self) -> impl Iterator<Item = &Example> {
        self.choices.iter().filter_map(|(_, example)| example.as_ref())
    }

    /// Returns the shorter example.
    pub fn example(&self) -> Option<&Example> {
        self.examples().min_by_key(|example| example.tree.sentence().len())
    }
}

pub fn explain(analysis: &GrammarAnalysis, method: Method) -> Result<Vec<Conflict>, LimitExceeded> {
    match method {
        Method::Ll1 => Ok(ll::explain(analysis)),
        _ => lr::explain(analysis, method),
    }
}

/// The steps that a search may still take. Using them all is not an error. The verdict is then
/// unknown.
struct SearchBudget(usize);

impl SearchBudget {
    fn take(&mut self, steps: usize) -> Option<()> {
        self.0 = self.0.saturating_sub(steps);
        (self.0 > 0).then_some(())
    }

    /// Runs one search with at most `steps` steps, and keeps the steps that it does not use.
    fn lend<T>(&mut self, steps: usize, search: impl FnOnce(&mut SearchBudget) -> T) -> T {
        let mut loan = SearchBudget(steps.min(self.0));
        self.0 -= loan.0;
        let result = search(&mut loan);
        self.0 += loan.0;
        result
    }
}
