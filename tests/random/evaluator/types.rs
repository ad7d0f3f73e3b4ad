//! The types, with their sizes and the layout of their fields.

use std::rc::Rc;

use super::unsupported;
use super::values::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    U8,
    U16,
    I8,
    I16,
    U32,
    I32,
    Bool,
    /// The names and numbers of the members.
    Enum(Rc<[(String, i64)]>),
    Pointer(Rc<Type>),
    /// A call takes the signature from the act that it reaches, so the type does not need one.
    Act,
    Array(Rc<Type>, i64),
    Struct(Rc<[(String, Type)]>),
    /// Its number has the address in the high half, and the length in the low half.
    Slice(Rc<Type>),
    /// A string literal with its length. It becomes a pointer or a slice.
    Text(i64),
    /// A `[…]` or a `{…}` that has not reached its destination. Only fields have names.
    Compound(Rc<[(Option<String>, Value)]>),
    /// An untyped and exact expression, such as `300 - 200`.
    Exact,
    /// A character literal alone. It is exact too, but has another type where context offers none.
    Character,
    /// An untyped expression that is not exact, such as `~3` or `1 << n`. This is its value in 32 bits, where a shift can go further.
    Inexact(i64),
    /// The result of an act that returns nothing.
    Void,
}

impl Type {
    pub fn is_integer(&self) -> bool {
        matches!(self, Type::U8 | Type::U16 | Type::I8 | Type::I16 | Type::U32 | Type::I32)
    }

    pub fn is_exact(&self) -> bool {
        matches!(self, Type::Exact | Type::Character)
    }

    pub fn is_untyped(&self) -> bool {
        matches!(self, Type::Exact | Type::Character | Type::Inexact(_))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Type::Array(..) | Type::Struct(_))
    }

    pub fn size(&self) -> i64 {
        match self {
            Type::U8 | Type::I8 | Type::Bool | Type::Enum(_) => 1,
            Type::U16 | Type::I16 | Type::Pointer(_) | Type::Act => 2,
            Type::U32 | Type::I32 | Type::Slice(_) => 4,
            Type::Array(element, length) => element.size() * length,
            Type::Struct(fields) => fields.iter().map(|(_, ty)| ty.size()).sum(),
            _ => unsupported(format!("the size of {self:?}")),
        }
    }

    /// Returns a field's offset and type. Fields lie in order, with no padding.
    pub fn field(&self, name: &str) -> (i64, &Type) {
        if let Type::Struct(fields) = self {
            let mut offset = 0;
            for (field, ty) in fields.iter() {
                if field == name {
                    return (offset, ty);
                }
                offset += ty.size();
            }
        }
        unsupported(format!("the field `{name}` of {self:?}"))
    }

    /// Drops the high bits of `number` that this type has no room for.
    pub fn wrap(&self, number: i64) -> i64 {
        match self {
            Type::U8 | Type::Bool | Type::Enum(_) => number as u8 as i64,
            Type::U16 | Type::Pointer(_) | Type::Act => number as u16 as i64,
            Type::I8 => number as i8 as i64,
            Type::I16 => number as i16 as i64,
            Type::U32 | Type::Slice(_) => number as u32 as i64,
            Type::I32 => number as i32 as i64,
            Type::Exact => number,
            _ => unsupported(format!("arithmetic in {self:?}")),
        }
    }
}
