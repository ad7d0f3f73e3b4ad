//! `check --fix`, and the promise that a fix keeps the language or names a sentence that it loses.

use fastrand::Rng;
use insta::assert_snapshot;

use super::bison::{random_grammar, seeds};
use super::lalrpop::is_built;
use super::*;
use crate::support::folder::Folder;

const STATEMENTS: &str = r#"grammar;

// Statements.
pub Stmt: Stmt = {
    // The short form.
    "if" "(" <c:Expr> ")" <t:Stmt> => Stmt::If(c, Box::new(t), None),
    "if" "(" <c:Expr> ")" <t:Stmt> "else" <e:Stmt> => Stmt::If(c, Box::new(t), Some(Box::new(e))),
    "while" "(" <c:Expr> ")" <b:Stmt> => Stmt::While(c, Box::new(b)), // A loop.
    <Expr> ";" => Stmt::Expr(<>),
    "{" <Stmt*> "}" => Stmt::Block(<>),
};

Expr: Expr = {
    <l:Expr> "+" <r:Expr> => add(l, r),
    <l:Expr> "*" <r:Expr> => multiply(l, r),
    "-" <Expr> => negate(<>),
    "(" <Expr> ")",
    r"[0-9]+" => Expr::Number,
    r"[a-z0-9]+" => Expr::Name,
};
"#;

const OPTIONAL_ELSE: &str = r#"grammar;
pub S: Tree = {
    "if" "c" <t:S> <e:("else" <S>)?> => branch(t, e),
    "x" => leaf()
};
"#;

const INLINING: &str = r#"grammar;
pub S: () = { Sign "a" "b", "a" "c" };
Sign: () = { => (), "-" };
"#;

/// Compares the sentences that the two files' parsers accept.
fn diff(before: &str, after: &str, extension: &str) -> Ran {
    let [first, second] = ["a", "b"].map(|name| format!("{name}.{extension}"));
    let folder = Folder::with(&[(&first, before), (&second, after)]);
    folder.ublc(&format!("grammar diff {first} {second} --count 300"))
}

#[test]
fn lalrpop_builds_the_rewritten_files() {
    let fixed = [STATEMENTS, OPTIONAL_ELSE, INLINING].map(|text| {
        let ran = grammar_with("check - --fix", &[], text);
        assert!(ran.status == 0 && !is_built(text) && is_built(&ran.stdout), "{ran:?}");
        assert_eq!(diff(text, &ran.stdout, "lalrpop").status, 0, "{ran:?}");
        assert_eq!(grammar_with("check - --fix", &[], &ran.stdout).stdout, ran.stdout);
        ran.stdout + &ran.stderr
    });
    assert_snapshot!(fixed.join("\n"));
}

#[test]
fn a_file_keeps_its_actions_its_line_ends_and_its_bytes() {
    let saved = |declarations: &str| {
        let rules = "%%\ne: e '+' e { $$ = $1 + $3; } /* A sum. */\n | e '*' e\n | NUM ;\n";
        let text = format!(" */\n%token NUM\n{declarations}{rules}").replace('\n', "\r\n");
        [b"\xef\xbb\xbf/* caf\xe9", text.as_bytes()].concat()
    };
    let folder = Folder::with(&[]);
    folder.write("g.y", saved(""));
    assert_eq!(folder.ublc("grammar check g.y --fix").status, 0);
    assert_eq!(folder.read("g.y"), saved("%left '+'\n%left '*'\n"));

    // The conflicts that `%expect` covers are meant, and so are the parses that they give.
    folder.write("g.y", saved("%expect 4\n"));
    folder.ublc("grammar check g.y --fix");
    assert_eq!(folder.read("g.y"), saved("%expect 4\n"));
    folder.ublc("grammar check g.y --fix --all");
    assert_eq!(folder.read("g.y"), saved("%expect 0\n%right '+' '*'\n"));
}

#[test]
fn a_fix_that_loses_a_sentence_is_not_made() {
    let text = std::fs::read_to_string("tests/generators/fix_loses_sentence.y").unwrap();
    assert_eq!(grammar_with("check - --fix", &[], &text).stdout, text);
}

