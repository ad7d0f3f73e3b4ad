//! The processor: memory, two stacks, and a loop that runs instructions until a `BRK`.

mod effect;
mod execute;
mod observer;
mod stack;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

pub use observer::{Counter, Observer, Unobserved};
pub use stack::{Stack, StackFault, StackName};

use super::{MEMORY_BYTES, RESET};

/// Whatever is plugged into the 256 ports.
pub trait Devices {
    /// The byte that `DEI` reads from a port.
    fn input(&mut self, machine: &Machine, port: u8) -> u8;

    /// Acts on the byte that `DEO` has just stored in a port. `Break` stops the machine.
    fn output(&mut self, machine: &mut Machine, port: u8) -> ControlFlow<()>;
}

pub struct Machine {
    pub ram: [u8; MEMORY_BYTES],
    pub ports: [u8; 256],
    stacks: [Stack; 2],
    /// Whether a stack that would wrap around stops the machine instead.
    pub checks_stacks: bool,
}

/// Why a vector stopped running.
#[derive(Debug, PartialEq, Eq)]
pub enum Stop {
    Break,
    Device,
    Observer,
    Stack(StackFault),
}

impl Machine {
    /// A machine with as much of `rom` loaded as fits.
    pub fn new(rom: &[u8]) -> Box<Machine> {
        let mut machine = Box::new(Machine {
            ram: [0; MEMORY_BYTES],
            ports: [0; 256],
            stacks: [Stack::EMPTY; 2],
            checks_stacks: false,
        });
        let room = &mut machine.ram[RESET.into()..];
        let length = rom.len().min(room.len());
        room[..length].copy_from_slice(&rom[..length]);
        machine
    }

    pub fn stack(&self, name: StackName) -> &Stack {
        &self.stacks[name as usize]
    }

    pub fn stack_mut(&mut self, name: StackName) -> &mut Stack {
        &mut self.stacks[name as usize]
    }

    /// The short in a port and the one after it.
    pub fn port_short(&self, port: u8) -> u16 {
        let byte = |port: u8| self.ports[usize::from(port)];
        u16::from_be_bytes([byte(port), byte(port.wrapping_add(1))])
    }

    /// Runs from `pc`, and leaves there the address of the first instruction that has not run.
    pub fn run(
        &mut self,
        pc: &mut u16,
        devices: &mut dyn Devices,
        observer: &mut impl Observer,
    ) -> Stop {
        loop {
            match execute::run(self, pc, devices, observer) {
                execute::Pause::Break => return Stop::Break,
                execute::Pause::Device => return Stop::Device,
                execute::Pause::Observer => return Stop::Observer,
                execute::Pause::Edge(name) if self.checks_stacks => {
                    return Stop::Stack(StackFault {
                        stack: name,
                        overflow: self.stack(name).pointer() >= 0x80,
                        pc: *pc,
                        return_stack: self.stack(StackName::Return).contents(),
                    });
                }
                execute::Pause::Edge(name) => self.stack_mut(name).turn(),
            }
        }
    }
}
