//! CLOSURE and GOTO on sets of items that a student wrote, which may be wrong in any way.

use std::collections::BTreeMap;

use ublc_workbench::grammar::terminal_set::TerminalSet;
use ublc_workbench::grammar::{END, GOAL_RULE, Grammar, Item, Symbol};
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::lr::{Closure, LrTable};

use crate::questions::sets::{SetValues, spell_set};

/// Each item with its lookaheads. An LR(0) item has none.
pub type ItemSet = BTreeMap<Item, TerminalSet>;

/// The states of a table, in its own order.
pub fn states_of(analysis: &GrammarAnalysis, table: &LrTable) -> Vec<ItemSet> {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let states = table.automaton.states.iter_enumerated().map(|(id, state)| {
        let (closure, known) =
            (Closure::of(grammar, sets, &state.kernel), table.kernel_lookaheads(id));
        let lookaheads = |position: usize, item| match known.get(position) {
            Some(tokens) => tokens.clone(),
            None if known.is_empty() => grammar.no_terminals(),
            None => closure.lookahead(grammar.head(item), known),
        };
        closure.items.iter().enumerate().map(|(at, &item)| (item, lookaheads(at, item))).collect()
    });
    states.collect()
}

pub fn is_kernel(item: Item) -> bool {
    item.dot > 0 || item.rule == GOAL_RULE
}

pub fn cores(grammar: &Grammar, state: &ItemSet) -> ItemSet {
    state.keys().map(|&item| (item, grammar.no_terminals())).collect()
}

pub fn spell_item(grammar: &Grammar, item: Item, lookaheads: &TerminalSet) -> String {
    match spell_set(grammar, lookaheads).join(" ") {
        names if names.is_empty() => grammar.spell_item(item),
        names => format!("{}  {{ {names} }}", grammar.spell_item(item)),
    }
}

/// Names a state by its kernel, which does not depend on any numbering.
pub fn spell_kernel(grammar: &Grammar, state: &ItemSet) -> String {
    let kernel = state.iter().filter(|it| is_kernel(*it.0));
    let items =
        kernel.map(|(&item, lookaheads)| format!("`{}`", spell_item(grammar, item, lookaheads)));
    ublc_source::wording::series(items.collect(), "and")
}

#[derive(Clone, Copy)]
pub struct Construction<'a> {
    pub grammar: &'a Grammar,
    /// The FIRST sets for the lookaheads. `None` builds LR(0) items.
    pub sets: Option<&'a SetValues>,
}

impl Construction<'_> {
    pub fn start(self) -> ItemSet {
        let mut lookaheads = self.grammar.no_terminals();
        self.sets.inspect(|_| lookaheads.insert(END));
        self.closure([(Item::new(GOAL_RULE, 0), lookaheads)].into())
    }

    pub fn closure(self, mut state: ItemSet) -> ItemSet {
        let grammar = self.grammar;
        let mut waiting: Vec<Item> = state.keys().copied().collect();
        while let Some(item) = waiting.pop() {
            let Some(Symbol::Nonterminal(next)) = grammar.next(item) else { continue };
            let mut lookaheads = grammar.no_terminals();
            let rest = grammar.after_dot(item.advanced());
            if self.sets.is_some_and(|sets| sets.add_first(rest, &mut lookaheads)) {
                lookaheads.add(&state[&item]);
            }
            for predicted in grammar.rules_of(next).iter().map(|&rule| Item::new(rule, 0)) {
                if state.get(&predicted).is_none_or(|known| !lookaheads.is_within(known)) {
                    state.entry(predicted).or_default().add(&lookaheads);
                    waiting.push(predicted);
                }
            }
        }
        state
    }

    /// GOTO on each symbol that stands after a dot.
    pub fn successors(self, state: &ItemSet) -> BTreeMap<Symbol, ItemSet> {
        let mut kernels = BTreeMap::<Symbol, ItemSet>::new();
        for (&item, lookaheads) in state {
            if let Some(symbol) = self.grammar.next(item) {
                kernels.entry(symbol).or_default().insert(item.advanced(), lookaheads.clone());
            }
        }
        kernels.into_iter().map(|(symbol, kernel)| (symbol, self.closure(kernel))).collect()
    }

    /// The canonical collection, or `None` if it has more than `most` states.
    pub fn collection(self, most: usize) -> Option<Vec<ItemSet>> {
        let (mut states, mut next) = (vec![self.start()], 0);
        while let Some(state) = states.get(next) {
            for successor in self.successors(state).into_values() {
                if !states.contains(&successor) {
                    states.push(successor);
                }
            }
            next += 1;
            (states.len() <= most).then_some(())?;
        }
        Some(states)
    }
}
