//! Moves a recursive act's base case to its callers. In a recursion that branches, half of all calls
//! only find that there is nothing to do, and those calls are no longer made.
//!
//! ```text
//! sum(v0): if Equal(v0, 0) b1() else b2()       sum(v0): ...
//! b1: return(0)                             =>      if Equal(v1, 0) b4(0) else b3()
//! b2: ...                                       b3: goto b4(Call sum(v1))
//!     v2 = Call sum(v1)                         b4(v2):
//! ```

use super::inline::{matches_signature, splice};
use crate::ir::{
    Act, ActId, BlockId, CallGraph, ENTRY, Edge, Exit, Linkage, Literal, Object, Op, Program,
};

/// The most instructions in the test and the base case together, and the most copies of them.
const LONGEST: usize = 3;
const MOST_CALLS: u32 = 4;

/// Returns the acts that changed.
pub fn run(program: &mut Program, graph: &CallGraph, id: ActId) -> Vec<ActId> {
    let is_known = !graph.address_taken[id] && graph.call_sites[id] <= MOST_CALLS;
    let act = &program.acts[id];
    let Some(onward) = onward_edge(act).filter(|_| is_known && graph.is_recursive(id)) else {
        return Vec::new();
    };
    let mut calls = Vec::new();
    for &caller in &graph.callers[id] {
        for (block, contents) in program.acts[caller].blocks.iter_enumerated() {
            let is_call =
                |&index: &usize| program.acts[caller][contents.body[index]].op == Op::Call(id);
            calls.extend(
                (0..contents.body.len()).filter(is_call).map(|index| (caller, block, index)),
            );
        }
    }
    let fits = |&(caller, block, index): &(ActId, BlockId, usize)| {
        let caller = &program.acts[caller];
        matches_signature(caller, caller[block].body[index], act)
    };
    if !calls.iter().all(fits) {
        return Vec::new();
    }

    let guard = guard(act, id, onward);
    let act = &mut program.acts[id];
    act[ENTRY].exit = Exit::Jump(act[ENTRY].exit.edges()[onward].clone());
    // The last call goes first, so that splitting its block moves no other.
    for &(caller, block, index) in calls.iter().rev() {
        splice(&mut program.acts[caller], block, index, &guard);
    }
    graph.callers[id].iter().copied().chain([id]).collect()
}

/// If the act starts with a short test that may return at once, the test's other edge.
fn onward_edge(act: &Act) -> Option<usize> {
    let Exit::Branch(_, edges) = &act[ENTRY].exit else { return None };
    let is_base_case = |edge: &Edge| {
        let mut uses_slot = false;
        for block in [ENTRY, edge.target] {
            act.for_each_use(block, |value| {
                uses_slot |=
                    matches!(act.as_literal(value), Some(Literal::Address(Object::Slot(_), _)));
            });
        }
        let work = || act[ENTRY].body.iter().chain(&act[edge.target].body);
        matches!(act[edge.target].exit, Exit::Return(_))
            && work().count() <= LONGEST
            && work().all(|&value| !act[value].op.has_effect())
            && !uses_slot
    };
    let base_case = edges.iter().position(is_base_case)?;
    (act.linkage == Linkage::Ordinary).then_some(1 - base_case)
}

/// An act that has the test and the base case, and otherwise calls the act.
fn guard(act: &Act, id: ActId, onward: usize) -> Act {
    let mut guard = act.clone();
    let base_case = act[ENTRY].exit.edges()[1 - onward].target;
    let size = act[base_case].exit.operand().map(|result| act.size(result));
    let calling = guard.add_block(act[ENTRY].name.part("call"), act[ENTRY].span);
    let call = guard.create(Op::Call(id), &act[ENTRY].parameters, size, act[ENTRY].span);
    guard[calling].body.push(call);
    guard[calling].exit = Exit::Return(size.map(|_| call));
    guard[ENTRY].exit.edges_mut()[onward] = Edge::to(calling);
    guard.keep_blocks(&[ENTRY, base_case, calling]);
    guard
}
