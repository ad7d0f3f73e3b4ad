//! The choices for bringing one scheduling unit its operands, and the code for each choice.

use std::borrow::Cow;

use ublc_uxn::Opcode;

use super::layout::{StackItem, StackLayout};
use super::model::{Sink, StackModel};
use super::shuffles::Reach;
use super::units::{SchedulingUnit, SchedulingUnits, UnitOperand};
use crate::codegen::instruction::{CodeLine, MachineInstruction, StackId, sized};
use crate::codegen::stack_budget::StackAllowance;

/// The most bytes that the search moves to the return stack. This heuristic allows half of an act's
/// eight shorts. A larger value gives the search more layouts to try.
pub const MOST_PARKED_BYTES: u16 = 8;
/// No operand is prefetched if the working stack holds this many bytes. This heuristic keeps
/// prefetched operands from making the stack much deeper.
const MOST_BYTES_TO_PREFETCH: u16 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnitChoice {
    /// An item that is moved to the top of a stack first, which may pay off in later units.
    first: Option<(StackItem, StackId)>,
    pub stack: StackId,
    is_mirrored: bool,
    keeps: bool,
    /// Whether an optional prefetch is skipped.
    declines: bool,
}

impl UnitOperand {
    fn is(&self, item: StackItem) -> bool {
        self.load.is_none() && self.item == item
    }
}

/// A scheduling unit, prepared for one starting layout.
pub struct UnitAttempt<'a> {
    units: &'a SchedulingUnits,
    unit: &'a SchedulingUnit,
    /// The unit's operands, in which prefetched copies replace their originals.
    operands: Cow<'a, [UnitOperand]>,
}

