//! The two stacks as the recorder sees them. Each byte is known by where it comes from, so that
//! literals and shuffles need no code.

use std::ops::Range;

use super::code::{Register, Registers, Value};
use crate::cpu::stack::{CircularStack, StackName};

/// A trace can reach this many bytes of each stack, on either side of the top that it starts with.
/// With more, the inputs would leave too few registers for results.
const REACH: i8 = 28;
pub const SLOTS: usize = 4 * REACH as usize;
/// No instruction pops or pushes more bytes than this.
const MARGIN: i8 = 6;

/// A byte of a stack, by its distance from the top that the trace starts with. As in the machine, the
/// stack grows towards lower offsets, and a short's low byte has the lower offset.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    pub stack: StackName,
    pub offset: i8,
}

impl Slot {
    pub const STACKS: [StackName; 2] = [StackName::Working, StackName::Return];

    pub fn index(self, stack: &CircularStack) -> usize {
        (stack.top as u8).wrapping_add_signed(self.offset).into()
    }

    /// The slot of a short's high byte, if this is that of its low byte.
    pub fn under(self) -> Slot {
        Slot { offset: self.offset + 1, ..self }
    }
}

/// A byte or a short that is on a stack when a trace starts. It has the same register in every trace,
/// so a trace can leave it there for the next.
#[derive(Clone, Copy)]
pub struct Input {
    pub slot: Slot,
    pub is_short: bool,
}

/// The first register after those of the inputs. Nothing reads it.
pub const SCRATCH: Register = 1 + 4 * REACH as Register;
pub const FIRST_TEMPORARY: Register = SCRATCH + 1;

impl Input {
    pub fn register(self) -> Register {
        1 + ((self.slot.offset as u8) << 2 | (self.slot.stack as u8) << 1 | u8::from(self.is_short))
    }

    fn in_register(register: Register) -> Input {
        let bits = register - 1;
        let slot =
            Slot { stack: Slot::STACKS[usize::from(bits >> 1 & 1)], offset: (bits >> 2) as i8 };
        Input { slot, is_short: bits & 1 != 0 }
    }
}

/// It has a bit for the register of each input.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct InputSet(u128);

impl InputSet {
    pub fn with(self, input: Input) -> InputSet {
        InputSet(self.0 | 1 << input.register())
    }

    pub fn contains(self, input: Input) -> bool {
        (0..REACH).contains(&input.slot.offset) && self.0 >> input.register() & 1 != 0
    }

    pub fn without(self, others: InputSet) -> InputSet {
        InputSet(self.0 & !others.0)
    }

    pub fn iter(mut self) -> impl Iterator<Item = Input> {
        (0..self.0.count_ones()).map(move |_| {
            let register = self.0.trailing_zeros();
            self.0 &= self.0 - 1;
            Input::in_register(register as Register)
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Byte {
    Constant(u8),
    /// What the slot held when the trace started. A trace writes to the real stacks only at its end.
    Initial(Slot),
    /// A register whose high byte is zero.
    Whole(Register),
    Low(Value),
    High(Value),
}

/// The high byte and then the low byte.
pub type Short = [Byte; 2];

pub fn constant(value: u16) -> Short {
    value.to_be_bytes().map(Byte::Constant)
}

impl Byte {
    /// Returns its value at this moment of a trace's run.
    pub fn get(self, stacks: &[CircularStack; 2], registers: &Registers) -> u8 {
        match self {
            Byte::Constant(value) => value,
            Byte::Initial(slot) => {
                let stack = &stacks[slot.stack as usize];
                stack.bytes[slot.index(stack)]
            }
            Byte::Whole(register) => registers[usize::from(register)] as u8,
            Byte::Low(value) => value.get(registers) as u8,
            Byte::High(value) => (value.get(registers) >> 8) as u8,
        }
    }

    /// Returns what the byte is, given that `register` holds `known`.
    pub fn given(self, register: Register, known: u8) -> Byte {
        let sum = |value: Value| constant(value.offset.wrapping_add(known.into()));
        match self {
            Byte::Whole(it) if it == register => Byte::Constant(known),
            Byte::High(value) if value.register == register => sum(value)[0],
            Byte::Low(value) if value.register == register => sum(value)[1],
            _ => self,
        }
    }
}

/// How far a trace has moved each stack.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Extent {
    pub tops: [i8; 2],
    /// The offsets that have been read or written.
    pub used: [Range<i8>; 2],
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
        &mut self.bytes[stack as usize][(offset + REACH) as usize]
    }

    fn change(&self, Slot { stack, offset }: Slot) -> Option<Byte> {
        self.bytes[stack as usize][(offset + REACH) as usize]
    }

    pub fn has_room(&self) -> bool {
        self.extent.tops.iter().all(|top| top.abs() <= REACH - MARGIN)
    }

    pub fn pop(&mut self, stack: usize) -> Byte {
        let (top, used) = (&mut self.extent.tops[stack], &mut self.extent.used[stack]);
        let slot = Slot { stack: Slot::STACKS[stack], offset: *top };
        *top += 1;
        used.end = used.end.max(*top);
        self.change(slot).unwrap_or(Byte::Initial(slot))
    }

    pub fn push(&mut self, stack: usize, byte: Byte) {
        let (top, used) = (&mut self.extent.tops[stack], &mut self.extent.used[stack]);
        *top -= 1;
        used.start = used.start.min(*top);
        let slot = Slot { stack: Slot::STACKS[stack], offset: *top };
        *self.at(slot) = (byte != Byte::Initial(slot)).then_some(byte);
    }

    /// Returns the bytes that have changed, with the deepest of each stack first. Those that have been
    /// popped are included, because a program can move a stack's pointer and see them again.
    pub fn changes(&self) -> impl Iterator<Item = (Slot, Byte)> {
        Slot::STACKS.into_iter().flat_map(move |stack| {
            let slots =
                self.extent.used[stack as usize].clone().map(move |offset| Slot { stack, offset });
            slots.rev().filter_map(|slot| Some((slot, self.change(slot)?)))
        })
    }

    /// Returns whether a trace that started here would have the same value for `input`.
    pub fn keeps(&self, Input { slot, is_short }: Input) -> bool {
        self.extent.tops[slot.stack as usize] == 0
            && self.change(slot).is_none()
            && (!is_short || self.change(slot.under()).is_none())
    }

    pub fn assume(&mut self, register: Register, known: u8) {
        for (bytes, used) in self.bytes.iter_mut().zip(&self.extent.used) {
            let used = &mut bytes[(used.start + REACH) as usize..(used.end + REACH) as usize];
            used.iter_mut().flatten().for_each(|it| *it = it.given(register, known));
        }
    }
}
