//! Drives the built `ublc` as a user would, in a folder of its own.

mod confine;
mod files;
mod libraries;
mod limits;
mod outputs;

use std::fs;
use std::io::Read;
use std::process::Stdio;

use serde_json::Value;

use crate::support::folder::{Folder, finish};

const HELLO: &str = "|100 @on-reset #6818 DEO #6918 DEO BRK";
const HELLO_ROM: &[u8] = b"\xa0h\x18\x17\xa0i\x18\x17";
const ECHO: &str = ";on-byte #10 DEO2 BRK @on-byte #12 DEI #18 DEO BRK";
const FAULTY: &str = "#01\n  ;nowhere #1";

#[test]
fn bad_usage_has_status_2() {
    let folder = Folder::with(&[("a.tal", HELLO), ("a.rom", "x"), ("notes.txt", "x")]);
    for line in ["", "fly", "run", "run -O1 a.tal", "run --max-steps x a.tal"] {
        assert_eq!(folder.ublc(line).status, 2, "{line}");
    }
    folder.refuses("run a.tal 1 2", 2, "`ublc run a.tal -- 1 2`");
    folder.refuses("run notes.txt", 2, "is not a `.ubl`, `.tal` or `.rom`");
    folder.refuses("build a.rom", 2, "is a ROM already");
    folder.refuses("check a.rom", 2, "only sources");
    folder.refuses("build a.tal -o b.ubl", 2, "the name of a source file");
    folder.refuses("build - --as tal", 2, "`-o`");
}

#[test]
fn build_writes_a_rom_and_its_symbols() {
    let folder = Folder::with(&[("hello.tal", HELLO)]);
    let ran = folder.ublc("build hello.tal");
    assert_eq!((ran.status, ran.stdout.len(), ran.stderr.len()), (0, 0, 0));
    assert_eq!(folder.names(), ["hello.rom", "hello.rom.sym", "hello.tal"]);
    assert_eq!(folder.read("hello.rom"), HELLO_ROM);
    assert_eq!(folder.read("hello.rom.sym"), b"\x01\x00on-reset\0");
    assert_eq!(folder.ublc("run hello.rom").stdout, "hi");
    assert_eq!(folder.command("build hello.tal -o -").output().unwrap().stdout, HELLO_ROM);
}

#[test]
#[cfg(unix)]
fn a_device_gets_the_rom_and_no_symbols() {
    let folder = Folder::with(&[("hello.tal", HELLO)]);
    std::os::unix::fs::symlink("/dev/null", folder.path("sink")).unwrap();
    assert_eq!(folder.ublc("build hello.tal -o sink").status, 0);
    assert_eq!(folder.names(), ["hello.tal", "sink"]);
}

#[test]
fn a_build_that_fails_changes_no_file() {
    let files = [("bad.tal", FAULTY), ("a.tal", HELLO), ("a.rom", "old"), ("a.rom.sym/x", "")];
    let folder = Folder::with(&files);
    let before = folder.names();
    assert_eq!(folder.ublc("build bad.tal -o a.rom").status, 1);
    folder.refuses("build a.tal", 1, "cannot write `a.rom.sym`");
    folder.refuses("build a.tal -o gone/a.rom", 1, "folder does not exist");
    folder.refuses("build a.tal -o ./a.tal", 2, "would overwrite the input");
    assert_eq!((folder.names(), folder.read("a.rom")), (before, b"old".to_vec()));
}

#[test]
fn includes_start_from_the_working_directory() {
    let folder = Folder::with(&[("src/main.tal", "~src/hello.tal"), ("src/hello.tal", HELLO)]);
    assert_eq!(folder.ublc("run src/main.tal").stdout, "hi");
}

#[test]
fn a_dash_is_standard_input() {
    let folder = Folder::with(&[]);
    assert_eq!(finish(&mut folder.command("run --as tal -"), HELLO.as_bytes()).stdout, "hi");
    assert_eq!(finish(&mut folder.command("run --as rom -"), HELLO_ROM).stdout, "hi");
    let ran = finish(&mut folder.command("check --as tal - --message-format short"), b"#1");
    assert_eq!(ran.stderr, "<stdin>:1:1: error: `#1` is not a number\n");
}

