use super::*;

const UNTIDY: &str = "act main( ){print( 0x1F );}";
const TIDY: &str = "act main() {\n    print(0x1F);\n}\n";

fn text_of(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

#[test]
fn the_modules_and_the_examples_are_formatted() {
    assert_eq!(Folder::with(&[]).ublc("fmt --check @/std @/examples @/tests/std").output(), "");
}

#[test]
fn files_are_formatted_in_place_and_a_broken_one_is_left() {
    let folder = Folder::with(&[
        ("a.ubl", "act f( {"),
        ("b.ubl", UNTIDY),
        (".c.ubl", UNTIDY),
        ("d.txt", UNTIDY),
    ]);
    let ran = folder.ublc("fmt . missing.ubl");
    assert!(
        ran.status == 1 && ran.stderr.contains("a.ubl:1:") && ran.stderr.contains("missing.ubl"),
        "{ran:?}"
    );
    assert_eq!(
        ["a.ubl", "b.ubl", ".c.ubl", "d.txt"].map(|it| text_of(&folder, it)),
        ["act f( {", TIDY, UNTIDY, UNTIDY]
    );
}

#[test]
fn check_shows_a_diff_and_changes_nothing() {
    let folder = Folder::with(&[("a.ubl", "var a:u8;\n"), ("b.ubl", TIDY)]);
    let ran = folder.ublc("fmt --check a.ubl b.ubl");
    assert_eq!(
        (ran.status, &*ran.stdout),
        (1, "--- a.ubl\n+++ a.ubl\n@@ -1 +1 @@\n-var a:u8;\n+var a: u8;\n")
    );
    assert_eq!(text_of(&folder, "a.ubl"), "var a:u8;\n");
}

#[test]
fn a_pipe_is_formatted() {
    let mut command = Folder::with(&[]).command("fmt -");
    command.current_dir(".");
    assert_eq!(finish(&mut command, UNTIDY.as_bytes()).output(), TIDY);
    let ran = finish(&mut command, b"var");
    assert_eq!((ran.status, &*ran.stdout), (1, ""));
}

#[test]
fn line_ends_and_a_byte_order_mark_are_kept() {
    let saved = |text: &str| format!("\u{feff}// a\n{text}").replace('\n', "\r\n");
    let folder = Folder::with(&[("a.ubl", &saved(UNTIDY))]);
    folder.ublc("fmt a.ubl").output();
    assert_eq!(text_of(&folder, "a.ubl"), saved(TIDY));
    folder.ublc("fmt --check a.ubl").output();
}

#[cfg(unix)]
#[test]
fn a_link_and_the_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("a.ubl", UNTIDY), ("b.ubl", UNTIDY)]);
    symlink("a.ubl", folder.path("link.ubl")).unwrap();
    fs::set_permissions(folder.path("a.ubl"), fs::Permissions::from_mode(0o600)).unwrap();
    fs::set_permissions(folder.path("b.ubl"), fs::Permissions::from_mode(0o444)).unwrap();
    assert!(folder.ublc("fmt link.ubl b.ubl").stderr.contains("`b.ubl`: it is read-only"));
    assert_eq!([text_of(&folder, "a.ubl"), text_of(&folder, "b.ubl")], [TIDY, UNTIDY]);
    assert_eq!(fs::metadata(folder.path("a.ubl")).unwrap().permissions().mode() & 0o777, 0o600);
}
