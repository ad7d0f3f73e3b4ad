//! Runs the compiler up to one stage, and prints that stage's view.

use ublc_attributes::AttributeId;
use ublc_document::Block;
use ublc_source::wording::visible;
use ublc_source::{Diagnostic, Sources};

use super::{ShowCommand, Stage, unknown};
use crate::cli::disk::uxntal::stamped;
use crate::cli::output::{self, OutputFormat};
use crate::cli::{Failure, Reporter};
use crate::driver::{Analysed, CompileInput, Options, ParsedFile};
use crate::syntax::ActLocation;
use crate::syntax::Unit;
use crate::view::Focus;
use crate::view::ast::{AstShape, AstView};
use crate::view::attrs::{AttrsView, Selection};
use crate::view::cfg::CfgView;
use crate::view::dis::DisView;
use crate::view::symbols::SymbolsView;
use crate::view::tal::TalView;
use crate::view::tokens::TokensView;
use crate::view::trace::TraceView;
use crate::view::tree::{self, TreeView};

/// The attributes that a picture shows by default. There is not enough room beside a node for all
/// of them.
const PICTURED: [&str; 3] = ["dtype", "expected_type", "actual_type"];

/// The most tokens for a view of each step or attribute. Such a view needs up to 30 KB of memory
/// for each token.
const MAX_DETAILED_TOKENS: usize = 50_000;

pub struct StageRunner<'a> {
    pub show: &'a ShowCommand,
    pub subject: CompileInput<'a>,
    pub options: &'a Options,
    pub attributes: Option<&'a [AttributeId]>,
    pub reporter: &'a mut Reporter,
    /// The messages of the stages that have run.
    pub diagnostics: Vec<Diagnostic>,
}

