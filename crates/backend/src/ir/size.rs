//! Estimates the bytes of code that instructions will take, for the passes that copy code.

use super::{Act, BlockId, Exit, IrOp, Statics, Value};

/// A jump, a branch or a call: an opcode and a 16-bit offset.
pub const JUMP_BYTES: usize = 3;

/// Each instruction is an opcode, after the push of each literal operand. A value that is used again
/// needs about one shuffle to copy it and one to reach it.
pub fn estimated_bytes(
    act: &Act,
    blocks: impl Iterator<Item = BlockId>,
    statics: &Statics,
) -> usize {
    let pushed = |value: Value| match act.is_literal(value) {
        true => 1 + usize::from(act.size(value).bytes()),
        false => usize::from(act[value].op == IrOp::Parameter),
    };
    let instruction = |&value: &Value| {
        let own = match act[value].op {
            // A checked program copies the same code, so that its stacks are as deep.
            IrOp::Probe(_) => return 0,
            IrOp::Assembly(id) => 3 * statics.assemblies[id].words.len() / 2,
            IrOp::Call(_) | IrOp::Service(_) | IrOp::Input(_) | IrOp::Output(_) => JUMP_BYTES,
            IrOp::Widen | IrOp::Not => 3,
            IrOp::SecondResult => 0,
            _ => 1,
        };
        own + act[value].operands.iter().copied().map(pushed).sum::<usize>()
    };
    let block = |id: BlockId| {
        let exit = match &act[id].exit {
            Exit::Return(_) | Exit::Stop | Exit::Unreachable => 1,
            Exit::Branch(..) => JUMP_BYTES,
            exit => JUMP_BYTES * exit.edges().len(),
        };
        let values: usize = act[id].exit.values().map(pushed).sum();
        exit + values + act[id].body.iter().map(instruction).sum::<usize>()
    };
    blocks.map(block).sum()
}
