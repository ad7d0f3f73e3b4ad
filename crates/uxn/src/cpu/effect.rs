//! The stack effect of each instruction: how many bytes it pops and pushes.

use crate::Opcode;

#[derive(Clone, Copy)]
pub struct Effect {
    /// The number of bytes that the instruction reads from its own stack.
    pub takes: usize,
    /// The number of bytes by which its own stack grows, or 0 if it does not grow.
    pub grows: usize,
    /// The number of bytes that it pushes on the other stack.
    pub passes: usize,
}

impl Opcode {
    /// Returns the number of bytes that the instruction reads from its own stack.
    #[inline(always)]
    pub fn bytes_taken(self) -> usize {
        Effect::of(self).takes
    }
}

impl Effect {
    pub const fn of(opcode: Opcode) -> Effect {
        let value: usize = if opcode.is_short() { 2 } else { 1 };
        let (takes, gives, passes) = match opcode.base() {
            Opcode::BRK | Opcode::JMI => (0, 0, 0),
            Opcode::JCI => (1, 0, 0),
            Opcode::JSI => (0, 0, 2),
            Opcode::LIT => (0, value, 0),
            Opcode::INC => (value, value, 0),
            Opcode::POP | Opcode::JMP => (value, 0, 0),
            Opcode::SWP => (2 * value, 2 * value, 0),
            Opcode::ROT => (3 * value, 3 * value, 0),
            Opcode::DUP => (value, 2 * value, 0),
            Opcode::OVR => (2 * value, 3 * value, 0),
            Opcode::EQU | Opcode::NEQ | Opcode::GTH | Opcode::LTH => (2 * value, 1, 0),
            Opcode::JCN | Opcode::STZ | Opcode::STR | Opcode::DEO => (value + 1, 0, 0),
            Opcode::JSR => (value, 0, 2),
            Opcode::STH => (value, 0, value),
            Opcode::LDZ | Opcode::LDR | Opcode::DEI => (1, value, 0),
            Opcode::LDA => (2, value, 0),
            Opcode::STA => (value + 2, 0, 0),
            Opcode::SFT => (value + 1, value, 0),
            // `NIP`, and the arithmetic and bitwise operations.
            _ => (2 * value, value, 0),
        };
        let grows = if opcode.is_keep() { gives } else { gives.saturating_sub(takes) };
        Effect { takes, grows, passes }
    }
}
