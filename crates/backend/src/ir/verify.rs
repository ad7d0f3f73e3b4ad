//! The IR verifier. In a debug build it checks the rules of the graph after each pass, so that a
//! broken pass is named at once.

use super::{Act, Binary, Dominators, ENTRY, Exit, FlowGraph, IrOp, Size, Value};

pub fn verify(act: &Act, after: &str) {
    if !cfg!(debug_assertions) {
        return;
    }
    let check = |holds: bool, rule: &str| assert!(holds, "after {after}, {rule}:\n{act}");
    let flow = FlowGraph::of(act);
    let dominators = Dominators::of(act, &flow);
    check(flow.incoming[ENTRY].is_empty(), "an edge leads to the entry");
    let mut defined_in = act.value_table(None);
    for &id in &flow.order {
        let block = &act[id];
        block.parameters.iter().for_each(|&parameter| defined_in[parameter] = Some(id));
        let check_use = |value: Value, defined: Option<_>| {
            let dominates =
                defined.is_some_and(|defining_block| dominators.dominates(defining_block, id));
            check(act.is_literal(value) || dominates, "a value is used where it is not defined");
        };
        for &value in &block.body {
            act[value].operands.iter().for_each(|&operand| check_use(operand, defined_in[operand]));
            check(defined_in[value].replace(id).is_none(), "a value is defined twice");
            check(sizes_agree(act, value), "an operand has the wrong size");
        }
        for &[first, second] in block.body.array_windows() {
            let gives_two = act[first].op.has_effect() && act[first].size == Some(Size::Short);
            check(
                act[second].op != IrOp::SecondResult || gives_two,
                "a second result has no first",
            );
        }
        block.exit.values().for_each(|value| check_use(value, defined_in[value]));
        if let Exit::Branch(test, _) | Exit::Table(test, _) = block.exit {
            check(act.size(test) == Size::Byte, "a branch tests a short");
        }
        for edge in block.exit.edges() {
            let parameters = &act[edge.target].parameters;
            let agree = sizes(act, &edge.arguments) == sizes(act, parameters);
            check(agree, "an edge passes the wrong arguments");
        }
    }
}

fn sizes(act: &Act, values: &[Value]) -> Vec<Size> {
    values.iter().map(|&value| act.size(value)).collect()
}

fn sizes_agree(act: &Act, value: Value) -> bool {
    use Binary::{ShiftLeft, ShiftRight, SignedShiftRight};
    use Size::{Byte, Short};
    let operands = sizes(act, &act[value].operands);
    match (act[value].op, operands.as_slice(), act[value].size) {
        (IrOp::Binary(ShiftLeft | ShiftRight | SignedShiftRight), &[a, count], size) => {
            count == Byte && size == Some(a)
        }
        (IrOp::Binary(op), &[a, b], size) => a == b && size == Some(op.result_size(a)),
        (IrOp::Not, [Byte], Some(Byte)) | (IrOp::Widen, [Byte], Some(Short)) => true,
        (IrOp::Narrow | IrOp::High, [Short], Some(Byte)) => true,
        (IrOp::Join, [Byte, Byte], Some(Short)) => true,
        (IrOp::Load(_), [_], Some(_)) | (IrOp::Store(_), [_, _], None) => true,
        (op, ..) => op.has_effect() && !matches!(op, IrOp::Store(_)),
    }
}
