//! Snapshot tests of every kind of syntax error, each with the program that causes it.

use std::fmt::Write;

use insta::assert_snapshot;
use ublc_source::fixes::testing::assert_all_work;
use ublc_source::render::human;
use ublc_source::{Diagnostic, MemoryLoader, Sources};

use super::parse;
use crate::driver::CompileInput;
use crate::driver::Language;
use crate::syntax::errors::MAX_ERRORS;

/// Each program, followed by its one message.
fn messages(programs: &[&str]) -> String {
    let mut shown = String::new();
    for text in programs {
        let parsed = parse(text);
        assert_eq!(parsed.diagnostics.len(), 1, "{text}: {:?}", parsed.codes());
        let diagnostic = &parsed.diagnostics[0];
        let message = human(diagnostic, &parsed.sources, false);
        writeln!(shown, "{text}\n\n[{}]\n{message}\n", diagnostic.code).unwrap();
        assert_all_work(text, check);
    }
    shown
}

/// The messages of the whole front end. The programs here are fragments, which declare few of the
/// names that they use.
fn check(text: &str) -> Vec<Diagnostic> {
    let (mut sources, loader) = (Sources::default(), MemoryLoader::default().with("board.ubl", ""));
    let file = sources.add("main.ubl", text);
    let subject = CompileInput::file(&loader, file, Language::default());
    let mut diagnostics = subject.analyse_with_untried_fixes(&mut sources, false).1;
    diagnostics.retain(|it| !matches!(it.code, "unknown-name" | "unknown-type"));
    diagnostics
}

