//! Passes control between operations by tail calls, as the plain interpreter does.
//!
//! The jump to a handler takes longer than the work of most operations. So each pair of common kinds
//! also has a handler, which runs both. Such a pair is called a superinstruction.

use super::code::{Kind, Label, Operation, Words, operation_index};
use super::run::{Flow, Step};
use crate::cpu::Machine;

/// The most instructions between two returns to the translator. It bounds the host's stack, even if
/// every call should use a frame.
pub const BURST_STEPS: u32 = 4096;

/// About nine in ten of the operations that run have one of these kinds.
const COMMON: [Kind; 32] = {
    use Operation::*;
    const fn short(operation: Operation, mode: u8) -> Kind {
        Kind::new(operation, true, mode)
    }
    const fn byte(operation: Operation, mode: u8) -> Kind {
        Kind::new(operation, false, mode)
    }
    [
        short(Add, 0),
        short(Add, 1),
        byte(Add, 0),
        short(Subtract, 0),
        short(Subtract, 1),
        short(Multiply, 0),
        short(And, 0),
        short(Xor, 0),
        short(Shift, 0),
        short(Load, 0),
        short(Load, 1),
        byte(Load, 0),
        byte(Load, 1),
        short(Store, 0),
        byte(Store, 0),
        short(LoadVariable, 0),
        byte(LoadVariable, 0),
        short(StoreVariable, 0),
        short(ExitIfEqual, 0),
        short(ExitIfEqual, 1),
        short(ExitIfNotEqual, 0),
        short(ExitIfNotEqual, 1),
        short(ExitIfLess, 0),
        short(ExitIfNotLess, 0),
        short(ExitIfNotLess, 1),
        short(FetchWorking, 0),
        byte(FetchWorking, 0),
        short(FetchReturn, 0),
        short(SpillWorking, 0),
        byte(SpillWorking, 0),
        short(SpillReturn, 0),
        byte(Link, 0),
    ]
};

const KINDS: usize = 256;
const PAIRS: usize = COMMON.len() * COMMON.len();

type Handler = fn(&mut Machine, &mut Words, Label, u16);

/// The length is a power of two, so that a mask can take the place of a check of the index.
static HANDLERS: [Handler; (KINDS + PAIRS).next_power_of_two()] = {
    let singles: [Handler; KINDS] = seq_macro::seq!(KIND in 0..=255 { [#(single::<KIND>,)*] });
    let pairs: [Handler; PAIRS] = seq_macro::seq!(PAIR in 0..1024 {
        [#(pair::<{ COMMON[PAIR / COMMON.len()].0 }, { COMMON[PAIR % COMMON.len()].0 }>,)*]
    });
    let mut all = [singles[0]; _];
    let (start, rest) = all.split_at_mut(KINDS);
    start.copy_from_slice(&singles);
    rest.split_at_mut(PAIRS).0.copy_from_slice(&pairs);
    all
};

/// Returns the first word for an operation of the kind `first`, which one of the kind `second` follows.
pub fn first_word(first: Kind, second: Kind) -> u16 {
    // A result is in its register too, so any operation may do without the accumulator.
    let place = |kind: Kind| {
        let plain = Kind::new(kind.operation(), kind.is_short(), 0);
        [kind, plain].iter().find_map(|kind| COMMON.iter().position(|it| it == kind))
    };
    match place(first).zip(place(second)) {
        Some((first, second)) => (KINDS + first * COMMON.len() + second) as u16,
        None => first.0.into(),
    }
}

#[inline(always)]
pub fn run(machine: &mut Machine, words: &mut Words, label: Label, accumulator: u16) {
    let handler = HANDLERS[usize::from(words[operation_index(label)]) % HANDLERS.len()];
    handler(machine, words, label, accumulator);
}

fn single<const KIND: u8>(
    machine: &mut Machine,
    words: &mut Words,
    label: Label,
    accumulator: u16,
) {
    match (Step::<KIND> { machine, words, label, accumulator }).run() {
        Flow::Next(label, accumulator) => run(machine, words, label, accumulator),
        Flow::Jump(label) => run(machine, words, label, 0),
        Flow::Stop => {}
    }
}

fn pair<const FIRST: u8, const SECOND: u8>(
    machine: &mut Machine,
    words: &mut Words,
    label: Label,
    accumulator: u16,
) {
    match (Step::<FIRST> { machine, words, label, accumulator }).run() {
        Flow::Next(label, accumulator) => {
            match (Step::<SECOND> { machine, words, label, accumulator }).run() {
                Flow::Next(label, accumulator) => run(machine, words, label, accumulator),
                Flow::Jump(label) => run(machine, words, label, 0),
                Flow::Stop => {}
            }
        }
        Flow::Jump(label) => run(machine, words, label, 0),
        Flow::Stop => {}
    }
}
