//! Runs part of a program one instruction at a time, and the rest at full speed. A run can be
//! repeated exactly, so going back is running again with an earlier part.

use std::ops::Range;

use super::{Pace, Varvara};
use crate::uxn::cpu::{Counter, Machine, Stop};

pub struct Watch<'a> {
    /// Counts of instructions that have run.
    pub steps: Range<u64>,
    /// Sees the machine at each of those counts that the run comes to, once all its output is
    /// written. It is given the address of the next instruction, unless the run is over.
    pub look: &'a mut dyn FnMut(&Machine, Option<u16>),
}

pub(super) struct Watched<'a> {
    watch: Watch<'a>,
    limit: u64,
    pub count: u64,
}

impl<'a> Watched<'a> {
    pub fn new(watch: Watch<'a>, limit: u64) -> Watched<'a> {
        Watched { watch, limit, count: 0 }
    }

    fn look(&mut self, machine: &Machine, pc: Option<u16>, devices: &mut Varvara) {
        devices.console.flush();
        (self.watch.look)(machine, pc);
    }
}

impl Pace for Watched<'_> {
    fn run(&mut self, machine: &mut Machine, mut pc: u16, devices: &mut Varvara) -> Stop {
        while self.count < self.limit {
            let next_stop = if self.watch.steps.contains(&self.count) {
                self.look(machine, Some(pc), devices);
                self.count + 1
            } else if self.count < self.watch.steps.start {
                self.watch.steps.start.min(self.limit)
            } else {
                self.limit
            };
            let mut counter = Counter::new(next_stop - self.count);
            let stop = machine.run(&mut pc, devices, &mut counter);
            self.count += counter.count();
            if matches!(stop, Stop::Stack(_)) {
                // The instruction did not run, and its machine has been seen.
                self.watch.steps.end = self.watch.steps.end.min(next_stop.saturating_sub(1));
            }
            if stop != Stop::Limit {
                return stop;
            }
        }
        Stop::Limit
    }

    fn finish(&mut self, machine: &Machine, devices: &mut Varvara) {
        if self.watch.steps.contains(&self.count) {
            self.look(machine, None, devices);
        }
    }
}
