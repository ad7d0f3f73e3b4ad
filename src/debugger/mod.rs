//! The debugger. `ublc dap` and the explorer's Run view are its two faces.
//!
//! A moment of a run is the number of instructions before it. Every motion is a search for the next
//! or the previous moment at which a condition holds, so the same condition serves both directions.
//! The machine's traps skip the moments at which it cannot hold.
//!
//! | File | Holds |
//! | --- | --- |
//! | [`target`], [`lines`] | the program, and where each of its lines starts |
//! | [`timeline`] | the run, with the checkpoints from which it is replayed |
//! | [`surroundings`] | the input and the frames that the run gets |
//! | [`frames`], [`values`], [`expressions`] | what can be seen at one moment |

mod expressions;
mod frames;
mod lines;
mod surroundings;
mod target;
#[cfg(test)]
mod tests;
mod timeline;
mod values;

use std::ops::Range;
use std::sync::Arc;

use ublc_uxn::varvara::Computer;
use ublc_uxn::{RunEnd, Traps};

pub use self::expressions::Expression;
pub use self::frames::{Frame, Inspector};
pub use self::surroundings::{Scripted, Surroundings, Wake};
pub use self::target::Target;
use self::timeline::Progress;
pub use self::timeline::Timeline;
pub use self::values::Variable;
use crate::syntax::ast::NodeId;

/// The most instructions that one call of [`Debugger::advance`] runs forwards. They take a few
/// milliseconds, so a request to pause is seen at once.
const SLICE: u64 = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// To a breakpoint or a watchpoint. These also end every other motion.
    Continue,
    /// To another line of this call, or of a caller.
    Over,
    /// To another line.
    Into,
    /// To the caller.
    Out,
    Instruction,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Step,
    /// It holds the breakpoint's index.
    Breakpoint(usize),
    /// The condition of a breakpoint cannot be evaluated, for this reason.
    BadCondition(String),
    /// The instruction at `pc` has just written to the watchpoint with this index.
    Write {
        watchpoint: usize,
        pc: u16,
    },
    Fault,
    /// A backward motion has reached the start of the run.
    Start,
    End,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Advance {
    Moving,
    /// The program has nothing to do until its surroundings wake it.
    Waiting,
    Stopped(Stop),
}

#[derive(Clone)]
pub struct Breakpoint {
    pub addresses: Vec<u16>,
    pub condition: Option<Arc<Expression>>,
}

#[derive(Clone)]
pub struct Watchpoint {
    pub addresses: Range<usize>,
    /// The name that declares a local variable, and its address. Other variables get the same memory
    /// when its act is not active.
    pub local: Option<(NodeId, u16)>,
}

/// A motion that is under way.
#[derive(Clone, Copy)]
struct Search {
    motion: Motion,
    is_backward: bool,
    /// The depth of calls at the start.
    depth: usize,
    start: u64,
    /// A backward search has found nothing from this moment on.
    frontier: u64,
    /// Whether the search starts where a watchpoint has stopped, so that this write is known.
    is_at_write: bool,
}

pub struct Debugger<'a> {
    pub target: &'a Target<'a>,
    pub timeline: Timeline<'a>,
    pub breakpoints: Vec<Breakpoint>,
    pub watchpoints: Vec<Watchpoint>,
    search: Option<Search>,
    /// The instruction whose write ended the latest motion.
    writer: Option<u16>,
}

impl<'a> Debugger<'a> {
    /// The `computer` must hold the target's ROM, and must not have run.
    pub fn new(target: &'a Target<'a>, mut computer: Computer<'a>) -> Debugger<'a> {
        computer.machine_mut().set_monitor(target.monitor());
        let (breakpoints, watchpoints, search, writer) = Default::default();
        Debugger {
            target,
            timeline: Timeline::new(computer),
            breakpoints,
            watchpoints,
            search,
            writer,
        }
    }

    /// Returns what can be seen now. After a watchpoint has stopped the run, the place that is shown
    /// is the write, although the next instruction may be on another line.
    pub fn inspector(&self) -> Inspector<'_> {
        let fault = self.timeline.fault().map(|fault| fault.pc());
        self.target.inspect(self.timeline.machine(), self.writer.or(fault).or(self.timeline.pc()))
    }

    /// Returns the address of the write that ended the latest motion.
    pub fn writer(&self) -> Option<u16> {
        self.writer
    }

