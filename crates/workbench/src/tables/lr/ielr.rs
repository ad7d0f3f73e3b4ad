//! IELR(1), from Denny and Malloy, "The IELR(1) algorithm for generating minimal LR(1) parser tables
//! for non-LR(1) grammars with conflict resolution" (2010).
//!
//! LALR(1) merges all the LR(1) states that have the same core. That can add a conflict, and with
//! precedence it can change an action in silence. IELR(1) follows the transitions again and carries
//! the lookaheads that the [annotations](super::annotations) need. A transition goes to a copy of its
//! target, an *isocore*, if merging would change a dominant action. The table then gets its
//! lookaheads as LALR(1) does.

use index_vec::IndexVec;

use super::annotations::Annotations;
use super::{Automaton, LrTable, START, StateId};
use crate::grammar::terminal_set::TerminalSet;
use crate::grammar::{END, Grammar, Item, Symbol};
use crate::limits::{LimitExceeded, Limits};
use crate::sets::GrammarSets;

struct Splitter<'a> {
    grammar: &'a Grammar,
    annotations: Annotations<'a>,
    automaton: Automaton,
    /// For each original state, the lookaheads of its kernel that matter.
    filters: IndexVec<StateId, Vec<TerminalSet>>,
    /// For each original state, itself and its copies.
    isocores: IndexVec<StateId, Vec<StateId>>,
    /// The lookaheads of each state's kernel. `None` until a transition reaches the state.
    lookaheads: IndexVec<StateId, Option<Vec<TerminalSet>>>,
}

/// Returns the automaton of IELR(1), or `None` if it is that of `lalr`.
pub fn split(
    grammar: &Grammar,
    sets: &GrammarSets,
    lalr: &LrTable,
    limits: &Limits,
) -> Result<Option<Automaton>, LimitExceeded> {
    let annotations = Annotations::of(grammar, sets, lalr, limits)?;
    if annotations.is_empty() {
        return Ok(None);
    }
    let states = &lalr.automaton.states;
    let mut splitter = Splitter {
        grammar,
        automaton: Automaton::clone(&lalr.automaton),
        filters: states.indices().map(|state| annotations.filter(state)).collect(),
        isocores: states.indices().map(|state| vec![state]).collect(),
        lookaheads: states.indices().map(|_| None).collect(),
        annotations,
    };
    splitter.lookaheads[START] = Some(vec![grammar.no_terminals().with(END)]);
    let order = lalr.automaton.discovery_order(|symbol| bison_order(grammar, symbol));
    // The copies come after the original states, in the order in which they are made.
    for state in order.into_iter().chain((states.len()..).map(StateId::new)) {
        if state >= splitter.automaton.states.len() {
            break;
        }
        splitter.follow_all(state, limits)?;
    }
    Ok(Some(splitter.automaton).filter(|automaton| !automaton.originals.is_empty()))
}

/// The result depends on the order of the transitions, so they are taken in Bison's order: its own
/// tokens, the other tokens, and the nonterminals, each in the order of the file.
fn bison_order(grammar: &Grammar, symbol: Symbol) -> (u8, u32) {
    match symbol {
        Symbol::Terminal(END) => (0, 0),
        Symbol::Terminal(it) if grammar.terminals[it].is_error => (0, 1),
        Symbol::Terminal(it) => (1, grammar.terminals[it].span.start),
        Symbol::Nonterminal(it) => (2, grammar.nonterminals[it].span.start),
    }
}

