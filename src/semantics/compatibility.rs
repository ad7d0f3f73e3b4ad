//! What the code generator can do with a value of one type where another is wanted. The rules call
//! these, and the verifier checks them again.

use super::types::*;

impl Types {
    /// Whether an array becomes a pointer to its first element, or a slice of all its elements.
    pub(super) fn decays(&self, array: TypeId, pointer: TypeId) -> bool {
        self.is_array(array)
            && !self.is_array(pointer)
            && self.element(array) == self.indexed(pointer)
    }

    /// `ERROR` counts as printable, so that it gives no second message.
    pub(super) fn prints(&self, ty: TypeId) -> bool {
        is_integer(ty) || self.is_enum(ty) || matches!(ty, BOOL | ERROR) || self.indexed(ty) == U8
    }

    /// Whether `as` converts `from` to `to`.
    pub(super) fn converts(&self, from: TypeId, to: TypeId) -> bool {
        let holds_address = |ty| ty == U16 || self.is_address(ty);
        from == to
            || is_integer(to) && self.has_constants(from)
            || self.is_enum(to) && is_integer(from)
            || holds_address(from) && holds_address(to)
            || (self.is_array(from) || self.is_slice(from)) && self.is_pointer(to)
    }
}
