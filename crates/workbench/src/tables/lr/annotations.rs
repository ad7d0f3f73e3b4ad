//! The annotations of IELR(1), which say how the lookaheads of a state can decide a later conflict.
//!
//! An *inadequacy* is a cell of the LALR(1) table that has several actions before precedence
//! applies. Each of its reductions is a *contribution*. The action that the parser takes in the end is
//! the *dominant* one. An annotation starts at the cell's state, and travels backwards for as long as
//! the path to that state can change the dominant action.

use std::cell::OnceCell;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{ActionCell, Automaton, Closure, LrTable, StateId, Winner, resolve_conflict};
use crate::grammar::terminal_set::TerminalSet;
use crate::grammar::{GOAL_RULE, Grammar, Item, Nonterminal, RuleId, Terminal};
use crate::limits::{LimitExceeded, Limits};
use crate::sets::GrammarSets;

struct Inadequacy {
    token: Terminal,
    has_shift: bool,
    /// For each reduction, who wins between it and the shift. `None` if they have no precedence.
    winners: Vec<Option<Winner>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dominant {
    Shift,
    /// The index of a contribution.
    Reduce(usize),
    Error,
}

impl Inadequacy {
    /// Returns the action that the parser takes if only some of the reductions are in the cell.
    fn dominant(&self, is_present: impl Fn(usize) -> bool) -> Option<Dominant> {
        let mut present = (0..self.winners.len()).filter(|&it| is_present(it));
        if !self.has_shift {
            return present.next().map(Dominant::Reduce);
        }
        // Once a reduction has removed the shift, the earliest rule that is left wins.
        let mut earliest = None;
        for index in present {
            match self.winners[index] {
                Some(Winner::Shift) => {}
                Some(Winner::Neither) => return Some(Dominant::Error),
                Some(Winner::Reduce) => return Some(Dominant::Reduce(earliest.unwrap_or(index))),
                None => earliest = earliest.or(Some(index)),
            }
        }
        Some(Dominant::Shift)
    }
}

/// When a path through a state brings a reduction into the cell.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Contribution {
    Always,
    /// When one of the kernel items at these positions has the token as a lookahead.
    Through(SmallVec<[u32; 4]>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Annotation {
    inadequacy: usize,
    contributions: SmallVec<[Contribution; 2]>,
}

pub struct Annotations<'a> {
    grammar: &'a Grammar,
    sets: &'a GrammarSets,
    lalr: &'a LrTable,
    closures: IndexVec<StateId, OnceCell<Closure>>,
    inadequacies: Vec<Inadequacy>,
    of_states: IndexVec<StateId, Vec<Annotation>>,
}

impl<'a> Annotations<'a> {
    pub fn of(
        grammar: &'a Grammar,
        sets: &'a GrammarSets,
        lalr: &'a LrTable,
        limits: &Limits,
    ) -> Result<Annotations<'a>, LimitExceeded> {
        /// An annotation takes about as much memory as this many items.
        const ITEMS_PER_ANNOTATION: usize = 10;
        let closures = lalr.automaton.states.iter().map(|_| OnceCell::new()).collect();
        let (inadequacies, of_states) = (Vec::new(), index_vec![Vec::new(); lalr.state_count()]);
        let mut all = Annotations { grammar, sets, lalr, closures, inadequacies, of_states };
        let (predecessors, mut size) = (OnceCell::new(), 0);
        let certain = certain_followers(grammar, sets);
        for (cell, rules, has_shift) in contested_cells(lalr) {
            let is_certain =
                |&rule: &RuleId| certain[grammar.rules[rule].head].contains(cell.token);
            if rules.iter().all(is_certain) {
                continue;
            }
            let first = all.add_inadequacy(cell, &rules, has_shift);
            let (mut waiting, mut seen) = (vec![(cell.state, first)], FxHashSet::default());
            while let Some((state, annotation)) = waiting.pop() {
                if all.is_split_stable(&annotation) || !seen.insert((state, annotation.clone())) {
                    continue;
                }
                let before = &predecessors.get_or_init(|| lalr.automaton.predecessors())[state];
                waiting
                    .extend(before.iter().map(|&it| (it, all.moved_back(&annotation, state, it))));
                size += annotation.contributions.len() * ITEMS_PER_ANNOTATION;
                limits.allow_states("the IELR(1) automaton", lalr.state_count(), size)?;
                all.of_states[state].push(annotation);
            }
        }
        Ok(all)
    }

    pub fn is_empty(&self) -> bool {
        self.of_states.iter().all(Vec::is_empty)
    }

    pub fn closure(&self, state: StateId) -> &Closure {
        let kernel = &self.automaton().states[state].kernel;
        self.closures[state].get_or_init(|| Closure::of(self.grammar, self.sets, kernel))
    }

    fn automaton(&self) -> &Automaton {
        &self.lalr.automaton
    }

    fn add_inadequacy(
        &mut self,
        cell: ActionCell,
        rules: &[RuleId],
        has_shift: bool,
    ) -> Annotation {
        let (grammar, ActionCell { state, token }) = (self.grammar, cell);
        let winner = |&rule: &RuleId| {
            let precedences = grammar.precedence(rule).zip(grammar.terminals[token].precedence);
            // Bison counts a tie that `%precedence` leaves open as a win for the reduction.
            precedences.map(|it| resolve_conflict(Some(it.0), Some(it.1)).unwrap_or(Winner::Reduce))
        };
        self.inadequacies.push(Inadequacy {
            token,
            has_shift,
            winners: rules.iter().map(winner).collect(),
        });
        let contribution = |&rule: &RuleId| self.source(state, [grammar.completed(rule)], token);
        Annotation {
            inadequacy: self.inadequacies.len() - 1,
            contributions: rules.iter().map(contribution).collect(),
        }
    }

