//! Turns variables in memory into values, which later passes can follow and the code generator can
//! keep on the stacks. This is the construction of SSA form by Cytron, Ferrante, Rosen, Wegman and
//! Zadeck: a variable needs a block parameter on the dominance frontier of its assignments.
//!
//! ```text
//!     i = 0                goto B1(0)
//!     goto B1     =>   B1(i.1):
//! B1: i = i + 1            i.2 = i.1 + 1
//!     goto B1              goto B1(i.2)
//! ```
//!
//! A field or an element counts as a variable too, if its slot is only reached at constant offsets.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::substitution::Substitution;
use crate::ir::{Act, BlockId, Dominators, Flow, Holder, Op, Size, SlotId, Value};

struct Variable {
    size: Size,
    slot: SlotId,
    offset: u16,
    assigned_in: Vec<BlockId>,
    /// The blocks that read it before assigning it. If there is none, it needs no parameter.
    read_in: Vec<BlockId>,
}

impl Variable {
    /// The block that gives it a value before every read, as a declaration does, if there is one. Outside
    /// what that block dominates it is dead, so an inner loop's variables add nothing to the outer ones.
    fn origin(&self, flow: &Flow, dominators: &Dominators) -> Option<BlockId> {
        let assignments = self.assigned_in.iter().copied().filter(|&block| flow.reaches(block));
        let top = assignments.reduce(|a, b| if dominators.dominates(b, a) { b } else { a })?;
        let is_below = |&block: &BlockId| block != top && dominators.dominates(top, block);
        self.read_in.iter().filter(|&&block| flow.reaches(block)).all(is_below).then_some(top)
    }
}

/// The variables, and which of them each address literal means.
#[derive(Default)]
struct Variables {
    all: Vec<Variable>,
    by_address: FxHashMap<Value, usize>,
}

impl Variables {
    fn accessed_by(&self, act: &Act, value: Value) -> Option<usize> {
        let (address, _) = act.access(value)?;
        self.by_address.get(&address).copied()
    }
}

/// Returns whether anything changed.
pub fn run(act: &mut Act) -> bool {
    let variables = find_variables(act);
    if variables.all.is_empty() {
        return false;
    }
    let flow = Flow::of(act);
    let dominators = Dominators::of(act, &flow);
    let parameters = place_parameters(act, &variables, &flow, &dominators);
    rename(act, &variables, &parameters, &flow, &dominators);
    act.keep_blocks(&flow.order);
    true
}

fn find_variables(act: &Act) -> Variables {
    // Each access to a slot: the offset, the bytes, and the literal that is its address.
    let mut pieces: Vec<(SlotId, u16, u16, Value)> = Vec::new();
    for (address, size) in act.instructions().filter_map(|value| act.access(value)) {
        if let Some((slot, offset)) = act.as_slot_address(address) {
            pieces.push((slot, offset, size.bytes(), address));
        }
    }
    if pieces.is_empty() {
        return Variables::default();
    }
    let mut other_uses = act.use_counts();
    pieces.iter().for_each(|piece| other_uses[piece.3] -= 1);
    pieces.sort_unstable();
    pieces.dedup();

    // A slot stays in memory if its address has any other use, or if two of its pieces overlap.
    let mut stays: IndexVec<SlotId, bool> = act.slots.iter().map(|slot| slot.pinned).collect();
    for (address, _) in other_uses.iter_enumerated().filter(|(_, count)| **count > 0) {
        if let Some((slot, _)) = act.as_slot_address(address) {
            stays[slot] = true;
        }
    }
    for &[(slot, offset, bytes, _), (next_slot, next_offset, ..)] in pieces.array_windows() {
        stays[slot] |= slot == next_slot && next_offset - offset < bytes;
    }

    let mut variables = Variables::default();
    for (slot, offset, bytes, address) in pieces.into_iter().filter(|piece| !stays[piece.0]) {
        variables.by_address.insert(address, variables.all.len());
        let size = Size::of(bytes);
        variables.all.push(Variable {
            size,
            slot,
            offset,
            assigned_in: Vec::new(),
            read_in: Vec::new(),
        });
    }
    for (id, block) in act.blocks.iter_enumerated() {
        for &value in &block.body {
            let Some(index) = variables.accessed_by(act, value) else { continue };
            let variable = &mut variables.all[index];
            match act[value].op {
                _ if variable.assigned_in.last() == Some(&id) => {}
                Op::Store(_) => variable.assigned_in.push(id),
                _ => variable.read_in.push(id),
            }
        }
    }
    variables
}

