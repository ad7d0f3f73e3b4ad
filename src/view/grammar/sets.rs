//! Nullable, FIRST and FOLLOW.

use super::Explanation;
use crate::view::document::{Block, Document, Table};
use crate::view::json::{self, Json};
use crate::workbench::analysis::Analysis;
use crate::workbench::grammar::{Nonterminal, Terminal};
use crate::workbench::limits::Refusal;
use crate::workbench::{why, why_not};

pub fn document(analysis: &Analysis, is_blank: bool) -> Document {
    let Analysis { grammar, sets, .. } = analysis;
    let row = |head: Nonterminal| {
        let is_nullable = sets.is_nullable(head);
        let mut first = grammar.names(sets.first[head].iter());
        first.extend(is_nullable.then_some("ε"));
        let follow = grammar.names(sets.follow[head].iter());
        let cells =
            [if is_nullable { "yes" } else { "no" }.into(), first.join(" "), follow.join(" ")];
        [
            vec![grammar.name(head).into()],
            cells.map(|cell| if is_blank { String::new() } else { cell }).into(),
        ]
        .concat()
    };
    let table = Table::new(
        &["nonterminal", "nullable", "FIRST", "FOLLOW"],
        grammar.heads().map(row).collect(),
    );
    vec![Block::Table(Table { wraps: true, ..table })]
}

pub fn json(analysis: &Analysis) -> Json {
    let Analysis { grammar, sets, .. } = analysis;
    let [first, follow] = [&sets.first, &sets.follow].map(|sets| {
        json::map(
            grammar.heads().map(|head| (grammar.name(head), grammar.names(sets[head].iter()))),
        )
    });
    let nullable = grammar.names(grammar.heads().filter(|&head| sets.is_nullable(head)));
    json::object! { "nullable": nullable, "first": first, "follow": follow }
}

/// Explains every entry, or those of one nonterminal, or those of one token in its sets.
pub fn explain(
    analysis: &Analysis,
    only: Option<Nonterminal>,
    token: Option<Terminal>,
) -> Result<Vec<Explanation>, Refusal> {
    let Analysis { grammar, sets, .. } = analysis;
    let mut budget = analysis.limits.budget("explaining every entry");
    let mut explanations = Vec::new();
    for head in grammar.heads().filter(|&head| only.is_none_or(|only| only == head)) {
        let name = grammar.name(head);
        if token.is_none() && sets.is_nullable(head) {
            explanations.push(Explanation {
                subject: format!("ε in FIRST({name})"),
                lines: why::nullable(analysis, head),
            });
        }
        for (set, tokens) in [("FIRST", &sets.first[head]), ("FOLLOW", &sets.follow[head])] {
            for token in token.map_or(tokens.iter().collect(), |token| vec![token]) {
                budget.spend(grammar.rules.len())?;
                let lines = match (set, tokens.contains(token)) {
                    ("FIRST", true) => why::first(analysis, &[head.into()], token),
                    ("FIRST", false) => why_not::first(analysis, head),
                    (_, true) => why::follow(analysis, head, token),
                    (_, false) => why_not::follow(analysis, head),
                };
                let relation = if tokens.contains(token) { "in" } else { "not in" };
                explanations.push(Explanation {
                    subject: format!("{} {relation} {set}({name})", grammar.name(token)),
                    lines,
                });
            }
        }
    }
    Ok(explanations)
}
