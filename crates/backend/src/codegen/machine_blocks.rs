//! Builds machine basic blocks from the stack scheduler's output. It places the code of each edge,
//! splits critical edges that have code, and adds the prologue and the epilogue.
//!
//! ```text
//! B1: t1 = x > y                        GTHk ?&then    the block
//!     if t1 goto B2 else B3     =>      POP !&end      its edge to B3, which drops `y`
//! ```

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use ublc_source::Span;
use ublc_uxn::Opcode;

use super::Level;
use super::frames::Frame;
use super::instruction::{
    CodeLine, MachineBlock, MachineBlockId, MachineBlocks, MachineInstruction, Successor,
    Terminator,
};
use super::stacks::BlockCode;
use crate::ir::{Act, BlockId, CfgAnalyses, ENTRY, Exit, Linkage};

pub const FIRST: MachineBlockId = MachineBlockId::from_raw_unchecked(0);

/// Each IR block becomes the machine block with the same number. The blocks for split edges follow.
/// An edge drops nothing from the stacks if its target `ignores_stacks`, and ends the program.
pub fn build(
    act: &Act,
    analyses: &CfgAnalyses,
    mut scheduled: IndexVec<BlockId, BlockCode>,
    frame: &Frame,
    level: Level,
    ignores_stacks: impl Fn(BlockId) -> bool,
) -> MachineBlocks {
    let block_for = |(id, code): (BlockId, &mut BlockCode)| MachineBlock {
        name: act[id].name,
        frequency: analyses.frequencies.block[id],
        lines: std::mem::take(&mut code.lines),
        terminator: Terminator::Leave,
        span: act[id].span,
    };
    let mut blocks: MachineBlocks = scheduled.iter_mut_enumerated().map(block_for).collect();
    let prologue = frame.prologue().into_iter().map(|instruction| (instruction, act.span));
    blocks[FIRST].lines.splice(0..0, prologue);

    // The code that restores saved spill slots is long, so all returns share one copy of it.
    let exit_block = frame.saves_spill_slots().then(|| {
        let (name, span) = (act[ENTRY].name.part("return"), act.span);
        let lines = exit_code(frame, span).collect();
        blocks.push(MachineBlock {
            name,
            frequency: 1.0,
            lines,
            terminator: Terminator::Leave,
            span,
        })
    });

    for &block in &analyses.flow.order {
        let (id, exit, span) =
            (MachineBlockId::new(block.index()), &act[block].exit, act[block].span);
        let mut successors: Vec<Successor> = Vec::new();
        // A jump table often has the same edge several times. These edges share their code.
        let mut first_alike = FxHashMap::default();
        for (index, (edge, lines)) in
            exit.edges().iter().zip(scheduled[block].edges.drain(..)).enumerate()
        {
            let mut successor = Successor {
                to: MachineBlockId::new(edge.target.index()),
                frequency: analyses.frequencies.edge(block, index),
            };
            let lines = if ignores_stacks(edge.target) { Vec::new() } else { lines };
            let first = *first_alike.entry((edge.target, &edge.arguments)).or_insert(index);
            if first < index {
                successor.to = successors[first].to;
            } else if let Exit::Jump(_) = exit {
                blocks[id].lines.extend(lines);
            } else if !analyses.flow.is_join(edge.target) {
                blocks[successor.to].lines.splice(0..0, lines);
            } else if !lines.is_empty() {
                let name = act[block].name.part("edge");
                successor.to = blocks.push(MachineBlock {
                    name,
                    frequency: successor.frequency,
                    lines,
                    terminator: Terminator::Jump(successor),
                    span,
                });
            }
            successors.push(successor);
        }
        blocks[id].terminator = match exit {
            Exit::Jump(_) => Terminator::Jump(successors[0]),
            Exit::Branch(..) => Terminator::Branch([successors[0], successors[1]]),
            Exit::Table(..) => Terminator::Table(successors),
            Exit::Return(_) if let Some(to) = exit_block => {
                Terminator::Jump(Successor { to, frequency: blocks[id].frequency })
            }
            Exit::Return(_) if act.linkage != Linkage::Vector => {
                blocks[id].lines.extend(exit_code(frame, span));
                Terminator::Leave
            }
            // This call ends the program. A jump is shorter, but leaves its place out of a backtrace.
            Exit::Unreachable
                if level == Level::Os
                    && let Some((last, _)) = blocks[id].lines.last_mut()
                    && let MachineInstruction::Call(target) = *last =>
            {
                *last = MachineInstruction::TailCall(target);
                Terminator::Leave
            }
            Exit::Return(_) | Exit::Stop | Exit::Unreachable => {
                blocks[id].lines.push((MachineInstruction::Op(Opcode::BRK), span));
                Terminator::Leave
            }
        };
    }
    blocks
}

fn exit_code(frame: &Frame, span: Span) -> impl Iterator<Item = CodeLine> {
    frame.epilogue().into_iter().map(move |instruction| (instruction, span))
}

/// How many edges lead to each block. The first block counts one more, for the act's entry. An
/// unreachable block has a count of zero.
pub fn predecessor_counts(blocks: &MachineBlocks) -> IndexVec<MachineBlockId, u32> {
    let mut counts = index_vec![0; blocks.len()];
    let mut pending = vec![FIRST];
    while let Some(id) = pending.pop() {
        counts[id] += 1;
        if counts[id] == 1 {
            pending.extend(blocks[id].terminator.successors().iter().map(|successor| successor.to));
        }
    }
    counts
}
