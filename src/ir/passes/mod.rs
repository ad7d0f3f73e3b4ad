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
mod promote;
mod ranges;
mod straighten;
mod substitution;
mod tail_recursion;
mod thread;

use super::verify::verify;
use super::{Act, CallGraph, Program, Statics};
use inline::{Candidate, Inliner};

/// What to prefer where faster code is larger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Speed,
    Size,
}

/// Each round of clean-up finds less than the last, and a fixed number keeps the time linear.
const ROUNDS: usize = 3;

pub fn optimise(program: &mut Program, goal: Goal) {
    program.kept.clear();
    for id in CallGraph::of(program).bottom_up() {
        let (act, statics) = (&mut program.acts[id], &program.statics);
        copies::run(act, goal);
        promote::run(act);
        verify(act, "promote");
        clean_up(act, statics, goal);
        if tail_recursion::run(act, id, statics) {
            verify(act, "tail_recursion");
            clean_up(act, statics, goal);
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
        if inliner.run(program, id) {
            verify(&program.acts[id], "inline");
            clean_up(&mut program.acts[id], &program.statics, goal);
        }
        inliner.candidates[id] = Candidate::of(&program.acts[id], &program.statics);
    }

    for id in CallGraph::of(program).bottom_up() {
        let (act, statics) = (&mut program.acts[id], &program.statics);
        if goal == Goal::Speed
            && let Some(shape) = hoist::add_preheaders(act)
        {
            hoist::run(act, statics, &shape);
            verify(act, "hoist");
            dead_code::run(act);
            clean_up(act, statics, goal);
        }
        jump_tables::run(act, goal);
        dead_code::run(act);
        straighten::run(act);
        verify(act, "jump_tables");
    }
}

/// The passes that each leave work for the others.
fn clean_up(act: &mut Act, statics: &Statics, goal: Goal) {
    straighten::run(act);
    for _ in 0..ROUNDS {
        let mut changed = fold::run(act, statics);
        dead_code::run(act);
        verify(act, "fold");
        changed |= straighten::run(act);
        verify(act, "straighten");
        changed |= memory::run(act, statics);
        // Folding addresses can free a slot that inlining brought a pointer to.
        changed |= promote::run(act);
        changed |= thread::run(act, goal);
        verify(act, "thread");
        if !changed {
            return;
        }
    }
    fold::run(act, statics);
    dead_code::run(act);
    straighten::run(act);
}
