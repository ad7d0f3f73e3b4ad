//! Redundant load elimination and dead store elimination. A load is removed if its value is already
//! available, and so is a second call of a pure act. A store is removed if another in its block
//! overwrites it before any read.
//!
//! ```text
//! seed = t1          t3 = t1 + 1
//! t2 = seed     =>   seed = t3
//! t3 = t2 + 1
//! seed = t3
//! ```
//!
//! A value is available at the start of a block if it is available at the end of every predecessor.
//! If the predecessors have different values, the block gets a parameter for them.
//! Nothing is carried into a loop, because `hoist` and `scalars` move a loop's loads.
//!
//! `ublc show cfg --after memory` shows the result.

use index_vec::IndexVec;
use smallvec::SmallVec;

use super::substitution::Substitution;
use crate::ir::{
    Access, Act, BlockId, ENTRY, Effects, FlowGraph, Frequencies, IrOp, Size, Statics, Value,
};

/// How many recent accesses are remembered. Each new access is compared with all of them, so this
/// arbitrary bound keeps the time linear.
const WINDOW: usize = 12;

/// The most joins at which different values of one variable are merged, one after the other. Each
/// needs a parameter, and this arbitrary bound keeps their number linear.
const MOST_MERGES: u8 = 3;

/// A value is carried to a block that runs at least this share of the times that its source does. On
/// the benchmarks, a share of 0.4 was slower than carrying nothing.
const ALMOST_ALWAYS: f32 = 0.9;

/// What a variable is known to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    Value(Value),
    /// The index of a [`Merge`].
    Merged(usize),
}

/// A join whose edges each know a different value. It gets a parameter only if a load needs one.
struct Merge {
    block: BlockId,
    on_edges: Vec<Contents>,
    parameter: Option<Value>,
}

#[derive(Clone, Copy)]
struct AvailableValue {
    /// The load, the store or the call that made it available.
    source: Value,
    /// `None` for a call.
    access: Option<Access>,
    contents: Contents,
    /// The merges on the longest path to here.
    merges: u8,
    /// Whether the source is a store that nothing can have read yet.
    is_unread: bool,
    /// The source's block, or the latest join that merged it.
    block: BlockId,
    /// Whether a call lies between the source and here.
    is_past_call: bool,
}

struct Eliminator<'a> {
    statics: &'a Statics,
    frequencies: Option<&'a Frequencies>,
    block: BlockId,
    known: Vec<AvailableValue>,
    flow: &'a FlowGraph,
    merges: Vec<Merge>,
    substitution: Substitution,
    dropped: IndexVec<Value, bool>,
}

/// Without `frequencies`, a load through a pointer is reused only within its block. Returns whether
/// anything changed.
pub fn run(
    act: &mut Act,
    flow: &FlowGraph,
    frequencies: Option<&Frequencies>,
    statics: &Statics,
) -> bool {
    let (known, merges, substitution) = Default::default();
    let mut pass = Eliminator {
        statics,
        frequencies,
        block: ENTRY,
        known,
        flow,
        merges,
        substitution,
        dropped: act.value_table(false),
    };
    let mut at_end: IndexVec<BlockId, Vec<AvailableValue>> = act.block_table(Vec::new());
    for &block in &flow.order {
        pass.enter(block, &at_end);
        for index in 0..act[block].body.len() {
            let value = act[block].body[index];
            pass.substitution.resolve_operands(act, value);
            match Access::of(act, value) {
                Some(access) => pass.access(act, value, access),
                None if act[value].op.has_effect() => {
                    pass.effect(act, value, act.results(block, index).len())
                }
                None => {}
            }
        }
        act[block].body.retain(|&value| !pass.dropped[value]);
        at_end[block] = std::mem::take(&mut pass.known);
    }
    pass.substitution.apply(act);
    pass.dropped.iter().any(|&dropped| dropped)
}

