//! A compile-time model of the two stacks. The search runs each choice on a model that only counts
//! the cost. It then runs the best choice again, on a model that writes the code.

use ublc_source::Span;
use ublc_uxn::Opcode;

use super::layout::{ItemPlace, StackItem, StackLayout};
use super::shuffles::{self, Reach};
use crate::codegen::instruction::{CodeLine, Cost, MachineInstruction, StackId, sized};

/// Where a model's code goes.
pub trait Sink {
    fn emit(&mut self, instruction: MachineInstruction);

    /// Opcodes for the working stack, made to work on `stack`.
    fn shuffle(&mut self, opcodes: &[Opcode], stack: StackId) {
        opcodes.iter().for_each(|&opcode| self.emit(MachineInstruction::Op(stack.opcode(opcode))));
    }

    /// Code that a unit needs with every choice, so that the search does not have to count it.
    fn unavoidable(&mut self, _: impl Iterator<Item = CodeLine>) {}
}

impl Sink for Cost {
    fn emit(&mut self, instruction: MachineInstruction) {
        *self += instruction.cost();
    }

    fn shuffle(&mut self, opcodes: &[Opcode], _: StackId) {
        *self += Cost { instructions: opcodes.len() as u32, bytes: opcodes.len() as u32 };
    }
}

/// Adds to a block's lines. A shuffle counts as code for `span`.
pub struct CodeLineWriter<'a> {
    pub lines: &'a mut Vec<CodeLine>,
    pub span: Span,
}

impl Sink for CodeLineWriter<'_> {
    fn emit(&mut self, instruction: MachineInstruction) {
        self.lines.push((instruction, self.span));
    }

    fn unavoidable(&mut self, lines: impl Iterator<Item = CodeLine>) {
        self.lines.extend(lines);
        self.span = self.lines.last().map_or(self.span, |line| line.1);
    }
}

/// A value that is wanted on a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueSource {
    pub item: StackItem,
    /// The instruction that pushes it, if it is not allocated to the stacks.
    pub load: Option<MachineInstruction>,
}

#[derive(Clone, Copy)]
pub struct StackModel<S> {
    pub layout: StackLayout,
    /// The bytes on each stack above the layout's items: the operands that were fetched so far.
    pub operand_bytes: [u16; 2],
    pub sink: S,
}

impl StackModel<Cost> {
    pub fn counting(layout: StackLayout) -> StackModel<Cost> {
        StackModel::new(layout, Cost::default())
    }
}

impl<S: Sink> StackModel<S> {
    pub fn new(layout: StackLayout, sink: S) -> StackModel<S> {
        StackModel { layout, operand_bytes: [0; 2], sink }
    }

    #[inline]
    pub fn reach(&mut self, reach: Reach, ItemPlace { item, stack, index, depth }: ItemPlace) {
        let depth = depth + self.operand_bytes[stack as usize];
        shuffles::reach(reach, item.size(), depth, |opcodes| self.sink.shuffle(opcodes, stack));
        if reach != Reach::Copy {
            self.layout[stack].remove(index.into());
        }
    }

    /// Drops the items that are not wanted, from the top down.
    pub fn retain(&mut self, is_wanted: impl Fn(StackItem) -> bool) {
        for stack in StackId::BOTH {
            while let Some(place) = self.layout[stack].find(stack, |item| !is_wanted(item)) {
                self.reach(Reach::Drop, place);
            }
        }
    }

    /// Brings an item, or a copy of it, to the top of a stack, and leaves it out of the layout.
    #[inline(always)]
    pub fn lift(&mut self, place: ItemPlace, to: StackId, copies: bool) {
        let crosses = place.stack != to;
        let keeps =
            copies && crosses && place.depth + self.operand_bytes[place.stack as usize] == 0;
        if !keeps {
            self.reach(if copies { Reach::Copy } else { Reach::Move }, place);
        }
        if crosses {
            let stash = if keeps { Opcode::STH.keep() } else { Opcode::STH };
            self.sink.shuffle(&[sized(stash, place.item.size())], place.stack);
        }
    }

    /// Moves an item to the top of a stack.
    pub fn raise(&mut self, place: ItemPlace, to: StackId) {
        self.lift(place, to, false);
        self.layout[to].push(place.item);
    }

    /// Like `lift`, for a value wherever it is.
    pub fn fetch(&mut self, source: ValueSource, to: StackId, copies: bool) {
        match source.load {
            Some(load) => self.sink.emit(load.on(to)),
            None => self.lift(self.place(source.item, to), to, copies),
        }
    }

    pub fn place(&self, item: StackItem, first: StackId) -> ItemPlace {
        self.layout
            .find(item, first)
            .expect("a live value that was allocated to the stacks is on one")
    }
}
