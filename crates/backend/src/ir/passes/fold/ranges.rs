//! Value range analysis: the range of each value, from its instruction and from the tests before
//! it. `fold` computes the ranges during its walk. Its rules use them to remove a test or a mask,
//! or to make a signed operation unsigned.
//!
//! ```text
//!     if x < 40 goto B1 else B2            if x < 40 goto B1 else B2
//! B1: t1 = x /s 8                 =>   B1: t1 = x >> 3
//!     if t1 < 5 goto B3 else B4            goto B3
//! ```

use index_vec::IndexVec;
use smallvec::SmallVec;

use crate::ir::{Act, Binary, BlockId, Dominators, Exit, IrOp, Range, Size, Value};

/// Only this many of the latest tests of a value are examined. This arbitrary bound keeps the time
/// linear in a long chain of `else if`.
const MOST_TESTS: usize = 8;

/// A value's range throughout the blocks that one block dominates.
#[derive(Clone, Copy)]
struct Fact {
    block: BlockId,
    range: Range,
    /// The index of the value's fact before this one.
    earlier: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct RangeFacts {
    everywhere: Option<Range>,
    latest_fact: Option<u32>,
}

pub struct ValueRanges {
    known: IndexVec<Value, RangeFacts>,
    facts: Vec<Fact>,
}

/// Answers questions about ranges, as they are known in one block.
#[derive(Clone, Copy)]
pub struct RangeQuery<'a> {
    pub ranges: &'a ValueRanges,
    pub act: &'a Act,
    pub dominators: &'a Dominators,
    pub block: BlockId,
}

/// Values, each with a range that it is in.
pub type Bounds = SmallVec<[(Value, Range); 4]>;

impl ValueRanges {
    pub fn new(act: &Act) -> ValueRanges {
        ValueRanges { known: act.value_table(RangeFacts::default()), facts: Vec::new() }
    }

    fn entry(&mut self, value: Value) -> &mut RangeFacts {
        if self.known.len() <= value.index() {
            self.known.resize(value.index() + 1, RangeFacts::default());
        }
        &mut self.known[value]
    }

    pub fn define(&mut self, value: Value, range: Range) {
        self.entry(value).everywhere = Some(range);
    }

    pub fn learn(&mut self, block: BlockId, bounds: &Bounds) {
        for &(value, range) in bounds {
            let index = self.facts.len() as u32;
            let earlier = self.entry(value).latest_fact.replace(index);
            self.facts.push(Fact { block, range, earlier });
        }
    }
}

impl RangeQuery<'_> {
    pub fn of(self, value: Value) -> Range {
        let size = self.act.size(value);
        if let Some(number) = self.act.as_number(value) {
            return Range::only(number, size);
        }
        let known = self.ranges.known.get(value).copied().unwrap_or_default();
        let fact = |index: Option<u32>| index.map(|index| self.ranges.facts[index as usize]);
        let mut facts =
            std::iter::successors(fact(known.latest_fact), |it| fact(it.earlier)).take(MOST_TESTS);
        let here = facts.find(|fact| self.dominators.dominates(fact.block, self.block));
        here.map(|fact| fact.range).or(known.everywhere).unwrap_or(Range::full(size))
    }

    /// What is known on one of the block's edges, besides what is known in the block.
    pub fn on_edge(self, index: usize) -> Bounds {
        let (act, mut bounds) = (self.act, Bounds::new());
        let Exit::Branch(test, _) = act[self.block].exit else { return bounds };
        let Some((op, a, b)) = act.as_binary(test) else { return bounds };
        let mut bound = |value: Value, range: Range| {
            let (base, addend) = act.split_constant_offset(value);
            let inner = (addend != 0).then(|| (base, range.plus(addend.wrapping_neg())));
            for (value, range) in [(value, range)].into_iter().chain(inner) {
                if !act.is_literal(value) {
                    bounds.push((value, self.of(value).within(range)));
                }
            }
        };
        let (size, holds) = (act.size(a), index == 0);
        let (op, a, b) = if op == Binary::Greater { (Binary::Less, b, a) } else { (op, a, b) };
        match (op, holds) {
            (Binary::Equal, true) | (Binary::NotEqual, false) => bound(a, self.of(b)),
            (Binary::Equal | Binary::NotEqual, _) if self.of(b).span == 0 => {
                self.of(b).complement().into_iter().for_each(|others| bound(a, others));
            }
            (Binary::Less, _) => {
                let (lower, higher) = if holds { (a, b) } else { (b, a) };
                let (least, most) = (self.of(lower).unsigned().0, self.of(higher).unsigned().1);
                bound(lower, Range::between(0, i64::from(most) - i64::from(holds), size));
                bound(
                    higher,
                    Range::between(i64::from(least) + i64::from(holds), size.mask(), size),
                );
            }
            _ => {}
        }
        bounds
    }

    /// The range of a pure operation's result.
    pub fn of_result(self, op: IrOp, left: Value, right: Value) -> Range {
        let a = self.of(left);
        match op {
            IrOp::Binary(Binary::Multiply) if left == right => {
                let (low, high) = a.signed();
                Range::between(0, (low * low).max(high * high), a.size).or_shorter(product(a, a))
            }
            IrOp::Binary(op) => binary(op, a, self.of(right)),
            IrOp::Widen => Range::between(a.unsigned().0, a.unsigned().1, Size::Short),
            IrOp::Join => Range::full(Size::Short),
            IrOp::High => Range::full(Size::Byte),
            IrOp::Narrow => Range::between(a.ends().0, a.ends().1, Size::Byte),
            _ => Range::between(0, 1, Size::Byte),
        }
    }
}

