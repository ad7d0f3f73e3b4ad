//! The ways to carry out one step, and the code for each.

use smallvec::SmallVec;

use super::Problem;
use super::layout::{Item, Layout, Model, Spot, bytes_of};
use crate::codegen::Level;
use crate::codegen::budget::Allowance;
use crate::codegen::homes::Home;
use crate::codegen::instruction::{Instruction, Stack};
use crate::codegen::steps::{Action, Position};
use crate::ir::{ENTRY, Value};

/// The most bytes that the search puts on the return stack.
pub const MOST_PARKED_BYTES: u16 = 8;
/// On a fuller working stack, no operand is fetched early.
const MOST_BYTES_TO_PREPARE: u16 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// An item that is moved to the top of a stack first, which may pay off in later steps.
    first: Option<(Stack, u8, Stack)>,
    stack: Stack,
    is_mirrored: bool,
    keeps: bool,
    /// Whether an offer to fetch an operand early is declined.
    declines: bool,
}

impl Choice {
    const PLAIN: Choice = Choice {
        first: None,
        stack: Stack::Working,
        is_mirrored: false,
        keeps: false,
        declines: false,
    };
}

#[derive(Clone, Copy, PartialEq)]
struct Operand {
    value: Value,
    /// Whether it must still lie on a stack after the step.
    stays: bool,
}

type Operands = SmallVec<[Operand; 4]>;

pub type Choices = SmallVec<[Choice; 16]>;

