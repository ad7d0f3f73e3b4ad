//! The driver, which runs the stages of the compiler in order. [`stages`] runs them one at a time,
//! for the views.

mod checked;
pub mod expression;
mod labels;
mod library;
pub mod load;
pub mod memory;
mod origins;
mod raw;
pub mod reach;
pub mod report;
mod stages;
mod testing;
pub mod values;

#[cfg(test)]
mod tests;

pub use ublc_backend::codegen::Level;
use ublc_backend::codegen::{self, Listing, goal};
use ublc_backend::ir;
pub use ublc_backend::ir::Checks;
use ublc_source::{Diagnostic, FileId, Loader, Sources, has_errors};
use ublc_uxn::AssembledRom;

use crate::dialect::Dialect;
use crate::lower::{self, Lowered, Lowering, RawCode};
use crate::semantics::{Analysis, AttributeGrammar, Checker, Meaning, Modules, RecordedInstance};
use crate::syntax::ast::{Ast, Node, NodeId};
pub use checked::{Instrumentation, build_lowered, checks_to_try, with_most_checks};
pub use labels::disassemble_rom;
use memory::Estimate;
pub use origins::{CodeOrigin, TalLine};
pub use reach::has_returned;
pub use stages::{CompileInput, ParsedFile};
pub use testing::{Batch, TestAct};

/// How to compile. The default is what `ublc build` does with no flag.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How to optimise.
    pub level: Level,
    /// Whether `assert` statements run.
    pub assertions: bool,
    /// A ROM with checks needs the monitor, so a user of the library cannot ask for one here.
    pub(crate) checks: Checks,
}

impl Default for Options {
    fn default() -> Options {
        Options { level: Level::default(), assertions: true, checks: Checks::None }
    }
}

/// The language that a program is written in. The default is UBL itself.
#[derive(Clone, Copy, Default)]
pub struct Language<'a> {
    /// A changed grammar.
    pub dialect: Option<&'a Dialect>,
    /// A changed attribute grammar.
    pub rules: Option<&'a AttributeGrammar>,
}

impl<'a> Language<'a> {
    pub fn rules(self) -> &'a AttributeGrammar {
        self.rules.unwrap_or_else(|| AttributeGrammar::built_in())
    }
}

/// Reads `ubl.ag` and the peephole rules, which are otherwise read at their first use.
pub fn read_built_in_rules() {
    AttributeGrammar::built_in();
    codegen::read_rules();
}

/// A compiled program.
pub struct CompiledProgram {
    pub assembly: AssembledRom,
    listing: Listing,
    /// The level at which the program fitted in memory. It may differ from the requested level.
    pub level: Level,
    pub instrumentation: Instrumentation,
}

impl CompiledProgram {
    /// Returns Uxntal that assembles to the same ROM.
    pub fn uxntal(&self, sources: &Sources) -> String {
        self.listing.portable_text(&self.assembly, sources)
    }
}

/// The result of the front end: the tree and its attributes.
pub struct Analysed {
    pub ast: Ast,
    /// The main file's `File` node, or the expression if the input is a single expression.
    pub root: NodeId,
    pub analysis: Analysis,
    pub modules: Modules,
    raw_code: RawCode,
}

/// How to run the attribute grammar.
pub enum Checking<'a> {
    Plain {
        needs_main: bool,
    },
    /// Records every attribute instance. The program needs no `main`.
    Recorded(&'a mut Vec<RecordedInstance>),
}

impl Checking<'_> {
    fn run(self, checker: Checker, diagnostics: &mut Vec<Diagnostic>) -> Analysis {
        match self {
            Checking::Plain { needs_main } => checker.analyse(needs_main, diagnostics),
            Checking::Recorded(record) => {
                let (analysis, instances) = checker.annotate(diagnostics);
                *record = instances;
                analysis
            }
        }
    }
}

/// Checks files that have been loaded, and adds to the `diagnostics` that loading gave.
pub fn analyse(
    ast: Ast,
    sources: &Sources,
    modules: Modules,
    language: Language,
    mut diagnostics: Vec<Diagnostic>,
    checking: Checking,
) -> (Analysed, Vec<Diagnostic>) {
    let first_semantic = diagnostics.len();
    let checker = Checker { ast: &ast, sources, modules: &modules, rules: language.rules() };
    let analysis = checking.run(checker, &mut diagnostics);
    if let Some(dialect) = language.dialect {
        dialect.retain_valid_fixes(&mut diagnostics[first_semantic..], sources);
    }
    // In a raw block, a constant byte is pushed by `LIT xx`, and any other name takes 3 bytes or
    // more.
    let is_constant_byte = |name| {
        analysis.meaning(name) == Meaning::Constant
            && analysis.value(name).is_some()
            && analysis.size(name) == 1
    };
    let push_size = |name: NodeId| match ast[name] {
        Node::RawName { target } if is_constant_byte(target) => 2,
        _ => 3,
    };
    let raw_code = raw::check(&ast, sources, &modules, push_size, &mut diagnostics);
    diagnostics.sort_by_key(|diagnostic| diagnostic.primary.span);
    (Analysed { root: modules.roots()[0], ast, modules, analysis, raw_code }, diagnostics)
}

