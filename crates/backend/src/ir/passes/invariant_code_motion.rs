//! Loop-invariant code motion: a value that is the same in every iteration is computed once, before
//! the loop.
//!
//! ```text
//!     goto B1(0)                      t1 = row * 48
//! B1(i):                     =>       t3 = t1 + &table
//!     t1 = row * 48                   goto B1(0)
//!     t2 = t1 + i + &table        B1(i):
//!                                     t2 = i + t3
//! ```
//!
//! No operation or load can trap on Uxn. So it is safe to run one even if the loop would have
//! skipped it. A call of a pure act is hoisted only if the loop is sure to make it, because with other
//! arguments the act might take very long, or index outside its own arrays.
//!
//! `ublc show cfg --after hoist` shows the result.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use crate::ir::{Act, AddressedObject, Binary, BlockId, Instruction, IrOp, LoopId, Loops};
use crate::ir::{CfgAnalyses, Effects, MemorySet, SlotId, Statics, Value};

/// A marker in the table of use counts, for a sum that `regroup` has made dead.
const TAKEN_APART: u32 = u32::MAX;
/// Code is hoisted from a block that runs this often for each entry of the loop. At 1, hoisting
/// would save nothing. The heuristic margin pays for keeping the value.
const LEAST_RUNS_PER_ENTRY: f32 = 1.5;

/// What a loop may write, in its inner loops too.
#[derive(Clone, Default)]
struct Writes {
    memory: MemorySet,
    slots: FxHashSet<SlotId>,
    has_calls: bool,
    /// Whether a call or a check in the loop may end the program, or never return.
    may_stop: bool,
}

impl Writes {
    /// Whether they may change what a load reads from within an object, or through a pointer.
    fn may_change(&self, within: Option<AddressedObject>, act: &Act, statics: &Statics) -> bool {
        self.memory.meets(within, act, statics)
            || match within {
                Some(AddressedObject::Slot(slot)) => self.slots.contains(&slot),
                Some(_) => false,
                None => !self.slots.is_empty(),
            }
    }

    /// The same for what a call reads. It can reach a local only through a pointer.
    fn may_change_any(&self, reads: &MemorySet, act: &Act, statics: &Statics) -> bool {
        self.memory.overlaps(reads, act, statics) || reads.has_escaped() && !self.slots.is_empty()
    }
}

/// When an instruction runs, in the iterations of its loop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Runs {
    /// At the start of each, before anything that can be observed.
    First,
    /// In each, even the last.
    Always,
    Sometimes,
}

struct Hoister<'a> {
    act: &'a mut Act,
    loops: &'a Loops,
    id: LoopId,
    preheader: BlockId,
    defined_in: IndexVec<Value, BlockId>,
    uses: IndexVec<Value, u32>,
}

/// If the act `is_recursive`, loops that contain calls are skipped, because a hoisted value would
/// need a frame.
pub fn run(act: &mut Act, statics: &Statics, analyses: &CfgAnalyses, is_recursive: bool) {
    let CfgAnalyses { loops, dominators, frequencies, .. } = analyses;
    let mut writes: IndexVec<LoopId, Writes> =
        loops.all.iter().map(|_| Writes::default()).collect();
    let (defined_in, uses) = (act.defining_blocks(), act.use_counts());
    let mut hoister =
        Hoister { act, loops, id: LoopId::new(0), preheader: BlockId::new(0), defined_in, uses };
    let last_blocks = last_blocks(hoister.act, analyses);
    for (id, current) in loops.all.iter_enumerated() {
        let mut written = std::mem::take(&mut writes[id]);
        for &value in current.blocks.iter().flat_map(|&block| &hoister.act[block].body) {
            let op = hoister.act[value].op;
            written.has_calls |= op.is_call() || matches!(op, IrOp::Assembly(_));
            written.may_stop |= matches!(op, IrOp::Probe(_))
                || Effects::of(op, statics).may_diverge
                || op.is_call() && Effects::of(op, statics).is_observable;
            match op {
                IrOp::Store(Some(AddressedObject::Slot(slot))) => _ = written.slots.insert(slot),
                IrOp::Store(within) => written.memory.add(within, statics),
                _ => written.memory.extend(&Effects::of(op, statics).writes),
            }
        }
        let preheader = dominators.parent[current.header];
        (hoister.id, hoister.preheader) = (id, preheader);
        for &block in current.blocks.iter().filter(|_| !(is_recursive && written.has_calls)) {
            // Hoisting from a block that rarely runs would make the code slower.
            if frequencies.block[block] >= LEAST_RUNS_PER_ENTRY * frequencies.block[preheader] {
                let is_sure = !written.may_stop
                    && last_blocks[id].is_some_and(|last| dominators.dominates(block, last));
                let later = if is_sure { Runs::Always } else { Runs::Sometimes };
                let runs = [if block == current.header { Runs::First } else { later }, later];
                hoister.hoist_from(block, runs, &written, statics);
            }
        }
        // Remove the sums that `regroup` made dead, so that they do not count as uses of their
        // terms.
        for &block in &current.blocks {
            let Hoister { act, uses, .. } = &mut hoister;
            act.blocks[block].body.retain(|&value| uses[value] != TAKEN_APART);
        }
        if let Some(parent) = current.parent {
            writes[parent].memory.extend(&written.memory);
            writes[parent].slots.extend(written.slots);
            writes[parent].has_calls |= written.has_calls;
            writes[parent].may_stop |= written.may_stop;
        }
    }
}

