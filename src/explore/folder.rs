//! The only files that a program in the explorer can reach: those under the opened file's folder.

use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;

use crate::source::{LoadError, Loader, MemoryLoader, read_to_limit};

/// With no file opened there is no folder, and nothing can be read.
#[derive(Default)]
pub struct Folder(Option<Dir>);

impl Folder {
    pub fn around(file: &Path) -> io::Result<Folder> {
        let folder = file.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        Ok(Folder(Some(Dir::open_ambient_dir(folder, cap_std::ambient_authority())?)))
    }
}

impl Loader for Folder {
    /// The path is resolved from the folder's handle, so neither `..` nor a link can leave it.
    fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>, LoadError> {
        let refusal = |text| LoadError::Host(io::Error::other(text));
        let folder = self.0.as_ref().ok_or(refusal("the explorer was started with no file"))?;
        let cause = |error: io::Error| match (error.kind(), error.raw_os_error()) {
            (io::ErrorKind::NotFound, _) => LoadError::Missing,
            // The host's own refusals come with a number.
            (io::ErrorKind::PermissionDenied, None) => {
                refusal("the explorer reads nothing outside the opened file's folder")
            }
            _ => LoadError::Host(error),
        };
        // Opening a pipe would wait for its writer.
        match folder.metadata(path).map_err(cause)? {
            found if found.is_dir() => return Err(LoadError::Folder),
            found if !found.is_file() => return Err(refusal("it is not an ordinary file")),
            _ => {}
        }
        read_to_limit(folder.open(path).map_err(cause)?, limit)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        let real = self.0.as_ref().and_then(|folder| folder.canonicalize(path).ok());
        real.unwrap_or_else(|| MemoryLoader::default().identity(path))
    }
}
