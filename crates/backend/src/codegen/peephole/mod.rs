//! Peephole optimisation: replaces short sequences of instructions with cheaper ones.
//!
//! The instructions are copied one at a time. After each, the rules are tried on the end of the
//! copy. So the result of one rule can match another rule.
//!
//! ```text
//! #03 SFT2 #20 SFT2     =>     #23 SFT2
//! ```

#[cfg(test)]
mod tests;

use smallvec::smallvec;
use ublc_uxn::Opcode;

use super::Level;
use super::instruction::MachineInstruction::{Call, Load, Op, Probe, Push, Store, TailCall};
use super::instruction::{
    CodeLine, MachineBlock, MachineCode, MachineInstruction, StackId, Terminator, sized,
};
use crate::ir::{Literal, Size};

/// The length of the longest pattern in `rewrite`.
const WINDOW: usize = 4;

pub fn run(block: &mut MachineBlock, level: Level) {
    let mut pending: Vec<CodeLine> = block.lines.drain(..).rev().collect();
    let lines = &mut block.lines;
    while let Some(line) = pending.pop() {
        lines.push(line);
        let window: MachineCode =
            lines[lines.len().saturating_sub(WINDOW)..].iter().map(|line| line.0).collect();
        if let Some((count, replacement)) = rewrite(&window, level) {
            let start = lines.len() - count;
            let span = lines[start].1;
            lines.truncate(start);
            pending.extend(replacement.into_iter().rev().map(|instruction| (instruction, span)));
        }
    }

    // `JCI` asks whether a byte is not zero, so it needs no comparison with zero.
    while let (
        Terminator::Branch(successors),
        [.., (zero, _), (Op(test @ (Opcode::EQU | Opcode::NEQ)), _)],
    ) = (&mut block.terminator, &lines[..])
        && *zero == MachineInstruction::byte(0)
    {
        if *test == Opcode::EQU {
            successors.swap(0, 1);
        }
        lines.truncate(lines.len() - 2);
    }
}

/// How many instructions at the end of the window to replace, and with what.
fn rewrite(window: &[MachineInstruction], level: Level) -> Option<(usize, MachineCode)> {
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
        // `#10 SFT` becomes `DUP ADD`, which is a byte shorter.
        [.., Push(Literal::Number(0x10), Size::Byte, stack), Op(shift)]
            if is_plain(shift, Opcode::SFT, stack) =>
        {
            let size = size_of(shift);
            (2, smallvec![on(stack, Opcode::DUP, size), on(stack, Opcode::ADD, size)])
        }
        // `#08 SFT2 NIP` becomes `POP`.
        [.., Push(Literal::Number(0x08), Size::Byte, stack), shift, nip]
            if [shift, nip]
                == [on(stack, Opcode::SFT, Size::Short), on(stack, Opcode::NIP, Size::Byte)] =>
        {
            (3, smallvec![on(stack, Opcode::POP, Size::Byte)])
        }
        // `#00 SWP #80 SFT2` becomes `#00`.
        [.., zero @ Push(Literal::Number(0), Size::Byte, stack), swap, count, shift]
            if [swap, count, shift]
                == [
                    on(stack, Opcode::SWP, Size::Byte),
                    MachineInstruction::byte(0x80).on(stack),
                    on(stack, Opcode::SFT, Size::Short),
                ] =>
        {
            (4, smallvec![zero])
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
        [.., Op(first), Op(second)] => (2, fuse(first, second)?.into_iter().map(Op).collect()),
        _ => return None,
    })
}

/// Combines two opcodes. Returns `Some(None)` if they cancel each other, and `None` if no rule
/// applies.
fn fuse(first: Opcode, second: Opcode) -> Option<Option<Opcode>> {
    let stack = if first.is_return() { StackId::Return } else { StackId::Working };
    let size = size_of(first);
    let like_first = |opcode: Opcode| stack.opcode(sized(opcode, size));
    let is_like_first = |opcode: Opcode| second == like_first(opcode);
    let is_symmetric =
        [Opcode::ADD, Opcode::MUL, Opcode::AND, Opcode::ORA, Opcode::EOR, Opcode::EQU, Opcode::NEQ];
    let takes_one = [Opcode::INC, Opcode::STH, Opcode::DUP];
    Some(match first.base() {
        _ if first.is_keep() => return None,
        Opcode::JSR if first == Opcode::JSR.short() && Op(second) == MachineInstruction::RETURN => {
            Some(Opcode::JMP.short())
        }
        Opcode::POP if size == Size::Byte && second == first => Some(first.short()),
        Opcode::NIP if size == Size::Byte && is_like_first(Opcode::POP) => Some(second.short()),
        Opcode::SWP if second == first => None,
        Opcode::SWP if is_like_first(Opcode::POP) => Some(like_first(Opcode::NIP)),
        Opcode::SWP if is_like_first(Opcode::NIP) => Some(like_first(Opcode::POP)),
        Opcode::SWP if is_symmetric.into_iter().any(is_like_first) => Some(second),
        Opcode::DUP | Opcode::OVR if is_like_first(Opcode::POP) => None,
        Opcode::DUP if takes_one.into_iter().any(is_like_first) => Some(second.keep()),
        Opcode::DUP if is_like_first(Opcode::OVR) => Some(first.keep()),
        Opcode::DUP if is_like_first(Opcode::SWP) => Some(first),
        Opcode::OVR if size == Size::Byte && second == first => {
            Some(like_first(Opcode::DUP).short())
        }
        Opcode::STH if is_like_first(Opcode::STH.ret()) => None,
        Opcode::STH if is_like_first(Opcode::STH.ret().keep()) => Some(first.keep()),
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
