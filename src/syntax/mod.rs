//! From characters to an abstract syntax tree.

pub mod ast;