fn product(a: Range, b: Range) -> Range {
    let corners = |(a_low, a_high): (i64, i64), (b_low, b_high): (i64, i64)| {
        let mut all = [a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high];
        all.sort_unstable();
        Range::between(all[0], all[3], a.size)
    };
    corners(a.ends(), b.ends()).or_shorter(corners(a.signed(), b.signed()))
}

fn binary(op: Binary, a: Range, b: Range) -> Range {
    let between = |low: u16, high: u16| Range::between(low, high, a.size);
    let test = |may_fail: bool, may_hold: bool| Range::between(!may_fail, may_hold, Size::Byte);
    let ((a_low, a_high), (b_low, b_high)) = (a.unsigned(), b.unsigned());
    let may_equal = || a.contains(b.low) || b.contains(a.low);
    let may_differ = a.span > 0 || a != b;
    match op {
        Binary::Add => Range::between(a.ends().0 + b.ends().0, a.ends().1 + b.ends().1, a.size),
        Binary::Subtract => binary(Binary::Add, a, b.negated()),
        Binary::Multiply => product(a, b),
        Binary::MultiplyHigh => {
            between(op.apply(a.size, a_low, b_low), op.apply(a.size, a_high, b_high))
        }
        Binary::And => between(0, a_high.min(b_high)),
        Binary::Or | Binary::Xor => {
            between(0, u16::MAX.unbounded_shr((a_high | b_high).leading_zeros()))
        }
        Binary::ShiftRight if b.span == 0 => between(a_low >> (b_low & 15), a_high >> (b_low & 15)),
        // A divisor of zero gives zero, and leaves the dividend as the remainder.
        Binary::Divide | Binary::Remainder if b_low == 0 => between(0, a_high),
        Binary::ShiftRight => between(0, a_high),
        Binary::Divide => between(a_low / b_high, a_high / b_low),
        Binary::Remainder => between(0, a_high.min(b_high - 1)),
        Binary::SignedDivide if b.span == 0 && b.signed().0 > 0 => {
            let ((low, high), divisor) = (a.signed(), b.signed().0);
            Range::between(low / divisor, high / divisor, a.size)
        }
        Binary::Equal => test(may_differ, may_equal()),
        Binary::NotEqual => test(may_equal(), may_differ),
        Binary::Less => test(a_high >= b_low, a_low < b_high),
        Binary::Greater => binary(Binary::Less, b, a),
        _ => Range::full(a.size),
    }
}

#[cfg(test)]
mod tests {
    use super::Binary::*;
    use super::*;

    #[test]
    fn a_result_lies_in_the_range_that_its_operands_give() {
        let mut random = fastrand::Rng::with_seed(1);
        let operators = [
            Add,
            Subtract,
            Multiply,
            Divide,
            Remainder,
            And,
            Or,
            Xor,
            ShiftRight,
            Equal,
            NotEqual,
            Less,
            Greater,
            SignedDivide,
        ];
        for size in [Size::Byte, Size::Short].repeat(4000) {
            let mut operand = || {
                let near = [0, size.sign_bit(), random.u16(..)][random.usize(..3)];
                let low = i64::from(near) + random.i64(-9..9);
                let span = random.u16(..=size.mask()).unbounded_shr(random.u32(..18));
                let range = Range::between(low, low + i64::from(span), size);
                let place = [0, range.span, random.u16(..=range.span)][random.usize(..3)];
                (range, range.low.wrapping_add(place) & size.mask())
            };
            let ((a, x), (b, y)) = (operand(), operand());
            for op in operators {
                assert!(binary(op, a, b).contains(op.apply(size, x, y)), "{op:?} {a:?} {b:?}");
            }
        }
    }
}