impl Splitter<'_> {
    /// Returns the indices of a state's transitions, in the order in which to follow them.
    fn transitions(&self, state: StateId) -> std::vec::IntoIter<usize> {
        let transitions = &self.automaton.states[state].transitions;
        let mut indices: Vec<usize> = (0..transitions.len()).collect();
        indices.sort_by_key(|&index| bison_order(self.grammar, transitions[index].0));
        indices.into_iter()
    }

    fn follow_all(&mut self, state: StateId, limits: &Limits) -> Result<(), LimitExceeded> {
        // Nearly all transitions lead to a state with no annotation, and have been reached before. They
        // can change nothing.
        let (transitions, mut indices) = (&self.automaton.states[state].transitions, Vec::new());
        for (index, &(symbol, target)) in transitions.iter().enumerate() {
            if self.lookaheads[target].as_ref().is_none_or(|own| !own.is_empty()) {
                indices.push((bison_order(self.grammar, symbol), index));
            }
        }
        indices.sort_unstable();
        indices.into_iter().try_for_each(|(_, transition)| self.follow(state, transition, limits))
    }

    /// Follows one transition. A state that gains lookaheads passes them on at once, depth first.
    fn follow(
        &mut self,
        from: StateId,
        transition: usize,
        limits: &Limits,
    ) -> Result<(), LimitExceeded> {
        let mut waiting =
            Vec::from_iter(self.merge(from, transition).map(|it| (it, self.transitions(it))));
        while let Some((state, transitions)) = waiting.last_mut() {
            // The main loop will come to the transitions whose targets have not been reached yet.
            let targets = &self.automaton.states[*state].transitions;
            match transitions.next().filter(|&it| self.lookaheads[targets[it].1].is_some()) {
                Some(transition) => {
                    let grown = self.merge(*state, transition);
                    waiting.extend(grown.map(|it| (it, self.transitions(it))));
                }
                None => _ = waiting.pop(),
            }
        }
        match self.automaton.originals.is_empty() {
            true => Ok(()),
            false => limits.allow_states("the IELR(1) automaton", self.automaton.states.len(), 0),
        }
    }

    /// Leads a transition to the first compatible isocore of its target, or to a new one. Returns
    /// that isocore if it had been reached before, and now has more lookaheads.
    fn merge(&mut self, from: StateId, transition: usize) -> Option<StateId> {
        let target = self.automaton.states[from].transitions[transition].1;
        let core = self.automaton.original(target);
        let arriving = self.arriving(from, core);
        let is_compatible = |isocore: StateId| {
            self.lookaheads[isocore].as_ref().is_none_or(|own| {
                *own == arriving || self.annotations.are_compatible(core, [own, &arriving])
            })
        };
        let ring = &self.isocores[core];
        let place = ring.iter().position(|&it| it == target).expect("a state is its own isocore");
        let found =
            ring[place..].iter().chain(&ring[..place]).copied().find(|&it| is_compatible(it));
        let chosen = found.unwrap_or_else(|| {
            self.isocores[core].insert(place, self.automaton.split(target));
            self.lookaheads.push(None)
        });
        self.automaton.states[from].transitions[transition].1 = chosen;

        let Some(own) = &mut self.lookaheads[chosen] else {
            self.lookaheads[chosen] = Some(arriving);
            return None;
        };
        let has_grown = arriving.iter().zip(&*own).any(|(new, old)| !new.is_within(old));
        own.iter_mut().zip(&arriving).for_each(|(old, new)| old.add(new));
        has_grown.then_some(chosen)
    }

    /// Returns the lookaheads that matter among those that a state gives to the kernel of `core`.
    fn arriving(&self, from: StateId, core: StateId) -> Vec<TerminalSet> {
        let (states, own) =
            (&self.automaton.states, self.lookaheads[from].as_deref().unwrap_or_default());
        let given = |(&item, filter): (&Item, &TerminalSet)| match item.dot {
            _ if filter.is_empty() => filter.clone(),
            1 => {
                let closure = self.annotations.closure(self.automaton.original(from));
                closure.lookahead(self.grammar.head(item), own).shared_with(filter)
            }
            _ => match own.get(states[from].kernel_position(item.retreated())) {
                Some(tokens) => tokens.shared_with(filter),
                None => self.grammar.no_terminals(),
            },
        };
        states[core].kernel.iter().zip(&self.filters[core]).map(given).collect()
    }
}
