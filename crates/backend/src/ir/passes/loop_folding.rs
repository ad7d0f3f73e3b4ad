//! The opposite of loop rotation, for size. A `for` loop tests its bound twice: once before the first
//! iteration, and once after each. This pass makes the loop start with a jump to the second test.
//!
//! ```text
//!     if start < end goto B1(start) else B2            goto B3(start)
//! B1(i): ...                                  =>   B1(i): ...
//!     if i + 1 != end goto B1(i + 1) else B2           goto B3(i + 1)
//!                                                  B3(t1): if t1 < end goto B1(t1) else B2
//! ```
//!
//! `ublc show cfg -Os --after rotate` shows the result.

use crate::ir::{Act, Binary, CfgAnalyses, CounterEnd, Exit, FlowEdge, LoopId, Operands, Value};

/// Returns whether anything changed.
pub fn run(act: &mut Act, analyses: &CfgAnalyses) -> bool {
    let (defined_in, mut changed) = (act.defining_blocks(), false);
    for id in analyses.loops.all.indices() {
        let is_invariant = |value: Value| {
            defined_in.get(value).is_some_and(|&block| !analyses.loops.contains(id, block))
        };
        changed |= fold_loop(act, analyses, id, is_invariant).is_some();
    }
    changed
}

fn fold_loop(
    act: &mut Act,
    analyses: &CfgAnalyses,
    id: LoopId,
    is_invariant: impl Fn(Value) -> bool,
) -> Option<()> {
    let header = analyses.loops.all[id].header;
    let [(guard, enters), (latch, _)] = analyses.flow.incoming[header][..] else { return None };
    // An inner loop may have taken over the exit of either block.
    let Exit::Branch(first_test, first_edges) = act[guard].exit.clone() else { return None };
    let counter = analyses.counter(act, id).filter(|it| it.step == 1)?;
    let CounterEnd::At(end) = counter.end else { return None };
    let op = match (act.as_binary(first_test)?, enters) {
        ((Binary::Less, a, b) | (Binary::Greater, b, a), 0) if (a, b) == (counter.start, end) => {
            Binary::Less
        }
        ((Binary::NotEqual, a, b), 0) | ((Binary::Equal, a, b), 1)
            if (b, a) == (counter.start, end) =>
        {
            Binary::NotEqual
        }
        _ => return None,
    };
    let (entry, skip) = (&first_edges[enters], &first_edges[1 - enters]);
    let [again, done] =
        [counter.back_edge, 1 - counter.back_edge].map(|at| act.edge((latch, at)).clone());
    (skip.target == done.target && is_invariant(end)).then_some(())?;

    // The code after the loop must get its values from the new test, whichever way that was reached.
    let mut pairs: Vec<(Value, Value)> =
        entry.arguments.iter().copied().zip(again.arguments).collect();
    let variables = pairs.len();
    let results = skip.arguments.iter().copied().zip(done.arguments);
    let results: Vec<usize> = results
        .map(|pair| {
            pairs.iter().position(|&it| it == pair).unwrap_or_else(|| {
                pairs.push(pair);
                pairs.len() - 1
            })
        })
        .collect();
    let test = act.add_block(act[header].name.part("test"), act[latch].span);
    let parameters =
        Vec::from_iter(pairs.iter().map(|pair| act.add_parameter(test, act.size(pair.0))));
    let position = act[header].parameters.iter().position(|&it| it == counter.parameter)?;
    let goes_on = act.append_binary(test, op, parameters[position], end);
    let results = Vec::from_iter(results.into_iter().map(|at| parameters[at]));
    let edges = [
        FlowEdge::passing(header, &parameters[..variables]),
        FlowEdge::passing(done.target, &results),
    ];
    act[test].exit = Exit::Branch(goes_on, edges);
    let (first, later): (Operands, Operands) = pairs.into_iter().unzip();
    act[guard].exit = Exit::Jump(FlowEdge::passing(test, &first));
    act[latch].exit = Exit::Jump(FlowEdge::passing(test, &later));
    Some(())
}
