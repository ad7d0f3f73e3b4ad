//! Times `ublc run --grammar` beside `ublc run`, as whole processes and in one run.
//!
//! `cargo bench --bench dialect -- FILE.ubl…`. With no file it takes two of the examples.

use std::process::{Command, Stdio};
use std::time::Instant;

const RUNS: usize = 31;

/// The median, in milliseconds.
fn measure(flags: &[&str], file: &str) -> f64 {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
    command.env_remove("UBLC_FLAGS").arg("run").args(flags).arg(file);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    let mut times = [(); RUNS].map(|()| {
        let start = Instant::now();
        assert!(command.status().expect("ublc starts").success(), "{command:?} failed");
        start.elapsed().as_secs_f64() * 1000.0
    });
    times.sort_by(f64::total_cmp);
    times[RUNS / 2]
}

fn main() {
    let mut files: Vec<String> =
        std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    if files.is_empty() {
        files = ["examples/hello.ubl", "examples/primes.ubl"].map(String::from).into();
    }
    println!(
        "| Program | With `--grammar`, ms | With the generated parser |\n| --- | ---: | ---: |"
    );
    for file in files {
        let interpreted = measure(&["--grammar", "grammar/ubl.lalrpop"], &file);
        println!("| `{file}` | {interpreted:.1} | {:.1} |", measure(&[], &file));
    }
}
