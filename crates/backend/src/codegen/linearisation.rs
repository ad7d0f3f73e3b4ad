//! Linearisation: puts each block's instructions in postfix order, as a list of operations for the
//! stack scheduler.
//!
//! A value with one use is computed just before that use, unless a side effect prevents it. The
//! value is then on top of the stack when it is needed, so an expression tree needs no shuffles.
//!
//! ```text
//! t1 = a * b     =>   c a b * -
//! t2 = c - t1
//! ```

use std::ops::Range;

use index_vec::IndexVec;
use smallvec::SmallVec;
use ublc_source::Span;
use ublc_source::stack::with_enough_stack;

use super::Level;
use super::instruction_selection::{Pattern, select};
use crate::ir::{Access, Act, BlockId, Exit, IrOp, Statics, Value};

/// The index of an operation in the act. It also names the point just after that operation.
pub type ProgramPoint = u32;

#[derive(Clone, Debug)]
pub enum OperationKind {
    /// Marks the start of a block, where its parameters are defined.
    Start,
    Run,
    /// An optional early fetch of a later operation's operand, before the operands that go above it
    /// are computed. The result is the fetched copy.
    Prefetch {
        value: Value,
        user: ProgramPoint,
        /// Whether no other operation reads the value between this one and its user.
        is_only_use: bool,
    },
}

#[derive(Clone, Debug)]
pub struct LinearOperation {
    pub kind: OperationKind,
    pub pattern: Pattern,
    pub result: Option<Value>,
    /// The prefetched copies that may replace operands, each with the operand's index.
    pub prefetched: SmallVec<[(usize, Value); 1]>,
    /// The IR instruction that it implements, if it is not a block's start or exit.
    pub instruction: Option<Value>,
    pub block: BlockId,
    pub span: Span,
}

pub struct LinearCode {
    pub all: Vec<LinearOperation>,
    /// A block's first operation starts it, and its last takes the operand of its exit.
    pub of_block: IndexVec<BlockId, Range<ProgramPoint>>,
}

impl std::ops::Index<ProgramPoint> for LinearCode {
    type Output = LinearOperation;
    fn index(&self, position: ProgramPoint) -> &LinearOperation {
        &self.all[position as usize]
    }
}

/// The most instructions that a value is moved past, if some of them have side effects. Each needs
/// an alias check, so this arbitrary bound keeps the time linear.
const LONGEST_MOVE: usize = 16;

/// How far a tree is searched for its operands. This arbitrary bound keeps the time linear.
const DEEPEST_TREE: usize = 4;

struct Lineariser<'a> {
    act: &'a mut Act,
    statics: &'a Statics,
    level: Level,
    block: BlockId,
    uses: IndexVec<Value, u32>,
    /// For a value, its user's block and the index there of the instruction at the tree's root.
    root: IndexVec<Value, Option<(BlockId, usize)>>,
    is_in_tree: IndexVec<Value, bool>,
    last_use: IndexVec<Value, usize>,
    operations: Vec<LinearOperation>,
}

/// The operations of the blocks, in the order given.
pub fn order(act: &mut Act, blocks: &[BlockId], statics: &Statics, level: Level) -> LinearCode {
    let mut of_block = act.block_table(0..0);
    let mut orderer = Lineariser {
        uses: act.use_counts(),
        root: act.value_table(None),
        is_in_tree: act.value_table(false),
        last_use: act.value_table(0),
        block: blocks[0],
        operations: Vec::with_capacity(3 * act.instructions().count() / 2 + 2 * blocks.len()),
        act,
        statics,
        level,
    };
    for &block in blocks {
        let start = orderer.operations.len() as ProgramPoint;
        orderer.block = block;
        orderer.find_trees();
        orderer.add_block();
        of_block[block] = start..orderer.operations.len() as ProgramPoint;
    }
    LinearCode { all: orderer.operations, of_block }
}

