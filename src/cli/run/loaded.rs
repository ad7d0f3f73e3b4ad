//! Loads the ROM to run, with the information that maps its addresses back to the source.

use ublc_source::Sources;
use ublc_uxn::assembler::RomSymbol;

use crate::cli::flags::Settings;
use crate::cli::input::{InputFile, InputKind};
use crate::cli::{Failure, Reporter};
use crate::driver::{CompileInput, CompiledProgram};
use crate::syntax::ActLocation;
use crate::view::execution::AddressMap;

#[derive(Default)]
pub struct LoadedRom {
    pub rom: Vec<u8>,
    pub sources: Sources,
    /// The compiled program, if the input was UBL.
    pub program: Option<CompiledProgram>,
    acts: Vec<ActLocation>,
    /// The labels, if the input was not UBL.
    labels: Vec<RomSymbol>,
}

impl LoadedRom {
    /// Loads, assembles or compiles the input. A ROM's labels and a program's acts are collected
    /// only if `needs_map` is true.
    pub fn new(
        input: &InputFile,
        settings: &Settings,
        needs_map: bool,
        reporter: &mut Reporter,
    ) -> Result<LoadedRom, Failure> {
        let (disk, mut sources) = (&settings.disk, Sources::default());
        let (program, acts) = match input.kind {
            InputKind::Rom => {
                let rom = input.read_rom(disk)?;
                let labels = if needs_map { input.labels_beside(disk)? } else { Vec::new() };
                return Ok(LoadedRom { rom, labels, ..LoadedRom::default() });
            }
            InputKind::Tal => {
                let assembly = input.assemble(disk, reporter)?;
                return Ok(LoadedRom {
                    rom: assembly.rom,
                    labels: assembly.labels,
                    ..LoadedRom::default()
                });
            }
            InputKind::Ubl if needs_map => {
                let changes = settings.changes(reporter)?;
                let subject = CompileInput::file(
                    disk,
                    input.read_source(disk, &mut sources)?,
                    changes.language(),
                );
                let (analysed, mut diagnostics) = subject.analyse(&mut sources, true);
                let program = analysed.compile(&sources, &settings.options, &mut diagnostics);
                reporter.report(&diagnostics, &sources);
                (program.ok_or(Failure::Reported)?, analysed.acts(&sources))
            }
            InputKind::Ubl => (input.compile(settings, &mut sources, reporter)?, Vec::new()),
        };
        let rom = program.assembly.rom.clone();
        Ok(LoadedRom { rom, sources, program: Some(program), acts, labels: Vec::new() })
    }

    pub fn map(&self) -> AddressMap<'_> {
        match &self.program {
            Some(program) => AddressMap::of_program(program, &self.acts, &self.sources),
            None => AddressMap::of_labels(&self.labels, &self.sources),
        }
    }
}
