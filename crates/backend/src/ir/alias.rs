//! Alias analysis: whether two accesses to memory can touch the same byte.

use super::{
    Act, AddressedObject, DataKind, IrOp, Literal, Range, RangeOverlap, Size, Statics, Value,
};

/// An address is `base + offset`. The base is the address of a known object, or a computed value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Base {
    Object(AddressedObject),
    Value(Value),
}

/// The bytes that an access stays in, counted from a pointer. An index outside its array is undefined
/// behaviour, so `p.items[i]` cannot touch `p.length`, although the addresses alone do not show that.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The pointer, or the address of a variable. This does not count as a use of the value.
    pub root: Value,
    pub bytes: Range,
}

/// What a load or a store touches.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// The object that the access stays in. An access outside that object is undefined behaviour.
    /// In `a[i]` the base is computed, but this is still `a`.
    pub within: Option<AddressedObject>,
    base: Base,
    offset: u16,
    size: Size,
    extent: Option<(Base, Range)>,
}

impl Access {
    pub fn of(act: &Act, value: Value) -> Option<Access> {
        let (IrOp::Load(within) | IrOp::Store(within)) = act[value].op else { return None };
        let (address, size) = act.access(value)?;
        let (base, offset) = match (act.as_literal(address), act.split_constant_offset(address)) {
            (Some(Literal::Address(object, offset)), _) => (Base::Object(object), offset),
            (_, (base, offset)) => (Base::Value(base), offset),
        };
        let extent = act[value].extent.map(|Extent { root, bytes }| match act.as_literal(root) {
            Some(Literal::Address(object, offset)) => (Base::Object(object), bytes.plus(offset)),
            _ => (Base::Value(root), bytes),
        });
        Some(Access { within, base, offset, size, extent })
    }

    pub fn is_same(&self, other: &Access) -> bool {
        (self.base, self.offset, self.size) == (other.base, other.offset, other.size)
    }

    /// Whether the two accesses can touch the same byte. Both must be in one execution of a block,
    /// because in a loop one SSA value can hold different addresses.
    pub fn may_overlap(&self, other: &Access, act: &Act, statics: &Statics) -> bool {
        if self.base == other.base {
            // One of them starts inside the other. Addresses wrap around.
            let mask =
                if let Base::Value(base) = self.base { act.size(base).mask() } else { u16::MAX };
            return other.offset.wrapping_sub(self.offset) & mask < self.size.bytes()
                || self.offset.wrapping_sub(other.offset) & mask < other.size.bytes();
        }
        if let (Some((root, bytes)), Some((other_root, others))) = (self.extent, other.extent)
            && root == other_root
        {
            return bytes.overlap(others) != RangeOverlap::None;
        }
        may_alias(self.within, other.within, act, statics)
    }
}

/// Whether accesses within these objects can overlap. `None` means any object that a pointer can
/// reach. A constant is never written, so the order of its reads does not matter.
pub fn may_alias(
    a: Option<AddressedObject>,
    b: Option<AddressedObject>,
    act: &Act,
    statics: &Statics,
) -> bool {
    match (a, b) {
        (None, None) => true,
        (Some(a), Some(b)) => a == b,
        (Some(object), None) | (None, Some(object)) => match object {
            AddressedObject::Data(id) => {
                statics.data[id].escapes && statics.data[id].kind == DataKind::Variable
            }
            AddressedObject::Slot(id) => act.slots[id].escapes,
            // A cast can turn the address of an act into a pointer to its code.
            AddressedObject::Act(_) => true,
        },
    }
}
