//! Partial unrolling: a short counted loop runs two iterations for each test, whatever their number.
//! If the number is odd, a copy of the body runs first.
//!
//! ```text
//!     goto B1(start)                              if (end - start) & 1 goto B3 else B1(start)
//! B1(p): f(p)                                 B3: f(start)
//!     if p + 1 != end goto B1(p + 1)    =>        if start + 1 != end goto B1(start + 1) else B2
//!     else B2                                 B1(p): f(p)
//!                                                 f(p + 1)
//!                                                 if p + 2 != end goto B1(p + 2) else B2
//! ```
//!
//! In a loop that only fills or copies bytes, the two iterations become one that moves a short
//! ([`super::loop_widening`]).
//!
//! `ublc show cfg --after pairs` shows the result.

use index_vec::IndexVec;

use super::loop_widening::ByteLoop;
use super::{block_cloning, ssa_construction};
use crate::ir::size::estimated_bytes;
use crate::ir::{Act, Binary, BlockId, CfgAnalyses, Exit, FlowEdge, IrOp, LoopId};
use crate::ir::{Statics, Value};

/// The largest loop that is unrolled, in estimated bytes. Unrolling saves one instruction in each
/// iteration, so as a heuristic a longer loop gains too little for its two copies.
const MOST_BYTES: usize = 40;
/// A loop of unknown length must be entered this often. The heuristic is half of the 8 iterations
/// that are assumed for an outer loop.
const OFTEN: f32 = 4.0;
/// A loop of known length must have this many iterations in all its runs. This heuristic is about
/// the bytes that a copy takes.
const LEAST_ITERATIONS: f32 = 64.0;

/// A loop of one block that ends when a variable, which moves by a constant step, equals a bound.
/// Unlike a [`crate::ir::LoopCounter`], it may be a pointer with any step and an unknown bound, so
/// nothing is known of the values that it takes.
pub struct SteppedLoop {
    pub block: BlockId,
    pub preheader: BlockId,
    back_edge: usize,
    start: Value,
    end: Value,
    step: u16,
}

impl SteppedLoop {
    fn of(
        act: &Act,
        analyses: &CfgAnalyses,
        defined_in: &IndexVec<Value, BlockId>,
        id: LoopId,
    ) -> Option<SteppedLoop> {
        let the_loop = Some(&analyses.loops.all[id]).filter(|it| it.is_innermost)?;
        let [block] = the_loop.blocks[..] else { return None };
        let [entry, (_, back_edge)] = analyses.flow.incoming[block][..] else { return None };
        let Exit::Branch(test, edges) = &act[block].exit else { return None };
        let (op, a, b) = act.as_binary(*test)?;
        let (next, end) = if defined_in[b] == block { (b, a) } else { (a, b) };
        let (parameter, step) = act.split_constant_offset(next);
        let position = act[block].parameters.iter().position(|&it| it == parameter)?;
        let is_stepped = op == [Binary::NotEqual, Binary::Equal][back_edge]
            && step != 0
            && edges[back_edge].arguments[position] == next
            && defined_in[end] != block;
        let (preheader, start) = (entry.0, act.edge(entry).arguments[position]);
        is_stepped.then_some(SteppedLoop { block, preheader, back_edge, start, end, step })
    }

    pub fn blocks(&self) -> &[BlockId] {
        std::slice::from_ref(&self.block)
    }

    /// The number of iterations, if it is known.
    fn iterations(&self, act: &Act) -> Option<u16> {
        let distance = act.as_literal(self.end)?.distance_from(act.as_literal(self.start)?)?;
        let size = act.size(self.start);
        let forwards = if size.signed(self.step) > 0 { distance } else { distance.wrapping_neg() };
        Some((forwards & size.mask()) / size.signed(self.step).unsigned_abs())
    }

    /// Runs a copy of the body first if the number of iterations is odd. The distance to the bound is
    /// that number times the step, so it has the step's lowest bit exactly if the number is odd.
    fn peel_odd_iteration(&self, act: &mut Act, from: BlockId) {
        let single = block_cloning::copy_blocks(act, self.blocks());
        let size = act.size(self.start);
        let [bit, zero] = [1 << self.step.trailing_zeros(), 0].map(|it| act.number(it, size));
        let distance = act.append_binary(from, Binary::Subtract, self.end, self.start);
        let masked = act.append_binary(from, Binary::And, distance, bit);
        let is_odd = act.append_binary(from, Binary::NotEqual, masked, zero);
        let entry = act[from].exit.edges()[0].clone();
        act[from].exit =
            Exit::Branch(is_odd, [FlowEdge { target: single, ..entry.clone() }, entry]);
    }

    /// Replaces the loop's test with a second copy of the body, which keeps its own test.
    fn double(&self, act: &mut Act) {
        let second = block_cloning::copy_blocks(act, self.blocks());
        let onward = act[self.block].exit.edges()[self.back_edge].clone();
        act[self.block].exit = Exit::Jump(FlowEdge { target: second, ..onward });
    }
}

/// What one run of the pass does to the loops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pairing {
    Widen,
    Unroll,
}

/// Each loop has a preheader, and `frequency` is that of the act. Returns whether anything changed.
pub fn run(
    act: &mut Act,
    statics: &Statics,
    analyses: &CfgAnalyses,
    frequency: f32,
    pairing: Pairing,
) -> bool {
    let (defined_in, uses) = (act.defining_blocks(), act.use_counts());
    let choose = |id: LoopId| {
        let stepped = SteppedLoop::of(act, analyses, &defined_in, id)?;
        let starts = frequency * analyses.frequencies.starts(stepped.block);
        let known =
            stepped.iterations(act).map(|count| f32::from(count) * starts >= LEAST_ITERATIONS);
        if pairing == Pairing::Widen {
            let bytes = ByteLoop::of(act, stepped.block, &defined_in, &uses)?;
            return known.unwrap_or(true).then_some((stepped, Some(bytes)));
        }
        let is_plain = act[stepped.block].body.iter().all(|&value| {
            !act[value].op.is_call()
                && !matches!(act[value].op, IrOp::Service(_) | IrOp::Assembly(_))
        });
        let is_short = estimated_bytes(act, [stepped.block].into_iter(), statics) <= MOST_BYTES;
        (is_plain && is_short && known.unwrap_or(starts >= OFTEN)).then_some((stepped, None))
    };
    let mut chosen: Vec<_> = analyses.loops.all.indices().filter_map(choose).collect();
    // Cloning gives the values of a loop new names outside it, so a loop that reads them must wait.
    let mut is_cloned = act.block_table(None);
    for (stepped, _) in &chosen {
        is_cloned[stepped.block] = Some(stepped.preheader);
    }
    chosen.retain(|(stepped, _)| {
        let mut reads_other = false;
        for block in [stepped.block, stepped.preheader] {
            act.for_each_use(block, |value| {
                reads_other |=
                    is_cloned[defined_in[value]].is_some_and(|it| it != stepped.preheader)
            });
        }
        !reads_other
    });
    if chosen.is_empty() {
        return false;
    }
    block_cloning::pass_through_slots(act, chosen.iter().map(|it| it.0.blocks()));
    for (stepped, bytes) in chosen {
        match bytes {
            Some(bytes) => {
                let from = bytes.guard(act, statics, &stepped);
                stepped.peel_odd_iteration(act, from);
                bytes.widen(act, stepped.preheader);
            }
            None => {
                stepped.peel_odd_iteration(act, stepped.preheader);
                stepped.double(act);
            }
        }
    }
    ssa_construction::run(act);
    true
}
