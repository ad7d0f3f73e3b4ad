//! Varvara, the computer around the processor: its devices, and the events that run a program.

mod console;
mod system;
#[cfg(test)]
mod tests;
mod watch;

use std::io::{self, Read, Write};
use std::ops::ControlFlow;

use self::console::{Console, Event};
pub use self::system::MAX_ROM_BYTES;
use self::system::System;
pub use self::watch::Watch;
use super::RESET;
use super::cpu::{Counter, Devices, Machine, StackFault, Stop};

/// The program's standard input, output and error. None of them needs a buffer.
pub struct Streams<'a> {
    pub input: &'a mut dyn Read,
    pub output: &'a mut dyn Write,
    pub error: &'a mut dyn Write,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    /// The most instructions to run. Their count is given only if there is a limit, so `u64::MAX`
    /// asks for the count alone.
    pub max_steps: Option<u64>,
    /// Whether a stack that would wrap around ends the run.
    pub check_stacks: bool,
    /// Whether each line is written as soon as it ends, for a person who is watching.
    pub flush_lines: bool,
}

#[derive(Debug)]
pub struct Outcome {
    pub end: End,
    /// The instructions that ran, each `BRK` included, if `max_steps` was given.
    pub instructions: Option<u64>,
}

#[derive(Debug)]
pub enum End {
    /// The program set this status, or ran out of events with status 0.
    Exit(u8),
    StepLimit,
    StackFault(StackFault),
    /// Whoever was reading the output has gone.
    ClosedPipe,
    InputFailed(io::Error),
    OutputFailed(io::Error),
}

/// Runs a ROM to its end. Bytes past [`MAX_ROM_BYTES`] are not loaded.
pub fn run(rom: &[u8], arguments: &[Vec<u8>], streams: Streams, options: RunOptions) -> Outcome {
    let mut counter = Counter::new(options.max_steps.unwrap_or(u64::MAX));
    let end = run_at(&mut counter, rom, arguments, streams, options);
    Outcome { end, instructions: options.max_steps.map(|_| counter.count()) }
}

/// The same with no arguments, and with some of the steps shown to a watcher.
pub fn run_watched(rom: &[u8], streams: Streams, options: RunOptions, watch: Watch) -> Outcome {
    let mut watched = watch::Watched::new(watch, options.max_steps.unwrap_or(u64::MAX));
    let end = run_at(&mut watched, rom, &[], streams, options);
    Outcome { end, instructions: Some(watched.count) }
}

fn run_at(
    pace: &mut impl Pace,
    rom: &[u8],
    arguments: &[Vec<u8>],
    streams: Streams,
    options: RunOptions,
) -> End {
    let Streams { input, output, error } = streams;
    let mut machine = Machine::new(rom);
    machine.checks_stacks = options.check_stacks;
    let console = Console::new(output, error, options.flush_lines);
    let mut computer = Computer { machine, devices: Varvara { system: System::new(rom), console } };
    let ControlFlow::Break(end) = computer.run(arguments, input, pace);
    pace.finish(&computer.machine, &mut computer.devices);
    match computer.devices.console.finish() {
        Ok(()) => end,
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => End::ClosedPipe,
        Err(error) => End::OutputFailed(error),
    }
}

/// How a vector is run: in one go, or with stops on the way.
trait Pace {
    fn run(&mut self, machine: &mut Machine, pc: u16, devices: &mut Varvara) -> Stop;

    fn finish(&mut self, _: &Machine, _: &mut Varvara) {}
}

impl Pace for Counter {
    fn run(&mut self, machine: &mut Machine, mut pc: u16, devices: &mut Varvara) -> Stop {
        machine.run(&mut pc, devices, self)
    }
}

struct Varvara<'a> {
    system: System,
    console: Console<'a>,
}

impl Devices for Varvara<'_> {
    fn input(&mut self, machine: &Machine, port: u8) -> u8 {
        match port & 0xf0 {
            system::BASE => system::input(machine, port),
            _ => machine.ports[usize::from(port)],
        }
    }

    fn output(&mut self, machine: &mut Machine, port: u8) -> ControlFlow<()> {
        match port & 0xf0 {
            system::BASE => self.system.output(machine, port, &mut self.console),
            console::BASE => self.console.output(machine, port),
            _ => {}
        }
        if self.console.has_failed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

struct Computer<'a> {
    machine: Box<Machine>,
    devices: Varvara<'a>,
}

impl Computer<'_> {
    /// Runs the reset vector, and then the Console's for each argument and each byte of input.
    fn run(
        &mut self,
        arguments: &[Vec<u8>],
        input: &mut dyn Read,
        pace: &mut impl Pace,
    ) -> ControlFlow<End, std::convert::Infallible> {
        console::announce_arguments(&mut self.machine, !arguments.is_empty());
        self.run_vector(RESET, pace)?;
        for event in console::argument_events(arguments) {
            self.deliver(event, pace)?;
        }
        let mut buffer = [0; 8192];
        loop {
            // The read may wait for a person, who has to see the prompt first.
            self.devices.console.flush();
            if self.devices.console.has_failed() {
                return ControlFlow::Break(End::ClosedPipe);
            }
            match input.read(&mut buffer) {
                Ok(0) => break,
                Ok(length) => {
                    let mut events = buffer[..length].iter().copied().map(Event::input);
                    events.try_for_each(|event| self.deliver(event, pace))?;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return ControlFlow::Break(End::InputFailed(error)),
            }
        }
        self.deliver(Event::END_OF_INPUT, pace)?;
        ControlFlow::Break(End::Exit(0))
    }

    fn deliver(&mut self, event: Event, pace: &mut impl Pace) -> ControlFlow<End> {
        event.store(&mut self.machine);
        self.run_vector(self.devices.console.vector(), pace)
    }

    /// Continues only if the program is ready for another event.
    fn run_vector(&mut self, pc: u16, pace: &mut impl Pace) -> ControlFlow<End> {
        ControlFlow::Break(match pace.run(&mut self.machine, pc, &mut self.devices) {
            Stop::Break => match system::exit_status(&self.machine) {
                Some(status) => End::Exit(status),
                None if self.devices.console.vector() == 0 => End::Exit(0),
                None => return ControlFlow::Continue(()),
            },
            Stop::Device => End::ClosedPipe,
            Stop::Limit => End::StepLimit,
            Stop::Stack(fault) => End::StackFault(fault),
        })
    }
}
