//! Instruction selection: the opcodes for each operation, given its operands on top of a stack.
//! The operands' size chooses between `ADD` and `ADD2`, in `sized`.
//!
//! ```text
//! t1 = x * 8     =>   #30 SFT2
//! t2 = t1 + 1         INC2
//! ```

use smallvec::smallvec;
use ublc_uxn::Opcode;
use ublc_uxn::monitor::ProbeOperand;

use super::Level;
use super::instruction::{
    CallTarget, MachineCode, MachineInstruction, MemoryVariable, StackId, sized,
};
use super::runtime::Routine;
use crate::ir::{Act, Binary, Exit, IrOp, Literal, Operands, ProbeId, Size, Value};

/// Code that takes its operands from the top of a stack, with the last operand on top.
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    pub operands: Operands,
    pub code: MachineCode,
    /// The opcode that replaces the first one if the two operands are swapped.
    pub mirrored: Option<Opcode>,
    /// Whether the first opcode reads all the operands, so that keep mode would leave just those.
    pub can_keep: bool,
    /// Whether the code also works in return mode.
    pub takes_either_stack: bool,
}

impl Pattern {
    /// Code that needs its operands on the working stack.
    pub fn fixed(operands: &[Value], code: &[MachineInstruction]) -> Pattern {
        Pattern { operands: operands.into(), code: code.into(), ..Pattern::default() }
    }

    /// Exchanges the two operands, if an opcode can take them so.
    pub fn mirror(&mut self) {
        if let (Some(mirrored), [MachineInstruction::Op(opcode)]) =
            (&mut self.mirrored, &mut self.code[..])
        {
            std::mem::swap(mirrored, opcode);
            self.operands.swap(0, 1);
        }
    }

    fn free(operands: &[Value], code: &[MachineInstruction]) -> Pattern {
        Pattern { takes_either_stack: true, ..Pattern::fixed(operands, code) }
    }

    fn keeping(operands: &[Value], code: &[MachineInstruction]) -> Pattern {
        Pattern { can_keep: true, ..Pattern::free(operands, code) }
    }

    fn call(operands: &[Value], target: CallTarget) -> Pattern {
        Pattern::fixed(operands, &[MachineInstruction::Call(target)])
    }
}

/// `JCI` asks whether a byte is not zero, so a test for zero becomes the opposite branch.
pub fn reverse_zero_tests(act: &mut Act) {
    let uses = act.use_counts();
    for block in act.blocks.indices() {
        if let Exit::Branch(test, _) = act[block].exit
            && let Some((Binary::Equal, _, 0)) = act.as_with_number(test)
            && uses[test] == 1
        {
            act[test].op = IrOp::Binary(Binary::NotEqual);
            act[block].exit.edges_mut().swap(0, 1);
        }
    }
}

