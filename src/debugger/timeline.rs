//! A run that can go back. The real machine only goes forwards, and is recorded. An earlier moment
//! is a replay from the checkpoint before it, so no output is written twice.

use std::ops::ControlFlow;
use std::sync::Arc;

use ublc_uxn::varvara::{Computer, Picture, Replay};
use ublc_uxn::{Fault, Machine, RunEnd, Traps};

use super::{Surroundings, Wake};

/// The instructions between two checkpoints at first. Replaying them takes a few milliseconds.
const FIRST_INTERVAL: u64 = 1 << 18;
/// A checkpoint takes about half a megabyte. At this number, every second one is dropped.
const MAX_CHECKPOINTS: usize = 64;

pub struct Timeline<'a> {
    /// The machine at the latest moment that the run has reached.
    pub computer: Computer<'a>,
    end: Option<RunEnd>,
    checkpoints: Vec<Replay>,
    interval: u64,
    /// The present, if it is being replayed.
    replay: Option<Replay>,
    traps: Option<Arc<Traps>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Moved,
    Waiting,
    Ended,
}

/// It gets a moment, the machine, the next instruction, and whether one has just run.
pub type Visitor<'v> = &'v mut dyn FnMut(u64, &Machine, Option<u16>, bool);

impl<'a> Timeline<'a> {
    pub fn new(mut computer: Computer<'a>) -> Timeline<'a> {
        let (checkpoints, interval) = (vec![computer.checkpoint()], FIRST_INTERVAL);
        Timeline { computer, end: None, checkpoints, interval, replay: None, traps: None }
    }

    pub fn now(&self) -> u64 {
        self.replay.as_ref().map_or(self.computer.instructions(), Replay::instructions)
    }

    pub fn is_in_the_past(&self) -> bool {
        self.now() < self.computer.instructions()
    }

    /// Returns the address of the next instruction, if a vector is running.
    pub fn pc(&self) -> Option<u16> {
        self.replay.as_ref().map_or(self.computer.pc(), Replay::pc)
    }

    pub fn machine(&self) -> &Machine {
        self.replay.as_ref().map_or(self.computer.machine(), |replay| &replay.machine)
    }

    /// Returns what the Screen shows now, if it is in use.
    pub fn picture(&self) -> Option<Picture> {
        match &self.replay {
            Some(replay) => replay.picture(),
            None => self.computer.uses_screen().then(|| self.computer.picture()),
        }
    }

    /// Returns how the run has ended, if this is its last moment.
    pub fn end(&self) -> Option<&RunEnd> {
        self.end.as_ref().filter(|_| !self.is_in_the_past())
    }

    pub fn fault(&self) -> Option<&Fault> {
        if let Some(RunEnd::Fault(fault)) = self.end() { Some(fault) } else { None }
    }

    pub fn set_traps(&mut self, traps: Option<Arc<Traps>>) {
        self.computer.machine_mut().set_traps(traps.clone());
        self.replay.iter_mut().for_each(|replay| replay.machine.set_traps(traps.clone()));
        self.traps = traps;
    }

    /// Runs at most `steps` instructions. It returns early at a trap, and when a vector starts.
    pub fn forward(&mut self, steps: u64, surroundings: &mut dyn Surroundings) -> Progress {
        let ahead = self.computer.instructions() - self.now();
        match (&mut self.replay, self.computer.recording()) {
            (Some(replay), Some(recording)) if ahead > 0 => {
                replay.work(recording, steps.min(ahead));
                return Progress::Moved;
            }
            _ => self.replay = None,
        }
        if self.end.is_some() {
            return Progress::Ended;
        }
        let flow = match self.computer.pc() {
            Some(_) => self.computer.work(steps.min(self.interval)),
            None => match surroundings.wake(&mut self.computer) {
                Wake::Later => return Progress::Waiting,
                Wake::Never => ControlFlow::Break(RunEnd::Exit(0)),
                Wake::Now => self.computer.work(0),
            },
        };
        self.end = flow.break_value();
        if self.checkpoints.last().is_some_and(|it| it.instructions() + self.interval <= self.now())
        {
            self.add_checkpoint();
        }
        Progress::Moved
    }

    fn add_checkpoint(&mut self) {
        if self.checkpoints.len() == MAX_CHECKPOINTS {
            self.checkpoints = self.checkpoints.drain(..).step_by(2).collect();
            self.interval *= 2;
        }
        self.checkpoints.push(self.computer.checkpoint());
    }

    /// Returns a copy of the last checkpoint that is before `moment`, or else of the first.
    fn checkpoint_before(&self, moment: u64) -> Replay {
        let count = self.checkpoints.partition_point(|it| it.instructions() < moment);
        self.checkpoints[count.saturating_sub(1)].clone()
    }

    /// Goes to a moment that is not after the present.
    pub fn rewind(&mut self, moment: u64) {
        if moment != self.now() {
            let mut replay = self.replay_to(moment, None, &mut |_, _, _, _| {});
            replay.machine.set_traps(self.traps.clone());
            self.replay = Some(replay);
        }
    }

    /// Visits the trapped moments from the checkpoint before `end` up to `end`, and returns the moment
    /// of that checkpoint. The present does not change.
    pub fn scan(&self, end: u64, traps: Arc<Traps>, visit: Visitor) -> u64 {
        let mut first = None;
        self.replay_to(end, Some(traps), &mut |moment, machine, pc, has_run| {
            first.get_or_insert(moment);
            visit(moment, machine, pc, has_run);
        });
        first.unwrap_or(0)
    }

    fn replay_to(&self, end: u64, traps: Option<Arc<Traps>>, visit: Visitor) -> Replay {
        let recording = self.computer.recording().expect("the first checkpoint started to record");
        let mut replay = self.checkpoint_before(end);
        replay.machine.set_traps(traps);
        // If the checkpoint is between two vectors, this starts the second.
        replay.work(recording, 0);
        visit(replay.instructions(), &replay.machine, replay.pc(), false);
        while replay.instructions() < end {
            replay.work(recording, end - replay.instructions());
            visit(replay.instructions(), &replay.machine, replay.pc(), true);
        }
        replay
    }
}
