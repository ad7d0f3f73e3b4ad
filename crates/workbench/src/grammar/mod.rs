//! The model of a context-free grammar. It is the same for every notation.
//!
//! | Read | For |
//! | --- | --- |
//! | [`model`] | symbols, rules, items and precedence |
//! | [`draft`] | how a grammar is built or changed |
//! | [`terminal_set`] | the bit sets that hold FIRST, FOLLOW and lookaheads |
//! | [`derivation`] | parse trees |
//! | [`settings`] | what a file asks of its parser generator |
//! | [`actions`] | the semantic actions of a `.lalrpop` file |

pub mod actions;
pub mod derivation;
pub mod draft;
mod model;
pub mod settings;
pub mod terminal_set;

pub use model::*;
