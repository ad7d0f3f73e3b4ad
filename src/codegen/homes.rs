//! Decides which values stay on the stacks and which go to cells in memory.
//!
//! This is the register allocation of a stack machine. Only the top few items are cheap to reach,
//! so they act as a few registers. Webs get them in order of what they gain for the room that they
//! take, as in Chow and Hennessy's priority-based colouring.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use index_vec::IndexVec;
use smallvec::SmallVec;

use super::Level;
use super::bounds::Held;
use super::budget::Allowance;
use super::instruction::CellId;
use super::liveness::{Liveness, Use};
use super::steps::{Action, Position, Steps};
use super::webs::Webs;
use crate::ir::{Act, BlockId, Exit, Literal, LoopId, Op, Shape, Size, Value};

/// The most of an act's values that lie on both stacks together.
pub const MOST_ITEMS: u32 = 8;
/// The most values in use, besides the temporaries of an expression.
const MOST_VARIABLES: u8 = 4;
/// The most at which a literal bound is still worth a place among them.
const MOST_WITH_BOUND: u8 = 3;
/// A web that is live for longer goes to memory unexamined, which keeps the work linear.
const MOST_GAPS: usize = 1000;
/// A use counts for this many of the loops around it, for the same reason.
const MOST_LOOPS: usize = 8;

/// What the scheduler calls a value on the stacks: a number from 1 to 63. The members of a web have
/// one name, and values that are live at once have different ones.
pub type Name = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Stack(Name),
    Cell(CellId),
    /// A literal is pushed afresh for each use.
    Literal(Literal),
    /// Nothing uses the value.
    None,
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub size: Size,
    /// From its first store to its last load. Other cells may have its bytes before and after.
    pub lifetime: RangeInclusive<Position>,
    /// Whether it must keep its value while the act runs again, so that each call needs its own.
    pub is_per_call: bool,
    /// Its loads and stores: at `-O2` those that one call is guessed to run, and else those written.
    pub accesses: f32,
}

/// What a step's call means for the values that wait for it.
#[derive(Clone, Copy, Default)]
pub struct Wait {
    pub allowance: Option<Allowance>,
    pub may_reenter: bool,
}

pub struct Homes {
    pub of: IndexVec<Value, Home>,
    pub cells: IndexVec<CellId, Cell>,
    /// For each gap, a bit for each name that is in use there.
    pub names: Vec<u64>,
}

/// What the values that were given the stacks so far take in one gap.
#[derive(Clone, Copy, Default)]
struct Load {
    names: u64,
    items: u8,
    variables: u8,
    /// Without the result of the step before the gap.
    waiting_bytes: u16,
}

/// A web that could stay on the stacks.
struct Candidate {
    leader: Value,
    priority: f32,
    is_temporary: bool,
    /// The most that there may be wherever it is live, with it counted in.
    most_variables: u8,
    /// The loops in which it is used. In another, it lies under the loop's own values, in no one's way.
    busy_in: SmallVec<[LoopId; 2]>,
}

pub struct Allocator<'a> {
    pub act: &'a Act,
    pub shape: &'a Shape,
    pub steps: &'a Steps,
    pub liveness: &'a Liveness,
    pub waits: &'a [Wait],
    pub held: &'a Held,
    pub level: Level,
}

