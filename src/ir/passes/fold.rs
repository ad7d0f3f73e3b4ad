//! Propagates constants and copies, applies the rules of `algebra`, computes equal expressions
//! once, and decides the branches whose test is known.
//!
//! ```text
//! t1 = 2 + 3                             t2 = x * 5
//! t2 = x * t1                       =>   goto B1(t2)
//! t3 = x * 5
//! if t2 == t3 goto B1(t3) else B2
//! ```
//!
//! Blocks are visited in order and a decided branch kills its other edge at once, so one run sees
//! through any number of tests that depend on each other.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ranges::{Bounds, Ranges, View};
use super::substitution::Substitution;
use super::{algebra, memory};
use crate::ir::{Act, Binary, BlockId, Counter, Dominators, ENTRY, Exit, Flow, Literal, Object};
use crate::ir::{Op, Range, Size, Statics, Value};
use crate::source::Span;

/// An operation with its operands; a lone operand stands twice.
type Expression = (Op, Value, Value);

/// Fewer opcodes than this cost less to repeat than a value costs to carry between blocks.
const WORTH_CARRYING: u8 = 4;

#[derive(Clone, Copy)]
struct Computed {
    value: Value,
    /// How many calls were met before it.
    calls: u32,
}

#[derive(Clone, Copy)]
struct Origin {
    /// The first value with the same expression. A cheap step is repeated, and through this a long
    /// chain of such steps is still found to be an earlier one.
    original: Value,
    /// About how many opcodes compute it, with the temporaries that serve only it.
    opcodes: u8,
}

pub struct Folder<'a> {
    pub act: &'a mut Act,
    pub statics: &'a Statics,
    dominators: Dominators,
    /// The block being rebuilt, and the source of the instruction being folded.
    block: BlockId,
    span: Span,
    uses: IndexVec<Value, u32>,
    defined_in: IndexVec<Value, BlockId>,
    /// By the expression on its operands' originals.
    computed: FxHashMap<Expression, Computed>,
    origins: IndexVec<Value, Origin>,
    calls: u32,
    /// A test's value throughout the blocks that a given block dominates.
    outcomes: FxHashMap<Value, (BlockId, u16)>,
    ranges: Ranges,
    /// Room for the instructions of the block being rebuilt.
    spare_body: Vec<Value>,
    substitution: Substitution,
}

