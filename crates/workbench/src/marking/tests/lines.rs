use crate::grammar::Grammar;
use crate::limits::Limits;
use crate::marking::lines::{LineReader, ParserMove};
use crate::tables::analysis::GrammarAnalysis;
use crate::tests::written;

const SUMS: &str = "E -> E + T | T\nT -> ( E ) | id | ε";
const LISTS: &str = "%notation plain\nL -> a | a , a | [ L ] | L . a";

/// Each case is a text and what it means, or `?` if it cannot be read.
#[track_caller]
fn check(
    grammar: &str,
    read: impl Fn(&mut LineReader, &Grammar, &str) -> Option<String>,
    cases: &[(&str, &str)],
) {
    let grammar = written(grammar);
    let analysis = GrammarAnalysis::new(&grammar, Limits::USUAL);
    for &(text, expected) in cases {
        let found = read(&mut LineReader::new(&analysis), &grammar, text);
        assert_eq!(found.as_deref().unwrap_or("?"), expected, "{text}");
    }
}

fn items(is_lr1: bool) -> impl Fn(&mut LineReader, &Grammar, &str) -> Option<String> {
    move |reader, grammar, text| {
        let items = reader.items(text, is_lr1).unwrap()?.into_iter().map(|(item, lookaheads)| {
            let names = grammar.names(lookaheads.iter()).join(" ");
            format!("{} ¦ {names}", grammar.spell_item(item))
                .trim_end_matches([' ', '¦'])
                .to_owned()
        });
        Some(items.collect::<Vec<_>>().join("; "))
    }
}

#[test]
fn symbols_need_no_spaces() {
    let cases = [("E+(id)$", "E + ( id )"), ("eps", "ε"), ("‘+’ id", "+ id"), ("E + x", "?")];
    check(SUMS, |it, grammar, text| Some(grammar.spell(&it.symbols(text).unwrap()?)), &cases);
}

#[test]
fn an_item_is_read_in_the_usual_spellings() {
    let cases = [
        ("E -> E . + T", "E → E • + T"),
        ("[E→E+·T]", "E → E + • T"),
        ("E’ ::= •E", "E' → • E"),
        ("Start -> E . $", "E' → E •"),
        ("T -> .", "T → •"),
        ("T -> ε .", "T → •"),
        ("E -> .E+T | .T", "E → • E + T; E → • T"),
        ("E -> T., T -> id.;", "E → T •; T → id •"),
        ("I3: {[E -> T *]}", "E → T •"),
        ("State 3:", ""),
        ("goto(I3, T) = I2", ""),
        ("E -> E + T", "?"),
        ("E -> E . +", "?"),
        ("T -> . T", "?"),
    ];
    check(SUMS, items(false), &cases);
    let cases = [("L -> a . , a", "L → a • , a"), ("L -> L . . a", "L → L • . a")];
    check(LISTS, items(false), &cases);
}

#[test]
fn lookaheads_come_after_a_comma_or_in_brackets() {
    let cases = [
        ("[E -> T ., +/$]", "E → T • ¦ + $"),
        ("E -> T . {+, )}", "E → T • ¦ + )"),
        ("(T -> . id, $)", "T → • id ¦ $"),
        ("E -> T., +, T -> id., $", "E → T • ¦ +; T → id • ¦ $"),
        ("E->T.    +,$", "E → T • ¦ + $"),
        ("E' -> .E$   ?", "E' → • E ¦ $"),
        ("E -> T . +", "?"),
    ];
    check(SUMS, items(true), &cases);
    let cases = [
        ("L -> a •, a", "L → a • ¦ a"),
        ("L -> a • , a, ] $", "L → a • , a ¦ ] $"),
        ("[L -> [ L ] •, ]]", "L → [ L ] • ¦ ]"),
    ];
    check(LISTS, items(true), &cases);
}

#[test]
fn a_move_is_read_in_the_usual_spellings() {
    let read = |reader: &mut LineReader, grammar: &Grammar, text: &str| {
        let moves = reader.moves(text).unwrap()?.into_iter().map(|it| match it {
            ParserMove::Read(token) => format!("s{}", token.map_or("", |it| grammar.name(it))),
            ParserMove::Apply(rule) => format!("r{}", rule.index()),
            other => format!("{other:?}"),
        });
        Some(moves.collect::<Vec<_>>().join(" "))
    };
    let cases = [
        ("Shift", "s"),
        ("3. shift id and go to 5", "sid"),
        ("match (", "s("),
        ("reduce by E -> E+T, goto 1", "r1"),
        ("output T → ε", "r5"),
        ("E -> T", "r2"),
        ("s5 r4 R2, acc", "s r4 r2 Accept"),
        ("4", "r4"),
        ("s5 r4 g3 a", "s r4 Accept"),
        ("(4) 0 2 | T | + id $ | reduce by E → T", "r2"),
        ("reduce rule 3", "r3"),
        ("reduce (4) T -> id", "r4"),
        ("match $", ""),
        ("error", "Error"),
        ("reduce", "?"),
        ("reduce E -> E +", "?"),
        ("r9", "?"),
    ];
    check(SUMS, read, &cases);
}

#[test]
fn a_derivation_has_arrows_or_lines() {
    let cases = [
        ("E => E+T ⇒lm T + T\n  -> id + T", "E; E + T; T + T; ?"),
        ("E -> E+T\n-> T+T", "E; E + T; T + T"),
        ("1. E\n2. => T (2)\n(3) => ( E )   [T -> ( E )]", "E; T; ( E )"),
    ];
    let read = |reader: &mut LineReader, grammar: &Grammar, text: &str| {
        let forms = reader.forms(text).into_iter().map(|it| reader.form(it).unwrap());
        Some(
            forms
                .map(|it| it.map_or("?".into(), |it| grammar.spell(&it)))
                .collect::<Vec<_>>()
                .join("; "),
        )
    };
    check(SUMS, read, &cases);
}
