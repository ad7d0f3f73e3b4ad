//! Answers questions about lowering and the later stages, which need a program with no errors.

use ublc_backend::ir::OptimisationPass;
use ublc_document::Block;
use ublc_document::json::{self, Json};
use ublc_source::Diagnostic;
use ublc_uxn::disassembler::hex;

use super::OpenProgram;
use super::builds::{BuildKind, CachedBuild};
use crate::driver::{Checks, CompiledProgram, Level, Options, TalLine};
use crate::explore::answers::{ActGraph, Listing, RomRow, Word};
use crate::explore::question::LevelName;
use crate::explore::{AnswerResult, Declined};
use crate::syntax::Unit;
use crate::view::Focus;
use crate::view::cfg::CfgView;
use crate::view::dis::DisView;
use crate::view::fit::MAX_BLOCKS;
use crate::view::symbols::SymbolsView;
use crate::view::tal::TalView;

/// Explains why a stage cannot be shown. It quotes the first error, because the editor does not
/// list errors from code generation.
fn declined_for_errors(diagnostics: &[Diagnostic]) -> Declined {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    let first: String = errors.take(1).map(|error| format!(": {}", error.message)).collect();
    Declined::new(format!("This stage needs a program with no errors{first}."))
}

impl OpenProgram<'_> {
    pub(super) fn build(mut self, kind: BuildKind) -> CachedBuild {
        let (analysed, mut diagnostics) = self.subject.analyse(&mut self.sources, true);
        let (sources, assertions) = (&self.sources, self.assertions);
        let program = match kind {
            BuildKind::Plain(level) => {
                let options = Options { level, assertions, checks: Checks::None };
                analysed.compile(sources, &options, &mut diagnostics)
            }
            BuildKind::Checked(level) => {
                let options = Options { level, assertions, checks: Checks::All };
                analysed.compile(sources, &options, &mut diagnostics)
            }
            BuildKind::Debug => {
                let options = Options { level: Level::O0, assertions, checks: Checks::All };
                analysed.compile_to_debug(sources, &options, &mut diagnostics)
            }
        };
        CachedBuild { sources: self.sources, places: self.places, analysed, program, diagnostics }
    }

    pub(super) fn graph(&mut self, level: LevelName, act: &str, after: &str) -> AnswerResult {
        let (analysed, diagnostics) = self.subject.analyse(&mut self.sources, true);
        let passes = if level.get() == Level::O0 { &[] } else { OptimisationPass::ALL };
        let after = passes.iter().copied().find(|pass| pass.name() == after);
        let graphs = analysed.graphs(&self.sources, &self.options(level), after, &diagnostics);
        let graphs = graphs.ok_or_else(|| declined_for_errors(&diagnostics))?;
        let mut focus = self.focus();
        if self.subject.unit == Unit::File {
            let site = analysed.acts(&self.sources).into_iter().find(|site| site.name == act);
            let site = site.ok_or_else(|| Declined::new(format!("There is no act `{act}`.")))?;
            focus.act = Some(site.span);
        }
        let mut view = CfgView::new(focus, &graphs, after);
        // The reset vector also has the span of `main`. It is shown only if `main` was inlined into
        // it.
        if view.acts.iter().any(|graph| graph.name == act) {
            view.acts.retain(|graph| graph.name == act);
        }
        let mut document = view.document();
        if document.iter().any(|it| matches!(it, Block::Graph(it) if it.nodes.len() > MAX_BLOCKS)) {
            document = view.flat_document();
            let note = format!("It has over {MAX_BLOCKS} blocks, which are too many to draw.");
            document.insert(0, Block::Paragraph(note));
        }
        Ok(json::of(&ActGraph {
            blocks: self.places.document(&document),
            passes: passes.iter().map(|pass| (pass.name(), pass.purpose())).collect(),
            after: after.map_or("", OptimisationPass::name),
        }))
    }
}

impl CachedBuild {
    pub(super) fn program(&self) -> Result<&CompiledProgram, Declined> {
        self.program.as_ref().ok_or_else(|| declined_for_errors(&self.diagnostics))
    }

    fn focus(&self) -> Focus<'_> {
        Focus::whole(&self.sources)
    }

    /// Returns the symbol tables. For a program with errors, they have no addresses.
    pub(super) fn symbols(&self) -> Json {
        let view = SymbolsView::new(self.focus(), &self.analysed, self.program.as_ref());
        json::of(&self.places.document(&view.document()))
    }

    pub(super) fn uxntal(&self) -> AnswerResult {
        let program = self.program()?;
        let line = |line: TalLine| {
            // A comment quotes a whole source line, so it is not linked to a span.
            let words = line.words.into_iter();
            let words =
                words.map(|it| Word(it.text, self.places.of(it.address.and(it.origin.span))));
            (line.indent, words.collect::<Vec<_>>())
        };
        let lines = TalView::new(self.focus(), program).lines.into_iter().map(line);
        Ok(json::of(&Listing { lines: lines.collect(), bytes: program.assembly.rom.len() }))
    }

    /// A label has a row of its own, with no bytes.
    pub(super) fn rom(&self) -> AnswerResult {
        let (program, mut rows) = (self.program()?, Vec::new());
        for (line, origin) in DisView::of_program(self.focus(), program).lines {
            rows.extend(
                line.labels.into_iter().map(|it| RomRow(line.address, String::new(), it, None)),
            );
            rows.push(RomRow(
                line.address,
                hex(&line.bytes),
                line.text + program.instrumentation.remark_at(line.address),
                self.places.of(origin.span),
            ));
        }
        Ok(json::of(&rows))
    }
}
