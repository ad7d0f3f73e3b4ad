//! Lists and reads the files that students have handed in.

use std::io;
use std::path::{Path, PathBuf};

use ublc_source::{LoadError, Loader, MemoryLoader};
use walkdir::{DirEntry, WalkDir};

use super::AnyFile;
use crate::cli::Failure;

/// What systems and archivers put in a folder by themselves.
const CLUTTER: [&str; 5] = [".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini", ".git"];

pub struct Submission {
    /// The path from the folder, with `/` on every system.
    pub name: String,
    pub path: PathBuf,
    /// Why it is not to be opened.
    refusal: Option<String>,
}

impl Submission {
    /// Returns a loader that holds just this file.
    pub fn loader(&self, most_bytes: usize) -> Result<MemoryLoader, LoadError> {
        match &self.refusal {
            Some(reason) => Err(LoadError::Host(io::Error::other(reason.clone()))),
            None => {
                Ok(MemoryLoader::default().with(&self.path, AnyFile.read(&self.path, most_bytes)?))
            }
        }
    }
}

/// Lists the files in a folder and in its folders, by name. `skipped` is a folder to leave out.
pub fn submissions(folder: &Path, skipped: Option<&Path>) -> Result<Vec<Submission>, Failure> {
    if !folder.is_dir() {
        let cause = if folder.exists() { "it is not a folder" } else { "there is no such folder" };
        return Err(Failure::cannot_read(folder, cause));
    }
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_skipped = |it| {
            entry.file_type().is_dir() && same_file::is_same_file(it, entry.path()).unwrap_or(false)
        };
        entry.depth() == 0
            || !(CLUTTER.contains(&&*name)
                || name.starts_with("._")
                || skipped.is_some_and(is_skipped))
    };
    let mut all = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let (path, refusal) = match entry {
            Ok(entry) if entry.depth() == 0 || entry.file_type().is_dir() => continue,
            Ok(entry) if entry.file_type().is_file() => (entry.into_path(), None),
            // A link could lead to the key, and opening a pipe would wait for its writer.
            Ok(entry) => (entry.into_path(), Some("it is a link, or not an ordinary file".into())),
            Err(error) if error.depth() == 0 => {
                return Err(Failure::cannot_read(folder, io::Error::from(error)));
            }
            Err(error) => {
                (error.path().unwrap_or(folder).into(), error.io_error().map(io::Error::to_string))
            }
        };
        let parts =
            path.strip_prefix(folder).unwrap_or(&path).iter().map(|it| it.to_string_lossy());
        all.push(Submission { name: parts.collect::<Vec<_>>().join("/"), path, refusal });
    }
    match all.is_empty() {
        true => Err(Failure::cannot_read(folder, "it has no files")),
        false => Ok(all),
    }
}
