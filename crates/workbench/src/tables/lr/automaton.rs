//! The LR(0) automaton (the dragon book, section 4.6.2). States are numbered in the order in which
//! they are found: breadth first, and in the order of the items. The textbooks' figures use the
//! same order.

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::grammar::{END, GOAL_RULE, Grammar, Item, Nonterminal, RuleId, Symbol};
use crate::limits::{LimitExceeded, Limits};

index_vec::define_index_type! { #[derive(Default)] pub struct StateId = u32; }

pub const START: StateId = StateId::from_raw_unchecked(0);
/// The state that holds `S' → S •`. It is the target of the first item's transition, so it is state
/// 1.
pub const ACCEPTING: StateId = StateId::from_raw_unchecked(1);

#[derive(Clone, Debug)]
pub struct State {
    /// The items that the closure starts from.
    pub kernel: Vec<Item>,
    /// Sorted by symbol.
    pub transitions: Vec<(Symbol, StateId)>,
    /// The rules of the complete items, sorted. `S' → S` is not included, because it accepts and
    /// does not reduce.
    pub complete: Vec<RuleId>,
}

impl State {
    /// The transitions on nonterminals.
    pub fn gotos(&self) -> impl Iterator<Item = (Nonterminal, StateId)> {
        let first = self.transitions.partition_point(|it| it.0.terminal().is_some());
        self.transitions[first..]
            .iter()
            .filter_map(|&(symbol, to)| Some((symbol.nonterminal()?, to)))
    }

    pub fn kernel_position(&self, item: Item) -> usize {
        self.kernel.iter().position(|&other| other == item).expect("the item is in the kernel")
    }

    pub fn complete_position(&self, rule: RuleId) -> usize {
        self.complete.binary_search(&rule).expect("the rule is complete")
    }
}

#[derive(Clone)]
pub struct Automaton {
    pub states: IndexVec<StateId, State>,
    /// The last states may be copies that [`split`](Self::split) made. These are their originals.
    pub originals: Vec<StateId>,
}

impl Automaton {
    pub fn lr0(grammar: &Grammar, limits: &Limits) -> Result<Automaton, LimitExceeded> {
        let state = |kernel| State { kernel, transitions: Vec::new(), complete: Vec::new() };
        let mut states = index_vec![state(vec![Item::new(GOAL_RULE, 0)])];
        let mut known: FxHashMap<Vec<Item>, StateId> = FxHashMap::default();
        // The kernel of GOTO(I, X), for each symbol X. Most transitions lead to the same state as the
        // last one on their symbol did, so that is tried before the map.
        let mut kernels = vec![Vec::new(); grammar.symbol_count()];
        let mut targets: Vec<(Symbol, StateId)> = vec![(END.into(), START); kernels.len()];
        let (mut symbols, mut used) = (Vec::new(), FixedBitSet::with_capacity(kernels.len()));
        let (mut current, mut item_count) = (START, 0);
        while current < states.len() {
            let items = closure(grammar, &states[current].kernel);
            for &item in &items {
                let Some(symbol) = grammar.next(item) else { continue };
                let index = grammar.symbol_index(symbol);
                symbols.extend((!used.put(index)).then_some((symbol, index)));
                kernels[index].push(item.advanced());
            }
            for (symbol, index) in symbols.drain(..) {
                let kernel = &mut kernels[index];
                if states[targets[index].1].kernel != *kernel {
                    let mut key = kernel.clone();
                    key.sort_unstable();
                    targets[index] = (
                        symbol,
                        *known.entry(key).or_insert_with(|| states.push(state(kernel.clone()))),
                    );
                }
                kernel.clear();
            }
            let mut transitions = Vec::with_capacity(used.count_ones(..));
            transitions.extend(used.ones().map(|index| targets[index]));
            used.clear();
            let complete = items.iter().filter(|&&item| grammar.next(item).is_none());
            let mut complete: Vec<RuleId> =
                complete.map(|item| item.rule).filter(|&rule| rule != GOAL_RULE).collect();
            complete.sort_unstable();
            (states[current].transitions, states[current].complete) = (transitions, complete);
            item_count += items.len();
            limits.allow_states("the LR(0) automaton", states.len(), item_count)?;
            current += 1;
        }
        Ok(Automaton { states, originals: Vec::new() })
    }

    /// Adds a copy of a state, which no transition leads to yet.
    pub fn split(&mut self, state: StateId) -> StateId {
        self.originals.push(self.original(state));
        self.states.push(self.states[state].clone())
    }

    /// Returns the state that this one is a copy of, or else the state itself.
    pub fn original(&self, state: StateId) -> StateId {
        let copy = state.index().checked_sub(self.states.len() - self.originals.len());
        copy.map_or(state, |copy| self.originals[copy])
    }

    /// Makes the transition of `from` that leads to `old` lead to `new`.
    pub fn redirect(&mut self, from: StateId, old: StateId, new: StateId) {
        let transitions = self.states[from].transitions.iter_mut();
        transitions.filter(|it| it.1 == old).for_each(|it| it.1 = new);
    }

    pub fn predecessors(&self) -> IndexVec<StateId, Vec<StateId>> {
        let mut predecessors = index_vec![Vec::new(); self.states.len()];
        for (id, state) in self.states.iter_enumerated() {
            state.transitions.iter().for_each(|&(_, target)| predecessors[target].push(id));
        }
        predecessors
    }

    /// Returns the states in the order in which a generator finds them. It searches breadth first,
    /// and takes the symbols in its own order. How it splits states depends on this order.
    pub fn discovery_order<K: Ord>(&self, key: impl Fn(Symbol) -> K) -> Vec<StateId> {
        let (mut order, mut is_found): (_, IndexVec<StateId, _>) =
            (vec![START], index_vec![false; self.states.len()]);
        let mut index = 0;
        while let Some(&state) = order.get(index) {
            let transitions = self.states[state].transitions.iter();
            let is_new = |it: &&(Symbol, StateId)| !std::mem::replace(&mut is_found[it.1], true);
            let mut found: Vec<_> = transitions.filter(is_new).collect();
            found.sort_by_key(|it| key(it.0));
            order.extend(found.iter().map(|it| it.1));
            index += 1;
        }
        order
    }

    pub fn goto(&self, from: StateId, symbol: impl Into<Symbol>) -> Option<StateId> {
        let (transitions, symbol) = (&self.states[from].transitions, symbol.into());
        let index = transitions.binary_search_by_key(&symbol, |transition| transition.0).ok()?;
        Some(transitions[index].1)
    }

    pub fn walk(&self, from: StateId, symbols: &[Symbol]) -> Option<StateId> {
        symbols.iter().try_fold(from, |state, &symbol| self.goto(state, symbol))
    }

    /// Returns the symbol on the transitions into a state. The state must not be the start state.
    pub fn entry_symbol(&self, grammar: &Grammar, state: StateId) -> Symbol {
        let item = self.states[state].kernel[0];
        grammar.before_dot(item)[item.dot as usize - 1]
    }

    pub fn items(&self, grammar: &Grammar, state: StateId) -> Vec<Item> {
        closure(grammar, &self.states[state].kernel)
    }
}

/// CLOSURE: returns the kernel, and then `B → • γ` for each B that appears after a dot.
pub(super) fn closure(grammar: &Grammar, kernel: &[Item]) -> Vec<Item> {
    let mut items = kernel.to_vec();
    let mut predicted: FxHashSet<Nonterminal> = FxHashSet::default();
    let mut index = 0;
    while let Some(&item) = items.get(index) {
        if let Some(Symbol::Nonterminal(next)) = grammar.next(item)
            && predicted.insert(next)
        {
            items.extend(grammar.rules_of(next).iter().map(|&rule| Item::new(rule, 0)));
        }
        index += 1;
    }
    items
}
