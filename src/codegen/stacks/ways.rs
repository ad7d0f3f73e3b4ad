//! The layouts that a step can lead to from a given one. The trials of a loop meet the same few
//! layouts again and again, so each gets a number, and its ways are worked out once.

use std::ops::Range;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::Problem;
use super::choices::{Choice, MOST_PARKED_BYTES};
use super::layout::{Layout, bytes_of};
use crate::codegen::instruction::{Cost, Stack};
use crate::codegen::steps::Position;
use crate::ir::EdgeId;

index_vec::define_index_type! { pub struct LayoutId = u32; }

#[derive(Clone, Copy)]
pub struct Way {
    pub choice: Choice,
    pub price: f32,
    pub to: LayoutId,
}

#[derive(Default)]
pub struct Ways {
    pub layouts: IndexVec<LayoutId, Layout>,
    numbers: FxHashMap<Layout, LayoutId>,
    pub all: Vec<Way>,
    of_step: FxHashMap<(Position, LayoutId), Range<usize>>,
    of_edge: FxHashMap<(EdgeId, LayoutId, Option<LayoutId>), (f32, LayoutId)>,
}

impl Ways {
    pub fn number(&mut self, layout: &Layout) -> LayoutId {
        self.numbers.get(layout).copied().unwrap_or_else(|| {
            self.numbers.insert(layout.clone(), self.layouts.next_idx());
            self.layouts.push(layout.clone())
        })
    }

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
        let (start, layout) = (self.all.len(), self.layouts[from].clone());
        let frequency = problem.shape.frequencies.block[problem.steps[position].block];
        let parked = bytes_of(&layout[Stack::Return]).max(MOST_PARKED_BYTES);
        let mut model = problem.model(&layout);
        for choice in problem.choices(position, &layout) {
            problem.perform(&mut model, position, choice);
            if self.all.len() == start || bytes_of(&model.layout[Stack::Return]) <= parked {
                let (price, to) =
                    (problem.price(model.cost, frequency), self.number(&model.layout));
                self.all.push(Way { choice, price, to });
            }
            (model.layout, model.cost) = (layout.clone(), Cost::default());
        }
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
        let to = goal
            .unwrap_or_else(|| self.number(&problem.arrival(&self.layouts[from], edge, &passing)));
        let way = (problem.edge_price(&self.layouts[from], id, &passing, &self.layouts[to]), to);
        self.of_edge.insert((id, from, goal), way);
        way
    }
}
