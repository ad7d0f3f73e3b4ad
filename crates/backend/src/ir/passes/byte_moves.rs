//! Replaces shifts by eight bits with moves of bytes. A short on a stack is just its two bytes, so
//! joining two bytes takes no instruction, and taking one of them takes a `POP` or a `NIP`.
//!
//! ```text
//! t1 = widen a * 256
//! t2 = t1 | widen b         =>     t2 = join a, b
//! t3 = narrow (x >> 8)             t3 = high x
//! ```
//!
//! At `-Os`, a counter with at most 256 values is also tested by its low byte alone.
//!
//! The rules of `fold` do not look into these two operations, so this pass comes after it.
//!
//! `ublc show cfg --after bytes` shows the result.

use index_vec::IndexVec;

use super::Goal;
use super::substitution::Substitution;
use crate::ir::{Act, Binary, IrOp, Size, Value};

/// The deepest expression that is taken apart. Two bytes that change places need three levels.
const DEEPEST: usize = 3;

/// Where one byte of a short comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    Zero,
    Byte(Value),
    HighOf(Value),
    LowOf(Value),
}

/// Returns whether anything changed.
pub fn run(act: &mut Act, goal: Goal) -> bool {
    let (uses, mut substitution, mut changed) = (act.use_counts(), Substitution::default(), false);
    for block in act.blocks.indices() {
        for value in std::mem::take(&mut act[block].body) {
            if goal == Goal::Size
                && let Some((short, number)) = test_of_low_byte(act, value, &uses)
            {
                let low =
                    act.append(block, IrOp::Narrow, &[short], Some(Size::Byte), act[value].span);
                act[value].operands = [low, act.number(number, Size::Byte)][..].into();
                act[block].body.push(value);
                continue;
            }
            let halves =
                |root: Value| halves(act, root, DEEPEST, &|it| it == value || uses[it] == 1);
            let moved: Option<Vec<Half>> = match (act[value].op, act.as_with_number(value)) {
                (IrOp::Narrow, _) => {
                    let short = act[value].operands[0];
                    Some(vec![halves(short)[1]]).filter(|it| it[0] != Half::LowOf(short))
                }
                // These take two instructions either way.
                (_, Some((Binary::ShiftRight | Binary::And, ..))) => None,
                (IrOp::Binary(_), _) if act[value].size == Some(Size::Short) => {
                    Some(halves(value).to_vec()).filter(|it| it[0] != Half::HighOf(value))
                }
                _ => None,
            };
            let Some(moved) = moved else {
                act[block].body.push(value);
                continue;
            };
            let span = act[value].span;
            let mut compute = |half: Half| match half {
                Half::Zero => act.number(0, Size::Byte),
                Half::Byte(byte) => byte,
                Half::HighOf(it) => act.append(block, IrOp::High, &[it], Some(Size::Byte), span),
                Half::LowOf(it) => act.append(block, IrOp::Narrow, &[it], Some(Size::Byte), span),
            };
            let result = match Vec::from_iter(moved.into_iter().map(&mut compute))[..] {
                [byte] => byte,
                ref bytes => act.append(block, IrOp::Join, bytes, Some(Size::Short), span),
            };
            substitution.replace(value, result);
            changed = true;
        }
    }
    substitution.apply(act);
    changed
}

/// The operands of a test for equality, if the short's range is so narrow that its low byte decides.
/// The short must be needed again, because `DUP` then takes the place of `DUP2`.
fn test_of_low_byte(act: &Act, test: Value, uses: &IndexVec<Value, u32>) -> Option<(Value, u16)> {
    let (Binary::Equal | Binary::NotEqual, short, number) = act.as_with_number(test)? else {
        return None;
    };
    let (parameter, added) = act.split_constant_offset(short);
    let range = act[parameter].range?.plus(added);
    let is_narrow = range.size == Size::Short && range.span <= 0xff && range.contains(number);
    (is_narrow && uses[short] > 1).then_some((short, number))
}

/// The high and the low byte of a short. It looks only into values that are `is_temporary`, because
/// any other must be computed anyway.
fn halves(
    act: &Act,
    value: Value,
    depth: usize,
    is_temporary: &impl Fn(Value) -> bool,
) -> [Half; 2] {
    let whole = [Half::HighOf(value), Half::LowOf(value)];
    if depth == 0 || !is_temporary(value) {
        return whole;
    }
    let of = |index: usize| halves(act, act[value].operands[index], depth - 1, is_temporary);
    match (act[value].op, act.as_with_number(value)) {
        (IrOp::Widen, _) => [Half::Zero, Half::Byte(act[value].operands[0])],
        (_, Some((Binary::Multiply, _, 0x100))) => [of(0)[1], Half::Zero],
        (_, Some((Binary::ShiftRight, _, 8))) => [Half::Zero, of(0)[0]],
        (_, Some((Binary::And, _, 0x00ff))) => [Half::Zero, of(0)[1]],
        (_, Some((Binary::And, _, 0xff00))) => [of(0)[0], Half::Zero],
        (IrOp::Binary(Binary::Add | Binary::Or | Binary::Xor), None) => match (of(0), of(1)) {
            ([high, Half::Zero], [Half::Zero, low]) | ([Half::Zero, low], [high, Half::Zero]) => {
                [high, low]
            }
            _ => whole,
        },
        _ => whole,
    }
}
