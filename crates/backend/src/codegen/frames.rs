//! Activation records (frames). A frame holds the variables that each call of a recursive act needs
//! its own copy of.
//!
//! Frames are stacked from the top of memory downwards, and the frame pointer holds the address of
//! the newest. All other variables have a fixed address ([`super::storage_allocation`]), which is
//! much cheaper to access. So a spill slot that is used often gets a fixed address too, and works
//! like a callee-saved register: the prologue copies the old value to the frame, and the epilogue
//! copies it back.
//!
//! ```text
//! ;&x LDA2     =>     .ubl-frame LDZ2 #0004 ADD2 LDA2
//! ```

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use ublc_uxn::Opcode;

use super::instruction::{
    CallTarget, MachineBlocks, MachineCode, MachineInstruction, MemoryVariable, SpillSlotId,
    StackId, sized,
};
use super::linearisation::ProgramPoint;
use super::runtime::Routine;
use super::stack_allocation::{self, SpillSlot};
use crate::ir::{Act, Size, SlotId};

const ADD: MachineInstruction = MachineInstruction::Op(Opcode::ADD.short());
const LOAD_POINTER: MachineInstruction =
    MachineInstruction::Load(MemoryVariable::FramePointer, Size::Short, StackId::Working);

/// A spill slot with this many loads and stores is saved and restored, instead of living in the
/// frame. Saving and restoring cost two frame accesses and two fixed accesses in each call, and
/// every other access then saves up to three instructions. The value estimates where the two
/// balance.
const BUSY: f32 = 6.0;

pub struct Frame {
    pub size: u16,
    offsets: FxHashMap<MemoryVariable, u16>,
    /// Where a deep act keeps its return address.
    return_address: Option<MemoryVariable>,
    /// Each callee-saved spill slot, with its copy in the frame and its size.
    saved: Vec<(MemoryVariable, MemoryVariable, Size)>,
}

impl Frame {
    /// Makes a frame for the spill slots that are live across a recursive call, and for every local
    /// slot if the act `is_recursive`. `saves_return` adds a spill slot for the return address.
    pub fn new(
        act: &Act,
        spill_slots: &mut IndexVec<SpillSlotId, SpillSlot>,
        slots: &[SlotId],
        is_recursive: bool,
        saves_return: bool,
    ) -> Frame {
        let slots = if is_recursive { slots } else { &[] };
        let lasting = |size, is_per_call| SpillSlot {
            size,
            lifetime: 0..=ProgramPoint::MAX,
            is_per_call,
            accesses: 0.0,
        };
        let return_address = saves_return.then(|| {
            MemoryVariable::SpillSlot(spill_slots.push(lasting(Size::Short, is_recursive)))
        });
        let mut saved = Vec::new();
        for id in spill_slots.indices() {
            if let SpillSlot { size, is_per_call: true, accesses: BUSY.., .. } = spill_slots[id] {
                spill_slots[id] = lasting(size, false);
                let copy = spill_slots.push(lasting(size, true));
                saved.push((MemoryVariable::SpillSlot(id), MemoryVariable::SpillSlot(copy), size));
            }
        }
        let (packed, bytes) = stack_allocation::pack(spill_slots, |id| spill_slots[id].is_per_call);
        // A frame that is too large for 16 bits never fits in memory, so its offsets are never
        // used.
        let narrow = |offset: usize| u16::try_from(offset).unwrap_or(u16::MAX);
        let mut offsets: FxHashMap<_, _> = packed
            .into_iter()
            .map(|(id, at)| (MemoryVariable::SpillSlot(id), narrow(at)))
            .collect();
        let mut size = narrow(bytes);
        for &slot in slots {
            offsets.insert(MemoryVariable::slot(slot), size);
            size = size.saturating_add(act.slots[slot].size);
        }
        // Without a spare byte, a pointer just past the outermost frame would wrap around to 0.
        size = size.saturating_add(u16::from(slots.iter().any(|&it| act.slots[it].escapes)));
        Frame { size, offsets, return_address, saved }
    }

    /// Whether a spill slot with a fixed address must keep its value while the act is entered
    /// again.
    pub fn saves_spill_slots(&self) -> bool {
        !self.saved.is_empty()
    }

    pub fn offset(&self, variable: MemoryVariable) -> Option<u16> {
        self.offsets.get(&variable).copied()
    }

    pub fn prologue(&self) -> MachineCode {
        let mut code = MachineCode::new();
        if self.size > 0 {
            code.extend([
                MachineInstruction::short(self.size),
                MachineInstruction::Call(CallTarget::Routine(Routine::Enter)),
            ]);
        }
        code.extend(
            self.return_address.map(|spill_slot| {
                MachineInstruction::Store(spill_slot, Size::Short, StackId::Return)
            }),
        );
        code.extend(
            self.saved
                .iter()
                .flat_map(|&(spill_slot, copy, size)| transfer(spill_slot, copy, size)),
        );
        code
    }

    pub fn epilogue(&self) -> MachineCode {
        let mut code = MachineCode::new();
        code.extend(
            self.saved
                .iter()
                .flat_map(|&(spill_slot, copy, size)| transfer(copy, spill_slot, size)),
        );
        code.extend(
            self.return_address.map(|spill_slot| {
                MachineInstruction::Load(spill_slot, Size::Short, StackId::Return)
            }),
        );
        if self.size > 0 {
            code.extend(at_offset(self.size));
            code.push(MachineInstruction::Store(
                MemoryVariable::FramePointer,
                Size::Short,
                StackId::Working,
            ));
        }
        code
    }

    /// The code that pushes a variable's address, if it is in the frame.
    pub fn address(&self, variable: MemoryVariable) -> Option<MachineCode> {
        let (whole, inside) = variable.split();
        Some(at_offset(self.offsets.get(&whole)?.wrapping_add(inside)))
    }

    /// Rewrites every access to the frame as arithmetic on the frame pointer.
    pub fn expand(&self, blocks: &mut MachineBlocks) {
        for block in blocks.iter_mut().filter(|_| self.size > 0) {
            for (instruction, span) in std::mem::take(&mut block.lines) {
                let code = self.expansion(instruction).unwrap_or(smallvec![instruction]);
                block.lines.extend(code.into_iter().map(|instruction| (instruction, span)));
            }
        }
    }

    fn expansion(&self, instruction: MachineInstruction) -> Option<MachineCode> {
        let (access, stack) = match instruction {
            MachineInstruction::Load(_, size, stack) => (Some(sized(Opcode::LDA, size)), stack),
            MachineInstruction::Store(_, size, stack) => (Some(sized(Opcode::STA, size)), stack),
            MachineInstruction::Push(.., stack) => (None, stack),
            _ => return None,
        };
        let address = self.address(instruction.variable()?)?;
        let code = address.into_iter().chain(access.map(MachineInstruction::Op));
        Some(code.map(|instruction| instruction.on(stack)).collect())
    }
}

fn transfer(from: MemoryVariable, to: MemoryVariable, size: Size) -> [MachineInstruction; 2] {
    [
        MachineInstruction::Load(from, size, StackId::Working),
        MachineInstruction::Store(to, size, StackId::Working),
    ]
}

/// Pushes the frame pointer plus an offset.
fn at_offset(offset: u16) -> MachineCode {
    let increment = MachineInstruction::Op(Opcode::INC.short());
    match offset {
        0 => smallvec![LOAD_POINTER],
        1 => smallvec![LOAD_POINTER, increment],
        2 => smallvec![LOAD_POINTER, increment, increment],
        _ => smallvec![LOAD_POINTER, MachineInstruction::short(offset), ADD],
    }
}
