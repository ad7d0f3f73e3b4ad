//! A parse table as plain cells, and a parser that follows it. The table may be a student's, so
//! nothing about it is assumed.

use std::collections::BTreeSet;

use ublc_workbench::grammar::{END, Grammar, RuleId, Symbol, Terminal};
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::marking::lines::ParserMove;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::lr::{Action, ActionCell};
use ublc_workbench::tables::method::Method;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    /// A shift or a GOTO, with its row.
    Go(usize),
    Accept,
    /// A reduction or a prediction.
    Apply(RuleId),
}

pub type Cell = BTreeSet<Entry>;

#[derive(Clone, PartialEq)]
pub struct ParseTable {
    /// The row in which an LR parser starts. `None` for LL(1), whose rows are the nonterminals.
    pub start: Option<usize>,
    pub columns: Vec<Symbol>,
    pub rows: Vec<Vec<Cell>>,
}

/// A parser between two moves.
#[derive(Clone)]
pub struct Configuration {
    states: Vec<usize>,
    /// The stack of an LL(1) parser.
    symbols: Vec<Symbol>,
    pub position: usize,
}

/// A move, and where it leads. The last move of a parse leads nowhere.
pub type Step = (ParserMove, Option<Configuration>);

impl ParseTable {
    /// The columns are in the order of the workbench's tables.
    pub fn blank(grammar: &Grammar, start: Option<usize>, rows: usize) -> ParseTable {
        let gotos = grammar.heads().filter(|_| start.is_some()).map(Symbol::from);
        let columns: Vec<Symbol> =
            grammar.alphabet().iter().map(Symbol::from).chain(gotos).collect();
        ParseTable { start, rows: vec![vec![Cell::new(); columns.len()]; rows], columns }
    }

    /// Makes a table from a function of a row and a column.
    pub fn filled(mut self, cell: impl Fn(usize, Symbol) -> Cell) -> ParseTable {
        for (row, cells) in self.rows.iter_mut().enumerate() {
            *cells = self.columns.iter().map(|&column| cell(row, column)).collect();
        }
        self
    }

    pub fn right(analysis: &GrammarAnalysis, method: Method) -> Result<ParseTable, LimitExceeded> {
        let grammar = analysis.grammar;
        let Some(table) = analysis.table_if_lr(method)? else {
            let heads: Vec<_> = grammar.heads().collect();
            return Ok(ParseTable::blank(grammar, None, heads.len()).filled(|row, column| {
                let rules =
                    column.terminal().map(|it| analysis.ll_table().cell(grammar, heads[row], it));
                rules.into_iter().flatten().map(Entry::Apply).collect()
            }));
        };
        let entry = |action| match action {
            Action::Shift(target) => Entry::Go(target.index()),
            Action::Accept => Entry::Accept,
            Action::Reduce(rule) => Entry::Apply(rule),
        };
        Ok(ParseTable::blank(grammar, Some(0), table.state_count()).filled(|row, column| {
            match column {
                Symbol::Terminal(token) => {
                    table.actions(ActionCell { state: row.into(), token }).map(entry).collect()
                }
                _ => table
                    .automaton
                    .goto(row.into(), column)
                    .map(|it| Entry::Go(it.index()))
                    .into_iter()
                    .collect(),
            }
        }))
    }

    pub fn has_conflict(&self) -> bool {
        self.rows.iter().flatten().any(|cell| cell.len() > 1)
    }

    pub fn used_cells(&self) -> usize {
        self.rows.iter().flatten().filter(|cell| !cell.is_empty()).count()
    }

    /// An entry as a table shows it.
    pub fn spell(&self, grammar: &Grammar, column: usize, entry: Entry) -> String {
        match entry {
            Entry::Go(row) if self.columns[column].terminal().is_some() => format!("s{row}"),
            Entry::Go(row) => row.to_string(),
            Entry::Accept => "acc".into(),
            Entry::Apply(rule) if self.start.is_some() => format!("r{}", rule.index()),
            Entry::Apply(rule) => grammar.spell_rule(rule),
        }
    }

    fn entries(&self, row: usize, symbol: Symbol) -> impl Iterator<Item = Entry> {
        let column = self.columns.iter().position(|&it| it == symbol);
        self.rows.get(row).zip(column).into_iter().flat_map(|(row, column)| &row[column]).copied()
    }

