//! Recovery by the cheapest repair, after Diekmann and Tratt, "Don't panic! Better, fewer, syntax errors
//! for LR parsers" (2020). It needs no error rules.
//!
//! A repair is a sequence of insertions, deletions and shifts, which starts at the unexpected token.
//! An insertion and a deletion cost one each, and a shift is free. The search finds all the cheapest
//! repairs after which the parser can shift three tokens or accept. Of those it prefers the ones that
//! get furthest.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::grammar::derivation::Derivation;
use crate::grammar::{END, Terminal};
use crate::limits::{LimitExceeded, StepBudget};
use crate::parse::shift_reduce::ShiftReduceParser;
use crate::parse::trial::{Trial, TrialStack};
use crate::sets::GrammarSets;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::completion::shortest_completion;
use crate::tables::lr::{Action, ActionCell};

/// The paper's values: the shifts that show that a repair works, and the tokens over which two
/// repairs are compared.
const SHIFTS_TO_SUCCEED: usize = 3;
const TOKENS_TO_COMPARE: usize = 250;
/// The number of repairs grows exponentially with their cost, so one search stops after this many.
/// That reaches a cost of three in the grammar of a programming language.
const MOST_TRIED: usize = 30_000;
/// Every search may try this many, even when the searches before it have used up their shared steps.
const FEWEST_TRIED: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repair {
    Insert(Terminal),
    Delete,
    Shift,
}

pub(super) fn run(
    parser: &mut ShiftReduceParser,
    analysis: &GrammarAnalysis,
    budget: &mut StepBudget,
) -> Result<(), LimitExceeded> {
    let input: Vec<Option<Terminal>> = parser.input.iter().copied().map(Some).collect();
    let mut searches =
        RepairSearch { sets: &analysis.sets, input: &input, steps: analysis.limits.steps };
    while !parser.has_stopped {
        // A token is tested before the parser reduces on it, because those reductions could rule
        // out the best repair.
        if parser.trial().read(parser.trial().stack(), parser.next_token()).is_some() {
            read(parser, budget)?;
            continue;
        }
        let repairs = searches.find(parser.trial(), parser.position);
        parser.report_error().repairs = repairs.clone();
        let Some(best) = repairs.first() else { break };
        for &repair in best {
            match repair {
                Repair::Delete => parser.discard(),
                Repair::Shift => read(parser, budget)?,
                Repair::Insert(token) => {
                    parser.insert(token);
                    read(parser, budget)?;
                }
            }
        }
    }
    Ok(())
}

/// Makes the moves that read one token, which a trial has shown to fit.
fn read(parser: &mut ShiftReduceParser, budget: &mut StepBudget) -> Result<(), LimitExceeded> {
    while !parser.has_stopped {
        budget.spend(1)?;
        let cell @ ActionCell { token, .. } = parser.cell();
        let action = parser.table.actions(cell).next().expect("a trial has read the token");
        parser.take(action);
        if matches!(action, Action::Shift(_)) && token != END {
            break;
        }
    }
    Ok(())
}

/// The searches for the errors of one input.
pub struct RepairSearch<'a> {
    pub sets: &'a GrammarSets,
    /// `None` is a token that the grammar does not have.
    pub input: &'a [Option<Terminal>],
    /// The number of repairs that all the searches together may still try.
    pub steps: usize,
}

#[derive(Clone)]
struct Attempt {
    stack: TrialStack,
    position: usize,
    repairs: Vec<Repair>,
}

impl Attempt {
    fn then(&self, repair: Repair, stack: TrialStack) -> Attempt {
        let position = self.position + usize::from(!matches!(repair, Repair::Insert(_)));
        Attempt { stack, position, repairs: [&self.repairs[..], &[repair]].concat() }
    }

    fn final_shifts(&self) -> usize {
        self.repairs.iter().rev().take_while(|&&it| it == Repair::Shift).count()
    }
}

