//! What lies on the two stacks, and a model of them that writes the code for each change.

use super::moves::{self, Reach};
use crate::codegen::homes::{Home, Homes};
use crate::codegen::instruction::{CellId, Cost, Instruction, Stack, Variable, sized};
use crate::ir::{Act, Size, Value};
use crate::uxn::Opcode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    pub value: Value,
    pub size: Size,
}

pub type Items = Vec<Item>;

/// An act's items on each stack, the top last.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout([Items; 2]);

impl std::ops::Index<Stack> for Layout {
    type Output = Items;
    fn index(&self, stack: Stack) -> &Items {
        &self.0[stack as usize]
    }
}

impl std::ops::IndexMut<Stack> for Layout {
    fn index_mut(&mut self, stack: Stack) -> &mut Items {
        &mut self.0[stack as usize]
    }
}

/// An item's stack, and its index there.
pub type Spot = (Stack, usize);

pub fn bytes_of<'a>(items: impl IntoIterator<Item = &'a Item>) -> u16 {
    items.into_iter().map(|item| item.size.bytes()).sum()
}

impl Layout {
    /// The uppermost copy of a value, on the stack `first` if that has one.
    pub fn find(&self, value: Value, first: Stack) -> Option<Spot> {
        let on =
            |stack: Stack| Some((stack, self[stack].iter().rposition(|item| item.value == value)?));
        on(first).or_else(|| on(first.other()))
    }

    pub fn holds(&self, value: Value) -> bool {
        self.find(value, Stack::Working).is_some()
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.0.iter().flatten()
    }
}

/// The stacks while code is chosen. The search only counts what a choice would cost, and then runs
/// the best one again to write it down.
pub struct Model<'a> {
    pub act: &'a Act,
    pub homes: &'a Homes,
    pub layout: Layout,
    pub cost: Cost,
    pub written: Option<Vec<Instruction>>,
}

impl Model<'_> {
    pub fn emit(&mut self, instruction: Instruction) {
        self.cost += instruction.cost();
        if let Some(written) = &mut self.written {
            written.push(instruction);
        }
    }

    pub fn push(&mut self, value: Value, stack: Stack) {
        self.layout[stack].push(Item { value, size: self.act.size(value) });
    }

    fn reach(&mut self, reach: Reach, (stack, index): Spot) -> Item {
        let item = self.layout[stack][index];
        let depth = bytes_of(&self.layout[stack][index + 1..]);
        moves::reach(reach, item.size, depth, |opcode| {
            self.emit(Instruction::Op(stack.opcode(opcode)))
        });
        if reach != Reach::Copy {
            self.layout[stack].remove(index);
        }
        item
    }

    pub fn drop(&mut self, spot: Spot) {
        self.reach(Reach::Drop, spot);
    }

    /// Drops the items that are not wanted, from the top down.
    pub fn retain(&mut self, is_wanted: impl Fn(Value) -> bool) {
        for stack in Stack::BOTH {
            for index in (0..self.layout[stack].len()).rev() {
                if !is_wanted(self.layout[stack][index].value) {
                    self.drop((stack, index));
                }
            }
        }
    }

    /// Brings an item, or a copy of it, to the top of a stack.
    pub fn raise(&mut self, spot @ (from, index): Spot, to: Stack, copies: bool) {
        let is_top = index + 1 == self.layout[from].len();
        if is_top && from == to && !copies {
            return;
        }
        let keeps = copies && is_top && from != to;
        let item = match keeps {
            true => self.layout[from][index],
            false => self.reach(if copies { Reach::Copy } else { Reach::Move }, spot),
        };
        if from != to {
            let stash = sized(if keeps { Opcode::STH.keep() } else { Opcode::STH }, item.size);
            self.emit(Instruction::Op(from.opcode(stash)));
        }
        self.layout[to].push(item);
    }

    /// Brings a value to the top of a stack from wherever it is.
    pub fn fetch(&mut self, value: Value, to: Stack, copies: bool) {
        if let Some(spot) = self.layout.find(value, to) {
            return self.raise(spot, to, copies);
        }
        let size = self.act.size(value);
        self.emit(match (self.homes.of[value], self.act.as_literal(value)) {
            (Home::Cell(cell), _) => Instruction::Load(Variable::Cell(cell), size, to),
            (_, Some(literal)) => Instruction::Push(literal, size, to),
            _ => unreachable!("a live value whose home is a stack lies on one"),
        });
        self.push(value, to);
    }

    /// Writes a value to a cell, from the stack that it is on.
    pub fn store(&mut self, value: Value, cell: CellId, copies: bool) {
        let (stack, _) = self.layout.find(value, Stack::Working).unwrap_or((Stack::Working, 0));
        self.fetch(value, stack, copies);
        self.emit(Instruction::Store(Variable::Cell(cell), self.act.size(value), stack));
        self.layout[stack].pop();
    }
}
