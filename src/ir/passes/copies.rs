//! Copies or clears a small aggregate with loads and stores, in place of a routine's loop.
//!
//! ```text
//!                                      Store(Load(v0), v1)
//! Copy(v0, v1, 3)                 =>   Store(Load(Add(v0, 2)), Add(v1, 2))
//! ```

use super::Goal;
use crate::ir::{Act, Binary, BlockId, Op, Service, Size, Value};

pub fn run(act: &mut Act, goal: Goal) {
    let longest = if goal == Goal::Speed { 10 } else { 4 };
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
            for offset in (0..length).step_by(2) {
                let size = Size::of(length - offset);
                let piece = match source {
                    Some(source) => {
                        let address = moved(act, block, source, offset, value);
                        append(act, block, Op::Load(None), &[address], Some(size), value)
                    }
                    None => act.number(0, size),
                };
                let address = moved(act, block, target, offset, value);
                append(act, block, Op::Store(None), &[piece, address], None, value);
            }
        }
    }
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