/// The pattern for an instruction. `only_tested` says that a branch is the result's one use.
pub fn select(act: &mut Act, value: Value, only_tested: bool, level: Level) -> Pattern {
    let operands = act[value].operands.clone();
    let op = |opcode: Opcode, size: Size| MachineInstruction::Op(sized(opcode, size));
    let variable = |address: Value| match act.as_literal(address) {
        Some(Literal::Address(object, offset)) => Some(MemoryVariable::Inside(object, offset)),
        _ => None,
    };
    let is_near = operands.last().is_some_and(|&address| act.size(address) == Size::Byte);
    let access = |in_page: Opcode, anywhere: Opcode| if is_near { in_page } else { anywhere };
    match act[value].op {
        // One opcode fewer than `#0000 SWP2 SUB2`.
        IrOp::Binary(Binary::Subtract)
            if act.as_number(operands[0]) == Some(0) && level != Level::O0 =>
        {
            let size = act.size(value);
            let minus_one =
                MachineInstruction::Push(Literal::Number(size.mask()), size, StackId::Working);
            Pattern::free(&operands[1..], &[minus_one, op(Opcode::MUL, size)])
        }
        IrOp::Binary(binary) => {
            let (left, size) = (operands[0], act.size(operands[0]));
            act.as_number(operands[1])
                .and_then(|number| with_number(binary, left, size, number, only_tested, level))
                .unwrap_or_else(|| binary_pattern(binary, &operands, size))
        }
        IrOp::Not => Pattern::free(
            &operands,
            &[MachineInstruction::byte(0), MachineInstruction::Op(Opcode::EQU)],
        ),
        // A zero byte below a byte forms a short, so no opcode is needed.
        IrOp::Widen => Pattern::free(&[act.number(0, Size::Byte), operands[0]], &[]),
        IrOp::Narrow => Pattern::keeping(&operands, &[MachineInstruction::Op(Opcode::NIP)]),
        IrOp::High => Pattern::free(&operands, &[MachineInstruction::Op(Opcode::POP)]),
        IrOp::Join | IrOp::Copy => Pattern::free(&operands, &[]),
        IrOp::Load(_) => match (variable(operands[0]), act.size(value)) {
            (Some(variable), size) => {
                Pattern::free(&[], &[MachineInstruction::Load(variable, size, StackId::Working)])
            }
            (None, size) => {
                Pattern::keeping(&operands, &[op(access(Opcode::LDZ, Opcode::LDA), size)])
            }
        },
        IrOp::Store(_) => match (variable(operands[1]), act.size(operands[0])) {
            (Some(variable), size) => Pattern::free(
                &operands[..1],
                &[MachineInstruction::Store(variable, size, StackId::Working)],
            ),
            (None, size) => {
                Pattern::keeping(&operands, &[op(access(Opcode::STZ, Opcode::STA), size)])
            }
        },
        IrOp::Input(port) => {
            Pattern::free(&[], &[MachineInstruction::byte(port), op(Opcode::DEI, act.size(value))])
        }
        IrOp::Output(port) => Pattern::free(
            &operands,
            &[MachineInstruction::byte(port), op(Opcode::DEO, act.size(operands[0]))],
        ),
        IrOp::Call(callee) => Pattern::call(&operands, CallTarget::Act(callee)),
        IrOp::CallIndirect => {
            Pattern::fixed(&operands, &[MachineInstruction::Op(Opcode::JSR.short())])
        }
        IrOp::Service(service) => {
            Pattern::call(&operands, CallTarget::Routine(Routine::Service(service)))
        }
        IrOp::Assembly(id) => Pattern::fixed(&operands, &[MachineInstruction::Assembly(id)]),
        // The instruction before it has left the value on the stack.
        IrOp::SecondResult => Pattern::default(),
        IrOp::Probe(id) => probe_pattern(act, value, id),
        IrOp::Literal(_) | IrOp::Parameter => unreachable!("a block's body holds neither"),
    }
}

/// A number that only a probe needs goes into the monitor's table, and not into the ROM.
fn probe_pattern(act: &Act, value: Value, id: ProbeId) -> Pattern {
    let probe = |operand, size| MachineInstruction::Probe(id, operand, size, StackId::Working);
    let Some(&operand) = act[value].operands.first() else {
        return Pattern::fixed(&[], &[probe(ProbeOperand::Constant(0), Size::Byte)]);
    };
    let size = act.size(operand);
    let look = probe(ProbeOperand::Top, size);
    match (act[value].size, act.as_number(operand)) {
        (Some(_), _) => Pattern::free(&[operand], &[look]),
        (None, Some(number)) => Pattern::fixed(&[], &[probe(ProbeOperand::Constant(number), size)]),
        (None, None) => {
            Pattern::keeping(&[operand], &[look, MachineInstruction::Op(sized(Opcode::POP, size))])
        }
    }
}

