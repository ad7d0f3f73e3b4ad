//! What each instruction does.
//!
//! Each operation is written once, in [`Execution::execute`], which is generic over the opcode.
//! Each of the 256 opcodes gets its own copy, in which the optimiser removes the `match` and the
//! tests of the mode bits. Everything is inlined, so that the [`Registers`] can stay in the host's
//! registers.

use std::sync::atomic::{Ordering, compiler_fence};

use super::Machine;
use super::effect::Effect;
use super::stack::{STACK_BYTES, StackName};
use crate::{MEMORY_BYTES, Opcode};

/// The reason why a burst must end before the next instruction.
#[derive(Clone, Copy)]
pub enum Pause {
    Break,
    /// A jump has gone back to an address that the translator should look at.
    Hot,
    /// A `DEI` needs a value from a device. `stack` has room for that value.
    Input {
        port: u8,
        short: bool,
        stack: StackName,
    },
    /// A `DEO` has a value to deliver.
    Output {
        port: u8,
        short: bool,
        value: u16,
    },
    /// The instruction at `pc` has not run, because it would access a byte outside this stack's
    /// array.
    Edge(StackName),
}

pub struct Registers {
    pub pc: u16,
    /// Copies of each stack's `top`. They are written back before a device or the caller can read
    /// the stacks.
    pub tops: [usize; 2],
}

const STACK_NAMES: [StackName; 2] = [StackName::Working, StackName::Return];

/// The execution of one instruction. Values are `u16` in both modes. In byte mode, a push keeps
/// only the low byte.
pub struct Execution<'a, const OPCODE: u8> {
    machine: &'a mut Machine,
    registers: &'a mut Registers,
    /// The index of the next operand. In keep mode a pop changes this index, but not the stack's
    /// top.
    operand: usize,
}

