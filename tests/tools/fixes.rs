//! The fixes that `ublc check` offers, applied as a tool would apply them from its JSON.

use serde_json::Value;

use super::*;

const BOARD: &str = "enum Side { Left = 1, Right } struct Cell { x: u8 } act turn(_s: Side) {}";

/// The messages about a file, each as its JSON. UBL is given a `main` if it has none.
fn messages(name: &str, text: &str) -> Vec<Value> {
    let needs_main = name.ends_with(".ubl") && !text.contains("main");
    let text = format!("{text}\n{}", if needs_main { "act main() {}" } else { "" });
    let folder = Folder::with(&[(name, &text), ("board.ubl", BOARD)]);
    let ran = folder.ublc(&format!("check {name} --message-format json"));
    (ran.stdout + &ran.stderr).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn applied(text: &str, fix: &Value) -> String {
    let offset = |line: &Value, column: &Value| {
        let [line, column] = [line, column].map(|it| it.as_u64().unwrap() as usize - 1);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + text[start..].chars().take(column).map(char::len_utf8).sum::<usize>()
    };
    let mut result = text.to_owned();
    for edit in fix["edits"].as_array().unwrap().iter().rev() {
        let [start, end] = [("line", "column"), ("end_line", "end_column")]
            .map(|(line, column)| offset(&edit[line], &edit[column]));
        result.replace_range(start..end, edit["text"].as_str().unwrap());
    }
    result
}

/// Each line of `cases` is a wrong program, `=>`, and what the first fix makes of it.
#[track_caller]
fn check_fixes(name: &str, cases: &str) {
    for case in cases.lines() {
        let (wrong, right) = case.trim().split_once("  =>  ").unwrap();
        let found = messages(name, wrong);
        let error = found.iter().find(|it| it["severity"] == "error").unwrap_or(&found[0]);
        assert!(error["fixes"][0].is_object(), "{wrong}: {error}");
        assert_eq!(applied(wrong, &error["fixes"][0]), right);
        assert!(messages(name, right).iter().all(|it| it["severity"] == "warning"), "{right}");
    }
}

#[test]
fn an_array_parameter_becomes_a_slice() {
    check_fixes(
        "main.ubl",
        "act f(s: u8[]) {}  =>  act f(s: []u8) {}
        act f(s: u8[2][3]) {}  =>  act f(s: [][3]u8) {}
        act f(s: [u8; 4]) {}  =>  act f(s: []u8) {}
        void f(int a[], char *b[4]) {}  =>  act f(a: []i16, b: []*u8) {}
        var _s: []u8 = [1]; act main() {}  =>  var _s: [_]u8 = [1]; act main() {}",
    );
}

#[test]
fn a_mistake_that_is_reported_once_is_fixed_everywhere() {
    check_fixes(
        "main.ubl",
        "act f(count: u8) { cuont += cuont; }  =>  act f(count: u8) { count += count; }
        act f(a: int, b: int) {}  =>  act f(a: i16, b: i16) {}
        enum E { A } act f(e: E) { e = A; e = A; }  =>  enum E { A } act f(e: E) { e = E.A; e = E.A; }
        act f(in: u8) { print(in); }  =>  act f(in_: u8) { print(in_); }
        var a = 1； var b = \"；\"；  =>  var a = 1; var b = \"；\";
        var s = \"C:\\games\\data\";  =>  var s = \"C:\\\\games\\\\data\";
        var a: [1][1]u8 = {{1}};  =>  var a: [1][1]u8 = [[1]];
        act f() { f(); } act main() {}  =>  act _f() { _f(); } act main() {}
        {@ @shout shuot ;shuot @}  =>  {@ @shout shout ;shout @}",
    );
    check_fixes("main.tal", "@print ;pritn pritn  =>  @print ;print print");
}

#[test]
fn an_edit_fits_the_text_around_it() {
    check_fixes(
        "main.ubl",
        "#define N 10 // ten  =>  const N = 10; // ten
        #define N 10;  =>  const N = 10;
        #include \"board.ubl\" // cells  =>  use \"board.ubl\"; // cells
        int main() { return 0; }  =>  act main() { return; }
        act main() { var n: u16; return n; }  =>  act main() { var n: u16; exit(n as u8); }
        act f(p: *u8) { print(~p); }  =>  act f(p: *u8) { print(~(p as u16)); }
        act f(p: *[2]u8) { putc(**p); }  =>  act f(p: *[2]u8) { putc((*p)[0]); }
        use \"board.ubl\" as b; act f() { b.turn(1); }  =>  use \"board.ubl\" as b; act f() { b.turn(b.Side.Left); }
        use \"board.ubl\" as b; act f(n: u8) { b.turn(n); }  =>  use \"board.ubl\" as b; act f(n: u8) { b.turn(n as b.Side); }",
    );
}

#[test]
fn a_fix_that_is_not_enough_is_only_advice_and_a_wrong_one_is_withdrawn() {
    for (name, text, expected) in [
        ("a.ubl", "act f() { var x; putc(x); }", "give it a type: 0"),
        ("a.ubl", "act f(count: u16) { putc(cuont); }", "did you mean `count`?: 0"),
        ("a.ubl", "act f() { var n: u16 = getc; }", ""),
        ("a.ubl", "var a = #ffffff;", ""),
        ("a.tal", "@print $200 ,pritn", "did you mean `print`?: 0"),
        (
            "a.ubl",
            "use \"board.ubl\"; var s: board.Side;",
            "give it an initialiser: 1; you can give `Side` a member 0: 1",
        ),
        (
            "a.ubl",
            "use \"board.ubl\"; var s: board.Side; act f() { match s { board.Side.Left, board.Side.Right => {} } }",
            "give it an initialiser: 1; you can give `Side` a member 0: 0",
        ),
    ] {
        let summary = |fix: &Value| {
            format!(
                "{}: {}",
                fix["message"].as_str().unwrap(),
                fix["edits"].as_array().unwrap().len()
            )
        };
        let fixes = Vec::from_iter(
            messages(name, text)[0]["fixes"].as_array().unwrap().iter().map(summary),
        );
        assert_eq!(fixes.join("; "), expected, "{text}");
    }
}

#[test]
fn a_fix_for_many_lines_is_shown_for_the_first_few() {
    let text: String = (0..50).map(|n| format!("const\u{a0}A{n} = 1;\n")).collect();
    let shown = Folder::with(&[("a.ubl", &text)]).ublc("check a.ubl").stderr;
    assert!(shown.contains("and in 46 more places") && !shown.contains("A9"), "{shown}");
}

#[test]
fn the_repl_keeps_an_enum_that_has_no_zero_and_never_makes_one() {
    let entries = "enum Piece { Pawn = 1, Rook }\nvar bad: Piece;\nvar row: [2]Piece = [Piece.Rook, Piece.Pawn];\n\
        row\nenum Side { Left }\nvar side: Side;\nenum Side { Left = 1 }\nside\nenum Piece { Pawn = 7, Rook }\nrow\n";
    let ran = finish(&mut Folder::with(&[]).command("repl"), entries.as_bytes());
    assert_eq!(
        ran.stdout,
        "[Piece.Rook, Piece.Pawn]: [2]Piece\nSide.Left: Side\n[Piece.Pawn, Piece.Pawn]: [2]Piece\n",
        "{}",
        ran.stderr
    );
    for name in ["bad", "side"] {
        assert!(ran.stderr.contains(&format!("`{name}` would start as zero")), "{}", ran.stderr);
    }
}
