//! Programs that are too wide or too deep to show whole.

use super::*;

#[test]
fn a_deep_expression_shows_at_every_stage() {
    let depth = 1000;
    let program =
        format!("act main() {{ putc({}1{}); }}", "(getc() + ".repeat(depth), ")".repeat(depth));
    for stage in STAGES.into_iter().chain(["ast --binary"]) {
        let text = output(&format!("show {stage} -"), &program);
        let widest = text.lines().map(|line| line.chars().count()).max().unwrap();
        assert!(widest < 200, "{stage} has a line of {widest}");
    }
    let bracketed = output("show ast - --parens", &program);
    assert_eq!(bracketed.trim(), program);
}

#[test]
fn a_large_picture_is_cut_down_with_a_note() {
    let program = format!("act main() {{ {} }}", "if eof() { putc(getc()); }".repeat(120));
    for (stage, note) in [
        ("trace", "only the first 300 of"),
        ("ast", "only the 150 nodes nearest the root"),
        ("attrs", "too many attributes for arrows"),
        ("cfg -O0", "only the first 80 of 241 blocks of `main`"),
    ] {
        let ran = ublc(&format!("show {stage} - --format svg"), &program);
        assert!(ran.stderr.contains(note) && ran.stderr.contains("--act"), "{}", ran.stderr);
        assert!(ran.status == 0 && ran.stdout.len() < 300_000, "{stage}");
        roxmltree::Document::parse(&ran.stdout).unwrap();
    }
    let whole = ublc("show ast - --format svg --full", &program);
    assert_eq!((whole.stdout.matches(">If<").count(), whole.stderr.as_str()), (120, ""));
}
