//! A process that a lecture shows one step at a time.

use crate::{Block, Graph, Table, Tree, TreeOverlay};

/// Steps are numbered from 0.
pub struct Steps {
    /// It has a row for each step.
    pub table: Table,
    pub picture: Option<StepPicture>,
}

/// A picture that grows.
pub enum StepPicture {
    /// A tree, and the step at which each node appears.
    Tree(Tree, Vec<usize>),
    /// A graph, and the step at which each edge appears. The first node is there from the start, and
    /// any other comes with the first edge to it.
    Graph(Graph, Vec<usize>),
    /// The tree is there from the start, and each step adds one vertex.
    Overlay(TreeOverlay),
}

impl Steps {
    /// No lecture has time for more steps, and Beamer reads the whole frame again for each one.
    pub const MOST: usize = 300;

    pub fn block(table: Table, picture: Option<StepPicture>) -> Block {
        Block::Steps(Box::new(Steps { table, picture }))
    }
}
