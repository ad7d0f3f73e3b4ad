//! The ways to carry out one task, and the code for each.

use super::layout::{Item, Layout, Spot};
use super::model::{Model, Sink, Source};
use super::tasks::{Operand, Task};
use crate::codegen::budget::Allowance;
use crate::codegen::instruction::{Instruction, Line, Stack, sized};
use crate::uxn::Opcode;

/// The most bytes that the search puts on the return stack.
pub const MOST_PARKED_BYTES: u16 = 8;
/// On a fuller working stack, no operand is fetched early.
const MOST_BYTES_TO_PREPARE: u16 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// An item that is moved to the top of a stack first, which may pay off in later tasks.
    first: Option<(Item, Stack)>,
    stack: Stack,
    is_mirrored: bool,
    keeps: bool,
    /// Whether an offer to fetch an operand early is declined.
    declines: bool,
}

const PLAIN: Choice = Choice {
    first: None,
    stack: Stack::Working,
    is_mirrored: false,
    keeps: false,
    declines: false,
};

impl Operand {
    /// The copy that was fetched early, if there is one.
    fn in_layout(self, layout: &Layout) -> Operand {
        match self.prepared {
            Some(item) if layout.holds(item) => {
                Operand { source: Source { item, load: None }, stays: false, prepared: None }
            }
            _ => self,
        }
    }

    fn is(self, item: Item) -> bool {
        self.source.load.is_none() && self.source.item == item
    }
}

impl Task {
    /// Visits the ways that are worth trying, the plain one first. Unless `explores`, that is all.
    pub fn choices(&self, layout: &Layout, explores: bool, mut visit: impl FnMut(Choice)) {
        let has_room = || layout[Stack::Working].bytes() < MOST_BYTES_TO_PREPARE;
        if self.is_offer {
            let has_room = has_room();
            visit(Choice { declines: !has_room, ..PLAIN });
            if has_room && explores {
                visit(Choice { declines: true, ..PLAIN });
            }
            return;
        }
        if !explores {
            return visit(PLAIN);
        }

        let (mut firsts, mut first_count) = ([None; 4], 1);
        let mut begin_with = |item: Item, to: Stack| {
            firsts[first_count] = Some((item, to));
            first_count += 1;
        };
        let (mut stacked, mut any_stays, mut any_parked) = (0, false, false);
        for operand in self.operands.iter().take(2).map(|operand| operand.in_layout(layout)) {
            let Source { item, load: None } = operand.source else { continue };
            let Some(Spot { stack, index, .. }) = layout.find(item, Stack::Working) else {
                continue;
            };
            stacked += 1;
            any_stays |= operand.stays;
            any_parked |= stack == Stack::Return;
            if operand.stays && index > 0 {
                begin_with(item, stack);
            }
        }
        let mut working = layout[Stack::Working];
        if let Some(top) = working.pop()
            && !working.is_empty()
            && !self.uses_up(top)
            && layout[Stack::Return].bytes() + top.bytes() <= MOST_PARKED_BYTES
        {
            begin_with(top, Stack::Return);
        }

        let are_distinct = !matches!(self.operands[..], [a, b] if a.source == b.source);
        let may_keep = self.can_keep && are_distinct && any_stays && stacked == self.operands.len();
        let may_mirror = self.mirrored.is_some() && are_distinct && stacked > 0;
        // A store leaves nothing behind, so the return stack is a free place to put it together.
        let may_park =
            self.takes_either_stack && (any_parked || any_stays && self.result.is_none());
        let both = |may: bool| &[false, true][..=usize::from(may)];
        for &first in &firsts[..first_count] {
            for &stack in &Stack::BOTH[..=usize::from(may_park)] {
                for &is_mirrored in both(may_mirror) {
                    for &keeps in both(may_keep) {
                        visit(Choice { first, stack, is_mirrored, keeps, declines: false });
                    }
                }
            }
        }
    }

    fn uses_up(&self, item: Item) -> bool {
        self.operands.iter().any(|it| it.prepared == Some(item) || !it.stays && it.is(item))
    }

