//! A ROM, with what is known of where its bytes came from.

use crate::cli::disk::Disk;
use crate::cli::flags::Settings;
use crate::cli::input::{Input, Kind};
use crate::cli::{Failure, Reporter};
use crate::driver::{Program, Subject};
use crate::source::Sources;
use crate::syntax::ActSite;
use crate::uxn::Assembly;
use crate::uxn::assembler::Symbol;
use crate::view::program::execution::Map;

#[derive(Default)]
pub struct Loaded {
    pub rom: Vec<u8>,
    pub sources: Sources,
    /// If it was UBL.
    pub program: Option<Program>,
    acts: Vec<ActSite>,
    /// If it was not.
    labels: Vec<Symbol>,
}

impl Loaded {
    /// Only what `needs_map` has the labels beside a ROM, or the acts of a program.
    pub fn new(
        input: &Input,
        settings: &Settings,
        needs_map: bool,
        reporter: &mut Reporter,
    ) -> Result<Loaded, Failure> {
        let mut loaded = Loaded::default();
        let Loaded { rom, sources, program, acts, labels } = &mut loaded;
        match input.kind {
            Kind::Rom if needs_map => (*rom, *labels) = (input.read_rom()?, input.labels_beside()?),
            Kind::Rom => *rom = input.read_rom()?,
            Kind::Tal => Assembly { rom: *rom, labels: *labels, .. } = input.assemble(reporter)?,
            Kind::Ubl if needs_map => {
                let (dialect, file) = (settings.dialect(reporter)?, input.read_source(sources)?);
                let (analysed, mut diagnostics) =
                    Subject::file(&Disk, file, dialect.as_ref()).analyse(sources, true);
                let compiled = analysed.compile(sources, &settings.options, &mut diagnostics);
                reporter.report(&diagnostics, sources);
                (*program, *acts) =
                    (Some(compiled.ok_or(Failure::Reported)?), analysed.acts(sources));
            }
            Kind::Ubl => *program = Some(input.compile(settings, sources, reporter)?),
        }
        if let Some(program) = program {
            rom.clone_from(&program.assembly.rom);
        }
        Ok(loaded)
    }

    pub fn map(&self) -> Map<'_> {
        match &self.program {
            Some(program) => Map::of_program(program, &self.acts, &self.sources),
            None => Map::of_labels(&self.labels, &self.sources),
        }
    }
}
