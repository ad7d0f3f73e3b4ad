//! Measures the generated code, and the time that the compiler takes.
//!
//! `cargo bench --bench compiler`. The peer is chibicc for Uxn, whose figures are recorded and not
//! measured here. `docs/performance.md` says how they were taken. If `UBLC_PEER` names another build
//! of `ublc`, the two are also timed in turns.

mod sources;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use ublc::{Input, Level, Options};

/// The recorded time of cpp, chibicc and uxnasm on the C form of `pack.ubl`.
const PEER_BUILD_MILLISECONDS: f64 = 19.0;
/// chibicc's best rate on a long file.
const PEER_LINES_A_SECOND: f64 = 100_000.0;

/// A command is timed over and over for this long.
const PATIENCE: Duration = Duration::from_secs(3);

fn main() {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    code();
    build_time(folder.path());
    check_rate(folder.path());
    if let Some(peer) = std::env::var_os("UBLC_PEER") {
        beside(peer.as_ref(), folder.path());
    }
}

/// A program's instructions run and ROM bytes.
fn counts(name: &str, level: Level) -> (u64, u64) {
    let read = |extension| fs::read_to_string(format!("benches/programs/{name}.{extension}"));
    let [text, input, output] = ["ubl", "in", "out"].map(|it| read(it).expect("it is there"));
    let mut options = Options::default();
    options.level = level;
    let rom = ublc::compile(&Input::new(name, text), &options).rom.expect("it compiles");
    let run = ublc::run(&rom, input.as_bytes(), u64::MAX);
    assert_eq!(run.output, output.as_bytes(), "{name} at {level:?}");
    (run.instructions, rom.len() as u64)
}

fn code() {
    println!(
        "| Program | Instructions, `-O2` | Ratio | Bytes, `-O2` | Ratio | Bytes, `-Os` | Ratio |"
    );
    println!("| --- |{}", " ---: |".repeat(6));
    let figures = fs::read_to_string("benches/programs/figures.tsv").expect("it is there");
    let rows: Vec<Vec<&str>> = figures.lines().skip(1).map(|it| it.split('\t').collect()).collect();
    let mut means = [1.0; 3];
    for row in &rows {
        let ((instructions, bytes), (_, small)) =
            (counts(row[0], Level::O2), counts(row[0], Level::Os));
        print!("| {} |", row[0]);
        let pairs = [(instructions, row[1]), (bytes, row[2]), (small, row[2])];
        for ((ours, peers), mean) in pairs.into_iter().zip(&mut means) {
            let ratio = ours as f64 / peers.parse::<f64>().expect("it is a number");
            *mean *= ratio.powf(1.0 / rows.len() as f64);
            print!(" {ours} | {ratio:.2} |");
        }
        println!();
    }
    println!("| geometric mean |{}", means.map(|mean| format!(" | **{mean:.3}** |")).concat());
}

/// The best milliseconds of each whole process, which takes turns with the others.
fn time<const N: usize>(mut commands: [Command; N]) -> [f64; N] {
    let (began, mut times) = (Instant::now(), [f64::INFINITY; N]);
    while began.elapsed() < PATIENCE {
        for (command, time) in commands.iter_mut().zip(&mut times) {
            let start = Instant::now();
            let output = command.output().expect("ublc starts");
            *time = time.min(start.elapsed().as_secs_f64() * 1000.0);
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
    }
    times
}

fn ublc(action: &str, file: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
    command.env_remove("UBLC_FLAGS").arg(action).arg(file);
    command
}

fn build(file: &Path, folder: &Path) -> Command {
    let mut command = ublc("build", file);
    command.arg("-O2").arg("-o").arg(folder.join("out.rom"));
    command
}

fn build_time(folder: &Path) {
    let [time] = time([build(Path::new("benches/programs/pack.ubl"), folder)]);
    println!("\n| `build` | Milliseconds | chibicc's | Ratio |\n| --- | ---: | ---: | ---: |");
    let ratio = time / PEER_BUILD_MILLISECONDS;
    println!("| `pack.ubl` | {time:.1} | {PEER_BUILD_MILLISECONDS} | {ratio:.2} |");
}

fn check_rate(folder: &Path) {
    println!("\n| `check`, 100,000 lines | Milliseconds | Lines a second | Times chibicc's |");
    println!("| --- | ---: | ---: | ---: |");
    for (name, shape) in sources::SHAPES {
        let (file, text) = (folder.join("long.ubl"), shape(100_000));
        fs::write(&file, &text).expect("the folder can be written");
        let [time] = time([ublc("check", &file)]);
        let rate = text.lines().count() as f64 / time * 1000.0;
        println!("| {name} | {time:.0} | {rate:.0} | {:.1} |", rate / PEER_LINES_A_SECOND);
    }
}

fn beside(peer: &Path, folder: &Path) {
    println!("\n| Input | Milliseconds | The peer's | Ratio |\n| --- | ---: | ---: | ---: |");
    let row = |name: &str, ours: Command| {
        let mut peers = Command::new(peer);
        peers.env_remove("UBLC_FLAGS").args(ours.get_args());
        let [ours, peers] = time([ours, peers]);
        println!("| {name} | {ours:.1} | {peers:.1} | {:.2} |", ours / peers);
    };
    for file in ["examples/hello.ubl", "benches/programs/pack.ubl"] {
        row(file, build(Path::new(file), folder));
    }
    for (name, shape) in sources::SHAPES {
        let file = folder.join("long.ubl");
        fs::write(&file, shape(100_000)).expect("the folder can be written");
        row(name, ublc("check", &file));
    }
}
