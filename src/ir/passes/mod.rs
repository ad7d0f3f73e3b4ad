//! The optimisation passes, one a file, and the order in which they run.

mod algebra;
mod comparisons;
mod copies;
mod dead_code;
mod fold;
mod hoist;
mod inline;
mod jump_tables;
mod memory;
mod names;
mod promote;
mod ranges;
mod straighten;
mod substitution;
mod tail_recursion;
mod thread;

use super::verify::verify;
use super::{Act, ActId, CallGraph, Program, Statics};
use inline::{Candidate, Inliner};
pub use names::Pass;

/// What to prefer where faster code is larger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Speed,
    Size,
}

/// Each round of clean-up finds less than the last, and a fixed number keeps the time linear.
const ROUNDS: usize = 3;

pub fn optimise(program: &mut Program, goal: Goal) {
    run(program, goal, |_, _, _| {});
}

/// Leaves each act as it was just after `last` first had its turn at it.
pub fn optimise_until(program: &mut Program, goal: Goal, last: Pass) {
    let mut copies = program.acts.iter().map(|_| None).collect::<Vec<_>>();
    run(program, goal, |pass, id, act| {
        if pass == last {
            copies[id.index()].get_or_insert_with(|| act.clone());
        }
    });
    for (act, copy) in program.acts.iter_mut().zip(copies) {
        if let Some(copy) = copy {
            *act = copy;
        }
    }
}

/// `after` is called whenever a pass has had its turn at an act.
fn run(program: &mut Program, goal: Goal, mut after: impl FnMut(Pass, ActId, &Act)) {
    program.kept.clear();
    for id in CallGraph::of(program).bottom_up() {
        let (act, statics) = (&mut program.acts[id], &program.statics);
        copies::run(act, goal);
        after(Pass::Copies, id, act);
        promote::run(act);
        verify(act, "promote");
        after(Pass::Promote, id, act);
        clean_up(act, statics, goal, |pass, act| after(pass, id, act));
        let changed = tail_recursion::run(act, id, statics);
        after(Pass::TailRecursion, id, act);
        if changed {
            verify(act, "tail_recursion");
            clean_up(act, statics, goal, |pass, act| after(pass, id, act));
        }
    }

    let graph = CallGraph::of(program);
    let mut inliner = Inliner {
        graph: &graph,
        frequencies: &graph.frequencies(program),
        candidates: program.acts.iter().map(|_| None).collect(),
        goal,
    };
    for id in graph.bottom_up() {
        let changed = inliner.run(program, id);
        let (act, statics) = (&mut program.acts[id], &program.statics);
        after(Pass::Inline, id, act);
        if changed {
            verify(act, "inline");
            clean_up(act, statics, goal, |pass, act| after(pass, id, act));
        }
        inliner.candidates[id] = Candidate::of(act, statics);
    }

    for id in CallGraph::of(program).bottom_up() {
        let (act, statics) = (&mut program.acts[id], &program.statics);
        if goal == Goal::Speed
            && let Some(shape) = hoist::add_preheaders(act)
        {
            hoist::run(act, statics, &shape);
            verify(act, "hoist");
            after(Pass::Hoist, id, act);
            dead_code::run(act);
            clean_up(act, statics, goal, |pass, act| after(pass, id, act));
        } else {
            after(Pass::Hoist, id, act);
        }
        jump_tables::run(act, goal);
        after(Pass::JumpTables, id, act);
        dead_code::run(act);
        straighten::run(act);
        verify(act, "jump_tables");
    }
}

/// The passes that each leave work for the others.
fn clean_up(act: &mut Act, statics: &Statics, goal: Goal, mut after: impl FnMut(Pass, &Act)) {
    straighten::run(act);
    after(Pass::Straighten, act);
    for _ in 0..ROUNDS {
        let mut changed = fold::run(act, statics);
        after(Pass::Fold, act);
        dead_code::run(act);
        verify(act, "fold");
        after(Pass::DeadCode, act);
        changed |= straighten::run(act);
        verify(act, "straighten");
        changed |= memory::run(act, statics);
        after(Pass::Memory, act);
        // Folding addresses can free a slot that inlining brought a pointer to.
        changed |= promote::run(act);
        changed |= thread::run(act, goal);
        verify(act, "thread");
        after(Pass::Thread, act);
        if !changed {
            return;
        }
    }
    fold::run(act, statics);
    dead_code::run(act);
    straighten::run(act);
}
