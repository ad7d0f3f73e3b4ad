//! Checked runs: the reports for the model-written programs in `faults/`, the programs that must get
//! none, and which command has which checks.

use std::fs;

use insta::assert_snapshot;

use crate::support::folder::{Folder, Ran, finish};

const LEVELS: [&str; 3] = ["-O0", "-O2", "-Os"];

/// Only `all` finds these.
const STRAY_POINTERS: [&str; 12] = [
    "dangling",
    "earlier_iteration",
    "far_pointer",
    "file_overrun",
    "index_local",
    "moved_null",
    "null_after_cast",
    "past_last_frame",
    "return_local",
    "slice_too_long",
    "str_copy_overrun",
    "unterminated",
];

fn run(text: &str, flags: &str) -> Ran {
    Folder::with(&[("main.ubl", text)]).ublc(&format!("run main.ubl {flags}"))
}

fn faults() -> impl Iterator<Item = (String, String)> {
    let paths = fs::read_dir("tests/checks/faults").unwrap().map(|entry| entry.unwrap().path());
    paths.map(|it| (it.file_stem().unwrap().display().to_string(), fs::read_to_string(it).unwrap()))
}

#[test]
fn each_fault_gets_its_report() {
    for (name, text) in faults() {
        let (ran, json) =
            (run(&text, "--checks all"), run(&text, "--checks all --message-format json"));
        assert_eq!(ran.status, 1, "{name}");
        let messages =
            json.stderr.lines().filter_map(|it| serde_json::from_str::<serde_json::Value>(it).ok());
        let codes: String =
            messages.map(|it| format!("[{}]", it["code"].as_str().unwrap())).collect();
        assert_snapshot!(name, format!("{text}\n{codes}\n{}{}", ran.stdout, ran.stderr));
    }
}

#[test]
fn a_report_is_the_same_at_every_level_and_with_the_default_checks() {
    for (name, text) in faults() {
        let short = |flags: &str| run(&text, &format!("--message-format short {flags}"));
        let (expected, needs_all) = (short("--checks all"), STRAY_POINTERS.contains(&&*name));
        let others = LEVELS.map(|level| format!("{level} --checks all"));
        let basic = ["", "-O0 --checks basic", "-Os --checks basic"].map(String::from);
        for flags in others.iter().chain(basic.iter().filter(|_| !needs_all)) {
            let ran = short(flags);
            assert_eq!(
                (ran.status, &ran.stdout, &ran.stderr),
                (1, &expected.stdout, &expected.stderr),
                "{name} {flags}"
            );
        }
    }
}

#[test]
fn the_manual_shows_the_real_report() {
    let path = "docs/debugging/scores.ubl";
    let folder = Folder::with(&[(path, &fs::read_to_string(path).unwrap())]);
    let ran = folder.ublc(&format!("run {path}"));
    let manual = fs::read_to_string("docs/debugging.md").unwrap();
    assert!(manual.contains(&format!("```text\n{}\n```", ran.stderr.trim_end())), "{}", ran.stderr);
}

#[test]
fn inlined_calls_are_listed_with_their_arguments() {
    let text = "var a: [2]u8; act inner(i: u8, on: bool) -> u8 { if on { return a[i]; } return 0; }
        act outer(i: u8) -> u8 { return inner(i + 1, true); }
        act main() { println(outer(0), outer(getc() + 1)); }";
    let rom = Folder::with(&[("main.ubl", text)]).ublc("show tal main.ubl").output();
    assert!(!rom.contains("act-inner"), "{rom}");
    let ran = run(text, "");
    let calls = ran.stderr.lines().filter_map(|line| line.split_once("in ")).map(|it| it.1);
    assert_eq!(
        calls.collect::<Vec<_>>(),
        [
            "inner(i: 2, on: true), called at main.ubl:2:41",
            "outer(i: 1), called at main.ubl:3:40",
            "main()"
        ]
    );
}

