//! Scheduling units: the operations in the form that the search uses. The search runs each unit
//! many times, so everything that does not depend on the layout is computed once, here.
//!
//! An operation that needs only the previous result from the stacks has no choice to make. So it
//! joins the previous unit: `#8000 ADD2 #06 SFT2` is one unit, with one operand and one result.

use std::ops::Range;

use index_vec::IndexVec;
use smallvec::SmallVec;
use ublc_source::Span;
use ublc_uxn::Opcode;

use super::SchedulingProblem;
use super::layout::{PackedStack, StackItem};
use super::model::ValueSource;
use crate::codegen::instruction::{CodeLine, MachineInstruction, MemoryVariable, StackId, sized};
use crate::codegen::linearisation::{OperationKind, ProgramPoint};
use crate::codegen::stack_allocation::{MOST_ITEMS, ValueLocation};
use crate::codegen::stack_budget::StackAllowance;
use crate::ir::{BlockId, IrOp, Value};

/// The most prefetched operands at once. They must fit in a `PackedStack` together with the act's
/// other values and one more item.
const MOST_PREFETCHED: usize = PackedStack::CAPACITY - MOST_ITEMS as usize - 1;

#[derive(Clone, Copy)]
pub struct UnitOperand {
    pub item: StackItem,
    /// If its location is not a stack, the index in [`SchedulingUnits::loads`] of what pushes it.
    pub load: Option<u32>,
    /// Whether the value is still needed on a stack after this unit reads it.
    pub stays: bool,
    /// Whether a later operand needs it again, other than by repeating it.
    pub recurs: bool,
    /// Whether it is the same value as the operand before it.
    pub repeats: bool,
    /// The copy that replaces it, if it was prefetched.
    pub prefetched: Option<StackItem>,
}

pub struct SchedulingUnit {
    /// A prefetch has one operand and no code, and the search may skip it. Its result is a copy of
    /// the operand.
    pub is_prefetch: bool,
    pub operands: SmallVec<[UnitOperand; 2]>,
    /// Indexes into [`SchedulingUnits::code`].
    pub code: Range<usize>,
    pub result: Option<StackItem>,
    /// If a call leaves two shorts that both stay on the stack, the upper one.
    pub second_result: Option<StackItem>,
    pub allowance: Option<StackAllowance>,
    pub span: Span,
    // These are as in a `Pattern`.
    pub mirrored: Option<Opcode>,
    pub can_keep: bool,
    pub takes_either_stack: bool,
}

pub struct SchedulingUnits {
    pub all: Vec<SchedulingUnit>,
    pub of_block: IndexVec<BlockId, Range<usize>>,
    pub code: Vec<CodeLine>,
    pub loads: Vec<MachineInstruction>,
}

impl SchedulingUnits {
    fn operand(&mut self, ValueSource { item, load }: ValueSource, stays: bool) -> UnitOperand {
        let index = load.map(|_| self.loads.len() as u32);
        self.loads.extend(load);
        UnitOperand { item, load: index, stays, recurs: false, repeats: false, prefetched: None }
    }

    fn add_code(&mut self, instruction: MachineInstruction, span: Span) {
        let unit = self.all.last_mut().expect("code belongs to a unit");
        unit.code.end += 1;
        self.code.push((instruction, span));
    }
}

