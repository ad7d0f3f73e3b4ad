//! `ublc doc`, and the page that it makes.

use super::*;

#[test]
fn the_reference_is_what_doc_prints() {
    let page = Folder::with(&[]).ublc("doc").output();
    if is_recording() {
        fs::write("docs/modules.md", &page).unwrap();
    }
    assert!(
        page == fs::read_to_string("docs/modules.md").unwrap(),
        "run `ublc doc > docs/modules.md`"
    );
}

#[test]
fn every_standard_item_has_its_text() {
    for module in stems_in("std") {
        let page = Folder::with(&[]).ublc(&format!("doc {module}")).output();
        let items: Vec<&str> = page.lines().filter(|line| line.starts_with("- `")).collect();
        assert!(!items.is_empty() && items.iter().all(|item| item.ends_with("`  ")), "{page}");
    }
}

#[test]
fn a_file_gives_its_public_items() {
    let text = "// A board.\n// Of cells.\n\nuse math;\n/// Hidden.\nvar _cells: [9]u8;\n\
        /// One.\n///\n/// Two.\n// Not this.\ndeep act at(\n  x: u8, // Nor this.\n  y: u8,\n) -> i16 {\n\
        /// Local.\nreturn math.abs((x + y) as i16); }\n\
        const TICK = '`';\nvar a, _b: u8;\nenum Way { /// North.\nUp = (1), Down }\n";
    let expected = "# `board`\n\nA board.\nOf cells.\n\n\
        - `deep act at(x: u8, y: u8) -> i16`  \n  One.\n\n  Two.\n\
        - `` const TICK = '`' ``\n- `var a: u8`\n- `enum Way`\n  - `Up = (1)`  \n    North.\n  - `Down`\n";
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for text in [text, &saved] {
        assert_eq!(Folder::with(&[("board.ubl", text)]).ublc("doc board.ubl").output(), expected);
    }
}

#[test]
fn what_cannot_be_documented_is_refused() {
    let folder = Folder::with(&[("bad.ubl", "act f( {}"), ("a.tal", "")]);
    for (subject, status, cause) in [
        ("scren", 1, "did you mean `screen`?"),
        ("screen.line", 1, "did you mean `screen`?"),
        ("bad.ubl", 1, "bad.ubl:1:"),
        ("a.tal", 2, "is not UBL"),
    ] {
        let ran = folder.ublc(&format!("doc {subject}"));
        assert!(
            ran.status == status && ran.stdout.is_empty() && ran.stderr.contains(cause),
            "{ran:?}"
        );
    }
}
