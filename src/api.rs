//! The public API of the library. It never reads the disk or writes to a terminal.

use std::fmt;
use std::path::{Path, PathBuf};

use ublc_source::render;
use ublc_source::{Diagnostic, FileId, MemoryLoader, Sources, Span};
use ublc_uxn::varvara::{Computer, Picture};
use ublc_uxn::{Fault, Host, RunEnd, RunOptions, RunOutcome};
use ublc_workbench::grammar::Grammar;
use ublc_workbench::limits::{LimitExceeded, Limits};
use ublc_workbench::read::ReadOptions;
use ublc_workbench::read::load;
use ublc_workbench::read::too_large;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;

use crate::driver::{self, Checks, CompiledProgram, Language, Options};

/// A source text, with the files that it may load.
#[derive(Clone, Debug)]
pub struct Input {
    path: PathBuf,
    text: String,
    files: MemoryLoader,
}

impl Input {
    /// Creates an input. Messages show `path`, and the paths in a `use` or an `embed` are relative
    /// to it.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Input {
        let (path, text) = (path.into(), text.into());
        Input { files: MemoryLoader::default().with(&path, text.as_bytes()), path, text }
    }

    /// Adds a module, a file to embed or an Uxntal include.
    pub fn with_file(self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Input {
        Input { files: self.files.with(path, bytes), ..self }
    }

    fn sources(&self) -> (Sources, FileId) {
        let mut sources = Sources::default();
        let file = sources.add(&self.path, &self.text);
        (sources, file)
    }
}

/// An error or a warning. It displays as on the command line, with the source and carets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// Whether it stops the build.
    pub is_error: bool,
    /// The kind of message, such as `unknown-name`.
    pub code: &'static str,
    /// One line that makes sense alone.
    pub summary: String,
    /// The file that it is about.
    pub path: PathBuf,
    /// The line, counted from 1.
    pub line: usize,
    /// The column, counted in characters from 1.
    pub column: usize,
    drawn: String,
}

impl Message {
    fn new(diagnostic: Diagnostic, sources: &Sources) -> Message {
        let span = diagnostic.primary.span;
        let position = sources.position(span);
        Message {
            drawn: render::human(&diagnostic, sources, false),
            is_error: diagnostic.is_error(),
            code: diagnostic.code,
            summary: diagnostic.message,
            path: sources.file(span.file).path.clone(),
            line: position.line,
            column: position.column,
        }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.drawn)
    }
}

/// What [`compile`] or [`assemble`] made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Build {
    /// The ROM, or `None` if a message is an error.
    pub rom: Option<Vec<u8>>,
    /// The messages, in source order. At most 100 are kept, and warnings are dropped before errors.
    pub messages: Vec<Message>,
}

impl Build {
    fn new(rom: Option<Vec<u8>>, diagnostics: Vec<Diagnostic>, sources: &Sources) -> Build {
        Build { rom, messages: messages(&diagnostics, sources) }
    }
}

fn messages(diagnostics: &[Diagnostic], sources: &Sources) -> Vec<Message> {
    let shown = render::most_important(diagnostics).cloned();
    shown.map(|diagnostic| Message::new(diagnostic, sources)).collect()
}

/// Compiles a UBL program.
///
/// ```
/// use ublc::{Input, Options};
///
/// let input = Input::new("main.ubl", "use \"sums.ubl\"; act main() { print(sums.twice(true)); }")
///     .with_file("sums.ubl", "act twice(n: u8) -> u8 { return n + n; }");
/// let build = ublc::compile(&input, &Options::default());
/// assert_eq!(build.rom, None);
/// assert_eq!((build.messages[0].line, build.messages[0].column), (1, 47));
/// ```
pub fn compile(input: &Input, options: &Options) -> Build {
    let (mut sources, file) = input.sources();
    let (program, diagnostics) =
        driver::compile(&mut sources, &input.files, file, Language::default(), options);
    Build::new(program.map(|program| program.assembly.rom), diagnostics, &sources)
}

/// Assembles an Uxntal program.
///
/// ```
/// let build = ublc::assemble(&ublc::Input::new("add.tal", "|0100 #01 #02 ADD"));
/// assert_eq!(build.rom.unwrap(), [0x80, 0x01, 0x80, 0x02, 0x18]);
/// ```
pub fn assemble(input: &Input) -> Build {
    let (mut sources, file) = input.sources();
    let (assembly, diagnostics) = ublc_uxn::assemble_file(&mut sources, &input.files, file);
    Build::new(assembly.map(|assembly| assembly.rom), diagnostics, &sources)
}

/// What a ROM did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// The program's exit status, or `None` if it was stopped, at the limit or by a fault.
    pub status: Option<u8>,
    /// Whether [`run_checked`] stopped it because a stack would have wrapped around.
    pub stack_fault: bool,
    /// What it wrote to the Console's write port.
    pub output: Vec<u8>,
    /// What it wrote to the Console's error port.
    pub error_output: Vec<u8>,
    /// The instructions that ran.
    pub instructions: u64,
    /// What the Screen showed at the end, if it used the Screen.
    pub picture: Option<Picture>,
    /// Why a [`CheckedProgram`] was stopped, as `ublc run` reports it.
    pub report: Option<Message>,
}

/// Runs a ROM with `input` as its standard input, for `max_steps` instructions at most. It gets no
/// other events and no files, and its clock stands at the start of the year 2000.
///
/// ```
/// let run = ublc::run(&[0x40, 0xff, 0xfd], b"", 1000); // a jump to itself
/// assert_eq!((run.status, run.instructions), (None, 1000));
/// ```
pub fn run(rom: &[u8], input: &[u8], max_steps: u64) -> Run {
    run_rom(rom, input, max_steps, false, None)
}

