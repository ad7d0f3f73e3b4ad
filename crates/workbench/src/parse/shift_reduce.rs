//! The LR shift-reduce parser (the dragon book, algorithm 4.44).

use super::trial::Trial;
use super::{ParseRecord, ParseStep, ParserOperation, SyntaxError};
use crate::grammar::derivation::{Derivation, Move};
use crate::grammar::{END, Grammar, RuleId, Terminal};
use crate::limits::{LimitExceeded, StepBudget};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{Action, ActionCell, LrTable, START, StateId};

/// Parses the input. If a `guide` is given, the parser takes the actions that build that tree.
pub fn run(
    analysis: &GrammarAnalysis,
    table: &LrTable,
    input: &[Terminal],
    guide: Option<&Derivation>,
    budget: &mut StepBudget,
) -> Result<ParseRecord, LimitExceeded> {
    let mut parser = ShiftReduceParser::new(analysis.grammar, table, input);
    parser.record.was_guided = guide.is_some();
    loop {
        budget.spend(1)?;
        let action = match guide.and_then(|guide| guide.moves.get(parser.tree.moves.len())) {
            Some(&Move::Reduce(rule)) => Some(Action::Reduce(rule)),
            _ => table.actions(parser.cell()).next(),
        };
        match action {
            Some(action) => parser.take(action),
            None => _ = parser.report_error(),
        }
        if action.is_none() || parser.has_stopped {
            return Ok(parser.record);
        }
    }
}

pub struct ShiftReduceParser<'a> {
    pub grammar: &'a Grammar,
    pub table: &'a LrTable,
    pub input: &'a [Terminal],
    pub position: usize,
    pub stack: Vec<StateId>,
    pub record: ParseRecord,
    /// Whether the parser has accepted, or has found that it is in an endless loop.
    pub has_stopped: bool,
    /// A token that recovery has put before the input.
    inserted: Option<Terminal>,
    /// The trees of the symbols on the stack, one after another.
    tree: Derivation,
    /// For each symbol on the stack, the numbers of moves and of leaves before its tree.
    starts: Vec<(usize, usize)>,
    /// The states that reductions have popped since the last shift, from the top down, and the
    /// number of states that are left from that time.
    popped: Vec<StateId>,
    intact: usize,
    pushes: Pushes,
}

impl<'a> ShiftReduceParser<'a> {
    pub fn new(grammar: &'a Grammar, table: &'a LrTable, input: &'a [Terminal]) -> Self {
        let (position, record, has_stopped, inserted, tree, starts, popped, pushes) =
            Default::default();
        let (stack, intact) = (vec![START], 1);
        ShiftReduceParser {
            grammar,
            table,
            input,
            position,
            stack,
            record,
            has_stopped,
            inserted,
            tree,
            starts,
            popped,
            intact,
            pushes,
        }
    }

    /// The next token of the input itself.
    pub fn next_token(&self) -> Terminal {
        self.input.get(self.position).copied().unwrap_or(END)
    }

    pub fn cell(&self) -> ActionCell {
        let token = self.inserted.unwrap_or(self.next_token());
        ActionCell { state: self.stack[self.stack.len() - 1], token }
    }

    pub fn trial(&self) -> Trial<'_> {
        Trial { grammar: self.grammar, table: self.table, base: &self.stack }
    }

    pub fn take(&mut self, action: Action) {
        let cell = self.cell();
        let (is_choice, is_default) =
            (self.table.action_count(cell) > 1, !self.table.allows(cell, action));
        let operation = match action {
            Action::Shift(target) => self.shift(target),
            Action::Reduce(rule) => self.reduce(rule),
            Action::Accept => {
                self.record.final_tree = Some(std::mem::take(&mut self.tree));
                self.has_stopped = true;
                ParserOperation::Accept
            }
        };
        self.record.steps.push(ParseStep { operation, is_choice, is_default });
        if let ParserOperation::Shift(top) | ParserOperation::Reduce(_, top) = operation
            && (action.rule().is_some() || cell.token == END)
            && !self.record.was_guided
            && self.pushes.repeats(&self.stack[..self.stack.len() - 1], top)
        {
            self.report_error().is_endless = true;
            self.has_stopped = true;
        }
    }

    fn shift(&mut self, target: StateId) -> ParserOperation {
        let token = self.cell().token;
        self.starts.push((self.tree.moves.len(), self.record.leaves.len()));
        self.tree.moves.push(Move::Leaf(token.into()));
        let is_from_input = self.inserted.take().is_none() && token != END;
        self.record.leaves.push(is_from_input.then_some(self.position));
        self.position += usize::from(is_from_input);
        self.stack.push(target);
        if token != END {
            self.forget_reductions();
        }
        ParserOperation::Shift(target)
    }

    fn reduce(&mut self, id: RuleId) -> ParserOperation {
        let rule = &self.grammar.rules[id];
        let height = self.stack.len() - rule.body.len();
        self.popped.extend(self.stack[height.min(self.intact)..self.intact].iter().rev());
        self.intact = self.intact.min(height);
        self.stack.truncate(height);
        // The new tree starts where the tree of its first child does.
        self.starts.resize(height, (self.tree.moves.len(), self.record.leaves.len()));
        let target = self.table.automaton.goto(self.stack[height - 1], rule.head);
        let target = target.expect("the uncovered state predicted the rule");
        self.stack.push(target);
        self.tree.moves.push(Move::Reduce(id));
        ParserOperation::Reduce(id, target)
    }

    fn forget_reductions(&mut self) {
        self.intact = self.stack.len();
        self.popped.clear();
        self.pushes.0.clear();
    }

    /// Records an error at the next token. The reductions on that token may have been wrong, so the
    /// expected tokens are those of the stack before them.
    pub fn report_error(&mut self) -> &mut SyntaxError {
        let before = self.stack[..self.intact].iter().chain(self.popped.iter().rev());
        let expected =
            Trial { base: &before.copied().collect::<Vec<_>>(), ..self.trial() }.expected();
        self.record.add_error(self.position, Some(self.cell().state), expected)
    }

    // The moves of error recovery.

    pub fn pop(&mut self) {
        let (moves, leaves) = self.starts.pop().expect("the start state is never popped");
        self.stack.pop();
        self.tree.moves.truncate(moves);
        self.record.leaves.truncate(leaves);
        self.record.steps.push(ParserOperation::Pop.into());
        self.forget_reductions();
    }

    pub fn discard(&mut self) {
        self.position += 1;
        self.record.steps.push(ParserOperation::Discard.into());
        self.forget_reductions();
    }

    pub fn insert(&mut self, token: Terminal) {
        self.inserted = Some(token);
        self.record.steps.push(ParserOperation::Insert(token).into());
        self.forget_reductions();
    }
}

/// The states that were pushed since the last token was read, each with its position in the stack.
#[derive(Default)]
struct Pushes(Vec<(usize, StateId)>);

impl Pushes {
    /// Whether pushing `state` repeats an earlier configuration. The parser would then loop forever
    /// without reading a token.
    fn repeats(&mut self, stack: &[StateId], state: StateId) -> bool {
        self.0.truncate(self.0.partition_point(|&(place, _)| place <= stack.len()));
        let is_intact = |place: usize| stack.get(place).is_none_or(|&still| still == state);
        let repeats = self.0.iter().any(|&(place, pushed)| pushed == state && is_intact(place));
        self.0.push((stack.len(), state));
        repeats
    }
}
