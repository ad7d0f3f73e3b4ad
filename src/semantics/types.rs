//! The representation of types. Types are interned (each is stored once), so two types are equal
//! exactly when their ids are equal.

use std::num::NonZeroU32;
use std::ops::{Index, RangeInclusive};

use rustc_hash::FxHashMap;

use crate::syntax::ast::{Ast, NameId, Node, NodeId, Primitive};

/// The largest size of a type. Uxn's addresses have 16 bits.
pub const MAX_TYPE_BYTES: usize = u16::MAX as usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(NonZeroU32);

impl TypeId {
    pub(super) const fn at(index: usize) -> TypeId {
        TypeId(NonZeroU32::new(index as u32 + 1).unwrap())
    }

    pub(super) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Integer(Primitive),
    Bool,
    Enum(Named),
    Pointer(TypeId),
    /// `result` is `Void` if there is none.
    Act {
        parameters: Box<[TypeId]>,
        result: TypeId,
    },
    Array {
        length: u16,
        element: TypeId,
    },
    /// An address and a length.
    Slice(TypeId),
    Struct(Named),
    /// The type of a call with no result.
    Void,
    /// The type of a call that does not return.
    Never,
    /// `[…]` or `{…}`, before it has received a type from its context.
    Compound,
    /// An integer that has not yet received a type from its context.
    Untyped(Untyped),
    /// `null`, before it has received a type from its context.
    Null,
    /// The type of an expression whose error has been reported. It is compatible with every type,
    /// so that one mistake gives one message.
    Error,
}

/// A struct or an enum. Each declaration makes a new type, which is name equivalence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Named {
    pub(super) name: NameId,
    pub(super) declaration: NodeId,
}

/// The first three are *exact*: constants that are computed in 64 bits. They differ in the type
/// that they get when the context expects none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Untyped {
    Natural,
    Negative,
    Character,
    /// Contains `~` or a shift by a variable, so its value depends on the type that it receives.
    Inexact,
}

macro_rules! predefined {
    ($($index:literal $name:ident = $ty:expr;)*) => {
        $(pub const $name: TypeId = TypeId::at($index);)*
        /// Their names in `grammar/ubl.ag`.
        pub const NAMES: &[&str] = &[$(stringify!($name)),*];
        const PREDEFINED: &[Type] = &[$($ty),*];
    };
}

predefined! {
    0 ERROR = Type::Error;
    1 U8 = Type::Integer(Primitive::U8);
    2 I8 = Type::Integer(Primitive::I8);
    3 U16 = Type::Integer(Primitive::U16);
    4 I16 = Type::Integer(Primitive::I16);
    5 BOOL = Type::Bool;
    6 NATURAL = Type::Untyped(Untyped::Natural);
    7 NEGATIVE = Type::Untyped(Untyped::Negative);
    8 CHARACTER = Type::Untyped(Untyped::Character);
    9 INEXACT = Type::Untyped(Untyped::Inexact);
    10 NULL = Type::Null;
    11 VOID = Type::Void;
    12 STRING = Type::Pointer(U8);
    13 U32 = Type::Integer(Primitive::U32);
    14 I32 = Type::Integer(Primitive::I32);
    15 BYTES = Type::Slice(U8);
    16 NEVER = Type::Never;
    17 COMPOUND = Type::Compound;
}

pub fn primitive(primitive: Primitive) -> TypeId {
    match primitive {
        Primitive::U8 => U8,
        Primitive::I8 => I8,
        Primitive::U16 => U16,
        Primitive::I16 => I16,
        Primitive::U32 => U32,
        Primitive::I32 => I32,
        Primitive::Bool => BOOL,
        Primitive::Never => NEVER,
    }
}

pub fn is_integer(ty: TypeId) -> bool {
    matches!(ty, U8 | I8 | U16 | I16 | U32 | I32)
}

pub fn is_wide(ty: TypeId) -> bool {
    matches!(ty, U32 | I32)
}

/// The largest count of a shift. A larger one is taken modulo the next number.
pub fn longest_shift(ty: TypeId) -> i64 {
    if is_wide(ty) { 31 } else { 15 }
}

pub fn is_exact(ty: TypeId) -> bool {
    matches!(ty, NATURAL | NEGATIVE | CHARACTER)
}

