//! ACTION and GOTO, and the LL(1) table.

use std::collections::BTreeMap;

use super::{Explanation, indented, rules_json};
use crate::view::document::{self, Block, Document};
use crate::view::json::{self, Json};
use crate::workbench::analysis::Analysis;
use crate::workbench::conflicts::Row;
use crate::workbench::grammar::{Grammar, Nonterminal, Terminal};
use crate::workbench::limits::Refusal;
use crate::workbench::lr::{Action, Cell, StateId};
use crate::workbench::method::Method;
use crate::workbench::why;

/// With more columns than this, a terminal shows each row as a list.
const MOST_COLUMNS: usize = 40;
const CELLS_PER_STEP: usize = 8;

#[derive(Clone, Copy)]
pub struct Options {
    pub method: Method,
    pub is_blank: bool,
    /// Whether a wide table may be given as lists.
    pub may_list: bool,
}

pub fn rows(analysis: &Analysis, method: Method) -> Result<Vec<Row>, Refusal> {
    Ok(match method {
        Method::Ll1 => analysis.grammar.heads().map(Row::Nonterminal).collect(),
        _ => analysis.table(method)?.automaton.states.indices().map(Row::State).collect(),
    })
}

pub fn row_name(grammar: &Grammar, row: Row) -> String {
    match row {
        Row::State(state) => state.index().to_string(),
        Row::Nonterminal(head) => grammar.name(head).into(),
    }
}

/// `state 4`, or a nonterminal.
pub fn row_title(grammar: &Grammar, row: Row) -> String {
    format!(
        "{}{}",
        if matches!(row, Row::State(_)) { "state " } else { "" },
        row_name(grammar, row)
    )
}

/// `s5`, `r2` or `acc`.
pub fn action_code(action: Action) -> String {
    match action {
        Action::Shift(target) => format!("s{}", target.index()),
        Action::Reduce(rule) => format!("r{}", rule.index()),
        Action::Accept => "acc".into(),
    }
}

/// The cells of a row that are not empty.
#[derive(Default)]
struct Entries {
    actions: Vec<(Terminal, Vec<String>)>,
    gotos: Vec<(Nonterminal, StateId)>,
}

fn entries(analysis: &Analysis, method: Method, row: Row) -> Result<Entries, Refusal> {
    let grammar = analysis.grammar;
    let state = match row {
        Row::State(state) => state,
        Row::Nonterminal(head) => {
            let table = analysis.ll_table();
            let rules = |token| {
                table
                    .cell(grammar, head, token)
                    .into_iter()
                    .map(|rule| grammar.spell_rule(rule))
                    .collect()
            };
            let actions =
                table.expected(grammar, head).iter().map(|token| (token, rules(token))).collect();
            return Ok(Entries { actions, gotos: Vec::new() });
        }
    };
    let table = analysis.table(method)?;
    let codes = |token| table.actions(Cell { state, token }).map(action_code).collect();
    let transitions = table.automaton.states[state].transitions.iter();
    Ok(Entries {
        actions: table.expected(state).iter().map(|token| (token, codes(token))).collect(),
        gotos: transitions
            .filter_map(|&(symbol, target)| Some((symbol.nonterminal()?, target)))
            .collect(),
    })
}

pub fn document(analysis: &Analysis, options: Options) -> Result<Document, Refusal> {
    let (grammar, is_lr) = (analysis.grammar, options.method != Method::Ll1);
    let tokens: Vec<Terminal> = grammar.alphabet().iter().collect();
    let heads: Vec<Nonterminal> = grammar.heads().filter(|_| is_lr).collect();
    let rows = rows(analysis, options.method)?;
    let columns = tokens.len() + heads.len();
    let is_wide = columns > if is_lr { MOST_COLUMNS } else { MOST_COLUMNS / 3 };
    let mut document = vec![if is_wide && options.may_list && !options.is_blank {
        Block::Lines(lists(analysis, options.method, &rows)?)
    } else {
        analysis
            .limits
            .budget("a table with a cell for every symbol")
            .spend(rows.len() * columns / CELLS_PER_STEP)?;
        Block::Table(grid(analysis, options, &rows, &tokens, &heads)?)
    }];
    if is_lr {
        let width = grammar.own_rules().count().to_string().len();
        let rules = grammar
            .own_rules()
            .map(|(id, _)| format!("{:>width$}  {}", id.index(), grammar.spell_rule(id)));
        document.extend([
            Block::Heading("Rules".into()),
            Block::Lines(indented(&rules.collect::<Vec<_>>())),
        ]);
    }
    Ok(document)
}

