//! Basic blocks, and the edges between them.
//!
//! Values are assigned once. Where paths meet, a block has parameters, and each edge passes
//! arguments for them: the φ-functions of SSA form, written as jumps that look like calls.

use ublc_source::Span;

use super::{Operands, Value};

index_vec::define_index_type! { pub struct BlockId = u32; }

/// Where an act starts. No edge leads here, and its parameters are the act's.
pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);

/// An edge, by the block that it leaves and its index among that block's edges.
pub type EdgeId = (BlockId, usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlowEdge {
    pub target: BlockId,
    pub arguments: Operands,
}

impl FlowEdge {
    pub fn to(target: BlockId) -> FlowEdge {
        FlowEdge::passing(target, &[])
    }

    pub fn passing(target: BlockId, arguments: &[Value]) -> FlowEdge {
        FlowEdge { target, arguments: Operands::from_slice(arguments) }
    }
}

/// How control leaves a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    Jump(FlowEdge),
    /// The first edge if the value is 1, the second if it is 0.
    Branch(Value, [FlowEdge; 2]),
    /// The edge that a byte selects.
    Table(Value, Vec<FlowEdge>),
    /// No value, one, or two shorts.
    Return(Operands),
    /// The program has set its exit status.
    Stop,
    /// Only a program with undefined behaviour can get here.
    Unreachable,
}

impl Exit {
    pub fn edges(&self) -> &[FlowEdge] {
        match self {
            Exit::Jump(edge) => std::slice::from_ref(edge),
            Exit::Branch(_, edges) => edges,
            Exit::Table(_, edges) => edges,
            Exit::Return(_) | Exit::Stop | Exit::Unreachable => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [FlowEdge] {
        match self {
            Exit::Jump(edge) => std::slice::from_mut(edge),
            Exit::Branch(_, edges) => edges,
            Exit::Table(_, edges) => edges,
            Exit::Return(_) | Exit::Stop | Exit::Unreachable => &mut [],
        }
    }

    /// The value that is tested.
    pub fn test(&self) -> Option<Value> {
        if let Exit::Branch(value, _) | Exit::Table(value, _) = *self { Some(value) } else { None }
    }

    /// The values that are tested or returned.
    pub fn operands(&self) -> &[Value] {
        match self {
            Exit::Branch(value, _) | Exit::Table(value, _) => std::slice::from_ref(value),
            Exit::Return(values) => values,
            Exit::Jump(_) | Exit::Stop | Exit::Unreachable => &[],
        }
    }

    /// The operands, and every edge's arguments.
    pub fn values(&self) -> impl Iterator<Item = Value> + '_ {
        let arguments = self.edges().iter().flat_map(|edge| &edge.arguments);
        self.operands().iter().chain(arguments).copied()
    }

    pub fn map_values(&mut self, mut map: impl FnMut(Value) -> Value) {
        match self {
            Exit::Branch(value, _) | Exit::Table(value, _) => *value = map(*value),
            Exit::Return(values) => values.iter_mut().for_each(|value| *value = map(*value)),
            _ => {}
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
    /// A name with no number, for a block that stands for no construct of the source.
    pub const fn new(construct: &'static str, part: &'static str) -> BlockName {
        BlockName { construct, number: 0, part }
    }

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

impl Block {
    /// Whether only a program with undefined behaviour can enter it.
    pub fn is_unreachable(&self) -> bool {
        self.body.is_empty() && self.exit == Exit::Unreachable
    }
}