pub fn is_untyped(ty: TypeId) -> bool {
    is_exact(ty) || ty == INEXACT
}

/// An integer, typed or not.
pub fn is_number(ty: TypeId) -> bool {
    is_integer(ty) || is_untyped(ty)
}

/// The range of an integer type. For a `bool` or an enum, the range of the byte that stores it.
pub fn bounds(ty: TypeId) -> RangeInclusive<i64> {
    match ty {
        I8 => -0x80..=0x7f,
        U16 => 0..=0xffff,
        I16 => -0x8000..=0x7fff,
        U32 => 0..=0xffff_ffff,
        I32 => -0x8000_0000..=0x7fff_ffff,
        _ => 0..=0xff,
    }
}

/// A type's size is `count` times the size of `unit`, which is not an array. The size is computed
/// only when needed, so `*[4]Node` can be a field of `Node` before the size of `Node` is known.
#[derive(Debug)]
struct TypeEntry {
    ty: Type,
    unit: TypeId,
    count: u32,
    unit_size: Option<u32>,
}

#[derive(Debug)]
pub struct Types {
    entries: Vec<TypeEntry>,
    ids: FxHashMap<Type, TypeId>,
}

impl Index<TypeId> for Types {
    type Output = Type;
    fn index(&self, id: TypeId) -> &Type {
        &self.entries[id.index()].ty
    }
}

/// Making types.
impl Types {
    pub fn predefined() -> Types {
        let mut types = Types { entries: Vec::new(), ids: FxHashMap::default() };
        for ty in PREDEFINED {
            types.intern(ty.clone());
        }
        types
    }

    fn intern(&mut self, ty: Type) -> TypeId {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        let id = TypeId::at(self.entries.len());
        let (unit, count) = match ty {
            Type::Array { length, element } => {
                let element = &self.entries[element.index()];
                (element.unit, element.count.saturating_mul(length.into()))
            }
            _ => (id, 1),
        };
        let unit_size = match ty {
            Type::Integer(Primitive::U8 | Primitive::I8) | Type::Bool | Type::Enum(_) => Some(1),
            Type::Integer(Primitive::U32 | Primitive::I32) | Type::Slice(_) => Some(4),
            Type::Integer(_) | Type::Pointer(_) | Type::Act { .. } => Some(2),
            _ => None,
        };
        self.ids.insert(ty.clone(), id);
        self.entries.push(TypeEntry { ty, unit, count, unit_size });
        id
    }

    pub(super) fn pointer(&mut self, target: TypeId) -> TypeId {
        if target == ERROR { ERROR } else { self.intern(Type::Pointer(target)) }
    }

    pub(super) fn slice(&mut self, element: TypeId) -> TypeId {
        if element == ERROR { ERROR } else { self.intern(Type::Slice(element)) }
    }

    pub(super) fn array(&mut self, length: i64, element: TypeId) -> TypeId {
        match u16::try_from(length) {
            Ok(length @ 1..) if element != ERROR => self.intern(Type::Array { length, element }),
            _ => ERROR,
        }
    }

    pub(super) fn act(&mut self, parameters: Box<[TypeId]>, result: TypeId) -> TypeId {
        if parameters.contains(&ERROR) || result == ERROR {
            return ERROR;
        }
        self.intern(Type::Act { parameters, result })
    }

    pub(super) fn enumeration(&mut self, ast: &Ast, declaration: NodeId) -> TypeId {
        match ast[declaration] {
            Node::Enum { name, .. } if let Node::Identifier(name) = ast[name] => {
                self.intern(Type::Enum(Named { name, declaration }))
            }
            _ => ERROR,
        }
    }

    pub(super) fn structure(&mut self, ast: &Ast, declaration: NodeId) -> TypeId {
        match ast[declaration] {
            Node::Struct { name, .. } if let Node::Identifier(name) = ast[name] => {
                self.intern(Type::Struct(Named { name, declaration }))
            }
            _ => ERROR,
        }
    }

    /// Stores the `bytes` attribute of a struct, for the stages after the evaluation.
    pub(super) fn set_struct_size(&mut self, structure: TypeId, size: u32) {
        self.entries[structure.index()].unit_size = Some(size);
    }
}

