//! What the grammar commands share: loading a grammar, their messages, and writing an answer.

use std::path::Path;

use ublc_document::ViewDocument;
use ublc_document::json::Json;
use ublc_source::{Diagnostic, FileId, Sources};
use ublc_workbench::grammar::Grammar;
use ublc_workbench::limits::Limits;
use ublc_workbench::parse::{Scanned, scan_names};
use ublc_workbench::read::equations::read_definition;
use ublc_workbench::read::{ReadOptions, read};
use ublc_workbench::sdd::definition::Sdd;
use ublc_workbench::sets::useless::{Reduced, reduce};
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;

use super::{Flags, GrammarOutput};
use crate::cli::Failure;
use crate::cli::disk::{GrammarFileText, open, resolve};
use crate::dialect::scan_input;

pub struct GrammarSession<'a> {
    pub flags: &'a Flags,
    pub limits: Limits<'a>,
    /// Whether standard output may be coloured.
    pub has_colour: bool,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// Notes that have no position in a source file.
    pub remarks: Vec<String>,
    has_read_standard_input: bool,
}

impl<'a> GrammarSession<'a> {
    pub fn new(flags: &'a Flags, limits: Limits<'a>, has_colour: bool) -> GrammarSession<'a> {
        let (sources, diagnostics, remarks, has_read_standard_input) = Default::default();
        GrammarSession {
            flags,
            limits,
            has_colour,
            sources,
            diagnostics,
            remarks,
            has_read_standard_input,
        }
    }

    /// The method of `--method`, or else the one that the grammar's generator uses.
    pub fn method(&self, analysis: &GrammarAnalysis) -> Result<Method, Failure> {
        Ok(self.flags.method.map_or_else(|| analysis.own_method(), Ok)?)
    }

    pub fn options(&self) -> ReadOptions<'a> {
        let Flags { start, notation, features, .. } = self.flags;
        ReadOptions {
            start: start.as_deref(),
            notation: *notation,
            features,
            collects_objections: false,
        }
    }

    pub fn open(&mut self, path: &Path) -> Result<FileId, Failure> {
        Ok(self.open_file(path)?.id)
    }

    pub fn open_file(&mut self, path: &Path) -> Result<GrammarFileText, Failure> {
        if path == "-" {
            self.take_standard_input()?;
        }
        let (loader, path) = resolve(path);
        GrammarFileText::open(&mut self.sources, loader, path)
    }

    fn take_standard_input(&mut self) -> Result<(), Failure> {
        match std::mem::replace(&mut self.has_read_standard_input, true) {
            true => Err(Failure::usage("only one argument can be `-`, for standard input".into())),
            false => Ok(()),
        }
    }

    /// Reads the grammar exactly as it is written.
    pub fn read(&mut self, file: FileId) -> Result<Grammar, Failure> {
        let (grammar, diagnostics) = read(&self.sources, file, self.options(), &self.limits);
        self.diagnostics.extend(diagnostics);
        grammar.ok_or(Failure::Reported)
    }

    pub fn read_definition(&mut self, file: FileId) -> Result<Sdd, Failure> {
        let (definition, diagnostics) = read_definition(&self.sources, file, self.options());
        self.diagnostics.extend(diagnostics);
        definition.ok_or(Failure::Reported)
    }

    /// Reads the grammar, removes its useless symbols, and warns about them.
    pub fn load(&mut self, path: &Path) -> Result<Reduced, Failure> {
        let file = self.open(path)?;
        let written = self.read(file)?;
        self.reduce(&written)
    }

    pub fn reduce(&mut self, written: &Grammar) -> Result<Reduced, Failure> {
        let reduced = reduce(written).map_err(|error| self.fail(*error))?;
        self.diagnostics.extend(reduced.warnings());
        Ok(reduced)
    }

    /// Adds a parser's input to the sources. `-` reads it from standard input.
    pub fn open_input(&mut self, input: &str) -> Result<FileId, Failure> {
        match input {
            "-" => self.take_standard_input().and_then(|()| open(&mut self.sources, "-".as_ref())),
            text => Ok(self.sources.add("<input>", text)),
        }
    }

    /// Scans a parser's input, which is text or the names of terminals.
    pub fn scan(
        &mut self,
        grammar: &Grammar,
        input: &str,
        is_names: bool,
    ) -> Result<Scanned, Failure> {
        let file = self.open_input(input)?;
        let text = self.sources.file(file).text.clone();
        let scan = if is_names { scan_names } else { scan_input };
        let tokens = scan(grammar, &text, file).map_err(|error| self.fail(*error))?;
        Ok(Scanned::new(text, file, &tokens))
    }

    /// Formats the result. It calls only the one of `document` and `json` that the format needs.
    pub fn answer(
        &self,
        document: impl FnOnce() -> ViewDocument,
        json: impl FnOnce() -> Json,
    ) -> Result<GrammarOutput, Failure> {
        Ok(self.flags.format.write(|| Ok(document()), || Ok(json()))?.into())
    }

    pub fn fail(&mut self, error: Diagnostic) -> Failure {
        self.diagnostics.push(error);
        Failure::Reported
    }
}