impl StageRunner<'_> {
    pub fn run(&mut self, sources: &mut Sources) -> Result<(), Failure> {
        self.check_size(sources)?;
        match self.show.stage {
            Stage::Tokens => self.tokens(sources),
            Stage::Trace | Stage::Tree => self.parse(sources),
            Stage::Ast => self.ast(sources),
            Stage::Attrs => self.attrs(sources),
            Stage::Symbols => self.symbols(sources),
            Stage::Cfg => self.cfg(sources),
            Stage::Tal | Stage::Dis => self.code(sources),
            Stage::Rules => unreachable!("the rules are those of no program"),
        }
    }

    fn check_size(&mut self, sources: &Sources) -> Result<(), Failure> {
        let is_detailed = matches!(self.show.stage, Stage::Trace | Stage::Tree | Stage::Attrs);
        if !is_detailed || self.show.full || self.show.act.is_some() {
            return Ok(());
        }
        let (tokens, _) = self.subject.lex(sources);
        let Some(first_too_many) = tokens.get(MAX_DETAILED_TOKENS) else { return Ok(()) };
        let message = format!("this stage is shown for {MAX_DETAILED_TOKENS} tokens at most");
        let error = Diagnostic::error("too-much-to-show", first_too_many.span, message);
        self.diagnostics
            .push(error.help("`--act NAME` shows one act, and `--full` removes the limit"));
        Err(Failure::Reported)
    }

    /// Returns the part of the program to show. It calls `acts` only if `--act` was given.
    fn focus<'s>(
        &self,
        sources: &'s Sources,
        acts: impl FnOnce() -> Vec<ActLocation>,
    ) -> Result<Focus<'s>, Failure> {
        let Some(name) = &self.show.act else { return Ok(Focus::whole(sources)) };
        let acts = acts();
        let names: Vec<&str> = acts.iter().map(|act| act.name.as_str()).collect();
        let found = acts.iter().find(|act| act.name == *name);
        let is_early =
            matches!(self.show.stage, Stage::Tokens | Stage::Trace | Stage::Tree | Stage::Ast);
        if found.is_none() && is_early && name.contains('.') {
            let text =
                format!("this stage reads only one file; give it the file that declares `{name}`");
            return Err(Failure::usage(text));
        }
        let act = found.ok_or_else(|| unknown::act("act", name, &names))?;
        Ok(Focus { sources, act: Some(act.span) })
    }

    fn parsed<'s>(&mut self, sources: &'s Sources) -> Result<(ParsedFile, Focus<'s>), Failure> {
        let parsed;
        (parsed, self.diagnostics) = self.subject.parse(sources);
        let focus = self.focus(sources, || parsed.acts(sources))?;
        Ok((parsed, focus))
    }

    fn analysed<'s>(
        &mut self,
        sources: &'s mut Sources,
        needs_main: bool,
    ) -> Result<(Analysed, Focus<'s>), Failure> {
        let analysed;
        (analysed, self.diagnostics) = self.subject.analyse(sources, needs_main);
        let focus = self.focus(sources, || analysed.acts(sources))?;
        Ok((analysed, focus))
    }

    fn tokens(&mut self, sources: &Sources) -> Result<(), Failure> {
        let tokens;
        (tokens, self.diagnostics) = self.subject.lex(sources);
        let focus = self.focus(sources, || self.subject.parse(sources).0.acts(sources))?;
        let view = TokensView { focus, tokens: &tokens };
        self.show.print(self.reporter, || view.document(), || view.json())
    }

    fn parse(&mut self, sources: &Sources) -> Result<(), Failure> {
        let (ParsedFile { ast, root }, focus) = self.parsed(sources)?;
        let dialect = self.subject.language.dialect.expect("a parse that is watched has a dialect");
        let trace = dialect.trace(sources, self.subject.file, self.subject.unit);
        let steps = TraceView { focus, dialect, trace: &trace };
        if self.show.overlays.is_set(self.show.format)? {
            return output::print(&OutputFormat::write_steps(steps.steps())?);
        }
        if self.show.stage == Stage::Trace {
            return self.show.print(self.reporter, || steps.document(), || steps.json());
        }
        let view = TreeView::new(&steps);
        let folds = view.node_count() > tree::LARGE
            && !self.show.full
            && self.show.format != OutputFormat::Csv;
        let document = || view.document(folds, AstView::new(focus, &ast, root).node_count());
        self.show.print(self.reporter, document, || view.json())
    }

    fn ast(&mut self, sources: &Sources) -> Result<(), Failure> {
        let (ParsedFile { ast, root }, focus) = self.parsed(sources)?;
        let shape = match (self.show.parens, self.show.binary) {
            (true, _) => AstShape::Parens,
            (_, true) => AstShape::Binary,
            _ => AstShape::Plain,
        };
        let view = AstView::new(focus, &ast, root);
        self.show.print(self.reporter, || view.document(shape), || view.json())
    }

    fn attrs(&mut self, sources: &mut Sources) -> Result<(), Failure> {
        let (analysed, record);
        (analysed, record, self.diagnostics) = self.subject.annotate(sources);
        let focus = self.focus(sources, || analysed.acts(sources))?;
        let pictured =
            Vec::from_iter(PICTURED.iter().filter_map(|it| analysed.analysis.rules.attribute(it)));
        let selection = match (self.attributes, self.show.format) {
            (Some(attributes), _) => Selection::Only(attributes),
            (None, OutputFormat::Json | OutputFormat::Csv) => Selection::All,
            (None, _) if self.show.is_picture() => Selection::Only(&pictured),
            (None, _) => Selection::Informative,
        };
        let view = AttrsView::new(focus, &analysed, &record, selection);
        if self.show.overlays.is_set(self.show.format)? {
            return output::print(&OutputFormat::write_steps(view.steps())?);
        }
        self.show.print(self.reporter, || view.document(), || view.json())
    }

    fn symbols(&mut self, sources: &mut Sources) -> Result<(), Failure> {
        let (analysed, focus) = self.analysed(sources, false)?;
        let program = analysed.compile(focus.sources, self.options, &mut self.diagnostics);
        let view = SymbolsView::new(focus, &analysed, program.as_ref());
        let document = || if self.show.is_flat() { view.flat_document() } else { view.document() };
        self.show.print(self.reporter, document, || view.json())
    }

    fn cfg(&mut self, sources: &mut Sources) -> Result<(), Failure> {
        let (analysed, focus) = self.analysed(sources, true)?;
        let graphs =
            analysed.graphs(focus.sources, self.options, self.show.after, &self.diagnostics);
        let view = CfgView::new(focus, &graphs.ok_or(Failure::Reported)?, self.show.after);
        let document = || {
            if self.show.format == OutputFormat::Csv && self.show.parts.only.is_empty() {
                view.flat_document()
            } else {
                view.document()
            }
        };
        self.show.print(self.reporter, document, || view.json())
    }

    fn code(&mut self, sources: &mut Sources) -> Result<(), Failure> {
        let (analysed, focus) = self.analysed(sources, true)?;
        let program = analysed.compile(focus.sources, self.options, &mut self.diagnostics);
        let program = program.ok_or(Failure::Reported)?;
        let note = if self.show.stage == Stage::Tal {
            let view = TalView::new(focus, &program);
            let document = || match (self.show.is_flat(), self.subject.unit, focus.act) {
                (true, ..) => view.flat_document(),
                // A whole program is shown exactly as `build` would write it.
                (false, Unit::File, None) => {
                    let file = stamped(&program.uxntal(focus.sources));
                    vec![Block::Lines(file.lines().map(visible).collect())]
                }
                _ => view.document(),
            };
            self.show.print(self.reporter, document, || view.json())?;
            view.note
        } else {
            let view = DisView::of_program(focus, &program);
            self.show.print(self.reporter, || view.document(), || view.json())?;
            view.note
        };
        if let Some(note) = note {
            self.reporter.remark(note);
        }
        Ok(())
    }
}
