//! Translates hot code into operations on registers. The technique is called tracing.
//!
//! The plain interpreter counts jumps that go backwards. When a target becomes hot, the translator
//! records the instructions that run from there, through calls and branches. That path is a *trace*.
//!
//! ```text
//! DUP2 ;table ADD2 LDA                    Load            r1 = byte at r0 + table
//! #20 EQU ?&found                         ExitIfEqual     r1, 0x20
//! INC2 !&loop                             Add             r2 = r0 + 1
//! ```
//!
//! Literals, shuffles, jumps and calls leave no code. The stacks are checked once, at the start. They
//! are written once, at the end, where the instructions are also counted.
//!
//! Each branch becomes a *guard*, which exits if the branch goes the other way. An exit describes the
//! stacks at that point, so the plain interpreter can go on with exactly the state that it would have
//! had. An exit that becomes hot gets a *side trace*, which goes on with the same registers.
//!
//! A program may rewrite itself. A literal that has been written is read from memory each time. Any
//! other write to translated code drops all the traces, and from then on that byte has a guard.
//!
//! See Gal and others, "Trace-based just-in-time type specialization for dynamic languages" (2009).

mod builder;
mod cache;
mod code;
#[cfg_attr(any(debug_assertions, target_family = "wasm"), path = "switched.rs")]
#[cfg_attr(not(any(debug_assertions, target_family = "wasm")), path = "threaded.rs")]
mod dispatch;
mod instruction;
mod profile;
mod run;
mod stacks;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow::{self, Continue};

use self::builder::Builder;
use self::cache::Cache;
use self::code::{Kind, Label, Operation, operation_index};
pub use self::profile::Profile;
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
        Policy { unrolled_steps: 96, long_steps: 200, hot_exit: 30, most_depth: 1, price: 1000 }
    }
}

/// Why translated code has returned.
#[derive(Clone, Copy)]
pub enum Stop {
    Exit(Label),
    /// A trace has ended at this address, and no other could be entered.
    Link(u16),
    /// The operation at this label needs a device, or the monitor.
    Device(Label),
    Probe(Label),
}

#[derive(Clone, Copy)]
pub struct TraceBurst {
    steps_left: u32,
    stop: Stop,
}

impl TraceBurst {
    pub const NONE: TraceBurst = TraceBurst { steps_left: 0, stop: Stop::Link(0) };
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
    let mut cache = machine.translator.cache.take().unwrap_or_else(|| Cache::new().into());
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
                cache.clear();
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
        let Some(mut label) = run::after_stack_check(self.machine, &cache.words, root) else {
            return Continue(false);
        };
        let steps = self.counter.left.min(dispatch::BURST_STEPS.into()) as u32;
        self.machine.trace_burst.steps_left = steps;
        let mut flow = Continue(());
        let exit = loop {
            dispatch::run(self.machine, &mut cache.words, label, 0);
            let (at, is_done) = match self.machine.trace_burst.stop {
                Stop::Exit(exit) => break Some(exit),
                Stop::Link(pc) => {
                    *self.pc = pc;
                    break None;
                }
                Stop::Probe(at) => (at, !run::run_probe(self.machine, &cache.words, at)),
                Stop::Device(at) => {
                    flow = self.use_device(cache, at);
                    let Machine { monitor, profile, .. } = &self.machine;
                    (at, flow.is_break() || monitor.has_failed() || profile.is_stale)
                }
            };
            let [kind, exit] = [0, 1].map(|index| cache.words[operation_index(at) + index]);
            if is_done {
                break Some(exit);
            }
            label = at + Kind(kind as u8).length();
        };
        let mut steps = u64::from(steps - self.machine.trace_burst.steps_left);
        if let Some(exit) = exit {
            let (pc, more) = cache.take_exit(exit, self.machine);
            (*self.pc, steps) = (pc, steps + u64::from(more));
        }
        self.machine.count(self.counter, steps);
        let Some(exit) = exit else { return Continue(true) };
        let is_after_device = matches!(self.machine.trace_burst.stop, Stop::Device(_));
        self.machine.check_monitor(self.pc.wrapping_sub(is_after_device.into()))?;
        flow.map_break(|()| StopReason::Device)?;
        self.record_side(cache, exit)
    }

    fn use_device(&mut self, cache: &mut Cache, at: Label) -> ControlFlow<()> {
        let [kind, _, port, register] =
            [0, 1, 2, 3].map(|it| cache.words[operation_index(at) + it]);
        let (kind, port) = (Kind(kind as u8), port as u8);
        let register = &mut cache.words[usize::from(register)];
        if kind.operation() == Operation::Output {
            let flow = self.machine.output(self.devices, port, kind.is_short(), *register);
            self.machine.written_by_device = 0..0;
            return flow;
        }
        *register = self.machine.input(self.devices, port, kind.is_short());
        Continue(())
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
        let (label, flow) = self.record(Builder::root(cache, start));
        cache.add_root(start, label);
        flow.map_continue(|()| true)
    }

    /// Returns whether it has recorded a trace.
    fn record_side(&mut self, cache: &mut Cache, label: Label) -> ControlFlow<StopReason, bool> {
        let exit = cache.exit(label);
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
        cache.exit(label).guard = None;
        let (side, flow) = self.record(Builder::side(cache, label));
        cache.words[operation_index(guard) + 1] = side;
        flow.map_continue(|()| true)
    }

    fn record(&mut self, mut builder: Builder) -> (Label, ControlFlow<StopReason>) {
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
            is_done = flow.is_break()
                || self.machine.profile.is_stale
                || is_loop && (builder.depth > 0 || builder.steps >= policy.unrolled_steps)
                || opcode.is_jump() && builder.steps >= policy.long_steps;
        }
        self.machine.translator.translated_steps += u64::from(builder.steps - first_step);
        (builder.finish(), flow)
    }
}
