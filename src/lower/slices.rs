//! Lowers what makes a slice, and the `for` that visits one. A slice is two words: the address of its
//! first element, and its length.

use ublc_backend::ir::{AddressedObject, Binary, Checks, Operands, Size, Value};
use ublc_uxn::monitor::ProbeAction;

use super::Lowerer;
use super::places::{Lvalue, MemoryLocation};
use super::sites::PointerUse;
use crate::semantics::Type;
use crate::syntax::ast::{Node, NodeId};

impl Lowerer<'_> {
    /// Lowers a slice, or an array or a string literal that becomes one.
    pub(super) fn as_slice(&mut self, node: NodeId) -> Operands {
        let length = match (self.ast[node], self.type_of(node)) {
            (_, &Type::Array { length, .. }) => length,
            (Node::String(bytes), _) => self.ast[bytes].len() as u16,
            (Node::Conditional { .. }, Type::Pointer(_)) => {
                return self.choose(node, &[Size::Short; 2], Self::as_slice);
            }
            _ => return self.words(node),
        };
        [self.value(node), self.b.act.number(length, Size::Short)][..].into()
    }

    /// Lowers `base[low..high]`.
    pub(super) fn slice(&mut self, base: NodeId, range: NodeId) -> Operands {
        let Node::Range { low, high, inclusive } = self.ast[range] else { unreachable!("a range") };
        let whole = match self.type_of(base) {
            Type::Pointer(_) if !matches!(self.ast[base], Node::String(_)) => self.words(base),
            _ => self.as_slice(base),
        };
        let bounds = [low, high].map(|bound| (bound, self.words(bound)));
        self.check_range([base, range], &bounds, whole.get(1).copied());
        let [first, last] = bounds.map(|(bound, words)| {
            self.b.resize_words(&words, &[Size::Short], self.is_signed(bound))[0]
        });
        let end = self.b.with_number(Binary::Add, last, inclusive.into());
        let length = if self.b.act.as_number(first) == Some(0) {
            end
        } else {
            self.b.binary(Binary::Subtract, end, first)
        };
        [self.element_address(whole[0], first, base), length][..].into()
    }

    /// The address that is `count` of the `sequence`'s elements after `start`.
    fn element_address(&mut self, start: Value, count: Value, sequence: NodeId) -> Value {
        let offset =
            self.b.with_number(Binary::Multiply, count, self.element_bytes(sequence).unwrap_or(0));
        if self.b.act.as_number(offset) == Some(0) {
            start
        } else {
            self.b.binary(Binary::Add, start, offset)
        }
    }

    /// A pointer walks from the first element to the end of the last.
    pub(super) fn for_each(&mut self, name: NodeId, sequence: NodeId, body: NodeId) {
        let construct = self.b.construct("for");
        let [inside, next, end] = ["body", "next", "end"].map(|part| self.b.block(construct, part));
        self.b.span = self.ast.span(sequence);
        let [cursor, bound] = ["cursor", "bound"].map(|role| {
            AddressedObject::Slot(
                self.b.act.add_slot(&format!("{}-{role}", self.spelling(name)), 2),
            )
        });
        let slice = self.as_slice(sequence);
        self.b.store(slice[0], cursor, 0);
        let past = self.element_address(slice[0], slice[1], sequence);
        self.b.store(past, bound, 0);
        let has_elements = self.b.with_number(Binary::NotEqual, slice[1], 0);
        self.b.branch(has_elements, inside, end);

        self.b.begin(inside);
        let (variable, bytes) = (self.declare_local(name), self.bytes(name));
        let mut address = self.b.load(cursor, 0, Size::Short);
        if matches!(self.type_of(sequence), Type::Slice(_)) {
            address = self.check_not_null(address, [sequence, name], PointerUse::Read);
        }
        address = self.check_access(address, [sequence, name], ProbeAction::Read(bytes));
        if self.is_aggregate(name) {
            let to = self.pointer_into(variable, 0);
            self.copy(address, to, bytes);
        } else {
            let words =
                self.read(Lvalue::Memory(MemoryLocation::trusted(address)), self.sizes_of(name));
            self.b.store_words(&words, variable, 0);
        }
        self.loop_body(body, [end, next]);

        self.b.begin(next);
        self.b.span = self.ast.span(sequence);
        let old = self.b.load(cursor, 0, Size::Short);
        let new = self.b.with_number(Binary::Add, old, bytes);
        self.b.store(new, cursor, 0);
        let [new, past] = [cursor, bound].map(|slot| self.b.load(slot, 0, Size::Short));
        let goes_on = self.b.binary(Binary::NotEqual, new, past);
        self.b.branch(goes_on, inside, end);
        self.b.begin(end);
    }

    /// Checks that the first and the last byte of a slice may be read, unless it is empty.
    pub(super) fn check_bytes(&mut self, slice: &[Value], node: NodeId) {
        if self.checks() == Checks::None {
            return;
        }
        let name = self.b.construct("check");
        let [inside, end] = ["bytes", "end"].map(|part| self.b.block(name, part));
        let has_bytes = self.b.with_number(Binary::NotEqual, slice[1], 0);
        self.b.branch(has_bytes, inside, end);
        self.b.begin(inside);
        let first = self.check_not_null(slice[0], [node; 2], PointerUse::Read);
        let first = self.check_access(first, [node; 2], ProbeAction::Read(1));
        let past = self.b.binary(Binary::Add, first, slice[1]);
        let last = self.b.with_number(Binary::Subtract, past, 1);
        self.check_access(last, [node; 2], ProbeAction::Read(1));
        self.b.enter(end);
    }
}
