//! A process that a lecture shows one step at a time.

use crate::{Block, Graph, Table, Tree, TreeOverlay};

/// Steps are numbered from 0.
pub struct Steps {
    pub count: usize,
    /// A [`Block::Vocabulary`], if the steps speak of a grammar.
    pub vocabulary: Option<Block>,
    /// It has a row for each step.
    pub table: Option<Table>,
    pub picture: Option<StepPicture>,
}

/// A picture that grows.
pub enum StepPicture {
    /// A tree, and the step at which each node appears.
    Tree(Tree, Vec<usize>),
    /// A graph that starts with its first node. Each later step adds one edge, in the order of the
    /// list, and the node to which it leads.
    Graph(Graph),
    /// The tree is there from the start, and each step adds one vertex.
    Overlay(TreeOverlay),
}

impl Steps {
    pub fn new(table: Table, picture: Option<StepPicture>) -> Steps {
        Steps { count: table.rows.len(), vocabulary: None, table: Some(table), picture }
    }
}
