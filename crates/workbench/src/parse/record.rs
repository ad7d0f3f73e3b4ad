//! The record of a parse: its steps, its syntax errors and its tree.

use super::recovery::{RecoveryStrategy, Repair};
use crate::grammar::derivation::Derivation;
use crate::grammar::terminal_set::TerminalSet;
use crate::grammar::{RuleId, Terminal};
use crate::tables::lr::StateId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParserOperation {
    /// The two moves of an LR parser. Each has the state that it pushes.
    Shift(StateId),
    Reduce(RuleId, StateId),
    /// The two moves of a predictive parser.
    Predict(RuleId),
    Match,
    Accept,
    Reject,
    /// The three moves of error recovery. They remove the top of the stack, skip a token of the
    /// input, and put a token before the input.
    Pop,
    Discard,
    Insert(Terminal),
}

impl ParserOperation {
    /// Returns the name that a trace shows.
    pub fn name(self) -> &'static str {
        match self {
            ParserOperation::Shift(_) => "shift",
            ParserOperation::Reduce(..) => "reduce",
            ParserOperation::Predict(_) => "predict",
            ParserOperation::Match => "match",
            ParserOperation::Accept => "accept",
            ParserOperation::Reject => "error",
            ParserOperation::Pop => "pop",
            ParserOperation::Discard => "discard",
            ParserOperation::Insert(_) => "insert",
        }
    }

    pub fn rule(self) -> Option<RuleId> {
        match self {
            ParserOperation::Reduce(rule, _) | ParserOperation::Predict(rule) => Some(rule),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ParseStep {
    pub operation: ParserOperation,
    /// Whether the cell held other actions too.
    pub is_choice: bool,
    /// Whether the cell was empty, and the parser made the state's default reduction.
    pub is_default: bool,
}

impl From<ParserOperation> for ParseStep {
    fn from(operation: ParserOperation) -> ParseStep {
        ParseStep { operation, is_choice: false, is_default: false }
    }
}

pub struct SyntaxError {
    /// The index of the unexpected token.
    pub position: usize,
    /// The index of the step that found the error.
    pub step: usize,
    /// `None` for LL(1), and if the steps stop at an earlier token than other choices would.
    pub state: Option<StateId>,
    /// The tokens that could follow the input so far.
    pub expected: TerminalSet,
    /// Whether the parser stopped because its choices formed an endless loop.
    pub is_endless: bool,
    /// The cheapest repairs, if the parser looked for any. It made the first.
    pub repairs: Vec<Vec<Repair>>,
}

/// A part of the input that no token matches.
pub struct SkippedText {
    /// The index of the next token.
    pub position: usize,
    pub text: String,
}

#[derive(Default)]
pub struct ParseRecord {
    pub steps: Vec<ParseStep>,
    pub errors: Vec<SyntaxError>,
    /// The scanner's errors, which the parser never sees.
    pub skipped: Vec<SkippedText>,
    /// The tree, if the parser reached the end of the input. After an error it lacks what recovery
    /// dropped, and a nonterminal may be a leaf.
    pub final_tree: Option<Derivation>,
    /// For each terminal in the tree, its index in the input. `None` if recovery supplied it.
    pub leaves: Vec<Option<usize>>,
    /// Whether the parser followed a tree from Earley's parser, because the first actions failed.
    pub was_guided: bool,
    /// `None` if the parser was to stop at the first error.
    pub strategy: Option<RecoveryStrategy>,
}

impl ParseRecord {
    /// Returns the tree if the input was accepted with no error.
    pub fn tree(&self) -> Option<&Derivation> {
        self.final_tree.as_ref().filter(|_| self.error_count() == 0)
    }

    pub fn error_count(&self) -> usize {
        self.errors.len() + self.skipped.len()
    }

    pub fn made_choices(&self) -> bool {
        self.steps.iter().any(|step| step.is_choice)
    }

    /// Records the step that finds an error, and the error.
    pub(super) fn add_error(
        &mut self,
        position: usize,
        state: Option<StateId>,
        expected: TerminalSet,
    ) -> &mut SyntaxError {
        let (step, is_endless, repairs) = (self.steps.len(), false, Vec::new());
        self.steps.push(ParserOperation::Reject.into());
        self.errors.push_mut(SyntaxError { position, step, state, expected, is_endless, repairs })
    }
}
