//! Turns what the stages produce into text and data for people and programs.

pub mod diagnostics;
