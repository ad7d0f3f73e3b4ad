//! Parses the main file, and every file that it reaches through `use` and `embed`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_source::{Diagnostic, Edit, FileId, LoadError, Loader, Sources, Span, nearest};
use ublc_uxn::assembler::{self, AssemblerDiagnostics};

use crate::dialect::Dialect;
use crate::semantics::{Import, MAX_TYPE_BYTES, Modules, STANDARD_MODULES};
use crate::syntax::ast::{Ast, Node, NodeId};
use crate::syntax::{is_name, parse};

/// Returns the standard module that the user may have meant by a path.
fn standard_name(path: &Path) -> Option<&'static str> {
    STANDARD_MODULES.iter().map(|module| module.0).find(|&name| path.ends_with(name))
}

pub fn is_uxntal(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("tal"))
}

fn library_with_name(path: Span, alias: Span) -> Diagnostic {
    Diagnostic::error("library-with-name", alias, "an Uxntal library declares no name")
        .note(
            "its labels are used in raw blocks, as in `act add(a: u32, b: u32) -> u32 {@ add32 @}`",
        )
        .fix("leave this out", [Edit::new(path.after().hull(alias), "")])
}

/// Returns a file's module name. In `board.clear`, the module name is `board`.
pub fn module_name(sources: &Sources, file: FileId) -> String {
    sources.file(file).path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Parses `main`, which is already in `sources`, and all files that it needs. Each file is loaded
/// once, so modules may use each other in a cycle. A dialect applies to all files except the
/// standard modules.
pub fn load(
    ast: &mut Ast,
    sources: &mut Sources,
    loader: &dyn Loader,
    main: FileId,
    dialect: Option<&Dialect>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Modules {
    let root = parse(ast, sources, main, dialect.map(Dialect::as_parser), diagnostics);
    load_around(ast, sources, loader, root, dialect, diagnostics)
}

/// Like [`load`], for a main file that is already parsed.
pub fn load_around(
    ast: &mut Ast,
    sources: &mut Sources,
    loader: &dyn Loader,
    root: NodeId,
    dialect: Option<&Dialect>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Modules {
    let (modules, roots, embedded, uxntal) = Default::default();
    let origin = ModuleOrigin::File(loader.identity(&sources.file(ast.span(root).file).path));
    let mut module_loader = ModuleLoader {
        ast,
        sources,
        loader,
        dialect,
        diagnostics,
        modules,
        roots,
        embedded,
        uxntal,
    };
    module_loader.modules.add_root(root);
    module_loader.roots.insert(origin, root);
    let mut next = 0;
    while let Some(&root) = module_loader.modules.roots().get(next) {
        module_loader.follow_uses(root);
        module_loader.follow_embeds(root);
        next += 1;
    }
    module_loader.modules
}

#[derive(PartialEq, Eq, Hash)]
enum ModuleOrigin {
    File(PathBuf),
    Standard(&'static str),
}

struct ModuleLoader<'a> {
    ast: &'a mut Ast,
    sources: &'a mut Sources,
    loader: &'a dyn Loader,
    dialect: Option<&'a Dialect>,
    diagnostics: &'a mut Vec<Diagnostic>,
    modules: Modules,
    roots: FxHashMap<ModuleOrigin, NodeId>,
    embedded: FxHashMap<PathBuf, Arc<[u8]>>,
    /// The `.tal` files that have been read.
    uxntal: FxHashSet<PathBuf>,
}

impl ModuleLoader<'_> {
    fn add(&mut self, origin: ModuleOrigin, file: FileId) -> NodeId {
        let dialect = self.dialect.filter(|_| matches!(origin, ModuleOrigin::File(_)));
        let root =
            parse(self.ast, self.sources, file, dialect.map(Dialect::as_parser), self.diagnostics);
        self.modules.add_root(root);
        self.roots.insert(origin, root);
        root
    }

    fn follow_uses(&mut self, root: NodeId) {
        let Node::File { items, .. } = self.ast[root] else { return };
        for position in 0..self.ast[items].len() {
            let item = self.ast[items][position];
            let (spelling, root) =
                match self.ast[item] {
                    Node::UseStandard { name, alias } => {
                        (Some(self.text(alias.unwrap_or(name))), self.standard_module(name))
                    }
                    Node::UseFile { path, alias }
                        if let Some(file) = self.beside(path).filter(|it| is_uxntal(it)) =>
                    {
                        self.library(item, path, &file);
                        self.diagnostics.extend(alias.map(|alias| {
                            library_with_name(self.ast.span(path), self.ast.span(alias))
                        }));
                        continue;
                    }
                    Node::UseFile { path, alias } => {
                        let root = self.file_module(path);
                        let alias = alias.map(|alias| self.text(alias));
                        (alias.or_else(|| self.stem(path, root.is_some())), root)
                    }
                    _ => continue,
                };
            if let Some(spelling) = spelling {
                self.modules.add_import(item, Import { name: self.ast.intern(&spelling), root });
            }
        }
    }

    fn standard_module(&mut self, name: NodeId) -> Option<NodeId> {
        let (spelling, span) = (self.text(name), self.ast.span(name));
        if let Some(&(name, text)) = STANDARD_MODULES.iter().find(|module| module.0 == spelling) {
            if let Some(&root) = self.roots.get(&ModuleOrigin::Standard(name)) {
                return Some(root);
            }
            let file = self.sources.add(format!("std/{name}.ubl"), text);
            self.modules.add_standard_file(file);
            return Some(self.add(ModuleOrigin::Standard(name), file));
        }
        let message = format!("there is no standard module `{spelling}`");
        let error = Diagnostic::error("unknown-module", span, message);
        self.diagnostics.push(match nearest(&spelling, STANDARD_MODULES.iter().map(|m| m.0)) {
            Some(near) => error.fix(format!("did you mean `{near}`?"), [Edit::new(span, near)]),
            None => error.fix(
                "to use a file of your own, put its path in quotes",
                [Edit::new(span, format!("\"{spelling}.ubl\""))],
            ),
        });
        None
    }

    fn file_module(&mut self, literal: NodeId) -> Option<NodeId> {
        let path = self.beside(literal)?;
        let origin = ModuleOrigin::File(self.loader.identity(&path));
        if let Some(&root) = self.roots.get(&origin) {
            return Some(root);
        }
        let loaded = self.sources.load(self.loader, &path);
        let file = loaded.map_err(|error| self.unreadable(literal, &path, &error)).ok()?;
        Some(self.add(origin, file))
    }

    /// A file that an earlier library has included is skipped, because its labels exist already.
    fn library(&mut self, item: NodeId, literal: NodeId, path: &Path) {
        let (loader, mut problems) = (self.loader, AssemblerDiagnostics::default());
        if !self.uxntal.insert(loader.identity(path)) {
            return;
        }
        let loaded = self.sources.load(loader, path);
        let Ok(file) = loaded.map_err(|error| self.unreadable(literal, path, &error)) else {
            return;
        };
        let mut included = Vec::new();
        // An assembler starts from its working directory, which was the library's folder or one above it.
        let mut locate = |from: &Path, written: &Path| {
            let mut places = from.ancestors().skip(1).map(|folder| folder.join(written));
            let exists = |it: &PathBuf| {
                matches!(loader.read(it, 0), Ok(_) | Err(LoadError::TooLarge { .. }))
            };
            let found = places.find(exists).unwrap_or(written.into());
            included.push(loader.identity(&found));
            Some(found).filter(|it| it == path || !self.uxntal.contains(&loader.identity(it)))
        };
        let words = assembler::gather(self.sources, loader, file, &mut locate, &mut problems);
        self.uxntal.extend(included);
        let mut problems = problems.into_explained(self.sources);
        for missing in problems.iter_mut().filter(|it| it.code == "missing-include") {
            let places =
                "the including file's folder, the folders above it, and the working directory";
            missing.notes = vec![format!("it was looked for in {places}")];
        }
        self.diagnostics.extend(problems);
        self.modules.libraries.push((item, words));
    }

    /// Returns the name that a `use` without `as` declares. If the file did not load, an invalid
    /// name gets no second error.
    fn stem(&mut self, literal: NodeId, was_loaded: bool) -> Option<String> {
        let stem = self.beside(literal)?.file_stem()?.to_string_lossy().into_owned();
        if was_loaded && !is_name(&stem) {
            let span = self.ast.span(literal);
            let mut name = stem.replace(|letter: char| !letter.is_alphanumeric(), "_");
            if !is_name(&name) {
                name = "module".into();
            }
            let message = format!("`{stem}` is not a valid name, so this module needs `as NAME`");
            let error = Diagnostic::error("module-needs-name", span, message)
                .fix("name it with `as`", [Edit::new(span.after(), format!(" as {name}"))]);
            self.diagnostics.push(error);
            return Some(name);
        }
        Some(stem)
    }

    fn follow_embeds(&mut self, root: NodeId) {
        // Few files embed anything, and searching the text is much faster than walking the tree.
        let may_embed = |&item: &NodeId| self.sources.text(self.ast.span(item)).contains("embed");
        if self.dialect.is_none() && !self.ast.items(root).iter().any(may_embed) {
            return;
        }
        let mut waiting = vec![root];
        while let Some(node) = waiting.pop() {
            if let Node::Embed { path } = self.ast[node]
                && let Some(bytes) = self.embedded_file(path)
            {
                self.modules.add_embedded(node, bytes);
            }
            self.ast.for_each_child(node, |child| waiting.push(child));
        }
    }

    fn embedded_file(&mut self, literal: NodeId) -> Option<Arc<[u8]>> {
        let path = self.beside(literal)?;
        let identity = self.loader.identity(&path);
        if let Some(bytes) = self.embedded.get(&identity) {
            return Some(bytes.clone());
        }
        let read = self.loader.read(&path, MAX_TYPE_BYTES);
        let bytes = read.map_err(|error| self.unreadable(literal, &path, &error)).ok()?;
        Some(self.embedded.entry(identity).or_insert(bytes.into()).clone())
    }

    /// Returns the path that a string literal names. It is relative to the file that contains the
    /// literal.
    fn beside(&self, literal: NodeId) -> Option<PathBuf> {
        let Node::String(bytes) = self.ast[literal] else { return None };
        let folder = self.sources.file(self.ast.span(literal).file).path.parent();
        Some(folder.unwrap_or(Path::new("")).join(&*String::from_utf8_lossy(&self.ast[bytes])))
    }

    fn unreadable(&mut self, literal: NodeId, path: &Path, error: &LoadError) {
        let shown = path.to_string_lossy().replace(char::is_control, "\u{fffd}");
        let message = format!("cannot read `{shown}`: {error}");
        let span = self.ast.span(literal);
        let mut diagnostic = Diagnostic::error("unreadable-file", span, message);
        if matches!(error, LoadError::Missing) {
            let whole = path.with_added_extension("ubl");
            diagnostic = match self.loader.read(&whole, 0) {
                Ok(_) | Err(LoadError::TooLarge { .. }) => {
                    let quote = Span { start: span.end - 1, ..span };
                    diagnostic.fix("a path has its extension", [Edit::new(quote.before(), ".ubl")])
                }
                Err(_) if let Some(name) = standard_name(path) => {
                    diagnostic.fix("a standard module has no quotes", [Edit::new(span, name)])
                }
                Err(_) => diagnostic.note("a path is relative to the file that it is written in"),
            };
        }
        self.diagnostics.push(diagnostic);
    }

    fn text(&self, node: NodeId) -> String {
        self.sources.text(self.ast.span(node)).to_owned()
    }
}
