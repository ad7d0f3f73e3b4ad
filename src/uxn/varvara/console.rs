//! The Console device: arguments and standard input come in as events, and bytes go out.

use std::io::{self, Write};

use crate::uxn::cpu::Machine;

pub const BASE: u8 = 0x10;
const VECTOR: u8 = 0x10;
const VECTOR_LOW: u8 = 0x11;
const READ: u8 = 0x12;
const KIND: u8 = 0x17;
const WRITE: u8 = 0x18;
const ERROR: u8 = 0x19;

const BUFFER_BYTES: usize = 8192;

#[derive(Clone, Copy)]
enum Kind {
    Input = 1,
    Argument = 2,
    BetweenArguments = 3,
    End = 4,
}

/// One call of the Console's vector.
#[derive(Clone, Copy)]
pub struct Event {
    byte: u8,
    kind: Kind,
}

impl Event {
    pub const END_OF_INPUT: Event = Event { byte: 0, kind: Kind::End };

    pub fn input(byte: u8) -> Event {
        Event { byte, kind: Kind::Input }
    }

    pub fn store(self, machine: &mut Machine) {
        machine.ports[usize::from(READ)] = self.byte;
        machine.ports[usize::from(KIND)] = self.kind as u8;
    }
}

/// Tells the reset vector whether arguments will follow.
pub fn announce_arguments(machine: &mut Machine, any: bool) {
    machine.ports[usize::from(KIND)] = any.into();
}

pub fn argument_events(arguments: &[Vec<u8>]) -> impl Iterator<Item = Event> {
    arguments.iter().enumerate().flat_map(|(index, argument)| {
        let kind = if index + 1 == arguments.len() { Kind::End } else { Kind::BetweenArguments };
        let bytes = argument.iter().map(|&byte| Event { byte, kind: Kind::Argument });
        bytes.chain([Event { byte: b'\n', kind }])
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

pub struct Console<'a> {
    vector: u16,
    output: &'a mut dyn Write,
    error: &'a mut dyn Write,
    /// The streams share one buffer, which is flushed when the program turns from one to the
    /// other. So a terminal shows both in the order in which they were written.
    buffer: Vec<u8>,
    buffered_for: Stream,
    flush_lines: bool,
    failure: Option<io::Error>,
}

impl<'a> Console<'a> {
    pub fn new(output: &'a mut dyn Write, error: &'a mut dyn Write, flush_lines: bool) -> Self {
        let buffer = Vec::with_capacity(BUFFER_BYTES);
        let buffered_for = Stream::Output;
        Console { vector: 0, output, error, buffer, buffered_for, flush_lines, failure: None }
    }

    pub fn vector(&self) -> u16 {
        self.vector
    }

    pub fn output(&mut self, machine: &Machine, port: u8) {
        let byte = machine.ports[usize::from(port)];
        match port {
            VECTOR_LOW => self.vector = machine.port_short(VECTOR),
            WRITE => self.write(Stream::Output, byte),
            ERROR => self.write(Stream::Error, byte),
            _ => {}
        }
    }

    pub fn write(&mut self, stream: Stream, byte: u8) {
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
                Stream::Output => &mut self.output,
                Stream::Error => &mut self.error,
            };
            self.failure = stream.write_all(&self.buffer).and_then(|()| stream.flush()).err();
        }
        self.buffer.clear();
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Writes what is left, and gives the first error that any write met.
    pub fn finish(mut self) -> io::Result<()> {
        self.flush();
        self.failure.map_or(Ok(()), Err)
    }
}
