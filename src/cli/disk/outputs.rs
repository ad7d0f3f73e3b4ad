//! Writes a command's output files safely. The command lists all outputs before it starts work, so
//! that it can refuse one that would destroy a user's file. Each output is then written completely
//! or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use same_file::Handle;
use tempfile::NamedTempFile;
use ublc_source::{LoadError, Loader, MAX_SOURCE_BYTES};

use super::{AnyFile, folder_of, uxntal};
use crate::cli::Failure;

/// The extensions of the files that people write for `ublc`.
const SOURCES: [&str; 9] = ["ubl", "tal", "txt", "y", "yy", "ypp", "lalrpop", "sdd", "events"];

/// The longest chain of symbolic links that is followed. Linux has the same limit.
const MAX_LINKS: usize = 40;

/// What an output holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputKind {
    Rom,
    Symbols,
    Uxntal,
    Picture,
    Sound,
    Handout,
}

impl OutputKind {
    pub fn extension(self) -> &'static str {
        match self {
            OutputKind::Rom => "rom",
            OutputKind::Symbols => "sym",
            OutputKind::Uxntal => "tal",
            OutputKind::Picture => "png",
            OutputKind::Sound => "wav",
            OutputKind::Handout => "html",
        }
    }
}

#[derive(Default)]
pub struct Outputs {
    planned: Vec<(OutputKind, PathBuf)>,
    /// The output that the program has tried to load, if there is one.
    loaded: OnceLock<PathBuf>,
}

impl Outputs {
    /// Checks that the outputs can be written safely. `inputs` are the files that the command line
    /// names. The files that they load are checked later, by [`Outputs::check_input`].
    pub fn plan(planned: Vec<(OutputKind, PathBuf)>, inputs: &[&Path]) -> Result<Outputs, Failure> {
        for (index, (kind, path)) in planned.iter().enumerate() {
            if inputs.iter().any(|input| is_same_file(input, path))
                || is_stream(Handle::stdin(), path)
            {
                return Err(Failure::would_overwrite(path));
            }
            let shown = path.display();
            let earlier = planned[..index].iter().find(|earlier| is_same_file(&earlier.1, path));
            if let Some((_, other)) = earlier {
                let text = format!("the outputs `{}` and `{shown}` are one file", other.display());
                return Err(Failure::usage(text));
            }
            if is_stream(Handle::stdout(), path) || is_stream(Handle::stderr(), path) {
                let text = format!("`{shown}` is an output, and the command also prints to it");
                return Err(Failure::usage(text));
            }
            check_name(*kind, path)?;
            // Writing an empty temporary file finds every problem that the real write would have,
            // except a full disk.
            stage(path, &[])?;
            if is_unrelated_text(*kind, path) {
                let cause = "it is a text file; delete it first, or choose another name";
                return Err(Failure::cannot_write(path, cause));
            }
            if *kind == OutputKind::Uxntal && is_users_uxntal(path) {
                let cause = "it was edited, or `ublc` did not write it; delete it first, or \
                             choose another name";
                return Err(Failure::cannot_write(path, cause));
            }
        }
        Ok(Outputs { planned, loaded: OnceLock::new() })
    }

    /// Fails if a file that the program loads is one of the outputs.
    pub fn check_input(&self, input: &Path) -> Result<(), LoadError> {
        let Some((_, output)) = self.planned.iter().find(|it| is_same_file(&it.1, input)) else {
            return Ok(());
        };
        self.loaded.get_or_init(|| output.clone());
        Err(LoadError::Host(io::Error::other("the output would overwrite it; name another output")))
    }

    /// Writes every output or none. It first writes all of them to temporary files, and then
    /// renames each.
    pub fn write(
        &self,
        mut contents: impl FnMut(OutputKind) -> io::Result<Vec<u8>>,
    ) -> Result<(), Failure> {
        // This check is needed because a handout is written even if its program could not load a
        // file.
        if let Some(output) = self.loaded.get() {
            return Err(Failure::would_overwrite(output));
        }
        let mut staged = Vec::new();
        for (kind, path) in &self.planned {
            let bytes = contents(*kind).map_err(|error| Failure::cannot_write(path, error))?;
            staged.push((path, stage(path, &bytes)?));
        }
        staged.into_iter().try_for_each(|(path, file)| replace(path, file))
    }
}

/// Replaces a source file's text, completely or not at all.
pub fn rewrite(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    replace(path, stage(path, bytes)?)
}

/// Writes files under a folder, and makes the folders that they need. A file that is there with
/// other contents may have been edited, so it stops the whole write unless `replaces` is set.
pub fn write_folder(
    folder: &Path,
    files: &[(String, String)],
    replaces: bool,
) -> Result<(), Failure> {
    let mut changed = Vec::new();
    for (name, text) in files {
        let path = folder.join(name);
        match path.is_file().then(|| fs::read(&path)) {
            Some(Ok(bytes)) if bytes == text.as_bytes() => {}
            Some(_) if !replaces => {
                let cause =
                    "it is there with other contents; add `--replace`, or name another folder";
                return Err(Failure::cannot_write(&path, cause));
            }
            _ => changed.push((path, text)),
        }
    }
    changed.into_iter().try_for_each(|(path, text)| {
        let folder = folder_of(&path);
        fs::create_dir_all(folder).map_err(|error| Failure::cannot_write(folder, error))?;
        rewrite(&path, text.as_bytes())
    })
}

