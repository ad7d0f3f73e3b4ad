//! Encodes a parser's table and the steps of a parse, for the page to replay. A symbol is encoded
//! as the index of its column.

use std::collections::BTreeMap;

use ublc_workbench::grammar::{END, GOAL_RULE, Grammar, Nonterminal, RuleId, Symbol, Terminal};
use ublc_workbench::parse::{ParseStep, ParserOperation};
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::lr::{self, ActionCell, START, StateId};
use ublc_workbench::view::table::{action_code, rule_code};

use super::answers::{ParserTable, Place, Rule, TableRow, Token, Trace};
use super::drawing::RangeConverter;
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
    pub place: Option<Place>,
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

    /// Only the head of rule 0 has no column, and the page never looks that up.
    pub fn column(&self, symbol: impl Into<Symbol>) -> usize {
        self.of(symbol).unwrap_or(self.symbols.len())
    }

    /// Encodes an LR table. `action` returns the code that runs when a rule is reduced.
    pub fn lr_table(
        &self,
        table: &lr::LrTable,
        places: Option<&RangeConverter>,
        action: impl Fn(RuleId) -> Option<String>,
    ) -> ParserTable {
        let row = |(state, contents): (StateId, &lr::State)| {
            let actions = table.expected(state);
            let actions = actions.iter().map(|token| {
                let codes = table.actions(ActionCell { state, token }).map(action_code);
                (self.column(token), codes.collect::<Vec<_>>().join("/"))
            });
            let gotos =
                contents.gotos().map(|(head, to)| (self.column(head), to.index().to_string()));
            let kernel = contents.kernel.iter().map(|&item| self.grammar.spell_item(item));
            TableRow {
                name: state.index().to_string(),
                cells: actions.chain(gotos).collect(),
                kernel: kernel.collect(),
            }
        };
        let rows = table.automaton.states.iter_enumerated().map(row).collect();
        self.table(rows, false, self.rules(places, action))
    }

    pub fn ll_table(&self, analysis: &GrammarAnalysis, places: &RangeConverter) -> ParserTable {
        let (grammar, table) = (self.grammar, analysis.ll_table());
        let row = |head: Nonterminal| {
            let tokens = table.expected(grammar, head);
            let cells = tokens.iter().map(|token| {
                let codes = table.cell(grammar, head, token).into_iter().map(rule_code);
                (self.column(token), codes.collect::<Vec<_>>().join("/"))
            });
            let (name, kernel) = (grammar.name(head).into(), Vec::new());
            TableRow { name, cells: cells.collect(), kernel }
        };
        self.table(grammar.heads().map(row).collect(), true, self.rules(Some(places), |_| None))
    }

    /// For each row of the LL(1) table, returns the columns that hold `synch`.
    pub fn synchronising(&self, analysis: &GrammarAnalysis) -> Vec<Vec<usize>> {
        let tokens = |head| analysis.ll_table().synchronising(self.grammar, &analysis.sets, head);
        self.grammar
            .heads()
            .map(|head| tokens(head).iter().filter_map(|it| self.of(it)).collect())
            .collect()
    }

    pub fn rules(
        &self,
        places: Option<&RangeConverter>,
        action: impl Fn(RuleId) -> Option<String>,
    ) -> Vec<Rule> {
        let grammar = self.grammar;
        let rules = grammar.rules.iter_enumerated().map(|(id, rule)| Rule {
            head: self.column(rule.head),
            body: rule.body.iter().map(|&symbol| self.column(symbol)).collect(),
            text: grammar.spell_rule(id),
            action: action(id),
            place: places.and_then(|it| it.of(rule.span)).filter(|_| id != GOAL_RULE),
        });
        rules.collect()
    }

    fn table(&self, rows: Vec<TableRow>, is_predictive: bool, rules: Vec<Rule>) -> ParserTable {
        ParserTable {
            predictive: is_predictive,
            symbols: self.symbols.iter().map(|&it| self.grammar.name(it).into()).collect(),
            terminals: self.terminals,
            end: self.column(END),
            rules,
            rows,
        }
    }

    /// Encodes a parse. Each step comes with the value that it pushes and that value's label, which
    /// may be empty.
    pub fn trace<'b>(
        &self,
        tokens: impl Iterator<Item = TraceToken<'b>>,
        steps: impl Iterator<Item = (ParseStep, [&'b str; 2])>,
    ) -> Trace {
        let (mut texts, mut rows) = (StringTable::default(), Vec::new());
        // Most steps have the same value as the step before, so remembering the last value saves a
        // lookup.
        let mut last = ([""; 2], texts.index(""));
        for (step, value) in steps {
            let rule = step.operation.rule().unwrap_or(GOAL_RULE);
            let pushed = match step.operation {
                ParserOperation::Shift(state) | ParserOperation::Reduce(_, state) => state.index(),
                ParserOperation::Insert(token) => self.column(token),
                _ => START.index(),
            };
            if value != last.0 {
                last = (value, texts.index(value.join(" ").trim_end()));
            }
            rows.extend([texts.index(step.operation.name()), rule.index(), pushed, last.1]);
        }
        let tokens = tokens
            .map(|it| Token(it.terminal.and_then(|it| self.of(it)), it.text.into(), it.place));
        Trace { tokens: tokens.collect(), rows, texts: texts.all }
    }
}
