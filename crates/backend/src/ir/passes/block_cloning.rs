//! Block cloning, for the passes that give one path its own copy of some blocks.

use rustc_hash::FxHashMap;

use crate::ir::{Act, AddressedObject, BlockId, ENTRY, IrOp, Value, VariableBinding};

/// Prepares groups of blocks for cloning. A cloned value has two definitions, which SSA form does
/// not allow. So each value that is used outside its group is passed through a local slot, and SSA
/// construction later adds the block parameters that merge the definitions.
pub fn pass_through_slots<'a>(act: &mut Act, groups: impl Iterator<Item = &'a [BlockId]>) {
    // A root that is cloned would no longer name one pointer. Only these two kinds never are.
    for value in act.values.indices() {
        let is_fixed = |root: Value| act.is_literal(root) || act[ENTRY].parameters.contains(&root);
        act[value].extent = act[value].extent.filter(|extent| is_fixed(extent.root));
    }
    let mut group_of = act.block_table(None);
    for group in groups {
        group.iter().for_each(|&block| group_of[block] = Some(group[0]));
    }
    let defined_in = act.defining_blocks();
    let variable =
        |(value, it): (Value, &VariableBinding)| (value, (it.name.clone(), it.declaration));
    let mut variables: FxHashMap<Value, _> =
        act.naming_bindings().into_iter().map(variable).collect();
    let mut addresses: FxHashMap<Value, (Value, AddressedObject)> = FxHashMap::default();
    let (mut outside, mut loads) = (Vec::new(), FxHashMap::default());
    for block in act.blocks.indices() {
        act.for_each_use(block, |value| {
            let group = defined_in.get(value).and_then(|&defining_block| group_of[defining_block]);
            if group.is_some() && group != group_of[block] {
                outside.push(value);
            }
        });
        for value in outside.drain(..) {
            let (size, span) = (act.size(value), act[value].span);
            let (address, object) = *addresses.entry(value).or_insert_with(|| {
                let slot = act.add_slot("passed", size.bytes());
                if let Some((name, declaration)) = variables.remove(&value) {
                    (act.slots[slot].name, act.slots[slot].declaration) = (name, Some(declaration));
                }
                let object = AddressedObject::Slot(slot);
                let (store, address) = (IrOp::Store(Some(object)), act.address(object, 0));
                act.append(defined_in[value], store, &[value, address], None, span);
                (address, object)
            });
            loads.entry(value).or_insert_with(|| {
                let load = act.create(IrOp::Load(Some(object)), &[address], Some(size), span);
                act[block].body.insert(0, load);
                load
            });
        }
        if !loads.is_empty() {
            act.map_uses_in(block, |value| loads.get(&value).copied().unwrap_or(value));
            loads.clear();
        }
    }
}

/// Returns the copy of the first block; the others follow in order. An edge between the blocks
/// leads to a copy, unless it leads to the first.
pub fn copy_blocks(act: &mut Act, blocks: &[BlockId]) -> BlockId {
    let first = act.blocks.next_idx();
    let mut copies: FxHashMap<Value, Value> = FxHashMap::default();
    for &block in blocks {
        let mut copy = act[block].clone();
        for value in copy.parameters.iter_mut().chain(&mut copy.body) {
            let fresh = act.values.push(act[*value].clone());
            copies.insert(std::mem::replace(value, fresh), fresh);
        }
        for edge in copy.exit.edges_mut() {
            if let Some(index @ 1..) = blocks.iter().position(|&it| it == edge.target) {
                edge.target = first + index;
            }
        }
        act.blocks.push(copy);
    }
    act.bindings.extend(act.bindings_of_copies(|value| copies.get(&value).copied()));
    for index in 0..blocks.len() {
        act.map_uses_in(first + index, |value| copies.get(&value).copied().unwrap_or(value));
    }
    first
}