impl<const OPCODE: u8> Execution<'_, OPCODE> {
    const OPERATION: Opcode = Opcode(OPCODE).base();
    const SHORT: bool = Opcode(OPCODE).is_short();
    const KEEP: bool = Opcode(OPCODE).is_keep();
    const EFFECT: Effect = Effect::of(Opcode(OPCODE));
    /// The indices of the stack that the instruction works on, and of the other one.
    const OWN: usize = Opcode(OPCODE).is_return() as usize;
    const OTHER: usize = 1 - Self::OWN;

    /// If the instruction would access a byte outside a stack's array, returns that stack.
    #[inline(always)]
    pub fn edge(registers: &Registers) -> Option<StackName> {
        let Effect { takes, grows, passes } = Self::EFFECT;
        if !fits(registers.tops[Self::OWN], takes, grows) {
            Some(STACK_NAMES[Self::OWN])
        } else if !fits(registers.tops[Self::OTHER], 0, passes) {
            Some(STACK_NAMES[Self::OTHER])
        } else {
            None
        }
    }

    /// Returns the addresses of the high byte and the low byte that the instruction is about to load
    /// or store. They are ports for a `DEO`, and one address twice for a byte.
    #[inline(always)]
    pub fn addresses(machine: &Machine, registers: &Registers) -> [u16; 2] {
        let (bytes, top) = (&machine.stacks[Self::OWN].bytes, registers.tops[Self::OWN]);
        let (byte, next) = (|at: usize| bytes[at % STACK_BYTES], registers.pc.wrapping_add(1));
        let (address, last) = match Self::OPERATION {
            Opcode::LIT => (next, ALL_MEMORY),
            Opcode::LDZ | Opcode::STZ | Opcode::DEO => (byte(top).into(), ZERO_PAGE),
            Opcode::LDR | Opcode::STR => (next.wrapping_add(byte(top) as i8 as u16), ALL_MEMORY),
            Opcode::LDA | Opcode::STA => {
                (u16::from_le_bytes([byte(top), byte(top + 1)]), ALL_MEMORY)
            }
            _ => return [0; 2],
        };
        [address, address.wrapping_add(Self::SHORT.into()) & last]
    }

    /// Runs the instruction. [`edge`](Self::edge) must have returned `None`.
    #[inline(always)]
    pub fn run(machine: &mut Machine, registers: &mut Registers) -> Result<(), Pause> {
        let operand = registers.tops[Self::OWN];
        registers.pc = registers.pc.wrapping_add(1);
        Execution::<OPCODE> { machine, registers, operand }.execute()
    }

    #[inline(always)]
    fn execute(&mut self) -> Result<(), Pause> {
        match Self::OPERATION {
            Opcode::BRK => return Err(Pause::Break),
            Opcode::JCI => {
                let target = self.immediate_target();
                self.jump_if_popped(target);
            }
            Opcode::JMI => self.registers.pc = self.immediate_target(),
            Opcode::JSI => {
                let target = self.immediate_target();
                self.push_short_on(Self::OTHER, self.registers.pc);
                self.registers.pc = target;
            }
            Opcode::LIT => {
                let pc = self.registers.pc;
                self.registers.pc = pc.wrapping_add(if Self::SHORT { 2 } else { 1 });
                self.load(pc, ALL_MEMORY);
            }

            // a -- a+1
            Opcode::INC => {
                let a = self.pop();
                self.push(a.wrapping_add(1));
            }
            // a --
            Opcode::POP => _ = self.pop(),
            // a b -- b
            Opcode::NIP => self.binary(|_, b| b),
            // a b -- b a
            Opcode::SWP => {
                let (b, a) = (self.pop_alone(), self.pop());
                self.push(b).push(a);
            }
            // a b c -- b c a
            Opcode::ROT => {
                let (c, b, a) = (self.pop_alone(), self.pop_alone(), self.pop());
                self.push(b).push(c).push(a);
            }
            // a -- a a
            Opcode::DUP => {
                let a = self.pop();
                self.push(a).push(a);
            }
            // a b -- a b a
            Opcode::OVR => {
                let (b, a) = (self.pop(), self.pop());
                self.push(a).push(b).push(a);
            }

            Opcode::EQU => self.compare(|a, b| a == b),
            Opcode::NEQ => self.compare(|a, b| a != b),
            Opcode::GTH => self.compare(|a, b| a > b),
            Opcode::LTH => self.compare(|a, b| a < b),

            // target --
            Opcode::JMP => self.registers.pc = self.pop_target(),
            // condition target --
            Opcode::JCN => {
                let target = self.pop_target();
                self.jump_if_popped(target);
            }
            // target -- and the return address goes on the other stack
            Opcode::JSR => {
                let target = self.pop_target();
                self.push_short_on(Self::OTHER, self.registers.pc);
                self.registers.pc = target;
            }
            // a -- and it goes on the other stack
            Opcode::STH => {
                let a = self.pop();
                self.push_on(Self::OTHER, a);
            }

            // Loads are `address -- value`, and stores are `value address --`.
            Opcode::LDZ => {
                let address = self.pop_byte();
                self.load(address as u16, ZERO_PAGE);
            }
            Opcode::STZ => {
                let address = self.pop_byte();
                self.store(address as u16, ZERO_PAGE);
            }
            Opcode::LDR => {
                let address = self.pop_relative();
                self.load(address, ALL_MEMORY);
            }
            Opcode::STR => {
                let address = self.pop_relative();
                self.store(address, ALL_MEMORY);
            }
            Opcode::LDA => {
                let address = self.pop_short();
                self.load(address, ALL_MEMORY);
            }
            Opcode::STA => {
                let address = self.pop_short();
                self.store(address, ALL_MEMORY);
            }

            // port -- value
            Opcode::DEI => {
                let (port, stack) = (self.pop_byte(), STACK_NAMES[Self::OWN]);
                return Err(Pause::Input { port, short: Self::SHORT, stack });
            }
            // value port --
            Opcode::DEO => {
                let (port, value) = (self.pop_byte(), self.pop());
                return Err(Pause::Output { port, short: Self::SHORT, value });
            }

            Opcode::ADD => self.binary(u16::wrapping_add),
            Opcode::SUB => self.binary(u16::wrapping_sub),
            Opcode::MUL => self.binary(u16::wrapping_mul),
            Opcode::DIV => self.binary(|a, b| a.checked_div(b).unwrap_or(0)),
            Opcode::AND => self.binary(|a, b| a & b),
            Opcode::ORA => self.binary(|a, b| a | b),
            Opcode::EOR => self.binary(|a, b| a ^ b),
            // a shift -- a, moved right by the low nibble and then left by the high one
            Opcode::SFT => {
                let (shift, a) = (self.pop_byte(), self.pop());
                self.push(a >> (shift & 0x0f) << (shift >> 4));
            }
            _ => unreachable!("an opcode without its modes is one of the above"),
        }
        Ok(())
    }

    /// a b -- c
    #[inline(always)]
    fn binary(&mut self, operation: impl Fn(u16, u16) -> u16) {
        let (b, a) = (self.pop(), self.pop());
        self.push(operation(a, b));
    }

    /// a b -- flag, which is a byte in either mode
    #[inline(always)]
    fn compare(&mut self, test: impl Fn(u16, u16) -> bool) {
        let (b, a) = (self.pop(), self.pop());
        self.push_byte_on(Self::OWN, test(a, b) as u8);
    }

    // The stacks.

    #[inline(always)]
    fn pop_byte(&mut self) -> u8 {
        let byte = self.machine.stacks[Self::OWN].bytes[self.operand];
        self.operand += 1;
        if !Self::KEEP {
            self.registers.tops[Self::OWN] = self.operand;
        }
        byte
    }

    #[inline(always)]
    fn pop_short(&mut self) -> u16 {
        u16::from_le_bytes([self.pop_byte(), self.pop_byte()])
    }

    #[inline(always)]
    fn pop(&mut self) -> u16 {
        if Self::SHORT { self.pop_short() } else { self.pop_byte() as u16 }
    }

    /// Pops a value, and stops the optimiser from merging this pop and the next into one wide load.
    /// That load would stall the host's processor, because the two values were just stored
    /// separately.
    #[inline(always)]
    fn pop_alone(&mut self) -> u16 {
        let value = self.pop();
        optimisation_barrier();
        value
    }

    #[inline(always)]
    fn push_byte_on(&mut self, stack: usize, byte: u8) {
        self.registers.tops[stack] -= 1;
        self.machine.stacks[stack].bytes[self.registers.tops[stack]] = byte;
    }

    #[inline(always)]
    fn push_short_on(&mut self, stack: usize, short: u16) {
        let top = self.registers.tops[stack] - 2;
        self.registers.tops[stack] = top;
        self.machine.stacks[stack].bytes[top..top + 2].copy_from_slice(&short.to_le_bytes());
    }

    #[inline(always)]
    fn push_on(&mut self, stack: usize, value: u16) {
        if Self::SHORT {
            self.push_short_on(stack, value);
        } else {
            self.push_byte_on(stack, value as u8);
        }
    }

    #[inline(always)]
    fn push(&mut self, value: u16) -> &mut Self {
        self.push_on(Self::OWN, value);
        self
    }

    // Addresses and memory.

    /// Pops a signed byte, and returns the address at that distance from the next instruction.
    #[inline(always)]
    fn pop_relative(&mut self) -> u16 {
        let offset = self.pop_byte() as i8;
        self.registers.pc.wrapping_add(offset as u16)
    }

    #[inline(always)]
    fn pop_target(&mut self) -> u16 {
        if Self::SHORT { self.pop_short() } else { self.pop_relative() }
    }

    #[inline(always)]
    fn jump_if_popped(&mut self, target: u16) {
        if self.pop_byte() != 0 {
            // The barrier keeps this a branch. With a conditional move, each later instruction
            // fetch would have to wait for the condition.
            optimisation_barrier();
            self.registers.pc = target;
        }
    }

    /// Moves `pc` past the offset that follows the opcode, and returns the jump's target.
    #[inline(always)]
    fn immediate_target(&mut self) -> u16 {
        let offset = read(&self.machine.ram, self.registers.pc, ALL_MEMORY, true);
        self.registers.pc = self.registers.pc.wrapping_add(2);
        self.registers.pc.wrapping_add(offset)
    }

    /// Pushes the value at `address`, in a region that wraps around after the address `last`.
    #[inline(always)]
    fn load(&mut self, address: u16, last: u16) {
        self.push(read(&self.machine.ram, address, last, Self::SHORT));
    }

    /// Pops a value into `address`, in a region that wraps around after the address `last`.
    #[inline(always)]
    fn store(&mut self, address: u16, last: u16) {
        let value = self.pop();
        self.machine.profile.note_write(address);
        if Self::SHORT {
            self.machine.profile.note_write(address.wrapping_add(1) & last);
        }
        write(&mut self.machine.ram, address, last, Self::SHORT, value);
    }
}

