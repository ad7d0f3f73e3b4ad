//! Replaces one call with a copy of an act's graph. Inlining and partial inlining both use this.

use index_vec::IndexVec;

use crate::ir::{
    Act, AddressedObject, BlockId, BlockName, ENTRY, Exit, FlowEdge, IrOp, Literal, VariableBinding,
};
use crate::ir::{Extent, SlotId, Value};

/// Whether a call's arguments and result match the callee's. A cast can make them differ, and such
/// a call is not changed.
pub fn matches_signature(caller: &Act, block: BlockId, index: usize, callee: &Act) -> bool {
    let (call, results) = (caller[block].body[index], caller.results(block, index));
    let passed = caller[call].operands.iter().map(|&argument| caller.size(argument));
    let taken = callee[ENTRY].parameters.iter().map(|&parameter| callee.size(parameter));
    passed.eq(taken)
        && callee.blocks.iter().all(|block| match &block.exit {
            Exit::Return(given) => given
                .iter()
                .map(|&it| callee.size(it))
                .eq(results.iter().map(|&it| caller.size(it))),
            _ => true,
        })
}

/// Replaces the call at `index` of `block` by a copy of the callee.
pub fn splice(caller: &mut Act, block: BlockId, index: usize, callee: &Act) {
    let (rest, arguments) = caller.split_at_result(block, index, BlockName::new("call", "end"));
    let first_block = caller.blocks.next_idx();
    // Only the slots still in use are copied. The dead ones would double with each level of calls.
    let mut slots: IndexVec<SlotId, Option<SlotId>> = callee.slots.iter().map(|_| None).collect();
    let mut object = |caller: &mut Act, object: AddressedObject| match object {
        AddressedObject::Slot(slot) => AddressedObject::Slot(
            *slots[slot].get_or_insert_with(|| caller.slots.push(callee.slots[slot].clone())),
        ),
        other => other,
    };
    let mut copies: IndexVec<Value, Option<Value>> = callee.value_table(None);
    for original in &callee.blocks {
        let id = caller.blocks.push(original.clone());
        for &value in original.parameters.iter().chain(&original.body) {
            let mut instruction = callee[value].clone();
            if let IrOp::Load(Some(within)) | IrOp::Store(Some(within)) = &mut instruction.op {
                *within = object(caller, *within);
            }
            copies[value] = Some(caller.values.push(instruction));
        }
        let copy = &mut caller[id];
        for value in copy.parameters.iter_mut().chain(&mut copy.body) {
            *value = copies[*value].expect("it was just copied");
        }
        copy.exit.edges_mut().iter_mut().for_each(|edge| edge.target += first_block);
        if let Exit::Return(results) = &copy.exit {
            copy.exit = Exit::Jump(FlowEdge::passing(rest, results));
        }
    }
    let bindings = callee.bindings_of_copies(|value| copies[value]);
    caller.bindings.extend(bindings.into_iter().filter_map(VariableBinding::inlined));
    let mut copy_literal = |value: Value| {
        let literal = match callee.as_literal(value) {
            Some(Literal::Address(named, offset)) => {
                Literal::Address(object(caller, named), offset)
            }
            Some(number) => number,
            None => return,
        };
        copies[value] = Some(caller.literal(literal, callee.size(value)));
    };
    callee.blocks.indices().for_each(|id| callee.for_each_use(id, &mut copy_literal));
    let extents = || callee.instructions().filter_map(|it| Some((it, callee[it].extent?)));
    // A root in a local that is no longer used must not bring that local back.
    let is_local = |root: Value| callee.as_slot_address(root).is_some();
    extents().map(|it| it.1.root).filter(|&root| !is_local(root)).for_each(&mut copy_literal);
    for (access, extent) in extents() {
        let copy = copies[access].expect("it was just copied");
        caller[copy].extent = copies[extent.root].map(|root| Extent { root, ..extent });
    }
    for id in callee.blocks.indices() {
        caller
            .map_uses_in(first_block + id, |value| copies[value].expect("a used value is defined"));
    }
    caller[block].exit = Exit::Jump(FlowEdge { target: first_block, arguments });
}
