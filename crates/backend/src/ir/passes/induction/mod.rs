//! Strength reduction of induction variables: turns an index into a pointer that advances. If a
//! loop needs `scale * i + base`, that value becomes a new variable, which is stepped together with
//! `i`. If `i` then only counts the iterations, the new variable takes over the test, and `i` is
//! removed.
//!
//! ```text
//!     goto B1(0)                                 goto B1(&table)
//! B1(i):                                     B1(p):
//!     *(i * 2 + &table) = 7             =>       *p = 7
//!     t1 = i + 1                                 t2 = p + 2
//!     if t1 != 40 goto B1(t1) else B2            if t2 != &table@80 goto B1(t2) else B2
//! ```
//!
//! This is operator strength reduction with linear function test replacement, as in Cooper, Simpson
//! and Vick. [`family`] finds what depends on a variable, [`plan`] counts what would be saved, and
//! [`rewrite`] does it. [`exit_values`] serves the code after the loop.
//!
//! `ublc show cfg --after induction` shows the result.

mod exit_values;
mod family;
mod plan;
mod rewrite;
mod sum;

use index_vec::IndexVec;

use crate::ir::{Act, BlockId, CfgAnalyses, CounterEnd, Loop, LoopCounter, LoopId, Statics, Value};
use exit_values::ExitValues;
use family::InductionFamily;

/// A loop is scanned once for each of its variables. This arbitrary bound and the next keep the
/// time linear. Larger ones would optimise larger loops.
const MOST_VARIABLES: usize = 8;
const MOST_INSTRUCTIONS: usize = 300;

/// An innermost loop that has a preheader.
struct InnerLoop<'a> {
    analyses: &'a CfgAnalyses,
    id: LoopId,
    header: BlockId,
    preheader: BlockId,
    blocks: &'a [BlockId],
    /// Of the whole act, and kept up to date.
    defined_in: &'a mut IndexVec<Value, BlockId>,
    uses: &'a mut IndexVec<Value, u32>,
    exit_values: &'a mut ExitValues,
}

impl InnerLoop<'_> {
    fn is_invariant(&self, value: Value) -> bool {
        self.defined_in
            .get(value)
            .is_none_or(|&block| self.analyses.loops.around[block] != Some(self.id))
    }

    fn frequency(&self, value: Value) -> f32 {
        self.analyses.frequencies.block[self.defined_in[value]]
    }

    /// How often the loop itself uses these values. An edge that leaves it does not count.
    fn uses_inside(&self, act: &Act, is_counted: impl Fn(Value) -> bool) -> usize {
        let count = |&block: &BlockId| {
            let operands = act[block].body.iter().flat_map(|&value| &act[value].operands);
            let edges = act[block].exit.edges().iter();
            let inside = edges.filter(|it| self.analyses.loops.contains(self.id, it.target));
            let all = operands
                .chain(act[block].exit.operands())
                .chain(inside.flat_map(|it| &it.arguments));
            all.filter(|&&value| is_counted(value)).count()
        };
        self.blocks.iter().map(count).sum()
    }

    fn counter(&self, act: &Act, variable: Value) -> Option<LoopCounter> {
        let counter = self.analyses.counter(act, self.id).filter(|it| it.parameter == variable)?;
        (!matches!(counter.end, CounterEnd::At(bound) if !self.is_invariant(bound)))
            .then_some(counter)
    }
}

/// The one part of the pass that saves bytes: a variable that only counts a known number of
/// iterations counts up to zero. Each loop has a preheader.
pub fn shorten_counters(act: &mut Act, analyses: &CfgAnalyses) {
    let (defined_in, uses) = (&mut act.defining_blocks(), &mut act.use_counts());
    let exit_values = &mut ExitValues::default();
    for (id, Loop { header, blocks, .. }) in analyses.loops.all.iter_enumerated() {
        if let Some(counter @ LoopCounter { end: CounterEnd::After(_), .. }) = analyses.counter(act, id)
            // These uses are the step, the test and the back edge.
            && uses[counter.parameter] + uses[counter.next] == 3
        {
            let (header, preheader) = (*header, analyses.dominators.parent[*header]);
            let mut inner_loop = InnerLoop {
                analyses,
                id,
                header,
                preheader,
                blocks,
                defined_in,
                uses,
                exit_values,
            };
            rewrite::count_to_zero(act, &mut inner_loop, counter);
        }
    }
}

/// If the act `is_recursive`, loops that contain calls are skipped, because a pointer might need a
/// frame.
pub fn run(act: &mut Act, statics: &Statics, analyses: &CfgAnalyses, is_recursive: bool) {
    let (defined_in, uses) = (&mut act.defining_blocks(), &mut act.use_counts());
    let exit_values = &mut ExitValues::default();
    for (id, the_loop) in analyses.loops.all.iter_enumerated() {
        let (header, blocks) = (the_loop.header, &the_loop.blocks[..]);
        let instructions: usize = blocks.iter().map(|&block| act[block].body.len() + 1).sum();
        let calls = || {
            blocks.iter().flat_map(|&it| &act[it].body).any(|&it| act[it].op.may_write_anywhere())
        };
        if !the_loop.is_innermost || instructions > MOST_INSTRUCTIONS || is_recursive && calls() {
            continue;
        }
        let preheader = analyses.dominators.parent[header];
        let mut inner_loop =
            InnerLoop { analyses, id, header, preheader, blocks, defined_in, uses, exit_values };
        for position in 0..act[header].parameters.len().min(MOST_VARIABLES) {
            let family = InductionFamily::of(act, &inner_loop, act[header].parameters[position]);
            if let Some(plan) = plan::choose(act, statics, &inner_loop, &family) {
                rewrite::run(act, &mut inner_loop, &family, &plan);
            }
        }
    }
    if !exit_values.is_empty() {
        exit_values::replace(act, analyses, exit_values);
    }
}
