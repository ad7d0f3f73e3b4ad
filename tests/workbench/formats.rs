//! Tables, trees and automata in every format, from a grammar that is full of markup.

use insta::assert_snapshot;

use super::*;

const MARKUP: &str = r#"S -> '<b>&amp;' S '"' | '\\N' '$x_{1}#%' | '=f(1)' '|' '`*`' | ε"#;
const NAMES: [&str; 7] = ["<b>&amp;", "\"", r"\N", "$x_{1}#%", "=f(1)", "|", "`*`"];

fn figures(format: &str) -> [String; 3] {
    let input = r#"<b>&amp; \N $x_{1}#% ""#;
    [("table -", &[][..]), ("automaton -", &[]), ("parse -", &[input])].map(|(command, more)| {
        let ran = grammar_with(&format!("{command} --format {format}"), more, MARKUP);
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        ran.stdout
    })
}

#[track_caller]
pub fn texts_of_picture(picture: &str) -> Vec<String> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(picture, options).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| node.text()).map(String::from).collect()
}

/// Checks that the pictures are XML, and that each name stands in them as text.
#[track_caller]
fn check_pictures(pictures: [String; 3]) {
    for (picture, count) in pictures.iter().zip([7, 7, 4]) {
        let texts = texts_of_picture(picture);
        for name in &NAMES[..count] {
            assert!(texts.contains(&name.to_string()), "{name} in {texts:?}");
        }
    }
}

#[test]
fn svg_keeps_text_as_text() {
    check_pictures(figures("svg"));
}

#[test]
#[ignore = "needs Graphviz; .ci/run runs it"]
fn graphviz_keeps_text_as_text() {
    check_pictures(figures("dot").map(|text| {
        let ran = run("dot", &["-Tsvg"], &text);
        assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
        ran.stdout
    }));
}

#[test]
fn csv_reads_back_and_holds_no_formula() {
    let [table, automaton, parse] = figures("csv");
    let header = csv::Reader::from_reader(table.as_bytes()).headers().unwrap().clone();
    let expected = NAMES.map(|name| name.replace('=', "'="));
    assert_eq!(header.iter().skip(1).take(7).collect::<Vec<_>>(), expected);
    for text in [automaton, parse] {
        assert!(
            csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).count() > 5
        );
    }
}

#[test]
fn markdown_and_latex_are_escaped() {
    let [markdown, latex] = ["markdown", "latex"].map(|format| {
        let small = |command: &str, more: &[&str]| {
            grammar_with(&format!("{command} --format {format}"), more, r"S -> '<b>&\\_{$|`αΩ'")
                .stdout
        };
        [
            small("table -", &[]),
            small("automaton -", &[]),
            small("parse - --all", &[r"<b>&\_{$|`αΩ"]),
        ]
        .concat()
    });
    assert_snapshot!(markdown + &latex);
}

#[test]
fn a_large_automaton_is_drawn_around_one_state() {
    let ran = grammar("automaton ubl --format svg");
    assert!(ran.stderr.contains("--state") && ran.stdout.matches(">state ").count() < 50);
}

#[test]
fn a_result_with_no_figure_says_so() {
    let ran = grammar("sets examples/grammars/expression.txt --why E --format svg");
    assert_eq!(
        (ran.status, ran.stderr.as_str()),
        (2, "error: this result has no table, tree or graph to write as `svg`\n")
    );
}