/// For each loop, the last block that every iteration passes: the nearest common dominator of the
/// blocks that leave the loop or repeat it.
fn last_blocks(act: &Act, analyses: &CfgAnalyses) -> IndexVec<LoopId, Option<BlockId>> {
    let CfgAnalyses { flow, loops, dominators, .. } = analyses;
    let mut last: IndexVec<LoopId, Option<BlockId>> = loops.all.iter().map(|_| None).collect();
    for &block in &flow.order {
        for edge in act[block].exit.edges() {
            let left = loops.enclosing(block).take_while(|&id| !loops.contains(id, edge.target));
            let repeated = loops.headed_by(edge.target).filter(|&id| loops.contains(id, block));
            for id in left.chain(repeated) {
                let common = last[id].get_or_insert(block);
                while !dominators.dominates(*common, block) {
                    *common = dominators.parent[*common];
                }
            }
        }
    }
    last
}

impl Hoister<'_> {
    fn is_invariant(&self, value: Value) -> bool {
        self.act.is_literal(value) || !self.loops.contains(self.id, self.defined_in[value])
    }

    /// The block's first instruction runs as `runs` says, and any after a side effect as `later` says.
    fn hoist_from(
        &mut self,
        block: BlockId,
        [mut runs, later]: [Runs; 2],
        written: &Writes,
        statics: &Statics,
    ) {
        let body = std::mem::take(&mut self.act[block].body);
        let mut is_invariant = false;
        for value in body {
            self.regroup(block, value);
            let Instruction { op, ref operands, .. } = self.act[value];
            let effects = Effects::of(op, statics);
            let can_move = match op {
                IrOp::Load(within) => !written.may_change(within, self.act, statics),
                // It goes wherever the instruction before it went.
                IrOp::SecondResult => is_invariant,
                IrOp::Call(_) | IrOp::Service(_) => {
                    (runs == Runs::First && effects.is_pure()
                        || runs == Runs::Always && effects.is_harmless())
                        && !written.may_change_any(&effects.reads, self.act, statics)
                }
                _ => op.is_pure(),
            };
            is_invariant = can_move && operands.iter().all(|&it| self.is_invariant(it));
            if runs == Runs::First
                && !is_invariant
                && (effects.is_observable || effects.may_diverge)
            {
                runs = later;
            }
            self.act[value].is_speculative |= is_invariant;
            self.place(value, if is_invariant { self.preheader } else { block });
        }
    }

    fn place(&mut self, value: Value, block: BlockId) {
        self.defined_in.resize(self.act.values.len(), block);
        self.uses.resize(self.act.values.len(), 1);
        self.defined_in[value] = block;
        self.act[block].body.push(value);
    }

    /// The changing and the invariant term of a sum that has one use.
    fn mixed_sum(&self, value: Value) -> Option<(Value, Value)> {
        let (Binary::Add, a, b) = self.act.as_binary(value)? else { return None };
        match (self.is_invariant(a), self.is_invariant(b)) {
            _ if self.uses[value] != 1 => None,
            (false, true) => Some((a, b)),
            (true, false) => Some((b, a)),
            _ => None,
        }
    }

    /// Reassociates a sum, so that its invariant terms form its right operand.
    fn regroup(&mut self, block: BlockId, value: Value) {
        let Some((Binary::Add, a, b)) = self.act.as_binary(value) else { return };
        let (span, preheader) = (self.act[value].span, self.preheader);
        let terms = [a, b].map(|operand| match self.mixed_sum(operand) {
            _ if self.is_invariant(operand) => (None, Some(operand)),
            Some((changing, invariant)) => (Some(changing), Some(invariant)),
            None => (Some(operand), None),
        });
        let mut sum = |x: Option<Value>, y: Option<Value>, block: BlockId| match (x, y) {
            (Some(x), Some(y)) => {
                let sum = self.act.create_binary(Binary::Add, x, y, span);
                self.place(sum, block);
                Some(sum)
            }
            _ => x.or(y),
        };
        let count = terms.iter().map(|(x, y)| x.iter().count() + y.iter().count()).sum::<usize>();
        if count > 2 {
            let changing = sum(terms[0].0, terms[1].0, block);
            let invariant = sum(terms[0].1, terms[1].1, preheader);
            for (operand, term) in [a, b].into_iter().zip(terms) {
                if let (Some(_), Some(_)) = term {
                    self.uses[operand] = TAKEN_APART;
                }
            }
            self.act[value].operands = changing.into_iter().chain(invariant).collect();
        }
    }
}
