//! Code generation: from control-flow graphs to the words of an Uxntal program.
//!
//! Each act goes through these stages, which make the data of [`instruction`]:
//!
//! | Stage | Decides |
//! | --- | --- |
//! | [`loop_literals`] | which literals may stay on the stack during a loop |
//! | [`linearisation`], [`instruction_selection`] | the order of a block's operations, and their opcodes |
//! | [`liveness`], [`stack_budget`], [`stack_allocation`] | which values stay on the stacks |
//! | [`stacks`] | the shuffles that bring each operation its operands |
//! | [`frames`] | which variables each call needs its own copy of |
//! | [`machine_blocks`] | where the code of each edge goes |
//! | [`jump_elimination`], [`peephole`], [`tail_merging`], [`predication`] | which instructions can be removed |
//! | [`block_placement`], [`chains`], [`tail_duplication`] | the order of the blocks, and so the jumps |
//! | [`spill_replication`] | which spill slots get a copy for each load |
//!
//! Before that, [`dead_routines`] trims the Uxntal libraries. Afterwards [`outlining`] finds code that the whole program can share, [`storage_allocation`] gives the
//! variables their addresses, and [`output`] writes the Uxntal with the [`runtime`] routines that
//! it needs.
//!
//! A constant that is called a *heuristic* is an estimate, and has no derivation. The optimiser as
//! a whole was tuned on `benches/programs`, so those programs show the effect of changing one.

mod block_placement;
mod chains;
mod dead_routines;
mod frames;
mod instruction;
mod instruction_selection;
mod jump_elimination;
mod linearisation;
mod liveness;
mod loop_literals;
mod machine_blocks;
mod outlining;
mod output;
mod peephole;
mod predication;
mod runtime;
mod spill_replication;
mod stack_allocation;
mod stack_budget;
mod stacks;
mod storage_allocation;
mod tail_duplication;
mod tail_merging;

use index_vec::IndexVec;
use ublc_source::Span;

use crate::ir::Goal;
use crate::ir::{
    Act, ActId, BlockId, CallGraph, Callee, CfgAnalyses, Effort, Exit, IrOp, Linkage, Program,
    SlotId, Statics, Value, map_acts,
};
use frames::Frame;
use instruction::{MachineBlockId, MachineBlocks, MemoryVariable, SpillSlotId};
use liveness::Liveness;
pub use output::{
    ActPart, Area, Listing, ListingLine, ListingPart, PartKind, PooledConstant, StaticObject,
    SymbolLocation,
};
pub use peephole::read_rules;
pub use runtime::{END_LABEL, frame_pointer};
use stack_allocation::{Allocator, SpillSlot, ValueLocation};
use stack_budget::{CallConstraint, StackBudget};

/// The optimisation level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// The textbook translation, which maps line by line to the source.
    O0,
    /// The fewest instructions run.
    #[default]
    O2,
    /// The smallest ROM.
    Os,
}

/// What the passes aim for at a level. No pass runs at `-O0`.
pub fn goal(level: Level) -> Option<Goal> {
    match level {
        Level::O0 => None,
        Level::O2 => Some(Goal::Speed),
        Level::Os => Some(Goal::Size),
    }
}

/// The level itself, and then the levels to fall back on if the program does not fit in memory.
pub fn levels_to_try(level: Level) -> &'static [Level] {
    match level {
        Level::O2 => &[Level::O2, Level::Os, Level::O0],
        Level::Os => &[Level::Os, Level::O0],
        Level::O0 => &[Level::O0],
    }
}

/// An act's finished instructions.
struct ActCode {
    id: ActId,
    blocks: MachineBlocks,
    /// The blocks that are in use, in their order in the ROM.
    order: Vec<MachineBlockId>,
    spill_slots: IndexVec<SpillSlotId, SpillSlot>,
    slots: Vec<SlotId>,
    frame: Frame,
    /// Whether the stack budget has room for one more return address during each of its calls.
    has_room_for_routine: bool,
    /// The declaration of each variable that has no local slot, with the location of one of its
    /// values.
    variables: Vec<(Span, ValueLocation)>,
}

impl ActCode {
    /// The slots that are not in the frame, and so need an address.
    fn fixed_slots(&self) -> impl Iterator<Item = SlotId> {
        self.slots
            .iter()
            .copied()
            .filter(|&slot| self.frame.offset(MemoryVariable::slot(slot)).is_none())
    }
}

