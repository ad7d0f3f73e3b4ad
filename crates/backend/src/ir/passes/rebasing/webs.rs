//! Finds the webs of an act. A *web* is a set of SSA values that stand for one variable: block
//! parameters that are passed to each other, and the additions that step them. Any other value is a
//! web by itself.

use index_vec::IndexVec;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Act, Binary, BlockId, CfgAnalyses, ENTRY, EdgeId, IrOp, Literal, LoopId, Value};

/// The longest chain of additions that is followed back from an argument to a parameter. This
/// arbitrary bound keeps the time linear.
const MOST_STEPS: usize = 4;

/// An offset that is a load's address counts this many times. Without it, keep mode also saves the
/// copy of the pointer, so three instructions go and not two.
const LOADED_FACTOR: f32 = 1.5;

/// A place where a web meets the rest of the act.
#[derive(Clone, Copy)]
pub enum Border {
    /// This addition has a member and a literal as its operands.
    Offset(Value, Literal),
    /// This test for equality has a member at one index, and the other operand is to be rebased.
    Compared(Value, usize),
    /// An instruction's operand at an index needs the old value.
    Operand(Value, usize),
    /// So does the test or the result of a block's exit.
    Exit(BlockId, usize),
    /// An edge's argument at a position leaves the web.
    Leaves(EdgeId, usize),
    /// The definition of a value that is a web by itself.
    Defined(Value),
    /// An edge's argument at a position enters the web.
    Enters(EdgeId, usize),
}

#[derive(Default)]
pub struct Web {
    pub members: Vec<Value>,
    /// Each with how often it runs.
    pub borders: Vec<(Border, f32)>,
    /// Whether it has no parameter that edges pass values to, or step.
    is_single: bool,
}

pub struct Webs {
    pub all: Vec<Web>,
    pub of: IndexVec<Value, Option<usize>>,
}

/// The parameter that a value is a chain of steps from, with those steps.
fn steps_to(act: &Act, value: Value) -> Option<(Value, Vec<Value>)> {
    let (mut at, mut steps) = (value, Vec::new());
    while act[at].op != IrOp::Parameter {
        let (Binary::Add | Binary::Subtract, earlier, _) = act.as_binary(at)? else { return None };
        steps.push(std::mem::replace(&mut at, earlier));
        (steps.len() <= MOST_STEPS).then_some(())?;
    }
    Some((at, steps))
}

impl Webs {
    pub fn of(act: &Act, analyses: &CfgAnalyses) -> Webs {
        let mut sets = UnionFind::new(act.values.len());
        let mut is_member = act.value_table(false);
        let blocks = || analyses.flow.order.iter().copied().filter(|&block| block != ENTRY);
        blocks().flat_map(|block| &act[block].parameters).for_each(|&it| is_member[it] = true);
        let edges = |&from: &BlockId| act[from].exit.edges().iter().map(move |edge| (from, edge));
        for (from, edge) in analyses.flow.order.iter().flat_map(edges) {
            let enters_loop = analyses.loops.headed_by(edge.target).is_some()
                && !analyses.flow.is_retreating(from, edge.target);
            for (&parameter, &argument) in act[edge.target].parameters.iter().zip(&edge.arguments) {
                // A variable that starts from another, as an inner loop's may, is a web of its own.
                if let Some((origin, steps)) = steps_to(act, argument).filter(|it| is_member[it.0])
                    && (steps.is_empty() || !enters_loop)
                {
                    for member in steps.into_iter().chain([origin]) {
                        is_member[member] = true;
                        sets.union(member.index(), parameter.index());
                    }
                }
            }
        }
        let (mut webs, mut numbers) =
            (Webs { all: Vec::new(), of: act.value_table(None) }, FxHashMap::default());
        let values =
            blocks().flat_map(|block| act[block].parameters.iter().chain(&act[block].body));
        for &member in values.filter(|&&value| is_member[value]) {
            let number = *numbers.entry(sets.find_mut(member.index())).or_insert(webs.all.len());
            webs.all.resize_with(numbers.len(), Web::default);
            webs.all[number].members.push(member);
            webs.of[member] = Some(number);
        }
        // A single value can gain only if it has several offsets.
        let mut has_offset = act.value_table(false);
        for &sum in analyses.flow.order.iter().flat_map(|&block| &act[block].body) {
            if let Some((Binary::Add, value, added)) = act.as_binary(sum)
                && act.is_literal(added)
                && !act.is_literal(value)
                && webs.of[value].is_none()
                && std::mem::replace(&mut has_offset[value], true)
            {
                webs.of[value] = Some(webs.all.len());
                webs.all.push(Web { members: vec![value], borders: Vec::new(), is_single: true });
            }
        }
        webs
    }

