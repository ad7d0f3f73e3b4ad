//! The abstract syntax tree (AST).
//!
//! The nodes of all files are stored in one array, the arena, and refer to each other by index. So
//! an attribute can be a second array with the same indices, and freeing a deep tree needs no
//! recursion.

use std::num::NonZeroU32;
use std::ops::Index;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use ublc_source::Span;

pub use super::operator::{Op, Prefix};

/// The index of a node. It counts from 1, so that `Option<NodeId>` is no larger than `NodeId`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    #[inline]
    pub fn at(index: usize) -> NodeId {
        NodeId(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A sequence of nodes. `ast[list]` returns them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct List {
    start: u32,
    length: u32,
}

/// An interned name: equal spellings get the same id. `ast[name]` returns the spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameId(u32);

impl NameId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The bytes of a string literal, escapes resolved, with no closing zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bytes(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    U8,
    U16,
    U32,
    I8,
    I16,
    I32,
    Bool,
    /// The result of an act that never returns.
    Never,
}

impl Primitive {
    pub fn name(self) -> &'static str {
        match self {
            Primitive::U8 => "u8",
            Primitive::U16 => "u16",
            Primitive::I8 => "i8",
            Primitive::I16 => "i16",
            Primitive::U32 => "u32",
            Primitive::I32 => "i32",
            Primitive::Bool => "bool",
            Primitive::Never => "!",
        }
    }
}

/// One production of the abstract syntax. A field called `name` is an `Identifier` node, or a
/// `Wildcard` where `_` is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Node {
    File { futures: List, items: List },
    Future { name: NodeId },

    // Items. `Var`, `Const` and `Raw` may also appear in blocks.
    UseStandard { name: NodeId, alias: Option<NodeId> },
    /// `path` is a `String`.
    UseFile { path: NodeId, alias: Option<NodeId> },
    Var { names: List, ty: Option<NodeId>, init: Option<NodeId> },
    Const { name: NodeId, ty: Option<NodeId>, init: NodeId },
    Struct { name: NodeId, fields: List },
    Field { name: NodeId, ty: NodeId },
    Enum { name: NodeId, members: List },
    EnumMember { name: NodeId, value: Option<NodeId> },
    Device { name: NodeId, base: NodeId, ports: List },
    Port { name: NodeId, ty: NodeId },
    /// `body` is a `Block` or a `Raw`.
    Act { deep: bool, name: NodeId, parameters: List, result: Option<NodeId>, body: NodeId },
    Parameter { name: NodeId, ty: NodeId },
    /// The span runs from `{@` to `@}`. `names` has a `RawName` for each backquoted word.
    Raw { names: List },
    /// The span is the whole word; `target` is a `Name`, or a `Member` of one.
    RawName { target: NodeId },

    // Initialisers, besides expressions. They can also be assigned, passed and returned.
    Elements { items: List },
    Fields { fields: List },
    FieldInit { name: NodeId, init: NodeId },
    /// `path` is a `String`.
    Embed { path: NodeId },

    // Types.
    PrimitiveType(Primitive),
    NamedType { module: Option<NodeId>, name: NodeId },
    PointerType { target: NodeId },
    /// `length` is `None` for `[_]`.
    ArrayType { length: Option<NodeId>, element: NodeId },
    SliceType { element: NodeId },
    ActType { parameters: List, result: Option<NodeId> },

    // Statements.
    Block { body: List },
    /// `op` is the operator of a compound assignment.
    Assign { op: Option<Op>, target: NodeId, value: NodeId },
    Evaluate { value: NodeId },
    If { test: NodeId, then: NodeId, otherwise: Option<NodeId> },
    While { test: NodeId, body: NodeId },
    DoWhile { body: NodeId, test: NodeId },
    /// `range` is a `Range`, or an expression whose elements are visited.
    For { name: NodeId, ty: Option<NodeId>, range: NodeId, body: NodeId },
    Range { low: NodeId, high: NodeId, inclusive: bool },
    Match { value: NodeId, arms: List, otherwise: Option<NodeId> },
    /// A pattern is an expression or a `Range`.
    Arm { patterns: List, body: NodeId },
    Break,
    Continue,
    Return { value: Option<NodeId> },
    /// `message` is a `String`.
    Assert { test: NodeId, message: Option<NodeId> },

    // Expressions.
    Integer(i64),
    Character(u8),
    String(Bytes),
    Boolean(bool),
    Null,
    /// A use of a name.
    Name(NameId),
    Sizeof { ty: NodeId },
    Unary { op: Prefix, operand: NodeId },
    Binary { op: Op, left: NodeId, right: NodeId },
    Cast { value: NodeId, ty: NodeId },
    Call { callee: NodeId, arguments: List },
    Index { base: NodeId, index: NodeId },
    /// `range` is a `Range`.
    Slice { base: NodeId, range: NodeId },
    Conditional { test: NodeId, then: NodeId, otherwise: NodeId },
    /// A field, a module's item, an enum's member or a device's port.
    Member { base: NodeId, name: NodeId },
    /// `body`, in which the temporary `name` has the value of `init`. Only a changed grammar builds one.
    Let { name: NodeId, init: NodeId, body: NodeId },

    /// A name that is being declared or selected, and is not an expression.
    Identifier(NameId),
    /// `_`.
    Wildcard,
    /// An error node replaces an item, a statement or an expression whose error has been reported.
    /// `names` are the `Identifier`s that the text seems to declare. They are kept so that their
    /// uses cause no further errors.
    Error { names: List },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentKind {
    Line,
    Block,
    /// `///`, which documents the item that follows.
    Documentation,
}

/// A comment. Its span includes the delimiters, but not the line end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comment {
    pub kind: CommentKind,
    pub span: Span,
}

