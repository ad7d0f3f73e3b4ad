//! The rules that remove shuffles. They are in `rules.txt`, which an exhaustive search has written
//! (see `search.rs`). The method is that of Bansal and Aiken, "Automatic Generation of Peephole
//! Superoptimizers".
//!
//! ```text
//! a2r STH2r ADD2 => a2 ADD2
//! ```
//!
//! A rule is about where values go, and not about what is computed from them. So one word stands for
//! a whole class of instructions, and a rule also holds with the two stacks exchanged.
//!
//! | Word | Stands for |
//! | --- | --- |
//! | `a`, `b`, ... | the push of a literal or of a variable |
//! | `PUT` | the store to a variable |
//! | `ADD` | `ADD`, `MUL`, `AND`, `ORA` and `EOR` |
//! | `SUB`, `EQU` | also `DIV`, and also `NEQ` |
//! | `LTH` | also `GTH`; on the right of a rule, `GTH` is the other of the two |
//! | `LDZ`, `STZ` | also `DEI`, and also `DEO` |

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use ublc_uxn::Opcode;

use crate::codegen::instruction::MachineInstruction::{self, Load, Op, Push, Store};
use crate::codegen::instruction::{CodeLine, StackId, sized};

pub const TEXT: &str = include_str!("rules.txt");
/// The most words on the left of a rule, so that they fit in a `u64`.
pub const LONGEST: usize = 8;
/// A store to a variable has no opcode of its own. It borrows one that no rule can contain.
pub const PUT: Opcode = Opcode::JMP;
pub const SHUFFLES: [Opcode; 7] =
    [Opcode::POP, Opcode::NIP, Opcode::SWP, Opcode::ROT, Opcode::DUP, Opcode::OVR, Opcode::STH];
/// The bit of an opcode that exchanges the stacks, and the bits of all three modes.
const RETURN_BIT: u8 = Opcode(0).ret().0;
const MODE_BITS: u8 = Opcode(0).short().keep().ret().0;

/// A word on the right of a rule. Unless it is a shuffle, it has the position of its instruction on
/// the left.
pub type RuleWord = (Opcode, Option<usize>);

pub struct Rule {
    pub left: Vec<Opcode>,
    pub right: Vec<RuleWord>,
}

/// The right side of each rule, by its packed left side.
static RULES: LazyLock<FxHashMap<u64, Vec<RuleWord>>> =
    LazyLock::new(|| TEXT.lines().map(Rule::parse).map(|it| (pack(&it.left), it.right)).collect());

/// Reads the table now, so that its first use need not.
pub fn read_rules() {
    LazyLock::force(&RULES);
}

pub fn is_push(word: Opcode) -> bool {
    word.0 & !MODE_BITS == 0
}

pub fn is_shuffle(word: Opcode) -> bool {
    SHUFFLES.contains(&word.base())
}

/// The word for an instruction, if a rule can contain it.
pub fn word_of(instruction: MachineInstruction) -> Option<Opcode> {
    let opcode = match instruction {
        Push(_, size, stack) | Load(_, size, stack) => {
            return Some(stack.opcode(sized(Opcode::LIT, size)));
        }
        Store(_, size, stack) => return Some(stack.opcode(sized(PUT, size))),
        Op(opcode) => opcode,
        _ => return None,
    };
    let class = match opcode.base() {
        Opcode::ADD | Opcode::MUL | Opcode::AND | Opcode::ORA | Opcode::EOR => Opcode::ADD,
        Opcode::SUB | Opcode::DIV => Opcode::SUB,
        Opcode::EQU | Opcode::NEQ => Opcode::EQU,
        Opcode::LTH | Opcode::GTH => Opcode::LTH,
        Opcode::LDZ | Opcode::DEI => Opcode::LDZ,
        Opcode::STZ | Opcode::DEO => Opcode::STZ,
        base @ (Opcode::INC | Opcode::SFT | Opcode::LDA | Opcode::STA) => base,
        base => Some(base).filter(|&it| is_shuffle(it))?,
    };
    Some(Opcode(class.0 | opcode.0 & MODE_BITS))
}

/// The words, with the stacks exchanged if the first is on the return stack.
pub fn normalised(words: &[Opcode]) -> impl Iterator<Item = Opcode> {
    words.iter().map(|word| Opcode(word.0 ^ words[0].0 & RETURN_BIT))
}

