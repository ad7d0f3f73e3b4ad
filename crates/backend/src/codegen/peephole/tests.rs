//! Tests of the peephole rules. Whenever a rule changes some code, both versions run on the
//! processor and must leave the same stacks and memory.

use ublc_source::{Sources, Span};
use ublc_uxn::{Host, RunEnd, RunOptions};

use super::*;
use crate::codegen::instruction::{
    CallTarget, MachineBlockId, MemoryVariable, SpillSlotId, Successor,
};
use crate::ir::{ActId, BlockName};

const CALL: MachineInstruction = Call(CallTarget::Act(ActId::from_raw_unchecked(0)));

/// An example for each rule of `rewrite`, with its result. `x` and `y` are variables.
const SAMPLES: [(&str, &str); 20] = [
    ("call JMP2r", "jump"),
    ("set-x get-x", "DUP set-x"),
    ("set2-y get2-y", "DUP2 set2-y"),
    ("get-x get-x", "get-x DUP"),
    ("#0008 set2-x #0008", "#0008 DUP2 set2-x"),
    ("#0008 ADD2 #ffff ADD2", "#0007 ADD2"),
    ("#07 ADD #f0 ADD", "#f7 ADD"),
    ("#1234 #1234", "#1234 DUP2"),
    ("#03 SFT2 #20 SFT2", "#23 SFT2"),
    ("#03 SFT #20 SFT", "#23 SFT"),
    ("#06 SFT2 DUP2 ADD2", "#16 SFT2"),
    ("INC DUP set-x #00 NEQ", "INCk set-x #ff NEQ"),
    ("INC2 DUP2 set2-x #8000 EQU2", "INC2k set2-x #7fff EQU2"),
    ("#10 SFT2", "DUP2 ADD2"),
    ("DUP2 #8000 LTH2", "OVR #80 LTH"),
    ("DUP2 #7fff GTH2", "OVR #7f GTH"),
    ("#0000 EQU2", "ORA #00 EQU"),
    ("#0000 NEQ2", "ORA #00 NEQ"),
    ("SWP2 ADD2", "ADD2"),
    ("STH STHr", ""),
];

/// Bytes at which carries, signs and comparisons change.
const EDGES: [u8; 6] = [0x00, 0x01, 0x7f, 0x80, 0x81, 0xff];

fn instruction(word: &str) -> MachineInstruction {
    let spill_slot = MemoryVariable::SpillSlot(SpillSlotId::new(usize::from(word.ends_with('y'))));
    let size = if word.contains('2') { Size::Short } else { Size::Byte };
    match word.strip_prefix('#') {
        Some(digits) => {
            let number = Literal::Number(u16::from_str_radix(digits, 16).unwrap());
            Push(number, Size::of(digits.len() as u16 / 2), StackId::Working)
        }
        None if word == "call" => CALL,
        None if word == "jump" => TailCall(CallTarget::Act(ActId::new(0))),
        None if word.starts_with("get") => Load(spill_slot, size, StackId::Working),
        None if word.starts_with("set") => Store(spill_slot, size, StackId::Working),
        None => Op(Opcode::parse(word).unwrap()),
    }
}

fn code(text: &str) -> Vec<MachineInstruction> {
    text.split_whitespace().map(instruction).collect()
}

fn block(code: &[MachineInstruction], branches: bool) -> MachineBlock {
    let span = Span::new(Sources::default().add("", ""), 0..0);
    let successor = |index| Successor { to: MachineBlockId::new(index), frequency: 1.0 };
    MachineBlock {
        name: BlockName::new("act", "start"),
        frequency: 1.0,
        lines: code.iter().map(|&instruction| (instruction, span)).collect(),
        terminator: if branches {
            Terminator::Branch([successor(0), successor(1)])
        } else {
            Terminator::Leave
        },
        span,
    }
}

fn code_of(block: &MachineBlock) -> Vec<MachineInstruction> {
    block.lines.iter().map(|line| line.0).collect()
}

