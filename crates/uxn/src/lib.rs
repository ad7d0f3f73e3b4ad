//! The Uxn machine: its instructions, its assembler and an interpreter. This crate does not depend
//! on UBL. A program reaches the outside world only through the [`Host`] that the caller provides.

// This crate is part of the core, which may not touch the host: see `clippy.toml`.
#![cfg_attr(
    not(test),
    deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)
)]

pub mod assembler;
mod cpu;
pub mod disassembler;
pub mod monitor;
mod opcode;
pub mod varvara;

pub use assembler::{AssembledRom, UxntalWord, assemble_file, assemble_words};
pub use cpu::{
    Devices, Fault, InstructionCounter, Machine, StackFault, StackName, TrappedWrite, Traps,
};
pub use opcode::Opcode;
pub use varvara::{Host, MAX_ROM_BYTES, RunEnd, RunOptions, RunOutcome, run};

/// The address at which a ROM is loaded and starts to run.
pub const RESET: u16 = 0x0100;

/// The size of the address space, in bytes.
pub const MEMORY_BYTES: usize = 0x10000;

/// The number of ROM bytes that fit in that address space. Further bytes go into other banks, where
/// they cannot run.
pub const RUNNABLE_BYTES: usize = MEMORY_BYTES - RESET as usize;
