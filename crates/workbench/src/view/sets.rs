//! Shows nullable, FIRST and FOLLOW.

use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, Column, Table, ViewDocument};

use super::vocabulary;
use crate::grammar::Nonterminal;
use crate::tables::analysis::GrammarAnalysis;

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("nullable", &["nullable"], Blank::Emptied),
        Part::new("first", &["first"], Blank::Emptied),
        Part::new("follow", &["follow"], Blank::Emptied),
    ],
    given: &["first.", "follow."],
};

/// Returns the names in FIRST and in FOLLOW. As in the textbooks, FIRST of a nullable symbol
/// contains `ε`.
pub fn names<'a>(analysis: &GrammarAnalysis<'a>, head: Nonterminal) -> [Vec<&'a str>; 2] {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let mut first = grammar.names(sets.first[head].iter());
    first.extend(sets.is_nullable(head).then_some("ε"));
    [first, grammar.names(sets.follow[head].iter())]
}

pub fn document(analysis: &GrammarAnalysis) -> ViewDocument {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let row = |head: Nonterminal| {
        let nullable = if sets.is_nullable(head) { "yes" } else { "no" };
        let [first, follow] = names(analysis, head).map(|names| names.join(" "));
        vec![grammar.name(head).into(), nullable.into(), first, follow]
    };
    let header = ["nonterminal", "nullable", "FIRST", "FOLLOW"];
    let table = Table::new(&header, grammar.written_heads().map(row).collect());
    let table = table.with_columns(&[
        Column::SYMBOLS,
        Column::PLAIN.part("nullable"),
        Column::SYMBOLS.part("first"),
        Column::SYMBOLS.part("follow"),
    ]);
    vec![vocabulary([*grammar]), Block::Table(Table { wraps: true, ..table })]
}

pub fn json(analysis: &GrammarAnalysis) -> Json {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let [first, follow] = [&sets.first, &sets.follow].map(|sets| {
        let names = |head: Nonterminal| grammar.names(sets[head].iter());
        json::map(grammar.written_heads().map(|head| (grammar.name(head), names(head))))
    });
    let nullable = grammar.names(grammar.written_heads().filter(|&head| sets.is_nullable(head)));
    json::object! { "nullable": nullable, "first": first, "follow": follow }
}
