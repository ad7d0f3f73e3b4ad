//! The code that traces are translated into, and the memory that holds it.
//!
//! An operation is a few 16-bit words: its [`Kind`], and then its operands. Most operands are the
//! numbers of registers. A constant is a register that nothing writes, so no operation needs a
//! second form for constants.
//!
//! The latest result is also in the *accumulator*, which is one of the host's own registers. Reading
//! it there is quicker than waiting for it to reach memory and come back.

use crate::MEMORY_BYTES;

/// The place of an operation in the code, in units of [`ALIGNMENT`] words.
pub type Label = u16;
pub const ALIGNMENT: usize = 4;

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Operation {
            $($(#[$doc])* $name,)*
        }

        const OPERATIONS: &[Operation] = &[$(Operation::$name,)*];
    };
}

operations! {
    /// Returns to the translator. Its kind is 0, so all of the code that is still blank does this.
    Leave,
    /// `result, left, right`, as for each operation down to `Join`.
    Add,
    Subtract,
    Multiply,
    Divide,
    And,
    Or,
    Xor,
    Shift,
    Equal,
    NotEqual,
    Less,
    /// Makes a short from a high byte and a low byte.
    Join,
    /// `sum, left, right`. The address is the sum, and the result is in the register after it.
    Load,
    /// `sum, left, value, right, exit`. The address is the sum.
    Store,
    /// `result, address`
    LoadVariable,
    /// `address, value`
    StoreVariable,
    /// `exit, left, right`, as for the next three. These are the guards.
    ExitIfEqual,
    ExitIfNotEqual,
    ExitIfLess,
    ExitIfNotLess,
    /// Three pairs of `offset, register`, as for the next three. They move values between a stack and the
    /// registers.
    FetchWorking,
    FetchReturn,
    SpillWorking,
    SpillReturn,
    /// `exit`, and then the `lowest, span` of the tops that each stack may have.
    CheckStacks,
    /// `steps, pc, working, return`. Ends a trace, moves each top, and enters the trace at `pc`.
    Link,
    /// `exit, port, result`
    Input,
    /// `exit, port, value`
    Output,
    /// `exit, value, pc, first, count, growth`. A probe that the `count` values from `first` pass.
    Check,
    /// The same operands, for any other probe.
    Probe,
}

impl Operation {
    /// Computes an operation from `Add` to `Join`. A byte operation keeps the low byte of this.
    #[inline(always)]
    pub fn compute(self, left: u16, right: u16) -> u16 {
        match self {
            Operation::Add => left.wrapping_add(right),
            Operation::Subtract => left.wrapping_sub(right),
            Operation::Multiply => left.wrapping_mul(right),
            Operation::Divide => left.checked_div(right).unwrap_or(0),
            Operation::And => left & right,
            Operation::Or => left | right,
            Operation::Xor => left ^ right,
            Operation::Shift => left >> (right & 0x0f) << (right >> 4 & 0x0f),
            Operation::Equal => (left == right).into(),
            Operation::NotEqual => (left != right).into(),
            Operation::Less => (left < right).into(),
            Operation::Join => left << 8 | right & 0xff,
            _ => unreachable!("this operation computes nothing"),
        }
    }
}

/// An operation in the high five bits, then a bit for shorts, and then two bits of mode. They say
/// which of the second and third operands are in the accumulator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind(pub u8);

/// The number of values that a fetch or a spill moves. One with fewer repeats its last.
pub const TRANSFERS: usize = 3;

impl Kind {
    pub const fn new(operation: Operation, is_short: bool, mode: u8) -> Kind {
        Kind((operation as u8) << 3 | (is_short as u8) << 2 | mode)
    }

    pub const fn operation(self) -> Operation {
        let index = self.0 as usize >> 3;
        if index < OPERATIONS.len() { OPERATIONS[index] } else { Operation::Leave }
    }

    pub const fn is_short(self) -> bool {
        self.0 & 4 != 0
    }

    pub const fn mode(self) -> usize {
        self.0 as usize & 3
    }

    /// The distance to the next operation's label.
    pub const fn length(self) -> Label {
        use Operation::*;
        match self.operation() {
            FetchWorking | FetchReturn | SpillWorking | SpillReturn => 2,
            Store | CheckStacks | Link | Check | Probe => 2,
            _ => 1,
        }
    }
}

const ENTRIES: usize = 1 << u16::BITS;
const OPERATIONS_START: usize = ENTRIES + MEMORY_BYTES;
const WORDS: usize = OPERATIONS_START + ((1 << Label::BITS) + 1) * ALIGNMENT;

/// The registers, the label of the trace that starts at each address, and the operations. Each part
/// has room for every 16-bit index, so the host never checks a bound.
pub type Words = [u16; WORDS];

/// The system gives zeroed memory a page at a time, so the unused part costs nothing.
pub fn blank_words() -> Box<Words> {
    vec![0; WORDS].try_into().expect("the length is right")
}

/// Returns the index of the word that has the label of the trace at `pc`, or else 0.
#[inline(always)]
pub fn entry_index(pc: u16) -> usize {
    ENTRIES + usize::from(pc)
}

/// Returns the index of an operation's kind, which its operands follow.
#[inline(always)]
pub fn operation_index(label: Label) -> usize {
    OPERATIONS_START + usize::from(label) * ALIGNMENT
}