impl Problem<'_> {
    /// Whether a value must still lie on a stack after a step.
    pub fn stays(&self, value: Value, position: Position) -> bool {
        self.homes.of[value] == Home::Stack && self.liveness.is_live(value, position)
    }

    /// A step's operands, with the copies that were fetched early in their places.
    fn operands(&self, position: Position, layout: &Layout) -> Operands {
        let (step, demand) = (&self.steps[position], &self.demands[position as usize]);
        let mut operands = Operands::new();
        for (&value, &stays) in step.pattern.operands.iter().zip(&demand.stays) {
            operands.push(Operand { value, stays });
        }
        for &(index, copy) in step.prepared.iter().filter(|entry| layout.holds(entry.1)) {
            operands[index] = Operand { value: copy, stays: false };
        }
        operands
    }

    /// The ways that are worth trying. Some only prepare for later steps.
    pub fn choices(&self, position: Position, layout: &Layout) -> Choices {
        let step = &self.steps[position];
        let mut choices = Choices::from_slice(&[Choice::PLAIN]);
        let mut vary = |change: fn(Choice) -> Choice| {
            (0..choices.len()).for_each(|index| choices.push(change(choices[index])));
        };
        match step.action {
            Action::Start => return choices,
            Action::Prepare { .. }
                if bytes_of(&layout[Stack::Working]) >= MOST_BYTES_TO_PREPARE =>
            {
                return Choices::from_slice(&[Choice { declines: true, ..Choice::PLAIN }]);
            }
            _ if self.level == Level::O0 => return choices,
            Action::Prepare { .. } => {
                vary(|choice| Choice { declines: true, ..choice });
                return choices;
            }
            Action::Run => {}
        }

        let operands = self.operands(position, layout);
        let spots: SmallVec<[Spot; 4]> =
            operands.iter().filter_map(|it| layout.find(it.value, Stack::Working)).collect();
        let are_distinct = !matches!(operands[..], [a, b] if a == b);
        if step.pattern.can_keep && are_distinct && operands.iter().any(|it| it.stays) {
            vary(|choice| Choice { keeps: true, ..choice });
        }
        if step.pattern.mirrored.is_some() && !spots.is_empty() && are_distinct {
            vary(|choice| Choice { is_mirrored: true, ..choice });
        }
        if step.pattern.takes_either_stack && spots.iter().any(|spot| spot.0 == Stack::Return) {
            vary(|choice| Choice { stack: Stack::Return, ..choice });
        }

        let plain = choices.len();
        let mut begin_with = |spot: Spot, to: Stack| {
            (0..plain).for_each(|index| {
                choices.push(Choice { first: Some((spot.0, spot.1 as u8, to)), ..choices[index] })
            });
        };
        for &(stack, index) in spots.iter().take(2) {
            if index + 1 < layout[stack].len() && self.stays(layout[stack][index].value, position) {
                begin_with((stack, index), stack);
            }
        }
        let working = &layout[Stack::Working];
        if let Some(top) = working.last()
            && working.len() > 1
            && self.stays(top.value, position)
            && bytes_of(&layout[Stack::Return]) + top.size.bytes() <= MOST_PARKED_BYTES
        {
            begin_with((Stack::Working, working.len() - 1), Stack::Return);
        }
        choices
    }

    /// Carries out a step. Afterwards the stacks hold just the values that stay on them.
    pub fn perform(&self, model: &mut Model, position: Position, choice: Choice) {
        let step = &self.steps[position];
        match step.action {
            Action::Start if step.block == ENTRY => self.take_arguments(model, position),
            Action::Start => {}
            Action::Prepare { .. } if choice.declines => {}
            Action::Prepare { value, user, is_only_use } => {
                model.fetch(value, Stack::Working, !is_only_use || self.stays(value, user));
                model.layout[Stack::Working].pop();
                step.result.into_iter().for_each(|copy| model.push(copy, Stack::Working));
            }
            Action::Run => {
                if let Some((from, index, to)) = choice.first {
                    model.raise((from, index.into()), to, false);
                }
                if let Some(allowance) = self.waits[position as usize].allowance {
                    self.share_out(model, position, allowance);
                }
                self.run(model, position, choice);
            }
        }
    }

    fn take_arguments(&self, model: &mut Model, position: Position) {
        for &parameter in self.act[ENTRY].parameters.iter().rev() {
            match self.homes.of[parameter] {
                Home::Cell(cell) => model.store(parameter, cell, false),
                _ if self.stays(parameter, position) => {}
                _ => model.retain(|value| value != parameter),
            }
        }
    }

    fn run(
        &self,
        model: &mut Model,
        position: Position,
        Choice { stack, is_mirrored, keeps, .. }: Choice,
    ) {
        let step = &self.steps[position];
        let mut operands = self.operands(position, &model.layout);
        if is_mirrored {
            operands.reverse();
        }
        let must_copy = |index: usize| {
            operands[..index].contains(&operands[index]) || !keeps && operands[index].stays
        };
        // The first operands may lie in place already.
        let items = &model.layout[stack];
        let in_place = (1..=operands.len().min(items.len())).rev().find(|&count| {
            let top = &items[items.len() - count..];
            (0..count).all(|index| top[index].value == operands[index].value && !must_copy(index))
        });
        for index in in_place.unwrap_or(0)..operands.len() {
            model.fetch(operands[index].value, stack, must_copy(index));
        }

        for (index, &instruction) in step.pattern.code.iter().enumerate() {
            model.emit(match instruction {
                Instruction::Op(opcode) if index == 0 => {
                    let opcode = step.pattern.mirrored.filter(|_| is_mirrored).unwrap_or(opcode);
                    Instruction::Op(if keeps { opcode.keep() } else { opcode }).on(stack)
                }
                other => other.on(stack),
            });
        }
        if !keeps {
            let rest = model.layout[stack].len() - operands.len();
            model.layout[stack].truncate(rest);
        }
        if let Some(result) = step.result {
            model.push(result, stack);
            if let Home::Cell(cell) = self.homes.of[result] {
                model.store(result, cell, false);
            }
        }
        // Otherwise the step has itself taken every value whose life it ends.
        let ending = &self.demands[position as usize].ending;
        if keeps
            || !step.prepared.is_empty()
            || step.result.is_some_and(|it| ending.last() == Some(&it))
        {
            model.retain(|value| !ending.contains(&value));
        }
    }

    /// Moves the values that wait for a call between the stacks until each is within its allowance.
    /// Their homes were chosen so that the total fits, and since both allowances are even, it can.
    fn share_out(&self, model: &mut Model, position: Position, allowance: Allowance) {
        let waiting = |layout: &Layout, stack: Stack| {
            bytes_of(layout[stack].iter().filter(|item| self.stays(item.value, position)))
        };
        for from in Stack::BOTH {
            while waiting(&model.layout, from) > allowance[from as usize] {
                let room = allowance[from.other() as usize] - waiting(&model.layout, from.other());
                let fits =
                    |item: &Item| self.stays(item.value, position) && item.size.bytes() <= room;
                let index = model.layout[from].iter().rposition(fits).expect("the total fits");
                model.raise((from, index), from.other(), false);
            }
        }
    }
}
