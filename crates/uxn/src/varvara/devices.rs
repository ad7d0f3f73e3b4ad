//! Connects the devices to their ports, and finds the vector that each event runs.

use std::ops::ControlFlow;

use super::audio::{self, Voice};
use super::console::{self, ConsoleDevice};
use super::controls::Controls;
use super::datetime::{self, Datetime};
use super::file::{self, FileDevice};
use super::meter::Meter;
use super::screen::{self, Screen};
use super::system::{self, System};
use super::{DeviceEvent, DeviceFolder, OwnedHost, Recording, RunOptions};
use crate::cpu::{Devices, Machine};

/// The number of ports of one device. The first two hold its vector.
const PORTS: u8 = 0x10;
const VECTOR_LOW: u8 = 1;

pub struct Varvara<'a> {
    /// The vector of each device. A vector changes when its second byte is written.
    vectors: [u16; 16],
    system: System,
    pub console: ConsoleDevice<'a>,
    pub screen: Screen,
    pub voices: [Voice; 4],
    controls: Controls,
    folder: Option<Box<dyn DeviceFolder>>,
    files: [FileDevice; 2],
    pub datetime: Datetime,
    pub meter: Meter,
    pub recording: Option<Recording>,
}

impl<'a> Varvara<'a> {
    pub fn new(rom: &[u8], host: impl Into<OwnedHost<'a>>, options: RunOptions) -> Self {
        let host = host.into();
        Varvara {
            vectors: [0; 16],
            system: System::new(rom),
            console: ConsoleDevice::new(host.output, host.error, options.flush_lines),
            screen: Screen::default(),
            voices: Default::default(),
            controls: Controls::default(),
            folder: host.folder,
            files: Default::default(),
            datetime: Datetime::new(host.clock),
            meter: Meter::new(options.max_steps.unwrap_or(u64::MAX)),
            recording: None,
        }
    }

    /// Resets the state of the previous program: its vectors, its exit status, its count of work,
    /// and the end of its input.
    pub fn restart(&mut self, machine: &mut Machine) {
        self.vectors = [0; 16];
        machine.set_port_short(console::BASE, 0);
        system::clear_exit_status(machine);
        self.console.reopen_input();
        self.meter.reset();
    }

    pub fn has_vector(&self, base: u8) -> bool {
        self.vectors[nth(system::BASE, base)] != 0
    }

    /// Returns whether a playing note will run a vector when it ends.
    pub fn awaits_note_end(&self) -> bool {
        let mut voices = self.voices.iter().zip((audio::FIRST..).step_by(PORTS.into()));
        voices.any(|(voice, base)| voice.samples_left().is_some() && self.has_vector(base))
    }

    /// Stores an event in the ports, even if the device has no vector. Returns the vector to run,
    /// if there is one.
    pub fn begin(&mut self, machine: &mut Machine, event: DeviceEvent) -> Option<u16> {
        let base = match event {
            DeviceEvent::Console(character) => {
                character.store(machine);
                console::BASE
            }
            DeviceEvent::Control(control) => self.controls.store(machine, control)?,
            DeviceEvent::Frame => {
                self.datetime.count_frames(1);
                screen::BASE
            }
            DeviceEvent::NoteEnd(voice) => audio::FIRST + voice as u8 * PORTS,
        };
        let vector = Some(self.vectors[nth(system::BASE, base)]).filter(|&vector| vector != 0)?;
        self.recording.iter_mut().for_each(|it| it.add_vector(vector));
        Some(vector)
    }
}

/// Returns the index of a port's device. The device at `first` has index 0.
fn nth(first: u8, port: u8) -> usize {
    usize::from((port - first) / PORTS)
}

impl Devices for Varvara<'_> {
    fn input(&mut self, machine: &Machine, port: u8) -> u8 {
        let live = match port & 0xf0 {
            system::BASE => Some(system::input(machine, port)),
            screen::BASE => self.screen.input(port),
            audio::FIRST..=audio::LAST => self.voices[nth(audio::FIRST, port)].input(port % PORTS),
            datetime::BASE => self.datetime.input(port),
            _ => None,
        };
        let byte = live.unwrap_or(machine.ports[usize::from(port)]);
        self.recording.iter_mut().for_each(|it| it.add_input(byte));
        byte
    }

    /// Stops the machine if output has failed, and also after each slice of work.
    fn output(&mut self, machine: &mut Machine, port: u8) -> ControlFlow<()> {
        let meter = &mut self.meter;
        match port & 0xf0 {
            base if port % PORTS == VECTOR_LOW => {
                self.vectors[nth(system::BASE, base)] = machine.port_short(base);
            }
            system::BASE => self.system.output(machine, port, &mut self.console, meter),
            console::BASE => self.console.output(machine, port, meter),
            screen::BASE => self.screen.output(machine, port, meter),
            audio::FIRST..=audio::LAST => {
                self.voices[nth(audio::FIRST, port)].output(machine, port)
            }
            file::FIRST..=file::LAST => {
                self.files[nth(file::FIRST, port)].output(
                    machine,
                    port,
                    self.folder.as_deref(),
                    meter,
                );
            }
            _ => {}
        }
        self.recording.iter_mut().for_each(|it| it.add_output(machine));
        let stops = self.console.has_failed() || meter.needs_pause();
        if stops { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
