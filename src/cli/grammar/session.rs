//! What the grammar commands share: loading a grammar, their messages, and a sign of progress.

use std::path::Path;
use std::time::Duration;

use indicatif::ProgressBar;

use super::Flags;
use crate::cli::Failure;
use crate::cli::disk::{StandardInput, open_grammar};
use crate::source::{Diagnostic, FileId, Sources};
use crate::workbench::faults::{Reduced, reduce};
use crate::workbench::grammar::Grammar;
use crate::workbench::limits::Limits;
use crate::workbench::method::Method;
use crate::workbench::parse::{Scanned, scan_names, scan_text};
use crate::workbench::read::read;

pub struct Session<'a> {
    pub flags: &'a Flags,
    pub limits: Limits<'a>,
    /// Whether standard output takes colour.
    pub has_colour: bool,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// Notes with no place in a source.
    pub remarks: Vec<String>,
    has_read_standard_input: bool,
}

impl<'a> Session<'a> {
    pub fn new(flags: &'a Flags, limits: Limits<'a>, has_colour: bool) -> Session<'a> {
        let (sources, diagnostics, remarks, has_read_standard_input) = Default::default();
        Session {
            flags,
            limits,
            has_colour,
            sources,
            diagnostics,
            remarks,
            has_read_standard_input,
        }
    }

    pub fn method(&self) -> Method {
        self.flags.method.unwrap_or_default()
    }

    pub fn open(&mut self, path: &Path) -> Result<FileId, Failure> {
        if path.to_str() != Some("-") {
            return open_grammar(&mut self.sources, path);
        }
        if std::mem::replace(&mut self.has_read_standard_input, true) {
            return Err(Failure::usage("only one argument can be `-`, for standard input".into()));
        }
        let path = Path::new("<stdin>");
        self.sources.load(&StandardInput, path).map_err(|error| Failure::cannot_read(path, error))
    }

    /// The grammar as it is written.
    pub fn read(&mut self, file: FileId) -> Result<Grammar, Failure> {
        let (grammar, diagnostics) =
            read(&self.sources, file, self.flags.start.as_deref(), &self.limits);
        self.diagnostics.extend(diagnostics);
        grammar.ok_or(Failure::Reported)
    }

    /// The grammar without its useless symbols, of which it warns.
    pub fn load(&mut self, path: &Path) -> Result<Reduced, Failure> {
        let file = self.open(path)?;
        let reduced = reduce(&self.read(file)?).map_err(|error| self.fail(*error))?;
        self.diagnostics.extend(reduced.warnings());
        Ok(reduced)
    }

    /// A parser's input: text, or the names of terminals, or `-` for either on standard input.
    pub fn scan(
        &mut self,
        grammar: &Grammar,
        input: &str,
        is_names: bool,
    ) -> Result<Scanned, Failure> {
        let file = match input {
            "-" => self.open("-".as_ref())?,
            text => self.sources.add("<input>", text),
        };
        let text = self.sources.file(file).text.clone();
        let scan = if is_names { scan_names } else { scan_text };
        let tokens = scan(grammar, &text, file).map_err(|error| self.fail(*error))?;
        Ok(Scanned::new(text, file, &tokens))
    }

    pub fn fail(&mut self, error: Diagnostic) -> Failure {
        self.diagnostics.push(error);
        Failure::Reported
    }
}

/// A spinner on standard error, if that is a terminal and the work has gone on for a while.
pub struct Progress(ProgressBar);

impl Progress {
    const PATIENCE: Duration = Duration::from_millis(400);

    pub fn new() -> Progress {
        Progress(ProgressBar::new_spinner())
    }

    pub fn report(&self, what: &str, count: usize) {
        if !self.0.is_hidden() && self.0.elapsed() > Progress::PATIENCE {
            self.0.set_message(format!("{count} {what}"));
            self.0.inc(1);
        }
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}
