//! Dead code elimination: removes the instructions and block parameters that no side effect, test
//! or result depends on. That includes a call of an act that only computes its result.
//!
//! ```text
//! B1(x, sum):                B1(x):
//!     t1 = sum + x      =>       t2 = call f(x)
//!     t2 = call f(x)             goto B1(t2)
//!     goto B1(t2, t1)
//! ```
//!
//! `ublc show cfg --after dead_code` shows the result.

use rustc_hash::FxHashMap;

use crate::ir::{Act, ENTRY, Effects, FlowGraph, IrOp, Statics, Value};

pub fn run(act: &mut Act, statics: &Statics) {
    let flow = FlowGraph::of(act);
    let mut parameter_of = act.value_table((ENTRY, 0));
    // An act's own parameters are its signature, used or not.
    let mut pending: Vec<Value> = Vec::with_capacity(act.values.len());
    pending.extend(&act[ENTRY].parameters);
    // The two results of one call are removed together or not at all.
    let mut partners = FxHashMap::default();
    for &id in &flow.order {
        let block = &act[id];
        for (position, &parameter) in block.parameters.iter().enumerate() {
            parameter_of[parameter] = (id, position);
        }
        for (index, &value) in block.body.iter().enumerate() {
            match act[value].op {
                IrOp::Store(_) => pending.push(value),
                IrOp::SecondResult => partners
                    .extend([(value, block.body[index - 1]), (block.body[index - 1], value)]),
                op if op.has_effect() && !Effects::of(op, statics).is_harmless() => {
                    pending.push(value)
                }
                _ => {}
            }
        }
        pending.extend(block.exit.operands());
    }

    let mut live = act.value_table(false);
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        pending.extend(&act[value].operands);
        pending.extend(partners.get(&value));
        if act[value].op == IrOp::Parameter {
            let (block, position) = parameter_of[value];
            pending.extend(flow.incoming[block].iter().map(|&it| act.edge(it).arguments[position]));
        }
    }

    for &id in &flow.order {
        act[id].body.retain(|&value| live[value]);
        if act[id].parameters.iter().all(|&parameter| live[parameter]) {
            continue;
        }
        let parameters = std::mem::take(&mut act[id].parameters);
        for &edge in &flow.incoming[id] {
            let mut kept = parameters.iter().map(|&parameter| live[parameter]);
            act.edge_mut(edge).arguments.retain(|_| kept.next() == Some(true));
        }
        act[id].parameters = parameters.into_iter().filter(|&parameter| live[parameter]).collect();
    }
    act.keep_blocks(&flow.order);
}
