//! Tests of the readers: the rules that they produce, and their messages.

use std::collections::BTreeSet;

use insta::assert_snapshot;
use ublc_source::render::human;

use super::*;
use crate::print::print;
use crate::sets::useless::reduce;
use crate::tests::written;

#[track_caller]
fn check_rules(text: &str, expected: &[&str]) {
    let grammar = reduce(&written(text)).unwrap().grammar;
    let rules: Vec<String> = grammar.own_rules().map(|(id, _)| grammar.spell_rule(id)).collect();
    assert_eq!(rules, expected, "{text}");
}

#[test]
fn a_rule_can_be_typed_in_many_ways() {
    for text in [
        "E' -> + E' | ε",
        "E'→+ E'|λ",
        "E' → + E' ∣ ɛ",
        "<E'> ::= '+' <E'> | epsilon // a comment",
        "<E>' ⟶ \"+\" E'\r\n\r\n  | %empty\r\n",
        "(1) E’ --> ‘+’ E′\n(2) E’ --> ''",
        "1. E' -> + E'\n      -> ",
        "\u{feff}E' ->\u{a0}+\tE' |",
    ] {
        check_rules(text, &["E' → + E'", "E' → ε"]);
    }
}

#[test]
fn marks_can_be_terminals() {
    check_rules("S -> f(x,y); | a || b |= c", &["S → f ( x , y ) ;", "S → a || b |= c"]);
    check_rules(
        "S -> a < b > c <= d | p->q % '|' \"->\"",
        &["S → a < b > c <= d", "S → p->q % | ->"],
    );
    check_rules("<if stmt> -> <a-b>+<a-b>\n<a-b> -> 함수", &["if stmt → a-b + a-b", "a-b → 함수"]);
}

#[test]
fn a_terminal_keeps_its_quotes_only_where_it_would_be_mistaken() {
    check_rules("S -> 'S' $ 'x' ' ' 'ε'", &["S → 'S' '$' x ' ' 'ε'"]);
    check_rules("%token a\n%%\ns: a 'a' \"a\" '\\n' 'b';", &["s → a 'a' \"a\" \\n b"]);
    check_rules("grammar; pub S = \"!\" ! r\"x\" \"x\";", &["S → \"!\" ! r\"x\" \"x\""]);
}

const YACC: &str = include_str!("../../../../fuzz/seeds/features.y");

#[test]
fn yacc_files_are_read_whole() {
    let rules = [
        "top.level → sum $",
        "$@1 → ε",
        "$@2 → ε",
        "sum → sum PLUS $@1 $@2 a-term",
        "sum → ε",
        "a-term → NUM",
        "a-term → error A",
    ];
    check_rules(YACC, &rules);
    let grammar = written(YACC);
    let levels: Vec<_> =
        grammar.terminals.iter().filter(|it| it.precedence.is_some()).map(|it| &it.name).collect();
    assert_eq!((levels.len(), grammar.declarations.settings.expected.counts().0), (2, 1));
}

const LALRPOP: &str = include_str!("../../../../fuzz/seeds/features.lalrpop");

#[test]
fn lalrpop_files_are_expanded() {
    let (list, item) = (r#"List<Item<"a">>"#, r#"Item<"a">"#);
    let some = r#"(<Item<"a">> ",")+"#;
    let rules = [
        format!("Top → {list}"),
        "Top → !".into(),
        format!("{item} → NAME"),
        format!("{list} → ε"),
        format!("{list} → {item}"),
        format!("{list} → {some}"),
        format!("{list} → {some} {item}"),
        format!("{some} → {item} ,"),
        format!("{some} → {some} {item} ,"),
    ];
    check_rules(LALRPOP, &rules.each_ref().map(String::as_str));
}

#[test]
fn precedence_attributes_become_levels() {
    let text = r#"grammar; pub E = {
        #[precedence(level="0")] "n",
        #[precedence(level="2")] #[assoc(side="left")] E "+" E, E "-" E,
        #[precedence(level="1")] #[assoc(side="right")] E "^" E,
    };"#;
    check_rules(text, &["E → E + E1", "E → E - E1", "E → E1", "E1 → E0 ^ E1", "E1 → E0", "E0 → n"]);
}