    pub fn find_borders(
        &mut self,
        act: &Act,
        analyses: &CfgAnalyses,
        defined_in: &IndexVec<Value, BlockId>,
        weigh: impl Fn(f32) -> f32,
    ) {
        let (of, frequencies) = (&self.of, &analyses.frequencies);
        for web in self.all.iter_mut().filter(|web| web.is_single) {
            let frequency = frequencies.block[defined_in[web.members[0]]];
            web.borders.push((Border::Defined(web.members[0]), weigh(frequency)));
        }
        let mut is_loaded = act.value_table(false);
        for load in act.instructions().filter(|&it| matches!(act[it].op, IrOp::Load(_))) {
            is_loaded[act[load].operands[0]] = true;
        }
        let mut restored = FxHashSet::default();
        let mut add = |member: Value, border: Border, frequency: f32| {
            of[member]
                .into_iter()
                .for_each(|web| self.all[web].borders.push((border, weigh(frequency))));
        };
        for &block in &analyses.flow.order {
            let here = frequencies.block[block];
            for &user in &act[block].body {
                for (index, &operand) in act[user].operands.iter().enumerate() {
                    match act.as_binary(user) {
                        _ if of[operand].is_none() || index == 0 && of[user] == of[operand] => {}
                        Some((Binary::Add, _, right)) if let Some(it) = act.as_literal(right) => {
                            add(
                                operand,
                                Border::Offset(user, it),
                                if is_loaded[user] { LOADED_FACTOR * here } else { here },
                            )
                        }
                        Some((Binary::Equal | Binary::NotEqual, a, b))
                            if let other = [b, a][index]
                                && of[other].is_none() =>
                        {
                            let computed = if act.is_literal(other) {
                                here
                            } else {
                                frequencies.block[defined_in[other]]
                            };
                            add(operand, Border::Compared(user, index), computed)
                        }
                        // The old value is computed once in a block, and before any loop that does not
                        // change it.
                        _ => {
                            let unchanged =
                                |&id: &LoopId| !analyses.loops.contains(id, defined_in[operand]);
                            let outermost =
                                analyses.loops.enclosing(block).take_while(unchanged).last();
                            let place = outermost.map_or(block, |id| {
                                analyses.dominators.parent[analyses.loops.all[id].header]
                            });
                            let runs = if restored.insert((operand, place)) {
                                frequencies.block[place]
                            } else {
                                0.0
                            };
                            add(operand, Border::Operand(user, index), runs)
                        }
                    }
                }
            }
            for (index, &operand) in act[block].exit.operands().iter().enumerate() {
                add(operand, Border::Exit(block, index), here);
            }
            for (index, edge) in act[block].exit.edges().iter().enumerate() {
                let pairs = act[edge.target].parameters.iter().zip(&edge.arguments).enumerate();
                for (at, (&parameter, &argument)) in pairs.filter(|it| of[*it.1.0] != of[*it.1.1]) {
                    add(
                        argument,
                        Border::Leaves((block, index), at),
                        frequencies.edge(block, index),
                    );
                    add(
                        parameter,
                        Border::Enters((block, index), at),
                        frequencies.edge(block, index),
                    );
                }
            }
        }
    }
}
