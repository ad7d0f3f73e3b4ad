//! Finds which device ports a program may write, and so which events it may wait for.

use std::ops::RangeInclusive;

use ublc_uxn::Opcode;
use ublc_uxn::assembler::UxntalToken;

use super::{
    Act, Block, BlockId, CallGraph, Dominators, Exit, FlowGraph, InlineAssembly, IrOp, Literal,
};
use super::{InlineWord, Program, Size};

/// The System port that ends the program when the vector ends, unless it holds zero.
pub const STATE: u8 = 0x0f;
/// The vector, the byte of an event and the event's kind.
pub const CONSOLE: u8 = 0x10;
pub const CONSOLE_BYTE: u8 = 0x12;
pub const CONSOLE_EVENT: u8 = 0x17;
const SCREEN_AND_AUDIO: RangeInclusive<u8> = 0x20..=0x6f;
/// The first ports of the Console, the Screen, the four voices, the Controller and the Mouse.
const VECTORS: [u8; 8] = [CONSOLE, 0x20, 0x30, 0x40, 0x50, 0x60, 0x80, 0x90];

/// Whether a write to a port may make a device write to memory. The Console, the Screen and the
/// voices only read it.
pub fn may_write_memory(port: u8) -> bool {
    !(CONSOLE..=*SCREEN_AND_AUDIO.end()).contains(&port)
}

pub struct WrittenPorts {
    written: [bool; 256],
    /// Whether a port may be given anything but the address of an act.
    cleared: [bool; 256],
}

impl WrittenPorts {
    /// Looks at the acts that the `graph` has in use, and at the raw blocks that are items.
    pub fn of(program: &Program, graph: &CallGraph) -> WrittenPorts {
        let mut ports = WrittenPorts { written: [false; 256], cleared: [false; 256] };
        let assemblies = &program.statics.assemblies;
        for act in graph.bottom_up().map(|id| &program.acts[id]) {
            // No vector runs after the `exit` that ends a block, so that write is ignored.
            let before_exit =
                |block: &Block| block.body.len() - usize::from(block.exit == Exit::Stop);
            for &value in act.blocks.iter().flat_map(|block| &block.body[..before_exit(block)]) {
                match (act[value].op, &act[value].operands[..]) {
                    (IrOp::Output(port), &[written]) => {
                        let is_act = matches!(act.as_literal(written), Some(Literal::Address(..)));
                        ports.add(port, act.size(written), !is_act);
                    }
                    (IrOp::Assembly(id), _) => ports.add_raw(&assemblies[id]),
                    _ => {}
                }
            }
        }
        program.top_level_assemblies.iter().for_each(|&id| ports.add_raw(&assemblies[id]));
        ports
    }

    fn add(&mut self, port: u8, size: Size, may_clear: bool) {
        for port in [port, port.wrapping_add(u8::from(size == Size::Short))].map(usize::from) {
            self.written[port] = true;
            self.cleared[port] |= may_clear;
        }
    }

    /// A `DEO` that does not come straight after a number may write any port.
    fn add_raw(&mut self, assembly: &InlineAssembly) {
        let mut number = None;
        for (word, _) in &assembly.words {
            number = match word {
                InlineWord::Push(Literal::Number(pushed), _) => Some(*pushed),
                InlineWord::Push(..) => None,
                InlineWord::Text(text) => match UxntalToken::of(text) {
                    UxntalToken::Bracket => number,
                    UxntalToken::Literal(digits) | UxntalToken::Number(digits) => {
                        u16::from_str_radix(digits, 16).ok()
                    }
                    UxntalToken::Opcode(opcode) if opcode.base() == Opcode::DEO => {
                        let size = if opcode.is_short() { Size::Short } else { Size::Byte };
                        match number {
                            Some(port) => self.add(port as u8, size, true),
                            None => (self.written, self.cleared) = ([true; 256], [true; 256]),
                        }
                        None
                    }
                    _ => None,
                },
            };
        }
    }

    pub fn has(&self, port: u8) -> bool {
        self.written[usize::from(port)]
    }

    /// Whether the program may draw or play a sound. The picture or sound must remain after its
    /// last vector ends.
    pub fn draws_or_plays(&self) -> bool {
        SCREEN_AND_AUDIO.into_iter().any(|port| self.has(port))
    }

    /// The vectors that may be set. A vector changes when its second byte is written.
    pub fn vectors(&self) -> impl Iterator<Item = u8> {
        VECTORS.into_iter().filter(|&port| self.has(port + 1))
    }

    /// The vectors that are sure to be set from the end of `main` on.
    pub fn lasting_vectors(&self, main: &Act) -> Vec<u8> {
        let mut lasting: Vec<u8> = self.vectors().collect();
        lasting.retain(|&port| !self.cleared[usize::from(port) + 1]);
        if !lasting.is_empty() {
            let dominators = Dominators::of(main, &FlowGraph::of(main));
            let returns =
                main.blocks.indices().filter(|&it| matches!(main[it].exit, Exit::Return(_)));
            let returns: Vec<BlockId> = returns.collect();
            let sets = |block: BlockId, port: u8| {
                main[block].body.iter().any(|&value| main[value].op == IrOp::Output(port))
                    && returns.iter().all(|&end| dominators.dominates(block, end))
            };
            lasting.retain(|&port| main.blocks.indices().any(|block| sets(block, port)));
        }
        lasting
    }
}
