//! Exit value replacement: code after a loop gets a variable's last value from the new variable that
//! moved in step with it. The loop then no longer needs the old variable.
//!
//! ```text
//! B1(i, p): if *p == c goto B3 else B2          B1(p): if *p == c goto B3 else B2
//! B2: goto B1(i + 1, p + 1)               =>    B2: goto B1(p + 1)
//! B3: return i                                  B3: return p - text
//! ```

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ir::{Act, Binary, BlockId, CfgAnalyses, LoopId, Value};

/// Outside a loop, an old value equals `moved - base`.
#[derive(Clone, Copy)]
pub struct ExitValue {
    pub of_loop: LoopId,
    pub moved: Value,
    pub base: Value,
}

/// The key is the old value.
pub type ExitValues = FxHashMap<Value, ExitValue>;

pub fn replace(act: &mut Act, analyses: &CfgAnalyses, values: &ExitValues) {
    let CfgAnalyses { flow, loops, dominators, .. } = analyses;
    let subtraction = |act: &mut Act, old: Value| {
        act.create_binary(Binary::Subtract, values[&old].moved, values[&old].base, act[old].span)
    };
    let is_outside = |old: &Value, block: BlockId| {
        values.get(old).is_some_and(|it| !loops.contains(it.of_loop, block))
    };
    // Each value is computed in the first block after its loop, so that no later loop repeats that.
    let mut computed: IndexMap<(BlockId, Value), Value, FxBuildHasher> = IndexMap::default();
    for &block in &flow.order {
        let mut renamed = FxHashMap::default();
        act.for_each_use(block, |old| {
            renamed.extend(is_outside(&old, block).then_some((old, old)))
        });
        let mut olds = Vec::from_iter(renamed.keys().copied());
        olds.sort_unstable();
        for old in olds {
            let mut first = block;
            while is_outside(&old, dominators.parent[first]) {
                first = dominators.parent[first];
            }
            renamed.insert(
                old,
                *computed.entry((first, old)).or_insert_with(|| subtraction(act, old)),
            );
        }
        act.map_uses_in(block, |value| renamed.get(&value).copied().unwrap_or(value));

        for index in 0..act[block].exit.edges().len() {
            let edge = act.edge((block, index)).clone();
            if edge.arguments.iter().any(|it| is_outside(it, edge.target)) {
                let landing = act.split_edge((block, index));
                for (at, old) in edge.arguments.iter().enumerate() {
                    if is_outside(old, edge.target) {
                        let new = subtraction(act, *old);
                        act[landing].body.push(new);
                        act.edge_mut((landing, 0)).arguments[at] = new;
                    }
                }
            }
        }
    }
    for ((block, _), new) in computed {
        act[block].body.insert(0, new);
    }
}
