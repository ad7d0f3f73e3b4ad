//! What each operation does. As in the plain interpreter, each kind gets its own copy of this code.

use std::hint::cold_path;

use super::MAX_STEPS;
use super::cache::Cache;
use super::code::{
    Kind, LEFT_IN_ACCUMULATOR, Label, Operation, Quad, RIGHT_IS_CONSTANT, Registers,
};
use crate::cpu::execute::{ALL_MEMORY, optimisation_barrier, read, write};
use crate::cpu::{Devices, Machine};
use crate::monitor::Probed;

/// The state of translated code while it runs.
pub struct Burst<'a> {
    pub registers: Registers,
    pub steps_left: u32,
    pub stop: Stop,
    pub cache: &'a Cache,
    /// The cache's code, which a jump reaches sooner here.
    pub code: &'a [Quad],
    pub devices: &'a mut dyn Devices,
}

/// Why translated code has returned.
#[derive(Clone, Copy)]
pub enum Stop {
    Exit(u16),
    /// An exit just after a `DEO`.
    Output {
        exit: u16,
        stops_machine: bool,
    },
    /// A trace has ended at this address, and no other could be entered.
    Link(u16),
}

/// The execution of one operation.
pub struct Step<'s, 'a, const KIND: u8> {
    pub machine: &'s mut Machine,
    pub burst: &'s mut Burst<'a>,
    pub quad: &'a Quad,
    pub accumulator: u16,
}

pub enum Flow<'a> {
    /// The next operation runs, with this accumulator.
    Next(u16),
    /// A trace runs. It never starts by reading the accumulator.
    Jump(&'a [Quad]),
    /// The burst ends, and its `stop` says why.
    Stop,
}

