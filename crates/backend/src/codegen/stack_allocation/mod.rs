//! Stack allocation: decides which values stay on the stacks and which are spilled to memory.
//!
//! This is the register allocation of a stack machine. Only the top few items are cheap to reach,
//! so they act as a few registers. The [`live_ranges`] get these places in order of priority
//! ([`candidates`]), as in Chow and Hennessy's priority-based colouring. The other live ranges get
//! [`spill_slots`]. Finally, [`repeated_copies`] looks for copies that many edges could share.
//!
//! ```text
//! B1(i): ...             INC2                       if `i` and `t1` are on a stack
//!     t1 = i + 1    =>
//!     goto B1(t1)        #03 LDZ2 INC2 #03 STZ2     if they are in a spill slot
//! ```

mod candidates;
mod live_ranges;
mod repeated_copies;
mod spill_slots;

use index_vec::IndexVec;

use super::Level;
use super::instruction::SpillSlotId;
use super::linearisation::{LinearCode, OperationKind, ProgramPoint};
use super::liveness::Liveness;
use super::loop_literals::LoopLiterals;
use super::stack_budget::CallConstraint;
use crate::ir::{Act, BlockId, CfgAnalyses, Literal, LoopId, Value};
use candidates::AllocationCandidate;
use live_ranges::LiveRanges;
pub use repeated_copies::RepeatedCopy;
pub use spill_slots::{SpillSlot, pack};

/// The most values of one act on both stacks together. Eight shorts are the 16 bytes that the
/// [stack budget](super::stack_budget) reserves for an act's own work.
pub const MOST_ITEMS: u32 = 8;
/// A live range with more program points than this is spilled without being examined. This
/// arbitrary bound keeps the time linear. A larger one would let longer live ranges stay on the
/// stacks.
const MOST_POINTS: usize = 1000;

/// The instructions of shuffles that a variable beyond the limit is assumed to cause at each program
/// point. So a long live range may still pass a crowded block that rarely runs. On the benchmarks, 1
/// and 9 both measured a little worse.
const CROWDING_COST: f32 = 3.0;

/// The scheduler's name for a value on the stacks: a number from 1 to 63. The members of a live
/// range have the same name. Values that are live at the same time have different names.
pub type ItemName = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueLocation {
    Stack(ItemName),
    SpillSlot(SpillSlotId),
    /// A literal is pushed again for each use.
    Literal(Literal),
    /// Nothing uses the value.
    None,
}

pub struct Allocation {
    pub of: IndexVec<Value, ValueLocation>,
    pub spill_slots: IndexVec<SpillSlotId, SpillSlot>,
    /// For each program point, a bit for each name that is in use there.
    pub names: Vec<u64>,
    /// The edges that should share one copy. If there are any, allocation runs again after the
    /// copies are hoisted.
    pub repeated_copies: Vec<RepeatedCopy>,
}

/// The room on the stacks that is already taken at one program point. It corresponds to register
/// pressure.
#[derive(Clone, Copy, Default)]
struct StackPressure {
    names: u64,
    items: u8,
    variables: u8,
    /// The bytes that are live across the operation before this point. Its result is not counted.
    waiting_bytes: u16,
}

pub struct Allocator<'a> {
    pub act: &'a Act,
    pub analyses: &'a CfgAnalyses,
    pub operations: &'a LinearCode,
    pub liveness: &'a Liveness,
    pub constraints: &'a [CallConstraint],
    pub loop_literals: &'a LoopLiterals,
    pub level: Level,
}

