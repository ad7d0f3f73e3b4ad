//! An LR parser with a stack of values beside its stack of states (the dragon book, section 5.4.2).

use index_vec::IndexVec;

use crate::grammar::actions::Scheme;
use crate::grammar::derivation::Move;
use crate::grammar::{END, Grammar, Item, Nonterminal, RuleId, Terminal};
use crate::parse::ParserOperation;
use crate::tables::lr::{Action, ActionCell, LrTable, START, StateId};

pub struct Translator {
    pub table: LrTable,
    reductions: IndexVec<RuleId, Reduction>,
}

struct Reduction {
    head: Nonterminal,
    length: usize,
    /// If other rules were inlined into this rule, their actions run before its own action.
    steps: Vec<ReductionStep>,
}

#[derive(Clone, Copy)]
enum ReductionStep {
    /// Takes the value of the body's next symbol.
    Take,
    /// Runs the action of a scheme rule on the given number of most recent values.
    Run(RuleId, usize),
}

/// What the parser reads: a whole sentence, or one nonterminal from the middle of a sentence.
#[derive(Clone, Copy)]
pub struct Extent {
    pub first_state: StateId,
    /// The lookahead after the end of the input.
    pub end: Terminal,
    /// The state after the nonterminal. `None` for a whole sentence, which ends by accepting.
    last_state: Option<StateId>,
}

impl Extent {
    pub const WHOLE: Extent = Extent { first_state: START, end: END, last_state: None };
}

/// A syntax error in the input.
pub struct TranslationError {
    /// The index of the unexpected token, or the number of tokens if the input ended too early.
    pub at: usize,
    /// The terminals that would be valid there.
    pub expected: Vec<Terminal>,
    /// The parser's stack after the last token that it read.
    pub stack: Vec<StateId>,
}

impl Translator {
    /// `table` must be the table of `grammar`, and must have no conflicts.
    pub fn new(grammar: &Grammar, scheme: &Scheme, table: LrTable) -> Translator {
        let step = |step: &Move| match *step {
            Move::Leaf(_) => ReductionStep::Take,
            Move::Reduce(id) => ReductionStep::Run(id, scheme.rules[id].0.body.len()),
        };
        let reductions = grammar.rules.iter().map(|rule| {
            // `S' → S` has no tree, and is never reduced.
            let tree = scheme.trees.get(&(rule.head, rule.body.clone()));
            let steps = tree.iter().flat_map(|tree| &tree.moves).map(step).collect();
            Reduction { head: rule.head, length: rule.body.len(), steps }
        });
        Translator { table, reductions: reductions.collect() }
    }

    /// Finds the first state in which `part` must come next, and in which `end` may follow `part`.
    pub fn extent_of(&self, grammar: &Grammar, part: Nonterminal, end: Terminal) -> Option<Extent> {
        let automaton = &self.table.automaton;
        automaton.states.iter_enumerated().find_map(|(first_state, state)| {
            let last = automaton.goto(first_state, part)?;
            let needs_part = |&item: &Item| grammar.next(item) == Some(part.into());
            (state.kernel.iter().all(needs_part) && self.table.shifts(last).contains(end))
                .then_some(Extent { first_state, end, last_state: Some(last) })
        })
    }

    /// Returns the scheme rules whose actions run when the grammar's `rule` is reduced, in order.
    pub fn actions(&self, rule: RuleId) -> impl Iterator<Item = RuleId> {
        self.reductions[rule].steps.iter().filter_map(|step| match *step {
            ReductionStep::Run(rule, _) => Some(rule),
            ReductionStep::Take => None,
        })
    }