/// Sizes.
impl Types {
    /// The bytes that a value takes in memory; 0 for a type that has no values.
    #[inline]
    pub fn size_of(&self, ty: TypeId) -> u16 {
        // A fast path for scalars, which most types are.
        match self.entries[ty.index()].unit_size {
            Some(size @ ..=2) => size as u16,
            _ => self.unbounded_size(ty).and_then(|size| size.try_into().ok()).unwrap_or(0),
        }
    }

    fn unbounded_size(&self, ty: TypeId) -> Option<u32> {
        Some(self.entries[self.unit(ty).index()].unit_size?.saturating_mul(self.units(ty)))
    }

    pub(super) fn scalar_size(&self, ty: TypeId) -> Option<u32> {
        self.entries[ty.index()].unit_size.filter(|_| !self.is_aggregate(ty))
    }

    /// The type itself, or for an array its innermost element.
    pub(super) fn unit(&self, ty: TypeId) -> TypeId {
        self.entries[ty.index()].unit
    }

    /// How many values of its [`unit`](Self::unit) the type holds.
    pub(super) fn units(&self, ty: TypeId) -> u32 {
        self.entries[ty.index()].count
    }
}

/// Inspecting types. Asking for a part that the type does not have returns `ERROR` or `None`.
impl Types {
    pub fn is_signed(&self, ty: TypeId) -> bool {
        matches!(ty, I8 | I16 | I32)
    }

    pub fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Array { .. } | Type::Struct(_))
    }

    pub fn is_slice(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Slice(_))
    }

    pub fn is_array(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Array { .. })
    }

    pub(super) fn is_pointer(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Pointer(_))
    }

    pub(super) fn is_enum(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Enum(_))
    }

    /// Whether `null` is one of its values.
    pub(super) fn is_address(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Pointer(_) | Type::Act { .. })
    }

    /// Whether it is `act()`, the type of a vector and of `main`.
    pub fn is_vector(&self, ty: TypeId) -> bool {
        self.arity(ty) == Some(0) && self.result(ty) == VOID
    }

    /// Whether constant expressions can have this type.
    pub(super) fn has_constants(&self, ty: TypeId) -> bool {
        is_number(ty) || ty == BOOL || self.is_enum(ty)
    }

    pub(super) fn target(&self, ty: TypeId) -> TypeId {
        if let Type::Pointer(target) = self[ty] { target } else { ERROR }
    }

    pub(super) fn element(&self, ty: TypeId) -> TypeId {
        if let Type::Array { element, .. } = self[ty] { element } else { ERROR }
    }

    /// What indexing an array, a slice or a pointer gives.
    pub fn indexed(&self, ty: TypeId) -> TypeId {
        match self[ty] {
            Type::Array { element, .. } | Type::Slice(element) | Type::Pointer(element) => element,
            _ => ERROR,
        }
    }

    pub fn length(&self, ty: TypeId) -> Option<i64> {
        if let Type::Array { length, .. } = self[ty] { Some(length.into()) } else { None }
    }

    /// The `Struct` or the `Enum` that declares a type.
    pub(super) fn declaration(&self, ty: TypeId) -> Option<NodeId> {
        if let Type::Struct(named) | Type::Enum(named) = self[ty] {
            Some(named.declaration)
        } else {
            None
        }
    }

    /// The `Struct` that declares a type's fields.
    pub(super) fn fields(&self, ty: TypeId) -> Option<NodeId> {
        self.declaration(ty).filter(|_| !self.is_enum(ty))
    }

    /// The `Struct` whose fields `.` can select, directly or through one pointer.
    pub(super) fn selectable(&self, ty: TypeId) -> Option<NodeId> {
        self.fields(ty).or(self.fields(self.target(ty)))
    }

    pub(super) fn arity(&self, ty: TypeId) -> Option<usize> {
        if let Type::Act { parameters, .. } = &self[ty] { Some(parameters.len()) } else { None }
    }

    pub fn parameter(&self, ty: TypeId, position: usize) -> TypeId {
        let Type::Act { parameters, .. } = &self[ty] else { return ERROR };
        parameters.get(position).copied().unwrap_or(ERROR)
    }

    pub fn result(&self, ty: TypeId) -> TypeId {
        if let Type::Act { result, .. } = self[ty] { result } else { ERROR }
    }
}
