//! Inlining: replaces a call with the act's body, if the act is tiny, is called once, or is small
//! and called often. A call itself is cheap. The main gain is that the other passes see the caller
//! and the callee together.
//!
//! ```text
//! twice(x): return x + x          =>   main(): t1 = 21 + 21
//! main():   t1 = call twice(21)
//! ```
//!
//! `ublc show cfg --after inline` shows the result.

use std::cell::LazyCell;

use index_vec::IndexVec;

use super::Goal;
use super::splice::{matches_signature, splice};
use crate::ir::{
    Act, ActId, BlockId, CallGraph, CfgAnalyses, IrOp, Linkage, Program, Statics, Value,
};

// The limits below are heuristics, in units of `weight`. Larger limits remove more calls, but make
// the ROM larger or the compiler slower.

/// An act this small is not much longer than its call, so it is always inlined for speed.
const TINY: usize = 3;
/// The largest act that is copied to several call sites, if they run often.
const SMALL_AND_HOT: usize = 24;
/// The largest act that is moved into its only caller. This copies no code.
const CALLED_ONCE: usize = 160;
/// Only tiny acts are inlined into a caller of this weight, which bounds both growth and compile
/// time.
const FULL: usize = 600;

/// The most bytes of local slots in an inlined act. After inlining, they no longer share memory
/// with the slots of the caller's other callees.
const MOST_SLOT_BYTES: usize = 32;
/// An act of weight `SMALL_AND_HOT` is inlined if its call runs this often, as in one arm of an
/// `if` in a loop. A smaller act needs proportionally fewer runs, down to half as many.
const HOT: f32 = 4.0;
/// A large act with a loop is inlined only if its call runs this often. That takes more than one
/// loop around the call.
const VERY_HOT: f32 = 16.0;

/// The facts about a callee that decide whether it is inlined.
#[derive(Clone, Copy)]
pub struct InlineCandidate {
    weight: usize,
    has_slots: bool,
    has_loop: bool,
    can_be_copied: bool,
}

impl InlineCandidate {
    /// Returns `None` for an act that must not be inlined.
    pub fn of(act: &Act, statics: &Statics) -> Option<InlineCandidate> {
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
        let (weight, has_slots) = (weight(act, statics), !slots.is_empty());
        let candidate = InlineCandidate { weight, has_slots, has_loop, can_be_copied };
        (slot_bytes <= MOST_SLOT_BYTES && !is_named_by_raw_code).then_some(candidate)
    }
}

/// Roughly a third of the act's bytes.
fn weight(act: &Act, statics: &Statics) -> usize {
    let instructions = act.instructions().map(|value| match act[value].op {
        IrOp::Assembly(id) => statics.assemblies[id].words.len().div_ceil(2),
        // A checked program inlines the same calls, so that its stacks are as deep.
        IrOp::Probe(_) => 0,
        _ => 1,
    });
    instructions.sum::<usize>() + act.blocks.len() - 1
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inlined {
    Nothing,
    /// No call had an argument or a result, so neither side can learn much from the other.
    WithoutValues,
    WithValues,
}

pub struct Inliner<'a> {
    pub graph: &'a CallGraph,
    pub frequencies: &'a IndexVec<ActId, f32>,
    pub candidates: IndexVec<ActId, Option<InlineCandidate>>,
    pub goal: Goal,
}

impl Inliner<'_> {
    /// Inlines calls in one act. Its callees must have been processed already.
    pub fn run(&self, program: &mut Program, id: ActId) -> Inlined {
        let chosen = self.choose(program, id);
        if chosen.is_empty() {
            return Inlined::Nothing;
        }
        let act = &program.acts[id];
        let mut calls = chosen.iter().map(|&(block, index, _)| &act[act[block].body[index]]);
        let passes_values = calls.any(|call| !call.operands.is_empty() || call.size.is_some());
        let placeholder = Act::new(String::new(), program.acts[id].span, Linkage::Ordinary);
        let mut caller = std::mem::replace(&mut program.acts[id], placeholder);
        // The last call goes first, so that splitting its block does not move the other calls.
        for &(block, index, callee) in chosen.iter().rev() {
            splice(&mut caller, block, index, &program.acts[callee]);
        }
        program.acts[id] = caller;
        if passes_values { Inlined::WithValues } else { Inlined::WithoutValues }
    }

    /// The calls to replace: the block and index of each, and its callee.
    fn choose(&self, program: &Program, id: ActId) -> Vec<(BlockId, usize, ActId)> {
        let act = &program.acts[id];
        let mut total = weight(act, &program.statics);
        let analyses = LazyCell::new(|| CfgAnalyses::of(act));
        let mut chosen = Vec::new();
        for (block, contents) in act.blocks.iter_enumerated() {
            let frequency = || {
                let guess = self.frequencies[id] * analyses.frequencies.block[block];
                // Each arm of a long `match` has a low estimate, but some arm runs in every
                // iteration.
                if analyses.loops.around[block].is_some() { guess.max(HOT / 2.0) } else { guess }
            };
            for (index, &call) in contents.body.iter().enumerate() {
                let IrOp::Call(callee) = act[call].op else { continue };
                let Some(candidate) = self.candidates[callee] else { continue };
                let is_only_use =
                    self.graph.call_sites[callee] == 1 && !self.graph.address_taken[callee];
                // In a recursive caller, the callee's slots would move to the frame, which costs
                // more than the call.
                let is_allowed = !self.graph.is_recursive(callee)
                    && (candidate.can_be_copied || is_only_use)
                    && !(candidate.has_slots && self.graph.is_recursive(id))
                    && matches_signature(act, block, index, &program.acts[callee]);
                let is_worth_it = match candidate.weight {
                    weight if weight <= TINY && self.goal == Goal::Speed || weight <= 1 => true,
                    weight if total + weight > FULL => false,
                    weight if is_only_use => {
                        // A large callee with a loop spends most of its time in that loop, so
                        // removing the call saves little. Also, two small acts compile faster than
                        // one large act.
                        let gains_little = self.goal == Goal::Speed
                            && candidate.has_loop
                            && weight > SMALL_AND_HOT
                            && !passes_local_address(act, call)
                            && frequency() < VERY_HOT;
                        !gains_little && (weight <= CALLED_ONCE || act.linkage == Linkage::Vector)
                    }
                    weight => {
                        weight <= SMALL_AND_HOT
                            && self.goal == Goal::Speed
                            && frequency() * SMALL_AND_HOT as f32
                                >= HOT * weight.max(SMALL_AND_HOT / 2) as f32
                    }
                };
                if is_allowed && is_worth_it {
                    total += candidate.weight;
                    chosen.push((block, index, callee));
                }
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