impl Allocator<'_> {
    pub fn run(&self) -> Homes {
        let (act, liveness) = (self.act, self.liveness);
        let mut webs = Webs::new(act, self.shape, liveness);
        let loop_of = |value: Value| self.shape.loops.around[self.block_of(value)];
        webs.join(|argument, parameter| loop_of(argument) == loop_of(parameter));

        let mut in_memory = act.value_table(false);
        let home = |value: Value| act.as_literal(value).map_or(Home::None, Home::Literal);
        let mut of: IndexVec<Value, Home> = act.values.indices().map(home).collect();
        let (mut candidates, mut refused) = (Vec::new(), Vec::new());
        for leader in act
            .values
            .indices()
            .filter(|&value| self.needs_home(value) && webs.leader[value] == value)
        {
            let members = &webs.members[leader];
            let is_vague = members.iter().any(|member| liveness.vague.contains(member));
            if is_vague || self.gaps(members).nth(MOST_GAPS).is_some() {
                refused.push(leader);
            } else {
                candidates.push(self.candidate(leader, &webs));
            }
        }
        candidates.sort_by(|a, b| b.priority.total_cmp(&a.priority));
        let mut loads = vec![Load::default(); self.steps.all.len()];
        for candidate in candidates {
            let members = &webs.members[candidate.leader];
            match self.take_room(&candidate, members, &mut loads) {
                Some(name) => members.iter().for_each(|&member| of[member] = Home::Stack(name)),
                None => refused.push(candidate.leader),
            }
        }
        for leader in refused {
            match self.held.get(&leader) {
                Some(&literal) => of[leader] = Home::Literal(literal),
                None => webs.members[leader].iter().for_each(|&member| in_memory[member] = true),
            }
        }

        webs.join(|argument, parameter| in_memory[argument] && in_memory[parameter]);
        let names = loads.iter().map(|load| load.names).collect();
        let mut homes = Homes { of, cells: IndexVec::new(), names };
        self.make_cells(&webs, &in_memory, &mut homes);
        homes
    }

    fn needs_home(&self, value: Value) -> bool {
        let definition = &self.steps[self.liveness.defined_at[value]];
        !self.liveness.gaps[value].is_empty()
            && !matches!(definition.action, Action::Prepare { .. })
    }

    fn block_of(&self, value: Value) -> BlockId {
        self.steps[self.liveness.defined_at[value]].block
    }

    /// Each gap in which a member is live, and whether it was live before the step as well.
    fn gaps<'m>(&'m self, members: &'m [Value]) -> impl Iterator<Item = (Position, bool)> + 'm {
        members.iter().flat_map(move |&member| {
            let gaps = self.liveness.gaps[member].iter().cloned().flatten();
            gaps.map(move |gap| (gap, gap != self.liveness.defined_at[member]))
        })
    }

    fn weight(&self, frequency: f32) -> f32 {
        if self.level == Level::O2 { frequency } else { 1.0 }
    }

    fn is_busy(&self, busy_in: &[LoopId], gap: Position) -> bool {
        self.shape.loops.around[self.steps[gap].block]
            .is_none_or(|around| busy_in.contains(&around))
    }

    fn candidate(&self, leader: Value, webs: &Webs) -> Candidate {
        let (members, frequencies) = (&webs.members[leader], &self.shape.frequencies);
        let weight_of = |block: BlockId| self.weight(frequencies.block[block]);
        // A store takes two instructions. A load takes two as well, where a copy would take one.
        let (mut gain, mut hottest_load) = (0.0, 0.0_f32);
        let mut busy_in = SmallVec::new();
        let mut note_block = |block: BlockId| {
            for around in self.shape.loops.enclosing(block).take(MOST_LOOPS) {
                if busy_in.contains(&around) {
                    break;
                }
                busy_in.push(around);
            }
        };
        for &member in members {
            note_block(self.block_of(member));
            let stores = if self.act[member].op == Op::Parameter { 0.5 } else { 2.5 };
            gain += stores * weight_of(self.block_of(member));
            for used in &self.liveness.uses[member] {
                note_block(used.block);
                if used.passed.is_none_or(|(_, parameter)| webs.leader[parameter] != leader) {
                    gain += weight_of(used.block);
                    hottest_load = hottest_load.max(weight_of(used.block));
                }
                if self.is_bound(member, used) {
                    gain += weight_of(used.block);
                }
            }
        }
        // In memory it would need a frame, which costs more than any shuffle.
        let is_per_call =
            self.gaps(members).any(|(gap, waits)| waits && self.waits[gap as usize].may_reenter);
        if is_per_call {
            gain *= 10.0;
        } else if self.level == Level::O2 {
            // One load can be the `LIT` that holds the cell, though not always the hottest.
            gain -= 0.75 * hottest_load;
        }
        let busy = self.gaps(members).filter(|&(gap, _)| self.is_busy(&busy_in, gap));
        let room: f32 = busy.map(|(gap, _)| weight_of(self.steps[gap].block)).sum();
        let home = self.block_of(leader);
        let is_temporary = members.len() == 1
            && self.act[leader].op != Op::Parameter
            && matches!(
                self.liveness.uses[leader][..],
                [used] if used.block == home && used.passed.is_none()
            );
        let most_variables = match self.held.contains_key(&leader) {
            _ if self.level == Level::O0 || is_temporary => u8::MAX,
            true => MOST_WITH_BOUND,
            _ if is_per_call => u8::MAX,
            // A shuffle takes one byte, and a load three.
            _ if self.level == Level::Os => MOST_VARIABLES + 1,
            _ => MOST_VARIABLES,
        };
        // A literal is nearly as cheap, so it takes only the room that is left.
        let priority = if self.held.contains_key(&leader) { 0.0 } else { gain / room };
        Candidate { leader, priority, is_temporary, most_variables, busy_in }
    }

    /// Whether a use compares a value from outside a loop with one that goes round it. If both lie
    /// on a stack, keep mode needs no copy of either.
    fn is_bound(&self, value: Value, used: &Use) -> bool {
        let around = |value: Value| self.shape.loops.around[self.block_of(value)];
        let Exit::Branch(test, _) = self.act[used.block].exit else { return false };
        let step = &self.steps[used.end.min(self.liveness.defined_at[test])];
        let [a, b] = step.pattern.operands[..] else { return false };
        used.end == self.liveness.defined_at[test]
            && around(value) != self.shape.loops.around[used.block]
            && self.liveness.is_live(if a == value { b } else { a }, used.end)
    }

    /// Counts a web in, and names it, if there is room for it wherever it is live.
    fn take_room(
        &self,
        candidate: &Candidate,
        members: &[Value],
        loads: &mut [Load],
    ) -> Option<Name> {
        let bytes = self.act.size(candidate.leader).bytes();
        let with_web = |load: Load, gap: Position, waits: bool| Load {
            variables: load.variables
                + u8::from(!candidate.is_temporary && self.is_busy(&candidate.busy_in, gap)),
            names: load.names,
            items: load.items + 1,
            waiting_bytes: load.waiting_bytes + if waits { bytes } else { 0 },
        };
        let mut taken: u64 = 1;
        let fits = self.gaps(members).all(|(gap, waits)| {
            let load = with_web(loads[gap as usize], gap, waits);
            let allowance = self.waits[gap as usize].allowance;
            taken |= load.names;
            u32::from(load.items) <= MOST_ITEMS
                && load.variables <= candidate.most_variables
                && allowance
                    .is_none_or(|[working, returning]| load.waiting_bytes <= working + returning)
        });
        let name = (fits && taken != u64::MAX).then_some(taken.trailing_ones())?;
        for (gap, waits) in self.gaps(members) {
            loads[gap as usize] = with_web(loads[gap as usize], gap, waits);
            loads[gap as usize].names |= 1 << name;
        }
        Some(name as Name)
    }

    fn make_cells(&self, webs: &Webs, in_memory: &IndexVec<Value, bool>, homes: &mut Homes) {
        let (act, liveness) = (self.act, self.liveness);
        let reentries: Vec<Position> =
            (0..).zip(self.waits).filter(|(_, wait)| wait.may_reenter).map(|(at, _)| at).collect();
        // A recursion that ends makes about one call for each call, whatever its loops suggest.
        let weight_of = |block: BlockId| self.weight(self.shape.frequencies.block[block]);
        let calls: f32 = reentries.iter().map(|&at| weight_of(self.steps[at].block)).sum();
        let scale = if self.level == Level::O2 { 1.0 / calls.max(1.0) } else { 1.0 };
        for leader in
            act.values.indices().filter(|&value| in_memory[value] && webs.leader[value] == value)
        {
            let (mut first, mut last, mut is_per_call) = (Position::MAX, 0, false);
            let mut accesses = 0.0;
            for &member in &webs.members[leader] {
                homes.of[member] = Home::Cell(homes.cells.next_idx());
                let is_load =
                    |used: &&Use| used.passed.is_none_or(|it| webs.leader[it.1] != leader);
                let loads = liveness.uses[member].iter().filter(is_load).map(|used| used.block);
                accesses +=
                    scale * loads.chain([self.block_of(member)]).map(weight_of).sum::<f32>();
                for run in &liveness.gaps[member] {
                    (first, last) = (first.min(run.start), last.max(run.end));
                    let from = run.start + Position::from(run.start == liveness.defined_at[member]);
                    let next_reentry = reentries.get(reentries.partition_point(|&at| at < from));
                    is_per_call |= next_reentry.is_some_and(|&at| at < run.end);
                }
                // A parameter is stored by the edges that lead to its block.
                let edges = self.shape.flow.predecessors(self.block_of(member));
                for from in edges.filter(|_| act[member].op == Op::Parameter) {
                    let exit = self.steps.of_block[from].end - 1;
                    (first, last) = (first.min(exit), last.max(exit));
                }
            }
            let (size, lifetime) = (act.size(leader), first..=last);
            homes.cells.push(Cell { size, lifetime, is_per_call, accesses });
        }
    }
}

/// Gives the chosen cells offsets, so that two share bytes only if their lifetimes lie apart, by
/// a linear scan. Also returns the bytes that they take together.
pub fn pack(
    cells: &IndexVec<CellId, Cell>,
    is_chosen: impl Fn(CellId) -> bool,
) -> (Vec<(CellId, usize)>, usize) {
    let mut chosen: Vec<CellId> = cells.indices().filter(|&id| is_chosen(id)).collect();
    chosen.sort_by_key(|&id| *cells[id].lifetime.start());
    // For each size, the offsets that were given out, the first to fall free on top.
    let mut given: [BinaryHeap<Reverse<(Position, usize)>>; 2] = Default::default();
    let mut total = 0;
    let place = |id: CellId| {
        let (cell, heap) = (&cells[id], &mut given[cells[id].size as usize]);
        let offset = match heap.peek() {
            Some(&Reverse((end, offset))) if end < *cell.lifetime.start() => {
                heap.pop();
                offset
            }
            _ => {
                total += usize::from(cell.size.bytes());
                total - usize::from(cell.size.bytes())
            }
        };
        heap.push(Reverse((*cell.lifetime.end(), offset)));
        (id, offset)
    };
    (chosen.into_iter().map(place).collect(), total)
}
