//! Within a block, reads no memory whose value is at hand, and drops a store that another
//! overwrites unread.
//!
//! ```text
//! seed = t1          t3 = t1 + 1
//! t2 = seed     =>   seed = t3
//! t3 = t2 + 1
//! seed = t3
//! ```

use super::substitution::Substitution;
use crate::ir::{Access, Act, DataKind, Literal, Object, Op, Statics, Value};

/// How many recent accesses are remembered, which keeps the pass linear.
const WINDOW: usize = 12;

struct Known {
    access: Access,
    value: Value,
    /// The store that put it there, while nothing can have read it.
    unread_store: Option<Value>,
}

/// Returns whether anything changed.
pub fn run(act: &mut Act, statics: &Statics) -> bool {
    let mut substitution = Substitution::default();
    let mut dropped = act.value_table(false);
    let mut known: Vec<Known> = Vec::new();
    for block in act.blocks.indices() {
        known.clear();
        for index in 0..act[block].body.len() {
            let value = act[block].body[index];
            substitution.resolve_operands(act, value);
            let op = act[value].op;
            let Some(access) = Access::of(act, value) else {
                if op.may_write_anywhere() {
                    known.clear();
                } else if op.has_effect() {
                    known.iter_mut().for_each(|entry| entry.unread_store = None);
                }
                continue;
            };
            let same = known.iter().find(|entry| entry.access.is_same(&access));
            match (op, same) {
                (Op::Load(_), Some(entry)) => {
                    substitution.replace(value, entry.value);
                    dropped[value] = true;
                }
                (Op::Load(_), None) => {
                    for entry in
                        known.iter_mut().filter(|e| e.access.may_overlap(&access, act, statics))
                    {
                        entry.unread_store = None;
                    }
                    known.push(Known { access, value, unread_store: None });
                }
                _ => {
                    if let Some(store) = same.and_then(|entry| entry.unread_store) {
                        dropped[store] = true;
                    }
                    known.retain(|entry| !entry.access.may_overlap(&access, act, statics));
                    known.push(Known {
                        access,
                        value: act[value].operands[0],
                        unread_store: Some(value),
                    });
                }
            }
            if known.len() > WINDOW {
                known.remove(0);
            }
        }
        act[block].body.retain(|&value| !dropped[value]);
    }
    substitution.apply(act);
    dropped.iter().any(|&dropped| dropped)
}

/// Notes which object a literal address lies in, and reads a constant's bytes at compile time.
pub fn fold_access(act: &mut Act, statics: &Statics, value: Value) -> Option<Value> {
    let (address, size) = act.access(value)?;
    let Literal::Address(object, offset) = act.as_literal(address)? else { return None };
    if act.object_size(object, statics) - offset < size.bytes() {
        return None;
    }
    let (Op::Load(within) | Op::Store(within)) = &mut act[value].op else { return None };
    *within = Some(object);
    match (act[value].op, object) {
        (Op::Load(_), Object::Data(id)) if statics.data[id].kind != DataKind::Variable => {
            Some(act.literal(statics.data[id].image.read(offset, size)?, size))
        }
        _ => None,
    }
}