/// Returns the declarations that `--fix` leaves in a grammar of these operators, and its remarks.
#[track_caller]
fn declared(declarations: &str, operators: &str) -> (String, String) {
    let rules: String =
        operators.split(' ').map(|it| format!("e {} e | ", it.replace('~', " e "))).collect();
    let rules = format!("%%\ne: {rules}'n';\n");
    let ran = grammar_with("check - --fix", &[], &format!("{declarations}{rules}"));
    (ran.stdout.strip_suffix(&rules).unwrap_or_else(|| panic!("{ran:?}")).into(), ran.stderr)
}

#[test]
fn a_new_operator_gets_its_usual_place_among_the_declared_ones() {
    for (operator, wanted) in [
        ("'-'", "%left '+' '-'\n%left '*'\n"),
        ("'/'", "%left '+'\n%left '*' '/'\n"),
        ("'<'", "%left '<'\n%left '+'\n%left '*'\n"),
        ("'^'", "%left '+'\n%left '*'\n%right '^'\n"),
        ("'?'~':'", "%right '?' ':'\n%left '+'\n%left '*'\n"),
    ] {
        assert_eq!(declared("%left '+'\n%left '*'\n", &format!("'+' '*' {operator}")).0, wanted);
    }
    let between = declared("%left '<' // Low.\n// High.\n%left '*'\n", "'<' '*' '+'").0;
    assert_eq!(between, "%left '<' // Low.\n%left '+'\n// High.\n%left '*'\n");
    let typed = declared("%token MINUS\n%left <x> PLUS 300\n", "PLUS MINUS").0;
    assert_eq!(typed, "%token MINUS\n%left MINUS <x> PLUS 300\n");

    let rules = "E -> E + E | E * E | E - E | E < E | n\n";
    let fixed = grammar_with("check - --fix", &[], &format!("%left +\n%left *\n{rules}")).stdout;
    assert_eq!(fixed, format!("%left <\n%left + -\n%left *\n{rules}"));
}

#[test]
fn operators_are_known_by_name_and_a_guess_is_said() {
    for (tokens, name) in [
        ("EQ", "EQ"),
        ("T_LE", "T_LE"),
        ("tok_and", "tok_and"),
        ("NE_OP", "NE_OP"),
        ("X \"==\"", "X"),
    ] {
        let (text, remarks) = declared(&format!("%token {tokens}\n"), &format!("{name} '+'"));
        assert_eq!(text, format!("%token {tokens}\n%left {name}\n%left '+'\n"));
        assert!(remarks.contains("some parses change") && !remarks.contains("guess"), "{remarks}");
    }
    assert!(
        declared("%token ADD_ASSIGN\n", "ADD_ASSIGN '+'")
            .0
            .ends_with("%right ADD_ASSIGN\n%left '+'\n")
    );
    assert!(declared("%token TOR\n", "TOR '+'").1.contains("the precedence of `TOR` is a guess"));
    assert!(!declared("", "'='").1.contains("some parses change"));
}

#[test]
fn the_pattern_with_fewer_texts_stays_in_the_earlier_tier() {
    for (name, keyword) in
        [("[a-z]+", "(?i)if"), ("[a-z]+", "if|fi"), ("[a-z]{1,8}", "(?i)if"), ("[a-z]+", "(?i)if+")]
    {
        let entries = [format!("r\"{name}\" => ID"), format!("r\"{keyword}\" => IF")];
        for (first, last) in [(0, 1), (1, 0)] {
            let [first, last] = [first, last].map(|it| format!("{} // {}", entries[it], it));
            let text = format!(
                "grammar;\nmatch {{\n    {}\n    {last}\n}}\npub S = IF ID;\n",
                first.replace(" //", ", //")
            );
            let fixed = grammar_with("check - --fix", &[], &text).stdout;
            assert!(
                fixed.contains(&format!("}} else {{\n    {}, // 0\n}}", entries[0])),
                "{fixed}"
            );
            assert_eq!(grammar_with("parse -", &["if x"], &fixed).status, 0, "{fixed}");
        }
    }
}

