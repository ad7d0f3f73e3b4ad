//! What each command shows, and how it ends.

use insta::assert_snapshot;
use serde_json::json;

use super::*;

#[test]
fn check() {
    let shown = transcript(&[
        "check @assignment.txt",
        "check @merged.txt",
        "check @dangling_else.txt",
        "check @operators.y --method lalr",
        "check @expression.txt --method lr0",
        "check - --method ll1 < S -> S x | a b | a c | A d\nA -> d | ε",
        "check - --method lalr < E -> E + E | E * E | - E | E - E | n",
        "check - --method lalr < %expect 1\nS -> i S | i S e S | s",
        "check - --method lalr < %left a\nS -> a | a B | B a a\nB -> ε %prec a\nS -> C\nC -> a x | a D\nD -> x",
        "check - --method lalr < grammar;\npub S = { Public \"fn\" \"a\", \"fn\" \"b\" };\nPublic = \"pub\"?;",
        "check - --method lalr < %token END 0\n%%\ns: 'a' END | 'a';",
        "check - --method lalr < grammar;\npub E = { E \"+\" E, \"n\" };",
        "check - < grammar;\npub S = { \"a\" A \"d\", \"b\" B \"d\", \"a\" B \"e\", \"b\" A \"e\" };\nA = \"c\";\nB = \"c\";",
    ]);
    // A conflict is a result and not a message, so its code is not among those of standard error.
    assert_snapshot!(format!("[conflict]\n{shown}"));
}

