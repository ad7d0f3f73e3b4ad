//! The stages of the compiler, in order.

pub mod load;
mod memory;
mod raw;
mod stack_fault;

#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

pub use crate::codegen::Level;
use crate::codegen::{self, Listing};
use crate::ir::raw::RawBlock;
use crate::ir::{self, Goal};
use crate::semantics::{self, Analysis, Meaning, Modules};
use crate::source::{Diagnostic, FileId, Loader, Sources, has_errors};
use crate::syntax::Dialect;
use crate::syntax::ast::{Ast, Node, NodeId};
use crate::uxn::{self, Assembly};

/// How to compile. The default is what `ublc build` does with no flag.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How to optimise.
    pub level: Level,
    /// Whether `assert` statements run.
    pub assertions: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { level: Level::default(), assertions: true }
    }
}

/// A compiled program.
pub struct Program {
    pub assembly: Assembly,
    listing: Listing,
}

impl Program {
    /// The text that assembles to the same ROM.
    pub fn uxntal(&self, sources: &Sources) -> String {
        self.listing.render(sources)
    }
}

/// A program as the front end leaves it.
struct Analysed {
    ast: Ast,
    modules: Modules,
    analysis: Analysis,
    raw_blocks: FxHashMap<NodeId, RawBlock>,
}

fn analyse(
    sources: &mut Sources,
    loader: &dyn Loader,
    file: FileId,
    dialect: Option<&Dialect>,
    needs_main: bool,
) -> (Analysed, Vec<Diagnostic>) {
    let (mut ast, mut diagnostics) = (Ast::default(), Vec::new());
    let modules = load::load(&mut ast, sources, loader, file, dialect, &mut diagnostics);
    let first_semantic = diagnostics.len();
    let analysis = semantics::analyse(&ast, sources, &modules, needs_main, &mut diagnostics);
    if let Some(dialect) = dialect {
        dialect.sift_fixes(&mut diagnostics[first_semantic..], sources);
    }
    let push_size = |name: NodeId| match ast[name] {
        Node::RawName { target }
            if analysis.meaning(target) == Meaning::Constant
                && analysis.value(target).is_some()
                && analysis.size(target) == 1 =>
        {
            2
        }
        _ => 3,
    };
    let raw_blocks = raw::check(&ast, sources, modules.roots(), push_size, &mut diagnostics);
    diagnostics.sort_by_key(|diagnostic| diagnostic.primary.span);
    (Analysed { ast, modules, analysis, raw_blocks }, diagnostics)
}

/// Every error and warning that can be found without generating code, in the order of the source.
pub fn check(
    sources: &mut Sources,
    loader: &dyn Loader,
    file: FileId,
    dialect: Option<&Dialect>,
    needs_main: bool,
) -> Vec<Diagnostic> {
    analyse(sources, loader, file, dialect, needs_main).1
}

/// There is a program unless one of the diagnostics is an error.
pub fn compile(
    sources: &mut Sources,
    loader: &dyn Loader,
    file: FileId,
    dialect: Option<&Dialect>,
    options: &Options,
) -> (Option<Program>, Vec<Diagnostic>) {
    let (Analysed { ast, modules, analysis, raw_blocks }, mut diagnostics) =
        analyse(sources, loader, file, dialect, true);
    let Some(main) = analysis.main().filter(|_| !has_errors(&diagnostics)) else {
        return (None, diagnostics);
    };
    let checked = ir::Checked {
        sources,
        ast: &ast,
        modules: &modules,
        analysis: &analysis,
        raw_blocks: &raw_blocks,
    };
    let mut program = ir::lower(checked, main, options.assertions);
    match options.level {
        Level::O0 => {}
        Level::O2 => ir::optimise(&mut program, Goal::Speed),
        Level::Os => ir::optimise(&mut program, Goal::Size),
    }
    let listing = codegen::generate(program, options.level);
    match uxn::assemble_words(listing.words()) {
        Ok(assembly) => return (Some(Program { assembly, listing }), diagnostics),
        Err(errors) if errors[0].code == "rom-too-large" => {
            diagnostics.push(memory::too_large(&listing, sources, file, options.level))
        }
        // A raw block's relative jump can fall short once its backquoted names have their code.
        Err(errors) => diagnostics.extend(errors),
    }
    (None, diagnostics)
}
