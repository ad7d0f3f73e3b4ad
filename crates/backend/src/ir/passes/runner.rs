//! The order of the passes that work on one act at a time.

use super::loop_pairing::{self, Pairing};
use super::{Goal, OptimisationPass, ROUNDS, byte_moves, cfg_simplification, copy_expansion};
use super::{dead_code, fold, induction, invariant_code_motion, jump_tables, jump_threading};
use super::{load_store_elimination, loop_folding, loop_rotation, loop_unrolling, preheaders};
use super::{
    probe_elimination, range_checks, rebasing, scalar_promotion, signed_division, ssa_construction,
};
use crate::ir::verify::verify;
use crate::ir::{
    Act, ActId, CallGraph, CfgAnalyses, Checks, Effort, FlowGraph, Program, Statics, map_acts,
};

/// How many levels of a loop nest can be unrolled: an inner loop, and then the loop around it. The
/// bound is arbitrary, and each level needs another clean-up.
const UNROLLED_LEVELS: usize = 2;

/// A function that is called after each run of a pass on an act.
pub type PassObserver<'a> = &'a (dyn Fn(OptimisationPass, ActId, &Act) + Sync);

/// Runs the passes on one act.
pub struct PassRunner<'a> {
    pub id: ActId,
    pub act: &'a mut Act,
    pub statics: &'a Statics,
    goal: Goal,
    after: PassObserver<'a>,
}

