//! The closure of a set of LR(1) items. Some lookaheads are generated spontaneously in the state,
//! and the others propagate from kernel items (the dragon book, algorithm 4.62).

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::automaton::closure;
use crate::grammar::terminal_set::TerminalSet;
use crate::grammar::{Grammar, Item, Nonterminal, Symbol};
use crate::sets::GrammarSets;
use crate::util::digraph::propagate;

/// Where the lookaheads of a predicted nonterminal come from.
#[derive(Clone)]
pub struct LookaheadSource {
    pub spontaneous: TerminalSet,
    /// The positions of the kernel items whose lookaheads propagate to it.
    pub inherited: FixedBitSet,
}

pub struct Closure {
    /// The kernel comes first.
    pub items: Vec<Item>,
    sources: Vec<LookaheadSource>,
    places: FxHashMap<Nonterminal, usize>,
}

impl Closure {
    pub fn of(grammar: &Grammar, sets: &GrammarSets, kernel: &[Item]) -> Closure {
        let items = closure(grammar, kernel);
        let mut places = FxHashMap::default();
        for &item in &items[kernel.len()..] {
            let next = places.len();
            places.entry(grammar.head(item)).or_insert(next);
        }
        let inherited = FixedBitSet::with_capacity(kernel.len());
        let mut sources =
            vec![LookaheadSource { spontaneous: grammar.no_terminals(), inherited }; places.len()];
        let mut includes = Vec::new();
        for (position, &item) in items.iter().enumerate() {
            let Some(Symbol::Nonterminal(next)) = grammar.next(item) else { continue };
            let source = &mut sources[places[&next]];
            if !sets.add_first(grammar.after_dot(item.advanced()), &mut source.spontaneous) {
                continue;
            }
            if position < kernel.len() {
                source.inherited.insert(position);
            } else {
                includes.push((places[&next], places[&grammar.head(item)]));
            }
        }
        propagate(&mut sources, &includes, |source, other| {
            source.spontaneous.add(&other.spontaneous);
            source.inherited.union_with(&other.inherited);
        });
        Closure { items, sources, places }
    }

    pub fn source(&self, predicted: Nonterminal) -> &LookaheadSource {
        &self.sources[self.places[&predicted]]
    }

    /// The lookaheads of a predicted nonterminal's items, given those of the kernel. The list may
    /// be empty if the kernel has none.
    pub fn lookahead(&self, predicted: Nonterminal, kernel: &[TerminalSet]) -> TerminalSet {
        let source = self.source(predicted);
        let mut tokens = source.spontaneous.clone();
        source.inherited.ones().filter_map(|it| kernel.get(it)).for_each(|it| tokens.add(it));
        tokens
    }
}
