//! Does to the tags what an instruction is about to do to the bytes.
//!
//! Shuffles, loads and stores move tags. A pointer plus or minus a number keeps its tag. The result
//! of any other operation is a number.

use super::Monitor;
use super::provenance::{Provenance, Tag, UNKNOWN, of_short};
use crate::Opcode;

/// The tags of a value's high byte and low byte. A byte has its tag twice.
type Tags = [Tag; 2];

const NUMBER: Tags = [UNKNOWN; 2];

/// `tops` are the indices of the stacks' tops. `addresses` are those of the high byte and the low
/// byte that the instruction loads or stores; for a `DEO` they are ports.
#[inline(always)]
pub fn shadow_instruction<const OPCODE: u8>(
    monitor: &mut Monitor,
    tops: [usize; 2],
    addresses: [u16; 2],
) {
    if let Some(provenance) = &mut monitor.provenance {
        let operand = tops[Shadowing::<OPCODE>::OWN];
        Shadowing::<OPCODE> { provenance, tops, operand }.run(addresses.map(usize::from));
    }
}

/// This follows `cpu::execute`, which has already found that the stacks have room.
struct Shadowing<'a, const OPCODE: u8> {
    provenance: &'a mut Provenance,
    tops: [usize; 2],
    operand: usize,
}

impl<const OPCODE: u8> Shadowing<'_, OPCODE> {
    const OPERATION: Opcode = Opcode(OPCODE).base();
    const SHORT: bool = Opcode(OPCODE).is_short();
    const OWN: usize = Opcode(OPCODE).is_return() as usize;
    const OTHER: usize = 1 - Self::OWN;

    #[inline(always)]
    fn run(&mut self, [high, low]: [usize; 2]) {
        let own = Self::OWN;
        match Self::OPERATION {
            Opcode::BRK | Opcode::JCI | Opcode::JMI | Opcode::JMP | Opcode::JCN | Opcode::POP => {}
            Opcode::JSI | Opcode::JSR => self.push_on(Self::OTHER, NUMBER, true),
            Opcode::LIT | Opcode::LDZ | Opcode::LDR | Opcode::LDA => {
                self.skip(Opcode(OPCODE).bytes_taken());
                self.push([self.provenance.memory[high], self.provenance.memory[low]]);
            }
            Opcode::STZ | Opcode::STR | Opcode::STA => {
                self.skip(if Self::OPERATION == Opcode::STA { 2 } else { 1 });
                [self.provenance.memory[high], self.provenance.memory[low]] = self.pop();
            }
            Opcode::DEO => {
                self.skip(1);
                self.provenance.ports[high & 0xff] = self.pop_pointer();
            }
            Opcode::NIP => {
                let (b, _) = (self.pop(), self.pop());
                self.push(b);
            }
            Opcode::SWP => {
                let (b, a) = (self.pop(), self.pop());
                self.push(b).push(a);
            }
            Opcode::ROT => {
                let (c, b, a) = (self.pop(), self.pop(), self.pop());
                self.push(b).push(c).push(a);
            }
            Opcode::DUP => {
                let a = self.pop();
                self.push(a).push(a);
            }
            Opcode::OVR => {
                let (b, a) = (self.pop(), self.pop());
                self.push(a).push(b).push(a);
            }
            Opcode::STH => {
                let a = self.pop();
                self.push_on(Self::OTHER, a, Self::SHORT);
            }
            Opcode::INC => {
                let a = self.pop_pointer();
                self.push([a; 2]);
            }
            Opcode::ADD | Opcode::SUB => {
                let tag = match (self.pop_pointer(), self.pop_pointer()) {
                    (UNKNOWN, a) => a,
                    (b, UNKNOWN) if Self::OPERATION == Opcode::ADD => b,
                    _ => UNKNOWN,
                };
                self.push([tag; 2]);
            }
            operation => {
                let is_test = [Opcode::EQU, Opcode::NEQ, Opcode::GTH, Opcode::LTH];
                self.skip(Opcode(OPCODE).bytes_taken());
                self.push_on(own, NUMBER, Self::SHORT && !is_test.contains(&operation));
            }
        }
    }

    #[inline(always)]
    fn skip(&mut self, bytes: usize) {
        self.operand += bytes;
        if !Opcode(OPCODE).is_keep() {
            self.tops[Self::OWN] = self.operand;
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Tags {
        let (stack, extra) = (&self.provenance.stacks[Self::OWN], Self::SHORT as usize);
        let tags = [stack[(self.operand + extra) & 0xff], stack[self.operand & 0xff]];
        self.skip(1 + extra);
        tags
    }

    #[inline(always)]
    fn pop_pointer(&mut self) -> Tag {
        let tags = self.pop();
        if Self::SHORT { of_short(tags) } else { UNKNOWN }
    }

    #[inline(always)]
    fn push_on(&mut self, stack: usize, [high, low]: Tags, is_short: bool) {
        self.tops[stack] -= 1 + usize::from(is_short);
        let (tags, top) = (&mut self.provenance.stacks[stack], self.tops[stack]);
        if is_short {
            tags[(top + 1) & 0xff] = high;
        }
        tags[top & 0xff] = low;
    }

    #[inline(always)]
    fn push(&mut self, tags: Tags) -> &mut Self {
        self.push_on(Self::OWN, tags, Self::SHORT);
        self
    }
}
