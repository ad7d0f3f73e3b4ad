//! Chooses the layout at the top of a loop. The loop must end each turn as it began it, so the
//! order in which its variables lie decides how much every turn shuffles.
//!
//! An innermost loop is tried out with one layout after another, moving one item at a time for as
//! long as that helps. An outer loop takes the layout in which it is entered.

use super::choices::MOST_PARKED_BYTES;
use super::layout::{Layout, bytes_of};
use super::traces::Scheduler;
use crate::codegen::Level;
use crate::codegen::instruction::Stack;
use crate::ir::{EdgeId, LoopId};

/// The steps that the trials of one loop may take together.
const MOST_STEPS: usize = 1200;

impl Scheduler<'_> {
    /// The layout for a loop's header, which an edge enters from the layout `from`.
    pub fn header_layout(&mut self, id: LoopId, from: &Layout, entry: EdgeId) -> Layout {
        let problem = self.problem;
        let edge = &problem.act[entry.0].exit.edges()[entry.1];
        let mut best = problem.arrival(from, edge, &problem.passing(edge));
        let the_loop = &problem.shape.loops.all[id];
        let steps: usize =
            the_loop.blocks.iter().map(|&block| problem.steps.of_block[block].len()).sum();
        let most_trials = MOST_STEPS / steps;
        if problem.level == Level::O0
            || !the_loop.is_innermost
            || most_trials < 2
            || best == Layout::default()
        {
            return best;
        }

        let mut least = self.try_loop(id, &best) + self.edge_price(from, entry, &best);
        let mut tried = vec![best.clone()];
        loop {
            let before = least;
            for layout in neighbours(&best) {
                if tried.len() < most_trials && !tried.contains(&layout) {
                    let price = self.try_loop(id, &layout) + self.edge_price(from, entry, &layout);
                    tried.push(layout.clone());
                    if price < least {
                        (best, least) = (layout, price);
                    }
                }
            }
            if least == before {
                return best;
            }
        }
    }

    /// The price of a loop's code, if its header has this layout.
    fn try_loop(&mut self, id: LoopId, layout: &Layout) -> f32 {
        let the_loop = &self.problem.shape.loops.all[id];
        self.entry[the_loop.header] = Some(layout.clone());
        self.trial = Some(id);
        let price = self.schedule(&the_loop.blocks);
        self.trial = None;
        for &block in &the_loop.blocks {
            (self.entry[block], self.is_done[block]) = (None, false);
        }
        price
    }
}

/// The layouts in which one item lies somewhere else. The top items are moved first.
fn neighbours(layout: &Layout) -> Vec<Layout> {
    let mut neighbours = Vec::new();
    for from in Stack::BOTH {
        for index in (0..layout[from].len()).rev() {
            let mut without = layout.clone();
            let item = without[from].remove(index);
            for to in Stack::BOTH {
                for position in (0..=without[to].len()).rev().take(4) {
                    let mut neighbour = without.clone();
                    neighbour[to].insert(position, item);
                    neighbours.push(neighbour);
                }
            }
        }
    }
    neighbours.retain(|layout| bytes_of(&layout[Stack::Return]) <= MOST_PARKED_BYTES);
    neighbours
}
