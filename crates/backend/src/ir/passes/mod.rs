//! The optimisation passes, and the order in which they run.
//!
//! | Name for `ublc show cfg --after` | Module |
//! | --- | --- |
//! | `copies` | [`copy_expansion`] |
//! | `promote` | [`ssa_construction`] |
//! | `arguments` | [`constant_arguments`] |
//! | `straighten` | [`cfg_simplification`] |
//! | `fold` | [`fold`] |
//! | `dead_code` | [`dead_code`] |
//! | `memory` | [`load_store_elimination`] |
//! | `thread` | [`jump_threading`] |
//! | `intervals` | [`range_checks`] |
//! | `base_cases` | [`partial_inlining`] |
//! | `tail_recursion` | [`tail_recursion`] |
//! | `evaluate` | [`evaluation`] |
//! | `inline` | [`mod@inline`] |
//! | `unroll` | [`loop_unrolling`] |
//! | `divisions` | [`signed_division`] |
//! | `hoist` | [`invariant_code_motion`] |
//! | `scalars` | [`scalar_promotion`] |
//! | `rotate` | [`loop_rotation`], and [`loop_folding`] at `-Os` |
//! | `induction` | [`induction`] |
//! | `rebase` | [`rebasing`] |
//! | `pairs` | [`loop_pairing`], [`loop_widening`] |
//! | `jump_tables` | [`jump_tables`] |
//! | `bytes` | [`byte_moves`] |
//! | `zero_page` | [`zero_page`] |
//!
//! [`names`] describes each pass in one line. [`block_cloning`], [`preheaders`], [`splice`] and
//! [`substitution`] are tools that the passes share. [`probe_elimination`] works only on a checked
//! program.
//!
//! A constant that is called a *heuristic* is an estimate, and has no derivation. The optimiser as
//! a whole was tuned on `benches/programs`, so those programs show the effect of changing one.
//!
//! Each pass opens with an example in the notation of `ublc show cfg`. To be short, the examples
//! nest expressions, and write `x` for a value that would be shown as `x.1`.

mod block_cloning;
mod byte_moves;
mod cfg_simplification;
mod constant_arguments;
mod copy_expansion;
mod dead_code;
mod evaluation;
mod fold;
mod induction;
mod inline;
mod invariant_code_motion;
mod jump_tables;
mod jump_threading;
mod load_store_elimination;
mod loop_folding;
mod loop_pairing;
mod loop_rotation;
mod loop_unrolling;
mod loop_widening;
mod names;
mod no_return;
mod partial_inlining;
mod preheaders;
mod probe_elimination;
mod range_checks;
mod rebasing;
mod scalar_promotion;
mod signed_division;
mod splice;
mod ssa_construction;
mod substitution;
mod tail_recursion;
mod zero_page;

use std::sync::OnceLock;

use super::verify::verify;
use super::{Act, ActId, CallGraph, CfgAnalyses, Checks, FlowGraph, Program, Statics, map_acts};
use super::{IrOp, effects};
use evaluation::Evaluator;
use inline::{Inlined, Inliner};
use loop_pairing::Pairing;
pub use names::OptimisationPass;

/// What to prefer where faster code is larger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Speed,
    Size,
}

/// The most rounds of clean-up. Each round finds less than the one before. This arbitrary bound
/// keeps the time linear, which running to a fixed point would not.
const ROUNDS: usize = 3;
/// How many levels of a loop nest can be unrolled: an inner loop, and then the loop around it. The
/// bound is arbitrary, and each level needs another clean-up.
const UNROLLED_LEVELS: usize = 2;

pub fn optimise(program: &mut Program, goal: Goal) {
    run(program, goal, &|_, _, _| {});
}

/// Leaves each act as it was just after the first run of the pass `last` on it.
pub fn optimise_until(program: &mut Program, goal: Goal, last: OptimisationPass) {
    let copies: Vec<OnceLock<Act>> = program.acts.iter().map(|_| OnceLock::new()).collect();
    run(program, goal, &|pass, id, act| {
        if pass == last {
            copies[id.index()].get_or_init(|| act.clone());
        }
    });
    for (act, copy) in program.acts.iter_mut().zip(copies) {
        if let Some(copy) = copy.into_inner() {
            *act = copy;
        }
    }
}

