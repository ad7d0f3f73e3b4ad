//! `--grammar`: from a `.lalrpop` file to a parser for programs.

use std::path::Path;

use super::disk::Disk;
use super::{Failure, Reporter};
use crate::source::{Diagnostic, Sources, Span};
use crate::syntax::{Actions, Dialect, GRAMMAR};
use crate::view::grammar::conflicts::ConflictView;
use crate::workbench::analysis::Analysis;
use crate::workbench::conflicts::explain;
use crate::workbench::faults::reduce;
use crate::workbench::limits::Limits;
use crate::workbench::method::Method;
use crate::workbench::read::read;

/// Reports all that is wrong with the grammar. `ubl` names the compiler's own.
pub fn load(path: &Path, reporter: &mut Reporter) -> Result<Dialect, Failure> {
    let mut sources = Sources::default();
    let file = match path.to_str() {
        Some("ubl") => sources.add("ubl.lalrpop", GRAMMAR),
        _ => sources.load(&Disk, path).map_err(|error| Failure::cannot_read(path, error))?,
    };
    let (grammar, diagnostics) = read(&sources, file, None, &Limits::USUAL);
    reporter.report(&diagnostics, &sources);
    let grammar = grammar.ok_or(Failure::Reported)?;
    let mut refuse = |error| {
        reporter.report(&[error], &sources);
        Failure::Reported
    };
    let scheme = grammar.declarations.scheme.as_deref();
    let scheme = scheme.ok_or_else(|| refuse(no_actions(Span::new(file, 0..0))))?;
    let reduced = reduce(&grammar).map_err(|error| refuse(*error))?;
    reporter.report(&reduced.warnings(), &sources);

    let analysis = Analysis::new(&reduced.grammar, Limits::USUAL);
    let actions = Actions::new(&analysis, scheme, &sources);
    let actions = actions.map_err(|errors| reporter.report(&errors, &sources));
    if !analysis.table(Method::Lalr)?.conflicts.is_empty() {
        return Err(refuse_conflicts(&analysis, path, &sources, reporter)?);
    }
    let actions = actions.map_err(|()| Failure::Reported)?;
    Ok(Dialect::new(&reduced.grammar, scheme, analysis.into_table(Method::Lalr)?, actions))
}

fn no_actions(span: Span) -> Diagnostic {
    Diagnostic::error("no-actions", span, "`--grammar` needs LALRPOP's notation, with its actions")
        .help("start from a copy of UBL's: `ublc grammar print ubl > my.lalrpop`")
}

fn refuse_conflicts(
    analysis: &Analysis,
    path: &Path,
    sources: &Sources,
    reporter: &mut Reporter,
) -> Result<Failure, Failure> {
    let (method, table) = (Method::Lalr, Some(analysis.table(Method::Lalr)?));
    for conflict in &explain(analysis, method)? {
        reporter.report_conflict(&ConflictView { analysis, method, table, conflict }, sources);
    }
    let text = format!("`{}` is not LALR(1), so it cannot parse programs", path.display());
    Ok(Failure::Message { code: "not-lalr", file: Some(path.into()), text, status: 1 })
}
