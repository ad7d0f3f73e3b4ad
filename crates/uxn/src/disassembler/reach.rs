//! Separates code from data in a ROM, by following the control flow from the reset vector.
//!
//! That finds all code that is reached by jumps with known targets. Other bytes count as code only
//! if a label or a value holds their address, and they decode as a routine that ends in a return or
//! a jump.

use rustc_hash::FxHashSet;

use super::{DecodedInstruction, decode, text_length};
use crate::assembler::RomSymbol;
use crate::{Opcode, RESET};

/// A guess reads at most this many instructions or bytes of text. The limit keeps the total work
/// linear.
const LONGEST_GUESS: usize = 200;

/// The addresses that are known to be code or data from the names of their labels.
#[derive(Default)]
pub struct Hints {
    pub code: Vec<u16>,
    pub data: Vec<u16>,
}

struct CodeSearch<'a> {
    memory: &'a [u8],
    /// The address after the ROM.
    end: usize,
    data: FxHashSet<u16>,
    starts: FxHashSet<u16>,
    /// Whether each byte is part of an instruction that was found.
    is_code: Vec<bool>,
    /// Addresses that were pushed, but not immediately used for a jump, a load or a store.
    pushed: Vec<u16>,
}

/// Returns the address of each instruction.
pub fn instructions(
    memory: &[u8],
    end: usize,
    labels: &[RomSymbol],
    hints: &Hints,
) -> FxHashSet<u16> {
    let mut search = CodeSearch {
        memory,
        end,
        data: hints.data.iter().copied().collect(),
        starts: FxHashSet::default(),
        is_code: vec![false; memory.len()],
        pushed: labels.iter().rev().map(|label| label.address).collect(),
    };
    search.follow(hints.code.iter().copied().chain([RESET]).collect());
    search.guess();
    // A table in the data may hold the addresses of routines.
    let unread = (RESET.into()..end - 1).filter(|&at| !search.is_code[at]);
    let shorts = unread.map(|at| u16::from_be_bytes([memory[at], memory[at + 1]]));
    search.pushed = shorts.rev().collect();
    search.guess();
    search.starts
}

/// Returns whether control never passes to the next instruction.
fn never_falls_through(instruction: DecodedInstruction) -> bool {
    matches!(instruction.opcode.base(), Opcode::BRK | Opcode::JMI | Opcode::JMP)
}

impl CodeSearch<'_> {
    fn is_in_rom(&self, address: u16) -> bool {
        address >= RESET && usize::from(address) < self.end
    }

    /// Returns consecutive instructions from an address, up to the limit of a guess.
    fn row_from(&self, start: u16) -> impl Iterator<Item = DecodedInstruction> {
        let next = |here: &DecodedInstruction| Some(decode(self.memory, here.next()));
        std::iter::successors(Some(decode(self.memory, start)), next).take(LONGEST_GUESS)
    }

    fn follow(&mut self, mut waiting: Vec<u16>) {
        while let Some(address) = waiting.pop() {
            // The `BRK` at the end of a program is not in its ROM.
            let is_loaded = address >= RESET && usize::from(address) <= self.end;
            if !is_loaded || self.is_code[usize::from(address)] || self.data.contains(&address) {
                continue;
            }
            let here = decode(self.memory, address);
            self.starts.insert(address);
            for ahead in 0..here.length() {
                self.is_code[usize::from(address.wrapping_add(ahead))] = true;
            }
            self.successors(here, &mut waiting);
        }
    }

    fn successors(&mut self, here: DecodedInstruction, waiting: &mut Vec<u16>) {
        let next = decode(self.memory, here.next());
        waiting.extend(here.target());
        let is_jump = matches!(next.opcode.base(), Opcode::JMP | Opcode::JCN | Opcode::JSR);
        match (here.address_for(next), here.operand) {
            (Some(target), _) if is_jump => waiting.push(target),
            (None, Some(short)) if here.opcode.base() == Opcode::LIT && here.opcode.is_short() => {
                // A device's first port is its vector.
                let is_vector = next.opcode == Opcode::LIT
                    && next.operand.is_some_and(|port| port % 0x10 == 0)
                    && decode(self.memory, next.next()).opcode == Opcode::DEO.short();
                if is_vector { &mut *waiting } else { &mut self.pushed }.push(short);
            }
            _ => {}
        }
        // A computed jump leads into the jump table that follows it.
        if here.opcode == Opcode::JMP {
            let row = self.row_from(here.next()).take_while(|it| it.opcode == Opcode::JMI);
            waiting.extend(row.map(|jump| jump.address));
        }
        match here.opcode.base() {
            _ if next.opcode != Opcode::JMP => {}
            // The last entry of a table may be the code itself, and not a jump to it.
            Opcode::MUL => {
                let mut row = self.row_from(next.next());
                waiting.extend(row.find(|it| it.opcode != Opcode::JMI).map(|it| it.address));
            }
            // A jump by a flag skips one byte or none.
            Opcode::EQU | Opcode::NEQ | Opcode::LTH | Opcode::GTH => {
                waiting.extend([next.next(), next.next().wrapping_add(1)])
            }
            _ => {}
        }
        if !never_falls_through(here) && !self.calls_over_text(here) {
            waiting.push(here.next());
        }
    }

    /// Recognises `{ "text } STH2r`. This call jumps over the text to get its address, and never
    /// returns.
    fn calls_over_text(&self, here: DecodedInstruction) -> bool {
        let (Opcode::JSI, Some(target)) = (here.opcode, here.target()) else { return false };
        let skipped = self.memory.get(here.next().into()..target.into()).unwrap_or_default();
        skipped.len() <= LONGEST_GUESS && text_length(skipped) == Some(skipped.len())
    }

    fn guess(&mut self) {
        while let Some(address) = self.pushed.pop() {
            if self.reads_as_routine(address) {
                self.follow(vec![address]);
            }
        }
    }

    fn reads_as_routine(&self, start: u16) -> bool {
        if !self.is_in_rom(start) || self.is_code[usize::from(start)] {
            return false;
        }
        let opening = &self.memory[start.into()..self.end.min(usize::from(start) + LONGEST_GUESS)];
        // Code starts where other code ends, and not in the middle of data.
        if text_length(opening).is_some() || !self.is_code[usize::from(start) - 1] {
            return false;
        }
        for here in self.row_from(start) {
            let leaves_rom = here.target().is_some_and(|target| !self.is_in_rom(target));
            if leaves_rom || !self.is_in_rom(here.address) || self.data.contains(&here.address) {
                return false;
            } else if never_falls_through(here) {
                return here.opcode == Opcode::JMI || here.opcode == Opcode::JMP.short().ret();
            }
        }
        true
    }
}