/// A function that is called after each run of a pass on an act.
type PassObserver<'a> = &'a (dyn Fn(OptimisationPass, ActId, &Act) + Sync);

fn run(program: &mut Program, goal: Goal, after: PassObserver) {
    program.kept.clear();
    let graph = CallGraph::of(program);
    PassRunner::on_each(program, &graph, goal, after, |runner| runner.begin());
    constant_arguments::run(program, &graph);
    PassRunner::on_each(program, &graph, goal, after, |mut runner| {
        runner.finish_pass(OptimisationPass::Arguments, true);
        if graph.is_recursive(runner.id) && runner.statics.checks != Checks::None {
            probe_elimination::open_tail_calls(runner.act, runner.statics);
            cfg_simplification::run(runner.act);
        }
    });

    let mut graph = CallGraph::of(program);
    let moved = if goal == Goal::Speed {
        partial_inlining::run(program, &graph)
    } else {
        Default::default()
    };
    let mut has_changed = !moved.is_empty();
    for id in graph.bottom_up() {
        let mut runner = PassRunner::on(program, id, goal, after);
        runner.finish_pass(OptimisationPass::BaseCases, moved.contains(&id));
        let loops = graph.is_recursive(id) && tail_recursion::run(runner.act, id, runner.statics);
        has_changed |= runner.finish_pass(OptimisationPass::TailRecursion, loops);
    }
    if has_changed {
        graph = CallGraph::of(program);
    }

    no_return::run(program, &graph);
    effects::summarise(program, &graph);
    let mut evaluator = Evaluator::default();
    for id in graph.bottom_up() {
        simplify_calls(program, id, &mut evaluator, goal, after);
    }
    graph = CallGraph::of(program);

    let frequencies = graph.frequencies(program);
    let mut inliner = Inliner::new(program, &graph, &frequencies, goal);
    let mut may_fail = program.acts.iter().map(|_| true).collect();
    for id in graph.bottom_up() {
        if program.statics.checks != Checks::None {
            let act = &mut program.acts[id];
            probe_elimination::drop_unseen_calls(act, &program.statics, &may_fail);
            may_fail[id] = graph.is_recursive(id) || probe_elimination::has_probes(act);
        }
        let inlined = inliner.run(program, id);
        let mut runner = PassRunner::on(program, id, goal, after);
        runner.finish_pass(OptimisationPass::Inline, inlined == Inlined::WithValues);
        if inlined == Inlined::WithoutValues {
            cfg_simplification::run(runner.act);
        }
        if inlined == Inlined::WithValues && evaluator.run(program, id) {
            PassRunner::on(program, id, goal, after).clean_up();
        }
        inliner.offer(program, id);
    }

    // Inlining has turned many pointers into the names of variables, so the summaries get sharper.
    let remaining = CallGraph::of(program);
    effects::summarise(program, &remaining);
    PassRunner::on_each(program, &remaining, goal, after, |runner| {
        let id = runner.id;
        runner.finish(frequencies[id], graph.is_recursive(id));
    });
    zero_page::choose(program, &remaining, &frequencies, goal);
    PassRunner::on_each(program, &remaining, goal, after, |mut runner| {
        if zero_page::run(runner.act, runner.statics) {
            dead_code::run(runner.act, runner.statics);
        }
        runner.finish_pass(OptimisationPass::ZeroPage, false);
    });
}

/// Evaluates the calls that have constant arguments, and shares or drops the calls of pure acts.
/// This comes before inlining, after which two equal calls are much harder to recognise.
fn simplify_calls(
    program: &mut Program,
    id: ActId,
    evaluator: &mut Evaluator,
    goal: Goal,
    after: PassObserver,
) {
    let act = &program.acts[id];
    let mut changed = false;
    if act.instructions().any(|value| matches!(act[value].op, IrOp::Call(_))) {
        let (act, statics) = (&mut program.acts[id], &program.statics);
        changed = load_store_elimination::run(act, &FlowGraph::of(act), statics);
        dead_code::run(act, statics);
    }
    for _ in 0..ROUNDS {
        changed |= evaluator.run(program, id);
        let mut runner = PassRunner::on(program, id, goal, after);
        if !runner.finish_pass(OptimisationPass::Evaluate, std::mem::take(&mut changed)) {
            break;
        }
    }
}

