//! `ublc build`.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::disk::{self, DiskWithout};
use super::flags::CompileFlags;
use super::input::{Input, Kind, KindFlag};
use super::{Failure, Reporter, output};
use crate::source::Sources;
use crate::uxn::Assembly;

/// Compile a .ubl file or assemble a .tal file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ublc build game.ubl                  writes game.rom and game.rom.sym\n  \
    ublc build -O0 game.ubl -o game.tal  writes the Uxntal")]
pub struct Build {
    /// The source, or - for standard input
    file: PathBuf,

    /// A .rom or a .tal file, or - for the ROM on standard output; FILE as a .rom by default
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    kind: KindFlag,

    #[command(flatten)]
    flags: CompileFlags,
}

impl Build {
    pub fn execute(self, reporter: &mut Reporter) -> Result<(), Failure> {
        let settings = self.flags.settings()?;
        let input = Input::new(&self.file, &self.kind)?;
        let output = self.output_path(&input, settings.grammar.as_deref())?;
        let input = Input { others: DiskWithout(Some(output.clone())), ..input };
        if (input.kind, Kind::of(&output)) != (Kind::Ubl, Some(Kind::Tal)) {
            disk::refuse_source_name(&output, "rom")?;
        }
        let mut sources = Sources::default();
        match (input.kind, Kind::of(&output)) {
            (Kind::Rom, _) => {
                Err(Failure::usage(format!("`{}` is a ROM already", input.path.display())))
            }
            (Kind::Ubl, Some(Kind::Tal)) => {
                let program = input.compile(&settings, &mut sources, reporter)?;
                disk::write_files(&[(output, program.uxntal(&sources).into_bytes())])
            }
            (Kind::Ubl, _) => {
                write_rom(output, input.compile(&settings, &mut sources, reporter)?.assembly)
            }
            (Kind::Tal, _) => write_rom(output, input.assemble(reporter)?),
        }
    }

    fn output_path(&self, input: &Input, grammar: Option<&Path>) -> Result<PathBuf, Failure> {
        let output = match &self.output {
            Some(path) if path == "-" => return Ok(path.clone()),
            Some(path) => path.clone(),
            None if input.is_standard_input => {
                return Err(Failure::usage(
                    "standard input has no name, so `-o` must give one".into(),
                ));
            }
            None => input.path.with_extension("rom"),
        };
        let is_output = |path: &Path| disk::is_same_file(&output, path);
        if input.kind != Kind::Rom && is_output(&input.path) || grammar.is_some_and(is_output) {
            return Err(Failure::would_overwrite(&output));
        }
        Ok(output)
    }
}

fn write_rom(path: PathBuf, assembly: Assembly) -> Result<(), Failure> {
    if path == *"-" {
        return output::print_bytes(&assembly.rom);
    }
    // A device or a pipe cannot be replaced, and has no place beside it for symbols.
    if path.exists() && !path.is_file() && !path.is_dir() {
        let stream = File::create(&path).map_err(|error| Failure::cannot_write(&path, error))?;
        return output::write_stream(&path, stream, &assembly.rom);
    }
    let symbols = (path.with_added_extension("sym"), assembly.symbol_file());
    disk::write_files(&[(path, assembly.rom), symbols])
}
