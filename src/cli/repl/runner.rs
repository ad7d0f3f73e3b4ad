//! Runs one entry after another on the same machine, so that its devices keep their state.

use std::cell::Cell;
use std::io::{self, IsTerminal, Read, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::SIGINT;
use signal_hook::flag;
use ublc_uxn::varvara::{Activity, Computer};
use ublc_uxn::{Host, Machine, RunEnd, RunOptions};

use crate::cli::{Failure, Reporter, disk, output, terminal};
use crate::driver::has_returned;
use crate::repl::Job;

/// The number of instructions between two checks for Ctrl-C. It is small enough that Ctrl-C seems
/// immediate.
const SLICE: u64 = 1 << 18;

/// The exit status that a shell reports for a process that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// Whether no entry is running. Ctrl-C sets this flag to stop the running entry.
static IS_IDLE: AtomicBool = AtomicBool::new(true);

pub enum EntryOutcome {
    Finished,
    Exit(u8),
    Interrupted,
}

pub struct Streams {
    output: TrackedOutput,
    error: Box<dyn Write>,
}

/// Standard output, with a flag that says whether its last line is unfinished.
struct TrackedOutput(Rc<Cell<bool>>, Box<dyn Write>);

impl Write for TrackedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.1.write(bytes)?;
        if let Some(&last) = bytes[..count].last() {
            self.0.set(last != b'\n');
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

impl Streams {
    pub fn new() -> Streams {
        let output = TrackedOutput(Rc::default(), terminal::for_any_bytes(io::stdout()));
        Streams { output, error: terminal::for_any_bytes(io::stderr()) }
    }
}

pub struct Runner<'a> {
    computer: Computer<'a>,
    is_in_line: Rc<Cell<bool>>,
}

impl<'a> Runner<'a> {
    pub fn new(streams: &'a mut Streams, max_steps: Option<u64>) -> Runner<'a> {
        let is_in_line = streams.output.0.clone();
        let host = Host {
            output: &mut streams.output,
            error: &mut streams.error,
            folder: disk::working_folder(),
            clock: ublc_host::CLOCK,
        };
        let options =
            RunOptions { max_steps, check_stacks: true, flush_lines: io::stdout().is_terminal() };
        Runner { computer: Computer::new(&[], &[], host, options), is_in_line }
    }

    /// Makes Ctrl-C stop the running entry. When no entry is running, Ctrl-C ends the process as
    /// usual.
    pub fn interruptible(self) -> Self {
        // If a handler cannot be installed, Ctrl-C simply ends the process.
        _ = flag::register_conditional_shutdown(SIGINT, INTERRUPTED, &IS_IDLE);
        _ = flag::register(SIGINT, &IS_IDLE);
        self
    }

    pub fn machine(&self) -> &Machine {
        self.computer.machine()
    }

    pub fn end_line(&mut self) -> Result<(), Failure> {
        if self.is_in_line.take() { output::print("\n") } else { Ok(()) }
    }

    pub fn run(
        &mut self,
        job: &mut Job,
        input: &mut dyn Read,
        reporter: &mut Reporter,
    ) -> Result<EntryOutcome, Failure> {
        reporter.report(&job.draft.take_diagnostics(), &job.draft.sources);
        for name in job.cleared.drain(..) {
            reporter.remark(&format!("the type of `{name}` has changed, so its value is reset"));
        }
        self.computer.reload(job.rom());
        self.computer.machine_mut().set_monitor(job.monitor());
        IS_IDLE.store(false, Ordering::Relaxed);
        let flow = self.work(input);
        IS_IDLE.store(true, Ordering::Relaxed);
        let outcome = match (self.computer.flush(), flow) {
            (ControlFlow::Break(end), _) | (_, ControlFlow::Break(end)) => {
                self.computer.finish(end)
            }
            (_, ControlFlow::Continue(EntryOutcome::Finished))
                if !has_returned(self.computer.machine()) =>
            {
                return Err(reporter.refuse(&[job.stopped()], &job.draft.sources));
            }
            (_, ControlFlow::Continue(ending)) => return Ok(ending),
        };
        match outcome.end {
            RunEnd::Exit(status) => Ok(EntryOutcome::Exit(status)),
            RunEnd::Interrupted => Ok(EntryOutcome::Interrupted),
            RunEnd::ClosedPipe => Ok(EntryOutcome::Exit(0)),
            RunEnd::InputFailed(error) if error.kind() == io::ErrorKind::ConnectionAborted => {
                Ok(EntryOutcome::Interrupted)
            }
            RunEnd::InputFailed(error) => Err(Failure::cannot_read_stdin(error)),
            RunEnd::OutputFailed(error) => Err(Failure::cannot_write_stdout(error)),
            RunEnd::StepLimit => Err(Failure::step_limit(Path::new("<expression>"), &outcome)),
            RunEnd::Fault(fault) => {
                let (error, sources) = job.explain(&fault);
                Err(reporter.refuse(&[error], sources))
            }
        }
    }

    fn work(&mut self, input: &mut dyn Read) -> ControlFlow<RunEnd, EntryOutcome> {
        while !IS_IDLE.load(Ordering::Relaxed) {
            match self.computer.work(SLICE)? {
                Activity::Busy => self.computer.flush()?,
                Activity::Idle if self.computer.wants_input() => {
                    self.computer.wait_for_input(input)?
                }
                Activity::Idle => return ControlFlow::Continue(EntryOutcome::Finished),
            }
        }
        ControlFlow::Continue(EntryOutcome::Interrupted)
    }
}
