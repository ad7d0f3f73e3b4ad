//! Scalar promotion, also called register promotion: while a loop runs, a variable in memory that
//! the loop writes is kept as an SSA value. It is loaded once before the loop, and stored once after
//! it.
//!
//! ```text
//!     goto B1                           t1 = total
//! B1: t1 = total                        goto B1(t1)
//!     total = t1 + x           =>   B1(t2): t3 = t2 + x
//!     if more goto B1 else B2           if more goto B1(t3) else B3
//!                                   B3: total = t3
//!                                       goto B2
//! ```
//!
//! The variable may be a field behind a pointer that the loop does not change. If some other
//! instruction of the loop may touch the variable, the value is stored before that instruction and
//! loaded again after it. This pays only where that instruction is rare, as the flush of a buffer is.
//!
//! `ublc show cfg --after scalars` shows the result.

use index_vec::IndexVec;

use super::ssa_construction;
use crate::ir::{Access, Act, AddressedObject, BlockId, CfgAnalyses, EdgeId, Effects};
use crate::ir::{IrOp, LoopId, Statics, Value};

/// A loop with more instructions than this is left alone. This arbitrary bound keeps the time
/// linear, because each variable is compared with every instruction.
const MOST_INSTRUCTIONS: usize = 200;
/// The most variables of one loop. Each adds a load and a store, and no more than this many values
/// of an act stay on the stacks.
const MOST_VARIABLES: usize = 8;
/// The most loads and stores that are added for one variable. This heuristic bounds the growth of
/// the code.
const MOST_TRANSFERS: usize = 6;
/// The accesses that are removed must run this many times as often as those that are added. The
/// heuristic margin pays for the shuffles that one more variable needs.
const LEAST_RATIO: f32 = 2.5;

/// An instruction, with its block.
type Site = (BlockId, Value);

/// What promoting one variable would change.
struct Promotion {
    /// A store to the variable whose address is computed before the loop.
    store: Value,
    variable: Access,
    /// The loads and stores of the variable.
    accesses: Vec<Site>,
    /// The other instructions that may touch it, and whether each may write it.
    conflicts: Vec<(Site, bool)>,
    gain: f32,
}

struct PromotedLoop<'a> {
    analyses: &'a CfgAnalyses,
    id: LoopId,
    preheader: BlockId,
    /// The instructions that may touch memory.
    sites: Vec<Site>,
    exits: Vec<EdgeId>,
}

/// Each loop has a preheader. Returns whether anything changed.
pub fn run(act: &mut Act, statics: &Statics, analyses: &CfgAnalyses, is_recursive: bool) -> bool {
    let (defined_in, mut changed) = (act.defining_blocks(), false);
    for (id, the_loop) in analyses.loops.all.iter_enumerated().filter(|it| it.1.is_innermost) {
        let body = |&block: &BlockId| act[block].body.iter().map(move |&value| (block, value));
        let mut sites: Vec<Site> = the_loop.blocks.iter().flat_map(body).collect();
        // In a recursive act, a value that is live across a call would need a frame.
        let needs_frame = is_recursive && sites.iter().any(|site| act[site.1].op.is_call());
        if sites.len() > MOST_INSTRUCTIONS || needs_frame {
            continue;
        }
        sites.retain(|site| !act[site.1].op.is_pure());
        let edges =
            |&block: &BlockId| (0..act[block].exit.edges().len()).map(move |at| (block, at));
        let leaves = |&edge: &EdgeId| {
            let target = act.edge(edge).target;
            !analyses.loops.contains(id, target) && !act[target].is_unreachable()
        };
        let exits = the_loop.blocks.iter().flat_map(edges).filter(leaves).collect();
        let preheader = analyses.dominators.parent[the_loop.header];
        let promoted = PromotedLoop { analyses, id, preheader, sites, exits };
        changed |= promoted.promote(act, statics, &defined_in);
    }
    if changed {
        ssa_construction::run(act);
    }
    changed
}