impl RepairSearch<'_> {
    /// Returns the repairs for an error at `position`, with the best first. If the cheapest costs too
    /// much to find, it returns a simple one. The list is empty if there is none.
    pub fn find(&mut self, trial: Trial, position: usize) -> Vec<Vec<Repair>> {
        let mut found = self.cheapest(trial, position);
        let reaches: Vec<usize> = found.iter().map(|it| self.reach(trial, it, position)).collect();
        let mut is_furthest = reaches.iter().map(|it| Some(it) == reaches.iter().max());
        found.retain(|_| is_furthest.next() == Some(true));
        let mut repairs: Vec<Vec<Repair>> = found
            .into_iter()
            .map(|mut it| {
                it.repairs.truncate(it.repairs.len() - it.final_shifts());
                it.repairs
            })
            .collect();
        // A repair that keeps the user's tokens comes first.
        repairs.sort_by_key(|it| {
            Reverse(it.iter().filter(|it| matches!(it, Repair::Insert(_))).count())
        });
        if repairs.is_empty() { Vec::from_iter(self.simple(trial, position)) } else { repairs }
    }

    fn token(&self, position: usize) -> Option<Terminal> {
        self.input.get(position).copied().unwrap_or(Some(END))
    }

    fn cheapest(&mut self, trial: Trial, position: usize) -> Vec<Attempt> {
        let mut level = vec![Attempt { stack: trial.stack(), position, repairs: Vec::new() }];
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        let most = self.steps.clamp(FEWEST_TRIED, MOST_TRIED);
        while found.is_empty() && !level.is_empty() && seen.len() < most {
            // Shifts are free, so they stay on the level.
            let mut index = 0;
            while let Some(attempt) = level.get(index) {
                let token = self.token(attempt.position);
                let shifted = token.and_then(|token| trial.read(attempt.stack.clone(), token));
                if attempt.final_shifts() == SHIFTS_TO_SUCCEED
                    || token == Some(END) && shifted.is_some()
                {
                    found.push(attempt.clone());
                } else {
                    level.extend(shifted.map(|stack| attempt.then(Repair::Shift, stack)));
                }
                index += 1;
            }
            let mut next = Vec::new();
            for attempt in level.iter().take_while(|_| found.is_empty()) {
                // Inserting after a deletion gives the same as inserting before it.
                let is_open = attempt.repairs.last() != Some(&Repair::Delete);
                let row = trial.table.expected(trial.top(&attempt.stack));
                let tokens = row
                    .iter()
                    .filter(|&it| is_open && it != END && !trial.grammar.terminals[it].is_error);
                let insertions = tokens.filter_map(|it| {
                    Some(attempt.then(Repair::Insert(it), trial.read(attempt.stack.clone(), it)?))
                });
                let deletion = (attempt.position < self.input.len())
                    .then(|| attempt.then(Repair::Delete, attempt.stack.clone()));
                let key = |it: &Attempt| {
                    (it.stack.clone(), it.position, it.repairs.last() == Some(&Repair::Delete))
                };
                next.extend(insertions.chain(deletion).filter(|it| seen.insert(key(it))));
                if seen.len() >= most {
                    break;
                }
            }
            level = next;
        }
        self.steps = self.steps.saturating_sub(seen.len());
        found
    }

    /// Returns the position of the next error after a repair.
    fn reach(&self, trial: Trial, attempt: &Attempt, error: usize) -> usize {
        let (mut stack, end) =
            (attempt.stack.clone(), (error + TOKENS_TO_COMPARE).min(self.input.len() + 1));
        for position in attempt.position..end {
            match self.token(position).and_then(|token| trial.read(stack, token)) {
                Some(next) => stack = next,
                None => return position,
            }
        }
        end
    }

    /// Deletes tokens until one fits. At the end of the input, inserts the shortest completion.
    fn simple(&self, trial: Trial, position: usize) -> Option<Vec<Repair>> {
        let fits =
            |&at: &usize| self.token(at).and_then(|it| trial.read(trial.stack(), it)).is_some();
        if let Some(next) = (position + 1..=self.input.len()).find(fits) {
            return Some(vec![Repair::Delete; next - position]);
        }
        let (grammar, mut form) = (trial.grammar, Derivation::default());
        let items = shortest_completion(grammar, self.sets, &trial.table.automaton, trial.base);
        items.into_iter().for_each(|item| form.push_leaves(grammar.after_dot(item)));
        let tokens = self.sets.shortest.complete(grammar, &form)?.sentence();
        tokens
            .iter()
            .chain([&END])
            .try_fold(trial.stack(), |stack, &token| trial.read(stack, token))?;
        let deletions = (position..self.input.len()).map(|_| Repair::Delete);
        Some(tokens.into_iter().map(Repair::Insert).chain(deletions).collect())
    }
}