    /// Parses the input and returns its value. In `input`, `None` is a token that the grammar does
    /// not have.
    ///
    /// `leaf` returns the value of the token at an index. `act` computes the value of a scheme rule
    /// from the values of its body. `watch` is called with each move, and with the value that the
    /// move pushed.
    pub fn translate<V>(
        &self,
        extent: Extent,
        input: &[Option<Terminal>],
        leaf: impl Fn(usize) -> V,
        mut act: impl FnMut(RuleId, &mut [V]) -> V,
        mut watch: impl FnMut(ParserOperation, Option<&V>),
    ) -> Result<V, TranslationError> {
        let (mut states, mut values, mut operands) = (vec![extent.first_state], vec![], vec![]);
        for (at, &token) in input.iter().chain([&Some(END)]).enumerate() {
            let mut follow = |operation| {
                match operation {
                    ParserOperation::Shift(_) => values.push(leaf(at)),
                    ParserOperation::Reduce(rule, _) => {
                        self.reductions[rule].run(&mut values, &mut operands, &mut act);
                    }
                    _ => return watch(operation, None),
                }
                watch(operation, values.last());
            };
            if token.is_none() {
                follow(ParserOperation::Reject);
            }
            if !token.is_some_and(|token| self.read(extent, &mut states, token, follow)) {
                return Err(self.error_after(extent, &input[..at]));
            }
        }
        Ok(values.pop().expect("the value of what was read is left"))
    }

    /// Reduces until `token` is shifted or ends the extent. Returns `false` on a syntax error.
    fn read(
        &self,
        extent: Extent,
        states: &mut Vec<StateId>,
        token: Terminal,
        mut follow: impl FnMut(ParserOperation),
    ) -> bool {
        let lookahead = if token == END { extent.end } else { token };
        loop {
            let state = states[states.len() - 1];
            if token == END && states.len() == 2 && extent.last_state == Some(state) {
                return true;
            }
            match self.table.actions(ActionCell { state, token: lookahead }).next() {
                Some(Action::Reduce(rule)) if self.reductions[rule].length < states.len() => {
                    let reduction = &self.reductions[rule];
                    states.truncate(states.len() - reduction.length);
                    let target =
                        self.table.automaton.goto(states[states.len() - 1], reduction.head);
                    let target = target.expect("the uncovered state predicted the rule");
                    states.push(target);
                    follow(ParserOperation::Reduce(rule, target));
                }
                Some(Action::Shift(target)) if token != END && self.is_inside(target, states) => {
                    states.push(target);
                    follow(ParserOperation::Shift(target));
                    return true;
                }
                Some(Action::Accept) => {
                    follow(ParserOperation::Accept);
                    return true;
                }
                // The table has a move, but the move belongs to a rule outside the extent.
                Some(_) => return false,
                None => {
                    follow(ParserOperation::Reject);
                    return false;
                }
            }
        }
    }

    /// Whether a shift to `target` continues a rule that began on this stack.
    fn is_inside(&self, target: StateId, states: &[StateId]) -> bool {
        let kernel = &self.table.automaton.states[target].kernel;
        states[0] == START || kernel.iter().any(|item| item.dot as usize <= states.len())
    }

    /// Finds the terminals that may follow `before`. An LALR parser may reduce on a token that it
    /// then cannot shift, so the row of the table is not exact. So each terminal is tried, starting
    /// from the stack after the last shift.
    fn error_after(&self, extent: Extent, before: &[Option<Terminal>]) -> TranslationError {
        let mut states = vec![extent.first_state];
        for &token in before.iter().flatten() {
            self.read(extent, &mut states, token, |_| {});
        }
        let mut row = self.table.expected(states[states.len() - 1]);
        row.insert(END);
        let expected = row
            .iter()
            .filter(|&token| self.read(extent, &mut states.clone(), token, |_| {}))
            .collect();
        TranslationError { at: before.len(), expected, stack: states }
    }
}

impl Reduction {
    /// Replaces the values of the body with the value of the head. `operands` is a reusable buffer.
    fn run<V>(
        &self,
        values: &mut Vec<V>,
        operands: &mut Vec<V>,
        act: &mut impl FnMut(RuleId, &mut [V]) -> V,
    ) {
        let mut body = values.drain(values.len() - self.length..);
        for &step in &self.steps {
            let ReductionStep::Run(rule, count) = step else {
                operands.extend(body.next());
                continue;
            };
            let first = operands.len() - count;
            let value = act(rule, &mut operands[first..]);
            operands.truncate(first);
            operands.push(value);
        }
        drop(body);
        values.append(operands);
    }
}
