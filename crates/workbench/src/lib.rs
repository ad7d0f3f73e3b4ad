//! The grammar workbench, which analyses any context-free grammar. Nothing here knows UBL.
//!
//! Each module uses only the modules above it in this table, so this is also an order in which to
//! read them. The test in `tests/module_order.rs` reads the table and checks the order.
//!
//! | Module | Contents |
//! | --- | --- |
//! | [`limits`] | the limits on states, rules and steps |
//! | [`util`] | general algorithms on graphs and lists |
//! | [`grammar`] | symbols, rules, items and parse trees |
//! | [`sets`] | nullable, FIRST and FOLLOW; left recursion; useless symbols |
//! | [`tables`] | the LL(1) table, the LR automata and the LR tables |
//! | [`parse`] | a scanner, and the predictive, shift-reduce and Earley parsers; error recovery |
//! | [`language`] | example sentences, and the comparison of two languages |
//! | [`transform`] | transformations that keep the language, such as left factoring |
//! | [`sdd`] | syntax-directed definitions: their classes and their evaluation |
//! | [`read`] | the readers of textbook, Yacc and LALRPOP files, and of definitions |
//! | [`print`](mod@print) | the printer of a grammar in those three notations |
//! | [`sdt`] | translation schemes: placing a definition's actions, markers, left recursion |
//! | [`rewriter`] | a list of transformations on a file, and the text of its result |
//! | [`scheme`] | a parser that runs the actions of a `.lalrpop` file |
//! | [`conflicts`] | the cause of each conflict, with an example |
//! | [`fixes`] | changes that remove a conflict, and the test that they keep the language |
//! | [`explain`] | the reasons for table entries and grammar classes; how two grammars differ |
//! | [`check`](mod@check) | the verdict on a whole file, which for Yacc and LALRPOP is the generator's |
//! | [`view`] | the results as documents and as JSON |
//! | [`marking`] | the marking of the sets and tables that a student has written |
//!
//! "The dragon book" is Aho, Lam, Sethi and Ullman, *Compilers*, second edition.

// This crate is part of the core, which may not touch the host: see `clippy.toml`.
#![cfg_attr(
    not(test),
    deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)
)]

pub mod check;
pub mod conflicts;
pub mod explain;
pub mod fixes;
pub mod grammar;
pub mod language;
pub mod limits;
pub mod marking;
pub mod parse;
pub mod print;
pub mod read;
pub mod rewriter;
pub mod scheme;
pub mod sdd;
pub mod sdt;
pub mod sets;
pub mod tables;
pub mod transform;
mod util;
pub mod view;

#[cfg(test)]
mod tests;
