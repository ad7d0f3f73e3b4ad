//! The Console device: arguments and standard input come in as events, and bytes go out.

use std::collections::VecDeque;
use std::io::{self, Read, Write};

use super::meter::{DeviceWork, Meter};
use crate::cpu::Machine;

pub const BASE: u8 = 0x10;
const READ: u8 = 0x12;
const KIND: u8 = 0x17;
const WRITE: u8 = 0x18;
const ERROR: u8 = 0x19;
/// These print their byte in hex on standard error, so one `DEO2` prints a short.
const HEX_HIGH: u8 = 0x1a;
const HEX_LOW: u8 = 0x1b;

const BUFFER_BYTES: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CharacterKind {
    Input = 1,
    Argument = 2,
    BetweenArguments = 3,
    End = 4,
}

/// The byte and its kind that one call of the Console's vector receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Character {
    byte: u8,
    kind: CharacterKind,
}

impl Character {
    pub fn store(self, machine: &mut Machine) {
        machine.ports[usize::from(READ)] = self.byte;
        machine.ports[usize::from(KIND)] = self.kind as u8;
    }
}

/// Tells the reset vector whether arguments will follow.
pub fn announce_arguments(machine: &mut Machine, any: bool) {
    machine.ports[usize::from(KIND)] = any.into();
}

pub fn argument_characters(arguments: &[Vec<u8>]) -> impl Iterator<Item = Character> {
    arguments.iter().enumerate().flat_map(|(index, argument)| {
        let kind = if index + 1 == arguments.len() {
            CharacterKind::End
        } else {
            CharacterKind::BetweenArguments
        };
        let bytes = argument.iter().map(|&byte| Character { byte, kind: CharacterKind::Argument });
        bytes.chain([Character { byte: b'\n', kind }])
    })
}

/// Waits for some bytes. Returns an empty vector at the end of the input.
pub fn read_some(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut buffer = [0; BUFFER_BYTES];
    loop {
        match input.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result.map(|length| buffer[..length].to_vec()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConsoleStream {
    Output,
    Error,
}

pub struct ConsoleDevice<'a> {
    /// Standard input that the program has not received yet.
    input: VecDeque<Character>,
    input_has_ended: bool,
    output: Box<dyn Write + 'a>,
    error: Box<dyn Write + 'a>,
    /// The two streams share one buffer, which is flushed when the program switches streams. So a
    /// terminal shows all output in the order in which it was written.
    buffer: Vec<u8>,
    buffered_for: ConsoleStream,
    flush_lines: bool,
    failure: Option<io::Error>,
}

impl<'a> ConsoleDevice<'a> {
    pub fn new(output: Box<dyn Write + 'a>, error: Box<dyn Write + 'a>, flush_lines: bool) -> Self {
        ConsoleDevice {
            input: VecDeque::new(),
            input_has_ended: false,
            output,
            error,
            buffer: Vec::with_capacity(BUFFER_BYTES),
            buffered_for: ConsoleStream::Output,
            flush_lines,
            failure: None,
        }
    }

    /// Queues input. An empty slice means the end of the input.
    pub fn give_input(&mut self, bytes: &[u8]) {
        self.input.extend(bytes.iter().map(|&byte| Character { byte, kind: CharacterKind::Input }));
        if bytes.is_empty() {
            self.input.push_back(Character { byte: 0, kind: CharacterKind::End });
            self.input_has_ended = true;
        }
    }

    pub fn reopen_input(&mut self) {
        self.input_has_ended = false;
    }

    pub fn next_input(&mut self) -> Option<Character> {
        self.input.pop_front()
    }

    pub fn has_room_for_input(&self) -> bool {
        self.input.is_empty() && !self.input_has_ended
    }

    pub fn output(&mut self, machine: &Machine, port: u8, meter: &mut Meter) {
        let stream = match port {
            WRITE => ConsoleStream::Output,
            ERROR | HEX_HIGH | HEX_LOW => ConsoleStream::Error,
            _ => return,
        };
        if stream != self.buffered_for {
            meter.count(DeviceWork::SystemCall);
        }
        let byte = machine.ports[usize::from(port)];
        if port <= ERROR {
            self.write(stream, byte);
        } else {
            format!("{byte:02x}").bytes().for_each(|digit| self.write(stream, digit));
        }
    }

    pub fn write(&mut self, stream: ConsoleStream, byte: u8) {
        if stream != self.buffered_for {
            self.flush();
            self.buffered_for = stream;
        }
        self.buffer.push(byte);
        if self.buffer.len() == BUFFER_BYTES || (self.flush_lines && byte == b'\n') {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        if !self.buffer.is_empty() && !self.has_failed() {
            let stream = match self.buffered_for {
                ConsoleStream::Output => &mut self.output,
                ConsoleStream::Error => &mut self.error,
            };
            self.failure = stream.write_all(&self.buffer).and_then(|()| stream.flush()).err();
        }
        self.buffer.clear();
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Flushes the buffer, and returns the first error of any write.
    pub fn finish(&mut self) -> io::Result<()> {
        self.flush();
        self.failure.take().map_or(Ok(()), Err)
    }
}
