//! Algebraic simplification, by the identities of wrapping arithmetic. Each rule either gives a
//! simpler value, or moves a literal outward and to the right, where another rule can merge it with
//! a second literal.
//!
//! ```text
//! t1 = x + 1          t1 = x * 2
//! t2 = t1 * 2    =>   t3 = t1 + 5
//! t3 = t2 + 3
//! ```

use ublc_source::stack::with_enough_stack;

use super::{ConstantFolder, comparisons};
use crate::ir::Binary::{self, *};
use crate::ir::{IrOp, Literal, Size, Value};

/// A better form of a pure operation, if a rule knows one.
pub(super) fn simplify(
    f: &mut ConstantFolder,
    op: IrOp,
    left: Value,
    right: Value,
) -> Option<Value> {
    // A rule builds its result through these same rules, so a long sum causes deep recursion.
    with_enough_stack(|| match op {
        IrOp::Binary(op) => binary(f, op, left, right),
        IrOp::Not => comparisons::not(f, left),
        IrOp::Widen => widen(f, left),
        IrOp::Narrow => narrow(f, left),
        _ => None,
    })
}

fn binary(f: &mut ConstantFolder, op: Binary, a: Value, b: Value) -> Option<Value> {
    let size = f.act.size(a);
    let rank = |value: Value| match f.act.as_literal(value) {
        None => 0,
        Some(Literal::Address(..)) => 1,
        Some(Literal::Number(_)) => 2,
    };
    if let (Some(a), Some(b)) = (f.act.as_number(a), f.act.as_number(b)) {
        return Some(f.act.number(op.apply(size, a, b), op.result_size(size)));
    }
    if let Some(mirrored) = op.mirrored().filter(|_| rank(a) > rank(b)) {
        return Some(f.binary(mirrored, b, a));
    }
    let is_natural = |value: Value| f.maximum(value) < size.sign_bit();
    match (op, f.act.as_number(b)) {
        (Equal | NotEqual | Less | Greater, _) => comparisons::compare(f, op, a, b),
        (Add, _) => add(f, a, b),
        (SignedDivide, _) if is_natural(a) && is_natural(b) => Some(f.binary(Divide, a, b)),
        (SignedRemainder, _) if is_natural(a) && is_natural(b) => Some(f.binary(Remainder, a, b)),
        (SignedShiftRight, _) if is_natural(a) => Some(f.binary(ShiftRight, a, b)),
        (_, Some(number)) => with_number(f, op, a, number),
        (Subtract | Xor, _) if a == b => Some(f.act.number(0, size)),
        (And | Or, _) if a == b => Some(a),
        (Subtract, _) => subtract(f, a, b),
        _ => None,
    }
}

/// The parts of a temporary `x op y`.
fn parts(f: &ConstantFolder, value: Value, op: Binary) -> Option<(Value, Value)> {
    let (found, x, y) = f.act.as_binary(value)?;
    (found == op && f.is_temporary(value)).then_some((x, y))
}

/// The parts of a temporary `x + literal`.
fn offset(f: &ConstantFolder, value: Value) -> Option<(Value, Value)> {
    parts(f, value, Add).filter(|&(x, literal)| f.act.is_literal(literal) && !f.act.is_literal(x))
}

/// The `x` of a temporary `0 - x`.
fn negated(f: &ConstantFolder, value: Value) -> Option<Value> {
    parts(f, value, Subtract).filter(|&(zero, _)| f.act.as_number(zero) == Some(0)).map(|it| it.1)
}

/// The sum of two literals as one, unless it leaves the object that one of them points into.
fn literal_sum(f: &mut ConstantFolder, a: Value, b: Value) -> Option<Value> {
    let sum = f.act.literal_sum(f.act.as_literal(a)?, b, f.statics)?;
    Some(f.act.literal(sum, f.act.size(a)))
}

