//! Shows the answer to `--why`: the chain of rules that explains an entry of a set or a table.

use ublc_document::json::{self, Json};
use ublc_document::{Block, Style, ViewDocument, section};

use super::table::{row_title, rows};
use super::{indented, vocabulary};
use crate::conflicts::TableRow;
use crate::explain::{why, why_not};
use crate::grammar::{Grammar, Nonterminal, Terminal};
use crate::limits::LimitExceeded;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::ActionCell;
use crate::tables::method::Method;
use crate::util::lists::some_of;

pub struct Explanation {
    subject: String,
    lines: Vec<String>,
}

pub fn document(grammar: &Grammar, explanations: &[Explanation]) -> ViewDocument {
    let blocks =
        |it: &Explanation| section(&it.subject, Block::Listing(Style::Prose, indented(&it.lines)));
    [vocabulary([grammar])].into_iter().chain(explanations.iter().flat_map(blocks)).collect()
}

pub fn json(explanations: &[Explanation]) -> Json {
    let entries =
        explanations.iter().map(|it| json::object! { "subject": it.subject, "chain": it.lines });
    json::object! { "why": entries.collect::<Vec<_>>() }
}

/// Explains every entry, or those of one nonterminal, or those of one token in its sets.
pub fn of_sets(
    analysis: &GrammarAnalysis,
    only: Option<Nonterminal>,
    token: Option<Terminal>,
) -> Result<Vec<Explanation>, LimitExceeded> {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let mut budget = analysis.limits.budget("explaining every entry");
    let mut explanations = Vec::new();
    for head in grammar.heads().filter(|&head| only.is_none_or(|only| only == head)) {
        let name = grammar.name(head);
        if token.is_none() && sets.is_nullable(head) {
            let subject = format!("ε in FIRST({name})");
            explanations.push(Explanation { subject, lines: why::nullable(analysis, head) });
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
                let subject = format!("{} {relation} {set}({name})", grammar.name(token));
                explanations.push(Explanation { subject, lines });
            }
        }
    }
    Ok(explanations)
}

/// Explains every cell that is not empty, or those of one row, or any one cell.
pub fn of_table(
    analysis: &GrammarAnalysis,
    method: Method,
    only: Option<TableRow>,
    token: Option<Terminal>,
) -> Result<Vec<Explanation>, LimitExceeded> {
    let grammar = analysis.grammar;
    let mut budget = analysis.limits.budget("explaining every cell");
    let columns = token.map_or(grammar.alphabet().iter().collect(), |token| vec![token]);
    let mut explanations = Vec::new();
    for row in only.map_or_else(|| rows(analysis, method), |row| Ok(vec![row]))? {
        for &column in &columns {
            let mut lines = of_cell(analysis, method, row, column)?;
            if lines.is_empty() && token.is_some() {
                lines.push(of_empty_cell(analysis, method, row)?);
            }
            if !lines.is_empty() {
                budget.spend(grammar.rules.len())?;
                let subject = format!("{} on {}", row_title(grammar, row), grammar.name(column));
                explanations.push(Explanation { subject, lines });
            }
        }
    }
    Ok(explanations)
}

fn of_cell(
    analysis: &GrammarAnalysis,
    method: Method,
    row: TableRow,
    token: Terminal,
) -> Result<Vec<String>, LimitExceeded> {
    Ok(match row {
        TableRow::Nonterminal(head) => {
            let rules = analysis.ll_table().cell(analysis.grammar, head, token).into_iter();
            rules.flat_map(|rule| why::prediction(analysis, rule, token)).collect()
        }
        TableRow::State(state) => {
            let (table, cell) = (analysis.table(method)?, ActionCell { state, token });
            let actions = table.actions(cell).flat_map(|it| why::action(analysis, table, cell, it));
            actions.chain(why::resolutions(analysis, table, cell)).collect()
        }
    })
}

fn of_empty_cell(
    analysis: &GrammarAnalysis,
    method: Method,
    row: TableRow,
) -> Result<String, LimitExceeded> {
    let expected = match row {
        TableRow::Nonterminal(head) => analysis.ll_table().expected(analysis.grammar, head),
        TableRow::State(state) => analysis.table(method)?.expected(state),
    };
    let names = some_of(&analysis.grammar.names(expected.iter()));
    Ok(format!("the cell is empty, since only {names} can come next"))
}
