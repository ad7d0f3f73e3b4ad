//! Holds the traces, their constants and their exits. When it is full, everything in it is dropped.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::code::{Kind, Label, Words, blank_words, entry_index, operation_index};
use super::stacks::{Byte, Extent, SLOTS, Short, Slot, Temporary};
use super::{MAX_STEPS, dispatch};
use crate::cpu::Machine;

/// The code from this label on stays blank. Each exit has one of these labels, and its guard jumps
/// there until the exit has a trace of its own.
const FIRST_EXIT: Label = 0xc000;
/// No instruction needs more labels, exits or constants than a sixteenth of this.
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
    /// The number of registers that are in use.
    pub temporaries: Temporary,
    /// The number of side traces on the way.
    pub depth: u8,
    /// The guard that a side trace may be attached to.
    pub guard: Option<Label>,
    pub heat: u8,
}

pub struct Cache {
    pub words: Box<Words>,
    /// The label of the next operation. Label 0 means that there is no trace.
    pub end: Label,
    last: Kind,
    constants: FxHashMap<u16, u16>,
    exits: Vec<Exit>,
    pub changes: Vec<(Slot, Byte)>,
    roots: Vec<u16>,
}

impl Cache {
    pub fn new() -> Cache {
        let (constants, exits, changes, roots) = Default::default();
        Cache { words: blank_words(), end: 1, last: Kind(0), constants, exits, changes, roots }
    }

    pub fn is_full(&self) -> bool {
        usize::from(self.end) + ROOM_FOR_A_TRACE > FIRST_EXIT.into()
            || usize::from(FIRST_EXIT) + self.exits.len() + ROOM_FOR_A_TRACE > Label::MAX.into()
            || self.constants.len() + 2 * ROOM_FOR_A_TRACE > u16::MAX.into()
    }

    pub fn clear(&mut self) {
        self.roots.drain(..).for_each(|pc| self.words[entry_index(pc)] = 0);
        self.constants.clear();
        self.exits.clear();
        self.changes.clear();
        self.end = 1;
        self.last = Kind(0);
    }

    pub fn root_at(&self, pc: u16) -> Option<Label> {
        Some(self.words[entry_index(pc)]).filter(|&label| label != 0)
    }

    pub fn add_root(&mut self, pc: u16, label: Label) {
        self.words[entry_index(pc)] = label;
        self.roots.push(pc);
    }

    pub fn constant_register(&mut self, value: u16) -> u16 {
        let next = u16::from(Temporary::MAX) + 1 + self.constants.len() as u16;
        let register = *self.constants.entry(value).or_insert(next);
        self.words[usize::from(register)] = value;
        register
    }

    pub fn append(&mut self, kind: Kind, operands: &[u16]) {
        let at = operation_index(self.end);
        self.words[at] = kind.0.into();
        self.words[at + 1..][..operands.len()].copy_from_slice(operands);
        self.words[operation_index(self.end - self.last.length())] =
            dispatch::first_word(self.last, kind);
        (self.end, self.last) = (self.end + kind.length(), kind);
    }

    pub fn add_exit(&mut self, exit: Exit) -> Label {
        self.exits.push(exit);
        FIRST_EXIT + (self.exits.len() - 1) as Label
    }

    pub fn exit(&mut self, label: Label) -> &mut Exit {
        &mut self.exits[usize::from(label - FIRST_EXIT)]
    }

    pub fn changes_of(&self, exit: &Exit) -> &[(Slot, Byte)] {
        &self.changes[exit.changes.start as usize..exit.changes.end as usize]
    }

    /// Gives the machine the stacks that it has at an exit. Returns its `pc`, and the steps since
    /// the start of the root trace.
    pub fn take_exit(&self, label: Label, machine: &mut Machine) -> (u16, u16) {
        let exit = &self.exits[usize::from(label - FIRST_EXIT)];
        let (changes, value) = (self.changes_of(exit), |it: Byte| it.value(machine, &self.words));
        let pc = u16::from_be_bytes(exit.pc.map(value));
        // All the values are read first, since some of them come from the slots that change.
        let mut values = [0; SLOTS];
        values.iter_mut().zip(changes).for_each(|(it, &(_, byte))| *it = value(byte));
        for (&(slot, _), &value) in changes.iter().zip(&values) {
            machine.stacks[usize::from(slot.stack)].bytes[slot.index(machine)] = value;
        }
        for (stack, top) in machine.stacks.iter_mut().zip(exit.extent.tops) {
            stack.top = stack.top.wrapping_add_signed(top.into());
        }
        (pc, exit.steps)
    }
}
