//! Passes control between operations by tail calls, as the plain interpreter does. Each quadruple
//! holds the address of its handler, which is called direct threading.
//!
//! The jump to a handler takes longer than the work of most operations. So each pair of common kinds
//! also has a handler, which runs both. Such a pair is called a superinstruction.

use super::code::{KINDS, Kind, LEFT_IN_ACCUMULATOR, Operation, Quad, RIGHT_IS_CONSTANT};
use super::run::{Burst, Flow, Step};
use crate::cpu::Machine;

/// The most instructions between two returns to the translator. It bounds the host's stack, even if
/// every call should use a frame.
pub const BURST_STEPS: u32 = 4096;

/// About nine in ten of the operations that run can use one of these kinds. `Chain` is the last,
/// because it never starts a pair.
const COMMON: [Kind; 33] = {
    use Operation::*;
    const fn short(operation: Operation, mode: u8) -> Kind {
        Kind::new(operation, true, mode)
    }
    const fn byte(operation: Operation, mode: u8) -> Kind {
        Kind::new(operation, false, mode)
    }
    const LEFT: u8 = LEFT_IN_ACCUMULATOR;
    const RIGHT: u8 = RIGHT_IS_CONSTANT;
    [
        short(Add, 0),
        short(Add, LEFT),
        byte(Add, 0),
        short(Subtract, 0),
        short(Multiply, 0),
        short(Multiply, LEFT),
        byte(Multiply, LEFT),
        byte(And, 0),
        byte(Or, LEFT),
        byte(Xor, LEFT),
        short(Xor, 0),
        short(Xor, LEFT),
        short(ShiftRight, RIGHT),
        short(ShiftRight, LEFT | RIGHT),
        short(Load, 0),
        short(Load, LEFT),
        byte(Load, 0),
        byte(Load, LEFT),
        short(Store, 0),
        byte(Store, 0),
        short(LoadVariable, 0),
        byte(LoadVariable, 0),
        short(StoreVariable, 0),
        short(ExitIfEqual, 0),
        short(ExitIfEqual, LEFT | RIGHT),
        short(ExitIfNotEqual, 0),
        short(ExitIfNotEqual, LEFT | RIGHT),
        short(ExitIfLess, 0),
        short(ExitIfLess, LEFT),
        short(ExitIfNotLess, 0),
        short(ExitIfNotLess, LEFT),
        byte(Enter, 0),
        byte(Chain, 0),
    ]
};

/// It is given the code from its own quadruple on, and the accumulator.
#[derive(Clone, Copy)]
pub struct Handler(for<'a> fn(&mut Machine, &mut Burst<'a>, &'a [Quad], u16));

static SINGLES: [Handler; KINDS] =
    seq_macro::seq!(KIND in 0..216 { [#(Handler(single::<KIND>),)*] });

static PAIRS: [Handler; (COMMON.len() - 1) * COMMON.len()] = seq_macro::seq!(PAIR in 0..1056 {
    [#(Handler(pair::<{ COMMON[PAIR / COMMON.len()].0 }, { COMMON[PAIR % COMMON.len()].0 }>),)*]
});

/// For each kind, the index in [`COMMON`] of the kind that can do its work with most of its mode.
static PLACES: [Option<u8>; KINDS] = {
    let (mut places, mut kind) = ([None; _], 0);
    while kind < KINDS {
        let mut place = 0;
        while place < COMMON.len() {
            let common = COMMON[place].0 as usize;
            // Of the kinds that fit, the later has the better mode.
            if common >> 2 == kind >> 2 && common & !kind == 0 {
                places[kind] = Some(place as u8);
            }
            place += 1;
        }
        kind += 1;
    }
    places
};

impl Handler {
    pub fn of(kind: Kind) -> Handler {
        SINGLES[usize::from(kind.0)]
    }

    /// Returns the handler for an operation of the kind `first`, which one of the kind `second` follows.
    pub fn before(first: Kind, second: Kind) -> Handler {
        let place = |kind: Kind| PLACES[usize::from(kind.0)].map(usize::from);
        let pair = place(first).zip(place(second));
        let pair = pair.and_then(|(first, second)| PAIRS.get(first * COMMON.len() + second));
        pair.copied().unwrap_or(Handler::of(first))
    }
}

#[inline(always)]
pub fn run<'a>(machine: &mut Machine, burst: &mut Burst<'a>, code: &'a [Quad], accumulator: u16) {
    (code[0].handler.0)(machine, burst, code, accumulator);
}

fn single<'a, const KIND: u8>(
    machine: &mut Machine,
    burst: &mut Burst<'a>,
    code: &'a [Quad],
    accumulator: u16,
) {
    let [quad, _, ..] = code else { return };
    match (Step::<KIND> { machine, burst, quad, accumulator }).run() {
        Flow::Next(accumulator) => run(machine, burst, &code[1..], accumulator),
        Flow::Jump(code) => run(machine, burst, code, 0),
        Flow::Stop => {}
    }
}

fn pair<'a, const FIRST: u8, const SECOND: u8>(
    machine: &mut Machine,
    burst: &mut Burst<'a>,
    code: &'a [Quad],
    accumulator: u16,
) {
    let [first, second, _, ..] = code else { return };
    match (Step::<FIRST> { machine, burst, quad: first, accumulator }).run() {
        Flow::Next(accumulator) => {
            match (Step::<SECOND> { machine, burst, quad: second, accumulator }).run() {
                Flow::Next(accumulator) => run(machine, burst, &code[2..], accumulator),
                Flow::Jump(code) => run(machine, burst, code, 0),
                Flow::Stop => {}
            }
        }
        Flow::Jump(code) => run(machine, burst, code, 0),
        Flow::Stop => {}
    }
}
