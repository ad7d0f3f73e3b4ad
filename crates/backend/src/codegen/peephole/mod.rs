//! Peephole optimisation: replaces short sequences of instructions with cheaper ones.
//!
//! The instructions are copied one at a time. After each, the rules are tried on the end of the
//! copy. So the result of one rule can match another rule. The rules in this file know about
//! particular numbers and variables, and those in [`rules`] only remove shuffles.
//!
//! ```text
//! #03 SFT2 #20 SFT2     =>     #23 SFT2
//! ```

mod rules;
#[cfg(test)]
mod search;
#[cfg(test)]
mod tests;

use smallvec::smallvec;
use ublc_uxn::Opcode;

use super::Level;
use super::instruction::MachineInstruction::{Call, Load, Op, Probe, Push, Store, TailCall};
use super::instruction::{
    CodeLine, MachineBlock, MachineCode, MachineInstruction, StackId, Terminator, sized,
};
use crate::ir::{AddressedObject, Literal, Size, Statics};
pub use rules::read_rules;

/// The length of the longest pattern in `rewrite`.
const WINDOW: usize = 5;

pub fn run(block: &mut MachineBlock, statics: &Statics, level: Level) {
    let mut pending: Vec<CodeLine> = block.lines.drain(..).rev().collect();
    let lines = &mut block.lines;
    while let Some(line) = pending.pop() {
        lines.push(line);
        let window: MachineCode =
            lines[lines.len().saturating_sub(WINDOW)..].iter().map(|line| line.0).collect();
        if let Some((count, replacement)) = rewrite(&window, statics, level) {
            let start = lines.len() - count;
            let span = lines[start].1;
            lines.truncate(start);
            pending.extend(replacement.into_iter().rev().map(|instruction| (instruction, span)));
        } else if let Some((count, replacement)) = rules::rewrite(lines) {
            lines.truncate(lines.len() - count);
            pending.extend(replacement.into_iter().rev());
        }
    }

    // `JCI` asks whether a byte is not zero, so it needs no comparison with zero.
    while let (
        Terminator::Branch(successors),
        &[.., (Push(Literal::Number(bound), Size::Byte, StackId::Working), _), (Op(test), _)],
    ) = (&mut block.terminator, &lines[..])
    {
        match (bound, test) {
            (0, Opcode::NEQ | Opcode::GTH) => {}
            (0, Opcode::EQU) | (1, Opcode::LTH) => successors.swap(0, 1),
            _ => break,
        }
        lines.truncate(lines.len() - 2);
    }
}