impl<'a, const KIND: u8> Step<'_, 'a, KIND> {
    const OPERATION: Operation = Kind(KIND).operation();
    const SHORT: bool = Kind(KIND).is_short();

    #[inline(always)]
    pub fn run(mut self) -> Flow<'a> {
        match Self::OPERATION {
            Operation::Load => self.finish(self.load(self.left())),
            Operation::Store => {
                let address = self.right();
                self.store(address);
                let profile = &mut self.machine.profile;
                let last = address.wrapping_add(Self::SHORT.into());
                if profile.is_copied(address) | profile.is_copied(last) {
                    cold_path();
                    profile.make_volatile(address);
                    profile.make_volatile(last);
                    return self.stop(Stop::Exit(self.quad.index));
                }
                self.next()
            }
            Operation::LoadVariable => self.finish(self.load(self.quad.right.offset)),
            Operation::StoreVariable => {
                self.store(self.quad.right.offset);
                self.next()
            }
            Operation::ExitIfEqual => self.exit_if(self.left() == self.right()),
            Operation::ExitIfNotEqual => self.exit_if(self.left() != self.right()),
            Operation::ExitIfLess => self.exit_if(self.left() < self.right()),
            Operation::ExitIfNotLess => self.exit_if(self.left() >= self.right()),
            Operation::Enter => self.enter(),
            Operation::Link => self.link(),
            Operation::Chain => self.chain(),
            Operation::Input => {
                let port = self.quad.right.offset as u8;
                let value = self.machine.input(self.burst.devices, port, Self::SHORT);
                self.finish(value)
            }
            Operation::Output => {
                let value = self.left();
                let goes_on = output(self.machine, self.burst, self.quad, value);
                if goes_on { self.next() } else { Flow::Stop }
            }
            Operation::Probe => {
                let (value, pc) = (self.left(), self.quad.right.offset);
                let passes = self.machine.monitor.take_shortcut(pc, value, &self.machine.ram)
                    || run_probe(self.machine, self.burst, self.quad, value);
                if passes { self.next() } else { self.stop(Stop::Exit(self.quad.index)) }
            }
            _ => {
                let result = Self::OPERATION.compute(self.left(), self.right());
                self.finish(if Self::SHORT { result } else { result & 0xff })
            }
        }
    }

    #[inline(always)]
    fn left(&self) -> u16 {
        match const { Kind(KIND).has(LEFT_IN_ACCUMULATOR) } {
            true => self.accumulator.wrapping_add(self.quad.left.offset),
            false => self.quad.left.get(&self.burst.registers),
        }
    }

    #[inline(always)]
    fn right(&self) -> u16 {
        match const { Kind(KIND).has(RIGHT_IS_CONSTANT) } {
            true => self.quad.right.offset,
            false => self.quad.right.get(&self.burst.registers),
        }
    }

    #[inline(always)]
    fn next(&self) -> Flow<'a> {
        Flow::Next(self.accumulator)
    }

    #[inline(always)]
    fn finish(&mut self, result: u16) -> Flow<'a> {
        self.burst.registers[usize::from(self.quad.result)] = result;
        Flow::Next(result)
    }

    #[inline(always)]
    fn stop(&mut self, stop: Stop) -> Flow<'a> {
        cold_path();
        self.burst.stop = stop;
        Flow::Stop
    }

    /// Jumps to `label`, or stops if there is no code there.
    #[inline(always)]
    fn jump(&mut self, label: Label, otherwise: Stop) -> Flow<'a> {
        let (code, label) = (self.burst.code, usize::from(label));
        if label < code.len() { Flow::Jump(&code[label..]) } else { self.stop(otherwise) }
    }

    #[inline(always)]
    fn exit_if(&mut self, condition: bool) -> Flow<'a> {
        if condition {
            // With a conditional move, each later operation would have to wait for the condition.
            cold_path();
            optimisation_barrier();
            return self.jump(self.quad.target, Stop::Exit(self.quad.index));
        }
        self.next()
    }

    #[inline(always)]
    fn load(&self, address: u16) -> u16 {
        read(&self.machine.ram, address, ALL_MEMORY, Self::SHORT)
    }

    #[inline(always)]
    fn store(&mut self, address: u16) {
        let value = self.left();
        write(&mut self.machine.ram, address, ALL_MEMORY, Self::SHORT, value);
    }

    #[inline(always)]
    fn enter(&mut self) -> Flow<'a> {
        let Some(entry) = self.burst.cache.entries.get(usize::from(self.quad.index)) else {
            return Flow::Stop;
        };
        match entry.run(&mut self.machine.stacks, &mut self.burst.registers) {
            true => self.next(),
            false => self.stop(Stop::Exit(entry.exit)),
        }
    }

    #[inline(always)]
    fn link(&mut self) -> Flow<'a> {
        let (cache, pc) = (self.burst.cache, self.left());
        let Some(link) = cache.links.get(usize::from(self.quad.index)) else { return Flow::Stop };
        link.run(&mut self.machine.stacks, &mut self.burst.registers);
        self.burst.steps_left -= u32::from(self.quad.right.offset);
        match cache.root_at(pc) {
            Some(label) if self.burst.steps_left >= MAX_STEPS.into() => {
                self.jump(label, Stop::Link(pc))
            }
            _ => self.stop(Stop::Link(pc)),
        }
    }

    #[inline(always)]
    fn chain(&mut self) -> Flow<'a> {
        let cache = self.burst.cache;
        let steps_left = self.burst.steps_left - u32::from(self.quad.right.offset);
        if let Some(chain) = cache.chains.get(usize::from(self.quad.index))
            && let Some(target @ [_, ..]) = self.burst.code.get(self.quad.target.into()..)
            && steps_left >= MAX_STEPS.into()
            && chain.run(&mut self.machine.stacks, &mut self.burst.registers)
        {
            self.burst.steps_left = steps_left;
            return Flow::Jump(target);
        }
        cold_path();
        self.next()
    }
}

/// Runs an `Output`. Returns whether the trace may go on.
#[inline(never)]
fn output(machine: &mut Machine, burst: &mut Burst, quad: &Quad, value: u16) -> bool {
    let port = quad.right.offset as u8;
    let stops_machine = machine.output(burst.devices, port, quad.kind.is_short(), value).is_break();
    machine.written_by_device = 0..0;
    burst.stop = Stop::Output { exit: quad.index, stops_machine };
    !(stops_machine || machine.monitor.has_failed() || machine.profile.is_stale)
}

/// Runs the whole of a `Probe`. Returns whether the program may go on.
#[cold]
#[inline(never)]
fn run_probe(machine: &mut Machine, burst: &Burst, quad: &Quad, top: u16) -> bool {
    let growth = burst.cache.exits[usize::from(quad.index)].extent.tops;
    let depth =
        |it: usize| (machine.stacks[it].top as u8).wrapping_add_signed(growth[it]).wrapping_neg();
    let probed = Probed {
        ram: &machine.ram,
        // Only a monitor that follows pointers asks for the place, and it runs no traces.
        place: (0, 0),
        top,
        depths: u16::from_be_bytes([depth(0), depth(1)]),
    };
    machine.monitor.run_probe(quad.right.offset, probed)
}