impl SchedulingProblem<'_> {
    /// Whether a value must still be on a stack after an operation.
    fn stays(&self, value: Value, position: ProgramPoint) -> bool {
        matches!(self.allocation.of[value], ValueLocation::Stack(_))
            && self.liveness.is_live(value, position)
    }

    /// How to get a value onto a stack. A value from memory gets the name of the temporary with
    /// this index.
    pub fn source(&self, value: Value, index: usize) -> ValueSource {
        let size = self.act.size(value);
        let load = match self.allocation.of[value] {
            ValueLocation::Stack(name) => {
                return ValueSource { item: StackItem::new(name, size), load: None };
            }
            ValueLocation::SpillSlot(spill_slot) => MachineInstruction::Load(
                MemoryVariable::SpillSlot(spill_slot),
                size,
                StackId::Working,
            ),
            ValueLocation::Literal(literal) => {
                MachineInstruction::Push(literal, size, StackId::Working)
            }
            ValueLocation::None => unreachable!("a value that is used has a location"),
        };
        ValueSource { item: StackItem::temporary(index, size), load: Some(load) }
    }

    pub fn units(&self) -> SchedulingUnits {
        let count = self.operations.all.len();
        let mut units = SchedulingUnits {
            all: Vec::with_capacity(count / 2),
            of_block: self.act.block_table(0..0),
            code: Vec::with_capacity(2 * count),
            loads: Vec::with_capacity(count / 2),
        };
        let mut pending_prefetches = Vec::new();
        for &block in &self.analyses.flow.order {
            let start = units.all.len();
            let mut previous = None;
            for position in self.operations.of_block[block].clone() {
                previous = match self.operations[position].kind {
                    OperationKind::Start => None,
                    OperationKind::Prefetch { .. } => {
                        self.add_prefetch(&mut units, position, &mut pending_prefetches)
                    }
                    OperationKind::Run => {
                        self.add_run(&mut units, position, previous, &mut pending_prefetches)
                    }
                };
            }
            units.of_block[block] = start..units.all.len();
        }
        units
    }

    fn unit(
        &self,
        units: &SchedulingUnits,
        position: ProgramPoint,
        operands: SmallVec<[UnitOperand; 2]>,
    ) -> SchedulingUnit {
        let operation = &self.operations[position];
        SchedulingUnit {
            is_prefetch: false,
            operands,
            code: units.code.len()..units.code.len(),
            result: None,
            second_result: None,
            allowance: self.constraints[position as usize].allowance,
            span: operation.span,
            mirrored: operation.pattern.mirrored,
            can_keep: operation.pattern.can_keep,
            takes_either_stack: operation.pattern.takes_either_stack,
        }
    }

    /// `pending_prefetches` holds the copies whose user comes later. The index of a copy in that
    /// list gives its name.
    fn add_prefetch(
        &self,
        units: &mut SchedulingUnits,
        position: ProgramPoint,
        pending_prefetches: &mut Vec<Value>,
    ) -> Option<Value> {
        let operation = &self.operations[position];
        if let OperationKind::Prefetch { value, user, is_only_use } = operation.kind
            && pending_prefetches.len() < MOST_PREFETCHED
        {
            let stays = !is_only_use || self.stays(value, user);
            let operand = units.operand(self.source(value, 0), stays);
            let result = Some(StackItem::temporary(pending_prefetches.len(), self.act.size(value)));
            let unit = self.unit(units, position, smallvec::smallvec![operand]);
            units.all.push(SchedulingUnit { is_prefetch: true, result, ..unit });
            pending_prefetches.extend(operation.result);
        }
        None
    }

    /// `previous` is the result of the previous unit. Returns the value of `previous` for the next
    /// operation.
    fn add_run(
        &self,
        units: &mut SchedulingUnits,
        position: ProgramPoint,
        previous: Option<Value>,
        pending_prefetches: &mut Vec<Value>,
    ) -> Option<Value> {
        let operation = &self.operations[position];
        let pattern = &operation.pattern;
        let mut code = pattern.code.iter().copied();
        if let Some((loads, is_mirrored)) = previous.and_then(|it| self.follows(position, it)) {
            // A result that goes to its spill slot is used from the stack, and not loaded again.
            if let Some(&(MachineInstruction::Store(_, size, _), span)) = units.code.last()
                && previous
                    .is_some_and(|it| matches!(self.allocation.of[it], ValueLocation::SpillSlot(_)))
            {
                units.add_code(MachineInstruction::Op(sized(Opcode::DUP, size)), span);
                let length = units.code.len();
                units.code.swap(length - 2, length - 1);
            }
            let mirrored = pattern.mirrored.filter(|_| is_mirrored).map(MachineInstruction::Op);
            let first = mirrored.or(code.next());
            let loads = loads.iter().filter_map(|&value| self.source(value, 0).load);
            loads.chain(first).for_each(|instruction| units.add_code(instruction, operation.span));
        } else if pattern.operands.is_empty() && pattern.code.is_empty() {
            return None;
        } else {
            let values = &pattern.operands;
            // A prefetched operand is a separate item, so the operand after it does not repeat it.
            let is_prefetched =
                |index: usize| operation.prefetched.iter().any(|entry| entry.0 == index);
            let repeats = |index: usize| {
                index > 0 && values[index - 1] == values[index] && !is_prefetched(index - 1)
            };
            let operand = |(index, &value): (usize, &Value)| {
                let mut later = (index + 1..values.len()).skip_while(|&next| repeats(next));
                UnitOperand {
                    recurs: later.any(|next| values[next] == value),
                    repeats: repeats(index),
                    ..units.operand(self.source(value, 0), self.stays(value, position))
                }
            };
            let mut operands: SmallVec<[UnitOperand; 2]> =
                values.iter().enumerate().map(operand).collect();
            for &(index, copy) in operation.prefetched.iter().rev() {
                if pending_prefetches.pop_if(|last| *last == copy).is_some() {
                    operands[index].prefetched =
                        Some(StackItem::temporary(pending_prefetches.len(), self.act.size(copy)));
                }
            }
            units.all.push(self.unit(units, position, operands));
        }
        code.for_each(|instruction| units.add_code(instruction, operation.span));

        let next = self.operations.all.get(position as usize + 1).and_then(|it| it.instruction);
        let second = next.filter(|&it| self.act[it].op == IrOp::SecondResult);
        let mut upper = second.and_then(|it| self.settle(units, it, operation.span));
        let is_stacked =
            |value: Value| matches!(self.allocation.of[value], ValueLocation::Stack(_));
        if upper.is_some() && !operation.result.is_some_and(is_stacked) {
            units.add_code(MachineInstruction::Op(Opcode::SWP.short()), operation.span);
        }
        let result = operation.result.and_then(|it| self.settle(units, it, operation.span));
        let unit = units.all.last_mut()?;
        (unit.result, unit.second_result) = (result.or_else(|| upper.take()), upper);
        operation.result.filter(|&value| self.allocation.of[value] != ValueLocation::None)
    }

    /// Moves a result from the top of the stack to its location. Returns its item if it stays there.
    fn settle(&self, units: &mut SchedulingUnits, value: Value, span: Span) -> Option<StackItem> {
        let size = self.act.size(value);
        let instruction = match self.allocation.of[value] {
            ValueLocation::Stack(name) => return Some(StackItem::new(name, size)),
            ValueLocation::SpillSlot(spill_slot) => MachineInstruction::Store(
                MemoryVariable::SpillSlot(spill_slot),
                size,
                StackId::Working,
            ),
            _ => MachineInstruction::Op(sized(Opcode::POP, size)),
        };
        units.add_code(instruction, span);
        None
    }

    /// Checks that an operation consumes `previous` and needs nothing else from the stacks. If so,
    /// returns its other operands, and whether it must be mirrored to take them last.
    fn follows(&self, position: ProgramPoint, previous: Value) -> Option<(&[Value], bool)> {
        let operation = &self.operations[position];
        let (others, is_mirrored) = match &operation.pattern.operands[..] {
            [first, others @ ..] if *first == previous => (others, false),
            operands @ [_, last] if *last == previous && operation.pattern.mirrored.is_some() => {
                (&operands[..1], true)
            }
            _ => return None,
        };
        let is_loaded =
            |&value: &Value| !matches!(self.allocation.of[value], ValueLocation::Stack(_));
        let follows = operation.pattern.takes_either_stack
            && operation.prefetched.is_empty()
            && !self.stays(previous, position)
            && others.iter().all(is_loaded);
        follows.then_some((others, is_mirrored))
    }
}