    /// Takes the present moment to be just after a write by the instruction at `pc`.
    pub fn show_writer(&mut self, pc: Option<u16>) {
        self.writer = pc;
    }

    /// Goes to a moment, or to the end of the run if that comes first. Breakpoints are ignored.
    pub fn go_to(&mut self, moment: u64, surroundings: &mut dyn Surroundings) {
        self.timeline.set_traps(None);
        self.timeline.rewind(moment.min(self.timeline.now()));
        while self.timeline.now() < moment || self.timeline.pc().is_none() {
            if self.timeline.forward(moment - self.timeline.now(), surroundings) != Progress::Moved
            {
                break;
            }
        }
        (self.search, self.writer) = (None, None);
    }

    /// Starts a motion, which [`advance`](Self::advance) then makes.
    pub fn start(&mut self, motion: Motion, is_backward: bool) {
        let (start, depth) = (self.timeline.now(), self.inspector().depth());
        let is_at_write = self.writer.take().is_some();
        self.search =
            Some(Search { motion, is_backward, depth, start, frontier: start, is_at_write });
    }

    /// Returns a reason to stop before the run's first instruction, which no motion would find.
    pub fn stop_at_start(&self, motion: Motion) -> Option<Stop> {
        let search = Search {
            motion,
            is_backward: false,
            depth: 0,
            start: 0,
            frontier: 0,
            is_at_write: false,
        };
        self.reason_to_stop(search, &self.inspector(), false)
    }

    pub fn is_moving(&self) -> bool {
        self.search.is_some()
    }

    /// Gives up the motion. A backward search has not moved yet.
    pub fn pause(&mut self) {
        self.search = None;
    }

    /// Makes a whole motion, unless the program has to wait.
    pub fn travel(
        &mut self,
        motion: Motion,
        is_backward: bool,
        surroundings: &mut dyn Surroundings,
    ) -> Option<Stop> {
        self.start(motion, is_backward);
        loop {
            match self.advance(surroundings) {
                Advance::Moving => {}
                Advance::Waiting => return None,
                Advance::Stopped(stop) => return Some(stop),
            }
        }
    }

    /// Goes back to just after the latest write to some memory. Returns whether there was one, and
    /// does not move otherwise.
    pub fn go_to_last_write(
        &mut self,
        watched: Watchpoint,
        surroundings: &mut dyn Surroundings,
    ) -> bool {
        let (now, writer) = (self.timeline.now(), self.writer);
        let breakpoints = std::mem::take(&mut self.breakpoints);
        let watchpoints = std::mem::replace(&mut self.watchpoints, vec![watched]);
        let stop = self.travel(Motion::Continue, true, surroundings);
        (self.breakpoints, self.watchpoints) = (breakpoints, watchpoints);
        if stop == Some(Stop::Start) {
            self.go_to(now, surroundings);
            self.writer = writer;
        }
        stop != Some(Stop::Start)
    }

    /// Does a few milliseconds of the motion's work.
    pub fn advance(&mut self, surroundings: &mut dyn Surroundings) -> Advance {
        let Some(search) = self.search else { return Advance::Stopped(Stop::Step) };
        let traps = self.traps(search.motion);
        let advance = match search.is_backward {
            false => self.search_forwards(search, traps, surroundings),
            true => self.search_backwards(search, traps),
        };
        if let Advance::Stopped(stop) = &advance {
            self.search = None;
            self.writer = if let &Stop::Write { pc, .. } = stop { Some(pc) } else { None };
        }
        advance
    }

    fn traps(&self, motion: Motion) -> Arc<Traps> {
        let mut traps = Traps::default();
        if let Motion::Over | Motion::Into | Motion::Out = motion {
            traps.instructions = &self.target.lines.steps | &self.target.lines.returns;
        }
        let addresses = self.breakpoints.iter().flat_map(|it| &it.addresses);
        traps.instructions.extend(addresses.map(|&address| usize::from(address)));
        self.watchpoints.iter().for_each(|it| traps.writes.insert_range(it.addresses.clone()));
        traps.into()
    }

