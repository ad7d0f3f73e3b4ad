//! Tail merging, also called cross-jumping. If two blocks end with the same instructions and have
//! the same successors, one copy of those instructions is kept. This runs only at `-Os`.
//!
//! ```text
//! &a #01 ;x STA !&end                           &a #01 !&shared
//! &b #02 ;x STA &end                    =>      &b #02 &shared ;x STA &end
//! ```

use std::cmp::Reverse;
use std::mem::discriminant;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::instruction::{
    JUMP, MachineBlock, MachineBlockId, MachineBlocks, Successor, Terminator, bytes_of,
};
use super::jump_elimination;
use super::machine_blocks::{FIRST, predecessor_counts};

/// After a merge, the shortened blocks may again have equal tails. The number of rounds is an
/// arbitrary bound that keeps the time linear. More rounds could save a few more bytes.
const ROUNDS: usize = 4;
/// A block is compared with at most this many others. This arbitrary bound keeps the time linear.
const MOST_PARTNERS: usize = 8;

pub fn run(blocks: &mut MachineBlocks) {
    for _ in 0..ROUNDS {
        if !merge_pairs(blocks) {
            break;
        }
        jump_elimination::run(blocks);
    }
}

/// Merges the exits that are too short for [`run`], if they are whole blocks that only jumps lead
/// to. Those jumps can go to the end of another block at no cost. Returns whether any were merged.
pub fn share_short_exits(blocks: &mut MachineBlocks, order: &[MachineBlockId]) -> bool {
    let mut changed = false;
    let mut is_jumped_to = index_vec::index_vec![false; blocks.len()];
    for &[before, id] in order.array_windows() {
        is_jumped_to[id] = blocks[before].terminator.successors().iter().all(|it| it.to != id);
    }
    let exits = order.iter().copied().filter(|&id| blocks[id].terminator.successors().is_empty());
    let exits: Vec<MachineBlockId> = exits.collect();
    for (index, &id) in exits.iter().enumerate().filter(|&(_, &id)| is_jumped_to[id]) {
        let length = blocks[id].lines.len();
        let mut nearby =
            exits.iter().skip(index.saturating_sub(MOST_PARTNERS)).take(2 * MOST_PARTNERS);
        if let Some(&other) = nearby.find(|&&other| {
            other != id
                && [id, other].iter().all(|&it| blocks[it].terminator.successors().is_empty())
                && common_length(&blocks[id], &blocks[other]) == length
        }) && length > 0
        {
            merge(blocks, [id, other], length);
            changed = true;
        }
    }
    if changed {
        jump_elimination::skip_empty(blocks);
    }
    changed
}

/// Merges pairs of blocks, the longest tails first, and returns whether there were any.
fn merge_pairs(blocks: &mut MachineBlocks) -> bool {
    let counts = predecessor_counts(blocks);
    let mut alike: IndexMap<_, Vec<MachineBlockId>, FxBuildHasher> = IndexMap::default();
    for (id, block) in blocks.iter_enumerated().filter(|(id, _)| counts[*id] > 0) {
        let Some(&(last, _)) = block.lines.last() else { continue };
        let successors = Vec::from_iter(block.terminator.successors().iter().map(|it| it.to));
        alike.entry((discriminant(&block.terminator), successors, last)).or_default().push(id);
    }
    let mut pairs = Vec::new();
    for group in alike.values() {
        for (index, &second) in group.iter().enumerate() {
            for &first in group[..index].iter().rev().take(MOST_PARTNERS) {
                pairs.push((common_length(&blocks[first], &blocks[second]), [first, second]));
            }
        }
    }
    pairs.sort_by_key(|&(length, _)| Reverse(length));
    // A block's last instructions move when it is merged, and may move again with the shared tail.
    let mut moved_to: FxHashMap<MachineBlockId, MachineBlockId> = FxHashMap::default();
    for (length, mut pair) in pairs {
        for id in &mut pair {
            while let Some(&tail) = moved_to.get(id) {
                *id = tail;
            }
        }
        let lines = &blocks[pair[0]].lines;
        // Blocks that left the act need a new jump. Of two other blocks, at most one fell through,
        // so the jump was there already.
        let needs_jump = matches!(blocks[pair[0]].terminator, Terminator::Leave);
        if pair[0] != pair[1]
            && (!needs_jump || bytes_of(&lines[lines.len() - length..]) > JUMP.bytes)
        {
            let tail = merge(blocks, pair, length);
            moved_to.extend(pair.into_iter().filter(|&id| id != tail).map(|id| (id, tail)));
        }
    }
    !moved_to.is_empty()
}

fn common_length(first: &MachineBlock, second: &MachineBlock) -> usize {
    let pairs = first.lines.iter().rev().zip(second.lines.iter().rev());
    pairs.take_while(|(a, b)| a.0 == b.0).count()
}

/// Makes two blocks share their last instructions, and returns the block that has those.
fn merge(blocks: &mut MachineBlocks, pair: [MachineBlockId; 2], length: usize) -> MachineBlockId {
    // Nothing may jump to the first block, because the act's entry must stay in front.
    let whole = pair.into_iter().find(|&id| id != FIRST && blocks[id].lines.len() == length);
    let to = whole.unwrap_or_else(|| {
        let first = &blocks[pair[0]];
        let lines = first.lines[first.lines.len() - length..].to_vec();
        let (name, terminator, span) =
            (first.name.part("shared"), first.terminator.clone(), first.span);
        blocks.push(MachineBlock { name, frequency: 0.0, lines, terminator, span })
    });
    for id in pair.into_iter().filter(|&id| id != to) {
        let block = &mut blocks[id];
        let frequency = block.frequency;
        block.lines.truncate(block.lines.len() - length);
        block.terminator = Terminator::Jump(Successor { to, frequency });
        blocks[to].frequency += frequency;
    }
    to
}
