//! Grammars and definitions as courses print them. `tests/notation/README.md` describes the cases.

use std::collections::BTreeSet;

use super::*;

fn on(command: &str, file: &str, more: &[&str]) -> Ran {
    grammar_with(&format!("{command} tests/notation/{file}"), more, "")
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().map_or(Vec::new(), |all| all.iter().map(|it| it.as_str().unwrap()).collect())
}

fn check_tables(file: &str, plain: &str) {
    let [ours, theirs] = [file, plain].map(|it| on("check --format json", it, &[]).json());
    assert_eq!(ours["states"], theirs["states"], "{file}");
    for (method, class) in theirs["classes"].as_object().unwrap() {
        for key in ["holds", "cells"] {
            assert_eq!(ours["classes"][method][key], class[key], "{file}: {method}");
        }
    }
    let [ours, theirs] = [file, plain].map(|it| on("sets --format json", it, &[]).json());
    for kind in ["first", "follow"] {
        for (name, set) in theirs[kind].as_object().unwrap() {
            let [ours, theirs] =
                [&ours[kind][name], set].map(|it| BTreeSet::from_iter(strings(it)));
            assert_eq!(ours, theirs, "{file}: {kind} of {name}");
        }
    }
}

fn check_definition(file: &str, case: &Value) {
    let input = case["input"].as_str().unwrap();
    let ran = on("eval --format json", file, &[input]);
    assert_eq!(ran.status, 0, "{file}: {}", ran.stderr);
    let mut result = ran.json();
    result["printed"] = without_spaces(result["printed"].as_str().unwrap()).into();
    for (key, expected) in case["expect"].as_object().into_iter().flatten() {
        assert_eq!(&result[key], expected, "{file}: {key}");
    }
    let text = without_spaces(&on("eval --only result", file, &[input]).stdout);
    let find = |rest: &str, part: &&str| rest.split_once(part).map(|it| it.1.to_owned());
    let rest = strings(&case["contains"]).iter().try_fold(text.clone(), |rest, it| find(&rest, it));
    assert!(rest.is_some(), "{file}: {text}");
    if let Some(input) = case["fails_on"].as_str() {
        let result = on("eval --format json", file, &[input]).json();
        assert_eq!(strings(&result["failed_checks"]).len(), 1, "{file}");
    }
}

/// An object may have more fields than are expected.
fn assert_has(actual: &Value, expected: &Value) {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            expected.iter().for_each(|(name, value)| assert_has(&actual[name], value));
        }
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            actual.iter().zip(expected).for_each(|(actual, value)| assert_has(actual, value));
        }
        _ => assert_eq!(actual, expected),
    }
}

#[test]
fn every_case_gets_the_answer_of_its_course() {
    let cases = include_str!("../notation/cases.jsonl").lines();
    for case in cases.map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let file = case["file"].as_str().unwrap();
        let messages = on("sets --message-format short", file, &[]).stderr;
        if let Some(plain) = case["same_as"].as_str() {
            // The plain notation has the long arrow too.
            assert_eq!(messages.contains(": note: "), file != "arrow-long.txt", "{file}");
            assert!(!messages.contains("warning"), "{messages}");
            assert_eq!(on("sets", plain, &[]).stderr, "", "{plain}");
            if case["compare"] == "table" {
                check_tables(file, plain);
            }
            for (key, status) in [("accepts", 0), ("rejects", 1)] {
                for sentence in strings(&case[key]) {
                    let ran = on("parse --tokens", file, &[sentence]);
                    assert_eq!(ran.status, status, "{file}: {sentence}\n{}", ran.stderr);
                }
            }
        } else if case["must_say"] == true {
            assert!(messages.contains("warning") && messages.contains("and not as"), "{file}");
            let [usual, plain] = [&[][..], &["--notation=plain"]].map(|it| on("sets", file, it));
            assert_eq!((usual.stdout, plain.stderr), (plain.stdout, "".into()), "{file}");
        } else if case["unchanged"] == true {
            let path = format!("tests/notation/{}", file.replace(".txt", ".result.json"));
            let expected: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
            assert_eq!(on("sets --format json", file, &[]).json(), expected["sets"], "{file}");
            assert_has(&on("check --format json", file, &[]).json(), &expected["check"]);
            assert_eq!(messages, "", "{file}");
        } else {
            check_definition(file, &case);
        }
    }
}

