//! The result of semantic analysis: the annotated tree that later stages read.

use super::AttributeGrammar;
use super::attributes::Attributes;
use super::builtin::Builtin;
use super::cases::Cases;
use super::fold;
use super::kind::SymbolKind;
use super::standard::Needed;
use super::symbols::{ScopedSymbols, SymbolId};
use super::types::{COMPOUND, ERROR, INEXACT, NULL, TypeId, Types};
use super::zeros::Zeros;
use crate::syntax::ast::{Ast, Node, NodeId};

/// What a `Name` or a `Member` stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A variable, a parameter or the variable of a `for`.
    Variable,
    /// A `const` or an enum's member.
    Constant,
    Act,
    Builtin(Builtin),
    Field {
        offset: u16,
    },
    Port {
        address: u8,
    },
    /// Something that has no value, or an expression that is not a name.
    Other,
}

pub struct Analysis {
    pub rules: AttributeGrammar,
    pub types: Types,
    pub(super) symbols: ScopedSymbols,
    pub(super) attributes: Attributes,
    pub(super) cases: Cases,
    pub(super) zeros: Zeros,
    pub(super) main: Option<NodeId>,
    pub(super) needed: Needed,
}

impl Analysis {
    /// The `Act` node of `main`.
    pub fn main(&self) -> Option<NodeId> {
        self.main
    }

    /// Whether the program uses this item of a standard module, directly or indirectly.
    pub fn needs(&self, item: NodeId) -> bool {
        self.needed.contains_key(&item)
    }

    /// Returns the final type of an expression or an initialiser, the type of a declared
    /// `Identifier` or `Wildcard`, or the type that a type expression denotes.
    ///
    /// An array keeps its array type where it decays to a pointer. A string that initialises an
    /// array has the array's type. The operands of an exact expression stay untyped.
    pub fn type_of(&self, node: NodeId) -> TypeId {
        let attributes = &self.attributes;
        let found = attributes.final_type(node).or_else(|| attributes.dtype(node));
        found.or_else(|| attributes.denotes(node)).unwrap_or(ERROR)
    }

    /// The type in which an expression is computed. It differs from the final type of one that is not
    /// constant only if changed rules convert it.
    pub fn own_type(&self, node: NodeId) -> TypeId {
        match self.attributes.actual_type(node) {
            Some(INEXACT | NULL | COMPOUND) | None => self.type_of(node),
            Some(ty) => ty,
        }
    }

    /// The `Identifier` that declares a struct or an enum.
    pub fn type_name(&self, ty: TypeId, ast: &Ast) -> Option<NodeId> {
        match ast[self.types.declaration(ty)?] {
            Node::Struct { name, .. } | Node::Enum { name, .. } => Some(name),
            _ => None,
        }
    }

    /// Whether the node is a pointer or a slice.
    pub fn refers(&self, node: NodeId) -> bool {
        self.types.is_pointer(self.type_of(node)) || self.types.is_slice(self.type_of(node))
    }

    /// The bytes in the node's type; 0 for a call with no result.
    pub fn size(&self, node: NodeId) -> u16 {
        self.attributes
            .size(node)
            .map_or_else(|| self.types.size_of(self.type_of(node)), |size| size as u16)
    }

    /// The value of a constant expression, within the bounds of its type.
    pub fn value(&self, node: NodeId) -> Option<i64> {
        let value = self.attributes.value(node)?;
        Some(
            Some(self.type_of(node))
                .filter(|&ty| ty != ERROR)
                .map_or(value, |ty| fold::convert(value, ty)),
        )
    }

    /// The `Identifier` that declares what a `Name` or a `Member` refers to.
    pub fn declaration(&self, node: NodeId) -> NodeId {
        self.symbols.site(self.symbol(node)).identifier
    }

    /// The top-level item that a node refers to, if it refers to one.
    pub fn item_named_by(&self, node: NodeId) -> Option<NodeId> {
        let symbol = self.symbol(node);
        let site = self.symbols[symbol].site?;
        self.symbols.is_top_level(symbol).then_some(site.declaration)
    }

    pub fn meaning(&self, node: NodeId) -> Meaning {
        match self.symbols.kind(self.symbol(node)) {
            SymbolKind::Variable
            | SymbolKind::Parameter
            | SymbolKind::RawParameter
            | SymbolKind::Counter => Meaning::Variable,
            SymbolKind::Constant | SymbolKind::EnumMember => Meaning::Constant,
            SymbolKind::Act => Meaning::Act,
            SymbolKind::Builtin(builtin) => Meaning::Builtin(builtin),
            SymbolKind::Field => Meaning::Field { offset: self.offset(node) },
            SymbolKind::Port => Meaning::Port { address: self.offset(node) as u8 },
            SymbolKind::Struct(_)
            | SymbolKind::Enum(_)
            | SymbolKind::Device(_)
            | SymbolKind::Module(_)
            | SymbolKind::Faulty => Meaning::Other,
        }
    }

    /// Where the field that a `FieldInit` or a `Member` names starts in its struct.
    pub fn offset(&self, node: NodeId) -> u16 {
        let field = self.symbols.site(self.symbol(node)).declaration;
        self.attributes.offset(field).unwrap_or(0) as u16
    }

    pub(super) fn symbol(&self, node: NodeId) -> SymbolId {
        self.symbols.referent(node, &self.attributes)
    }
}
