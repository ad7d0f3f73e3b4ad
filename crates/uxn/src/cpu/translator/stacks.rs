//! The two stacks as the recorder sees them. Each byte is known by where it comes from, so that
//! literals and shuffles need no code.

use std::ops::Range;

use super::code::Words;
use crate::cpu::Machine;
use crate::cpu::stack::STACK_BYTES;

/// A register for a result. The registers of constants come after these.
pub type Temporary = u8;

/// A trace can reach this many bytes of each stack, on either side of the top that it starts with.
const REACH: i8 = 48;
pub const SLOTS: usize = 4 * REACH as usize;
/// No instruction pops or pushes more bytes than this.
const MARGIN: i8 = 6;

/// A byte of a stack, by its distance from the top that the trace starts with. As in the machine, the
/// stack grows towards lower offsets, and a short's low byte has the lower offset.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    pub stack: u8,
    pub offset: i8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Byte {
    Constant(u8),
    /// What the slot held when the trace started. A trace writes to the real stacks only at its end.
    Initial(Slot),
    /// A register whose high byte is zero.
    Whole(Temporary),
    Low(Temporary),
    High(Temporary),
}

/// The high byte and then the low byte.
pub type Short = [Byte; 2];

pub fn constant(value: u16) -> Short {
    value.to_be_bytes().map(Byte::Constant)
}

impl Byte {
    /// Returns its value at this moment of a trace's run.
    pub fn value(self, machine: &Machine, words: &Words) -> u8 {
        match self {
            Byte::Constant(value) => value,
            Byte::Initial(slot) => {
                machine.stacks[usize::from(slot.stack)].bytes[slot.index(machine)]
            }
            Byte::Whole(register) | Byte::Low(register) => words[usize::from(register)] as u8,
            Byte::High(register) => (words[usize::from(register)] >> 8) as u8,
        }
    }
}

impl Slot {
    pub fn index(self, machine: &Machine) -> usize {
        machine.stacks[usize::from(self.stack)].top.wrapping_add_signed(self.offset.into())
    }

    /// The slot of a short's high byte, if this is that of its low byte.
    pub fn under(self) -> Slot {
        Slot { offset: self.offset + 1, ..self }
    }
}

/// How far a trace has moved each stack.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Extent {
    pub tops: [i8; 2],
    /// The offsets that have been read or written.
    pub used: [Range<i8>; 2],
}

impl Extent {
    /// Returns the lowest top with which a stack stays inside its array, and the distance to the
    /// highest. Index 0 stays unused, as in the plain interpreter.
    pub fn allowed_tops(&self, stack: usize) -> [u16; 2] {
        let Range { start, end } = self.used[stack];
        let lowest = 1 + u16::from(start.unsigned_abs());
        [lowest, STACK_BYTES as u16 - u16::from(end.unsigned_abs()) - lowest]
    }
}

pub struct Stacks {
    /// `None` is a byte that has not changed.
    bytes: [[Option<Byte>; 2 * REACH as usize]; 2],
    pub extent: Extent,
}

impl Stacks {
    pub fn new(extent: Extent, changes: &[(Slot, Byte)]) -> Stacks {
        let mut stacks = Stacks { bytes: [[None; _]; 2], extent };
        changes.iter().for_each(|&(slot, byte)| *stacks.at(slot) = Some(byte));
        stacks
    }

    fn at(&mut self, Slot { stack, offset }: Slot) -> &mut Option<Byte> {
        &mut self.bytes[usize::from(stack)][(offset + REACH) as usize]
    }

    pub fn has_room(&self) -> bool {
        self.extent.tops.iter().all(|top| top.abs() <= REACH - MARGIN)
    }

    pub fn pop(&mut self, stack: usize) -> Byte {
        let (top, used) = (&mut self.extent.tops[stack], &mut self.extent.used[stack]);
        let slot = Slot { stack: stack as u8, offset: *top };
        *top += 1;
        used.end = used.end.max(*top);
        self.at(slot).unwrap_or(Byte::Initial(slot))
    }

    pub fn push(&mut self, stack: usize, byte: Byte) {
        let (top, used) = (&mut self.extent.tops[stack], &mut self.extent.used[stack]);
        *top -= 1;
        used.start = used.start.min(*top);
        let slot = Slot { stack: stack as u8, offset: *top };
        *self.at(slot) = (byte != Byte::Initial(slot)).then_some(byte);
    }

    /// Returns the bytes that have changed, with the deepest of each stack first. Those that have been
    /// popped are included, because a program can move a stack's pointer and see them again.
    pub fn changes(&self) -> impl Iterator<Item = (Slot, Byte)> {
        (0..2).flat_map(move |stack| {
            self.extent.used[stack].clone().rev().filter_map(move |offset| {
                let byte = self.bytes[stack][(offset + REACH) as usize]?;
                Some((Slot { stack: stack as u8, offset }, byte))
            })
        })
    }

    pub fn replace(&mut self, old: Byte, new: Byte) {
        for (bytes, used) in self.bytes.iter_mut().zip(&self.extent.used) {
            let used = &mut bytes[(used.start + REACH) as usize..(used.end + REACH) as usize];
            used.iter_mut().filter(|it| **it == Some(old)).for_each(|it| *it = Some(new));
        }
    }
}