/// Like [`run`], but stops before a stack overflows or underflows, as `ublc run` does for UBL.
///
/// ```
/// let run = ublc::run_checked(&[0x02], b"", 1000); // a POP of nothing
/// assert_eq!((run.status, run.stack_fault, run.instructions), (None, true, 0));
/// ```
pub fn run_checked(rom: &[u8], input: &[u8], max_steps: u64) -> Run {
    run_rom(rom, input, max_steps, true, None)
}

/// A UBL program that is checked while it runs, as with `ublc run --checks`.
///
/// ```
/// use ublc::{CheckedProgram, Checks, Input, Options};
///
/// let input = Input::new("main.ubl", "var a: [8]u8; act main() { a[getc()] = 1; }");
/// let program = CheckedProgram::compile(&input, &Options::default(), Checks::All).unwrap();
/// assert_eq!(program.run(&[7], 1000).status, Some(0));
/// assert_eq!(program.run(&[8], 1000).report.unwrap().summary, "index 8, but `a` has 8 elements");
/// ```
pub struct CheckedProgram {
    program: CompiledProgram,
    sources: Sources,
}

impl CheckedProgram {
    /// Compiles a program. The messages are returned only if one of them is an error.
    pub fn compile(
        input: &Input,
        options: &Options,
        checks: Checks,
    ) -> Result<CheckedProgram, Vec<Message>> {
        let ((mut sources, file), options) = (input.sources(), Options { checks, ..*options });
        match driver::compile(&mut sources, &input.files, file, Language::default(), &options) {
            (Some(program), _) => Ok(CheckedProgram { program, sources }),
            (None, diagnostics) => Err(messages(&diagnostics, &sources)),
        }
    }

    /// Like [`run_checked`], but a failed check also stops the program, and a fault gets a
    /// [`report`](Run::report).
    pub fn run(&self, input: &[u8], max_steps: u64) -> Run {
        run_rom(&self.program.assembly.rom, input, max_steps, true, Some(self))
    }
}

fn run_rom(
    rom: &[u8],
    mut input: &[u8],
    max_steps: u64,
    check_stacks: bool,
    checked: Option<&CheckedProgram>,
) -> Run {
    let (mut output, mut error_output) = (Vec::new(), Vec::new());
    let options = RunOptions { max_steps: Some(max_steps), check_stacks, ..RunOptions::default() };
    let mut computer =
        Computer::new(rom, &[], Host::sealed(&mut output, &mut error_output), options);
    if let Some(checked) = checked {
        computer.machine_mut().set_monitor(checked.program.monitor());
    }
    let RunOutcome { end, instructions, picture, .. } =
        computer.serve(&mut input, &mut Computer::run_until_idle);
    drop(computer);
    let report = match (&end, checked) {
        (RunEnd::Fault(fault), Some(CheckedProgram { program, sources })) => {
            Some(Message::new(program.explain(fault, sources), sources))
        }
        _ => None,
    };
    let status = if let RunEnd::Exit(status) = end { Some(status) } else { None };
    let stack_fault = matches!(end, RunEnd::Fault(Fault::Stack(_)));
    Run { status, stack_fault, output, error_output, instructions, picture, report }
}

/// What [`check_grammar`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GrammarCheck {
    /// The table's summary, or `None` if a message is an error. Conflicts are not reported as
    /// messages.
    pub table: Option<TableSummary>,
    /// The errors in the grammar's file, and warnings about its useless symbols.
    pub messages: Vec<Message>,
}

/// The size of a parser's table, and its conflicts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableSummary {
    /// The number of rules, after useless rules are removed.
    pub rules: usize,
    /// The number of states, or `None` for LL(1).
    pub states: Option<usize>,
    /// The number of cells that still have more than one entry after precedence is applied.
    pub conflicts: usize,
}

/// Reads a grammar in the textbook's, Yacc's or LALRPOP's notation, and builds its table.
///
/// ```
/// use ublc::{Input, Method};
///
/// let input = Input::new("sums.txt", "E -> E + E | id");
/// let table = ublc::check_grammar(&input, Method::Lalr).table.unwrap();
/// assert_eq!((table.rules, table.states, table.conflicts), (2, Some(5), 1));
/// ```
pub fn check_grammar(input: &Input, method: Method) -> GrammarCheck {
    let (sources, file) = input.sources();
    let (reduced, mut diagnostics) = load(&sources, file, ReadOptions::default(), &Limits::USUAL);
    let table = reduced.and_then(|reduced| {
        let summary = summarise(&reduced.grammar, method);
        summary.map_err(|refusal| diagnostics.push(too_large(Span::new(file, 0..0), &refusal))).ok()
    });
    GrammarCheck { table, messages: messages(&diagnostics, &sources) }
}

fn summarise(grammar: &Grammar, method: Method) -> Result<TableSummary, LimitExceeded> {
    let (analysis, rules) =
        (GrammarAnalysis::new(grammar, Limits::USUAL), grammar.own_rules().count());
    if method == Method::Ll1 {
        return Ok(TableSummary {
            rules,
            states: None,
            conflicts: analysis.ll_table().conflicts.len(),
        });
    }
    let table = analysis.table(method)?;
    Ok(TableSummary { rules, states: Some(table.state_count()), conflicts: table.conflicts.len() })
}
