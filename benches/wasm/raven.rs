//! Runs a ROM on `raven-uxn`. That is only a processor, so this adds as much of Varvara as the
//! programs use.

use raven_uxn::{Backend, Uxn, UxnCore, UxnMem};

const STATE: u8 = 0x0f;
const VECTOR: u8 = 0x10;
const READ: u8 = 0x12;
const KIND: u8 = 0x17;
const WRITE: u8 = 0x18;

/// A device's ports, in the form in which raven shows them.
#[derive(zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::Immutable, zerocopy::KnownLayout)]
#[repr(C)]
struct DevicePorts([u8; 16]);

impl raven_uxn::Ports for DevicePorts {
    const BASE: u8 = 0;
}

fn read_port(machine: &UxnCore, port: u8) -> u8 {
    machine.dev_at::<DevicePorts>(port & 0xf0).0[usize::from(port & 0x0f)]
}

struct Console(Vec<u8>);

impl raven_uxn::Device for Console {
    fn dei(&mut self, _: &mut UxnCore, _: u8) {}

    fn deo(&mut self, machine: &mut UxnCore, port: u8) -> bool {
        if port == WRITE {
            self.0.push(read_port(machine, port));
        }
        true
    }
}

pub fn run<B: Backend>(rom: &[u8], input: &[u8]) -> Vec<u8> {
    let (mut memory, mut console) = (UxnMem::boxed(), Console(Vec::new()));
    let mut machine = Uxn::<B>::new(&mut memory);
    assert!(machine.reset(rom).is_empty());
    machine.run(&mut console, 0x0100);
    // Each byte is an event of kind 1, and the end of the input is one of kind 4.
    for (byte, kind) in input.iter().map(|&byte| (byte, 1)).chain([(0, 4)]) {
        let vector = u16::from_be_bytes([VECTOR, VECTOR + 1].map(|port| read_port(&machine, port)));
        if vector == 0 || read_port(&machine, STATE) != 0 {
            break;
        }
        machine.write_dev_mem(READ, byte);
        machine.write_dev_mem(KIND, kind);
        machine.run(&mut console, vector);
    }
    console.0
}
