//! Snapshot tests of every kind of message, each with the program that causes it. Each program has
//! one mistake, so it must give one message, and the suggested edits must fix it.

use std::fmt::Write;

use insta::assert_snapshot;
use ublc_source::fixes::testing::assert_all_work;
use ublc_source::render::human;

use super::*;

/// Each program, followed by its one message.
fn programs(texts: &[impl AsRef<str>]) -> String {
    let mut shown = String::new();
    for text in texts.iter().map(AsRef::as_ref) {
        let checked = AnalysedProgram::program(text);
        let [diagnostic] = &checked.diagnostics[..] else {
            panic!("{text}: {:#?}", checked.diagnostics)
        };
        let message = human(diagnostic, &checked.sources, false);
        writeln!(shown, "{text}\n\n[{}]\n{message}\n", diagnostic.code).unwrap();
        assert_all_work(text, |text| AnalysedProgram::program(text).diagnostics);
    }
    shown
}

/// Like [`programs`]. The lines before a blank line are items, and the rest are the body of `main`.
fn bodies(texts: &[&str]) -> String {
    let program = |text: &&str| {
        let (items, body) = text.split_once("\n\n").unwrap_or(("", text));
        let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
        format!("{items}\nact main() {{\n{body}}}").trim_start().to_owned()
    };
    programs(&texts.iter().map(program).collect::<Vec<_>>())
}

/// Like [`programs`], for items that are followed by an empty `main`.
fn items(texts: &[&str]) -> String {
    programs(&texts.iter().map(|text| format!("{text}\nact main() {{}}")).collect::<Vec<_>>())
}

