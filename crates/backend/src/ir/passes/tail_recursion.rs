//! Tail recursion elimination: if an act calls itself and returns the result at once, the call
//! becomes a jump to the act's start.
//!
//! ```text
//! gcd(a, b):                         gcd(t2, t3): goto B1(t2, t3)
//!     ...                            B1(a, b):
//!     t1 = call gcd(b, a % b)   =>       ...
//!     return t1                          goto B1(b, a % b)
//! ```
//!
//! `ublc show cfg --after tail_recursion` shows the result.

use super::splice::matches_signature;
use crate::ir::{Act, ActId, BlockId, BlockName, ENTRY, Exit, FlowEdge, IrOp, Statics};

/// Returns whether anything changed.
pub fn run(act: &mut Act, id: ActId, statics: &Statics) -> bool {
    // After a cast, even a call of the same act can have other sizes.
    let calls_itself = |act: &Act, block: BlockId| {
        act.tail_call(block).is_some_and(|call| {
            act[call].op == IrOp::Call(id)
                && matches_signature(act, block, act[block].body.len() - 1, act)
        })
    };
    // An act with locals in memory is skipped. A loop would reuse them, while an argument may still
    // point to those of the previous call.
    if !act.blocks.indices().any(|block| calls_itself(act, block))
        || !act.used_slots(statics).is_empty()
    {
        return false;
    }
    let start = act.split_block(ENTRY, 0, BlockName::new("act", "again"));
    act[start].parameters = std::mem::take(&mut act[ENTRY].parameters);
    for index in 0..act[start].parameters.len() {
        act.add_parameter(ENTRY, act.size(act[start].parameters[index]));
    }
    act[ENTRY].exit = Exit::Jump(FlowEdge::passing(start, &act[ENTRY].parameters));
    for block in act.blocks.indices() {
        if calls_itself(act, block)
            && let Some(call) = act[block].body.pop()
        {
            act[block].exit = Exit::Jump(FlowEdge::passing(start, &act[call].operands));
        }
    }
    true
}