pub fn generate(mut program: Program, level: Level) -> Listing {
    let graph = CallGraph::of(&program);
    dead_routines::run(&mut program, &graph);
    let frequencies = graph.frequencies(&program);
    let budget = StackBudget::of(&program, &graph);
    let mut codes = map_acts(&mut program.acts, &graph.uses_act, Effort::Heavy, |id, act| {
        let mut code = generate_act(id, act, &program.statics, &budget, level);
        if level == Level::O2 {
            tail_duplication::run(
                &mut code.blocks,
                &mut code.order,
                &program.statics,
                frequencies[id],
            );
            spill_replication::run(&mut code, frequencies[id]);
        }
        code
    });
    if level == Level::Os {
        outlining::run(&mut codes);
    }
    let storage = storage_allocation::allocate(&mut codes, &program, &graph, &frequencies, level);
    output::write(&codes, &program, &graph, &storage, level)
}

fn generate_act(
    id: ActId,
    act: &mut Act,
    statics: &Statics,
    budget: &StackBudget,
    level: Level,
) -> ActCode {
    if level != Level::O0 {
        instruction_selection::reverse_zero_tests(act);
    }
    let analyses = &CfgAnalyses::of(act);
    let loop_literals = &if level == Level::O2 {
        loop_literals::make_parameters(act, analyses)
    } else {
        Default::default()
    };
    let allocate = |act: &mut Act| {
        let operations = linearisation::order(act, &analyses.flow.order, statics, level);
        let liveness = Liveness::of(act, &analyses.flow, &operations);
        let constraint_for =
            |value| budget.constraint(id, act, value, Callee::of(act[value].op, statics));
        let constraints = operations
            .all
            .iter()
            .map(|operation| operation.instruction.map(constraint_for).unwrap_or_default());
        let constraints: Vec<CallConstraint> = constraints.collect();
        let allocation = Allocator {
            act,
            analyses,
            operations: &operations,
            liveness: &liveness,
            constraints: &constraints,
            loop_literals,
            level,
        }
        .run();
        (operations, liveness, constraints, allocation)
    };
    let (mut operations, mut liveness, mut constraints, mut allocation) = allocate(act);
    if !allocation.repeated_copies.is_empty() {
        allocation.repeated_copies.iter().for_each(|copy| copy.hoist(act));
        (operations, liveness, constraints, allocation) = allocate(act);
    }
    let (operations, liveness) = (&operations, &liveness);
    let scheduled = stacks::SchedulingProblem {
        act,
        analyses,
        operations,
        liveness,
        constraints: &constraints,
        allocation: &allocation,
        level,
    }
    .solve();

    let live = act.bindings.iter().filter(|binding| !liveness.uses[binding.value].is_empty());
    let variables =
        live.map(|binding| (binding.declaration, allocation.of[binding.value])).collect();
    let (mut spill_slots, slots) = (allocation.spill_slots, act.used_slots(statics));
    let is_recursive = budget.graph.is_recursive(id);
    let saves_return = act.linkage == Linkage::Deep
        && constraints.iter().any(|constraint| constraint.allowance.is_some());
    let frame = Frame::new(act, &mut spill_slots, &slots, is_recursive, saves_return, level);
    // What lies on the stacks does not matter to a block that needs no value, makes no deep call, and
    // ends the program.
    let ignores_stacks = |block: BlockId| {
        let points = operations.of_block[block].clone();
        let is_plain = |&it: &Value| {
            !matches!(act[it].op, IrOp::Assembly(_) | IrOp::Input(_) | IrOp::Probe(_))
        };
        level == Level::Os
            && matches!(act[block].exit, Exit::Stop | Exit::Unreachable)
            && act[block].parameters.is_empty()
            && allocation.names[points.start as usize] == 0
            && act[block].body.iter().all(is_plain)
            && points.into_iter().all(|at| constraints[at as usize].allowance.is_none())
    };
    let has_room_for_routine = scheduled.iter().all(|block| !block.fills_return_stack);
    let mut blocks = machine_blocks::build(act, analyses, scheduled, &frame, level, ignores_stacks);
    if level != Level::O0 {
        jump_elimination::run(&mut blocks);
        blocks.iter_mut().for_each(|block| peephole::run(block, statics, level));
        jump_elimination::run(&mut blocks);
    }
    frame.expand(&mut blocks);
    if level != Level::O0 && frame.size > 0 {
        blocks.iter_mut().for_each(|block| peephole::run(block, statics, level));
    }
    if level == Level::Os {
        tail_merging::run(&mut blocks);
        predication::run(&mut blocks);
        jump_elimination::run(&mut blocks);
    }
    let mut order = block_placement::order(&mut blocks, level);
    if level == Level::Os && tail_merging::share_short_exits(&mut blocks, &order) {
        order = block_placement::order(&mut blocks, level);
    }
    ActCode { id, blocks, order, spill_slots, slots, frame, variables, has_room_for_routine }
}
