//! The priority of a live range: what it saves by staying on the stacks, divided by the room that
//! it takes there.
//!
//! A live range is a set of SSA values, its *members*, that share one location. One of them is its
//! *representative*. Every gain is multiplied by the *weight* of its block, which at `-O2` is how
//! often the block runs.

use smallvec::SmallVec;

use super::Allocator;
use super::live_ranges::LiveRanges;
use crate::codegen::Level;
use crate::codegen::linearisation::ProgramPoint;
use crate::codegen::liveness::Use;
use crate::ir::{BlockId, Exit, IrOp, LoopId, Value};

/// The most variables that fit on the stacks with no extra shuffles, not counting the temporaries of an expression. This is
/// a heuristic. One opcode reaches only the top three items, so a larger limit replaces loads with
/// longer shuffles.
const MOST_VARIABLES: u8 = 5;
/// A loop's literal, such as the 10 in `i < 10`, saves less than a variable does. So it gets a
/// place only while there are at most this many variables, including the literal.
const MOST_WITH_BOUND: u8 = 3;
/// A use counts for at most this many of the loops around it. This arbitrary bound keeps the time
/// linear in deeply nested loops.
const MOST_LOOPS: usize = 8;
/// What a definition gains by staying on a stack: 2 for the instructions of the store that is
/// avoided, and a heuristic bonus of 0.5.
const DEFINITION_GAIN: f32 = 2.5;
/// A block parameter usually shares the location of its arguments and needs no store, so it gets
/// only the bonus.
const PARAMETER_GAIN: f32 = 0.5;
/// A heuristic factor that raises the priority of values that would otherwise need a frame.
const FRAME_FACTOR: f32 = 10.0;
/// At `-O2`, a spilled value can be stored inside the `LIT` (push) instruction that reads it most
/// often, which makes that load as cheap as a `DUP`. This heuristic is the share of that load that
/// counts as free. It is below 1 because the trick is not always used.
const HOTTEST_LOAD_DISCOUNT: f32 = 0.75;

/// A live range that could stay on the stacks.
pub struct AllocationCandidate {
    pub representative: Value,
    pub priority: f32,
    /// The instructions that it saves there.
    pub gain: f32,
    pub is_temporary: bool,
    /// The most variables that may be on the stacks wherever this one is live, including this one.
    pub most_variables: u8,
    /// The loops in which it is used. In any other loop it lies below that loop's own values, and
    /// causes no shuffles.
    pub used_in_loops: SmallVec<[LoopId; 2]>,
}

impl Allocator<'_> {
    pub(super) fn candidate(
        &self,
        representative: Value,
        live_ranges: &LiveRanges,
    ) -> AllocationCandidate {
        let members = &live_ranges.members[representative];
        // The gain is counted in instructions. A load takes two where a copy on the stack takes
        // one, so each use gains one.
        let (mut gain, mut hottest_load) = (0.0, 0.0_f32);
        let mut used_in_loops = SmallVec::new();
        let mut note_block = |block: BlockId| {
            for around in self.analyses.loops.enclosing(block).take(MOST_LOOPS) {
                if used_in_loops.contains(&around) {
                    break;
                }
                used_in_loops.push(around);
            }
        };
        for &member in members {
            note_block(self.block_of(member));
            let definition_gain = if self.act[member].op == IrOp::Parameter {
                PARAMETER_GAIN
            } else {
                DEFINITION_GAIN
            };
            gain += definition_gain * self.weight(self.block_of(member));
            for used in &self.liveness.uses[member] {
                note_block(used.block);
                // Passing a value to a block parameter of the same live range needs no load.
                if used.passed.is_none_or(|(_, parameter)| {
                    live_ranges.representative[parameter] != representative
                }) {
                    gain += self.weight(used.block);
                    hottest_load = hottest_load.max(self.weight(used.block));
                }
                if self.is_compared_as_loop_limit(member, used) {
                    gain += self.weight(used.block);
                }
            }
        }
        // In memory, a value that is live across a recursive call would need a frame.
        let is_live_across_recursion = self.live_points(members).any(|(point, is_live_across)| {
            is_live_across && self.constraints[point as usize].may_reenter
        });
        if is_live_across_recursion {
            gain *= FRAME_FACTOR;
        } else if self.level == Level::O2 {
            gain -= HOTTEST_LOAD_DISCOUNT * hottest_load;
        }
        let occupied = self
            .live_points(members)
            .filter(|&(point, _)| self.takes_room_at(&used_in_loops, point));
        let room: f32 = occupied.map(|(point, _)| self.weight(self.operations[point].block)).sum();
        let defining_block = self.block_of(representative);
        let is_temporary = members.len() == 1
            && self.act[representative].op != IrOp::Parameter
            && matches!(
                self.liveness.uses[representative][..],
                [used] if used.block == defining_block && used.passed.is_none()
            );
        let most_variables = match self.loop_literals.contains_key(&representative) {
            _ if self.level == Level::O0 || is_temporary => u8::MAX,
            true => MOST_WITH_BOUND,
            _ if is_live_across_recursion => u8::MAX,
            // A shuffle takes one byte and a load takes three, so `-Os` accepts more shuffles.
            _ if self.level == Level::Os => MOST_VARIABLES + 1,
            _ => MOST_VARIABLES,
        };
        // Pushing a literal costs only one instruction, so it has the lowest priority.
        let gain = if self.loop_literals.contains_key(&representative) { 0.0 } else { gain };
        AllocationCandidate {
            representative,
            priority: if gain == 0.0 { 0.0 } else { gain / room },
            gain,
            is_temporary,
            most_variables,
            used_in_loops,
        }
    }

    /// Whether a use compares a value from outside a loop with a value that stays live in the loop.
    /// If both are on a stack, keep mode compares them without copying either.
    fn is_compared_as_loop_limit(&self, value: Value, used: &Use) -> bool {
        let Exit::Branch(test, _) = self.act[used.block].exit else { return false };
        // The use must be the operation that computes the branch's condition.
        if used.end != self.liveness.defined_at[test] {
            return false;
        }
        let [a, b] = self.operations[used.end].pattern.operands[..] else { return false };
        self.loop_of(value) != self.analyses.loops.around[used.block]
            && self.liveness.is_live(if a == value { b } else { a }, used.end)
    }

    /// Whether a live range that is used in these loops counts as a variable at a program point.
    pub(super) fn takes_room_at(&self, used_in_loops: &[LoopId], point: ProgramPoint) -> bool {
        self.analyses.loops.around[self.operations[point].block]
            .is_none_or(|around| used_in_loops.contains(&around))
    }
}
