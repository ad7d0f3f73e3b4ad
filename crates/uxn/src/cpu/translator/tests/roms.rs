//! Makes the random ROMs on which the translator is tested.

use fastrand::Rng;

use crate::cpu::effect::Effect;
use crate::{Opcode, RESET};

/// A loop of random instructions. Most addresses and targets are inside it, so it rewrites itself.
pub fn wild_loop(random: &mut Rng) -> Vec<u8> {
    let (length, rewrites) = (random.u16(8..200), random.u8(..4));
    let mut rom = Vec::new();
    while rom.len() < length.into() {
        let opcode = Opcode(random.u8(1..) & if random.bool() { 0x3f } else { 0xff });
        let is_store = matches!(opcode.base(), Opcode::STA | Opcode::STR);
        let is_far = opcode.is_jump() && opcode.is_short() || opcode.base() == Opcode::STA;
        let inside = RESET + random.u16(..length);
        let literal = Opcode::LIT.0 | opcode.0 & 0x40;
        if opcode == Opcode::BRK || is_store && random.u8(..4) >= rewrites {
            continue;
        }
        let mut pushed = match random.u8(..8) {
            _ if opcode.0 & 0x1f == 0 => vec![],
            0 => vec![],
            // The address is only known when it runs.
            1 if is_far => {
                let [high, low] = inside.to_be_bytes();
                rom.extend([literal, 3, Opcode::AND.0 | literal & 0x40, literal, high]);
                rom.extend([Opcode::SWP.0 | literal & 0x40, literal | 0x20, 0, low]);
                rom.push(Opcode::ADD.short().0 | literal & 0x40);
                vec![]
            }
            _ if is_far => inside.to_be_bytes().into(),
            _ if opcode.is_jump() || is_store => vec![random.i8(-6..12) as u8],
            _ if matches!(opcode.base(), Opcode::DEI | Opcode::DEO) => {
                vec![random.choice([0x04, 0x18, 0x18, 0x20, 0x21, 0x30, 0x30, 0xff]).unwrap()]
            }
            1..4 => vec![random.choice([0, 1, 2, 8, 0x80, 0xff]).unwrap(); random.usize(1..=2)],
            _ => vec![],
        };
        if !pushed.is_empty() {
            rom.push(literal | if pushed.len() == 2 { 0x20 } else { 0 });
            rom.append(&mut pushed);
        }
        rom.push(opcode.0);
        match opcode.base() {
            Opcode::LIT => rom.extend((0..=u8::from(opcode.is_short())).map(|_| random.u8(..))),
            Opcode::JCI | Opcode::JMI | Opcode::JSI => rom.extend(random.i16(-4..24).to_be_bytes()),
            _ => {}
        }
    }
    jump_back(&mut rom, Opcode::JMI, 0);
    rom
}

/// Nested loops and branches that mostly leave the stacks as deep as they were, as compiled code does.
/// Only such code keeps values in registers from one trace to the next.
pub fn tidy_loop(random: &mut Rng) -> Vec<u8> {
    let mut rom = Vec::new();
    for literal in [Opcode::LIT, Opcode::LIT.ret()] {
        (0..random.u8(4..24)).for_each(|_| rom.extend([literal.0, random.u8(..)]));
    }
    let start = rom.len();
    add_block(&mut rom, random, 3);
    jump_back(&mut rom, Opcode::JMI, start);
    rom
}

/// What the translator has special rules for. A `?` is a random byte, and a `>` is the address four
/// bytes after its own.
const IDIOMS: &[&str] = &[
    "LIT2 ? ? ADD2",
    "LIT ? SUB",
    "LIT2 ? ? SWP2 SUB2",
    "LIT ? SWP",
    "LIT ? SFT2",
    "LIT ? SFT",
    "LIT2 00 ? DIV2",
    "OVR LIT ? LTH",
    "OVR LIT ? GTH",
    "DUP2 LIT2 ff ff LTH2",
    "LIT2 ff ff OVR2 LTH2",
    "LTHk DUP INC SWP",
    "EQUk LIT 00 OVR INC2 ROT",
    "LTHk LIT 00 OVR LIT2 > ADD2 JCN2 INC",
    "LIT2 00 ff ORA2 LIT2 01 ff AND2 OVR LIT 01 GTH",
    "DUPk MUL LIT 00 ROT DUP2 MUL2",
    "DUP2 LIT2 80 04 STA2 SWP INC SWP",
    "POP2k",
    "LIT 30 DEI LIT f8 ORA POPk",
    "LIT2 80 02 LDA2 DUP LIT 22 DEO LIT2 80 02 LDA2",
    // These addresses overlap, and the last three are in the ROM.
    "LIT 03 AND LIT 80 SWP STA2k INC2 LDAk",
    "LIT 03 AND LIT 80 SWP LDA2k SWP2 INC2 STA2k LIT2 00 01 SUB2 LDA2",
    "LIT2 80 02 LDA2",
    "LIT2 80 01 STA2",
    "DUP LIT 03 AND LIT 80 SWP STA",
    "DUP LIT 03 AND LIT 80 SWP LDA2",
    "LIT2 01 ? LDA2",
    "LIT2 01 ? LDAk ROT ROT STA",
    "LIT 01 SWP LDAk ROT ROT STA",
];

