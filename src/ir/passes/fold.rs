//! Propagates constants and copies, applies the rules of `algebra`, computes equal expressions
//! once, and decides the branches whose test is known.
//!
//! ```text
//! v0 = Add(2, 3)
//! v1 = Multiply(x, v0)                 v1 = Multiply(x, 5)
//! v2 = Multiply(x, 5)             =>   goto b1(v1)
//! if Equal(v1, v2) b1(v2) else b2()
//! ```
//!
//! Blocks are visited in order and a decided branch kills its other edge at once, so one run sees
//! through any number of tests that depend on each other.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::substitution::Substitution;
use super::{algebra, memory};
use crate::ir::{Act, Binary, BlockId, Dominators, ENTRY, Edge, Exit, Flow, Literal, Object};
use crate::ir::{Op, Size, Statics, Value};
use crate::source::Span;

/// An operation with its operands; a lone operand stands twice.
type Expression = (Op, Value, Value);

pub struct Folder<'a> {
    pub act: &'a mut Act,
    pub statics: &'a Statics,
    dominators: Dominators,
    /// The block being rebuilt, and the source of the instruction being folded.
    block: BlockId,
    span: Span,
    uses: IndexVec<Value, u32>,
    defined_in: IndexVec<Value, BlockId>,
    computed: FxHashMap<Expression, Value>,
    /// A test's value throughout the blocks that a given block dominates.
    outcomes: FxHashMap<Value, (BlockId, u16)>,
    substitution: Substitution,
    changed: bool,
}

/// Returns whether anything changed.
pub fn run(act: &mut Act, statics: &Statics) -> bool {
    let flow = Flow::of(act);
    let mut folder = Folder {
        dominators: Dominators::of(act, &flow),
        block: ENTRY,
        span: act.span,
        uses: act.use_counts(),
        defined_in: act.defining_blocks(),
        computed: FxHashMap::default(),
        outcomes: FxHashMap::default(),
        substitution: Substitution::default(),
        changed: false,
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
    folder.substitution.move_holders(folder.act);
    folder.changed
}

impl Folder<'_> {
    /// Learns what the edges into the block agree on. Returns whether any of them can be taken.
    fn enter(&mut self, flow: &Flow, reached: &IndexVec<BlockId, bool>) -> bool {
        let (block, act) = (self.block, &*self.act);
        let mut edges: Vec<(BlockId, usize, &Edge)> = Vec::new();
        // Folding has decided or turned round some branches since `flow` numbered their edges.
        for same_source in flow.incoming[block].chunk_by(|a, b| a.0 == b.0) {
            let from = same_source[0].0;
            if reached[from] || flow.goes_back(from, block) {
                let leaving = act[from].exit.edges().iter().enumerate();
                let arriving = leaving.filter(|(_, edge)| edge.target == block);
                edges.extend(arriving.map(|(index, edge)| (from, index, edge)));
            }
        }
        if edges.iter().all(|&(from, ..)| self.dominators.dominates(block, from)) {
            return false;
        }
        // Threading can leave a loop with a second way in. Once that is cut, the block is reached
        // only from later ones, which are not folded yet, so nothing can be learnt from them.
        if edges.iter().all(|&(from, ..)| flow.goes_back(from, block)) {
            return true;
        }
        if let [(from, index, _)] = edges[..]
            && let Exit::Branch(test, _) = act[from].exit
        {
            self.outcomes.insert(test, (block, u16::from(index == 0)));
        }
        for (position, &parameter) in act[block].parameters.iter().enumerate() {
            let passed =
                edges.iter().map(|(.., edge)| self.substitution.resolve(edge.arguments[position]));
            let mut others = passed.filter(|&argument| argument != parameter);
            if let Some(first) = others.next()
                && others.all(|other| other == first)
            {
                self.substitution.replace(parameter, first);
                self.changed = true;
                if let Some(count) = self.uses.get_mut(first) {
                    *count += 1;
                }
            }
        }
        true
    }

    /// What a value stands for in this block.
    fn resolve(&mut self, value: Value) -> Value {
        let value = self.substitution.resolve(value);
        match self.outcomes.get(&value) {
            Some(&(from, outcome)) if self.dominators.dominates(from, self.block) => {
                self.changed = true;
                self.act.number(outcome, Size::Byte)
            }
            _ => value,
        }
    }

    fn fold_body(&mut self) {
        for value in std::mem::take(&mut self.act[self.block].body) {
            for index in 0..self.act[value].operands.len() {
                self.act[value].operands[index] = self.resolve(self.act[value].operands[index]);
            }
            self.span = self.act[value].span;
            match self.replacement(value) {
                None => self.act[self.block].body.push(value),
                Some(other) => {
                    self.substitution.replace(value, other);
                    self.note_new_values();
                    self.uses[other] += self.uses[value];
                    self.changed = true;
                }
            }
        }
    }

    fn replacement(&mut self, value: Value) -> Option<Value> {
        let (op, operands) = (self.act[value].op, &self.act[value].operands);
        let (&first, &last) = (operands.first()?, operands.last()?);
        match op {
            _ if op.is_pure() => {
                let expression = (op, first, last);
                let found =
                    algebra::simplify(self, op, first, last).or_else(|| self.find(expression));
                if found.is_none() {
                    self.computed.insert(expression, value);
                }
                found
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

    /// An earlier instruction that computes the same, if keeping its result is worth it.
    fn find(&self, expression @ (op, _, right): Expression) -> Option<Value> {
        let earlier = *self.computed.get(&expression)?;
        let home = self.defined_in[earlier];
        // One or two opcodes cost less to repeat than a value costs to carry between blocks.
        let is_cheap = !matches!(op, Op::Binary(_)) || self.act.is_literal(right);
        let is_test = self.outcomes.contains_key(&earlier);
        let is_comparison = matches!(op, Op::Binary(op) if op.is_comparison());
        let reaches = match home == self.block {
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
                self.changed = true;
            }
            if let Some(outcome) = self.act.as_number(*test) {
                exit = Exit::Jump(edges[usize::from(outcome == 0)].clone());
                self.changed = true;
            }
        }
        self.act[self.block].exit = exit;
    }

    fn note_new_values(&mut self) {
        self.uses.resize(self.act.values.len(), 0);
        self.defined_in.resize(self.act.values.len(), self.block);
    }

    /// Whether a value is computed in this block for one use, so that a rule may take it apart.
    pub fn is_temporary(&self, value: Value) -> bool {
        let is_new = value.index() >= self.uses.len();
        is_new || self.uses[value] <= 1 && self.defined_in[value] == self.block
    }

    /// The simplest value for an expression, adding an instruction if it must.
    fn make(&mut self, op: Op, operands: &[Value], size: Size) -> Value {
        let expression @ (_, first, last) = (op, operands[0], operands[operands.len() - 1]);
        algebra::simplify(self, op, first, last).or_else(|| self.find(expression)).unwrap_or_else(
            || {
                let value = self.act.create(op, operands, Some(size), self.span);
                self.act[self.block].body.push(value);
                self.computed.insert(expression, value);
                self.note_new_values();
                value
            },
        )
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
