//! The code that traces are translated into: a list of [quadruples](Quad).
//!
//! Each operand is a register plus a constant. So most additions need no operation of their own: a
//! counter that has gone up twice is `r1 + 2`, and an element of an array is at `r2 + table`.
//!
//! The latest result is also in the *accumulator*, which is one of the host's own registers. Reading
//! it there is quicker than waiting for it to reach memory and come back.

use super::dispatch::Handler;

/// The index of a quadruple in the code.
pub type Label = u16;
/// No code is this long.
pub const NOWHERE: Label = Label::MAX;

/// The first register always holds 0. The [inputs](super::stacks::Input) come next, and the rest are
/// for results.
pub type Register = u8;
pub type Registers = [u16; 1 << Register::BITS];
pub const ZERO: Register = 0;

/// The sum of a register and a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C, packed)]
pub struct Value {
    pub register: Register,
    pub offset: u16,
}

impl Value {
    pub const fn constant(value: u16) -> Value {
        Value { register: ZERO, offset: value }
    }

    pub const fn of(register: Register) -> Value {
        Value { register, offset: 0 }
    }

    pub fn as_constant(self) -> Option<u16> {
        (self.register == ZERO).then_some(self.offset)
    }

    pub fn plus(self, offset: u16) -> Value {
        Value { offset: self.offset.wrapping_add(offset), ..self }
    }

    #[inline(always)]
    pub fn get(self, registers: &Registers) -> u16 {
        registers[usize::from(self.register)].wrapping_add(self.offset)
    }
}

/// An operation with its operands. Each operation uses only some of the fields.
#[derive(Clone, Copy)]
pub struct Quad {
    pub handler: Handler,
    pub kind: Kind,
    pub result: Register,
    pub left: Value,
    pub right: Value,
    /// The number of its exit. For `Enter`, `Link` and `Chain`, it is the number of their own data.
    pub index: u16,
    /// The trace that a guard or a `Chain` jumps to.
    pub target: Label,
}

impl Quad {
    pub fn new(operation: Operation, is_short: bool, left: Value, right: Value) -> Quad {
        let kind = Kind::new(operation, is_short, 0);
        Quad {
            handler: Handler::of(kind),
            kind,
            result: ZERO,
            left,
            right,
            index: 0,
            target: NOWHERE,
        }
    }
}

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
    /// `result = left + right`, and likewise for each operation down to `Join`.
    Add,
    Subtract,
    Multiply,
    Divide,
    And,
    Or,
    Xor,
    /// Shifts both ways, as `SFT` does.
    Shift,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    /// Makes a short from a high byte and a low byte.
    Join,
    /// Reads from the address `left`.
    Load,
    /// Writes `left` to the address `right`, and exits if that has changed translated code.
    Store,
    /// The same two for a constant address, which is `right`. No trace has a copy of that byte.
    LoadVariable,
    StoreVariable,
    /// These four are the guards. They compare `left` with `right`.
    ExitIfEqual,
    ExitIfNotEqual,
    ExitIfLess,
    ExitIfNotLess,
    /// Checks the stacks, and fetches values from them into registers.
    Enter,
    /// Ends a trace of `right` steps. It updates the stacks, and goes on with the trace at the address
    /// `left`.
    Link,
    /// Does the work of the `Link` after it in a quicker way, if it can.
    Chain,
    /// Reads from the port `right`.
    Input,
    /// Writes `left` to the port `right`.
    Output,
    /// Shows `left` to the monitor's probe at the address `right`.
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
            Operation::ShiftRight => (u32::from(left).wrapping_shr(right.into())) as u16,
            Operation::Equal => (left == right).into(),
            Operation::NotEqual => (left != right).into(),
            Operation::Less => (left < right).into(),
            Operation::Join => left << 8 | right & 0xff,
            _ => unreachable!("this operation computes nothing"),
        }
    }

    pub fn is_commutative(self) -> bool {
        use Operation::*;
        matches!(self, Add | Multiply | And | Or | Xor)
            || matches!(self, Equal | NotEqual | ExitIfEqual | ExitIfNotEqual)
    }

    pub fn is_guard(self) -> bool {
        use Operation::*;
        matches!(self, ExitIfEqual | ExitIfNotEqual | ExitIfLess | ExitIfNotLess)
    }
}

/// An operation in the high five bits, then a bit for shorts, and then the two bits of its mode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind(pub u8);

// Each bit of the mode saves the reading of a register. An operation is also right without it.
pub const LEFT_IN_ACCUMULATOR: u8 = 1;
pub const RIGHT_IS_CONSTANT: u8 = 2;

impl Kind {
    pub const fn new(operation: Operation, is_short: bool, mode: u8) -> Kind {
        Kind((operation as u8) << 3 | (is_short as u8) << 2 | mode)
    }

    pub const fn operation(self) -> Operation {
        OPERATIONS[(self.0 as usize >> 3) % OPERATIONS.len()]
    }

    pub const fn is_short(self) -> bool {
        self.0 & 4 != 0
    }

    pub const fn has(self, mode: u8) -> bool {
        self.0 & mode != 0
    }
}

/// The number of kinds. Their values have no gaps.
pub const KINDS: usize = OPERATIONS.len() << 3;
