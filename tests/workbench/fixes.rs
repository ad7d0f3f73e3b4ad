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

#[test]
fn the_fixes_of_random_grammars_keep_the_language() {
    let mut changed = 0;
    for seed in seeds(30) {
        let random = &mut Rng::with_seed(seed);
        let (_, rules) = random_grammar(random, &[]);
        let unmarked = rules.iter().filter(|(_, body)| !body.contains("%prec"));
        let rules: String = unmarked.map(|(head, body)| format!("{head}: {body};\n")).collect();
        let text = format!("%%\n{rules}");
        let fixed = grammar_with("check - --fix --max-steps 2000", &[], &text).stdout;
        if fixed != text {
            changed += 1;
            let ran = diff(&text, &fixed, "y");
            assert_eq!(ran.status, 0, "{fixed}\n{}{}", ran.stdout, ran.stderr);
        }
    }
    assert!(changed >= 3, "{changed}");
}
