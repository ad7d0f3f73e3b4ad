//! A compiler from UBL to the Uxn machine, with an assembler and an interpreter.
// The attribute grammar's macros take a step for each token of a production.
#![recursion_limit = "512"]
#![allow(dead_code, unused_imports)]

// Each module uses only the modules above it.
mod source;

mod uxn;

mod syntax;

mod semantics;

mod ir;

mod codegen;

mod driver;

mod view;

mod cli;

pub use cli::command_line;