#[test]
fn what_the_language_defines_raises_no_alarm() {
    let text = r#"future mixed_decls;
use mem;
use system;
struct Node { value: u16, next: *Node }
enum Holes { One = 1, Nine = 9 }
var table: [4]u16 = [1, 2, 3, 4];
var arena: [64]u8;
var saved: *u16;
act same(p: *u16) -> *u16 {@ @}
act sum(node: *Node, depth: u8) -> u16 {
    var own: Node = { value: depth as u16, next: node };
    if depth < 20 { return sum(&own, depth + 1); }
    var total: u16;
    var at = &own;
    while at != null { total += at.value; at = at.next; }
    return total;
}
act main() {
    var n = getc() as u16 + 4;
    // A pointer may leave its object and come back.
    var end = &table[n];
    var far = &table[n * 100];
    print(*(end - 1), *(far - 399), (&table[0] - 1)[1]);
    // A field's offset may be computed from null.
    var nothing: *Node;
    print(&nothing.next as u16);
    // An address from an integer may be anywhere, even at 0.
    var zero = (n - 4) as *u8;
    var byte = zero[0] & 0;
    print(byte, *((&table[0] as u16 + 2) as *u16), *same(&table[2]));
    var node = (&arena as u16 + n) as *Node;
    node.value = 7;
    // The distance between two objects is a number, which belongs to neither.
    var distance = arena as *u8 - table as *u8;
    print(node.value, *(arena as *u8 + distance - distance + 5));
    // A pointer survives a copy of its bytes, and a trip through another bank.
    var first: Node = { value: 8, next: null };
    var second: Node = { value: 9, next: &first };
    var copy: Node;
    mem.copy(&copy as *u8, &second as *u8, sizeof(Node));
    system.copy_banks(1, 0 as *u8, 0, &second as *u8, sizeof(Node));
    second.next = &copy;
    system.copy_banks(0, &second as *u8, 1, 0 as *u8, sizeof(Node));
    print(copy.next.value, second.next.value, (n + 5) as Holes == Holes.Nine);
    // A pointer may dangle if it is not used, and many blocks may end.
    for i in 0..20000 {
        var local = i;
        saved = &local;
        table[0] = *saved;
    }
    println(" ", sum(null, 0), " ", table[0]);
}"#;
    for level in LEVELS {
        for checks in ["none", "basic", "all"] {
            let output = run(text, &format!("{level} --checks {checks}")).output();
            assert_eq!(output, "42120237788true 210 19999\n", "{level} {checks}");
        }
    }
}

