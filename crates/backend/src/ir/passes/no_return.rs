//! Finds the acts that only end the program, as one that reports an error does. The code after a
//! call of one is removed. The path to the call is then known to be rare, and needs no values kept
//! for later.
//!
//! ```text
//! fail(text): print(text)          B1: call fail(&message)     =>     B1: call fail(&message)
//!             stop                     goto B2                            unreachable
//! ```

use index_vec::IndexVec;

use super::cfg_simplification;
use crate::ir::{ActId, CallGraph, Exit, FlowGraph, IrOp, Program, Value};

pub fn run(program: &mut Program, graph: &CallGraph) {
    let mut only_stops: IndexVec<ActId, bool> = program.acts.iter().map(|_| false).collect();
    for id in graph.bottom_up() {
        let (act, mut changed) = (&mut program.acts[id], false);
        for block in act.blocks.indices() {
            let stops =
                |&it: &Value| matches!(act[it].op, IrOp::Call(callee) if only_stops[callee]);
            if let Some(at) = act[block].body.iter().position(stops) {
                let end = at + act.results(block, at).len().max(1);
                act[block].body.truncate(end);
                (act[block].exit, changed) = (Exit::Unreachable, true);
            }
        }
        if changed {
            cfg_simplification::run(act);
        }
        // An act with a loop may do the program's main work, so the path to it is not rare.
        let returns = act.blocks.iter().any(|block| matches!(block.exit, Exit::Return(_)));
        only_stops[id] = !returns && {
            let flow = FlowGraph::of(act);
            !flow.order.iter().any(|&block| flow.is_loop_header(block))
        };
    }
}
