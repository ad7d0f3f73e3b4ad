//! Control-flow graph simplification: skips empty blocks, replaces a jump to a return with the
//! return, and merges a block with its only predecessor.
//!
//! ```text
//!     if x goto B1 else B2            if x goto B1 else B2
//! B1: goto B3(1)                  B1: return 1
//! B2: call f()               =>   B2: call f()
//!     goto B3(2)                      return 2
//! B3(t1): return t1
//! ```
//!
//! `ublc show cfg --after straighten` shows the result.

use std::cell::LazyCell;

use index_vec::IndexVec;

use super::substitution::Substitution;
use crate::ir::{Act, Block, BlockId, Exit, FlowEdge, FlowGraph, Size, Value};

/// A block with more parameters than this is not skipped. Matching parameters to arguments takes
/// quadratic time, and this arbitrary bound limits it.
const MOST_PARAMETERS: usize = 64;

/// Returns whether anything changed.
pub fn run(act: &mut Act) -> bool {
    let flow = FlowGraph::of(act);
    let skipped = skip_empty_blocks(act, &flow);
    join_chains(act, &if skipped { FlowGraph::of(act) } else { flow }) || skipped
}

fn skip_empty_blocks(act: &mut Act, flow: &FlowGraph) -> bool {
    // Most blocks have no parameters, and then nothing needs counting.
    let counts = LazyCell::new(|| act.use_counts());
    // A block can be skipped only if nothing after it needs its parameters. That is settled before
    // any exit changes, while the counts still hold.
    let can_skip = |block: &Block| {
        let uses_in_exit =
            |parameter: Value| block.exit.values().filter(|&it| it == parameter).count();
        block.body.is_empty()
            && block.parameters.len() <= MOST_PARAMETERS
            && block.parameters.iter().all(|&it| counts[it] as usize == uses_in_exit(it))
    };
    let is_empty: IndexVec<BlockId, bool> = act.blocks.iter().map(can_skip).collect();
    let mut changed = false;
    // Later blocks go first, so that a chain of empty blocks is skipped in one step.
    for &id in flow.order.iter().rev() {
        let edges = act[id].exit.edges();
        if !edges.iter().any(|edge| is_empty[edge.target])
            && !matches!(edges, [yes, no] if yes.target == no.target)
        {
            continue;
        }
        let mut exit = act[id].exit.clone();
        for edge in exit.edges_mut() {
            if matches!(&act[edge.target].exit, Exit::Jump(next) if next.target != edge.target)
                && is_empty[edge.target]
            {
                *edge = exit_through(act, edge).edges()[0].clone();
            }
        }
        if let Exit::Branch(test, [yes, no]) = &exit
            && let Some(edge) = merged(act, *test, yes, no)
        {
            exit = Exit::Jump(edge);
        }
        if let Exit::Branch(test, edges) = &exit
            && edges.iter().all(|edge| is_empty[edge.target])
            && let Some(returned) = returned_test(act, *test, edges)
        {
            exit = returned;
        }
        if let Exit::Jump(edge) = &exit
            && matches!(act[edge.target].exit, Exit::Return(_) | Exit::Stop)
            && is_empty[edge.target]
        {
            exit = exit_through(act, edge);
        }
        changed |= exit != act[id].exit;
        act[id].exit = exit;
    }
    changed
}

/// The exit of the edge's target, with the edge's arguments for the parameters.
fn exit_through(act: &Act, edge: &FlowEdge) -> Exit {
    let target = &act[edge.target];
    let mut exit = target.exit.clone();
    exit.map_values(|value| {
        let position = target.parameters.iter().position(|&parameter| parameter == value);
        position.map_or(value, |position| edge.arguments[position])
    });
    exit
}

/// One edge for both arms of a branch, if they differ at most in passing the test's own value.
fn merged(act: &Act, test: Value, yes: &FlowEdge, no: &FlowEdge) -> Option<FlowEdge> {
    if yes.target != no.target {
        return None;
    }
    let arguments = yes.arguments.iter().zip(&no.arguments).map(|(&a, &b)| {
        let is_test =
            (act.as_number(a), act.as_number(b)) == (Some(1), Some(0)) && act.size(a) == Size::Byte;
        if a == b { Some(a) } else { is_test.then_some(test) }
    });
    Some(FlowEdge { target: yes.target, arguments: arguments.collect::<Option<_>>()? })
}

/// One return for both arms of a branch, if they only return the test's own value.
fn returned_test(act: &Act, test: Value, edges: &[FlowEdge; 2]) -> Option<Exit> {
    let result = |edge: &FlowEdge| match exit_through(act, edge) {
        Exit::Return(results) if results.len() == 1 && act.size(results[0]) == Size::Byte => {
            act.as_number(results[0])
        }
        _ => None,
    };
    ((result(&edges[0])?, result(&edges[1])?) == (1, 0)).then(|| Exit::Return([test][..].into()))
}

fn join_chains(act: &mut Act, flow: &FlowGraph) -> bool {
    let mut substitution = Substitution::default();
    let mut absorbed = act.block_table(false);
    for &id in &flow.order {
        while let Exit::Jump(edge) = &act[id].exit
            && !flow.is_join(edge.target)
        {
            let next = edge.target;
            for (&parameter, &argument) in act[next].parameters.iter().zip(&edge.arguments) {
                substitution.replace(parameter, argument);
            }
            let body = std::mem::take(&mut act[next].body);
            act[id].body.extend(body);
            act[id].exit = std::mem::replace(&mut act[next].exit, Exit::Unreachable);
            act[id].span = act[next].span;
            absorbed[next] = true;
        }
    }
    let kept: Vec<_> = flow.order.iter().copied().filter(|&block| !absorbed[block]).collect();
    act.keep_blocks(&kept);
    substitution.apply(act);
    kept.len() < flow.order.len()
}
