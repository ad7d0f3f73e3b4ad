//! Shows the ACTION and GOTO tables, and the LL(1) table.

use std::collections::BTreeMap;

use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, Column, Style, ViewDocument, part, section};

use super::{numbered_rules, rules_json, vocabulary};
use crate::conflicts::TableRow;
use crate::grammar::{Grammar, Nonterminal, RuleId, Terminal};
use crate::limits::LimitExceeded;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{Action, ActionCell, StateId};
use crate::tables::method::Method;

/// A table with more columns is too wide for a terminal, so each row is shown as a list. The LL(1)
/// table holds whole rules, so it gets a third of this limit.
const MOST_COLUMNS: usize = 40;
/// This many cells count as one step, so that the step limit also bounds the output.
const CELLS_PER_STEP: usize = 8;

/// The entry at which panic mode gives up a nonterminal.
pub const SYNCH: &str = "synch";

const GIVEN: &[&str] = &[
    "method",
    "terminals",
    "nonterminals",
    "rules",
    "rows.state",
    "rows.nonterminal",
    "rows.action{}",
    "rows.goto{}",
    "rows.predict{}",
];
pub const LR_OUTLINE: Outline = Outline {
    parts: &[
        Part::new("action", &["rows.action"], Blank::Emptied),
        Part::new("goto", &["rows.goto"], Blank::Emptied),
        Part::new("rules", &["rules"], Blank::Given),
    ],
    given: GIVEN,
};
pub const LL_OUTLINE: Outline =
    Outline { parts: &[Part::new("predict", &["rows.predict"], Blank::Emptied)], given: GIVEN };

#[derive(Clone, Copy)]
pub struct TableOptions {
    pub method: Method,
    /// Whether a wide table may be given as lists.
    pub may_list: bool,
    /// Whether an LL(1) table has the `synch` entries of panic mode.
    pub has_synch: bool,
}

pub fn rows(analysis: &GrammarAnalysis, method: Method) -> Result<Vec<TableRow>, LimitExceeded> {
    Ok(match method {
        Method::Ll1 => analysis.grammar.heads().map(TableRow::Nonterminal).collect(),
        _ => analysis.table(method)?.automaton.states.indices().map(TableRow::State).collect(),
    })
}

pub fn row_name(grammar: &Grammar, row: TableRow) -> String {
    match row {
        TableRow::State(state) => state.index().to_string(),
        TableRow::Nonterminal(head) => grammar.name(head).into(),
    }
}

/// `state 4`, or a nonterminal.
pub fn row_title(grammar: &Grammar, row: TableRow) -> String {
    match row {
        TableRow::State(state) => format!("state {}", state.index()),
        TableRow::Nonterminal(head) => grammar.name(head).into(),
    }
}

/// `s5`, `r2` or `acc`.
pub fn action_code(action: Action) -> String {
    match action {
        Action::Shift(target) => format!("s{}", target.index()),
        Action::Reduce(rule) => format!("r{}", rule.index()),
        Action::Accept => "acc".into(),
    }
}

/// A rule in an LL(1) table has the same code as a reduction.
pub fn rule_code(rule: RuleId) -> String {
    action_code(Action::Reduce(rule))
}

/// The cells of a row that are not empty.
#[derive(Default)]
struct Entries {
    actions: Vec<(Terminal, Vec<String>)>,
    gotos: Vec<(Nonterminal, StateId)>,
}

fn entries(
    analysis: &GrammarAnalysis,
    options: TableOptions,
    row: TableRow,
) -> Result<Entries, LimitExceeded> {
    let (grammar, mut entries) = (analysis.grammar, Entries::default());
    match row {
        TableRow::Nonterminal(head) => {
            let table = analysis.ll_table();
            for token in table.expected(grammar, head).iter() {
                let rules = table.cell(grammar, head, token).into_iter();
                entries.actions.push((token, rules.map(|it| grammar.spell_rule(it)).collect()));
            }
            let synchronising =
                options.has_synch.then(|| table.synchronising(grammar, &analysis.sets, head));
            entries.actions.extend(
                synchronising.iter().flat_map(|it| it.iter()).map(|it| (it, vec![SYNCH.into()])),
            );
        }
        TableRow::State(state) => {
            let table = analysis.table(options.method)?;
            for token in table.expected(state).iter() {
                let codes = table.actions(ActionCell { state, token }).map(action_code);
                entries.actions.push((token, codes.collect()));
            }
            entries.gotos = table.automaton.states[state].gotos().collect();
        }
    }
    Ok(entries)
}

