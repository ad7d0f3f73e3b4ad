//! Reads and writes real files. A command reads through one [`DiskLoader`]. The loader can confine
//! a program to a [`folder`]. It also knows the command's [`outputs`], so that no output replaces
//! an input.

mod folder;
mod grammar;
mod outputs;
mod submissions;
pub mod uxntal;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use ublc_source::{FileId, LoadError, Loader, Sources, read_to_limit};

pub use self::folder::ConfinedFolder;
pub use self::grammar::GrammarFileText;
pub use self::outputs::{OutputKind, Outputs, rewrite, write_folder};
pub use self::submissions::{Submission, submissions};
use super::Failure;
use super::failure::STDIN;

/// Reads the files that a program uses, embeds or includes.
#[derive(Default)]
pub struct DiskLoader {
    /// The folder that relative paths start from. It is empty for the working directory.
    pub base: PathBuf,
    /// If this is set, a program cannot read files outside this folder.
    pub confinement: Option<ConfinedFolder>,
    pub outputs: Outputs,
}

impl Loader for DiskLoader {
    fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>, LoadError> {
        let path = &self.base.join(path);
        let file = self.confinement.as_ref().map_or_else(|| open_file(path), |it| it.open(path))?;
        self.outputs.check_input(path)?;
        read_to_limit(file, limit)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        let path = &self.base.join(path);
        match &self.confinement {
            Some(folder) => folder.identity(path),
            None => AnyFile.identity(path),
        }
    }
}

impl DiskLoader {
    /// Returns the loader for a file that the command line names. Such a file may be outside the
    /// confined folder. A file inside that folder belongs to the program, so it must not be a link
    /// that leads out.
    pub fn loader_of(&self, path: &Path) -> &dyn Loader {
        if self.confinement.as_ref().is_some_and(|it| !it.holds(path)) { &AnyFile } else { self }
    }
}

/// Reads any file on the disk. It is used for the files that the user names.
pub struct AnyFile;

impl Loader for AnyFile {
    fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>, LoadError> {
        read_to_limit(open_file(path)?, limit)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }
}

fn open_file(path: &Path) -> Result<File, LoadError> {
    if path.is_dir() {
        return Err(LoadError::Folder);
    }
    File::open(path).map_err(load_error)
}

fn load_error(error: io::Error) -> LoadError {
    match error.kind() {
        io::ErrorKind::NotFound => LoadError::Missing,
        _ => LoadError::Host(error),
    }
}

/// Reads standard input, whatever the path is.
pub struct StandardInput;

impl Loader for StandardInput {
    fn read(&self, _: &Path, limit: usize) -> Result<Vec<u8>, LoadError> {
        read_to_limit(io::stdin(), limit)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// Returns the loader for a command-line argument, and the path that messages show. The argument
/// `-` means standard input.
pub fn resolve(argument: &Path) -> (&'static dyn Loader, &Path) {
    if argument == "-" { (&StandardInput, Path::new(STDIN)) } else { (&AnyFile, argument) }
}

/// Adds a file to `sources`, or standard input for `-`.
pub fn open(sources: &mut Sources, argument: &Path) -> Result<FileId, Failure> {
    let (loader, path) = resolve(argument);
    sources.load(loader, path).map_err(|error| Failure::cannot_read(path, error))
}

/// Adds a grammar's file to `sources`.
pub fn open_grammar(sources: &mut Sources, path: &Path) -> Result<FileId, Failure> {
    Ok(GrammarFileText::open(sources, &AnyFile, path)?.id)
}

/// Returns the folder that holds a file, which is `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

/// Opens the working directory, which is all that a running program's File devices can access.
pub fn working_folder() -> Option<Box<dyn ublc_uxn::varvara::DeviceFolder>> {
    ublc_host::open_folder(Path::new("."))
}
