//! Record and replay. The processor is deterministic, so a run can be repeated from what the devices
//! gave it: the vectors that ran, the bytes of each `DEI`, and what they wrote to memory.
//!
//! A replay touches no file and writes no output. Its only device is the Screen, so that it can show
//! the picture of an earlier moment.

use std::ops::ControlFlow;

use super::meter::Meter;
use super::screen::{self, Screen};
use super::{Picture, system};
use crate::cpu::{Devices, InstructionCounter, Machine, StopReason};

#[derive(Default)]
pub struct Recording {
    vectors: Vec<u16>,
    inputs: Vec<u8>,
    /// The number of bytes that have gone to ports.
    outputs: u64,
    writes: Vec<DeviceWrite>,
}

struct DeviceWrite {
    /// The number of outputs before the one that caused it.
    output: u64,
    address: usize,
    bytes: Box<[u8]>,
}

/// How much of each part of a recording is in the past.
#[derive(Clone, Copy)]
struct Cursor {
    vectors: usize,
    inputs: usize,
    outputs: u64,
    writes: usize,
}

impl Recording {
    pub(super) fn add_vector(&mut self, address: u16) {
        self.vectors.push(address);
    }

    pub(super) fn add_input(&mut self, byte: u8) {
        self.inputs.push(byte);
    }

    pub(super) fn add_output(&mut self, machine: &Machine) {
        let addresses = machine.written_by_device.clone();
        if !addresses.is_empty() {
            let (output, address) = (self.outputs, addresses.start);
            self.writes.push(DeviceWrite { output, address, bytes: machine.ram[addresses].into() });
        }
        self.outputs += 1;
    }

    /// Returns a replay that starts at the end of what is recorded so far.
    pub(super) fn checkpoint(
        &self,
        (machine, screen): (&Machine, &Screen),
        pc: Option<u16>,
        instructions: u64,
    ) -> Replay {
        let cursor = Cursor {
            vectors: self.vectors.len(),
            inputs: self.inputs.len(),
            outputs: self.outputs,
            writes: self.writes.len(),
        };
        Replay { machine: machine.clone().into(), screen: screen.clone(), cursor, pc, instructions }
    }
}

/// A copy of the machine at one moment of a recorded run.
#[derive(Clone)]
pub struct Replay {
    pub machine: Box<Machine>,
    screen: Screen,
    cursor: Cursor,
    pc: Option<u16>,
    instructions: u64,
}

impl Replay {
    /// Returns the address of the next instruction, unless the recording has no more.
    pub fn pc(&self) -> Option<u16> {
        self.pc
    }

    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    pub fn picture(&self) -> Option<Picture> {
        self.screen.is_used().then(|| self.screen.picture(system::palette(&self.machine)))
    }

    /// Runs at most `steps` instructions, which must all be recorded. It stops early at a trap, and
    /// at the start of a vector.
    pub fn work(&mut self, recording: &Recording, steps: u64) {
        if let Some(pc) = &mut self.pc {
            let (screen, cursor) = (&mut self.screen, &mut self.cursor);
            let mut devices = Playback { recording, screen, cursor, meter: Meter::new(u64::MAX) };
            let mut counter = InstructionCounter::new(steps);
            let stop = self.machine.run(pc, &mut devices, &mut counter);
            self.instructions += counter.count();
            if stop != StopReason::Break {
                return;
            }
        }
        self.pc = recording.vectors.get(self.cursor.vectors).copied();
        self.cursor.vectors += usize::from(self.pc.is_some());
    }
}

struct Playback<'a> {
    recording: &'a Recording,
    screen: &'a mut Screen,
    cursor: &'a mut Cursor,
    meter: Meter,
}

impl Devices for Playback<'_> {
    fn input(&mut self, _: &Machine, _: u8) -> u8 {
        self.cursor.inputs += 1;
        self.recording.inputs[self.cursor.inputs - 1]
    }

    fn output(&mut self, machine: &mut Machine, port: u8) -> ControlFlow<()> {
        match port & 0xf0 {
            system::BASE => system::move_stack_pointer(machine, port),
            screen::BASE => self.screen.output(machine, port, &mut self.meter),
            _ => {}
        }
        let next = self.recording.writes.get(self.cursor.writes);
        if let Some(DeviceWrite { address, bytes, .. }) =
            next.filter(|write| write.output == self.cursor.outputs)
        {
            machine.ram[*address..][..bytes.len()].copy_from_slice(bytes);
            machine.note_device_write(*address..address + bytes.len());
            self.cursor.writes += 1;
        }
        self.cursor.outputs += 1;
        ControlFlow::Continue(())
    }
}