impl Eliminator<'_> {
    /// The source of a back edge has not been visited, so it has nothing available.
    fn enter(&mut self, block: BlockId, at_end: &IndexVec<BlockId, Vec<AvailableValue>>) {
        self.block = block;
        let flow = self.flow;
        let predecessors = || flow.predecessors(block).map(|from| &at_end[from]);
        for entry in predecessors().next().into_iter().flatten() {
            let is_alike = |other: &&AvailableValue| match (entry.access, other.access) {
                (Some(access), Some(other)) => access.is_same(&other),
                _ => other.source == entry.source,
            };
            let alike = predecessors().map(|known| known.iter().find(is_alike));
            let Some(alike) = alike.collect::<Option<SmallVec<[_; 2]>>>() else { continue };
            let mut entry = AvailableValue {
                is_unread: false,
                is_past_call: alike.iter().any(|it| it.is_past_call),
                merges: alike.iter().fold(0, |most, it| most.max(it.merges)),
                ..*entry
            };
            if alike.iter().any(|it| it.contents != entry.contents) {
                if self.frequencies.is_none() || entry.merges == MOST_MERGES {
                    continue;
                }
                (entry.contents, entry.block) = (Contents::Merged(self.merges.len()), block);
                entry.merges += 1;
                let on_edges = alike.iter().map(|it| it.contents).collect();
                self.merges.push(Merge { block, on_edges, parameter: None });
            }
            self.known.push(entry);
        }
    }

    fn remember(&mut self, source: Value, access: Option<Access>, value: Value) {
        if self.known.len() == WINDOW {
            self.known.remove(0);
        }
        let is_unread = value != source;
        self.known.push(AvailableValue {
            source,
            access,
            contents: Contents::Value(value),
            merges: 0,
            is_unread,
            block: self.block,
            is_past_call: false,
        });
    }

    /// The value for some contents, with the parameters that it needs.
    fn value_of(&mut self, act: &mut Act, contents: Contents, size: Size) -> Value {
        let index = match contents {
            Contents::Value(value) => return value,
            Contents::Merged(index) => index,
        };
        let Merge { block, ref on_edges, parameter } = self.merges[index];
        if let Some(parameter) = parameter {
            return parameter;
        }
        for (&edge, contents) in self.flow.incoming[block].iter().zip(on_edges.clone()) {
            let argument = self.value_of(act, contents, size);
            act.edge_mut(edge).arguments.push(argument);
        }
        *self.merges[index].parameter.insert(act.add_parameter(block, size))
    }

    fn replace(&mut self, act: &mut Act, value: Value, contents: Contents) {
        let earlier = self.value_of(act, contents, act.size(value));
        self.substitution.replace(value, earlier);
        self.dropped[value] = true;
    }

    fn access(&mut self, act: &mut Act, value: Value, access: Access) {
        let statics = self.statics;
        let is_same = |entry: &AvailableValue| entry.access.is_some_and(|it| it.is_same(&access));
        let overlaps = |entry: &AvailableValue| match entry.access {
            Some(other) => other.may_overlap(&access, act, statics),
            None => {
                Effects::of(act[entry.source].op, statics).reads.meets(access.within, act, statics)
            }
        };
        let same = self.known.iter().copied().find(is_same);
        if let IrOp::Store(_) = act[value].op {
            if let Some(entry) = same.filter(|entry| entry.is_unread) {
                self.dropped[entry.source] = true;
            }
            self.known.retain(|entry| !overlaps(entry));
            return self.remember(value, Some(access), act[value].operands[0]);
        }
        match same {
            Some(entry) if self.is_worth_carrying(act, value, entry) => {
                self.replace(act, value, entry.contents)
            }
            // A load in a rare block must not hide the value from the blocks after it.
            Some(entry) if self.frequencies.is_some() && !entry.is_past_call => {}
            _ => {
                self.known.retain(|entry| !is_same(entry));
                self.known.iter_mut().filter(|it| overlaps(it)).for_each(|it| it.is_unread = false);
                self.remember(value, Some(access), value);
            }
        }
    }

    /// Any other instruction that has an effect, with the number of its results.
    fn effect(&mut self, act: &mut Act, value: Value, results: usize) {
        let (op, statics) = (act[value].op, self.statics);
        let effects = Effects::of(op, statics);
        if matches!(op, IrOp::Call(_)) && effects.is_pure() && results == 1 {
            let is_same = |entry: &&AvailableValue| {
                let (earlier, call) = (&act[entry.source], &act[value]);
                (earlier.op, &earlier.operands, earlier.size) == (op, &call.operands, call.size)
            };
            match self.known.iter().find(is_same).copied() {
                Some(entry) => return self.replace(act, value, entry.contents),
                None => self.remember(value, None, value),
            }
        }
        self.known.retain_mut(|entry| {
            entry.is_past_call |= op.is_call();
            let Some(access) = entry.access else {
                let reads = &Effects::of(act[entry.source].op, statics).reads;
                return !effects.writes.overlaps(reads, act, statics);
            };
            entry.is_unread &=
                effects.is_harmless() && !effects.reads.meets(access.within, act, statics);
            !effects.writes.meets(access.within, act, statics)
        });
    }

    /// Whether keeping a value until a load pays. At worst the value is spilled, and a spill slot costs
    /// as much to read as a variable does. A load through a pointer is often cheaper than that. So it
    /// goes only if it is about as frequent as the source, and no other path has to drop the value.
    fn is_worth_carrying(&self, act: &Act, load: Value, entry: AvailableValue) -> bool {
        let address = act[load].operands[0];
        let is_as_frequent =
            |it: &Frequencies| it.block[self.block] >= ALMOST_ALWAYS * it.block[entry.block];
        matches!(entry.contents, Contents::Value(it) if act.is_literal(it) || act.is_literal(address))
            || !entry.is_past_call
                && (entry.block == self.block || self.frequencies.is_some_and(is_as_frequent))
    }
}
