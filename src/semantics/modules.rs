//! The modules of a program: its parsed files, and the result of loading each `use` and `embed`.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use ublc_source::{FileId, Span};

use crate::syntax::ast::{NameId, NodeId};

/// What a `use` declares.
#[derive(Clone, Copy, Debug)]
pub struct Import {
    pub name: NameId,
    /// The module's `File` node, unless it could not be loaded.
    pub root: Option<NodeId>,
}

/// If a `use` or an `embed` is missing from these maps, its error has already been reported.
#[derive(Debug, Default)]
pub struct Modules {
    roots: Vec<NodeId>,
    standard_files: Vec<FileId>,
    imports: FxHashMap<NodeId, Import>,
    embedded: FxHashMap<NodeId, Arc<[u8]>>,
    /// Each `use` of an Uxntal library, with the words of that library and of its includes.
    pub libraries: Vec<(NodeId, Vec<Span>)>,
    /// Whether the libraries keep every usable routine, because later code may call it.
    pub is_open: bool,
}

impl Modules {
    pub fn add_root(&mut self, file: NodeId) {
        self.roots.push(file);
    }

    pub fn add_standard_file(&mut self, file: FileId) {
        self.standard_files.push(file);
    }

    pub fn is_standard(&self, file: FileId) -> bool {
        self.standard_files.contains(&file)
    }

    pub fn add_import(&mut self, item: NodeId, import: Import) {
        self.imports.insert(item, import);
    }

    pub fn add_embedded(&mut self, embed: NodeId, bytes: Arc<[u8]>) {
        self.embedded.insert(embed, bytes);
    }

    /// The `File` node of each module, the main file first.
    pub fn roots(&self) -> &[NodeId] {
        &self.roots
    }

    /// The bytes that an `Embed` node stands for.
    pub fn embedded(&self, embed: NodeId) -> &[u8] {
        self.embedded.get(&embed).map_or(&[], |bytes| bytes)
    }

    pub(super) fn embedded_length(&self, embed: NodeId) -> Option<i64> {
        self.embedded.get(&embed).map(|bytes| bytes.len() as i64)
    }

    pub fn import(&self, item: NodeId) -> Option<Import> {
        self.imports.get(&item).copied()
    }
}
