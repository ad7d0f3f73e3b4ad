//! The whole machine: the processor, the devices and a queue of events. Each event runs a vector,
//! which is Uxn's word for an event handler.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::ControlFlow::{self, Break, Continue};

use super::audio::{self, SAMPLE_RATE, Sample};
use super::console::{self, Character, ConsoleStream};
use super::controls::{self, Control};
use super::devices::Varvara;
use super::meter::DeviceWork;
use super::{
    Clock, OwnedHost, PackedPicture, Picture, Recording, Replay, RunEnd, RunOptions, RunOutcome,
    screen, system,
};
use crate::RESET;
use crate::cpu::{InstructionCounter, Machine, StopReason};

/// How often the Screen's vector runs in a second.
pub const FRAME_RATE: u32 = 60;

const FRAME_SAMPLES: u32 = SAMPLE_RATE / FRAME_RATE;

/// The number of instructions between two pauses, which take a millisecond or two. Output is
/// flushed at each pause, so a run that is killed loses little output.
const SLICE: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceEvent {
    Console(Character),
    Control(Control),
    Frame,
    /// The note of this voice has come to its end.
    NoteEnd(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// A vector has more instructions to run.
    Busy,
    /// Every event has been handled.
    Idle,
}

pub struct Computer<'a> {
    machine: Box<Machine>,
    devices: Varvara<'a>,
    events: VecDeque<DeviceEvent>,
    /// The next instruction of the vector that is running.
    pc: Option<u16>,
    /// The event that started that vector, or `None` for the reset vector.
    cause: Option<DeviceEvent>,
    instructions: u64,
    max_steps: u64,
    observer: Option<Observer<'a>>,
    is_interrupted: fn() -> bool,
    /// The number of complete slices at the last periodic flush.
    flushed_slices: u64,
}

/// A function that is called before each instruction, with the machine and the instruction's
/// address. Text that it appends goes to standard error, in order with the program's own output.
pub type Observer<'a> = Box<dyn FnMut(&Machine, u16, &mut String) + 'a>;

fn run_observed(
    machine: &mut Machine,
    pc: &mut u16,
    devices: &mut Varvara,
    counter: &mut InstructionCounter,
    observer: &mut Observer,
) -> StopReason {
    let mut text = String::new();
    while let Some(mut one) = counter.take_one() {
        observer(machine, *pc, &mut text);
        text.bytes().for_each(|byte| devices.console.write(ConsoleStream::Error, byte));
        text.clear();
        match machine.run(pc, devices, &mut one) {
            _ if devices.console.has_failed() => return StopReason::Device,
            StopReason::Limit => {}
            stop => return stop,
        }
    }
    StopReason::Limit
}

impl<'a> Computer<'a> {
    /// Creates a machine that will run its reset vector, and then receive its arguments.
    pub fn new(
        rom: &[u8],
        arguments: &[Vec<u8>],
        host: impl Into<OwnedHost<'a>>,
        options: RunOptions,
    ) -> Self {
        let mut machine = Machine::new(rom);
        machine.checks_stacks = options.check_stacks;
        console::announce_arguments(&mut machine, !arguments.is_empty());
        Computer {
            machine,
            devices: Varvara::new(rom, host, options),
            events: console::argument_characters(arguments).map(DeviceEvent::Console).collect(),
            pc: Some(RESET),
            cause: None,
            instructions: 0,
            max_steps: options.max_steps.unwrap_or(u64::MAX),
            observer: None,
            is_interrupted: || false,
            flushed_slices: 0,
        }
    }

    pub fn observe(&mut self, observer: Observer<'a>) {
        self.observer = Some(observer);
    }

    /// The run ends with [`RunEnd::Interrupted`] at most one slice after `is_interrupted` becomes
    /// true.
    pub fn stop_when(&mut self, is_interrupted: fn() -> bool) {
        self.is_interrupted = is_interrupted;
    }

    pub fn set_clock(&mut self, clock: Clock) {
        self.devices.datetime.clock = clock;
    }

