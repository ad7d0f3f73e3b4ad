//! Side-effect analysis, also called mod/ref analysis: what a call of each act may read, write and
//! do. Without it, every call would have to be treated as if it did everything.
//!
//! A summary is made from the act's own instructions and the summaries of its callees, so callees
//! come first. Later passes only remove effects, so a summary stays true.

use super::{Act, ActId, AddressedObject, CallGraph, CfgAnalyses, CounterEnd, DataId, DataKind};
use super::{Exit, FlowGraph, IrOp, Linkage, Program, Service, Statics, Value, may_alias, ports};

/// A set with more variables than this stands for all memory. This arbitrary bound keeps the time
/// linear.
const MOST_VARIABLES: usize = 32;

/// A set of places in memory. An act's own locals are never in it, because no caller can see them.
#[derive(Clone, Debug, Default)]
pub struct MemorySet {
    is_everything: bool,
    /// Whether it holds all that a pointer can reach.
    has_escaped: bool,
    variables: Vec<DataId>,
}

#[derive(Clone, Debug)]
pub struct Effects {
    pub reads: MemorySet,
    pub writes: MemorySet,
    /// Whether it may use a device, end the program or fail a check.
    pub is_observable: bool,
    /// Whether it may run for ever.
    pub may_diverge: bool,
}

const NOTHING: MemorySet =
    MemorySet { is_everything: false, has_escaped: false, variables: Vec::new() };
const ESCAPED: MemorySet =
    MemorySet { is_everything: false, has_escaped: true, variables: Vec::new() };
const EVERYTHING: MemorySet =
    MemorySet { is_everything: true, has_escaped: true, variables: Vec::new() };

const fn observable(reads: MemorySet, writes: MemorySet) -> Effects {
    Effects { reads, writes, is_observable: true, may_diverge: false }
}

static NONE: Effects =
    Effects { reads: NOTHING, writes: NOTHING, is_observable: false, may_diverge: false };
static COPYING: Effects =
    Effects { reads: ESCAPED, writes: ESCAPED, is_observable: false, may_diverge: false };
static TALKING: Effects = observable(NOTHING, NOTHING);
static SHOWING: Effects = observable(ESCAPED, NOTHING);
static TRANSFERRING: Effects = observable(ESCAPED, ESCAPED);
/// After a failed check, the REPL and the debugger can show any variable.
static CHECKING: Effects = observable(EVERYTHING, NOTHING);
static UNKNOWN: Effects =
    Effects { reads: EVERYTHING, writes: EVERYTHING, is_observable: true, may_diverge: true };

impl MemorySet {
    pub fn is_empty(&self) -> bool {
        !self.has_escaped && self.variables.is_empty()
    }

    pub fn has_escaped(&self) -> bool {
        self.has_escaped
    }

    /// Adds the object that an access is within. `None` is an access through a pointer.
    pub fn add(&mut self, within: Option<AddressedObject>, statics: &Statics) {
        match within {
            Some(AddressedObject::Slot(_)) => {}
            Some(AddressedObject::Data(id)) if statics.data[id].kind != DataKind::Variable => {}
            Some(AddressedObject::Data(id)) => self.add_variable(id),
            Some(AddressedObject::Act(_)) | None => self.has_escaped = true,
        }
    }

    fn add_variable(&mut self, id: DataId) {
        if self.variables.len() == MOST_VARIABLES {
            *self = EVERYTHING;
        } else if !self.is_everything && !self.variables.contains(&id) {
            self.variables.push(id);
        }
    }

    pub fn extend(&mut self, other: &MemorySet) {
        self.is_everything |= other.is_everything;
        self.has_escaped |= other.has_escaped;
        other.variables.iter().for_each(|&id| self.add_variable(id));
    }

    /// Whether an access of the `act` within an object, or through a pointer, may touch the set.
    pub fn meets(&self, within: Option<AddressedObject>, act: &Act, statics: &Statics) -> bool {
        let aliases = |other| may_alias(within, other, act, statics);
        self.is_everything
            || self.has_escaped && aliases(None)
            || self.objects().any(|object| aliases(Some(object)))
    }

    /// Whether two sets may have a place in common.
    pub fn overlaps(&self, other: &MemorySet, act: &Act, statics: &Statics) -> bool {
        let mut members = self.objects().map(Some).chain(self.has_escaped.then_some(None));
        self.is_everything && !other.is_empty() || members.any(|it| other.meets(it, act, statics))
    }

