//! A compiler from UBL to the Uxn machine, with an assembler, an interpreter and a workbench for
//! grammars.
//!
//! ```
//! let input = ublc::Input::new("answer.ubl", "act main() { println(6 * 7); }");
//! let rom = ublc::compile(&input, &ublc::Options::default()).rom.unwrap();
//! assert_eq!(ublc::run(&rom, b"", 1_000_000).output, b"42\n");
//! ```
// The attribute grammar's macros take a step for each token of a production.
#![recursion_limit = "512"]

// Each module uses only the modules above it.
mod stack;

mod source;

mod uxn;

mod workbench;

mod syntax;

mod semantics;

mod ir;

mod codegen;

mod driver;

mod view;

mod api;

mod explore;

mod lsp;

mod cli;

// No ordinary build has this, so it is no promise.
#[cfg(any(test, fuzzing))]
pub mod fuzz;

pub use api::{Build, GrammarCheck, Input, Message, Run, TableSummary};
pub use api::{assemble, check_grammar, compile, run, run_checked};
pub use cli::command_line;
pub use driver::{Level, Options};
pub use uxn::varvara::Picture;
pub use workbench::method::Method;
