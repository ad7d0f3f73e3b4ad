//! Random programs must print the same at every optimisation level, and with either parser.
//!
//! A seed gives a program that is valid, ends, and does nothing that the language leaves undefined.
//! It comes in two forms that mean the same: `SEED.ubl`, and `SEED-raw.ubl`, in which a few
//! statements are raw Uxntal.
//!
//! | Variable | Meaning |
//! | --- | --- |
//! | `UBLC_SEEDS` | the seeds to run, such as `100..2000` |
//! | `UBLC_KEEP` | a folder in which to keep the programs, and `SEED.out` from `-O0` |

mod expressions;
mod generator;
mod statements;
mod types;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use generator::{Form, generate};

fn seeds() -> Range<u64> {
    let Ok(range) = env::var("UBLC_SEEDS") else { return 0..12 };
    let (start, end) = range.split_once("..").expect("UBLC_SEEDS should look like 0..100");
    start.parse().unwrap()..end.parse().unwrap()
}

/// What a program prints, or why it failed.
fn run(program: &Path, level: &str) -> Result<Vec<u8>, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
    let output = command
        .arg("run")
        .args(level.split(' '))
        .arg(program)
        .stdin(Stdio::null())
        .output()
        .unwrap();
    if output.status.success() && output.stdout.ends_with(b"end\n") {
        return Ok(output.stdout);
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    let reason = errors.lines().find(|line| line.starts_with("error") || line.contains("panicked"));
    let reason = reason.or(errors.lines().last()).unwrap_or("it stopped early");
    Err(format!("{} {level}: {}: {reason}", program.display(), output.status))
}

fn check(seed: u64, folder: &Path) -> Result<(), String> {
    let plain = folder.join(format!("{seed}.ubl"));
    let raw = folder.join(format!("{seed}-raw.ubl"));
    fs::write(&plain, generate(seed, Form::Plain)).unwrap();
    fs::write(&raw, generate(seed, Form::Raw)).unwrap();

    let expected = run(&plain, "-O0")?;
    fs::write(plain.with_extension("out"), &expected).unwrap();
    for (program, level) in [
        (&plain, "-O2"),
        (&plain, "-Os"),
        (&raw, "-O0 --grammar ubl"),
        (&raw, "-O2"),
        (&raw, "-Os"),
    ] {
        let actual = run(program, level)?;
        if actual != expected {
            let same = actual.iter().zip(&expected).take_while(|(a, b)| a == b);
            let line = 1 + same.filter(|&(&byte, _)| byte == b'\n').count();
            return Err(format!("{} {level}: output line {line} differs", program.display()));
        }
    }
    Ok(())
}

#[test]
fn every_level_prints_the_same() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = env::var_os("UBLC_KEEP").map_or(scratch.path().to_owned(), PathBuf::from);
    fs::create_dir_all(&folder).unwrap();
    let failures: Vec<String> = seeds().filter_map(|seed| check(seed, &folder).err()).collect();
    assert!(failures.is_empty(), "{}\nSet UBLC_KEEP to keep the programs.", failures.join("\n"));
}
