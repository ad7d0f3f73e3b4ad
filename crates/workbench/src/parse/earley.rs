//! Earley's parser, which works for any grammar and finds every parse tree.
//!
//! If an LR table is given, each item also stores the state in which its rule began and the current
//! state, and only the actions of the table are allowed. The parser then finds only the trees that
//! precedence allows.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::grammar::derivation::{Derivation, Move};
use crate::grammar::terminal_set::TerminalSet;
use crate::grammar::{END, GOAL, GOAL_RULE, Item, Nonterminal, Symbol, Terminal};
use crate::limits::{LimitExceeded, StepBudget};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{Action, ActionCell, LrTable, START, StateId};

/// A position in the input, and the LR state at that position.
type ChartPoint = (usize, StateId);

struct EarleyItem {
    item: Item,
    origin: ChartPoint,
    here: ChartPoint,
    /// Each way to derive this item: the item with the dot one symbol earlier, and the tree of that
    /// symbol.
    ways: Vec<(usize, ForestPart)>,
}

#[derive(Clone, Copy)]
enum ForestPart {
    Token(Terminal),
    /// An index in `Chart::phrases`.
    Phrase(usize),
    Entry(usize),
}

/// What the chart knows about one position of the input.
#[derive(Clone, Default)]
struct Column {
    /// The items that are not yet processed.
    agenda: VecDeque<usize>,
    known: FxHashMap<(Item, ChartPoint), usize>,
    waiting: FxHashMap<(Nonterminal, StateId), Vec<usize>>,
    /// For each nonterminal that ends here and each point where it begins, its index in `phrases`.
    phrase_of: FxHashMap<(Nonterminal, ChartPoint), usize>,
}

struct Chart<'a, 'b> {
    analysis: &'a GrammarAnalysis<'a>,
    table: Option<&'a LrTable>,
    budget: &'a mut StepBudget<'b>,
    entries: Vec<EarleyItem>,
    columns: Vec<Column>,
    /// For each nonterminal and each part of the input that it derives, the complete items.
    phrases: Vec<Vec<usize>>,
}

/// Returns the first `most` trees of the input.
pub fn trees(
    analysis: &GrammarAnalysis,
    table: Option<&LrTable>,
    input: &[Terminal],
    most: usize,
    budget: &mut StepBudget,
) -> Result<Vec<Derivation>, LimitExceeded> {
    let mut chart = Chart::new(analysis, table, budget)?;
    let is_sentence = chart.read_all(input)? > input.len();
    match chart.whole().filter(|_| is_sentence) {
        Some(whole) => chart.unpack(whole, most),
        None => Ok(Vec::new()),
    }
}

/// Returns how many tokens of the input are the start of some sentence. The end of the input counts
/// as one more, if the input is a sentence.
pub fn tokens_read(
    analysis: &GrammarAnalysis,
    table: Option<&LrTable>,
    input: &[Terminal],
    budget: &mut StepBudget,
) -> Result<usize, LimitExceeded> {
    Chart::new(analysis, table, budget)?.read_all(input)
}

/// For an input that is no sentence, returns the position of the first token that no parse can read,
/// and the tokens that could be read there.
pub fn dead_end(
    analysis: &GrammarAnalysis,
    table: Option<&LrTable>,
    input: &[Terminal],
) -> Result<(usize, TerminalSet), LimitExceeded> {
    let (grammar, budget) = (analysis.grammar, &mut analysis.limits.budget("the parse"));
    let mut chart = Chart::new(analysis, table, budget)?;
    let position = chart.read_all(input)?;
    let mut expected = grammar.no_terminals();
    for token in grammar.alphabet().iter().filter(|&it| !grammar.terminals[it].is_error) {
        let before = chart.columns[position].clone();
        if chart.read(token)? {
            expected.insert(token);
        }
        chart.columns.splice(position.., [before]);
    }
    Ok((position, expected))
}

impl<'a, 'b> Chart<'a, 'b> {
    fn new(
        analysis: &'a GrammarAnalysis<'a>,
        table: Option<&'a LrTable>,
        budget: &'a mut StepBudget<'b>,
    ) -> Result<Self, LimitExceeded> {
        let (entries, columns, phrases) = (Vec::new(), vec![Column::default()], Vec::new());
        let mut chart = Chart { analysis, table, budget, entries, columns, phrases };
        chart.add(Item::new(GOAL_RULE, 0), (0, START), (0, START))?;
        Ok(chart)
    }

    /// Reads tokens until one does not fit, and returns their number. The chart is then as it was
    /// before that token.
    fn read_all(&mut self, input: &[Terminal]) -> Result<usize, LimitExceeded> {
        for (position, &token) in input.iter().chain([&END]).enumerate() {
            let before = self.columns[position].clone();
            if !self.read(token)? {
                self.columns.splice(position.., [before]);
                return Ok(position);
            }
        }
        Ok(input.len() + 1)
    }

    /// Processes the last column with this token as the lookahead. Returns whether the token fits.
    fn read(&mut self, token: Terminal) -> Result<bool, LimitExceeded> {
        let position = self.columns.len() - 1;
        self.columns.extend((token != END).then(Column::default));
        while let Some(entry) = self.columns[position].agenda.pop_front() {
            self.visit(entry, token)?;
        }
        Ok(if token == END {
            self.whole().is_some()
        } else {
            !self.columns[position + 1].agenda.is_empty()
        })
    }