    /// Finds when one of these items of a state has the token as a lookahead.
    fn source(
        &self,
        state: StateId,
        items: impl IntoIterator<Item = Item>,
        token: Terminal,
    ) -> Contribution {
        let (own, lookaheads) =
            (&self.automaton().states[state], self.lalr.kernel_lookaheads(state));
        let mut positions = SmallVec::<[u32; 4]>::new();
        for item in items {
            if item.dot > 0 {
                positions.push(own.kernel_position(item) as u32);
                continue;
            }
            let source = self.closure(state).source(self.grammar.head(item));
            if source.spontaneous.contains(token) {
                return Contribution::Always;
            }
            positions.extend(source.inherited.ones().map(|position| position as u32));
        }
        positions.retain(|position| lookaheads[*position as usize].contains(token));
        positions.sort_unstable();
        positions.dedup();
        // The end marker follows `S' → • S` on every path.
        match positions.iter().any(|&it| own.kernel[it as usize].rule == GOAL_RULE) {
            true => Contribution::Always,
            false => Contribution::Through(positions),
        }
    }

    /// Restates an annotation of `state` for a state `before` it.
    fn moved_back(&self, annotation: &Annotation, state: StateId, before: StateId) -> Annotation {
        let (kernel, token) = (
            &self.automaton().states[state].kernel,
            self.inadequacies[annotation.inadequacy].token,
        );
        let moved = |contribution: &Contribution| match contribution {
            Contribution::Always => Contribution::Always,
            Contribution::Through(positions) => self.source(
                before,
                positions.iter().map(|&it| kernel[it as usize].retreated()),
                token,
            ),
        };
        Annotation {
            contributions: annotation.contributions.iter().map(moved).collect(),
            ..*annotation
        }
    }

    /// Whether every copy of the state would have the same dominant action. If one set of
    /// contributions can change that action, then so can a single contribution.
    fn is_split_stable(&self, Annotation { inadequacy, contributions }: &Annotation) -> bool {
        let dominant = |extra: Option<usize>| {
            let is_present = |it| Some(it) == extra || contributions[it] == Contribution::Always;
            self.inadequacies[*inadequacy].dominant(is_present)
        };
        let is_potential = |&index: &usize| matches!(&contributions[index], Contribution::Through(items) if !items.is_empty());
        let certain = dominant(None);
        (0..contributions.len()).filter(is_potential).all(|it| dominant(Some(it)) == certain)
    }

    /// Returns, for each kernel item of a state, the lookaheads that some annotation depends on.
    /// The list is empty for a state with no annotation.
    pub fn filter(&self, state: StateId) -> Vec<TerminalSet> {
        let annotations = &self.of_states[state];
        let count =
            if annotations.is_empty() { 0 } else { self.automaton().states[state].kernel.len() };
        let mut filter = vec![self.grammar.no_terminals(); count];
        for Annotation { inadequacy, contributions } in annotations {
            for contribution in contributions {
                let Contribution::Through(positions) = contribution else { continue };
                let token = self.inadequacies[*inadequacy].token;
                positions.iter().for_each(|&it| filter[it as usize].insert(token));
            }
        }
        filter
    }

    /// Whether two copies of a state, with these kernel lookaheads, can be merged. They can unless
    /// they lead to different actions in some cell. An error that only comes later does not count.
    pub fn are_compatible(&self, state: StateId, copies: [&[TerminalSet]; 2]) -> bool {
        self.of_states[state].iter().all(|Annotation { inadequacy, contributions }| {
            let inadequacy = &self.inadequacies[*inadequacy];
            let [first, second] = copies.map(|lookaheads| {
                inadequacy.dominant(|index| match &contributions[index] {
                    Contribution::Always => true,
                    Contribution::Through(positions) => positions
                        .iter()
                        .any(|&it| lookaheads[it as usize].contains(inadequacy.token)),
                })
            });
            first.zip(second).is_none_or(|(first, second)| first == second)
        })
    }
}

/// Returns the tokens that follow a nonterminal on every path, because of a rule `E → E β`. Most
/// conflicts are between such operators, and no split can change those.
fn certain_followers(grammar: &Grammar, sets: &GrammarSets) -> IndexVec<Nonterminal, TerminalSet> {
    let mut followers = grammar.by_nonterminal(grammar.no_terminals());
    for rule in &grammar.rules {
        if let Some(rest) = rule.body.strip_prefix(&[rule.head.into()]) {
            sets.add_first(rest, &mut followers[rule.head]);
        }
    }
    followers
}

/// Returns each cell that has several actions before precedence applies, with its reductions and
/// whether it has a shift.
fn contested_cells(table: &LrTable) -> impl Iterator<Item = (ActionCell, Vec<RuleId>, bool)> {
    // The table's own list of conflicts may leave out states that only LALR(1) cannot reach.
    let unresolved = table.automaton.states.indices().flat_map(|state| {
        let tokens: Vec<Terminal> = table.contested_tokens(state).iter().collect();
        tokens.into_iter().map(move |token| ActionCell { state, token })
    });
    let mut cells: Vec<ActionCell> =
        table.resolutions.iter().map(|it| it.cell).chain(unresolved).collect();
    cells.sort_unstable();
    cells.dedup();
    cells.into_iter().map(|cell| {
        let removed = table.resolutions_at(cell).map(|it| it.rule);
        let mut rules: Vec<RuleId> = table.reduced(cell).chain(removed.clone()).collect();
        rules.sort_unstable();
        rules.dedup();
        (cell, rules, table.shifts(cell.state).contains(cell.token) || removed.count() > 0)
    })
}
