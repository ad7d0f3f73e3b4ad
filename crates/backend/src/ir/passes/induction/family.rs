//! Finds an induction variable's family: its SSA versions, and the values that are linear functions
//! of one of them.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::InnerLoop;
use super::sum::InvariantSum;
use crate::ir::{Act, Binary, CounterEnd, IrOp, LoopCounter, Size, Value};

/// How a version of the variable is defined.
#[derive(Clone)]
pub enum Version {
    /// The parameter at this position of its block.
    Parameter(usize),
    /// Another version, plus a loop-invariant amount.
    Step(Value, InvariantSum),
    /// Any other value that the variable is given.
    Fresh,
}

/// `scale * version + base`.
#[derive(Clone)]
pub struct Linear {
    pub version: Value,
    pub scale: u16,
    pub base: InvariantSum,
    /// Its share of the instructions that are run to compute it from the version.
    pub cost: f32,
    /// Its uses, other than to compute the family's versions and linear values.
    pub other_uses: u32,
}

pub struct InductionFamily {
    pub counter: Option<LoopCounter>,
    /// A step comes after the version that it starts from.
    pub versions: IndexMap<Value, Version, FxBuildHasher>,
    /// This includes the versions, each with a scale of 1 and a base of 0.
    pub linear: IndexMap<Value, Linear, FxBuildHasher>,
}

/// The longest chain of additions that is followed back from one version to another. This arbitrary
/// bound limits the depth of the recursion.
const MOST_STEPS: usize = 8;
/// The instructions that widen a byte: the push of a zero, and a swap about half of the time.
const WIDEN_COST: f32 = 1.5;
/// The instructions of an operation with an invariant operand: a push and the opcode.
const BINARY_COST: f32 = 2.0;
/// Doubling needs no literal, so as a heuristic it counts as one instruction.
const DOUBLING_COST: f32 = 1.0;

impl InductionFamily {
    pub fn of(act: &Act, inner_loop: &InnerLoop, variable: Value) -> InductionFamily {
        let counter = inner_loop.counter(act, variable);
        let mut family =
            InductionFamily { counter, versions: IndexMap::default(), linear: IndexMap::default() };
        // A byte's steps wrap at 8 bits, so only a counter whose steps are known can be followed.
        if act.size(variable) == Size::Byte && counter.is_none() {
            return family;
        }
        let mut pending = vec![variable];
        while let Some(value) = pending.pop() {
            family.add_version(act, inner_loop, value, MOST_STEPS, &mut pending);
        }
        for &value in inner_loop.blocks.iter().flat_map(|&block| &act[block].body) {
            if !family.versions.contains_key(&value)
                && let Some((operand, linear)) = family.derive(act, inner_loop, value)
            {
                family.linear[&operand].other_uses -= 1;
                family.linear.insert(value, linear);
            }
        }
        family
    }

    fn add_version(
        &mut self,
        act: &Act,
        inner_loop: &InnerLoop,
        value: Value,
        steps: usize,
        pending: &mut Vec<Value>,
    ) {
        if self.versions.contains_key(&value) || inner_loop.is_invariant(value) {
            return;
        }
        let block = inner_loop.defined_in[value];
        let position = act[block].parameters.iter().position(|&parameter| parameter == value);
        let version = match (position, step(act, inner_loop, value).filter(|_| steps > 0)) {
            // Another of the loop's variables has a family of its own.
            (Some(position), _) if block != inner_loop.header || self.versions.is_empty() => {
                let edges = inner_loop.analyses.flow.incoming[block].iter();
                pending.extend(edges.map(|&edge| act.edge(edge).arguments[position]));
                Version::Parameter(position)
            }
            (_, Some((earlier, amount))) => {
                self.add_version(act, inner_loop, earlier, steps - 1, pending);
                self.linear[&earlier].other_uses -= 1;
                Version::Step(earlier, amount)
            }
            _ => Version::Fresh,
        };
        let (base, other_uses) = (InvariantSum::default(), inner_loop.uses[value]);
        self.linear.insert(value, Linear { version: value, scale: 1, base, cost: 0.0, other_uses });
        self.versions.insert(value, version);
    }

    /// The operand that a value is linear in, and how.
    fn derive(&self, act: &Act, inner_loop: &InnerLoop, value: Value) -> Option<(Value, Linear)> {
        let operands = &act[value].operands;
        let (at, inner) =
            (0..operands.len()).find_map(|at| Some((at, self.linear.get(&operands[at])?)))?;
        let other = || {
            Some(operands[1 - at])
                .filter(|&it| inner_loop.is_invariant(it))
                .map(|it| InvariantSum::of(act, it))
        };
        let (factor, addend, cost) = match act[value].op {
            _ if act[value].size != Some(Size::Short) => return None,
            IrOp::Widen if self.never_wraps(act, operands[0]) => {
                (1, InvariantSum::default(), WIDEN_COST)
            }
            IrOp::Binary(Binary::Add) => other().map(|sum| (1, sum.clone(), sum.cost()))?,
            IrOp::Binary(Binary::Subtract) if at == 0 => (1, other()?.times(u16::MAX), BINARY_COST),
            IrOp::Binary(Binary::Subtract) => (u16::MAX, other()?, BINARY_COST),
            IrOp::Binary(Binary::Multiply) => match act.as_number(operands[1 - at])? {
                2 => (2, InvariantSum::default(), DOUBLING_COST),
                factor => (factor, InvariantSum::default(), BINARY_COST),
            },
            _ => return None,
        };
        let linear = Linear {
            version: inner.version,
            scale: inner.scale.wrapping_mul(factor),
            base: addend.plus(factor, &inner.base),
            cost: cost * inner_loop.frequency(value)
                + inner.cost / inner_loop.uses[operands[at]] as f32,
            other_uses: inner_loop.uses[value],
        };
        Some((operands[at], linear))
    }

    /// Whether a byte is the counter, and stepping it as a short would give the same values.
    fn never_wraps(&self, act: &Act, byte: Value) -> bool {
        let Some(LoopCounter { parameter, start, step, end, .. }) = self.counter else {
            return false;
        };
        byte == parameter
            && match (act.as_number(start), end) {
                (Some(start), CounterEnd::After(iterations)) => (0..=0xff)
                    .contains(&(i32::from(start) + i32::from(iterations - 1) * i32::from(step))),
                (start, _) => start == Some(0) && step == 1,
            }
    }
}

/// The version that a value is a step from, and the amount.
fn step(act: &Act, inner_loop: &InnerLoop, value: Value) -> Option<(Value, InvariantSum)> {
    let (op, a, b) = act.as_binary(value)?;
    let (earlier, amount) = match (op, inner_loop.is_invariant(a), inner_loop.is_invariant(b)) {
        (Binary::Add, false, true) => (a, InvariantSum::of(act, b)),
        (Binary::Add, true, false) => (b, InvariantSum::of(act, a)),
        (Binary::Subtract, false, true) => (a, InvariantSum::of(act, b).times(u16::MAX)),
        _ => return None,
    };
    // A byte is stepped by a number, and as a short it must move in the same direction.
    let number = act.size(value).signed(amount.number) as u16;
    Some((earlier, InvariantSum { number, ..amount }))
}