/// Refuses an output that has the extension of a source file, so that a typo cannot destroy a
/// user's work.
fn check_name(kind: OutputKind, path: &Path) -> Result<(), Failure> {
    let wanted = kind.extension();
    let is_source = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        SOURCES.iter().any(|&source| source != wanted && extension.eq_ignore_ascii_case(source))
    };
    let (shown, target) = (path.display(), target_of(path));
    let fault = if is_source(path) {
        format!("`{shown}` is the name of a source file")
    } else if is_source(&target) {
        format!("`{shown}` is a link to the source `{}`", target.display())
    } else {
        return Ok(());
    };
    Err(Failure::usage(format!("{fault}; the output is a `.{wanted}`")))
}

/// Whether a binary output would replace a text, such as a README, that has another extension.
fn is_unrelated_text(kind: OutputKind, path: &Path) -> bool {
    let is_text = |text: &str| {
        text.contains('\n') && text.chars().all(|it| it.is_whitespace() || !it.is_control())
    };
    matches!(kind, OutputKind::Rom | OutputKind::Picture | OutputKind::Sound)
        && path.extension().is_none_or(|it| !it.eq_ignore_ascii_case(kind.extension()))
        && AnyFile
            .read(path, MAX_SOURCE_BYTES)
            .is_ok_and(|it| str::from_utf8(&it).is_ok_and(is_text))
}

fn is_users_uxntal(path: &Path) -> bool {
    match AnyFile.read(path, MAX_SOURCE_BYTES) {
        Ok(bytes) => !str::from_utf8(&bytes).is_ok_and(uxntal::is_generated),
        Err(error) => !matches!(error, LoadError::Missing),
    }
}

/// Returns the file that a write to `path` changes or makes, once symbolic links are followed.
fn target_of(path: &Path) -> PathBuf {
    let mut target = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&target) else { break };
        target.set_file_name(next);
    }
    target
}

/// Returns whether two paths name one file, by any kind of link. The file need not exist yet.
fn is_same_file(one: &Path, other: &Path) -> bool {
    let place = |path| {
        let target = target_of(path);
        (AnyFile.identity(folder_of(&target)), target.file_name().map(ToOwned::to_owned))
    };
    handle(one).zip(handle(other)).map_or_else(|| place(one) == place(other), |(a, b)| a == b)
}

/// Returns whether the shell has redirected one of the standard streams to this file.
fn is_stream(stream: io::Result<Handle>, path: &Path) -> bool {
    stream.is_ok_and(|stream| handle(path) == Some(stream))
}

/// Returns a handle only for an ordinary file, because opening a pipe would block.
fn handle(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// Writes `bytes` to a temporary file. That file is in the same folder as the file that it will
/// replace, and has the same permissions.
fn stage(path: &Path, bytes: &[u8]) -> Result<NamedTempFile, Failure> {
    let stage_beside = |target: &Path| {
        let folder = folder_of(target);
        if !folder.is_dir() {
            return Err(io::Error::other("its folder does not exist"));
        }
        let replaced = replaced_file(target)?;
        // `create_new` gives the usual permissions. By default, only its owner could read a
        // temporary file.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Some(replaced) = replaced {
            // Only the superuser may give a file away, so a failure here is normal.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                _ = fchown(file.as_file(), None, Some(replaced.gid()));
                _ = fchown(file.as_file(), Some(replaced.uid()), None);
            }
            file.as_file().set_permissions(replaced.permissions())?;
        }
        file.as_file_mut().write_all(bytes)?;
        Ok(file)
    };
    stage_beside(&target_of(path)).map_err(|error| Failure::cannot_write(path, error))
}

/// Returns the metadata of the file that is to be replaced, or `None` if there is no such file.
/// Renaming needs only the folder's permission, so the file's own is checked here.
fn replaced_file(target: &Path) -> io::Result<Option<fs::Metadata>> {
    match fs::metadata(target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(found) if found.is_dir() => Err(io::Error::other("it is a folder")),
        Ok(found) if !found.is_file() => Err(io::Error::other("it is not an ordinary file")),
        // The `open` below would succeed for the superuser, so the read-only flag is checked first.
        Ok(found) if found.permissions().readonly() => Err(io::Error::other("it is read-only")),
        Ok(found) => File::options().append(true).open(target).map(|_| Some(found)),
    }
}

/// Renames the temporary file. If `path` is a symbolic link, its target is replaced, so that the
/// link stays.
fn replace(path: &Path, file: NamedTempFile) -> Result<(), Failure> {
    let renamed = file.persist(target_of(path));
    renamed.map(drop).map_err(|failed| Failure::cannot_write(path, failed.error))
}
