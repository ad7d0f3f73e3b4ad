//! Constant folding and propagation. The same walk also propagates copies, applies the rules of
//! [`algebra`], eliminates common subexpressions ([`value_numbering`]), and removes branches whose
//! outcome is known ([`incoming_edges`], [`ranges`]).
//!
//! ```text
//! t1 = 2 + 3                             t2 = x * 5
//! t2 = x * t1                       =>   goto B1(t2)
//! t3 = x * 5
//! if t2 == t3 goto B1(t3) else B2
//! ```
//!
//! Blocks are visited in reverse postorder, and a branch with a known outcome loses its other edge
//! at once. So one run resolves any number of tests that depend on each other.
//!
//! `ublc show cfg --after fold` shows the result.

mod algebra;
mod comparisons;
mod incoming_edges;
mod probes;
mod ranges;
mod value_numbering;
mod wide;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use ublc_source::Span;

use super::substitution::Substitution;
use crate::ir::{
    Act, AddressedObject, Binary, BlockId, Checks, DataKind, Dominators, ENTRY, Exit, FlowGraph,
    Literal,
};
use crate::ir::{IrOp, Range, Service, Size, Statics, Value};
use ranges::{RangeQuery, ValueRanges};
use value_numbering::{Computed, ExpressionKey, ValueNumber};

struct ConstantFolder<'a> {
    act: &'a mut Act,
    statics: &'a Statics,
    dominators: Dominators,
    /// The block being rebuilt, and the source of the instruction being folded.
    block: BlockId,
    span: Span,
    uses: IndexVec<Value, u32>,
    defined_in: IndexVec<Value, BlockId>,
    /// The latest value for each expression. The keys use the operands' value numbers.
    computed: FxHashMap<ExpressionKey, Computed>,
    value_numbers: IndexVec<Value, ValueNumber>,
    /// The number of calls that have been visited.
    calls: u32,
    /// A test's value throughout the blocks that a given block dominates.
    outcomes: FxHashMap<Value, (BlockId, u16)>,
    ranges: ValueRanges,
    /// The latest block in which each pointer has been checked against `null`.
    not_null: FxHashMap<Value, BlockId>,
    /// A buffer that is reused for the instructions of each block.
    spare_body: Vec<Value>,
    substitution: Substitution,
}

pub fn run(act: &mut Act, statics: &Statics) {
    let flow = FlowGraph::of(act);
    let mut folder = ConstantFolder {
        dominators: Dominators::of(act, &flow),
        block: ENTRY,
        span: act.span,
        uses: act.use_counts(),
        defined_in: act.defining_blocks(),
        computed: FxHashMap::with_capacity_and_hasher(
            act.instructions().count() / 2,
            Default::default(),
        ),
        value_numbers: act.values.indices().map(ValueNumber::itself).collect(),
        calls: 0,
        spare_body: Vec::new(),
        outcomes: FxHashMap::default(),
        ranges: ValueRanges::new(act),
        not_null: FxHashMap::default(),
        substitution: Substitution::default(),
        act,
        statics,
    };
    let mut reached = folder.act.block_table(false);
    for &block in &flow.order {
        folder.block = block;
        reached[block] = block == ENTRY || folder.enter(&flow, &reached);
        if reached[block] {
            folder.fold_body();
            folder.fold_exit();
        }
    }
    folder.bound_loops(&flow, &reached);
    folder.substitution.move_mentions(folder.act);
}

