//! What the translator must know of each address: how often a jump goes there, and whether the byte
//! there may be copied into a trace.

use std::ops::Range;

use crate::MEMORY_BYTES;

/// An estimate of how often an instruction must run to repay its translation.
const HOT: u8 = 200;
/// Addresses share counters. Two that collide only become hot sooner.
const COUNTERS: usize = 4096;

/// The plain interpreter has written to the byte.
const WRITTEN: u8 = 1;
/// The byte can change while traces exist, so a trace must read it each time.
const VOLATILE: u8 = 2;
/// A trace relies on the byte's value.
const COPIED: u8 = 4;

#[derive(Clone)]
pub struct Profile {
    heat: [u8; COUNTERS],
    marks: [u8; MEMORY_BYTES],
    /// Whether the traces have become wrong. None may run until all of them are dropped.
    pub is_stale: bool,
    /// The number of instructions that the machine has run.
    pub age: u64,
}

impl Profile {
    pub const EMPTY: Profile =
        Profile { heat: [0; COUNTERS], marks: [0; MEMORY_BYTES], is_stale: false, age: 0 };

    /// Counts an arrival at `pc`, and returns whether it is hot.
    #[inline(always)]
    pub fn warm(&mut self, pc: u16) -> bool {
        let heat = &mut self.heat[usize::from(pc) % COUNTERS];
        if *heat == HOT {
            return true;
        }
        *heat += 1;
        false
    }

    /// Makes every address hot, so that a test can translate code which runs only once.
    #[cfg(test)]
    pub(super) fn heat_everything(&mut self) {
        self.heat = [HOT; COUNTERS];
    }

    pub(super) fn cool(&mut self, pc: u16) {
        self.heat[usize::from(pc) % COUNTERS] = 0;
    }

    #[inline(always)]
    pub fn note_write(&mut self, address: u16) {
        self.marks[usize::from(address)] |= WRITTEN;
        if self.is_copied(address) {
            std::hint::cold_path();
            self.make_volatile(address);
        }
    }

    /// A device that writes over code has loaded other code, which is not likely to change again.
    pub fn note_device_write(&mut self, addresses: Range<usize>) {
        self.is_stale |= self.marks[addresses].iter().fold(0, |all, it| all | it) & COPIED != 0;
    }

    #[inline(always)]
    pub(super) fn is_copied(&self, address: u16) -> bool {
        self.marks[usize::from(address)] & COPIED != 0
    }

    #[inline(always)]
    pub(super) fn make_volatile(&mut self, address: u16) {
        self.is_stale |= self.is_copied(address);
        self.marks[usize::from(address)] |= VOLATILE;
    }

    /// Returns whether a trace may copy a byte of code, and if so watches that byte. A literal that
    /// has been written is a variable. Other code that has been written was probably generated once.
    pub(super) fn try_copy(&mut self, address: u16, is_literal: bool) -> bool {
        let marks = &mut self.marks[usize::from(address)];
        let may_copy = *marks & (VOLATILE | if is_literal { WRITTEN } else { 0 }) == 0;
        *marks |= if may_copy { COPIED } else { 0 };
        may_copy
    }

    pub(super) fn forget_traces(&mut self) {
        self.marks.iter_mut().for_each(|marks| *marks &= !COPIED);
        (self.heat, self.is_stale) = ([0; COUNTERS], false);
    }
}
