//! A dialect: a changed `ubl.lalrpop` that is read at run time, for `--grammar`.
//!
//! The workbench reads the file and builds its LALR(1) table. Then [`terminals`] decides how each
//! terminal is scanned, and [`code`] finds the builder's method for each call. [`inference`] and
//! [`check`] prove that, for every input, the actions build a tree that the later stages accept.
//! [`recovery`] goes on after a syntax error.

mod check;
mod code;
mod expected;
mod fixes;
mod inference;
mod input;
mod recovery;
mod terminals;
mod trace;

#[cfg(test)]
pub mod tests;

use std::ops::Range;

use index_vec::IndexVec;
use ublc_source::{Diagnostic, FileId, Sources, Span, has_errors};
use ublc_workbench::grammar::{Grammar, Nonterminal, RuleId, Terminal};
use ublc_workbench::limits::Limits;
use ublc_workbench::parse::ParserOperation;
use ublc_workbench::read::ReadOptions;
use ublc_workbench::read::{read, too_large};
use ublc_workbench::scheme::{Extent, TranslationError, Translator};
use ublc_workbench::sets::GrammarSets;
use ublc_workbench::sets::useless::reduce;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::lr::LrTable;

use crate::syntax::ast::NodeId;
use crate::syntax::builder::signature::Sort;
use crate::syntax::builder::{ActionValue, Builder, Tree};
use crate::syntax::errors::SyntaxErrors;
use crate::syntax::token::Token;
use crate::syntax::{OtherParser, Unit};
use code::ActionCode;
use expected::ExpectedPhrases;
pub use input::{scan_input, scan_whole_input};
use terminals::DialectTerminals;
pub use trace::{ParserTrace, TraceStep};

pub struct Dialect {
    grammar: Grammar,
    translator: Translator,
    codes: IndexVec<RuleId, ActionCode>,
    /// The text of each action that does more than pass a value up.
    texts: IndexVec<RuleId, Option<String>>,
    terminals: DialectTerminals,
    phrases: ExpectedPhrases,
    sets: GrammarSets,
    /// The nonterminals whose actions build only statements and items.
    statements: Vec<Nonterminal>,
}

/// Why a grammar file cannot be used as a dialect.
pub enum DialectError {
    /// The diagnostics say why.
    Faulty,
    /// The grammar is not LALR(1). There may also be diagnostics.
    Conflicts(Box<Grammar>),
}

impl Dialect {
    /// UBL's own grammar as a dialect. It is used to trace the parser.
    pub fn ubl() -> Dialect {
        let mut sources = Sources::default();
        let file = sources.add("ubl.lalrpop", crate::syntax::GRAMMAR);
        let read = Dialect::read(&sources, file, &mut Vec::new());
        read.unwrap_or_else(|_| unreachable!("the compiler was built from this grammar"))
    }

