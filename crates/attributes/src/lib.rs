//! Attribute grammars over a tree that a *host* program has built (Knuth, "Semantics of context-free
//! languages", 1968), with reference attributes and evaluation on demand (Hedin, "Reference attributed
//! grammars", 2000). This crate knows nothing of UBL.
//!
//! | Read | For |
//! | --- | --- |
//! | [`notation`] | the tokens and operators of an equation, which a `.sdd` has too |
//! | [`signature`] | what the host provides: kinds of node, types and pure functions |
//! | `read/` | from the text of a `.ag` file to its syntax |
//! | `rules/` | the declarations, and the checks of names, types and completeness |
//! | [`values`], [`tree`] | what an evaluation works on |
//! | `evaluate/` | the equations as code for a small machine, and the machine that runs it on demand |

// This crate is part of the core, which may not touch the host: see `clippy.toml`.
#![cfg_attr(
    not(test),
    deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)
)]

mod evaluate;
pub mod notation;
mod read;
mod rules;
pub mod signature;
pub mod tree;
pub mod values;

#[cfg(test)]
mod tests;

pub use evaluate::{
    Evaluation, Evaluator, FailedCheck, Fault, Host, Instance, Origin, RecordedInstance, Wording,
};
pub use read::syntax::StatementId;
pub use rules::{Attribute, AttributeId, ListedProduction, ListedStatement, Rules};
