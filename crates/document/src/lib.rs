//! Documents of tables, trees and graphs, and the formats in which they are written.
//!
//! A view builds a document from the [`Block`]s of this crate, and each of the [`formats`] can
//! write any document. A view builds its [`json`] separately, because JSON fields must stay the
//! same from one release to the next, and the layout of a page may change.

// This crate is part of the core, which may not touch the host: see `clippy.toml`.
#![cfg_attr(
    not(test),
    deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)
)]

pub mod formats;
pub mod json;
mod model;
pub mod parts;
mod steps;
mod style;

pub use model::*;
pub use steps::{StepPicture, Steps};
pub use style::{Style, SymbolKind, Vocabulary};
