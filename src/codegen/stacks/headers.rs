//! Chooses the layout at the top of a loop. The loop must end each turn as it began it, so the
//! order in which its variables lie decides how much every turn shuffles.
//!
//! An innermost loop is tried out with one layout after another, for as long as that helps: first
//! those in which a turn would like to end, and then those with one item moved.
//! An outer loop takes the layout in which it is entered.

use std::collections::VecDeque;

use super::choices::MOST_PARKED_BYTES;
use super::layout::{Layout, bytes_of};
use super::numbering::LayoutId;
use super::traces::Scheduler;
use crate::codegen::Level;
use crate::codegen::instruction::Stack;
use crate::ir::{EdgeId, LoopId};

/// The steps that the trials of one loop may take together.
const MOST_STEPS: usize = 1200;

impl Scheduler<'_> {
    /// The layout for a loop's header, which an edge enters from the layout `from`.
    pub fn header_layout(&mut self, id: LoopId, from: LayoutId, entry: EdgeId) -> LayoutId {
        let problem = self.problem;
        let (_, nearest) = self.ways.of_edge(problem, entry, from, None);
        let the_loop = &problem.shape.loops.all[id];
        let steps: usize =
            the_loop.blocks.iter().map(|&block| problem.steps.of_block[block].len()).sum();
        let most_trials = MOST_STEPS / steps;
        if problem.level == Level::O0
            || !the_loop.is_innermost
            || most_trials < 2
            || self.ways.layouts.layout(nearest) == Layout::default()
        {
            return nearest;
        }

        let (mut best, mut least) = (nearest, f32::MAX);
        let (mut tried, mut waiting) = (Vec::new(), VecDeque::from([nearest]));
        while let Some(layout) = waiting.pop_front().filter(|_| tried.len() < most_trials) {
            if tried.contains(&layout) {
                continue;
            }
            tried.push(layout);
            let price =
                self.try_loop(id, layout) + self.ways.of_edge(problem, entry, from, Some(layout)).0;
            if price < least {
                (best, least) = (layout, price);
                let neighbours = neighbours(&self.ways.layouts.layout(best));
                waiting = self.endings.drain(..).rev().collect();
                waiting.extend(neighbours.iter().map(|it| self.ways.layouts.number(it)));
            }
        }
        best
    }

    /// The price of a loop's code, if its header has this layout.
    fn try_loop(&mut self, id: LoopId, layout: LayoutId) -> f32 {
        let the_loop = &self.problem.shape.loops.all[id];
        self.entry[the_loop.header] = Some(layout);
        self.endings.clear();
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
