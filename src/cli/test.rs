//! The `ublc test` command, which runs the acts whose names start with `test_`.

use std::cell::RefCell;
use std::io;
use std::path::PathBuf;
use std::slice;

use ublc_source::wording::{counted, visible};
use ublc_source::{Diagnostic, Sources};
use ublc_uxn::varvara::{Computer, MAX_KEPT_BYTES, Transcript};
use ublc_uxn::{Fault, Host, RunEnd, RunOptions};

use super::disk;
use super::failure::STEP_LIMIT_STATUS;
use super::flags::{RunFlags, Settings};
use super::input::{InputFile, KindFlag, files_under};
use super::{Failure, Reporter, output};
use crate::driver::Language;
use crate::driver::{self, Analysed, Batch, Checks, CompileInput, Options};

/// The target size of a batch of tests. The rest of memory is a margin, in case the next tests are
/// larger than the previous ones.
const BATCH_BYTES: usize = 0xe000;

/// Run each act whose name starts with test_, on a fresh machine
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ublc test tests/std/str.ubl\n  ublc test --filter copy tests/std"
)]
pub struct TestCommand {
    /// .ubl files, which need no `main`, folders to search for them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Run only the tests whose names contain this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,

    /// Stop a test after N instructions, and end with status 124
    #[arg(long, value_name = "N", default_value_t = 100_000_000)]
    max_steps: u64,

    #[command(flatten)]
    kind: KindFlag,

    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    filtered: usize,
    unusable_files: usize,
    status: u8,
}

impl Tally {
    fn summary(&self) -> String {
        let mut summary = format!("{} passed, {} failed", self.passed, self.failed);
        if self.filtered > 0 {
            summary += &format!(", {} filtered out", self.filtered);
        }
        if self.unusable_files > 0 {
            summary += &format!(", {} not run", counted(self.unusable_files, "file"));
        }
        summary
    }
}

/// Why a test did not pass.
struct TestFailure {
    /// The exit status that this failure gives the command.
    status: u8,
    errors: Vec<Diagnostic>,
    /// The end of what the test wrote.
    transcript: Vec<u8>,
    /// Whether the test might pass if it is compiled alone. It then has more memory, and more of
    /// its calls are inlined.
    should_retry_alone: bool,
}

impl TestFailure {
    fn to_compile(errors: Vec<Diagnostic>) -> TestFailure {
        TestFailure { status: 1, errors, transcript: Vec::new(), should_retry_alone: false }
    }
}

/// A file that has been checked.
struct Suite<'a> {
    analysed: &'a Analysed,
    sources: &'a Sources,
    options: &'a Options,
    max_steps: u64,
}

impl TestCommand {
    /// Tests every file, even if earlier files have errors.
    pub fn execute(self, reporter: &mut Reporter) -> Result<u8, Failure> {
        let settings = self.flags.settings(Checks::All, false)?;
        let (changes, mut tally) = (settings.changes(reporter)?, Tally::default());
        for path in self.files.iter().flat_map(|path| files_under(path)) {
            let tested =
                path.and_then(|path| InputFile::ubl(&path, &self.kind)).and_then(|input| {
                    self.file(&input, &settings, changes.language(), &mut tally, reporter)
                });
            if let Err(failure) = tested {
                tally.unusable_files += 1;
                tally.status = tally.status.max(reporter.fail(failure));
            }
        }
        output::print(&(tally.summary() + "\n"))?;
        if tally.passed + tally.failed + tally.unusable_files == 0 {
            return Err(self.none_ran(tally.filtered));
        }
        if !settings.options.assertions {
            reporter.remark("`--no-assert` left the assertions out");
        }
        Ok(tally.status)
    }

    fn none_ran(&self, filtered: usize) -> Failure {
        let why = match filtered {
            0 => "a test is an act whose name starts with `test_`, and there is none".into(),
            _ => format!("no test has `{}` in its name, as `--filter` asks", self.filter),
        };
        let text = format!("no test was run: {why}");
        Failure::Message { code: "no-tests", file: None, text, status: 1 }
    }

    fn file(
        &self,
        input: &InputFile,
        settings: &Settings,
        language: Language,
        tally: &mut Tally,
        reporter: &mut Reporter,
    ) -> Result<(), Failure> {
        let mut sources = Sources::default();
        let file = input.read_source(&settings.disk, &mut sources)?;
        let (analysed, mut diagnostics) =
            CompileInput::file(&settings.disk, file, language).analyse(&mut sources, false);
        let mut tests = analysed.tests(&mut diagnostics);
        reporter.stop_at_errors(&diagnostics, &sources)?;
        let suite = Suite {
            analysed: &analysed,
            sources: &sources,
            options: &settings.options,
            max_steps: self.max_steps,
        };
        let path = visible(&input.path.to_string_lossy());
        tally.filtered += tests.extract_if(.., |test| !test.name.contains(&self.filter)).count();
        suite.run_all(&tests, |test, result| {
            let name = &test.name;
            let Err(TestFailure { status, errors, transcript, .. }) = result else {
                tally.passed += 1;
                return output::print(&format!("ok     {path} {name}\n"));
            };
            tally.failed += 1;
            tally.status = tally.status.max(status);
            output::print(&format!("FAILED {path} {name}\n{}", indented(&transcript)))?;
            reporter.report(&errors, &sources);
            Ok(())
        })
    }
}