    /// Starts to record the run. Returns a replay that starts here.
    pub fn checkpoint(&mut self) -> Replay {
        let recording = self.devices.recording.get_or_insert_default();
        recording.checkpoint((&self.machine, &self.devices.screen), self.pc, self.instructions)
    }

    /// Returns what has been recorded since the first [`checkpoint`](Self::checkpoint).
    pub fn recording(&self) -> Option<&Recording> {
        self.devices.recording.as_ref()
    }

    /// Makes the program start at this address, and not at its reset vector.
    pub fn start_at(&mut self, address: u16) {
        self.pc = Some(address);
    }

    /// Starts another program. The devices and the zero page keep their state, but no vector is set.
    pub fn reload(&mut self, rom: &[u8]) {
        let old = std::mem::replace(&mut self.machine, Machine::new(rom));
        (self.machine.ports, self.machine.checks_stacks) = (old.ports, old.checks_stacks);
        self.machine.ram[..RESET.into()].copy_from_slice(&old.ram[..RESET.into()]);
        self.devices.restart(&mut self.machine);
        self.events.clear();
        (self.pc, self.cause, self.instructions) = (Some(RESET), None, 0);
    }

    /// Queues an event. Vectors never interrupt each other, so the event waits for the earlier
    /// ones.
    pub fn send(&mut self, event: DeviceEvent) {
        self.events.push_back(event);
    }

    /// Handles events for `steps` instructions at most, and for one slice of work at most. It also
    /// returns at a trap.
    pub fn work(&mut self, steps: u64) -> ControlFlow<RunEnd, Activity> {
        if (self.is_interrupted)() {
            return Break(RunEnd::Interrupted);
        }
        let slices = self.instructions / SLICE + self.devices.meter.slices();
        if std::mem::replace(&mut self.flushed_slices, slices) != slices {
            self.flush()?;
        }
        let mut counter =
            InstructionCounter::new(steps.min(SLICE).min(self.max_steps - self.instructions));
        let progress = self.run_vectors(&mut counter);
        self.instructions += counter.count();
        match progress {
            Continue(Activity::Busy) if self.instructions == self.max_steps => {
                Break(RunEnd::StepLimit)
            }
            progress => progress,
        }
    }

    /// Handles every event, however long that takes.
    pub fn run_until_idle(&mut self) -> ControlFlow<RunEnd> {
        while self.work(u64::MAX)? == Activity::Busy {}
        Continue(())
    }

    /// Runs a program that needs only Console events to its end. It alternates between calling
    /// `run_until_idle` and supplying input, as long as the program wants input.
    pub fn serve(
        &mut self,
        input: &mut dyn Read,
        run_until_idle: &mut dyn FnMut(&mut Self) -> ControlFlow<RunEnd>,
    ) -> RunOutcome {
        let mut run_with_input = || {
            run_until_idle(self)?;
            while self.wants_input() {
                self.wait_for_input(input)?;
                run_until_idle(self)?;
            }
            Continue(())
        };
        let end = run_with_input().break_value().unwrap_or(RunEnd::Exit(0));
        self.finish(end)
    }

    fn run_vectors(&mut self, counter: &mut InstructionCounter) -> ControlFlow<RunEnd, Activity> {
        loop {
            let Some(pc) = &mut self.pc else {
                let Some(event) = self.next_event() else { return Continue(Activity::Idle) };
                self.cause = Some(event);
                self.pc = self.devices.begin(&mut self.machine, event);
                match self.pc {
                    None => self.end_vector()?,
                    Some(pc) if self.machine.has_trap_at(pc) => return Continue(Activity::Busy),
                    Some(_) => {}
                }
                continue;
            };
            let stop = match &mut self.observer {
                None => self.machine.run(pc, &mut self.devices, counter),
                Some(observer) => {
                    run_observed(&mut self.machine, pc, &mut self.devices, counter, observer)
                }
            };
            match stop {
                StopReason::Break => self.end_vector()?,
                StopReason::Device if self.devices.console.has_failed() => {
                    return Break(RunEnd::ClosedPipe);
                }
                StopReason::Device if self.devices.meter.is_exhausted() => {
                    return Break(RunEnd::StepLimit);
                }
                StopReason::Limit | StopReason::Device | StopReason::Trap => {
                    return Continue(Activity::Busy);
                }
                StopReason::Fault(fault) => return Break(RunEnd::Fault(fault)),
            }
        }
    }

