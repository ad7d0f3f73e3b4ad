//! Sends an edge past a branch whose outcome it already decides. A condition that was inlined or
//! kept in a flag then costs no more than one written in place.
//!
//! ```text
//! b0: goto b2(0)                       b0: goto b4()
//! b1: goto b2(v0)                 =>   b1: if v0 b3() else b4()
//! b2(v1): if v1 b3() else b4()
//! ```
//!
//! The edge gets its own copy of the block, which `fold` then reduces. For the edge that enters a
//! loop, this moves the loop's test to the bottom.

use rustc_hash::FxHashMap;

use super::{Goal, promote};
use crate::ir::{Act, BlockId, EdgeId, Exit, Flow, Holder, Object, Op, Value};

/// Returns whether anything changed.
pub fn run(act: &mut Act, goal: Goal) -> bool {
    let flow = Flow::of(act);
    let mut edges: Vec<EdgeId> = Vec::new();
    for &block in flow.order.iter().filter(|&&block| flow.is_join(block)) {
        let Exit::Branch(test, _) = act[block].exit else { continue };
        let body = &act[block].body;
        let (tested, test_length) = match act.as_with_number(test) {
            Some((op, operand, _)) if op.is_comparison() && body.last() == Some(&test) => {
                (operand, 1)
            }
            _ => (test, 0),
        };
        let Some(position) = act[block].parameters.iter().position(|&p| p == tested) else {
            continue;
        };
        let longest = test_length + if goal == Goal::Speed { 2 } else { 0 };
        if body.len() > longest || body.iter().any(|&value| act[value].op.has_effect()) {
            continue;
        }
        let entries =
            || flow.incoming[block].iter().filter(|&&(from, _)| !flow.goes_back(from, block));
        // Copying a loop's header for one of several entries would give the loop two ways in.
        if entries().count() > 1 && entries().count() < flow.incoming[block].len() {
            continue;
        }
        edges.extend(entries().filter(|&&(from, index)| {
            act.as_number(act[from].exit.edges()[index].arguments[position]).is_some()
        }));
    }
    if edges.is_empty() {
        return false;
    }
    let targets: Vec<BlockId> =
        edges.iter().map(|&(from, index)| act[from].exit.edges()[index].target).collect();
    pass_through_slots(act, &targets);
    for (&(from, index), &target) in edges.iter().zip(&targets) {
        act[from].exit.edges_mut()[index].target = copy_block(act, target);
    }
    promote::run(act);
    true
}

/// Once a block has a copy, what it defines has two definitions. So its values reach other blocks
/// through variables, and `promote` works out where the two meet.
fn pass_through_slots(act: &mut Act, blocks: &[BlockId]) {
    let mut is_copied = act.block_table(false);
    blocks.iter().for_each(|&block| is_copied[block] = true);
    let defined_in = act.defining_blocks();
    let mut addresses: FxHashMap<Value, Value> = FxHashMap::default();
    for block in act.blocks.indices() {
        let is_outside = |value: &Value| {
            defined_in.get(*value).is_some_and(|&home| is_copied[home] && home != block)
        };
        let mut loads: FxHashMap<Value, Value> = FxHashMap::default();
        for value in act.uses_in(block).filter(is_outside).collect::<Vec<_>>() {
            let (size, span) = (act.size(value), act[value].span);
            let address = *addresses.entry(value).or_insert_with(|| {
                let slot = act.add_slot("passed", size.bytes());
                let address = act.address(Object::Slot(slot));
                let store = act.create(Op::Store(None), &[value, address], None, span);
                act[defined_in[value]].body.push(store);
                address
            });
            loads.entry(value).or_insert_with(|| {
                let load = act.create(Op::Load(None), &[address], Some(size), span);
                act[block].body.insert(0, load);
                load
            });
        }
        if !loads.is_empty() {
            act.map_uses_in(block, |value| loads.get(&value).copied().unwrap_or(value));
        }
    }
}

fn copy_block(act: &mut Act, block: BlockId) -> BlockId {
    let mut copy = act[block].clone();
    let mut copies: FxHashMap<Value, Value> = FxHashMap::default();
    for value in copy.parameters.iter_mut().chain(&mut copy.body) {
        let fresh = act.values.push(act[*value].clone());
        copies.insert(std::mem::replace(value, fresh), fresh);
    }
    let copied = |it: &Holder| Some(Holder { value: *copies.get(&it.value)?, ..it.clone() });
    act.holders.extend(act.holders.iter().filter_map(copied).collect::<Vec<_>>());
    let id = act.blocks.push(copy);
    act.map_uses_in(id, |value| copies.get(&value).copied().unwrap_or(value));
    id
}
