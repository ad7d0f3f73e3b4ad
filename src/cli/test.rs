//! `ublc test`.

use std::cell::RefCell;
use std::io;
use std::path::PathBuf;

use cap_std::fs::Dir;

use super::disk::Disk;
use super::flags::{CompileFlags, Settings};
use super::input::{Input, Kind, KindFlag, files_under};
use super::{Failure, Reporter, output};
use crate::driver::{self, Analysed, Program, Subject};
use crate::source::wording::{counted, visible};
use crate::source::{Diagnostic, Sources, has_errors};
use crate::syntax::Dialect;
use crate::uxn::varvara::{Computer, MOST_KEPT_BYTES, Transcript};
use crate::uxn::{End, Host, RunOptions};

/// Run each act whose name starts with test_, on a fresh machine
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ublc test tests/std/str.ubl\n  ublc test --filter copy tests/std"
)]
pub struct Test {
    /// .ubl files, which need no `main`, folders to search for them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Run only the tests whose names hold this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,

    /// Stop a test after N instructions, and end with status 124
    #[arg(long, value_name = "N", default_value_t = 100_000_000)]
    max_steps: u64,

    #[command(flatten)]
    kind: KindFlag,

    #[command(flatten)]
    flags: CompileFlags,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    filtered: usize,
    unusable_files: usize,
    status: u8,
}

/// A file that has been checked.
struct Suite<'a> {
    analysed: &'a Analysed,
    sources: &'a Sources,
}

impl Test {
    /// Takes every file, whatever is wrong with the ones before it.
    pub fn execute(self, reporter: &mut Reporter) -> Result<u8, Failure> {
        let settings = self.flags.settings()?;
        let (dialect, mut tally) = (settings.dialect(reporter)?, Tally::default());
        for path in self.files.iter().flat_map(|path| files_under(path)) {
            let tested = path.and_then(|path| Input::new(&path, &self.kind)).and_then(|input| {
                self.file(&input, &settings, dialect.as_ref(), &mut tally, reporter)
            });
            if let Err(failure) = tested {
                tally.unusable_files += 1;
                tally.status = tally.status.max(reporter.fail(failure));
            }
        }
        let mut summary = format!("{} passed, {} failed", tally.passed, tally.failed);
        summary.extend((tally.filtered > 0).then(|| format!(", {} filtered out", tally.filtered)));
        summary.extend(
            (tally.unusable_files > 0)
                .then(|| format!(", {} not run", counted(tally.unusable_files, "file"))),
        );
        output::print(&(summary + "\n"))?;
        if tally.passed + tally.failed + tally.filtered + tally.unusable_files == 0 {
            reporter.remark("a test is an act whose name starts with `test_`, and there is none");
        }
        if !settings.options.assertions {
            reporter.remark("`--no-assert` left the assertions out");
        }
        Ok(tally.status)
    }

    fn file(
        &self,
        input: &Input,
        settings: &Settings,
        dialect: Option<&Dialect>,
        tally: &mut Tally,
        reporter: &mut Reporter,
    ) -> Result<(), Failure> {
        if input.kind != Kind::Ubl {
            return Err(Failure::usage(format!("`{}` is not UBL", input.path.display())));
        }
        let mut sources = Sources::default();
        let file = input.read_source(&mut sources)?;
        let (analysed, mut diagnostics) =
            Subject::file(&Disk, file, dialect).analyse(&mut sources, false);
        let tests = analysed.tests(&mut diagnostics);
        reporter.report(&diagnostics, &sources);
        if has_errors(&diagnostics) {
            return Err(Failure::Reported);
        }
        let suite = Suite { analysed: &analysed, sources: &sources };
        for test in &tests {
            if !test.name.contains(&self.filter) {
                tally.filtered += 1;
                continue;
            }
            let (mut errors, transcript) = (Vec::new(), RefCell::default());
            let status = match analysed.compile_test(test, &sources, &settings.options, &mut errors)
            {
                Some(program) => self.run(&suite, test, &program, &transcript, &mut errors),
                None => 1,
            };
            *(if status == 0 { &mut tally.passed } else { &mut tally.failed }) += 1;
            tally.status = tally.status.max(status);
            let (verdict, path) =
                (if status == 0 { "ok" } else { "FAILED" }, input.path.to_string_lossy());
            let shown = if status == 0 { String::new() } else { indented(&transcript.take()) };
            output::print(&format!("{verdict:<6} {} {}\n{shown}", visible(&path), test.name))?;
            reporter.report(&errors, &sources);
        }
        Ok(())
    }

    /// Gives 0 for a pass, and else the status with which the command is to end.
    fn run(
        &self,
        suite: &Suite,
        test: &driver::Test,
        program: &Program,
        transcript: &RefCell<Vec<u8>>,
        errors: &mut Vec<Diagnostic>,
    ) -> u8 {
        let streams = &mut (Transcript::of_the_end(transcript), Transcript::of_the_end(transcript));
        let folder = Dir::open_ambient_dir(".", cap_std::ambient_authority()).ok();
        let host = Host { folder, ..Host::sealed(&mut streams.0, &mut streams.1) };
        let options =
            RunOptions { max_steps: Some(self.max_steps), check_stacks: true, flush_lines: false };
        let mut computer = Computer::new(&program.assembly.rom, &[], host, options);
        let end = computer.serve(&mut io::empty(), &mut Computer::settle).end;
        let name = &test.name;
        let (status, error) = match end {
            End::Exit(0) => return 0,
            End::StackFault(fault) => (1, program.explain(&fault)),
            End::StepLimit => {
                let here = computer.pc().and_then(|pc| program.origins().at(pc).span);
                let message = format!("`{name}` was stopped after {} instructions", self.max_steps);
                let error = Diagnostic::error("test-too-long", here.unwrap_or(test.span), message);
                (124, error.label("it was here").help("`--max-steps` sets the limit"))
            }
            other => {
                let written = String::from_utf8_lossy(&transcript.borrow()).into_owned();
                let status = if let End::Exit(status) = other { status } else { 1 };
                let exited = || {
                    Diagnostic::error(
                        "test-exited",
                        test.span,
                        format!("`{name}` exited with status {status}"),
                    )
                };
                (
                    1,
                    suite
                        .analysed
                        .failed_assertion(test, &written, suite.sources)
                        .unwrap_or_else(exited),
                )
            }
        };
        errors.push(error);
        status
    }
}

fn indented(transcript: &[u8]) -> String {
    let cut = if transcript.len() >= MOST_KEPT_BYTES { "    …\n" } else { "" };
    let lines = String::from_utf8_lossy(transcript);
    cut.to_owned()
        + &lines.lines().map(|line| format!("    {}\n", visible(line))).collect::<String>()
}
