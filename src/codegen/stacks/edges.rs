//! Edges: every path into a block must leave the same values in the same places.

use smallvec::SmallVec;

use super::Problem;
use super::layout::{Item, Layout, Model};
use crate::codegen::homes::Home;
use crate::codegen::instruction::{CellId, Cost, Stack};
use crate::ir::{Edge, EdgeId, Exit, Value};

const JUMP: Cost = Cost { instructions: 1, bytes: 3 };

/// What an edge does, sorted by where its target's parameters live.
pub struct Passing {
    /// The parameters that live on the stacks, with their arguments.
    stacked: SmallVec<[(Value, Value); 4]>,
    /// The cells that do not hold their argument already.
    stored: Vec<(CellId, Value)>,
}

impl Problem<'_> {
    pub fn passing(&self, edge: &Edge) -> Passing {
        let start = self.steps.of_block[edge.target].start;
        let mut passing = Passing { stacked: SmallVec::new(), stored: Vec::new() };
        for (&parameter, &argument) in self.act[edge.target].parameters.iter().zip(&edge.arguments)
        {
            match self.homes.of[parameter] {
                home @ Home::Cell(cell) if home != self.homes.of[argument] => {
                    passing.stored.push((cell, argument))
                }
                _ if self.stays(parameter, start) => passing.stacked.push((parameter, argument)),
                _ => {}
            }
        }
        passing
    }

    /// The layout for an edge's target that is nearest to the one in which the edge starts.
    pub fn arrival(&self, from: &Layout, edge: &Edge, passing: &Passing) -> Layout {
        let start = self.steps.of_block[edge.target].start;
        let mut unplaced = passing.stacked.clone();
        let mut layout = Layout::default();
        for stack in Stack::BOTH {
            for &item in &from[stack] {
                let is_parameter = self.liveness.defined_at[item.value] == start;
                if !is_parameter && self.stays(item.value, start) {
                    layout[stack].push(item);
                } else if let Some(index) = unplaced.iter().position(|pair| pair.1 == item.value) {
                    layout[stack].push(Item { value: unplaced.remove(index).0, ..item });
                }
            }
        }
        let rest =
            unplaced.into_iter().map(|(value, _)| Item { value, size: self.act.size(value) });
        layout[Stack::Working].extend(rest);
        layout
    }

    /// Passes an edge's arguments, and puts each item where `goal` has it, or has its parameter.
    pub fn cross(&self, model: &mut Model, passing: &Passing, goal: &Layout) {
        let mut wanted = goal.clone();
        for stack in Stack::BOTH {
            for item in &mut wanted[stack] {
                let passed = passing.stacked.iter().find(|pair| pair.0 == item.value);
                item.value = passed.map_or(item.value, |pair| pair.1);
            }
        }
        if !passing.stored.is_empty() {
            model.retain(|value| {
                wanted.holds(value) || passing.stored.iter().any(|pair| pair.1 == value)
            });
            self.store_all(model, passing.stored.clone(), &wanted);
        }
        model.retain(|value| wanted.holds(value));
        if model.layout != wanted {
            let cost_from = |first: Stack| {
                let mut trial = self.model(model.layout.clone());
                arrange(&mut trial, &wanted, first);
                trial.cost
            };
            let uses_both = !wanted[Stack::Return].is_empty();
            let returns_first = uses_both && cost_from(Stack::Return) < cost_from(Stack::Working);
            arrange(model, &wanted, if returns_first { Stack::Return } else { Stack::Working });
        }
    }

    pub fn edge_price(
        &self,
        from: Layout,
        (block, index): EdgeId,
        passing: &Passing,
        goal: &Layout,
    ) -> f32 {
        let (exit, mut model) = (&self.act[block].exit, self.model(from));
        self.cross(&mut model, passing, goal);
        // Code on an edge from a fork to a join belongs to neither, and needs a jump of its own.
        let is_critical =
            !matches!(exit, Exit::Jump(_)) && self.shape.flow.is_join(exit.edges()[index].target);
        if is_critical && model.cost != Cost::default() {
            model.cost += JUMP;
        }
        self.price(model.cost, self.shape.frequencies.edge(block, index))
    }

    /// The stores happen as if at once, so a cell's old value is used or saved before it is lost.
    fn store_all(&self, model: &mut Model, mut pending: Vec<(CellId, Value)>, wanted: &Layout) {
        while !pending.is_empty() {
            let sources =
                || pending.iter().map(|pair| pair.1).chain(wanted.items().map(|item| item.value));
            let needed_from = |cell: CellId| {
                sources().find(|&value| {
                    self.homes.of[value] == Home::Cell(cell) && !model.layout.holds(value)
                })
            };
            let is_top = |value: Value| {
                model.layout[Stack::Working].last().is_some_and(|top| top.value == value)
            };
            let is_ready = |pair: &(CellId, Value)| needed_from(pair.0).is_none();
            let on_top = pending.iter().position(|pair| is_top(pair.1) && is_ready(pair));
            let Some(index) = on_top.or_else(|| pending.iter().rposition(is_ready)) else {
                let endangered = needed_from(pending[0].0).expect("no store is ready");
                model.fetch(endangered, Stack::Working, false);
                continue;
            };
            let (cell, value) = pending.remove(index);
            let is_needed = wanted.holds(value) || pending.iter().any(|pair| pair.1 == value);
            model.store(value, cell, is_needed);
        }
    }
}

/// The bottom of each stack is made of items that lie in the right order already, whatever lies
/// between them. The other items are raised in turn, which closes the gaps.
fn arrange(model: &mut Model, wanted: &Layout, first: Stack) {
    let mut claimed = SmallVec::<[Value; 8]>::new();
    let settled = Stack::BOTH.map(|stack| {
        let mut present = model.layout[stack].iter();
        let in_order = wanted[stack].iter().take_while(|item| present.any(|found| found == *item));
        let before = claimed.len();
        claimed.extend(in_order.map(|item| item.value));
        claimed.len() - before
    });
    for stack in [first, first.other()] {
        for item in &wanted[stack][settled[stack as usize]..] {
            model.fetch(item.value, stack, claimed.contains(&item.value));
            claimed.push(item.value);
        }
    }
    debug_assert_eq!(&model.layout, wanted);
}
