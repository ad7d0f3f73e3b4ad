//! What a step asks of the stacks, whatever their layout. The search carries out each step many
//! times, so this is worked out once.

use smallvec::SmallVec;

use crate::codegen::homes::{Home, Homes};
use crate::codegen::liveness::Liveness;
use crate::codegen::steps::{Action, Position, Step};
use crate::ir::Value;

#[derive(Default)]
pub struct Demand {
    /// For each operand, whether it must still lie on a stack afterwards.
    pub stays: SmallVec<[bool; 8]>,
    /// The values that it touches and that must not. No other value's life can end here.
    pub ending: SmallVec<[Value; 4]>,
}

impl Demand {
    pub fn of(step: &Step, position: Position, homes: &Homes, liveness: &Liveness) -> Demand {
        let mut demand = Demand::default();
        if !matches!(step.action, Action::Run) {
            return demand;
        }
        let stays =
            |&value: &Value| homes.of[value] == Home::Stack && liveness.is_live(value, position);
        let operands = &step.pattern.operands;
        demand.stays = operands.iter().map(stays).collect();
        let copies = step.prepared.iter().map(|entry| entry.1);
        let touched = operands.iter().copied().chain(copies).chain(step.result);
        demand.ending = touched.filter(|value| !stays(value)).collect();
        demand
    }
}
