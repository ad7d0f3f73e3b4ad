//! The steps as the search sees them. It carries out each many times, so whatever does not depend
//! on the layout is worked out once.
//!
//! A step that only works on the result of the one before has no choice to make, and the two become
//! one task: `#8000 ADD2 #06 SFT2` takes one operand and leaves one result.

use std::ops::Range;

use index_vec::IndexVec;
use smallvec::SmallVec;

use super::Problem;
use super::layout::{Item, Pile};
use super::model::Source;
use crate::codegen::budget::Allowance;
use crate::codegen::homes::{Home, MOST_ITEMS};
use crate::codegen::instruction::{Cost, Instruction, Line, Stack, Variable, sized};
use crate::codegen::steps::{Action, Position};
use crate::ir::{BlockId, Value};
use crate::source::Span;
use crate::uxn::Opcode;

/// The most operands that wait after being fetched early.
const MOST_PREPARED: usize = Pile::CAPACITY - MOST_ITEMS as usize - 1;

#[derive(Clone, Copy)]
pub struct Operand {
    pub source: Source,
    /// Whether it must still lie on a stack after the task.
    pub stays: bool,
    /// What stands in for it, if it was fetched early.
    pub prepared: Option<Item>,
}

pub struct Task {
    /// An offer has one operand and no code. If it is taken, its result is that operand.
    pub is_offer: bool,
    pub operands: SmallVec<[Operand; 2]>,
    /// Indexes into [`Tasks::code`].
    pub code: Range<usize>,
    pub cost: Cost,
    pub result: Option<Item>,
    pub allowance: Option<Allowance>,
    pub span: Span,
    // These are as in a `Pattern`.
    pub mirrored: Option<Opcode>,
    pub can_keep: bool,
    pub takes_either_stack: bool,
}

pub struct Tasks {
    pub all: Vec<Task>,
    pub of_block: IndexVec<BlockId, Range<usize>>,
    pub code: Vec<Line>,
}

impl Tasks {
    fn add_code(&mut self, instruction: Instruction, span: Span) {
        let task = self.all.last_mut().expect("code belongs to a task");
        task.cost += instruction.cost();
        task.code.end += 1;
        self.code.push((instruction, span));
    }
}

