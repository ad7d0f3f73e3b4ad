//! At every optimisation level, a random program must print what the [`evaluator`] says, and leave
//! both stacks empty. Its optimised code must never be much larger than that of `-O0`.
//!
//! A seed gives a program that is valid, ends, and does nothing that the language leaves undefined.
//! It comes in two forms that mean the same, and in one a few statements are raw Uxntal.
//!
//! | Variable | Meaning |
//! | --- | --- |
//! | `UBLC_SEEDS` | the seeds to run, such as `300..50000` |
//! | `UBLC_KEEP` | a folder in which to keep each program as `SEED.ubl`, with its input and output |

mod checks;
mod evaluator;
mod expressions;
mod formatter;
mod generator;
mod loops;
mod rules;
mod statements;
mod types;
mod wide;

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use generator::{Form, INPUT, NO_PROBE, PROBE, generate};
use ublc::{Input, Level, Options};

/// A long run spends a tenth of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const MOST_STEPS: u64 = 100_000_000;

fn seeds() -> Range<u64> {
    let Ok(range) = env::var("UBLC_SEEDS") else { return 0..300 };
    let (start, end) = range.split_once("..").expect("UBLC_SEEDS should look like 0..100");
    start.parse().unwrap()..end.parse().unwrap()
}

/// Returns what a program must print. A panic becomes an error, so that its seed is reported.
fn evaluate(text: &str) -> Result<Vec<u8>, String> {
    std::panic::catch_unwind(|| evaluator::evaluate(text, INPUT))
        .map_err(|_| "the evaluator panicked".into())
}

struct Ran {
    bytes: usize,
    instructions: u64,
}

/// Compiles and runs a program, which must print `expected`.
fn run(text: &str, level: Level, expected: &[u8]) -> Result<Ran, String> {
    let mut options = Options::default();
    options.level = level;
    let build =
        std::panic::catch_unwind(|| ublc::compile(&Input::new("random.ubl", text), &options))
            .map_err(|_| format!("the compiler panicked at {level:?}"))?;
    let error = || build.messages.iter().find(|it| it.is_error).unwrap().to_string();
    let rom = build.rom.as_ref().ok_or_else(error)?;
    let run = ublc::run(rom, INPUT, MOST_STEPS);
    match run.output.rsplit(|&byte| byte == b' ').next() {
        Some([b'e', b'n', b'd', b'\n', b'1'..=u8::MAX]) => {
            return Err(format!("{level:?} left bytes on a stack"));
        }
        Some([.., b'e', b'n', b'd', b'\n'] | b"end\n0") if run.status == Some(0) => {}
        _ => return Err(format!("{level:?} stopped early")),
    }
    if run.output != expected {
        let same = run.output.iter().zip(expected).take_while(|(a, b)| a == b);
        let line = 1 + same.filter(|&(&byte, _)| byte == b'\n').count();
        return Err(format!("output line {line} at {level:?} differs from the evaluator's"));
    }
    Ok(Ran { bytes: rom.len(), instructions: run.instructions })
}

/// Runs an optimised program, and compares its size with that of the plain one.
fn run_optimised(text: &str, level: Level, expected: &[u8], plain: &Ran) -> Result<Ran, String> {
    let ran = run(text, level, expected)?;
    // Unrolling and inlining spend bytes on speed.
    let most = if level == Level::O2 { plain.bytes * 3 / 2 } else { plain.bytes * 11 / 10 };
    match ran.bytes <= most {
        true => Ok(ran),
        false => Err(format!("{level:?} takes {} bytes, and O0 takes {}", ran.bytes, plain.bytes)),
    }
}

fn keep(name: &str, bytes: &[u8]) {
    if let Some(folder) = env::var_os("UBLC_KEEP") {
        fs::create_dir_all(&folder).unwrap();
        fs::write(Path::new(&folder).join(name), bytes).unwrap();
    }
}

fn check(seed: u64) -> Result<(), String> {
    let text = generate(seed, Form::Plain);
    let without_probe = text.clone() + NO_PROBE;
    keep(&format!("{seed}.ubl"), without_probe.as_bytes());
    keep(&format!("{seed}.in"), INPUT);
    let expected = evaluate(&without_probe)?;
    keep(&format!("{seed}.out"), &expected);
    if !expected.ends_with(b"end\n0") {
        return Err("the program does not reach the probe".into());
    }
    let plain = run(&(text.clone() + PROBE), Level::O0, &expected)?;

    // A variable that raw code names stays in memory, so most seeds do without.
    let text = if seed.is_multiple_of(4) { generate(seed, Form::Raw) } else { text } + PROBE;
    run_optimised(&text, Level::O2, &expected, &plain)?;
    run_optimised(&text, Level::Os, &expected, &plain).map(drop)
}