/// How many instructions at the end of the window to replace, and with what.
fn rewrite(
    window: &[MachineInstruction],
    statics: &Statics,
    level: Level,
) -> Option<(usize, MachineCode)> {
    let on = |stack: StackId, opcode: Opcode, size: Size| Op(stack.opcode(sized(opcode, size)));
    Some(match *window {
        // `name JMP2r` becomes `!name`.
        [.., Call(target), MachineInstruction::RETURN] => (2, smallvec![TailCall(target)]),
        // `;x STA ;x LDA` becomes `DUP ;x STA`.
        [.., store @ Store(a, size, stack), Load(b, b_size, b_stack)]
            if (a, size, stack) == (b, b_size, b_stack) =>
        {
            (2, smallvec![on(stack, Opcode::DUP, size), store])
        }
        // `;x LDA ;x LDA` becomes `;x LDA DUP`.
        [.., first @ (Load(_, size, stack) | Push(_, size @ Size::Short, stack)), second]
            if first == second =>
        {
            (2, smallvec![first, on(stack, Opcode::DUP, size)])
        }
        // `#0000 LIT2r 0000` becomes `#0000 STH2k`.
        [.., first @ Push(a, size, stack), Push(b, b_size, b_stack)]
            if (a, size, stack.other()) == (b, b_size, b_stack) =>
        {
            (2, smallvec![first, on(stack, Opcode::STH.keep(), size)])
        }
        // `#0000 ;x STA2 #0000` becomes `#0000 DUP2 ;x STA2`.
        [
            ..,
            first @ Push(_, size @ Size::Short, stack),
            store @ Store(_, Size::Short, s_stack),
            second,
        ] if first == second && stack == s_stack => {
            (3, smallvec![first, on(stack, Opcode::DUP, size), store])
        }
        // `;a ADD2 #0003 ADD2` becomes `;a/+3 ADD2`.
        [
            ..,
            Push(first, size, stack),
            add,
            Push(Literal::Number(number), b_size, b_stack),
            again,
        ] if (size, stack) == (b_size, b_stack)
            && [add, again] == [on(stack, Opcode::ADD, size); 2]
            && let Some(sum) = first.plus(number, size, |object| match object {
                AddressedObject::Data(id) => statics.data[id].size,
                _ => 0,
            }) =>
        {
            (4, smallvec![Push(sum, size, stack), add])
        }
        // `#03 SFT #20 SFT` becomes `#23 SFT`: one opcode shifts right and then left.
        [
            ..,
            Push(Literal::Number(right @ ..0x10), Size::Byte, stack),
            Op(first),
            Push(Literal::Number(left), Size::Byte, left_stack),
            Op(second),
        ] if first == second
            && is_plain(first, Opcode::SFT, stack)
            && left_stack == stack
            && left & 0xf == 0 =>
        {
            (4, smallvec![Push(Literal::Number(left | right), Size::Byte, stack), Op(first)])
        }
        // `#06 SFT DUP ADD` becomes `#16 SFT`, because doubling is one more shift to the left.
        [.., Push(Literal::Number(count @ ..0xf0), Size::Byte, stack), Op(shift), copy, add]
            if is_plain(shift, Opcode::SFT, stack)
                && [copy, add]
                    == [Opcode::DUP, Opcode::ADD].map(|it| on(stack, it, size_of(shift))) =>
        {
            (4, smallvec![Push(Literal::Number(count + 0x10), Size::Byte, stack), Op(shift)])
        }
        // `INC DUP ;i STA #28 NEQ` becomes `INCk ;i STA #27 NEQ`, which tests the old value.
        [
            ..,
            step,
            copy,
            store @ Store(_, size, stack),
            Push(Literal::Number(bound), b_size, b_stack),
            test,
        ] if (size, stack) == (b_size, b_stack)
            && [step, copy] == [Opcode::INC, Opcode::DUP].map(|it| on(stack, it, size))
            && [Opcode::EQU, Opcode::NEQ].map(|it| on(stack, it, size)).contains(&test) =>
        {
            let before = Push(Literal::Number(bound.wrapping_sub(1) & size.mask()), size, stack);
            (5, smallvec![on(stack, Opcode::INC.keep(), size), store, before, test])
        }
        // `#10 SFT` becomes `DUP ADD`, which is a byte shorter.
        [.., Push(Literal::Number(0x10), Size::Byte, stack), Op(shift)]
            if is_plain(shift, Opcode::SFT, stack) =>
        {
            let size = size_of(shift);
            (2, smallvec![on(stack, Opcode::DUP, size), on(stack, Opcode::ADD, size)])
        }
        // `DUP2 #8000 LTH2` becomes `OVR #80 LTH`, because the low byte cannot change the result.
        [.., copy, Push(Literal::Number(bound), Size::Short, stack), Op(test)]
            if copy == on(stack, Opcode::DUP, Size::Short)
                && [(Opcode::LTH, 0x00), (Opcode::GTH, 0xff)]
                    .map(|(order, low)| (on(stack, order, Size::Short), low))
                    .contains(&(Op(test), bound & 0xff)) =>
        {
            let high = MachineInstruction::byte((bound >> 8) as u8).on(stack);
            (
                3,
                smallvec![
                    on(stack, Opcode::OVR, Size::Byte),
                    high,
                    on(stack, test.base(), Size::Byte)
                ],
            )
        }
        // `#0000 EQU2` becomes `ORA #00 EQU`, at one instruction more, or none if a branch follows.
        [.., zero, Op(test)]
            if level == Level::Os
                && zero == MachineInstruction::short(0)
                && [Opcode::EQU.short(), Opcode::NEQ.short()].contains(&test) =>
        {
            (2, smallvec![Op(Opcode::ORA), MachineInstruction::byte(0), Op(test.base())])
        }
        // `DUP2 POP2k POP2` becomes `POP2k`.
        [.., copy, probe @ Probe(_, _, size, stack), drop]
            if [copy, drop] == [Opcode::DUP, Opcode::POP].map(|it| on(stack, it, size)) =>
        {
            (3, smallvec![probe])
        }
        // `JSR2 JMP2r` becomes `JMP2`.
        [.., Op(call), MachineInstruction::RETURN] if call == Opcode::JSR.short() => {
            (2, smallvec![Op(Opcode::JMP.short())])
        }
        _ => return None,
    })
}

/// Whether an opcode is this operation, at either size, on this stack and not in keep mode.
fn is_plain(opcode: Opcode, operation: Opcode, stack: StackId) -> bool {
    opcode == stack.opcode(sized(operation, size_of(opcode)))
}

fn size_of(opcode: Opcode) -> Size {
    if opcode.is_short() { Size::Short } else { Size::Byte }
}