#[test]
fn a_checked_recursion_goes_as_deep_as_a_plain_one() {
    let text = "deep act sum(n: u16) -> u16 { if n == 0 { return 0; } return n + sum(n - 1); }
        act count(n: u16, total: u16) -> u16 { if n == 0 { return total; } return count(n - 1, total + 1); }
        act again(n: u8, total: u16) -> u16 { if n == 0 { return total; } return again(n - 1, count(60000, 0)); }
        act main() { println(sum(16000), \" \", again(5, 0)); }";
    for flags in ["-O2", "", "--checks all"] {
        assert_eq!(run(text, flags).output(), "16192 60000\n", "{flags}");
    }
}

#[test]
fn a_program_that_fills_memory_keeps_as_many_checks_as_fit() {
    let text = |size: u32| {
        format!(
            "var all: [{size}]u8; act main() {{ for i in 0..3 {{ all[getc() as u16 - i] += 1; }} print(all[0]); }}"
        )
    };
    let fits =
        |size: &u32| Folder::with(&[("a.ubl", &text(*size))]).ublc("build a.ubl").status == 0;
    let sizes = Vec::from_iter(65_000..65_280);
    let largest = sizes[sizes.partition_point(fits) - 1];
    let with_input = |size, input| {
        let folder = Folder::with(&[("a.ubl", &text(size))]);
        finish(&mut folder.command("run a.ubl --checks all"), input)
    };
    let ran = with_input(largest, &[0, 1, 2]);
    assert_eq!((ran.status, &*ran.stdout), (0, "3"));
    assert!(ran.stderr.contains("no room to check it"), "{}", ran.stderr);
    assert!(with_input(largest - 20, &[]).stderr.contains("index 65535, but `all` has"));
}

#[test]
fn each_command_has_its_own_default() {
    let text = "var a: [2]u8; var b: [2]u8;
        act index() { a[getc() + 2] = 1; }
        act stray() { (a as *u8)[getc() + 2] = 1; }
        act test_stray() { stray(); }
        act main() { stray(); index(); putc(b[0] & 0); }";
    let folder = Folder::with(&[("main.ubl", text)]);
    let caught = |variable: &str, line: &str| {
        let ran = finish(folder.command(line).env("UBLC_FLAGS", variable), b"");
        [("which has only", "all"), ("index 2", "basic")]
            .into_iter()
            .find(|it| ran.stderr.contains(it.0))
            .map_or("none", |it| it.1)
    };
    for (variable, line, checks) in [
        ("", "run main.ubl", "basic"),
        ("", "run main.ubl --checks all", "all"),
        ("", "run main.ubl --checks none", "none"),
        ("", "run main.ubl -O2", "none"),
        ("", "run main.ubl --stats", "none"),
        ("", "run main.ubl --profile", "none"),
        ("", "run main.ubl --trace", "none"),
        ("", "run main.ubl -Os --stats --checks basic", "basic"),
        ("-O0", "run main.ubl", "none"),
        ("--checks all", "run main.ubl", "all"),
        ("--checks all", "run main.ubl --stats", "none"),
        ("", "test main.ubl", "all"),
        ("", "test main.ubl -O2", "none"),
    ] {
        assert_eq!(caught(variable, line), checks, "{variable} {line}");
    }
    let rom = |variable: &str| {
        finish(folder.command("build main.ubl").env("UBLC_FLAGS", variable), b"").output();
        folder.read("main.rom")
    };
    assert_eq!(rom("--checks all"), rom(""));
    let ran = folder.ublc("eval --message-format short (\"ab\"+3)[0]");
    assert_eq!(ran.status, 1);
    assert!(ran.stderr.contains("reads byte 3 of the string \"ab\""), "{}", ran.stderr);
}

#[test]
fn the_repl_follows_pointers_and_calls_from_one_entry_to_the_next() {
    let input = "var a: [3]u8\nvar b: [9]u8\nvar p = &a[1]\nact put(q: *u8, i: u8) { q[i] = 7; }\nput(p, 1)\n\
        b[0] = 1; put(p, 2);\nact leak() { var x: u8; p = &x; }\nleak()\n*p\nput(\"hi\", 0)\nvar z = 0 as *u8\n*z & 0\na\n";
    let ran = finish(&mut Folder::with(&[]).command("repl"), input.as_bytes());
    assert_snapshot!(format!("{input}\n{}{}", ran.stdout, ran.stderr));
}

#[test]
fn only_a_certain_mistake_is_a_warning() {
    let warns = |body: &str| {
        let text = format!(
            "future mixed_decls; struct S {{ a: [4]u8, p: *u8 }} var g: [4]u8; const C: [2]u8 = [1, 2];
            act set(p: *u8) {{ *p = 1; }} act maybe(p: *u8, on: bool) {{ if on {{ *p = 1; }} }}
            act f(s: *S, n: u8) -> *u8 {{ var own: S; {body} return null; }}"
        );
        let ran =
            Folder::with(&[("a.ubl", &text)]).ublc("check --module --message-format json a.ubl");
        assert_eq!(ran.status, 0, "{body}: {}", ran.stderr);
        ["returned-local", "range-past-array", "constant-written"]
            .iter()
            .any(|code| ran.stderr.contains(code))
    };
    for body in [
        "if n == 0 { return own.a; }",
        "if n == 0 { return &own.a[n] + 1; }",
        "var p = &n; if n == 0 { return p; }",
        "for i in 0..5 { g[i] = 0; }",
        "for i in 0..4 { putc(s.a[i + 1]); }",
        "for i in 0..4 { for _ in 0..2 { if g[i - 1] == 0 {} } }",
        "\"abc\"[0] = 1;",
        "var p: *u8 = C; p[1] += 1;",
        "set(\"abc\");",
    ] {
        assert!(warns(body), "{body}");
    }
    for body in [
        "if n == 0 { return s.a; }",
        "if n == 0 { return own.p; }",
        "var p = &n; p = g; if n == 0 { return p; }",
        "for i in 0..5 { if i < 4 { g[i] = 0; } }",
        "for i in 0..5 { if i == 4 { break; } g[i] = 0; }",
        "for i in 0..5 { own.p = &g[i]; }",
        "for i in 0..5 { putc((i < 4 && g[i] == 0) as u8); }",
        "for i in 0..5 { for _ in i..4 { g[i] = 0; } }",
        "var p = \"abc\"; p = g; *p = 1;",
        "maybe(\"abc\", false);",
    ] {
        assert!(!warns(body), "{body}");
    }
}
