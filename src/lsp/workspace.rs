//! Holds the editor's open documents, and the result of checking each.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use gen_lsp_types::{
    Location, Position, Range, TextDocumentContentChangeEvent as Change,
    TextDocumentPositionParams, TextEdit, Uri,
};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use tempfile::TempDir;
use ublc_source::{Diagnostic, FileId, Loader, MAX_SOURCE_BYTES, Sources, Span};
use walkdir::{DirEntry, WalkDir};

use super::client::Client;
use super::overlay::OverlayLoader;
use super::positions::{Encoding, line_starts};
use super::uris;
use crate::driver::Language;
use crate::driver::{Analysed, CompileInput};
use crate::semantics::STANDARD_MODULES;
use crate::semantics::index::Index;
use crate::syntax::declares_main;

/// A search for the project's files stops after this many entries under one folder, so that a huge
/// folder cannot block the server.
const MAX_ENTRIES: usize = 100_000;

pub struct OpenDocument {
    pub version: i32,
    pub text: String,
    /// The path as the editor wrote it. A `use` is relative to this path's folder, even if the file
    /// is a link.
    path: PathBuf,
    /// A path that is the same for every way of naming the file.
    pub identity: PathBuf,
    /// `None` if the text is too large to be a source.
    checked: Option<CheckedDocument>,
}

/// The result of checking a file as the main file of a program.
pub struct CheckedDocument {
    pub sources: Sources,
    pub file: FileId,
    pub analysed: Analysed,
    /// The fixes of these diagnostics are not tested until the editor asks for them.
    pub diagnostics: Vec<Diagnostic>,
    /// The identity of each file that was read, or was missing.
    needed: BTreeSet<PathBuf>,
    encoding: Encoding,
    line_starts: FxHashMap<FileId, Vec<usize>>,
}

impl CheckedDocument {
    pub fn index(&self) -> Index<'_> {
        let Analysed { ast, analysis, root, .. } = &self.analysed;
        Index { ast, sources: &self.sources, analysis, root: *root }
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.analysed.modules.roots().iter().map(|&root| self.analysed.ast.span(root).file)
    }

    pub fn position(&self, file: FileId, offset: usize) -> Position {
        self.encoding.position(&self.sources.file(file).text, &self.line_starts[&file], offset)
    }

    pub fn range(&self, span: Span) -> Range {
        let [start, end] = [span.start, span.end].map(|at| self.position(span.file, at as usize));
        Range { start, end }
    }
}

pub struct Workspace<'a> {
    disk: &'a dyn Loader,
    pub language: Language<'a>,
    pub client: Client,
    folders: Vec<PathBuf>,
    pub documents: IndexMap<Uri, OpenDocument>,
    /// Copies of the standard modules, for the editor to open.
    standard: OnceCell<Option<TempDir>>,
}

impl<'a> Workspace<'a> {
    pub fn new(disk: &'a dyn Loader, language: Language<'a>) -> Self {
        Workspace {
            disk,
            language,
            client: Client::default(),
            folders: Vec::new(),
            documents: IndexMap::new(),
            standard: OnceCell::new(),
        }
    }

    pub fn add_folders(&mut self, folders: impl Iterator<Item = Uri>) {
        self.folders.extend(folders.filter_map(|uri| uris::to_path(&uri)));
    }

    pub fn remove_folders(&mut self, folders: impl Iterator<Item = Uri>) {
        let removed: Vec<PathBuf> = folders.filter_map(|uri| uris::to_path(&uri)).collect();
        self.folders.retain(|folder| !removed.contains(folder));
    }

    /// Returns whether the file with this identity lies under one of the editor's folders.
    pub fn is_in_folders(&self, identity: &Path) -> bool {
        self.folders.iter().any(|folder| identity.starts_with(self.disk.identity(folder)))
    }