/// Runs the passes on one act.
struct PassRunner<'a> {
    id: ActId,
    act: &'a mut Act,
    statics: &'a Statics,
    goal: Goal,
    after: PassObserver<'a>,
}

impl<'a> PassRunner<'a> {
    fn on(
        program: &'a mut Program,
        id: ActId,
        goal: Goal,
        after: PassObserver<'a>,
    ) -> PassRunner<'a> {
        PassRunner { id, act: &mut program.acts[id], statics: &program.statics, goal, after }
    }

    /// Calls `task` for each act that the `graph` marks as used.
    fn on_each(
        program: &mut Program,
        graph: &CallGraph,
        goal: Goal,
        after: PassObserver,
        task: impl Fn(PassRunner) + Sync,
    ) {
        let statics = &program.statics;
        map_acts(&mut program.acts, &graph.uses_act, |id, act| {
            task(PassRunner { id, act, statics, goal, after })
        });
    }

    /// The passes that take variables out of memory.
    fn begin(mut self) {
        if self.statics.checks != Checks::None {
            probe_elimination::detach(self.act, self.statics);
        }
        copy_expansion::run(self.act, self.goal);
        self.finish_pass(OptimisationPass::Copies, false);
        ssa_construction::run(self.act);
        self.finish_pass(OptimisationPass::Promote, false);
    }

    /// The passes after inlining. `frequency` is that of the act.
    fn finish(mut self, frequency: f32, is_recursive: bool) {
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
        if self.statics.checks != Checks::All && byte_moves::run(self.act) {
            dead_code::run(self.act, self.statics);
        }
        self.finish_pass(OptimisationPass::Bytes, false);
    }

    /// Verifies the act and reports the pass to the observer. Then runs the clean-up passes if
    /// `needs_clean_up`, and returns that flag.
    fn finish_pass(&mut self, pass: OptimisationPass, needs_clean_up: bool) -> bool {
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
            return;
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
        self.rebase();
        // A loop that has been widened may still be unrolled.
        let mut changed = false;
        for pairing in [Pairing::Widen, Pairing::Unroll] {
            let analyses = preheaders::add(self.act);
            if loop_pairing::run(self.act, self.statics, &analyses, frequency, pairing) {
                self.fold();
                changed = true;
            }
        }
        self.finish_pass(OptimisationPass::Pairs, false);
        // These passes have put code before inner loops, which the outer loops may not change.
        if is_nested {
            let analyses = preheaders::add(self.act);
            invariant_code_motion::run(self.act, self.statics, &analyses, is_recursive);
        }
        if cfg_simplification::run(self.act) && changed {
            self.fold();
        }
    }

    /// The passes that make loops shorter.
    fn shrink(&mut self) {
        self.rebase();
        let changed = loop_folding::run(self.act, &CfgAnalyses::of(self.act));
        self.finish_pass(OptimisationPass::Rotate, false);
        if changed {
            self.fold();
        }
    }

    fn rebase(&mut self) {
        // A pointer would have lost its provenance by the time that it is used.
        if self.statics.checks == Checks::All {
            return;
        }
        let changed = rebasing::run(self.act, self.statics, &CfgAnalyses::of(self.act), self.goal);
        self.finish_pass(OptimisationPass::Rebase, false);
        if changed {
            self.fold();
        }
    }

    /// Repeats the passes that create opportunities for each other.
    fn clean_up(&mut self) {
        cfg_simplification::run(self.act);
        self.finish_pass(OptimisationPass::Straighten, false);
        for _ in 0..ROUNDS {
            let mut changed = self.fold();
            let flow = FlowGraph::of(self.act);
            changed |= load_store_elimination::run(self.act, &flow, self.statics);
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