impl Suite<'_> {
    /// Runs the tests, and calls `report` with each result as soon as it is known.
    fn run_all(
        &self,
        mut tests: &[driver::TestAct],
        mut report: impl FnMut(&driver::TestAct, Result<(), TestFailure>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut most = tests.len();
        while let Some(first) = tests.first() {
            let (count, bytes) = match self.compile(&tests[..most.min(tests.len())]) {
                Ok(batch) => {
                    for (test, &start) in tests.iter().zip(&batch.starts) {
                        report(test, self.judge(test, &batch, start))?;
                    }
                    (batch.starts.len(), batch.program.assembly.end)
                }
                Err(failed) => report(first, Err(failed)).map(|()| (1, BATCH_BYTES))?,
            };
            tests = &tests[count..];
            // Compiling a batch that does not fit wastes time, so the size of the next batch is
            // estimated from this one.
            most = (count * BATCH_BYTES / bytes).max(count + 1);
        }
        Ok(())
    }

    fn compile(&self, tests: &[driver::TestAct]) -> Result<Batch<'_>, TestFailure> {
        self.analysed
            .compile_tests(tests, self.sources, self.options)
            .map_err(TestFailure::to_compile)
    }

    /// Runs one test. If the other tests in its batch may have caused a failure, it runs the test
    /// again alone.
    fn judge(&self, test: &driver::TestAct, batch: &Batch, start: u16) -> Result<(), TestFailure> {
        match self.run(test, batch, start) {
            Err(TestFailure { should_retry_alone: true, .. }) if batch.starts.len() > 1 => {
                let alone = self.compile(slice::from_ref(test))?;
                self.run(test, &alone, alone.starts[0])
            }
            result => result,
        }
    }

    fn run(&self, test: &driver::TestAct, batch: &Batch, start: u16) -> Result<(), TestFailure> {
        let (program, max_steps) = (&batch.program, self.max_steps);
        let kept = RefCell::default();
        let (mut output, mut error) =
            (Transcript::of_the_end(&kept), Transcript::of_the_end(&kept));
        let host = Host { folder: disk::working_folder(), ..Host::sealed(&mut output, &mut error) };
        let options =
            RunOptions { max_steps: Some(max_steps), check_stacks: true, flush_lines: false };
        let mut computer = Computer::new(&program.assembly.rom, &[], host, options);
        computer.machine_mut().set_monitor(program.monitor());
        computer.start_at(start);
        let end = computer.serve(&mut io::empty(), &mut Computer::run_until_idle).end;
        let transcript = kept.take();
        let written = String::from_utf8_lossy(&transcript);
        let should_retry_alone =
            matches!(end, RunEnd::Fault(Fault::Stack(_))) || batch.may_have_lacked_memory(&written);
        let (status, error) = match end {
            RunEnd::Exit(0)
                if computer.has_exited() || driver::has_returned(computer.machine()) =>
            {
                return Ok(());
            }
            RunEnd::Exit(0) => {
                let message = format!("`{}` stopped before its end", test.name);
                let causes = "possible causes: a call of `null`, or a `BRK` in a raw block";
                (1, Diagnostic::error("test-stopped", test.span, message).note(causes))
            }
            RunEnd::Fault(fault) => (1, program.explain(&fault, self.sources)),
            RunEnd::StepLimit => {
                let here = computer.pc().and_then(|pc| program.origins().at(pc).span);
                let count = computer.instructions();
                let message = format!("`{}` was stopped after {count} instructions", test.name);
                let error = Diagnostic::error("test-too-long", here.unwrap_or(test.span), message);
                (STEP_LIMIT_STATUS, error.label("it was here").help("`--max-steps` sets the limit"))
            }
            other => {
                let status = if let RunEnd::Exit(status) = other { status } else { 1 };
                let message = format!("`{}` exited with status {status}", test.name);
                let exited = Diagnostic::error("test-exited", test.span, message);
                (1, batch.failed_assertion(test, &written).unwrap_or(exited))
            }
        };
        Err(TestFailure { status, errors: vec![error], transcript, should_retry_alone })
    }
}

fn indented(transcript: &[u8]) -> String {
    let cut = if transcript.len() >= MAX_KEPT_BYTES { "    …\n" } else { "" };
    let lines = String::from_utf8_lossy(transcript);
    cut.to_owned()
        + &lines.lines().map(|line| format!("    {}\n", visible(line))).collect::<String>()
}
