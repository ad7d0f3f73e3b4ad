//! Code hoisting for copies: a copy that many edges would each make is made once, before all of
//! them.
//!
//! An argument that cannot share its parameter's location, such as a literal, is copied on every
//! edge that passes it. The source may have only one assignment, but with many variables and many
//! edges the code would grow with their product.
//!
//! ```text
//!     goto [B1, B2, B3, B4][n]            t1 = 0
//! B1: goto B5(0)                          goto [B1, B2, B3, B4][n]
//! B2: goto B5(0)                 =>   B1: goto B5(t1)
//! B3: goto B5(0)                      B2: goto B5(t1)
//! B4: goto B5(7)                      B3: goto B5(t1)     `t1` joins the parameter's live range
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::live_ranges::LiveRanges;
use super::{Allocation, Allocator, ValueLocation};
use crate::codegen::linearisation::ProgramPoint;
use crate::ir::{Act, BlockId, EdgeId, IrOp, LoopId, Value};

/// The hoisted copy also runs on paths that do not need it. So, as a heuristic, it must replace
/// three stores, which saves the bytes of two.
const FEWEST_STORES: usize = 3;
/// A copy to a stack is half as long as a store, and the copied value then causes shuffles. So this
/// heuristic limit is higher.
const FEWEST_PUSHES: usize = 8;

/// A live range, an argument that is copied into it, and the loop that the copying edges stay in.
type CopyGroup = (Value, Value, Option<LoopId>);

pub struct RepeatedCopy {
    argument: Value,
    /// Each edge, with the argument's place among those that it passes.
    passes: Vec<(EdgeId, usize)>,
    /// Dominates all of the edges.
    block: BlockId,
}

impl RepeatedCopy {
    pub fn hoist(&self, act: &mut Act) {
        let (size, span) = (act.size(self.argument), act[self.block].span);
        let copy = act.append(self.block, IrOp::Copy, &[self.argument], Some(size), span);
        self.passes.iter().for_each(|&(edge, place)| act.edge_mut(edge).arguments[place] = copy);
    }
}

impl Allocator<'_> {
    pub(super) fn repeated_copies(
        &self,
        live_ranges: &LiveRanges,
        allocation: &Allocation,
    ) -> Vec<RepeatedCopy> {
        let mut all: Vec<_> = self.copies_on_edges(live_ranges, allocation).into_iter().collect();
        all.sort_by_key(|&((live_range, ..), ref passes)| (live_range, Reverse(passes.len())));
        let mut chosen = Vec::new();
        for of_one_live_range in all.chunk_by(|a, b| a.0.0 == b.0.0) {
            // A location holds one value at a time, so the hoisted copies of one live range must
            // not overlap.
            let mut taken: Vec<Range<ProgramPoint>> = Vec::new();
            for &((live_range, argument, _), ref passes) in of_one_live_range {
                let fewest = if let ValueLocation::SpillSlot(_) = allocation.of[live_range] {
                    FEWEST_STORES
                } else {
                    FEWEST_PUSHES
                };
                if passes.len() < fewest {
                    break;
                }
                let members = &live_ranges.members[live_range];
                let Some(block) = self.block_for(argument, passes, members, allocation) else {
                    continue;
                };
                let end = |block: BlockId| self.operations.of_block[block].end;
                let points = end(block) - 1..end(passes[passes.len() - 1].0.0);
                let is_live = |&member: &Value| self.liveness.is_live(member, points.start);
                if taken.iter().all(|other| other.end <= points.start || points.end <= other.start)
                    && !members.iter().any(is_live)
                {
                    taken.push(points);
                    chosen.push(RepeatedCopy { argument, passes: passes.clone(), block });
                }
            }
        }
        chosen
    }

    /// For each live range and argument, the edges that copy the argument into the live range's
    /// location, in order. They are grouped by the loop that they stay in. A copy that also served the
    /// edges into a loop would be live in all of it, and could not share the location.
    fn copies_on_edges(
        &self,
        live_ranges: &LiveRanges,
        allocation: &Allocation,
    ) -> BTreeMap<CopyGroup, Vec<(EdgeId, usize)>> {
        let loops = &self.analyses.loops;
        let mut copies: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &block in &self.analyses.flow.order {
            for (index, edge) in self.act[block].exit.edges().iter().enumerate() {
                let around = loops.around[edge.target];
                let is_entry = around.is_some_and(|id| !loops.contains(id, block));
                let stays_in = if is_entry { loops.around[block] } else { around };
                let pairs = self.act[edge.target].parameters.iter().zip(&edge.arguments);
                for (place, (&parameter, &argument)) in pairs.enumerate() {
                    let is_copied = match (allocation.of[parameter], allocation.of[argument]) {
                        (ValueLocation::Stack(_), ValueLocation::Stack(_))
                        | (ValueLocation::Literal(_) | ValueLocation::None, _) => false,
                        (to, from) => to != from,
                    };
                    if is_copied {
                        let passes = copies
                            .entry((live_ranges.representative[parameter], argument, stays_in))
                            .or_default();
                        passes.push(((block, index), place));
                    }
                }
            }
        }
        copies
    }

    /// The block for the hoisted copy: the nearest common dominator of the edges. If the edges all
    /// leave a loop, a block before that loop is preferred.
    fn block_for(
        &self,
        argument: Value,
        passes: &[(EdgeId, usize)],
        members: &[Value],
        allocation: &Allocation,
    ) -> Option<BlockId> {
        let (dominators, loops) = (&self.analyses.dominators, &self.analyses.loops);
        let mut block = passes[0].0.0;
        for &((from, _), _) in passes {
            while !dominators.dominates(block, from) {
                block = dominators.parent[block];
            }
        }
        // The innermost loop has the lowest number, and an edge that leaves no loop gives `None`.
        let left = passes.iter().map(|&(edge, _)| loops.left_by(block, self.act.edge(edge).target));
        let Some(left) = left.min()? else { return Some(block) };
        let before = dominators.parent[loops.all[left].header];
        let is_known_before =
            self.act.is_literal(argument) || dominators.dominates(self.block_of(argument), before);
        if is_known_before && !members.iter().any(|&it| loops.contains(left, self.block_of(it))) {
            return Some(before);
        }
        // A loop's own variable is cheaper to store at each exit than in each iteration.
        let times =
            self.act.edge(passes[0].0).arguments.iter().filter(|&&it| it == argument).count();
        (times > 1 || !matches!(allocation.of[argument], ValueLocation::Stack(_))).then_some(block)
    }
}
