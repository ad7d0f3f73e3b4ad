//! Passes control between operations with a loop around a `match`. A debug build and WebAssembly use
//! this, because they make no tail calls.

use super::code::{Kind, Label, Words, operation_index};
use super::run::{Flow, Step};
use crate::cpu::Machine;

pub const BURST_STEPS: u32 = 1 << 20;

/// There are no superinstructions here. They would add much to the site's download.
pub fn first_word(first: Kind, _: Kind) -> u16 {
    first.0.into()
}

pub fn run(machine: &mut Machine, words: &mut Words, mut label: Label, mut accumulator: u16) {
    loop {
        let flow = seq_macro::seq!(KIND in 0..=255 {
            match words[operation_index(label)] as u8 {
                #(KIND => Step::<KIND> { machine, words, label, accumulator }.run(),)*
            }
        });
        match flow {
            Flow::Next(next, result) => (label, accumulator) = (next, result),
            Flow::Jump(target) => label = target,
            Flow::Stop => return,
        }
    }
}
