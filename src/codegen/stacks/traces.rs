//! Schedules the blocks a trace at a time. A trace follows the likeliest edges, so the hot path
//! chooses the layouts and colder paths pay for adapting to them.

use index_vec::IndexVec;

use super::Problem;
use super::beam::Beam;
use super::layout::Layout;
use crate::codegen::Level;
use crate::codegen::instruction::{Cost, Line};
use crate::ir::{BlockId, Exit, LoopId};

/// How many layouts the search follows in a loop, elsewhere, and while it only tries a loop out.
const HOT_WIDTH: usize = 10;
const COLD_WIDTH: usize = 4;
const TRIAL_WIDTH: usize = 4;

const JUMP: Cost = Cost { instructions: 1, bytes: 3 };

/// The code of a block, and of each of its edges.
#[derive(Clone, Default)]
pub struct BlockCode {
    pub lines: Vec<Line>,
    pub edges: Vec<Vec<Line>>,
}

pub struct Scheduler<'a> {
    pub problem: &'a Problem<'a>,
    /// The layout at the start of each block, once some edge has settled it.
    pub entry: IndexVec<BlockId, Option<Layout>>,
    pub is_done: IndexVec<BlockId, bool>,
    pub code: IndexVec<BlockId, BlockCode>,
    /// The loop that is being tried out, for which no code is written.
    pub trial: Option<LoopId>,
}

impl Scheduler<'_> {
    /// Schedules blocks that are in reverse postorder, and returns the price of their code.
    pub fn schedule(&mut self, blocks: &[BlockId]) -> f32 {
        let mut price = 0.0;
        for &block in blocks {
            if !self.is_done[block] {
                let (trace, beam) = self.search(block);
                price += self.commit(&trace, &beam);
            }
        }
        price
    }

    fn is_in_reach(&self, block: BlockId) -> bool {
        self.trial.is_none_or(|tried| self.problem.shape.loops.around[block] == Some(tried))
    }

    /// The edge by which a trace goes on. Where an `if` has no `else`, that is the edge around the
    /// body, which then needs no code and so no jump of its own.
    fn next_edge(&self, block: BlockId) -> Option<usize> {
        let shape = self.problem.shape;
        let edges = self.problem.act[block].exit.edges();
        let is_open = |target: BlockId| {
            let is_header = shape.loops.headed_by(target).is_some();
            self.entry[target].is_none()
                && !self.is_done[target]
                && !is_header
                && self.is_in_reach(target)
        };
        let merit = |index: usize| {
            shape.frequencies.edge(block, index)
                * if shape.flow.is_join(edges[index].target) { 1.01 } else { 1.0 }
        };
        let open = (0..edges.len()).rev().filter(|&index| is_open(edges[index].target));
        open.max_by(|&a, &b| merit(a).total_cmp(&merit(b)))
    }

    /// Searches along the trace that starts at a block. Gives each block with the edge taken from it.
    fn search(&mut self, mut block: BlockId) -> (Vec<(BlockId, Option<usize>)>, Beam) {
        let problem = self.problem;
        let mut beam = Beam::from(self.entry[block].clone().expect("an earlier block leads here"));
        let mut trace = Vec::new();
        loop {
            self.is_done[block] = true;
            let width = match (problem.level, self.trial, problem.shape.loops.around[block]) {
                (Level::O0, ..) => 1,
                (_, Some(_), _) => TRIAL_WIDTH,
                (_, _, Some(_)) => HOT_WIDTH,
                _ => COLD_WIDTH,
            };
            problem.steps.of_block[block]
                .clone()
                .for_each(|position| beam.advance(problem, position, width));

            let next = self.next_edge(block);
            trace.push((block, next));
            let edges = problem.act[block].exit.edges();
            for (index, edge) in edges.iter().enumerate() {
                let header_of = problem.shape.loops.headed_by(edge.target);
                if let Some(id) =
                    header_of.filter(|_| self.entry[edge.target].is_none() && self.trial.is_none())
                {
                    self.entry[edge.target] =
                        Some(self.header_layout(id, &beam.paths[0].layout, (block, index)));
                }
                if let Some(goal) = &self.entry[edge.target] {
                    for path in &mut beam.paths {
                        path.price += self.edge_price(&path.layout, (block, index), goal);
                    }
                }
            }
            let Some(index) = next else {
                beam.sort();
                return (trace, beam);
            };
            let passing = problem.passing(&edges[index]);
            for path in &mut beam.paths {
                let goal = problem.arrival(&path.layout, &edges[index], &passing);
                path.price += self.edge_price(&path.layout, (block, index), &goal);
                path.layout = goal;
            }
            beam.sort();
            block = edges[index].target;
        }
    }

    pub fn edge_price(
        &self,
        from: &Layout,
        (block, index): (BlockId, usize),
        goal: &Layout,
    ) -> f32 {
        let problem = self.problem;
        let exit = &problem.act[block].exit;
        let mut model = problem.model(from);
        problem.cross(&mut model, &problem.passing(&exit.edges()[index]), goal);
        // Code on an edge from a fork to a join belongs to neither, and needs a jump of its own.
        let is_critical = !matches!(exit, Exit::Jump(_))
            && problem.shape.flow.is_join(exit.edges()[index].target);
        if is_critical && model.cost != Cost::default() {
            model.cost += JUMP;
        }
        problem.price(model.cost, problem.shape.frequencies.edge(block, index))
    }

    /// Runs the best choices again, to settle the layouts and write the code. Returns its price.
    fn commit(&mut self, trace: &[(BlockId, Option<usize>)], beam: &Beam) -> f32 {
        let problem = self.problem;
        let mut choices = beam.best_choices();
        let mut price = 0.0;
        let mut exits = Vec::with_capacity(trace.len());
        for &(block, next) in trace {
            let mut model =
                problem.model(self.entry[block].as_ref().expect("the trace has come here"));
            model.written = self.trial.is_none().then(Vec::new);
            for position in problem.steps.of_block[block].clone() {
                problem.perform(
                    &mut model,
                    position,
                    choices.pop().expect("each step has a choice"),
                );
                let written = model.written.iter_mut().flat_map(|written| written.drain(..));
                self.code[block]
                    .lines
                    .extend(written.map(|instruction| (instruction, problem.steps[position].span)));
            }
            price += problem.price(model.cost, problem.shape.frequencies.block[block]);
            if let Some(index) = next {
                let edge = &problem.act[block].exit.edges()[index];
                self.entry[edge.target] =
                    Some(problem.arrival(&model.layout, edge, &problem.passing(edge)));
            }
            exits.push(model.layout);
        }

        for (&(block, _), exit) in trace.iter().zip(&exits) {
            for (index, edge) in problem.act[block].exit.edges().iter().enumerate() {
                let passing = problem.passing(edge);
                let goal = self.entry[edge.target]
                    .clone()
                    .unwrap_or_else(|| problem.arrival(exit, edge, &passing));
                price += self.edge_price(exit, (block, index), &goal);
                if self.trial.is_none() {
                    let mut model = problem.model(exit);
                    model.written = Some(Vec::new());
                    problem.cross(&mut model, &passing, &goal);
                    let lines = model
                        .written
                        .into_iter()
                        .flatten()
                        .map(|instruction| (instruction, problem.act[block].span));
                    self.code[block].edges.push(lines.collect());
                }
                if self.is_in_reach(edge.target) {
                    self.entry[edge.target] = Some(goal);
                }
            }
        }
        price
    }
}
