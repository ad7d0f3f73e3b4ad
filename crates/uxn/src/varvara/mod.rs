//! Varvara is the set of devices around the Uxn processor. Each device has its own file here.
//!
//! A [`Computer`] never blocks. Its caller sends it events and lets it run for some instructions.
//! So the same code works with a window, with a script of events, and with the plain [`run`] of a
//! console program.

mod audio;
mod computer;
mod console;
mod controls;
mod datetime;
mod devices;
mod file;
mod folder;
mod meter;
mod recording;
mod screen;
pub mod script;
mod system;
#[cfg(test)]
mod tests;
mod transcript;

use std::io::{self, Read, Write};

pub use self::audio::{SAMPLE_RATE, Sample};
pub use self::computer::{Activity, Computer, DeviceEvent, FRAME_RATE};
pub use self::controls::{Control, buttons};
pub use self::datetime::{Clock, LocalTime};
pub use self::devices::Varvara;
pub use self::folder::{DeviceFolder, FileKind, Metadata};
pub use self::recording::{Recording, Replay};
pub use self::screen::{PackedPicture, Picture};
pub use self::system::MAX_ROM_BYTES;
pub use self::transcript::{MAX_KEPT_BYTES, Transcript};
use super::cpu::Fault;

/// What a program can reach outside the machine. The streams need no buffer.
pub struct Host<'a> {
    pub output: &'a mut dyn Write,
    pub error: &'a mut dyn Write,
    /// The File devices see only what is under this folder, and nothing if there is none.
    pub folder: Option<Box<dyn DeviceFolder>>,
    pub clock: Clock,
}

impl<'a> Host<'a> {
    /// Creates a host with no files and a fixed clock, so that every run gives the same result.
    pub fn sealed(output: &'a mut dyn Write, error: &'a mut dyn Write) -> Host<'a> {
        Host { output, error, folder: None, clock: Clock::default() }
    }
}

/// A [`Host`] that owns its streams, so that a [`Computer`] can outlive the function that made it.
pub struct OwnedHost<'a> {
    pub output: Box<dyn Write + 'a>,
    pub error: Box<dyn Write + 'a>,
    pub folder: Option<Box<dyn DeviceFolder>>,
    pub clock: Clock,
}

impl<'a> From<Host<'a>> for OwnedHost<'a> {
    fn from(Host { output, error, folder, clock }: Host<'a>) -> Self {
        OwnedHost { output: Box::new(output), error: Box::new(error), folder, clock }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    /// The most instructions to run. It also limits the work of the devices; see [`meter`].
    pub max_steps: Option<u64>,
    /// Whether a stack that would wrap around ends the run.
    pub check_stacks: bool,
    /// Whether output is flushed after each line, as a user at a terminal expects.
    pub flush_lines: bool,
}

#[derive(Debug)]
pub struct RunOutcome {
    pub end: RunEnd,
    /// The instructions that ran, each `BRK` included.
    pub instructions: u64,
    /// Whether the devices' work reached the step limit before the instructions did.
    pub devices_reached_limit: bool,
    /// The Screen at the end, if the program used it.
    pub picture: Option<Picture>,
}

#[derive(Debug)]
pub enum RunEnd {
    /// The program set this status, or ran out of events with status 0.
    Exit(u8),
    StepLimit,
    /// The caller stopped the run through [`Computer::stop_when`].
    Interrupted,
    Fault(Fault),
    /// The reader of the output has closed its pipe.
    ClosedPipe,
    InputFailed(io::Error),
    OutputFailed(io::Error),
}

/// Runs a ROM with no events but the Console's. Bytes past [`MAX_ROM_BYTES`] are not loaded.
pub fn run(rom: &[u8], input: &mut dyn Read, host: Host, options: RunOptions) -> RunOutcome {
    Computer::new(rom, &[], host, options).serve(input, &mut Computer::run_until_idle)
}
