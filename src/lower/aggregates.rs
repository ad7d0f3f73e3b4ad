//! Lowers arrays and structs as values: assigned, passed and returned.
//!
//! An aggregate is passed as its address, and the callee copies it. For an aggregate result, the
//! caller passes an address before the other arguments, and the callee writes the result there.
//!
//! ```text
//! p = mirror(p);     =>     call mirror(&temporary, &p)
//!                           copy(&temporary, &p, 4)
//! ```

use ublc_backend::ir::{AddressedObject, Binary, Value};

use super::Lowerer;
use super::initialisers::{InitialiserPart, is_long};
use super::places::{Lvalue, MemoryLocation, Purpose};
use crate::syntax::ast::{Node, NodeId};

impl Lowerer<'_> {
    /// Returns a new slot that holds the value of a node.
    pub(super) fn temporary(&mut self, node: NodeId) -> AddressedObject {
        let slot = AddressedObject::Slot(self.b.act.add_slot("temporary", self.bytes(node)));
        self.initialise(slot, self.analysis.type_of(node), Some(node));
        slot
    }

    /// Evaluates `source` and then `target`, and copies the first to the second. A list of scalars
    /// needs no temporary, so a large array can be cleared or filled in place.
    pub(super) fn assign_aggregate(
        &mut self,
        source: NodeId,
        target: impl FnOnce(&mut Self) -> MemoryLocation,
    ) {
        let (parts, bytes) =
            (self.parts(self.analysis.type_of(source), source), self.bytes(source));
        if is_long(&parts)
            && let Some(image) = self.image(&parts)
        {
            let location = target(self);
            let start = self.escaping(location);
            let copied = self.copy_image(image, |_| start);
            return self
                .clear(bytes - copied, |this| this.b.with_number(Binary::Add, start, copied));
        }
        let scalar = |&(offset, part)| match part {
            InitialiserPart::Scalar(node, ty) => Some((offset, node, ty)),
            _ => None,
        };
        let Some(scalars) = parts.iter().map(scalar).collect::<Option<Vec<_>>>() else {
            let (from, location) = (self.pointer_to(source, Purpose::Read), target(self));
            let to = self.escaping(location);
            return self.copy(from, to, bytes);
        };
        let values = Vec::from_iter(
            scalars.iter().map(|&(offset, node, ty)| (offset, self.words_for(node, ty))),
        );
        let location = target(self);
        if self.covered(&parts) < bytes {
            self.clear(bytes, |this| this.escaping(location));
        }
        for (offset, words) in values.iter().rev() {
            self.write(Lvalue::Memory(location), *offset, words);
        }
    }

    /// Writes an act's result to the address that is in `slot`.
    pub(super) fn return_aggregate(&mut self, value: NodeId, slot: AddressedObject) {
        let address = |this: &mut Self| this.b.load_words(slot, this.sizes_of(value))[0];
        if let Node::Call { .. } = self.ast[value] {
            let address = address(self);
            return self.call_into(value, address);
        }
        self.assign_aggregate(value, |this| MemoryLocation::trusted(address(this)));
    }

    /// Returns the address of an argument. It is copied if a `later` argument could change it
    /// before the callee has made its own copy.
    pub(super) fn aggregate_argument(&mut self, argument: NodeId, later: &[NodeId]) -> Value {
        let mut waiting = later.to_vec();
        while let Some(node) = waiting.pop() {
            if matches!(self.ast[node], Node::Call { .. }) && self.analysis.value(node).is_none() {
                let copy = self.within(argument, |this| this.temporary(argument));
                return self.pointer_into(copy, 0);
            }
            self.ast.for_each_child(node, |child| waiting.push(child));
        }
        self.within(argument, |this| this.pointer_to(argument, Purpose::Read))
    }
}
