use super::*;

fn eval(flags: &str, expression: &str) -> Ran {
    finish(Folder::with(&[]).command(&format!("eval {flags}")).arg(expression), b"x")
}

pub fn converse(flags: &str, input: &str) -> Ran {
    let folder = Folder::with(&[
        ("lib.ubl", "var count: u8; struct P { x: u8 } var p: P;"),
        ("a.txt", "abc"),
    ]);
    let ran = finish(
        &mut folder.command(&format!("repl --message-format short {flags}")),
        input.as_bytes(),
    );
    let has_failed = ["error", "as they were"].iter().any(|it| ran.stderr.contains(it));
    assert_eq!(ran.status, i32::from(has_failed), "{ran:?}");
    ran
}

/// A line that starts with `=` is what is printed, and one with `!` is part of a message.
#[track_caller]
pub fn check(transcript: &str) {
    let lines = || transcript.lines().map(str::trim_start);
    let marked = |mark: &'static str| lines().filter_map(move |line| line.strip_prefix(mark));
    let input: String = lines()
        .filter(|it| !it.starts_with("= ") && !it.starts_with("! "))
        .map(|it| format!("{it}\n"))
        .collect();
    for level in LEVELS {
        let ran = converse(&format!("{level} --max-steps 1000000"), &input);
        assert_eq!(
            ran.stdout.lines().collect::<Vec<_>>(),
            marked("= ").collect::<Vec<_>>(),
            "{level}\n{}",
            ran.stderr
        );
        assert_eq!(ran.stderr.lines().count(), marked("! ").count(), "{}", ran.stderr);
        assert!(
            ran.stderr.lines().zip(marked("! ")).all(|(line, part)| line.contains(part)),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn eval_prints_a_value_and_its_type() {
    for (expression, expected) in [
        ("300 as u8", "44: u8\n"),
        ("-7 / 2", "-3: i16\n"),
        ("'a'", "97: u8\n"),
        ("1 < 2 && !eof()", "true: bool\n"),
        ("getc() + 200", "64: u8\n"),
        ("\"a\\né\"", "\"a\\né\": *u8\n"),
        ("0xf000 as *u16 + 1", "0xf002: *u16\n"),
        ("0x100 as *u16", "0x0100: *u16\n"),
        ("math.sqrt(1000)", "31: u16\n"),
        ("datetime.Weekday.Monday", "Weekday.Monday: datetime.Weekday\n"),
        ("println(1, \" \", 2)", "1 2\n"),
    ] {
        LEVELS.iter().for_each(|level| assert_eq!(eval(level, expression).output(), expected));
    }
}

#[test]
fn eval_has_the_statuses_of_a_run() {
    for (flags, expression, status, message) in [
        ("", "1 +", 1, "<expression>:1:4"),
        ("", "1; 2", 1, "<expression>:1:2"),
        ("", "x", 1, "unknown name"),
        ("", "exit(3)", 3, ""),
        ("--max-steps 5", "math.sqrt(getc() as u16)", 124, "--max-steps"),
    ] {
        let ran = eval(flags, expression);
        assert!(
            ran.status == status && ran.stdout.is_empty() && ran.stderr.contains(message),
            "{ran:?}"
        );
    }
}

#[test]
fn variables_acts_and_types_last() {
    check(
        "var x: u8 = 200
        x + 100
        = 44: u8
        act gcd(a: u16, b: u16) -> u16
        {
            if b == 0 { return a; }

            return gcd(b, a % b); // again
        }
        var g = gcd(1071,
            462); g += 1; g
        = 22: u16
        enum Way { Up, Down } struct Move { way: Way, by: [2]i8 }
        var move: Move = { way: Way.Down, by: [-1] }
        for i in 0..3 { print(i); move.by[1] += 1; }
        = 012
        move
        = { way: Way.Down, by: [-1, 3] }: Move
        act even(n: u8) -> bool { return n == 0 || odd(n - 1); } act odd(n: u8) -> bool { return n != 0 && even(n - 1); }
        even(x / 10)
        = true: bool",
    );
}

#[test]
fn addresses_follow_what_they_point_to() {
    check(
        "struct Node { value: i16, next: *Node }
        var a: Node = { value: 1 }; var b: Node = { next: &a }
        var text = \"héllo\" + 1
        var absolute = math.abs
        var table: [3]u8; var end = &table[2] + 1; var after: [9]u8
        var padding: [500]u16 = [1]
        b.next.value -= 5
        a
        = { value: -4, next: null }: Node
        b
        = { value: 0, next: &a }: Node
        text
        = \"éllo\": *u8
        absolute(a.value)
        = 4: i16
        end - table as *u8
        = 3: u16
        var a = true
        b.next.value
        = -4: i16",
    );
}

#[test]
fn a_name_can_be_declared_again() {
    check(
        "var x = 2
        act f() -> u16 { return x; }
        act g() -> u16 { return f() + 1; }
        var held = f
        var x = x * 10
        act f() -> u16 { return x * 2; }
        g() + held()
        = 81: u16
        var x = true
        ! <repl>:1:27: error
        x
        = 20: u16
        struct S { a: u8 }
        var s: S = { a: 1 }
        struct S { b: u16, a: u8 }
        s
        ! the type of `s` has changed
        = { b: 0, a: 0 }: S
        :reset
        x
        ! unknown name `x`",
    );
}

#[test]
fn an_entry_that_fails_changes_nothing() {
    check(
        "var x = 1
        var y = nope; x = 9
        ! <repl>:1:9: error: unknown name `nope`
        x = = 2
        ! <repl>:1:5: error
        }
        ! error
        while true { x += 1; }
        ! `--max-steps` stopped
        { x = 2; assert x == 3; }
        ! <repl>:1: assertion failed
        ! exited with status 1
        act f(n: u16) -> u16 { x += 1; return f(n + 1) + f(n); }
        f(0)
        ! overflowed in `f`
        var huge: [40000]u8; var more: [40000]u8
        ! does not fit
        x
        = 1: u16
        y
        ! unknown name `y`
        exit(0)
        x",
    );
}

#[test]
fn an_entry_of_several_parts_is_undone_as_a_whole() {
    check(
        "var x = 1
        x = 9; var y = 2; assert false
        ! assertion failed
        ! the variables are as they were
        x = 9; nope()
        ! unknown name `nope`
        if x == 1 { x = 2; }
        else { x = 3; }
        ! an `else` goes on the line of the `}`
        x
        = 2: u16
        y
        ! unknown name `y`",
    );
}

#[test]
fn raw_blocks_last_too() {
    check(
        "{@ %two { #02 } @double DUP ADD JMP2r @}
        act four() -> u8 {@ two double @}
        four()
        = 4: u8
        four() + 1
        = 5: u8",
    );
}

#[test]
fn a_type_too_deep_to_show_is_refused() {
    let ran = converse("--message-format json", &format!("var a: {}u8\n", "[1]".repeat(101)));
    let message: serde_json::Value = serde_json::from_str(&ran.stderr).unwrap();
    let shown = format!("[{}] {}", message["code"].as_str().unwrap(), message["message"]);
    insta::assert_snapshot!(shown);
}

#[test]
fn modules_and_devices_keep_their_state() {
    check(
        "use \"lib.ubl\"
        lib.count += 2
        var copy = lib.p
        lib.count + copy.x
        = 2: u8
        random.seed(1)
        var first = random.next()
        first != random.next()
        = true: bool
        var text: [_]u8 = embed \"a.txt\"
        file.open(\"a.txt\") && file.read_more(text, 1) == 1
        = true: bool
        file.read_more(text, 9); text
        = 2: u16
        = [98, 99, 99]: [3]u8
        input.read_int() * 2
        21
        = 42: i16",
    );
}

#[test]
fn wide_integers_slices_and_conditionals_are_shown() {
    let input = "var n: u32 = 70000;\nn * 3\nvar a: [4]u8 = [1, 2, 3, 4];\na[1..3]\n\
        if n > 1 { a[0] } else { 9 }\nif n > 1 { n = 0; } else {}\nn\n";
    assert!(Folder::with(&[]).ublc("eval 100000").stderr.contains("100000 as u32"));
    assert_eq!(converse("", input).output(), "210000: u32\n[2, 3]: []u8\n1: u8\n0: u32\n");
}

#[test]
fn a_pipe_may_be_a_file_as_it_was_saved() {
    assert_eq!(converse("", "\u{feff}var x = 1 +\r\n 2\r\n\r\n// note\r\nx").output(), "3: u16\n");
    assert!(converse("", "act f() {\n").stderr.contains("error"));
}

#[test]
fn a_pipe_ends_with_status_1_if_an_entry_failed() {
    for (input, status) in [
        (&b"1\nexit(0)\nnope\n"[..], 0),
        (b"1\n:quit\nnope\n", 0),
        (b"// nothing\n\n", 0),
        (b"nope\n1\n", 1),
        (b"nope\nexit(0)\n", 1),
        (b"nope\n:reset\n:quit\n", 1),
        (b"assert false\n1\n", 1),
        (b"exit(3)\n", 1),
        (b"while true {}\n1\n", 1),
        (b"var f: act()\nf()\n", 1),
        (b"1 +\n", 1),
        (b"act f() {\n", 1),
        (b"/* open\n", 1),
        (b"\xff\n1\n", 1),
        (b":nope\n", 1),
        (b":type nope\n", 1),
        (b":attrs nope\n", 1),
        (b":tal nope\n", 1),
        (b":ast 1 +\n", 1),
    ] {
        let ran = finish(&mut Folder::with(&[]).command("repl --max-steps 1000"), input);
        let found = (ran.status, !ran.stderr.is_empty());
        assert_eq!(found, (status, status == 1), "{}", input.escape_ascii());
    }
}

#[test]
fn commands_show_the_stages() {
    let start = "var x: u8\nact twice(n: u8) -> u8 { return n + n; }\n";
    let shown = |command: &str| converse("-O0", &format!("{start}{command}\n")).output();
    assert_eq!(
        [shown(":type &x"), shown(":t twice"), shown(":type print(x)")],
        ["*u8\n", "act(u8) -> u8\n", "no value\n"]
    );
    assert!(
        shown(":ast x + 1").contains("Binary +")
            && shown(":attrs x + 1").contains("expected_type = u8")
    );
    assert!(shown(":tal 1 + 2").contains("ADD2") && shown(":tal x - 1").contains("SUB"));
    assert!(
        shown(":tal twice").starts_with("@act-twice") && shown(":help").contains(":attrs EXPR")
    );
    assert_eq!(shown(":list\n:quit\n1"), "var x: u8;\nact twice(n: u8) -> u8 { return n + n; }\n");
    check(
        ":tpye 1\n! did you mean `:type`?\n:type\n! takes an expression\n:type 1 +\n! <repl>:1:4",
    );
}

#[test]
fn a_dialect_is_spoken() {
    let grammar = fs::read_to_string("grammar/ubl.lalrpop")
        .unwrap()
        .replace("\"while\"", "\"whilst\"")
        .replace("\"&&\"", "\"and\"");
    let folder = Folder::with(&[("g.lalrpop", &grammar)]);
    let input =
        b"var x = 0\nwhilst x < 3 and true { x += 1; }\nact f() -> u16 { return x; }\nf()\n";
    assert_eq!(finish(&mut folder.command("repl --grammar g.lalrpop"), input).output(), "3: u16\n");
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_an_endless_loop_and_the_session_goes_on() {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::process::{Command, Stdio};

    let folder = Folder::with(&[]);
    let mut command = folder.command("repl");
    let mut repl =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let input = b"var x = 7\n{ println(\"looping\"); while true { x += 1; } }\nx\n";
    repl.stdin.take().unwrap().write_all(input).unwrap();
    let (mut output, mut text) = (BufReader::new(repl.stdout.take().unwrap()), String::new());
    output.read_line(&mut text).unwrap();
    assert!(
        Command::new("sh")
            .arg("-c")
            .arg(format!("kill -INT {}", repl.id()))
            .status()
            .unwrap()
            .success()
    );
    output.read_to_string(&mut text).unwrap();
    assert_eq!((&*text, repl.wait().unwrap().code()), ("looping\n7: u16\n", Some(1)));
}
