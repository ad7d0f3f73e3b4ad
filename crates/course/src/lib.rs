//! Homework on grammars and syntax-directed definitions: it is made, set and marked here.
//!
//! | Read | For |
//! | --- | --- |
//! | `random` | the random numbers, which are the same in every release |
//! | `ambiguity` | the search for a sentence with two trees |
//! | [`comparison`] | the marking of a grammar against a key |
//! | [`generate`] | grammars, languages and definitions from a seed |
//! | [`form`] | what a student fills in, and the marks for it |
//! | [`questions`] | each kind of question: its wording, its key and its marking |
//! | [`assignment`] | a lecturer's file, a class, the sheets, and the grade book |

// This crate is part of the core, which may not touch the host: see `clippy.toml`.
#![cfg_attr(
    not(test),
    deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)
)]

mod ambiguity;
pub mod assignment;
pub mod comparison;
pub mod form;
pub mod generate;
pub mod questions;
mod random;

#[cfg(test)]
mod tests;

use ublc_workbench::limits::{LimitExceeded, Limits};

/// The limits on the work for one student's answer. They are far above what an exercise needs, and
/// low enough that a file which reaches them delays a class by about a second.
pub const LIMITS: Limits = Limits { states: 5000, rules: 5000, steps: 1_000_000, ..Limits::USUAL };

/// Why an exercise cannot be made as it was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unfit(pub String);

impl From<LimitExceeded> for Unfit {
    fn from(exceeded: LimitExceeded) -> Unfit {
        Unfit(format!("this is too large for an exercise: {}", exceeded.cause()))
    }
}
