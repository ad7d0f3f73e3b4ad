//! Plain grammar files: `generate`, `mark`, and `diff --trees --check`.

use super::*;

const KEY: &str = "E -> E - T | T\nT -> F ^ T | F\nF -> ( E ) | n";

#[test]
fn a_generated_grammar_is_in_the_class_by_the_workbenchs_own_check() {
    let folder = Folder::with(&[]);
    folder.write(
        "g.txt",
        folder.ublc("grammar generate --seed 5 --class LALR --not slr,ll1 --rules 7-8").output(),
    );
    let report: Value =
        serde_json::from_str(&folder.ublc("grammar check g.txt --format json").output()).unwrap();
    assert_eq!(
        ["ll1", "slr", "lalr"].map(|it| report["classes"][it]["holds"].as_bool().unwrap()),
        [false, false, true]
    );
    assert!((7..=8).contains(&report["rules"].as_u64().unwrap()));
    assert!(folder.ublc("grammar generate --format latex").output().contains("\\rightarrow"));
    folder.refuses("grammar generate --class slr --not lalr", 2, "every SLR(1) grammar is LALR(1)");
    folder.refuses("grammar generate --method slr", 2, "takes `--class`");
}

#[test]
fn a_folder_is_marked_by_language_and_by_grouping() {
    let blowup: String = (0..40).map(|it| format!("N{it} -> N{0} N{0}\n", it + 1)).collect();
    let folder = Folder::with(&[
        ("key.txt", KEY),
        (
            "in/chains.txt",
            "S ::= A\r\nA ::= A Op B | B\r\nOp ::= -\r\nB ::= C ^ B | C\r\nC ::= D\r\nD ::= ( S ) | n",
        ),
        (
            "in/declared.y",
            "%token n\n%left '-'\n%right '^'\n%%\ne: e '-' e | e '^' e | '(' e ')' | n;",
        ),
        ("in/unspaced/answer.txt", "E→E-T|T\nT→F^T|F\nF→(E)|n"),
        ("in/right.txt", &KEY.replace("E - T", "T - E")),
        ("in/ambiguous.txt", "E -> E - E | E ^ E | ( E ) | n"),
        ("in/=less.txt", &KEY.replace("( E )", "( T )")),
        ("in/more.txt", &format!("{KEY} | - n")),
        ("in/broken.txt", "E -> 'n"),
        ("in/empty.txt", ""),
        ("in/endless.txt", "E -> E - n"),
        ("in/huge.txt", &"E -> n\n".repeat(50_000)),
        ("in/slow.txt", &format!("{blowup}N40 -> n")),
    ]);
    folder.write("in/picture.png", [0x89, b'P', b'N', b'G']);
    let marks = |flags| {
        folder
            .ublc(&format!("grammar mark key.txt in --count 100 --max-steps 300000 {flags}"))
            .output()
    };
    let with_trees = marks("--trees");
    assert!(with_trees.starts_with("file,result,sentence,"));
    assert_snapshot!(columns(&with_trees, &["file", "result", "sentence", "reason"]).join("\n"));
    let json: Value = serde_json::from_str(&marks("--format json")).unwrap();
    let passed = json["files"].as_array().unwrap().iter().filter(|it| it["result"] == "pass");
    let passed: Vec<_> = passed.map(|it| it["file"].as_str().unwrap()).collect();
    assert_eq!(
        passed,
        ["ambiguous.txt", "chains.txt", "declared.y", "right.txt", "unspaced/answer.txt"]
    );
    folder.refuses("grammar mark key.txt key.txt", 1, "it is not a folder");
}

#[test]
#[cfg(unix)]
fn a_link_to_the_key_does_not_pass_and_a_pipe_is_not_opened() {
    let folder = Folder::with(&[("key.txt", KEY), ("in/a.txt", KEY)]);
    std::os::unix::fs::symlink("../key.txt", folder.path("in/link.txt")).unwrap();
    assert!(Command::new("mkfifo").arg(folder.path("in/pipe.txt")).status().unwrap().success());
    let marks = folder.ublc("grammar mark key.txt in --count 20").output();
    assert_eq!(columns(&marks, &["result"]), ["pass", "unreadable", "unreadable"]);
}

#[test]
fn diff_compares_trees_and_sets_the_status() {
    let (right, renamed) = (KEY.replace("E - T", "T - E"), KEY.replace('T', "Term"));
    let folder =
        Folder::with(&[("a", KEY), ("right", &right), ("renamed", &renamed), ("less", "E -> n")]);
    let diff = |line: &str| folder.ublc(&format!("grammar diff --count 100 a {line}"));
    let lines = [
        "right --check",
        "right --trees",
        "right --trees --check",
        "renamed --trees --check",
        "less --check",
    ];
    assert_eq!(lines.map(|it| diff(it).status), [0, 0, 1, 0, 1]);
    assert!(
        diff("right --trees")
            .stdout
            .contains("Grouped in another way:\n- [n - n] - n\n+ n - [n - n]\n")
    );
    assert!(
        diff("renamed --trees")
            .stdout
            .contains("No sentence was found that they group in different ways.")
    );
    let json: Value = serde_json::from_str(&diff("right --trees --format json").stdout).unwrap();
    assert_eq!(json["regrouped"][0]["new"], "n - [n - n]");
}
