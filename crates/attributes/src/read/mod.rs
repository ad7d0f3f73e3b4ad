//! Reads the text of a `.ag` file. `docs/attributes.md` describes the notation.

mod expressions;
mod parser;
pub mod syntax;
mod tokens;

pub use parser::parse;
pub use tokens::{on_one_line, words};
