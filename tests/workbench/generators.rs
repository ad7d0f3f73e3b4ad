//! The files in `tests/generators`, with the results of Bison 3.8.2 and LALRPOP 0.23.2.

use insta::assert_snapshot;

use super::lalrpop::is_built;
use super::*;
use crate::support::folder::Folder;

fn on(command: &str, file: &str, more: &[&str]) -> Ran {
    grammar_with(&format!("{command} tests/generators/{file}"), more, "")
}

#[track_caller]
fn assert_says(ran: Ran, status: i32, words: &str) {
    assert_eq!(ran.status, status, "{ran:?}");
    assert!(ran.stdout.contains(words) || ran.stderr.contains(words), "{ran:?}");
}

#[test]
fn lalrpop_files_are_refused_for_lalrpops_reason() {
    for (name, cause) in [
        ("second_pub", "In the parser for B"),
        ("lex_amb", "both match `a`"),
        ("externmiss", "the `extern` block does not list"),
        ("precfirst", "precedence"),
        ("assoc0", "assoc"),
        ("inlinepub", "inline"),
        ("unkattr", "attribute"),
        ("nopub", "`pub`"),
    ] {
        let file = format!("{name}.lalrpop");
        assert_says(on("check", &file, &[]), 1, cause);
        assert!(!is_built(&std::fs::read_to_string(format!("tests/generators/{file}")).unwrap()));
    }
}

#[test]
fn files_that_their_generator_builds_pass() {
    for name in ["rawid", "percent", "condesc", "lane_table"] {
        assert_says(on("check", &format!("{name}.lalrpop"), &[]), 0, "LALRPOP builds this file.");
    }
    for name in [
        "prologue_comment",
        "latin1_epi",
        "line",
        "expect_hex",
        "ntermonly",
        "yyerr",
        "expect_rule",
    ] {
        assert_says(on("check", &format!("{name}.y"), &[]), 0, "Bison builds this file");
    }
}

#[test]
fn yacc_files_have_bisons_status_and_counts() {
    for (name, status, conflicts) in
        [("defprec", 0, 0), ("strescape", 0, 0), ("unreach2", 0, 0), ("end0", 0, 1), ("ielr", 0, 1)]
    {
        let ran = on("check --format json", &format!("{name}.y"), &[]);
        let count = |kind| ran.json()[kind].as_u64().unwrap();
        let found = (ran.status, count("shift_reduce") + count("reduce_reduce"));
        assert_eq!(found, (status, conflicts), "{name}");
    }
    assert_says(on("check", "expect_rr_nonglr.y", &[]), 1, "`%glr-parser`");
    assert_says(on("check", "multichar.y", &[]), 1, "Bison refuses");
    let parsers = &on("check --format json", "multistart2.y", &[]).json()["parsers"];
    assert_eq!(words(&parsers[0]["starts"]), "a b");
}

#[test]
fn warnings_name_what_precedence_costs() {
    assert_says(on("check", "never_reduced.y", &[]), 0, "never reduces `call → NAME`");
    assert_says(on("check", "lalr_precedence.y", &[]), 0, "LALR(1) rejects `b a a b`");
    assert_eq!(on("parse", "lalr_precedence.y", &["b a a b"]).status, 1);
    assert_eq!(on("parse --method ielr", "lalr_precedence.y", &["b a a b"]).status, 0);

    let report = on("check --format json", "fix_loses_sentence.y", &[]).json();
    let conflict = &report["conflicts"][0];
    assert_eq!(words(&conflict["loses"]), "USE NAME < TYPE * DOTS * DOTS > ;");
    assert_eq!(conflict["automatic"], false);
}

#[test]
fn a_rejection_gives_its_cause() {
    let cause = "%right, on the rule's own level (line 2)";
    assert_says(on("parse", "precedence_loses_sentence.y", &["n - n - x"]), 1, cause);
    assert_says(on("parse", "expected_tokens.lalrpop", &["[ n n"]), 1, "which expected: ] ,\n");
    assert_says(on("parse", "skipws.lalrpop", &["a b"]), 1, "skips no white space");
    assert_says(on("parse", "skipws2.lalrpop", &["a \nb"]), 1, r"`\s+`, which is skipped, takes");
}

#[test]
fn left_factoring_finds_a_prefix_behind_a_nonterminal() {
    let factored = on("transform", "hidden_prefix.txt", &["left-factor"]).output();
    assert_eq!(factored, "Stmt  -> name Stmt' | stop\nStmt' -> args | ε\n");
}

#[test]
fn features_choose_the_rules() {
    let text = r#"grammar; pub S: () = { "a", #[cfg(feature = "pairs")] S S };"#;
    assert_eq!(grammar_with("check -", &[], text).status, 0);
    assert_eq!(grammar_with("check - --features other,pairs", &[], text).status, 1);
}

#[test]
fn only_the_symbols_of_a_yacc_file_must_be_utf8() {
    let folder = Folder::with(&[]);
    folder.write("code.y", b"\xef\xbb\xbf%%\r\ns: 'a' { f(\"caf\xe9\"); } /* \xff\0 */;\r\n");
    assert_says(folder.ublc("grammar check code.y"), 0, "byte order mark");
    folder.write("symbol.y", b"%%\ns: \"caf\xe9\";\n");
    assert_says(folder.ublc("grammar check symbol.y"), 1, "this symbol is not UTF-8");
}

#[test]
fn messages() {
    assert_snapshot!(transcript(&[
        "check tests/generators/lalr_precedence.y",
        "check - < %define lr.type ielr\n%left 'a'\n%%\nS: 'a' A 'a' | 'b' A 'b';\nA: 'a' | 'a' 'a';",
        "check tests/generators/lex_amb.lalrpop",
        "check tests/generators/second_pub.lalrpop",
        "check - < %expect 2\n%expect-rr 0\n%%\ne: e '+' e | 'n';",
        "check - < %define lr.typ ielr\n%token A 7 B 7\n%type <a> s\n%type <b> s\n%%\ns: A B 'ab' { $$ = $4; };",
        "check - < grammar;\nmatch { r\"[a-z]\" } else { \"a\" }\n#[inline] pub S = { \"a\", \"b\" };\npub M<X> = X;",
    ]));
}
