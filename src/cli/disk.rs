//! Reads and writes real files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use tempfile::NamedTempFile;

use super::Failure;
use super::failure::STDIN;
use crate::source::{FileId, LoadError, Loader, Sources, read_to_limit};
use crate::syntax::GRAMMAR;

pub struct Disk;

impl Loader for Disk {
    fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>, LoadError> {
        if path.is_dir() {
            return Err(LoadError::Folder);
        }
        match File::open(path) {
            Ok(file) => read_to_limit(file, limit),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(LoadError::Missing),
            Err(error) => Err(LoadError::Host(error)),
        }
    }

    fn identity(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }
}

/// The disk, but for a file that is about to be written, so that no input is lost.
#[derive(Default)]
pub struct DiskWithout(pub Option<PathBuf>);

impl Loader for DiskWithout {
    fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>, LoadError> {
        if self.0.as_ref().is_some_and(|output| is_same_file(output, path)) {
            return Err(LoadError::Host(io::Error::other("the output would overwrite it")));
        }
        Disk.read(path, limit)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        Disk.identity(path)
    }
}

/// Gives standard input, whatever path is asked for.
pub struct StandardInput;

impl Loader for StandardInput {
    fn read(&self, _: &Path, limit: usize) -> Result<Vec<u8>, LoadError> {
        read_to_limit(io::stdin(), limit)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// The loader of an argument, which is `-` for standard input, and the path that messages show.
pub fn resolve(argument: &Path) -> (&'static dyn Loader, &Path) {
    if argument == "-" { (&StandardInput, Path::new(STDIN)) } else { (&Disk, argument) }
}

/// Adds a file to `sources`, or standard input for `-`.
pub fn open(sources: &mut Sources, argument: &Path) -> Result<FileId, Failure> {
    let (loader, path) = resolve(argument);
    sources.load(loader, path).map_err(|error| Failure::cannot_read(path, error))
}

/// Adds a grammar's file to `sources`. `ubl` names the compiler's own.
pub fn open_grammar(sources: &mut Sources, path: &Path) -> Result<FileId, Failure> {
    if path.to_str() == Some("ubl") {
        return Ok(sources.add("ubl.lalrpop", GRAMMAR));
    }
    sources.load(&Disk, path).map_err(|error| Failure::cannot_read(path, error))
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    Disk.identity(one) == Disk.identity(other)
}

/// A slip in naming an output should not cost a file that a person wrote.
pub fn refuse_source_name(output: &Path, wanted: &str) -> Result<(), Failure> {
    const SOURCES: [&str; 9] = ["ubl", "tal", "txt", "y", "yy", "ypp", "lalrpop", "sdd", "events"];
    let extension = output.extension().unwrap_or_default();
    if SOURCES.iter().any(|source| extension.eq_ignore_ascii_case(source)) {
        let text =
            format!("`{}` is a source's name; the output is a `.{wanted}`", output.display());
        return Err(Failure::usage(text));
    }
    Ok(())
}

/// All that a running program's File devices may reach.
pub fn working_folder() -> Option<Dir> {
    Dir::open_ambient_dir(".", cap_std::ambient_authority()).ok()
}

/// Writes each file whole or not at all: first all under other names, and then each is renamed.
pub fn write_files(files: &[(PathBuf, Vec<u8>)]) -> Result<(), Failure> {
    let mut staged = Vec::new();
    for (path, bytes) in files {
        // Renaming over a symbolic link would replace the link, and not its file.
        let target = Disk.identity(path);
        let file = stage(&target, bytes).map_err(|error| Failure::cannot_write(path, error))?;
        staged.push((path, target, file));
    }
    for (path, target, file) in staged {
        file.persist(target).map_err(|failed| Failure::cannot_write(path, failed.error))?;
    }
    Ok(())
}

/// Replaces a user's own file, whole or not at all, and keeps its permissions.
pub fn rewrite(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let replace = |target: PathBuf| {
        let permissions = fs::metadata(&target)?.permissions();
        if permissions.readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let file = stage(&target, bytes)?;
        file.as_file().set_permissions(permissions)?;
        file.persist(target).map(drop).map_err(|failed| failed.error)
    };
    replace(Disk.identity(path)).map_err(|error| Failure::cannot_write(path, error))
}

/// Gives the folder of a file that could be written.
pub fn check_target(target: &Path) -> io::Result<&Path> {
    let folder = target.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(io::Error::other("its folder does not exist"));
    }
    if target.is_dir() {
        return Err(io::Error::other("it is a folder"));
    }
    if target.exists() && !target.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    Ok(folder)
}

/// A temporary file beside `target` that holds `bytes`.
fn stage(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = check_target(target)?;
    // `create_new` gives the usual permissions, where a temporary file's would be private.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}
