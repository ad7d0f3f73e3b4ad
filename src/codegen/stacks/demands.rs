//! What a step asks of the stacks, whatever their layout. The search carries out each step many
//! times, so this is worked out once.

use smallvec::SmallVec;

use crate::codegen::homes::{Home, Homes};
use crate::codegen::instruction::Cost;
use crate::codegen::liveness::Liveness;
use crate::codegen::steps::{Action, Position, Step};
use crate::ir::Value;

/// Any shuffle or fetch costs at least this.
pub const ONE_MORE: Cost = Cost { instructions: 1, bytes: 1 };

#[derive(Default)]
pub struct Demand {
    /// For each operand, whether it must still lie on a stack afterwards.
    pub stays: SmallVec<[bool; 8]>,
    /// The values that it touches and that must not. No other value's life can end here.
    pub ending: SmallVec<[Value; 4]>,
    /// No way to do it costs less than this: without keep mode, and with it.
    pub least: [Cost; 2],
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

        let mut code = Cost::default();
        step.pattern.code.iter().for_each(|instruction| code += instruction.cost());
        let [mut taking, mut keeping] = [code; 2];
        for (index, operand) in operands.iter().enumerate() {
            if step.prepared.iter().any(|entry| entry.0 == index) {
                continue;
            }
            let is_elsewhere = homes.of[*operand] != Home::Stack;
            if is_elsewhere || stays(operand) {
                taking += ONE_MORE;
            }
            if is_elsewhere {
                keeping += ONE_MORE;
            }
            if !stays(operand) {
                keeping += ONE_MORE;
            }
        }
        Demand { least: [taking, keeping], ..demand }
    }
}
