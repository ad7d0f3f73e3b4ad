//! Block placement: orders an act's blocks so that the most frequent edges fall through, and need
//! no jump.
//!
//! Blocks are joined into chains along the most valuable edges first, as in Pettis and Hansen,
//! "Profile Guided Code Positioning". This moves a loop's test to the bottom of the loop.
//!
//! ```text
//! &test LDAk ?&body !&end               !&test
//! &body ... INC2 !&test         =>      &body ... INC2
//! &end                                  &test LDAk ?&body
//! ```

use ublc_uxn::Opcode;

use super::Level;
use super::chains::Chains;
use super::instruction::MachineInstruction::{Op, Push, Unless};
use super::instruction::{
    JUMP, MachineBlock, MachineBlockId, MachineBlocks, MachineInstruction, StackId, Terminator,
    sized,
};
use super::machine_blocks::predecessor_counts;
use crate::ir::Literal;

/// At `-Os` a fall-through is worth the bytes that it saves. The frequency only breaks
/// ties: with this arbitrary cap and the next divisor, it adds at most 0.1.
const SIZE_FREQUENCY_CAP: f32 = 100.0;
const SIZE_FREQUENCY_DIVISOR: f32 = 1000.0;
/// Just below 1, so that an invertible branch loses a tie to a block that has only one edge that
/// can fall through.
const INVERTIBLE_FACTOR: f32 = 0.99;
/// The most links of one act that `-Os` tries in first place. This arbitrary bound keeps the time
/// linear.
const MOST_TRIALS: usize = 32;

/// Returns the reachable blocks in order. Branches are inverted where that lets their second
/// successor fall through.
pub fn order(blocks: &mut MachineBlocks, level: Level) -> Vec<MachineBlockId> {
    let counts = predecessor_counts(blocks);
    let used: Vec<MachineBlockId> = blocks.indices().filter(|&id| counts[id] > 0).collect();
    if level == Level::O0 {
        return used;
    }

    let mut links: Vec<(f32, MachineBlockId, MachineBlockId)> = Vec::new();
    for &from in &used {
        // A predicated exit that does not fall through becomes a branch again, which replaces its
        // one-byte `JMP`.
        let is_predicated =
            matches!(blocks[from].lines.last(), Some(&(Unless(it), _)) if Op(it).leaves());
        let bytes_saved = (JUMP.bytes - u32::from(is_predicated)) as f32;
        let mut offer = |saved: f32, to: MachineBlockId| {
            let worth = if level == Level::Os {
                bytes_saved + saved.min(SIZE_FREQUENCY_CAP) / SIZE_FREQUENCY_DIVISOR
            } else {
                saved
            };
            links.push((worth, from, to));
        };
        match blocks[from].terminator {
            Terminator::Jump(successor) => offer(successor.frequency, successor.to),
            // This branch can be inverted, so either successor can fall through. If neither does,
            // the rarer one gets the extra jump.
            Terminator::Branch([yes, no]) if opposite_test(&blocks[from]).is_some() => {
                [yes, no].into_iter().for_each(|successor| {
                    offer(yes.frequency.min(no.frequency) * INVERTIBLE_FACTOR, successor.to)
                });
            }
            Terminator::Branch([_, no]) => offer(no.frequency, no.to),
            // The target of the last entry can stand in the place of that entry.
            Terminator::Table(ref entries) if level == Level::O2 => {
                entries.last().into_iter().for_each(|last| offer(last.frequency, last.to))
            }
            Terminator::Table(_) | Terminator::Leave => {}
        }
    }
    links.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut chains = chains_of(&links, blocks.len());
    if level == Level::Os {
        // The greedy choice can block two other links. So each link that it left out is tried in
        // first place.
        let mut trials = 0..MOST_TRIALS;
        for index in 0..links.len() {
            let (_, from, to) = links[index];
            if chains.ends_chain(from) && from != to && trials.next().is_some() {
                links[..=index].rotate_right(1);
                match chains_of(&links, blocks.len()) {
                    better if better.links > chains.links => chains = better,
                    _ => links[..=index].rotate_left(1),
                }
            }
        }
    }
    let order = chains.order(used);
    for (index, &id) in order.iter().enumerate() {
        orient_branch(&mut blocks[id], order.get(index + 1).copied());
    }
    order
}

/// Takes each link in turn, unless it conflicts with an earlier one.
fn chains_of(
    links: &[(f32, MachineBlockId, MachineBlockId)],
    blocks: usize,
) -> Chains<MachineBlockId> {
    let mut chains = Chains::new(blocks);
    links.iter().for_each(|&(_, from, to)| _ = chains.link(from, to));
    chains
}

/// Inverts a branch, if that costs nothing, so that it falls through to the `next` block. If
/// neither successor is next, the conditional jump goes to the likelier one.
pub fn orient_branch(block: &mut MachineBlock, next: Option<MachineBlockId>) {
    if let Terminator::Branch([yes, no]) = block.terminator
        && next != Some(no.to)
        && (next == Some(yes.to) || no.frequency > yes.frequency)
        && let Some(test) = opposite_test(block)
    {
        let start = block.lines.len() - test.len();
        block.lines[start..]
            .iter_mut()
            .zip(test)
            .for_each(|(line, instruction)| line.0 = instruction);
        block.terminator = Terminator::Branch([no, yes]);
    }
}

/// A replacement for a block's last instructions that gives the opposite result at the same cost.
pub fn opposite_test(block: &MachineBlock) -> Option<Vec<MachineInstruction>> {
    // A test on the return stack hands its flag to the working stack.
    let hand_over = Op(Opcode::STH.ret());
    let (stack, lines) = match block.lines.split_last()? {
        (last, before) if last.0 == hand_over => (StackId::Return, before),
        _ => (StackId::Working, &block.lines[..]),
    };
    let (&(Op(test), _), before) = lines.split_last()? else { return None };
    let test = Some(stack.opcode(test)).filter(|it| !it.is_return())?;
    let mut code = match (test.base(), before.last().map(|line| line.0)) {
        (Opcode::EQU | Opcode::NEQ, _) => vec![Op(Opcode(test.0 ^ Opcode::EQU.0 ^ Opcode::NEQ.0))],
        // `x < n` is false exactly when `x > n - 1`.
        (order @ (Opcode::LTH | Opcode::GTH), Some(Push(Literal::Number(bound), size, own)))
            if (test, own) == (sized(order, size), stack) =>
        {
            let (bound, order) = match order {
                Opcode::LTH => (bound.checked_sub(1)?, Opcode::GTH),
                _ => ((bound < size.mask()).then(|| bound + 1)?, Opcode::LTH),
            };
            vec![Push(Literal::Number(bound), size, stack), Op(sized(order, size))]
        }
        _ => return None,
    };
    code.iter_mut().for_each(|instruction| *instruction = instruction.on(stack));
    code.extend((stack == StackId::Return).then_some(hand_over));
    Some(code)
}
