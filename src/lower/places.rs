//! Lowers places (l-values): expressions that can be assigned to, or whose address can be taken.

use ublc_backend::ir::{AddressedObject, Binary, IrOp, Literal, Size, Value};
use ublc_source::stack::with_enough_stack;
use ublc_uxn::monitor::ProbeAction;

use super::expressions::machine_operator;
use super::sites::PointerUse;
use super::{Binding, Lowerer};
use crate::semantics::Meaning;
use crate::syntax::ast::{self, Node, NodeId, Prefix};

/// Why the address of a place is computed. This decides what a checked program checks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Read,
    Write,
    /// An array becomes a pointer.
    Decay,
    /// `&place`. It may point outside its object, as long as it is not used.
    Address,
}

#[derive(Clone, Copy)]
pub struct MemoryLocation {
    address: Value,
    root: Root,
}

/// What an address is computed from.
#[derive(Clone, Copy)]
enum Root {
    Object(AddressedObject),
    /// An expression that is a pointer.
    Pointer(NodeId),
}

impl MemoryLocation {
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

    pub(super) fn read(&mut self, place: Lvalue, size: Size) -> Value {
        match place {
            Lvalue::Memory(at) => self.b.add(IrOp::Load(at.within()), &[at.address], Some(size)),
            Lvalue::Port(port) => self.b.add(IrOp::Input(port), &[], Some(size)),
        }
    }

    fn write(&mut self, place: Lvalue, value: Value) {
        match place {
            Lvalue::Memory(at) => self.b.add(IrOp::Store(at.within()), &[value, at.address], None),
            Lvalue::Port(port) => self.b.add(IrOp::Output(port), &[value], None),
        };
    }

    /// Returns a place's address as a value, and records that the object escapes.
    pub(super) fn pointer_to(&mut self, node: NodeId, purpose: Purpose) -> Value {
        let location = self.checked_location(node, purpose);
        self.note_escape(location.within());
        location.address
    }

    fn checked_location(&mut self, node: NodeId, purpose: Purpose) -> MemoryLocation {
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
                    let mut address = self.b.act.address(object, 0);
                    if let Purpose::Decay | Purpose::Address = purpose {
                        let name = self.ast.span(self.analysis.declaration(node));
                        address = self.note_address(address, object, name);
                    }
                    MemoryLocation { address, root: Root::Object(object) }
                }
                (Node::Member { base, .. }, _, Meaning::Field { offset }) => {
                    let start = self.start_of(base, node, purpose);
                    let offset = self.b.act.number(offset, Size::Short);
                    self.moved(start, offset)
                }
                (Node::Index { base, index }, ..) => {
                    let (start, mut count) =
                        (self.start_of(base, node, purpose), self.value(index));
                    if purpose != Purpose::Address {
                        count = self.check_index(count, base, index);
                    }
                    let offset = self.scaled(count, index, self.own_bytes(node));
                    self.moved(start, offset)
                }
                (Node::Unary { op: Prefix::Dereference, operand }, ..) => {
                    self.start_of(operand, node, purpose)
                }
                // An aggregate can be cast to its own type.
                (Node::Cast { value, .. }, ..) => self.location(value, purpose),
                _ => unreachable!("a place was checked to be one"),
            }
        })
    }

    /// Returns the location of an array or a struct, or the location that a pointer points to.
    /// `node` is the expression that selects from it.
    fn start_of(&mut self, base: NodeId, node: NodeId, purpose: Purpose) -> MemoryLocation {
        if !self.analysis.is_pointer(base) {
            return self.location(base, purpose);
        }
        let address = match (self.value(base), purpose) {
            (pointer, Purpose::Address) => pointer,
            (pointer, Purpose::Write) => {
                self.check_not_null(pointer, [base, node], PointerUse::Write)
            }
            (pointer, _) => self.check_not_null(pointer, [base, node], PointerUse::Read),
        };
        MemoryLocation { address, root: Root::Pointer(base) }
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
        MemoryLocation { address, ..start }
    }

    /// Converts `value`, which is that of `count`, from a number of elements to a number of bytes.
    pub(super) fn scaled(&mut self, value: Value, count: NodeId, element_bytes: u16) -> Value {
        let value = self.b.resize(value, Size::Short, self.is_signed(count));
        self.b.with_number(Binary::Multiply, value, element_bytes)
    }

    /// Evaluates the right side first, and then the target's address. A compound assignment reads
    /// the target only after both.
    pub(super) fn assignment(&mut self, op: Option<ast::Op>, target: NodeId, source: NodeId) {
        if self.is_aggregate(target) {
            let from = self.pointer_to(source, Purpose::Read);
            let to = self.pointer_to(target, Purpose::Write);
            return self.copy(from, to, self.bytes(target));
        }
        let mut value = match (op, self.binding(source)) {
            (Some(op), _) => self.right_operand(op, target, source),
            (None, Some(Binding::Object(AddressedObject::Act(act)))) if self.is_vector(target) => {
                self.vector(act)
            }
            (None, _) => self.value(source),
        };
        let place = self.place(target, Purpose::Write);
        if let Some(op) = op {
            let old = self.read(place, self.size(target));
            value = self.b.binary(machine_operator(op, self.is_signed(target)), old, value);
        }
        self.write(place, value);
    }

    fn is_vector(&self, node: NodeId) -> bool {
        let is_port = matches!(self.analysis.meaning(node), Meaning::Port { .. });
        is_port && self.analysis.types.is_vector(self.analysis.type_of(node))
    }
}