impl ConstantFolder<'_> {
    fn query(&self, block: BlockId) -> RangeQuery<'_> {
        RangeQuery { ranges: &self.ranges, act: self.act, dominators: &self.dominators, block }
    }

    /// The range of a value in the current block.
    fn range(&self, value: Value) -> Range {
        self.query(self.block).of(value)
    }

    /// What a value stands for in this block.
    fn resolve(&mut self, value: Value) -> Value {
        let value = self.substitution.resolve(value);
        match self.outcomes.get(&value) {
            Some(&(from, outcome)) if self.dominators.dominates(from, self.block) => {
                self.act.number(outcome, Size::Byte)
            }
            _ => value,
        }
    }

    fn fold_body(&mut self) {
        let mut body = std::mem::take(&mut self.spare_body);
        body.append(&mut self.act[self.block].body);
        let mut low_half = None;
        for value in body.drain(..) {
            for index in 0..self.act[value].operands.len() {
                self.act[value].operands[index] = self.resolve(self.act[value].operands[index]);
            }
            if let Some(extent) = &mut self.act[value].extent {
                extent.root = self.substitution.resolve(extent.root);
            }
            self.span = self.act[value].span;
            self.calls += u32::from(self.act[value].op.is_call());
            let replacement = match self.act[value].op {
                IrOp::Service(Service::Wide(operation)) => {
                    let halves = self.without_routine(operation, value);
                    low_half = halves.map(|[_, low]| low);
                    halves.map(|[high, _]| high)
                }
                IrOp::SecondResult => low_half.take(),
                _ => self.replacement(value),
            };
            match replacement {
                None if self.is_redundant_check(value) => {}
                None => self.act[self.block].body.push(value),
                Some(other) => {
                    self.substitution.replace(value, other);
                    self.note_new_values();
                    self.uses[other] += self.uses[value];
                }
            }
        }
        self.spare_body = body;
    }

    fn replacement(&mut self, value: Value) -> Option<Value> {
        let (op, operands) = (self.act[value].op, &self.act[value].operands);
        let (&first, &last) = (operands.first()?, operands.last()?);
        match op {
            _ if op.is_pure() => {
                let simpler = self.simplest((op, first, last));
                simpler.map_err(|range| self.note_computed((op, first, last), value, range)).ok()
            }
            IrOp::Load(_) | IrOp::Store(_) => fold_access(self.act, self.statics, value),
            IrOp::CallIndirect => {
                if let Literal::Address(AddressedObject::Act(callee), _) =
                    self.act.as_literal(last)?
                {
                    self.act[value].op = IrOp::Call(callee);
                    self.act[value].operands.pop();
                }
                None
            }
            _ => None,
        }
    }

    /// A value that can stand for an expression, or else the range of its result.
    fn simplest(&mut self, expression @ (op, left, right): ExpressionKey) -> Result<Value, Range> {
        let range = self.query(self.block).of_result(op, left, right);
        if range.span == 0 {
            return Ok(self.act.number(range.low, range.size));
        }
        algebra::simplify(self, op, left, right).or_else(|| self.find(expression)).ok_or(range)
    }

    fn fold_exit(&mut self) {
        let mut exit = std::mem::replace(&mut self.act[self.block].exit, Exit::Unreachable);
        exit.map_values(|value| self.resolve(value));
        if let Exit::Branch(test, edges) = &mut exit {
            if self.act[*test].op == IrOp::Not {
                *test = self.resolve(self.act[*test].operands[0]);
                edges.swap(0, 1);
            }
            if let Some(outcome) = self.act.as_number(*test) {
                exit = Exit::Jump(edges[usize::from(outcome == 0)].clone());
            }
        }
        self.act[self.block].exit = exit;
    }

    fn note_new_values(&mut self) {
        self.uses.resize(self.act.values.len(), 0);
        self.defined_in.resize(self.act.values.len(), self.block);
        let new = (self.value_numbers.len()..self.act.values.len()).map(Value::new);
        self.value_numbers.extend(new.map(ValueNumber::itself));
    }

    fn maximum(&self, value: Value) -> u16 {
        self.range(value).unsigned().1
    }

    /// Whether a value is computed in this block and has one use, so that a rule may rewrite it.
    fn is_temporary(&self, value: Value) -> bool {
        let is_new = value.index() >= self.uses.len();
        is_new || self.uses[value] <= 1 && self.defined_in[value] == self.block
    }

    /// The simplest value for an expression, adding an instruction if it must.
    fn make(&mut self, op: IrOp, operands: &[Value], size: Size) -> Value {
        let expression = (op, operands[0], operands[operands.len() - 1]);
        self.simplest(expression).unwrap_or_else(|range| {
            let value = self.act.append(self.block, op, operands, Some(size), self.span);
            self.note_computed(expression, value, range);
            value
        })
    }

    fn binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        let size = op.result_size(self.act.size(left));
        self.make(IrOp::Binary(op), &[left, right], size)
    }

    /// `left op number`.
    fn with_number(&mut self, op: Binary, left: Value, number: u16) -> Value {
        let is_shift = matches!(op, Binary::ShiftLeft | Binary::ShiftRight);
        let right =
            self.act.number(number, if is_shift { Size::Byte } else { self.act.size(left) });
        self.binary(op, left, right)
    }

    fn unary(&mut self, op: IrOp, operand: Value) -> Value {
        self.make(op, &[operand], if op == IrOp::Widen { Size::Short } else { Size::Byte })
    }
}

/// Notes which object a literal address is in, and reads a constant's bytes at compile time.
fn fold_access(act: &mut Act, statics: &Statics, value: Value) -> Option<Value> {
    let (address, size) = act.access(value)?;
    // A pointer must stay in its object, so inlining may have shown which object this is.
    if let Some(Literal::Address(object, _)) =
        act[value].extent.and_then(|it| act.as_literal(it.root))
        && let IrOp::Load(within) | IrOp::Store(within) = &mut act[value].op
    {
        *within = Some(object);
    }
    let Literal::Address(object, offset) = act.as_literal(address)? else { return None };
    if act.object_size(object, statics) - offset < size.bytes() {
        return None;
    }
    let (IrOp::Load(within) | IrOp::Store(within)) = &mut act[value].op else { return None };
    *within = Some(object);
    match (act[value].op, object) {
        (IrOp::Load(_), AddressedObject::Data(id))
            if statics.data[id].kind != DataKind::Variable =>
        {
            let literal = statics.data[id].image.read(offset, size)?;
            // Only the pointer in memory has a provenance.
            let is_followed =
                statics.checks == Checks::All && matches!(literal, Literal::Address(..));
            (!is_followed).then(|| act.literal(literal, size))
        }
        _ => None,
    }
}
