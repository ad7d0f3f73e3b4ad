//! What a debugged program gets from outside: typed input, and a window with 60 frames a second.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::time::{Duration, Instant};

use ublc_host::Window;
use ublc_uxn::varvara::{Computer, DeviceEvent, FRAME_RATE};

use super::launch::Launched;
use crate::debugger::{Scripted, Surroundings, Wake};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / FRAME_RATE as u64);

pub struct Outside {
    pub scripted: Scripted,
    /// Without one, the frames run at full speed.
    pub window: Option<Window>,
    next_frame: Instant,
    /// A line for the editor's console.
    pub remark: Option<String>,
    has_asked_for_input: bool,
}

impl Outside {
    pub fn new(Launched { configuration, events, .. }: &Launched) -> Outside {
        let input = configuration.input.as_deref();
        let mut scripted =
            Scripted::new(input.unwrap_or_default().as_bytes(), events.clone(), true);
        scripted.is_input_open |= input.is_none();
        let name = configuration.program.file_name().unwrap_or_default().to_string_lossy();
        let window = (configuration.window != Some(false)).then(|| Window::new(&name, 1));
        Outside {
            scripted,
            window,
            next_frame: Instant::now(),
            remark: None,
            has_asked_for_input: false,
        }
    }

    /// Shows the picture, if the program draws. Returns the window then.
    pub fn show(&mut self, computer: &mut Computer) -> Option<&mut Window> {
        let window = self.window.as_mut().filter(|_| computer.uses_screen())?;
        if let Err(cause) = window.show(computer) {
            self.remark = Some(format!(
                "The program runs with no window, because none can be opened: {cause}"
            ));
            self.window = None;
        }
        self.window.as_mut()
    }
}

impl Surroundings for Outside {
    fn wake(&mut self, computer: &mut Computer) -> Wake {
        if self.scripted.send_next(computer) {
            return Wake::Now;
        }
        if computer.wants_input() && !std::mem::replace(&mut self.has_asked_for_input, true) {
            self.remark = Some(
                "The program waits for input. Type a line here, or `:end` to end the input.".into(),
            );
        }
        let now = Instant::now();
        if now < self.next_frame {
            return Wake::Later;
        }
        let Some(window) = self.show(computer) else {
            return match self.scripted.wake(computer) {
                Wake::Never if computer.wants_input() => Wake::Later,
                wake => wake,
            };
        };
        if window.is_closed() {
            return Wake::Never;
        }
        window.poll().into_iter().for_each(|control| computer.send(DeviceEvent::Control(control)));
        self.next_frame = (self.next_frame + FRAME).max(now);
        self.scripted.send_frame(computer);
        Wake::Now
    }
}

/// What the program has written and the editor has not seen.
#[derive(Clone, Default)]
pub struct Written(Rc<RefCell<Vec<Part>>>);

/// The name of a stream, and some bytes that were written to it.
type Part = (&'static str, Vec<u8>);

pub struct Stream(pub Written, pub &'static str);

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut parts = self.0.0.borrow_mut();
        match parts.last_mut() {
            Some((name, last)) if *name == self.1 => last.extend(bytes),
            _ => parts.push((self.1, bytes.into())),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Written {
    /// Takes the text. A character whose last bytes are still to come stays, unless `is_final`.
    pub fn take(&self, is_final: bool) -> Vec<(&'static str, String)> {
        let mut parts = self.0.take();
        if let Some((name, last)) = parts.last_mut().filter(|_| !is_final) {
            let tail = last.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
            self.0.borrow_mut().push((*name, last.split_off(last.len() - tail)));
        }
        let texts = parts.into_iter().filter(|part| !part.1.is_empty());
        texts.map(|(name, bytes)| (name, String::from_utf8_lossy(&bytes).into())).collect()
    }
}
