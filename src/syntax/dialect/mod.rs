//! A dialect: a changed `ubl.lalrpop` that is read at run time, for `--grammar`.
//!
//! The workbench reads the file and builds its LALR(1) table. Then [`terminals`] says how each
//! terminal is lexed, [`code`] finds the builder's method for each call, and [`check`] proves that
//! whatever is parsed, the actions build a tree that the later stages can take.

mod check;
mod code;
mod expected;
mod terminals;
mod values;

#[cfg(test)]
mod tests;

use index_vec::IndexVec;

use super::ast::NodeId;
use super::builder::{Builder, Tree, Value};
use super::errors::{self, Problems};
use super::token::Token;
use crate::source::{Diagnostic, Sources};
use crate::workbench::analysis::Analysis;
use crate::workbench::grammar::{Grammar, RuleId};
use crate::workbench::lr::Table;
use crate::workbench::scheme::{Scheme, Translator};
use code::Code;
use expected::Phrases;
use terminals::Terminals;

/// A grammar's actions and terminals, once they are known to be sound.
pub struct Actions {
    codes: IndexVec<RuleId, Code>,
    terminals: Terminals,
    phrases: Phrases,
}

impl Actions {
    /// `scheme` is that of the analysis's grammar.
    pub fn new(
        analysis: &Analysis,
        scheme: &Scheme,
        sources: &Sources,
    ) -> Result<Actions, Vec<Diagnostic>> {
        let (grammar, mut errors) = (analysis.grammar, Vec::new());
        let terminals = Terminals::new(grammar, &mut errors);
        let codes = code::resolve(scheme, sources, &mut errors);
        let values = values::infer(grammar, scheme, &codes, &terminals);
        check::check(&values, sources, &mut errors);
        if errors.is_empty() {
            let phrases = Phrases::new(analysis, &values);
            return Ok(Actions { codes, terminals, phrases });
        }
        // Each use of a macro has a copy of its actions, and one mistake can spoil many calls.
        errors.sort_by_key(|error| error.primary.span);
        errors.dedup_by_key(|error| error.primary.span);
        Err(errors)
    }
}

pub struct Dialect {
    translator: Translator,
    actions: Actions,
}

impl Dialect {
    /// `table` must have no conflict.
    pub fn new(grammar: &Grammar, scheme: &Scheme, table: Table, actions: Actions) -> Dialect {
        Dialect { translator: Translator::new(grammar, scheme, table), actions }
    }

    /// The token of this dialect that starts where UBL's lexer found one.
    pub(super) fn respell(&self, token: Token, text: &str) -> Token {
        self.actions.terminals.respell(token, text)
    }

    /// The root, unless there is an error, which it reports.
    pub(super) fn parse(
        &self,
        builder: &Builder,
        tokens: &[Token],
        problems: &mut Problems,
    ) -> Option<NodeId> {
        let Actions { codes, terminals, phrases } = &self.actions;
        let input: Vec<_> =
            tokens.iter().map(|&token| terminals.of(token, problems.text)).collect();
        let leaf = |index| Value::Token(tokens[index]);
        let stuck = match self
            .translator
            .translate(&input, leaf, |rule, values| codes[rule].run(builder, values))
        {
            Ok(root) => return (!problems.text_is_lost()).then(|| Tree::from(root).into_root()),
            Err(stuck) => stuck,
        };
        // UBL's advice may name any of UBL's tokens.
        let also_expects = |name: &str| {
            terminals.has_all_of_ubl()
                && stuck.expected.iter().any(|&it| terminals.name(it) == name)
        };
        let plain = phrases.message(&stuck, tokens, terminals, problems);
        errors::stop(tokens, stuck.at, also_expects, plain, problems);
        None
    }
}
