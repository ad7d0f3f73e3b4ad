//! Copies or clears a small aggregate with loads and stores, in place of a routine's loop.
//!
//! ```text
//! copy(from, to, 3)   =>   t1 = *from          a short
//!                          *to = t1
//!                          t2 = *(from + 2)    a byte
//!                          *(to + 2) = t2
//! ```

use rustc_hash::FxHashSet;

use super::Goal;
use crate::ir::{Act, Binary, BlockId, Literal, Object, Op, Service, Size, Value};

pub fn run(act: &mut Act, goal: Goal) {
    let longest = if goal == Goal::Speed { 10 } else { 4 };
    let mut fields = None;
    for block in act.blocks.indices() {
        for value in std::mem::take(&mut act[block].body) {
            let (source, target, length) = match (act[value].op, act[value].operands.as_slice()) {
                (Op::Service(Service::Copy), &[source, target, length]) => {
                    (Some(source), target, act.as_number(length))
                }
                (Op::Service(Service::Clear), &[target, length]) => {
                    (None, target, act.as_number(length))
                }
                _ => (None, value, None),
            };
            let Some(length) = length.filter(|&length| length <= longest) else {
                act[block].body.push(value);
                continue;
            };
            let fields = fields.get_or_insert_with(|| fields_of(act));
            let mut offset = 0;
            while offset < length {
                let is_byte = source.into_iter().chain([target]).any(|start| {
                    let Some(Literal::Address(object, at)) = act.as_literal(start) else {
                        return false;
                    };
                    let has = |at: u16, size: Size| {
                        fields.contains(&(object, at.wrapping_add(offset), size))
                    };
                    has(at, Size::Byte) || has(at.wrapping_add(1), Size::Short)
                });
                let size = if is_byte { Size::Byte } else { Size::of(length - offset) };
                let piece = match source {
                    Some(source) => {
                        let address = moved(act, block, source, offset, value);
                        append(act, block, Op::Load(None), &[address], Some(size), value)
                    }
                    None => act.number(0, size),
                };
                let address = moved(act, block, target, offset, value);
                append(act, block, Op::Store(None), &[piece, address], None, value);
                offset += size.bytes();
            }
        }
    }
}

/// The pieces of slots that the act reads or writes. A copy in the same pieces leaves `promote` free
/// to make each a variable.
fn fields_of(act: &Act) -> FxHashSet<(Object, u16, Size)> {
    let field = |value: Value| {
        let (address, size) = act.access(value)?;
        match act.as_literal(address)? {
            Literal::Address(slot @ Object::Slot(_), offset) => Some((slot, offset, size)),
            _ => None,
        }
    };
    act.values.indices().filter_map(field).collect()
}

fn moved(act: &mut Act, block: BlockId, address: Value, offset: u16, origin: Value) -> Value {
    let offset = act.number(offset, Size::Short);
    append(act, block, Op::Binary(Binary::Add), &[address, offset], Some(Size::Short), origin)
}

fn append(
    act: &mut Act,
    block: BlockId,
    op: Op,
    operands: &[Value],
    size: Option<Size>,
    origin: Value,
) -> Value {
    let value = act.create(op, operands, size, act[origin].span);
    act[block].body.push(value);
    value
}
