//! Describes a type as plain data. The REPL uses this to read values from memory after their tree
//! has been freed.

use super::Analysis;
use super::types::{Named, Type, TypeId, U8};
use crate::syntax::ast::{Ast, NodeId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeShape {
    Integer {
        size: u16,
        is_signed: bool,
    },
    Bool,
    /// The enum's name, and each member's with its value.
    Enum(String, Vec<(String, u8)>),
    /// A pointer or an act. A `*u8` may point to a string.
    Address {
        may_be_text: bool,
    },
    Array(u16, Box<TypeShape>),
    /// A struct can hold a slice of itself, so a slice inside a slice has no shape for its elements.
    Slice(Option<Box<TypeShape>>),
    Struct(Vec<(String, TypeShape)>),
}

impl TypeShape {
    pub fn size(&self) -> u16 {
        match self {
            TypeShape::Integer { size, .. } => *size,
            TypeShape::Bool | TypeShape::Enum(..) => 1,
            TypeShape::Address { .. } => 2,
            TypeShape::Slice(_) => 4,
            TypeShape::Array(length, element) => length * element.size(),
            TypeShape::Struct(fields) => fields.iter().map(|field| field.1.size()).sum(),
        }
    }

    pub fn has_address(&self) -> bool {
        match self {
            TypeShape::Address { .. } | TypeShape::Slice(_) => true,
            TypeShape::Array(_, element) => element.has_address(),
            TypeShape::Struct(fields) => fields.iter().any(|field| field.1.has_address()),
            _ => false,
        }
    }
}

/// The deepest type that gets a [`TypeShape`]. It bounds the recursion of every function on shapes.
pub(super) const MAX_SHAPE_DEPTH: usize = 100;

impl Analysis {
    /// `None` if the type has no values, or nests too deeply.
    pub fn shape(&self, ty: TypeId, ast: &Ast) -> Option<TypeShape> {
        self.shape_to_depth(ty, ast, MAX_SHAPE_DEPTH, false)
    }

    fn shape_to_depth(
        &self,
        ty: TypeId,
        ast: &Ast,
        depth: usize,
        is_in_slice: bool,
    ) -> Option<TypeShape> {
        let inner = |ty| self.shape_to_depth(ty, ast, depth.checked_sub(1)?, is_in_slice);
        let members = |named: Named| {
            let table = self.symbols.table_of(named.declaration);
            let entries = table.into_iter().flat_map(|table| &self.symbols[table].entries);
            entries.map(|entry| (String::from(&ast[entry.name]), self.symbols.site(entry.symbol)))
        };
        Some(match self.types[ty] {
            Type::Integer(_) => TypeShape::Integer {
                size: self.types.size_of(ty),
                is_signed: self.types.is_signed(ty),
            },
            Type::Bool => TypeShape::Bool,
            Type::Enum(named) => {
                let value = |declaration| Some(self.attributes.constant(declaration)? as u8);
                let members =
                    members(named).map(|(name, site)| Some((name, value(site.declaration)?)));
                TypeShape::Enum(ast[named.name].into(), members.collect::<Option<_>>()?)
            }
            Type::Pointer(target) => TypeShape::Address { may_be_text: target == U8 },
            Type::Act { .. } => TypeShape::Address { may_be_text: false },
            Type::Array { length, element } => TypeShape::Array(length, inner(element)?.into()),
            Type::Slice(_) if is_in_slice => TypeShape::Slice(None),
            Type::Slice(element) => TypeShape::Slice(
                self.shape_to_depth(element, ast, depth.checked_sub(1)?, true).map(Box::new),
            ),
            Type::Struct(named) => {
                let fields = members(named)
                    .map(|(name, site)| Some((name, inner(self.type_of(site.identifier))?)));
                TypeShape::Struct(fields.collect::<Option<_>>()?)
            }
            Type::Void
            | Type::Never
            | Type::Compound
            | Type::Untyped(_)
            | Type::Null
            | Type::Error => return None,
        })
    }

    /// The type as the file `root` would write it, with its names for the modules.
    pub fn written_type(&self, ty: TypeId, ast: &Ast, root: NodeId) -> String {
        let file = self.attributes.scope(root);
        self.types.written(ty, &|named| self.symbols.path(named, file, ast))
    }

    /// Returns a variable declaration that is valid in the file `root`. It has an initialiser only
    /// if its type needs one.
    pub fn written_variable(&self, name: &str, ty: TypeId, ast: &Ast, root: NodeId) -> String {
        let path = |named| self.symbols.path(named, self.attributes.scope(root), ast);
        let value = (self.zeros.lacks_zero(&self.types, ty))
            .then(|| self.zeros.initialiser((ast, &self.types), ty, &path, usize::MAX));
        let init = value.flatten().map(|value| format!(" = {value}")).unwrap_or_default();
        format!("var {name}: {}{init};", self.written_type(ty, ast, root))
    }
}
