//! The machine-level representation: Uxn instructions as data, and the machine basic blocks that
//! hold them. Addresses stay symbolic until the output is written.

use index_vec::IndexVec;
use smallvec::SmallVec;
use ublc_source::Span;
use ublc_uxn::Opcode;
use ublc_uxn::monitor::ProbeOperand;

use super::runtime::Routine;
use crate::ir::{ActId, AddressedObject, AssemblyId, BlockName, Literal, ProbeId, Size, SlotId};

index_vec::define_index_type! {
    /// A spill slot: memory for values that do not stay on a stack.
    pub struct SpillSlotId = u32;
}
index_vec::define_index_type! { pub struct MachineBlockId = u32; }

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StackId {
    Working,
    Return,
}

impl StackId {
    pub const BOTH: [StackId; 2] = [StackId::Working, StackId::Return];

    pub fn other(self) -> StackId {
        if self == StackId::Working { StackId::Return } else { StackId::Working }
    }

    /// The opcode with this stack in the place of the working stack.
    pub fn opcode(self, opcode: Opcode) -> Opcode {
        // The return mode swaps the stacks' roles, so it is toggled and not just set.
        if self == StackId::Working { opcode } else { Opcode(opcode.0 ^ Opcode(0).ret().0) }
    }
}

/// The form of an opcode for operands of a size: this is where `ADD` becomes `ADD2`.
pub fn sized(opcode: Opcode, size: Size) -> Opcode {
    if size == Size::Short { opcode.short() } else { opcode }
}

/// Memory whose address is known without computing any value of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MemoryVariable {
    SpillSlot(SpillSlotId),
    Inside(AddressedObject, u16),
    FramePointer,
}

impl MemoryVariable {
    pub fn slot(slot: SlotId) -> MemoryVariable {
        MemoryVariable::Inside(AddressedObject::Slot(slot), 0)
    }

