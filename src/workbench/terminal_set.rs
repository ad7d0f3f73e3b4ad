//! Sets of terminals, and the one algorithm by which they flow along a relation.

use fixedbitset::FixedBitSet;
use petgraph::graph::DiGraph;

use super::grammar::{END, Terminal};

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

    pub fn meets(&self, other: &TerminalSet) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    pub fn shared_with(&self, other: &TerminalSet) -> TerminalSet {
        let mut shared = self.clone();
        shared.0.intersect_with(&other.0);
        shared
    }

    /// In the order of the grammar, with the end marker last, as the textbooks have it.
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

/// The strongly connected components of a relation on `0..count`. Each comes after all that it
/// leads to.
pub fn components(count: usize, edges: &[(usize, usize)]) -> Vec<Vec<usize>> {
    let mut graph: DiGraph<(), ()> = DiGraph::with_capacity(count, edges.len());
    let nodes: Vec<_> = (0..count).map(|_| graph.add_node(())).collect();
    graph.extend_with_edges(edges.iter().map(|&(from, to)| (nodes[from], nodes[to])));
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter();
    components.map(|nodes| nodes.into_iter().map(|node| node.index()).collect()).collect()
}

/// Grows the sets until, for each edge `(a, b)`, set `a` includes set `b`.
///
/// This is DeRemer and Pennello's *digraph*: the members of a cycle all end up equal, so one pass
/// over the components does what the textbook's loop to a fixed point does.
pub fn propagate<T: Clone>(sets: &mut [T], edges: &[(usize, usize)], add: impl Fn(&mut T, &T)) {
    let mut included = vec![Vec::new(); sets.len()];
    edges.iter().for_each(|&(from, to)| included[from].push(to));
    for component in components(sets.len(), edges) {
        if included[component[0]].is_empty() {
            continue;
        }
        let mut union = sets[component[0]].clone();
        for &other in component.iter().flat_map(|&member| &included[member]) {
            add(&mut union, &sets[other]);
        }
        component.into_iter().for_each(|member| sets[member].clone_from(&union));
    }
}
