//! Traps, which stop the processor for a debugger.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::MEMORY_BYTES;

#[derive(Clone)]
pub struct Traps {
    /// The processor stops before an instruction at one of these addresses.
    pub instructions: FixedBitSet,
    /// It stops after an instruction or a device writes to one of these.
    pub writes: FixedBitSet,
}

impl Default for Traps {
    fn default() -> Traps {
        let empty = FixedBitSet::with_capacity(MEMORY_BYTES);
        Traps { instructions: empty.clone(), writes: empty }
    }
}

/// A write to memory that a trap has caught.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrappedWrite {
    /// The address of the instruction that made it.
    pub pc: u16,
    pub addresses: Range<usize>,
}