    /// Returns the phrase of the start symbol that covers all the columns.
    fn whole(&self) -> Option<usize> {
        self.columns.last()?.phrase_of.get(&(self.analysis.grammar.start(), (0, START))).copied()
    }

    fn add(
        &mut self,
        item: Item,
        origin: ChartPoint,
        here: ChartPoint,
    ) -> Result<usize, LimitExceeded> {
        self.budget.spend(1)?;
        let Column { known, agenda, .. } = &mut self.columns[here.0];
        Ok(*known.entry((item, origin)).or_insert_with(|| {
            agenda.push_back(self.entries.len());
            self.entries.push(EarleyItem { item, origin, here, ways: Vec::new() });
            self.entries.len() - 1
        }))
    }

    /// Moves the dot of an item over a part that ends at `end`.
    fn advance(&mut self, entry: usize, part: ForestPart, end: usize) -> Result<(), LimitExceeded> {
        let EarleyItem { item, origin, here: (_, state), .. } = self.entries[entry];
        let symbol = self.analysis.grammar.next(item).expect("the entry waits for a symbol");
        if let Some(state) = self.table.map_or(Some(START), |table| table.step(state, symbol)) {
            let advanced = self.add(item.advanced(), origin, (end, state))?;
            self.entries[advanced].ways.push((entry, part));
        }
        Ok(())
    }

    fn visit(&mut self, entry: usize, token: Terminal) -> Result<(), LimitExceeded> {
        let GrammarAnalysis { grammar, sets, .. } = self.analysis;
        let EarleyItem { item, origin, here: here @ (position, state), .. } = self.entries[entry];
        match grammar.next(item) {
            // Scan.
            Some(Symbol::Terminal(wanted)) if wanted == token => {
                self.advance(
                    entry,
                    ForestPart::Token(token),
                    position + usize::from(token != END),
                )?;
            }
            Some(Symbol::Terminal(_)) => {}
            // Predict.
            Some(Symbol::Nonterminal(wanted)) => {
                let waiting = self.columns[position].waiting.entry((wanted, state)).or_default();
                waiting.push(entry);
                let rules = if waiting.len() == 1 { grammar.rules_of(wanted) } else { &[] };
                for &rule in rules {
                    let body = &grammar.rules[rule].body;
                    if sets.can_start(body, token) || sets.are_nullable(body) {
                        self.add(Item::new(rule, 0), here, here)?;
                    }
                }
                // The nonterminal may have derived ε here before this item was added.
                if let Some(&phrase) = self.columns[position].phrase_of.get(&(wanted, here)) {
                    self.advance(entry, ForestPart::Phrase(phrase), position)?;
                }
            }
            // Complete. The check of the lookahead stops right recursion from taking quadratic
            // time.
            None => {
                let head = grammar.head(item);
                let may_reduce = self.table.map_or(sets.follow[head].contains(token), |table| {
                    table.allows(ActionCell { state, token }, Action::Reduce(item.rule))
                });
                if head == GOAL || !may_reduce {
                    return Ok(());
                }
                let fresh = self.phrases.len();
                let phrase =
                    *self.columns[position].phrase_of.entry((head, origin)).or_insert(fresh);
                if phrase == fresh {
                    self.phrases.push(Vec::new());
                    for waiter in self.columns[origin.0].waiting[&(head, origin.1)].clone() {
                        self.advance(waiter, ForestPart::Phrase(phrase), position)?;
                    }
                }
                self.phrases[phrase].push(entry);
            }
        }
        Ok(())
    }

    /// Extracts trees from the parse forest.
    ///
    /// A tree is a sequence of choices. The first alternative of a choice never leads into a cycle.
    /// So a tree is identified by its *plan*: the choices at which it does not take the first
    /// alternative. Each new plan extends an earlier plan with one later choice. This produces each
    /// tree once, even if there are infinitely many.
    fn unpack(&mut self, whole: usize, most: usize) -> Result<Vec<Derivation>, LimitExceeded> {
        let mut plans: Vec<Vec<(usize, usize)>> = vec![Vec::new()];
        let mut trees = Vec::new();
        while let Some(plan) = plans.get(trees.len()).cloned() {
            let mut turns = 0..;
            let mut choose = |count: usize| {
                let turn = turns.next().unwrap_or_default();
                if plan.last().is_none_or(|last| last.0 < turn) {
                    let others = (1..count).take(most.saturating_sub(plans.len()));
                    plans.extend(others.map(|other| [&plan[..], &[(turn, other)]].concat()));
                }
                plan.iter().find(|departure| departure.0 == turn).map_or(0, |departure| departure.1)
            };
            let (mut moves, mut parts) = (Vec::new(), vec![ForestPart::Phrase(whole)]);
            while let Some(part) = parts.pop() {
                self.budget.spend(1)?;
                match part {
                    ForestPart::Token(token) => moves.push(Move::Leaf(token.into())),
                    ForestPart::Phrase(phrase) => {
                        let entry = self.phrases[phrase][choose(self.phrases[phrase].len())];
                        moves.push(Move::Reduce(self.entries[entry].item.rule));
                        parts.push(ForestPart::Entry(entry));
                    }
                    ForestPart::Entry(entry) => {
                        let ways = &self.entries[entry].ways;
                        if let Some(&(before, last)) = ways.get(choose(ways.len())) {
                            parts.extend([ForestPart::Entry(before), last]);
                        }
                    }
                }
            }
            moves.reverse();
            trees.push(Derivation { moves });
        }
        Ok(trees)
    }
}
