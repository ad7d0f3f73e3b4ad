//! Keeps a literal on the stack during a loop that often compares a value with it. Keep mode can then
//! compare the two without copying either of them. The commonest case is the bound of the loop.
//!
//! ```text
//! &loop ... INC2 DUP2 #0800 NEQ2 ?&loop     =>     #0800 SWP2 &loop ... INC2 NEQ2k ?&loop
//! ```
//!
//! The literal becomes a parameter of the loop's header. If stack allocation finds no room for that
//! parameter, the code pushes the literal in each iteration as before.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ir::{Act, CfgAnalyses, Literal, Value};

/// A literal is kept if it is compared at least this often in each iteration. Below that, as a
/// heuristic, the shuffles around it cost more than it saves.
const LEAST_TESTS: f32 = 0.7;

/// The new parameters, each with its literal.
pub type LoopLiterals = FxHashMap<Value, Literal>;

pub fn make_parameters(act: &mut Act, analyses: &CfgAnalyses) -> LoopLiterals {
    let (mut literals, frequencies) = (LoopLiterals::default(), &analyses.frequencies.block);
    if analyses.loops.all.is_empty() {
        return literals;
    }
    let uses = act.use_counts();
    for (id, the_loop) in analyses.loops.all.iter_enumerated().filter(|it| it.1.is_innermost) {
        // For each literal, the tests that would otherwise copy their other operand, and their runs.
        let mut tests: IndexMap<Value, (Vec<Value>, f32), FxBuildHasher> = IndexMap::default();
        for &block in &the_loop.blocks {
            if let Some(test) =
                act[block].exit.test().filter(|it| act[block].body.last() == Some(it))
                && let Some((op, value, literal)) = act.as_binary(test)
                && op.is_comparison()
                && act.as_literal(literal).is_some_and(|it| it != Literal::Number(0))
                && !act.is_literal(value)
                && uses[value] > 1
            {
                let (same, runs) = tests.entry(literal).or_default();
                same.push(test);
                *runs += frequencies[block];
            }
        }
        if let Some((literal, (same, runs))) =
            tests.into_iter().max_by(|a, b| a.1.1.total_cmp(&b.1.1))
            && runs >= LEAST_TESTS * frequencies[the_loop.header]
        {
            let parameter = act.add_parameter(the_loop.header, act.size(literal));
            for &edge in &analyses.flow.incoming[the_loop.header] {
                let is_inside = analyses.loops.contains(id, edge.0);
                act.edge_mut(edge).arguments.push(if is_inside { parameter } else { literal });
            }
            same.into_iter().for_each(|test| act[test].operands[1] = parameter);
            literals.extend(act.as_literal(literal).map(|it| (parameter, it)));
        }
    }
    literals
}
