//! Loads a grammar from a file, so that it is ready for analysis.

use ublc_source::{Diagnostic, Edit, FileId, Fix, Sources};

use super::{ReadOptions, read};
use crate::grammar::Grammar;
use crate::limits::Limits;
use crate::sets::useless::{Reduced, reduce};

/// Reads a grammar, removes its useless symbols, and warns about them. Returns a grammar unless one
/// of the diagnostics is an error.
pub fn load(
    sources: &Sources,
    file: FileId,
    options: ReadOptions,
    limits: &Limits,
) -> (Option<Reduced>, Vec<Diagnostic>) {
    let (grammar, mut diagnostics) = read(sources, file, options, limits);
    let reduced = grammar.and_then(|it| reduce(&it).map_err(|error| diagnostics.push(*error)).ok());
    diagnostics.extend(reduced.iter().flat_map(Reduced::warnings));
    (reduced, diagnostics)
}

/// A grammar's file, and the way in which it is read.
#[derive(Clone, Copy)]
pub struct GrammarSource<'a> {
    pub sources: &'a Sources,
    pub file: FileId,
    pub options: ReadOptions<'a>,
}

impl<'a> GrammarSource<'a> {
    pub fn text(&self) -> &'a str {
        &self.sources.file(self.file).text
    }

    /// Returns a file with the same name, and with the edits made. New lines get the file's own line
    /// end. Returns `None` if edits overlap.
    pub fn edited(&self, edits: &[Edit]) -> Option<(Sources, FileId)> {
        let has_crlf = self.text().split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        let edits = edits.iter().map(|edit| match has_crlf {
            true => Edit::new(edit.span, edit.text.replace("\r\n", "\n").replace('\n', "\r\n")),
            false => edit.clone(),
        });
        let text = Fix { text: String::new(), edits: edits.collect() }.applied_to(self.text())?;
        let mut sources = Sources::default();
        let file = sources.add(&self.sources.file(self.file).path, &text);
        Some((sources, file))
    }

    /// Reads the text as it is after the edits, with its generator's objections.
    pub fn read_edited(&self, edits: &[Edit], limits: &Limits) -> Option<Grammar> {
        let (sources, file) = self.edited(edits)?;
        read(&sources, file, ReadOptions { collects_objections: true, ..self.options }, limits).0
    }
}
