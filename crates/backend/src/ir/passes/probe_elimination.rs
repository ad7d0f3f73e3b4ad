//! Keeps the probes of a checked program out of the optimiser's way. [`fold`](super::fold) also
//! removes the checks that always pass. A plain program has no probes, so nothing here changes it.

use index_vec::IndexVec;
use ublc_uxn::monitor::ProbeAction;

use super::substitution::Substitution;
use crate::ir::{Act, ActId, CfgAnalyses, Exit, IrOp, Statics, Value};

/// Lowering passes a value through its probe, which keeps expressions as trees at `-O0`. This takes
/// the probe out of the value's path, so that the other passes can see where the value comes from.
///
/// ```text
/// t1 = probe(i)              probe(i)
/// t2 = t1 + &a       =>      t2 = i + &a
/// ```
pub fn detach(act: &mut Act, statics: &Statics) {
    let mut substitution = Substitution::default();
    for value in act.values.indices() {
        if let IrOp::Probe(id) = act[value].op
            && !statics.probes[id].action.marks_its_value()
            && act[value].size.take().is_some()
        {
            substitution.replace(value, act[value].operands[0]);
        }
    }
    substitution.apply(act);
}

/// A call in which nothing can fail is never part of a report, so its arguments are not noted.
pub fn drop_unseen_calls(act: &mut Act, statics: &Statics, may_fail: &IndexVec<ActId, bool>) {
    for block in &mut act.blocks {
        block.body.retain(|&value| match act.values[value].op {
            IrOp::Probe(id) => statics.probes[id].callee.is_none_or(|callee| may_fail[callee]),
            _ => true,
        });
    }
}

pub fn has_probes(act: &Act) -> bool {
    act.instructions().any(|value| matches!(act[value].op, IrOp::Probe(_) | IrOp::Assembly(_)))
}

/// Leaves the notes of a tail call for the act's own caller to unwind. Otherwise the call could not
/// become a jump, and a checked recursion would overflow where the plain one does not.
pub fn open_tail_calls(act: &mut Act, statics: &Statics) {
    for block in act.blocks.indices() {
        let returns = match &act[block].exit {
            Exit::Jump(edge) if act[edge.target].body.is_empty() => &act[edge.target].exit,
            exit => exit,
        };
        let mut latest = act[block].body.iter().rev().map(|&it| act[it].op);
        if let (Exit::Return(_), Some(IrOp::Probe(id))) = (returns, latest.next())
            && matches!(statics.probes[id].action, ProbeAction::Unwind(_))
            && latest.find(|&op| op != IrOp::SecondResult).is_some_and(IrOp::is_call)
        {
            act[block].body.pop();
        }
    }
}

/// Moves a check of a loop-invariant value from the loop's header to its preheader. The header runs
/// whenever the loop is entered, so no check is added to any path. A check passes only other checks
/// and code without effects, so the program prints and writes the same before it stops.
pub fn hoist_checks(act: &mut Act, statics: &Statics, analyses: &CfgAnalyses) {
    let defined_in = act.defining_blocks();
    let is_check = |op| {
        matches!(op, IrOp::Probe(id) if matches!(
            statics.probes[id].action,
            ProbeAction::Below(_) | ProbeAction::NotNull | ProbeAction::NotZero
        ))
    };
    for (id, the_loop) in analyses.loops.all.iter_enumerated() {
        let is_invariant =
            |&it: &Value| act.is_literal(it) || !analyses.loops.contains(id, defined_in[it]);
        let has_no_effect = |op: IrOp| op.is_pure() || matches!(op, IrOp::Load(_)) || is_check(op);
        let start = act[the_loop.header].body.iter().take_while(|&&it| has_no_effect(act[it].op));
        let moved: Vec<Value> = start
            .filter(|&&it| is_check(act[it].op) && act[it].operands.iter().all(is_invariant))
            .copied()
            .collect();
        act[the_loop.header].body.retain(|value| !moved.contains(value));
        act[analyses.dominators.parent[the_loop.header]].body.extend(moved);
    }
}