impl Problem<'_> {
    /// Whether a value must still lie on a stack after a step.
    pub fn stays(&self, value: Value, position: Position) -> bool {
        matches!(self.homes.of[value], Home::Stack(_)) && self.liveness.is_live(value, position)
    }

    /// A value from memory is named as the visitor with this index.
    pub fn source(&self, value: Value, index: usize) -> Source {
        let size = self.act.size(value);
        let load = match self.homes.of[value] {
            Home::Stack(name) => return Source { item: Item::new(name, size), load: None },
            Home::Cell(cell) => Instruction::Load(Variable::Cell(cell), size, Stack::Working),
            Home::Literal(literal) => Instruction::Push(literal, size, Stack::Working),
            Home::None => unreachable!("a value that is used has a home"),
        };
        Source { item: Item::visitor(index, size), load: Some(load) }
    }

    pub fn tasks(&self) -> Tasks {
        let count = self.steps.all.len();
        let mut tasks = Tasks {
            all: Vec::with_capacity(count / 2),
            of_block: self.act.block_table(0..0),
            code: Vec::with_capacity(2 * count),
        };
        let mut offered = Vec::new();
        for &block in &self.shape.flow.order {
            let start = tasks.all.len();
            let mut previous = None;
            for position in self.steps.of_block[block].clone() {
                previous = match self.steps[position].action {
                    Action::Start => None,
                    Action::Prepare { .. } => self.add_offer(&mut tasks, position, &mut offered),
                    Action::Run => self.add_run(&mut tasks, position, previous, &mut offered),
                };
            }
            tasks.of_block[block] = start..tasks.all.len();
        }
        tasks
    }

    fn task(&self, tasks: &Tasks, position: Position, operands: SmallVec<[Operand; 2]>) -> Task {
        let step = &self.steps[position];
        Task {
            is_offer: false,
            operands,
            code: tasks.code.len()..tasks.code.len(),
            cost: Cost::default(),
            result: None,
            allowance: self.waits[position as usize].allowance,
            span: step.span,
            mirrored: step.pattern.mirrored,
            can_keep: step.pattern.can_keep,
            takes_either_stack: step.pattern.takes_either_stack,
        }
    }

    /// `offered` has the copies whose user is still to come. Each is named after its place there.
    fn add_offer(
        &self,
        tasks: &mut Tasks,
        position: Position,
        offered: &mut Vec<Value>,
    ) -> Option<Value> {
        let step = &self.steps[position];
        if let Action::Prepare { value, user, is_only_use } = step.action
            && offered.len() < MOST_PREPARED
        {
            let stays = !is_only_use || self.stays(value, user);
            let operand = Operand { source: self.source(value, 0), stays, prepared: None };
            let result = Some(Item::visitor(offered.len(), self.act.size(value)));
            let task = self.task(tasks, position, smallvec::smallvec![operand]);
            tasks.all.push(Task { is_offer: true, result, ..task });
            offered.extend(step.result);
        }
        None
    }

    /// `previous` is the result that the last task leaves on top, and this returns the next such.
    fn add_run(
        &self,
        tasks: &mut Tasks,
        position: Position,
        previous: Option<Value>,
        offered: &mut Vec<Value>,
    ) -> Option<Value> {
        let step = &self.steps[position];
        let pattern = &step.pattern;
        let mut code = pattern.code.iter().copied();
        if let Some((loads, is_mirrored)) = previous.and_then(|it| self.follows(position, it)) {
            let mirrored = pattern.mirrored.filter(|_| is_mirrored).map(Instruction::Op);
            let first = mirrored.or(code.next());
            let loads = loads.iter().filter_map(|&value| self.source(value, 0).load);
            loads.chain(first).for_each(|instruction| tasks.add_code(instruction, step.span));
        } else if pattern.operands.is_empty() && pattern.code.is_empty() {
            return None;
        } else {
            let operand = |&value: &Value| Operand {
                source: self.source(value, 0),
                stays: self.stays(value, position),
                prepared: None,
            };
            let mut operands: SmallVec<[Operand; 2]> =
                pattern.operands.iter().map(operand).collect();
            for &(index, copy) in step.prepared.iter().rev() {
                if offered.pop_if(|last| *last == copy).is_some() {
                    operands[index].prepared =
                        Some(Item::visitor(offered.len(), self.act.size(copy)));
                }
            }
            tasks.all.push(self.task(tasks, position, operands));
        }
        code.for_each(|instruction| tasks.add_code(instruction, step.span));

        let mut result = None;
        if let Some(value) = step.result {
            let size = self.act.size(value);
            match self.homes.of[value] {
                Home::Stack(name) => result = Some(Item::new(name, size)),
                Home::Cell(cell) => {
                    let store = Instruction::Store(Variable::Cell(cell), size, Stack::Working);
                    tasks.add_code(store, step.span);
                }
                _ => tasks.add_code(Instruction::Op(sized(Opcode::POP, size)), step.span),
            }
        }
        tasks.all.last_mut()?.result = result;
        result.and(step.result)
    }

    /// If a step uses up `previous`, and needs nothing else from the stacks: its other operands, and
    /// whether it must be mirrored to take them last.
    fn follows(&self, position: Position, previous: Value) -> Option<(&[Value], bool)> {
        let step = &self.steps[position];
        let (others, is_mirrored) = match &step.pattern.operands[..] {
            [first, others @ ..] if *first == previous => (others, false),
            operands @ [_, last] if *last == previous && step.pattern.mirrored.is_some() => {
                (&operands[..1], true)
            }
            _ => return None,
        };
        let is_loaded = |&value: &Value| !matches!(self.homes.of[value], Home::Stack(_));
        let follows = step.pattern.takes_either_stack
            && step.prepared.is_empty()
            && !self.stays(previous, position)
            && others.iter().all(is_loaded);
        follows.then_some((others, is_mirrored))
    }
}
