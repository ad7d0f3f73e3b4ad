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
//! Nothing is carried into a loop, because `hoist` and `scalars` move a loop's loads.
//!
//! `ublc show cfg --after memory` shows the result.

use index_vec::IndexVec;

use super::substitution::Substitution;
use crate::ir::{Access, Act, BlockId, Effects, FlowGraph, IrOp, Statics, Value};

/// How many recent accesses are remembered. Each new access is compared with all of them, so this
/// arbitrary bound keeps the time linear.
const WINDOW: usize = 12;

#[derive(Clone, Copy)]
struct AvailableValue {
    /// The load, the store or the call that made it available.
    source: Value,
    /// `None` for a call.
    access: Option<Access>,
    value: Value,
    /// Whether the source is a store that nothing can have read yet.
    is_unread: bool,
    /// Whether a call or the end of a block lies between the source and here.
    is_distant: bool,
}

struct Eliminator<'a> {
    statics: &'a Statics,
    known: Vec<AvailableValue>,
    substitution: Substitution,
    dropped: IndexVec<Value, bool>,
}

/// Returns whether anything changed.
pub fn run(act: &mut Act, flow: &FlowGraph, statics: &Statics) -> bool {
    let (known, substitution) = Default::default();
    let mut pass = Eliminator { statics, known, substitution, dropped: act.value_table(false) };
    let mut at_end: IndexVec<BlockId, Vec<AvailableValue>> = act.block_table(Vec::new());
    for &block in &flow.order {
        pass.enter(flow.predecessors(block).map(|from| &at_end[from][..]));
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
    fn enter<'k>(&mut self, mut predecessors: impl Iterator<Item = &'k [AvailableValue]>) {
        let carried = |&entry| AvailableValue { is_unread: false, is_distant: true, ..entry };
        self.known.extend(predecessors.next().unwrap_or_default().iter().map(carried));
        for others in predecessors {
            self.known.retain(|entry| others.iter().any(|other| other.source == entry.source));
        }
    }

    fn remember(&mut self, source: Value, access: Option<Access>, value: Value) {
        if self.known.len() == WINDOW {
            self.known.remove(0);
        }
        let is_unread = value != source;
        self.known.push(AvailableValue { source, access, value, is_unread, is_distant: false });
    }

    fn replace(&mut self, value: Value, earlier: Value) {
        self.substitution.replace(value, earlier);
        self.dropped[value] = true;
    }

    fn access(&mut self, act: &Act, value: Value, access: Access) {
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
            Some(entry) if !entry.is_distant || is_worth_carrying(act, value, entry.value) => {
                self.replace(value, entry.value)
            }
            _ => {
                self.known.retain(|entry| !is_same(entry));
                self.known.iter_mut().filter(|it| overlaps(it)).for_each(|it| it.is_unread = false);
                self.remember(value, Some(access), value);
            }
        }
    }

    /// Any other instruction that has an effect, with the number of its results.
    fn effect(&mut self, act: &Act, value: Value, results: usize) {
        let (op, statics) = (act[value].op, self.statics);
        let effects = Effects::of(op, statics);
        if matches!(op, IrOp::Call(_)) && effects.is_pure() && results == 1 {
            let is_same = |entry: &&AvailableValue| {
                let (earlier, call) = (&act[entry.source], &act[value]);
                (earlier.op, &earlier.operands, earlier.size) == (op, &call.operands, call.size)
            };
            match self.known.iter().find(is_same) {
                Some(entry) => return self.replace(value, entry.value),
                None => self.remember(value, None, value),
            }
        }
        self.known.retain_mut(|entry| {
            entry.is_distant |= op.is_call();
            let Some(access) = entry.access else {
                let reads = &Effects::of(act[entry.source].op, statics).reads;
                return !effects.writes.overlaps(reads, act, statics);
            };
            entry.is_unread &=
                effects.is_harmless() && !effects.reads.meets(access.within, act, statics);
            !effects.writes.meets(access.within, act, statics)
        });
    }
}

/// Whether keeping a value until a distant load pays. At worst the value is spilled, and a spill slot
/// costs as much to read as a variable does. A load through a pointer that is at hand is cheaper than
/// that, so it stays.
fn is_worth_carrying(act: &Act, load: Value, earlier: Value) -> bool {
    act.is_literal(earlier) || act.is_literal(act[load].operands[0])
}