impl Lineariser<'_> {
    fn find_trees(&mut self) {
        let (act, block) = (&*self.act, self.block);
        let body = &act[block].body;
        for &operand in act[block].exit.operands() {
            self.root[operand] = Some((block, body.len()));
        }
        let mut next_effect = body.len();
        for (index, &value) in body.iter().enumerate().rev() {
            let user = self.root[value].filter(|user| user.0 == block && self.uses[value] == 1);
            let root = user.map(|user| user.1).filter(|&root| {
                !act[value].op.has_effect()
                    && (root <= next_effect || self.may_pass(value, &body[index + 1..root]))
            });
            self.is_in_tree[value] = root.is_some();
            for &operand in &act[value].operands {
                self.root[operand] = Some((block, root.unwrap_or(index)));
            }
            // A tree that passed the step of a pointer would keep both its old and its new value.
            let is_step = root.is_none() && act.split_constant_offset(value).1 != 0;
            if act[value].op.has_effect() || is_step && self.level != Level::O0 {
                next_effect = index;
            }
        }
    }

    /// Whether a value can be computed after these instructions, without changing its result or
    /// keeping more values on the stack.
    fn may_pass(&self, value: Value, between: &[Value]) -> bool {
        let act = &*self.act;
        let waiting =
            act[value].operands.iter().filter(|&&operand| !act.is_literal(operand)).count();
        let read = Access::of(act, value);
        let is_harmless = |&other: &Value| match (act[other].op, read, Access::of(act, other)) {
            (IrOp::Store(_), Some(read), Some(write)) => {
                !read.may_overlap(&write, act, self.statics)
            }
            (op, ..) => !op.may_write_anywhere(),
        };
        waiting <= 1
            && (self.level == Level::O0 || !self.finishes_result(value))
            && between.len() <= LONGEST_MOVE
            && between.iter().all(is_harmless)
    }

    /// Whether a value is computed from the result of a call or a port alone. That result is on top
    /// of the stack only until the next side effect.
    fn finishes_result(&self, value: Value) -> bool {
        let act = &*self.act;
        let only_operand = |&value: &Value| {
            let mut operands = act[value].operands.iter().filter(|&&it| !act.is_literal(it));
            let only = operands.next().filter(|&&it| self.uses[it] == 1);
            only.filter(|_| operands.next().is_none()).copied()
        };
        let mut chain = std::iter::successors(Some(value), only_operand).take(LONGEST_MOVE);
        chain.any(|it| act[it].op.has_effect())
    }

    /// Whether a tree has an operand that waits on a stack, among its first few.
    fn reads_stack(&self, value: Value, depth: usize) -> bool {
        match self.is_in_tree.get(value) == Some(&true) {
            true => {
                depth == 0
                    || self.act[value].operands.iter().any(|&it| self.reads_stack(it, depth - 1))
            }
            false => !self.act.is_literal(value),
        }
    }

    fn add_block(&mut self) {
        let (block, span) = (self.block, self.act[self.block].span);
        let first = self.act[block].body.first().map_or(span, |&value| self.act[value].span);
        self.push(OperationKind::Start, Pattern::default(), None, first);
        for index in 0..self.act[block].body.len() {
            let value = self.act[block].body[index];
            if !self.is_in_tree[value] {
                self.add_tree(value);
            }
        }
        self.add_operation(Pattern::fixed(self.act[block].exit.operands(), &[]), None, span);
    }

    fn add_tree(&mut self, value: Value) {
        let is_test = matches!(self.act[self.block].exit, Exit::Branch(test, _) if test == value);
        let mut pattern = select(self.act, value, is_test && self.uses[value] == 1, self.level);
        // The tree that reads the stack goes first, while no other result lies above its operands.
        if let [left, right] = pattern.operands[..]
            && self.level != Level::O0
            && [left, right].iter().all(|&it| self.is_in_tree.get(it) == Some(&true))
            && !self.reads_stack(left, DEEPEST_TREE)
            && self.reads_stack(right, DEEPEST_TREE)
        {
            pattern.mirror();
        }
        let result = self.act[value].size.map(|_| value);
        with_enough_stack(|| self.add_operation(pattern, result, self.act[value].span));
        let last = self.operations.len() - 1;
        self.operations[last].instruction = Some(value);
    }

    fn add_operation(&mut self, pattern: Pattern, result: Option<Value>, span: Span) {
        let is_tree = |this: &Self, operand: Value| this.is_in_tree.get(operand) == Some(&true);
        let last_tree = pattern.operands.iter().rposition(|&operand| is_tree(self, operand));
        let needs_order = pattern.mirrored.is_none() || self.level == Level::O0;
        let mut prefetches = SmallVec::<[(usize, usize); 2]>::new();
        for (index, &operand) in pattern.operands.iter().enumerate() {
            if is_tree(self, operand) {
                self.add_tree(operand);
            } else if needs_order && Some(index) < last_tree {
                let copy =
                    self.act.create(IrOp::Parameter, &[], Some(self.act.size(operand)), span);
                prefetches.push((index, self.operations.len()));
                self.push(OperationKind::Run, Pattern::default(), Some(copy), span);
            }
        }

        let user = self.operations.len();
        self.last_use.resize(self.act.values.len(), 0);
        let mut prefetched = SmallVec::new();
        for (index, prefetch) in prefetches {
            let value = pattern.operands[index];
            let is_repeated =
                pattern.operands.iter().filter(|&&operand| operand == value).count() > 1;
            let is_only_use = self.last_use[value] < prefetch && !is_repeated;
            self.operations[prefetch].kind =
                OperationKind::Prefetch { value, user: user as ProgramPoint, is_only_use };
            prefetched.extend(self.operations[prefetch].result.map(|copy| (index, copy)));
        }
        pattern.operands.iter().for_each(|&operand| self.last_use[operand] = user);
        self.push(OperationKind::Run, pattern, result, span);
        self.operations[user].prefetched = prefetched;
    }

    fn push(&mut self, kind: OperationKind, pattern: Pattern, result: Option<Value>, span: Span) {
        let (prefetched, instruction, block) = (SmallVec::new(), None, self.block);
        self.operations.push(LinearOperation {
            kind,
            pattern,
            result,
            prefetched,
            instruction,
            block,
            span,
        });
    }
}