#[test]
fn digits_points_and_columns_of_actions_mean_what_the_course_means() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("course.sdd");
    let eval = |definition: &str, input: &str| {
        std::fs::write(&file, definition).unwrap();
        grammar_with("eval --format json", &[file.to_str().unwrap(), input], "")
    };
    for (definition, input, printed) in [
        ("T → num { print('int') } | num . num { print('real') }", "2.5", "real"),
        ("T → num { print(num.lval ↑ 2) }", "1.5", "2.25"),
        ("S → A1 { print('s') }\nA → 0A { print('a') } | 0 { print('b') }", "001", "bas"),
        ("S → S0 { print(0) } | S1 { print(1) } | a { print('a') }", "a01", "a01"),
        ("E → E1+T { print('+') } | T\nT → a { print('a') }", "a+a", "aa+"),
        ("S → aS   print \"x\"\nS → b   print \"y\"", "ab", "yx"),
        ("S → print \"x\" | T\nT → a { print(1) }", "print x", ""),
    ] {
        let result = eval(definition, input).json();
        assert_eq!(without_spaces(result["printed"].as_str().unwrap()), printed, "{definition}");
    }
    // The code for the parser's stack must not become terminals.
    let ran = eval("E → E + n   val[ntop] := val[top-2] + val[top]\nE → n", "n");
    assert!(ran.status == 1 && ran.stderr.contains("found `[`"), "{}", ran.stderr);
}

#[test]
fn each_reading_is_said_and_can_be_chosen() {
    let shown = transcript(&[
        "sets - < Exercise 4\n(a) S -> aSb | ab | (id)",
        "check - --method ll1 < E -> T { + T }\nT -> sign? n\nsign -> -",
        "table - --method lr0 < Z -> S $\nS -> a",
        "sets - < S -> xy | xz",
        "sets - --notation letters < S -> xy | xz",
        "sets - < S -> if c S [ else S ] | s",
        "sets - < %notation ebnf\nS -> if c S [ else S ] | s",
        "sets - < %notation plain\nS -> aSb | eps",
        "sets - < L -> a L | #",
        "sets - < D -> d / m / y",
        "sets - < N -> x | y | ...",
        "sets - < E -> E1 + n { E.v = E1.v + 1 } | n { E.v = 0 }",
        "sets - < c = letter - \"x\" | { \"y\" };",
        "sets - < %notation bnf\nS -> a",
    ]);
    insta::assert_snapshot!(shown);
}

#[test]
fn new_transformations_and_ebnf() {
    let shown = transcript(&[
        "transform - epsilon < S -> a S b S | A\nA -> c | ε",
        "transform @expression.txt unit",
        "transform - left-recursion < S -> B S a | b\nB -> c | ε",
        "transform - left-recursion < S -> A | a\nA -> S | A b",
        "transform - left-factor < Stmt -> name | Call | stop\nCall -> name args",
        "transform - left-factor < S -> A | B\nA -> a A b | c\nB -> a B b b | d",
        "transform - unit < %left +\nS -> E\nE -> n + n",
        "print @expression.txt --as ebnf",
        "print @expression_ll.txt --as ebnf",
        "print @dangling_else.txt --as ebnf",
    ]);
    insta::assert_snapshot!(shown);
}

#[test]
fn the_grammar_of_ubl_parses_its_text() {
    let tokens = |input| {
        let result = grammar_with("parse ubl --format json", &[input], "").json();
        assert_eq!(result["accepted"], true, "{input}");
        words(&result["tokens"])
    };
    let names = "act NAME ( ) { NAME ( STRING , INTEGER ) ; }";
    assert_eq!(tokens("act main() { /* hello */ print(\"a b\", 0x10); }"), names);
    assert_eq!(tokens(names), names);
    assert_eq!(grammar_with("parse ubl", &["act main( {}"], "").status, 1);
}
