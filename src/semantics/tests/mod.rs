//! Helpers for the tests of the checker.

mod conformance;
mod dependencies;
mod grammar;
mod messages;

use std::path::{Path, PathBuf};

use ublc_source::{Diagnostic, Loader, MemoryLoader, Sources};

use super::*;
use crate::driver::load::load;
use crate::syntax::ast::Ast;

const LIBRARY: &[(&str, &str)] = &[
    (
        "board.ubl",
        "use \"two-words.ubl\" as words;\nconst WIDTH = words.N;\nvar _cells: [8]u8;\nstruct Cell { x: u8 }\nact clear() {}\nenum Side { Left = 1, Right }\n",
    ),
    ("two-words.ubl", "const N = 8;\n"),
    ("five.txt", "hello"),
    ("empty.txt", ""),
];

/// A program that has been loaded and analysed.
struct AnalysedProgram {
    sources: Sources,
    analysis: Analysis,
    diagnostics: Vec<Diagnostic>,
}

impl AnalysedProgram {
    fn new(loader: &dyn Loader, path: &Path, needs_main: bool) -> AnalysedProgram {
        let (mut ast, mut sources, mut diagnostics) = <(Ast, Sources, _)>::default();
        let file = sources.load(loader, path).unwrap();
        crate::dialect::tests::assert_parsers_agree(&sources.file(file).text);
        let modules = load(&mut ast, &mut sources, loader, file, None, &mut diagnostics);
        let analysis = Checker {
            ast: &ast,
            sources: &sources,
            modules: &modules,
            rules: AttributeGrammar::built_in(),
        }
        .analyse(needs_main, &mut diagnostics);
        AnalysedProgram { sources, analysis, diagnostics }
    }

    /// Checks a program that may load the files of `LIBRARY`.
    fn program(text: &str) -> AnalysedProgram {
        let files = LIBRARY.iter().copied().chain([("main.ubl", text)]);
        let loader = files.fold(MemoryLoader::default(), |all, (path, text)| all.with(path, text));
        AnalysedProgram::new(&loader, Path::new("main.ubl"), true)
    }

    fn error_codes(&self) -> Vec<&'static str> {
        self.errors().iter().map(|error| error.code).collect()
    }

    fn errors(&self) -> Vec<&Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).collect()
    }
}

/// The cases in a folder of `tests/conformance`, and a loader that holds all of its files.
fn conformance_cases(folder: &str) -> (Vec<PathBuf>, MemoryLoader) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance").join(folder);
    let (mut cases, mut loader, mut folders) =
        (vec![], MemoryLoader::default(), vec![root.clone()]);
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
                continue;
            }
            loader = loader.with(&path, std::fs::read(&path).unwrap());
            if folder == root && path.extension().is_some_and(|extension| extension == "ubl") {
                cases.push(path);
            }
        }
    }
    cases.sort();
    assert!(!cases.is_empty());
    (cases, loader)
}
