//! The `ublc eval` command, which runs one expression.

use std::ffi::OsString;
use std::io;

use super::runner::{EntryOutcome, Runner, Streams};
use crate::cli::flags::RunFlags;
use crate::cli::{Failure, Reporter, output};
use crate::driver::Checks;
use crate::repl::EntryResult;

/// Compile and run one expression, and print its value and type
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc eval '200 as u8 + 100'\n  ublc eval 'math.sqrt(1000)'")]
pub struct EvalCommand {
    /// The expression; it can use the standard modules
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: String,

    /// Stop with status 124 after N instructions
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,

    #[command(flatten)]
    flags: RunFlags,
}

/// Splits `-O0` into `-O 0` for `ublc eval`. An expression may start with `-`, so clap would read
/// `-O0` as the expression. It recognises `-O` alone as a flag.
pub fn split_level_flags(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let (mut apart, mut is_eval, mut flags_ended) = (Vec::new(), false, false);
    for word in words {
        is_eval |= word == "eval";
        flags_ended |= word == "--";
        match word.to_str() {
            Some(level @ ("-O0" | "-O2" | "-Os")) if is_eval && !flags_ended => {
                apart.extend(["-O", &level[2..]].map(OsString::from));
            }
            _ => apart.push(word),
        }
    }
    apart
}

impl EvalCommand {
    pub fn execute(self, reporter: &mut Reporter) -> Result<u8, Failure> {
        let settings = self.flags.settings(Checks::All, false)?;
        let language = super::SessionLanguage::load(&settings, reporter)?;
        let mut session = language.session("<expression>", &settings);
        let mut job = match session.evaluate(&self.expression) {
            EntryResult::Run(job) => job,
            EntryResult::Refused(messages) | EntryResult::Declared(messages) => {
                return Err(reporter.refuse(&messages.diagnostics, &messages.sources));
            }
        };
        let mut streams = Streams::new();
        let mut runner = Runner::new(&mut streams, self.max_steps);
        if let EntryOutcome::Exit(status) = runner.run(&mut job, &mut io::stdin(), reporter)? {
            return Ok(status);
        }
        if let Some(value) = session.finish(*job, runner.machine()) {
            runner.end_line()?;
            output::print(&(value + "\n"))?;
        }
        Ok(0)
    }
}
