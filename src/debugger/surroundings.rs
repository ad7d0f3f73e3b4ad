//! What happens around a program while it is debugged: its input, its controls and its frames.

use std::collections::VecDeque;

use ublc_uxn::varvara::script::{ScriptAction, ScriptEvent};
use ublc_uxn::varvara::{Computer, DeviceEvent, FRAME_RATE, SAMPLE_RATE};

pub trait Surroundings {
    /// Gives the next event to a program that has nothing to do.
    fn wake(&mut self, computer: &mut Computer) -> Wake;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wake {
    Now,
    Later,
    /// No event can come, so the run is over.
    Never,
}

/// Surroundings that are the same in every run, and never make it wait.
#[derive(Default)]
pub struct Scripted {
    /// Standard input that the program has not asked for yet.
    pub input: VecDeque<u8>,
    /// Whether more standard input may be added.
    pub is_input_open: bool,
    pub bytes_read: usize,
    pub events: VecDeque<ScriptEvent>,
    /// Whether time passes. Otherwise the program gets only its input.
    pub has_frames: bool,
    frame: u32,
}

impl Scripted {
    pub fn new(input: &[u8], events: Vec<ScriptEvent>, has_frames: bool) -> Scripted {
        // As in a run with no window, a script that has its own input replaces standard input.
        let is_input_open = events.iter().any(|it| matches!(it.action, ScriptAction::Input(_)));
        let input = if is_input_open { VecDeque::new() } else { input.to_vec().into() };
        Scripted { input, is_input_open, events: events.into(), has_frames, ..Scripted::default() }
    }

    /// Sends a byte of input, or an event that is due. Returns whether there was one.
    pub fn send_next(&mut self, computer: &mut Computer) -> bool {
        if computer.wants_input() && !(self.input.is_empty() && self.is_input_open) {
            let byte = Vec::from_iter(self.input.pop_front());
            self.bytes_read += byte.len();
            return computer.give_input(Ok(byte)).is_continue();
        }
        match self.events.pop_front_if(|event| event.frame <= self.frame).map(|it| it.action) {
            Some(ScriptAction::Control(control)) => computer.send(DeviceEvent::Control(control)),
            Some(ScriptAction::Input(bytes)) => _ = computer.give_input(Ok(bytes)),
            None => return false,
        }
        true
    }

    /// Lets a sixtieth of a second pass. The sound is not played.
    pub fn send_frame(&mut self, computer: &mut Computer) {
        self.frame = self.frame.saturating_add(1);
        computer.send(DeviceEvent::Frame);
        let mut left = (SAMPLE_RATE / FRAME_RATE).into();
        while left > 0 {
            left -= computer.skip_sound(left);
        }
    }
}

impl Surroundings for Scripted {
    fn wake(&mut self, computer: &mut Computer) -> Wake {
        if self.send_next(computer) {
            return Wake::Now;
        }
        match (self.has_frames, computer.awaits_time(), self.events.front()) {
            (true, true, _) => self.send_frame(computer),
            // The frames before that event would run nothing.
            (true, false, Some(next)) => self.frame = next.frame,
            _ => return Wake::Never,
        }
        Wake::Now
    }
}