    /// Returns the next event. Standard input stays queued until the Console has a vector.
    fn next_event(&mut self) -> Option<DeviceEvent> {
        self.events.pop_front().or_else(|| {
            let has_vector = self.devices.has_vector(console::BASE);
            has_vector.then(|| self.devices.console.next_input())?.map(DeviceEvent::Console)
        })
    }

    fn end_vector(&mut self) -> ControlFlow<RunEnd> {
        self.pc = None;
        if let Some(DeviceEvent::Control(control)) = self.cause {
            control.clear(&mut self.machine);
        }
        system::exit_status(&self.machine)
            .map_or(Continue(()), |status| Break(RunEnd::Exit(status)))
    }

    /// Returns whether the program has set an exit status. A program that only has no more events
    /// has not exited.
    pub fn has_exited(&self) -> bool {
        system::exit_status(&self.machine).is_some()
    }

    /// Returns whether the program would take more of standard input.
    pub fn wants_input(&self) -> bool {
        self.devices.has_vector(console::BASE) && self.devices.console.has_room_for_input()
    }

    /// Queues bytes of standard input. An empty read means the end of the input.
    pub fn give_input(&mut self, read: io::Result<Vec<u8>>) -> ControlFlow<RunEnd> {
        match read {
            Ok(bytes) => self.devices.console.give_input(&bytes),
            Err(error) => return Break(RunEnd::InputFailed(error)),
        }
        Continue(())
    }

    /// Flushes the output and then reads, because the user has to see the prompt before typing.
    pub fn wait_for_input(&mut self, input: &mut dyn Read) -> ControlFlow<RunEnd> {
        self.flush()?;
        self.give_input(console::read_some(input))
    }

    /// Writes what the Console has buffered.
    pub fn flush(&mut self) -> ControlFlow<RunEnd> {
        self.devices.console.flush();
        if self.devices.console.has_failed() { Break(RunEnd::ClosedPipe) } else { Continue(()) }
    }

    /// Adds up to `most` samples of sound, and returns their number. It stops early where a note
    /// ends, so that the voice's vector can start the next note without a gap.
    pub fn mix(&mut self, most: usize, sound: &mut Vec<Sample>) -> usize {
        let (start, events) = (sound.len(), &mut self.events);
        let on_end = |voice| events.push_back(DeviceEvent::NoteEnd(voice));
        audio::mix(&mut self.devices.voices, &self.machine.ram, most, sound, on_end);
        sound.len() - start
    }

    /// Counts one frame against the step limit. Otherwise a run that only waits would never reach
    /// the limit.
    pub fn count_frame(&mut self) -> ControlFlow<RunEnd> {
        if (self.is_interrupted)() {
            Break(RunEnd::Interrupted)
        } else {
            self.count(DeviceWork::Frame)
        }
    }

    fn count(&mut self, work: DeviceWork) -> ControlFlow<RunEnd> {
        if self.devices.meter.count(work) { Continue(()) } else { Break(RunEnd::StepLimit) }
    }

    /// Runs one frame at full speed, and records its sound.
    pub fn run_frame(&mut self, sound: &mut Vec<Sample>) -> ControlFlow<RunEnd> {
        self.count_frame()?;
        self.frame(|computer, most| computer.mix(most as usize, sound) as u64)
    }

    /// Runs from one to `most` frames without sound, and returns their number. Frames in which no
    /// vector could run are skipped in one step.
    pub fn run_silent_frames(&mut self, most: u32) -> ControlFlow<RunEnd, u32> {
        let note_ends = self.devices.voices.iter().filter_map(audio::Voice::samples_left);
        let idle = note_ends.map(|left| (left as u32 - 1) / FRAME_SAMPLES).fold(most, u32::min);
        if idle == 0 || self.devices.has_vector(screen::BASE) {
            self.count(DeviceWork::SilentFrame)?;
            return self.frame(Computer::skip_sound).map_continue(|()| 1);
        }
        self.devices.datetime.count_frames(idle);
        self.skip_sound(u64::from(idle) * u64::from(FRAME_SAMPLES));
        Continue(idle)
    }

