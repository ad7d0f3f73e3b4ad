//! Converts the bytes of a ROM back to instructions and data.
//!
//! A ROM does not say which of its bytes are code. If the assembler has just made the ROM, it has
//! that information. For any other ROM, [`reach`] finds the code by following the jumps.

mod instruction;
mod reach;
mod symbols;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::assembler::{AssembledRom, RomSymbol};
use super::{MEMORY_BYTES, Opcode, RESET, RUNNABLE_BYTES};
pub use instruction::{DecodedInstruction, decode};
pub use reach::Hints;
pub use symbols::read_symbols;

/// The most bytes on one line of data, and of text.
const DATA_BYTES: usize = 8;
const TEXT_BYTES: usize = 32;
/// The fewest printable characters that count as text. A shorter sequence is more likely to be
/// numbers.
const SHORTEST_TEXT: usize = 3;
/// The most labels at one address that are searched for the best name. The limit keeps the search
/// fast.
const MAX_ALIASES: usize = 64;

/// An instruction, or some bytes of data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DisassemblyLine {
    pub address: u16,
    pub bytes: Vec<u8>,
    /// The labels of the line's bytes. A label on an operand ends in `+1`.
    pub labels: Vec<String>,
    pub text: String,
    pub is_code: bool,
}

/// Disassembles a ROM that was just assembled.
pub fn disassemble(assembly: &AssembledRom) -> Vec<DisassemblyLine> {
    let references = Some(assembly.references.iter().copied().collect());
    let (memory, starts) =
        (load(&assembly.rom), assembly.instructions.iter().map(|it| it.0).collect());
    Disassembler { labels: by_address(&assembly.labels), memory, starts, references }
        .lines(&assembly.rom)
}

/// Disassembles a ROM without the assembler's information. `labels` may be empty. Only the first
/// bank of memory is included.
pub fn disassemble_rom(rom: &[u8], labels: &[RomSymbol], hints: &Hints) -> Vec<DisassemblyLine> {
    let rom = &rom[..rom.len().min(RUNNABLE_BYTES)];
    let memory = load(rom);
    let starts = reach::instructions(&memory, usize::from(RESET) + rom.len(), labels, hints);
    Disassembler { labels: by_address(labels), memory, starts, references: None }.lines(rom)
}

fn load(rom: &[u8]) -> Vec<u8> {
    let mut memory = [&[0; RESET as usize], rom].concat();
    memory.resize(MEMORY_BYTES, 0);
    memory
}

fn by_address(symbols: &[RomSymbol]) -> BTreeMap<usize, Vec<&str>> {
    let mut labels: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    symbols.iter().for_each(|it| labels.entry(it.address.into()).or_default().push(&it.name));
    labels
}

/// If the bytes start with a string, returns its length. A string is printable characters, perhaps
/// with a final zero.
fn text_length(bytes: &[u8]) -> Option<usize> {
    let is_letter = |it: &char| !it.is_control() || matches!(it, '\n' | '\t');
    let mut length = 0;
    // A character has at most four bytes, so no more need be decoded at a time.
    while let Some(chunk) = bytes[length..bytes.len().min(length + 4)].utf8_chunks().next()
        && let Some(letter) = chunk.valid().chars().next().filter(is_letter)
    {
        length += letter.len_utf8();
    }
    let is_closed = bytes.get(length) == Some(&0);
    (length >= SHORTEST_TEXT && (is_closed || length == bytes.len()))
        .then_some(length + usize::from(is_closed))
}

struct Disassembler<'a> {
    memory: Vec<u8>,
    labels: BTreeMap<usize, Vec<&'a str>>,
    starts: FxHashSet<u16>,
    /// The operands that were written as labels, if that is known.
    references: Option<FxHashSet<u16>>,
}

