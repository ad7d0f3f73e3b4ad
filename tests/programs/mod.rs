//! Whole programs, through the built `ublc`.

mod benchmarks;
mod conformance;
mod documents;
mod sizes;
mod uxntal;

pub use documents::fenced_blocks;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const LEVELS: [&str; 3] = ["-O0", "-O2", "-Os"];

struct Ran {
    status: Option<i32>,
    stdout: Vec<u8>,
    stderr: String,
}

impl Ran {
    /// A figure that `--stats` printed.
    fn figure(&self, name: &str) -> f64 {
        let figure =
            self.stderr.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        figure.unwrap_or_else(|| panic!("no `{name}` in {}", self.stderr)).parse().unwrap()
    }
}

/// Runs `ublc FLAGS FILE -- ARGUMENTS`, with the `.in` file beside it as standard input.
fn ublc(flags: &[&str], file: &Path, arguments: &[&str]) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
    command.env_remove("UBLC_FLAGS").args(flags).arg(file);
    if !arguments.is_empty() {
        command.arg("--").args(arguments);
    }
    let input = File::open(file.with_extension("in")).map_or(Stdio::null(), Stdio::from);
    let output = command.stdin(input).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    Ran { status: output.status.code(), stdout: output.stdout, stderr }
}

/// The `.ubl` files in a folder of the project, in order.
fn programs_in(folder: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut programs: Vec<_> =
        paths.filter(|path| path.extension() == Some("ubl".as_ref())).collect();
    programs.sort();
    assert!(!programs.is_empty(), "{folder} holds no programs");
    programs
}

/// Checks every program, and fails with the faults of them all.
#[track_caller]
fn check_each(programs: &[PathBuf], check: impl Fn(&Path) -> Result<(), String>) {
    let fault = |path: &PathBuf| Some(format!("{}: {}", path.display(), check(path).err()?));
    let faults: Vec<String> = programs.iter().filter_map(fault).collect();
    assert!(
        faults.is_empty(),
        "{} of {} failed:\n{}",
        faults.len(),
        programs.len(),
        faults.join("\n")
    );
}

/// Compares what a program wrote with its `.out` file.
fn compare_output(program: &Path, ran: &Ran) -> Result<(), String> {
    let expected = fs::read(program.with_extension("out")).unwrap();
    if ran.stdout == expected {
        return Ok(());
    }
    let [actual, expected] = [&ran.stdout, &expected].map(|bytes| String::from_utf8_lossy(bytes));
    let line = actual.lines().zip(expected.lines()).take_while(|(a, b)| a == b).count();
    let [actual, expected] = [&actual, &expected].map(|text| text.lines().nth(line));
    Err(format!("line {} is {actual:?}, not {expected:?}\n{}", line + 1, ran.stderr))
}
