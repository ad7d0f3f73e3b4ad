mod lines;

use super::*;
use crate::limits::Limits;
use crate::tests::{random, written};

const LL: Exercise = Exercise::Table(Method::Ll1);
const SLR: Exercise = Exercise::Table(Method::Slr);

/// Marks a row, whose cells have `¦` between them. An extra entry is `+entry`, and a missing one `-entry`.
fn faults(grammar: &str, exercise: Exercise, row: usize, texts: &str) -> String {
    let grammar = written(grammar);
    let analysis = GrammarAnalysis::new(&grammar, Limits::USUAL);
    let texts: Vec<&str> = texts.split('¦').collect();
    let marks = Marker::new(&analysis, exercise).unwrap().mark_row(row, &texts).unwrap();
    let faults = marks.iter().flat_map(|mark| &mark.faults).map(|fault| {
        assert!(!fault.reasons.is_empty(), "{fault:?}");
        format!("{}{}", if fault.is_missing { '-' } else { '+' }, fault.entry)
    });
    faults.collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn check(grammar: &str, exercise: Exercise, row: usize, right: &[&str], wrong: &[(&str, &str)]) {
    for &(texts, expected) in
        right.iter().map(|&it| (it, "")).collect::<Vec<_>>().iter().chain(wrong)
    {
        assert_eq!(faults(grammar, exercise, row, texts), expected, "{texts}");
    }
}

#[test]
fn a_set_is_read_in_the_usual_spellings() {
    let right = ["+ id ε", "{+,id,eps}", "{ id , λ , '+' }", "\"id\", ‘+’, Epsilon,", "+id ϵ +"];
    let wrong = [("+ id", "-ε"), ("+ ideps", "+ideps; -id; -ε"), ("+ id ε S $", "+S; +$")];
    check("S -> + | id | ε", Exercise::First, 0, &right, &wrong);
    check("S -> ( S ) | x", Exercise::Follow, 0, &[")$", "EOF, )"], &[(") $ eps", "+ε")]);
}

#[test]
fn braces_are_terminals_or_enclose_the_set() {
    let grammar = "S -> { L } | id\nL -> id";
    let right = ["{, id", "{ id", "id {", "{{, id}", "{ { id }", "{'{', id}", "{id,{}"];
    check(grammar, Exercise::First, 0, &right, &[("{ id }", "-{"), ("{, id, }", "+}")]);
    let wrong = [("{ id", "+{"), ("id }", "+}"), ("{, id, }", "+{; +}")];
    check(grammar, Exercise::First, 1, &["{id}", "{ id }"], &wrong);
    check(grammar, Exercise::Follow, 1, &["}", "{}}", "{ } }"], &[("{}", "-}")]);
}

#[test]
fn a_comma_is_a_member_only_where_it_separates_nothing() {
    let grammar = "S -> A | ,\nA -> a | b";
    let right = ["a , b", ", a b", "a b ,", "a, b, ,", "a,,,b", "{,, a, b}", "a, ',', b", "a, , b"];
    check(grammar, Exercise::First, 0, &right, &[("a, b", "-,"), ("{ a , b }", "-,")]);
    let right = ["a, b", "a,b", "{ a , b }"];
    check(grammar, Exercise::First, 1, &right, &[("a , b", "+,"), ("a, b, ,", "+,")]);
}

#[test]
fn a_terminals_own_name_wins() {
    let grammar = "S -> 'eps' | A\nA -> x | ε";
    check(grammar, Exercise::First, 0, &["eps x ε", "eps x epsilon"], &[("eps x", "-ε")]);
    check(grammar, Exercise::First, 1, &["x ε"], &[("x eps", "+eps; -ε")]);
    check("S -> S '$' | x", Exercise::Follow, 0, &["'$' $", "\"$\", $"], &[("$", "-'$'")]);
    check("S -> \"'\" | '\"' | / | -", Exercise::First, 0, &["' \" / -", "',\",/,-"], &[]);
    check("S -> '<=' | x < =", Exercise::First, 0, &["<= x"], &[("< = x", "+<; +=; -<=")]);
}

#[test]
fn a_row_has_bodies_or_numbers_where_digits_could_be_either() {
    let right = ["0¦1", "1¦2", "B -> 0¦2", "r1¦1", "0¦1¦-"];
    let wrong = [("1¦1", "+B → 0; -B → 1"), ("1¦0", "+B → 0; -B → 1")];
    check("B -> 0 | 1", LL, 0, &right, &wrong);
}

#[test]
fn a_rule_is_read_with_any_arrow_and_any_spacing() {
    let grammar = "E' -> + T E' | ε\nT -> x";
    let right = [
        "E' -> + T E'¦¦E' -> ε",
        "E'→+TE'¦¦eps",
        "E’ ::= '+' TE’¦error¦E' ->",
        "E' => +T E'¦—¦E'-->λ",
        "1. E' = + T E'¦¦(2)",
        "rule 1¦¦R2",
    ];
    let wrong = [
        ("+ T E¦¦2", "++ T E; -E' → + T E'"),
        ("1¦T -> x¦2", "+T → x"),
        ("1¦¦-", "-E' → ε"),
        ("1¦9¦2", "+9"),
    ];
    check(grammar, LL, 0, &right, &wrong);
    check("S -> '<' S '>' | x", LL, 0, &["<S>¦¦x", "S -> '<' S '>'¦¦<S> ::= x"], &[]);
    check("S -> a b | 'ab'", LL, 0, &["a b¦¦ab"], &[("ab¦¦ab", "+S → ab; -S → a b")]);
}

#[test]
fn a_conflict_has_spaces_commas_or_slashes() {
    let many = "S -> a | a b | c | d | e | f | g | h | i | j | k | l";
    let rest = "¦¦3¦4¦5¦6¦7¦8¦9¦10¦11¦12";
    for cell in ["1 2", "2,1", "1 / 2", "a / a b", "a, ab", "S -> a | a b", "S->a S->ab", "1 or 2"]
    {
        assert_eq!(faults(many, LL, 0, &format!("{cell}{rest}")), "", "{cell}");
    }
    assert_eq!(faults(many, LL, 0, &format!("12{rest}")), "+S → l; -S → a; -S → a b");
    let right = ["x / x , S / x / S", "x, x,S, x/S", "1/2/3"];
    check("S -> x | x , S | x / S", LL, 0, &right, &[("x / S", "-S → x; -S → x , S")]);
    let wrong =
        [("a a", "+a a; -S → a"), ("a ,", "+a ,; -S → a"), ("S -> a 1", "+S -> a 1; -S → a")];
    check("S -> a", LL, 0, &["a"], &wrong);
}

#[test]
fn a_dash_is_a_body_or_an_empty_cell() {
    let wrong = [("+¦-¦¦-", "+O → -"), ("-¦-¦-¦-", "+O → -; -O → +")];
    check("O -> + | -\nX -> x", LL, 0, &["+¦-", "+¦-¦-¦-", "+¦-¦error"], &wrong);
}

#[test]
fn an_lr_cell_is_read_in_the_usual_spellings() {
    // State 4 holds `E → E + E •`, and the columns are `+`, `n`, `$` and `E`.
    let grammar = "E -> E + E | n";
    let right =
        ["s3/r1¦¦r1", "R1 S3¦-¦Reduce 1¦error", "shift 3, reduce E -> E + E¦¦E→E+E", "s3r1¦¦r(1)"];
    let wrong = [("s3¦¦r1", "-r1"), ("s3/r1¦¦acc", "+acc; -r1"), ("s3/r1¦3¦r1¦s1", "+3; +s1")];
    check(grammar, SLR, 4, &right, &wrong);
    check(grammar, SLR, 0, &["¦s2¦¦1", "¦s2¦¦goto 1"], &[("¦s 2 0¦r0¦1", "+s 2 0; -s2; +r0")]);
    check(grammar, SLR, 1, &["s3¦¦Accept", "s3¦¦a"], &[]);
}

#[test]
fn a_huge_text_is_marked_or_refused() {
    let grammar = written("S -> a | a S");
    let analysis = GrammarAnalysis::new(&grammar, Limits::USUAL);
    for exercise in [Exercise::First, LL, SLR] {
        for piece in ["a S ", "9", "{", "é, "] {
            let marks =
                Marker::new(&analysis, exercise).unwrap().mark_row(0, &[piece.repeat(20_000)]);
            assert!(!marks.is_ok_and(|it| it[0].is_right()), "{piece}");
        }
    }
}

#[test]
fn the_workbenchs_own_answer_is_right_and_no_part_of_it_is() {
    random::for_each(40, random::plain, |grammar, text| {
        let analysis = GrammarAnalysis::new(grammar, Limits::USUAL);
        for exercise in [Exercise::First, Exercise::Follow, LL, SLR] {
            let marker = Marker::new(&analysis, exercise).unwrap();
            for (number, &row) in marker.rows.iter().enumerate() {
                let cell = |column, skipped: usize| {
                    let entries = marker.answer(row, column).unwrap();
                    let shown: Vec<_> = entries.iter().map(|it| marker.shown(it)).collect();
                    shown[skipped.min(shown.len())..].join(" ")
                };
                for skipped in [0, 1] {
                    let texts: Vec<_> =
                        marker.columns.iter().map(|&it| cell(it, skipped)).collect();
                    let marks = marker.mark_row(number, &texts).unwrap();
                    for (mark, &column) in marks.iter().zip(&marker.columns) {
                        let is_whole = cell(column, skipped) == cell(column, 0);
                        assert_eq!(mark.is_right(), is_whole, "{text}\n{texts:?}");
                    }
                }
            }
        }
    });
}