/// Reads a byte or a short, in a region that wraps around after the address `last`.
#[inline(always)]
pub fn read(ram: &[u8; MEMORY_BYTES], address: u16, last: u16, is_short: bool) -> u16 {
    let at = address as usize;
    if !is_short {
        ram[at].into()
    } else if address == last {
        std::hint::cold_path();
        u16::from_be_bytes([ram[at], ram[0]])
    } else {
        u16::from_be_bytes([ram[at], ram[at + 1]])
    }
}

#[inline(always)]
pub fn write(ram: &mut [u8; MEMORY_BYTES], address: u16, last: u16, is_short: bool, value: u16) {
    let at = address as usize;
    if !is_short {
        ram[at] = value as u8;
    } else if address == last {
        std::hint::cold_path();
        [ram[at], ram[0]] = value.to_be_bytes();
    } else {
        ram[at..at + 2].copy_from_slice(&value.to_be_bytes());
    }
}

// The last address of each region.
const ZERO_PAGE: u16 = 0x00ff;
pub const ALL_MEMORY: u16 = 0xffff;

/// Stops the optimiser from merging the code before and after it. It generates no host instruction.
#[inline(always)]
pub fn optimisation_barrier() {
    compiler_fence(Ordering::SeqCst);
}

/// Returns whether a stack's array has `takes` bytes from `top` on, and room for it to grow by
/// `grows`.
#[inline(always)]
fn fits(top: usize, takes: usize, grows: usize) -> bool {
    match (takes, grows) {
        (0, 0) => true,
        (_, 0) => top <= STACK_BYTES - takes,
        // Index 0 stays unused, because a one-byte stack pointer cannot count to 256.
        _ => top > grows && top <= STACK_BYTES - takes,
    }
}