impl Allocator<'_> {
    pub fn run(&self) -> Allocation {
        let (act, liveness) = (self.act, self.liveness);
        let mut live_ranges = LiveRanges::new(act, self.analyses, liveness);
        live_ranges
            .coalesce(|argument, parameter| self.loop_of(argument) == self.loop_of(parameter));

        let mut in_memory = act.value_table(false);
        let location = |value: Value| {
            act.as_literal(value).map_or(ValueLocation::None, ValueLocation::Literal)
        };
        let mut of: IndexVec<Value, ValueLocation> = act.values.indices().map(location).collect();
        let (mut candidates, mut refused) = (Vec::new(), Vec::new());
        for representative in live_ranges
            .representatives()
            .filter(|&representative| self.needs_location(representative))
        {
            let members = &live_ranges.members[representative];
            let is_approximate = members.iter().any(|member| liveness.approximate.contains(member));
            if is_approximate || self.live_points(members).nth(MOST_POINTS).is_some() {
                refused.push(representative);
            } else {
                candidates.push(self.candidate(representative, &live_ranges));
            }
        }
        candidates.sort_by(|a, b| b.priority.total_cmp(&a.priority));
        let mut pressures = vec![StackPressure::default(); self.operations.all.len()];
        for candidate in candidates {
            let members = &live_ranges.members[candidate.representative];
            match self.try_allocate(&candidate, members, &mut pressures) {
                Some(name) => {
                    members.iter().for_each(|&member| of[member] = ValueLocation::Stack(name))
                }
                None => refused.push(candidate.representative),
            }
        }
        for representative in refused {
            match self.loop_literals.get(&representative) {
                Some(&literal) => of[representative] = ValueLocation::Literal(literal),
                None => live_ranges.members[representative]
                    .iter()
                    .for_each(|&member| in_memory[member] = true),
            }
        }

        // Spilled live ranges may also be coalesced across loop boundaries, which saves a copy from
        // one spill slot to another.
        live_ranges.coalesce(|argument, parameter| in_memory[argument] && in_memory[parameter]);
        let names = pressures.iter().map(|pressure| pressure.names).collect();
        let mut allocation =
            Allocation { of, spill_slots: IndexVec::new(), names, repeated_copies: Vec::new() };
        self.make_spill_slots(&live_ranges, &in_memory, &mut allocation);
        allocation.repeated_copies = self.repeated_copies(&live_ranges, &allocation);
        allocation
    }

    fn needs_location(&self, value: Value) -> bool {
        let definition = &self.operations[self.liveness.defined_at[value]];
        !self.liveness.intervals[value].is_empty()
            && !matches!(definition.kind, OperationKind::Prefetch { .. })
    }

    fn block_of(&self, value: Value) -> BlockId {
        self.operations[self.liveness.defined_at[value]].block
    }

    fn loop_of(&self, value: Value) -> Option<LoopId> {
        self.analyses.loops.around[self.block_of(value)]
    }

    /// Each program point at which a member is live, and whether the member is live across the
    /// operation before that point.
    fn live_points<'m>(
        &'m self,
        members: &'m [Value],
    ) -> impl Iterator<Item = (ProgramPoint, bool)> + 'm {
        members.iter().flat_map(move |&member| {
            let points = self.liveness.intervals[member].iter().cloned().flatten();
            points.map(move |point| (point, point != self.liveness.defined_at[member]))
        })
    }

    /// The weight of one instruction in a block: its frequency at `-O2`, and otherwise 1.
    fn weight(&self, block: BlockId) -> f32 {
        if self.level == Level::O2 { self.analyses.frequencies.block[block] } else { 1.0 }
    }

    /// If the stacks have room wherever a live range is live, reserves that room and returns a name
    /// for the live range.
    fn try_allocate(
        &self,
        candidate: &AllocationCandidate,
        members: &[Value],
        pressures: &mut [StackPressure],
    ) -> Option<ItemName> {
        let bytes = self.act.size(candidate.representative).bytes();
        let with_live_range = |pressure: StackPressure,
                               point: ProgramPoint,
                               is_live_across: bool| StackPressure {
            variables: pressure.variables
                + u8::from(
                    !candidate.is_temporary && self.takes_room_at(&candidate.used_in_loops, point),
                ),
            names: pressure.names,
            items: pressure.items + 1,
            waiting_bytes: pressure.waiting_bytes + if is_live_across { bytes } else { 0 },
        };
        let (mut taken, mut crowding): (u64, f32) = (1, 0.0);
        let fits = self.live_points(members).all(|(point, is_live_across)| {
            let pressure = with_live_range(pressures[point as usize], point, is_live_across);
            let allowance = self.constraints[point as usize].allowance;
            taken |= pressure.names;
            let excess = pressure.variables.saturating_sub(candidate.most_variables);
            crowding += f32::from(excess) * self.weight(self.operations[point].block);
            u32::from(pressure.items) <= MOST_ITEMS
                && crowding * CROWDING_COST <= candidate.gain.max(0.0)
                && allowance.is_none_or(|[working, returning]| {
                    pressure.waiting_bytes <= working + returning
                })
        });
        let name = (fits && taken != u64::MAX).then_some(taken.trailing_ones())?;
        for (point, is_live_across) in self.live_points(members) {
            pressures[point as usize] =
                with_live_range(pressures[point as usize], point, is_live_across);
            pressures[point as usize].names |= 1 << name;
        }
        Some(name as ItemName)
    }
}
