//! Chooses the stack layout at a loop header, by local search. Each iteration must end with the
//! layout that it started with, so this layout decides how many shuffles each iteration needs.
//!
//! A *trial* schedules the loop with one layout and computes the price, without writing code. After
//! each improvement, the next trials use the layouts that reached the back edge, then the one
//! with the stacks exchanged, and then those with one item moved. A trial skips inner loops. So a loop that runs an inner loop in
//! every iteration has no trials, and keeps the layout in which it is entered.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::SchedulingProblem;
use super::choices::MOST_PARKED_BYTES;
use super::layout::{NameSet, StackItem, StackLayout};
use super::traces::{BlockTrace, Scheduler};
use crate::codegen::Level;
use crate::codegen::instruction::StackId;
use crate::ir::{EdgeId, LoopId};

/// The most scheduling units that all trials of one loop may process. This arbitrary bound keeps
/// the time linear. A larger one tries more layouts, and compiles more slowly.
const MOST_UNITS: usize = 400;
/// An item is moved below at most this many others. This heuristic keeps the number of trials
/// small, and deeper items are expensive to reach anyway.
const DEEPEST_INSERTION: usize = 3;

/// At `-O2`, the shuffles before a loop count at this share of their price. The heuristic allows for
/// the loops that matter most having more iterations than the estimates assume.
const ENTRY_SHARE: f32 = 0.5;

impl Scheduler<'_> {
    /// The layout for a loop's header, which an edge enters from the layout `from`.
    pub fn header_layout(&mut self, id: LoopId, from: StackLayout, entry: EdgeId) -> StackLayout {
        let nearest = self.transfers[entry.0][entry.1].nearest_layout(&from);
        let the_loop = &self.problem.analyses.loops.all[id];
        let units: usize =
            the_loop.blocks.iter().map(|&block| self.units.of_block[block].len()).sum();
        if self.problem.level == Level::O0
            || !the_loop.is_innermost && !self.can_skip_inner_loops(id)
            || units > MOST_UNITS / 2
            || nearest == StackLayout::default()
        {
            return nearest;
        }

        let mut used = NameSet::default();
        for &block in &the_loop.blocks {
            let units = &self.units.all[self.units.of_block[block].clone()];
            let operands = units.iter().flat_map(|unit| &unit.operands);
            operands.for_each(|operand| used.add(operand.item));
        }
        let is_used = |item: StackItem| used.has(item);

        let entry_share = if self.problem.level == Level::O2 { ENTRY_SHARE } else { 1.0 };
        let (mut best, mut least, mut trace) = (nearest, f32::MAX, BlockTrace::default());
        self.units_tried = 0;
        let (mut tried, mut waiting) = (Vec::new(), VecDeque::from([nearest]));
        while let Some(layout) = waiting.pop_front().filter(|_| self.units_tried < MOST_UNITS) {
            if tried.contains(&layout) {
                continue;
            }
            tried.push(layout);
            self.units_tried += 1;
            let to_enter = self.edge_price(entry, from, &layout) * entry_share;
            let limit = least - to_enter;
            let price = self.try_loop(id, layout, &mut trace, limit);
            if price < limit {
                (best, least) = (layout, to_enter + price);
                waiting.clear();
                waiting.extend(self.back_edge_layouts.drain(..).rev());
                waiting.extend(exchanged(best, is_used));
                add_neighbours(best, is_used, &mut waiting);
            }
        }
        best
    }

    /// Whether an iteration of a loop can avoid all its inner loops.
    fn can_skip_inner_loops(&self, id: LoopId) -> bool {
        let SchedulingProblem { act, analyses, .. } = self.problem;
        let the_loop = &analyses.loops.all[id];
        let mut reached = FxHashSet::default();
        for &block in &the_loop.blocks {
            if block == the_loop.header || reached.contains(&block) {
                reached.extend(act[block].exit.edges().iter().map(|edge| edge.target));
            }
        }
        reached.contains(&the_loop.header)
    }

    /// The price of a loop's code if its header has this layout. The trial stops early when the
    /// price reaches `limit`.
    fn try_loop(
        &mut self,
        id: LoopId,
        layout: StackLayout,
        trace: &mut BlockTrace,
        limit: f32,
    ) -> f32 {
        let the_loop = &self.problem.analyses.loops.all[id];
        self.entry[the_loop.header] = Some(layout);
        self.back_edge_layouts.clear();
        self.trial = Some(id);
        let price = self.schedule(&the_loop.blocks, trace, limit);
        self.trial = None;
        for &block in &the_loop.blocks {
            (self.entry[block], self.is_done[block]) = (None, false);
        }
        price
    }
}

/// The layout in which the two stacks have exchanged the items that the loop uses. A branch takes its
/// flag from the working stack, so this can gain where moving any one item would lose.
fn exchanged(layout: StackLayout, is_used: impl Fn(StackItem) -> bool) -> Option<StackLayout> {
    let mut other = StackLayout::default();
    for stack in StackId::BOTH {
        layout[stack].bottom_up().filter(|&it| !is_used(it)).for_each(|it| other[stack].push(it));
    }
    for stack in StackId::BOTH {
        let used = layout[stack].bottom_up().filter(|&it| is_used(it));
        used.for_each(|it| other[stack.other()].push(it));
    }
    (other[StackId::Return].bytes() <= MOST_PARKED_BYTES).then_some(other)
}

/// Adds the layouts that differ by moving one item, starting with the top items. Items below all
/// those that the loop uses cause no shuffles, and are not moved.
fn add_neighbours(
    layout: StackLayout,
    is_used: impl Fn(StackItem) -> bool,
    neighbours: &mut VecDeque<StackLayout>,
) {
    for from in StackId::BOTH {
        let buried = layout[from].bottom_up().take_while(|&item| !is_used(item)).count();
        for (index, item) in layout[from].items().take(layout[from].len() - buried).enumerate() {
            let mut without = layout;
            without[from].remove(index);
            for to in StackId::BOTH {
                for position in 0..=without[to].len().min(DEEPEST_INSERTION) {
                    let mut neighbour = without;
                    neighbour[to].insert(position, item);
                    if neighbour[StackId::Return].bytes() <= MOST_PARKED_BYTES {
                        neighbours.push_back(neighbour);
                    }
                }
            }
        }
    }
}
