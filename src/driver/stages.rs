//! Runs the stages one at a time, so that a view can stop at the stage that it shows.

use ublc_backend::ir::{self, OptimisationPass};
use ublc_source::fixes::FixChecker;
use ublc_source::{Diagnostic, FileId, Loader, Sources, Span};

use super::{
    Analysed, Checking, CompiledProgram, Language, Level, Options, analyse, build, build_lowered,
    expression, goal, load, optimised, with_most_checks,
};
use crate::dialect::Dialect;
use crate::lower::Lowering;
use crate::semantics::{Checker, RecordedInstance};
use crate::syntax::ast::{Ast, NodeId};
use crate::syntax::{self, ActLocation, ClassifiedToken, Unit};

/// What is to be compiled.
#[derive(Clone, Copy)]
pub struct CompileInput<'a> {
    pub loader: &'a dyn Loader,
    pub file: FileId,
    /// To parse an expression, this must have a dialect that has expressions.
    pub language: Language<'a>,
    pub unit: Unit,
}

/// The main file's tree. No other file has been read.
pub struct ParsedFile {
    pub ast: Ast,
    pub root: NodeId,
}

impl ParsedFile {
    pub fn acts(&self, sources: &Sources) -> Vec<ActLocation> {
        syntax::acts(&self.ast, self.root, sources)
    }
}

impl<'a> CompileInput<'a> {
    pub fn file(loader: &'a dyn Loader, file: FileId, language: Language<'a>) -> CompileInput<'a> {
        CompileInput { loader, file, language, unit: Unit::File }
    }

    pub fn lex(self, sources: &Sources) -> (Vec<ClassifiedToken>, Vec<Diagnostic>) {
        let mut diagnostics = Vec::new();
        (
            syntax::lexemes(
                sources,
                self.file,
                self.language.dialect.map(Dialect::as_parser),
                &mut diagnostics,
            ),
            diagnostics,
        )
    }

    pub fn parse(self, sources: &Sources) -> (ParsedFile, Vec<Diagnostic>) {
        let (mut ast, mut diagnostics) = (Ast::default(), Vec::new());
        let root = match (self.unit, self.language.dialect) {
            (Unit::Expression, Some(dialect)) => {
                syntax::parse_expression(&mut ast, sources, self.file, dialect, &mut diagnostics)
            }
            _ => syntax::parse(
                &mut ast,
                sources,
                self.file,
                self.language.dialect.map(Dialect::as_parser),
                &mut diagnostics,
            ),
        };
        (ParsedFile { ast, root }, diagnostics)
    }

    /// Loads the other files too, and checks them all. The diagnostics include those of parsing.
    pub fn analyse(self, sources: &mut Sources, needs_main: bool) -> (Analysed, Vec<Diagnostic>) {
        let (analysed, mut diagnostics) = self.analyse_with_untried_fixes(sources, needs_main);
        self.try_fixes(sources, needs_main, &mut diagnostics, |_| true);
        (analysed, diagnostics)
    }

    /// Like [`analyse`](Self::analyse), but does not test the fixes. The caller must call
    /// [`try_fixes`](Self::try_fixes) before it shows an edit.
    pub fn analyse_with_untried_fixes(
        self,
        sources: &mut Sources,
        needs_main: bool,
    ) -> (Analysed, Vec<Diagnostic>) {
        let needs_main = needs_main && self.unit == Unit::File;
        self.analyse_by(sources, Checking::Plain { needs_main })
    }

    /// Tests the fixes of the errors that are `wanted`. Only the fixes that work keep their edits.
    pub fn try_fixes(
        self,
        sources: &Sources,
        needs_main: bool,
        diagnostics: &mut [Diagnostic],
        wanted: impl Fn(&Diagnostic) -> bool,
    ) {
        if !diagnostics.iter().any(|it| it.is_error() && wanted(it)) {
            return;
        }
        let syntax_errors = self.parse(sources).1.len();
        // A syntax error can hide a missing `main`. If that error appears after a fix, the fix did
        // not cause it.
        let is_about_main = |it: &Diagnostic| it.code == "missing-main";
        let may_lack_main = !diagnostics.iter().any(is_about_main);
        let check = |sources: &mut Sources, loader: &dyn Loader, file| {
            let subject = CompileInput { loader, file, ..self };
            let mut after = subject.analyse_with_untried_fixes(sources, needs_main).1;
            after.retain(|it| !(may_lack_main && is_about_main(it)));
            after
        };
        FixChecker { sources, loader: self.loader, main: self.file, syntax_errors, check: &check }
            .keep_working_fixes(diagnostics, wanted);
    }

    /// Like [`analyse`](Self::analyse), but also records every attribute instance. The program
    /// needs no `main`.
    pub fn annotate(
        self,
        sources: &mut Sources,
    ) -> (Analysed, Vec<RecordedInstance>, Vec<Diagnostic>) {
        let mut instances = Vec::new();
        let (analysed, mut diagnostics) =
            self.analyse_by(sources, Checking::Recorded(&mut instances));
        self.try_fixes(sources, false, &mut diagnostics, |_| true);
        (analysed, instances, diagnostics)
    }

    fn analyse_by(self, sources: &mut Sources, checking: Checking) -> (Analysed, Vec<Diagnostic>) {
        if self.unit == Unit::File {
            let CompileInput { loader, file, language, .. } = self;
            let (mut ast, mut diagnostics) = (Ast::default(), Vec::new());
            let modules =
                load::load(&mut ast, sources, loader, file, language.dialect, &mut diagnostics);
            return analyse(ast, sources, modules, language, diagnostics, checking);
        }
        let (ParsedFile { mut ast, root }, mut diagnostics) = self.parse(sources);
        let modules = expression::wrap(&mut ast, root);
        let checker =
            Checker { ast: &ast, sources, modules: &modules, rules: self.language.rules() };
        let analysis = checking.run(checker, &mut diagnostics);
        (Analysed { ast, root, analysis, modules, raw_code: Default::default() }, diagnostics)
    }
}

