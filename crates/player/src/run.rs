//! One run of a program. It orders events, mixes sound and ends as a run in a window does.

use std::cell::RefCell;
use std::io::{self, Write};
use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use ublc_uxn::monitor::Monitor;
use ublc_uxn::varvara::{
    Activity, Clock, Computer, DeviceEvent, OwnedHost, SAMPLE_RATE, Sample, Transcript,
};
use ublc_uxn::{Fault, RunEnd, RunOptions, StackFault, StackName};

use crate::folder::MemoryFolder;
use crate::protocol::{End, Reply, Request, Start, Status};

/// A request gets this many of the machine's slices of work, which take a millisecond or two each.
/// So its reply comes within about a frame, and the trip takes little of a busy program's time.
const MAX_SLICES: u32 = 8;
/// Vectors that end within a slice use none up, so instructions are limited too.
const MAX_INSTRUCTIONS: u64 = (MAX_SLICES as u64) << 20;

/// Late frames run only until this many instructions have. So a program makes up for a slow trip,
/// but a slow program does not catch up, and runs at an even speed.
const CATCH_UP_INSTRUCTIONS: u64 = 1 << 20;

/// A half-drawn frame would flicker. So the picture of a slow vector is sent only at this interval,
/// a quarter of a second, to show its progress.
const REDRAW_SAMPLES: usize = SAMPLE_RATE as usize / 4;

/// WebAssembly follows the pointers of about this many instructions in half a frame's time. A program
/// that draws gets only the basic checks after `MAX_SLOW_FRAMES` longer frames in a row.
const MAX_FOLLOWED_INSTRUCTIONS: u64 = 200_000;
const MAX_SLOW_FRAMES: u32 = 3;

pub struct Run {
    computer: Computer<'static>,
    folder: MemoryFolder,
    output: Output,
    activity: Activity,
    samples_since_picture: usize,
    /// The count of instructions at the start of the latest frame.
    frame_start: u64,
    /// The number of frames in a row that were too long to follow pointers in.
    slow_frames: u32,
}

/// The work that a request may still do.
struct Budget {
    slices: u32,
    last_instruction: u64,
}

