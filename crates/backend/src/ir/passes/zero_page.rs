//! Puts small arrays into the zero page, where an address is one byte. An index that is a byte then
//! need not be widened.
//!
//! ```text
//! t1 = widen i + &used      =>     t1 = i + &used        #00 SWP ;used ADD2 LDA  =>  .used ADD LDZ
//! t2 = *t1                         t2 = *t1
//! ```
//!
//! An element is inside its array, so its address is below 256. The low bytes of a sum or a product
//! depend only on the low bytes of the operands, so the whole address can be computed in bytes.
//!
//! `ublc show cfg --after zero_page` shows the result.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::Goal;
use crate::ir::{Act, ActId, AddressedObject, Binary, BlockId, CallGraph, CfgAnalyses, Checks};
use crate::ir::{DataId, DataKind, IrOp, Literal, Program, Size, Statics, Value};

/// The bytes of the zero page that arrays leave for spill slots and other variables. This heuristic
/// is more than any benchmark needs.
const RESERVED_BYTES: usize = 96;
/// The deepest address that is looked into. This arbitrary bound keeps the time linear.
const DEEPEST: usize = 5;

/// The array that a load or a store is in, if its address can be computed in bytes.
fn indexed_array(act: &Act, access: Value) -> Option<DataId> {
    let (IrOp::Load(Some(AddressedObject::Data(id)))
    | IrOp::Store(Some(AddressedObject::Data(id)))) = act[access].op
    else {
        return None;
    };
    let (address, _) = act.access(access)?;
    (!act.is_literal(address) && is_made_of_bytes(act, address, id, DEEPEST)).then_some(id)
}

fn is_made_of_bytes(act: &Act, value: Value, array: DataId, depth: usize) -> bool {
    match act[value].op {
        IrOp::Literal(Literal::Address(object, _)) => object == AddressedObject::Data(array),
        IrOp::Literal(_) | IrOp::Widen => true,
        IrOp::Binary(Binary::Add | Binary::Subtract | Binary::Multiply) if depth > 0 => {
            act[value].operands.iter().all(|&it| is_made_of_bytes(act, it, array, depth - 1))
        }
        _ => false,
    }
}

/// Marks the arrays that gain the most for each byte that they take.
pub fn choose(
    program: &mut Program,
    graph: &CallGraph,
    frequencies: &IndexVec<ActId, f32>,
    goal: Goal,
) {
    let statics = &program.statics;
    let mut room = program.zero_page.len().saturating_sub(RESERVED_BYTES);
    // The ROM cannot fill the zero page, and a pointer into it could wrap around as it walks down.
    let fits = |id: &DataId| {
        let data = &statics.data[*id];
        data.kind == DataKind::Variable
            && data.image.is_zero()
            && !data.escapes
            && usize::from(data.size) <= room
    };
    let mut gains: IndexVec<DataId, f32> = statics.data.iter().map(|_| 0.0).collect();
    for id in graph.bottom_up().filter(|_| statics.checks != Checks::All) {
        let (act, mut analyses) = (&program.acts[id], None);
        for (block, contents) in act.blocks.iter_enumerated() {
            for array in contents.body.iter().filter_map(|&it| indexed_array(act, it)).filter(fits)
            {
                let analyses = analyses.get_or_insert_with(|| CfgAnalyses::of(act));
                let runs = frequencies[id] * analyses.frequencies.block[block];
                gains[array] += if goal == Goal::Speed { runs } else { 1.0 }
                    / f32::from(statics.data[array].size);
            }
        }
    }
    let mut arrays = Vec::from_iter(gains.indices().filter(|&id| gains[id] > 0.0));
    arrays.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
    for id in arrays {
        let data = &mut program.statics.data[id];
        if let Some(left) = room.checked_sub(data.size.into()) {
            (room, data.has_byte_addresses) = (left, true);
        }
    }
}

/// Gives the accesses to the marked arrays addresses of one byte. Returns whether there are any.
pub fn run(act: &mut Act, statics: &Statics) -> bool {
    let is_marked = |act: &Act, it: Value| {
        indexed_array(act, it).is_some_and(|id| statics.data[id].has_byte_addresses)
    };
    if !act.instructions().any(|it| is_marked(act, it)) {
        return false;
    }
    for block in act.blocks.indices() {
        let mut narrowed = FxHashMap::default();
        for value in std::mem::take(&mut act[block].body) {
            if is_marked(act, value) {
                let last = act[value].operands.len() - 1;
                act[value].operands[last] =
                    narrow(act, block, act[value].operands[last], &mut narrowed);
            }
            // A value that is live across a call may need a frame, so it is computed again.
            if act[value].op.is_call() {
                narrowed.clear();
            }
            act[block].body.push(value);
        }
    }
    true
}

/// Computes the low byte of an address that is made of bytes, at the end of a block.
fn narrow(
    act: &mut Act,
    block: BlockId,
    value: Value,
    narrowed: &mut FxHashMap<Value, Value>,
) -> Value {
    if let Some(&byte) = narrowed.get(&value) {
        return byte;
    }
    let byte = match act[value].op {
        IrOp::Literal(Literal::Number(number)) => act.number(number, Size::Byte),
        IrOp::Literal(address) => act.literal(address, Size::Byte),
        IrOp::Widen => act[value].operands[0],
        op => {
            let operands = [0, 1].map(|at| narrow(act, block, act[value].operands[at], narrowed));
            act.append(block, op, &operands, Some(Size::Byte), act[value].span)
        }
    };
    narrowed.insert(value, byte);
    byte
}
