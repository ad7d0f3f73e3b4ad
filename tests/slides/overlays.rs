//! `--overlays`.

use super::*;

/// Returns the labels that each step adds to its picture.
fn additions(line: &str) -> Vec<String> {
    let label = |command: &str| {
        let text = command.strip_prefix("\\scoped[blue]\\node")?.split_once(") {")?.1;
        let text = text
            .replace("\\mathit", "")
            .replace("\\textbf", "")
            .replace("\\textit", "")
            .replace("\\var", "");
        Some(text.replace(['$', '{', '}', ';', '\\'], ""))
    };
    let added = |slide: &String| slide.lines().filter_map(label).collect::<Vec<_>>().join(" ");
    slides(&format!("{line} --overlays")).iter().map(added).collect()
}

#[test]
fn an_lr_parse_builds_its_tree_from_the_leaves() {
    let steps = additions("grammar parse G/expression.txt id*id");
    assert_eq!(steps, ["id", "F", "T", "*", "id", "F", "T", "E", ""]);
    let steps = additions("grammar parse G/expression_ll.txt id");
    assert_eq!(steps, ["id", "F", "epsilon T'", "T", "epsilon E'", "E", ""]);
}

#[test]
fn an_ll_parse_builds_its_tree_from_the_root() {
    let steps = additions("grammar parse G/expression_ll.txt id --method ll1");
    assert_eq!(steps, ["T E' E", "F T'", "id", "", "epsilon", "epsilon", ""]);
}

#[test]
fn an_automaton_gets_its_states_in_the_order_of_their_numbers() {
    let steps = additions("grammar automaton G/expression.txt --method slr");
    let states = steps.iter().filter_map(|it| it.strip_prefix("state ")?.split(' ').next());
    assert_eq!(states.collect::<Vec<_>>().join(" "), "0 1 2 3 4 5 6 7 8 9 10 11");
    // The dragon book's figure has 22 transitions.
    assert_eq!(steps.len(), 1 + 22);
}

#[test]
fn a_large_automaton_shows_the_two_states_of_each_step() {
    let slides = slides("grammar automaton G/expression.txt --method lr1 --overlays");
    assert_eq!(slides.len(), 1 + 38);
    assert!(slides[1].contains("{state 0}") && slides[1].contains("{state 1}"));
    assert!(slides.iter().all(|slide| slide.matches("};\n").count() < 30));
}

#[test]
fn an_evaluation_shows_no_value_before_its_step() {
    let steps = additions("grammar eval D/calculator.sdd 6*7");
    assert_eq!(steps[..2], ["1 lexval = 6", "2 val = 6"]);
    let slides = slides("grammar eval D/calculator.sdd 6*7 --overlays");
    let first = slides.iter().position(|slide| slide.contains("= 42") || slide.contains("{42}"));
    assert_eq!(first, Some(4));
}

#[test]
fn a_wrong_use_is_refused() {
    for (line, message) in [
        ("grammar parse G/expression.txt id --overlays", "needs `--format latex`"),
        ("grammar parse G/expression.txt id --overlays --format latex --blank", "cannot be used"),
        ("grammar automaton ubl --overlays --format latex", "at most 300 steps"),
        ("grammar eval D/ast.sdd --overlays --format latex", "<INPUT>"),
        ("show ast -e 1 --overlays --format latex", "is for `show trace` and `show attrs`"),
    ] {
        let ran = ublc(line);
        assert!(ran.status == 2 && ran.stderr.contains(message), "{line}: {}", ran.stderr);
    }
}