fn check_wide(seed: u64) -> Result<(), String> {
    let text = wide::generate(seed);
    keep(&format!("{seed}-wide.ubl"), text.as_bytes());
    let expected = evaluate(&text)?;
    keep(&format!("{seed}-wide.out"), &expected);
    let plain = run(&text, Level::O0, &expected)?;
    run_optimised(&text, Level::Os, &expected, &plain)?;
    let fast = run_optimised(&text, Level::O2, &expected, &plain)?.instructions;
    let slow = plain.instructions;
    if fast > slow {
        Err(format!("O2 runs {fast} instructions, and O0 runs {slow}"))
    } else {
        Ok(())
    }
}

#[track_caller]
fn check_all(seeds: impl Iterator<Item = u64>, check: fn(u64) -> Result<(), String>) {
    let failure = |seed| check(seed).err().map(|reason| format!("seed {seed}: {reason}"));
    let failures: Vec<String> = seeds.filter_map(failure).collect();
    assert!(failures.is_empty(), "{}\nSet UBLC_KEEP to keep the programs.", failures.join("\n"));
}

#[test]
fn every_level_prints_the_same_for_even_seeds() {
    check_all(seeds().filter(|seed| seed.is_multiple_of(2)), check);
}

#[test]
fn every_level_prints_the_same_for_odd_seeds() {
    check_all(seeds().filter(|seed| !seed.is_multiple_of(2)), check);
}

/// A quick run takes only some of the seeds, because each needs several builds.
fn seeds_to_check() -> impl Iterator<Item = u64> {
    seeds().take(if env::var_os("UBLC_SEEDS").is_some() { usize::MAX } else { 64 })
}

#[test]
fn checked_runs_raise_no_alarm() {
    check_all(seeds_to_check(), checks::raises_no_alarm);
}

#[test]
fn checked_runs_find_a_planted_bug() {
    check_all(seeds_to_check(), checks::finds_a_planted_bug);
}

/// These programs are ten times as long, so one seed in ten makes one.
#[test]
fn long_matches_and_many_locals_stay_small_and_fast() {
    check_all(seeds().step_by(10), check_wide);
}

#[test]
fn changed_type_rules_give_a_message_or_the_program_that_they_describe() {
    let outcomes: Vec<_> = seeds().map(|seed| (seed, rules::check(seed))).collect();
    let failures: Vec<_> = outcomes.iter().filter(|it| it.1.is_err()).collect();
    assert!(failures.is_empty(), "{failures:#?}\nSet UBLC_KEEP to keep the files.");
    let accepted = outcomes.iter().filter(|it| it.1 == Ok(true)).count();
    println!("{accepted} of {} changes gave a program", outcomes.len());
    assert!(accepted >= outcomes.len() / 10, "only {accepted} changes gave a program");
}

/// The command also checks that no stack overflows.
#[test]
fn the_command_agrees_with_either_parser() {
    let folder = tempfile::tempdir().unwrap();
    let (program, input) = (folder.path().join("random.ubl"), folder.path().join("random.in"));
    fs::write(&input, INPUT).unwrap();
    for seed in seeds().take(8) {
        let text = generate(seed, Form::Raw);
        fs::write(&program, text.clone() + PROBE).unwrap();
        let expected =
            evaluate(&(text + NO_PROBE)).unwrap_or_else(|it| panic!("seed {seed}: {it}"));
        for flags in [&["-O0", "--grammar", "ubl"][..], &["-O2"]] {
            let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
            command.arg("run").args(flags).arg(&program).stdin(fs::File::open(&input).unwrap());
            let output = command.output().unwrap();
            assert!(output.status.success() && output.stdout == expected, "seed {seed} {flags:?}");
        }
    }
}

/// In these, the same value goes to many variables both at the top of a loop and after it.
#[test]
fn a_copy_that_edges_into_and_out_of_a_loop_share_is_made_once() {
    check_all([1170, 3500].into_iter(), check_wide);
}
