//! The editor's buffers, which stand in front of the disk, and the check of each.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use gen_lsp_types::{
    Location, TextDocumentContentChangeEvent as Change, TextDocumentPositionParams, Uri,
};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use super::positions;
use crate::driver::{Analysed, Subject};
use crate::semantics::STANDARD_MODULES;
use crate::semantics::index::Index;
use crate::source::{Diagnostic, FileId, LoadError, Loader, MAX_SOURCE_BYTES, Sources, Span};
use crate::syntax::{Dialect, declares_main};

/// A search for the project's files gives up after this many entries of a folder's tree.
const MOST_ENTRIES: usize = 100_000;

pub struct Document {
    pub version: i32,
    pub text: String,
    /// The same for every spelling of its file.
    path: PathBuf,
    /// `None` if the text is too large to be a source.
    checked: Option<Checked>,
}

/// A file as the main one of a program.
pub struct Checked {
    pub sources: Sources,
    pub file: FileId,
    pub analysed: Analysed,
    pub diagnostics: Vec<Diagnostic>,
}

impl Checked {
    pub fn index(&self) -> Index<'_> {
        let Analysed { ast, analysis, root, .. } = &self.analysed;
        Index { ast, sources: &self.sources, analysis, root: *root }
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.analysed.modules.roots().iter().map(|&root| self.analysed.ast.span(root).file)
    }
}

/// Texts that take the place of their files.
pub struct Overlay<'a> {
    disk: &'a dyn Loader,
    pub texts: BTreeMap<&'a Path, &'a str>,
}

impl Loader for Overlay<'_> {
    fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>, LoadError> {
        match self.texts.get(&*self.identity(path)) {
            Some(text) if text.len() > limit => Err(LoadError::TooLarge { limit }),
            // The compiler would drop the mark, and a space takes up the same column in the editor.
            Some(text) if let Some(rest) = text.strip_prefix('\u{feff}') => {
                Ok(format!(" {rest}").into())
            }
            Some(text) => Ok(text.as_bytes().into()),
            None => self.disk.read(path, limit),
        }
    }

    /// A buffer that has never been saved has no file to resolve, but its folder may.
    fn identity(&self, path: &Path) -> PathBuf {
        match (path.exists(), path.parent(), path.file_name()) {
            (false, Some(folder), Some(name)) => self.disk.identity(folder).join(name),
            _ => self.disk.identity(path),
        }
    }
}

pub struct Workspace<'a> {
    disk: &'a dyn Loader,
    pub dialect: Option<&'a Dialect>,
    folders: Vec<PathBuf>,
    pub documents: BTreeMap<Uri, Document>,
    /// Copies of the standard modules, for the editor to open.
    standard: OnceCell<Option<TempDir>>,
}

impl<'a> Workspace<'a> {
    pub fn new(disk: &'a dyn Loader, dialect: Option<&'a Dialect>) -> Self {
        Workspace {
            disk,
            dialect,
            folders: Vec::new(),
            documents: BTreeMap::new(),
            standard: OnceCell::new(),
        }
    }

    pub fn add_folders(&mut self, folders: impl Iterator<Item = Uri>) {
        self.folders.extend(folders.filter_map(|uri| uri.to_file_path().ok()));
    }