impl Disassembler<'_> {
    fn lines(&self, rom: &[u8]) -> Vec<DisassemblyLine> {
        // A ROM leaves out the zeros at its end, even a last `BRK`.
        let last_start = self.starts.iter().map(|&start| usize::from(start) + 1).max();
        let end = (usize::from(RESET) + rom.len()).max(last_start.unwrap_or(0));
        let (mut lines, mut at, mut scope) = (Vec::new(), usize::from(RESET), "");
        while at < end {
            if let Some(last) = self.labels.get(&at).and_then(|names| names.last()) {
                scope = last.split('/').next().unwrap_or(last);
            }
            if self.starts.contains(&(at as u16)) {
                let instruction = decode(&self.memory, at as u16);
                let length = usize::from(instruction.length());
                lines.push(self.line(at, length, self.spell(instruction, scope), true));
                at += length;
            } else {
                let stops = |at: &usize| {
                    self.starts.contains(&(*at as u16)) || self.labels.contains_key(at)
                };
                let stop = (at + 1..end).find(stops).unwrap_or(end);
                self.data(at, stop, scope, &mut lines);
                at = stop;
            }
        }
        lines
    }

    fn line(&self, at: usize, length: usize, text: String, is_code: bool) -> DisassemblyLine {
        let end = (at + length).min(MEMORY_BYTES);
        let labels = self.labels.range(at..end).flat_map(|(&address, names)| {
            let suffix = if address == at { String::new() } else { format!("+{}", address - at) };
            names.iter().map(move |name| format!("{name}{suffix}"))
        });
        let bytes = self.memory[at..end].to_vec();
        DisassemblyLine { address: at as u16, bytes, labels: labels.collect(), text, is_code }
    }

    /// Returns a label for an address. Variables can share an address, so a label in the current
    /// scope is preferred.
    fn label(&self, address: u16, scope: &str) -> Option<&str> {
        let names = self.labels.get(&address.into())?;
        let own = names.iter().take(MAX_ALIASES).find(|name| name.split('/').next() == Some(scope));
        own.or(names.last()).copied()
    }

    /// Returns whether the operand at an address is known to have been written as a label.
    fn is_reference(&self, at: usize) -> bool {
        self.references.as_ref().is_some_and(|references| references.contains(&(at as u16)))
    }

    /// Returns the address that a `LIT` pushes, or `None` if the value may be just a number.
    fn pushed_address(&self, literal: DecodedInstruction) -> Option<u16> {
        let used = literal.address_for(decode(&self.memory, literal.next()));
        let (first, last) = (usize::from(literal.address) + 1, literal.next().wrapping_sub(1));
        match literal.opcode.base() {
            _ if self.references.is_none() => used,
            Opcode::LIT if self.is_reference(last.into()) => used,
            Opcode::LIT if self.is_reference(first) => literal.operand,
            _ => None,
        }
    }

    fn spell(&self, instruction: DecodedInstruction, scope: &str) -> String {
        if let Some(name) = instruction.target().and_then(|target| self.label(target, scope)) {
            return format!("{} {name}", instruction.opcode);
        }
        let (text, address) = (instruction.text(), self.pushed_address(instruction));
        match (address.and_then(|address| self.label(address, scope)), address) {
            (Some(name), _) => format!("{text} ( {name} )"),
            (None, Some(address)) if Some(address) != instruction.operand => {
                format!("{text} ( {address:04x} )")
            }
            _ => text,
        }
    }

    fn data(&self, start: usize, end: usize, scope: &str, lines: &mut Vec<DisassemblyLine>) {
        let (mut at, mut may_be_text) = (start, true);
        while at < end {
            let rest = &self.memory[at..end];
            let short = rest.first_chunk().map(|&bytes| u16::from_be_bytes(bytes));
            let name = short.filter(|_| self.is_reference(at)).and_then(|it| self.label(it, scope));
            let zeros = rest.iter().take_while(|&&byte| byte == 0).count();
            let text = may_be_text.then(|| text_length(rest)).flatten().filter(|_| name.is_none());
            if let Some(length) = text {
                at = self.text(at, at + length, lines);
                continue;
            }
            let (length, text) = match name {
                Some(name) => (2, format!("={name}")),
                None if zeros > DATA_BYTES => (zeros, format!("${zeros:x}")),
                None => {
                    let most = rest.len().min(DATA_BYTES);
                    let length =
                        (1..most).find(|ahead| self.is_reference(at + ahead)).unwrap_or(most);
                    (length, hex(&rest[..length]))
                }
            };
            lines.push(self.line(at, length, text, false));
            at += length;
            may_be_text = name.is_some() || self.memory[at - 1] == 0;
        }
    }

    /// Writes a string as Uxntal would, and returns its end.
    fn text(&self, start: usize, end: usize, lines: &mut Vec<DisassemblyLine>) -> usize {
        let (whole, mut at) = (String::from_utf8_lossy(&self.memory[start..end]), 0);
        while at < whole.len() {
            let piece = &whole[at..whole.floor_char_boundary(at + TEXT_BYTES)];
            let mut words = Vec::new();
            for run in piece.split_inclusive(|it| it <= ' ') {
                let letters = run.trim_end_matches(|it| it <= ' ');
                words.extend((!letters.is_empty()).then(|| format!("\"{letters}")));
                words.extend(run[letters.len()..].bytes().map(|byte| format!("{byte:02x}")));
            }
            lines.push(self.line(start + at, piece.len(), words.join(" "), false));
            at += piece.len();
        }
        end
    }
}

/// `a0 01 18`.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_rom_that_fills_other_banks_is_read_to_the_end_of_memory() {
    for byte in [0x00, Opcode::INC.0, Opcode::LIT.short().0, b'a'] {
        let lines = disassemble_rom(&vec![byte; MEMORY_BYTES + 1], &[], &Hints::default());
        assert_eq!(lines.iter().map(|line| line.bytes.len()).sum::<usize>(), RUNNABLE_BYTES);
    }
}