    fn search_forwards(
        &mut self,
        search: Search,
        traps: Arc<Traps>,
        surroundings: &mut dyn Surroundings,
    ) -> Advance {
        self.timeline.set_traps(Some(traps));
        let last = self.timeline.now() + SLICE;
        let mut was_at_fault = self.timeline.fault().is_some();
        loop {
            let before = (self.timeline.now(), self.timeline.pc());
            let steps = if search.motion == Motion::Instruction { 1 } else { last - before.0 };
            let progress = self.timeline.forward(steps, surroundings);
            let (now, pc) = (self.timeline.now(), self.timeline.pc());
            if self.timeline.fault().is_some() && !std::mem::take(&mut was_at_fault) {
                return Advance::Stopped(Stop::Fault);
            }
            let inspector = self.target.inspect(self.timeline.machine(), pc);
            let stop = match progress {
                Progress::Waiting => return Advance::Waiting,
                Progress::Ended => return Advance::Stopped(Stop::End),
                Progress::Moved if (now, pc) == before => None,
                Progress::Moved => self.reason_to_stop(search, &inspector, now > before.0),
            };
            match stop {
                Some(stop) => return Advance::Stopped(stop),
                None if now >= last || pc.is_none() => return Advance::Moving,
                None => {}
            }
        }
    }

    /// Replays the run from the checkpoint before the frontier, and goes to the last stop there.
    fn search_backwards(&mut self, mut search: Search, traps: Arc<Traps>) -> Advance {
        let mut found = None;
        if search.motion == Motion::Instruction && search.start > 0 {
            found = Some((search.start - 1, Stop::Step));
        } else {
            let end = search.frontier;
            search.frontier =
                self.timeline.scan(end, traps, &mut |moment, machine, pc, has_run| {
                    let inspector = self.target.inspect(machine, pc);
                    // The write that has just been made is in the past, but the present line is not.
                    let stop = match moment == search.start {
                        true => self.write(&inspector).filter(|_| has_run && !search.is_at_write),
                        false => self.reason_to_stop(search, &inspector, has_run),
                    };
                    found = stop.map(|stop| (moment, stop)).or(found.take());
                });
        }
        self.search = Some(search);
        let Some((moment, stop)) = found.or((search.frontier == 0).then_some((0, Stop::Start)))
        else {
            return Advance::Moving;
        };
        self.timeline.rewind(moment);
        Advance::Stopped(stop)
    }

    /// `has_run` says that an instruction has just run, so that its write counts.
    fn reason_to_stop(&self, search: Search, inspector: &Inspector, has_run: bool) -> Option<Stop> {
        let write = self.write(inspector).filter(|_| has_run);
        write.or_else(|| self.breakpoint(inspector)).or_else(|| {
            let (lines, pc) = (&self.target.lines, usize::from(inspector.pc?));
            // Forwards, a step also ends in the caller's line, where the call has just returned.
            let has_returned = || {
                let can_stop = if search.is_backward { &lines.steps } else { &lines.returns };
                (can_stop[pc] || lines.steps[pc]) && inspector.depth() < search.depth
            };
            let is_there = match search.motion {
                Motion::Continue => false,
                Motion::Instruction => true,
                Motion::Into => lines.steps[pc] || has_returned(),
                Motion::Over => {
                    lines.steps[pc] && inspector.depth() <= search.depth || has_returned()
                }
                // No caller of a vector has a line, so the next vector's first line has to do.
                Motion::Out => has_returned() || lines.entries[pc] && !search.is_backward,
            };
            is_there.then_some(Stop::Step)
        })
    }

    fn write(&self, inspector: &Inspector) -> Option<Stop> {
        let write = inspector.machine.trapped_write()?;
        let is_hit = |Watchpoint { addresses, local }: &Watchpoint| {
            let at_write = self.target.inspect(inspector.machine, Some(write.pc));
            addresses.start < write.addresses.end
                && write.addresses.start < addresses.end
                && local.is_none_or(|(name, address)| at_write.has_local(name, address))
        };
        Some(Stop::Write { watchpoint: self.watchpoints.iter().position(is_hit)?, pc: write.pc })
    }

    fn breakpoint(&self, inspector: &Inspector) -> Option<Stop> {
        let pc = inspector.pc?;
        let mut here =
            self.breakpoints.iter().enumerate().filter(|it| it.1.addresses.contains(&pc));
        here.find_map(|(index, breakpoint)| {
            match breakpoint.condition.as_ref().map_or(Ok(true), |it| inspector.holds(it)) {
                Ok(holds) => holds.then_some(Stop::Breakpoint(index)),
                Err(reason) => Some(Stop::BadCondition(reason)),
            }
        })
    }

    /// Returns the exit status, if the run has ended and this is its last moment.
    pub fn exit_status(&self) -> Option<u8> {
        self.timeline.end().map(|end| if let &RunEnd::Exit(status) = end { status } else { 1 })
    }
}
