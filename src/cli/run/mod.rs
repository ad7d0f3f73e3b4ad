//! The `ublc run` command. A [`live`] run has a window and a speaker if the program needs them. A
//! [`scripted`] run has neither.

mod live;
mod loaded;
mod scripted;
mod stdin;

use std::cell::RefCell;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use jiff::civil::DateTime;
use ublc_document::formats::{self, Format};
use ublc_uxn::varvara::{Clock, Computer, FRAME_RATE};
use ublc_uxn::{Host, MEMORY_BYTES, RunEnd, RunOptions};

use self::loaded::LoadedRom;
use self::scripted::ScriptFlags;
use super::flags::RunFlags;
use super::input::{InputFile, KindFlag};
use super::{Failure, Reporter, disk, interrupt, terminal};
use crate::driver::Checks;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / FRAME_RATE as u64);

/// The time that an interrupted run gets to stop by itself. It needs longer only if its output is
/// blocked.
const STOP_TIMEOUT: Duration = Duration::from_secs(2);

/// Locked while the picture and the sound are written, so that a signal does not interrupt the
/// writing.
static SAVING: Mutex<()> = Mutex::new(());

/// Run a .ubl, .tal or .rom file, in a window if it uses the Screen
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc run examples/primes.ubl\n  \
    ublc run examples/game.ubl --scale 3\n  \
    ublc run examples/game.ubl --frames 300 --events examples/game.events --screenshot game.png\n  \
    ublc run --checks all examples/primes.ubl\n  \
    ublc run --profile examples/primes.ubl\n  \
    ublc run --stats --max-steps 1000000 tool.rom -- first second")]
pub struct RunCommand {
    /// The program, or - for standard input
    file: PathBuf,

    /// Arguments that were given without `--`. They are accepted here so that the error can give
    /// advice, which clap's would not.
    #[arg(hide = true)]
    strays: Vec<OsString>,

    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,

    /// Print the instructions run and the ROM's size on standard error
    #[arg(long)]
    stats: bool,

    /// Print the instructions run in each act, and on the busiest lines, on standard error
    #[arg(long)]
    profile: bool,

    /// Print each instruction, with its act, its line and both stacks, on standard error
    #[arg(long)]
    trace: bool,

    /// Stop with status 124 after N instructions, or after N steps of work by the devices
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,

    /// Make the window or the screenshot N times as large, from 1 to 8
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=8))]
    scale: u8,

    /// Start the clock at this local time, such as 2030-12-31T23:59:00; it then follows the frames
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    clock: Option<DateTime>,

    #[command(flatten)]
    kind: KindFlag,

    #[command(flatten)]
    flags: RunFlags,

    #[command(flatten)]
    script: ScriptFlags,
}

fn parse_time(text: &str) -> Result<DateTime, &'static str> {
    let time = text.parse().ok().filter(|time: &DateTime| time.year() >= 0);
    time.ok_or("expected a date and a time with no zone, such as 2030-12-31T23:59:00")
}

impl RunCommand {
    /// Returns the program's exit status.
    pub fn execute(self, reporter: &mut Reporter) -> Result<u8, Failure> {
        if !self.strays.is_empty() {
            let strays = self.strays.join(" ".as_ref());
            let (file, stray) = (self.file.display(), strays.display());
            let text =
                format!("a program's own arguments go after `--`: `ublc run {file} -- {stray}`");
            return Err(Failure::usage(text));
        }
        let mut settings =
            self.flags.settings(Checks::Basic, self.stats || self.trace || self.profile)?;
        let input = InputFile::new(&self.file, &self.kind)?;
        let mut script = self.script.plan(&input.path, &mut settings, reporter)?;
        let is_observed = self.trace || self.profile;
        let loaded = LoadedRom::new(&input, &settings, is_observed, reporter)?;
        let map = is_observed.then(|| loaded.map());
        let counts = RefCell::new(vec![0; if self.profile { MEMORY_BYTES } else { 0 }]);

        let mut output = terminal::for_any_bytes(io::stdout().lock());
        let mut error = terminal::for_any_bytes(io::stderr().lock());
        let host = Host {
            output: &mut output,
            error: &mut error,
            folder: disk::working_folder(),
            clock: self.clock.map_or(ublc_host::CLOCK, Clock::Fixed),
        };
        // Uxntal may wrap its stacks around on purpose. Compiled code never does.
        let mut computer = self.start(&loaded.rom, host, loaded.program.is_some());
        if let Some(program) = &loaded.program {
            computer.machine_mut().set_monitor(program.monitor());
            program.missing_checks(settings.options.checks).inspect(|it| reporter.remark(it));
        }
        if let Some(map) = &map {
            computer.observe(Box::new(|machine, address, text| {
                if self.trace {
                    map.trace(machine, address, text);
                }
                if self.profile {
                    counts.borrow_mut()[usize::from(address)] += 1;
                }
            }));
        }
        computer.stop_when(interrupt::is_signalled);
        interrupt::catch(|| {
            thread::sleep(STOP_TIMEOUT);
            SAVING.lock()
        });
        let (end, shown) = match &mut script {
            Some(script) => (script.run(&mut computer), Ok(())),
            None => live::run(&mut computer, &input.path, self.scale.into()),
        };
        let outcome = computer.finish(end);
        if script.is_none() && computer.awaits_controls() && !computer.uses_screen() {
            reporter
                .remark("keys and the mouse need a window, which opens only if the Screen is used");
        }
        if let Some(script) = &script {
            script.remark(&computer, reporter);
        }
        let has_reader = !matches!(outcome.end, RunEnd::ClosedPipe);
        let result = match outcome.end {
            RunEnd::Exit(status) => Ok(status),
            // After an interruption the process ends with the signal, so this status is not used.
            RunEnd::ClosedPipe | RunEnd::Interrupted => Ok(0),
            RunEnd::StepLimit => Err(Failure::step_limit(&input.path, &outcome)),
            RunEnd::InputFailed(error) => Err(Failure::cannot_read_stdin(error)),
            RunEnd::OutputFailed(error) => Err(Failure::cannot_write_stdout(error)),
            RunEnd::Fault(fault) => {
                let explanation =
                    loaded.program.as_ref().map(|program| program.explain(&fault, &loaded.sources));
                Err(reporter.refuse(explanation.as_slice(), &loaded.sources))
            }
        };
        if let Some(map) = map.as_ref().filter(|_| self.profile && has_reader) {
            let profile = formats::write(&map.profile(&counts.borrow()), Format::Text);
            reporter.line(profile.unwrap_or_default().trim_end());
        }
        if self.stats && has_reader {
            let (instructions, bytes) = (outcome.instructions, loaded.rom.len());
            reporter.line(&format!("instructions: {instructions}\nrom bytes: {bytes}"));
        }
        if let Some(script) = &script {
            let _saving = SAVING.lock();
            script.save(&computer, &settings.disk.outputs, self.scale.into())?;
        }
        shown.and(result)
    }

    fn start<'a>(&self, rom: &[u8], host: Host<'a>, check_stacks: bool) -> Computer<'a> {
        let arguments = self.arguments.iter().map(|argument| argument.as_encoded_bytes().to_vec());
        let flush_lines = io::stdout().is_terminal();
        let options = RunOptions { max_steps: self.max_steps, check_stacks, flush_lines };
        Computer::new(rom, &arguments.collect::<Vec<_>>(), host, options)
    }
}
