//! Encoding: turns an act's machine blocks into a flat list of assembly items. It writes the jumps,
//! and chooses the addressing mode of each access to a variable.

use rustc_hash::FxHashSet;
use ublc_source::Span;
use ublc_uxn::Opcode;
use ublc_uxn::monitor::ProbeOperand;

use super::labels::AsmLabel;
use crate::codegen::instruction::{
    CallTarget, MachineBlockId, MachineInstruction, StackId, Terminator,
};
use crate::codegen::instruction::{MemoryVariable, Successor, sized};
use crate::codegen::outlining::OUTLINED;
use crate::codegen::runtime::Routine;
use crate::codegen::storage_allocation::{Storage, StorageKey, StoragePlace};
use crate::codegen::{ActCode, Level};
use crate::ir::{AddressedObject, AssemblyId, Literal, ProbeId, Program, Size};

/// The bytes after a `LIT`, or in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    Byte(u8),
    Short(u16),
    ZeroPage(AsmLabel),
    Near(AsmLabel),
    Absolute(AsmLabel),
}

impl Immediate {
    pub fn size(self) -> Size {
        if let Immediate::Short(_) | Immediate::Absolute(_) = self {
            Size::Short
        } else {
            Size::Byte
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum AsmItem {
    Op(Opcode),
    Push(Immediate, StackId),
    /// Two bytes that one `LIT2` pushes.
    Pair(Immediate, Immediate, StackId),
    /// A `LIT` whose operand is a variable, with the variable's initial value.
    Variable(AsmLabel, Immediate, StackId),
    /// `JCI`, `JMI` or `JSI`.
    Jump(Opcode, AsmLabel),
    Routine(Opcode, Routine),
    Address(AsmLabel),
    Define(AsmLabel),
    Raw(AssemblyId),
    Probe(ProbeId, ProbeOperand, Opcode),
}

impl AsmItem {
    /// The label in the code that it refers to.
    fn target(self) -> Option<AsmLabel> {
        match self {
            AsmItem::Jump(_, label)
            | AsmItem::Address(label)
            | AsmItem::Push(Immediate::Absolute(label @ AsmLabel::Table(..)), _) => Some(label),
            _ => None,
        }
    }
}

/// A relative jump or load has a signed byte as its offset, so it reaches this far forward. That
/// limits the size of a table that it indexes.
pub const REACH: usize = i8::MAX as usize;

pub(super) struct Encoder<'a> {
    pub code: &'a ActCode,
    pub program: &'a Program,
    pub storage: &'a Storage,
    pub level: Level,
    pub items: Vec<(AsmItem, Span)>,
}

impl Encoder<'_> {
    pub fn act(mut self) -> Vec<(AsmItem, Span)> {
        let ActCode { blocks, order, .. } = self.code;
        self.items.reserve(order.iter().map(|&id| 2 * blocks[id].lines.len() + 3).sum());
        for (index, &id) in order.iter().enumerate() {
            self.items.push((AsmItem::Define(self.label(id)), blocks[id].span));
            for &(instruction, span) in &blocks[id].lines {
                self.instruction(instruction, span);
            }
            self.terminator(id, order.get(index + 1).copied());
        }
        self.items
    }

    fn label(&self, id: MachineBlockId) -> AsmLabel {
        AsmLabel::MachineBlock(self.code.id, id, self.code.blocks[id].name)
    }

    fn literal(&self, literal: Literal, size: Size) -> Immediate {
        match (literal, size) {
            (Literal::Number(number), Size::Byte) => Immediate::Byte(number as u8),
            (Literal::Number(number), Size::Short) => Immediate::Short(number),
            (Literal::Address(object, offset), Size::Byte) => {
                Immediate::ZeroPage(self.memory(MemoryVariable::Inside(object, offset)))
            }
            (Literal::Address(object, offset), Size::Short) => {
                Immediate::Absolute(self.memory(MemoryVariable::Inside(object, offset)))
            }
        }
    }

    fn memory(&self, variable: MemoryVariable) -> AsmLabel {
        let (key, offset) = StorageKey::of(self.code.id, variable);
        AsmLabel::Memory(key, offset)
    }

    /// The variable that starts a byte earlier, if this one is the low byte of an address in the
    /// data. Uxntal writes an address as one word, so no label can be inside it.
    fn before_low_byte(&self, variable: MemoryVariable) -> Option<Literal> {
        let MemoryVariable::Inside(object @ AddressedObject::Data(id), offset) = variable else {
            return None;
        };
        let (start, image) = (offset.checked_sub(1)?, &self.program.statics.data[id].image);
        image.addresses.iter().any(|it| it.0 == start).then_some(Literal::Address(object, start))
    }

    pub fn instruction(&mut self, instruction: MachineInstruction, span: Span) {
        if let Some(start) = instruction.variable().and_then(|it| self.before_low_byte(it)) {
            let (access, stack) = match instruction {
                MachineInstruction::Load(_, size, stack) => (Some(sized(Opcode::LDA, size)), stack),
                MachineInstruction::Store(_, size, stack) => {
                    (Some(sized(Opcode::STA, size)), stack)
                }
                MachineInstruction::Push(.., stack) => (None, stack),
                _ => unreachable!("no other instruction has a variable"),
            };
            self.instruction(MachineInstruction::Push(start, Size::Short, stack), span);
            let opcodes = [Opcode::INC.short()].into_iter().chain(access);
            return self.items.extend(opcodes.map(|it| (AsmItem::Op(stack.opcode(it)), span)));
        }
        let call = |opcode: Opcode, target: CallTarget| match target {
            CallTarget::Act(act) => AsmItem::Jump(opcode, AsmLabel::Act(act)),
            CallTarget::Outlined(act, id) => {
                AsmItem::Jump(opcode, AsmLabel::MachineBlock(act, id, OUTLINED))
            }
            CallTarget::Routine(routine) => AsmItem::Routine(opcode, routine),
        };
        let item = match instruction {
            MachineInstruction::Op(opcode) => AsmItem::Op(opcode),
            MachineInstruction::Push(literal, size, stack) => {
                AsmItem::Push(self.literal(literal, size), stack)
            }
            MachineInstruction::Load(variable, size, stack) => {
                self.access(variable, [Opcode::LDZ, Opcode::LDA], size, stack, span)
            }
            MachineInstruction::Store(variable, size, stack) => {
                self.access(variable, [Opcode::STZ, Opcode::STA], size, stack, span)
            }
            MachineInstruction::Operand(variable, size, stack) => {
                let first = match variable {
                    MemoryVariable::Inside(AddressedObject::Data(id), _) => {
                        self.program.statics.data[id].image.read(0, size)
                    }
                    _ => None,
                };
                AsmItem::Variable(
                    self.memory(variable),
                    self.literal(first.unwrap_or(Literal::Number(0)), size),
                    stack,
                )
            }
            MachineInstruction::Call(target) => call(Opcode::JSI, target),
            MachineInstruction::TailCall(target) => call(Opcode::JMI, target),
            MachineInstruction::Unless(opcode) => {
                self.items.push((AsmItem::Op(Opcode::JMP), span));
                AsmItem::Op(opcode)
            }
            MachineInstruction::Assembly(id) => AsmItem::Raw(id),
            MachineInstruction::Probe(id, operand, size, stack) => {
                AsmItem::Probe(id, operand, stack.opcode(sized(Opcode::POP.keep(), size)))
            }
        };
        self.items.push((item, span));
    }

    /// Pushes a variable's address, and returns the opcode that takes it.
    fn access(
        &mut self,
        variable: MemoryVariable,
        [in_page, anywhere]: [Opcode; 2],
        size: Size,
        stack: StackId,
        span: Span,
    ) -> AsmItem {
        let (operand, opcode) =
            match (self.storage.places.get(&StorageKey::of(self.code.id, variable).0), variable) {
                // Many spill slots share the same bytes, so a label would not help the reader.
                (Some(&StoragePlace::ZeroPage(address)), MemoryVariable::SpillSlot(_)) => {
                    (Immediate::Byte(address), in_page)
                }
                (Some(StoragePlace::ZeroPage(_)), _) => {
                    (Immediate::ZeroPage(self.memory(variable)), in_page)
                }
                _ => (Immediate::Absolute(self.memory(variable)), anywhere),
            };
        self.items.push((AsmItem::Push(operand, stack), span));
        AsmItem::Op(stack.opcode(sized(opcode, size)))
    }

    fn terminator(&mut self, id: MachineBlockId, next: Option<MachineBlockId>) {
        let block = &self.code.blocks[id];
        let jump = |successor: &Successor| {
            (next != Some(successor.to))
                .then(|| AsmItem::Jump(Opcode::JMI, self.label(successor.to)))
        };
        let items: Vec<AsmItem> = match &block.terminator {
            Terminator::Jump(successor) => jump(successor).into_iter().collect(),
            Terminator::Branch([yes, no]) => [AsmItem::Jump(Opcode::JCI, self.label(yes.to))]
                .into_iter()
                .chain(jump(no))
                .collect(),
            Terminator::Table(successors) => self.table(id, successors, next),
            Terminator::Leave => Vec::new(),
        };
        self.items.extend(items.into_iter().map(|item| (item, block.span)));
    }

    /// The code for a jump table. A table of jumps is the fastest form. A table of addresses is
    /// shorter, and can have more entries.
    fn table(
        &self,
        id: MachineBlockId,
        successors: &[Successor],
        next: Option<MachineBlockId>,
    ) -> Vec<AsmItem> {
        use AsmItem::Op;
        let byte = |byte: u8| AsmItem::Push(Immediate::Byte(byte), StackId::Working);
        let targets = successors.iter().map(|successor| self.label(successor.to));
        let last = successors.len() - 1;
        if self.level != Level::Os && 3 * last <= REACH {
            // The last entry needs no jump if its target comes next.
            let entries = successors.len() - usize::from(next == Some(successors[last].to));
            let jumps = targets.take(entries).map(|target| AsmItem::Jump(Opcode::JMI, target));
            return [byte(3), Op(Opcode::MUL), Op(Opcode::JMP)].into_iter().chain(jumps).collect();
        }
        let mut items = if 2 * last < REACH {
            [Opcode::DUP, Opcode::ADD, Opcode::INC, Opcode::LDR.short(), Opcode::JMP.short()]
                .map(Op)
                .to_vec()
        } else {
            let table = AsmLabel::Table(self.code.id, id);
            let mut items =
                vec![byte(0), Op(Opcode::SWP), Op(Opcode::DUP.short()), Op(Opcode::ADD.short())];
            items.push(AsmItem::Push(Immediate::Absolute(table), StackId::Working));
            items.extend([Opcode::ADD, Opcode::LDA, Opcode::JMP].map(|opcode| Op(opcode.short())));
            items.push(AsmItem::Define(table));
            items
        };
        items.extend(targets.map(AsmItem::Address));
        items
    }
}

/// Drops the labels of blocks that are only fallen into. Any act may refer to an outlined routine, so
/// this needs the items of all of them.
pub fn drop_unused_labels(acts: &mut [Vec<(AsmItem, Span)>]) {
    let used: FxHashSet<AsmLabel> = acts.iter().flatten().filter_map(|it| it.0.target()).collect();
    for items in acts {
        items.retain(|(item, _)| !matches!(item, AsmItem::Define(label) if !used.contains(label)));
    }
}
