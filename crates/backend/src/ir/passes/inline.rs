//! Inlining: replaces a call with the act's body. A call itself is cheap. The main gain is that the
//! other passes see the caller and the callee together.
//!
//! ```text
//! twice(x): return x + x          =>   main(): t1 = n + n
//! main():   t1 = call twice(n)
//! ```
//!
//! An act is inlined if that takes no more bytes: it is tiny, or it is called once. For speed, other
//! calls are ranked by their *merit*, which is the instructions that inlining saves for each byte
//! that it adds. The best are inlined, until the program has grown by a fixed share.
//!
//! `ublc show cfg --after inline` shows the result.

use std::cell::LazyCell;

use index_vec::IndexVec;

use super::Goal;
use super::splice::{matches_signature, splice};
use crate::ir::size::{JUMP_BYTES, estimated_bytes};
use crate::ir::{Act, ActId, BlockId, CallGraph, CfgAnalyses, IrOp, Linkage, Program, Statics};
use crate::ir::{Value, ends_program};

// The limits below are heuristics, in estimated bytes. Larger limits remove more calls, but make the
// ROM larger or the compiler slower.

/// The largest act that is copied to several call sites.
const SMALL: usize = 90;
/// The largest act that is moved into its only caller. This copies no code.
const CALLED_ONCE: usize = 600;
/// Only tiny acts are inlined into a caller of this size, which bounds compile time.
const FULL: usize = 2200;
/// Copies may add this many bytes to any program, and this share of its size.
const FREE_GROWTH: f32 = 200.0;
const GROWTH_SHARE: f32 = 0.08;

/// The most bytes of local slots in an inlined act. After inlining, they no longer share memory
/// with the slots of the caller's other callees.
const MOST_SLOT_BYTES: usize = 32;
/// No call of less merit is inlined. The value inlines an act of 40 bytes in one arm of a `match`
/// in a loop.
const LEAST_MERIT: f32 = 0.1;
/// Each arm of a long `match` has a low estimate, but some arm runs in every iteration. So a call in
/// a loop is taken to run at least this often.
const LEAST_RUNS_IN_LOOP: f32 = 2.0;
/// A large act with a loop is inlined only if its call runs this often. That takes more than one
/// loop around the call.
const VERY_HOT: f32 = 16.0;

/// The facts about a callee that decide whether it is inlined.
#[derive(Clone, Copy)]
struct InlineCandidate {
    bytes: usize,
    has_slots: bool,
    has_loop: bool,
    can_be_copied: bool,
}

impl InlineCandidate {
    /// Returns `None` for an act that must not be inlined.
    fn of(act: &Act, statics: &Statics) -> Option<InlineCandidate> {
        let slots = act.used_slots(statics);
        let slot_bytes: usize = slots.iter().map(|&slot| usize::from(act.slots[slot].size)).sum();
        let is_named_by_raw_code = slots.iter().any(|&slot| act.slots[slot].pinned);
        let can_be_copied = act.instructions().all(|value| match act[value].op {
            IrOp::Assembly(id) => statics.assemblies[id].can_be_copied,
            _ => true,
        });
        // The passes leave the blocks in an order in which only a loop's edges go back.
        let has_loop = (act.blocks.iter_enumerated())
            .any(|(id, block)| block.exit.edges().iter().any(|edge| edge.target <= id));
        let (bytes, has_slots) = (bytes_of(act, statics), !slots.is_empty());
        let candidate = InlineCandidate { bytes, has_slots, has_loop, can_be_copied };
        (slot_bytes <= MOST_SLOT_BYTES && !is_named_by_raw_code).then_some(candidate)
    }
}

fn bytes_of(act: &Act, statics: &Statics) -> usize {
    estimated_bytes(act, act.blocks.indices(), statics)
}

/// A direct call.
#[derive(Clone, Copy)]
struct CallSite {
    block: BlockId,
    index: usize,
    callee: ActId,
    /// Whether it is a pure call in a loop that does not change its arguments.
    is_invariant: bool,
}

