//! Translates hot code into operations on registers. The technique is called tracing.
//!
//! The plain interpreter counts jumps that go backwards. When a target becomes hot, the translator
//! records the instructions that run from there, through calls and branches. That path is a *trace*.
//!
//! ```text
//! DUP2 ;table ADD2 LDA                    Load            r2 = byte at r1 + table
//! #20 EQU ?&found                         ExitIfEqual     r2, 0x20
//! INC2 !&loop                             Link            with r1 + 1 on the stack
//! ```
//!
//! Literals, shuffles, jumps, calls and added constants leave no code. The stacks are checked once, at
//! the start. They are written once, at the [end](link), where the instructions are also counted.
//!
//! Each branch becomes a *guard*, which exits if the branch goes the other way. An exit describes the
//! stacks at that point, so the plain interpreter can go on with exactly the state that it would have
//! had. An exit that becomes hot gets a *side trace*, which goes on with the same registers.
//!
//! A program may rewrite itself. A literal that has been written is read from memory each time. Any
//! other write to translated code drops all the traces, and from then on that byte has a guard.
//!
//! See Gal and others, "Trace-based just-in-time type specialization for dynamic languages" (2009).

mod arithmetic;
mod builder;
mod cache;
mod code;
#[cfg_attr(any(debug_assertions, target_family = "wasm"), path = "switched.rs")]
#[cfg_attr(not(any(debug_assertions, target_family = "wasm")), path = "threaded.rs")]
mod dispatch;
mod instruction;
mod link;
mod profile;
mod run;
mod stacks;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow::{self, Break, Continue};

use self::builder::Builder;
use self::cache::Cache;
use self::code::Label;
use self::link::Root;
pub use self::profile::Profile;
use self::run::{Burst, Stop};
use self::stacks::constant;
use super::{Devices, InstructionCounter, Machine, StopReason};
use crate::Opcode;

/// The most instructions from the start of a root trace to any exit. No trace starts with fewer steps
/// left than this, so a limit always falls in the plain interpreter.
pub const MAX_STEPS: u16 = 256;

/// When to translate, and where to end a trace. The defaults were chosen by timing the
/// programs of `benches/interpreter.rs`.
#[derive(Clone, Copy)]
pub struct Policy {
    /// A root trace goes around a loop again if it is shorter than this. That spreads the cost of its
    /// end. A side trace never does, because the paths would double at each iteration.
    pub unrolled_steps: u16,
    /// From this length on, a trace ends at any jump, where it is likely to meet another trace.
    pub long_steps: u16,
    /// From this length on, a side trace ends at a jump to a root trace, and does not copy it.
    pub side_steps: u16,
    /// The number of times that an exit is taken before it gets a side trace.
    pub hot_exit: u8,
    /// A deeper side trace ends at once. Otherwise each path through branchy code would get a copy.
    pub most_depth: u8,
    /// The machine must run this many instructions for each one whose translation was dropped. This
    /// bounds the time that is lost on a program that keeps replacing its code.
    pub price: u64,
}

impl Default for Policy {
    fn default() -> Policy {
        Policy {
            unrolled_steps: 80,
            long_steps: 200,
            side_steps: 24,
            hot_exit: 30,
            most_depth: 3,
            price: 1000,
        }
    }
}

#[derive(Default)]
pub struct Translator {
    pub policy: Policy,
    /// It is made when the first address becomes hot.
    cache: Option<Box<Cache>>,
    translated_steps: u64,
    dropped_steps: u64,
}

/// A copy of a machine makes its own traces.
impl Clone for Translator {
    fn clone(&self) -> Translator {
        Translator { policy: self.policy, ..Translator::default() }
    }
}

/// Runs traces from a hot `pc`, and records new ones. The plain interpreter must run next.
pub fn run_hot_code(
    machine: &mut Machine,
    pc: &mut u16,
    devices: &mut dyn Devices,
    counter: &mut InstructionCounter,
) -> ControlFlow<StopReason> {
    let mut cache = machine.translator.cache.take().unwrap_or_default();
    let flow = HotRun { machine, pc, devices, counter }.run(&mut cache);
    machine.translator.cache = Some(cache);
    flow
}

struct HotRun<'a> {
    machine: &'a mut Machine,
    pc: &'a mut u16,
    devices: &'a mut dyn Devices,
    counter: &'a mut InstructionCounter,
}