impl PromotedLoop<'_> {
    fn promote(
        &self,
        act: &mut Act,
        statics: &Statics,
        defined_in: &IndexVec<Value, BlockId>,
    ) -> bool {
        let mut variables: Vec<(Value, Access)> = Vec::new();
        for &(_, value) in &self.sites {
            if let (IrOp::Store(_), &[_, address]) = (act[value].op, &act[value].operands[..])
                && let Some(access) = Access::of(act, value)
                // The REPL knows its variables by their numbers, and shows them after an interrupt.
                && act.as_number(address).is_none()
                && defined_in.get(address)
                    .is_some_and(|&it| !self.analyses.loops.contains(self.id, it))
                && !variables.iter().any(|other| other.1.is_same(&access))
            {
                variables.push((value, access));
            }
        }
        let plan = |(store, variable)| self.plan(act, statics, store, variable);
        let mut plans: Vec<Promotion> = variables.into_iter().filter_map(plan).collect();
        plans.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        // Two variables that may overlap would each need the other's value in memory.
        let mut chosen: Vec<Promotion> = Vec::new();
        for plan in plans {
            let is_apart =
                |other: &Promotion| !other.variable.may_overlap(&plan.variable, act, statics);
            if chosen.len() < MOST_VARIABLES && chosen.iter().all(is_apart) {
                chosen.push(plan);
            }
        }
        if !chosen.is_empty() {
            let landings = Vec::from_iter(self.exits.iter().map(|&edge| act.split_edge(edge)));
            chosen.iter().for_each(|plan| self.rewrite(act, statics, plan, &landings));
        }
        !chosen.is_empty()
    }

    fn plan(
        &self,
        act: &Act,
        statics: &Statics,
        store: Value,
        variable: Access,
    ) -> Option<Promotion> {
        let frequencies = &self.analyses.frequencies.block;
        let (mut accesses, mut conflicts) = (Vec::new(), Vec::new());
        for &site @ (_, value) in &self.sites {
            let effects = Effects::of(act[value].op, statics);
            let [reads, writes] = match Access::of(act, value) {
                Some(other) if other.is_same(&variable) => {
                    accesses.push(site);
                    continue;
                }
                Some(other) => {
                    let overlaps = other.may_overlap(&variable, act, statics);
                    [overlaps, overlaps && act[value].size.is_none()]
                }
                None => [&effects.reads, &effects.writes]
                    .map(|it| it.meets(variable.within, act, statics)),
            };
            if reads || writes {
                conflicts.push((site, writes));
            }
        }
        let transfers = || conflicts.iter().map(|&(site, writes)| (site.0, 1 + u8::from(writes)));
        let added: f32 =
            transfers().map(|(block, count)| frequencies[block] * f32::from(count)).sum();
        let removed: f32 = accesses.iter().map(|site| frequencies[site.0]).sum();
        let gain = removed - LEAST_RATIO * (added + 2.0 * frequencies[self.preheader]);
        let count = 1 + self.exits.len() + transfers().map(|it| usize::from(it.1)).sum::<usize>();
        // A pointer that the loop might not have used can be `null`, so it must not be stored through.
        let dominators = &self.analyses.dominators;
        let position = |site: &Site| self.sites.iter().position(|it| it == site);
        let is_sure = |site @ &(block, value): &Site| {
            let comes_first = |(other, _): &(Site, bool)| {
                dominators.dominates(block, other.0) && position(site) < position(other)
            };
            act.access(value).is_some_and(|it| act.is_literal(it.0) && variable.within.is_some())
                || conflicts.iter().all(comes_first)
                    && self.exits.iter().all(|exit| dominators.dominates(block, exit.0))
        };
        (gain > 0.0 && count <= MOST_TRANSFERS && accesses.iter().any(is_sure))
            .then_some(Promotion { store, variable, accesses, conflicts, gain })
    }

    /// Moves the variable to a new local slot, which SSA construction then takes out of memory.
    fn rewrite(&self, act: &mut Act, statics: &Statics, plan: &Promotion, landings: &[BlockId]) {
        let (store, within) = (plan.store, plan.variable.within);
        let (address, size) = act.access(store).expect("it is a store");
        let name = match within {
            Some(AddressedObject::Data(id)) => &statics.data[id].name,
            _ => "field",
        };
        let slot = AddressedObject::Slot(act.add_slot(name, size.bytes()));
        let (memory, local) = ((within, address), (Some(slot), act.address(slot, 0)));
        let span = act[store].span;
        let transfer = |act: &mut Act, from: (_, Value), to: (_, Value)| {
            let load = act.create(IrOp::Load(from.0), &[from.1], Some(size), span);
            [load, act.create(IrOp::Store(to.0), &[load, to.1], None, span)]
        };

        let before_loop = transfer(act, memory, local);
        act[self.preheader].body.extend(before_loop);
        for &landing in landings {
            let after_loop = transfer(act, local, memory);
            act[landing].body.extend(after_loop);
        }
        for &((block, value), writes) in &plan.conflicts {
            let at =
                act[block].body.iter().position(|&it| it == value).expect("it is in its block");
            if writes {
                let (end, after) =
                    (at + act.results(block, at).len().max(1), transfer(act, memory, local));
                act[block].body.splice(end..end, after);
            }
            let before = transfer(act, local, memory);
            act[block].body.splice(at..at, before);
        }
        for &(_, value) in &plan.accesses {
            if let IrOp::Load(within) | IrOp::Store(within) = &mut act[value].op {
                *within = local.0;
            }
            act[value].extent = None;
            act[value].operands.last_mut().into_iter().for_each(|address| *address = local.1);
        }
    }
}