    pub fn read(
        sources: &Sources,
        file: FileId,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Dialect, DialectError> {
        let (grammar, messages) = read(sources, file, ReadOptions::default(), &Limits::USUAL);
        diagnostics.extend(messages);
        let grammar = grammar.ok_or(DialectError::Faulty)?;
        let result = Dialect::new(&grammar, sources, Span::new(file, 0..0), diagnostics);
        // Keep one message for each span. Each use of a macro copies its actions, and one mistake
        // can affect many calls.
        diagnostics.sort_by_key(|it| (it.primary.span, !it.is_error()));
        diagnostics.dedup_by_key(|it| it.primary.span);
        result
    }

    fn new(
        written: &Grammar,
        sources: &Sources,
        top: Span,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Dialect, DialectError> {
        let mut refuse = |error| {
            diagnostics.push(error);
            DialectError::Faulty
        };
        let scheme = written.declarations.scheme.as_ref().ok_or_else(|| refuse(no_actions(top)))?;
        let reduced = reduce(written).map_err(|error| refuse(*error))?;
        let analysis = GrammarAnalysis::new(&reduced.grammar, Limits::USUAL);
        let table = analysis.lalr_table().map_err(|it| refuse(too_large(top, &it)))?;
        diagnostics.extend(reduced.warnings());

        let terminals = DialectTerminals::new(&reduced.grammar, diagnostics);
        let codes = code::resolve(scheme, sources, diagnostics);
        let values = inference::infer(&reduced.grammar, scheme, &codes, &terminals);
        check::check(&values, sources, diagnostics);
        if !table.conflicts.is_empty() {
            return Err(DialectError::Conflicts(reduced.grammar.clone().into()));
        } else if has_errors(diagnostics) {
            return Err(DialectError::Faulty);
        }
        let phrases = ExpectedPhrases::new(&analysis, &values);
        let translator = Translator::new(&reduced.grammar, scheme, table);
        let texts =
            scheme.rules.indices().map(|rule| scheme.action_text(rule, written, sources)).collect();
        let is_statement = |&head: &Nonterminal| {
            [Sort::Statement, Sort::Item].iter().any(|&sort| values.builds_only(head, sort))
        };
        let statements = reduced.grammar.heads().filter(is_statement).collect();
        let sets = { analysis }.sets;
        Ok(Dialect {
            grammar: reduced.grammar,
            translator,
            codes,
            texts,
            terminals,
            phrases,
            sets,
            statements,
        })
    }

    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    pub fn table(&self) -> &LrTable {
        &self.translator.table
    }

    /// The actions that run when a rule is reduced, in order. One that only passes a value up is
    /// left out.
    pub fn actions(&self, rule: RuleId) -> Vec<&str> {
        self.translator.actions(rule).filter_map(|it| self.texts[it].as_deref()).collect()
    }

    /// Finds the parser state in which an `Expression` followed by `;` is parsed.
    fn expression(&self) -> Option<Extent> {
        let grammar = &self.grammar;
        let part = grammar.heads().find(|&head| grammar.name(head) == "Expression")?;
        let end = grammar.terminals.position(|terminal| terminal.name == ";")?;
        self.translator.extent_of(grammar, part, end).filter(|_| self.phrases.has_expression(part))
    }

    /// Whether it can parse an expression alone.
    pub fn has_expressions(&self) -> bool {
        self.expression().is_some()
    }

    fn extent(&self, unit: Unit) -> Extent {
        match unit {
            Unit::File => Extent::WHOLE,
            Unit::Expression => self.expression().expect("the caller asked `has_expressions`"),
        }
    }

    /// Lets an `Option<&Dialect>` be passed to the functions of [`crate::syntax`].
    pub fn as_parser(&self) -> &dyn OtherParser {
        self
    }

    fn translate(
        &self,
        unit: Unit,
        builder: &Builder,
        tokens: &[Token],
        watch: impl FnMut(ParserOperation, Option<&ActionValue>),
    ) -> Result<NodeId, TranslationError> {
        let input: Vec<_> = tokens.iter().map(|&it| self.terminals.of(it, builder.text)).collect();
        let leaf = |index| ActionValue::Token(tokens[index]);
        let act = |rule: RuleId, values: &mut [_]| self.codes[rule].run(builder, values);
        let value = self.translator.translate(self.extent(unit), &input, leaf, act, watch)?;
        Ok(Tree::from(value).into_root())
    }

    /// Parses a file, and runs no action.
    fn recognise(
        &self,
        input: &[Option<Terminal>],
        mut watch: impl FnMut(ParserOperation),
    ) -> Result<(), TranslationError> {
        self.translator.translate(
            Extent::WHOLE,
            input,
            |_| (),
            |_, _| (),
            |operation, _| watch(operation),
        )
    }
}

impl OtherParser for Dialect {
    fn rescan(&self, token: Token, text: &str) -> Token {
        self.terminals.rescan(token, text)
    }

    fn parse(
        &self,
        unit: Unit,
        builder: &Builder,
        tokens: &[Token],
        problems: &mut SyntaxErrors,
    ) -> Option<NodeId> {
        match self.translate(unit, builder, tokens, |_, _| {}) {
            Ok(root) => (!problems.is_truncated()).then_some(root),
            Err(stuck) => {
                self.report_errors(unit, tokens.to_vec(), stuck, problems);
                None
            }
        }
    }

    fn statements(&self, tokens: &[Token], text: &str) -> Vec<Range<usize>> {
        // For each symbol on the parser's stack, the index of its first token.
        let (mut starts, mut next, mut found) = (Vec::new(), 0, Vec::new());
        let input: Vec<_> = tokens.iter().map(|&it| self.terminals.of(it, text)).collect();
        _ = self.recognise(&input, |operation| match operation {
            ParserOperation::Shift(_) => {
                starts.push(next);
                next += 1;
            }
            ParserOperation::Reduce(rule, _) => {
                let rule = &self.grammar.rules[rule];
                starts.resize(starts.len() + 1 - rule.body.len(), next);
                found.extend(
                    self.statements.contains(&rule.head).then(|| starts[starts.len() - 1]..next),
                );
            }
            _ => {}
        });
        found
    }
}

fn no_actions(span: Span) -> Diagnostic {
    Diagnostic::error("no-actions", span, "`--grammar` needs LALRPOP's notation, with its actions")
        .help("start from a copy of UBL's: `ublc grammar print ubl > my.lalrpop`")
}
