//! `ublc grammar`, through the built program.

mod bison;
mod commands;
mod counts;
mod formats;
mod limits;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

fn run(program: &str, arguments: &[&str], input: &str) -> Ran {
    let mut command = Command::new(program);
    command.args(arguments).env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    // A command that is refused may end before it reads.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Ran { status: output.status.code().unwrap(), stdout, stderr }
}

/// Runs `ublc grammar` with the words of `line`, then `more`, and with `input` on standard input.
fn grammar_with(line: &str, more: &[&str], input: &str) -> Ran {
    let words = ["grammar"].into_iter().chain(line.split_whitespace()).chain(more.iter().copied());
    run(env!("CARGO_BIN_EXE_ublc"), &words.collect::<Vec<_>>(), input)
}

fn grammar(line: &str) -> Ran {
    grammar_with(line, &[], "")
}

impl Ran {
    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.stderr))
    }
}

/// A sentence in JSON, as `--tokens` takes it.
fn words(sentence: &Value) -> String {
    sentence.as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}
