//! Sets of terminals, stored as bit sets.

use fixedbitset::FixedBitSet;

use super::{END, Terminal};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TerminalSet(FixedBitSet);

impl TerminalSet {
    pub fn new(terminals: usize) -> TerminalSet {
        TerminalSet(FixedBitSet::with_capacity(terminals))
    }

    pub fn with(mut self, terminal: Terminal) -> TerminalSet {
        self.insert(terminal);
        self
    }

    pub fn contains(&self, terminal: Terminal) -> bool {
        self.0.contains(terminal.index())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_clear()
    }

    pub fn insert(&mut self, terminal: Terminal) {
        self.0.insert(terminal.index());
    }

    pub fn remove(&mut self, terminal: Terminal) {
        self.0.remove(terminal.index());
    }

    pub fn add(&mut self, other: &TerminalSet) {
        self.0.union_with(&other.0);
    }

    pub fn subtract(&mut self, other: &TerminalSet) {
        self.0.difference_with(&other.0);
    }

    pub fn is_within(&self, other: &TerminalSet) -> bool {
        self.0.is_subset(&other.0)
    }

    pub fn count(&self) -> usize {
        self.0.count_ones(..)
    }

    pub fn meets(&self, other: &TerminalSet) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    pub fn shared_with(&self, other: &TerminalSet) -> TerminalSet {
        let mut shared = self.clone();
        shared.0.intersect_with(&other.0);
        shared
    }

    /// Iterates in the order of the grammar, with the end marker last, as in the textbooks.
    pub fn iter(&self) -> impl Iterator<Item = Terminal> {
        let others = self.0.ones().map(Terminal::new).filter(|&terminal| terminal != END);
        others.chain(self.contains(END).then_some(END))
    }
}

/// The terminals that two or more of the sets hold.
pub fn overlap<'a>(sets: impl IntoIterator<Item = &'a TerminalSet>) -> TerminalSet {
    let (mut once, mut twice) = (TerminalSet::default(), TerminalSet::default());
    for set in sets {
        twice.add(&set.shared_with(&once));
        once.add(set);
    }
    twice
}
