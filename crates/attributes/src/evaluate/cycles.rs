//! Breaks a cycle, which shows as a read of an instance that is under way.
//!
//! One instance on the cycle takes its default. The work that it had started is dropped, and is done
//! again if it is still needed.

use super::instructions::Instruction;
use super::machine::Registers;
use super::result::UNKNOWN;
use super::{Evaluator, Fault, Frame, Instance, Origin};
use crate::read::syntax::StatementId;
use crate::values::Value;

/// Finding a whole cycle takes as long as the cycle is, so only this many are reported. A later one is
/// broken at the nearest place, and a tree with many long cycles still takes linear time.
const MOST_CYCLES: usize = 100;

impl Evaluator<'_> {
    /// `needed` is under way, and the instruction before `counter` reads it. Returns the registers and the
    /// accumulator with which to go on.
    #[cold]
    pub(super) fn break_cycle(&mut self, needed: Instance, counter: u32) -> (Registers, Value) {
        let may_break = |frame: &Frame| self.rules.attributes[frame.awaited.attribute].may_cycle;
        let is_reported = self.result.cycles.len() < MOST_CYCLES;
        let ends_search = |it: &Frame| it.awaited == needed || !is_reported && may_break(it);
        let start = self.frames.iter().rposition(ends_search).expect("it is under way");
        let on_cycle = &self.frames[start..];
        let breakable = on_cycle.iter().enumerate().filter(|it| may_break(it.1));
        let blamed = breakable.min_by_key(|it| it.1.awaited.node).map(|it| it.0);

        let instances = on_cycle.iter().map(|frame| frame.awaited);
        if let Some(blamed) = blamed.filter(|_| is_reported) {
            self.result.cycles.push(instances.cycle().skip(blamed).take(on_cycle.len()).collect());
        } else if blamed.is_none() && self.result.fault.is_none() {
            let counters =
                on_cycle[1..].iter().map(|frame| frame.registers.counter).chain([counter]);
            let equations = counters.map(|counter| self.equation_at(counter));
            self.result.fault = Some(Fault::Cycle(instances.zip(equations).collect()));
        }

        for dropped in self.frames.split_off(start + blamed.unwrap_or(0) + 1) {
            let slot = self.result.slot(dropped.awaited);
            self.result.slots[slot] = UNKNOWN;
            self.recorder.iter_mut().for_each(|recorder| recorder.abandon());
        }
        let frame = *self.frames.last().expect("the blamed instance is under way");
        self.stack.truncate(frame.stack as usize);
        let default = self.result.get(Value::ZERO, frame.awaited.attribute).unwrap_or_default();
        (self.leave::<true>(default, Origin::Default), default)
    }

    /// The equation to which an instruction belongs. Each ends in a `Return`.
    fn equation_at(&self, counter: u32) -> Option<StatementId> {
        let origin = |instruction: &Instruction| match *instruction {
            Instruction::Return(origin) | Instruction::ReturnValue(_, origin) => Some(origin),
            _ => None,
        };
        match self.code.instructions[counter as usize..].iter().find_map(origin)? {
            Origin::Equation(equation) => Some(equation),
            _ => None,
        }
    }
}
