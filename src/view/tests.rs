//! Runs every view on every sample program, with or without errors. `tests/show` checks the
//! contents of the views.

use std::fs;
use std::path::{Path, PathBuf};

use ublc_backend::ir::OptimisationPass;
use ublc_document::ViewDocument;
use ublc_document::formats::{Format, write};
use ublc_source::{MemoryLoader, has_errors};

use super::ast::{AstShape, AstView};
use super::attrs::{AttrsView, Selection};
use super::cfg::CfgView;
use super::dis::DisView;
use super::symbols::SymbolsView;
use super::tal::TalView;
use super::tokens::TokensView;
use super::trace::TraceView;
use super::tree::TreeView;
use super::*;
use crate::dialect::Dialect;
use crate::driver::Language;
use crate::driver::{self, CompileInput, Level, Options};
use crate::syntax::{Unit, highlight};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// Writing a document is slow in a debug build, so only the documents of single acts are written.
fn check(focus: Focus, document: ViewDocument, json: impl FnOnce() -> Json) {
    assert!(!document.is_empty());
    if focus.act.is_some() {
        assert!(write(&document, Format::Text).is_some() && json().get().starts_with('{'));
    }
}

fn show_front_end(subject: CompileInput, sources: &Sources, dialect: &Dialect) {
    let (tokens, (parsed, diagnostics)) = (subject.lex(sources).0, subject.parse(sources));
    let trace = dialect.trace(sources, subject.file, Unit::File);
    assert!(trace.is_accepted || has_errors(&diagnostics));
    for act in [None, parsed.acts(sources).first().map(|act| act.span)] {
        let focus = Focus { sources, act };
        let tokens = TokensView { focus, tokens: &tokens };
        check(focus, tokens.document(), || tokens.json());
        let steps = TraceView { focus, dialect, trace: &trace };
        assert!(!steps.document().is_empty());
        let (tree, ast) = (TreeView::new(&steps), AstView::new(focus, &parsed.ast, parsed.root));
        check(focus, tree.document(true, ast.node_count()), || tree.json());
        for shape in [AstShape::Plain, AstShape::Binary, AstShape::Parens] {
            check(focus, ast.document(shape), || ast.json());
        }
    }
}

/// Returns whether the program compiled.
fn show_later_stages(
    subject: CompileInput,
    sources: &mut Sources,
    level: Level,
    pass: OptimisationPass,
) -> bool {
    let options = Options { level, ..Options::default() };
    let built =
        driver::compile(sources, subject.loader, subject.file, Language::default(), &options).0;
    let (analysed, record, mut diagnostics) = subject.annotate(sources);
    let graphs = analysed.graphs(sources, &options, Some(pass), &diagnostics);
    let program = analysed.compile(sources, &options, &mut diagnostics);
    if let Some(built) = &built {
        let again = &program.as_ref().unwrap().assembly;
        assert_eq!((&built.assembly.rom, &built.assembly.labels), (&again.rom, &again.labels));
    }
    for act in [None, analysed.acts(sources).first().map(|act| act.span)] {
        let focus = Focus { sources, act };
        let attrs = AttrsView::new(focus, &analysed, &record, Selection::Informative);
        let mut order = attrs.instances.iter().enumerate();
        assert!(order.all(|(index, it)| it.sources.iter().all(|&source| source < index)));
        assert!(!attrs.document().is_empty());
        let symbols = SymbolsView::new(focus, &analysed, program.as_ref());
        check(focus, symbols.document(), || symbols.json());
        if let (Some(graphs), Some(program)) = (&graphs, &program) {
            let cfg = CfgView::new(focus, graphs, Some(pass));
            check(focus, cfg.document(), || cfg.json());
            let (tal, dis) = (TalView::new(focus, program), DisView::of_program(focus, program));
            check(focus, tal.document(), || tal.json());
            check(focus, dis.document(), || dis.json());
        }
    }
    built.is_some()
}

#[test]
fn every_sample_program_shows_at_every_stage_and_is_compiled_as_ever() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files = ["examples", "tests/conformance"].map(|it| files_in(&root.join(it))).concat();
    files.sort();
    let add = |loader: MemoryLoader, path| loader.with(path, fs::read(path).unwrap());
    let (loader, dialect) = (files.iter().fold(MemoryLoader::default(), add), Dialect::ubl());
    let (levels, mut compiled) = ([Level::O2, Level::O0, Level::Os], 0);
    let programs = files.iter().filter(|path| path.extension() == Some("ubl".as_ref()));
    for ((path, level), pass) in
        programs.zip(levels.iter().cycle()).zip(OptimisationPass::ALL.iter().cycle())
    {
        println!("{} at {level:?}", path.display());
        let mut sources = Sources::default();
        let subject =
            CompileInput::file(&loader, sources.load(&loader, path).unwrap(), Language::default());
        show_front_end(subject, &sources, &dialect);
        compiled += usize::from(show_later_stages(subject, &mut sources, *level, *pass));
    }
    assert!(compiled > 50);
}

#[test]
fn broken_text_has_its_tokens_and_its_acts() {
    let text = "act f( { u8 // c\n 'x' \"s\" 7 $ } act g() {@ a @} act h() { x = ";
    let classes: Vec<&str> = highlight(text, None).iter().map(|it| it.1.name()).take(10).collect();
    let expected = "keyword name operator operator type comment number string number invalid";
    assert_eq!(classes.join(" "), expected);

    let (mut sources, loader) = (Sources::default(), MemoryLoader::default());
    let file = sources.add("main.ubl", text);
    let acts =
        CompileInput::file(&loader, file, Language::default()).parse(&sources).0.acts(&sources);
    assert_eq!(acts.iter().map(|act| act.name.as_str()).collect::<Vec<_>>(), ["f", "g", "h"]);
    assert_eq!(sources.text(acts[1].span), "act g() {@ a @}");
}

#[test]
fn one_dialect_serves_many_threads() {
    let dialect = Dialect::ubl();
    let count = || dialect.table().state_count();
    assert_eq!(std::thread::scope(|scope| scope.spawn(count).join().unwrap()), count());
}
