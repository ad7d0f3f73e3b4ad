//! Predication: a branch around a single opcode becomes a `JMP` by the branch's own flag. The flag
//! is 0 or 1, so the jump skips one byte or none. That saves two bytes, and runs only at `-Os`.
//!
//! ```text
//! GTH2 ?&end JMP2r &end     =>     GTH2 JMP JMP2r
//! ```

use ublc_uxn::Opcode;

use super::block_placement::opposite_test;
use super::instruction::MachineInstruction::{Op, Unless};
use super::instruction::{MachineBlock, MachineBlocks, Successor, Terminator};

pub fn run(blocks: &mut MachineBlocks) {
    for id in blocks.indices() {
        let Terminator::Branch([yes, no]) = blocks[id].terminator else { continue };
        let (skipped, onward) = if let Some(opcode) = detour(blocks, no, yes)
            && ends_with_comparison(&blocks[id])
        {
            (opcode, yes)
        } else if let Some(opcode) = detour(blocks, yes, no)
            && let Some(test) = opposite_test(&blocks[id])
        {
            let lines = blocks[id].lines.iter_mut().rev();
            lines.zip(test.into_iter().rev()).for_each(|(line, instruction)| line.0 = instruction);
            (opcode, no)
        } else {
            continue;
        };
        let block = &mut blocks[id];
        block.lines.push((Unless(skipped), block.span));
        block.terminator = Terminator::Jump(onward);
    }
}

/// The only opcode on one side of a branch, if that side then leaves the act or joins the `other`.
fn detour(blocks: &MachineBlocks, side: Successor, other: Successor) -> Option<Opcode> {
    match (&blocks[side.to].lines[..], &blocks[side.to].terminator) {
        (&[(Op(opcode), _)], Terminator::Leave) => Some(opcode),
        (&[(Op(opcode), _)], Terminator::Jump(next)) if next.to == other.to => Some(opcode),
        _ => None,
    }
}

fn ends_with_comparison(block: &MachineBlock) -> bool {
    const COMPARISONS: [Opcode; 4] = [Opcode::EQU, Opcode::NEQ, Opcode::LTH, Opcode::GTH];
    matches!(block.lines.last(), Some((Op(test), _)) if !test.is_return() && COMPARISONS.contains(&test.base()))
}
