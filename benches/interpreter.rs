//! Times the interpreter beside `raven-uxn`'s, in one run.
//!
//! `cargo bench --bench interpreter`. The ROMs are the tuned `.tal` programs in `benches/programs`,
//! and the `.ubl` ones at `-O2`. A second table has the `.ubl` ones with their work repeated in a loop.
//! Each time covers making a machine, loading it and running it.
//!
//! `cargo bench --bench interpreter -- wasm` times them as WebAssembly. It needs Node.js, and Rust's
//! target `wasm32-unknown-unknown`.

#[path = "wasm/node.rs"]
mod node;
#[path = "wasm/raven.rs"]
mod raven;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use raven_uxn::backend;
use ublc::{Input, Level, Options};

const LONG_RUN: u64 = 100_000_000;
const MOST_ROUNDS: usize = 200;
/// No further round is started after this long.
const PATIENCE: Duration = Duration::from_secs(20);

/// Runs a ROM on an input, and gives the seconds that it took and its output.
type TimedRun = Box<dyn FnMut(&[u8], &[u8]) -> (f64, Vec<u8>)>;
/// Each has a name. The others are measured against the first.
type Interpreters = Vec<(&'static str, TimedRun)>;

fn native_interpreters() -> Interpreters {
    vec![
        ("raven, safe", timed(raven::run::<backend::Interpreter>)),
        ("`ublc`", timed(|rom, input| ublc::run(rom, input, u64::MAX).output)),
        (
            "With the stack check",
            timed(|rom, input| ublc::run_checked(rom, input, u64::MAX).output),
        ),
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        ("raven, native", timed(raven::run::<backend::Native>)),
    ]
}

fn timed(run: fn(&[u8], &[u8]) -> Vec<u8>) -> TimedRun {
    Box::new(move |rom, input| {
        let start = Instant::now();
        let output = run(rom, input);
        (start.elapsed().as_secs_f64(), output)
    })
}

/// raven is built for speed only. The site's profile would build it for size, which is not fair to it.
fn wasm_interpreters() -> Interpreters {
    let [release, site] = ["release", "site"].map(node::build_module);
    vec![
        ("raven, safe", node::start(&release, b'r')),
        ("`ublc`", node::start(&release, b'u')),
        ("With the site's profile", node::start(&site, b'u')),
    ]
}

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
            times: Vec::new(),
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
    fn time_once(&mut self, interpreters: &mut Interpreters) {
        self.times.resize(interpreters.len(), f64::INFINITY);
        for ((name, run), best) in interpreters.iter_mut().zip(&mut self.times) {
            let (seconds, output) = run(&self.rom, &self.input);
            *best = best.min(seconds);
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
    let is_wasm = std::env::args().any(|it| it == "wasm");
    let mut interpreters = if is_wasm { wasm_interpreters() } else { native_interpreters() };
    for build in [Program::new, Program::long] {
        let programs = paths.iter().filter_map(|path| build(path, &fs::read_to_string(path).ok()?));
        print_table(programs.collect(), &mut interpreters);
    }
}

fn print_table(mut programs: Vec<Program>, interpreters: &mut Interpreters) {
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < MOST_ROUNDS && start.elapsed() < PATIENCE {
        programs.iter_mut().for_each(|it| it.time_once(interpreters));
        rounds += 1;
    }

    let columns = |cell: &dyn Fn(usize) -> String| -> String {
        (1..interpreters.len()).map(|column| format!(" {} |", cell(column))).collect()
    };
    let titles = columns(&|column| interpreters[column].0.into());
    println!("| ROM | Instructions | {}, ms |{titles}", interpreters[0].0);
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
