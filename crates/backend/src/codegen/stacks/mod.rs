//! Stack scheduling: chooses the shuffles (`DUP`, `SWP`, `ROT` and so on) that bring each
//! operation its operands.
//!
//! The order of the operations is already fixed, and so is the set of values that stay on the
//! stacks. The scheduler searches for the cheapest sequence of *layouts*. A layout says which
//! values are on each stack, and in which order.
//!
//! # An example
//!
//! ```text
//! act ratio(x: u16, y: u16) -> u16 {     t1 = y - x
//!     return (y - x) / y;                t2 = t1 / y
//! }                                      return t2
//! ```
//!
//! Below, a layout is written as `working stack | return stack`, with each top on the right. The
//! act starts with `x y |`. The cost is the number of shuffles: `SUB2` and `DIV2` are needed with
//! every choice, so they are not counted.
//!
//! The subtraction needs `y x` on top, and `y` must survive for the division. It has four choices:
//!
//! | Choice | Code | Layout after it | Cost |
//! | --- | --- | --- | --- |
//! | copy `y`, and move `x` above it | `DUP2 ROT2 SUB2` | `y t1 \|` | 2 |
//! | use keep mode, and drop `x` | `SWP2 SUB2k NIP2` | `y t1 \|` | 2 |
//! | first move `y` to the return stack | `STH2 STH2kr SWP2 SUB2` | `t1 \| y` | 3 |
//! | move `y` there, and use keep mode | `STH2 STH2r SWP2 SUB2k NIP2` | `y t1 \|` | 4 |
//!
//! The search keeps only the cheapest path to each layout, and the earlier one in a tie. So the
//! first and the third choice remain. The third costs more, but its layout might save shuffles
//! later. The division needs `t1 y` on top:
//!
//! | Layout before it | Code | Layout after it | Total cost |
//! | --- | --- | --- | --- |
//! | `y t1 \|` | `SWP2 DIV2` | `t2 \|` | 2 + 1 |
//! | `t1 \| y` | `STH2r DIV2` | `t2 \|` | 3 + 1 |
//! | `t1 \| y` | `STH2 SWP2r DIV2r` | `\| t2` | 3 + 2 |
//!
//! The first path is the cheapest, and it leaves the result where `return` needs it. If the act is
//! not inlined, `ublc show tal` prints:
//!
//! ```text
//! DUP2 ROT2 SUB2 SWP2 DIV2 JMP2r
//! ```
//!
//! # The modules, in reading order
//!
//! | Module | Job |
//! | --- | --- |
//! | [`layout`], [`shuffles`], [`model`] | represent the stacks, and move one item |
//! | [`units`] | groups the operations into scheduling units; each table above is one unit |
//! | [`choices`], [`transitions`] | find the rows of such a table |
//! | [`beam`] | keeps the few cheapest rows after each unit |
//! | [`traces`] | runs the search along the likeliest paths through the blocks |
//! | [`edges`], [`parallel_copies`] | make all edges into a block agree on one layout |
//! | [`loop_headers`] | chooses the layout with which each iteration starts |
//!
//! For the idea of keeping variables on the stack between uses, see Koopman, "A Preliminary
//! Exploration of Optimized Stack Code Generation", and Shannon and Bailey, "Global Stack
//! Allocation".

mod beam;
mod choices;
mod edges;
mod layout;
mod loop_headers;
mod model;
mod parallel_copies;
mod shuffles;
mod traces;
mod transitions;
mod units;

use index_vec::IndexVec;

use super::Level;
use super::instruction::Cost;
use super::linearisation::LinearCode;
use super::liveness::Liveness;
use super::stack_allocation::Allocation;
use super::stack_budget::CallConstraint;
use crate::ir::{Act, BlockId, CfgAnalyses, ENTRY};
use layout::StackLayout;
use model::{CodeLineWriter, StackModel};
pub use traces::BlockCode;
use traces::{BlockTrace, Scheduler};
use transitions::Transitions;