#[test]
fn comments_stay_with_their_alternatives() {
    let (short, long) = (r#""if" S => ()"#, r#""if" S "else" S => ()"#);
    for (body, wanted) in [
        (format!("\"x\" => (), {long}, {short} // short\n"), format!("{short}, // short\n")),
        (format!("{short} /* a */, {long} // b\n , \"x\" => ()"), format!("{short}, /* a */\n")),
        (
            format!("\"x\" /* a */ // b\n, /* c */ {long}, {short}"),
            "\"x\", /* a */ // b\n    /* c */\n".into(),
        ),
    ] {
        let fixed =
            grammar_with("check - --fix", &[], &format!("grammar;\npub S: () = {{ {body} }};"))
                .stdout;
        assert!(fixed.contains(&wanted) && is_built(&fixed), "{fixed}");
    }
}

/// Returns the text with no precedence, the text with its own, and a grammar of operators of which
/// some are declared.
fn random_texts(random: &mut Rng) -> [String; 3] {
    let (declarations, rules) = random_grammar(random, &[]);
    let spell = |has_marks: bool| -> String {
        let rules = rules.iter().filter(|(_, body)| has_marks || !body.contains("%prec"));
        rules.map(|(head, body)| format!("{head}: {body};\n")).collect()
    };
    let mut signs = ["'+'", "'-'", "'*'", "'<'", "'^'", "'@'"];
    random.shuffle(&mut signs);
    let kinds = ["%left", "%left", "%right", "%nonassoc", "%precedence"];
    let levels: String =
        signs[..2].iter().map(|it| format!("{} {it}\n", random.choice(kinds).unwrap())).collect();
    let operators: String =
        signs[..random.usize(3..5)].iter().map(|it| format!("e {it} e | ")).collect();
    let prefix = random.choice(["", "'-' e | "]).unwrap();
    [
        format!("%%\n{}", spell(false)),
        format!("{declarations}%%\n{}", spell(true)),
        format!("{levels}%%\ne: {operators}{prefix}'n';\n"),
    ]
}

/// Returns the leaves of a tree, with brackets around those of each node that has several children.
fn bracketed(tree: &Value) -> String {
    let Some(children) = tree["children"].as_array() else { return tree["text"].to_string() };
    let inside: String = children.iter().map(bracketed).collect();
    if children.len() > 1 { format!("({inside})") } else { inside }
}

#[test]
fn the_fixes_of_random_grammars_keep_the_language_and_the_settled_trees() {
    let (mut changed, mut settled) = (0, 0);
    for text in seeds(12).flat_map(|seed| random_texts(&mut Rng::with_seed(seed))) {
        let ran = grammar_with("check - --fix --max-steps 2000", &[], &text);
        let fixed = ran.stdout;
        if fixed == text {
            continue;
        }
        changed += 1;
        let different = diff(&text, &fixed, "y");
        assert_eq!(different.status, 0, "{text}\n{fixed}\n{}", different.stdout);
        // Inlining removes nodes.
        if text.starts_with("%%") || ran.stderr.contains("inlining") {
            continue;
        }
        let sentences = grammar_with("sentences - --format json --count 24", &[], &text).json();
        for sentence in
            sentences["sentences"].as_array().unwrap().iter().map(words).filter(|it| it.len() > 6)
        {
            let parse =
                |text| grammar_with("parse - --tokens --format json", &[&sentence], text).json();
            let before = parse(&text);
            if before["accepted"] == true
                && before["steps"].as_array().unwrap().iter().all(|it| it["conflict"] == false)
            {
                settled += 1;
                assert_eq!(
                    bracketed(&before["tree"]),
                    bracketed(&parse(&fixed)["tree"]),
                    "{text}\n{fixed}"
                );
            }
        }
    }
    assert!(changed >= 10 && settled >= 20, "{changed} {settled}");
}
