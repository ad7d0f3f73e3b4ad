//! Times the interpreter beside `raven-uxn`'s, in one run.
//!
//! `cargo bench --bench interpreter`. The ROMs are the tuned `.tal` programs in `benches/programs`,
//! and the `.ubl` ones at `-O2`. A second table has the `.ubl` ones with their work repeated in a loop.
//! Each time covers making a machine, loading it and running it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use raven_uxn::{Backend, Uxn, UxnCore, UxnMem, backend};
use ublc::{Input, Level, Options};

const LONG_RUN: u64 = 100_000_000;
const MOST_ROUNDS: usize = 200;
/// No further round is started after this long.
const PATIENCE: Duration = Duration::from_secs(20);

/// Runs a ROM on an input, and gives its output.
type Interpreter = fn(&[u8], &[u8]) -> Vec<u8>;

/// The others are measured against the first.
const INTERPRETERS: &[(&str, Interpreter)] = &[
    ("raven, safe", run_on_raven::<backend::Interpreter>),
    ("`ublc`", |rom, input| ublc::run(rom, input, u64::MAX).output),
    ("With the stack check", |rom, input| ublc::run_checked(rom, input, u64::MAX).output),
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    ("raven, native", run_on_raven::<backend::Native>),
];

struct Program {
    name: String,
    rom: Vec<u8>,
    input: Vec<u8>,
    output: Vec<u8>,
    /// The best seconds of each interpreter.
    times: Vec<f64>,
}

impl Program {
    /// Builds the file, if it is a source.
    fn new(path: &Path, text: &str) -> Option<Program> {
        let source = Input::new(path, text);
        let mut options = Options::default();
        options.level = Level::O2;
        let build = match path.extension()?.to_str()? {
            "tal" => ublc::assemble(&source),
            "ubl" => ublc::compile(&source, &options),
            _ => return None,
        };
        let beside = |extension| fs::read(path.with_extension(extension)).expect("it is there");
        Some(Program {
            name: path.file_name()?.to_string_lossy().into_owned(),
            rom: build.rom.unwrap_or_else(|| panic!("{:?}", build.messages)),
            input: beside("in"),
            output: beside("out"),
            times: vec![f64::INFINITY; INTERPRETERS.len()],
        })
    }

    /// Builds a `.ubl` file so that it runs at least [`LONG_RUN`] instructions.
    fn long(path: &Path, text: &str) -> Option<Program> {
        let (before, after) = text.split_once("run(input);")?;
        let mut rounds = 1;
        loop {
            let text = format!("{before}for _round in 0..{rounds} {{ run(input); }}{after}");
            let program = Program::new(path, &text)?;
            let run = ublc::run(&program.rom, &program.input, u64::MAX);
            if run.instructions >= LONG_RUN {
                return Some(Program { output: run.output, ..program });
            }
            rounds = rounds * LONG_RUN / run.instructions + 1;
        }
    }

    /// The interpreters take turns, so that a slow spell of the host falls on all of them.
    fn time_once(&mut self) {
        for ((name, interpreter), best) in INTERPRETERS.iter().zip(&mut self.times) {
            let start = Instant::now();
            let output = interpreter(&self.rom, &self.input);
            *best = best.min(start.elapsed().as_secs_f64());
            assert_eq!(output, self.output, "{} on {name}", self.name);
        }
    }

    fn ratio(&self, interpreter: usize) -> f64 {
        self.times[interpreter] / self.times[0]
    }
}

fn main() {
    let folder = fs::read_dir("benches/programs").expect("this runs in the package's folder");
    let mut paths: Vec<PathBuf> = folder.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    for build in [Program::new, Program::long] {
        let programs = paths.iter().filter_map(|path| build(path, &fs::read_to_string(path).ok()?));
        print_table(programs.collect());
    }
}

fn print_table(mut programs: Vec<Program>) {
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < MOST_ROUNDS && start.elapsed() < PATIENCE {
        programs.iter_mut().for_each(Program::time_once);
        rounds += 1;
    }

    let columns = |cell: &dyn Fn(usize) -> String| -> String {
        (1..INTERPRETERS.len()).map(|column| format!(" {} |", cell(column))).collect()
    };
    let titles = columns(&|column| INTERPRETERS[column].0.into());
    println!("| ROM | Instructions | {}, ms |{titles}", INTERPRETERS[0].0);
    println!("| --- | ---: | ---: |{}", columns(&|_| "---:".into()));
    for program in &programs {
        let instructions = ublc::run(&program.rom, &program.input, u64::MAX).instructions;
        let ratios = columns(&|column| format!("{:.2}", program.ratio(column)));
        println!("| {} | {instructions} | {:.2} |{ratios}", program.name, program.times[0] * 1e3);
    }
    let means = columns(&|column| {
        let logarithms = programs.iter().map(|program| program.ratio(column).ln());
        format!("**{:.2}**", (logarithms.sum::<f64>() / programs.len() as f64).exp())
    });
    println!("| geometric mean | | |{means}");
    println!(
        "\nEach time is the best of {rounds}, and each ratio is to raven's safe interpreter.\n"
    );
}

// raven has only a processor, so this is as much of Varvara as the programs use.

const STATE: u8 = 0x0f;
const VECTOR: u8 = 0x10;
const READ: u8 = 0x12;
const KIND: u8 = 0x17;
const WRITE: u8 = 0x18;

/// A device's ports, in the form in which raven shows them.
#[derive(zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::Immutable, zerocopy::KnownLayout)]
#[repr(C)]
struct DevicePorts([u8; 16]);

impl raven_uxn::Ports for DevicePorts {
    const BASE: u8 = 0;
}

fn read_port(machine: &UxnCore, port: u8) -> u8 {
    machine.dev_at::<DevicePorts>(port & 0xf0).0[usize::from(port & 0x0f)]
}

struct Console(Vec<u8>);

impl raven_uxn::Device for Console {
    fn dei(&mut self, _: &mut UxnCore, _: u8) {}

    fn deo(&mut self, machine: &mut UxnCore, port: u8) -> bool {
        if port == WRITE {
            self.0.push(read_port(machine, port));
        }
        true
    }
}

fn run_on_raven<B: Backend>(rom: &[u8], input: &[u8]) -> Vec<u8> {
    let (mut memory, mut console) = (UxnMem::boxed(), Console(Vec::new()));
    let mut machine = Uxn::<B>::new(&mut memory);
    assert!(machine.reset(rom).is_empty());
    machine.run(&mut console, 0x0100);
    // Each byte is an event of kind 1, and the end of the input is one of kind 4.
    for (byte, kind) in input.iter().map(|&byte| (byte, 1)).chain([(0, 4)]) {
        let vector = u16::from_be_bytes([VECTOR, VECTOR + 1].map(|port| read_port(&machine, port)));
        if vector == 0 || read_port(&machine, STATE) != 0 {
            break;
        }
        machine.write_dev_mem(READ, byte);
        machine.write_dev_mem(KIND, kind);
        machine.run(&mut console, vector);
    }
    console.0
}
