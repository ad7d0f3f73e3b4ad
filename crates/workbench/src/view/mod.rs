//! The views, which present the workbench's results. Most have a `document` for people and a `json`
//! for programs.
//!
//! | Read | For |
//! | --- | --- |
//! | [`rules`] | the grammar itself |
//! | [`sets`], [`automaton`], [`table`] | FIRST and FOLLOW, item sets, and parse tables |
//! | [`trees`], [`trace`], [`syntax_errors`], [`parse`] | parse trees, and the steps and errors of a parse |
//! | [`why`], [`reasons`] | the reasons for the entries |
//! | [`conflicts`], [`check`], [`diff`] | reports on a whole grammar |
//! | [`eval`] | syntax-directed definitions |

pub mod automaton;
pub mod check;
pub mod conflicts;
pub mod diff;
pub mod eval;
pub mod parse;
pub mod reasons;
pub mod rules;
pub mod sets;
mod syntax_errors;
pub mod table;
mod trace;
pub mod trees;
pub mod why;

use ublc_document::json::{self, Json};

use crate::grammar::{Grammar, Terminal};
pub use rules::{numbered_rules, vocabulary};

/// The numbered rules, `S' → S` first, so that a rule's number is its index.
pub fn rules_json(grammar: &Grammar) -> Vec<Json> {
    let rules = grammar.rules.iter();
    let parts =
        rules.map(|rule| (grammar.name(rule.head), grammar.names(rule.body.iter().copied())));
    parts.map(|(head, body)| json::object! { "head": head, "body": body }).collect()
}

pub fn sentences_json<'a>(grammar: &'a Grammar, sentences: &[Vec<Terminal>]) -> Vec<Vec<&'a str>> {
    sentences.iter().map(|sentence| grammar.names(sentence.iter().copied())).collect()
}

fn indented(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| format!("  {line}")).collect()
}
