//! An attribute grammar that has been loaded: the host's built-in file, and perhaps some of the user's.
//!
//! A user's file is an *addition* or a *copy*. An addition comes after the built-in file, so its
//! equations win. A copy declares the built-in attributes again, and takes the place of that file.

mod complete;
mod declarations;
mod listing;
mod messages;
mod sealed;
pub(crate) mod terms;
mod typing;

use index_vec::IndexVec;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use ublc_source::{Diagnostic, FileId, Sources, Span, has_errors};

use crate::notation::AttributeKind;
use crate::read::parse;
use crate::read::syntax::{ProductionId, StatementId, Syntax};
use crate::signature::{Kinds, Signature};
use crate::values::Value;
pub use listing::{ListedProduction, ListedStatement};
use terms::{Literal, Type};
pub(crate) use typing::Typer;

index_vec::define_index_type! { pub struct AttributeId = u8; }

type Names<T> = FxHashMap<Box<str>, T>;

pub struct Attribute {
    pub name: Box<str>,
    pub kind: AttributeKind,
    /// The kinds of node that have it.
    pub nodes: Kinds,
    /// Whether a user's file may give it equations.
    pub is_open: bool,
    pub(crate) ty: Type,
    pub(crate) default: Option<Literal>,
    /// Whether a node with no equation gets its parent's value.
    pub(crate) is_copied: bool,
    /// Whether a cycle through it is a mistake in the tree, and not in the rules.
    pub may_cycle: bool,
    pub(crate) declaration: Span,
    /// In the order of the files. The last that applies is used.
    pub(crate) equations: Vec<StatementId>,
}

pub struct Rules {
    pub(crate) signature: &'static Signature,
    sources: Sources,
    built_in: FileId,
    users: Option<FileId>,
    is_copy: bool,
    pub(crate) syntax: Syntax,
    pub(crate) attributes: IndexVec<AttributeId, Attribute>,
    pub(crate) checks: Vec<StatementId>,
    /// The kinds that the head of each production stands for.
    pub(crate) heads: IndexVec<ProductionId, Kinds>,
    /// The user's statements that the built-in file does not have.
    changed: Vec<StatementId>,
    attribute_ids: Names<AttributeId>,
    types: IndexSet<Box<str>, FxBuildHasher>,
    sorts: Names<Kinds>,
    constants: Names<(Type, Value)>,
    /// The `%fun`s of the built-in file, and those of the user's.
    functions: [Names<usize>; 2],
}

impl Rules {
    /// Loads the built-in file alone. To save time, an equation's types are checked only when it is
    /// first used. The host's tests check them all, through [`Rules::read`].
    pub fn built_in(signature: &'static Signature, name: &str, text: &str) -> Rules {
        let mut errors = Vec::new();
        let rules = Rules::load(signature, &[(name, text)], &mut errors);
        assert!(errors.is_empty(), "{name} has errors: {errors:?}");
        rules
    }

    /// Loads the built-in file and then the user's, each as its name and its text, and checks them all.
    /// The diagnostics are about [`Rules::sources`]. If one is an error, the rules must not be evaluated.
    pub fn read(
        signature: &'static Signature,
        built_in: (&str, &str),
        users: &[(&str, &str)],
    ) -> (Rules, Vec<Diagnostic>) {
        let mut diagnostics = Vec::new();
        let mut rules = Rules::load(signature, &[&[built_in], users].concat(), &mut diagnostics);
        if !has_errors(&diagnostics) {
            rules.check_types(&mut diagnostics);
        }
        if !has_errors(&diagnostics) {
            rules.changed = rules.check_seals(&mut diagnostics);
            rules.check_completeness(&mut diagnostics);
        }
        // A statement is checked once for each kind of node in its head.
        diagnostics.sort_by_key(|it| it.primary.span);
        diagnostics.dedup_by_key(|it| it.primary.span);
        (rules, diagnostics)
    }

    fn load(
        signature: &'static Signature,
        files: &[(&str, &str)],
        errors: &mut Vec<Diagnostic>,
    ) -> Rules {
        let (mut sources, mut syntax) = (Sources::default(), Syntax::default());
        let files: Vec<FileId> =
            files.iter().map(|&(name, text)| sources.add(name, text)).collect();
        errors.extend(
            files.iter().find_map(|&it| parse(&sources, it, &mut syntax).err()).map(|it| *it),
        );
        let (attributes, checks, heads, changed) = Default::default();
        let (attribute_ids, types, sorts, constants, functions) = Default::default();
        let mut rules = Rules {
            signature,
            sources,
            built_in: files[0],
            users: files.get(1).copied(),
            is_copy: false,
            syntax,
            attributes,
            checks,
            heads,
            changed,
            attribute_ids,
            types,
            sorts,
            constants,
            functions,
        };
        if errors.is_empty() {
            rules.declare(errors);
        }
        rules
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn signature(&self) -> &'static Signature {
        self.signature
    }

    /// The first of the user's files, if there is one.
    pub fn users_file(&self) -> Option<FileId> {
        self.users
    }

    pub fn attributes(&self) -> &IndexVec<AttributeId, Attribute> {
        &self.attributes
    }

    pub fn attribute(&self, name: &str) -> Option<AttributeId> {
        self.attribute_ids.get(name).copied()
    }

    pub fn constant(&self, name: &str) -> Option<Value> {
        self.constants.get(name).map(|constant| constant.1)
    }

    /// Whether a statement is the user's, and is not also in the built-in file.
    pub fn is_changed(&self, statement: StatementId) -> bool {
        self.changed.binary_search(&statement).is_ok()
    }

    #[inline]
    pub(crate) fn text(&self, span: Span) -> &str {
        self.sources.text(span)
    }

    fn is_users(&self, span: Span) -> bool {
        span.file != self.built_in
    }

    /// Whether a statement holds on a node of the user's tree, or on one of the host's library.
    /// `defines` is the attribute of an equation.
    pub(crate) fn holds(
        &self,
        statement: StatementId,
        defines: Option<&Attribute>,
        in_library: bool,
    ) -> bool {
        let is_users = self.is_users(self.syntax.statements[statement].span);
        match in_library {
            true => !is_users || defines.is_some_and(|it| self.is_users(it.declaration)),
            false => is_users || !self.is_copy,
        }
    }

    pub(crate) fn type_name(&self, ty: Type) -> &str {
        &self.types[usize::from(ty.index)]
    }

    /// The name of a value, if a constant has it.
    pub(crate) fn constant_name(&self, ty: Type, value: Value) -> Option<&str> {
        self.constants.iter().find(|it| *it.1 == (ty, value)).map(|it| &**it.0)
    }

    /// Whether the host must spell the values of a type.
    pub(crate) fn is_hosts(&self, ty: Type) -> bool {
        ty == Type::NODE || self.signature.types.contains(&self.type_name(ty))
    }
}
