//! Knuth's canonical LR(1) automaton (the dragon book, section 4.7.2). A state is an LR(0) state, its
//! *core*, with a set of lookaheads for each kernel item.

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::automaton::State;
use super::{Automaton, Closure, Lookaheads, START, StateId};
use crate::grammar::terminal_set::TerminalSet;
use crate::grammar::{END, Grammar, Item, Symbol};
use crate::limits::{LimitExceeded, Limits};
use crate::sets::GrammarSets;

/// What all the states with one core have in common.
struct CoreInfo {
    closure: Closure,
    /// The symbols of its transitions, in the order of discovery.
    symbols: Vec<Symbol>,
}

pub struct Canonical {
    pub automaton: Automaton,
    pub lookaheads: Vec<Lookaheads>,
}

pub fn build(
    grammar: &Grammar,
    sets: &GrammarSets,
    lr0: &Automaton,
    limits: &Limits,
) -> Result<Canonical, LimitExceeded> {
    let mut found: IndexVec<StateId, (StateId, Vec<TerminalSet>)> = IndexVec::new();
    found.push((START, vec![grammar.no_terminals().with(END)]));
    let (mut known, mut item_count) = (FxHashMap::default(), 0);
    let mut plans: FxHashMap<StateId, CoreInfo> = FxHashMap::default();
    let (mut states, mut lookaheads) = (IndexVec::<StateId, State>::new(), Vec::new());

    while let Some((core, kernel)) = found.get_mut(states.next_idx()).map(std::mem::take) {
        let state = &lr0.states[core];
        let CoreInfo { closure, symbols } = plans.entry(core).or_insert_with(|| {
            let closure = Closure::of(grammar, sets, &state.kernel);
            let mut seen = FxHashSet::default();
            let symbols = closure
                .items
                .iter()
                .filter_map(|&it| grammar.next(it))
                .filter(|&it| seen.insert(it))
                .collect();
            CoreInfo { closure, symbols }
        });
        let lookahead = |item: Item| match state.kernel.iter().position(|&other| other == item) {
            Some(position) => kernel[position].clone(),
            None => closure.lookahead(grammar.head(item), &kernel),
        };
        let mut transitions = Vec::with_capacity(symbols.len());
        for &symbol in &*symbols {
            let target = lr0.goto(core, symbol).expect("the core has the transition");
            let items = lr0.states[target].kernel.iter();
            let key = (target, items.map(|item| lookahead(item.retreated())).collect::<Vec<_>>());
            let target = *known.entry(key).or_insert_with_key(|key| found.push(key.clone()));
            transitions.push((symbol, target));
        }
        transitions.sort_unstable();
        let reductions =
            state.complete.iter().map(|&it| lookahead(grammar.completed(it))).collect();
        lookaheads.push(Lookaheads { kernel, reductions });
        states.push(State {
            kernel: state.kernel.clone(),
            transitions,
            complete: state.complete.clone(),
        });
        item_count += closure.items.len();
        limits.allow_states("the canonical LR(1) automaton", found.len(), item_count)?;
    }
    Ok(Canonical { automaton: Automaton { states, originals: Vec::new() }, lookaheads })
}
