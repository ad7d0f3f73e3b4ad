//! Encodes a parser's table and the steps of a parse, for the page to replay. A symbol is encoded
//! as the index of its column.

use std::collections::BTreeMap;

use ublc_document::json::{self, Json};
use ublc_workbench::grammar::{END, GOAL_RULE, Grammar, Nonterminal, RuleId, Symbol, Terminal};
use ublc_workbench::parse::{ParseStep, ParserOperation};
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::lr::{self, ActionCell, START, StateId};
use ublc_workbench::view::table::{action_code, rule_code};

use super::drawing::{EditorRange, RangeConverter};
use super::string_table::StringTable;

/// The columns of a table: the terminals and then the nonterminals, as in `grammar table`.
pub struct Columns<'a> {
    grammar: &'a Grammar,
    pub symbols: Vec<Symbol>,
    pub terminals: usize,
    indices: BTreeMap<Symbol, usize>,
}

pub struct TraceToken<'a> {
    /// `None` if the grammar has no terminal for it.
    pub terminal: Option<Terminal>,
    pub text: &'a str,
    pub place: Option<EditorRange>,
}

impl<'a> Columns<'a> {
    pub fn new(grammar: &'a Grammar) -> Columns<'a> {
        let mut symbols: Vec<Symbol> = grammar.alphabet().iter().map(Symbol::from).collect();
        let terminals = symbols.len();
        symbols.extend(grammar.heads().map(Symbol::from));
        let indices = symbols.iter().copied().zip(0..).collect();
        Columns { grammar, symbols, terminals, indices }
    }

    fn of(&self, symbol: impl Into<Symbol>) -> Option<usize> {
        self.indices.get(&symbol.into()).copied()
    }

    /// Encodes an LR table. `action` returns the code that runs when a rule is reduced.
    pub fn lr_table(
        &self,
        table: &lr::LrTable,
        places: Option<&RangeConverter>,
        action: impl Fn(RuleId) -> Option<String>,
    ) -> Json {
        let row = |(state, contents): (StateId, &lr::State)| {
            let actions = table.expected(state);
            let actions = actions.iter().map(|token| {
                let codes = table.actions(ActionCell { state, token }).map(action_code);
                (self.of(token), codes.collect::<Vec<_>>().join("/"))
            });
            let gotos = contents.gotos().map(|(head, to)| (self.of(head), to.index().to_string()));
            let kernel = contents.kernel.iter().map(|&item| self.grammar.spell_item(item));
            json::object! {
                "name": state.index().to_string(),
                "cells": actions.chain(gotos).collect::<Vec<_>>(),
                "kernel": kernel.collect::<Vec<_>>(),
            }
        };
        let rows = table.automaton.states.iter_enumerated().map(row).collect();
        self.table(rows, false, places, action)
    }

    pub fn ll_table(&self, analysis: &GrammarAnalysis, places: &RangeConverter) -> Json {
        let (grammar, table) = (self.grammar, analysis.ll_table());
        let row = |head: Nonterminal| {
            let tokens = table.expected(grammar, head);
            let cells = tokens.iter().map(|token| {
                let codes = table.cell(grammar, head, token).into_iter().map(rule_code);
                (self.of(token), codes.collect::<Vec<_>>().join("/"))
            });
            let (name, kernel) = (grammar.name(head), [""; 0]);
            json::object! { "name": name, "cells": cells.collect::<Vec<_>>(), "kernel": kernel }
        };
        self.table(grammar.heads().map(row).collect(), true, Some(places), |_| None)
    }

    /// For each row of the LL(1) table, returns the columns that hold `synch`.
    pub fn synchronising(&self, analysis: &GrammarAnalysis) -> Vec<Vec<usize>> {
        let tokens = |head| analysis.ll_table().synchronising(self.grammar, &analysis.sets, head);
        self.grammar
            .heads()
            .map(|head| tokens(head).iter().filter_map(|it| self.of(it)).collect())
            .collect()
    }

    fn table(
        &self,
        rows: Vec<Json>,
        is_predictive: bool,
        places: Option<&RangeConverter>,
        action: impl Fn(RuleId) -> Option<String>,
    ) -> Json {
        let grammar = self.grammar;
        let rules = grammar.rules.iter_enumerated().map(|(id, rule)| {
            json::object! {
                "head": self.of(rule.head),
                "body": rule.body.iter().map(|&symbol| self.of(symbol)).collect::<Vec<_>>(),
                "text": grammar.spell_rule(id),
                "action": action(id),
                "place": places.and_then(|it| it.of(rule.span)).filter(|_| id != GOAL_RULE),
            }
        });
        json::object! {
            "predictive": is_predictive,
            "symbols": grammar.names(self.symbols.iter().copied()),
            "terminals": self.terminals,
            "end": self.of(END),
            "rules": rules.collect::<Vec<_>>(),
            "rows": rows,
        }
    }

    /// Encodes a parse. Each step comes with the value that it pushes and that value's label, which
    /// may be empty. A step becomes a row of four numbers: its name, its rule, the state that it
    /// pushes or the token that it inserts, and its value.
    pub fn trace<'b>(
        &self,
        tokens: impl Iterator<Item = TraceToken<'b>>,
        steps: impl Iterator<Item = (ParseStep, [&'b str; 2])>,
    ) -> Json {
        let (mut texts, mut rows) = (StringTable::default(), Vec::new());
        // Most steps have the same value as the step before, so remembering the last value saves a
        // lookup.
        let mut last = ([""; 2], texts.index(""));
        for (step, value) in steps {
            let rule = step.operation.rule().unwrap_or(GOAL_RULE);
            let pushed = match step.operation {
                ParserOperation::Shift(state) | ParserOperation::Reduce(_, state) => state.index(),
                ParserOperation::Insert(token) => self.of(token).unwrap_or_default(),
                _ => START.index(),
            };
            if value != last.0 {
                last = (value, texts.index(value.join(" ").trim_end()));
            }
            rows.extend([texts.index(step.operation.name()), rule.index(), pushed, last.1]);
        }
        let tokens = tokens.map(|it| (it.terminal.and_then(|it| self.of(it)), it.text, it.place));
        json::object! { "tokens": tokens.collect::<Vec<_>>(), "rows": rows, "texts": texts.all }
    }
}