    pub fn overlay(&self) -> OverlayLoader<'_> {
        OverlayLoader {
            disk: self.disk,
            encoding: self.client.encoding(),
            texts: self.documents.values().map(|it| (&*it.identity, &*it.text)).collect(),
            asked_for: Default::default(),
        }
    }

    /// A file may be open twice, through a link. Each of the two documents then sees its own text.
    fn overlay_of<'b>(&'b self, document: &'b OpenDocument) -> OverlayLoader<'b> {
        let mut files = self.overlay();
        files.texts.insert(&document.identity, &document.text);
        files
    }

    /// Returns the files that the open ones need, and that are not open themselves.
    pub fn files_on_disk(&self) -> impl Iterator<Item = &PathBuf> {
        let needed = self.documents.values().flat_map(|it| &it.checked).flat_map(|it| &it.needed);
        needed.filter(|&path| self.documents.values().all(|open| open.identity != *path))
    }

    // Edits. Each method returns the documents that it checked again.

    pub fn open(&mut self, uri: Uri, version: i32, text: String) -> Vec<Uri> {
        let path = uris::to_path(&uri).unwrap_or_else(|| uri.0.as_str().into());
        let identity = self.overlay().identity(&path);
        let document =
            OpenDocument { version, text, path, identity: identity.clone(), checked: None };
        self.documents.insert(uri.clone(), document);
        self.check_users_of(uri, &identity)
    }

    pub fn change(&mut self, uri: Uri, version: i32, changes: Vec<Change>) -> Vec<Uri> {
        let Some(document) = self.documents.get_mut(&uri) else { return Vec::new() };
        for change in changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => document.text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let [start, end] = [part.range.start, part.range.end]
                        .map(|it| self.client.encoding().offset(&document.text, it));
                    document.text.replace_range(start..end.max(start), &part.text);
                }
            }
        }
        document.version = version;
        let identity = document.identity.clone();
        self.check_users_of(uri, &identity)
    }

    pub fn close(&mut self, uri: Uri) -> Vec<Uri> {
        let Some(closed) = self.documents.shift_remove(&uri) else { return Vec::new() };
        self.check_users_of(uri, &closed.identity)
    }

    pub fn check_all(&mut self) -> Vec<Uri> {
        // A link may have been made or changed, and a buffer that had no file may have been saved.
        let files = OverlayLoader { texts: BTreeMap::new(), ..self.overlay() };
        let identities: Vec<PathBuf> =
            self.documents.values().map(|it| files.identity(&it.path)).collect();
        self.documents.values_mut().zip(identities).for_each(|(it, new)| it.identity = new);
        self.check_again(self.documents.keys().cloned().collect())
    }

    fn check_users_of(&mut self, uri: Uri, identity: &Path) -> Vec<Uri> {
        let uses = |checked: &CheckedDocument| checked.needed.contains(identity);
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
            // The old result is dropped first. If the check panics, no later answer then uses the
            // old text.
            document.checked = None;
            let document = &self.documents[uri];
            let checked = self.check(&self.overlay_of(document), &document.path);
            self.documents.entry(uri.clone()).and_modify(|document| document.checked = checked);
        }
        uris
    }

    pub fn check(&self, files: &OverlayLoader, path: &Path) -> Option<CheckedDocument> {
        let mut sources = Sources::default();
        let file = sources.load(files, path).ok()?;
        let (subject, needs_main) = self.subject(files, &sources, file);
        let (analysed, diagnostics) = subject.analyse_with_untried_fixes(&mut sources, needs_main);
        let ids = analysed.modules.roots().iter().map(|&root| analysed.ast.span(root).file);
        let line_starts =
            ids.map(|id| (id, line_starts(&sources.file(id).text).collect())).collect();
        let (needed, encoding) = (files.asked_for.take(), files.encoding);
        Some(CheckedDocument {
            sources,
            file,
            analysed,
            diagnostics,
            needed,
            encoding,
            line_starts,
        })
    }

    /// Returns the compiler's input for a file, and whether the file needs a `main`.
    fn subject<'b>(
        &'b self,
        files: &'b OverlayLoader,
        sources: &Sources,
        file: FileId,
    ) -> (CompileInput<'b>, bool) {
        let source = sources.file(file);
        let is_standard = self.is_standard(&files.identity(&source.path));
        let language = if is_standard { Language::default() } else { self.language };
        (CompileInput::file(files, file, language), declares_main(&source.text))
    }

    /// Returns a program's diagnostics, after testing the fixes of those that are `wanted`.
    pub fn with_tried_fixes(
        &self,
        checked: &CheckedDocument,
        wanted: impl Fn(&Diagnostic) -> bool,
    ) -> Vec<Diagnostic> {
        let (files, mut diagnostics) = (self.overlay(), checked.diagnostics.clone());
        let CheckedDocument { sources, file, .. } = checked;
        let (subject, needs_main) = self.subject(&files, sources, *file);
        subject.try_fixes(sources, needs_main, &mut diagnostics, wanted);
        diagnostics
    }

    // Places.

    pub fn checked(&self, uri: &Uri) -> Option<&CheckedDocument> {
        self.documents.get(uri)?.checked.as_ref()
    }

    /// Returns the document, and the empty span at the cursor.
    pub fn place(&self, at: &TextDocumentPositionParams) -> Option<(&CheckedDocument, Span)> {
        let checked = self.checked(&at.text_document.uri)?;
        let offset = checked.encoding.offset(&checked.sources.file(checked.file).text, at.position);
        Some((checked, Span::new(checked.file, offset..offset)))
    }

    /// Returns the identity of a file. For a standard module, that is the path of a temporary copy,
    /// which is made on first use.
    pub fn path(&self, checked: &CheckedDocument, file: FileId) -> Option<PathBuf> {
        let path = &checked.sources.file(file).path;
        if !checked.analysed.modules.is_standard(file) {
            return Some(self.overlay().identity(path));
        }
        let folder = self.standard.get_or_init(|| copy_standard_modules().ok()).as_ref()?;
        Some(self.disk.identity(&folder.path().join(path.file_name()?)))
    }

    pub fn is_standard(&self, identity: &Path) -> bool {
        let Some(Some(folder)) = self.standard.get() else { return false };
        identity.starts_with(self.disk.identity(folder.path()))
    }

    /// Returns a file's URI. For an open file, this is the URI that the editor sent.
    pub fn uri(&self, identity: &Path) -> Option<Uri> {
        let open = self.documents.iter().find(|(_, document)| document.identity == identity);
        open.map(|(uri, _)| uri.clone()).or_else(|| uris::from_path(identity))
    }

    /// Like `uri`, but if the file is open under two paths, prefers the path that the program uses.
    pub fn uri_in(&self, checked: &CheckedDocument, file: FileId) -> Option<Uri> {
        let path = &checked.sources.file(file).path;
        let open = self.documents.iter().find(|(_, document)| document.path == *path);
        open.map(|(uri, _)| uri.clone()).or_else(|| self.uri(&self.path(checked, file)?))
    }

    pub fn location(&self, checked: &CheckedDocument, span: Span) -> Option<Location> {
        Some(Location { uri: self.uri_in(checked, span.file)?, range: checked.range(span) })
    }

    /// Builds a workspace edit. It includes the versions of open documents if the editor supports
    /// that, so the editor can refuse an outdated edit.
    pub fn edit(&self, files: impl IntoIterator<Item = (Uri, Vec<TextEdit>)>) -> Value {
        if !self.client.takes_document_changes() {
            let changes = files.into_iter().map(|(uri, edits)| (uri.0, edits));
            return json!({ "changes": BTreeMap::from_iter(changes) });
        }
        let changes = files.into_iter().map(|(uri, edits)| {
            let version = self.documents.get(&uri).map(|document| document.version);
            json!({ "textDocument": { "uri": uri, "version": version }, "edits": edits })
        });
        json!({ "documentChanges": Vec::from_iter(changes) })
    }

    /// Returns the files that contain `word`. It searches the open files and the UBL files under
    /// the editor's folders. If `near` is outside those folders, it also searches the folder of
    /// `near`. A link counts as a separate file, because its `use` paths are relative to the link.
    pub fn files_with(&self, word: &str, near: &Path) -> BTreeSet<PathBuf> {
        let files = self.overlay();
        let beside = near.parent().filter(|&it| !self.is_in_folders(&files.identity(it)));
        let mut walks: Vec<WalkDir> = self.folders.iter().map(WalkDir::new).collect();
        walks.extend(beside.map(|folder| WalkDir::new(folder).max_depth(1)));
        let open = self.documents.values().map(|document| document.path.clone());
        let mut paths: BTreeSet<PathBuf> =
            walks.into_iter().flat_map(ubl_files).chain(open).collect();
        paths.retain(|path| {
            let bytes = files.read(path, MAX_SOURCE_BYTES);
            bytes.is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(word))
        });
        paths
    }
}

/// Returns the UBL files of a walk. It skips hidden entries and the output folders of build tools.
fn ubl_files(walk: WalkDir) -> impl Iterator<Item = PathBuf> {
    let is_shown = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !name.starts_with('.') && !["target", "node_modules"].contains(&&*name)
    };
    let is_ubl = |path: &PathBuf| {
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ubl")) && path.is_file()
    };
    let entries = walk.into_iter().filter_entry(is_shown).flatten().take(MAX_ENTRIES);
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