/// Like [`messages`], for statements of `main`.
fn statements(bodies: &[&str]) -> String {
    let program = |body: &&str| format!("act main() {{\n    {}\n}}", body.replace('\n', "\n    "));
    let programs: Vec<String> = bodies.iter().map(program).collect();
    messages(&programs.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn a_python_function_gets_one_message_for_each_habit() {
    let codes = parse("def main():\n    print(1)\n").codes();
    assert_eq!(codes, ["foreign-keyword", "body-without-braces", "missing-semicolon"]);
}

#[test]
fn long_text_is_quoted_only_in_part() {
    let long = "long".repeat(100);
    for text in [
        format!(
            "act f() {{\n    match a {{ 1 => '{long} {{ f(); }}\n        else => {{}}\n    }}\n}}"
        ),
        format!("var {long};"),
        format!("act f({long}) {{}}"),
        format!("var a: u8[{long}];"),
        format!("let /* {long} */ mut a = 1;"),
    ] {
        let messages = Vec::from_iter(parse(&text).diagnostics.into_iter().map(|it| it.message));
        assert!(messages.iter().any(|message| message.contains("…`")), "{messages:?}");
        assert!(messages.iter().all(|message| message.len() < 100), "{messages:?}");
    }
}

#[test]
fn line_ends() {
    assert_snapshot!(messages(&["// Saved with CR.\ract main() {}\r"]).replace('\r', "<CR>"));
}

#[test]
fn literals() {
    let shown = statements(&[
        "x = 0b102;",
        "x = 0x;",
        "x = 1__0;",
        "x = 0XFF;",
        "x = 10u8;",
        "var 2nd = 1;",
        "x = 99999999999999999999;",
        "x = 3.14;",
        "x = '';",
        "print('hello');",
        "x = 'é';",
        r#"print("C:\games");"#,
        r#"print("\x4");"#,
        "if x { print(\"open); }",
        "x = 'a;",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn characters() {
    let shown = statements(&[
        "print(“hello”);",
        "print(\"hello”);",
        "x =\u{a0}1\u{a0}+ 2;",
        "x = \u{200b}1;",
        "f()；",
        "if x ＝＝ 1 {}",
        "x = a – b;",
        "x = $12;",
        "x = y?;",
        "x = #ff;",
        "# it's a comment",
        "/* open",
        "{@ #01 POP }",
        "{@ #01 POP }\n{@ #02 POP @}",
        "{@ `1 @}",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn one_token() {
    let shown = statements(&[
        "x = 1 // one\ny = 2;",
        "x = y\n*p = 2;",
        "f();;",
        "f(a b);",
        "var x u8;",
        "x: u8 = 1;",
        "x = 1 +;",
        "var x: = 1;",
        "x = 1:",
        "x = , 1;",
        "x = a b c d;",
        "whlie x < 3 {}",
        "retrun x;",
        "var in = 1;\nin += 1;\nprint(in);",
        "var _ = 1;",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn brackets() {
    let shown = messages(&[
        "var x = (1 + 2;",
        "var x = f(a[1);",
        "var x: [2]u8 = [1, 2);",
        "var x = 1 + 2);",
        "act f() {\n    if a {\n        g();\n    h();\n}\n\nact main() {}",
        "act f() {\n    g();\n\nact main() {}",
        "act f() {\nif a {\ng();\n}",
        "act f() {\n    if a\n        g();\n    }\n}",
        "act f() {\n    g();\n    }\n    h();\n}",
        "act f() {}\n}",
        "struct P {\n    x: u8,\n\nact main() {}",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn items() {
    let shown = messages(&[
        "fn main() {}",
        "def main() {}",
        "act main():\n    f();",
        "void main(void) {}",
        "int add(int a, unsigned char *b) { return a; }",
        "int add(int a);",
        "act f(u8 a, Point *p) {}",
        "act f(): u8 { return 1; }",
        "act f(x: u8) -> u8 { x + 1 }",
        "main() {}",
        "act add(a, b) {}",
        "act f();\nact f() {}",
        "pub act f() {}",
        "import screen;",
        "#include <stdio.h>",
        "#include \"board.ubl\"",
        "#define SIZE 10",
        "struct P { u8 x; u8 y; }",
        "struct P { x: u8; y: u8; }",
        "struct P { x: u8 };",
        "struct P {}",
        "typedef struct { int x; } P;",
        "act f() { act g() {} }",
        "act f() { fn g() {} }",
        "use screen;\nfuture mixed_decls;",
        "println(1);",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn declarations() {
    let shown = statements(&[
        "let x = 1;",
        "let mut x: u8 = 1;",
        "int x;",
        "u8 x = 1;",
        "unsigned char *rows[4];",
        "int a, b;",
        "const int N = 4;",
        "x := 1;",
        "var x;",
        "const N: u8;",
        "var a[3]: u8;",
        "var p: Point = { 1, 2 };",
        "var a = 1, b = 2;",
        "var a: u8[4];",
        "var p: u8*;",
        "var a: [u8; 4];",
        "var a: [4]u8 = [1; 4];",
        "var p: &mut u8;",
        "var a: [4]u8 = [0; 4];",
        "var a: [2]u8 = {1, 2};",
        "var p = Point { x: 1 };",
        "var same = a == [1, 2];",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn control_flow() {
    let shown = statements(&[
        "if x = 1 {}",
        "if (x) f();",
        "while x\n    f();\ng();",
        "if a {} elif b {}",
        "f(); else {}",
        "loop {}",
        "for (;;) {}",
        "for (int i = 0; i < n; i++) {}",
        "for (i = n; i > 0; i--) {}",
        "for (i in 0..n) {}",
        "switch (x) { case 1: f(); break; default: g(); }",
        "match x { _ => {} }",
        "match x { else => {} 1 => {} 2 => {} }",
        "match x { 1, 2 => {}, 3 => {}, }",
        "assert(x > 0, \"empty\");",
        "match x { 1 => f(), }",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn expressions() {
    let shown = statements(&[
        "i++;",
        "--i;",
        "a[i++] = 0;",
        "a = b = 0;",
        "x = a ? b : c;",
        "x = if a { b };",
        "x = if a { b; } else { c; };",
        "x = a[1:2];",
        "x = a[1..];",
        "x = a[..2];",
        "p->x = 1;",
        "x = Dir::Up;",
        "if a or b {}",
        "if not a {}",
        "if not a == b[0] {}",
        "if a !== b {}",
        "if 0 < x < 9 {}",
        "x = (u8) a[1] + 2;",
        "x = u16(y);",
        "println!(\"{}\", x);",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn limits() {
    let mut shown = String::new();
    let too_many = "var a = ;\n".repeat(MAX_ERRORS + 1);
    let too_deep = format!("const c =\n{}", "(\n".repeat(20_001));
    for text in [too_many, too_deep] {
        let parsed = parse(&text);
        let last = parsed.diagnostics.last().unwrap();
        writeln!(shown, "[{}]\n{}\n", last.code, human(last, &parsed.sources, false)).unwrap();
    }
    assert_snapshot!(shown);
}
