//! Loads the files that `--grammar` and `--attributes` name, and reports their errors.

use std::path::{Path, PathBuf};

use ublc_attributes::Rules;
use ublc_source::Sources;
use ublc_workbench::conflicts::explain;
use ublc_workbench::fixes::suggest;
use ublc_workbench::limits::Limits;
use ublc_workbench::read::{GrammarSource, ReadOptions};
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;
use ublc_workbench::view::conflicts::ConflictView;

use super::disk::{self, open_grammar};
use super::{Failure, Reporter};
use crate::dialect::{Dialect, DialectError};
use crate::driver::Language;
use crate::semantics::AttributeGrammar;

/// What the flags change in the language.
#[derive(Default)]
pub struct Changes {
    pub dialect: Option<Dialect>,
    pub rules: Option<AttributeGrammar>,
}

impl Changes {
    pub fn language(&self) -> Language<'_> {
        Language { dialect: self.dialect.as_ref(), rules: self.rules.as_ref() }
    }
}

pub fn load_rules(
    arguments: &[PathBuf],
    reporter: &mut Reporter,
) -> Result<AttributeGrammar, Failure> {
    let mut sources = Sources::default();
    for argument in arguments {
        let (loader, path) = disk::resolve(argument);
        sources.load(loader, path).map_err(|error| Failure::cannot_read(path, error))?;
    }
    let names = Vec::from_iter(sources.files().iter().map(|file| file.path.to_string_lossy()));
    let files = names.iter().zip(sources.files()).map(|(name, file)| (&**name, &*file.text));
    let report = |messages: &[_], rules: &Rules| reporter.report(messages, rules.sources());
    AttributeGrammar::read(&Vec::from_iter(files), report).ok_or(Failure::Reported)
}

pub fn load_dialect(path: &Path, reporter: &mut Reporter) -> Result<Dialect, Failure> {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let file = open_grammar(&mut sources, path)?;
    let result = Dialect::read(&sources, file, &mut diagnostics);
    for refusal in diagnostics.iter_mut().filter(|it| it.code == "grammar-too-large") {
        refusal.notes.push("only `ublc grammar` has that flag".into());
    }
    reporter.report(&diagnostics, &sources);
    let grammar = match result {
        Ok(dialect) => return Ok(dialect),
        Err(DialectError::Faulty) => return Err(Failure::Reported),
        Err(DialectError::Conflicts(grammar)) => grammar,
    };
    let (analysis, method) = (&GrammarAnalysis::new(&grammar, Limits::USUAL), Method::Lalr);
    let table = Some(analysis.table(method)?);
    let conflicts = explain(analysis, method)?;
    let source = GrammarSource { sources: &sources, file, options: ReadOptions::default() };
    for (conflict, fix) in conflicts.iter().zip(&suggest(analysis, method, &conflicts, source)) {
        let view = ConflictView { analysis, method, table, conflict, fix: fix.as_ref() };
        reporter.report_conflict(&view, &sources);
    }
    let text = format!("`{}` is not LALR(1), so it cannot parse programs", path.display());
    Err(Failure::Message { code: "not-lalr", file: Some(path.into()), text, status: 1 })
}
