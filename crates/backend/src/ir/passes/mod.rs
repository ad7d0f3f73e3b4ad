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
//! This file has the steps that need the whole program, and [`runner`] has those on one act.
//! [`no_return`] runs just before `evaluate`.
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
mod runner;
mod scalar_promotion;
mod signed_division;
mod splice;
mod ssa_construction;
mod substitution;
mod tail_recursion;
mod zero_page;

use std::sync::OnceLock;

use super::{Act, ActId, CallGraph, Checks, Effort, FlowGraph, IrOp, Program, effects};
use evaluation::Evaluator;
use inline::{Inlined, Inliner};
pub use names::OptimisationPass;
use runner::{PassObserver, PassRunner};

/// What to prefer where faster code is larger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Speed,
    Size,
}

/// The most rounds of clean-up. Each round finds less than the one before. This arbitrary bound
/// keeps the time linear, which running to a fixed point would not.
const ROUNDS: usize = 3;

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

fn run(program: &mut Program, goal: Goal, after: PassObserver) {
    program.kept.clear();
    let graph = CallGraph::of(program);
    PassRunner::on_each(program, &graph, goal, after, Effort::Light, |runner| runner.begin());
    constant_arguments::run(program, &graph);
    PassRunner::on_each(program, &graph, goal, after, Effort::Light, |mut runner| {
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
    PassRunner::on_each(program, &remaining, goal, after, Effort::Heavy, |runner| {
        let id = runner.id;
        runner.finish(frequencies[id], graph.is_recursive(id));
    });
    zero_page::choose(program, &remaining, &frequencies, goal);
    PassRunner::on_each(program, &remaining, goal, after, Effort::Light, |mut runner| {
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
        changed = load_store_elimination::run(act, &FlowGraph::of(act), None, statics);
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