    /// Runs one frame. `play` advances the sound by the given number of samples, or fewer if a note
    /// ends, and returns that number.
    fn frame(&mut self, mut play: impl FnMut(&mut Self, u64) -> u64) -> ControlFlow<RunEnd> {
        self.send(DeviceEvent::Frame);
        self.run_until_idle()?;
        let mut left = FRAME_SAMPLES.into();
        while left > 0 {
            left -= play(self, left);
            self.run_until_idle()?;
        }
        Continue(())
    }

    /// Like [`mix`](Self::mix), but makes no samples.
    pub fn skip_sound(&mut self, most: u64) -> u64 {
        let on_end = |voice| self.events.push_back(DeviceEvent::NoteEnd(voice));
        audio::skip(&mut self.devices.voices, most, on_end)
    }

    /// Returns the number of samples until the last note ends. Endless notes are ignored.
    pub fn sound_to_come(&self) -> usize {
        self.devices.voices.iter().filter_map(audio::Voice::samples_left).max().unwrap_or(0)
    }

    /// Returns whether a playing note will run a vector when it ends.
    pub fn awaits_note_end(&self) -> bool {
        self.devices.awaits_note_end()
    }

    pub fn is_playing(&self) -> bool {
        self.devices.voices.iter().any(audio::Voice::is_playing)
    }

    /// Returns whether the program has drawn, or has set the Screen's size or vector.
    pub fn uses_screen(&self) -> bool {
        self.devices.screen.is_used() || self.devices.has_vector(screen::BASE)
    }

    /// Returns whether a vector would run if time passed.
    pub fn awaits_time(&self) -> bool {
        self.devices.has_vector(screen::BASE) || self.awaits_note_end()
    }

    /// Returns whether the program has a Mouse vector. Such a program draws its own pointer.
    pub fn uses_mouse(&self) -> bool {
        self.devices.has_vector(controls::MOUSE)
    }

    /// Returns whether the program has a Controller or Mouse vector. Those events come from a
    /// window.
    pub fn awaits_controls(&self) -> bool {
        self.uses_mouse() || self.devices.has_vector(controls::CONTROLLER)
    }

    pub fn picture(&self) -> Picture {
        self.devices.screen.picture(system::palette(&self.machine))
    }

    /// Returns the picture, or `None` if it cannot have changed since the last call.
    pub fn new_picture(&mut self) -> Option<Picture> {
        let palette = system::palette(&self.machine);
        self.devices.screen.take_change(palette).then(|| self.picture())
    }

    /// Does the same as [`Computer::new_picture`], in a sixteenth of the space.
    pub fn new_packed_picture(&mut self) -> Option<PackedPicture> {
        let (palette, screen) = (system::palette(&self.machine), &mut self.devices.screen);
        screen.take_change(palette).then(|| screen.packed_picture(palette))
    }

    /// Returns the program's name, if its metadata has one.
    pub fn title(&self) -> Option<String> {
        system::title(&self.machine)
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    pub fn machine_mut(&mut self) -> &mut Machine {
        &mut self.machine
    }

    /// Returns the address of the next instruction, if a vector is running.
    pub fn pc(&self) -> Option<u16> {
        self.pc
    }

    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    /// Flushes the output and returns the outcome. If any write failed, that failure replaces
    /// `end`.
    pub fn finish(&mut self, end: RunEnd) -> RunOutcome {
        let end = match self.devices.console.finish() {
            Ok(()) => end,
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => RunEnd::ClosedPipe,
            Err(error) => RunEnd::OutputFailed(error),
        };
        let picture = self.uses_screen().then(|| self.picture());
        let devices_reached_limit = self.devices.meter.is_exhausted();
        RunOutcome { end, instructions: self.instructions, devices_reached_limit, picture }
    }
}
