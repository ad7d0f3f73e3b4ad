use serde_json::Value;

use super::*;

const SUITE: &str = r#"use "lib.ubl";
var count: u8;
act test_first() { count += 1; println("hidden"); assert count == 1; }
act test_fresh_machine() { count += 1; assert count == 1 && getc() == 0; }
act test_fails() {
    print("shown ");
    assert count == 1, "why";
}
act test_fails_elsewhere() { lib.need(false); }
act test_exits() { exit(3); }
act test_loops() {
    while true { count += 1; }
}
act helper() { assert false; }
act main() { assert false; }
"#;

fn folder() -> Folder {
    let lib = "act need(it: bool) { assert it; }\nact test_of_a_module() { assert false; }";
    Folder::with(&[
        ("a.ubl", SUITE),
        ("lib.ubl", lib),
        ("unfit.ubl", "act test_sum(a: u8) -> u8 { return a; }"),
    ])
}

#[test]
fn failures_have_their_place_and_their_output() {
    let line = "test a.ubl unfit.ubl --max-steps 1000 -O0";
    let ran = folder().ublc(line);
    let json = folder().ublc(&format!("{line} --message-format json")).stderr;
    let codes: String = json
        .lines()
        .map(|it| {
            format!("[{}]\n", serde_json::from_str::<Value>(it).unwrap()["code"].as_str().unwrap())
        })
        .collect();
    assert_eq!(ran.status, 124);
    insta::assert_snapshot!(format!("{}\n{}{codes}", ran.stdout, ran.stderr));
}

#[test]
fn a_filter_picks_tests_at_every_level() {
    for level in LEVELS {
        let output = folder().ublc(&format!("test a.ubl {level} --filter fresh")).output();
        assert_eq!(output, "ok     a.ubl test_fresh_machine\n1 passed, 0 failed, 5 filtered out\n");
        let ran =
            folder().ublc(&format!("test a.ubl {level} --filter fails --message-format short"));
        let places: Vec<_> =
            ran.stderr.lines().map(|line| line.split(": ").next().unwrap()).collect();
        assert_eq!((ran.status, places), (1, vec!["a.ubl:7:12", "lib.ubl:1:29"]));
    }
}

#[test]
fn a_folder_stands_for_its_files() {
    let folder = Folder::with(&[("a.ubl", "act test_a() {}"), ("b.ubl", "act test_b() {}")]);
    assert!(folder.ublc("test .").output().ends_with("2 passed, 0 failed\n"));
}

#[test]
fn a_run_that_tests_nothing_fails() {
    let folder =
        Folder::with(&[("none.ubl", "act f() {}"), ("a.ubl", "act test_a() { assert false; }")]);
    for (line, summary, cause) in [
        ("test none.ubl", "0 passed, 0 failed\n", "there is none"),
        (
            "test . --filter b",
            "0 passed, 0 failed, 1 filtered out\n",
            "no test has `b` in its name",
        ),
    ] {
        let ran = folder.ublc(line);
        assert_eq!((ran.status, &*ran.stdout), (1, summary));
        assert!(ran.stderr.starts_with("error: no test was run") && ran.stderr.contains(cause));
    }
    assert_eq!(Folder::with(&[]).ublc("test .").status, 1);
    assert_eq!(folder.ublc("test none.ubl a.ubl --no-assert").status, 0);
    assert!(folder.ublc("test a.ubl --no-assert").stderr.contains("left the assertions out"));
}

#[test]
fn only_the_end_of_a_long_output_is_kept() {
    let folder = Folder::with(&[(
        "a.ubl",
        "act test_a() { for i in 0..30000 { println(i); } assert false; }",
    )]);
    let ran = folder.ublc("test a.ubl");
    assert!(
        ran.stdout.contains("    …\n")
            && ran.stdout.contains("    29999\n")
            && !ran.stdout.contains(" 1000\n")
    );
    assert!(ran.stderr.contains("note: in test_a()"), "{}", ran.stderr);
}