fn add(f: &mut ConstantFolder, a: Value, b: Value) -> Option<Value> {
    if f.act.as_number(b) == Some(0) {
        return Some(a);
    }
    if f.act.is_literal(b) {
        // (x + 1) + 2 => x + 3
        if let Some((Add, x, inner)) = f.act.as_binary(a)
            && let Some(sum) = literal_sum(f, inner, b)
            && (f.is_temporary(a) || f.act.as_number(sum) == Some(0))
        {
            return Some(f.binary(Add, x, sum));
        }
        // (1 - x) + 2 => 3 - x
        if let Some((inner, x)) = parts(f, a, Subtract)
            && let Some(sum) = literal_sum(f, inner, b)
        {
            return Some(f.binary(Subtract, sum, x));
        }
        // (x + 1) + &a => (x + &a) + 1, so that the number can later merge with another number.
        if let Some((x, number)) = offset(f, a)
            && f.act.as_number(number).is_some()
            && f.act.as_number(b).is_none()
        {
            let address = f.binary(Add, x, b);
            return Some(f.binary(Add, address, number));
        }
        return literal_sum(f, a, b);
    }
    if let Some((x, y)) = negated(f, b).map(|y| (a, y)).or(negated(f, a).map(|y| (b, y))) {
        return Some(f.binary(Subtract, x, y));
    }
    if a == b {
        return Some(f.with_number(Multiply, a, 2));
    }
    // (x + 1) + y => (x + y) + 1
    let (x, y, literal) = match (offset(f, a), offset(f, b)) {
        (Some((x, literal)), _) if is_last_literal(f, x) => (x, b, literal),
        (_, Some((y, literal))) if is_last_literal(f, y) => (a, y, literal),
        _ => return None,
    };
    let sum = f.binary(Add, x, y);
    Some(f.binary(Add, sum, literal))
}

/// Literals that cannot merge collect at the outside of a sum. Moving all of them for every term
/// would take quadratic time, so a literal is moved only if it is the only one.
fn is_last_literal(f: &ConstantFolder, rest: Value) -> bool {
    offset(f, rest).is_none()
}

fn subtract(f: &mut ConstantFolder, a: Value, b: Value) -> Option<Value> {
    if let (Some(Literal::Address(x, from)), Some(Literal::Address(y, to))) =
        (f.act.as_literal(a), f.act.as_literal(b))
    {
        return (x == y).then(|| f.act.number(from.wrapping_sub(to), Size::Short));
    }
    if let Some(y) = negated(f, b) {
        return Some(f.binary(Add, a, y));
    }
    match f.act.as_binary(a) {
        Some((Add, x, y)) if y == b => return Some(x),
        Some((Add, x, y)) if x == b => return Some(y),
        _ => {}
    }
    // x - (y + 1) => (x - y) + -1
    if let Some((y, number)) = offset(f, b).filter(|&(y, _)| is_last_literal(f, y))
        && let Some(number) = f.act.as_number(number)
    {
        let difference = f.binary(Subtract, a, y);
        return Some(f.with_number(Add, difference, number.wrapping_neg()));
    }
    // (x + 1) - y => (x - y) + 1
    let (x, literal) = offset(f, a).filter(|&(x, _)| is_last_literal(f, x))?;
    let difference = f.binary(Subtract, x, b);
    Some(f.binary(Add, difference, literal))
}