#[test]
fn the_program_gets_its_arguments_and_input_and_sets_the_status() {
    let folder = Folder::with(&[("echo.tal", ECHO), ("fail.tal", "#2119 DEO #870f DEO")]);
    let ran = finish(&mut folder.command("run echo.tal -- -a --help"), b"text");
    assert_eq!(ran.stdout, "-a\n--help\ntext\0");
    let ran = folder.ublc("run fail.tal");
    assert_eq!((ran.status, &*ran.stderr), (7, "!"));
}

#[test]
fn a_prompt_shows_before_the_program_waits() {
    let folder = Folder::with(&[("ask.tal", &format!("#3f18 DEO {ECHO}"))]);
    let mut child = folder
        .command("run ask.tal")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut prompt = [0];
    child.stdout.as_mut().unwrap().read_exact(&mut prompt).unwrap();
    assert_eq!(&prompt, b"?");
    assert!(child.wait_with_output().unwrap().status.success());
}

#[test]
fn stats_and_the_step_limit() {
    let folder = Folder::with(&[("hello.tal", HELLO), ("spin.tal", "@spin POP !spin")]);
    assert_eq!(folder.ublc("run --stats hello.tal").stderr, "instructions: 5\nrom bytes: 8\n");
    folder.refuses("run --max-steps 1000 spin.tal", 124, "at instruction 1000");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::with(&[("yes.tal", "@yes #7918 DEO !yes")]);
    let mut child = folder
        .command("run yes.tal")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn check_goes_through_every_file() {
    let folder = Folder::with(&[("bad.tal", FAULTY), ("warns.tal", "01 @idle 01")]);
    assert_eq!(folder.ublc("check warns.tal").status, 0);
    let ran = folder.ublc("check --message-format short bad.tal gone.tal warns.tal");
    let expected = [
        "bad.tal:2:3: error: there is no label `nowhere`",
        "bad.tal:2:12: error: `#1` is not a number",
        "error: cannot read `gone.tal`: there is no such file",
        "warns.tal:1:4: warning: the label `idle` is never used",
    ];
    assert_eq!((ran.status, ran.stderr.lines().collect::<Vec<_>>()), (1, expected.to_vec()));
    assert_eq!(folder.names(), ["bad.tal", "warns.tal"]);
}

#[test]
fn json_is_one_object_a_line() {
    let ran =
        Folder::with(&[("bad.tal", FAULTY)]).ublc("--message-format json check bad.tal gone.tal");
    let objects: Vec<Value> =
        ran.stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let codes: Vec<_> = objects.iter().map(|object| &object["code"]).collect();
    assert_eq!(codes, ["unknown-label", "bad-hex", "cannot-read"]);
    assert_eq!([&objects[0]["line"], &objects[0]["column"], &objects[0]["end_column"]], [2, 3, 11]);
    assert_eq!(objects[1]["fixes"][0]["edits"][0]["text"], "#01");
}

#[test]
fn messages_with_no_place_in_a_source() {
    let folder = Folder::with(&[("spin.tal", "@spin !spin"), ("notes.txt", "x")]);
    let lines = [
        "run notes.txt",
        "run gone.tal",
        "build spin.tal -o gone/spin.rom",
        "run --max-steps 10 spin.tal",
    ];
    let shown = lines.map(|line| {
        let json = folder.ublc(&format!("--message-format json {line}")).stderr;
        let object: Value = serde_json::from_str(&json).unwrap();
        let code = object["code"].as_str().unwrap();
        format!("$ ublc {line}\n\n[{code}]\n{}", folder.ublc(line).stderr)
    });
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn messages_are_capped() {
    let folder =
        Folder::with(&[("100.tal", &"#1\n".repeat(100)), ("101.tal", &"#1\n".repeat(101))]);
    assert_eq!(folder.ublc("check --message-format short 100.tal").stderr.lines().count(), 100);
    let stderr = folder.ublc("check --message-format short 101.tal").stderr;
    assert_eq!(stderr.lines().nth(100), Some("note: only 100 of the 101 messages are shown"));
}

#[test]
fn colour_follows_the_flag_and_then_the_environment() {
    let folder = Folder::with(&[("bad.tal", FAULTY)]);
    let is_coloured = |line: &str, variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        finish(folder.command(line).envs(variables), b"").stderr.contains('\x1b')
    };
    assert!(!is_coloured("check bad.tal", &[]));
    assert!(is_coloured("check bad.tal", &["CLICOLOR_FORCE"]));
    assert!(!is_coloured("check bad.tal", &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(is_coloured("check --color always bad.tal", &["NO_COLOR"]));
    assert!(!is_coloured("check --color never bad.tal", &["CLICOLOR_FORCE"]));
    assert!(is_coloured("--color always check", &[]));
}

const GREETING: &str = "act main() { println(\"hi \", 6 * 7); }";
const ASSERTS: &str = "act main() { assert false; }";

#[test]
fn a_ubl_program_runs_from_a_file_or_standard_input() {
    let folder = Folder::with(&[("GREET.UBL", GREETING)]);
    for line in ["run GREET.UBL", "run -O0 GREET.UBL", "run -Os GREET.UBL"] {
        assert_eq!(folder.ublc(line).stdout, "hi 42\n", "{line}");
    }
    assert_eq!(finish(&mut folder.command("run -"), GREETING.as_bytes()).stdout, "hi 42\n");
}

#[test]
fn the_uxntal_that_is_built_assembles_to_the_same_rom() {
    let folder = Folder::with(&[("greet.ubl", GREETING)]);
    for line in ["build greet.ubl", "build greet.ubl -o copy.tal", "build copy.tal"] {
        assert_eq!(folder.ublc(line).status, 0, "{line}");
    }
    assert_eq!(folder.read("greet.rom"), folder.read("copy.rom"));
    assert_eq!(folder.ublc("run greet.rom").stdout, "hi 42\n");
}

#[test]
fn the_command_line_wins_over_the_default_flags() {
    let folder = Folder::with(&[("greet.ubl", GREETING), ("asserts.ubl", ASSERTS)]);
    let with = |flags: &str, line: &str| finish(folder.command(line).env("UBLC_FLAGS", flags), b"");
    assert_eq!(with("-O2", "run asserts.ubl").stderr, "asserts.ubl:1: assertion failed\n");
    assert_eq!(with("", "run --no-assert asserts.ubl").status, 0);
    assert_eq!(with("--no-assert", "run asserts.ubl").status, 0);
    assert_eq!(with("--no-assert", "run --assert asserts.ubl").status, 1);

    let rom = |defaults, flags| {
        with(defaults, &format!("build {flags} greet.ubl")).output();
        folder.read("greet.rom")
    };
    assert_ne!(rom("", "-O0"), rom("", ""));
    assert_eq!(rom("-O0", ""), rom("", "-O0"));
    assert_eq!(rom("-O0", "-O2"), rom("", ""));

    let ran = with("--fast", "run greet.ubl");
    assert!(ran.status == 2 && ran.stderr.contains("UBLC_FLAGS"), "{}", ran.stderr);
}

#[test]
fn only_a_module_needs_no_main() {
    let folder = Folder::with(&[("empty.ubl", "")]);
    folder.refuses("check --message-format short empty.ubl", 1, "empty.ubl:1:1: error:");
    assert_eq!(folder.ublc("check empty.ubl").status, 1);
    assert_eq!(folder.ublc("check --module empty.ubl").status, 0);
}

#[test]
fn a_stack_overflow_stops_ubl_and_names_the_act() {
    let text = "act dive(n: u16) { if n != 0 { dive(n - 1); putc('.'); } }\n\
        act main() { print(\"in\"); dive(1000); }";
    let ran = Folder::with(&[("dive.ubl", text)]).ublc("run dive.ubl");
    assert_eq!((ran.status, &*ran.stdout), (1, "in"));
    assert!(ran.stderr.contains("`dive`") && ran.stderr.contains("deep"), "{}", ran.stderr);
}

#[test]
fn the_lexer_alone_names_a_reserved_word() {
    let ran = Folder::with(&[("a.ubl", "i++")]).ublc("show tokens a.ubl --message-format json");
    let message: Value = serde_json::from_str(&ran.stderr).unwrap();
    insta::assert_snapshot!(format!(
        "[{}] {}",
        message["code"].as_str().unwrap(),
        message["message"]
    ));
}
