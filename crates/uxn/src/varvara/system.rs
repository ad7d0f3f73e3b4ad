//! The System device: banks of extra memory, the stack pointers, the program's name, the palette,
//! a debug print and the exit status.

use super::console::{ConsoleDevice, ConsoleStream};
use super::meter::{DeviceWork, Meter};
use crate::cpu::{Machine, StackName};
use crate::{MEMORY_BYTES, RESET, RUNNABLE_BYTES};

pub const BASE: u8 = 0x00;
const EXPANSION: u8 = 0x02;
const EXPANSION_LOW: u8 = 0x03;
const WORKING_POINTER: u8 = 0x04;
const RETURN_POINTER: u8 = 0x05;
const METADATA: u8 = 0x06;
const RED: u8 = 0x08;
const GREEN: u8 = 0x0a;
const BLUE: u8 = 0x0c;
const DEBUG: u8 = 0x0e;
const STATE: u8 = 0x0f;

// The commands of the expansion port.
const FILL: u8 = 0;
const COPY_FORWARDS: u8 = 1;
const COPY_BACKWARDS: u8 = 2;

/// Bank 0 is the processor's own memory.
const BANKS: usize = 16;

/// A longer title would not fit in a window's title bar.
const MAX_TITLE_BYTES: usize = 200;

/// A ROM fills bank 0 from the reset address on, and then the other banks.
pub const MAX_ROM_BYTES: usize = BANKS * MEMORY_BYTES - RESET as usize;

pub fn input(machine: &Machine, port: u8) -> u8 {
    match port {
        WORKING_POINTER => machine.stack(StackName::Working).pointer(),
        RETURN_POINTER => machine.stack(StackName::Return).pointer(),
        _ => machine.ports[usize::from(port)],
    }
}

/// Sets a stack's pointer, if that is the job of the `port` that has just been written.
pub fn move_stack_pointer(machine: &mut Machine, port: u8) {
    let byte = machine.ports[usize::from(port)];
    match port {
        WORKING_POINTER => machine.stack_mut(StackName::Working).set_pointer(byte),
        RETURN_POINTER => machine.stack_mut(StackName::Return).set_pointer(byte),
        _ => {}
    }
}

/// Returns the status that the program has asked to exit with. It takes effect when the vector
/// ends.
pub fn exit_status(machine: &Machine) -> Option<u8> {
    let state = machine.ports[usize::from(STATE)];
    (state != 0).then_some(state & 0x7f)
}

pub fn clear_exit_status(machine: &mut Machine) {
    machine.ports[usize::from(STATE)] = 0;
}

/// Returns the four colours as red, green and blue. Each colour port has one nibble for each
/// colour, with colour 0 in the highest nibble.
pub fn palette(machine: &Machine) -> [[u8; 3]; 4] {
    let channels = [RED, GREEN, BLUE].map(|port| machine.port_short(port));
    [12, 8, 4, 0].map(|shift| channels.map(|channel| (channel >> shift & 0xf) as u8 * 0x11))
}

/// Returns the first line of the metadata's text, which follows a version byte of 0.
pub fn title(machine: &Machine) -> Option<String> {
    let address = machine.port_short(METADATA);
    let text = machine.ram[address.into()..].strip_prefix(&[0]).filter(|_| address != 0)?;
    let line =
        text[..text.len().min(MAX_TITLE_BYTES)].split(|byte| b"\0\n".contains(byte)).next()?;
    let title = String::from_utf8_lossy(line).replace(char::is_control, " ");
    Some(title.trim().to_owned()).filter(|title| !title.is_empty())
}

pub struct System {
    /// Banks 1 to 15, one after another. They are allocated on first use, because few programs use
    /// them, and zeroing them all takes longer than a short run.
    banks: Vec<u8>,
}

/// An address in a bank.
#[derive(Clone, Copy)]
struct BankAddress {
    bank: usize,
    address: u16,
}

impl System {
    /// Loads the part of `rom` that does not fit in bank 0.
    pub fn new(rom: &[u8]) -> System {
        let rest = rom.get(RUNNABLE_BYTES..rom.len().min(MAX_ROM_BYTES));
        System { banks: rest.unwrap_or_default().to_vec() }
    }

    pub fn output(
        &mut self,
        machine: &mut Machine,
        port: u8,
        console: &mut ConsoleDevice,
        meter: &mut Meter,
    ) {
        match port {
            EXPANSION_LOW => _ = self.run_command(machine, meter),
            DEBUG => {
                let text =
                    describe(machine, StackName::Working) + &describe(machine, StackName::Return);
                meter.count(DeviceWork::BytesWritten(text.len()));
                text.bytes().for_each(|byte| console.write(ConsoleStream::Error, byte));
            }
            _ => move_stack_pointer(machine, port),
        }
    }

    /// Runs the command that the expansion port points to. An unknown command or bank is ignored.
    fn run_command(&mut self, machine: &mut Machine, meter: &mut Meter) -> Option<()> {
        let start = machine.port_short(EXPANSION);
        let record: [u8; 11] =
            std::array::from_fn(|at| machine.ram[usize::from(start.wrapping_add(at as u16))]);
        let short = |at: usize| u16::from_be_bytes([record[at], record[at + 1]]);
        let place = |at: usize| {
            let bank = usize::from(short(at));
            (bank < BANKS).then_some(BankAddress { bank, address: short(at + 2) })
        };
        let (offsets, first) = (0..short(1), place(3)?);
        match record[0] {
            FILL => offsets.for_each(|offset| *self.byte(machine, first, offset) = record[7]),
            COPY_FORWARDS => self.copy(machine, first, place(7)?, offsets),
            COPY_BACKWARDS => self.copy(machine, first, place(7)?, offsets.rev()),
            _ => return None,
        }
        let target = if record[0] == FILL { first } else { place(7)? };
        if target.bank == 0 {
            let start = usize::from(target.address);
            machine.note_device_write(start..start + usize::from(short(1)));
        }
        meter.count(DeviceWork::BytesMoved(short(1).into()));
        Some(())
    }

    /// Copies a byte at a time, since a program can see the order when the ranges overlap.
    fn copy(
        &mut self,
        machine: &mut Machine,
        from: BankAddress,
        to: BankAddress,
        offsets: impl Iterator<Item = u16>,
    ) {
        for offset in offsets {
            *self.byte(machine, to, offset) = *self.byte(machine, from, offset);
        }
    }

    fn byte<'a>(
        &'a mut self,
        machine: &'a mut Machine,
        place: BankAddress,
        offset: u16,
    ) -> &'a mut u8 {
        let address = usize::from(place.address.wrapping_add(offset));
        match place.bank {
            0 => &mut machine.ram[address],
            bank => {
                if self.banks.len() < bank * MEMORY_BYTES {
                    self.banks.resize(bank * MEMORY_BYTES, 0);
                }
                &mut self.banks[(bank - 1) * MEMORY_BYTES + address]
            }
        }
    }
}

/// Formats the top eight slots and the pointer of a stack. A bar marks where the stack wraps
/// around.
fn describe(machine: &Machine, name: StackName) -> String {
    let stack = machine.stack(name);
    let title = match name {
        StackName::Working => "WST",
        StackName::Return => "RST",
    };
    let slots = (1..=8).rev().map(|depth| stack.pointer().wrapping_sub(depth));
    let slots: String = slots
        .map(|slot| format!("{:02x}{}", stack.slot(slot), if slot == 0xff { '|' } else { ' ' }))
        .collect();
    format!("{title} {slots}<{:02x}\n", stack.pointer())
}