/// `a op n`, for every operator but `Add` and the comparisons.
fn with_number(f: &mut ConstantFolder, op: Binary, a: Value, n: u16) -> Option<Value> {
    let size = f.act.size(a);
    let most = f.maximum(a);
    let possible_bits = u16::MAX.checked_shr(most.leading_zeros()).unwrap_or(0);
    let inner = f.act.as_with_number(a).filter(|_| f.is_temporary(a));
    Some(match (op, n, inner) {
        (Or | Xor | ShiftRight | SignedShiftRight | Remainder | SignedRemainder, 0, _) => a,
        (Multiply | Divide | SignedDivide, 1, _) => a,
        (Multiply | Divide | SignedDivide | And, 0, _) => f.act.number(0, size),
        (Subtract, ..) => f.with_number(Add, a, n.wrapping_neg()),
        (ShiftLeft, ..) => f.with_number(Multiply, a, 1 << (n & 15)),

        // Rules that use the range of `a`.
        (Remainder, ..) if most < n => a,
        (And, ..) if n & possible_bits == possible_bits => a,
        (And, ..) if n & possible_bits == 0 => f.act.number(0, size),

        (MultiplyHigh, 2.., _) if n.is_power_of_two() => {
            f.with_number(ShiftRight, a, 16 - n.ilog2() as u16)
        }
        (Divide, ..) if n.is_power_of_two() => f.with_number(ShiftRight, a, n.ilog2() as u16),
        (Remainder, ..) if n.is_power_of_two() => f.with_number(And, a, n - 1),

        (Multiply | And | Or | Xor, _, Some((same, x, m))) if same == op => {
            f.with_number(op, x, op.apply(size, m, n))
        }
        (ShiftRight, _, Some((ShiftRight, x, m))) if m + n < 16 => f.with_number(op, x, m + n),
        // (x + 1) * 2 => x * 2 + 2
        (Multiply, _, Some((Add, x, m))) => {
            let product = f.with_number(Multiply, x, n);
            f.with_number(Add, product, m.wrapping_mul(n))
        }
        // (x + 64) >> 6 => (x >> 6) + 1
        (ShiftRight, _, Some((Add, x, m)))
            if m % (1 << (n & 15)) == 0 && f.maximum(x) <= size.mask() - m =>
        {
            let shifted = f.with_number(ShiftRight, x, n);
            f.with_number(Add, shifted, m >> (n & 15))
        }
        (Multiply, ..) if let Some(x) = negated(f, a) => {
            f.with_number(Multiply, x, n.wrapping_neg())
        }
        // Adding the sign bit makes the value unsigned. Shift that, and subtract the shifted sign
        // bit.
        (SignedShiftRight, ..) => {
            let count = n.min(size.bytes() * 8 - 1);
            let biased = f.with_number(Add, a, size.sign_bit());
            let shifted = f.with_number(ShiftRight, biased, count);
            f.with_number(Subtract, shifted, size.sign_bit() >> count)
        }
        _ => return None,
    })
}

fn widen(f: &mut ConstantFolder, byte: Value) -> Option<Value> {
    match (f.act[byte].op, f.act[byte].operands.as_slice()) {
        (IrOp::Literal(Literal::Number(number)), _) => Some(f.act.number(number, Size::Short)),
        (IrOp::Narrow, &[short]) if f.maximum(short) <= 0xff => Some(short),
        // An addition that always wraps, or never wraps, can be done in 16 bits. It can then merge
        // with later additions.
        (IrOp::Binary(Add), &[x, number]) if f.is_temporary(byte) => {
            let (number, (low, high)) = (f.act.as_number(number)?, f.range(x).unsigned());
            let carry = (low + number) & 0x100;
            let wide = ((high + number) & 0x100 == carry).then(|| f.unary(IrOp::Widen, x))?;
            Some(f.with_number(Add, wide, number.wrapping_sub(carry)))
        }
        _ => None,
    }
}

fn narrow(f: &mut ConstantFolder, short: Value) -> Option<Value> {
    let is_free = |value: Value| f.act[value].op == IrOp::Widen || f.act.as_number(value).is_some();
    match (f.act[short].op, f.act[short].operands.as_slice()) {
        (IrOp::Literal(Literal::Number(number)), _) => Some(f.act.number(number, Size::Byte)),
        (IrOp::Widen, &[byte]) => Some(byte),
        // The low byte of these results needs only the low bytes of the operands.
        (IrOp::Binary(op @ (Add | Subtract | Multiply | And | Or | Xor)), &[a, b])
            if f.is_temporary(short) && (is_free(a) || is_free(b)) =>
        {
            let (a, b) = (f.unary(IrOp::Narrow, a), f.unary(IrOp::Narrow, b));
            Some(f.binary(op, a, b))
        }
        _ => None,
    }
}
