//! Tests of the formatter. Formatting must keep the tree and the comments, and formatting twice
//! must change nothing more.

use super::*;
use crate::syntax::lexer::Scanner;
use crate::syntax::token::Kind;

fn formatted(text: &str) -> String {
    let mut sources = Sources::default();
    let file = sources.add("test.ubl", text);
    format(&sources, file, None).unwrap_or_else(|errors| panic!("{errors:?}"))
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
    becomes("/// Its text.\nact f(){}", "/// Its text.\nact f() {}\n");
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
fn an_operator_moves_after_a_comment_that_ends_the_line() {
    becomes("var a = b && // one\n c;", "var a = b // one\n    && c;\n");
}

#[test]
fn the_rows_of_a_table_are_kept_if_they_are_even() {
    becomes("var k = [-1,0,\n8,T.A];", "var k = [\n    -1, 0,\n    8, T.A,\n];\n");
    becomes("var k = [[1,2],\n[3,4]];", "var k = [\n    [1, 2],\n    [3, 4],\n];\n");
    becomes("var k = [1,2,\n3];", "var k = [1, 2, 3];\n");
    becomes("var k = [1,\n2];", "var k = [1, 2];\n");
    let row = "1, ".repeat(40);
    assert!(formatted(&format!("var k = [{row}\n{row}];")).lines().all(|it| it.len() <= WIDTH));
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

/// Each node with its count of children, in preorder, and the text of the tokens and of the comments.
fn contents(text: &str) -> Option<[Vec<String>; 3]> {
    let (mut sources, mut ast, mut diagnostics) = (Sources::default(), Ast::default(), Vec::new());
    let file = sources.add("test.ubl", text);
    let (mut waiting, mut nodes) =
        (vec![parse(&mut ast, &sources, file, None, &mut diagnostics)], Vec::new());
    while let Some(node) = waiting.pop() {
        let before = waiting.len();
        ast.for_each_child(node, |child| waiting.push(child));
        nodes.push(format!("{} {}", ast.label(node), waiting.len() - before));
    }
    let text = &*sources.file(file).text;
    let (comments, tokens): (Vec<_>, Vec<_>) = Scanner::new(text)
        .filter(|token| token.kind != Kind::Comma)
        .partition(|token| token.kind.is_comment());
    let [tokens, comments] = [tokens, comments].map(|all| {
        all.iter().map(|it| text[it.range()].trim_end().replace("\r\n", "\n")).collect()
    });
    diagnostics.is_empty().then_some([nodes, tokens, comments])
}

#[track_caller]
fn assert_sound(text: &str) {
    let once = formatted(text);
    assert!(contents(&once) == contents(text), "{text}\nbecame\n{once}");
    let twice = formatted(&once);
    let difference = once.lines().zip(twice.lines()).position(|(a, b)| a != b);
    let around = |text: &str| {
        text.lines()
            .skip(difference.unwrap_or(0).saturating_sub(3))
            .take(8)
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert!(once == twice, "a second pass turns\n{}\ninto\n{}", around(&once), around(&twice));
    assert!(once.lines().all(|line| line == line.trim_end()) || text.contains("{@"), "{once}");
}

const COMMENTS: [&str; 9] = [
    " /* a */ ",
    " // b\n",
    "\n// c\n",
    "\n\n/// d\n\n",
    "\n/* e */ ",
    " /* f */\n",
    " /* g\n  h */ ",
    " /* i */ /* a comment that is long enough to push the rest of its line past the limit of the width */ // j\n// k\n/* l */ ",
    "\n\n",
];

#[test]
fn any_comment_may_stand_between_any_two_tokens() {
    for part in STYLE.split_inclusive("\n\n").filter(|part| contents(part).is_some()).chain([STYLE])
    {
        // The whole file is long, so each of its gaps gets only one of the comments.
        let stride = if part.len() == STYLE.len() { COMMENTS.len() } else { 1 };
        for (index, token) in Scanner::new(part).enumerate() {
            let (before, after) = part.split_at(token.range().start);
            for comment in COMMENTS.iter().skip(index % stride).step_by(stride) {
                assert_sound(&format!("{before}{comment}{after}"));
            }
        }
    }
}

#[test]
fn every_file_of_the_project_keeps_its_tree_and_its_comments() {
    let folders =
        ["std", "examples", "tests", "benches", "docs"].into_iter().flat_map(walkdir::WalkDir::new);
    let paths = folders
        .map(|entry| entry.unwrap().into_path())
        .filter(|it| it.extension() == Some("ubl".as_ref()));
    let texts = paths.filter_map(|path| std::fs::read_to_string(path).ok());
    let valid: Vec<String> =
        texts.filter(|text| contents(text).is_some()).chain([STYLE.into()]).collect();
    assert!(valid.len() > 150, "{}", valid.len());
    let rounds = std::env::var("UBLC_COMMENTS").map_or(1, |it| it.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(8);
    for text in &valid {
        assert_sound(text);
        for _ in 0..rounds {
            let (mut commented, mut end, rarity) = (String::new(), 0, random.u8(2..20));
            for token in Scanner::new(text).skip(1) {
                commented += &text[end..token.range().start];
                end = token.range().start;
                commented
                    .extend((random.u8(..rarity) == 0).then(|| random.choice(COMMENTS).unwrap()));
            }
            assert_sound(&(commented + &text[end..]));
        }
    }
}