impl<'a> UnitAttempt<'a> {
    pub fn new(units: &'a SchedulingUnits, index: usize, layout: &StackLayout) -> UnitAttempt<'a> {
        let unit = &units.all[index];
        let mut operands = Cow::Borrowed(&unit.operands[..]);
        for (index, operand) in unit.operands.iter().enumerate() {
            if let Some(item) = operand.prefetched.filter(|&item| layout.holds(item)) {
                let (stays, recurs, repeats) = Default::default();
                operands.to_mut()[index] =
                    UnitOperand { item, load: None, stays, recurs, repeats, prefetched: None };
            }
        }
        UnitAttempt { units, unit, operands }
    }

    /// Visits the choices that are worth trying. The plain choice comes first, and is the only one
    /// unless `explores` is true.
    pub fn choices(&self, layout: &StackLayout, explores: bool, mut visit: impl FnMut(UnitChoice)) {
        let UnitAttempt { unit, operands, .. } = self;
        let plain = UnitChoice {
            first: None,
            stack: StackId::Working,
            is_mirrored: false,
            keeps: false,
            declines: false,
        };
        if unit.is_prefetch {
            let has_room = layout[StackId::Working].bytes() < MOST_BYTES_TO_PREFETCH;
            // The user of a prefetched operand may run on the return stack.
            let parked = UnitChoice { stack: StackId::Return, ..plain };
            let all = [plain, parked, UnitChoice { declines: true, ..plain }];
            let tried = if !has_room {
                2..3
            } else if explores {
                0..3
            } else {
                0..1
            };
            return all[tried].iter().copied().for_each(visit);
        }
        let mut firsts = [None; 4];
        let (mut first_count, mut may_park, mut may_mirror, mut may_keep) =
            (1, false, false, false);
        if explores {
            let mut begin_with = |item: StackItem, to: StackId| {
                firsts[first_count] = Some((item, to));
                first_count += 1;
            };
            let (mut stacked, mut any_stays, mut any_parked) = (0, false, false);
            for operand in operands.iter().take(2).filter(|it| it.load.is_none()) {
                let Some(place) = layout.find(operand.item, StackId::Working) else { continue };
                stacked += 1;
                any_stays |= operand.stays;
                any_parked |= place.stack == StackId::Return;
                if operand.stays && place.index > 0 {
                    begin_with(place.item, place.stack);
                }
            }
            let mut working = layout[StackId::Working];
            if let Some(top) = working.pop()
                && !working.is_empty()
                && stacked > 0
                && !self.uses_up(top)
                && layout[StackId::Return].bytes() + top.bytes() <= MOST_PARKED_BYTES
            {
                begin_with(top, StackId::Return);
            }
            let are_distinct = !matches!(operands[..], [_, second] if second.repeats);
            may_keep = unit.can_keep && are_distinct && any_stays && stacked == operands.len();
            may_mirror = unit.mirrored.is_some() && are_distinct && stacked > 0;
            // A store has no result, so running it on the return stack leaves nothing to move back.
            may_park =
                unit.takes_either_stack && (any_parked || any_stays && unit.result.is_none());
        }

        let options = [may_park, may_mirror, may_keep];
        let allowed = options.iter().rev().fold(0, |bits, &may| bits << 1 | u8::from(may));
        for &first in &firsts[..first_count] {
            // Goes through every subset of the options that are allowed.
            let mut bits: u8 = 0;
            loop {
                let stack = StackId::BOTH[usize::from(bits & 1)];
                visit(UnitChoice {
                    first,
                    stack,
                    is_mirrored: bits & 2 != 0,
                    keeps: bits & 4 != 0,
                    ..plain
                });
                bits = bits.wrapping_sub(allowed) & allowed;
                if bits == 0 {
                    break;
                }
            }
        }
    }

    fn uses_up(&self, item: StackItem) -> bool {
        self.unit.operands.iter().any(|it| it.prefetched == Some(item) || !it.stays && it.is(item))
    }

    /// Runs the unit on the model. Afterwards the stacks hold only the values that are still live.
    #[inline]
    pub fn perform(&self, model: &mut StackModel<impl Sink>, choice: UnitChoice) {
        let (unit, UnitChoice { first, stack, is_mirrored, keeps, declines }) = (self.unit, choice);
        if declines {
            return;
        }
        if let Some((item, to)) = first {
            model.raise(model.place(item, to), to);
        }
        if let Some(allowance) = unit.allowance {
            self.meet_allowance(model, allowance);
        }
        let swapped;
        let operands = match self.operands[..] {
            [a, b] if is_mirrored => {
                swapped = [b, a];
                &swapped[..]
            }
            _ => &self.operands[..],
        };
        self.gather(model, operands, stack, keeps);

        let line = |(index, &(instruction, span)): (usize, &CodeLine)| match instruction {
            MachineInstruction::Op(opcode) if index == 0 => {
                let opcode = unit.mirrored.filter(|_| is_mirrored).unwrap_or(opcode);
                (MachineInstruction::Op(if keeps { opcode.keep() } else { opcode }).on(stack), span)
            }
            other => (other.on(stack), span),
        };
        let mut code = &self.units.code[unit.code.clone()];
        // A probe is always in keep mode, so it keeps its operand by leaving out the `POP` after it.
        if let (true, [(MachineInstruction::Probe(..), _), _]) = (keeps, code) {
            code = &code[..1];
        }
        model.sink.unavoidable(code.iter().enumerate().map(line));

        let results = unit.result.into_iter().chain(unit.second_result);
        // Keep mode and prefetching can leave dead operands on the stacks, so drop them. In other
        // cases the code has consumed them.
        if keeps || matches!(self.operands, Cow::Owned(_)) {
            model.operand_bytes[stack as usize] = results.clone().map(StackItem::bytes).sum();
            for operand in unit.operands.iter().rev() {
                let own = (!operand.stays && operand.load.is_none()).then_some(operand.item);
                for item in [operand.prefetched.filter(|_| keeps), own].into_iter().flatten() {
                    model
                        .layout
                        .find(item, stack)
                        .into_iter()
                        .for_each(|it| model.reach(Reach::Drop, it));
                }
            }
        }
        model.operand_bytes = [0; 2];
        results.for_each(|result| model.layout[stack].push(result));
    }

    /// Brings the operands to the top of a stack. They stay in the layout only if the code `keeps`.
    #[inline]
    fn gather(
        &self,
        model: &mut StackModel<impl Sink>,
        operands: &[UnitOperand],
        stack: StackId,
        keeps: bool,
    ) {
        let must_copy = |operand: &UnitOperand| !keeps && (operand.stays || operand.recurs);
        let mut index = 0;
        while let Some(operand) = operands.get(index) {
            let mut count = 1;
            if operand.repeats {
                model.sink.shuffle(&[sized(Opcode::DUP, operand.item.size())], stack);
            } else if let Some(load) = operand.load {
                let line = || (self.units.loads[load as usize].on(stack), self.unit.span);
                model.sink.unavoidable(std::iter::once_with(line));
            } else {
                let place = model.place(operand.item, stack);
                // The first operands may already be in place.
                let top = || {
                    operands[..=place.index.into()].iter().rev().zip(model.layout[stack].items())
                };
                if index == 0
                    && place.stack == stack
                    && usize::from(place.index) < operands.len()
                    && top().all(|(operand, item)| operand.is(item) && !must_copy(operand))
                {
                    count += usize::from(place.index);
                    (0..count).filter(|_| !keeps).for_each(|_| _ = model.layout[stack].pop());
                } else {
                    model.lift(place, stack, must_copy(operand));
                    if keeps {
                        model.layout[stack].push(operand.item);
                    }
                }
            }
            for operand in operands[index..index + count].iter().filter(|_| !keeps) {
                model.operand_bytes[stack as usize] += operand.item.bytes();
            }
            index += count;
        }
    }

    /// Before a call, moves the waiting values between the stacks until each stack is within its
    /// allowance. This always succeeds: stack allocation made the total fit, and both allowances
    /// are even.
    fn meet_allowance(&self, model: &mut StackModel<impl Sink>, allowance: StackAllowance) {
        let waiting = |layout: &StackLayout, stack: StackId| -> u16 {
            layout[stack].items().filter(|&item| !self.uses_up(item)).map(StackItem::bytes).sum()
        };
        for from in StackId::BOTH {
            while waiting(&model.layout, from) > allowance[from as usize] {
                let room = allowance[from.other() as usize] - waiting(&model.layout, from.other());
                let fits = |item: StackItem| !self.uses_up(item) && item.bytes() <= room;
                let place = model.layout[from].find(from, fits).expect("the total fits");
                model.raise(place, from.other());
            }
        }
    }
}