#[test]
fn sets_and_tables() {
    let shown = transcript(&[
        "sets @expression_ll.txt",
        "sets @expression_ll.txt --blank",
        "sets @expression_ll.txt --why T'",
        "sets @expression_ll.txt --why F )",
        "sets @expression_ll.txt --why G",
        "table @dangling_else.txt",
        "table @expression_ll.txt --method ll1",
        "table @assignment.txt --blank",
        "table @assignment.txt --method slr --why 2 =",
        "table @assignment.txt --why 8",
        "table @assignment.txt --why 2 id",
        "table @expression_ll.txt --method ll1 --why T'",
        "table - --why 5 < %nonassoc =\n%left +\nE -> E = E | E + E | n",
        "table @assignment.txt --why 10",
        "automaton @assignment.txt --method lr1 --state 4",
        "automaton - --method lr0 < S -> a S | a",
        "automaton @assignment.txt --method ll1",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn parses() {
    let shown = transcript(&[
        "parse @expression.txt \"id * id\"",
        "parse @expression_ll.txt --method ll1 \"id+id $\"",
        "parse @json.lalrpop - < [1.5, \"a\"]\n",
        "parse @dangling_else.txt --all \"if e then if e then s else s\"",
        "parse - \"a b\" < S -> A b | a b c\nA -> a",
        "parse @expression.txt \"id + * id\"",
        "parse @expression_ll.txt --method ll1 \"( id\"",
        "parse @operators.y --tokens \"NUM <\tNUM <\tNUM\"",
        "parse @expression.txt \"id + di\"",
        "parse @json.lalrpop \"[ NUMBER ]\"",
        "parse - --method ll1 \"a a\" < S -> S b | a",
        "parse - --all --max-trees 2 \"a\" < S -> S | a",
        "parse - --all --max-states 1 \"a a\" < S -> a",
        "parse - -",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn languages() {
    let shown = transcript(&[
        "sentences @expression.txt -n 6",
        "sentences - < S -> a | ε | a b",
        "sentences tests/grammars/error_token.y -n 4",
        "transform @expression.txt left-recursion",
        "transform - left-recursion < S -> A a | b\nA -> A c | S d | ε",
        "transform - left-recursion < S -> A S b | c\nA -> a | ε",
        "transform - left-factor < S -> a b c | a b d | a | e",
        "transform @operators.y stratify --as textbook",
        "transform - stratify < %left not\n%left *\nE -> E * E | not E | n",
        "transform @operators.y left-recursion left-factor",
        "transform @expression.txt stratify",
        "transform - stratify < %left ?\n%left :\nE -> E ? E : E | E ? E | n",
        "print - --as textbook < %no-default-prec\n%token END 0\n%%\ns: 'a' END | \"\";",
        "transform tests/grammars/useless.y reduce",
        "print @json.lalrpop --as textbook",
        "print @expression_ll.txt --as yacc",
        "print - --as yacc < S -> A₁ | A₂\nA₁ -> a₁\nA₂ -> ℕ",
        "print - --as textbook < %left 'a'\n%token a\n%%\ns: 'a' a;",
        "print tests/grammars/aliases.y --as lalrpop",
        "diff @expression.txt @expression_ll.txt --count 100",
        "diff @dangling_else.txt - --count 100 < S -> if e then S fi | if e then S else S | s",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn json_has_its_fields() {
    let shown = transcript(&[
        "check - --format json < S -> S S | a",
        "sets - --format json < S -> a S | ε",
        "sets - --format json --why S a < S -> a",
        "table - --format json < S -> a",
        "table - --format json --method ll1 < S -> a",
        "automaton - --format json < S -> a",
        "parse - --format json --all a < S -> a",
        "parse - --format json aa < S -> a",
        "sentences - --format json -n 2 < S -> a S | ε",
        "transform - reduce --format json < S -> a\nT -> b",
        "diff @merged.txt - --format json < S -> a c d | b c d | a c e | c",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn the_source_is_printed_as_it_is() {
    assert_eq!(grammar("print ubl").stdout, include_str!("../../grammar/ubl.lalrpop"));
}

#[test]
fn another_start_symbol_can_be_chosen() {
    let report = grammar("check examples/grammars/expression.txt --start F --format json").json();
    assert_eq!((&report["start"], &report["rules"]), (&json!("F"), &json!(6)));
    assert_eq!(
        grammar_with("parse ubl --start Type --tokens", &["* [ INTEGER ] u8"], "").status,
        0
    );
}

#[test]
fn the_longest_token_wins_and_then_the_spelling() {
    let text =
        "%token id /[a-z]+/\n%token num /[0-9]|[0-9]+/\nS -> X S | ε\nX -> if | id | num | < | <=";
    let tokens = grammar_with("parse - --format json", &["if iffy<=<12"], text).json();
    assert_eq!(words(&tokens["tokens"]), "if id <= < num");

    let text = r#"grammar; match { r"(?i)end" => "END", r"//.*| " => {} } else { _ } pub S = r"\w+" "END";"#;
    let tokens = grammar_with("parse - --format json", &["ending End // done"], text).json();
    assert_eq!(words(&tokens["tokens"]), r"\w+ END");
}

#[test]
fn the_trees_of_a_sum_are_counted_by_catalans_numbers() {
    for (terms, trees) in [(1, 1), (3, 2), (4, 5), (6, 42)] {
        let ran = grammar_with(
            "parse - --all --format json",
            &[&vec!["n"; terms].join("+")],
            "E -> E + E | n",
        );
        assert_eq!(ran.json()["trees"].as_array().unwrap().len(), trees);
    }
}

#[test]
fn random_sentences_follow_the_seed_and_parse() {
    let sentences = |seed| {
        grammar(&format!("sentences ubl --seed {seed} -n 5 --length 30 --format json")).json()
    };
    assert_eq!(sentences(1), sentences(1));
    assert_ne!(sentences(1), sentences(2));
    for sentence in sentences(1)["sentences"].as_array().unwrap() {
        assert_eq!(
            grammar_with("parse ubl --tokens", &[&words(sentence)], "").status,
            0,
            "{sentence}"
        );
    }
}

#[test]
fn a_deep_change_to_a_large_grammar_is_found() {
    let changed = grammar("print ubl").stdout.replace(r#""%=""#, r#""%%=""#);
    let report = grammar_with("diff ubl - --count 20 --format json", &[], &changed).json();
    assert!(
        words(&report["only_old"][0]).contains(" %= ")
            && words(&report["only_new"][0]).contains(" %%= ")
    );
}

#[test]
fn every_help_has_an_example() {
    for command in [
        "",
        "check",
        "sets",
        "table",
        "automaton",
        "parse",
        "sentences",
        "transform",
        "print",
        "diff",
    ] {
        assert!(grammar(&format!("{command} --help")).stdout.contains("Example"), "{command}");
    }
}

#[test]
fn blank_sets_give_no_answer_away_in_json() {
    let json = grammar_with("sets - --blank --format json", &[], "S -> a S | ε").json();
    let blank =
        serde_json::json!({ "nullable": null, "first": { "S": null }, "follow": { "S": null } });
    assert_eq!(json, blank);
}

#[test]
fn no_sentence_goes_on_after_the_end_marker() {
    let text = "%%\nS: 'a' YYEOF | 'b' YYEOF 'c' | 'd' 'e' 'f';";
    assert_eq!(grammar_with("sentences -", &[], text).stdout, "a\nd e f\n");
}