const TEMPORARY_MARK: char = '\'';

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Ast {
    nodes: Vec<Node>,
    spans: Vec<Span>,
    lists: Vec<NodeId>,
    spellings: Vec<Box<str>>,
    names: FxHashMap<Box<str>, NameId>,
    strings: Vec<Box<[u8]>>,
    /// The outermost parentheses around a node. They leave no node of their own.
    parentheses: FxHashMap<NodeId, Span>,
    /// The keys of `parentheses`. Testing a bit here avoids a hash lookup for most nodes.
    parenthesised: FixedBitSet,
    /// The comments of each file, in source order.
    pub comments: Vec<Comment>,
    /// The text that the REPL adds to what is typed.
    pub generated: Vec<Span>,
}

impl Ast {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The spelling of each name, in the order of their indices.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.spellings.iter().map(|spelling| &**spelling)
    }

    /// Interns the name of a temporary. No program can write it, so it hides none of the program's.
    pub(super) fn temporary(&mut self, number: i64) -> NameId {
        self.intern(&format!("_t{number}{TEMPORARY_MARK}"))
    }

    /// Whether a node declares or uses a temporary.
    pub fn is_temporary(&self, node: NodeId) -> bool {
        matches!(self[node], Node::Name(name) | Node::Identifier(name) if self[name].ends_with(TEMPORARY_MARK))
    }

    /// Whether the compiler made a node up: as a wrapper, or for a temporary.
    pub fn is_generated(&self, node: NodeId) -> bool {
        let span = self.span(node);
        let starts_in =
            |text: &Span| text.file == span.file && text.range().contains(&span.range().start);
        match self[node] {
            Node::File { .. } => false,
            Node::Var { names, .. } if self[names].iter().any(|&it| self.is_temporary(it)) => true,
            _ => {
                span.range().is_empty()
                    || self.is_temporary(node)
                    || self.generated.iter().any(starts_in)
            }
        }
    }

    /// Returns the nodes from index `first` on, in order of creation: children before their parent.
    pub fn nodes_from(&self, first: usize) -> impl Iterator<Item = NodeId> + use<> {
        (first..self.nodes.len()).map(NodeId::at)
    }

    /// The items of a `File` node.
    pub fn items(&self, root: NodeId) -> &[NodeId] {
        if let Node::File { items, .. } = self[root] { &self[items] } else { &[] }
    }

    /// The names of the variables that an act declares outside any inner block.
    pub fn outermost_variables(&self, act: NodeId) -> Vec<NodeId> {
        let Node::Act { body, .. } = self[act] else { return Vec::new() };
        let Node::Block { body } = self[body] else { return Vec::new() };
        let names = |&statement: &NodeId| match self[statement] {
            Node::Var { names, .. } => &self[names],
            _ => &[],
        };
        self[body].iter().flat_map(names).copied().collect()
    }

    pub fn span(&self, node: NodeId) -> Span {
        self.spans[node.index()]
    }

    /// The node's span with any parentheses around it.
    #[inline]
    pub fn outer_span(&self, node: NodeId) -> Span {
        if self.parenthesised.contains(node.index()) {
            self.parentheses[&node]
        } else {
            self.span(node)
        }
    }

    pub fn has_parentheses(&self, node: NodeId) -> bool {
        self.outer_span(node) != self.span(node)
    }

    #[inline]
    pub fn add(&mut self, node: Node, span: Span) -> NodeId {
        self.nodes.push(node);
        self.spans.push(span);
        NodeId::at(self.nodes.len() - 1)
    }

    pub(super) fn note_parentheses(&mut self, node: NodeId, span: Span) {
        self.parentheses.insert(node, span);
        // `grow` allocates only what it is asked for, so double the size to avoid frequent copying.
        self.parenthesised.grow((node.index() + 1).next_power_of_two());
        self.parenthesised.insert(node.index());
    }

    pub fn add_list(&mut self, nodes: impl IntoIterator<Item = NodeId>) -> List {
        let start = self.lists.len() as u32;
        self.lists.extend(nodes);
        let length = self.lists.len() as u32 - start;
        List { start, length }
    }

    pub(super) fn add_bytes(&mut self, bytes: Vec<u8>) -> Bytes {
        self.strings.push(bytes.into());
        Bytes(self.strings.len() as u32 - 1)
    }

    pub fn intern(&mut self, spelling: &str) -> NameId {
        if let Some(name) = self.find_name(spelling) {
            return name;
        }
        let name = NameId(self.spellings.len() as u32);
        self.spellings.push(spelling.into());
        self.names.insert(spelling.into(), name);
        name
    }

    pub fn find_name(&self, spelling: &str) -> Option<NameId> {
        self.names.get(spelling).copied()
    }
}

impl Index<NodeId> for Ast {
    type Output = Node;
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}

impl Index<List> for Ast {
    type Output = [NodeId];
    fn index(&self, list: List) -> &[NodeId] {
        &self.lists[list.start as usize..][..list.length as usize]
    }
}

impl Index<NameId> for Ast {
    type Output = str;
    fn index(&self, name: NameId) -> &str {
        &self.spellings[name.0 as usize]
    }
}

impl Index<Bytes> for Ast {
    type Output = [u8];
    fn index(&self, bytes: Bytes) -> &[u8] {
        &self.strings[bytes.0 as usize]
    }
}
