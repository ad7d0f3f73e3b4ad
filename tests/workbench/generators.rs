//! The files in `tests/generators`, with the results of Bison 3.8.2 and LALRPOP 0.23.2.

use insta::assert_snapshot;

use super::bison::bison;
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

/// Declarations, and whether Bison builds a file that has them.
const DECLARATIONS: [(&str, bool); 31] = [
    ("%define api.value.type double", false),
    ("%define api.value.type \"double\"", false),
    ("%define api.value.type {double}", true),
    ("%define api.value.type variant", false),
    ("%language \"C++\" %define api.value.type variant %define api.token.constructor", true),
    ("%language \"c++\" %define api.token.constructor", false),
    ("%define api.namespace {x}", false),
    ("%skeleton \"lalr1.cc\" %define namespace {x}", true),
    ("%skeleton \"lalr1.cc\" %define api.namespace {x::}", false),
    ("%define api.value.automove", false),
    ("%skeleton \"lalr1.cc\" %define api.pure", false),
    ("%skeleton \"lalr1.cc\" %pure-parser", false),
    ("%skeleton \"lalr2.cc\"", true),
    ("%define api.location.type {L}", false),
    ("%define api.location.type {L} %locations", true),
    ("%define api.location.type {L} %initial-action { @$ = 0; }", true),
    ("%define api.header.include {\"x.h\"} %defines", true),
    ("%glr-parser %define parse.lac full", false),
    ("%glr-parser %define api.push-pull push", false),
    ("%glr-parser %define api.pure full", false),
    ("%define parse.lac full %define api.push-pull push %define api.pure full", true),
    ("%define api.prefix {x} %name-prefix \"y\"", false),
    ("%parse-param {}", false),
    ("%language \"python\"", false),
    ("%language \"java\" %destructor {} N", false),
    ("%language \"java\" %code imports {} %define api.parser.public", true),
    ("%code imports {}", false),
    ("%union { int i; } %define api.value.type union-directive", false),
    ("%language \"c++\" %locations %define api.location.file {x}", false),
    ("%union u { int i; }", true),
    ("%language \"c++\" %union u { int i; }", false),
];

fn with_declarations(declarations: &str) -> String {
    format!("{declarations}\n%token N\n%%\ne: e '+' N | N;\n")
}

#[test]
fn a_skeleton_accepts_only_what_it_uses() {
    for (declarations, is_built) in DECLARATIONS {
        let ran = grammar_with("check -", &[], &with_declarations(declarations));
        assert_eq!(ran.status == 0, is_built, "{declarations}\n{ran:?}");
    }
    let text = with_declarations("%define api.header.include {\"x.h\"}");
    assert_says(grammar_with("check -", &[], &text), 0, "unless it is run with `-d`");
}

#[test]
#[ignore = "needs Bison; .ci/run runs it"]
fn bison_agrees_on_the_declarations() {
    let folder = tempfile::tempdir().unwrap();
    for (declarations, is_built) in DECLARATIONS {
        let ran = bison(folder.path(), &with_declarations(declarations), &[]);
        assert_eq!(ran.status == 0, is_built, "{declarations}\n{ran:?}");
    }
}

#[test]
fn lalrpop_reads_only_some_of_rust() {
    let check = |text: String, is_good: bool| {
        let ran = grammar_with("check -", &[], &text);
        assert_eq!((ran.status == 0, is_built(&text)), (is_good, is_good), "{text}\n{ran:?}");
    };
    let each = |good: &[&str], bad: &[&str], template: &str| {
        good.iter().for_each(|it| check(template.replace('%', it), true));
        bad.iter().for_each(|it| check(template.replace('%', it), false));
    };
    each(
        &[
            "&'input mut [(u8, ::a::B<'input>,)]",
            "Box<dyn for<'a> Fn(&'a u8) -> u8>",
            "Vec<#\"a\"#>",
        ],
        &["[u8;4]", "fn(i32)->i32", "impl X", "*const u8", "Box<dyn A + B>", "Vec<_>", "A<3>"],
        "grammar; pub S: % = \"a\" => f();",
    );
    each(&["mut x", "r#in"], &["in", "dyn", "type", "_"], "grammar; pub S: u8 = <%:\"a\"> => 1;");
    each(
        &["(a, mut b)"],
        &["(a)", "(a, for)"],
        "grammar; P = \"a\" \"b\"; pub S: u8 = <%:P> => 1;",
    );
    each(&["`where`"], &["where"], "grammar; % = \"a\"; pub S: () = \"b\";");
    each(
        &["<'a, T>(x: &'a T) where T: 'a + A<B = u8>, for<'b> &'b T: Fn(u8) -> u8"],
        &["<T: A>(x: T)", "(x: [u8; 4])", "(mut x: u8)"],
        "grammar%; pub S: () = \"a\";",
    );
    each(
        &["Vec<u8>"],
        &["[u8; 4]"],
        "grammar; extern { enum T { \"a\" => T::A(<%>) } } pub S: () = \"a\";",
    );
    each(&["u8"], &["fn()"], "grammar; extern { type Error = %; } pub S: () = \"a\";");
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
