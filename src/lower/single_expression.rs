//! Lowers a program that is a single expression, and leaves its value on the working stack.
//!
//! Such a program has no variables, so nearly all of it is constant, and normal lowering would
//! produce one literal. This module lowers the operators anyway, so that a student has code to
//! read.

use ublc_backend::ir::{self, Binary, Exit, Size, Value};

use super::Lowerer;
use super::conditions::machine_test;
use super::expressions::machine_operator;
use crate::syntax::ast::{Node, NodeId, Op, Prefix};

impl Lowerer<'_> {
    pub(super) fn single_expression(&mut self, node: NodeId) {
        // Only a call with no result has no size.
        let value = if self.bytes(node) == 0 { self.call(node) } else { self.words(node) };
        self.b.act.name = "on-reset".into();
        self.b.exit(Exit::Return(value));
        self.finish_act(self.program.entry);
    }

    /// Lowers a constant expression without folding it. The checker computes in 64 bits, so a part
    /// is still folded if the machine's arithmetic in `size` would give a different result.
    pub(super) fn unfolded(&mut self, node: NodeId, size: Size) -> Value {
        let value = self.within(node, |this| this.operations(node, size));
        let constant = self.analysis.value(node).expect("the expression is constant");
        value.unwrap_or_else(|| self.b.act.number(constant as u16, size))
    }

    fn operations(&mut self, node: NodeId, size: Size) -> Option<Value> {
        let analysis = self.analysis;
        let bits = |node, size: Size| Some(analysis.value(node)? as u16 & size.mask());
        // An operand of an exact expression has no size of its own.
        let size_of =
            |node, or| if analysis.size(node) == 0 { or } else { Size::of(analysis.size(node)) };
        let own = analysis.own_type(node);
        let mut has_wide_part = false;
        self.ast.for_each_child(node, |part| has_wide_part |= analysis.size(part) > 2);
        match self.ast[node] {
            _ if has_wide_part => None,
            // Changed rules convert it, and its operators must not work in the other size.
            _ if analysis.types.size_of(own) > 0 && own != analysis.type_of(node) => None,
            Node::Binary { op: Op::And | Op::Or, .. } => Some(self.short_circuit(node)),
            Node::Binary { op, left, right } => {
                let is_signed = analysis.value(left)? < 0 || analysis.value(right)? < 0;
                let is_signed = is_signed || self.is_signed(left);
                let (binary, holds) =
                    machine_test(op).unwrap_or_else(|| (machine_operator(op, is_signed), true));
                let inner = if op.is_comparison() { size_of(left, Size::Short) } else { size };
                let second = if op.is_shift() { Size::Byte } else { inner };
                let result = binary.apply(inner, bits(left, inner)?, bits(right, second)?);
                if result ^ u16::from(!holds) != bits(node, size)? {
                    return None;
                }
                let operands = [self.unfolded(left, inner), self.unfolded(right, second)];
                let value = self.b.add(ir::IrOp::Binary(binary), &operands, Some(size));
                Some(if holds { value } else { self.not(value) })
            }
            // A negative number is easiest to read as one literal.
            Node::Unary { op: Prefix::Negate, operand }
                if matches!(self.ast[operand], Node::Integer(_)) =>
            {
                None
            }
            Node::Unary { op, operand } => {
                let value = self.unfolded(operand, size);
                let (binary, operands) = match op {
                    Prefix::Negate => (Binary::Subtract, [self.b.act.number(0, size), value]),
                    Prefix::Complement => (Binary::Xor, [value, self.b.act.number(!0, size)]),
                    _ => return Some(self.not(value)),
                };
                Some(self.b.add(ir::IrOp::Binary(binary), &operands, Some(size)))
            }
            Node::Cast { value, .. } => {
                let operand = self.unfolded(value, size_of(value, size));
                Some(self.b.resize(operand, size, self.is_signed(value)))
            }
            _ => None,
        }
    }
}
