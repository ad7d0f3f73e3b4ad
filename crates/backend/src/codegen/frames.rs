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

use super::Level;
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
/// every other access then saves up to three instructions. The two balance at about 5, but the
/// estimates miss how often a call returns early. Of 3, 4, 6, 9 and 99, this value measured best.
const BUSY: f32 = 9.0;
/// `ubl-enter-deep` takes the room that is left to be negative if it is `ff00` or more. The zero page
/// holds no frames, so true room is always less, and a frame up to this size cannot wrap past that.
const SMALL_FRAME_BYTES: usize = 0x100;

/// Where an act keeps its return address.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ReturnAddress {
    OnStack,
    /// The act's own code stores and loads it.
    In(MemoryVariable),
    /// It is the frame's first short. The routines that make and free the frame store and load it,
    /// while they have the frame pointer on the stack anyway.
    StartsFrame,
}

pub struct Frame {
    pub size: u16,
    offsets: FxHashMap<MemoryVariable, u16>,
    return_address: ReturnAddress,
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
        level: Level,
    ) -> Frame {
        let slots = if is_recursive { slots } else { &[] };
        let lasting = |size, is_per_call| SpillSlot {
            size,
            lifetime: 0..=ProgramPoint::MAX,
            is_per_call,
            accesses: 0.0,
        };
        let mut saved = Vec::new();
        for id in spill_slots.indices() {
            if let SpillSlot { size, is_per_call: true, accesses: BUSY.., .. } = spill_slots[id] {
                spill_slots[id] = lasting(size, false);
                let copy = spill_slots.push(lasting(size, true));
                saved.push((MemoryVariable::SpillSlot(id), MemoryVariable::SpillSlot(copy), size));
            }
        }
        let (mut packed, mut bytes) =
            stack_allocation::pack(spill_slots, |id| spill_slots[id].is_per_call);
        let slot_bytes: usize = slots.iter().map(|&it| usize::from(act.slots[it].size)).sum();
        // The frame also gets the return address, and perhaps a spare byte.
        let is_small = bytes + slot_bytes + 3 <= SMALL_FRAME_BYTES;
        let return_address = if !saves_return {
            ReturnAddress::OnStack
        } else if is_recursive && is_small && level != Level::O0 {
            ReturnAddress::StartsFrame
        } else {
            let id = spill_slots.push(lasting(Size::Short, is_recursive));
            (packed, bytes) = stack_allocation::pack(spill_slots, |id| spill_slots[id].is_per_call);
            ReturnAddress::In(MemoryVariable::SpillSlot(id))
        };
        if level != Level::O0 {
            put_busiest_first(&mut packed, spill_slots);
        }
        let start = if return_address == ReturnAddress::StartsFrame { 2 } else { 0 };
        // A frame that is too large for 16 bits never fits in memory, so its offsets are never
        // used.
        let narrow = |offset: usize| u16::try_from(offset).unwrap_or(u16::MAX);
        let mut offsets: FxHashMap<_, _> = packed
            .into_iter()
            .map(|(id, at)| (MemoryVariable::SpillSlot(id), narrow(start + at)))
            .collect();
        let mut size = narrow(start + bytes);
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
        let call = |routine| MachineInstruction::Call(CallTarget::Routine(routine));
        if self.return_address == ReturnAddress::StartsFrame {
            code.extend([
                MachineInstruction::short(self.size.wrapping_neg()),
                call(Routine::EnterDeep),
            ]);
        } else if self.size > 0 {
            code.extend([MachineInstruction::short(self.size), call(Routine::Enter)]);
        }
        if let ReturnAddress::In(variable) = self.return_address {
            code.push(MachineInstruction::Store(variable, Size::Short, StackId::Return));
        }
        code.extend(
            self.saved
                .iter()
                .flat_map(|&(spill_slot, copy, size)| transfer(spill_slot, copy, size)),
        );
        code
    }

    /// The code that frees the frame and returns.
    pub fn epilogue(&self) -> MachineCode {
        let mut code = MachineCode::new();
        code.extend(
            self.saved
                .iter()
                .flat_map(|&(spill_slot, copy, size)| transfer(copy, spill_slot, size)),
        );
        match self.return_address {
            ReturnAddress::OnStack => {}
            ReturnAddress::In(variable) => {
                code.push(MachineInstruction::Load(variable, Size::Short, StackId::Return))
            }
            ReturnAddress::StartsFrame => {
                let leave = MachineInstruction::TailCall(CallTarget::Routine(Routine::LeaveDeep));
                code.extend([MachineInstruction::short(self.size), leave]);
                return code;
            }
        }
        if self.size > 0 {
            code.extend(at_offset(self.size));
            code.push(MachineInstruction::Store(
                MemoryVariable::FramePointer,
                Size::Short,
                StackId::Working,
            ));
        }
        code.push(MachineInstruction::RETURN);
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

/// Reorders the places that spill slots were packed into, so that those with the most accesses come
/// first. The smallest offsets have the cheapest code ([`at_offset`]).
fn put_busiest_first(
    packed: &mut [(SpillSlotId, usize)],
    spill_slots: &IndexVec<SpillSlotId, SpillSlot>,
) {
    packed.sort_by_key(|&(_, offset)| offset);
    let mut places: Vec<_> = packed.chunk_by_mut(|a, b| a.1 == b.1).collect();
    let accesses = |place: &[(SpillSlotId, usize)]| -> f32 {
        place.iter().map(|&(id, _)| spill_slots[id].accesses).sum()
    };
    places.sort_by(|a, b| accesses(b).total_cmp(&accesses(a)));
    let mut offset = 0;
    for place in places {
        place.iter_mut().for_each(|entry| entry.1 = offset);
        offset += usize::from(spill_slots[place[0].0].size.bytes());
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
