//! The rewriting step of strength reduction: adds the variables of a plan. `dead_code` later
//! removes the code that they replace.

use rustc_hash::FxHashMap;

use super::InnerLoop;
use super::exit_values::ExitValue;
use super::family::{InductionFamily, Version};
use super::plan::{Pointer, ReductionPlan};
use super::sum::{InvariantSum, InvariantTerm};
use crate::ir::{Act, Binary, BlockId, CounterEnd, EdgeId, Exit, IrOp, LoopCounter, Size, Value};

struct LoopRewriter<'a, 'b> {
    act: &'a mut Act,
    inner_loop: &'a mut InnerLoop<'b>,
}

pub fn run(
    act: &mut Act,
    inner_loop: &mut InnerLoop,
    family: &InductionFamily,
    plan: &ReductionPlan,
) {
    let mut rewriter = LoopRewriter { act, inner_loop };
    match plan {
        &ReductionPlan::CountToZero { counter, is_needed_after } => {
            rewriter.count_to_zero(counter, is_needed_after)
        }
        ReductionPlan::Pointers { pointers, counts, gives_exit_value } => {
            for (index, pointer) in pointers.iter().enumerate() {
                let moved = rewriter.add_pointer(family, pointer);
                if *gives_exit_value == Some(index) {
                    let base = rewriter.before_loop(&pointer.base);
                    for (old, _) in
                        family.versions.iter().filter(|it| !matches!(it.1, Version::Fresh))
                    {
                        rewriter.replace_after_loop(*old, moved[old], base);
                    }
                }
                if let Some(counter) = family.counter.filter(|_| *counts == Some(index)) {
                    let end = rewriter.end(counter);
                    let end = rewriter.before_loop(&pointer.base.plus(pointer.scale, &end));
                    rewriter.count_with(counter, moved[&counter.next], end);
                }
            }
        }
    }
}

pub fn count_to_zero(act: &mut Act, inner_loop: &mut InnerLoop, counter: LoopCounter) {
    LoopRewriter { act, inner_loop }.count_to_zero(counter, false);
}

impl LoopRewriter<'_, '_> {
    /// Records a new instruction in the tables of definitions and uses.
    fn note(&mut self, value: Value, block: BlockId) -> Value {
        self.inner_loop.defined_in.resize(self.act.values.len(), self.inner_loop.preheader);
        self.inner_loop.uses.resize(self.act.values.len(), 0);
        self.inner_loop.defined_in[value] = block;
        self.act[value].operands.iter().for_each(|&operand| self.inner_loop.uses[operand] += 1);
        value
    }

    /// Adds an instruction to the end of the preheader.
    fn prepare(&mut self, op: IrOp, operands: &[Value], size: Size) -> Value {
        let block = self.inner_loop.preheader;
        let value = self.act.append(block, op, operands, Some(size), self.act[block].span);
        self.note(value, block)
    }

    /// Adds `earlier op right` to the loop, just after the value `place`.
    fn after(&mut self, place: Value, op: Binary, earlier: Value, right: Value) -> Value {
        let block = self.inner_loop.defined_in[place];
        let value = self.act.create_binary(op, earlier, right, self.act[place].span);
        let body = &mut self.act[block].body;
        body.insert(body.iter().position(|&it| it == place).map_or(0, |at| at + 1), value);
        self.note(value, block)
    }

    /// Computes a sum in the preheader, without simplifying it, because `fold` runs afterwards.
    fn before_loop(&mut self, sum: &InvariantSum) -> Value {
        let mut total = self.act.number(sum.number, Size::Short);
        for &(term, factor) in sum.terms.iter().rev() {
            let mut value = match term {
                InvariantTerm::Value(value) => value,
                InvariantTerm::Address(object) => self.act.address(object, 0),
            };
            if self.act.size(value) == Size::Byte {
                value = self.prepare(IrOp::Widen, &[value], Size::Short);
            }
            let (op, factor) = match factor < 0x8000 {
                true => (Binary::Add, factor),
                false => (Binary::Subtract, factor.wrapping_neg()),
            };
            let factor = self.act.number(factor, Size::Short);
            let product =
                self.prepare(IrOp::Binary(Binary::Multiply), &[value, factor], Size::Short);
            total = self.prepare(IrOp::Binary(op), &[total, product], Size::Short);
        }
        total
    }

    /// Has the code after the loop compute an `old` value as `moved - base`.
    fn replace_after_loop(&mut self, old: Value, moved: Value, base: Value) {
        let of_loop = self.inner_loop.id;
        self.inner_loop.exit_values.insert(old, ExitValue { of_loop, moved, base });
    }

    fn pass(&mut self, edge: EdgeId, argument: Value) {
        self.act.edge_mut(edge).arguments.push(argument);
        self.inner_loop.uses.resize(self.act.values.len(), 0);
        self.inner_loop.uses[argument] += 1;
    }

