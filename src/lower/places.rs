//! Lowers places (l-values): expressions that can be assigned to, or whose address can be taken.

use ublc_backend::ir::{
    AddressedObject, Binary, Extent, IrOp, Literal, Operands, Range, Size, Value,
};
use ublc_source::stack::with_enough_stack;
use ublc_uxn::monitor::ProbeAction;

use super::expressions::{machine_operator, one};
use super::sites::PointerUse;
use super::{Binding, Lowerer};
use crate::semantics::Meaning;
use crate::syntax::ast::{self, Node, NodeId, Prefix};

/// Why the address of a place is computed. This decides what a checked program checks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Read,
    Write,
    /// An array becomes a pointer or a slice.
    Decay,
    /// `&place`. It may point outside its object, as long as it is not used.
    Address,
}

#[derive(Clone, Copy)]
pub struct MemoryLocation {
    address: Value,
    root: Root,
    /// The root's address, and the bytes from there at which this location may start.
    starts: Extent,
}

/// What an address is computed from.
#[derive(Clone, Copy)]
enum Root {
    Object(AddressedObject),
    /// An expression that is a pointer or a slice.
    Pointer(NodeId),
    /// An address that needs no check.
    Trusted,
}

impl MemoryLocation {
    pub fn trusted(address: Value) -> MemoryLocation {
        MemoryLocation::at(address, Root::Trusted)
    }

    fn at(address: Value, root: Root) -> MemoryLocation {
        let starts = Extent { root: address, bytes: Range::only(0, Size::Short) };
        MemoryLocation { address, root, starts }
    }

    /// The bytes that an access of this size may touch.
    fn extent(self, size: Size) -> Extent {
        let (low, high) = self.starts.bytes.ends();
        let bytes = Range::between(low, high + i64::from(size.bytes()) - 1, Size::Short);
        Extent { bytes, ..self.starts }
    }

    /// The object that contains the address, if that is known.
    fn within(self) -> Option<AddressedObject> {
        if let Root::Object(object) = self.root { Some(object) } else { None }
    }
}

#[derive(Clone, Copy)]
pub enum Lvalue {
    Memory(MemoryLocation),
    Port(u8),
}

