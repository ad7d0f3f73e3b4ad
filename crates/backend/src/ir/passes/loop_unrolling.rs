//! Loop unrolling: replaces a short loop with one copy of its body for each iteration, if the
//! number of iterations is known at compile time. The counter becomes a constant in each copy, and
//! its step and test disappear. The copies take more bytes, so only a loop that is entered often is
//! unrolled, such as an inner loop.
//!
//! ```text
//!     goto B1(0)                            pair@0 = 0
//! B1(i): *(i + &pair) = 0              =>   pair@1 = 0
//!     t1 = i + 1                            goto B2
//!     if t1 != 2 goto B1(t1) else B2
//! ```
//!
//! `ublc show cfg --after unroll` shows the result.

use super::{block_cloning, ssa_construction};
use crate::ir::{Act, BlockId, CfgAnalyses, CounterEnd, Exit, IrOp, LoopCounter, LoopId, Statics};

/// The most instructions and blocks that one loop may become. This limit and the next are
/// heuristics: larger ones give a faster but larger program.
const MOST_WEIGHT: usize = 128;
/// The same for all unrolled loops of an act together.
const MOST_GROWTH: usize = 300;
/// The weight that each copy loses: the step, the test and the branch.
const COUNTING_WEIGHT: usize = 3;
/// A loop that is entered less often than this is not unrolled. The heuristic is half of the 8
/// iterations that are assumed for an outer loop.
const OFTEN: f32 = 4.0;
/// A raw block counts as one instruction, so as a heuristic it must have fewer words than this.
const RAW_WORDS_LIMIT: usize = 4;

/// `frequency` is that of the act. Returns whether anything changed.
pub fn run(act: &mut Act, statics: &Statics, analyses: &CfgAnalyses, frequency: f32) -> bool {
    let (mut chosen, mut growth) = (Vec::new(), 0);
    for (id, the_loop) in analyses.loops.all.iter_enumerated() {
        let Some(counter @ LoopCounter { end: CounterEnd::After(iterations), .. }) =
            analyses.counter(act, id)
        else {
            continue;
        };
        let starts = frequency * analyses.frequencies.starts(the_loop.header);
        let Some(weight) = weight(act, statics, analyses, id) else { continue };
        let total = weight.saturating_sub(COUNTING_WEIGHT).max(1) * usize::from(iterations);
        if total <= MOST_WEIGHT && growth + total <= MOST_GROWTH && starts >= OFTEN {
            growth += total;
            chosen.push((&the_loop.blocks[..], counter, iterations));
        }
    }
    if chosen.is_empty() {
        return false;
    }
    block_cloning::pass_through_slots(act, chosen.iter().map(|&(blocks, ..)| blocks));
    for (blocks, LoopCounter { latch, back_edge, .. }, iterations) in chosen {
        let copies: Vec<BlockId> =
            (1..iterations).map(|_| block_cloning::copy_blocks(act, blocks)).collect();
        let position = blocks.iter().position(|&block| block == latch).expect("it is in the loop");
        let latches = [latch].into_iter().chain(copies.iter().map(|&header| header + position));
        for (iteration, latch) in latches.enumerate() {
            let edges = act[latch].exit.edges();
            let mut edge =
                edges[if iteration < copies.len() { back_edge } else { 1 - back_edge }].clone();
            edge.target = copies.get(iteration).copied().unwrap_or(edge.target);
            act[latch].exit = Exit::Jump(edge);
        }
    }
    ssa_construction::run(act);
    true
}

/// The size of a loop. Returns `None` if it cannot be copied, or if it contains a call and so would
/// gain little.
fn weight(act: &Act, statics: &Statics, analyses: &CfgAnalyses, id: LoopId) -> Option<usize> {
    let the_loop = &analyses.loops.all[id];
    let instructions = || the_loop.blocks.iter().flat_map(|&block| &act[block].body);
    let is_plain = instructions().all(|&value| match act[value].op {
        IrOp::Assembly(id) => {
            statics.assemblies[id].can_be_copied
                && statics.assemblies[id].words.len() < RAW_WORDS_LIMIT
        }
        IrOp::Service(_) => false,
        op => !op.is_call(),
    });
    (the_loop.is_innermost && is_plain).then(|| instructions().count() + the_loop.blocks.len())
}