/// Returns every error and warning that can be found without generating code, in source order.
pub fn check(
    sources: &mut Sources,
    loader: &dyn Loader,
    file: FileId,
    language: Language,
    needs_main: bool,
) -> Vec<Diagnostic> {
    CompileInput::file(loader, file, language).analyse(sources, needs_main).1
}

/// Compiles a file. Returns no program if one of the diagnostics is an error.
pub fn compile(
    sources: &mut Sources,
    loader: &dyn Loader,
    file: FileId,
    language: Language,
    options: &Options,
) -> (Option<CompiledProgram>, Vec<Diagnostic>) {
    let (analysed, mut diagnostics) =
        CompileInput::file(loader, file, language).analyse(sources, true);
    let lowering = Lowering::new(options.assertions);
    let program = analysed.build(sources, lowering, options, &mut diagnostics);
    (program, diagnostics)
}

/// Runs the back end. Faster code is often larger, so a program that does not fit at its level is
/// compiled again at `-Os`, and then at `-O0`.
fn build(
    graphs: ir::Program,
    sources: &Sources,
    level: Level,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<CompiledProgram> {
    let estimate = Estimate::of(&graphs, level);
    if estimate.is_far_too_large() {
        diagnostics.push(estimate.refusal(&graphs, sources));
        return None;
    }
    let levels = codegen::levels_to_try(level);
    let mut too_large = Vec::new();
    for &tried in levels.iter().filter(|&&it| it != Level::O0 || it == level || estimate.may_fit())
    {
        match assemble(optimised(graphs.clone(), tried), tried) {
            Ok(program) => return Some(program),
            Err(AssembleError::TooLarge(listing)) => too_large.push(*listing),
            Err(AssembleError::Errors(errors)) => {
                diagnostics.extend(errors);
                return None;
            }
        }
    }
    let (smallest, file) = (too_large.iter().min_by_key(|it| it.size())?, graphs.main_file());
    diagnostics.push(memory::too_large(smallest, sources, file, level));
    None
}

fn optimised(mut graphs: ir::Program, level: Level) -> ir::Program {
    if let Some(goal) = goal(level) {
        ir::optimise(&mut graphs, goal);
    }
    graphs
}

impl Analysed {
    fn build(
        &self,
        sources: &Sources,
        lowering: Lowering,
        options: &Options,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<CompiledProgram> {
        with_most_checks(options.checks, diagnostics, |checks, diagnostics| {
            let lowered = self.lower(sources, Lowering { checks, ..lowering }, diagnostics)?;
            build_lowered(lowered, sources, options.level, diagnostics)
        })
    }

    /// Lowers the program to control-flow graphs. Returns `None` if `diagnostics` has an error, or
    /// if there is no `main`.
    fn lower(
        &self,
        sources: &Sources,
        lowering: Lowering,
        diagnostics: &[Diagnostic],
    ) -> Option<Lowered> {
        let is_file = matches!(self.ast[self.root], Node::File { .. });
        let main = if is_file { self.analysis.main()? } else { self.root };
        let items: Vec<NodeId> = self.items().filter(|&item| self.needs(item)).collect();
        self.lower_from(&items, &[main], sources, lowering, diagnostics)
    }

    /// Returns the items of every file.
    pub fn items(&self) -> impl Iterator<Item = NodeId> {
        self.modules.roots().iter().flat_map(|&root| self.ast.items(root)).copied()
    }

    /// Returns whether an item is compiled. An item of a standard module is compiled only if the
    /// program reaches it.
    fn needs(&self, item: NodeId) -> bool {
        !self.modules.is_standard(self.ast.span(item).file) || self.analysis.needs(item)
    }

    pub fn lower_from(
        &self,
        items: &[NodeId],
        mains: &[NodeId],
        sources: &Sources,
        lowering: Lowering,
        diagnostics: &[Diagnostic],
    ) -> Option<Lowered> {
        let Analysed { ast, modules, analysis, raw_code, .. } = self;
        let checked = lower::LoweringInput { sources, ast, modules, analysis, raw_code };
        (!has_errors(diagnostics)).then(|| lower::lower(checked, items, mains, lowering))
    }
}

enum AssembleError {
    TooLarge(Box<Listing>),
    /// A relative jump in a raw block can be out of range after the backquoted names are replaced
    /// by their code.
    Errors(Vec<Diagnostic>),
}

/// Generates code from the graphs, and assembles it.
fn assemble(graphs: ir::Program, level: Level) -> Result<CompiledProgram, AssembleError> {
    let span = graphs.acts[graphs.entry].span;
    let mut listing = codegen::generate(graphs, level);
    let mut assembled = ublc_uxn::assemble_words(listing.words());
    if assembled.as_ref().is_ok_and(|it| it.rom.is_empty()) {
        listing.keep_from_being_empty(span);
        assembled = ublc_uxn::assemble_words(listing.words());
    }
    match assembled {
        Ok(assembly) if assembly.end <= memory::END => {
            Ok(CompiledProgram { assembly, listing, level, instrumentation: Default::default() })
        }
        Err(errors) if errors[0].code != "rom-too-large" => Err(AssembleError::Errors(errors)),
        _ => Err(AssembleError::TooLarge(Box::new(listing))),
    }
}
