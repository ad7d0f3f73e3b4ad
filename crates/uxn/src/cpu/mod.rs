//! The processor: memory, two stacks, and a loop that runs instructions until a `BRK`.
//!
//! [`execute`] says what each instruction does, and [`dispatch`] how one leads to the next. The
//! [`translator`] runs hot code in a quicker form.

mod counter;
mod dispatch;
mod effect;
mod execute;
mod stack;
#[cfg(test)]
mod tests;
mod translator;
mod traps;

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::dispatch::{BURST_STEPS, Dispatcher};
use self::execute::Pause;
use self::translator::{MAX_STEPS, Profile, Translator};
use super::monitor::{CheckFailure, Monitor};
use super::{MEMORY_BYTES, RESET};
pub use counter::InstructionCounter;
pub use stack::{CircularStack, StackFault, StackName};
pub use traps::{TrappedWrite, Traps};

/// The devices that are connected to the 256 ports. Only the first 16 ports may use the stacks.
pub trait Devices {
    /// Returns the byte that `DEI` reads from a port.
    fn input(&mut self, machine: &Machine, port: u8) -> u8;

    /// Handles the byte that `DEO` has just stored in a port. Returning `Break` stops the machine
    /// after that instruction is complete, so the run can continue later.
    fn output(&mut self, machine: &mut Machine, port: u8) -> ControlFlow<()>;
}

#[derive(Clone)]
pub struct Machine {
    stacks: [CircularStack; 2],
    /// Once the machine has run, a device that writes here must say so, with
    /// [`note_device_write`](Self::note_device_write).
    pub ram: [u8; MEMORY_BYTES],
    pub ports: [u8; 256],
    /// Whether a stack overflow or underflow stops the machine. Otherwise the stack wraps around.
    pub checks_stacks: bool,
    dispatcher: Dispatcher,
    translator: Translator,
    profile: Profile,
    monitor: Monitor,
    traps: Option<Arc<Traps>>,
    trapped_write: Option<TrappedWrite>,
    /// The memory that a device has written during the latest `DEO`.
    pub(crate) written_by_device: Range<usize>,
}

/// A mistake of the program, which ends its run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    Stack(StackFault),
    Check(CheckFailure),
}

impl Fault {
    /// Returns the address of the instruction that is at fault.
    pub fn pc(&self) -> u16 {
        match self {
            Fault::Stack(fault) => fault.pc,
            Fault::Check(failure) => failure.pc,
        }
    }
}

/// Why a vector stopped running.
#[derive(Debug, PartialEq, Eq)]
pub enum StopReason {
    Break,
    Device,
    Limit,
    Trap,
    Fault(Fault),
}

impl Machine {
    /// Creates a machine and loads as much of `rom` as fits.
    pub fn new(rom: &[u8]) -> Box<Machine> {
        let mut machine = Box::new(Machine {
            ram: [0; MEMORY_BYTES],
            ports: [0; 256],
            stacks: [CircularStack::EMPTY; 2],
            checks_stacks: false,
            dispatcher: Dispatcher::new(false, false),
            translator: Translator::default(),
            profile: Profile::EMPTY,
            monitor: Monitor::default(),
            traps: None,
            trapped_write: None,
            written_by_device: 0..0,
        });
        let room = &mut machine.ram[RESET.into()..];
        let length = rom.len().min(room.len());
        room[..length].copy_from_slice(&rom[..length]);
        machine
    }

    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    pub fn set_monitor(&mut self, monitor: Monitor) {
        self.monitor = monitor;
        self.choose_handlers();
    }

    /// Gives up the slowest checks, for the rest of the run.
    pub fn stop_following_pointers(&mut self) {
        self.monitor.stop_following_pointers();
        self.choose_handlers();
    }

    pub fn set_traps(&mut self, traps: Option<Arc<Traps>>) {
        self.traps = traps;
        self.choose_handlers();
    }

    fn choose_handlers(&mut self) {
        self.dispatcher = Dispatcher::new(self.monitor.has_probes(), self.is_watched());
        self.profile.is_stale = true;
    }

    /// Returns whether each instruction must be seen, which rules out translation.
    fn is_watched(&self) -> bool {
        self.monitor.follows_pointers() || self.traps.is_some()
    }

    #[inline(always)]
    pub fn has_trap_at(&self, pc: u16) -> bool {
        self.traps.as_ref().is_some_and(|traps| traps.instructions[pc.into()])
    }

    /// Returns the write that the latest instruction has made, if it was to a trap.
    pub fn trapped_write(&self) -> Option<&TrappedWrite> {
        self.trapped_write.as_ref()
    }

    /// A device calls this after it has used memory at the address in one of its ports.
    pub(crate) fn note_device_access(&mut self, port: u8, bytes: u16, writes: bool) {
        let address = self.port_short(port);
        self.monitor.check_device(port, address, bytes, writes);
        if writes {
            self.note_device_write(address.into()..usize::from(address) + usize::from(bytes));
        }
    }

    /// A write that wraps around is rare enough to count as a write of everything.
    pub(crate) fn note_device_write(&mut self, addresses: Range<usize>) {
        self.written_by_device =
            if addresses.end > MEMORY_BYTES { 0..MEMORY_BYTES } else { addresses };
        self.monitor.forget_pointers(self.written_by_device.clone());
        self.profile.note_device_write(self.written_by_device.clone());
    }

    pub fn stack(&self, name: StackName) -> &CircularStack {
        &self.stacks[name as usize]
    }

    pub fn stack_mut(&mut self, name: StackName) -> &mut CircularStack {
        &mut self.stacks[name as usize]
    }

