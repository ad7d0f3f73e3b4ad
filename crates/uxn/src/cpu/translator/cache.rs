//! Holds the traces and their exits. When it is full, everything in it is dropped.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::MAX_STEPS;
use super::code::{
    Kind, LEFT_IN_ACCUMULATOR, Label, NOWHERE, Operation, Quad, RIGHT_IS_CONSTANT, Register,
    Registers, Value, ZERO,
};
use super::dispatch::Handler;
use super::link::{Chain, Entry, Link, Root, move_tops};
use super::stacks::{Byte, Extent, InputSet, SLOTS, Short, Slot};
use crate::cpu::CircularStack;

/// No instruction needs more quadruples or exits than a sixteenth of this.
const ROOM_FOR_A_TRACE: usize = 16 * MAX_STEPS as usize;

/// A point on the way from the start of a root trace. It has all that the plain interpreter or a side
/// trace needs in order to go on from there.
#[derive(Clone)]
pub struct Exit {
    pub pc: Short,
    pub steps: u16,
    pub extent: Extent,
    /// Its part of [`Cache::changes`].
    pub changes: Range<u32>,
    /// The inputs that are in their registers.
    pub inputs: InputSet,
    /// The first register that is not in use.
    pub next_register: Register,
    /// The number of side traces on the way.
    pub depth: u8,
    /// The guard that a side trace may be attached to.
    pub guard: Option<Label>,
    pub heat: u8,
}

/// Everything in it grows with the code, because fresh memory takes longer than a short run.
#[derive(Default)]
pub struct Cache {
    pub code: Vec<Quad>,
    pub entries: Vec<Entry>,
    pub links: Vec<Link>,
    /// Each has the same number as its link.
    pub chains: Vec<Chain>,
    pub exits: Vec<Exit>,
    pub changes: Vec<(Slot, Byte)>,
    roots: FxHashMap<u16, Root>,
    /// The label of the root trace at each address. This is quicker than `roots`.
    labels: Vec<Label>,
    /// For each address with no trace, the labels of the chains that lead there.
    unchained: FxHashMap<u16, Vec<Label>>,
}

impl Cache {
    pub fn is_full(&self) -> bool {
        self.code.len().max(self.exits.len()) + ROOM_FOR_A_TRACE > NOWHERE.into()
    }

    #[inline(always)]
    pub fn root_at(&self, pc: u16) -> Option<Label> {
        self.labels.get(usize::from(pc)).copied().filter(|&label| label != NOWHERE)
    }

    pub fn add_root(&mut self, pc: u16, root: Root) {
        self.labels.resize(self.labels.len().max(usize::from(pc) + 1), NOWHERE);
        self.labels[usize::from(pc)] = root.label;
        self.roots.insert(pc, root);
        for label in self.unchained.remove(&pc).unwrap_or_default() {
            self.chain(label, pc);
        }
    }

    fn chain(&mut self, label: Label, pc: u16) {
        let Some(root) = self.roots.get(&pc) else {
            return self.unchained.entry(pc).or_default().push(label);
        };
        let quad = &mut self.code[usize::from(label)];
        let index = usize::from(quad.index);
        self.chains[index] = Chain::new(&self.links[index], root);
        quad.target = root.label + 1;
    }

    /// Returns an `Enter` for this entry.
    pub fn add_entry(&mut self, entry: Entry) -> Quad {
        self.entries.push(entry);
        let (index, nothing) = (self.entries.len() as u16 - 1, Value::constant(0));
        Quad { index, ..Quad::new(Operation::Enter, false, nothing, nothing) }
    }

    /// Adds a trace that goes on at `pc` after `steps` instructions, and returns its label.
    pub fn add_trace(&mut self, body: &[Quad], link: Link, pc: Value, steps: u16) -> Label {
        let index = self.links.len() as u16;
        let end =
            |operation| Quad { index, ..Quad::new(operation, false, pc, Value::constant(steps)) };
        self.links.push(link);
        self.chains.push(Chain::default());
        // A handler checks the length of the code only once, so a spare quadruple follows the last.
        self.code.pop();
        let start = self.code.len();
        self.code.extend(body);
        self.code.extend(pc.as_constant().map(|_| end(Operation::Chain)));
        self.code.extend([end(Operation::Link); 2]);
        choose_handlers(&mut self.code[start..]);
        for (quad, label) in self.code[start..].iter().zip(start as Label..) {
            if quad.kind.operation().is_guard() {
                self.exits[usize::from(quad.index)].guard = Some(label);
            }
        }
        if let Some(pc) = pc.as_constant() {
            self.chain((start + body.len()) as Label, pc);
        }
        start as Label
    }

    pub fn changes_of(&self, exit: &Exit) -> &[(Slot, Byte)] {
        &self.changes[exit.changes.start as usize..exit.changes.end as usize]
    }

    /// Gives the stacks what they hold at an exit. Returns its `pc`, and the steps since the start of
    /// the root trace.
    pub fn take_exit(
        &self,
        exit: u16,
        stacks: &mut [CircularStack; 2],
        registers: &Registers,
    ) -> (u16, u16) {
        let exit = &self.exits[usize::from(exit)];
        let (changes, value) = (self.changes_of(exit), |it: Byte| it.get(stacks, registers));
        let pc = u16::from_be_bytes(exit.pc.map(value));
        // All the values are read first, since some of them come from the slots that change.
        let mut values = [0; SLOTS];
        values.iter_mut().zip(changes).for_each(|(it, &(_, byte))| *it = value(byte));
        for (&(slot, _), &value) in changes.iter().zip(&values) {
            let stack = &mut stacks[slot.stack as usize];
            stack.bytes[slot.index(stack)] = value;
        }
        move_tops(stacks, exit.extent.tops);
        (pc, exit.steps)
    }
}

/// Gives each quadruple of a trace the mode and the handler that suit its operands and its neighbours.
fn choose_handlers(trace: &mut [Quad]) {
    let mut accumulator = None;
    for quad in trace.iter_mut() {
        let operation = quad.kind.operation();
        if operation.is_commutative() && accumulator == Some(quad.right.register) {
            (quad.left, quad.right) = (quad.right, quad.left);
        }
        let left = if accumulator == Some(quad.left.register) { LEFT_IN_ACCUMULATOR } else { 0 };
        let right = if quad.right.register == ZERO { RIGHT_IS_CONSTANT } else { 0 };
        quad.kind = Kind::new(operation, quad.kind.is_short(), left | right);
        accumulator = Some(quad.result).filter(|&it| it != ZERO).or(accumulator);
    }
    for index in 1..trace.len() {
        trace[index - 1].handler = Handler::before(trace[index - 1].kind, trace[index].kind);
    }
}
