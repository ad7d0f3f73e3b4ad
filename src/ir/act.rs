//! An act as a control-flow graph of basic blocks.
//!
//! Values are assigned once. Where paths meet, a block has parameters, and each edge passes
//! arguments for them: the φ-functions of SSA form, written as jumps that look like calls.

use std::ops::{Index, IndexMut};

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{Binary, Instruction, Literal, Object, Op, Operands, Size, Statics, Value};
use crate::source::Span;

index_vec::define_index_type! { pub struct BlockId = u32; }
index_vec::define_index_type! { pub struct SlotId = u32; }

/// Where an act starts. No edge leads here, and its parameters are the act's.
pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);

/// The memory of a local variable.
#[derive(Clone, Debug)]
pub struct Slot {
    pub name: Box<str>,
    pub size: u16,
    /// Whether the program takes its address, so that a pointer may reach it.
    pub escapes: bool,
    /// Whether a raw block names it, so that it must stay in memory.
    pub pinned: bool,
    /// The name in its declaration, if the program [follows variables](super::Program).
    pub declaration: Option<Span>,
}

/// Says that a value is what a variable holds at some time, now that it has no slot. It is there
/// to be shown, and no pass decides anything by it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Holder {
    pub value: Value,
    pub declaration: Span,
    pub name: Box<str>,
    /// Whether the value was not made for this variable, but took the place of one that was.
    pub is_borrowed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub target: BlockId,
    pub arguments: Operands,
}

impl Edge {
    pub fn to(target: BlockId) -> Edge {
        Edge::passing(target, &[])
    }

    pub fn passing(target: BlockId, arguments: &[Value]) -> Edge {
        Edge { target, arguments: Operands::from_slice(arguments) }
    }
}

/// How control leaves a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    Jump(Edge),
    /// The first edge if the value is 1, the second if it is 0.
    Branch(Value, [Edge; 2]),
    /// The edge that a byte selects.
    Table(Value, Vec<Edge>),
    Return(Option<Value>),
    /// The program has set its exit status.
    Stop,
    /// No defined program comes here.
    Unreachable,
}

impl Exit {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Exit::Jump(edge) => std::slice::from_ref(edge),
            Exit::Branch(_, edges) => edges,
            Exit::Table(_, edges) => edges,
            Exit::Return(_) | Exit::Stop | Exit::Unreachable => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Exit::Jump(edge) => std::slice::from_mut(edge),
            Exit::Branch(_, edges) => edges,
            Exit::Table(_, edges) => edges,
            Exit::Return(_) | Exit::Stop | Exit::Unreachable => &mut [],
        }
    }

    /// The value that is tested or returned.
    pub fn operand(&self) -> Option<Value> {
        match *self {
            Exit::Branch(value, _) | Exit::Table(value, _) => Some(value),
            Exit::Return(value) => value,
            Exit::Jump(_) | Exit::Stop | Exit::Unreachable => None,
        }
    }

    /// The operand, and every edge's arguments.
    pub fn values(&self) -> impl Iterator<Item = Value> + '_ {
        let arguments = self.edges().iter().flat_map(|edge| edge.arguments.iter().copied());
        self.operand().into_iter().chain(arguments)
    }

    pub fn map_values(&mut self, mut map: impl FnMut(Value) -> Value) {
        if let Exit::Branch(value, _) | Exit::Table(value, _) | Exit::Return(Some(value)) = self {
            *value = map(*value);
        }
        for argument in self.edges_mut().iter_mut().flat_map(|edge| &mut edge.arguments) {
            *argument = map(*argument);
        }
    }
}

/// Says what a block is for, as in `while-2-body`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockName {
    pub construct: &'static str,
    pub number: u32,
    pub part: &'static str,
}

impl BlockName {
    /// The name of another part of the same construct.
    pub fn part(self, part: &'static str) -> BlockName {
        BlockName { part, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    pub name: BlockName,
    pub parameters: Vec<Value>,
    pub body: Vec<Value>,
    pub exit: Exit,
    /// The source of the exit.
    pub span: Span,
}

/// How an act is entered and left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Ordinary,
    /// Keeps its return address in memory, and nothing on the stacks while it calls.
    Deep,
    /// Started by the machine, and ended by `BRK`.
    Vector,
}

#[derive(Clone, Debug)]
pub struct Act {
    pub name: String,
    pub span: Span,
    pub linkage: Linkage,
    pub slots: IndexVec<SlotId, Slot>,
    /// May hold blocks that nothing reaches.
    pub blocks: IndexVec<BlockId, Block>,
    /// May hold instructions that no block lists.
    pub values: IndexVec<Value, Instruction>,
    pub holders: Vec<Holder>,
    literals: FxHashMap<(Literal, Size), Value>,
}

impl Act {
    pub fn new(name: String, span: Span, linkage: Linkage) -> Act {
        let (slots, blocks, values, holders, literals) = Default::default();
        let mut act = Act { name, span, linkage, slots, blocks, values, holders, literals };
        act.add_block(BlockName { construct: "act", number: 0, part: "start" }, span);
        act
    }