impl Analysed {
    /// Returns the acts of every file. An act of a module has a qualified name, such as
    /// `board.clear`.
    pub fn acts(&self, sources: &Sources) -> Vec<ActLocation> {
        let mut all = Vec::new();
        for (index, &root) in self.modules.roots().iter().enumerate() {
            let module = load::module_name(sources, self.ast.span(root).file);
            all.extend(syntax::acts(&self.ast, root, sources).into_iter().map(|act| match index {
                0 => act,
                _ => ActLocation { name: format!("{module}.{}", act.name), ..act },
            }));
        }
        all
    }

    /// Returns the items of standard modules that the program does not reach.
    pub fn unneeded_items(&self) -> Vec<Span> {
        self.items().filter(|&item| !self.needs(item)).map(|item| self.ast.span(item)).collect()
    }

    /// Returns the control-flow graphs after the pass `after`, or the final graphs if `after` is
    /// `None`. Returns `None` if `diagnostics` has an error, or if there is no `main`.
    pub fn graphs(
        &self,
        sources: &Sources,
        options: &Options,
        after: Option<OptimisationPass>,
        diagnostics: &[Diagnostic],
    ) -> Option<ir::Program> {
        let mut graphs = self.lower(sources, following_variables(options), diagnostics)?.graphs;
        match (goal(options.level), after) {
            (None, _) => {}
            (Some(goal), Some(last)) => ir::optimise_until(&mut graphs, goal, last),
            (Some(_), None) => {
                // Only a build can tell at which level the program fits.
                let built = build(graphs.clone(), sources, options.level, &mut Vec::new());
                graphs = optimised(graphs, built.map_or(options.level, |it| it.level));
            }
        }
        Some(graphs)
    }

    /// Like [`compile`](super::compile), but the program also records where each name is stored.
    pub fn compile(
        &self,
        sources: &Sources,
        options: &Options,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<CompiledProgram> {
        self.build(sources, following_variables(options), options, diagnostics)
    }

    /// Compiles a program for the debugger. Only `-O0` keeps each variable in one place, so `-Os` is
    /// used only if the program does not fit otherwise.
    pub fn compile_to_debug(
        &self,
        sources: &Sources,
        options: &Options,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<CompiledProgram> {
        let lowering = following_variables(options);
        with_most_checks(options.checks, diagnostics, |checks, diagnostics| {
            let count = diagnostics.len();
            [Level::O0, Level::Os].into_iter().find_map(|level| {
                diagnostics.truncate(count);
                let lowered = self.lower(sources, Lowering { checks, ..lowering }, diagnostics)?;
                build_lowered(lowered, sources, level, diagnostics)
            })
        })
    }
}

fn following_variables(options: &Options) -> Lowering {
    Lowering { follows_variables: true, ..Lowering::new(options.assertions) }
}
