//! Jump elimination on machine blocks. It removes a jump to an empty block, to a block with no
//! other predecessor, or to an exit that is no longer than the jump. The IR passes cannot do this,
//! because they do not know which blocks and edges will have code.
//!
//! ```text
//! &then ... !&end     =>     &then ... INC JMP2r
//! &end INC JMP2r             &end INC JMP2r
//! ```

use index_vec::{IndexVec, index_vec};

use super::instruction::{MachineBlockId, MachineBlocks, Successor, Terminator};
use super::machine_blocks::predecessor_counts;

pub fn run(blocks: &mut MachineBlocks) {
    skip_empty(blocks);
    let mut counts = predecessor_counts(blocks);
    for id in blocks.indices() {
        while let Terminator::Jump(Successor { to, .. }) = blocks[id].terminator
            && counts[id] > 0
            && to != id
        {
            let lines = match counts[to] {
                1 => std::mem::take(&mut blocks[to].lines),
                _ if blocks[to].is_short_exit() => blocks[to].lines.clone(),
                _ => break,
            };
            counts[to] -= 1;
            blocks[id].lines.extend(lines);
            (blocks[id].terminator, blocks[id].span) =
                (blocks[to].terminator.clone(), blocks[to].span);
        }
    }
}

/// Redirects each edge past the blocks that only jump.
pub fn skip_empty(blocks: &mut MachineBlocks) {
    let mut goal: IndexVec<MachineBlockId, Option<MachineBlockId>> = index_vec![None; blocks.len()];
    for start in blocks.indices() {
        let (mut at, mut passed) = (start, Vec::new());
        // A block is marked as its own goal when it is visited, so that the walk ends in an empty
        // loop.
        while goal[at].is_none() {
            goal[at] = Some(at);
            passed.push(at);
            if let (Terminator::Jump(successor), []) =
                (&blocks[at].terminator, &blocks[at].lines[..])
            {
                at = successor.to;
            }
        }
        passed.into_iter().for_each(|id| goal[id] = goal[at]);
    }
    for successor in blocks.iter_mut().flat_map(|block| block.terminator.successors_mut()) {
        successor.to = goal[successor.to].unwrap_or(successor.to);
    }
}
