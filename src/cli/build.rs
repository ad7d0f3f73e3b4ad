//! The `ublc build` command, which writes a ROM or Uxntal.

use std::fs::File;
use std::path::{Path, PathBuf};

use ublc_source::Sources;

use super::disk::{OutputKind, uxntal};
use super::flags::CompileFlags;
use super::input::{InputFile, InputKind, KindFlag};
use super::{Failure, Reporter, output};

/// Compile a .ubl file or assemble a .tal file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ublc build game.ubl                  writes game.rom and game.rom.sym\n  \
    ublc build -O0 game.ubl -o game.tal  writes the Uxntal\n  \
    ublc build --library shapes.ubl      writes shapes.tal, for an Uxntal program to include")]
pub struct BuildCommand {
    /// The source, or - for standard input
    file: PathBuf,

    /// The output: a .rom or .tal file, or - for the ROM on standard output [default: FILE with
    /// .rom]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Write a .tal file that an Uxntal program can include, with a label for each public act
    #[arg(long)]
    library: bool,

    #[command(flatten)]
    kind: KindFlag,

    #[command(flatten)]
    flags: CompileFlags,
}

impl BuildCommand {
    pub fn execute(self, reporter: &mut Reporter) -> Result<(), Failure> {
        let mut settings = self.flags.settings()?;
        let input = InputFile::new(&self.file, &self.kind)?;
        if input.kind == InputKind::Rom {
            return Err(Failure::usage(format!("`{}` is a ROM already", input.path.display())));
        }
        let path = self.output_path(&input)?;
        let is_uxntal =
            (input.kind, InputKind::of(&path)) == (InputKind::Ubl, Some(InputKind::Tal));
        if self.library && (input.kind != InputKind::Ubl || input.is_standard_input) {
            return Err(Failure::usage(
                "`--library` needs a `.ubl` file, whose name starts the labels".into(),
            ));
        } else if self.library && !is_uxntal {
            return Err(Failure::usage(
                "`--library` writes Uxntal, so `-o` must name a `.tal` file".into(),
            ));
        }
        let is_stream = !is_uxntal && is_stream(&path);
        if !is_stream {
            settings.plan_outputs(outputs(&path, is_uxntal), [&*input.path])?;
        }

        let (disk, mut sources) = (&settings.disk, Sources::default());
        if self.library {
            let text =
                uxntal::stamped(&input.compile_library(&settings, &mut sources, reporter)?);
            return disk.outputs.write(|_| Ok(text.as_bytes().into()));
        }
        let assembly = if input.kind == InputKind::Ubl {
            let program = input.compile(&settings, &mut sources, reporter)?;
            if is_uxntal {
                let text = uxntal::stamped(&program.uxntal(&sources));
                return disk.outputs.write(|_| Ok(text.as_bytes().into()));
            }
            program.assembly
        } else {
            input.assemble(disk, reporter)?
        };
        if is_stream {
            return write_to_stream(&path, &assembly.rom);
        }
        disk.outputs.write(|kind| match kind {
            OutputKind::Symbols => Ok(assembly.symbol_file()),
            _ => Ok(assembly.rom.clone()),
        })
    }

    fn output_path(&self, input: &InputFile) -> Result<PathBuf, Failure> {
        match &self.output {
            Some(path) => Ok(path.clone()),
            None if input.is_standard_input => {
                Err(Failure::usage("standard input has no name, so `-o` must give one".into()))
            }
            None => Ok(input.path.with_extension(if self.library { "tal" } else { "rom" })),
        }
    }
}

fn outputs(path: &Path, is_uxntal: bool) -> Vec<(OutputKind, PathBuf)> {
    if is_uxntal {
        return vec![(OutputKind::Uxntal, path.into())];
    }
    vec![(OutputKind::Rom, path.into()), (OutputKind::Symbols, path.with_added_extension("sym"))]
}

/// Returns whether the output is standard output, a device or a pipe. Such an output is written
/// directly, and gets no `.sym` file.
fn is_stream(path: &Path) -> bool {
    path == "-" || path.exists() && !path.is_file() && !path.is_dir()
}

fn write_to_stream(path: &Path, rom: &[u8]) -> Result<(), Failure> {
    if path == "-" {
        return output::print_bytes(rom);
    }
    let stream = File::create(path).map_err(|error| Failure::cannot_write(path, error))?;
    output::write_stream(path, stream, rom)
}