    /// Returns the pointer's version for each of the variable's.
    fn add_pointer(
        &mut self,
        family: &InductionFamily,
        pointer: &Pointer,
    ) -> FxHashMap<Value, Value> {
        let mut moved = FxHashMap::default();
        for (&value, version) in &family.versions {
            let block = self.inner_loop.defined_in[value];
            let new = match version {
                Version::Parameter(_) => {
                    let parameter = self.act.add_parameter(block, Size::Short);
                    self.note(parameter, block)
                }
                Version::Step(earlier, amount) => {
                    let amount = self.before_loop(&amount.times(pointer.scale));
                    self.after(value, Binary::Add, moved[earlier], amount)
                }
                Version::Fresh => {
                    let scale = self.act.number(pointer.scale, Size::Short);
                    let (scaled, base) = (
                        self.after(value, Binary::Multiply, value, scale),
                        self.before_loop(&pointer.base),
                    );
                    self.after(scaled, Binary::Add, scaled, base)
                }
            };
            moved.insert(value, new);
        }
        for (&value, version) in &family.versions {
            let Version::Parameter(position) = *version else { continue };
            for &edge in &self.inner_loop.analyses.flow.incoming[self.inner_loop.defined_in[value]]
            {
                let old = self.act.edge(edge).arguments[position];
                let new = moved.get(&old).copied().unwrap_or_else(|| {
                    self.before_loop(
                        &pointer.base.plus(pointer.scale, &InvariantSum::of(self.act, old)),
                    )
                });
                self.pass(edge, new);
            }
        }
        for &value in &pointer.serves {
            let linear = &family.linear[&value];
            let distance = self.before_loop(&linear.base.minus(&pointer.base));
            self.act[value].op = IrOp::Binary(Binary::Add);
            self.act[value].operands = [moved[&linear.version], distance][..].into();
            self.note(value, self.inner_loop.defined_in[value]);
        }
        moved
    }

    /// The counter after its last step, as a short.
    fn end(&mut self, LoopCounter { start, step, end, .. }: LoopCounter) -> InvariantSum {
        match end {
            CounterEnd::After(iterations) => InvariantSum::of(self.act, start)
                .plus(iterations, &InvariantSum::number(step as u16)),
            // The bound stays whole, so that `fold` can find an address that was computed from it.
            CounterEnd::At(bound) if self.act.size(bound) == Size::Short => {
                InvariantSum::term(InvariantTerm::Value(bound), 0)
            }
            // A byte counts up from 0, so a bound of 0 means 256.
            CounterEnd::At(bound) => {
                let one = self.act.number(1, Size::Byte);
                let last = self.prepare(IrOp::Binary(Binary::Subtract), &[bound, one], Size::Byte);
                InvariantSum::of(self.act, last).plus(1, &InvariantSum::number(1))
            }
        }
    }

    /// Makes the loop continue until `next` equals `end`.
    fn count_with(
        &mut self,
        LoopCounter { latch, back_edge, .. }: LoopCounter,
        next: Value,
        end: Value,
    ) {
        let op = [Binary::NotEqual, Binary::Equal][back_edge];
        let test = self.act.append_binary(latch, op, next, end);
        self.note(test, latch);
        self.inner_loop.uses[test] = 1;
        if let Exit::Branch(old, _) = &mut self.act[latch].exit {
            *old = test;
        }
    }

    fn count_to_zero(&mut self, counter: LoopCounter, is_needed_after: bool) {
        let start = match counter.end {
            CounterEnd::After(iterations) => self.act.number(
                iterations.wrapping_neg(),
                match iterations {
                    _ if is_needed_after => self.act.size(counter.parameter),
                    ..=0x100 => Size::Byte,
                    _ => Size::Short,
                },
            ),
            CounterEnd::At(bound) => {
                let ends =
                    if counter.step > 0 { [counter.start, bound] } else { [bound, counter.start] };
                self.prepare(IrOp::Binary(Binary::Subtract), &ends, self.act.size(bound))
            }
        };
        let size = self.act.size(start);
        let parameter = self.act.add_parameter(self.inner_loop.header, size);
        self.note(parameter, self.inner_loop.header);
        let [zero, one] = [0, 1].map(|number| self.act.number(number, size));
        let next = self.after(counter.next, Binary::Add, parameter, one);
        self.pass((self.inner_loop.preheader, 0), start);
        self.pass((counter.latch, counter.back_edge), next);
        self.count_with(counter, next, zero);
        if is_needed_after {
            let base = self.prepare(IrOp::Binary(Binary::Subtract), &[start, counter.start], size);
            self.replace_after_loop(counter.parameter, parameter, base);
            self.replace_after_loop(counter.next, next, base);
        }
    }
}
