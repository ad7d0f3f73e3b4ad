//! Chooses the layout at the top of a loop. The loop must end each turn as it began it, so the
//! order in which its variables lie decides how much every turn shuffles.
//!
//! An innermost loop is tried out with one layout after another, for as long as that helps: first
//! those in which a turn would like to end, and then those with one item moved.
//! An outer loop takes the layout in which it is entered.

use std::collections::VecDeque;

use super::choices::MOST_PARKED_BYTES;
use super::layout::Layout;
use super::traces::{Scheduler, Trace};
use crate::codegen::Level;
use crate::codegen::instruction::Stack;
use crate::ir::{EdgeId, LoopId};

/// The tasks that the trials of one loop may take together.
const MOST_TASKS: usize = 600;

impl Scheduler<'_> {
    /// The layout for a loop's header, which an edge enters from the layout `from`.
    pub fn header_layout(&mut self, id: LoopId, from: Layout, entry: EdgeId) -> Layout {
        let nearest = self.passings[entry.0][entry.1].arrival(&from);
        let the_loop = &self.problem.shape.loops.all[id];
        let tasks: usize =
            the_loop.blocks.iter().map(|&block| self.tasks.of_block[block].len()).sum();
        let most_trials = MOST_TASKS / (tasks + the_loop.blocks.len());
        if self.problem.level == Level::O0
            || !the_loop.is_innermost
            || most_trials < 2
            || nearest == Layout::default()
        {
            return nearest;
        }

        let (mut best, mut least, mut trace) = (nearest, f32::MAX, Trace::default());
        let (mut tried, mut waiting) = (Vec::new(), VecDeque::from([nearest]));
        while let Some(layout) = waiting.pop_front().filter(|_| tried.len() < most_trials) {
            if tried.contains(&layout) {
                continue;
            }
            tried.push(layout);
            let to_enter = self.edge_price(entry, from, &layout);
            let price = to_enter + self.try_loop(id, layout, &mut trace, least - to_enter);
            if price < least {
                (best, least) = (layout, price);
                waiting.clear();
                waiting.extend(self.endings.drain(..).rev());
                add_neighbours(best, &mut waiting);
            }
        }
        best
    }

    /// The price of a loop's code, if its header has this layout, or else at least `limit`.
    fn try_loop(&mut self, id: LoopId, layout: Layout, trace: &mut Trace, limit: f32) -> f32 {
        let the_loop = &self.problem.shape.loops.all[id];
        self.entry[the_loop.header] = Some(layout);
        self.endings.clear();
        self.trial = Some(id);
        let price = self.schedule(&the_loop.blocks, trace, limit);
        self.trial = None;
        for &block in &the_loop.blocks {
            (self.entry[block], self.is_done[block]) = (None, false);
        }
        price
    }
}

/// The layouts in which one item lies somewhere else. The top items are moved first.
fn add_neighbours(layout: Layout, neighbours: &mut VecDeque<Layout>) {
    for from in Stack::BOTH {
        for (index, item) in layout[from].items().enumerate() {
            let mut without = layout;
            without[from].remove(index);
            for to in Stack::BOTH {
                for position in 0..=without[to].len().min(3) {
                    let mut neighbour = without;
                    neighbour[to].insert(position, item);
                    if neighbour[Stack::Return].bytes() <= MOST_PARKED_BYTES {
                        neighbours.push_back(neighbour);
                    }
                }
            }
        }
    }
}
