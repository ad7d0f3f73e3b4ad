//! `ublc run`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::flags::CompileFlags;
use super::input::{Input, Kind, KindFlag};
use super::{Failure, Reporter};
use crate::source::Sources;
use crate::uxn::{self, End, RunOptions, Streams};

/// Run a .ubl, .tal or .rom file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc run examples/primes.ubl\n  \
    ublc run --stats --max-steps 1000000 tool.rom -- first second")]
pub struct Run {
    /// The program, or - for standard input
    file: PathBuf,

    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,

    /// Print the instructions run and the ROM's size on standard error
    #[arg(long)]
    stats: bool,

    /// Stop with status 124 after N instructions
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,

    #[command(flatten)]
    kind: KindFlag,

    #[command(flatten)]
    flags: CompileFlags,
}

impl Run {
    /// Gives the program's exit status.
    pub fn execute(self, reporter: &mut Reporter) -> Result<u8, Failure> {
        let settings = self.flags.settings()?;
        let input = Input::new(&self.file, &self.kind)?;
        let mut sources = Sources::default();
        let mut program = None;
        let rom = match input.kind {
            Kind::Rom => input.read_rom()?,
            Kind::Tal => input.assemble(reporter)?.rom,
            Kind::Ubl => program
                .insert(input.compile(&settings, &mut sources, reporter)?)
                .assembly
                .rom
                .clone(),
        };

        // Uxntal may wrap its stacks around on purpose. Compiled code never does.
        let outcome = self.run_rom(&rom, program.is_some());
        let result = match outcome.end {
            End::Exit(status) => Ok(status),
            End::ClosedPipe => return Ok(0),
            End::StepLimit => {
                Err(Failure::step_limit(&input.path, outcome.instructions.unwrap_or(0)))
            }
            End::InputFailed(error) => Err(Failure::cannot_read(Path::new("<stdin>"), error)),
            End::OutputFailed(error) => Err(Failure::cannot_write(Path::new("<stdout>"), error)),
            End::StackFault(fault) => {
                let explanation = program.map(|program| program.explain(&fault));
                reporter.report(explanation.as_slice(), &sources);
                Err(Failure::Reported)
            }
        };
        if let Some(instructions) = outcome.instructions.filter(|_| self.stats) {
            reporter.line(&format!("instructions: {instructions}\nrom bytes: {}", rom.len()));
        }
        result
    }

    fn run_rom(&self, rom: &[u8], check_stacks: bool) -> uxn::Outcome {
        let arguments = self.arguments.iter().map(|argument| argument.as_encoded_bytes().to_vec());
        let streams = Streams {
            input: &mut io::stdin().lock(),
            output: &mut io::stdout().lock(),
            error: &mut io::stderr().lock(),
        };
        let options = RunOptions {
            max_steps: self.max_steps.or(self.stats.then_some(u64::MAX)),
            check_stacks,
            flush_lines: io::stdout().is_terminal(),
        };
        uxn::run(rom, &arguments.collect::<Vec<_>>(), streams, options)
    }
}
