//! The `ublc check` command, which reports errors without generating code.

use std::path::PathBuf;

use ublc_source::Sources;

use super::disk::DiskLoader;
use super::flags::CompileFlags;
use super::input::{InputFile, InputKind, KindFlag};
use super::{Failure, Reporter};
use crate::driver;
use crate::driver::Language;

/// Report errors and warnings, and write nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc check game.ubl\n  \
    ublc check --module --message-format short lib/*.ubl")]
pub struct CheckCommand {
    /// .ubl or .tal files, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The files are modules, which need no `main`
    #[arg(long)]
    module: bool,

    #[command(flatten)]
    kind: KindFlag,

    // Only `--grammar`, `--attributes` and `--confine` matter here. The others are accepted so that a script can
    // give every command the same flags.
    #[command(flatten)]
    flags: CompileFlags,
}

impl CheckCommand {
    /// Checks every file, even if earlier files have errors.
    pub fn execute(self, reporter: &mut Reporter) -> Result<u8, Failure> {
        let settings = self.flags.settings()?;
        let inputs: Vec<_> =
            self.files.iter().map(|file| InputFile::new(file, &self.kind)).collect();
        let has_ubl =
            inputs.iter().any(|input| !matches!(input, Ok(it) if it.kind != InputKind::Ubl));
        let changes = if has_ubl { settings.changes(reporter)? } else { Default::default() };
        let mut status = 0;
        for input in inputs {
            let checked = input
                .and_then(|input| self.check(&input, &settings.disk, changes.language(), reporter));
            if let Err(failure) = checked {
                status = status.max(reporter.fail(failure));
            }
        }
        Ok(status)
    }

    fn check(
        &self,
        input: &InputFile,
        disk: &DiskLoader,
        language: Language,
        reporter: &mut Reporter,
    ) -> Result<(), Failure> {
        match input.kind {
            InputKind::Rom => {
                let path = input.path.display();
                Err(Failure::usage(format!("`{path}` is a ROM, and only sources can be checked")))
            }
            InputKind::Tal => input.assemble(disk, reporter).map(drop),
            InputKind::Ubl => {
                let mut sources = Sources::default();
                let file = input.read_source(disk, &mut sources)?;
                let diagnostics = driver::check(&mut sources, disk, file, language, !self.module);
                reporter.stop_at_errors(&diagnostics, &sources)
            }
        }
    }
}
