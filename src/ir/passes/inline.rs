//! Puts an act's body in place of a call, where the act is tiny, is called once, or is small and
//! called often. The call itself costs little; the gain is that the other passes see both sides.
//!
//! ```text
//! twice(x): return x + x          =>   main(): t1 = 21 + 21
//! main():   t1 = call twice(21)
//! ```

use index_vec::IndexVec;

use super::Goal;
use crate::ir::{
    Act, ActId, BlockId, BlockName, CallGraph, ENTRY, Edge, Exit, Holder, Linkage, Literal,
};
use crate::ir::{Object, Op, Program, Shape, SlotId, Statics, Value};

// Limits on `weight`.
const TINY: usize = 3;
const SMALL_AND_HOT: usize = 24;
const CALLED_ONCE: usize = 160;
/// A caller this large takes only tiny acts, which bounds both growth and compile time.
const FULL: usize = 600;

/// The variables of an inlined act no longer share memory with those of its siblings.
const MOST_SLOT_BYTES: usize = 32;
/// A call is hot if it is guessed to run this often, or half as often for an act of half the size.
const HOT: f32 = 4.0;
const VERY_HOT: f32 = 16.0;

/// What deciding on a call needs to know of the callee.
#[derive(Clone, Copy)]
pub struct Candidate {
    weight: usize,
    has_slots: bool,
    has_loop: bool,
    can_be_copied: bool,
}

impl Candidate {
    /// `None` for an act that must stay an act.
    pub fn of(act: &Act, statics: &Statics) -> Option<Candidate> {
        let slots = act.used_slots(statics);
        let slot_bytes: usize = slots.iter().map(|&slot| usize::from(act.slots[slot].size)).sum();
        let is_named_by_raw_code = slots.iter().any(|&slot| act.slots[slot].pinned);
        let can_be_copied = act.instructions().all(|value| match act[value].op {
            Op::Assembly(id) => statics.assemblies[id].can_be_copied,
            _ => true,
        });
        // The passes leave the blocks in an order in which only a loop's edges go back.
        let has_loop = (act.blocks.iter_enumerated())
            .any(|(id, block)| block.exit.edges().iter().any(|edge| edge.target <= id));
        let (weight, has_slots) = (weight(act, statics), !slots.is_empty());
        let candidate = Candidate { weight, has_slots, has_loop, can_be_copied };
        (slot_bytes <= MOST_SLOT_BYTES && !is_named_by_raw_code).then_some(candidate)
    }
}

/// Roughly a third of the act's bytes.
fn weight(act: &Act, statics: &Statics) -> usize {
    let instructions = act.instructions().map(|value| match act[value].op {
        Op::Assembly(id) => statics.assemblies[id].words.len().div_ceil(2),
        _ => 1,
    });
    instructions.sum::<usize>() + act.blocks.len() - 1
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inlined {
    Nothing,
    /// No call had an argument or a result, so neither side can learn much from the other.
    WithoutValues,
    WithValues,
}

pub struct Inliner<'a> {
    pub graph: &'a CallGraph,
    pub frequencies: &'a IndexVec<ActId, f32>,
    pub candidates: IndexVec<ActId, Option<Candidate>>,
    pub goal: Goal,
}

impl Inliner<'_> {
    /// Inlines into one act, whose callees have had their turn.
    pub fn run(&self, program: &mut Program, id: ActId) -> Inlined {
        let chosen = self.choose(program, id);
        if chosen.is_empty() {
            return Inlined::Nothing;
        }
        let act = &program.acts[id];
        let mut calls = chosen.iter().map(|&(block, index, _)| &act[act[block].body[index]]);
        let passes_values = calls.any(|call| !call.operands.is_empty() || call.size.is_some());
        let placeholder = Act::new(String::new(), program.acts[id].span, Linkage::Ordinary);
        let mut caller = std::mem::replace(&mut program.acts[id], placeholder);
        // The last call goes first, so that splitting its block moves no other.
        for &(block, index, callee) in chosen.iter().rev() {
            splice(&mut caller, block, index, &program.acts[callee]);
        }
        program.acts[id] = caller;
        if passes_values { Inlined::WithValues } else { Inlined::WithoutValues }
    }

    fn choose(&self, program: &Program, id: ActId) -> Vec<(BlockId, usize, ActId)> {
        let act = &program.acts[id];
        let mut total = weight(act, &program.statics);
        let mut shape = None;
        let mut chosen = Vec::new();
        for (block, contents) in act.blocks.iter_enumerated() {
            for (index, &call) in contents.body.iter().enumerate() {
                let Op::Call(callee) = act[call].op else { continue };
                let Some(candidate) = self.candidates[callee] else { continue };
                let body = &program.acts[callee];
                let is_only_use =
                    self.graph.call_sites[callee] == 1 && !self.graph.address_taken[callee];
                // Slots cost more in the frame of a recursive act than a call saves.
                let is_allowed = !self.graph.is_recursive(callee)
                    && (candidate.can_be_copied || is_only_use)
                    && !(candidate.has_slots && self.graph.is_recursive(id))
                    && matches_signature(act, call, body);
                let mut frequency = || {
                    let shape = shape.get_or_insert_with(|| Shape::of(act));
                    let frequency = self.frequencies[id] * shape.frequencies.block[block];
                    // One arm among many is guessed to be rare, but some arm runs in each turn.
                    if shape.loops.around[block].is_some() {
                        frequency.max(HOT / 2.0)
                    } else {
                        frequency
                    }
                };
                let is_worth_it = match candidate.weight {
                    weight if weight <= TINY && self.goal == Goal::Speed || weight <= 1 => true,
                    weight if total + weight > FULL => false,
                    weight if is_only_use => {
                        // Its time goes on its loop, and the passes are quicker on two small acts.
                        let gains_little = self.goal == Goal::Speed
                            && candidate.has_loop
                            && weight > SMALL_AND_HOT
                            && !lends_a_variable(act, call)
                            && frequency() < VERY_HOT;
                        !gains_little && (weight <= CALLED_ONCE || act.linkage == Linkage::Vector)
                    }
                    weight => {
                        weight <= SMALL_AND_HOT
                            && self.goal == Goal::Speed
                            && frequency() * SMALL_AND_HOT as f32
                                >= HOT * weight.max(SMALL_AND_HOT / 2) as f32
                    }
                };
                if is_allowed && is_worth_it {
                    total += candidate.weight;
                    chosen.push((block, index, callee));
                }
            }
        }
        chosen
    }
}