impl Lowerer<'_> {
    pub(super) fn place(&mut self, node: NodeId, purpose: Purpose) -> Lvalue {
        match self.analysis.meaning(node) {
            Meaning::Port { address } => Lvalue::Port(address),
            _ => Lvalue::Memory(self.checked_location(node, purpose)),
        }
    }

    pub(super) fn read(&mut self, place: Lvalue, sizes: &[Size]) -> Operands {
        let word = |(&size, offset)| match self.inside(place, offset) {
            Lvalue::Memory(at) => {
                let load = self.b.add(IrOp::Load(at.within()), &[at.address], Some(size));
                self.b.act[load].extent = Some(at.extent(size));
                load
            }
            Lvalue::Port(port) => self.b.add(IrOp::Input(port), &[], Some(size)),
        };
        sizes.iter().zip([0, 2]).map(word).collect()
    }

    /// A device gets the words in order. Memory gets the last first, because that is on top of the stack.
    pub(super) fn write(&mut self, place: Lvalue, offset: u16, words: &[Value]) {
        let order = if matches!(place, Lvalue::Port(_)) { [0, 1] } else { [1, 0] };
        for index in order.into_iter().filter(|&index| index < words.len()) {
            match self.inside(place, offset + 2 * index as u16) {
                Lvalue::Memory(at) => {
                    let store =
                        self.b.add(IrOp::Store(at.within()), &[words[index], at.address], None);
                    self.b.act[store].extent = Some(at.extent(self.b.act.size(words[index])));
                }
                Lvalue::Port(port) => _ = self.b.add(IrOp::Output(port), &[words[index]], None),
            }
        }
    }

    fn inside(&mut self, place: Lvalue, offset: u16) -> Lvalue {
        match place {
            Lvalue::Memory(start) if offset > 0 => {
                let offset = self.b.act.number(offset, Size::Short);
                Lvalue::Memory(self.moved(start, offset))
            }
            Lvalue::Memory(_) => place,
            Lvalue::Port(port) => Lvalue::Port(port + offset as u8),
        }
    }

    /// Returns a place's address as a value, and records that the object escapes.
    pub(super) fn pointer_to(&mut self, node: NodeId, purpose: Purpose) -> Value {
        let location = self.checked_location(node, purpose);
        self.escaping(location)
    }

    pub(super) fn escaping(&mut self, location: MemoryLocation) -> Value {
        self.note_escape(location.within());
        location.address
    }

    pub(super) fn checked_location(&mut self, node: NodeId, purpose: Purpose) -> MemoryLocation {
        let (mut location, bytes) = (self.location(node, purpose), self.own_bytes(node));
        let action = match purpose {
            Purpose::Read => ProbeAction::Read(bytes),
            Purpose::Write => ProbeAction::Write(bytes),
            Purpose::Decay | Purpose::Address => return location,
        };
        if let Root::Pointer(pointer) = location.root {
            location.address = self.check_access(location.address, [pointer, node], action);
        }
        location
    }

    fn location(&mut self, node: NodeId, purpose: Purpose) -> MemoryLocation {
        with_enough_stack(|| {
            match (self.ast[node], self.binding(node), self.analysis.meaning(node)) {
                (_, Some(Binding::Object(object)), _) => {
                    self.whole(object, self.analysis.declaration(node), purpose)
                }
                (
                    Node::Call { .. }
                    | Node::Elements { .. }
                    | Node::Fields { .. }
                    | Node::Embed { .. },
                    ..,
                ) => {
                    let temporary = self.within(node, |this| this.temporary(node));
                    self.whole(temporary, node, purpose)
                }
                (Node::Conditional { .. }, ..) => MemoryLocation::trusted(
                    self.choose(node, &[Size::Short], |this, arm| {
                        one(this.pointer_to(arm, purpose))
                    })[0],
                ),
                (Node::Member { base, .. }, _, Meaning::Field { offset }) => {
                    let (start, _) = self.start_of(base, node, purpose);
                    let offset = self.b.act.number(offset, Size::Short);
                    self.moved(start, offset)
                }
                (Node::Index { base, index }, ..) => {
                    let ((start, length), mut count) =
                        (self.start_of(base, node, purpose), self.words(index));
                    if purpose != Purpose::Address {
                        count = self.check_index(count, [base, index], length);
                    }
                    let start = self.checked_start(start, [base, node], purpose, length);
                    let count =
                        self.b.resize_words(&count, &[Size::Short], self.is_signed(index))[0];
                    let offset = self.b.with_number(Binary::Multiply, count, self.own_bytes(node));
                    let (low, high) = start.starts.bytes.ends();
                    // An array's index must stay in the array, but a pointer's may go anywhere.
                    let farthest = match self.analysis.refers(base) {
                        true => u16::MAX,
                        false => self.own_bytes(base).saturating_sub(self.own_bytes(node)),
                    };
                    let bytes = Range::between(low, high + i64::from(farthest), Size::Short);
                    MemoryLocation {
                        starts: Extent { bytes, ..start.starts },
                        ..self.moved(start, offset)
                    }
                }
                (Node::Unary { op: Prefix::Dereference, operand }, ..) => {
                    self.start_of(operand, node, purpose).0
                }
                // An aggregate can be cast to its own type.
                (Node::Cast { value, .. }, ..) => self.location(value, purpose),
                _ => unreachable!("a place was checked to be one"),
            }
        })
    }

    /// `name` is what a report calls the object.
    fn whole(&mut self, object: AddressedObject, name: NodeId, purpose: Purpose) -> MemoryLocation {
        let mut address = self.b.act.address(object, 0);
        if let Purpose::Decay | Purpose::Address = purpose {
            address = self.note_address(address, object, self.ast.span(name));
        }
        MemoryLocation::at(address, Root::Object(object))
    }

    /// Returns the location of an array or a struct, or the location that a pointer or a slice points
    /// to. Also returns a slice's length. `node` is the expression that selects from it.
    fn start_of(
        &mut self,
        base: NodeId,
        node: NodeId,
        purpose: Purpose,
    ) -> (MemoryLocation, Option<Value>) {
        if !self.analysis.refers(base) {
            return (self.location(base, purpose), None);
        }
        let words = self.words(base);
        let start = MemoryLocation::at(words[0], Root::Pointer(base));
        match words.get(1) {
            None => (self.not_null(start, [base, node], purpose), None),
            Some(&length) => (start, Some(length)),
        }
    }

    /// An empty slice starts at 0, so a slice is checked for `null` only after its index.
    fn checked_start(
        &mut self,
        start: MemoryLocation,
        nodes: [NodeId; 2],
        purpose: Purpose,
        length: Option<Value>,
    ) -> MemoryLocation {
        if length.is_some() { self.not_null(start, nodes, purpose) } else { start }
    }

    fn not_null(
        &mut self,
        start: MemoryLocation,
        nodes: [NodeId; 2],
        purpose: Purpose,
    ) -> MemoryLocation {
        let address = match purpose {
            Purpose::Address => start.address,
            Purpose::Write => self.check_not_null(start.address, nodes, PointerUse::Write),
            _ => self.check_not_null(start.address, nodes, PointerUse::Read),
        };
        MemoryLocation { address, ..start }
    }

    fn moved(&mut self, start: MemoryLocation, offset: Value) -> MemoryLocation {
        let act = &self.b.act;
        let address = match (act.as_literal(start.address), act.as_number(offset)) {
            (_, Some(0)) => start.address,
            (Some(Literal::Address(object, at)), Some(offset))
                if offset <= act.object_size(object, &self.program.statics) - at =>
            {
                self.b.act.address(object, at + offset)
            }
            _ => self.b.binary(Binary::Add, start.address, offset),
        };
        let bytes = match self.b.act.as_number(offset) {
            Some(offset) => start.starts.bytes.plus(offset),
            None => Range::full(Size::Short),
        };
        MemoryLocation { address, starts: Extent { bytes, ..start.starts }, ..start }
    }

    /// Evaluates the right side first, and then the target's address. A compound assignment reads
    /// the target only after both.
    pub(super) fn assignment(&mut self, op: Option<ast::Op>, target: NodeId, source: NodeId) {
        let ty = self.analysis.type_of(target);
        if self.is_aggregate(target) {
            return self
                .assign_aggregate(source, |this| this.checked_location(target, Purpose::Write));
        }
        let mut words = match (op, self.binding(source)) {
            (Some(op), _) => self.right_operand(op, target, source),
            (None, Some(Binding::Object(AddressedObject::Act(act)))) if self.is_vector(target) => {
                one(self.vector(act))
            }
            (None, _) => self.words_for(source, ty),
        };
        let place = self.place(target, Purpose::Write);
        if let (Some(ast::Op::Add), &[high, low], Lvalue::Memory(at)) = (op, &*words, place)
            && self.b.act.as_number(high) == Some(0)
            && !matches!(at.root, Root::Object(AddressedObject::Slot(_)))
        {
            return self.add_short(place, low);
        }
        if let Some(op) = op {
            let old = self.read(place, self.sizes(ty));
            words = self.b.arithmetic(machine_operator(op, self.is_signed(target)), &old, &words);
        }
        self.write(place, 0, &words);
    }

    /// Adds a short to a 32-bit number in memory. The high half is touched only after a carry.
    fn add_short(&mut self, place: Lvalue, addend: Value) {
        let add = |this: &mut Self, half, addend| {
            let old = this.read(half, &[Size::Short])[0];
            let sum = this.b.binary(Binary::Add, old, addend);
            this.write(half, 0, &[sum]);
            sum
        };
        let name = self.b.construct("add");
        let [carry, end] = ["carry", "end"].map(|part| self.b.block(name, part));
        let low = self.inside(place, 2);
        let sum = add(self, low, addend);
        let wraps = self.b.binary(Binary::Less, sum, addend);
        self.b.branch(wraps, carry, end);
        self.b.begin(carry);
        let one = self.b.act.number(1, Size::Short);
        add(self, place, one);
        self.b.enter(end);
    }

    fn is_vector(&self, node: NodeId) -> bool {
        let is_port = matches!(self.analysis.meaning(node), Meaning::Port { .. });
        is_port && self.analysis.types.is_vector(self.analysis.type_of(node))
    }
}
