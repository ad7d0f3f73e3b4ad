//! How large a value can be, as far as the instructions that make it show.

use crate::ir::{Act, Binary, Literal, Op, Value};

/// Looking further back rarely learns more, and would make folding quadratic.
const DEPTH: u32 = 4;

pub fn maximum(act: &Act, value: Value) -> u16 {
    bound(act, value, DEPTH)
}

fn bound(act: &Act, value: Value, depth: u32) -> u16 {
    let mask = act.size(value).mask();
    let operand = |index: usize| bound(act, act[value].operands[index], depth - 1);
    let divisor = || act.as_number(act[value].operands[1]);
    let most = match act[value].op {
        Op::Literal(Literal::Number(number)) => Some(number),
        Op::Not => Some(1),
        Op::Binary(op) if op.is_comparison() => Some(1),
        _ if depth == 0 => None,
        Op::Widen | Op::Narrow => Some(operand(0)),
        Op::Binary(Binary::Add) => operand(0).checked_add(operand(1)),
        Op::Binary(Binary::Multiply) => operand(0).checked_mul(operand(1)),
        Op::Binary(Binary::And) => Some(operand(0).min(operand(1))),
        Op::Binary(Binary::Or | Binary::Xor) => {
            u16::MAX.checked_shr((operand(0) | operand(1)).leading_zeros())
        }
        Op::Binary(Binary::Divide) => operand(0).checked_div(divisor().unwrap_or(1)),
        Op::Binary(Binary::ShiftRight) => Some(operand(0) >> (divisor().unwrap_or(0) & 15)),
        // A divisor that is zero at run time leaves the dividend.
        Op::Binary(Binary::Remainder) => {
            Some(operand(0).min(divisor().unwrap_or(0).wrapping_sub(1)))
        }
        _ => None,
    };
    most.unwrap_or(mask).min(mask)
}