pub fn document(
    analysis: &GrammarAnalysis,
    options: TableOptions,
) -> Result<ViewDocument, LimitExceeded> {
    let (grammar, is_lr) = (analysis.grammar, options.method != Method::Ll1);
    let tokens: Vec<Terminal> = grammar.alphabet().iter().collect();
    let heads: Vec<Nonterminal> = grammar.heads().filter(|_| is_lr).collect();
    let rows = rows(analysis, options.method)?;
    let columns = tokens.len() + heads.len();
    let is_wide = columns > if is_lr { MOST_COLUMNS } else { MOST_COLUMNS / 3 };
    let mut document = vec![
        vocabulary([grammar]),
        if is_wide && options.may_list {
            Block::Listing(Style::Prose, lists(analysis, options, &rows)?)
        } else {
            let mut budget = analysis.limits.budget("a table with a cell for every symbol");
            budget.spend(rows.len() * columns / CELLS_PER_STEP)?;
            Block::Table(grid(analysis, options, &rows, &tokens, &heads)?)
        },
    ];
    if is_lr {
        document.extend(part("rules", section("Rules", numbered_rules(grammar))));
    }
    Ok(document)
}

fn grid(
    analysis: &GrammarAnalysis,
    options: TableOptions,
    rows: &[TableRow],
    tokens: &[Terminal],
    heads: &[Nonterminal],
) -> Result<ublc_document::Table, LimitExceeded> {
    let (grammar, is_lr) = (analysis.grammar, !heads.is_empty());
    let names = [
        vec![if is_lr { "state" } else { "" }],
        grammar.names(tokens.iter().copied()),
        grammar.names(heads.iter().copied()),
    ];
    let mut table = ublc_document::Table::new(&names.concat(), Vec::new());
    let (first, entry) = match is_lr {
        true => (Column::PLAIN, Column::SYMBOL_HEADED.part("action")),
        false => (
            Column::SYMBOLS,
            Column { style: Style::Symbols, ..Column::SYMBOL_HEADED.part("predict") },
        ),
    };
    let gotos = vec![Column::SYMBOL_HEADED.part("goto"); heads.len()];
    table.columns = [vec![first], vec![entry; tokens.len()], gotos].concat();
    if is_lr {
        table.groups = vec![("", 1), ("ACTION", tokens.len()), ("GOTO", heads.len())];
    }
    let token_columns: BTreeMap<Terminal, usize> = tokens.iter().copied().zip(1..).collect();
    let head_columns: BTreeMap<Nonterminal, usize> =
        heads.iter().copied().zip(1 + tokens.len()..).collect();
    for (index, &row) in rows.iter().enumerate() {
        let mut cells = vec![String::new(); table.header.len()];
        cells[0] = row_name(grammar, row);
        let entries = entries(analysis, options, row)?;
        for (token, actions) in entries.actions {
            cells[token_columns[&token]] = actions.join(if is_lr { "/" } else { " / " });
            table.marked.extend((actions.len() > 1).then_some((index, token_columns[&token])));
        }
        for (head, target) in entries.gotos {
            cells[head_columns[&head]] = target.index().to_string();
        }
        table.rows.push(cells);
    }
    Ok(table)
}

/// Each row as a list of its actions, each with the tokens that lead to it.
fn lists(
    analysis: &GrammarAnalysis,
    options: TableOptions,
    rows: &[TableRow],
) -> Result<Vec<String>, LimitExceeded> {
    let (grammar, mut lines) = (analysis.grammar, Vec::new());
    for &row in rows {
        let Entries { actions, gotos } = entries(analysis, options, row)?;
        let mut alike: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for (token, actions) in actions {
            alike.entry(actions.join(" / ")).or_default().push(grammar.name(token));
        }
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

pub fn json(analysis: &GrammarAnalysis, options: TableOptions) -> Result<Json, LimitExceeded> {
    let grammar = analysis.grammar;
    let row = |row: TableRow| {
        let entries = entries(analysis, options, row)?;
        let actions = json::map(
            entries.actions.iter().map(|(token, actions)| (grammar.name(*token), actions)),
        );
        let gotos = json::map(
            entries.gotos.iter().map(|&(head, target)| (grammar.name(head), target.index())),
        );
        Ok(match row {
            TableRow::State(state) => {
                json::object! { "state": state.index(), "action": actions, "goto": gotos }
            }
            TableRow::Nonterminal(head) => {
                json::object! { "nonterminal": grammar.name(head), "predict": actions }
            }
        })
    };
    let rows: Result<Vec<Json>, LimitExceeded> =
        rows(analysis, options.method)?.into_iter().map(row).collect();
    Ok(json::object! {
        "method": options.method.key(),
        "terminals": grammar.names(grammar.alphabet().iter()),
        "nonterminals": grammar.names(grammar.heads()),
        "rules": rules_json(grammar),
        "rows": rows?,
    })
}