fn binary_pattern(binary: Binary, operands: &[Value], size: Size) -> Pattern {
    let op = |opcode: Opcode| MachineInstruction::Op(sized(opcode, size));
    let routine = |routine: Routine| Pattern::call(operands, CallTarget::Routine(routine));
    match binary {
        Binary::Remainder => {
            Pattern::free(operands, &[op(Opcode::DIV.keep()), op(Opcode::MUL), op(Opcode::SUB)])
        }
        // `SFT` shifts left by its count's high nibble.
        Binary::ShiftLeft => Pattern::free(
            operands,
            &[MachineInstruction::byte(0x40), MachineInstruction::Op(Opcode::SFT), op(Opcode::SFT)],
        ),
        Binary::MultiplyHigh => routine(Routine::MultiplyHigh),
        Binary::SignedDivide => routine(Routine::SignedDivide(size)),
        Binary::SignedRemainder => routine(Routine::SignedRemainder(size)),
        Binary::SignedShiftRight => routine(Routine::SignedShift(size)),
        _ => Pattern {
            mirrored: binary.mirrored().map(|mirrored| sized(opcode_of(mirrored), size)),
            ..Pattern::keeping(operands, &[op(opcode_of(binary))])
        },
    }
}

fn opcode_of(binary: Binary) -> Opcode {
    match binary {
        Binary::Add => Opcode::ADD,
        Binary::Subtract => Opcode::SUB,
        Binary::Multiply => Opcode::MUL,
        Binary::Divide => Opcode::DIV,
        Binary::And => Opcode::AND,
        Binary::Or => Opcode::ORA,
        Binary::Xor => Opcode::EOR,
        Binary::ShiftRight => Opcode::SFT,
        Binary::Equal => Opcode::EQU,
        Binary::NotEqual => Opcode::NEQ,
        Binary::Less => Opcode::LTH,
        Binary::Greater => Opcode::GTH,
        _ => unreachable!("{binary:?} takes more than one opcode"),
    }
}

/// A shorter way to compute `left op number`, if there is one.
fn with_number(
    binary: Binary,
    left: Value,
    size: Size,
    number: u16,
    only_tested: bool,
    level: Level,
) -> Option<Pattern> {
    let op = |opcode: Opcode| MachineInstruction::Op(sized(opcode, size));
    let shift = |count: u32| {
        Pattern::free(&[left], &[MachineInstruction::byte((count << 4) as u8), op(Opcode::SFT)])
    };
    // A push and an `ADD` are two instructions, and take `2 + size.bytes()` bytes.
    // For speed, the `INC`s must not be more instructions. For size, they must be fewer bytes.
    let most_increments = if level == Level::Os { 1 + size.bytes() } else { 2 };
    Some(match (binary, number) {
        (Binary::ShiftLeft, _) => shift(u32::from(number & 15)),
        _ if level == Level::O0 => return None,
        (Binary::Add, 1..) if number <= most_increments => {
            let code: MachineCode = smallvec![op(Opcode::INC); number.into()];
            Pattern::keeping(&[left], &code)
        }
        // A small negative addend is written as a subtraction, which costs the same.
        (Binary::Add, _) if number > size.mask() - size.sign_bit() / 2 => {
            let amount = Literal::Number(number.wrapping_neg() & size.mask());
            Pattern::free(
                &[left],
                &[MachineInstruction::Push(amount, size, StackId::Working), op(Opcode::SUB)],
            )
        }
        (Binary::Multiply, 2) => Pattern::keeping(&[left], &[op(Opcode::DUP), op(Opcode::ADD)]),
        (Binary::Multiply, _) if number.is_power_of_two() => shift(number.ilog2()),
        (Binary::SignedDivide, _) if number < size.sign_bit() => {
            let divisor = MachineInstruction::Push(Literal::Number(number), size, StackId::Working);
            let routine = CallTarget::Routine(Routine::SignedDivideByPositive(size));
            Pattern::fixed(&[left], &[divisor, MachineInstruction::Call(routine)])
        }
        (Binary::NotEqual, 0) if only_tested => match size {
            Size::Byte => Pattern::free(&[left], &[]),
            Size::Short => Pattern::keeping(&[left], &[MachineInstruction::Op(Opcode::ORA)]),
        },
        _ => return None,
    })
}