    pub fn first_configuration(&self, grammar: &Grammar) -> Configuration {
        let (states, symbols) = (self.start.into_iter().collect(), vec![grammar.start().into()]);
        Configuration { states, symbols, position: 0 }
    }

    /// Every move that the table allows. There is always at least one.
    pub fn steps(&self, grammar: &Grammar, from: &Configuration, input: &[Terminal]) -> Vec<Step> {
        let token = input.get(from.position).copied().unwrap_or(END);
        let read = |mut next: Configuration| {
            next.position += usize::from(token != END);
            (ParserMove::Read(Some(token)), Some(next))
        };
        let (mut steps, mut next) = (Vec::new(), from.clone());
        if self.start.is_some() {
            for entry in
                from.states.last().into_iter().flat_map(|&top| self.entries(top, token.into()))
            {
                let mut next = from.clone();
                steps.push(match entry {
                    Entry::Accept => (ParserMove::Accept, None),
                    Entry::Go(target) => {
                        next.states.push(target);
                        read(next)
                    }
                    Entry::Apply(id) => {
                        let rule = &grammar.rules[id];
                        next.states.truncate(next.states.len().saturating_sub(rule.body.len()));
                        // With no GOTO the stack is lost, and the next move is an error.
                        match next
                            .states
                            .last()
                            .and_then(|&top| self.entries(top, rule.head.into()).next())
                        {
                            Some(Entry::Go(target)) => next.states.push(target),
                            _ => next.states.clear(),
                        }
                        (ParserMove::Apply(id), Some(next))
                    }
                });
            }
        } else {
            match next.symbols.pop() {
                None => steps.extend((token == END).then_some((ParserMove::Accept, None))),
                Some(Symbol::Terminal(top)) => steps.extend((top == token).then(|| read(next))),
                Some(Symbol::Nonterminal(top)) => {
                    let row = grammar.heads().take_while(|&head| head != top).count();
                    for entry in self.entries(row, token.into()) {
                        let (Entry::Apply(rule), mut next) = (entry, next.clone()) else {
                            continue;
                        };
                        next.symbols.extend(grammar.rules[rule].body.iter().rev());
                        steps.push((ParserMove::Apply(rule), Some(next)));
                    }
                }
            }
        }
        steps.extend(steps.is_empty().then_some((ParserMove::Error, None)));
        steps
    }

    /// The moves of each parse that the conflicts allow, the shortest first, and whether those are all.
    pub fn runs(&self, grammar: &Grammar, input: &[Terminal]) -> (Vec<Vec<ParserMove>>, bool) {
        /// A wrong table can loop, and the choices at conflicts multiply.
        const STEPS_PER_TOKEN: usize = 100;
        // Each move has the index of the move before it, so that no list is copied.
        let (mut moves, mut runs) = (Vec::<(ParserMove, Option<usize>)>::new(), Vec::new());
        let mut queue =
            std::collections::VecDeque::from([(self.first_configuration(grammar), None)]);
        while let Some((from, before)) =
            queue.pop_front_if(|_| moves.len() < STEPS_PER_TOKEN * (input.len() + 1))
        {
            for (step, next) in self.steps(grammar, &from, input) {
                let last = Some(moves.len());
                moves.push((step, before));
                match next {
                    Some(next) => queue.push_back((next, last)),
                    None => {
                        let indices = std::iter::successors(last, |&it| moves[it].1);
                        runs.push_mut(indices.map(|it| moves[it].0).collect::<Vec<_>>()).reverse();
                    }
                }
            }
        }
        (runs, queue.is_empty())
    }
}

pub fn is_accepting(run: &[ParserMove]) -> bool {
    run.last() == Some(&ParserMove::Accept)
}

/// `shift id`, `reduce E → T`, `predict E → T E'` or `match id`.
pub fn spell_move(grammar: &Grammar, is_lr: bool, step: ParserMove) -> String {
    let [read, apply] = if is_lr { ["shift", "reduce"] } else { ["match", "predict"] };
    match step {
        ParserMove::Read(None) => read.into(),
        ParserMove::Read(Some(token)) => format!("{read} {}", grammar.name(token)),
        ParserMove::Apply(rule) => format!("{apply} {}", grammar.spell_rule(rule)),
        ParserMove::Accept => "accept".into(),
        ParserMove::Error => "error".into(),
    }
}
