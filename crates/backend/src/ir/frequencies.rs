//! Static branch prediction: estimates how often each block and edge runs in one call of the act.
//! It assumes that a loop has a few iterations, that the arms of a branch are about equally likely,
//! and that a path that ends the program is rare.

use index_vec::IndexVec;

use super::{Act, Binary, BlockId, ENTRY, Exit, FlowEdge, FlowGraph, IrOp, LoopId, Loops, Value};

/// The number of iterations that every loop is assumed to have. This is a heuristic. A larger value
/// makes the optimiser spend more bytes on loops.
const ITERATIONS: f32 = 8.0;
/// The probability that a branch enters a loop, if its other edge does not. This heuristic says
/// that most loops run at least once.
const ENTERS_LOOP: f32 = 0.8;
/// Estimates stay between these two arbitrary bounds, so that deep nesting cannot make an `f32`
/// zero or infinite.
const MIN_FREQUENCY: f32 = 1e-4;
pub const MAX_FREQUENCY: f32 = 1e7;
/// A branch is assumed to end the program once in this many runs. The number only needs to be
/// large.
const RUNS_PER_STOP: f32 = 100.0;

pub struct Frequencies {
    pub block: IndexVec<BlockId, f32>,
    first_edge: IndexVec<BlockId, usize>,
    edges: Vec<f32>,
}

impl Frequencies {
    pub fn of(act: &Act, flow: &FlowGraph, loops: &Loops) -> Frequencies {
        let exits = count_exits(act, flow, loops);
        let mut frequency = act.block_table(0.0_f32);
        let (mut first_edge, mut shares) = (act.block_table(0), Vec::new());
        frequency[ENTRY] = 1.0;
        for &block in &flow.order {
            let iterations = if loops.headed_by(block).is_some() { ITERATIONS } else { 1.0 };
            let here = (frequency[block] * iterations).clamp(MIN_FREQUENCY, MAX_FREQUENCY);
            frequency[block] = here;
            let edges = act[block].exit.edges();
            // The exits of a loop share the frequency with which it is entered. So the code after a
            // loop runs no more often than the code before it.
            let rare_share = |target: BlockId| match loops.left_by(block, target) {
                _ if edges.len() == 1 => None,
                _ if ends_program(act, target) => Some(here / RUNS_PER_STOP),
                Some(left) => {
                    let entries = frequency[loops.all[left].header] / ITERATIONS;
                    Some((entries / exits[left]).min(here / edges.len() as f32))
                }
                None => None,
            };
            let rare = edges.iter().filter_map(|edge| rare_share(edge.target));
            let (rare_count, rare_sum) =
                rare.fold((0, 0.0), |(n, sum), share| (n + 1, sum + share));
            let common =
                (here - rare_sum).max(here / 2.0) / (edges.len() - rare_count).max(1) as f32;
            first_edge[block] = shares.len();
            shares.extend(edges.iter().map(|edge| rare_share(edge.target).unwrap_or(common)));
            if let (0, Exit::Branch(test, _)) = (rare_count, &act[block].exit) {
                let enters = |edge: &FlowEdge| enters_loop(act, flow, loops, block, edge.target);
                let holds = here
                    * match [enters(&edges[0]), enters(&edges[1])] {
                        [true, false] => ENTERS_LOOP,
                        [false, true] => 1.0 - ENTERS_LOOP,
                        _ => chance(act, *test),
                    };
                shares[first_edge[block]..].copy_from_slice(&[holds, here - holds]);
            }
            for (edge, share) in edges.iter().zip(&shares[first_edge[block]..]) {
                if !flow.is_retreating(block, edge.target) {
                    frequency[edge.target] += share;
                }
            }
        }
        Frequencies { block: frequency, first_edge, edges: shares }
    }

    /// How often the loop with this header is entered.
    pub fn starts(&self, header: BlockId) -> f32 {
        self.block[header] / ITERATIONS
    }

    pub fn edge(&self, from: BlockId, index: usize) -> f32 {
        self.edges[self.first_edge[from] + index]
    }
}

/// Whether a block only ends the program. A block that first calls an act does not count, because
/// that call may do the program's main work. The last call before `Unreachable` is the one that
/// ends the program.
pub fn ends_program(act: &Act, block: BlockId) -> bool {
    let mut calls = act[block].body.iter().filter(|&&it| matches!(act[it].op, IrOp::Call(_)));
    match act[block].exit {
        Exit::Stop => calls.next().is_none(),
        Exit::Unreachable => calls.nth(1).is_none(),
        _ => false,
    }
}

/// How many edges leave each loop for the code after it.
fn count_exits(act: &Act, flow: &FlowGraph, loops: &Loops) -> IndexVec<LoopId, f32> {
    let mut exits: IndexVec<LoopId, f32> = loops.all.iter().map(|_| 0.0).collect();
    for &block in &flow.order {
        for edge in act[block].exit.edges().iter().filter(|edge| !ends_program(act, edge.target)) {
            if let Some(left) = loops.left_by(block, edge.target) {
                exits[left] += 1.0;
            }
        }
    }
    exits
}

/// Whether an edge leads into a loop from outside, at once or through one block. An `if` around
/// a loop does not count, since it is not a test of whether the loop has any iterations.
fn enters_loop(act: &Act, flow: &FlowGraph, loops: &Loops, from: BlockId, to: BlockId) -> bool {
    let enters = |from, to| loops.headed_by(to).is_some() && !flow.is_retreating(from, to);
    enters(from, to)
        || !flow.is_join(to)
            && act[to].name.construct != "if"
            && matches!(&act[to].exit, Exit::Jump(edge) if enters(to, edge.target))
}

/// The probability that a test is true. As a heuristic, two values are a little more often unequal
/// than equal.
fn chance(act: &Act, test: Value) -> f32 {
    const EQUAL: f32 = 0.4;
    match act[test].op {
        IrOp::Binary(Binary::Equal) => EQUAL,
        IrOp::Binary(Binary::NotEqual) => 1.0 - EQUAL,
        _ => 0.5,
    }
}
