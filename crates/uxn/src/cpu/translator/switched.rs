//! Passes control between operations with a loop around a `match`. A debug build and WebAssembly use
//! this, because they make no tail calls.

use super::code::{KINDS, Kind, Quad};
use super::run::{Burst, Flow, Step};
use crate::cpu::Machine;

pub const BURST_STEPS: u32 = 1 << 20;

/// A quadruple's kind is all that the loop needs. There are no superinstructions here, because they
/// would add much to the site's download.
#[derive(Clone, Copy)]
pub struct Handler;

impl Handler {
    pub fn of(_: Kind) -> Handler {
        Handler
    }

    pub fn before(_: Kind, _: Kind) -> Handler {
        Handler
    }
}

pub fn run<'a>(
    machine: &mut Machine,
    burst: &mut Burst<'a>,
    mut code: &'a [Quad],
    mut accumulator: u16,
) {
    const { assert!(KINDS == 216) };
    while let [quad, rest @ ..] = code {
        let flow = seq_macro::seq!(KIND in 0..216 {
            match quad.kind.0 {
                #(KIND => Step::<KIND> { machine, burst, quad, accumulator }.run(),)*
                _ => Flow::Stop,
            }
        });
        match flow {
            Flow::Next(result) => (code, accumulator) = (rest, result),
            Flow::Jump(target) => code = target,
            Flow::Stop => return,
        }
    }
}
