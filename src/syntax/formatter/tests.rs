use super::*;
use crate::syntax::lexer::Scanner;
use crate::syntax::token::Kind;

fn formatted(text: &str) -> String {
    let mut sources = Sources::default();
    let file = sources.add("test.ubl", text);
    format(&sources, file).unwrap_or_else(|errors| panic!("{errors:?}"))
}

#[track_caller]
fn becomes(text: &str, expected: &str) {
    assert_eq!(formatted(text), expected);
    assert_eq!(formatted(expected), expected);
}

const STYLE: &str = include_str!("style.txt");

#[test]
fn the_style_comes_back_unchanged() {
    becomes(STYLE, STYLE);
}

#[test]
fn the_style_comes_back_from_any_layout() {
    let plain = STYLE.split("// Comments.").next().unwrap().trim_end().to_owned() + "\n";
    for gap in [" ", "\n", "\t \n  "] {
        let paragraph = |text: &str| {
            let tokens = Scanner::new(text).filter(|token| token.kind != Kind::LineComment);
            tokens.map(|token| text[token.range()].to_owned()).collect::<Vec<_>>().join(gap)
        };
        becomes(&plain.split("\n\n").map(paragraph).collect::<Vec<_>>().join("\n\n\n"), &plain);
    }
}

#[test]
fn the_edges_of_a_file() {
    becomes("", "");
    becomes(" \n\n", "");
    becomes("\n\n  // only  ", "// only\n");
    becomes("/* a */ use a;\n\n\n// end", "/* a */ use a;\n\n// end\n");
    becomes("act f(){\r\n{@ a\r\n b @}\n}", "act f() {\r\n    {@ a\r\n b @}\r\n}\r\n");
}

#[test]
fn blank_lines_are_kept_only_between_things() {
    becomes(
        "act f() {\n\n a(\n\n1);\n\n\n b();\n\n}\nact g() {}",
        "act f() {\n    a(1);\n\n    b();\n}\n\nact g() {}\n",
    );
}

#[test]
fn punctuation_moves_before_a_comment_that_ends_the_line() {
    becomes("var a = 1 // one\n;", "var a = 1; // one\n");
    becomes("enum E { A // a\n, B // b\n}", "enum E {\n    A, // a\n    B, // b\n}\n");
}

#[test]
fn the_limit_counts_columns_and_not_bytes() {
    let call = |length| format!("var s = f(\"{}\");\n", "é".repeat(length));
    becomes(&call(86), &call(86));
    assert_eq!(formatted(&call(87)).lines().count(), 3);
    assert_eq!(formatted(&format!("var s = f(\"{}\");", "가".repeat(44))).lines().count(), 3);
}

#[test]
fn deep_nesting_takes_little_room() {
    let depth = 5000;
    for (open, close) in [("f(", ")"), ("(1 + ", ")"), ("a[", "]")] {
        let text = formatted(&format!("var x = {}1{};", open.repeat(depth), close.repeat(depth)));
        assert!(text.len() < 200 * depth);
    }
}
