//! Lowers expressions that have a scalar value. Operands are evaluated from left to right.

use ublc_backend::ir::{AddressedObject, Binary, Literal, Size, Value};

use super::places::Purpose;
use super::{Binding, Lowerer};
use crate::semantics::Type;
use crate::syntax::ast::{Node, NodeId, Op, Prefix};

impl Lowerer<'_> {
    pub(super) fn value(&mut self, node: NodeId) -> Value {
        self.within(node, |this| this.compute(node))
    }

    fn compute(&mut self, node: NodeId) -> Value {
        let size = self.value_size(node);
        if self.is_single_expression && self.analysis.value(node).is_some() {
            return self.unfolded(node, size);
        } else if let Some(value) = self.analysis.value(node) {
            return self.b.act.number(value as u16, size);
        }
        let (own, types) = (self.analysis.own_type(node), &self.analysis.types);
        if own == self.analysis.type_of(node) {
            return self.unconverted(node, size);
        }
        // Changed rules may convert a value with no `as`.
        let value = self.unconverted(node, Size::of(types.size_of(own)));
        match self.type_of(node) {
            Type::Bool => self.b.with_number(Binary::NotEqual, value, 0),
            _ => self.b.resize(value, size, types.is_signed(own)),
        }
    }

    /// Computes an expression that is not constant, in its own type.
    fn unconverted(&mut self, node: NodeId, size: Size) -> Value {
        match (self.ast[node], self.binding(node)) {
            _ if self.is_aggregate(node) => self.pointer_to(node, Purpose::Decay),
            (Node::Null | Node::String(_), _)
            | (_, Some(Binding::Scalar(_) | Binding::Object(AddressedObject::Act(_)))) => {
                match self.static_value(node).expect("a constant was checked to be one") {
                    Literal::Number(number) => self.b.act.number(number, size),
                    address @ Literal::Address(object, offset) => {
                        let start = self.b.act.address(object, 0);
                        match self.note_address(start, object, self.b.span) {
                            noted if noted == start => self.b.act.literal(address, size),
                            noted => self.b.with_number(Binary::Add, noted, offset),
                        }
                    }
                }
            }
            (Node::Unary { op: Prefix::AddressOf, operand }, _) => {
                self.pointer_to(operand, Purpose::Address)
            }
            (Node::Unary { op: Prefix::Negate, operand }, _) => {
                let (zero, operand) = (self.b.act.number(0, size), self.value(operand));
                self.b.binary(Binary::Subtract, zero, operand)
            }
            (Node::Unary { op: Prefix::Complement, operand }, _) => {
                let operand = self.value(operand);
                self.b.with_number(Binary::Xor, operand, size.mask())
            }
            (Node::Unary { op: Prefix::Not, operand }, _) => {
                let operand = self.value(operand);
                self.not(operand)
            }
            (Node::Binary { op, left, right }, _) => self.binary(node, op, left, right),
            (Node::Cast { value, .. }, _) => self.cast(node, value, size),
            (Node::Let { name, init, body }, _) => {
                // A temporary with a constant value is folded wherever it is used.
                if self.analysis.value(init).is_none() {
                    self.local_variable(name, Some(init));
                }
                self.value(body)
            }
            (Node::Call { .. }, _) => self.call(node).expect("a call that is a value has a result"),
            _ => {
                let place = self.place(node, Purpose::Read);
                self.read(place, size)
            }
        }
    }

    fn cast(&mut self, node: NodeId, value: NodeId, size: Size) -> Value {
        let [is_pointer, was_pointer] = [node, value].map(|it| self.element_bytes(it).is_some());
        self.program.statics.has_bare_addresses |= is_pointer && !was_pointer;
        let result = match self.analysis.value(value) {
            Some(constant) => self.b.act.number(constant as u16, size),
            None => {
                let operand = self.value(value);
                self.b.resize(operand, size, self.is_signed(value))
            }
        };
        match self.type_of(node) {
            Type::Enum(_) if self.type_of(value) != self.type_of(node) => {
                self.check_member(result, node, value)
            }
            _ if is_pointer != was_pointer && self.ast[value] != Node::Null => {
                self.note_conversion(result, is_pointer)
            }
            _ => result,
        }
    }

    fn binary(&mut self, node: NodeId, op: Op, left: NodeId, right: NodeId) -> Value {
        if let Op::And | Op::Or = op {
            return self.short_circuit(node);
        }
        if let Some((test, holds)) = self.comparison(node, false) {
            return if holds { test } else { self.not(test) };
        }
        let a = self.value(left);
        if let Some(element_bytes) = self.element_bytes(right) {
            let b = self.value(right);
            let distance = self.b.binary(Binary::Subtract, a, b);
            let distance = self.note_conversion(distance, false);
            return self.b.with_number(Binary::Divide, distance, element_bytes);
        }
        let b = self.right_operand(op, left, right);
        self.b.binary(machine_operator(op, self.is_signed(left)), a, b)
    }

    /// The right operand in the form that the machine's operation takes.
    pub(super) fn right_operand(&mut self, op: Op, left: NodeId, right: NodeId) -> Value {
        if let Some(element_bytes) = self.element_bytes(left) {
            let count = self.value(right);
            return self.scaled(count, right, element_bytes);
        }
        let value = self.value(right);
        match op {
            Op::ShiftLeft => self.b.resize(value, Size::Byte, false),
            Op::ShiftRight => {
                let count = self.b.resize(value, Size::Byte, false);
                self.b.with_number(Binary::And, count, 15)
            }
            _ => value,
        }
    }
}

pub(super) fn machine_operator(op: Op, is_signed: bool) -> Binary {
    match (op, is_signed) {
        (Op::Add, _) => Binary::Add,
        (Op::Subtract, _) => Binary::Subtract,
        (Op::Multiply, _) => Binary::Multiply,
        (Op::Divide, false) => Binary::Divide,
        (Op::Divide, true) => Binary::SignedDivide,
        (Op::Remainder, false) => Binary::Remainder,
        (Op::Remainder, true) => Binary::SignedRemainder,
        (Op::BitAnd, _) => Binary::And,
        (Op::BitOr, _) => Binary::Or,
        (Op::BitXor, _) => Binary::Xor,
        (Op::ShiftLeft, _) => Binary::ShiftLeft,
        (Op::ShiftRight, false) => Binary::ShiftRight,
        (Op::ShiftRight, true) => Binary::SignedShiftRight,
        _ => unreachable!("`{}` is a condition", op.symbol()),
    }
}
