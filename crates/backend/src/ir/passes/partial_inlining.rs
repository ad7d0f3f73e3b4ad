//! Partial inlining: moves a recursive act's base case to its callers. In a recursion that
//! branches, about half of all calls only reach the base case, and those calls are no longer made.
//! Every call of the act changes as in this example.
//!
//! ```text
//! size(p): if p == 0 goto B1 else B2        size(p): left = *p
//! B1: return 0                                  if left == 0 goto B4(0) else B3
//! B2: left = *p                        =>   B3: t2 = call size(left)
//!     t1 = call size(left)                      goto B4(t2)
//!     ...                                   B4(t1): ...
//! ```
//!
//! `ublc show cfg --after base_cases` shows the result.

use rustc_hash::{FxHashMap, FxHashSet};

use super::splice::{matches_signature, splice};
use crate::ir::{Act, ActId, CallGraph, ENTRY, Exit, FlowEdge, IrOp, Linkage, Program, Value};

/// The most instructions in the test and the base case together. Each call site gets a copy, so
/// this heuristic limit and the next bound the growth of the code.
const LONGEST: usize = 3;
const MOST_CALLS: u32 = 4;

/// Returns the acts that changed.
pub fn run(program: &mut Program, graph: &CallGraph) -> FxHashSet<ActId> {
    let is_known = |id: ActId| !graph.address_taken[id] && graph.call_sites[id] <= MOST_CALLS;
    let recursive = graph.bottom_up().filter(|&id| graph.is_recursive(id) && is_known(id));
    let recursive = recursive.filter(|&id| !is_a_loop(&program.acts[id], id));
    let mut chosen: FxHashMap<ActId, usize> =
        recursive.filter_map(|id| Some((id, onward_edge(&program.acts[id])?))).collect();
    let mut calls = Vec::new();
    for id in graph.bottom_up() {
        let caller = &program.acts[id];
        for (block, contents) in caller.blocks.iter_enumerated() {
            for (index, &call) in contents.body.iter().enumerate() {
                let IrOp::Call(callee) = caller[call].op else { continue };
                if chosen.contains_key(&callee)
                    && matches_signature(caller, block, index, &program.acts[callee])
                {
                    calls.push((id, block, index, callee));
                } else {
                    chosen.remove(&callee);
                }
            }
        }
    }

    let mut guards = FxHashMap::default();
    for (&id, &onward) in &chosen {
        let act = &mut program.acts[id];
        guards.insert(id, guard(act, id, onward));
        act[ENTRY].exit = Exit::Jump(act[ENTRY].exit.edges()[onward].clone());
    }
    let mut changed: FxHashSet<ActId> = chosen.into_keys().collect();
    // The last call goes first, so that splitting its block does not move the other calls.
    for (caller, block, index, callee) in calls.into_iter().rev() {
        if let Some((guard, call)) = guards.get_mut(&callee) {
            let act = &mut program.acts[caller];
            // A stack overflow must be reported at the original call.
            guard[*call].span = act[act[block].body[index]].span;
            splice(act, block, index, guard);
            changed.insert(caller);
        }
    }
    changed
}

/// Whether the act's only recursive call is a tail call. `tail_recursion` handles that case.
fn is_a_loop(act: &Act, id: ActId) -> bool {
    let mut calls = act.instructions().filter(|&value| act[value].op == IrOp::Call(id));
    let is_last = |call| act.blocks.indices().any(|block| act.tail_call(block) == Some(call));
    calls.next().is_some_and(is_last) && calls.next().is_none()
}

/// If the act starts with a short test that may return at once, the test's other edge.
fn onward_edge(act: &Act) -> Option<usize> {
    let Exit::Branch(_, edges) = &act[ENTRY].exit else { return None };
    let is_base_case = |edge: &FlowEdge| {
        let mut uses_slot = false;
        for block in [ENTRY, edge.target] {
            act.for_each_use(block, |value| uses_slot |= act.as_slot_address(value).is_some());
        }
        let work = || act[ENTRY].body.iter().chain(&act[edge.target].body);
        matches!(&act[edge.target].exit, Exit::Return(results) if results.len() < 2)
            && work().count() <= LONGEST
            && work().all(|&value| !act[value].op.has_effect())
            && !uses_slot
    };
    let base_case = edges.iter().position(is_base_case)?;
    (act.linkage == Linkage::Ordinary).then_some(1 - base_case)
}

/// Builds the code that replaces each call: the test, the base case, and a call of the act for all
/// other cases. Also returns that call.
fn guard(act: &Act, id: ActId, onward: usize) -> (Act, Value) {
    let mut guard = act.clone();
    let base_case = act[ENTRY].exit.edges()[1 - onward].target;
    let size = act[base_case].exit.operands().first().map(|&result| act.size(result));
    let calling = guard.add_block(act[ENTRY].name.part("call"), act[ENTRY].span);
    let call = guard.append(calling, IrOp::Call(id), &act[ENTRY].parameters, size, act[ENTRY].span);
    guard[calling].exit = Exit::Return(size.map(|_| call).into_iter().collect());
    guard[ENTRY].exit.edges_mut()[onward] = FlowEdge::to(calling);
    guard.keep_blocks(&[ENTRY, base_case, calling]);
    (guard, call)
}
