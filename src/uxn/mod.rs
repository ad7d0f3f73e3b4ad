//! The Uxn machine: its instructions, its assembler and an interpreter. Nothing here knows UBL or
//! touches the host.

mod opcode;

pub use opcode::Opcode;