fn pack(words: &[Opcode]) -> u64 {
    normalised(words).fold(0, |packed, word| packed << 8 | u64::from(word.0))
}

impl Rule {
    pub fn parse(line: &str) -> Rule {
        let word = |text: &str| {
            let (name, modes) =
                text.split_at(if text.starts_with(char::is_lowercase) { 1 } else { 3 });
            let base = match name.as_bytes() {
                [letter] => {
                    return (with_modes(Opcode::LIT, modes), Some(usize::from(letter - b'a')));
                }
                b"PUT" => PUT,
                _ => Opcode::parse(name).expect("a rule's word is an opcode"),
            };
            (with_modes(base, modes), None)
        };
        let (left, right) = line.split_once("=>").expect("a rule has two sides");
        let left: Vec<Opcode> = left.split_ascii_whitespace().map(|text| word(text).0).collect();
        let positions = || 0..left.len();
        let mut operations = positions().filter(|&at| !is_push(left[at]) && !is_shuffle(left[at]));
        let located = |text| match word(text) {
            (push, Some(letter)) => (push, positions().filter(|&at| is_push(left[at])).nth(letter)),
            (shuffle, None) if is_shuffle(shuffle) => (shuffle, None),
            (operation, None) => (operation, operations.next()),
        };
        let right = right.split_ascii_whitespace().map(located).collect();
        Rule { left, right }
    }
}

fn with_modes(base: Opcode, modes: &str) -> Opcode {
    modes.bytes().fold(base, |opcode, mode| match mode {
        b'2' => opcode.short(),
        b'k' => opcode.keep(),
        _ => opcode.ret(),
    })
}

/// How many lines at the end to replace, and with what, if a rule applies.
pub fn rewrite(lines: &[CodeLine]) -> Option<(usize, Vec<CodeLine>)> {
    let mut words: SmallVec<[Opcode; LONGEST]> =
        lines.iter().rev().take(LONGEST).map_while(|line| word_of(line.0)).collect();
    words.reverse();
    let last_shuffle = words.iter().rposition(|&word| is_shuffle(word))?;
    (0..=last_shuffle).find_map(|start| {
        let window = &lines[lines.len() - (words.len() - start)..];
        let replacement = instantiate(RULES.get(&pack(&words[start..]))?, window, words[start])?;
        Some((window.len(), replacement))
    })
}

