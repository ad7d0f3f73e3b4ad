//! Lowers places (l-values): expressions that can be assigned to, or whose address can be taken.

use ublc_backend::ir::{AddressedObject, Binary, IrOp, Literal, Size, Value};
use ublc_source::stack::with_enough_stack;

use super::expressions::machine_operator;
use super::{Binding, Lowerer};
use crate::semantics::{Meaning, Type};
use crate::syntax::ast::{self, Node, NodeId, Prefix};

/// An address, and the object that contains it. The object is unknown for an access through a
/// pointer.
#[derive(Clone, Copy)]
pub struct MemoryLocation {
    address: Value,
    within: Option<AddressedObject>,
}

#[derive(Clone, Copy)]
pub enum Lvalue {
    Memory(MemoryLocation),
    Port(u8),
}

impl Lowerer<'_> {
    pub(super) fn place(&mut self, node: NodeId) -> Lvalue {
        match self.analysis.meaning(node) {
            Meaning::Port { address } => Lvalue::Port(address),
            _ => Lvalue::Memory(self.location(node)),
        }
    }

    pub(super) fn read(&mut self, place: Lvalue, size: Size) -> Value {
        match place {
            Lvalue::Memory(at) => self.b.add(IrOp::Load(at.within), &[at.address], Some(size)),
            Lvalue::Port(port) => self.b.add(IrOp::Input(port), &[], Some(size)),
        }
    }

    fn write(&mut self, place: Lvalue, value: Value) {
        match place {
            Lvalue::Memory(at) => self.b.add(IrOp::Store(at.within), &[value, at.address], None),
            Lvalue::Port(port) => self.b.add(IrOp::Output(port), &[value], None),
        };
    }

    /// Returns a place's address as a value, and records that the object escapes.
    pub(super) fn pointer_to(&mut self, node: NodeId) -> Value {
        let MemoryLocation { address, within } = self.location(node);
        self.note_escape(within);
        address
    }

    fn location(&mut self, node: NodeId) -> MemoryLocation {
        with_enough_stack(|| {
            match (self.ast[node], self.binding(node), self.analysis.meaning(node)) {
                (_, Some(Binding::Object(object)), _) => {
                    MemoryLocation { address: self.b.act.address(object, 0), within: Some(object) }
                }
                (Node::Member { base, .. }, _, Meaning::Field { offset }) => {
                    let start = self.start_of(base);
                    let offset = self.b.act.number(offset, Size::Short);
                    self.moved(start, offset)
                }
                (Node::Index { base, index }, ..) => {
                    let start = self.start_of(base);
                    let offset = self.scaled(index, self.own_bytes(node));
                    self.moved(start, offset)
                }
                (Node::Unary { op: Prefix::Dereference, operand }, ..) => self.start_of(operand),
                // An aggregate can be cast to its own type.
                (Node::Cast { value, .. }, ..) => self.location(value),
                _ => unreachable!("a place was checked to be one"),
            }
        })
    }

    /// Returns the location of an array or a struct, or the location that a pointer points to.
    fn start_of(&mut self, base: NodeId) -> MemoryLocation {
        match self.type_of(base) {
            Type::Pointer(_) => MemoryLocation { address: self.value(base), within: None },
            _ => self.location(base),
        }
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

    /// Converts a number of elements to a number of bytes.
    pub(super) fn scaled(&mut self, count: NodeId, element_bytes: u16) -> Value {
        let value = self.value(count);
        let value = self.b.resize(value, Size::Short, self.is_signed(count));
        self.b.with_number(Binary::Multiply, value, element_bytes)
    }

    /// Evaluates the right side first, and then the target's address. A compound assignment reads
    /// the target only after both.
    pub(super) fn assignment(&mut self, op: Option<ast::Op>, target: NodeId, source: NodeId) {
        if self.is_aggregate(target) {
            let (from, to) = (self.pointer_to(source), self.pointer_to(target));
            return self.copy(from, to, self.bytes(target));
        }
        let mut value = match (op, self.binding(source)) {
            (Some(op), _) => self.right_operand(op, target, source),
            (None, Some(Binding::Object(AddressedObject::Act(act)))) if self.is_vector(target) => {
                self.vector(act)
            }
            (None, _) => self.value(source),
        };
        let place = self.place(target);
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