    /// The whole variable that this is part of, and the offset in it.
    pub fn split(self) -> (MemoryVariable, u16) {
        match self {
            MemoryVariable::Inside(object, offset) => (MemoryVariable::Inside(object, 0), offset),
            whole => (whole, 0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallTarget {
    Act(ActId),
    Routine(Routine),
    /// An outlined routine, which is stored as a block of this act.
    Outlined(ActId, MachineBlockId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MachineInstruction {
    Op(Opcode),
    Push(Literal, Size, StackId),
    Load(MemoryVariable, Size, StackId),
    Store(MemoryVariable, Size, StackId),
    /// A load by a `LIT` whose operand is the variable itself.
    Operand(MemoryVariable, Size, StackId),
    Call(CallTarget),
    /// A call from which the callee returns to this act's caller.
    TailCall(CallTarget),
    /// A `JMP` by a flag of 0 or 1, and the opcode that it skips if the flag is 1.
    Unless(Opcode),
    Assembly(AssemblyId),
    /// A `POPk` that the monitor watches.
    Probe(ProbeId, ProbeOperand, Size, StackId),
}

pub type MachineCode = SmallVec<[MachineInstruction; 3]>;

impl MachineInstruction {
    pub const RETURN: MachineInstruction = MachineInstruction::Op(Opcode::JMP.short().ret());

    pub fn byte(byte: u8) -> MachineInstruction {
        MachineInstruction::Push(Literal::Number(byte.into()), Size::Byte, StackId::Working)
    }

    pub fn short(short: u16) -> MachineInstruction {
        MachineInstruction::Push(Literal::Number(short), Size::Short, StackId::Working)
    }

    /// An instruction for the working stack, made to work on `stack`.
    pub fn on(self, stack: StackId) -> MachineInstruction {
        match self {
            MachineInstruction::Op(opcode) => MachineInstruction::Op(stack.opcode(opcode)),
            MachineInstruction::Push(literal, size, _) => {
                MachineInstruction::Push(literal, size, stack)
            }
            MachineInstruction::Load(variable, size, _) => {
                MachineInstruction::Load(variable, size, stack)
            }
            MachineInstruction::Store(variable, size, _) => {
                MachineInstruction::Store(variable, size, stack)
            }
            MachineInstruction::Probe(id, operand, size, _) => {
                MachineInstruction::Probe(id, operand, size, stack)
            }
            other => other,
        }
    }

    /// The variable that it loads or stores, or whose address it pushes.
    pub fn variable(self) -> Option<MemoryVariable> {
        match self {
            MachineInstruction::Load(variable, ..) | MachineInstruction::Store(variable, ..) => {
                Some(variable)
            }
            MachineInstruction::Push(Literal::Address(object, offset), ..) => {
                Some(MemoryVariable::Inside(object, offset))
            }
            _ => None,
        }
    }

    /// Whether control never reaches the next instruction, or any other of the act.
    pub fn leaves(self) -> bool {
        matches!(
            self,
            MachineInstruction::RETURN
                | MachineInstruction::Op(Opcode::BRK)
                | MachineInstruction::TailCall(_)
        )
    }

    /// The estimated cost. It is not exact, because variables have no addresses yet.
    pub fn cost(self) -> Cost {
        let (instructions, bytes) = match self {
            MachineInstruction::Op(_) | MachineInstruction::Probe(..) => (1, 1),
            MachineInstruction::Push(_, size, _) | MachineInstruction::Operand(_, size, _) => {
                (1, 1 + size.bytes())
            }
            MachineInstruction::Unless(_) => (2, 2),
            MachineInstruction::Load(..) | MachineInstruction::Store(..) => (2, 3),
            MachineInstruction::Call(_)
            | MachineInstruction::TailCall(_)
            | MachineInstruction::Assembly(_) => (1, 3),
        };
        Cost { instructions, bytes: bytes.into() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub instructions: u32,
    pub bytes: u32,
}

/// The cost of a jump, a branch or a call.
pub const JUMP: Cost = Cost { instructions: 1, bytes: crate::ir::JUMP_BYTES as u32 };

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Cost) {
        self.instructions += other.instructions;
        self.bytes += other.bytes;
    }
}

/// An instruction, and the source that it was generated from.
pub type CodeLine = (MachineInstruction, Span);

/// The estimated size of some code. Two bytes in a row share a `LIT2`.
pub fn bytes_of(lines: &[CodeLine]) -> u32 {
    let byte_on = |line: &CodeLine| match line.0 {
        MachineInstruction::Push(_, Size::Byte, stack) => Some(stack),
        _ => None,
    };
    let runs = lines.chunk_by(|a, b| byte_on(a).is_some() && byte_on(a) == byte_on(b));
    let pairs: u32 = runs.map(|run| run.len() as u32 / 2).sum();
    lines.iter().map(|line| line.0.cost().bytes).sum::<u32>() - pairs
}

/// An edge out of a machine block, with its estimated frequency.
#[derive(Clone, Copy, Debug)]
pub struct Successor {
    pub to: MachineBlockId,
    pub frequency: f32,
}

#[derive(Clone, Debug)]
pub enum Terminator {
    Jump(Successor),
    /// Goes to the first successor if the byte on top of the working stack is not zero.
    Branch([Successor; 2]),
    /// Goes to the successor that the byte on top of the working stack selects.
    Table(Vec<Successor>),
    /// The block's own last instruction leaves the act.
    Leave,
}

impl Terminator {
    pub fn successors(&self) -> &[Successor] {
        match self {
            Terminator::Jump(successor) => std::slice::from_ref(successor),
            Terminator::Branch(successors) => successors,
            Terminator::Table(successors) => successors,
            Terminator::Leave => &[],
        }
    }

    pub fn successors_mut(&mut self) -> &mut [Successor] {
        match self {
            Terminator::Jump(successor) => std::slice::from_mut(successor),
            Terminator::Branch(successors) => successors,
            Terminator::Table(successors) => successors,
            Terminator::Leave => &mut [],
        }
    }
}

/// A basic block of machine instructions. Its jumps are written when the order of the blocks is
/// known.
#[derive(Clone, Debug)]
pub struct MachineBlock {
    pub name: BlockName,
    pub frequency: f32,
    pub lines: Vec<CodeLine>,
    pub terminator: Terminator,
    /// The source of the terminator.
    pub span: Span,
}

impl MachineBlock {
    /// The size of its instructions in bytes, or `None` if that exceeds `most` or they include raw
    /// code.
    pub fn bytes_to_copy(&self, most: u32) -> Option<u32> {
        self.lines.iter().try_fold(0, |bytes, line| match line.0 {
            MachineInstruction::Assembly(_) => None,
            instruction => Some(bytes + instruction.cost().bytes).filter(|&sum| sum <= most),
        })
    }

    /// Whether it leaves the act in so few bytes that a copy is never worse than a jump to it.
    pub fn is_short_exit(&self) -> bool {
        matches!(self.terminator, Terminator::Leave) && self.bytes_to_copy(JUMP.bytes).is_some()
    }
}

/// An act's code. It starts at the first block.
pub type MachineBlocks = IndexVec<MachineBlockId, MachineBlock>;
