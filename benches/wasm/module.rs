//! A module with the two interpreters. A request is `r` for raven or `u` for `ublc`, the ROM's length
//! in two bytes, the ROM, and its input. The reply is the ROM's output.

// Only a module calls these functions. For any other target they are still checked.
#![cfg_attr(not(target_family = "wasm"), expect(dead_code))]

mod raven;
// A dependency on `ublc-wasm` would build the whole compiler, once for each profile.
#[path = "../../crates/wasm/src/lib.rs"]
mod shell;

use ublc_uxn::{Host, RunOptions};

module!(reply);

fn reply(request: &[u8]) -> Vec<u8> {
    let (&[interpreter, high, low], rest) = request.split_first_chunk().expect("it has a header");
    let (rom, mut input) = rest.split_at(u16::from_be_bytes([high, low]).into());
    if interpreter == b'r' {
        return raven::run::<raven_uxn::backend::Interpreter>(rom, input);
    }
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    ublc_uxn::run(rom, &mut input, Host::sealed(&mut output, &mut errors), RunOptions::default());
    output
}
