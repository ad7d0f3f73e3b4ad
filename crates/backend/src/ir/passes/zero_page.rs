//! Puts small arrays into the zero page, where an address is one byte. An index that is a byte then
//! need not be widened. The array that gains most starts at address 0, so that an offset into it is
//! already an address.
//!
//! ```text
//! t1 = widen i + &seen      =>     t1 = i + &seen        #00 SWP ;seen ADD2 LDA  =>  .seen ADD LDZ
//! t2 = *t1                         t2 = *t1
//! t3 = widen i + &first            t4 = *i               #00 SWP ;first ADD2 LDA  =>  LDZ
//! t4 = *t3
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
use crate::ir::{DataId, DataKind, Frequencies, IrOp, Literal, Program, Size, Statics, Value};

/// At `-Os`, an access in the zero page saves a byte. So in a program of at least this many
/// instructions, arrays leave the next number of bytes to spill slots and other variables. Both are
/// heuristics. At `-O2` nothing is reserved, because
/// those accesses run as many instructions wherever they are.
const LARGE_PROGRAM: usize = 256;
const RESERVED_BYTES: usize = 96;
/// The instructions that an access saves if its index is not widened, and if nothing is added to it.
const WIDEN_GAIN: f32 = 1.5;
const ADD_GAIN: f32 = 2.0;
/// The deepest address that is looked into. This arbitrary bound keeps the time linear.
const DEEPEST: usize = 5;
/// A block that runs over this many times as often as an earlier one is taken to be in a loop after it. Any
/// number a little above 1 would do.
const HOISTED_FACTOR: f32 = 1.5;

/// The array that a load or a store is in, and its address, if that is computed.
fn indexed_array(act: &Act, access: Value) -> Option<(DataId, Value)> {
    let (IrOp::Load(Some(AddressedObject::Data(id)))
    | IrOp::Store(Some(AddressedObject::Data(id)))) = act[access].op
    else {
        return None;
    };
    let (address, _) = act.access(access)?;
    (!act.is_literal(address)).then_some((id, address))
}