impl<'a> PassRunner<'a> {
    pub fn on(
        program: &'a mut Program,
        id: ActId,
        goal: Goal,
        after: PassObserver<'a>,
    ) -> PassRunner<'a> {
        PassRunner { id, act: &mut program.acts[id], statics: &program.statics, goal, after }
    }

    /// Calls `task` for each act that the `graph` marks as used.
    pub fn on_each(
        program: &mut Program,
        graph: &CallGraph,
        goal: Goal,
        after: PassObserver,
        effort: Effort,
        task: impl Fn(PassRunner) + Sync,
    ) {
        let statics = &program.statics;
        map_acts(&mut program.acts, &graph.uses_act, effort, |id, act| {
            task(PassRunner { id, act, statics, goal, after })
        });
    }

    /// The passes that take variables out of memory.
    pub fn begin(mut self) {
        if self.statics.checks != Checks::None {
            probe_elimination::detach(self.act, self.statics);
        }
        copy_expansion::run(self.act, self.goal);
        self.finish_pass(OptimisationPass::Copies, false);
        ssa_construction::run(self.act);
        self.finish_pass(OptimisationPass::Promote, false);
    }

    /// The passes after inlining. `frequency` is that of the act.
    pub fn finish(mut self, frequency: f32, is_recursive: bool) {
        if self.goal == Goal::Speed {
            self.speed_up(frequency, is_recursive);
        } else {
            self.shrink();
        }
        // Report the passes that were skipped too, so that `--after` can stop at them.
        for pass in [
            OptimisationPass::Unroll,
            OptimisationPass::Divisions,
            OptimisationPass::Hoist,
            OptimisationPass::Scalars,
            OptimisationPass::Rotate,
            OptimisationPass::Induction,
            OptimisationPass::Rebase,
            OptimisationPass::Pairs,
        ] {
            (self.after)(pass, self.id, self.act);
        }
        let changed = jump_tables::run(self.act, self.goal);
        self.finish_pass(OptimisationPass::JumpTables, false);
        if changed {
            dead_code::run(self.act, self.statics);
            cfg_simplification::run(self.act);
        }
        if self.statics.checks != Checks::All && byte_moves::run(self.act, self.goal) {
            dead_code::run(self.act, self.statics);
        }
        self.finish_pass(OptimisationPass::Bytes, false);
    }

    /// Verifies the act and reports the pass to the observer. Then runs the clean-up passes if
    /// `needs_clean_up`, and returns that flag.
    pub fn finish_pass(&mut self, pass: OptimisationPass, needs_clean_up: bool) -> bool {
        verify(self.act, pass.name());
        (self.after)(pass, self.id, self.act);
        if needs_clean_up {
            self.clean_up();
        }
        needs_clean_up
    }

    /// The passes that make frequent code faster, at the cost of more bytes.
    fn speed_up(&mut self, frequency: f32, is_recursive: bool) {
        let mut analyses = CfgAnalyses::of(self.act);
        for _ in 0..UNROLLED_LEVELS {
            let changed = loop_unrolling::run(self.act, self.statics, &analyses, frequency);
            if !self.finish_pass(OptimisationPass::Unroll, changed) {
                break;
            }
            analyses = CfgAnalyses::of(self.act);
        }
        let has_loops = !analyses.loops.all.is_empty();
        let is_nested = analyses.loops.all.iter().any(|it| !it.is_innermost);
        let changed = signed_division::run(self.act, &analyses, frequency);
        self.finish_pass(OptimisationPass::Divisions, changed && !has_loops);
        if !has_loops {
            return if changed {
                self.rebase(&CfgAnalyses::of(self.act))
            } else {
                self.rebase(&analyses)
            };
        }
        analyses = preheaders::add(self.act);
        invariant_code_motion::run(self.act, self.statics, &analyses, is_recursive);
        self.finish_pass(OptimisationPass::Hoist, false);
        let changed = scalar_promotion::run(self.act, self.statics, &analyses, is_recursive);
        if self.finish_pass(OptimisationPass::Scalars, changed) {
            // A bound or a pointer may have become invariant, now that its variable is a value.
            analyses = preheaders::add(self.act);
            invariant_code_motion::run(self.act, self.statics, &analyses, is_recursive);
        }
        let changed = loop_rotation::run(self.act, &analyses);
        if self.finish_pass(OptimisationPass::Rotate, changed) {
            analyses = preheaders::add(self.act);
            // The test now comes before the loop, so the loop is sure to make the calls in its body.
            if self.act.instructions().any(|value| self.act[value].op.is_call()) {
                invariant_code_motion::run(self.act, self.statics, &analyses, is_recursive);
            }
        }
        if self.statics.checks != Checks::None {
            probe_elimination::hoist_checks(self.act, self.statics, &analyses);
        }
        // This pass may compute one pointer from another, which would change its provenance.
        if self.statics.checks != Checks::All {
            induction::run(self.act, self.statics, &analyses, is_recursive);
        }
        self.finish_pass(OptimisationPass::Induction, false);
        dead_code::run(self.act, self.statics);
        self.fold();
        self.rebase(&CfgAnalyses::of(self.act));
        // A loop that has been widened may still be unrolled.
        let mut changed = false;
        analyses = preheaders::add(self.act);
        for pairing in [Pairing::Widen, Pairing::Unroll] {
            if loop_pairing::run(self.act, self.statics, &analyses, frequency, pairing) {
                self.fold();
                (analyses, changed) = (preheaders::add(self.act), true);
            }
        }
        self.finish_pass(OptimisationPass::Pairs, false);
        // These passes have put code before inner loops, which the outer loops may not change.
        if is_nested {
            invariant_code_motion::run(self.act, self.statics, &analyses, is_recursive);
        }
        if cfg_simplification::run(self.act) && changed {
            self.fold();
        }
    }

    /// The passes that make loops shorter.
    fn shrink(&mut self) {
        let analyses = preheaders::add(self.act);
        if !analyses.loops.all.is_empty() {
            induction::shorten_counters(self.act, &analyses);
            self.fold();
        }
        self.rebase(&CfgAnalyses::of(self.act));
        let changed = loop_folding::run(self.act, &CfgAnalyses::of(self.act));
        self.finish_pass(OptimisationPass::Rotate, false);
        if changed {
            self.fold();
        }
    }

    /// Also reuses loads, because the uses of a value decide its base.
    fn rebase(&mut self, analyses: &CfgAnalyses) {
        // A pointer would have lost its provenance by the time that it is used.
        if self.statics.checks == Checks::All {
            return;
        }
        let mut changed = self.goal == Goal::Speed
            && analyses.flow.order.len() > 1
            && load_store_elimination::run(
                self.act,
                &analyses.flow,
                Some(&analyses.frequencies),
                self.statics,
            );
        if changed {
            dead_code::run(self.act, self.statics);
        }
        changed |= rebasing::run(self.act, self.statics, analyses, self.goal);
        self.finish_pass(OptimisationPass::Rebase, false);
        if changed {
            self.fold();
        }
    }

    /// Repeats the passes that create opportunities for each other.
    pub fn clean_up(&mut self) {
        cfg_simplification::run(self.act);
        self.finish_pass(OptimisationPass::Straighten, false);
        for _ in 0..ROUNDS {
            let mut changed = self.fold();
            let flow = FlowGraph::of(self.act);
            changed |= load_store_elimination::run(self.act, &flow, None, self.statics);
            self.finish_pass(OptimisationPass::Memory, false);
            // After inlining and folding, a pointer to a slot may be gone, so the slot can leave
            // memory.
            let is_promoted = ssa_construction::run(self.act);
            let flow = if is_promoted { FlowGraph::of(self.act) } else { flow };
            changed |= is_promoted;
            let is_threaded = jump_threading::run(self.act, &flow, self.goal);
            self.finish_pass(OptimisationPass::Thread, false);
            if is_threaded {
                // `flow` is now out of date, so `range_checks` waits for the next round.
                continue;
            }
            changed |= range_checks::run(self.act, &flow);
            self.finish_pass(OptimisationPass::Intervals, false);
            if !changed {
                return;
            }
        }
        self.fold();
    }

    /// Folds, and removes the resulting dead code. Returns whether blocks were merged or skipped,
    /// because only then is another round likely to find more.
    fn fold(&mut self) -> bool {
        fold::run(self.act, self.statics);
        (self.after)(OptimisationPass::Fold, self.id, self.act);
        dead_code::run(self.act, self.statics);
        self.finish_pass(OptimisationPass::DeadCode, false);
        cfg_simplification::run(self.act)
    }
}
