//! `ublc grammar`, through the built program.

mod bison;
mod commands;
mod counts;
mod definitions;
mod fixes;
mod formats;
mod generators;
mod lalrpop;
mod limits;
mod notation;
mod recovery;

use std::process::Command;

use serde_json::Value;

use crate::support::folder::{Ran, finish};
use crate::support::json::unfold;

fn run(program: &str, arguments: &[&str], input: &str) -> Ran {
    let mut command = Command::new(program);
    finish(
        command.args(arguments).env_remove("CLICOLOR_FORCE").env_remove("UBLC_FLAGS"),
        input.as_bytes(),
    )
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

/// Each command with its status and output. `@` stands for the examples' folder, and what follows
/// ` < ` is standard input. An argument in quotes may hold spaces.
fn transcript(lines: &[&str]) -> String {
    let shown = |line: &&str| {
        let (command, input) = line.split_once(" < ").unwrap_or((line, ""));
        let command = command.replace('@', "examples/grammars/");
        let (start, quoted) = command.split_once('"').unwrap_or((&command, ""));
        let more: Vec<&str> = quoted.strip_suffix('"').into_iter().collect();
        let ran = grammar_with(start, &more, input);
        let messages = grammar_with(&format!("{start} --message-format json"), &more, input).stderr;
        let code = |line| {
            serde_json::from_str::<Value>(line).unwrap()["code"]
                .as_str()
                .map(|code| format!(" [{code}]"))
        };
        let codes: String = messages.lines().filter_map(code).collect();
        format!("$ {line}\n{}{}(status {}){codes}\n\n", unfold(&ran.stdout), ran.stderr, ran.status)
    };
    lines.iter().map(shown).collect()
}
