//! Reads a command's input file, and compiles or assembles it.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use ublc_source::{FileId, LoadError, Loader, Sources};
use ublc_uxn::AssembledRom;
use ublc_uxn::assembler::RomSymbol;
use ublc_uxn::disassembler::read_symbols;
use walkdir::{DirEntry, WalkDir};

use super::disk::{AnyFile, DiskLoader, StandardInput};
use super::failure::STDIN;
use super::flags::Settings;
use super::{Failure, Reporter};
use crate::driver::{self, CompiledProgram};

/// The largest `.sym` file that is read. It is the same as the limit for a source file.
const MAX_SYMBOL_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum InputKind {
    Ubl,
    Tal,
    Rom,
}

impl InputKind {
    /// Returns the kind that a path's extension names. Upper and lower case are both accepted.
    pub fn of(path: &Path) -> Option<InputKind> {
        InputKind::from_str(path.extension()?.to_str()?, true).ok()
    }
}

#[derive(clap::Args)]
pub struct KindFlag {
    /// The kind of FILE, overriding its extension; standard input is `ubl` by default
    #[arg(long = "as", value_name = "KIND")]
    kind: Option<InputKind>,
}

pub struct InputFile {
    /// The path as messages show it.
    pub path: PathBuf,
    pub kind: InputKind,
    pub is_standard_input: bool,
}

impl InputFile {
    pub fn new(path: &Path, flag: &KindFlag) -> Result<InputFile, Failure> {
        if path == "-" {
            let kind = flag.kind.unwrap_or(InputKind::Ubl);
            return Ok(InputFile { path: STDIN.into(), kind, is_standard_input: true });
        }
        // A folder or a missing file is reported first, because that error is more useful than one
        // about the extension.
        if path.is_dir() || !path.exists() {
            AnyFile.read(path, 0).map_err(|error| Failure::cannot_read(path, error))?;
        }
        let Some(kind) = flag.kind.or(InputKind::of(path)) else {
            let path = path.display();
            let text =
                format!("`{path}` is not a `.ubl`, `.tal` or `.rom`; `--as` can say which it is");
            return Err(Failure::usage(text));
        };
        Ok(InputFile { path: path.into(), kind, is_standard_input: false })
    }

    /// Like `new`, for a command that accepts only UBL.
    pub fn ubl(path: &Path, flag: &KindFlag) -> Result<InputFile, Failure> {
        let input = InputFile::new(path, flag)?;
        if input.kind == InputKind::Ubl { Ok(input) } else { Err(Failure::not_ubl(&input.path)) }
    }

    fn loader<'a>(&self, disk: &'a DiskLoader) -> &'a dyn Loader {
        if self.is_standard_input { &StandardInput } else { disk.loader_of(&self.path) }
    }

    pub fn read_rom(&self, disk: &DiskLoader) -> Result<Vec<u8>, Failure> {
        match self.loader(disk).read(&self.path, ublc_uxn::MAX_ROM_BYTES) {
            Ok(rom) if rom.is_empty() => Err(Failure::cannot_read(&self.path, "it is empty")),
            rom => rom.map_err(|error| Failure::cannot_read(&self.path, error)),
        }
    }

    /// Reads the labels from the `.sym` file beside a ROM, if there is one.
    pub fn labels_beside(&self, disk: &DiskLoader) -> Result<Vec<RomSymbol>, Failure> {
        if self.is_standard_input {
            return Ok(Vec::new());
        }
        let path = self.path.with_added_extension("sym");
        match disk.loader_of(&path).read(&path, MAX_SYMBOL_BYTES) {
            Err(LoadError::Missing) => Ok(Vec::new()),
            Err(error) => Err(Failure::cannot_read(&path, error)),
            Ok(bytes) => read_symbols(&bytes).map_err(|error| Failure::cannot_read(&path, error)),
        }
    }

    pub fn read_source(&self, disk: &DiskLoader, sources: &mut Sources) -> Result<FileId, Failure> {
        let file = sources.load(self.loader(disk), &self.path);
        file.map_err(|error| Failure::cannot_read(&self.path, error))
    }

    /// Assembles a `.tal` file, and prints its messages.
    pub fn assemble(
        &self,
        disk: &DiskLoader,
        reporter: &mut Reporter,
    ) -> Result<AssembledRom, Failure> {
        let mut sources = Sources::default();
        let file = self.read_source(disk, &mut sources)?;
        if sources.file(file).text.is_empty() {
            return Err(Failure::cannot_read(&self.path, "it is empty"));
        }
        let (assembly, diagnostics) = ublc_uxn::assemble_file(&mut sources, disk, file);
        reporter.report(&diagnostics, &sources);
        assembly.ok_or(Failure::Reported)
    }

    /// Compiles a `.ubl` file, and prints its messages.
    pub fn compile(
        &self,
        settings: &Settings,
        sources: &mut Sources,
        reporter: &mut Reporter,
    ) -> Result<CompiledProgram, Failure> {
        let changes = settings.changes(reporter)?;
        if changes.language().rules.is_none() {
            // Another core does this while this one parses. It is optional, so a failure is harmless.
            _ = std::thread::Builder::new().spawn(driver::read_built_in_rules);
        }
        let file = self.read_source(&settings.disk, sources)?;
        let (program, diagnostics) =
            driver::compile(sources, &settings.disk, file, changes.language(), &settings.options);
        reporter.report(&diagnostics, sources);
        program.ok_or(Failure::Reported)
    }

    /// Like [`Self::compile`], and returns the Uxntal of a library.
    pub fn compile_library(
        &self,
        settings: &Settings,
        sources: &mut Sources,
        reporter: &mut Reporter,
    ) -> Result<String, Failure> {
        let changes = settings.changes(reporter)?;
        let file = self.read_source(&settings.disk, sources)?;
        let input = driver::CompileInput::file(&settings.disk, file, changes.language());
        let (analysed, mut diagnostics) = input.analyse(sources, false);
        let text = analysed.compile_library(sources, &settings.options, &mut diagnostics);
        reporter.report(&diagnostics, sources);
        text.ok_or(Failure::Reported)
    }
}

/// For a folder, returns the UBL files under it that are not hidden. For any other path, returns
/// the path itself.
pub fn files_under(path: &Path) -> Vec<Result<PathBuf, Failure>> {
    if path == "-" || !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let is_shown =
        |it: &DirEntry| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".");
    // A link to a file counts. A link to a folder does not, because it could form a cycle.
    let is_source =
        |it: &DirEntry| InputKind::of(it.path()) == Some(InputKind::Ubl) && it.path().is_file();
    let source = |entry| match entry {
        Ok(entry) => is_source(&entry).then(|| Ok(entry.into_path())),
        Err(error) => Some(Err(Failure::cannot_read(path, error))),
    };
    let entries = WalkDir::new(path).sort_by_file_name().into_iter();
    entries.filter_entry(is_shown).filter_map(source).collect()
}