fn push(number: u16, size: Size, stack: StackId) -> Vec<u8> {
    let opcode = stack.opcode(sized(Opcode::LIT, size));
    [&[opcode.0], &number.to_be_bytes()[usize::from(size == Size::Byte)..]].concat()
}

/// Runs a block on stacks and variables that start as `start`, and returns what they then hold.
fn outcome(block: &MachineBlock, start: &[u8; 36]) -> Vec<u8> {
    // The ROM starts with a jump over these: an act that adds one, and a place to return to.
    const CALLEE: u16 = 0x103;
    const CALLER: u16 = 0x105;
    const WRITE: u16 = 0x18;
    let [inc, jump] = [Opcode::INC.0, Opcode::JMI.0];
    let mut rom = vec![jump, 0, 5, inc, Opcode::JMP.short().ret().0, jump, 0, 0];
    let with_byte = |byte: u16, opcode: Opcode, stack: StackId| {
        [push(byte, Size::Byte, stack), vec![stack.opcode(opcode).0]].concat()
    };
    for (index, &byte) in (0_u16..).zip(start) {
        let stack = if index < 16 { StackId::Return } else { StackId::Working };
        rom.extend(push(byte.into(), Size::Byte, stack));
        if let Some(address) = u16::checked_sub(index, 32) {
            rom.extend(with_byte(address, Opcode::STZ, stack));
        }
    }
    if matches!(code_of(block)[..], [.., MachineInstruction::RETURN | TailCall(_)])
        || code_of(block).contains(&Op(Opcode::JMP.short()))
    {
        rom.extend(
            [(CALLER, StackId::Return), (CALLEE, StackId::Working)]
                .into_iter()
                .flat_map(|(address, stack)| push(address, Size::Short, stack)),
        );
    }
    for &(instruction, _) in &block.lines {
        let to_callee = CALLEE.wrapping_sub(0x103 + rom.len() as u16).to_be_bytes();
        rom.extend(match instruction {
            Op(opcode) => vec![opcode.0],
            Push(Literal::Number(number), size, stack) => push(number, size, stack),
            Load(MemoryVariable::SpillSlot(spill_slot), size, stack) => {
                with_byte(2 * spill_slot.index() as u16, sized(Opcode::LDZ, size), stack)
            }
            Store(MemoryVariable::SpillSlot(spill_slot), size, stack) => {
                with_byte(2 * spill_slot.index() as u16, sized(Opcode::STZ, size), stack)
            }
            Call(_) => [&[Opcode::JSI.0], &to_callee[..]].concat(),
            TailCall(_) => [&[jump], &to_callee[..]].concat(),
            other => panic!("{other:?} is in no sample"),
        });
    }
    if let Terminator::Branch([yes, no]) = block.terminator {
        let [yes, no] = [yes, no].map(|successor| successor.to.index() as u8);
        rom.extend([Opcode::JCI.0, 0, 5, Opcode::LIT.0, no, jump, 0, 2, Opcode::LIT.0, yes]);
    }

    rom[7] = (rom.len() - 8) as u8;
    let write = |stack: StackId| with_byte(WRITE, Opcode::DEO, stack);
    // The System device shows the stacks' pointers at ports 4 and 5.
    for (byte, read) in [(4, Opcode::DEI), (5, Opcode::DEI), (0, Opcode::LDZ), (1, Opcode::LDZ)]
        .into_iter()
        .chain([(2, Opcode::LDZ), (3, Opcode::LDZ)])
    {
        rom.extend([with_byte(byte, read, StackId::Working), write(StackId::Working)].concat());
    }
    rom.extend(StackId::BOTH.into_iter().flat_map(|stack| write(stack).repeat(8)));

    let mut output: Vec<u8> = Vec::new();
    let (input, error) = (&mut std::io::empty(), &mut std::io::sink());
    let options = RunOptions { max_steps: Some(999), check_stacks: true, ..RunOptions::default() };
    let end = ublc_uxn::run(&rom, input, Host::sealed(&mut output, error), options).end;
    assert!(
        matches!(end, RunEnd::Exit(0)) && output.len() == 22,
        "{end:?} in {:?}",
        code_of(block)
    );
    output
}

