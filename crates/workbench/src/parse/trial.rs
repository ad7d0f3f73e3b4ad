//! Tries tokens on an LR parser's stack, and leaves that stack as it is.

use smallvec::SmallVec;

use crate::grammar::terminal_set::TerminalSet;
use crate::grammar::{END, Grammar, Terminal};
use crate::tables::lr::{Action, ActionCell, LrTable, StateId};

/// A stack that shares its lower part with the parser's own.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TrialStack {
    shared: usize,
    own: SmallVec<[StateId; 6]>,
}

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub grammar: &'a Grammar,
    pub table: &'a LrTable,
    /// The parser's stack.
    pub base: &'a [StateId],
}

impl Trial<'_> {
    pub fn stack(&self) -> TrialStack {
        TrialStack { shared: self.base.len(), own: SmallVec::new() }
    }

    /// Returns the lowest `height` states of the parser's stack, with one more state on top.
    pub fn stack_with(&self, height: usize, top: StateId) -> TrialStack {
        TrialStack { shared: height, own: [top].into_iter().collect() }
    }

    pub fn top(&self, stack: &TrialStack) -> StateId {
        stack.own.last().copied().unwrap_or_else(|| self.base[stack.shared - 1])
    }

    pub fn states(&self, stack: &TrialStack) -> Vec<StateId> {
        [&self.base[..stack.shared], &stack.own].concat()
    }

    /// Reduces until the token is shifted or accepted. Returns `None` at an error.
    pub fn read(&self, mut stack: TrialStack, token: Terminal) -> Option<TrialStack> {
        /// A grammar with a cycle can reduce for ever. Any other stops long before it has made this
        /// many reductions for each nonterminal and each state on the stack.
        const MOST_REDUCTIONS: usize = 4;
        let height = stack.shared + stack.own.len();
        for _ in 0..(height + 1) * self.grammar.nonterminals.len() * MOST_REDUCTIONS {
            match self.table.actions(ActionCell { state: self.top(&stack), token }).next()? {
                Action::Accept => return Some(stack),
                Action::Shift(target) => {
                    stack.own.push(target);
                    // A rule may contain the end marker, which stays in the input.
                    if token != END {
                        return Some(stack);
                    }
                }
                Action::Reduce(rule) => {
                    let rule = &self.grammar.rules[rule];
                    stack.shared -= rule.body.len().saturating_sub(stack.own.len());
                    stack.own.truncate(stack.own.len().saturating_sub(rule.body.len()));
                    stack.own.push(self.table.automaton.goto(self.top(&stack), rule.head)?);
                }
            }
        }
        None
    }

    /// Returns the tokens that can come next. The row of the table may have more, because an LALR(1)
    /// parser can reduce on a token that it then cannot shift.
    pub fn expected(&self) -> TerminalSet {
        let mut tokens = self.grammar.no_terminals();
        let row = self.table.expected(self.top(&self.stack()));
        let typed = row.iter().filter(|&it| !self.grammar.terminals[it].is_error);
        typed.filter(|&it| self.read(self.stack(), it).is_some()).for_each(|it| tokens.insert(it));
        tokens
    }
}