    pub fn add_block(&mut self, name: BlockName, span: Span) -> BlockId {
        let (parameters, body) = Default::default();
        self.blocks.push(Block { name, parameters, body, exit: Exit::Unreachable, span })
    }

    pub fn add_slot(&mut self, name: &str, size: u16) -> SlotId {
        self.slots.push(Slot {
            name: name.into(),
            size,
            escapes: false,
            pinned: false,
            declaration: None,
        })
    }

    pub fn add_parameter(&mut self, block: BlockId, size: Size) -> Value {
        let parameter = self.create(Op::Parameter, &[], Some(size), self[block].span);
        self[block].parameters.push(parameter);
        parameter
    }

    /// The variable after which each value is named. Of several, it is the one that the value was
    /// made for, and else the last one declared before it.
    pub fn namers(&self) -> FxHashMap<Value, &Holder> {
        let mut namers: FxHashMap<Value, &Holder> = FxHashMap::default();
        for holder in &self.holders {
            let namer = namers.entry(holder.value).or_insert(holder);
            let rank = |it: &Holder| (!it.is_borrowed, it.declaration <= self[it.value].span);
            if rank(holder) > rank(namer) || rank(holder) == rank(namer) && rank(holder).1 {
                *namer = holder;
            }
        }
        namers
    }

    /// Makes an instruction that no block lists yet.
    pub fn create(&mut self, op: Op, operands: &[Value], size: Option<Size>, span: Span) -> Value {
        let operands = Operands::from_slice(operands);
        self.values.push(Instruction {
            op,
            operands,
            size,
            span,
            range: None,
            is_speculative: false,
        })
    }

    pub fn create_binary(&mut self, op: Binary, left: Value, right: Value, span: Span) -> Value {
        let size = if op.is_comparison() { Size::Byte } else { self.size(left) };
        self.create(Op::Binary(op), &[left, right], Some(size), span)
    }

    /// Adds an operation to the end of a block.
    pub fn append_binary(
        &mut self,
        block: BlockId,
        op: Binary,
        left: Value,
        right: Value,
    ) -> Value {
        let value = self.create_binary(op, left, right, self[block].span);
        self[block].body.push(value);
        value
    }

    /// Equal literals are one value, so they can be compared by id.
    pub fn literal(&mut self, literal: Literal, size: Size) -> Value {
        if let Some(&value) = self.literals.get(&(literal, size)) {
            return value;
        }
        let value = self.create(Op::Literal(literal), &[], Some(size), self.span);
        self.literals.insert((literal, size), value);
        value
    }

    pub fn number(&mut self, number: u16, size: Size) -> Value {
        self.literal(Literal::Number(number & size.mask()), size)
    }

    pub fn address(&mut self, object: Object) -> Value {
        self.literal(Literal::Address(object, 0), Size::Short)
    }

    pub fn size(&self, value: Value) -> Size {
        self[value].size.expect("an instruction that is used as a value has a result")
    }