/// Whether a call passes the address of a local variable, which can then leave memory if the call
/// is inlined.
fn lends_a_variable(act: &Act, call: Value) -> bool {
    let is_local = |it| matches!(act.as_literal(it), Some(Literal::Address(Object::Slot(_), _)));
    act[call].operands.iter().copied().any(is_local)
}

/// A cast can make a call whose arguments are not the act's. That call is left as it is.
pub fn matches_signature(caller: &Act, call: Value, callee: &Act) -> bool {
    let passed = caller[call].operands.iter().map(|&argument| caller.size(argument));
    let taken = callee[ENTRY].parameters.iter().map(|&parameter| callee.size(parameter));
    passed.eq(taken)
        && callee.blocks.iter().all(|block| match block.exit {
            Exit::Return(result) => result.map(|value| callee.size(value)) == caller[call].size,
            _ => true,
        })
}

/// Replaces the call at `index` of `block` by a copy of the callee.
pub fn splice(caller: &mut Act, block: BlockId, index: usize, callee: &Act) {
    let name = BlockName { construct: "call", number: 0, part: "end" };
    let rest = caller.split_block(block, index + 1, name);
    let call = caller[block].body.remove(index);
    let arguments = std::mem::take(&mut caller[call].operands);
    // The call's value becomes the parameter that receives the result, so its uses stay as they are.
    if caller[call].size.is_some() {
        caller[call].op = Op::Parameter;
        caller[rest].parameters.push(call);
    }

    let first_block = caller.blocks.next_idx();
    // Only the slots still in use are copied. The dead ones would double with each level of calls.
    let mut slots: IndexVec<SlotId, Option<SlotId>> = callee.slots.iter().map(|_| None).collect();
    let mut object = |caller: &mut Act, object: Object| match object {
        Object::Slot(slot) => Object::Slot(
            *slots[slot].get_or_insert_with(|| caller.slots.push(callee.slots[slot].clone())),
        ),
        other => other,
    };
    let mut copies: IndexVec<Value, Option<Value>> = callee.value_table(None);
    for original in &callee.blocks {
        let id = caller.blocks.push(original.clone());
        for &value in original.parameters.iter().chain(&original.body) {
            let mut instruction = callee[value].clone();
            if let Op::Load(Some(within)) | Op::Store(Some(within)) = &mut instruction.op {
                *within = object(caller, *within);
            }
            copies[value] = Some(caller.values.push(instruction));
        }
        let copy = &mut caller[id];
        for value in copy.parameters.iter_mut().chain(&mut copy.body) {
            *value = copies[*value].expect("it was just copied");
        }
        copy.exit.edges_mut().iter_mut().for_each(|edge| edge.target += first_block);
        if let Exit::Return(result) = copy.exit {
            copy.exit = Exit::Jump(Edge::passing(rest, result.as_slice()));
        }
    }
    let copied = |holder: &Holder| Some(Holder { value: copies[holder.value]?, ..holder.clone() });
    caller.holders.extend(callee.holders.iter().filter_map(copied));
    let mut copy_literal = |value: Value| {
        let literal = match callee.as_literal(value) {
            Some(Literal::Address(named, offset)) => {
                Literal::Address(object(caller, named), offset)
            }
            Some(number) => number,
            None => return,
        };
        copies[value] = Some(caller.literal(literal, callee.size(value)));
    };
    callee.blocks.indices().for_each(|id| callee.for_each_use(id, &mut copy_literal));
    for id in callee.blocks.indices() {
        caller
            .map_uses_in(first_block + id, |value| copies[value].expect("a used value is defined"));
    }
    caller[block].exit = Exit::Jump(Edge { target: first_block, arguments });
}