pub fn run(act: &mut Act, statics: &Statics) {
    let flow = Flow::of(act);
    let mut folder = Folder {
        dominators: Dominators::of(act, &flow),
        block: ENTRY,
        span: act.span,
        uses: act.use_counts(),
        defined_in: act.defining_blocks(),
        computed: FxHashMap::with_capacity_and_hasher(
            act.instructions().count() / 2,
            Default::default(),
        ),
        origins: act.values.indices().map(|original| Origin { original, opcodes: 0 }).collect(),
        calls: 0,
        spare_body: Vec::new(),
        outcomes: FxHashMap::default(),
        ranges: Ranges::new(act),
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
    // Only now is it known what comes round to the top of each loop. The next run can start there.
    for &block in flow.order.iter().filter(|&&block| reached[block]) {
        if flow.predecessors(block).any(|from| flow.goes_back(from, block)) {
            let edges = arriving(folder.act, &flow, block, |from| reached[from]);
            folder.bound_parameters(block, &edges);
        }
    }
    folder.substitution.move_holders(folder.act);
}

type Arriving = SmallVec<[(BlockId, usize); 4]>;

/// The edges into a block. Folding has decided or turned round some since `flow` numbered them.
fn arriving(act: &Act, flow: &Flow, block: BlockId, counts: impl Fn(BlockId) -> bool) -> Arriving {
    let mut edges = Arriving::new();
    for same_source in flow.incoming[block].chunk_by(|a, b| a.0 == b.0) {
        let from = same_source[0].0;
        for (index, edge) in act[from].exit.edges().iter().enumerate() {
            if edge.target == block && counts(from) {
                edges.push((from, index));
            }
        }
    }
    edges
}

impl Folder<'_> {
    /// Learns what the edges into the block agree on. Returns whether any of them can be taken.
    fn enter(&mut self, flow: &Flow, reached: &IndexVec<BlockId, bool>) -> bool {
        let (block, act) = (self.block, &*self.act);
        let edges = arriving(act, flow, block, |from| reached[from] || flow.goes_back(from, block));
        if edges.iter().all(|&(from, ..)| self.dominators.dominates(block, from)) {
            return false;
        }
        // Threading can leave a loop with a second way in. Once that is cut, the block is reached
        // only from later ones, which are not folded yet, so nothing can be learnt from them.
        if edges.iter().all(|&(from, ..)| flow.goes_back(from, block)) {
            return true;
        }
        if let [(from, index)] = edges[..]
            && let Exit::Branch(test, _) = act[from].exit
        {
            self.outcomes.insert(test, (block, u16::from(index == 0)));
            self.ranges.learn(block, &self.view(from).on_edge(index));
        }
        for (position, &parameter) in act[block].parameters.iter().enumerate() {
            let argument = |&(from, index): &(BlockId, usize)| {
                act[from].exit.edges()[index].arguments[position]
            };
            let passed = edges.iter().map(|edge| self.substitution.resolve(argument(edge)));
            let mut others = passed.filter(|&argument| argument != parameter);
            if let Some(first) = others.next()
                && others.all(|other| other == first)
            {
                self.substitution.replace(parameter, first);
                if let Some(count) = self.uses.get_mut(first) {
                    *count += 1;
                }
            }
        }
        match edges[..] {
            [.., (last, _)] if !flow.goes_back(last, block) => self.bound_parameters(block, &edges),
            [(from, index), (latch, _)] if self.dominators.dominates(block, latch) => {
                self.bound_counter(from, index, latch)
            }
            _ => {}
        }
        for &parameter in &self.act[block].parameters {
            self.act[parameter].range.into_iter().for_each(|it| self.ranges.define(parameter, it));
        }
        true
    }

    fn view(&self, block: BlockId) -> View<'_> {
        View { ranges: &self.ranges, act: self.act, dominators: &self.dominators, block }
    }

    /// Where a value lies, as seen from this block.
    pub fn range(&self, value: Value) -> Range {
        self.view(self.block).of(value)
    }

    fn narrow_down(&mut self, parameter: Value, range: Range) {
        let known = &mut self.act[parameter].range;
        *known = Some(known.map_or(range, |known| known.within(range)));
    }

    /// A parameter lies where one of its arguments does. The edges are from folded blocks.
    fn bound_parameters(&mut self, block: BlockId, edges: &[(BlockId, usize)]) {
        if self.act[block].parameters.is_empty() {
            return;
        }
        let on_edge = |&(from, index): &(BlockId, usize)| self.view(from).on_edge(index);
        let bounds: SmallVec<[Bounds; 2]> = edges.iter().map(on_edge).collect();
        for position in 0..self.act[block].parameters.len() {
            let passed = edges.iter().zip(&bounds).map(|(&(from, index), bounds)| {
                let argument = self.act[from].exit.edges()[index].arguments[position];
                let bound = bounds.iter().find(|bound| bound.0 == argument);
                bound.map_or_else(|| self.view(from).of(argument), |bound| bound.1)
            });
            if let Some(range) = passed.reduce(Range::union) {
                self.narrow_down(self.act[block].parameters[position], range);
            }
        }
    }

    fn bound_counter(&mut self, from: BlockId, index: usize, latch: BlockId) {
        let entry = &self.act[from].exit.edges()[index];
        let Some(counter) = Counter::of(self.act, entry, latch) else { return };
        let (view, bounds) = (self.view(from), self.view(from).on_edge(index));
        let range = counter.range(|value| {
            let value = self.substitution.resolve(value);
            // A literal belongs to no block, whichever was being folded when it was made.
            let is_outside = self.act.is_literal(value)
                || self.defined_in.get(value).is_none_or(|&it| self.dominators.dominates(it, from));
            match bounds.iter().find(|bound| bound.0 == value) {
                _ if !is_outside => Range::full(self.act.size(value)),
                bound => bound.map_or_else(|| view.of(value), |bound| bound.1),
            }
        });
        self.narrow_down(counter.parameter, range);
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
        for value in body.drain(..) {
            for index in 0..self.act[value].operands.len() {
                self.act[value].operands[index] = self.resolve(self.act[value].operands[index]);
            }
            self.span = self.act[value].span;
            self.calls += u32::from(matches!(self.act[value].op, Op::Call(_) | Op::CallIndirect));
            match self.replacement(value) {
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
            Op::Load(_) | Op::Store(_) => memory::fold_access(self.act, self.statics, value),
            Op::CallIndirect => {
                if let Literal::Address(Object::Act(callee), _) = self.act.as_literal(last)? {
                    self.act[value].op = Op::Call(callee);
                    self.act[value].operands.pop();
                }
                None
            }
            _ => None,
        }
    }

    /// A value that can stand for an expression, or else the range of its result.
    fn simplest(&mut self, expression @ (op, left, right): Expression) -> Result<Value, Range> {
        let range = self.view(self.block).of_result(op, left, right);
        if range.span == 0 {
            return Ok(self.act.number(range.low, range.size));
        }
        algebra::simplify(self, op, left, right).or_else(|| self.find(expression)).ok_or(range)
    }

    fn note_computed(&mut self, expression: Expression, value: Value, range: Range) {
        let (op, left, right) = expression;
        let opcodes = |operand: Value| match self.origins.get(operand) {
            _ if self.act.is_literal(operand) => 1,
            Some(origin) if self.is_temporary(operand) => origin.opcodes.min(WORTH_CARRYING),
            _ => 0,
        };
        let opcodes = 1 + opcodes(left) + if let Op::Binary(_) = op { opcodes(right) } else { 0 };
        let key = self.on_originals(expression);
        let earlier = self.computed.insert(key, Computed { value, calls: self.calls });
        let original = earlier.map_or(value, |earlier| self.origins[earlier.value].original);
        self.note_new_values();
        self.origins[value] = Origin { original, opcodes };
        self.ranges.define(value, range);
    }

    fn on_originals(&self, (op, left, right): Expression) -> Expression {
        let original = |value: Value| self.origins.get(value).map_or(value, |it| it.original);
        (op, original(left), original(right))
    }

    /// An earlier instruction that computes the same, if keeping its result is worth it.
    fn find(&self, expression @ (op, _, right): Expression) -> Option<Value> {
        let Computed { value: earlier, calls } =
            *self.computed.get(&self.on_originals(expression))?;
        let home = self.defined_in[earlier];
        let is_cheap = (!matches!(op, Op::Binary(_)) || self.act.is_literal(right))
            && self.origins[earlier].opcodes < WORTH_CARRYING;
        let is_test = self.outcomes.contains_key(&earlier);
        let is_comparison = matches!(op, Op::Binary(op) if op.is_comparison());
        let reaches = match home == self.block {
            // A value that waits for a call may need a frame.
            _ if calls != self.calls && !is_test => false,
            true => true,
            false if is_comparison && is_test => {
                return self
                    .dominators
                    .dominates(self.outcomes[&earlier].0, self.block)
                    .then_some(earlier);
            }
            false => !is_cheap && !is_comparison && self.dominators.dominates(home, self.block),
        };
        reaches.then_some(earlier)
    }

    fn fold_exit(&mut self) {
        let mut exit = std::mem::replace(&mut self.act[self.block].exit, Exit::Unreachable);
        exit.map_values(|value| self.resolve(value));
        if let Exit::Branch(test, edges) = &mut exit {
            if self.act[*test].op == Op::Not {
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
        let new = (self.origins.len()..self.act.values.len()).map(Value::new);
        self.origins.extend(new.map(|original| Origin { original, opcodes: 0 }));
    }

    pub fn maximum(&self, value: Value) -> u16 {
        self.range(value).unsigned().1
    }

    /// Whether a value is computed in this block for one use, so that a rule may take it apart.
    pub fn is_temporary(&self, value: Value) -> bool {
        let is_new = value.index() >= self.uses.len();
        is_new || self.uses[value] <= 1 && self.defined_in[value] == self.block
    }

    /// The simplest value for an expression, adding an instruction if it must.
    fn make(&mut self, op: Op, operands: &[Value], size: Size) -> Value {
        let expression = (op, operands[0], operands[operands.len() - 1]);
        self.simplest(expression).unwrap_or_else(|range| {
            let value = self.act.create(op, operands, Some(size), self.span);
            self.act[self.block].body.push(value);
            self.note_computed(expression, value, range);
            value
        })
    }

    pub fn binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        let size = if op.is_comparison() { Size::Byte } else { self.act.size(left) };
        self.make(Op::Binary(op), &[left, right], size)
    }

    /// `left op number`.
    pub fn with_number(&mut self, op: Binary, left: Value, number: u16) -> Value {
        let is_shift = matches!(op, Binary::ShiftLeft | Binary::ShiftRight);
        let right =
            self.act.number(number, if is_shift { Size::Byte } else { self.act.size(left) });
        self.binary(op, left, right)
    }

    pub fn unary(&mut self, op: Op, operand: Value) -> Value {
        self.make(op, &[operand], if op == Op::Widen { Size::Short } else { Size::Byte })
    }
}
