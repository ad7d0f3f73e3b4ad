//! The intermediate representation: each act as a control-flow graph, with no types but two sizes.
//!
//! [`lower`] makes it from the tree and its attributes, in the same way at every level.
//! [`optimise`] then rewrites it, one pass after another.

mod act;
mod alias;
mod calls;
mod counter;
mod flow;
mod instruction;
mod loops;
mod lower;
mod parallel;
mod passes;
mod print;
mod program;
mod range;
pub mod raw;
mod verify;

pub use act::{Act, BlockId, BlockName, ENTRY, Edge, Exit, Holder, Linkage, SlotId};
pub use alias::{Access, may_alias};
pub use calls::{CallGraph, Callee};
pub use counter::{Counter, End};
pub use flow::{Dominators, EdgeId, Flow};
pub use instruction::{Binary, Format, Instruction, Literal, Object, Op, Operands};
pub use instruction::{Service, Size, Stream, Value};
pub use loops::{LoopId, Loops, Shape};
pub use lower::{Checked, Lowering, lower};
pub use parallel::map_acts;
pub use passes::{Goal, Pass, optimise, optimise_until};
pub use print::{BlockText, spell_act};
pub use program::{ActId, Assembly, AssemblyId, Data, DataId, DataKind, Image};
pub use program::{MAX_ARGUMENT_BYTES, Program, Statics, Word};
pub use range::{Overlap, Range};
