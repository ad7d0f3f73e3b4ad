//! Times `ublc grammar check` beside Bison on Yacc files, in one run.
//!
//! `cargo bench --bench grammars -- FILE.y…`, with `bison` on the PATH. With no file it takes the
//! test suite's `minilang.y`. Where a grammar has conflicts, Bison is asked for its counterexamples.

use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;

const MOST_RUNS: usize = 10;
/// No further run is started after this long.
const PATIENCE: Duration = Duration::from_secs(15);

/// The best time of several runs, in seconds, and the last run's output.
fn measure(command: &mut Command) -> (f64, Output) {
    let (first, mut times) = (Instant::now(), Vec::new());
    loop {
        let start = Instant::now();
        let output =
            command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        times.push(start.elapsed().as_secs_f64());
        if times.len() == MOST_RUNS || first.elapsed() > PATIENCE {
            return (times.into_iter().fold(f64::INFINITY, f64::min), output);
        }
    }
}

fn main() {
    let mut files: Vec<String> =
        std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    files.extend(files.is_empty().then(|| "tests/grammars/minilang.y".into()));
    let scratch = tempfile::tempdir().expect("there is a temporary folder");
    conflicts(&files, &scratch.path().join("parser.c"));
    println!();
    tables(&files, &scratch.path().join("parser.c"));
}

/// Bison is not asked for counterexamples here, so its time is that of a usual build.
fn tables(files: &[String], parser: &Path) {
    println!("| Grammar | Method | Seconds | Bison's seconds | Ratio |");
    println!("| --- | --- | ---: | ---: | ---: |");
    for (file, method) in files.iter().flat_map(|file| [(file, "lalr"), (file, "ielr")]) {
        let mut ublc = Command::new(env!("CARGO_BIN_EXE_ublc"));
        let (ours, _) = measure(ublc.args(["grammar", "check", "--method", method, file]));
        let mut bison = Command::new("bison");
        let (theirs, _) =
            measure(bison.args([&format!("-Flr.type={method}"), file, "-o"]).arg(parser));
        println!("| {file} | {method} | {ours:.3} | {theirs:.3} | {:.2} |", ours / theirs);
    }
}

fn conflicts(files: &[String], parser: &Path) {
    println!(
        "| Grammar | States | Cells in conflict | Reports | Proved ambiguous | Seconds \
         | Bison: reports | Proved | Seconds |"
    );
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    for file in files {
        let mut ublc = Command::new(env!("CARGO_BIN_EXE_ublc"));
        let (seconds, output) = measure(ublc.args(["grammar", "check", "--format", "json", file]));
        let errors = String::from_utf8_lossy(&output.stderr);
        let report: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{errors}"));
        let conflicts = report["conflicts"].as_array().expect("a report has conflicts");
        let cells = |verdict: Option<&str>| -> u64 {
            let chosen = conflicts
                .iter()
                .filter(|it| verdict.is_none_or(|verdict| it["verdict"] == verdict));
            chosen.filter_map(|conflict| conflict["cells"].as_u64()).sum()
        };

        let mut bison = Command::new("bison");
        bison.args((!conflicts.is_empty()).then_some("-Wcounterexamples"));
        let (their_seconds, output) = measure(bison.arg("-o").arg(parser).arg(file));
        let errors = String::from_utf8_lossy(&output.stderr);
        // One of Bison's reports can be for several tokens, and so for several cells.
        let reports: Vec<&str> = errors.split(" conflict on token").skip(1).collect();
        let unifying = reports.iter().filter(|report| report.contains("  Example:"));
        let proved: usize =
            unifying.filter_map(|it| Some(it.lines().next()?.split(", ").count())).sum();
        println!(
            "| {file} | {} | {} | {} | {} | {seconds:.3} | {} | {proved} | {their_seconds:.3} |",
            report["states"],
            cells(None),
            conflicts.len(),
            cells(Some("ambiguous")),
            reports.len(),
        );
    }
}
