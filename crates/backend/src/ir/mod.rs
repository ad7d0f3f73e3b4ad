//! The intermediate representation: each act as a control-flow graph, with no types but two sizes.
//!
//! The compiler's `lower` module makes it from the tree and its attributes, in the same way at
//! every level. [`optimise`] then rewrites it, one pass after another.
//!
//! | Files | Hold |
//! | --- | --- |
//! | [`program`], [`act`], [`block`], [`instruction`], [`probes`] | the representation itself |
//! | [`values`] | functions that build and match instructions |
//! | [`flow`], [`loops`], [`frequencies`], [`counter`], [`analyses`], [`size`] | analyses of one act's graph |
//! | [`alias`], [`range`], [`call_graph`], [`effects`], [`ports`] | analyses of memory, of numbers, of calls, of side effects and of devices |
//! | [`mod@print`], [`debug_info`] | a graph as text, with the names of the source |

mod act;
mod alias;
mod analyses;
mod block;
mod call_graph;
mod counter;
mod debug_info;
mod effects;
mod flow;
mod frequencies;
mod instruction;
mod loops;
mod parallel;
mod passes;
pub mod ports;
mod print;
mod probes;
mod program;
mod range;
mod size;
mod values;
mod verify;

pub use act::{Act, Linkage, SlotId};
use alias::may_alias;
pub use alias::{Access, Extent};
pub use analyses::CfgAnalyses;
pub use block::{Block, BlockId, BlockName, ENTRY, EdgeId, Exit, FlowEdge};
pub use call_graph::{CallGraph, Callee};
use counter::{CounterEnd, LoopCounter};
pub use debug_info::VariableBinding;
pub use effects::Effects;
use effects::MemorySet;
pub use flow::{Dominators, FlowGraph};
use frequencies::{Frequencies, ends_program};
pub use instruction::{AddressedObject, Binary, Instruction, IrOp, Literal, Operands, PrintFormat};
pub use instruction::{PrintStream, Service, Size, Value, WideOperation};
pub use loops::{Loop, LoopId, Loops};
pub use parallel::{Effort, map_acts};
pub use passes::{Goal, OptimisationPass, optimise, optimise_until};
pub use print::{BlockText, spell_act};
pub use probes::{Checks, ProbeDefinition, ProbeId};
pub use program::{ActId, AssemblyId, Data, DataId, DataKind, Image, InlineAssembly};
pub use program::{InlineWord, Library, MAX_ARGUMENT_BYTES, Program, Segment, Statics};
pub use range::Range;
use range::RangeOverlap;
pub use size::JUMP_BYTES;