/// LALRPOP lists each expanded production in a comment of the parser that it generates.
#[test]
fn the_rules_are_those_that_lalrpop_makes() {
    macro_rules! files {
        ($($name:literal),*) => { [$((
            include_str!(concat!("../../grammar/", $name, ".lalrpop")),
            include_str!(concat!(env!("OUT_DIR"), "/", $name, ".rs")),
        )),*] };
    }
    for (source, generated) in files!("yacc", "lalrpop", "textbook", "equations", "action") {
        let comments = generated.lines().filter_map(|line| line.trim().strip_prefix("// "));
        let theirs: BTreeSet<&str> =
            comments.filter_map(|line| Some(line.split_once(" => ActionFn(")?.0.trim())).collect();
        let grammar = reduce(&written(source)).unwrap().grammar;
        for (_, rule) in grammar.own_rules() {
            let spelt = |symbol: &crate::grammar::Symbol| match symbol.terminal() {
                Some(terminal) => grammar.terminals[terminal].written.as_str(),
                None => grammar.name(*symbol),
            };
            let body: Vec<&str> = rule.body.iter().map(spelt).collect();
            let line = format!("{} = {}", grammar.name(rule.head), body.join(", "));
            assert!(theirs.contains(line.trim()), "{line}");
        }
        for head in grammar.heads() {
            let count = theirs
                .iter()
                .filter(|line| line.starts_with(&format!("{} =", grammar.name(head))))
                .count();
            assert_eq!(count, grammar.rules_of(head).len(), "{}", grammar.name(head));
        }
    }
}

#[test]
fn awkward_names_are_printed_so_that_they_read_back() {
    let textbook = r#"%token num /\/[0-9]+/
        <a b> -> '|' "'" '"' '\\' '->' '%x' 'ε' ' ' // E' '\n' num E' type 'type' '$' <=
        <a b> -> '//' '\n' num E' type 'type' '$' <= '<x>' error
        E' -> ε
        type -> x"#;
    for grammar in [textbook, YACC, LALRPOP].map(|text| reduce(&written(text)).unwrap().grammar) {
        let shape = |grammar: &Grammar| {
            let mut lengths: Vec<usize> =
                grammar.own_rules().map(|(_, rule)| rule.body.len()).collect();
            lengths.sort();
            (
                lengths,
                grammar.heads().count(),
                grammar.alphabet().iter().filter(|it| it.index() > 0).count(),
            )
        };
        for notation in [Notation::Textbook, Notation::Yacc, Notation::Lalrpop] {
            let printed = print(&grammar, notation);
            let (again, mut expected) = (written(&printed), shape(&grammar));
            // Only Yacc has a name for the end marker. In the other notations it becomes an
            // ordinary terminal.
            expected.2 += usize::from(
                grammar.declarations.notation == Notation::Yacc && notation != Notation::Yacc,
            );
            assert_eq!(
                (shape(&again), again.declarations.notation),
                (expected, notation),
                "{printed}"
            );
        }
    }
}

fn diagnostics(name: &str, text: &str) -> (Sources, Vec<Diagnostic>) {
    let mut sources = Sources::default();
    let file = sources.add(name, text);
    let (grammar, mut diagnostics) =
        read(&sources, file, Default::default(), &Limits { rules: 500, ..Limits::USUAL });
    if let Some(grammar) = grammar {
        diagnostics.extend(reduce(&grammar).map_or_else(|error| vec![*error], |it| it.warnings()));
    }
    (sources, diagnostics)
}

/// Each grammar, followed by its one message.
fn messages(name: &str, texts: &[&str]) -> String {
    let shown = |text: &&str| {
        let (sources, diagnostics) = diagnostics(name, text);
        let [diagnostic] = &diagnostics[..] else { panic!("{text}: {diagnostics:#?}") };
        format!("{text}\n\n[{}]\n{}\n\n", diagnostic.code, human(diagnostic, &sources, false))
    };
    texts.iter().map(shown).collect()
}