impl HotRun<'_> {
    fn run(&mut self, cache: &mut Cache) -> ControlFlow<StopReason> {
        while self.counter.left >= MAX_STEPS.into() {
            if self.machine.profile.is_stale {
                *cache = Cache::default();
                self.machine.translator.dropped_steps = self.machine.translator.translated_steps;
                self.machine.profile.forget_traces();
                break;
            }
            let may_go_on = match cache.root_at(*self.pc) {
                Some(root) => self.enter(cache, root)?,
                None => self.machine.profile.warm(*self.pc) && self.record_root(cache)?,
            };
            if !may_go_on {
                break;
            }
        }
        Continue(())
    }

    /// Runs one burst of traces. Returns whether it ended where a trace may start.
    fn enter(&mut self, cache: &mut Cache, root: Label) -> ControlFlow<StopReason, bool> {
        let steps = self.counter.left.min(dispatch::BURST_STEPS.into()) as u32;
        let (stop, devices) = (Stop::Link(*self.pc), &mut *self.devices);
        let mut burst =
            Burst { registers: [0; _], steps_left: steps, stop, cache, code: &cache.code, devices };
        dispatch::run(self.machine, &mut burst, &cache.code[root.into()..], 0);
        self.machine.count(self.counter, (steps - burst.steps_left).into());
        let (exit, is_after_output, stops_machine) = match burst.stop {
            Stop::Exit(exit) => (exit, false, false),
            Stop::Output { exit, stops_machine } => (exit, true, stops_machine),
            Stop::Link(pc) => {
                *self.pc = pc;
                return Continue(true);
            }
        };
        let (pc, steps) = cache.take_exit(exit, &mut self.machine.stacks, &burst.registers);
        *self.pc = pc;
        self.machine.count(self.counter, steps.into());
        self.machine.check_monitor(pc.wrapping_sub(is_after_output.into()))?;
        if stops_machine {
            return Break(StopReason::Device);
        }
        self.record_side(cache, exit)
    }

    fn may_record(&mut self, cache: &Cache) -> bool {
        let Machine { translator, profile, .. } = self.machine;
        let is_paid = translator.dropped_steps * translator.policy.price <= profile.age;
        profile.is_stale |= is_paid && cache.is_full();
        is_paid && !profile.is_stale && self.counter.left >= MAX_STEPS.into()
    }

    /// Returns whether it has recorded a trace.
    fn record_root(&mut self, cache: &mut Cache) -> ControlFlow<StopReason, bool> {
        let start = *self.pc;
        if !instruction::can_translate(self.machine, start) || !self.may_record(cache) {
            self.machine.profile.cool(start);
            return Continue(false);
        }
        let (root, flow) = self.record(Builder::root(cache, start));
        cache.add_root(start, root);
        flow.map_continue(|()| true)
    }

    /// Returns whether it has recorded a trace.
    fn record_side(&mut self, cache: &mut Cache, index: u16) -> ControlFlow<StopReason, bool> {
        let exit = &mut cache.exits[usize::from(index)];
        exit.heat += 1;
        if exit.heat < self.machine.translator.policy.hot_exit {
            return Continue(false);
        }
        exit.heat = 0;
        // A side trace with no step before it could lead back to its own root for ever.
        let guard = exit.guard.filter(|_| exit.steps > 0);
        let Some(guard) = guard.filter(|_| self.may_record(cache)) else {
            return Continue(false);
        };
        // A failed check of the stacks takes the same exit, and must not record it again.
        cache.exits[usize::from(index)].guard = None;
        let (side, flow) = self.record(Builder::side(cache, index));
        cache.code[usize::from(guard)].target = side.label;
        flow.map_continue(|()| true)
    }

    fn record(&mut self, mut builder: Builder) -> (Root, ControlFlow<StopReason>) {
        let (policy, first_step) = (self.machine.translator.policy, builder.steps);
        let (mut flow, mut is_done) = (Continue(()), builder.depth > policy.most_depth);
        while !is_done
            && builder.steps < MAX_STEPS
            && builder.has_room()
            && instruction::can_translate(self.machine, *self.pc)
        {
            let (pc, opcode) = (*self.pc, Opcode(self.machine.ram[usize::from(*self.pc)]));
            builder.expect(builder.pc, pc, builder.pc);
            builder.pc = constant(pc);
            instruction::translate(&mut builder, self.machine, pc);
            flow = self.machine.step(self.pc, self.devices, self.counter);
            let is_loop =
                matches!(opcode.base(), Opcode::JCI | Opcode::JMI | Opcode::JCN | Opcode::JMP)
                    && !opcode.is_return()
                    && *self.pc <= pc;
            let can_rejoin =
                builder.steps - first_step >= policy.side_steps && builder.can_rejoin(*self.pc);
            is_done = flow.is_break()
                || self.machine.profile.is_stale
                || is_loop && (builder.depth > 0 || builder.steps >= policy.unrolled_steps)
                || opcode.is_jump() && (can_rejoin || builder.steps >= policy.long_steps);
        }
        self.machine.translator.translated_steps += u64::from(builder.steps - first_step);
        (builder.finish(), flow)
    }
}
