//! Arithmetic on constants. `None` is an operand that is not a constant, and so is the result.

use super::types::{TypeId, bounds, is_integer};
use crate::syntax::ast::Op;

/// The largest constant count for a shift of a typed value, and of an exact one.
pub const MAX_SHIFT: i64 = 15;
pub const MAX_EXACT_SHIFT: i64 = 62;

/// The value of `ty` that has the same low bits.
pub fn wrap(value: i64, ty: TypeId) -> i64 {
    let (lowest, highest) = bounds(ty).into_inner();
    (value.wrapping_sub(lowest) & (highest - lowest)) + lowest
}

pub fn wrapped(value: Option<i64>, ty: TypeId) -> Option<i64> {
    Some(wrap(value?, ty))
}

/// False only for a constant outside an integer type.
pub fn fits(value: Option<i64>, ty: TypeId) -> bool {
    !is_integer(ty) || value.is_none_or(|value| bounds(ty).contains(&value))
}

pub fn divides_by_zero(op: Op, right: Option<i64>) -> bool {
    matches!(op, Op::Divide | Op::Remainder) && right == Some(0)
}

pub fn shifts_too_far(op: Op, right: Option<i64>, limit: i64) -> bool {
    op.is_shift() && right > Some(limit)
}

/// The result in 64 bits; also `None` if there is none or it overflows.
pub fn exact(op: Op, left: Option<i64>, right: Option<i64>) -> Option<i64> {
    if divides_by_zero(op, right) || shifts_too_far(op, right, MAX_EXACT_SHIFT) {
        return None;
    }
    let (left, right) = (left?, right?);
    match op {
        Op::Add => left.checked_add(right),
        Op::Subtract => left.checked_sub(right),
        Op::Multiply => left.checked_mul(right),
        Op::Divide => left.checked_div(right),
        Op::Remainder => Some(left.wrapping_rem(right)),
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

/// The result in `ty`. An operation that is an error still gives a constant, so that it is not
/// also reported for failing to be one.
pub fn typed(op: Op, ty: TypeId, left: Option<i64>, right: Option<i64>) -> Option<i64> {
    left.and(right)?;
    wrapped(exact(op, left, right).or(left), ty)
}

/// The outcome of a comparison with one constant operand, if every value of `ty` gives the same.
pub fn foregone(op: Op, ty: TypeId, left: Option<i64>, right: Option<i64>) -> Option<bool> {
    if !is_integer(ty) || matches!(op, Op::Equal | Op::NotEqual) || left.xor(right).is_none() {
        return None;
    }
    // An ordering is monotonic, so the two ends of the type decide.
    let outcome = |end| exact(op, left.or(Some(end)), right.or(Some(end)));
    let (lowest, highest) = bounds(ty).into_inner();
    (outcome(lowest) == outcome(highest)).then(|| outcome(lowest) == Some(1))
}
