//! Lowers expressions to the words of their values. Operands are evaluated from left to right.

use ublc_backend::ir::{AddressedObject, Binary, Literal, Operands, Size, Value};

use super::places::Purpose;
use super::{Binding, Lowerer};
use crate::semantics::{Type, TypeId};
use crate::syntax::ast::{Node, NodeId, Op, Prefix};

pub(super) fn one(value: Value) -> Operands {
    [value][..].into()
}

impl Lowerer<'_> {
    /// Lowers an expression that has one word.
    pub(super) fn value(&mut self, node: NodeId) -> Value {
        self.words(node)[0]
    }

    pub(super) fn words(&mut self, node: NodeId) -> Operands {
        self.within(node, |this| this.compute(node))
    }

    /// Lowers an expression whose value goes to a variable, a parameter or a result of type `ty`.
    pub(super) fn words_for(&mut self, node: NodeId, ty: TypeId) -> Operands {
        if self.analysis.types.is_slice(ty) { self.as_slice(node) } else { self.words(node) }
    }

    /// Lowers an integer of any type, and converts it to one word.
    pub(super) fn resized(&mut self, node: NodeId, size: Size) -> Value {
        let words = self.words(node);
        self.b.resize_words(&words, &[size], self.is_signed(node))[0]
    }

    fn compute(&mut self, node: NodeId) -> Operands {
        let sizes = self.sizes_of(node);
        match (self.analysis.value(node), sizes) {
            (Some(_), &[size]) if self.is_single_expression => {
                return one(self.unfolded(node, size));
            }
            (Some(value), _) => return self.b.number(value, sizes),
            (None, _) => {}
        }
        let own = self.analysis.own_type(node);
        let words = self.unconverted(node, own);
        // Changed rules may convert a value with no `as`.
        match self.type_of(node) {
            _ if own == self.analysis.type_of(node) => words,
            Type::Bool => {
                let zero = self.b.number(0, self.sizes(own));
                one(self.b.compare(Binary::NotEqual, &words, &zero, false))
            }
            _ => self.b.resize_words(&words, sizes, self.analysis.types.is_signed(own)),
        }
    }

    /// Computes an expression that is not constant, in its `own` type.
    fn unconverted(&mut self, node: NodeId, own: TypeId) -> Operands {
        let sizes = self.sizes(own);
        match (self.ast[node], self.binding(node)) {
            _ if self.is_aggregate(node) => one(self.pointer_to(node, Purpose::Decay)),
            (Node::Null | Node::String(_), _)
            | (_, Some(Binding::Scalar(_) | Binding::Object(AddressedObject::Act(_)))) => {
                let literals =
                    self.static_words(node, own).expect("a constant was checked to be one");
                literals.into_iter().zip(sizes).map(|(it, &size)| self.literal(it, size)).collect()
            }
            (Node::Unary { op: Prefix::AddressOf, operand }, _) => {
                one(self.pointer_to(operand, Purpose::Address))
            }
            (Node::Unary { op: Prefix::Negate, operand }, _) => {
                let (zero, operand) = (self.b.number(0, sizes), self.words(operand));
                self.b.arithmetic(Binary::Subtract, &zero, &operand)
            }
            (Node::Unary { op: Prefix::Complement, operand }, _) => {
                let (operand, ones) = (self.words(operand), self.b.number(-1, sizes));
                self.b.arithmetic(Binary::Xor, &operand, &ones)
            }
            (Node::Unary { op: Prefix::Not, operand }, _) => {
                let operand = self.value(operand);
                one(self.not(operand))
            }
            (Node::Binary { op, left, right }, _) => self.binary(node, op, left, right),
            (Node::Cast { value, .. }, _) => self.cast(node, value, sizes),
            (Node::Let { name, init, body }, _) => {
                // A temporary with a constant value is folded wherever it is used.
                if self.analysis.value(init).is_none() {
                    self.local_variable(name, Some(init));
                }
                self.words(body)
            }
            (Node::Call { .. }, _) => self.call(node),
            (Node::Slice { base, range }, _) => self.slice(base, range),
            (Node::Conditional { .. }, _) => {
                self.choose(node, sizes, |this, arm| this.words_for(arm, own))
            }
            _ => {
                let place = self.place(node, Purpose::Read);
                self.read(place, sizes)
            }
        }
    }

    fn literal(&mut self, literal: Literal, size: Size) -> Value {
        match literal {
            Literal::Number(number) => self.b.act.number(number, size),
            Literal::Address(object, offset) => {
                let start = self.b.act.address(object, 0);
                match self.note_address(start, object, self.b.span) {
                    noted if noted == start => self.b.act.literal(literal, size),
                    noted => self.b.with_number(Binary::Add, noted, offset),
                }
            }
        }
    }

    fn cast(&mut self, node: NodeId, value: NodeId, sizes: &[Size]) -> Operands {
        let [is_pointer, was_pointer] = [node, value].map(|it| self.element_bytes(it).is_some());
        self.program.statics.has_bare_addresses |= is_pointer && !was_pointer;
        let result = match self.analysis.value(value) {
            Some(constant) => self.b.number(constant, sizes),
            // A slice starts with its address.
            None if is_pointer && was_pointer => self.words(value)[..sizes.len()].into(),
            None => {
                let operand = self.words(value);
                self.b.resize_words(&operand, sizes, self.is_signed(value))
            }
        };
        match self.type_of(node) {
            Type::Enum(_) if self.type_of(value) != self.type_of(node) => {
                one(self.check_member(result[0], node, value))
            }
            _ if is_pointer != was_pointer && self.ast[value] != Node::Null => {
                one(self.note_conversion(result[0], is_pointer))
            }
            _ => result,
        }
    }

    fn binary(&mut self, node: NodeId, op: Op, left: NodeId, right: NodeId) -> Operands {
        if let Op::And | Op::Or = op {
            return one(self.short_circuit(node));
        }
        if let Some((test, holds)) = self.comparison(node, false) {
            return one(if holds { test } else { self.not(test) });
        }
        let a = self.words(left);
        if let Some(element_bytes) = self.element_bytes(right) {
            let b = self.value(right);
            let distance = self.b.binary(Binary::Subtract, a[0], b);
            let distance = self.note_conversion(distance, false);
            return one(self.b.with_number(Binary::Divide, distance, element_bytes));
        }
        let b = self.right_operand(op, left, right);
        self.b.arithmetic(machine_operator(op, self.is_signed(left)), &a, &b)
    }

    /// The right operand in the form that the machine's operation takes.
    pub(super) fn right_operand(&mut self, op: Op, left: NodeId, right: NodeId) -> Operands {
        if let Some(element_bytes) = self.element_bytes(left) {
            let count = self.resized(right, Size::Short);
            return one(self.b.with_number(Binary::Multiply, count, element_bytes));
        }
        match op {
            Op::ShiftRight if self.bytes(left) <= 2 => {
                let count = self.resized(right, Size::Byte);
                one(self.b.with_number(Binary::And, count, 15))
            }
            Op::ShiftLeft | Op::ShiftRight => one(self.resized(right, Size::Byte)),
            _ => self.words(right),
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
