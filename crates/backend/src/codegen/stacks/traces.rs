//! Trace scheduling: schedules the blocks one trace at a time. A trace is a path along the
//! likeliest edges. So the hot path chooses the layouts, and the colder paths pay for the shuffles
//! that adapt to them.

use index_vec::IndexVec;

use super::SchedulingProblem;
use super::beam::Beam;
use super::choices::UnitAttempt;
use super::edges::EdgeTransfer;
use super::layout::StackLayout;
use super::model::{CodeLineWriter, StackModel};
use super::transitions::{SearchSettings, Transitions};
use super::units::SchedulingUnits;
use crate::codegen::Level;
use crate::codegen::instruction::{CodeLine, Cost, JUMP, StackId};
use crate::codegen::stack_budget::RETURN_ADDRESS_BYTES;
use crate::ir::{BlockId, EdgeId, Exit, LoopId};

/// The beam's width in a loop, outside loops, and in a trial. These are heuristics. A wider beam
/// may find cheaper code but takes more time, so only the final code of loops gets one.
const HOT_WIDTH: usize = 6;
const COLD_WIDTH: usize = 3;
const TRIAL_WIDTH: usize = 3;
/// How many of the layouts that reach a trial's back edge are tried next. This is a heuristic: each
/// one uses up part of the loop's limit on trials.
const BACK_EDGE_LAYOUTS: usize = 2;
/// Just above 1, so that an edge to a join wins a tie and changes no other choice.
const JOIN_FACTOR: f32 = 1.01;

/// The code of a block, and of each of its edges.
#[derive(Clone, Default)]
pub struct BlockCode {
    pub lines: Vec<CodeLine>,
    pub edges: Vec<Vec<CodeLine>>,
    /// Whether the stack budget has no room for one more return address during one of its calls.
    pub fills_return_stack: bool,
}

pub struct Scheduler<'a> {
    pub problem: &'a SchedulingProblem<'a>,
    pub units: &'a SchedulingUnits,
    /// By block, and then by edge.
    pub transfers: &'a IndexVec<BlockId, Vec<EdgeTransfer>>,
    /// The layout at the start of each block, once some edge has settled it.
    pub entry: IndexVec<BlockId, Option<StackLayout>>,
    pub is_done: IndexVec<BlockId, bool>,
    pub code: IndexVec<BlockId, BlockCode>,
    /// The loop that is in a trial, if any. A trial writes no code.
    pub trial: Option<LoopId>,
    /// The layouts in which the trial's paths reached the back edge.
    pub back_edge_layouts: Vec<StackLayout>,
    /// The units that the current loop's trials have processed so far.
    pub units_tried: usize,
    pub transitions: Transitions,
}

/// One trace and its search. Trials make many traces, so the memory is reused.
#[derive(Default)]
pub struct BlockTrace {
    /// Each block, with the edge that is taken from it and the layout in which it ends.
    blocks: Vec<(BlockId, Option<usize>, StackLayout)>,
    beam: Beam,
    taken: Vec<usize>,
}

