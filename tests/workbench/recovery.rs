//! `parse --recover`, with each of its four strategies.

use fastrand::Rng;
use insta::assert_snapshot;

use super::*;

const WITH_MARKS: &str = r#"grammar;
pub List: () = { Stmt* => () };
Stmt: () = { "x" "=" E ";" => (), ! ";" => () };
E: () = { E "+" "n" => (), "n" => () };"#;

#[test]
fn each_strategy() {
    assert_snapshot!(transcript(&[
        r#"parse @statements.y --recover "ID = + NUM ; ID = NUM ;""#,
        r#"parse @statements.y --recover "ID = NUM""#,
        &format!(r#"parse - --recover "x = + n ; x = n ;" < {WITH_MARKS}"#),
        // This is figure 4.23 of the dragon book, and its table is figure 4.22.
        r#"parse @expression_ll.txt --method ll1 --recover ") id * + id""#,
        "table @expression_ll.txt --method ll1 --recover",
        r#"parse @expression.txt --recover "id + * id * id * id id""#,
    ]));
}

#[test]
fn a_sentence_parses_as_it_does_without_recovery() {
    for (line, input) in [
        ("statements.y", "ID = NUM + NUM ;"),
        ("expression.txt", "id + id"),
        ("expression_ll.txt --method ll1", "id + id"),
    ] {
        let parse = |flag| {
            let ran = grammar_with(&format!("parse examples/grammars/{line} {flag}"), &[input], "");
            ran.output()
        };
        assert_eq!(parse("--recover"), parse(""));
    }
}

/// The repaired input is what the parser shifts. It must be a sentence, and the expected tokens must be
/// exactly those after which the first error comes later.
#[test]
fn repairs_give_a_sentence_and_expected_tokens_are_exact() {
    const TOKENS: [&str; 5] = ["id", "+", "*", "(", ")"];
    let parse = |flags: &str, input: &str| {
        let line = format!("parse examples/grammars/expression.txt --format json {flags}");
        grammar_with(&line, &[input], "").json()
    };
    let (random, mut repaired) = (&mut Rng::with_seed(1), 0);
    for _ in 0..40 {
        let input: Vec<&str> = (0..random.usize(..8)).map(|_| TOKENS[random.usize(..5)]).collect();
        let method = random.choice(["slr", "lalr", "ielr", "lr1"]).unwrap();
        let report = parse(&format!("--recover --method {method}"), &input.join(" "));
        let Some(position) = report["error"]["position"].as_u64() else { continue };

        let prefix = input[..position as usize].join(" ");
        let fits = |token: &&str| {
            let error = &parse("", &format!("{prefix} {token}"))["error"];
            error["position"].as_u64().is_none_or(|next| next > position)
        };
        let mut expected: Vec<&str> = TOKENS.into_iter().filter(fits).collect();
        expected.extend(parse("", &prefix)["error"].is_null().then_some("$"));
        let listed = words(&report["error"]["expected"]);
        let mut listed: Vec<&str> = listed.split(' ').collect();
        listed.sort_unstable();
        expected.sort_unstable();
        assert_eq!(listed, expected, "{input:?}");

        let steps = report["steps"].as_array().unwrap();
        assert_eq!(steps.last().unwrap()["action"], "accept", "{input:?}");
        let shifted: Vec<&str> = steps
            .windows(2)
            .filter(|pair| pair[0]["action"] == "shift")
            .map(|pair| pair[1]["stack"].as_array().unwrap().last().unwrap().as_str().unwrap())
            .collect();
        assert!(parse("", &shifted.join(" "))["error"].is_null(), "{input:?}");
        repaired += 1;
    }
    assert!(repaired >= 30);
}

#[test]
fn recovery_skips_text_that_is_no_token() {
    let parse = |flags: &str, input| {
        grammar_with(&format!("parse examples/grammars/statements.y {flags}"), &[input], "")
    };
    for flags in ["--recover", "--recover --tokens"] {
        let ran = parse(&format!("{flags} --format json"), "ID = @ NUM ; ID = NUM ; ID = ;");
        let (report, field) =
            (ran.json(), |it: &Value| format!("{} {}", it["position"], it["token"]));
        let errors: Vec<String> = report["errors"].as_array().unwrap().iter().map(field).collect();
        assert_eq!((ran.status, errors), (1, vec![r#"2 "@""#.into(), r#"10 ";""#.into()]));
        assert_eq!(report["steps"].as_array().unwrap().last().unwrap()["action"], "accept");
    }
    let ran = parse("--recover", "ID = @ NUM ; IDs");
    assert!(ran.status == 1 && ran.stdout.contains("Rejected, with 2 errors."), "{ran:?}");
    assert_eq!(ran.stderr.matches("error: ").count(), 2, "{ran:?}");

    for (ran, mark) in
        [(parse("", "@"), "error"), (grammar_with("parse -", &["@"], WITH_MARKS), "!")]
    {
        let listed = ran.stderr.split_once("its terminals are:").unwrap().1;
        assert!(ran.stdout.is_empty() && !listed.contains(mark), "{ran:?}");
    }
}

#[test]
fn a_token_that_only_a_conflict_rules_out_is_not_listed_as_expected() {
    let text = "%%\np: %empty | p s;\ns: 'x' ';';";
    let ran = grammar_with("parse - --method ll1 --recover --format json", &["x x"], text);
    let error = &ran.json()["error"];
    assert_eq!((words(&error["expected"]), &error["cause"]), ("$".into(), &"conflict".into()));
    assert!(ran.stderr.contains("rejected at `x`, because of a conflict"), "{ran:?}");
}