/// The end of what both of the Console's streams have written since the last reply.
#[derive(Clone, Default)]
struct Output(Rc<RefCell<Vec<u8>>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Transcript::of_the_end(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Run {
    pub fn new(start: &Start) -> Run {
        let (folder, output) = (MemoryFolder::new(&start.files), Output::default());
        let host = OwnedHost {
            output: Box::new(output.clone()),
            error: Box::new(output.clone()),
            folder: Some(Box::new(folder.clone())),
            clock: Clock::default(),
        };
        let options = RunOptions { check_stacks: start.checks_stacks, ..RunOptions::default() };
        let mut computer = Computer::new(start.rom, &start.arguments, host, options);
        computer.machine_mut().set_monitor(Monitor::new(&start.checks));
        Run {
            computer,
            folder,
            output,
            activity: Activity::Busy,
            samples_since_picture: 0,
            slow_frames: 0,
            frame_start: 0,
        }
    }

    pub fn advance(&mut self, request: &Request) -> Result<Reply, &'static str> {
        self.queue_events(request)?;
        let mut sound = Vec::new();
        let ending = self.run_frames(request, &mut sound).break_value();
        let end = ending.as_ref().map(explain);
        let fault = if let Some(RunEnd::Fault(fault)) = ending { Some(fault) } else { None };
        let computer = &mut self.computer;
        _ = computer.flush();
        let status = Status {
            is_busy: end.is_none() && self.activity == Activity::Busy,
            needs_frames: computer.uses_screen() || computer.is_playing(),
            uses_screen: computer.uses_screen(),
            uses_mouse: computer.uses_mouse(),
            wants_input: end.is_none() && computer.wants_input(),
        };
        self.samples_since_picture += request.samples;
        let mut picture = None;
        if !status.is_busy || self.samples_since_picture >= REDRAW_SAMPLES {
            self.samples_since_picture = 0;
            picture = status.uses_screen.then(|| computer.new_packed_picture()).flatten();
        }
        let (output, files) = (self.output.0.take(), self.folder.take_changes());
        Ok(Reply { status, picture, sound, output, files, end, fault })
    }

    /// Refuses events that the program is not ready for, so that no queue grows without limit.
    fn queue_events(&mut self, request: &Request) -> Result<(), &'static str> {
        let computer = &mut self.computer;
        if let Some(time) = request.time {
            computer.set_clock(Clock::Stopped(time));
        }
        if (!request.input.is_empty() || request.ends_input) && !computer.wants_input() {
            return Err("input came before the program wanted it");
        }
        if !request.input.is_empty() {
            _ = computer.give_input(Ok(request.input.into()));
        }
        if request.ends_input {
            _ = computer.give_input(Ok(Vec::new()));
        }
        if let Some(controls) = &request.frame {
            if self.activity == Activity::Busy {
                return Err("a frame came before the last one had ended");
            }
            controls.iter().for_each(|&control| computer.send(DeviceEvent::Control(control)));
            self.send_frame();
        }
        Ok(())
    }

    fn send_frame(&mut self) {
        let now = self.computer.instructions();
        let is_slow =
            now - std::mem::replace(&mut self.frame_start, now) > MAX_FOLLOWED_INSTRUCTIONS;
        self.slow_frames = if is_slow { self.slow_frames.saturating_add(1) } else { 0 };
        if self.slow_frames == MAX_SLOW_FRAMES {
            self.computer.machine_mut().stop_following_pointers();
        }
        self.computer.send(DeviceEvent::Frame);
    }

    /// Handles the queued events and then the late frames, each with its share of the sound.
    fn run_frames(&mut self, request: &Request, sound: &mut Vec<Sample>) -> ControlFlow<RunEnd> {
        let start = self.computer.instructions();
        let mut budget = Budget { slices: MAX_SLICES, last_instruction: start + MAX_INSTRUCTIONS };
        let frames = 1 + usize::from(request.late_frames);
        for frame in 1..frames {
            self.work(&mut budget, request.samples * frame / frames, sound)?;
            if budget.slices < MAX_SLICES / 2
                || self.computer.instructions() >= start + CATCH_UP_INSTRUCTIONS
            {
                break;
            }
            self.send_frame();
        }
        self.work(&mut budget, request.samples, sound)
    }

    /// Handles events, and makes `sound` as long as `samples`, even if a vector never ends.
    fn work(
        &mut self,
        budget: &mut Budget,
        samples: usize,
        sound: &mut Vec<Sample>,
    ) -> ControlFlow<RunEnd> {
        let computer = &mut self.computer;
        loop {
            self.activity = Activity::Busy;
            while self.activity == Activity::Busy
                && budget.slices > 0
                && computer.instructions() < budget.last_instruction
            {
                self.activity = computer.work(u64::MAX)?;
                budget.slices -= u32::from(self.activity == Activity::Busy);
            }
            if sound.len() == samples {
                break;
            }
            // This stops where a note ends, so that the voice's vector can start the next one.
            computer.mix(samples - sound.len(), sound);
        }
        let goes_on = self.activity == Activity::Busy
            || computer.uses_screen()
            || computer.wants_input()
            || computer.sound_to_come() > 0;
        if goes_on { Continue(()) } else { Break(RunEnd::Exit(0)) }
    }
}

fn explain(end: &RunEnd) -> End {
    match *end {
        RunEnd::Exit(status) => End::Exit(status),
        RunEnd::Fault(Fault::Check(_)) => End::Fault("A check has stopped the program.".into()),
        RunEnd::Fault(Fault::Stack(StackFault { stack, overflow, pc, .. })) => {
            let stack = if stack == StackName::Working { "working" } else { "return" };
            let fault = if overflow { "overflowed" } else { "underflowed" };
            End::Fault(format!("The {stack} stack {fault} at address {pc:04x}."))
        }
        // A player sets no step limit, and its streams cannot fail.
        ref other => {
            End::Fault(format!("The Uxn machine stopped ({other:?}). This is a bug in ublc."))
        }
    }
}
