//! What the LaTeX says, and that splitting a figure loses nothing.

use serde_json::Value;

use super::*;

#[test]
fn a_textbook_figure_is_one_slide() {
    for line in [
        "grammar automaton G/expression.txt",
        "grammar automaton G/expression.txt --method lr0",
        "grammar table G/expression.txt --only action,goto",
        "grammar table G/expression_ll.txt --method ll1",
        "grammar parse G/expression.txt id+id*id --only trace",
        "grammar eval D/binary.sdd 10.1 --only graph",
    ] {
        assert_eq!(slides(line).len(), 1, "{line}");
    }
}

#[test]
fn a_split_table_has_each_row_once_and_repeats_its_header() {
    let line = format!("grammar parse G/expression.txt {LONG_INPUT} --only trace");
    let (slides, count) = (slides(&line), written(&line, "csv").lines().count() - 1);
    assert!(slides.len() > 2 && slides.iter().all(|it| it.contains("step & stack")));
    let text = slides.concat();
    let numbers = text.lines().filter_map(|row| row.split_once(" & ")?.0.parse().ok());
    assert_eq!(numbers.collect::<Vec<usize>>(), Vec::from_iter(1..=count));
}

#[test]
fn a_wide_table_is_split_by_columns_and_keeps_each_entry() {
    let line = "grammar table @/tests/grammars/minilang.y --only action";
    let (text, csv) = (slides(line).concat(), written(line, "csv"));
    let entries = |text: &str| {
        let words = text.split(|it: char| !it.is_alphanumeric());
        let is_entry = |it: &&str| it.starts_with(['s', 'r']) && it[1..].parse::<usize>().is_ok();
        let mut entries: Vec<String> = words.filter(is_entry).map(String::from).collect();
        entries.sort();
        entries
    };
    assert!(text.matches("\n0 & ").count() > 1);
    assert_eq!(entries(&text), entries(&csv));
}

#[test]
fn a_split_automaton_draws_or_lists_each_transition() {
    let line = "grammar automaton G/expression.txt --method lr1";
    let (slides, json) = (slides(line), written(line, "json"));
    let json: Value = serde_json::from_str(&json).unwrap();
    let (states, text) = (json["states"].as_array().unwrap(), slides.concat());
    let edges: usize = states.iter().map(|it| it["transitions"].as_object().unwrap().len()).sum();
    assert!(slides.len() > 1);
    assert_eq!(text.matches("{state ").count(), states.len());
    assert_eq!(text.matches("-stealth").count() + text.matches("\\mapsto").count(), edges);
}

#[test]
fn a_split_tree_has_each_token_and_names_each_part_twice() {
    let text = slides(&format!("grammar parse G/expression.txt {LONG_INPUT} --only tree")).concat();
    assert_eq!(text.matches("\\textbf{id}").count(), LONG_INPUT.matches("id").count());
    let parts = text.matches("\\begin{tikzpicture}").count();
    assert!(parts > 2);
    for number in 2..=parts {
        assert_eq!(text.matches(&format!("[part {number}]")).count(), 2, "{number}");
    }
}

#[test]
fn grammars_are_mathematics_with_no_carets_or_paths() {
    for (line, rule) in [
        (
            "grammar check G/dangling_else.txt",
            r"\textbf{then} $\mathit{S}$ $\bullet$ \textbf{else}",
        ),
        ("grammar print G/operators.y", r"$ $\rightarrow$ $\mathit{"),
        ("grammar transform G/expression.txt left-recursion", r"$\mathit{E}'$ $|$ $\varepsilon$"),
        ("grammar eval D/binary.sdd", r"$\mathit{L}$$_2$.scale"),
        ("show symbols P/gcd.ubl", "in file gcd"),
    ] {
        let text = written(line, "latex");
        assert!(text.contains(rule), "{line}: {text}");
        for terminal_habit in ["examples", "programs", "{\\char94}{\\char94}", "-{}-{>}"] {
            assert!(!text.contains(terminal_habit), "{line}: {terminal_habit}");
        }
    }
}
