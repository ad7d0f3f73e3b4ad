//! The instances of one attribute, by node. In a large program, touching fresh memory costs as
//! much as the equations do, so an attribute that few nodes have is kept in a map.

use rustc_hash::FxHashMap;

use crate::syntax::ast::NodeId;

/// A slot for every node.
#[derive(Debug)]
pub struct Column<T>(Vec<Option<T>>);

impl<T: Copy> Column<T> {
    pub fn new(nodes: usize) -> Column<T> {
        Column(vec![None; nodes])
    }

    #[inline]
    pub fn get(&self, node: NodeId) -> Option<T> {
        self.0[node.index()]
    }

    #[inline]
    pub fn is_written(&self, node: NodeId) -> bool {
        self.get(node).is_some()
    }

    #[inline]
    #[track_caller]
    pub fn write(&mut self, node: NodeId, value: T) {
        debug_assert!(!self.is_written(node), "an attribute instance is written once");
        self.0[node.index()] = Some(value);
    }
}

/// A slot for each node that has the attribute.
#[derive(Debug)]
pub struct Sparse<T>(FxHashMap<NodeId, T>);

impl<T: Copy> Sparse<T> {
    pub fn new(_nodes: usize) -> Sparse<T> {
        Sparse(FxHashMap::default())
    }

    pub fn get(&self, node: NodeId) -> Option<T> {
        self.0.get(&node).copied()
    }

    pub fn is_written(&self, node: NodeId) -> bool {
        self.0.contains_key(&node)
    }

    #[track_caller]
    pub fn write(&mut self, node: NodeId, value: T) {
        let earlier = self.0.insert(node, value);
        debug_assert!(earlier.is_none(), "an attribute instance is written once");
    }
}