fn add_block(rom: &mut Vec<u8>, random: &mut Rng, depth: u8) {
    let mut growth = [0; 2];
    for _ in 0..random.u8(1..4) {
        for _ in 0..random.u8(..5) {
            add_straight_code(rom, random, &mut growth);
        }
        if depth == 0 {
            continue;
        }
        let start = rom.len();
        match random.u8(..4) {
            0 => {}
            1 => {
                add_block(rom, random, depth - 1);
                // The device counts, so the loop ends.
                add_words(rom, random, "LIT 30 DEI LIT 03 AND", &mut [0; 2]);
                jump_back(rom, Opcode::JCI, start);
            }
            _ => {
                let idiom = ["", "LTHk", "NEQ2k", "OVR LIT ? GTH", "DUP LIT 01 AND"];
                let idiom = random.choice(idiom).unwrap();
                add_words(rom, random, idiom, &mut growth);
                growth[0] -= 1;
                rom.extend([Opcode::JCI.0, 0, 0]);
                let start = rom.len();
                add_block(rom, random, depth - 1);
                let distance = (rom.len() - start) as u16;
                rom[start - 2..start].copy_from_slice(&distance.to_be_bytes());
            }
        }
    }
    for (growth, mode) in growth.into_iter().zip([0, Opcode::BRK.ret().0]) {
        let fixes = if growth > 0 {
            [Opcode::POP, Opcode::NIP, Opcode::EOR]
        } else {
            [Opcode::DUP, Opcode::OVR, Opcode::ADD.keep()]
        };
        // A few blocks stay unbalanced, so that the tops also reach the edges of the stacks.
        let count = if random.u8(..40) == 0 { 0 } else { growth.abs() };
        rom.extend((0..count).map(|_| random.choice(fixes).unwrap().0 | mode));
    }
}

fn add_straight_code(rom: &mut Vec<u8>, random: &mut Rng, growth: &mut [i32; 2]) {
    let opcode = Opcode(random.u8(..) & if random.bool() { 0x3f } else { 0xff });
    let is_tame = opcode.0 & 0x1f != 0
        && !opcode.is_jump()
        && !matches!(opcode.base(), Opcode::STR | Opcode::DEI | Opcode::DEO);
    if is_tame && random.u8(..3) != 0 {
        add_opcode(rom, opcode, growth);
    } else {
        let idiom = random.choice(IDIOMS).unwrap();
        add_words(rom, random, idiom, growth);
    }
}

fn add_words(rom: &mut Vec<u8>, random: &mut Rng, words: &str, growth: &mut [i32; 2]) {
    for word in words.split_whitespace() {
        match Opcode::parse(word) {
            Some(opcode) => add_opcode(rom, opcode, growth),
            None if word == "?" => {
                let bytes = [0, 1, 4, 0x10, 0x30, 0x80, 0xff, random.u8(..), random.u8(..)];
                rom.push(random.choice(bytes).unwrap());
            }
            None if word == ">" => rom.extend((RESET + rom.len() as u16 + 4).to_be_bytes()),
            None => rom.push(u8::from_str_radix(word, 16).unwrap()),
        }
    }
}

fn add_opcode(rom: &mut Vec<u8>, opcode: Opcode, growth: &mut [i32; 2]) {
    let (own, kept) = (usize::from(opcode.is_return()), Effect::of(opcode.keep()));
    growth[own] += kept.grows as i32 - if opcode.is_keep() { 0 } else { kept.takes as i32 };
    growth[1 - own] += kept.passes as i32;
    rom.push(opcode.0);
}

fn jump_back(rom: &mut Vec<u8>, jump: Opcode, target: usize) {
    let distance = target as i16 - rom.len() as i16 - 3;
    rom.push(jump.0);
    rom.extend(distance.to_be_bytes());
}