    pub fn overlay(&self) -> Overlay<'_> {
        Overlay {
            disk: self.disk,
            texts: self.documents.values().map(|it| (&*it.path, &*it.text)).collect(),
        }
    }

    // Edits. Each gives the documents that it has had checked again.

    pub fn open(&mut self, uri: Uri, version: i32, text: String) -> Vec<Uri> {
        let path = uri
            .to_file_path()
            .map_or_else(|()| uri.as_str().into(), |it| self.overlay().identity(&it));
        self.documents
            .insert(uri.clone(), Document { version, text, path: path.clone(), checked: None });
        self.check_users_of(uri, &path)
    }

    pub fn change(&mut self, uri: Uri, version: i32, changes: Vec<Change>) -> Vec<Uri> {
        let Some(document) = self.documents.get_mut(&uri) else { return Vec::new() };
        for change in changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => document.text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let [start, end] = [part.range.start, part.range.end]
                        .map(|it| positions::offset(&document.text, it));
                    document.text.replace_range(start..end.max(start), &part.text);
                }
            }
        }
        document.version = version;
        let path = document.path.clone();
        self.check_users_of(uri, &path)
    }

    pub fn close(&mut self, uri: Uri) -> Vec<Uri> {
        let Some(closed) = self.documents.remove(&uri) else { return Vec::new() };
        self.check_users_of(uri, &closed.path)
    }

    pub fn check_all(&mut self) -> Vec<Uri> {
        self.check_again(self.documents.keys().cloned().collect())
    }

    /// A document that could not read a file may be a user of this one.
    fn check_users_of(&mut self, uri: Uri, path: &Path) -> Vec<Uri> {
        let uses = |checked: &Checked| {
            checked.diagnostics.iter().any(|it| it.code == "unreadable-file")
                || checked
                    .files()
                    .filter(|&file| !checked.analysed.modules.is_standard(file))
                    .any(|file| self.path(checked, file).as_deref() == Some(path))
        };
        let users = self
            .documents
            .iter()
            .filter(|(other, it)| **other != uri && it.checked.as_ref().is_some_and(uses));
        let users: Vec<Uri> = users.map(|(other, _)| other.clone()).collect();
        self.check_again([vec![uri], users].concat())
    }

    fn check_again(&mut self, uris: Vec<Uri>) -> Vec<Uri> {
        for uri in &uris {
            let Some(document) = self.documents.get_mut(uri) else { continue };
            // If the check fails, no answer is to come from the old text.
            document.checked = None;
            let checked = self.check(&self.overlay(), &self.documents[uri].path);
            self.documents.entry(uri.clone()).and_modify(|document| document.checked = checked);
        }
        uris
    }

    pub fn check(&self, files: &Overlay, path: &Path) -> Option<Checked> {
        let mut sources = Sources::default();
        let file = sources.load(files, path).ok()?;
        let needs_main = declares_main(&sources.file(file).text);
        let dialect = self.dialect.filter(|_| !self.is_standard(path));
        let (analysed, diagnostics) =
            Subject::file(files, file, dialect).analyse(&mut sources, needs_main);
        Some(Checked { sources, file, analysed, diagnostics })
    }

    // Places.

    pub fn checked(&self, uri: &Uri) -> Option<&Checked> {
        self.documents.get(uri)?.checked.as_ref()
    }

    /// The document, and the empty span at the cursor.
    pub fn place(&self, at: &TextDocumentPositionParams) -> Option<(&Checked, Span)> {
        let checked = self.checked(&at.text_document.uri)?;
        let offset = positions::offset(&checked.sources.file(checked.file).text, at.position);
        Some((checked, Span::new(checked.file, offset..offset)))
    }

    /// That of a standard module is its copy's, which is made when first asked for.
    pub fn path(&self, checked: &Checked, file: FileId) -> Option<PathBuf> {
        let path = &checked.sources.file(file).path;
        if !checked.analysed.modules.is_standard(file) {
            return Some(self.overlay().identity(path));
        }
        let folder = self.standard.get_or_init(|| copy_standard_modules().ok()).as_ref()?;
        Some(self.disk.identity(&folder.path().join(path.file_name()?)))
    }

    pub fn is_standard(&self, path: &Path) -> bool {
        let Some(Some(folder)) = self.standard.get() else { return false };
        path.starts_with(self.disk.identity(folder.path()))
    }

    /// As the editor spells it, if it has the file open.
    pub fn uri(&self, path: &Path) -> Option<Uri> {
        let open = self.documents.iter().find(|(_, document)| document.path == path);
        open.map(|(uri, _)| uri.clone()).or_else(|| Uri::from_file_path(path).ok())
    }

    pub fn location(&self, checked: &Checked, span: Span) -> Option<Location> {
        Some(Location {
            uri: self.uri(&self.path(checked, span.file)?)?,
            range: positions::range(&checked.sources, span),
        })
    }

    /// The open files, and the UBL files under the editor's folders or else beside `near`, that have a word.
    pub fn files_with(&self, word: &str, near: &Path) -> BTreeSet<PathBuf> {
        let files = self.overlay();
        let is_in_folders = self.folders.iter().any(|it| near.starts_with(files.identity(it)));
        let mut walks: Vec<WalkDir> = self.folders.iter().map(WalkDir::new).collect();
        walks.extend(
            near.parent().filter(|_| !is_in_folders).map(|it| WalkDir::new(it).max_depth(1)),
        );
        let found = walks.into_iter().flat_map(ubl_files).map(|path| files.identity(&path));
        let open = self.documents.values().map(|document| document.path.clone());
        let mut paths: BTreeSet<PathBuf> = found.chain(open).collect();
        paths.retain(|path| {
            let bytes = files.read(path, MAX_SOURCE_BYTES);
            bytes.is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(word))
        });
        paths
    }
}

/// Passes over what is hidden, and the folders that build tools fill.
fn ubl_files(walk: WalkDir) -> impl Iterator<Item = PathBuf> {
    let is_shown = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !name.starts_with('.') && !["target", "node_modules"].contains(&&*name)
    };
    let is_ubl = |path: &PathBuf| {
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ubl")) && path.is_file()
    };
    let entries = walk.into_iter().filter_entry(is_shown).flatten().take(MOST_ENTRIES);
    entries.map(DirEntry::into_path).filter(is_ubl)
}

fn copy_standard_modules() -> std::io::Result<TempDir> {
    let folder = TempDir::with_prefix("ublc-std-")?;
    for (name, text) in STANDARD_MODULES {
        let path = folder.path().join(name).with_extension("ubl");
        fs::write(&path, text)?;
        let mut permissions = fs::metadata(&path)?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(path, permissions)?;
    }
    Ok(folder)
}
