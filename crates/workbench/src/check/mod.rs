//! Checks a whole grammar file.
//!
//! With a method, the check is the textbook's: one start symbol, and every state counts. With none, a
//! Yacc or LALRPOP file gets the verdict of its own generator.
//!
//! | Read | For |
//! | --- | --- |
//! | [`starts`] | the parsers that a file with several start symbols asks for |
//! | [`bison`], [`lalrpop`] | when each generator builds a parser |
//! | [`warnings`] | what precedence does to a parser in silence |
//! | [`rewrite`] | making the fixes in the file's text |

mod bison;
mod lalrpop;
pub mod rewrite;
mod starts;
mod warnings;

use ublc_source::{Diagnostic, has_errors};

use crate::conflicts::{Conflict, explain};
use crate::explain::classes::{ClassMembership, classify};
use crate::fixes::{ConflictFix, suggest};
use crate::grammar::{Grammar, Nonterminal, Notation};
use crate::limits::{LimitExceeded, Limits};
use crate::read::{GrammarSource, ReadOptions, read};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::LrTable;
use crate::tables::method::Method;
pub use starts::ParserGrammar;

/// How much to find out about the conflicts. Each level includes the one before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConflictDetail {
    Counts,
    /// The cause and a fix, unless `%expect` covers the conflicts.
    Unexpected,
    All,
}

#[derive(Clone, Copy)]
pub struct CheckRequest {
    pub method: Option<Method>,
    pub detail: ConflictDetail,
    pub has_classes: bool,
}

pub struct GrammarCheck<'a> {
    /// The grammar as it was read.
    pub written: &'a Grammar,
    /// The name of the generator whose verdict this is.
    pub generator: Option<&'static str>,
    /// The list is empty only if no start symbol of a LALRPOP file derives a sentence.
    pub parsers: Vec<ParserCheck<'a>>,
    /// The classes of the first parser's grammar.
    pub classes: Vec<ClassMembership>,
    pub passes: bool,
}

pub struct ParserCheck<'a> {
    pub subject: &'a ParserGrammar,
    pub analysis: GrammarAnalysis<'a>,
    pub method: Method,
    /// Whether the generator builds this parser, or else whether it has no unexpected conflict.
    pub passes: bool,
    /// Whether it has conflicts, and `%expect` allows them.
    pub is_expected: bool,
    /// These two are empty if the conflicts were not explained.
    pub conflicts: Vec<Conflict>,
    pub fixes: Vec<Option<ConflictFix>>,
}

impl ParserCheck<'_> {
    /// Returns `None` for LL(1).
    pub fn table(&self) -> Option<&LrTable> {
        self.analysis.table_if_lr(self.method).expect("the check has built the table")
    }

    /// The number of cells with a conflict.
    pub fn cells(&self) -> usize {
        self.table()
            .map_or_else(|| self.analysis.ll_table().conflicts.len(), |it| it.conflicts.len())
    }
}

impl GrammarCheck<'_> {
    /// Returns the file's start symbols that were not checked.
    pub fn skipped_starts(&self) -> Vec<Nonterminal> {
        let is_checked =
            |it: &Nonterminal| self.parsers.iter().any(|parser| parser.subject.starts.contains(it));
        let entries = self.written.declarations.entries.iter().copied();
        entries.filter(|it| self.generator.is_none() && !is_checked(it)).collect()
    }
}

/// Checks a file, and passes the result to `show`. Returns `None` if the grammar cannot be analysed.
pub fn check<T>(
    source: GrammarSource,
    request: CheckRequest,
    limits: Limits,
    diagnostics: &mut Vec<Diagnostic>,
    show: impl FnOnce(&GrammarCheck) -> T,
) -> Result<Option<T>, LimitExceeded> {
    let options = ReadOptions { collects_objections: request.method.is_none(), ..source.options };
    let (written, mut messages) = read(source.sources, source.file, options, &limits);
    let result = written
        .map(|written| check_grammar(&written, source, request, limits, &mut messages, show));
    messages.sort_by_key(|message| message.primary.span);
    messages.dedup_by_key(|message| (message.primary.span, message.code, message.message.clone()));
    diagnostics.extend(messages);
    result.unwrap_or(Ok(None))
}

fn check_grammar<T>(
    written: &Grammar,
    source: GrammarSource,
    request: CheckRequest,
    limits: Limits,
    messages: &mut Vec<Diagnostic>,
    show: impl FnOnce(&GrammarCheck) -> T,
) -> Result<Option<T>, LimitExceeded> {
    let notation = Some(written.declarations.notation).filter(|_| request.method.is_none());
    let generator = match notation {
        Some(Notation::Yacc) => Some("Bison"),
        Some(Notation::Lalrpop) => Some("LALRPOP"),
        _ => None,
    };
    messages.extend(written.declarations.settings.objections.iter().cloned());
    let takes_all = generator.is_some() && source.options.start.is_none();
    let Some((subjects, empty)) =
        starts::parsers(written, takes_all, generator.is_some(), messages)
    else {
        return Ok(None);
    };
    for start in empty {
        messages.extend(lalrpop::check_useless_rules(written, start, limits)?);
    }

    let mut parsers = Vec::new();
    for subject in &subjects {
        let mut analysis = GrammarAnalysis::new(&subject.reduced.grammar, limits);
        let settings = &written.declarations.settings;
        analysis.counts_unreachable_states =
            notation != Some(Notation::Yacc) || settings.keeps_unreachable_states;
        let mut method = request.method.map_or_else(|| analysis.own_method(), Ok)?;
        let (passes, is_expected) = match (notation, analysis.table_if_lr(method)?) {
            (Some(Notation::Yacc), Some(table)) => bison::judge(analysis.grammar, table, messages),
            (Some(Notation::Lalrpop), _) => {
                (lalrpop::judge(written, &analysis, &mut method, messages)?, false)
            }
            (_, Some(table)) => {
                let (found, allowed) = (table.conflict_counts(), settings.expected.counts());
                let passes = found.0 <= allowed.0 && found.1 <= allowed.1;
                (passes, passes && found != (0, 0))
            }
            (_, None) => (analysis.ll_table().conflicts.is_empty(), false),
        };
        if let Some(table) = analysis.table_if_lr(method)? {
            messages.extend(warnings::never_reduced(
                &analysis,
                table,
                notation == Some(Notation::Yacc),
            ));
            messages.extend(warnings::lost_by_merging(&analysis, table));
        }
        let needed = if is_expected { ConflictDetail::All } else { ConflictDetail::Unexpected };
        let conflicts =
            if request.detail >= needed { explain(&analysis, method)? } else { Vec::new() };
        let fixes = if conflicts.is_empty() {
            Vec::new()
        } else {
            suggest(&analysis, method, &conflicts, source)
        };
        parsers.push(ParserCheck {
            subject,
            analysis,
            method,
            passes,
            is_expected,
            conflicts,
            fixes,
        });
    }

    let classes = match parsers.first().filter(|_| request.has_classes) {
        None => Vec::new(),
        Some(first)
            if first.method == Method::Lalr && !first.conflicts.is_empty() || first.is_expected =>
        {
            let conflicts = if first.method == Method::Lalr { &first.conflicts[..] } else { &[] };
            classify(&first.analysis, conflicts)?
        }
        Some(first) => classify(&first.analysis, &explain(&first.analysis, Method::Lalr)?)?,
    };
    let passes = parsers.iter().all(|parser| parser.passes) && !has_errors(messages);
    Ok(Some(show(&GrammarCheck { written, generator, parsers, classes, passes })))
}