/// The right side of a rule, for the lines that have matched its left side from the word `first` on.
pub fn instantiate(
    right: &[RuleWord],
    window: &[CodeLine],
    first: Opcode,
) -> Option<Vec<CodeLine>> {
    // A literal may be pushed at any time, but a variable must be read when it was before.
    let is_ordered = |&at: &usize| !matches!(window[at].0, Push(..));
    let writes = |line: &CodeLine| {
        word_of(line.0).is_some_and(|it| [PUT, Opcode::STA, Opcode::STZ].contains(&it.base()))
    };
    if window.iter().any(writes)
        && !right.iter().filter_map(|it| it.1).filter(is_ordered).is_sorted()
    {
        return None;
    }
    let mut span = window[0].1;
    let line = |&(word, source): &RuleWord| {
        let word = Opcode(word.0 ^ first.0 & RETURN_BIT);
        let Some((instruction, own_span)) = source.map(|at| window[at]) else {
            return (Op(word), span);
        };
        span = own_span;
        let instruction = match instruction {
            Op(opcode) => {
                let mirror =
                    if word.base() == Opcode::GTH { Opcode::GTH.0 ^ Opcode::LTH.0 } else { 0 };
                Op(Opcode(opcode.base().0 ^ mirror | word.0 & MODE_BITS))
            }
            other => other.on(StackId::BOTH[usize::from(word.is_return())]),
        };
        (instruction, span)
    };
    Some(right.iter().map(line).collect())
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use ublc_source::{Sources, Span};
    use ublc_uxn::{Devices, InstructionCounter, Machine, RESET, StackName};

    use super::*;
    use crate::codegen::instruction::{MemoryVariable, SpillSlotId};
    use crate::ir::{Literal, Size};

    /// The stacks start with this many bytes each, which is more than any rule reaches.
    const DEPTH: usize = 16;
    /// The end of the memory that holds the code.
    const CODE_END: usize = 0x180;

    /// A port keeps what is written to it.
    struct NoDevices;

    impl Devices for NoDevices {
        fn input(&mut self, machine: &Machine, port: u8) -> u8 {
            machine.ports[usize::from(port)]
        }

        fn output(&mut self, _: &mut Machine, _: u8) -> ControlFlow<()> {
            ControlFlow::Continue(())
        }
    }

    /// Any instruction that a word stands for.
    fn member(word: Opcode, random: &mut fastrand::Rng) -> MachineInstruction {
        let size = if word.is_short() { Size::Short } else { Size::Byte };
        let stack = StackId::BOTH[usize::from(word.is_return())];
        let variable = MemoryVariable::SpillSlot(SpillSlotId::new(random.usize(..2)));
        match word.base() {
            _ if is_push(word) && random.bool() => Load(variable, size, stack),
            _ if is_push(word) => Push(Literal::Number(random.u16(..=size.mask())), size, stack),
            PUT => Store(variable, size, stack),
            _ => {
                let all = (0..=u8::MAX).map(|byte| Op(Opcode(byte)));
                random.choice(Vec::from_iter(all.filter(|&it| word_of(it) == Some(word)))).unwrap()
            }
        }
    }

    fn bytes_of(instruction: MachineInstruction) -> Vec<u8> {
        let access = |opcode, slot: SpillSlotId, size, stack: StackId| {
            vec![
                stack.opcode(Opcode::LIT).0,
                2 * slot.index() as u8,
                stack.opcode(sized(opcode, size)).0,
            ]
        };
        match instruction {
            Op(opcode) => vec![opcode.0],
            Push(Literal::Number(number), Size::Byte, stack) => {
                vec![stack.opcode(Opcode::LIT).0, number as u8]
            }
            Push(Literal::Number(number), _, stack) => {
                [&[stack.opcode(Opcode::LIT.short()).0], &number.to_be_bytes()[..]].concat()
            }
            Load(MemoryVariable::SpillSlot(slot), size, stack) => {
                access(Opcode::LDZ, slot, size, stack)
            }
            Store(MemoryVariable::SpillSlot(slot), size, stack) => {
                access(Opcode::STZ, slot, size, stack)
            }
            other => panic!("no word stands for {other:?}"),
        }
    }

    /// The stacks, the ports and the memory after some lines have run on these stacks and this memory.
    fn outcome(lines: &[CodeLine], stacks: &[u8], memory: &[u8]) -> Vec<Vec<u8>> {
        let start = stacks.iter().enumerate().map(|(at, &byte)| {
            Push(Literal::Number(byte.into()), Size::Byte, StackId::BOTH[at / DEPTH])
        });
        let rom = Vec::from_iter(start.chain(lines.iter().map(|line| line.0)).flat_map(bytes_of));
        let mut machine = Machine::new(&rom);
        machine.ram[..0x100].copy_from_slice(&memory[..0x100]);
        machine.ram[CODE_END..].copy_from_slice(&memory[CODE_END..]);
        machine.run(&mut { RESET }, &mut NoDevices, &mut InstructionCounter::new(99));
        let stacks = [StackName::Working, StackName::Return].map(|it| machine.stack(it).contents());
        let memory =
            [&machine.ram[..0x100], &machine.ram[CODE_END..], &machine.ports].map(<[u8]>::to_vec);
        stacks.into_iter().chain(memory).collect()
    }

    #[test]
    fn each_rule_is_shorter_and_does_the_same_on_the_processor() {
        let (mut random, span) =
            (fastrand::Rng::with_seed(1), Span::new(Sources::default().add("", ""), 0..0));
        let memory = Vec::from_iter((0..0x10000).map(|_| random.u8(..)));
        for line in TEXT.lines() {
            let (rule, mut applied) = (Rule::parse(line), 0);
            for stack in StackId::BOTH.repeat(8) {
                let before = Vec::from_iter(
                    rule.left.iter().map(|&it| (member(stack.opcode(it), &mut random), span)),
                );
                let Some(after) = instantiate(&rule.right, &before, stack.opcode(rule.left[0]))
                else {
                    continue;
                };
                // Small numbers make a load meet a store, and a comparison meet equal operands.
                let mask = if random.bool() { 0xfe } else { 0x02 };
                let stacks = Vec::from_iter((0..2 * DEPTH).map(|_| random.u8(..) & mask));
                assert!(after.len() < before.len(), "{line}");
                assert!(
                    outcome(&after, &stacks, &memory) == outcome(&before, &stacks, &memory),
                    "{line}: {before:?}"
                );
                applied += 1;
            }
            assert!(applied > 0, "{line}");
        }
    }
}
