//! Turns bytes into operands, and computes with them. It emits no operation if the result is a
//! constant, a register plus a constant, or something that the trace has computed already.

use super::builder::{Builder, result_bytes};
use super::code::{Operation, Value};
use super::stacks::{Byte, Short, constant};

/// How many operations back a common subexpression is looked for. It bounds the time for a long trace.
const WINDOW: usize = 24;

impl Builder<'_> {
    /// Returns a value whose low byte is `byte`. Its high byte may be anything.
    pub fn low(&mut self, byte: Byte) -> Value {
        match byte {
            Byte::Constant(value) => Value::constant(value.into()),
            Byte::Initial(slot) => self.fetch(slot, false),
            Byte::Whole(register) => Value::of(register),
            Byte::Low(value) => value,
            Byte::High(value) => self.apply(Operation::ShiftRight, value, Value::constant(8)),
        }
    }

    /// Returns the value of a short, if that takes no operation.
    pub fn ready(&mut self, short: Short) -> Option<Value> {
        Some(match short {
            [Byte::Constant(high), Byte::Constant(low)] => {
                Value::constant(u16::from_be_bytes([high, low]))
            }
            [Byte::High(high), Byte::Low(low)] if high == low => low,
            [Byte::Initial(high), Byte::Initial(low)] if high == low.under() => {
                self.fetch(low, true)
            }
            [Byte::Constant(high), low @ (Byte::Whole(_) | Byte::Initial(_))] => {
                self.low(low).plus(u16::from(high) << 8)
            }
            _ => return None,
        })
    }

    pub fn value(&mut self, short: Short) -> Value {
        self.ready(short).unwrap_or_else(|| match (short, self.low(short[1])) {
            ([Byte::Constant(high), Byte::High(_)], low) => low.plus(u16::from(high) << 8),
            ([high @ Byte::Constant(_), _], low) => {
                let [_, whole] = self.reuse(Operation::Add, false, low, Value::constant(0));
                self.value([high, whole])
            }
            ([high, Byte::Constant(_)], low) => {
                let high = self.low(high);
                self.apply(Operation::Multiply, high, Value::constant(0x100)).plus(low.offset)
            }
            ([high, _], low) => {
                let high = self.low(high);
                self.apply(Operation::Join, high, low)
            }
        })
    }

    /// Returns a value for an operation that reads only the low byte unless it `is_short`.
    pub fn operand(&mut self, value: Short, is_short: bool) -> Value {
        if is_short { self.value(value) } else { self.low(value[1]) }
    }

    /// Computes an instruction's result. A byte has a high byte of zero.
    pub fn compute(
        &mut self,
        operation: Operation,
        is_short: bool,
        left: Short,
        right: Short,
    ) -> Short {
        use Operation::*;
        // Comparing a high byte with a constant, as a test of a sign does, needs no shift.
        let (left, right) = match (operation, left, right) {
            (
                Less,
                [Byte::Constant(0), high @ Byte::High(it)],
                [Byte::Constant(0), limit @ Byte::Constant(_)],
            ) => ([high, Byte::Low(it)], [limit, Byte::Constant(0)]),
            (
                Less,
                [Byte::Constant(0), limit @ Byte::Constant(_)],
                [Byte::Constant(0), high @ Byte::High(it)],
            ) => ([limit, Byte::Constant(0xff)], [high, Byte::Low(it)]),
            _ => (left, right),
        };
        // The low byte of these results depends only on the low bytes of the operands.
        let needs_all =
            is_short || !matches!(operation, Add | Subtract | Multiply | And | Or | Xor);
        let [left, right] = [left, right].map(|it| self.operand(it, needs_all));
        self.simplify(operation, is_short, left, right)
    }

    fn apply(&mut self, operation: Operation, left: Value, right: Value) -> Value {
        let short = self.simplify(operation, true, left, right);
        self.value(short)
    }

    fn simplify(
        &mut self,
        operation: Operation,
        is_short: bool,
        left: Value,
        right: Value,
    ) -> Short {
        use Operation::*;
        let value = match (operation, left.as_constant(), right.as_constant()) {
            (_, Some(left), Some(right)) => Value::constant(operation.compute(left, right)),
            (_, Some(_), None) if operation.is_commutative() => {
                return self.simplify(operation, is_short, right, left);
            }
            (Add, _, Some(right)) => left.plus(right),
            (Subtract, _, Some(right)) => left.plus(right.wrapping_neg()),
            (Shift, _, Some(shift @ ..0x10)) => {
                return self.reuse(ShiftRight, is_short, left, Value::constant(shift));
            }
            (Shift, _, Some(shift)) if shift & 0x0f == 0 => {
                return self.reuse(Multiply, is_short, left, Value::constant(1 << (shift >> 4)));
            }
            (Divide, _, Some(divisor)) if divisor.is_power_of_two() => {
                let shift = Value::constant(divisor.ilog2() as u16);
                return self.reuse(ShiftRight, is_short, left, shift);
            }
            _ => return self.reuse(operation, is_short, left, right),
        };
        let [high, low] =
            value.as_constant().map_or([Byte::High(value), Byte::Low(value)], constant);
        [if is_short { high } else { Byte::Constant(0) }, low]
    }

    /// Emits an operation, unless a recent one is the same. This is local value numbering.
    fn reuse(&mut self, operation: Operation, is_short: bool, left: Value, right: Value) -> Short {
        let same = self.body.iter().rev().take(WINDOW).find(|it| {
            (it.left, it.right) == (left, right)
                && (it.kind.operation(), it.kind.is_short()) == (operation, is_short)
        });
        match same {
            Some(quad) => result_bytes(quad.result, is_short),
            None => self.emit(operation, is_short, left, right),
        }
    }
}
