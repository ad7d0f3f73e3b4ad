//! An act as a control-flow graph of basic blocks, with the walks and edits that passes share.

use std::ops::{Index, IndexMut};

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use ublc_source::Span;

use super::{AddressedObject, IrOp, Operands, Size, Statics, Value};
use super::{
    Block, BlockId, BlockName, ENTRY, EdgeId, Exit, FlowEdge, Instruction, Literal, VariableBinding,
};

index_vec::define_index_type! { pub struct SlotId = u32; }

/// The memory of a local variable.
#[derive(Clone, Debug)]
pub struct LocalSlot {
    pub name: Box<str>,
    pub size: u16,
    /// Whether the program takes its address, so that a pointer may reach it.
    pub escapes: bool,
    /// Whether a raw block names it, so that it must stay in memory.
    pub pinned: bool,
    /// Whether SSA construction found it live on too many edges, and so leaves it in memory.
    pub is_spilled: bool,
    /// The name in its declaration, if the program [follows variables](super::Program).
    pub declaration: Option<Span>,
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
    pub slots: IndexVec<SlotId, LocalSlot>,
    /// May hold blocks that nothing reaches.
    pub blocks: IndexVec<BlockId, Block>,
    /// May hold instructions that no block lists.
    pub values: IndexVec<Value, Instruction>,
    pub bindings: Vec<VariableBinding>,
    pub(super) literals: FxHashMap<(Literal, Size), Value>,
}

impl Act {
    pub fn new(name: String, span: Span, linkage: Linkage) -> Act {
        let (slots, blocks, values, bindings, literals) = Default::default();
        let mut act = Act { name, span, linkage, slots, blocks, values, bindings, literals };
        act.add_block(BlockName::new("act", "start"), span);
        act
    }

    pub fn add_block(&mut self, name: BlockName, span: Span) -> BlockId {
        let (parameters, body) = Default::default();
        self.blocks.push(Block { name, parameters, body, exit: Exit::Unreachable, span })
    }

    pub fn add_slot(&mut self, name: &str, size: u16) -> SlotId {
        self.slots.push(LocalSlot {
            name: name.into(),
            size,
            escapes: false,
            pinned: false,
            is_spilled: false,
            declaration: None,
        })
    }

    pub fn add_parameter(&mut self, block: BlockId, size: Size) -> Value {
        let parameter = self.create(IrOp::Parameter, &[], Some(size), self[block].span);
        self[block].parameters.push(parameter);
        parameter
    }

    pub fn edge(&self, (from, index): EdgeId) -> &FlowEdge {
        &self[from].exit.edges()[index]
    }

    pub fn edge_mut(&mut self, (from, index): EdgeId) -> &mut FlowEdge {
        &mut self[from].exit.edges_mut()[index]
    }

    pub fn object_size(&self, object: AddressedObject, statics: &Statics) -> u16 {
        match object {
            AddressedObject::Data(data) => statics.data[data].size,
            AddressedObject::Slot(slot) => self.slots[slot].size,
            AddressedObject::Act(_) => 0,
        }
    }

    /// The call that ends a block, if the act then only returns the call's result.
    pub fn tail_call(&self, block: BlockId) -> Option<Value> {
        let call = *self[block].body.last()?;
        let result = self[call].size.map(|_| call);
        let returns_it =
            matches!(&self[block].exit, Exit::Return(it) if **it == *result.as_slice());
        (self[call].op.is_call() && returns_it).then_some(call)
    }

    /// The values that the instruction at an index of a block gives.
    pub fn results(&self, block: BlockId, at: usize) -> Operands {
        let body = &self[block].body;
        let second = body.get(at + 1).filter(|&&it| self[it].op == IrOp::SecondResult);
        self[body[at]].size.map(|_| body[at]).into_iter().chain(second.copied()).collect()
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

    /// Puts a new, empty block on an edge, and returns it.
    pub fn split_edge(&mut self, edge: EdgeId) -> BlockId {
        let block = self.add_block(self[edge.0].name.part("edge"), self[edge.0].span);
        self[block].exit = Exit::Jump(std::mem::replace(self.edge_mut(edge), FlowEdge::to(block)));
        block
    }

    /// Takes an instruction out of a block, and moves all that follows it to a new block. Its
    /// results become that block's parameters, so their uses stay the same. Also returns its operands.
    pub fn split_at_result(
        &mut self,
        block: BlockId,
        at: usize,
        name: BlockName,
    ) -> (BlockId, Operands) {
        let (value, results) = (self[block].body[at], self.results(block, at));
        let rest = self.split_block(block, at + results.len().max(1), name);
        self[block].body.truncate(at);
        for result in results {
            self[result].op = IrOp::Parameter;
            self[rest].parameters.push(result);
        }
        (rest, std::mem::take(&mut self[value].operands))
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
            if let AddressedObject::Slot(slot) = object {
                slots.push(slot);
            }
        });
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// Visits each object whose address the act uses, once for each use.
    pub fn for_each_object(&self, statics: &Statics, mut visit: impl FnMut(AddressedObject)) {
        for block in self.blocks.indices() {
            self.for_each_use(block, |value| {
                if let Some(Literal::Address(object, _)) = self.as_literal(value) {
                    visit(object);
                }
            });
        }
        for value in self.instructions() {
            match self[value].op {
                IrOp::Assembly(id) => statics.assemblies[id].objects().for_each(&mut visit),
                // An index into the array at address 0 has nothing added to it.
                IrOp::Load(Some(object @ AddressedObject::Data(id)))
                | IrOp::Store(Some(object @ AddressedObject::Data(id)))
                    if statics.data[id].page_address == Some(0) =>
                {
                    visit(object)
                }
                _ => {}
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
