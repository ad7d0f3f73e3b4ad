//! Both sides of each limit in `docs/limits.md`.

use super::*;

/// `text` makes the file that `line` ends with, of a given size. It is taken at `most`, and gets a
/// message with `code` just past that.
#[track_caller]
fn check(line: &str, most: usize, code: &str, text: impl Fn(usize) -> String) {
    check_in(&Folder::with(&[]), line, line.rsplit(' ').next().unwrap(), most, code, text);
}

#[track_caller]
fn check_in(
    folder: &Folder,
    line: &str,
    file: &str,
    most: usize,
    code: &str,
    text: impl Fn(usize) -> String,
) {
    let line = format!("--message-format json {line}");
    folder.write(file, text(most));
    let ran = folder.ublc(&line);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    folder.write(file, text(most + 1));
    let ran = folder.ublc(&line);
    let message: Value = serde_json::from_str(ran.stderr.lines().next().unwrap()).unwrap();
    assert_eq!((ran.status, &message["code"]), (1, &code.into()), "{}", ran.stderr);
    // Every kind of message has a snapshot.
    let name = format!("{code}_{}", file.replace('.', "_"));
    insta::assert_snapshot!(name, format!("[{code}] {}", message["message"].as_str().unwrap()));
}

fn padded(text: &str, bytes: usize) -> String {
    format!("{text}{}", " ".repeat(bytes - text.len()))
}

#[test]
fn bytes_of_a_source() {
    check("check a.ubl", 16 << 20, "cannot-read", |size| padded("act main() {} //", size));
}

/// Parentheses leave no node, so they are the quickest tokens to check.
#[test]
fn tokens_of_a_source() {
    let constant = |n| format!("const _C{n} = {}1{};", "(".repeat(4995), ")".repeat(4995));
    let most: String = (0..300).map(constant).collect();
    let rest: String = (0..300).map(|n| format!("const _D{n} = 1;")).collect();
    check("check --module long.ubl", 0, "too-many-tokens", |more| {
        format!("{most}{rest}{}", ";".repeat(more))
    });
}

/// A broken file is quick to show, since the parser stops at its first token.
#[test]
fn tokens_that_are_shown_in_detail() {
    let folder = Folder::with(&[]);
    let is_refused = |line: &str, tokens| {
        folder.write("a.ubl", "; ".repeat(tokens));
        let ran = folder.ublc(&format!("show {line} a.ubl --message-format json"));
        ran.stderr.contains("too-much-to-show")
    };
    for stage in ["trace", "tree", "attrs"] {
        assert!(!is_refused(stage, 50_000) && is_refused(stage, 50_001));
    }
    assert!(!is_refused("trace --full", 50_001) && !is_refused("ast", 50_001));
    check("show attrs --attr dtype shown.ubl", 0, "too-much-to-show", |more| {
        let constant = |n| format!("const _C{n} = {}1{};", "(".repeat(2495), ")".repeat(2495));
        let rest: String = (0..10).map(|n| format!("const _D{n} = 1;")).collect();
        (0..10).map(constant).collect::<String>() + &rest + &";".repeat(more)
    });
}

#[test]
fn bytes_of_a_rom() {
    check("run a.rom", 1_048_320, "cannot-read", |size| "\0".repeat(size));
    check("build a.tal", 65_280, "rom-too-large", |size| "01 ".repeat(size));
}

#[test]
fn bytes_that_are_embedded() {
    let folder = Folder::with(&[("a.ubl", "const _A: [_]u8 = embed \"data\";")]);
    check_in(&folder, "check --module a.ubl", "data", 65_535, "unreadable-file", |size| {
        "a".repeat(size)
    });
}

/// The file, the act, its block and the statement are levels too.
#[test]
fn depth_of_a_program() {
    let program = |body: String| format!("act main() {{ var x = getc(); {body} }}");
    check("check sum.ubl", 19_995, "nested-too-deeply", |depth| {
        program(format!("x = x{};", "+x".repeat(depth)))
    });
    check("check brackets.ubl", 19_999, "nested-too-deeply", |depth| {
        program(format!("x = {}x{};", "(".repeat(depth), ")".repeat(depth)))
    });
}

