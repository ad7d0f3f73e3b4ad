//! Every stage in every format, from a program that is full of markup.

use insta::assert_snapshot;

use super::*;

/// For each stage, a piece of the program that it must show letter for letter.
fn quotation(stage: &str) -> &'static str {
    match stage {
        "trace" => r#""<b>&amp;\"'"#,
        "symbols" => r#"<i>"doc"</i> & \N $x_{1}#% ]]> |`*`|"#,
        "tal" | "dis" => r#""<u>&lt;"\l"#,
        _ => r#""<b>&amp;\"'\\N$x_{1}#%""#,
    }
}

fn shown(stage: &str, format: &str) -> String {
    output(&format!("show {stage} @/markup.ubl --format {format}"), "")
}

#[track_caller]
fn check_picture(stage: &str, picture: &str) {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(picture, options).unwrap();
    let mut texts = document.descendants().filter(|node| node.has_tag_name("text"));
    let wanted = if stage == "rules" { "<=" } else { quotation(stage) };
    assert!(texts.any(|node| node.text().is_some_and(|text| text.contains(wanted))), "{stage}");
}

/// The picture of each stage, and of the rules.
fn pictures(format: &str) -> impl Iterator<Item = (&str, String)> {
    let rules = ("rules", output(&format!("show rules --format {format}"), ""));
    STAGES.into_iter().map(move |stage| (stage, shown(stage, format))).chain([rules])
}

#[test]
fn svg_keeps_text_as_text() {
    pictures("svg").for_each(|(stage, picture)| check_picture(stage, &picture));
}

#[test]
#[ignore = "needs Graphviz; .ci/run runs it"]
fn graphviz_keeps_text_as_text() {
    for (stage, text) in pictures("dot") {
        let ran = run("dot", &["-Tsvg".into()], text.as_bytes());
        assert_eq!((ran.status, ran.stderr.as_str()), (0, ""), "{stage}");
        check_picture(stage, &ran.stdout);
    }
}

#[test]
fn csv_reads_back_and_holds_no_formula() {
    for stage in STAGES {
        let text = shown(stage, "csv");
        let rows: Vec<_> = csv::Reader::from_reader(text.as_bytes()).records().collect();
        let cells: Vec<&str> = rows.iter().flat_map(|row| row.as_ref().unwrap()).collect();
        assert!(cells.iter().any(|cell| cell.contains(quotation(stage))), "{stage}");
        let is_formula = |cell: &&&str| cell.starts_with(['=', '@']) && cell.len() > 2;
        assert_eq!(cells.iter().find(is_formula), None, "{stage}");
    }
}

#[test]
fn markdown_and_latex_are_escaped() {
    let both = |stage| [shown(stage, "markdown"), shown(stage, "latex")].concat();
    assert_snapshot!(["symbols", "cfg"].map(both).concat());
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let program = "/// \x1b[2J\u{9b}\nconst S = \"\x1b[2J\x7f\u{9b}\x07\";\n\
        act main() { print(S); /* \x1b \u{85} */ {@ !&e \"a\x7f\u{9b} &e @} }";
    let stages = STAGES.into_iter().chain(["ast --parens"]);
    for (stage, format) in stages.flat_map(|it| ["text", "json", "markdown"].map(|to| (it, to))) {
        let text = output(&format!("show {stage} - --format {format}"), program);
        assert_eq!(
            text.chars().find(|&it| it.is_control() && it != '\n'),
            None,
            "{stage} {format}"
        );
    }
}
