//! Turns what the stages produce into text and data for people and programs.
//!
//! A view builds a [`document`] of tables, trees and graphs, and each of the [`formats`] can write
//! any document. JSON is built apart, since its fields are a promise and a page's layout is not.

pub mod diagnostics;
pub mod document;
pub mod formats;
pub mod grammar;
pub mod json;
pub mod program;
pub mod reference;

use crate::workbench::read::visible;

/// A user's text, on one line of at most about `longest` characters.
fn clipped(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => visible(&text[..end]) + "…",
        None => visible(text),
    }
}

/// `1 state`, `2 states`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