#[test]
fn textbook_messages() {
    let shown = messages(
        "g.txt",
        &[
            "// nothing",
            "E -> a\n  + b",
            "E ~ a\nT -> E",
            "T -> T -> T | n",
            "E -> 'a b",
            "%lfet +\nE -> x",
            "%start\nE -> x",
            "%start Exp\nExpr -> x",
            "%left +\n%right +\nE -> x",
            "%left E\nE -> x",
            "%token n /[0-9/\nE -> n",
            "<expr> -> <trem> | <term>\n<term> -> x",
            "S -> a B",
            "S -> ( S ) $ | n",
            "S -> a S",
            "S -> a | U\nU -> b U",
            "S -> a\nV -> b",
            "S -> A | a\nA -> S",
        ],
    );
    assert_snapshot!(shown);
}

#[test]
fn ordinary_words_are_not_reported_as_typos() {
    let text =
        "S -> IF E Then S ELSE S | id | NUM | while_do | L\nE -> e\nL -> list\nlist -> listing";
    assert_eq!(diagnostics("g.txt", text).1, []);
}

#[test]
fn yacc_messages() {
    let shown = messages(
        "g.y",
        &[
            "%token a\ns: a;",
            "%%\ns: 'a' { f(;",
            "%%\ns: 'a' @ ;",
            "%token NUMBER\n%%\ns: NUMBRE | NUMBRE '+';",
            "%token s\n%%\ns: 'a';",
            "%tokens a\n%%\ns: 'a';",
            "%%\ns: 'a' %empty;",
            "%expect\n%%\ns: 'a';",
            "%%\ns: \"caf\u{fffd}\";",
        ],
    );
    assert_snapshot!(shown);
}

#[test]
fn lalrpop_messages() {
    let deep = format!("grammar;\npub S =\n{}", "(\n".repeat(201));
    let shown = messages(
        "g.lalrpop",
        &[
            "pub S = \"a\";",
            "grammar;\npub S = \"a\"\nT = \"b\";",
            "grammar;\npub S = \"a\" => f(",
            "grammar;\npub Sum = Trem;\nTerm = \"a\";",
            "grammar;\npub S = \"a\";\nS = \"b\";",
            "grammar;\npub S = Lsit<\"a\">;\nList<X> = X+;",
            "grammar;\npub S = List<\"a\", \"b\">;\nList<X> = X+;",
            "grammar;\npub S = M<S>;\nM<X> = \"a\" if X == \"a\";",
            "grammar;\npub S = M<\"a\">;\nM<X> = M<(X X)>;",
            "grammar;\npub S = T;\n#[inline] T = { T \"a\", \"a\" };",
            "grammar;\npub S = { #[precedence(level=\"top\")] \"a\" };",
            "grammar;\npub S = { #[precedence(level=\"0\")] #[assoc(side=\"left\")] S S };",
            "grammar;\npub S = r\"(\";",
            &deep,
        ],
    );
    assert_snapshot!(shown.replace(&deep, "(201 brackets)"));
}

/// Each of these files would take minutes if the reader took quadratic time.
#[test]
fn long_files_with_many_mistakes_are_read_quickly() {
    let messages = |name: &str, text: String| {
        let mut sources = Sources::default();
        let file = sources.add(name, &text);
        read(&sources, file, Default::default(), &Limits::USUAL).1
    };
    assert_eq!(messages("g.y", format!("%%\ns: {{{}}};", r#"\"\'"#.repeat(200_000))), []);

    let rules: String = (0..10_000).map(|number| format!("n{number} -> a\n")).collect();
    assert_eq!(messages("g.txt", format!("S -> {}\n{rules}", "+".repeat(200_000))), []);

    let names: String = (0..10_000).map(|number| format!(" N{number}")).collect();
    let errors = messages("g.lalrpop", format!("grammar; pub S = {names};"));
    assert_eq!(errors.len(), 10_000);
    assert!(errors.last().unwrap().fixes.is_empty());
}