fn grid(
    analysis: &Analysis,
    options: Options,
    rows: &[Row],
    tokens: &[Terminal],
    heads: &[Nonterminal],
) -> Result<document::Table, Refusal> {
    let (grammar, is_lr) = (analysis.grammar, !heads.is_empty());
    let names = [
        vec![if is_lr { "state" } else { "" }],
        grammar.names(tokens.iter().copied()),
        grammar.names(heads.iter().copied()),
    ];
    let mut table = document::Table::new(&names.concat(), Vec::new());
    if is_lr {
        table.groups = vec![("", 1), ("ACTION", tokens.len()), ("GOTO", heads.len())];
    }
    let token_columns: BTreeMap<Terminal, usize> = tokens.iter().copied().zip(1..).collect();
    let head_columns: BTreeMap<Nonterminal, usize> =
        heads.iter().copied().zip(1 + tokens.len()..).collect();
    for (index, &row) in rows.iter().enumerate() {
        let mut cells = vec![String::new(); table.header.len()];
        cells[0] = row_name(grammar, row);
        let entries = if options.is_blank {
            Entries::default()
        } else {
            entries(analysis, options.method, row)?
        };
        for (token, actions) in entries.actions {
            cells[token_columns[&token]] = actions.join(if is_lr { "/" } else { " / " });
            table.marked.extend((actions.len() > 1).then_some((index, token_columns[&token])));
        }
        entries
            .gotos
            .iter()
            .for_each(|(head, target)| cells[head_columns[head]] = target.index().to_string());
        table.rows.push(cells);
    }
    Ok(table)
}

fn lists(analysis: &Analysis, method: Method, rows: &[Row]) -> Result<Vec<String>, Refusal> {
    let (grammar, mut lines) = (analysis.grammar, Vec::new());
    for &row in rows {
        let Entries { actions, gotos } = entries(analysis, method, row)?;
        let mut alike: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        actions.iter().for_each(|(token, actions)| {
            alike.entry(actions.join(" / ")).or_default().push(grammar.name(*token))
        });
        lines.push(row_title(grammar, row));
        lines.extend(
            alike.iter().map(|(action, tokens)| format!("  {action}  on {}", tokens.join(" "))),
        );
        lines.extend(gotos.iter().map(|&(head, target)| {
            format!("  goto {}  on {}", target.index(), grammar.name(head))
        }));
    }
    Ok(lines)
}

pub fn json(analysis: &Analysis, options: Options) -> Result<Json, Refusal> {
    let grammar = analysis.grammar;
    let row = |row: Row| {
        let entries = if options.is_blank {
            Entries::default()
        } else {
            entries(analysis, options.method, row)?
        };
        let actions = json::map(
            entries.actions.iter().map(|(token, actions)| (grammar.name(*token), actions)),
        );
        let gotos = json::map(
            entries.gotos.iter().map(|&(head, target)| (grammar.name(head), target.index())),
        );
        Ok(match row {
            Row::State(state) => {
                json::object! { "state": state.index(), "action": actions, "goto": gotos }
            }
            Row::Nonterminal(head) => {
                json::object! { "nonterminal": grammar.name(head), "predict": actions }
            }
        })
    };
    Ok(json::object! {
        "method": options.method.key(),
        "terminals": grammar.names(grammar.alphabet().iter()),
        "nonterminals": grammar.names(grammar.heads()),
        "rules": rules_json(grammar),
        "rows": rows(analysis, options.method)?.into_iter().map(row).collect::<Result<Vec<_>, Refusal>>()?,
    })
}

/// Explains every cell, or those of one row, or one.
pub fn explain(
    analysis: &Analysis,
    method: Method,
    only: Option<Row>,
    token: Option<Terminal>,
) -> Result<Vec<Explanation>, Refusal> {
    let grammar = analysis.grammar;
    let mut budget = analysis.limits.budget("explaining every cell");
    let mut explanations = Vec::new();
    for row in
        rows(analysis, method)?.into_iter().filter(|&row| only.is_none_or(|only| only == row))
    {
        for column in token.map_or(grammar.alphabet().iter().collect(), |token| vec![token]) {
            let mut lines: Vec<String> = match row {
                Row::Nonterminal(head) => {
                    let rules = analysis.ll_table().cell(grammar, head, column).into_iter();
                    rules.flat_map(|rule| why::prediction(analysis, rule, column)).collect()
                }
                Row::State(state) => {
                    let (table, cell) = (analysis.table(method)?, Cell { state, token: column });
                    let actions = table
                        .actions(cell)
                        .flat_map(|action| why::action(analysis, table, cell, action));
                    actions.chain(why::settlements(analysis, table, cell)).collect()
                }
            };
            if lines.is_empty() && token.is_some() {
                let tokens =
                    grammar.names(entries(analysis, method, row)?.actions.iter().map(|it| it.0));
                lines.push(format!(
                    "the cell is empty, since only {} can come next",
                    why::some_of(&tokens)
                ));
            }
            if !lines.is_empty() {
                budget.spend(grammar.rules.len())?;
                explanations.push(Explanation {
                    subject: format!("{} on {}", row_title(grammar, row), grammar.name(column)),
                    lines,
                });
            }
        }
    }
    Ok(explanations)
}
