//! The layouts that a step can lead to from a given one. The trials of a loop meet the same few
//! layouts again and again, so the ways from each are worked out once.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Problem;
use super::choices::{Choice, MOST_PARKED_BYTES};
use super::layout::{Layout, bytes_of};
use super::numbering::{LayoutId, Numbering};
use crate::codegen::instruction::Stack;
use crate::codegen::steps::Position;
use crate::ir::EdgeId;

#[derive(Clone, Copy)]
pub struct Way {
    pub choice: Choice,
    pub price: f32,
    pub to: LayoutId,
}

#[derive(Default)]
pub struct Ways {
    pub layouts: Numbering,
    /// Each choice is tried out in this, which saves allocating.
    room: Layout,
    pub all: Vec<Way>,
    of_step: FxHashMap<(Position, LayoutId), Range<usize>>,
    of_edge: FxHashMap<(EdgeId, LayoutId, Option<LayoutId>), (f32, LayoutId)>,
}

impl Ways {
    /// Indexes into `all`. The plain way is first, and is always there.
    pub fn of_step(
        &mut self,
        problem: &Problem,
        position: Position,
        from: LayoutId,
    ) -> Range<usize> {
        if let Some(known) = self.of_step.get(&(position, from)) {
            return known.clone();
        }
        let (start, slack) = (self.all.len(), problem.slack(position));
        let frequency = problem.shape.frequencies.block[problem.steps[position].block];
        let mut model = problem.model(std::mem::take(&mut self.room));
        self.layouts.load(from, &mut model.layout);
        let parked = bytes_of(&model.layout[Stack::Return]).max(MOST_PARKED_BYTES);
        let mut least = f32::MAX;
        for (index, &choice) in problem.choices(position, &model.layout).iter().enumerate() {
            if index > 0 {
                self.layouts.load(from, &mut model.layout);
            }
            problem.perform(&mut model, position, choice);
            let price = problem.price(std::mem::take(&mut model.cost), frequency);
            if index == 0
                || price <= least + slack && bytes_of(&model.layout[Stack::Return]) <= parked
            {
                least = least.min(price);
                self.all.push(Way { choice, price, to: self.layouts.number(&model.layout) });
            }
        }
        self.room = model.layout;
        self.of_step.insert((position, from), start..self.all.len());
        start..self.all.len()
    }

    /// The price of an edge and the layout that it leads to: its goal, or else the nearest.
    pub fn of_edge(
        &mut self,
        problem: &Problem,
        id: EdgeId,
        from: LayoutId,
        goal: Option<LayoutId>,
    ) -> (f32, LayoutId) {
        if let Some(&known) = self.of_edge.get(&(id, from, goal)) {
            return known;
        }
        let edge = &problem.act[id.0].exit.edges()[id.1];
        let passing = problem.passing(edge);
        let start = self.layouts.layout(from);
        let end = goal
            .map_or_else(|| problem.arrival(&start, edge, &passing), |it| self.layouts.layout(it));
        let way = (
            problem.edge_price(start, id, &passing, &end),
            goal.unwrap_or_else(|| self.layouts.number(&end)),
        );
        self.of_edge.insert((id, from, goal), way);
        way
    }
}
