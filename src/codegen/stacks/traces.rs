//! Schedules the blocks a trace at a time. A trace follows the likeliest edges, so the hot path
//! chooses the layouts and colder paths pay for adapting to them.

use index_vec::IndexVec;

use super::Problem;
use super::beam::Beam;
use super::layout::Model;
use super::numbering::LayoutId;
use super::ways::Ways;
use crate::codegen::Level;
use crate::codegen::instruction::Line;
use crate::ir::{BlockId, LoopId};
use crate::source::Span;

/// How many layouts the search follows in a loop, elsewhere, and while it only tries a loop out.
const HOT_WIDTH: usize = 10;
const COLD_WIDTH: usize = 4;
const TRIAL_WIDTH: usize = 3;
/// How many of the layouts in which a trial ends are tried next.
const ENDINGS: usize = 2;

/// The code of a block, and of each of its edges.
#[derive(Clone, Default)]
pub struct BlockCode {
    pub lines: Vec<Line>,
    pub edges: Vec<Vec<Line>>,
}

pub struct Scheduler<'a> {
    pub problem: &'a Problem<'a>,
    /// The layout at the start of each block, once some edge has settled it.
    pub entry: IndexVec<BlockId, Option<LayoutId>>,
    pub is_done: IndexVec<BlockId, bool>,
    pub code: IndexVec<BlockId, BlockCode>,
    /// The loop that is being tried out, for which no code is written.
    pub trial: Option<LoopId>,
    /// The layouts in which the trial's paths came back to its header.
    pub endings: Vec<LayoutId>,
    pub ways: Ways,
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
        let mut beam = Beam::from(self.entry[block].expect("an earlier block leads here"));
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
                .for_each(|position| beam.advance(problem, &mut self.ways, position, width));

            let next = self.next_edge(block);
            trace.push((block, next));
            let edges = problem.act[block].exit.edges();
            for (index, edge) in edges.iter().enumerate() {
                let header_of = problem.shape.loops.headed_by(edge.target);
                if let Some(id) =
                    header_of.filter(|_| self.entry[edge.target].is_none() && self.trial.is_none())
                {
                    self.entry[edge.target] =
                        Some(self.header_layout(id, beam.paths[0].layout, (block, index)));
                }
                let Some(goal) = self.entry[edge.target] else { continue };
                if header_of.is_some() && header_of == self.trial {
                    for path in beam.paths.iter().take(ENDINGS) {
                        self.endings
                            .push(self.ways.of_edge(problem, (block, index), path.layout, None).1);
                    }
                }
                for path in &mut beam.paths {
                    path.price +=
                        self.ways.of_edge(problem, (block, index), path.layout, Some(goal)).0;
                }
            }
            let Some(index) = next else {
                beam.sort();
                return (trace, beam);
            };
            for path in &mut beam.paths {
                let (price, layout) = self.ways.of_edge(problem, (block, index), path.layout, None);
                (path.price, path.layout) = (path.price + price, layout);
            }
            beam.sort();
            block = edges[index].target;
        }
    }

    /// Follows the best ways again, to settle the layouts and write the code. Returns its price.
    fn commit(&mut self, trace: &[(BlockId, Option<usize>)], beam: &Beam) -> f32 {
        let (problem, mut taken, mut price) = (self.problem, beam.best_ways(), 0.0);
        let mut exits = Vec::with_capacity(trace.len());
        for &(block, next) in trace {
            let mut layout = self.entry[block].expect("the trace has come here");
            for position in problem.steps.of_block[block].clone() {
                let way = self.ways.all[taken.pop().expect("each step has a way")];
                if self.trial.is_none() {
                    let perform = |model: &mut Model| problem.perform(model, position, way.choice);
                    let lines = self.write(layout, problem.steps[position].span, perform);
                    self.code[block].lines.extend(lines);
                }
                (price, layout) = (price + way.price, way.to);
            }
            if let Some(index) = next {
                let target = problem.act[block].exit.edges()[index].target;
                self.entry[target] =
                    Some(self.ways.of_edge(problem, (block, index), layout, None).1);
            }
            exits.push(layout);
        }

        for (&(block, _), &exit) in trace.iter().zip(&exits) {
            for (index, edge) in problem.act[block].exit.edges().iter().enumerate() {
                let (own, goal) =
                    self.ways.of_edge(problem, (block, index), exit, self.entry[edge.target]);
                price += own;
                if self.trial.is_none() {
                    let cross = |model: &mut Model| {
                        problem.cross(
                            model,
                            &problem.passing(edge),
                            &self.ways.layouts.layout(goal),
                        )
                    };
                    let lines = self.write(exit, problem.act[block].span, cross);
                    self.code[block].edges.push(lines);
                }
                if self.is_in_reach(edge.target) {
                    self.entry[edge.target] = Some(goal);
                }
            }
        }
        price
    }

    fn write(&self, from: LayoutId, span: Span, work: impl FnOnce(&mut Model)) -> Vec<Line> {
        let mut model = self.problem.model(self.ways.layouts.layout(from));
        model.written = Some(Vec::new());
        work(&mut model);
        let lines = model.written.into_iter().flatten().map(|instruction| (instruction, span));
        lines.collect()
    }
}
