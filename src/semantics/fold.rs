//! Constant folding. `None` means "not a constant". If an operand is `None`, so is the result.

use super::types::{BOOL, TypeId, bounds, is_integer, is_untyped};
use crate::syntax::ast::Op;

/// An exact value is an `i64`, whose largest power of two is `1 << 62`.
const MAX_EXACT_SHIFT: i64 = 62;

/// The value of `ty` that has the same low bits.
pub fn wrap(value: i64, ty: TypeId) -> i64 {
    let (lowest, highest) = bounds(ty).into_inner();
    (value.wrapping_sub(lowest) & (highest - lowest)) + lowest
}

/// The value that a constant has once it is converted to `ty`.
pub fn convert(value: i64, ty: TypeId) -> i64 {
    match ty {
        BOOL => (value != 0).into(),
        _ if is_untyped(ty) => value,
        _ => wrap(value, ty),
    }
}

/// Returns false only if the value is a constant outside the range of an integer type.
pub fn fits(value: Option<i64>, ty: TypeId) -> bool {
    !is_integer(ty) || value.is_none_or(|value| bounds(ty).contains(&value))
}

/// Computes the result in 64 bits. Returns `None` if it is undefined or overflows.
pub fn exact(op: Op, left: Option<i64>, right: Option<i64>) -> Option<i64> {
    let (left, right) = (left?, right?);
    if op.is_shift() && !(0..=MAX_EXACT_SHIFT).contains(&right) {
        return None;
    }
    match op {
        Op::Add => left.checked_add(right),
        Op::Subtract => left.checked_sub(right),
        Op::Multiply => left.checked_mul(right),
        Op::Divide => left.checked_div(right),
        Op::Remainder => (right != 0).then(|| left.wrapping_rem(right)),
        Op::BitAnd | Op::And => Some(left & right),
        Op::BitOr | Op::Or => Some(left | right),
        Op::BitXor => Some(left ^ right),
        Op::ShiftLeft => left.checked_mul(1 << right),
        Op::ShiftRight => Some(left >> right),
        Op::Equal => Some((left == right).into()),
        Op::NotEqual => Some((left != right).into()),
        Op::Less => Some((left < right).into()),
        Op::LessOrEqual => Some((left <= right).into()),
        Op::Greater => Some((left > right).into()),
        Op::GreaterOrEqual => Some((left >= right).into()),
    }
}

/// Computes the result in `ty`. An invalid operation, such as division by zero, still returns a
/// constant. This avoids a second error that says the expression is not constant.
pub fn typed(op: Op, ty: TypeId, left: i64, right: i64) -> Option<i64> {
    // Two 32-bit operands can overflow 64 bits, but the low bits are right.
    let bits = match op {
        Op::Multiply => left.wrapping_mul(right),
        Op::ShiftLeft => left.wrapping_shl(right as u32),
        _ => exact(op, Some(left), Some(right)).unwrap_or(left),
    };
    is_integer(ty).then(|| wrap(bits, ty))
}

/// If one operand is a constant, and the comparison has the same result for every value of `ty`,
/// returns that result.
pub fn foregone(op: Op, ty: TypeId, left: Option<i64>, right: Option<i64>) -> Option<bool> {
    if !is_integer(ty) || matches!(op, Op::Equal | Op::NotEqual) || left.xor(right).is_none() {
        return None;
    }
    // `<`, `<=`, `>` and `>=` are monotonic, so it is enough to test the type's two extreme values.
    let outcome = |end| exact(op, left.or(Some(end)), right.or(Some(end)));
    let (lowest, highest) = bounds(ty).into_inner();
    (outcome(lowest) == outcome(highest)).then(|| outcome(lowest) == Some(1))
}
