//! Stack scheduling: the `DUP`s, `SWP`s and `ROT`s that bring each step its operands.
//!
//! The scheduler keeps a model of both stacks. Each step can be carried out in several ways
//! ([`choices`]), which leave different layouts, and a search ([`beam`]) finds the cheapest run of
//! them along a path through the blocks ([`traces`]). Where paths meet they must agree ([`edges`]),
//! above all at the top of a loop ([`headers`]).
//!
//! For the idea of keeping variables on the stack between uses, see Koopman, "A Preliminary
//! Exploration of Optimized Stack Code Generation", and Shannon and Bailey, "Global Stack Allocation".

mod beam;
mod choices;
mod demands;
mod edges;
mod headers;
mod layout;
mod moves;
mod numbering;
mod traces;
mod ways;

use index_vec::IndexVec;

use super::Level;
use super::homes::{Homes, Wait};
use super::instruction::{Cost, Stack};
use super::liveness::Liveness;
use super::steps::{Position, Steps};
use crate::ir::{Act, BlockId, ENTRY, Shape};
pub use demands::Demand;
use layout::{Layout, Model};
pub use traces::BlockCode;
use traces::Scheduler;

/// An act, with all that is known of it before scheduling.
pub struct Problem<'a> {
    pub act: &'a Act,
    pub shape: &'a Shape,
    pub steps: &'a Steps,
    pub liveness: &'a Liveness,
    pub waits: &'a [Wait],
    pub homes: &'a Homes,
    pub demands: &'a [Demand],
    pub level: Level,
}

impl Problem<'_> {
    pub fn solve(&self) -> IndexVec<BlockId, BlockCode> {
        let mut arguments = self.model(Layout::default());
        self.act[ENTRY].parameters.iter().for_each(|&value| arguments.push(value, Stack::Working));
        let mut scheduler = Scheduler {
            problem: self,
            entry: self.act.block_table(None),
            is_done: self.act.block_table(false),
            code: self.act.block_table(BlockCode::default()),
            trial: None,
            ways: Default::default(),
            endings: Vec::new(),
        };
        scheduler.entry[ENTRY] = Some(scheduler.ways.layouts.number(&arguments.layout));
        scheduler.schedule(&self.shape.flow.order);
        scheduler.code
    }

    fn model(&self, layout: Layout) -> Model<'_> {
        Model { act: self.act, homes: self.homes, layout, cost: Cost::default(), written: None }
    }

    /// A path that has spent this much more than the best has little hope of winning it back.
    fn slack(&self, position: Position) -> f32 {
        let frequency = self.shape.frequencies.block[self.steps[position].block];
        self.price(Cost { instructions: 3, bytes: 4 }, frequency)
    }

    /// One number for what code costs. Whichever measure the level does not ask for breaks ties.
    fn price(&self, cost: Cost, frequency: f32) -> f32 {
        let (instructions, bytes) = (cost.instructions as f32, cost.bytes as f32);
        match self.level {
            Level::Os => bytes + instructions * frequency.min(20.0) / 100.0,
            Level::O0 | Level::O2 => instructions * frequency + bytes / 10.0,
        }
    }
}
