//! Turns what the stages produce into text and data for people and programs.
//!
//! A view builds a [`document`] of tables, trees and graphs, and each of the [`formats`] can write
//! any document. JSON is built apart, since its fields are a promise and a page's layout is not.

pub mod diagnostics;
pub mod document;
mod excerpt;
pub mod formats;
pub mod grammar;
pub mod json;
pub mod program;
pub mod reference;
