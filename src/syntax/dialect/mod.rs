//! A dialect: a changed `ubl.lalrpop` that is read at run time, for `--grammar`.
//!
//! The workbench reads the file and builds its LALR(1) table. Then [`terminals`] says how each
//! terminal is lexed, [`code`] finds the builder's method for each call, and [`check`] proves that
//! whatever is parsed, the actions build a tree that the later stages can take.

mod advice;
mod check;
mod code;
mod expected;
mod terminals;
mod values;

#[cfg(test)]
pub(super) mod tests;

use index_vec::IndexVec;

use super::ast::NodeId;
use super::builder::{Builder, Tree, Value};
use super::errors::{self, Problems};
use super::token::Token;
use crate::source::{Diagnostic, FileId, Sources, Span, has_errors};
use crate::workbench::analysis::Analysis;
use crate::workbench::faults::reduce;
use crate::workbench::grammar::{Grammar, RuleId};
use crate::workbench::limits::Limits;
use crate::workbench::read::{read, too_large};
use crate::workbench::scheme::{Stuck, Translator};
use code::Code;
use expected::Phrases;
use terminals::Terminals;

pub struct Dialect {
    translator: Translator,
    codes: IndexVec<RuleId, Code>,
    terminals: Terminals,
    phrases: Phrases,
}

/// Why a file gives no dialect.
pub enum Unfit {
    /// The diagnostics say why.
    Faulty,
    /// This grammar is not LALR(1). There may be diagnostics besides.
    Conflicts(Box<Grammar>),
}

impl Dialect {
    pub fn read(
        sources: &Sources,
        file: FileId,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Dialect, Unfit> {
        let (grammar, messages) = read(sources, file, None, &Limits::USUAL);
        diagnostics.extend(messages);
        let grammar = grammar.ok_or(Unfit::Faulty)?;
        let result = Dialect::new(&grammar, sources, Span::new(file, 0..0), diagnostics);
        // Each use of a macro has a copy of its actions, and one mistake can spoil many calls.
        diagnostics.sort_by_key(|it| (it.primary.span, !it.is_error()));
        diagnostics.dedup_by_key(|it| it.primary.span);
        result
    }

    fn new(
        written: &Grammar,
        sources: &Sources,
        top: Span,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Dialect, Unfit> {
        let mut refuse = |error| {
            diagnostics.push(error);
            Unfit::Faulty
        };
        let scheme = written.declarations.scheme.as_ref().ok_or_else(|| refuse(no_actions(top)))?;
        let reduced = reduce(written).map_err(|error| refuse(*error))?;
        let analysis = Analysis::new(&reduced.grammar, Limits::USUAL);
        let table = analysis.lalr_table().map_err(|it| refuse(too_large(top, &it)))?;
        diagnostics.extend(reduced.warnings());

        let terminals = Terminals::new(&reduced.grammar, diagnostics);
        let codes = code::resolve(scheme, sources, diagnostics);
        let values = values::infer(&reduced.grammar, scheme, &codes, &terminals);
        check::check(&values, sources, diagnostics);
        if !table.conflicts.is_empty() {
            return Err(Unfit::Conflicts(reduced.grammar.clone().into()));
        } else if has_errors(diagnostics) {
            return Err(Unfit::Faulty);
        }
        let phrases = Phrases::new(&analysis, &values);
        let translator = Translator::new(&reduced.grammar, scheme, table);
        Ok(Dialect { translator, codes, terminals, phrases })
    }

    /// The token of this dialect that starts where UBL's lexer found one.
    pub(super) fn respell(&self, token: Token, text: &str) -> Token {
        self.terminals.respell(token, text)
    }

    fn translate(&self, builder: &Builder, tokens: &[Token], text: &str) -> Result<NodeId, Stuck> {
        let input: Vec<_> = tokens.iter().map(|&token| self.terminals.of(token, text)).collect();
        let leaf = |index| Value::Token(tokens[index]);
        let act = |rule: RuleId, values: &mut [_]| self.codes[rule].run(builder, values);
        Ok(Tree::from(self.translator.translate(&input, leaf, act)?).into_root())
    }

    /// The root, unless there is an error, which it reports.
    pub(super) fn parse(
        &self,
        builder: &Builder,
        tokens: &[Token],
        problems: &mut Problems,
    ) -> Option<NodeId> {
        let Dialect { terminals, phrases, .. } = self;
        let stuck = match self.translate(builder, tokens, problems.text) {
            Ok(root) => return (!problems.text_is_lost()).then_some(root),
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

fn no_actions(span: Span) -> Diagnostic {
    Diagnostic::error("no-actions", span, "`--grammar` needs LALRPOP's notation, with its actions")
        .help("start from a copy of UBL's: `ublc grammar print ubl > my.lalrpop`")
}