    pub fn as_literal(&self, value: Value) -> Option<Literal> {
        match self[value].op {
            Op::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    pub fn is_literal(&self, value: Value) -> bool {
        self.as_literal(value).is_some()
    }

    pub fn as_number(&self, value: Value) -> Option<u16> {
        match self[value].op {
            Op::Literal(Literal::Number(number)) => Some(number),
            _ => None,
        }
    }

    pub fn as_binary(&self, value: Value) -> Option<(Binary, Value, Value)> {
        match (self[value].op, self[value].operands.as_slice()) {
            (Op::Binary(op), &[left, right]) => Some((op, left, right)),
            _ => None,
        }
    }

    /// The parts of `x op number`.
    pub fn as_with_number(&self, value: Value) -> Option<(Binary, Value, u16)> {
        let (op, left, right) = self.as_binary(value)?;
        Some((op, left, self.as_number(right)?))
    }

    /// `x` and `n` such that the value is `x + n`.
    pub fn without_addend(&self, value: Value) -> (Value, u16) {
        match self.as_with_number(value) {
            Some((Binary::Add, base, addend)) => (base, addend),
            _ => (value, 0),
        }
    }

    pub fn object_size(&self, object: Object, statics: &Statics) -> u16 {
        match object {
            Object::Data(data) => statics.data[data].size,
            Object::Slot(slot) => self.slots[slot].size,
            Object::Act(_) => 0,
        }
    }

    /// The call that ends a block, if the act then only returns what the call gave.
    pub fn tail_call(&self, block: BlockId) -> Option<Value> {
        let call = *self[block].body.last()?;
        let result = self[call].size.map(|_| call);
        let is_call = matches!(self[call].op, Op::Call(_) | Op::CallIndirect);
        (is_call && self[block].exit == Exit::Return(result)).then_some(call)
    }

    /// The instructions of every block.
    pub fn instructions(&self) -> impl Iterator<Item = Value> + '_ {
        self.blocks.iter().flat_map(|block| block.body.iter().copied())
    }

    /// Every use of a value in a block: as an operand, in its exit or on its edges.
    pub fn for_each_use(&self, block: BlockId, mut visit: impl FnMut(Value)) {
        let block = &self[block];
        for &value in &block.body {
            self[value].operands.iter().copied().for_each(&mut visit);
        }
        block.exit.values().for_each(visit);
    }

    pub fn use_counts(&self) -> IndexVec<Value, u32> {
        let mut counts = self.value_table(0);
        for block in self.blocks.indices() {
            self.for_each_use(block, |value| counts[value] += 1);
        }
        counts
    }

    /// The block that defines each value. Literals count as defined at the entry.
    pub fn defining_blocks(&self) -> IndexVec<Value, BlockId> {
        let mut blocks = self.value_table(ENTRY);
        for (id, block) in self.blocks.iter_enumerated() {
            for &value in block.parameters.iter().chain(&block.body) {
                blocks[value] = id;
            }
        }
        blocks
    }

    pub fn value_table<T: Clone>(&self, fill: T) -> IndexVec<Value, T> {
        index_vec::index_vec![fill; self.values.len()]
    }

    pub fn block_table<T: Clone>(&self, fill: T) -> IndexVec<BlockId, T> {
        index_vec::index_vec![fill; self.blocks.len()]
    }

    /// Rewrites every use in a block.
    pub fn map_uses_in(&mut self, block: BlockId, mut map: impl FnMut(Value) -> Value) {
        let block = &mut self.blocks[block];
        for &value in &block.body {
            for operand in &mut self.values[value].operands {
                *operand = map(*operand);
            }
        }
        block.exit.map_values(map);
    }

    /// Moves a block's exit, and its body from `at` on, to a new block.
    pub fn split_block(&mut self, block: BlockId, at: usize, name: BlockName) -> BlockId {
        let rest = self.add_block(name, self[block].span);
        self[rest].body = self[block].body.split_off(at);
        self[rest].exit = std::mem::replace(&mut self[block].exit, Exit::Unreachable);
        rest
    }

    /// Keeps these blocks, in this order. No kept block may lead to one that is dropped.
    pub fn keep_blocks(&mut self, order: &[BlockId]) {
        if order.iter().copied().eq(self.blocks.indices()) {
            return;
        }
        let mut renamed = self.block_table(ENTRY);
        order.iter().enumerate().for_each(|(index, &block)| renamed[block] = BlockId::new(index));
        let mut old: IndexVec<BlockId, Option<Block>> = self.blocks.drain(..).map(Some).collect();
        self.blocks.extend(order.iter().filter_map(|&block| old[block].take()));
        for edge in self.blocks.iter_mut().flat_map(|block| block.exit.edges_mut()) {
            edge.target = renamed[edge.target];
        }
    }

    /// The slots that the act still refers to, in order.
    pub fn used_slots(&self, statics: &Statics) -> Vec<SlotId> {
        let mut slots = Vec::new();
        self.for_each_object(statics, |object| {
            if let Object::Slot(slot) = object {
                slots.push(slot);
            }
        });
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// Visits each object whose address the act uses, once for each use.
    pub fn for_each_object(&self, statics: &Statics, mut visit: impl FnMut(Object)) {
        for block in self.blocks.indices() {
            self.for_each_use(block, |value| {
                if let Some(Literal::Address(object, _)) = self.as_literal(value) {
                    visit(object);
                }
            });
        }
        for value in self.instructions() {
            if let Op::Assembly(id) = self[value].op {
                statics.assemblies[id].objects().for_each(&mut visit);
            }
        }
    }
}

impl Index<Value> for Act {
    type Output = Instruction;
    fn index(&self, value: Value) -> &Instruction {
        &self.values[value]
    }
}

impl IndexMut<Value> for Act {
    fn index_mut(&mut self, value: Value) -> &mut Instruction {
        &mut self.values[value]
    }
}

impl Index<BlockId> for Act {
    type Output = Block;
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block]
    }
}

impl IndexMut<BlockId> for Act {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block]
    }
}
