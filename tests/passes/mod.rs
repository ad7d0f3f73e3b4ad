//! Each pass on a program where it should act, and on others where it must not.
//!
//! A case first runs at every level and must print what is stated. Its assertions then read the act
//! `f`, as `ublc show` gives it. Calling `f` through the variable `call` keeps it from being inlined,
//! so the passes know nothing of its arguments.

mod calls;
mod codegen;
mod control;
mod effects;
mod loops;
mod size;
mod values;

use std::process::Command;

use tempfile::NamedTempFile;

struct Case(NamedTempFile);

/// `main` is the body of that act.
#[track_caller]
fn case(items: &str, main: &str, output: &str) -> Case {
    let call = if main.contains("call(") { "var call = f;" } else { "" };
    let case = Case(NamedTempFile::with_suffix(".ubl").unwrap());
    std::fs::write(&case.0, format!("{items}\n{call}\nact main() {{ {main} }}\n")).unwrap();
    for level in ["-O0", "-O2", "-Os"] {
        assert_eq!(case.ublc(&["run", level, "--max-steps", "9000000"]), output, "{level}");
    }
    case
}

impl Case {
    #[track_caller]
    fn ublc(&self, arguments: &[&str]) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
        let output = command.env_remove("UBLC_FLAGS").args(arguments).arg(self.0.path()).output();
        let output = output.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The graph when a pass has first had its turn.
    #[track_caller]
    fn after(&self, pass: &str) -> Text {
        Text(self.ublc(&["show", "cfg", "--act", "f", "--after", pass]))
    }

    /// The graph when every pass of a level has run.
    #[track_caller]
    fn graph(&self, level: &str) -> Text {
        Text(self.ublc(&["show", "cfg", "--act", "f", level]))
    }

    /// The Uxntal on one line, with no comments.
    #[track_caller]
    fn uxntal(&self, level: &str) -> Text {
        let text = self.ublc(&["show", "tal", "--act", "f", level]);
        let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('('));
        Text(lines.collect::<Vec<_>>().join(" "))
    }
}

struct Text(String);

impl Text {
    #[track_caller]
    fn has(self, part: &str) -> Text {
        assert!(self.0.contains(part), "no `{part}` in\n{}", self.0);
        self
    }

    #[track_caller]
    fn lacks(self, part: &str) -> Text {
        self.counts(0, part)
    }

    #[track_caller]
    fn counts(self, times: usize, part: &str) -> Text {
        assert_eq!(self.0.matches(part).count(), times, "`{part}` in\n{}", self.0);
        self
    }

    /// Only the graph's blocks that are part of this construct, such as `for-1-body`.
    #[track_caller]
    fn block(self, purpose: &str) -> Text {
        let blocks =
            self.0.split("\n  B").filter(|it| it.lines().next().unwrap().ends_with(purpose));
        let text: String = blocks.collect();
        assert!(!text.is_empty(), "no `{purpose}` in\n{}", self.0);
        Text(text)
    }

    /// Only the Uxntal from a label to the jump back to it.
    #[track_caller]
    fn turn(self, label: &str) -> Text {
        let turn = self
            .0
            .split_once(&format!(" &{label} "))
            .and_then(|(_, rest)| Some(rest[..rest.rfind(&format!("&{label}"))?].to_owned()));
        Text(turn.unwrap_or_else(|| panic!("no loop at `{label}` in\n{}", self.0)))
    }
}

#[test]
fn the_help_and_the_manual_describe_each_pass_alike() {
    let manual = include_str!("../../docs/stages.md").replace("`-Os`", "-Os");
    for pass in ublc_backend::ir::OptimisationPass::ALL {
        let row = format!("| `{}` | {} |", pass.name(), pass.purpose());
        assert!(manual.contains(&row), "docs/stages.md lacks {row}");
    }
}