#[test]
fn sizes_and_signs() {
    let shown = bodies(&[
        "var small: u8;\nvar total: u16;\ntotal = small + total;",
        "var small: u8;\nvar total: u16;\nif total < small * 2 {}",
        "var small: u8;\nvar total: u16;\ntotal += small;",
        "var small: u8;\nvar total: u16;\nsmall = total / 2;",
        "var a, b: u8;\nvar product: u16 = a * b;",
        "var n = 65;\nputc(n);",
        "var bytes: [4]u8;\nvar sum: u8;\nfor i in 0..4 { sum += i; }",
        "var a: u8;\nvar b: u16;\nfor i in a..b {}",
        "var n: u16;\nfor i: u8 in 0..n {}",
        "act twice(n: u16) -> u16 { return n * 2; }\n\ntwice(getc());",
        "act low(n: u16) -> u8 { return n & 0xff; }\n\n",
        "struct Point { x: u8 }\n\nvar n: u16;\nvar p: Point = { x: n };",
        "var n: u16;\nvar bytes: [2]u8 = [1, n];",
        "const BIG: u16 = 1;\n\nmatch getc() { BIG => {} }",
        "var a: i16;\nvar b: u16;\nprint(a - b);",
        "var high, low: u8;\nvar word: u16 = high << 8 | low;",
        "var a: u8;\nvar b: i8;\nprint(a < b);",
        "var x: u8 = 256;",
        "var x: u16;\nx = -1;",
        "print(70000);",
        "var x: u8;\nif x == -1 {}",
        "for i: u8 in 0..256 {}",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn types() {
    let shown = bodies(&[
        "var done: bool = 0;",
        "var p: *u8 = 0;",
        "var s: *u8 = 'a';",
        "if getc() == \"a\" {}",
        "putc(\"a\");",
        "var name: [8]u8;\nname = \"Ada\";",
        "var a: [4]u8;\nvar p: *u8 = &a;",
        "var a: [4]u8;\nvar b: [5]u8;\na = b;",
        "act bump(n: *u8) {}\n\nvar x: u8;\nbump(x);",
        "var p: *u16;\nvar x: u16 = p;",
        "act roll() -> u8 { return 4; }\n\nvar x: u8 = roll;",
        "enum Way { Up, Down }\n\nvar way: Way = 1;",
        "enum Way { Up, Down }\n\nvar n: u8 = Way.Up;",
        "struct A { x: u8 }\nstruct B { x: u8 }\n\nvar a: A;\nvar b: B = a;",
        "var x: u8;\nif x {}",
        "var x: u8;\nif x & 1 {}",
        "var x: u8;\nif !x {}",
        "var x: u8;\nif !x == 1 {}",
        "var p: *u8;\nwhile p {}",
        "while 1 {}",
        "var x: u8;\nif x == 1 || 2 {}",
        "if eof {}",
        "var p = null;",
        "var x: u8;\nvar b = x as bool;",
        "var x: u8;\nvar p = x as *u8;",
        "var p = null as u16;",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn operators() {
    let shown = bodies(&[
        "var a, b: bool;\nif a & b {}",
        "var a: bool;\nprint(a + 1);",
        "var a: bool;\nprint(~a);",
        "var a, b: bool;\nprint(a < b);",
        "var s: *u8;\nif s == \"quit\" {}",
        "println(\"a\" + \"b\");",
        "var a, b: [2]u8;\nif a == b {}",
        "var a: [4]u8;\nvar p: *u8 = a + 1;",
        "var p: *u8;\np = 1 + p;",
        "var p: *u8;\np *= 2;",
        "print(1 / 0);",
        "print(2 ** 3);",
        "var x: u16;\nprint(x << 16);",
        "var n: i8;\nprint(1 << n);",
        "print(1 << 62 << 1);",
        "var a: [4]u8;\na[4] = 0;",
        "var a: [4]u8;\na[-1] = 0;",
        "var a: [4]u8;\na[true] = 0;",
        "var x: u8;\nx[0] = 0;",
        "var x: u8;\n*x = 0;",
        "var a: [4]u8;\n*a = 0;",
        "var p = &5;",
        "var f = &main;",
        "for i in 0..4 { var p = &i; }",
        "const LIMIT = 4;\n\nLIMIT = 5;",
        "const TABLE: [2]u8 = [1, 2];\n\nTABLE[0] = 5;",
        "for i in 0..4 { i += 1; }",
        "getc() = 1;",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn names() {
    let shown = bodies(&[
        "var count: u8;\ncuont += 1;",
        "pritnln(1);",
        "total = 0;\nprint(total);",
        "printf(\"%d\", 1);",
        "var done = False;",
        "for i in 0..4 {}\nprint(i);",
        "print(late);\n{ var late = 1; }",
        "var x: u8 = x;",
        "enum Way { Up, Down }\n\nvar way = Up;",
        "var x: int;",
        "var x: float;",
        "struct Point { x: u8 }\n\nvar p: point;",
        "struct Point { x: u8, y: u8 }\n\nvar p: Point;\np.z = 1;",
        "enum Way { Up, Down }\n\nvar way = Way.down;",
        "var a: [4]u8;\nprint(a.len());",
        "var x: u8;\nprint(x.low);",
        "struct Point { x: u8 }\n\nvar all: [2]Point;\nall.x = 1;",
        "struct Point { x: u8 }\n\nvar p = Point(1);",
        "enum Way { Up, Down }\n\nvar way = Way;",
        "var x: u8;\nprint(sizeof(x));",
        "enum Way { Up, Down }\n\nvar way: Way.Up;",
        "var x: u8;\nvar x: u16;",
        "act f(n: u8) { var n: u8; }\n\n",
        "act f() {}\nact f(n: u8) {}\n\n",
        "for i in 0..4 { {@ `i POP2 @} }",
        "act f(n: u8) {@ `n @}\n\n",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn names_in_two_encodings() {
    let (whole, letters) = ("합계", "\u{1112}\u{1161}\u{11b8}\u{1100}\u{1168}");
    let shown = bodies(&[
        &format!("var {whole}: u8;\n{letters} = 1;"),
        &format!("var {letters}: u8;\nprint({whole});"),
        &format!("struct {whole} {{ x: u8 }}\n\nvar p: {letters};"),
        &format!("struct P {{ {whole}: u8 }}\n\nvar p: P;\np.{letters} = 1;"),
        "var caf\u{e9}: u8;\ncafe\u{301} = 1;",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn calls() {
    let shown = bodies(&[
        "var a: [4]u8;\nprint(a(1));",
        "var a: [4]u8;\nvar len = 4;\nprint(len(a));",
        "act add(a: u8, b: u8) {}\n\nadd(1);",
        "act add(a: u8, b: u8) {}\n\nadd(1, 2, 3);",
        "act greet() {}\n\nvar x = greet();",
        "var s: *u8;\nprint(len(s));",
        "var s = hex(1);",
        "print('a');",
        "var x: u8;\nprint(&x);",
        "var a: [4]u16;\nprint(a);",
        "println;",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn statements() {
    let shown = bodies(&[
        "println(1);\nvar x: u8;\nvar y: u8;",
        "var x: u8;\nx == 1;",
        "act greet() {}\n\ngreet;",
        "act twice(n: u8) -> u8 { n * 2; }\n\n",
        "match 1 { 1 => { break; } }",
        "continue;",
        "for b: bool in 0..2 {}",
        "var a: [4]u8;\nfor i in 0..a {}",
        "act sign(n: i8) -> i8 {\n    if n < 0 { return -1; }\n}\n\n",
        "act spin() -> u8 {\n    while 1 < 2 {}\n}\n\n",
        "act one() -> u8 { return; }\n\n",
        "act add(a: u8, b: u8) { return a + b; }\n\n",
        "return 0;",
        "return 2;",
        "match true { else => {} }",
        "enum Way { Up, Down, Left }\n\nmatch Way.Up { Way.Up => {} }",
        "match getc() {\n    'a'..='z' => {}\n    'q' => {}\n}",
        "match getc() { 9..0 => {} }",
        "var key: u8;\nmatch getc() { key => {} }",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn declarations() {
    let shown = items(&[
        "act f(row: [_]u8) {}",
        "var a: [_]u8;",
        "var a: [_]u8 = 5;",
        "var a: [0]u8;",
        "var a: [256][256]u8;",
        "var a: [100000]u8;",
        "struct Big { a: [40000]u8, b: [40000]u8 }",
        "var a = [1, 2, 3];",
        "var names = [\"a\", \"b\"];",
        "var grid = [[1, 2], [3, 4]];",
        "var p = { x: 1 };",
        "struct Point { x: u8 }\nvar p: Point = [1];",
        "var a: [2]u8 = [1, 2, 3];",
        "var s: [3]u8 = \"abc\";",
        "struct Point { x: u8 }\nvar p: Point = { x: 1, x: 2 };",
        "enum Way { Up = 1, Down = 0, Left }",
        "enum Way { Up = 255, Down }",
        "var n = 4;\nvar a: [n]u8;",
        "var first = getc();",
        "var a: [4]u8;\nvar p = &a[1] + 1;",
        "act f(n: u8) { const TWICE = n * 2; }",
        "const A = B + 1;\nconst B = A;",
        "struct Node { next: Node }",
        "future mixed_decl;",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn enums_that_would_be_zero() {
    let with_enum = |text| format!("enum Piece {{ Pawn = 1, Rook }}\n{text}\nact main() {{}}");
    let texts = [
        "var p: Piece;",
        "act f() { var a, b: Piece; }",
        "var board: [2][2]Piece;",
        "var board: [64]Piece;",
        "const ROW: [3]Piece = [Piece.Rook];",
        "struct Cell { x: u8, piece: Piece }\nvar cell: Cell;",
        "struct Cell { x: u8, piece: Piece }\nvar cell: Cell = { x: (1), };",
        "struct Pair { a: Piece, b: [1]Piece }\nvar pairs: [_]Pair = [{}];",
        "use \"board.ubl\" as b;\nvar side: b.Side;",
    ];
    assert_snapshot!(programs(&texts.map(with_enum)));
}

#[test]
fn only_an_enum_that_would_be_zero_and_has_no_such_member_is_refused() {
    let items = "struct Outer { inner: [2]Inner } struct Inner { n: u8, e: E, next: *Outer }
        enum E { A = sizeof(Outer), B } enum Late { A = 2, B = 0 } act main() {}";
    for (text, codes) in [
        ("var o: Outer;", &["zero-enum"][..]),
        ("var o: Outer = { inner: [{ e: E.A }] };", &["zero-enum"]),
        ("var o: Outer = { inner: [{ e: E.A }, { n: 1 }] };", &["zero-enum"]),
        ("act f() { var es: [2]E = []; }", &["zero-enum"]),
        ("act f() { const I: Inner = {}; }", &["zero-enum"]),
        ("var o: Outer = { inner: [{ e: E.A }, { e: E.B }] };", &[]),
        ("var late: [2]Late; var p: *E; var f: act(E) -> E; var ps: [2]*Outer;", &[]),
        ("var es: [_]E = [E.A]; act f(e: E) { var copy = es; var same: E = e; }", &[]),
        ("device D = 0x10 { e: E, _: Outer }", &[]),
        // One mistake gives one message.
        ("var i: Inner = { ee: E.A };", &["unknown-member"]),
        ("enum F { A = 256 } var f: F;", &["member-out-of-range"]),
        ("struct S { e: E, s: S } var s: S;", &["cycle"]),
    ] {
        assert_eq!(
            AnalysedProgram::program(&format!("{text} {items}")).error_codes(),
            codes,
            "{text}"
        );
    }
}

#[test]
fn slices() {
    let shown = bodies(&[
        "var a: []u8 = [1];\nprint(a);",
        "for i in range(1, 3) { print(i); }",
        "var n = 3;\nfor i in n { print(i); }",
        "var p = \"a\";\nfor c in p { putc(c); }",
        "var a: [3]u8;\nprint(a[1..5]);",
        "var a: [3]u8;\nprint(a[2..1]);",
        "var a: [3]u8;\nfor x: u16 in a { print(x); }",
        "var s: []u8;\nvar p: *u8 = s;\nprint(p);",
        "var p = \"a\";\nvar s: []u8 = p;\nprint(s);",
        "var s: []u8;\nprint(s == s);",
        "var s: []u16;\nprint(s);",
        "var s: []u8;\nprint(s.length);",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn wide_integers_and_aggregates_as_values() {
    let point = "struct Point { x: u8 }\nact origin() -> Point { return {}; }\n\n";
    let pair = "act pair() -> [2]u8 { return [1, 2]; }\n\n";
    let shown = bodies(&[
        "var x: u32;\nvar y: u16 = x;\nprint(y);",
        "var x: u32;\nprint(x << 32);",
        "var _x: u64;",
        &format!("{point}origin().x = 1;"),
        &format!("{point}print((&origin()).x);"),
        "print({ x: 1 });",
        &format!("{pair}var kept: []u8 = pair();\nprint(kept, pair()[0..1]);"),
        &format!("{pair}var kept: [1]*u8 = [pair()[0..1] as *u8];\nprint(kept[0]);"),
    ]);
    assert_snapshot!(shown);
}

#[test]
fn conditionals_and_acts_that_never_return() {
    let shown = bodies(&[
        "if eof() { 1 } else { 2 };",
        "var a: u8;\nvar b: u16;\nprint(if a == 0 { a } else { b });",
        "print(if eof() { exit(1) } else { exit(2) });",
        "act fail() -> ! { return; }\n\nfail();",
        "act fail() -> ! { print(1); }\n\nfail();",
        "act fail() -> ! { exit(1); }\n\nprint(fail());",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn devices() {
    let shown = bodies(&[
        "device D = 0x100 { a: u8 }\n\n",
        "device D = 0xfe { a: u8, b: u16 }\n\n",
        "device D = 0x10 { a: [2]u8 }\n\n",
        "device D = 0x10 { a: u8 }\n\nvar p = &D.a;",
        "device D = 0x10 { vector: act() }\n\nvar f = D.vector;",
        "device D = 0x10 { vector: act() }\n\nvar f = main;\nD.vector = f;",
        "device D = 0x10 { vector: act() }\n\nD.vector = main();",
        "device D = 0x10 { vector: act() }\n\nD.vector = main;\ngetc();",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn entry_point() {
    let shown = programs(&[
        "act start() {}",
        "act Main() {}",
        "act main(count: u8) {}",
        "act main() -> u8 { return 0; }",
        "var main: u8;",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn modules() {
    let shown = bodies(&[
        "use board;\n\nboard.clear();",
        "use \"bored.ubl\";\n\nbored.clear();",
        "use \"board\";\n\nboard.clear();",
        "use \"two-words.ubl\";\n\n",
        "use \"board.ubl\";\n\nclear();",
        "use \"board.ubl\";\n\nvar cell: Cell;",
        "use \"board.ubl\";\n\nboard.claer();",
        "use \"board.ubl\";\n\nboard._cells[0] = 1;",
        "use \"board.ubl\";\n\nprint(board.words.N);",
        "use \"board.ubl\";\nvar board: u8;\n\n",
        "var text: [_]u8 = embed \"six.txt\";\n\n",
        "var text: [4]u8 = embed \"five.txt\";\n\n",
        "var text: [_]u8 = embed \"empty.txt\";\n\n",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn standard_modules() {
    let shown = bodies(&[
        "screen.clear(0);",
        "use math;\n\nprint(math.abs(random.between(-5, 5)));",
        "var _beep: audio.Sound;",
        "use \"screen\";\n\nscreen.clear(0);",
        "use input;\nvar input: u8;\n\n",
        "use screen;\n\nscreen.rectangel(0, 0, 8, 8, 1);",
        "use screen;\n\nvar x: u16;\nscreen.pixel(x, 0, 1);",
        "use input;\nuse screen;\n\nscreen.Screen.vector = main;\ninput.read_int();",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn warnings() {
    let shown = bodies(&[
        "var spare: u8;",
        "for i in 0..4 { println(); }",
        "act f(n: u8) {}\n\nf(1);",
        "act spare() {}\n\n",
        "use \"board.ubl\";\n\n",
        "return;\nprintln();\nprintln();",
        "var n: u8 = 9;\nwhile n >= 0 { n -= 1; }",
        "var n: u8;\nif n == n {}",
        "match getc() { 1 | 2 => {} }",
        "for i in 10..0 { print(i); }",
        "println(\"%d\", 1);",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn one_run_reports_every_mistake_in_the_order_of_the_text() {
    let text =
        "act main() { var x: u8 = 256; y = x; f(true) }\nconst C = C;\nact f(n: u8) -> u8 {}";
    assert_eq!(
        AnalysedProgram::program(text).error_codes(),
        [
            "out-of-range",
            "unknown-name",
            "type-mismatch",
            "missing-semicolon",
            "cycle",
            "missing-return"
        ]
    );
}

#[test]
fn only_the_first_of_many_late_declarations_search_their_block() {
    let body: String = (0..200).map(|index| format!("println(); var v{index}: u8;")).collect();
    let errors = AnalysedProgram::program(&format!("act main() {{ {body} }}")).diagnostics;
    assert_eq!((errors.len(), errors[0].related.len(), errors[199].related.len()), (200, 1, 0));
}

#[test]
fn a_leading_underscore_silences_the_warnings_of_disuse() {
    let text = "use \"board.ubl\" as _b; act _f(_n: u8) {} act main() { var _x: u8; }";
    assert_eq!(AnalysedProgram::program(text).diagnostics, []);
}

#[test]
fn an_unknown_name_is_reported_once_in_an_act() {
    let text = "act main() { total = 0; total += 1; print(total); }";
    assert_eq!(AnalysedProgram::program(text).error_codes(), ["unknown-name"]);
}

#[test]
fn an_unknown_field_is_reported_once_in_an_act() {
    let text = "struct P { x: u8 } act main() { var p: P = { y: 1 }; p.y += p.y; }";
    assert_eq!(AnalysedProgram::program(text).error_codes(), ["unknown-member"]);
}

#[test]
fn a_field_that_holds_its_own_struct_gives_no_message_where_it_is_used() {
    let text = "struct Node { next: Node } act main() { var n: Node; n.next = null; }";
    assert_eq!(AnalysedProgram::program(text).error_codes(), ["cycle"]);
}

#[test]
fn a_broken_declaration_gives_no_message_where_it_is_used() {
    for text in [
        "var len: u8 = ; act main() { print(len); }",
        "act exit(n u16) -> u16 { return n; } act main() { print(exit(999)); }",
        "act () {} act other() {}",
        "use screen as s; act main() { s.clear(0); screen.clear(0); }",
    ] {
        assert_eq!(AnalysedProgram::program(text).errors().len(), 1, "{text}");
    }
}

#[test]
fn an_act_that_only_calls_itself_is_unused() {
    let checked = AnalysedProgram::program("act again() { again(); } act main() {}");
    assert_eq!(Vec::from_iter(checked.diagnostics.iter().map(|it| it.code)), ["unused-act"]);
}