/// Returns whether a rule applied.
fn check(code: &[MachineInstruction], branches: bool, trials: usize) -> bool {
    let before = block(code, branches);
    let mut after = before.clone();
    run(&mut after, &Statics::default(), Level::Os);
    if code_of(&after) == code {
        return false;
    }
    let mut random = fastrand::Rng::with_seed(1);
    for trial in 0..trials {
        let byte = |_| if trial % 4 == 0 { random.u8(..) } else { EDGES[random.usize(..6)] };
        let start: [u8; 36] = std::array::from_fn(byte);
        let [expected, actual] = [&before, &after].map(|block| outcome(block, &start));
        assert_eq!(actual, expected, "{code:?} became {:?}", code_of(&after));
    }
    true
}

#[test]
fn each_rule_applies_and_does_the_same() {
    for (before, after) in SAMPLES {
        let mut rewritten = block(&code(before), false);
        run(&mut rewritten, &Statics::default(), Level::Os);
        assert_eq!(code_of(&rewritten), code(after), "{before}");
        assert!(check(&code(before), false, 300));
    }
}

#[test]
fn a_literal_for_both_stacks_is_pushed_once() {
    for (literal, copy) in [("#07", "STHk"), ("#8001", "STH2k")] {
        let twice = StackId::BOTH.map(|stack| code(literal)[0].on(stack));
        let mut rewritten = block(&twice, false);
        run(&mut rewritten, &Statics::default(), Level::Os);
        assert_eq!(code_of(&rewritten), code(&format!("{literal} {copy}")));
        assert!(check(&twice, false, 30));
    }
}

#[test]
fn every_pair_of_opcodes_that_is_rewritten_does_the_same() {
    let pairs = (0..=u16::MAX).map(|pair| pair.to_be_bytes().map(|byte| Op(Opcode(byte))));
    assert_eq!(pairs.filter(|pair| check(pair, false, 8)).count(), 47);
}

/// If one instruction of an example is changed, a rule must either not apply or still be correct.
#[test]
fn near_misses_do_the_same() {
    let computes = |opcode: &Opcode| matches!(opcode.base().0, 0x01..=0x0b | 0x0f | 0x18..=0x1f);
    let data = code(
        "#00 #01 #07 #08 #0f #10 #11 #21 #70 #80 #f0 #0000 #0008 #0010 #00ff #0100 #7f00 #8001 \
         #80ff #ffff get-x get-y get2-x get2-y set-x set-y set2-x set2-y",
    );
    let data = StackId::BOTH.into_iter().flat_map(|stack| data.iter().map(move |it| it.on(stack)));
    let others: Vec<_> = (0..=255).map(Opcode).filter(computes).map(Op).chain(data).collect();
    let mut changed = 0;
    for ((sample, _), stack) in SAMPLES[1..].iter().flat_map(|it| StackId::BOTH.map(|on| (it, on)))
    {
        let sample: Vec<MachineInstruction> =
            code(sample).into_iter().map(|it| it.on(stack)).collect();
        for (index, &other) in
            (0..sample.len()).flat_map(|at| others.iter().map(move |it| (at, it)))
        {
            let mut near = sample.clone();
            near[index] = other;
            changed += usize::from(check(&near, false, 24));
        }
    }
    assert!(changed > 200, "{changed}");
}

#[test]
fn a_branch_takes_the_same_successor_without_its_test_for_zero() {
    let of_bytes = ["#00 EQU", "#00 NEQ", "#00 EQU #00 EQU", "#00 GTH", "#01 LTH"];
    for tests in of_bytes.into_iter().chain(["#0000 EQU2", "#0000 NEQ2"]) {
        assert!(check(&code(tests), true, 200), "{tests}");
    }
    for tests in ["#01 EQU", "#00 EQUk", "#00 EQUr", "#01 GTH", "#00 LTH", "#00 GTH2"] {
        assert!(!check(&code(tests), true, 0), "{tests}");
    }
}
