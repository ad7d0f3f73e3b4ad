//! The files that a program in the page can use or embed.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use ublc_source::{LoadError, Loader, MemoryLoader};

use super::Declined;

/// The files of the host on which the explorer runs.
pub type Files = Arc<dyn Loader + Send + Sync>;

/// A loader that refuses every file. The string is the reason that it reports.
pub struct NoFiles(pub &'static str);

impl Loader for NoFiles {
    fn read(&self, _: &Path, _: usize) -> Result<Vec<u8>, LoadError> {
        Err(LoadError::Host(io::Error::other(self.0)))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        MemoryLoader::default().identity(path)
    }
}

/// The files that came with a question, in front of the host's.
pub struct PageFiles<'a> {
    own: MemoryLoader,
    host: &'a dyn Loader,
}

impl<'a> PageFiles<'a> {
    pub fn new(files: &[(String, String)], host: &'a dyn Loader) -> Result<Self, Declined> {
        let own = files.iter().try_fold(MemoryLoader::default(), |own, (name, base64)| {
            let bytes = BASE64_STANDARD.decode(base64);
            bytes
                .map(|it| own.with(name, it))
                .map_err(|_| Declined::new(format!("`{name}` is damaged.")))
        })?;
        Ok(PageFiles { own, host })
    }
}

impl Loader for PageFiles<'_> {
    fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>, LoadError> {
        match self.own.read(path, limit) {
            Err(LoadError::Missing) => self.host.read(path, limit),
            own => own,
        }
    }

    fn identity(&self, path: &Path) -> PathBuf {
        match self.own.read(path, 0) {
            Err(LoadError::Missing) => self.host.identity(path),
            _ => self.own.identity(path),
        }
    }
}
