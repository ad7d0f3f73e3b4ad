//! LR automata and their tables. The methods differ in the tokens on which they reduce.
//!
//! | Method | States | Reduces `A → α` on |
//! | --- | --- | --- |
//! | LR(0) | [`automaton`] | every token |
//! | SLR(1) | the same | FOLLOW(A) |
//! | LALR(1) | the same | what can follow A after some prefix that leads to the state ([`lalr`]) |
//! | IELR(1) | those, split where that changes an action ([`ielr`]) | the same |
//! | LR(1) | those, split by lookahead ([`canonical`]) | what can follow A after every such prefix |
//!
//! Read [`automaton`] and [`table`] first. Then read [`closure`], [`canonical`] and [`lalr`], and last
//! [`annotations`] and [`ielr`]. [`lane_table`] is LALRPOP's way to split states. [`completion`] finds
//! the shortest input that finishes a parse.

mod annotations;
mod automaton;
pub mod canonical;
mod closure;
pub mod completion;
pub mod ielr;
pub mod lalr;
pub mod lane_table;
mod table;

pub use automaton::{ACCEPTING, Automaton, START, State, StateId};
pub use closure::Closure;
pub use table::{
    Action, ActionCell, Lookaheads, LrTable, ResolvedConflict, Winner, resolve_conflict,
};