/// Adds the parameters, and returns each block's new ones with their variables.
fn place_parameters(
    act: &mut Act,
    variables: &Variables,
    flow: &Flow,
    dominators: &Dominators,
) -> IndexVec<BlockId, Vec<(usize, Value)>> {
    let mut frontier: IndexVec<BlockId, Vec<BlockId>> = act.block_table(Vec::new());
    for &join in flow.order.iter().filter(|&&block| flow.is_join(block)) {
        for mut block in flow.predecessors(join) {
            while block != dominators.parent[join] && frontier[block].last() != Some(&join) {
                frontier[block].push(join);
                block = dominators.parent[block];
            }
        }
    }

    let mut parameters: IndexVec<BlockId, Vec<(usize, Value)>> = act.block_table(Vec::new());
    for (index, variable) in
        variables.all.iter().enumerate().filter(|(_, it)| !it.read_in.is_empty())
    {
        let origin = variable.origin(flow, dominators);
        let may_be_live = |&&join: &&BlockId| {
            origin.is_none_or(|it| it != join && dominators.dominates(it, join))
        };
        let mut pending = variable.assigned_in.clone();
        while let Some(block) = pending.pop() {
            for &join in frontier[block].iter().filter(may_be_live) {
                if parameters[join].last().is_none_or(|&(last, _)| last != index) {
                    parameters[join].push((index, act.add_parameter(join, variable.size)));
                    pending.push(join);
                }
            }
        }
    }
    parameters
}

/// Walks down the dominator tree, knowing the value that each variable has.
fn rename(
    act: &mut Act,
    variables: &Variables,
    parameters: &IndexVec<BlockId, Vec<(usize, Value)>>,
    flow: &Flow,
    dominators: &Dominators,
) {
    let mut current: Vec<Value> = variables.all.iter().map(|it| act.number(0, it.size)).collect();
    let mut undo: Vec<(BlockId, usize, Value)> = Vec::new();
    let mut substitution = Substitution::default();
    for block in dominators.preorder(flow) {
        while let Some((_, variable, earlier)) =
            undo.pop_if(|entry| !dominators.dominates(entry.0, block))
        {
            current[variable] = earlier;
        }
        let mut assign = |current: &mut [Value], variable: usize, value: Value| {
            undo.push((block, variable, std::mem::replace(&mut current[variable], value)));
        };
        for &(variable, parameter) in &parameters[block] {
            assign(&mut current, variable, parameter);
            note_holder(act, &variables.all[variable], parameter);
        }
        let mut body = std::mem::take(&mut act[block].body);
        body.retain(|&value| {
            let Some(variable) = variables.accessed_by(act, value) else { return true };
            match act[value].op {
                Op::Store(_) => {
                    assign(&mut current, variable, act[value].operands[0]);
                    note_holder(act, &variables.all[variable], current[variable]);
                }
                _ => substitution.replace(value, current[variable]),
            }
            false
        });
        act[block].body = body;
        for edge in act[block].exit.edges_mut() {
            edge.arguments.extend(parameters[edge.target].iter().map(|entry| current[entry.0]));
        }
    }
    substitution.apply(act);
}

fn note_holder(act: &mut Act, variable: &Variable, value: Value) {
    let slot = &act.slots[variable.slot];
    let Some(declaration) = slot.declaration else { return };
    let name = match slot.size == variable.size.bytes() {
        true => slot.name.clone(),
        false => format!("{}@{}", slot.name, variable.offset).into(),
    };
    act.holders.push(Holder { value, declaration, name, is_borrowed: false });
}
