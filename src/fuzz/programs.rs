//! Fuzz targets for UBL programs and REPL sessions, from the lexer to the machine.

use std::cell::LazyCell;
use std::io;

use ublc_source::{FileId, MemoryLoader, Sources, has_errors};
use ublc_uxn::varvara::Computer;
use ublc_uxn::{Host, RunEnd, RunOptions};

use super::{choose, open, report, write};
use crate::dialect::Dialect;
use crate::driver::Language;
use crate::driver::{Checks, CompileInput, Level, Options};
use crate::repl::{EntryResult, ReplSession, entry};
use crate::semantics::AttributeGrammar;
use crate::syntax;
use crate::view::Focus;
use crate::view::ast::{AstShape, AstView};
use crate::view::attrs::{AttrsView, Selection};
use crate::view::dis::DisView;
use crate::view::symbols::SymbolsView;

const RUN: RunOptions =
    RunOptions { max_steps: Some(5000), check_stacks: true, flush_lines: false };

fn options(bytes: &[u8]) -> Options {
    let all = [Checks::None, Checks::Basic, Checks::None, Checks::All];
    Options {
        level: choose(bytes, &[Level::O0, Level::O2, Level::Os]),
        assertions: true,
        checks: choose(bytes, &all),
    }
}

pub fn ubl(bytes: &[u8]) {
    let Some((mut sources, file, loader)) = open("main.ubl", bytes) else { return };
    let (analysed, record, mut diagnostics) =
        CompileInput::file(&loader, file, Language::default()).annotate(&mut sources);
    let program = analysed.compile(&sources, &options(bytes), &mut diagnostics);
    report(&diagnostics, &sources);

    let focus = Focus::whole(&sources);
    let view = match (choose(bytes, &[0, 1, 2, 3, 4]), &program) {
        (0, _) => AttrsView::new(focus, &analysed, &record, Selection::Informative).document(),
        (1, _) => SymbolsView::new(focus, &analysed, program.as_ref()).document(),
        (2, Some(program)) => DisView::of_program(focus, program).document(),
        _ => AstView::new(focus, &analysed.ast, analysed.root).document(AstShape::Parens),
    };
    write(bytes, &view);

    if !has_errors(&diagnostics) {
        formatting_is_stable(&sources, file);
    }
    let Some(program) = program else { return };
    let (mut output, mut error) = (io::sink(), io::sink());
    let host = Host::sealed(&mut output, &mut error);
    let mut computer = Computer::new(&program.assembly.rom, &[], host, RUN);
    computer.machine_mut().set_monitor(program.monitor());
    if let RunEnd::Fault(fault) = computer.serve(&mut &*bytes, &mut Computer::run_until_idle).end {
        report(&[program.explain(&fault, &sources)], &sources);
    }
    let written = sources.add("main.tal", &program.uxntal(&sources));
    let again = ublc_uxn::assemble_file(&mut sources, &loader, written).0;
    assert!(again.is_some_and(|it| it.rom == program.assembly.rom), "the Uxntal gives another ROM");
}

fn formatting_is_stable(sources: &Sources, file: FileId) {
    let once = syntax::format(sources, file, None).expect("a valid file can be formatted");
    let mut sources = Sources::default();
    let file = sources.add("main.ubl", &once);
    assert_eq!(syntax::format(&sources, file, None), Ok(once));
}

/// Reads the bytes as a `.ag` file, and compiles a program with it.
pub fn rules(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let rules = AttributeGrammar::read(&[("my.ag", text)], |messages, rules| {
        report(messages, rules.sources())
    });
    let (Some(rules), Some((mut sources, file, loader))) =
        (rules, open("main.ubl", include_bytes!("../../examples/primes.ubl")))
    else {
        return;
    };
    let subject =
        CompileInput::file(&loader, file, Language { dialect: None, rules: Some(&rules) });
    let (analysed, _, mut diagnostics) = subject.annotate(&mut sources);
    analysed.compile(&sources, &options(bytes), &mut diagnostics);
    report(&diagnostics, &sources);
}

/// Runs each line as a REPL entry.
pub fn repl(bytes: &[u8]) {
    thread_local!(static GRAMMAR: LazyCell<Dialect> = LazyCell::new(Dialect::ubl));
    let Ok(text) = str::from_utf8(bytes) else { return };
    GRAMMAR.with(|grammar| {
        let loader = MemoryLoader::default();
        let mut session =
            ReplSession::new("<repl>", &loader, grammar, Language::default(), options(bytes));
        for part in text.lines().flat_map(|line| entry::split(line, None)) {
            match session.enter(part) {
                EntryResult::Declared(it) | EntryResult::Refused(it) => {
                    report(&it.diagnostics, &it.sources)
                }
                EntryResult::Run(job) => {
                    let (mut output, mut error) = (io::sink(), io::sink());
                    let host = Host::sealed(&mut output, &mut error);
                    let mut computer = Computer::new(job.rom(), &[], host, RUN);
                    computer.machine_mut().set_monitor(job.monitor());
                    match computer.run_until_idle().break_value() {
                        None => _ = session.finish(*job, computer.machine()),
                        Some(RunEnd::Fault(fault)) => {
                            let (error, sources) = job.explain(&fault);
                            report(&[error], sources);
                        }
                        Some(_) => {}
                    }
                }
            }
        }
    });
}