    fn objects(&self) -> impl Iterator<Item = AddressedObject> {
        self.variables.iter().copied().map(AddressedObject::Data)
    }
}

impl Effects {
    /// The effects of any instruction but a load or a store, which [`super::Access`] describes.
    pub fn of(op: IrOp, statics: &Statics) -> &Effects {
        match op {
            IrOp::Call(callee) => statics.effects.get(callee).unwrap_or(&UNKNOWN),
            IrOp::CallIndirect | IrOp::Assembly(_) => &UNKNOWN,
            IrOp::Probe(_) => &CHECKING,
            IrOp::Service(Service::Copy | Service::Clear) => &COPYING,
            IrOp::Service(Service::Wide(_)) => &NONE,
            IrOp::Input(_) | IrOp::Service(Service::Getc | Service::Eof) => &TALKING,
            IrOp::Service(Service::Print(..) | Service::Fail) => &SHOWING,
            // A device can reach only the memory whose address the program has taken.
            IrOp::Output(port) if ports::may_write_memory(port) => &TRANSFERRING,
            IrOp::Output(_) => &SHOWING,
            _ => &NONE,
        }
    }

    /// Whether a second call gives the first one's result and does nothing new, if the arguments and
    /// the memory that it reads are the same.
    pub fn is_pure(&self) -> bool {
        self.writes.is_empty() && !self.is_observable
    }

    /// Whether only its result shows that it has run.
    pub fn is_harmless(&self) -> bool {
        self.is_pure() && !self.may_diverge
    }

    fn extend(&mut self, other: &Effects) {
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        self.is_observable |= other.is_observable;
        self.may_diverge |= other.may_diverge;
    }
}

/// Gives every act in use a summary. The acts of a recursion share one.
pub fn summarise(program: &mut Program, graph: &CallGraph) {
    program.statics.effects = program.acts.iter().map(|_| UNKNOWN.clone()).collect();
    for group in &graph.groups {
        let mut effects = Effects { may_diverge: group.is_recursive, ..NONE.clone() };
        // A call inside the group adds nothing to what the group's other instructions do.
        group.acts.iter().for_each(|&id| program.statics.effects[id] = NONE.clone());
        group.acts.iter().for_each(|&id| add_act(&mut effects, program, id));
        group.acts.iter().for_each(|&id| program.statics.effects[id] = effects.clone());
    }
}

fn add_act(effects: &mut Effects, program: &Program, id: ActId) {
    let (act, statics) = (&program.acts[id], &program.statics);
    for value in act.instructions() {
        match act[value].op {
            IrOp::Load(within) => effects.reads.add(within, statics),
            IrOp::Store(within) => effects.writes.add(within, statics),
            // A local array is cleared or copied into, which no caller can see.
            IrOp::Service(Service::Clear) if is_local(act, act[value].operands[0]) => {}
            IrOp::Service(Service::Copy) if is_local(act, act[value].operands[1]) => {
                effects.reads.add(None, statics)
            }
            op => effects.extend(Effects::of(op, statics)),
        }
    }
    // A deep act ends the program if its frame does not fit.
    effects.is_observable |=
        act.linkage == Linkage::Deep || act.blocks.iter().any(|block| block.exit == Exit::Stop);
    // Only a pure act is asked whether it ends, and the answer takes an analysis of its loops.
    effects.may_diverge = effects.may_diverge || !effects.is_pure() || !only_counts(act);
}

fn is_local(act: &Act, address: Value) -> bool {
    act.as_slot_address(address).is_some()
}

/// Whether every loop of the act is a counted one, so that it ends.
fn only_counts(act: &Act) -> bool {
    let flow = FlowGraph::of(act);
    let headers = flow.order.iter().filter(|&&block| flow.is_loop_header(block)).count();
    if headers == 0 {
        return true;
    }
    let (analyses, defined_in) = (CfgAnalyses::of(act), act.defining_blocks());
    let ends = |id| match analyses.counter(act, id).map(|counter| counter.end) {
        Some(CounterEnd::At(bound)) => !analyses.loops.contains(id, defined_in[bound]),
        end => end.is_some(),
    };
    let is_reducible = flow.order.iter().all(|&block| {
        let mut closing = flow.predecessors(block).filter(|&from| flow.is_retreating(from, block));
        closing.all(|from| analyses.dominators.dominates(block, from))
    });
    is_reducible && analyses.loops.all.indices().all(ends)
}
