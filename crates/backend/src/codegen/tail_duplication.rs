//! Tail duplication: replaces a jump to a short block with a copy of that block, if this usually
//! saves a jump. For example, each arm of an `if` at the end of a loop gets its own copy of the
//! loop's test.
//!
//! ```text
//! &then ... !&next                              &then ... INC2 NEQ2k ?&loop !&end
//! &next INC2 NEQ2k ?&loop &end          =>      &next INC2 NEQ2k ?&loop &end
//! ```
//!
//! In the same way, each arm of an interpreter's loop gets its own copy of the jump table. That is
//! known as threaded code.

use index_vec::{IndexVec, index_vec};

use super::block_placement::{opposite_test, orient_branch};
use super::instruction::{
    JUMP, MachineBlock, MachineBlockId, MachineBlocks, Successor, Terminator,
};

use super::{Level, peephole};
use crate::ir::Statics;

/// The most bytes that are copied for each jump that is saved at run time. This is a heuristic: a
/// larger value gives a faster but larger program.
const BYTES_PER_RUN: f32 = 1.0;
/// The largest block that is copied. This heuristic bounds the growth in very frequent code.
const MOST_BYTES: u32 = 16;
/// The frequency estimates give all loops the same few iterations. A loop around a jump table is
/// usually an interpreter, which runs far longer, so its runs count this many times. This heuristic
/// was measured: 16 gave two small interpreters no copies, and 256 added only bytes.
const DISPATCH_FACTOR: f32 = 64.0;
/// The most entries of a jump table that is copied. Every arm may get a copy, so the growth is
/// quadratic, and this heuristic keeps it near 500 bytes.
const MOST_ENTRIES: usize = 10;
/// The most blocks in a tail. This arbitrary bound keeps the time linear.
const MOST_BLOCKS: usize = 3;

/// `frequency` is that of the act.
pub fn run(
    blocks: &mut MachineBlocks,
    order: &mut Vec<MachineBlockId>,
    statics: &Statics,
    frequency: f32,
) {
    let placed = std::mem::take(order);
    let mut after: IndexVec<MachineBlockId, _> = index_vec![None; blocks.len()];
    placed.windows(2).for_each(|pair| after[pair[0]] = Some(pair[1]));
    for id in placed {
        let next = after[id];
        order.push(id);
        if let Terminator::Jump(successor) = blocks[id].terminator
            && successor.to != id
            && let Some(tail) = tail_to_copy(blocks, &after, successor, next, frequency)
        {
            blocks[id].lines.extend(tail.lines);
            (blocks[id].terminator, blocks[id].span) = (tail.terminator, tail.span);
            peephole::run(&mut blocks[id], statics, Level::O2);
            orient_branch(&mut blocks[id], next);
        }
        // A branch that cannot fall through has a jump after it.
        if let Terminator::Branch([_, no]) = blocks[id].terminator
            && let Some(mut tail) = tail_to_copy(blocks, &after, no, next, frequency)
        {
            orient_branch(&mut tail, next);
            let copy = blocks.push(tail);
            after.push(next);
            after[id] = Some(copy);
            blocks[id].terminator.successors_mut()[1].to = copy;
            order.push(copy);
        }
    }
}

/// The code that should take the place of a jump that stands before the `next` block, if any. The
/// tail is the jump's target, with the blocks that the target falls into.
fn tail_to_copy(
    blocks: &MachineBlocks,
    after: &IndexVec<MachineBlockId, Option<MachineBlockId>>,
    jump: Successor,
    next: Option<MachineBlockId>,
    frequency: f32,
) -> Option<MachineBlock> {
    if next == Some(jump.to) {
        return None;
    }
    let falls_into = |&id: &MachineBlockId| match blocks[id].terminator {
        Terminator::Jump(successor) => after[id].filter(|&it| it == successor.to),
        _ => None,
    };
    let chain = || std::iter::successors(Some(jump.to), falls_into).take(MOST_BLOCKS);
    let bytes = chain().map(|id| blocks[id].bytes_to_copy(MOST_BYTES)).sum::<Option<u32>>()?;
    let last_id = chain().last()?;
    let last = &blocks[last_id];
    // The jumps that each run of the copy saves, and the bytes of its terminator.
    let (saved, more_bytes) = match last.terminator {
        Terminator::Jump(_) if falls_into(&last_id).is_some() => return None,
        Terminator::Jump(_) | Terminator::Leave => (1.0, JUMP.bytes),
        Terminator::Table(ref entries) if entries.len() > MOST_ENTRIES => return None,
        Terminator::Table(ref entries) => {
            // A block that runs more often than its act is in a loop.
            let saved = if last.frequency > 1.0 { DISPATCH_FACTOR } else { 1.0 };
            (saved, JUMP.bytes * entries.len() as u32)
        }
        Terminator::Branch([yes, no]) => {
            let can_invert = opposite_test(last).is_some();
            let taken = yes.frequency / (yes.frequency + no.frequency);
            let saved = match next {
                Some(next) if next == no.to || next == yes.to && can_invert => 1.0,
                _ if can_invert => taken.max(1.0 - taken),
                _ => taken,
            };
            (saved, JUMP.bytes)
        }
    };
    let runs = frequency * jump.frequency * saved;
    let is_worth = bytes <= MOST_BYTES && (bytes + more_bytes) as f32 <= runs * BYTES_PER_RUN;
    // A copy must save a jump in at least half of its runs.
    (blocks[jump.to].is_short_exit() || saved >= 0.5 && is_worth).then(|| MachineBlock {
        name: blocks[jump.to].name,
        frequency: jump.frequency,
        lines: chain().flat_map(|id| blocks[id].lines.iter().copied()).collect(),
        terminator: last.terminator.clone(),
        span: last.span,
    })
}
