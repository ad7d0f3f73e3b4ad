//! A compiler from UBL to the Uxn machine, with an assembler, an interpreter and a workbench for
//! grammars.
//!
//! ```
//! let input = ublc::Input::new("answer.ubl", "act main() { println(6 * 7); }");
//! let rom = ublc::compile(&input, &ublc::Options::default()).rom.unwrap();
//! assert_eq!(ublc::run(&rom, b"", 1_000_000).output, b"42\n");
//! ```
#![warn(missing_docs)]
#![cfg_attr(
    not(test),
    deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)
)]
// Some of the core, such as the REPL, is so far used only by the command line.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

// This is the core, which touches no disk, clock, terminal, socket or window. Each module uses only
// the modules above it, and the crates in `crates/`.
mod syntax;

mod dialect;

mod semantics;

mod lower;

mod driver;

mod repl;

mod debugger;

mod view;

mod api;

mod explore;

// These three are the shell for the command line. `crates/wasm` is the shell for WebAssembly.
#[cfg(not(target_family = "wasm"))]
mod framing;

#[cfg(not(target_family = "wasm"))]
#[allow(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]
mod lsp;

#[cfg(not(target_family = "wasm"))]
#[allow(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]
mod cli;

// An ordinary build does not have this module, so it may change in any release.
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzz;

pub use api::{Build, CheckedProgram, GrammarCheck, Input, Message, Run, TableSummary};
pub use api::{assemble, check_grammar, compile, run, run_checked};
#[cfg(not(target_family = "wasm"))]
pub use cli::command_line;
pub use driver::{Checks, Level, Options};
// Only `crates/wasm` uses these, so they may change in any release.
#[cfg(target_family = "wasm")]
#[doc(hidden)]
pub use explore::{Answerer, NoFiles};
pub use ublc_uxn::varvara::Picture;
pub use ublc_workbench::tables::method::Method;