#[test]
fn chains_of_ten_thousand_run_at_every_level() {
    let sum = format!("print(x{});", " + x".repeat(9_999));
    let arms = format!("if eof() {{}} {} else {{ print(x); }}", "else if false {} ".repeat(10_000));
    for (body, expected) in [(sum, "30000"), (arms, "3")] {
        let folder =
            Folder::with(&[("a.ubl", &format!("act main() {{ var x = getc() as u16; {body} }}"))]);
        for level in ["-O0", "-O2", "-Os"] {
            let ran = finish(&mut folder.command(&format!("run {level} a.ubl")), &[3]);
            assert_eq!((ran.status, &*ran.stdout), (0, expected), "{}", ran.stderr);
        }
    }
}

#[test]
fn words_of_uxntal() {
    check("check words.tal", 1_000_000, "too-many-words", |count| "[ ".repeat(count - 1) + "01");
}

#[test]
fn expansion_of_uxntal() {
    // A word counts with its space.
    check("check macros.tal", 1 << 10, "macro-limit", |uses| {
        format!("%m {{ {}}} 01 {}", "[ ".repeat(1 << 10), "m ".repeat(uses))
    });
    let folder = Folder::with(&[("b.tal", "")]);
    check_in(&folder, "check a.tal", "a.tal", 1000, "include-limit", |count| {
        "~b.tal ".repeat(count) + "01"
    });
    folder.write("a.tal", "~b.tal ".repeat(512) + "01");
    check_in(&folder, "check a.tal", "b.tal", (16 << 20) / 512, "include-limit", |size| {
        " ".repeat(size)
    });
}

#[test]
fn size_of_a_grammar() {
    check("grammar sets a.txt", 2 << 20, "grammar-limit", |size| padded("S -> a //", size));
    check("grammar eval a.sdd", 2 << 20, "grammar-limit", |size| padded("S -> a //", size));
    check("grammar print wide.txt", 20_000, "grammar-limit", |count| {
        (0..count).fold("S ->".into(), |text, it| text + &format!(" t{it}"))
    });
}

#[test]
fn depth_and_expansion_of_a_lalrpop_file() {
    check("grammar print deep.lalrpop", 200, "grammar-too-deep", |depth| {
        format!("grammar;\npub S = {}\"a\"{};", "(".repeat(depth), ")".repeat(depth))
    });
    // Each optional part doubles the rules.
    check("grammar print options.lalrpop", 15, "grammar-too-large", |count| {
        format!("grammar;\npub S: () = {}=> ();", "\"a\"? ".repeat(count))
    });
}

#[test]
fn size_of_patterns() {
    let text = |size: usize| format!("%token t /a|(b{{1000}}){{{}}}/\nS -> t", [10, 1000][size]);
    check_in(&Folder::with(&[]), "grammar parse a.txt a", "a.txt", 0, "patterns-too-large", text);
}

#[test]
fn states_of_an_automaton() {
    check("grammar check long.txt", 49_998, "limit", |length| {
        format!("S -> {}", "a ".repeat(length))
    });
}

#[test]
fn events_of_a_script() {
    let line = "run @/examples/hello.ubl --frames 0 --events a.events";
    check(line, 1_000_000, "too-many-events", |count| {
        format!("1 controller \"{}\"", "a".repeat(count))
    });
}

#[test]
fn trees_that_are_listed() {
    for (count, is_cut) in [(100, false), (101, true)] {
        let rules: String = (0..count).map(|it| format!("S -> A{it}\nA{it} -> a\n")).collect();
        let folder = Folder::with(&[("a.txt", &rules)]);
        let json: Value =
            serde_json::from_str(&folder.ublc("grammar parse a.txt a --all --format json").stdout)
                .unwrap();
        assert_eq!(json["trees"].as_array().unwrap().len(), 100);
        assert_eq!(folder.ublc("grammar parse a.txt a --all").stdout.contains("more"), is_cut);
    }
}

#[test]
fn messages_that_are_printed() {
    let printed = |statement: &str, count| {
        let folder =
            Folder::with(&[("a.ubl", &format!("act main() {{\n{}}}", statement.repeat(count)))]);
        let text = folder.ublc("check a.ubl --message-format short").stderr;
        (text.lines().count(), text.lines().last().unwrap().to_owned())
    };
    let (unknown, broken) = ("putc(true);\n", "putc(1)\n");
    assert_eq!(printed(unknown, 100).0, 100);
    assert_eq!(printed(unknown, 101), (101, "note: only 100 of the 101 messages are shown".into()));
    assert_eq!(printed(broken, 50).0, 50);
    let (lines, last) = printed(broken, 60);
    assert!(lines == 51 && last.contains("50"), "{lines} {last}");
}