#[test]
fn a_test_has_only_what_it_reaches() {
    let suite = r#"use "lib.ubl";
use str;
var first: [40000]u8;
var second: [40000]u8;
const TEXT: *u8 = "abc";
const TABLE: [1]act() -> u8 = [lib.seven];
{@ @by-label `called JMP2 @}
act called() { second[0] = 1; }
act test_by_a_table() { assert TABLE[0]() == 7 && str.length(TEXT) == 3; }
act test_by_a_label() { {@ by-label @} assert second[0] == 1; }
act test_too_large() { first[getc()] = 1; assert first[getc()] == 1; }
"#;
    let lib = "const _SEVEN = 7;\nvar _it: u8 = _SEVEN;\nact seven() -> u8 { return _it; }";
    let folder = Folder::with(&[("a.ubl", suite), ("lib.ubl", lib)]);
    for level in LEVELS {
        let ran = folder.ublc(&format!("test a.ubl {level}"));
        assert!(ran.stdout.ends_with("test_too_large\n2 passed, 1 failed\n"), "{}", ran.stderr);
        assert!(ran.stderr.contains("does not fit"), "{}", ran.stderr);
    }
}

#[test]
fn a_test_that_never_comes_to_its_end_fails() {
    let suite = r#"var unset: act(u8) -> u8;
device Console = 0x10 { vector: act(), read: u8 }
act leave() -> u8 {@ #01 BRK @}
act listen() {}
act test_calls_null() { assert unset(1) == 2; }
act test_breaks() { assert leave() == 2; }
act test_exits() { exit(0); }
act test_listens() { Console.vector = listen; }
"#;
    let folder = Folder::with(&[("a.ubl", suite)]);
    for level in LEVELS {
        let ran = folder.ublc(&format!("test a.ubl {level} --message-format json"));
        let line = |text: &str| {
            let message: Value = serde_json::from_str(text).unwrap();
            format!("[{}] {}\n", message["code"].as_str().unwrap(), message["message"])
        };
        let messages: String = ran.stderr.lines().map(line).collect();
        assert_eq!(ran.status, 1);
        insta::allow_duplicates! {
            insta::assert_snapshot!("stopped_tests", format!("{}\n{messages}", ran.stdout));
        }
    }
}

/// Runs a suite at every level, and checks that all of its tests pass.
#[track_caller]
fn passes(suite: &str) {
    let summary = format!("\n{} passed, 0 failed\n", suite.matches("act test_").count());
    let folder = Folder::with(&[("a.ubl", suite)]);
    for level in LEVELS {
        let ran = folder.ublc(&format!("test a.ubl {level}"));
        assert!(ran.status == 0 && ran.stdout.ends_with(&summary), "{level} {ran:?}");
    }
}

#[test]
fn tests_that_share_code_and_data_each_start_afresh() {
    let test = |n| {
        format!(
            "{{@ @cell{n} 07 @}}
            act test_{n}() {{ assert next({n}) == {n} + 5 && !eof(); getc(); {{@ #09 ;cell{n} STA @}} }}\n"
        )
    };
    let shared = "var total = 5;\nact next(n: u16) -> u16 { total += n; return total; }\n";
    passes(&(shared.to_owned() + &(0..40).map(test).collect::<String>()));
}

#[test]
fn tests_that_together_exceed_memory_all_run() {
    let test = |n| {
        format!(
            "var a{n}: [9000]u8;\nact test_{n}() {{ a{n}[getc()] += 1; assert a{n}[0] == 1; }}\n"
        )
    };
    passes(&(0..30).map(test).collect::<String>());
}

#[test]
fn a_test_may_use_the_memory_that_it_would_have_alone() {
    let other = "var big: [50000]u8 = [1];
        act test_big() { big[getc()] += 1; assert big[0] == 2; }\n";
    let frames = "deep act down(n: u16) -> u16 { if n == 0 { return 0; } return down(n - 1) ^ n; }
        act test_frames() { assert down(8000 + getc() as u16) == 8000; }";
    let scratch = "act test_scratch() { for at in 0x400..0xf000 { *(at as *u8) = 0xff; } }";
    let text = "const TEXT: [30000]u8 = [7];
        act test_text() { assert TEXT[getc()] == 7; }
        act test_zeros() { for at in 0x400..0xf000 { assert *(at as *u8) == 0; } }";
    passes(&format!("{other}{frames}"));
    passes(&format!("{other}{scratch}"));
    passes(&format!(
        "var small: [2000]u8 = [1];\nact test_small() {{ small[getc()] = 1; }}\n{text}"
    ));
}

#[test]
fn an_assertion_is_not_confused_with_one_of_another_test_on_its_line() {
    let suite = "act test_a() { assert true; } act test_b() { assert false; }";
    let ran = Folder::with(&[("a.ubl", suite)]).ublc("test a.ubl");
    assert!(ran.stderr.contains("a.ubl:1:53") && !ran.stderr.contains("or else"), "{ran:?}");
}

#[test]
#[cfg(unix)]
fn a_folder_includes_the_files_that_are_links() {
    let files = [("all/a.ubl", "act test_a() {}"), ("b.ubl", "act test_b() { assert false; }")];
    let folder = crate::support::folder::Folder::with(&files);
    std::os::unix::fs::symlink("../b.ubl", folder.path("all/b.ubl")).unwrap();
    assert_eq!(folder.ublc("test all").status, 1);
    folder.ublc("fmt all").output();
    assert_eq!(folder.read("b.ubl"), files[1].1.as_bytes());
}
