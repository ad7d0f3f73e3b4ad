//! `--only` and `--blank`.

use insta::assert_snapshot;

use super::*;

/// Each result that has parts, the names of some of them, and an answer that is not in the question.
const RESULTS: [(&str, &str, &str); 17] = [
    ("grammar sets G/statements.y", "nullable first follow", "NUM"),
    ("grammar table G/expression.txt", "action goto rules", "s11"),
    ("grammar automaton G/expression.txt", "items transitions", "•"),
    ("grammar check G/dangling_else.txt", "size classes conflicts summary", "ambiguous"),
    ("grammar parse G/expression.txt id", "trace leftmost rightmost tree verdict", "reduce"),
    ("grammar parse G/expression_ll.txt id --method ll1", "trace descent", "predict"),
    ("grammar eval D/calculator.sdd 123456*7", "class tree graph order trace result", "864192"),
    ("grammar eval D/binary.sdd", "class", "circular"),
    (
        "grammar diff G/expression.txt G/dangling_else.txt --trees --count 9",
        "rules conflicts language trees",
        "cells",
    ),
    ("show tokens -e a+1", "kind class", "NAME"),
    ("show trace -e a+1", "states values action", "Binary"),
    ("show tree -e a+1", "tree summary", "Product"),
    ("show ast -e a+1", "tree summary", "Binary"),
    ("show attrs -e 1234*7 --attr value", "tree order", "8638"),
    ("show symbols P/storage.ubl", "scopes constants", "u16"),
    ("show cfg P/gcd.ubl", "instructions edges", "widen"),
    ("show dis P/gcd.ubl", "bytes instruction", "DIVk"),
];

#[test]
fn each_part_is_a_different_piece_of_the_whole() {
    for (line, parts, _) in RESULTS.into_iter().filter(|it| it.1.contains(' ')) {
        // As text, the instructions of a graph include its edges.
        let format = if line.contains("cfg") { "dot" } else { "text" };
        let mut seen = vec![written(line, format)];
        for part in parts.split(' ') {
            let text = written(&format!("{line} --only {part}"), format);
            assert!(!seen.contains(&text), "{line}: {part}");
            seen.push(text);
        }
    }
}

#[test]
fn a_blank_has_no_answer_in_any_format() {
    for (line, _, answer) in RESULTS {
        assert!(written(line, "json").contains(answer), "{line}");
        for format in ["text", "json", "markdown", "latex", "csv", "dot", "svg"] {
            let ran = ublc(&format!("{line} --blank --format {format}"));
            assert!(!ran.stdout.is_empty() || ran.stderr.contains("no table"), "{line} {format}");
            let answer = if format == "latex" { &answer.replace('•', "bullet") } else { answer };
            let is_alone = |(at, _): (usize, &str)| {
                let (before, after) = (&ran.stdout[..at], &ran.stdout[at + answer.len()..]);
                !before.ends_with(char::is_alphabetic) && !after.starts_with(char::is_alphabetic)
            };
            assert!(!ran.stdout.match_indices(answer).any(is_alone), "{line} as {format}");
        }
    }
}

#[test]
fn the_room_for_an_answer_does_not_show_its_length() {
    // These two tables have the same states, and only the first has conflicts.
    let [first, second] = ["lr0", "slr"].map(|it| {
        written(&format!("grammar table G/expression.txt --blank --method {it}"), "latex")
    });
    assert_eq!(first, second);
}

#[test]
fn chosen_and_blank_parts() {
    let lines = [
        "grammar sets G/assignment.txt --only first --format json",
        "grammar table G/expression_ll.txt --method ll1 --only predict --blank --format csv",
        "grammar parse G/assignment.txt id --only trace,tree --blank",
        "grammar parse G/assignment.txt id --only leftmost --format json",
        "grammar parse G/assignment.txt id --only descent",
        "grammar eval D/ast.sdd 1 --only tree,order --blank",
        "grammar table G/expression.txt --only cells",
        "grammar table G/expression.txt --only predict",
        "grammar table G/expression.txt --only rules --blank",
        "show cfg -e 1 --only tree",
        "show tal -e 1 --blank",
    ];
    let shown = |line: &str| {
        let ran = ublc(line);
        format!("$ {line}\n{}{}(status {})\n\n", ran.stdout, ran.stderr, ran.status)
    };
    assert_snapshot!(lines.map(shown).concat());
}
