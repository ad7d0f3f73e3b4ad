//! Carries out `docs/experiments.md`: each `diff` block is applied to the current grammar, each
//! `ag` block is read after the built-in rules, and the `dialect` block after either is run with the result.

#[cfg(unix)]
mod rebuilt;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

struct Experiment {
    heading: String,
    grammar: String,
    rules: String,
    program: String,
    /// What `check` warns of, for a step that shows that in place of the output.
    warnings: Option<String>,
    /// What the program prints, or lines of the refusal.
    result: Result<String, String>,
}

fn ublc(folder: &Path, line: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
    command.env_remove("UBLC_FLAGS").env_remove("CLICOLOR_FORCE");
    command.args(line.split(' ')).current_dir(folder).output().unwrap()
}

/// A line of `…` separates the hunks. Each must fit the text in exactly one place.
fn apply(text: &str, diff: &str) -> String {
    diff.split("\n…\n").fold(text.to_owned(), |text, hunk| {
        let without = |mark| {
            let kept = hunk.lines().filter(|line| !line.starts_with(mark));
            kept.fold(String::from("\n"), |text, line| text + &line[1..] + "\n")
        };
        let (old, new) = (without('+'), without('-'));
        assert_eq!(text.matches(&old).count(), 1, "{old}");
        text.replace(&old, &new)
    })
}

fn experiments() -> Vec<Experiment> {
    let grammar = String::from_utf8(ublc(".".as_ref(), "grammar print ubl").stdout).unwrap();
    let page = fs::read_to_string("docs/experiments.md").unwrap();
    let mut experiments = Vec::new();
    for section in page.split("\n## ") {
        let insides = section.split("\n```").skip(1).step_by(2);
        let blocks: Vec<(&str, &str)> = insides.map(|it| it.split_once('\n').unwrap()).collect();
        for step in blocks.windows(3).filter(|step| ["diff", "ag"].contains(&step[0].0)) {
            let [(form, change), ("dialect", program), (kind, text)] = *step else {
                panic!("{step:?}")
            };
            experiments.push(Experiment {
                heading: section.lines().next().unwrap().into(),
                grammar: if form == "diff" { apply(&grammar, change) } else { grammar.clone() },
                rules: if form == "ag" { change.into() } else { String::new() },
                program: program.into(),
                warnings: (kind == "warnings").then(|| format!("{text}\n")),
                result: if kind == "refusal" { Err(text.into()) } else { Ok(format!("{text}\n")) },
            });
        }
    }
    experiments
}

impl Experiment {
    fn folder(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("my.lalrpop"), &self.grammar).unwrap();
        fs::write(folder.path().join("my.ag"), &self.rules).unwrap();
        fs::write(folder.path().join("program.ubl"), &self.program).unwrap();
        folder
    }

    fn check(&self, ran: Output) {
        let [output, errors] = [ran.stdout, ran.stderr].map(|it| String::from_utf8(it).unwrap());
        match &self.result {
            Ok(expected) => assert_eq!((&output, &*errors), (expected, "")),
            Err(lines) => {
                assert!(lines.lines().all(|line| errors.lines().any(|it| it == line)), "{errors}");
                let cause = if self.rules.is_empty() { "if we shift:" } else { "my.ag:1 has" };
                assert!(errors.contains(cause) && output.is_empty(), "{errors}");
            }
        }
        assert_eq!(ran.status.code(), Some(i32::from(self.result.is_err())));
    }
}

/// Without the change, the program does something else.
#[track_caller]
fn check_section(heading: &str, count: usize) {
    let steps: Vec<Experiment> =
        experiments().into_iter().filter(|it| it.heading == heading).collect();
    assert_eq!(steps.len(), count);
    for step in steps {
        let folder = step.folder();
        step.check(ublc(folder.path(), "run --grammar my.lalrpop program.ubl"));
        let unchanged = ublc(folder.path(), "run --grammar ubl program.ubl").stdout;
        assert_ne!(Ok(String::from_utf8(unchanged).unwrap()), step.result);

        // The formatter lays the program out, and it still does the same.
        if step.result.is_ok() {
            let formatted = ublc(folder.path(), "fmt --grammar my.lalrpop program.ubl");
            assert!(formatted.status.success(), "{formatted:?}");
            let text = fs::read_to_string(folder.path().join("program.ubl")).unwrap();
            assert!(text.contains("main() {\n    "), "{text}");
            step.check(ublc(folder.path(), "run --grammar my.lalrpop program.ubl"));
        }
    }
}

#[test]
fn associativity_and_precedence() {
    check_section("Change an operator", 2);
}

#[test]
fn repeat_unless_and_loop() {
    check_section("Add statements", 1);
}

#[test]
fn swap_and_square() {
    check_section("Use an operand twice", 1);
}

#[test]
fn new_attributes_and_a_changed_type_rule() {
    let steps: Vec<Experiment> =
        experiments().into_iter().filter(|it| !it.rules.is_empty()).collect();
    assert_eq!(steps.len(), 4);
    for step in steps {
        let folder = step.folder();
        let check =
            |flag| ublc(folder.path(), &format!("check --message-format short{flag} program.ubl"));
        let (plain, changed) = (check(""), check(" --attributes my.ag"));
        assert_ne!(plain.stderr, changed.stderr, "{}", step.heading);
        match &step.warnings {
            Some(warnings) => assert_eq!(&String::from_utf8(changed.stderr).unwrap(), warnings),
            None => step.check(ublc(folder.path(), "run --attributes my.ag program.ubl")),
        }
    }
}

#[test]
fn a_keyword_in_another_script() {
    check_section("Respell a keyword", 1);
}

#[test]
fn the_dangling_else_is_explained_and_then_settled() {
    check_section("Allow `if` without braces", 2);
}

#[test]
fn every_command_that_compiles_takes_the_flag() {
    let folder = experiments().into_iter().find(|it| it.program.contains("함수")).unwrap().folder();
    let status = |line| ublc(folder.path(), line).status.code().unwrap();
    assert_eq!(status("check program.ubl"), 1);
    assert_eq!(status("check --grammar my.lalrpop program.ubl"), 0);
    assert_eq!(status("check --grammar missing.lalrpop program.ubl"), 1);
    fs::write(folder.path().join("plain.tal"), "|0100 #01 BRK").unwrap();
    assert_eq!(status("check --grammar missing.lalrpop plain.tal"), 0);
    assert_eq!(status("build --grammar my.lalrpop program.ubl -o my.lalrpop"), 2);
    assert_eq!(status("build --grammar my.lalrpop program.ubl"), 0);
    assert_eq!(ublc(folder.path(), "run program.rom").stdout, b"42\n");

    let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
    command.current_dir(folder.path()).env("UBLC_FLAGS", "--grammar my.lalrpop");
    assert_eq!(command.args(["run", "program.ubl"]).output().unwrap().stdout, b"42\n");
    assert_eq!(command.args(["--grammar", "ubl"]).output().unwrap().status.code(), Some(1));
}

#[test]
fn a_conflict_keeps_to_the_message_format() {
    let folder = experiments().into_iter().find(|it| it.result.is_err()).unwrap().folder();
    let ran = ublc(folder.path(), "check --grammar my.lalrpop --message-format json missing.ubl");
    let messages =
        serde_json::Deserializer::from_slice(&ran.stderr).into_iter::<serde_json::Value>();
    let codes: Vec<_> = messages.map(|message| message.unwrap()["code"].clone()).collect();
    assert_eq!(codes, ["conflict", "not-lalr"]);
}
