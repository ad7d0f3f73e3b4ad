//! The shapes of the answers that the page receives. The page's own types are generated from these and
//! from the [questions](super::question), so `tsc` finds every place that a change affects.

mod documents;
mod grammars;
mod homework;
mod marks;
mod programs;
mod tools;
#[cfg(test)]
mod typescript;

pub use documents::*;
pub use grammars::*;
pub use homework::*;
pub use marks::*;
pub use programs::*;
pub use tools::*;