/// The `offset` of an address that is `offset + &array`.
fn offset_into(act: &Act, address: Value, array: DataId) -> Option<Value> {
    let start = Literal::Address(AddressedObject::Data(array), 0);
    let (op, offset, added) = act.as_binary(address)?;
    (op == Binary::Add && act.as_literal(added) == Some(start)).then_some(offset)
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

/// Gives addresses to the arrays that gain the most.
pub fn choose(
    program: &mut Program,
    graph: &CallGraph,
    frequencies: &IndexVec<ActId, f32>,
    goal: Goal,
) {
    let (statics, mut page) = (&program.statics, program.zero_page.clone());
    let instructions = graph.bottom_up().flat_map(|id| program.acts[id].instructions());
    if goal == Goal::Size && instructions.count() >= LARGE_PROGRAM {
        page.end = page.end.saturating_sub(RESERVED_BYTES);
    }
    // The ROM cannot fill the zero page, and a pointer into it could wrap around as it walks down.
    let fits = |(id, _): &(DataId, Value)| {
        let data = &statics.data[*id];
        data.kind == DataKind::Variable
            && data.image.is_zero()
            && !data.escapes
            && usize::from(data.size) <= page.len()
    };
    // What each array gains anywhere in the page, and what it gains besides at address 0.
    let mut gains: IndexVec<DataId, [f32; 2]> = statics.data.iter().map(|_| [0.0; 2]).collect();
    for id in graph.bottom_up().filter(|_| statics.checks != Checks::All) {
        let (act, mut analyses) = (&program.acts[id], None);
        for (block, contents) in act.blocks.iter_enumerated() {
            let arrays = contents.body.iter().filter_map(|&it| indexed_array(act, it));
            for (array, address) in arrays.filter(fits) {
                let runs = match goal {
                    Goal::Size => 1.0,
                    Goal::Speed => {
                        let analyses = analyses.get_or_insert_with(|| CfgAnalyses::of(act));
                        frequencies[id] * analyses.frequencies.block[block]
                    }
                };
                if is_made_of_bytes(act, address, array, DEEPEST) {
                    gains[array][0] += runs * WIDEN_GAIN;
                }
                if offset_into(act, address, array).is_some() {
                    gains[array][1] += runs * ADD_GAIN;
                }
            }
        }
    }
    let total = |id: &DataId| gains[*id][0] + gains[*id][1];
    let first = gains.indices().filter(|&id| gains[id][1] > 0.0 && page.start == 0);
    let first = first.rev().max_by(|a, b| total(a).total_cmp(&total(b)));
    let mut others =
        Vec::from_iter(gains.indices().filter(|&id| gains[id][0] > 0.0 && Some(id) != first));
    let for_each_byte = |id: &DataId| gains[*id][0] / f32::from(statics.data[*id].size);
    others.sort_by(|a, b| for_each_byte(b).total_cmp(&for_each_byte(a)));
    for id in first.into_iter().chain(others) {
        let data = &mut program.statics.data[id];
        if usize::from(data.size) <= page.len() {
            data.page_address = Some(page.start as u8);
            page.start += usize::from(data.size);
        }
    }
}

/// Shortens the addresses of the arrays that were chosen. Returns whether there are any.
pub fn run(act: &mut Act, statics: &Statics) -> bool {
    let chosen = |act: &Act, it: Value| {
        indexed_array(act, it).filter(|&(id, _)| statics.data[id].page_address.is_some())
    };
    if !act.instructions().any(|it| chosen(act, it).is_some()) {
        return false;
    }
    let mut narrower = AddressNarrower {
        defined_in: act.defining_blocks(),
        frequencies: CfgAnalyses::of(act).frequencies,
        hoisted: FxHashMap::default(),
    };
    for block in act.blocks.indices() {
        let mut narrowed = FxHashMap::default();
        for value in std::mem::take(&mut act[block].body) {
            if let Some((array, mut address)) = chosen(act, value) {
                if statics.data[array].page_address == Some(0) {
                    address = offset_into(act, address, array).unwrap_or(address);
                }
                if is_made_of_bytes(act, address, array, DEEPEST) {
                    address = narrower.narrow(act, block, address, &mut narrowed);
                }
                act[value].operands.last_mut().into_iter().for_each(|last| *last = address);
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

/// Computes the low bytes of addresses that are made of bytes.
struct AddressNarrower {
    defined_in: IndexVec<Value, BlockId>,
    frequencies: Frequencies,
    /// The bytes that were computed before the loops that use them.
    hoisted: FxHashMap<Value, Value>,
}

impl AddressNarrower {
    /// Adds the code to the end of `block`, in which the bytes in `known` are available. A part that
    /// was computed outside a loop stays outside it.
    fn narrow(
        &mut self,
        act: &mut Act,
        block: BlockId,
        value: Value,
        known: &mut FxHashMap<Value, Value>,
    ) -> Value {
        let (home, runs) = (self.defined_in[value], &self.frequencies.block);
        match act[value].op {
            IrOp::Literal(Literal::Number(number)) => act.number(number, Size::Byte),
            IrOp::Literal(address) => act.literal(address, Size::Byte),
            IrOp::Widen => act[value].operands[0],
            _ if let Some(&byte) = known.get(&value) => byte,
            _ if runs[home] * HOISTED_FACTOR < runs[block] => {
                let earlier = self.hoisted.get(&value).copied();
                let byte = earlier
                    .unwrap_or_else(|| self.narrow(act, home, value, &mut FxHashMap::default()));
                self.hoisted.insert(value, byte);
                byte
            }
            op => {
                let operands =
                    [0, 1].map(|at| self.narrow(act, block, act[value].operands[at], known));
                let byte = act.append(block, op, &operands, Some(Size::Byte), act[value].span);
                known.insert(value, byte);
                byte
            }
        }
    }
}