/// The bytes that inlining a call adds. The call and the return go, and so does the push of each
/// literal argument, which was counted where the callee uses it.
fn growth(act: &Act, call: Value, callee_bytes: usize) -> usize {
    callee_bytes.saturating_sub(JUMP_BYTES + 1 + act[call].operands.len())
}

/// The instructions that inlining a call saves in one run: the call, the return, and about one
/// shuffle for each argument. A literal argument usually lets an operation be folded too.
fn saving(act: &Act, call: Value) -> f32 {
    let argument = |&it: &Value| if act.is_literal(it) { 2.0 } else { 1.0 };
    2.0 + act[call].operands.iter().map(argument).sum::<f32>()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inlined {
    Nothing,
    /// No call had an argument or a result, so neither side can learn much from the other.
    WithoutValues,
    WithValues,
}

pub struct Inliner<'a> {
    graph: &'a CallGraph,
    frequencies: &'a IndexVec<ActId, f32>,
    candidates: IndexVec<ActId, Option<InlineCandidate>>,
    goal: Goal,
    least_merit: f32,
    /// The bytes that copies may still add.
    allowance: f32,
}

impl<'a> Inliner<'a> {
    pub fn new(
        program: &Program,
        graph: &'a CallGraph,
        frequencies: &'a IndexVec<ActId, f32>,
        goal: Goal,
    ) -> Inliner<'a> {
        let candidates = program.acts.iter().map(|_| None).collect();
        let mut inliner = Inliner {
            graph,
            frequencies,
            candidates,
            goal,
            least_merit: f32::INFINITY,
            allowance: 0.0,
        };
        if goal == Goal::Speed {
            inliner.set_budget(program);
        }
        inliner
    }

    /// Callees are inlined before their callers are looked at, so the calls cannot simply be taken in
    /// order of merit. Instead, this finds the merit at which the budget would run out.
    fn set_budget(&mut self, program: &Program) {
        let mut sizes: IndexVec<ActId, usize> = program.acts.iter().map(|_| 0).collect();
        let (mut offers, mut total) = (Vec::new(), 0);
        for id in self.graph.bottom_up() {
            let act = &program.acts[id];
            let mut size = bytes_of(act, &program.statics);
            total += size;
            for (site, runs) in self.call_sites(program, id) {
                let call = act[site.block].body[site.index];
                let growth = growth(act, call, sizes[site.callee]);
                if self.is_only_use(site.callee) {
                    size += growth;
                } else if sizes[site.callee] <= SMALL && !self.graph.is_recursive(site.callee) {
                    offers.push((runs * saving(act, call) / growth as f32, growth as f32));
                }
            }
            sizes[id] = size;
        }
        offers.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut left = FREE_GROWTH + GROWTH_SHARE * total as f32;
        // The copies of callees that have themselves grown may overrun the plan, but only so far.
        self.allowance = 2.0 * left;
        let refused = offers.into_iter().find(|&(_, growth)| {
            left -= growth;
            left < 0.0
        });
        self.least_merit = refused.map_or(0.0, |it| it.0.next_up()).max(LEAST_MERIT);
    }

    /// Records that an act is finished, so that its callers may inline it.
    pub fn offer(&mut self, program: &Program, id: ActId) {
        self.candidates[id] = InlineCandidate::of(&program.acts[id], &program.statics);
    }

    /// Inlines calls in one act. Its callees must have been offered already.
    pub fn run(&mut self, program: &mut Program, id: ActId) -> Inlined {
        let chosen = self.choose(program, id);
        if chosen.is_empty() {
            return Inlined::Nothing;
        }
        let act = &program.acts[id];
        let mut calls = chosen.iter().map(|site| &act[act[site.block].body[site.index]]);
        let passes_values = calls.any(|call| !call.operands.is_empty() || call.size.is_some());
        let placeholder = Act::new(String::new(), program.acts[id].span, Linkage::Ordinary);
        let mut caller = std::mem::replace(&mut program.acts[id], placeholder);
        // The last call goes first, so that splitting its block does not move the other calls.
        for site in chosen.iter().rev() {
            splice(&mut caller, site.block, site.index, &program.acts[site.callee]);
        }
        program.acts[id] = caller;
        if passes_values { Inlined::WithValues } else { Inlined::WithoutValues }
    }

    fn is_only_use(&self, callee: ActId) -> bool {
        self.graph.call_sites[callee] == 1 && !self.graph.address_taken[callee]
    }

    /// An act's direct calls, each with an estimate of how often it runs.
    fn call_sites(&self, program: &Program, id: ActId) -> Vec<(CallSite, f32)> {
        let act = &program.acts[id];
        let defined_in = LazyCell::new(|| act.defining_blocks());
        let (analyses, mut sites) = (LazyCell::new(|| CfgAnalyses::of(act)), Vec::new());
        for (block, contents) in act.blocks.iter_enumerated() {
            for (index, &call) in contents.body.iter().enumerate() {
                let IrOp::Call(callee) = act[call].op else { continue };
                let guess = self.frequencies[id] * analyses.frequencies.block[block];
                let runs = match analyses.loops.around[block] {
                    // However often the act runs, the program ends only once.
                    _ if ends_program(act, block) => 0.0,
                    Some(_) => guess.max(LEAST_RUNS_IN_LOOP),
                    None => guess,
                };
                let is_invariant = analyses.loops.around[block].is_some_and(|around| {
                    let is_outside = |it: &Value| !analyses.loops.contains(around, defined_in[*it]);
                    let is_fixed = |it: &Value| {
                        is_outside(it)
                            || act[*it].op.is_pure() && act[*it].operands.iter().all(is_outside)
                    };
                    program.statics.effects[callee].is_pure()
                        && act[call].operands.iter().all(is_fixed)
                });
                sites.push((CallSite { block, index, callee, is_invariant }, runs));
            }
        }
        sites
    }

    /// The calls to replace.
    fn choose(&mut self, program: &Program, id: ActId) -> Vec<CallSite> {
        let act = &program.acts[id];
        let (mut total, mut chosen) = (bytes_of(act, &program.statics), Vec::new());
        for (site @ CallSite { block, index, callee, .. }, runs) in self.call_sites(program, id) {
            let Some(candidate) = self.candidates[callee] else { continue };
            let (call, is_only_use) = (act[block].body[index], self.is_only_use(callee));
            // In a recursive caller, the callee's slots would move to the frame, which costs more
            // than the call.
            let is_allowed = !self.graph.is_recursive(callee)
                && (candidate.can_be_copied || is_only_use)
                && !(candidate.has_slots && self.graph.is_recursive(id))
                && matches_signature(act, block, index, &program.acts[callee]);
            let growth = growth(act, call, candidate.bytes);
            let is_worth_it = match candidate.bytes {
                _ if growth == 0 => true,
                // `hoist` can move a call out of a loop, but not an inner loop.
                _ if site.is_invariant && candidate.has_loop && self.goal == Goal::Speed => false,
                bytes if total + bytes > FULL => false,
                bytes if is_only_use => {
                    // A large callee with a loop spends most of its time in that loop, so removing
                    // the call saves little. Also, two small acts compile faster than one large act.
                    let gains_little = self.goal == Goal::Speed
                        && candidate.has_loop
                        && bytes > SMALL
                        && !passes_local_address(act, call)
                        && runs < VERY_HOT;
                    !gains_little && (bytes <= CALLED_ONCE || act.linkage == Linkage::Vector)
                }
                bytes => {
                    bytes <= SMALL
                        && growth as f32 <= self.allowance
                        && runs * saving(act, call) / growth as f32 >= self.least_merit
                }
            };
            if is_allowed && is_worth_it {
                total += growth;
                self.allowance -= if is_only_use { 0.0 } else { growth as f32 };
                chosen.push(site);
            }
        }
        chosen
    }
}

/// Whether a call passes the address of a local variable. If the call is inlined, that variable may
/// no longer need to be in memory.
fn passes_local_address(act: &Act, call: Value) -> bool {
    act[call].operands.iter().any(|&argument| act.as_slot_address(argument).is_some())
}
