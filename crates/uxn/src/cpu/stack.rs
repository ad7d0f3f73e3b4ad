//! A circular stack of 256 bytes, arranged so that instructions never have to wrap an index.
//!
//! The bytes are in an array, and the stack grows towards index 0. A short's high byte is pushed
//! first, so the short is stored low byte first, and most hosts move it with one instruction.
//!
//! Before an instruction runs, one comparison checks that all bytes that it accesses are inside the
//! array. If not, the array is [rotated](CircularStack::rotate) by half, which moves the top to the
//! middle, and the instruction starts again. A stack that has never been rotated reaches the
//! array's edge exactly when it would overflow or underflow. So detecting those errors costs
//! nothing extra.

use serde::{Deserialize, Serialize};

use crate::monitor::Note;

pub const STACK_BYTES: usize = 256;
const HALF: u8 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StackName {
    Working,
    Return,
}

/// An instruction that was not run, because a stack would have wrapped around.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StackFault {
    pub stack: StackName,
    /// True for an overflow, and false for an underflow.
    pub overflow: bool,
    /// The instruction's address.
    pub pc: u16,
    /// The bytes on the return stack, oldest first.
    pub return_stack: Vec<u8>,
    /// The monitor's trail, which is empty unless the run is checked.
    pub trail: Vec<Note>,
}

#[derive(Clone)]
pub struct CircularStack {
    /// The last byte is spare. With it, any 8-bit index is a valid place for a short.
    pub(super) bytes: [u8; STACK_BYTES + 1],
    /// The index of the byte that was pushed last, from 1 to 256.
    pub(super) top: usize,
    /// How far the array is rotated: 0 or 128 bytes.
    rotation: u8,
}

impl CircularStack {
    pub(super) const EMPTY: CircularStack =
        CircularStack { bytes: [0; _], top: STACK_BYTES, rotation: 0 };

    /// Returns the number of the next free slot, as the program sees it.
    pub fn pointer(&self) -> u8 {
        (STACK_BYTES - self.top) as u8 ^ self.rotation
    }

    pub fn set_pointer(&mut self, pointer: u8) {
        self.top = STACK_BYTES - usize::from(pointer ^ self.rotation);
    }

    /// Returns the byte in a slot, as the program numbers them.
    pub fn slot(&self, slot: u8) -> u8 {
        self.bytes[STACK_BYTES - 1 - usize::from(slot ^ self.rotation)]
    }

    /// Returns the bytes below the pointer, oldest first.
    pub fn contents(&self) -> Vec<u8> {
        (0..self.pointer()).map(|slot| self.slot(slot)).collect()
    }

    /// Pushes a byte. The array must have room for it.
    pub(super) fn push(&mut self, byte: u8) {
        self.top -= 1;
        self.bytes[self.top] = byte;
    }

    /// Swaps the two halves of the array. The running program cannot see any change.
    pub(super) fn rotate(&mut self) {
        let pointer = self.pointer();
        self.bytes[..STACK_BYTES].rotate_left(HALF.into());
        self.rotation ^= HALF;
        self.set_pointer(pointer);
    }
}