    /// Returns the 16-bit value in a port and the next port.
    pub fn port_short(&self, port: u8) -> u16 {
        let byte = |port: u8| self.ports[usize::from(port)];
        u16::from_be_bytes([byte(port), byte(port.wrapping_add(1))])
    }

    pub fn set_port_short(&mut self, port: u8, value: u16) {
        let [high, low] = value.to_be_bytes();
        self.ports[usize::from(port)] = high;
        self.ports[usize::from(port.wrapping_add(1))] = low;
    }

    /// Runs from `pc`, and sets `pc` to the address of the first instruction that has not run. A trap
    /// at the first instruction is ignored, so that a run can go on from it.
    pub fn run(
        &mut self,
        pc: &mut u16,
        devices: &mut dyn Devices,
        counter: &mut InstructionCounter,
    ) -> StopReason {
        // A vector that runs often is a loop too.
        let may_be_hot = counter.left >= MAX_STEPS.into() && !self.is_watched();
        let mut is_hot = may_be_hot && self.profile.warm(*pc);
        let mut run = || loop {
            if is_hot {
                translator::run_hot_code(self, pc, devices, counter)?;
            }
            if counter.left == 0 {
                return Continue(());
            }
            is_hot = self.run_burst(pc, devices, counter, BURST_STEPS)?;
        };
        run().break_value().unwrap_or(StopReason::Limit)
    }

    /// Runs at most `most` instructions in the plain interpreter. Returns whether the next one is
    /// hot.
    #[inline(always)]
    fn run_burst(
        &mut self,
        pc: &mut u16,
        devices: &mut dyn Devices,
        counter: &mut InstructionCounter,
        most: u32,
    ) -> ControlFlow<StopReason, bool> {
        self.trapped_write = None;
        let steps = counter.left.min(most.into()) as u32;
        let burst = dispatch::run_burst(self, *pc, steps);
        *pc = burst.pc;
        self.count(counter, (steps - burst.steps_left).into());
        let mut flow = Continue(());
        match burst.pause {
            None => {}
            Some(Pause::Hot) => return Continue(true),
            Some(Pause::Break) => return Break(StopReason::Break),
            Some(Pause::Input { port, short, stack }) => {
                let bytes = self.input(devices, port, short).to_be_bytes();
                bytes[usize::from(!short)..].iter().for_each(|&it| self.stack_mut(stack).push(it));
            }
            Some(Pause::Output { port, short, value }) => {
                flow = self.output(devices, port, short, value);
                self.trap_device_write(pc.wrapping_sub(1));
            }
            Some(Pause::Edge(stack)) if self.checks_stacks => {
                return Break(StopReason::Fault(Fault::Stack(self.fault(stack, *pc))));
            }
            Some(Pause::Edge(stack)) => {
                self.stack_mut(stack).rotate();
                return Continue(false);
            }
        }
        // A device finds its failure only after the `DEO` has run.
        self.check_monitor(pc.wrapping_sub(burst.pause.is_some().into()))?;
        flow.map_break(|()| StopReason::Device)?;
        if self.trapped_write.is_some() || self.has_trap_at(*pc) {
            return Break(StopReason::Trap);
        }
        Continue(false)
    }

    /// Runs exactly one instruction, which the counter must allow.
    fn step(
        &mut self,
        pc: &mut u16,
        devices: &mut dyn Devices,
        counter: &mut InstructionCounter,
    ) -> ControlFlow<StopReason> {
        let left = counter.left;
        while counter.left == left {
            self.run_burst(pc, devices, counter, 1)?;
        }
        Continue(())
    }

    fn count(&mut self, counter: &mut InstructionCounter, steps: u64) {
        counter.left -= steps;
        self.profile.age += steps;
    }

    /// Ends the run if the instruction at `pc` has failed a check.
    #[inline(always)]
    fn check_monitor(&mut self, pc: u16) -> ControlFlow<StopReason> {
        if !self.monitor.has_failed() {
            return Continue(());
        }
        let failure = self.monitor.take_failure(pc).expect("there is a failure");
        Break(StopReason::Fault(Fault::Check(failure)))
    }

    fn trap_device_write(&mut self, pc: u16) {
        let addresses = std::mem::take(&mut self.written_by_device);
        if self.traps.as_ref().is_some_and(|it| it.writes.contains_any_in_range(addresses.clone()))
        {
            self.trapped_write = Some(TrappedWrite { pc, addresses });
        }
    }

    /// Returns the value of a `DEI`. Both ports are read before either byte is pushed, because a port
    /// may hold a stack pointer.
    fn input(&mut self, devices: &mut dyn Devices, port: u8, short: bool) -> u16 {
        let first = devices.input(self, port);
        match short {
            true => u16::from_be_bytes([first, devices.input(self, port.wrapping_add(1))]),
            false => first.into(),
        }
    }

    /// Finishes a `DEO`.
    fn output(
        &mut self,
        devices: &mut dyn Devices,
        port: u8,
        short: bool,
        value: u16,
    ) -> ControlFlow<()> {
        let mut write = |port: u8, byte| {
            self.ports[usize::from(port)] = byte;
            devices.output(self, port)
        };
        let [high, low] = value.to_be_bytes();
        if !short {
            return write(port, low);
        }
        let first = write(port, high);
        write(port.wrapping_add(1), low)?;
        first
    }

    fn fault(&self, stack: StackName, pc: u16) -> StackFault {
        let overflow = self.stack(stack).pointer() >= 0x80;
        let return_stack = self.stack(StackName::Return).contents();
        StackFault { stack, overflow, pc, return_stack, trail: self.monitor.trail().collect() }
    }
}
