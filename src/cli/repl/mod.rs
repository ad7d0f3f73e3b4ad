//! The `ublc repl` command. The [`eval`] command is here too, because it is a session with one
//! entry.

mod commands;
pub mod eval;
mod lines;
mod runner;

use std::cell::LazyCell;
use std::ops::ControlFlow;

use self::lines::{InputLine, LineReader};
use self::runner::{EntryOutcome, Runner, Streams};
use super::flags::{RunFlags, Settings};
use super::language::Changes;
use super::{Failure, Reporter, output};
use crate::dialect::Dialect;
use crate::driver::Checks;
use crate::repl::{EntryResult, ReplSession, entry};

/// Try declarations, statements and expressions, one entry at a time
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ublc repl\n  printf 'var x: u8 = 200\\nx + 100\\n' | ublc repl"
)]
pub struct ReplCommand {
    /// Stop an entry after N instructions
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,

    #[command(flatten)]
    flags: RunFlags,
}

/// The language of a session.
struct SessionLanguage {
    changes: Changes,
    /// UBL's own grammar is built only if `--grammar` is not given.
    own: LazyCell<Dialect>,
}

impl SessionLanguage {
    fn load(settings: &Settings, reporter: &mut Reporter) -> Result<SessionLanguage, Failure> {
        let changes = settings.changes(reporter)?;
        if changes.dialect.as_ref().is_some_and(|it| !it.has_expressions()) {
            let text = "this needs a grammar in which an `Expression` can be followed by `;`";
            return Err(Failure::usage(text.into()));
        }
        Ok(SessionLanguage { changes, own: LazyCell::new(Dialect::ubl) })
    }

    /// The generated parser cannot parse an expression alone, so that needs a table built at run time.
    fn grammar(&self) -> &Dialect {
        self.changes.dialect.as_ref().unwrap_or_else(|| &self.own)
    }

    /// Starts a session. `name` is the file name that messages show for an entry.
    fn session<'a>(&'a self, name: &'static str, settings: &'a Settings) -> ReplSession<'a> {
        let (language, options) = (self.changes.language(), settings.options.clone());
        ReplSession::new(name, &settings.disk, self.grammar(), language, options)
    }
}

struct ReplLoop<'a> {
    session: ReplSession<'a>,
    settings: &'a Settings,
    language: &'a SessionLanguage,
    runner: Runner<'a>,
    lines: LineReader,
    reporter: &'a mut Reporter,
    has_failed: bool,
}

impl ReplCommand {
    pub fn execute(self, reporter: &mut Reporter) -> Result<u8, Failure> {
        let settings = &self.flags.settings(Checks::All, false)?;
        let language = &SessionLanguage::load(settings, reporter)?;
        let session = language.session("<repl>", settings);
        let mut streams = Streams::new();
        let runner = Runner::new(&mut streams, self.max_steps).interruptible();
        let lines = LineReader::new()?;
        if lines.is_terminal() {
            output::print("UBL. `:help` lists the commands, and Ctrl-D exits.\n")?;
        }
        let mut repl =
            ReplLoop { session, settings, language, runner, lines, reporter, has_failed: false };
        repl.run()?;
        // Failures affect the exit status only for piped input. A user at a terminal has already
        // seen them.
        Ok(u8::from(repl.has_failed && !repl.lines.is_terminal()))
    }
}

impl ReplLoop<'_> {
    fn run(&mut self) -> Result<(), Failure> {
        while let Some(text) = self.read_entry()? {
            let before = self.session.clone();
            let flow = match text.trim_start().strip_prefix(':') {
                Some(command) => self.command(command.trim_end()),
                None => self.enter(&text),
            };
            match flow {
                Ok(ControlFlow::Break(())) => break,
                Ok(ControlFlow::Continue(())) => {}
                Err(failure) => {
                    self.fail(failure);
                    self.session = before;
                }
            }
        }
        Ok(())
    }

    fn fail(&mut self, failure: Failure) {
        self.reporter.fail(failure);
        self.has_failed = true;
    }

    /// Reads lines until they form a complete entry. Ctrl-C discards the lines typed so far.
    fn read_entry(&mut self) -> Result<Option<String>, Failure> {
        let mut text = String::new();
        loop {
            match self.lines.read(if text.is_empty() { "ubl> " } else { " ..> " })? {
                InputLine::Text(line) => text += &(line + "\n"),
                InputLine::Interrupted => text.clear(),
                InputLine::Unreadable(failure) => self.fail(failure),
                InputLine::End => return Ok(Some(text).filter(|text| !text.is_empty())),
            }
            let is_command = text.trim_start().starts_with(':');
            if !text.is_empty() && (is_command || entry::is_complete(&text)) {
                self.lines.remember(text.trim());
                return Ok(Some(text));
            }
        }
    }

    /// Runs the parts of an entry in order, and stops at the first that fails.
    fn enter(&mut self, text: &str) -> Result<ControlFlow<()>, Failure> {
        if entry::starts_with_else(text) {
            let text = "the `if` has run already; an `else` goes on the line of the `}` before it";
            return Err(Failure::usage(text.into()));
        }
        for part in entry::split(text, self.session.dialect()) {
            let mut job = match self.session.enter(part) {
                EntryResult::Run(job) => job,
                EntryResult::Declared(messages) => {
                    self.reporter.report(&messages.diagnostics, &messages.sources);
                    continue;
                }
                EntryResult::Refused(messages) => {
                    return Err(self.reporter.refuse(&messages.diagnostics, &messages.sources));
                }
            };
            let ending = self.runner.run(&mut job, &mut self.lines, self.reporter);
            self.runner.end_line()?;
            let why = match ending? {
                EntryOutcome::Finished => {
                    let value = self.session.finish(*job, self.runner.machine());
                    value.map_or(Ok(()), |value| output::print(&(value + "\n")))?;
                    continue;
                }
                EntryOutcome::Exit(0) => return Ok(ControlFlow::Break(())),
                EntryOutcome::Exit(status) => format!("the entry exited with status {status}"),
                EntryOutcome::Interrupted => "the entry was interrupted".into(),
            };
            self.reporter.remark(&format!("{why}, and the variables are as they were before it"));
            return Err(Failure::Reported);
        }
        // Only an unclosed comment gets here. The parser reports any other incomplete entry.
        if !entry::is_complete(text) {
            return Err(Failure::usage("the input ends inside a comment; `*/` closes it".into()));
        }
        Ok(ControlFlow::Continue(()))
    }
}