impl Scheduler<'_> {
    /// Schedules blocks that are in reverse postorder, and returns the price of their code. A trial
    /// stops when the price reaches `limit`.
    pub fn schedule(&mut self, blocks: &[BlockId], trace: &mut BlockTrace, limit: f32) -> f32 {
        let mut price = 0.0;
        for &block in blocks {
            // In a trial, a block after an inner loop has no layout, and is skipped.
            if !self.is_done[block] && price < limit && self.entry[block].is_some() {
                if !self.search(block, trace, limit - price) {
                    return limit;
                }
                price += self.commit(trace);
                if self.trial.is_none() && self.problem.analyses.loops.headed_by(block).is_some() {
                    self.transitions.forget_if_full();
                }
            }
        }
        price
    }

    fn is_in_reach(&self, block: BlockId) -> bool {
        self.trial.is_none_or(|tried| self.problem.analyses.loops.around[block] == Some(tried))
    }

    /// The edge along which a trace continues. For an `if` with no `else`, the edge around the body
    /// wins a tie. That edge then needs no code, and so no jump of its own.
    fn next_edge(&self, block: BlockId) -> Option<usize> {
        let analyses = self.problem.analyses;
        let edges = self.problem.act[block].exit.edges();
        let is_open = |target: BlockId| {
            let is_header = analyses.loops.headed_by(target).is_some();
            self.entry[target].is_none()
                && !self.is_done[target]
                && !is_header
                && self.is_in_reach(target)
        };
        let merit = |index: usize| {
            analyses.frequencies.edge(block, index)
                * if analyses.flow.is_join(edges[index].target) { JOIN_FACTOR } else { 1.0 }
        };
        let open = (0..edges.len()).rev().filter(|&index| is_open(edges[index].target));
        open.max_by(|&a, &b| merit(a).total_cmp(&merit(b)))
    }

    pub fn edge_price(&self, (block, index): EdgeId, from: StackLayout, goal: &StackLayout) -> f32 {
        let SchedulingProblem { act, analyses, .. } = self.problem;
        let mut cost = self.transfers[block][index].cost(from, goal);
        if cost == Cost::default() {
            return 0.0;
        }
        // Code on a critical edge (from a branch to a join) needs its own block, and so one more
        // jump.
        let exit = &act[block].exit;
        if !matches!(exit, Exit::Jump(_)) && analyses.flow.is_join(exit.edges()[index].target) {
            cost += JUMP;
        }
        self.problem.prices(analyses.frequencies.edge(block, index)).of(cost)
    }

    /// Searches along the trace that starts at a block. Returns whether it stays under `limit`.
    fn search(
        &mut self,
        mut block: BlockId,
        BlockTrace { blocks, beam, .. }: &mut BlockTrace,
        limit: f32,
    ) -> bool {
        let SchedulingProblem { act, analyses, level, .. } = self.problem;
        beam.start(self.entry[block].expect("an earlier block leads here"));
        blocks.clear();
        loop {
            self.is_done[block] = true;
            let around = analyses.loops.around[block];
            let search = SearchSettings {
                units: self.units,
                prices: self.problem.prices(analyses.frequencies.block[block]),
                width: match (level, self.trial, around) {
                    (Level::O0, ..) => 1,
                    (_, Some(_), _) => TRIAL_WIDTH,
                    (_, _, Some(_)) => HOT_WIDTH,
                    _ => COLD_WIDTH,
                },
                remembers: around.is_some(),
            };
            for unit in self.units.of_block[block].clone() {
                beam.advance(&search, &mut self.transitions, unit);
                self.units_tried += 1;
                if beam.spent >= limit {
                    return false;
                }
            }

            let next = self.next_edge(block);
            blocks.push((block, next, StackLayout::default()));
            let (edges, transfers) = (act[block].exit.edges(), &self.transfers[block]);
            for (index, edge) in edges.iter().enumerate() {
                let header_of = analyses.loops.headed_by(edge.target);
                if let Some(id) =
                    header_of.filter(|_| self.entry[edge.target].is_none() && self.trial.is_none())
                {
                    self.entry[edge.target] =
                        Some(self.header_layout(id, beam.paths[0].layout, (block, index)));
                }
                let Some(goal) = self.entry[edge.target] else { continue };
                if header_of.is_some() && header_of == self.trial {
                    let best = beam.paths.iter().take(BACK_EDGE_LAYOUTS);
                    self.back_edge_layouts
                        .extend(best.map(|path| transfers[index].nearest_layout(&path.layout)));
                }
                for path in &mut beam.paths {
                    path.price += self.edge_price((block, index), path.layout, &goal);
                }
            }
            let Some(index) = next else {
                beam.sort();
                return beam.spent + beam.paths[0].price < limit;
            };
            for path in &mut beam.paths {
                let goal = transfers[index].nearest_layout(&path.layout);
                path.price += self.edge_price((block, index), path.layout, &goal);
                path.layout = goal;
            }
            beam.sort();
            block = edges[index].target;
        }
    }

    /// Replays the best transitions, to fix the layouts and write the code. Returns the code's
    /// price.
    fn commit(&mut self, BlockTrace { blocks, beam, taken }: &mut BlockTrace) -> f32 {
        let (act, mut price) = (self.problem.act, 0.0);
        taken.extend(beam.best_transitions());
        for (block, next, exit) in blocks.iter_mut() {
            let mut layout = self.entry[*block].expect("the trace has come here");
            if self.trial.is_none() {
                self.code[*block].lines.reserve(2 * self.problem.operations.of_block[*block].len());
            }
            for unit in self.units.of_block[*block].clone() {
                let transition =
                    &self.transitions.all[taken.pop().expect("each unit has a transition")];
                if self.trial.is_none() {
                    let (lines, span) = (&mut self.code[*block].lines, self.units.all[unit].span);
                    let mut model = StackModel::new(layout, CodeLineWriter { lines, span });
                    UnitAttempt::new(self.units, unit, &layout)
                        .perform(&mut model, transition.choice);
                    let needed = transition.to[StackId::Return].bytes() + RETURN_ADDRESS_BYTES;
                    self.code[*block].fills_return_stack |=
                        self.units.all[unit].allowance.is_some_and(|[_, room]| needed > room);
                }
                (price, layout) = (price + transition.price, transition.to);
            }
            if let Some(index) = *next {
                let target = act[*block].exit.edges()[index].target;
                self.entry[target] = Some(self.transfers[*block][index].nearest_layout(&layout));
            }
            *exit = layout;
        }

        for &(block, _, exit) in blocks.iter() {
            for (index, edge) in act[block].exit.edges().iter().enumerate() {
                let transfer = &self.transfers[block][index];
                let goal =
                    self.entry[edge.target].unwrap_or_else(|| transfer.nearest_layout(&exit));
                if self.trial.is_some() {
                    price += self.edge_price((block, index), exit, &goal);
                } else {
                    let mut lines = Vec::new();
                    let writer = CodeLineWriter { lines: &mut lines, span: act[block].span };
                    transfer.cross(&mut StackModel::new(exit, writer), &goal);
                    self.code[block].edges.push(lines);
                }
                if self.is_in_reach(edge.target) {
                    self.entry[edge.target] = Some(goal);
                }
            }
        }
        price
    }
}