    /// Carries out the task. Afterwards the stacks hold just the values that stay on them.
    pub fn perform(&self, model: &mut Model<impl Sink>, choice: Choice, code: &[Line]) {
        let Choice { first, stack, is_mirrored, keeps, declines } = choice;
        if declines {
            return;
        }
        if let Some((item, to)) = first {
            model.raise(model.spot(item, to), to);
        }
        if let Some(allowance) = self.allowance {
            self.share_out(model, allowance);
        }
        let start = model.layout;
        let last = self.operands.len().wrapping_sub(1);
        let operand = |index: usize| {
            self.operands[if is_mirrored { last - index } else { index }].in_layout(&start)
        };
        self.gather(model, operand, stack, keeps);

        let line = |(index, &(instruction, span)): (usize, &Line)| match instruction {
            Instruction::Op(opcode) if index == 0 => {
                let opcode = self.mirrored.filter(|_| is_mirrored).unwrap_or(opcode);
                (Instruction::Op(if keeps { opcode.keep() } else { opcode }).on(stack), span)
            }
            other => (other.on(stack), span),
        };
        model.sink.extend(code[self.code.clone()].iter().enumerate().map(line), self.cost);

        // Otherwise the code has itself taken every value whose life it ends.
        if keeps || self.operands.iter().any(|it| it.prepared.is_some() && !it.stays) {
            model.loose[stack as usize] = self.result.map_or(0, Item::bytes);
            model.retain(|item| !self.uses_up(item));
        }
        model.loose = [0; 2];
        if let Some(result) = self.result {
            model.layout[stack].push(result);
        }
    }

    /// Brings the operands to the top of a stack. They stay in the layout only if the code `keeps`.
    fn gather(
        &self,
        model: &mut Model<impl Sink>,
        operand: impl Fn(usize) -> Operand,
        stack: Stack,
        keeps: bool,
    ) {
        let count = self.operands.len();
        let repeats =
            |index: usize| index > 0 && operand(index - 1).source == operand(index).source;
        // A value is moved at its last use, or at the first of a run of uses that ends there.
        let must_copy = |index: usize, this: Operand| {
            let later = (index + 1..count).skip_while(|&next| repeats(next));
            !keeps && (this.stays || later.map(&operand).any(|it| it.source == this.source))
        };

        // The first operands may lie in place already.
        let mut in_place = 0;
        if count > 0
            && let Some(spot) = model.layout[stack].find(stack, |item| operand(0).is(item))
            && usize::from(spot.index) < count
        {
            let mut top = model.layout[stack].items().zip((0..=usize::from(spot.index)).rev());
            if top.all(|(item, at)| operand(at).is(item) && !must_copy(at, operand(at))) {
                in_place = usize::from(spot.index) + 1;
            }
        }
        for index in 0..count {
            let this = operand(index);
            let item = this.source.item;
            if index < in_place {
                if !keeps {
                    model.layout[stack].pop();
                }
            } else if repeats(index) {
                model.sink.shuffle(&[sized(Opcode::DUP, item.size())], stack);
            } else {
                model.fetch(this.source, stack, must_copy(index, this));
                if keeps {
                    model.layout[stack].push(item);
                }
            }
            model.loose[stack as usize] += if keeps { 0 } else { item.bytes() };
        }
    }

    /// Moves the values that wait for a call between the stacks until each is within its allowance.
    /// Their homes were chosen so that the total fits, and since both allowances are even, it can.
    fn share_out(&self, model: &mut Model<impl Sink>, allowance: Allowance) {
        let waiting = |layout: &Layout, stack: Stack| -> u16 {
            layout[stack].items().filter(|&item| !self.uses_up(item)).map(Item::bytes).sum()
        };
        for from in Stack::BOTH {
            while waiting(&model.layout, from) > allowance[from as usize] {
                let room = allowance[from.other() as usize] - waiting(&model.layout, from.other());
                let fits = |item: Item| !self.uses_up(item) && item.bytes() <= room;
                let spot = model.layout[from].find(from, fits).expect("the total fits");
                model.raise(spot, from.other());
            }
        }
    }
}