/// The price of a byte at `-O2`, where running one instruction costs 1. This is a heuristic. It is
/// small, so that bytes matter mostly in code that rarely runs.
const SPEED_BYTE_PRICE: f32 = 0.1;
/// At `-Os` a byte costs 1. With this arbitrary cap and the next divisor, an instruction adds at
/// most 0.2, so speed stays less important than size.
const SIZE_FREQUENCY_CAP: f32 = 20.0;
const SIZE_FREQUENCY_DIVISOR: f32 = 100.0;
/// Code on the return stack cannot be outlined. At `-Os`, this heuristic price stands for that loss.
const SIZE_RETURN_STACK_PRICE: f32 = 0.7;
/// The search drops a path that is more than this many instructions behind the best. This is a
/// heuristic: more slack may find cheaper code, but makes the search slower.
const SLACK_INSTRUCTIONS: f32 = 2.0;
/// The assumed size of those instructions: 4 bytes for 3 instructions, rounded up. A shuffle takes
/// one byte, and a push or a load takes more. The ratio is an estimate, not a measurement.
const SLACK_BYTES_PER_INSTRUCTION: f32 = 1.34;

/// An act, with the results of all stages before stack scheduling.
pub struct SchedulingProblem<'a> {
    pub act: &'a Act,
    pub analyses: &'a CfgAnalyses,
    pub operations: &'a LinearCode,
    pub liveness: &'a Liveness,
    pub constraints: &'a [CallConstraint],
    pub allocation: &'a Allocation,
    pub level: Level,
}

impl SchedulingProblem<'_> {
    pub fn solve(&self) -> IndexVec<BlockId, BlockCode> {
        let transfers = |block: BlockId| match self.analyses.flow.reaches(block) {
            true => self.act[block].exit.edges().iter().map(|edge| self.transfer(edge)).collect(),
            false => Vec::new(),
        };
        let units = &self.units();
        let mut scheduler = Scheduler {
            problem: self,
            units,
            transfers: &self.act.blocks.indices().map(transfers).collect(),
            entry: self.act.block_table(None),
            is_done: self.act.block_table(false),
            code: self.act.block_table(BlockCode::default()),
            trial: None,
            transitions: Transitions::for_units(units.all.len()),
            back_edge_layouts: Vec::new(),
            units_tried: 0,
        };
        let writer = CodeLineWriter {
            lines: &mut scheduler.code[ENTRY].lines,
            span: self.operations[0].span,
        };
        let mut model = StackModel::new(StackLayout::default(), writer);
        self.take_arguments(&mut model);
        scheduler.entry[ENTRY] = Some(model.layout);
        scheduler.schedule(&self.analyses.flow.order, &mut BlockTrace::default(), f32::INFINITY);
        scheduler.code
    }

    /// The prices for code that runs with this frequency. `-O2` counts instructions run and `-Os`
    /// counts bytes. The other measure has a small weight, so that it mostly breaks ties.
    fn prices(&self, frequency: f32) -> PriceList {
        let (instruction, byte) = match self.level {
            Level::Os => (frequency.min(SIZE_FREQUENCY_CAP) / SIZE_FREQUENCY_DIVISOR, 1.0),
            Level::O0 | Level::O2 => (frequency, SPEED_BYTE_PRICE),
        };
        PriceList {
            instruction,
            byte,
            on_return_stack: if self.level == Level::Os { SIZE_RETURN_STACK_PRICE } else { 0.0 },
            slack: SLACK_INSTRUCTIONS * (instruction + SLACK_BYTES_PER_INSTRUCTION * byte),
        }
    }
}

/// Weights that turn a cost in instructions and bytes into one number.
#[derive(Clone, Copy)]
struct PriceList {
    instruction: f32,
    byte: f32,
    /// What is added for a unit that runs on the return stack.
    on_return_stack: f32,
    /// The search drops a path that costs this much more than the best path.
    slack: f32,
}

impl PriceList {
    fn of(self, cost: Cost) -> f32 {
        cost.instructions as f32 * self.instruction + cost.bytes as f32 * self.byte
    }
}
