//! Drives the built `ublc lsp` as an editor would. In a text, `‸` marks the cursor.

mod capabilities;
mod files;
mod protocol;

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::editor::{self, Editor, position};

/// The URI that an editor on Unix gives for a path.
fn uri_of(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?');
    format!("file://{}", utf8_percent_encode(path.to_str().unwrap(), ESCAPED))
}

fn path_of(uri: &str) -> String {
    percent_decode_str(uri.strip_prefix("file://").unwrap()).decode_utf8().unwrap().into()
}

const BOARD: &str = "\
// Cells in a grid.

/// The cells in a row.
const WIDTH = 4 * 4;

struct Cell {
    /// Who holds it.
    owner: Side,
    next: *Cell,
}
enum Side { Left = 3, Right = 0 }
var _hidden: u8;
var cells: [WIDTH]Cell;
/// Finds a cell.
act at(x: u16) -> *Cell { _hidden = 1; return &cells[x % WIDTH]; }
";

const MAIN: &str = "\
use \"board.ubl\";
use math;
act main() {
    var größe: i16 = 1; /* 😀 */ var cell: board.Cell = { owner: board.Side.Left };
    println(\"😀\", math.abs(größe), board.at(board.WIDTH).owner == cell.owner, 2 + 3);
    {@ `größe POP2 `board.WIDTH POP2 @}
}
";

/// A folder with a space in its name, and an editor on it.
struct Project {
    folder: TempDir,
    editor: Editor,
    /// What each open buffer holds.
    buffers: BTreeMap<String, String>,
}

impl Project {
    fn new() -> Project {
        Project::with(editor::capabilities())
    }

    fn with(capabilities: Value) -> Project {
        let folder = TempDir::with_prefix("my é ").unwrap();
        for (name, text) in [("board.ubl", BOARD), ("main.ubl", MAIN)] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let root = uri_of(&folder.path().canonicalize().unwrap());
        let editor = Editor::with(Some(root.as_str()), capabilities);
        Project { editor, folder, buffers: BTreeMap::new() }
    }

    fn uri(&self, name: &str) -> String {
        uri_of(&self.folder.path().canonicalize().unwrap().join(name))
    }

    fn text(&self, uri: &str) -> String {
        let saved = || fs::read_to_string(path_of(uri)).unwrap();
        self.buffers.get(uri).cloned().unwrap_or_else(saved)
    }

    /// Opens or replaces a buffer, and gives its diagnostics.
    fn edit(&mut self, name: &str, text: &str) -> Vec<Value> {
        let uri = self.uri(name);
        match self.buffers.insert(uri.clone(), text.into()) {
            None => self.editor.open(&uri, text),
            Some(_) => self.editor.change(&uri, None, text),
        }
    }

    fn ask(
        &mut self,
        method: &str,
        name: &str,
        marked: &str,
        mut more: Value,
    ) -> Result<Value, String> {
        let cursor = position(marked, marked.find('‸').unwrap_or(0));
        self.edit(name, &marked.replace('‸', ""));
        more["textDocument"] = json!({ "uri": self.uri(name) });
        more["range"] = json!({ "start": cursor, "end": cursor });
        more["position"] = cursor;
        self.editor.request(&format!("textDocument/{method}"), more)
    }

    /// Asks in `MAIN`, with the cursor as in a part of it.
    fn ask_at(&mut self, method: &str, part: &str, more: Value) -> Result<Value, String> {
        assert!(MAIN.contains(&part.replace('‸', "")), "{part}");
        self.ask(method, "main.ubl", &MAIN.replacen(&part.replace('‸', ""), part, 1), more)
    }

    /// `file:line text`.
    fn show(&self, location: &Value) -> String {
        let (uri, range) = (location["uri"].as_str().unwrap(), &location["range"]);
        let (text, line) = (self.text(uri), range["start"]["line"].as_u64().unwrap() + 1);
        format!("{}:{line} {}", uri.rsplit('/').next().unwrap(), &text[bytes(&text, range)])
    }

    fn completions(&mut self, marked: &str) -> Vec<String> {
        let items = self.ask("completion", "main.ubl", marked, json!({})).unwrap();
        list(&items).iter().map(|item| item["label"].as_str().unwrap().into()).collect()
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value}"))
}

fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |place: &Value| {
        (0..=text.len()).find(|&at| text.is_char_boundary(at) && position(text, at) == *place)
    };
    offset(&range["start"]).unwrap()..offset(&range["end"]).unwrap()
}

fn edited(text: &str, edits: &Value) -> String {
    let mut result = text.to_owned();
    for edit in list(edits).iter().rev() {
        result.replace_range(bytes(text, &edit["range"]), edit["newText"].as_str().unwrap());
    }
    result
}

#[test]
fn diagnostics_follow_the_edits_at_the_right_columns() {
    let mut project = Project::new();
    for (start, end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let text =
            format!("{start}act main() {{ print(\"😀é\", nope); {end}    var idle: u8;{end}}}");
        let errors = project.edit("new.ubl", &text);
        assert_eq!(
            (&errors[0]["code"], &errors[0]["severity"]),
            (&json!("unknown-name"), &json!(1))
        );
        assert_eq!(&text[bytes(&text, &errors[0]["range"])], "nope");

        let call = ["print", "; "]
            .map(|part| position(&text, text.find(part).unwrap() + usize::from(part == "; ")));
        let warnings = project.editor.change(&project.uri("new.ubl"), Some(call), "");
        let text = text.replace("print(\"😀é\", nope);", "");
        assert_eq!((warnings.len(), &warnings[0]["severity"]), (1, &json!(2)));
        assert_eq!(&text[bytes(&text, &warnings[0]["range"])], "idle");
    }
}

#[test]
fn a_module_needs_no_main_and_its_unsaved_text_is_what_counts() {
    let mut project = Project::new();
    assert_eq!(
        [project.edit("board.ubl", BOARD), project.edit("main.ubl", MAIN)],
        [[], []] as [[Value; 0]; 2]
    );
    let (board, main) = (project.uri("board.ubl"), project.uri("main.ubl"));
    let latest_of_main = |project: &mut Project| {
        assert!(project.editor.request("nothing", json!({})).is_err());
        let latest = project.editor.published.iter().rfind(|it| it["uri"] == *main).unwrap();
        list(&latest["diagnostics"])
            .iter()
            .map(|it| {
                (it["message"].as_str().unwrap().to_owned(), it["range"]["start"]["line"].clone())
            })
            .collect::<Vec<_>>()
    };
    project.edit("board.ubl", &BOARD.replace("act at", "act find"));
    assert!(latest_of_main(&mut project)[0].0.contains("has no item `at`"));
    project.edit("board.ubl", &BOARD.replace("= 1;", "= true;"));
    let errors = latest_of_main(&mut project);
    assert!(errors[0].0.starts_with("in `board.ubl`: ") && errors[0].1 == 0, "{errors:?}");
    project.editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": board } }));
    assert_eq!(latest_of_main(&mut project), []);
}

#[test]
fn a_buffer_with_no_file_is_checked_and_can_be_used() {
    let mut project = Project::new();
    assert_eq!(
        project.editor.open("untitled:Untitled-1", "use math; var a: u8 = math.ONE;").len(),
        1
    );
    assert_eq!(project.edit("user.ubl", "use \"fresh.ubl\"; const A = fresh.B;").len(), 1);
    project.edit("fresh.ubl", "const B = 1;");
    assert!(project.editor.request("nothing", json!({})).is_err());
    assert_eq!(project.editor.published[0]["diagnostics"], json!([]));
}

#[test]
fn hover_gives_the_type_the_size_the_value_and_the_text() {
    let mut project = Project::new();
    let places = [
        "abs(grö‸ße",
        "at(board.‸WIDTH",
        "board.at‸",
        ").own‸er",
        "Side.Le‸ft",
        "board.C‸ell",
        "math.a‸bs",
        "‸board.at",
        "pr‸intln",
        "2 ‸+ 3",
        "`gr‸öße",
        "act m‸ain",
        "{‸\n",
    ];
    let hovers = places.map(|place| {
        let hover = project.ask_at("hover", place, json!({})).unwrap();
        let Some(text) = hover["contents"]["value"].as_str() else {
            return format!("{place:?}: nothing\n");
        };
        format!("{place}: on `{}`\n{text}\n", &MAIN[bytes(MAIN, &hover["range"])])
    });
    insta::assert_snapshot!(hovers.join("\n"));
}

#[test]
fn definition_leads_into_other_files_and_standard_modules() {
    let mut project = Project::new();
    for (place, expected) in [
        ("`größe‸", "main.ubl:4 größe"),
        ("== ‸cell", "main.ubl:4 cell"),
        ("{ ‸owner", "board.ubl:8 owner"),
        ("board.‸Cell", "board.ubl:6 Cell"),
        ("use \"bo‸ard", "board.ubl:1 "),
    ] {
        let location = project.ask_at("definition", place, json!({})).unwrap();
        assert_eq!(project.show(&location), expected);
    }
    let location = project.ask_at("definition", "math.‸abs", json!({})).unwrap();
    assert!(
        project.show(&location).starts_with("math.ubl:")
            && project.show(&location).ends_with(" abs")
    );
    assert_eq!(project.ask_at("definition", "‸println", json!({})), Ok(Value::Null));
}

#[test]
fn references_are_found_in_files_that_are_not_open() {
    let mut project = Project::new();
    fs::create_dir(project.folder.path().join("more")).unwrap();
    let other = "use \"../board.ubl\" as b;\nconst WIDTH = b.WIDTH;\nconst TWICE = WIDTH * 2;";
    fs::write(project.folder.path().join("more/other.ubl"), other).unwrap();
    let marked = BOARD.replacen("WIDTH", "W‸IDTH", 1);
    let uses = [
        "board.ubl:13 WIDTH",
        "board.ubl:15 WIDTH",
        "main.ubl:5 WIDTH",
        "main.ubl:6 WIDTH",
        "other.ubl:2 WIDTH",
    ];
    for with_declaration in [true, false] {
        let context = json!({ "context": { "includeDeclaration": with_declaration } });
        let found = project.ask("references", "board.ubl", &marked, context).unwrap();
        let declaration = with_declaration.then_some("board.ubl:4 WIDTH");
        let found: Vec<String> = list(&found).iter().map(|it| project.show(it)).collect();
        assert_eq!(found, declaration.into_iter().chain(uses).collect::<Vec<_>>());
    }
}

#[test]
fn rename_changes_every_file_and_raw_blocks_too() {
    for (place, old, new) in [
        ("{ ‸owner", "owner", "主"),
        ("`board.‸WIDTH", "WIDTH", "W"),
        ("var ‸größe", "größe", "size"),
    ] {
        let mut project = Project::new();
        let range = project.ask_at("prepareRename", place, json!({})).unwrap();
        assert_eq!(&MAIN[bytes(MAIN, &range)], old);
        let changes =
            &project.ask_at("rename", place, json!({ "newName": new })).unwrap()["changes"];
        for (name, text) in [("main.ubl", MAIN), ("board.ubl", BOARD)] {
            let edits = changes.get(project.uri(name));
            assert_eq!(
                edits.map_or(text.into(), |edits| edited(text, edits)),
                text.replace(old, new)
            );
        }
    }
}

#[test]
fn a_rename_that_would_do_harm_is_refused() {
    let mut project = Project::new();
    for (place, new, why) in [
        ("board.‸at", "while", "`while` is not a name"),
        ("board.‸at", "cells", "declared twice"),
        ("board.‸at", "_at", "is private"),
        ("math.‸abs", "size", "standard module"),
        ("‸math.abs", "sums", "`as` in its `use`"),
        ("‸board.at", "grid", "name of its file"),
        ("‸println", "say", "built-in"),
    ] {
        let refusal = project.ask_at("rename", place, json!({ "newName": new })).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
    for (text, why) in [
        (
            "var a: u8; act f(‸b: u8) -> u8 { return a + b; }",
            "would change what a use of `a` refers to",
        ),
        ("act ‸main() {}", "a program starts at `main`"),
        ("var ‸b: u8; act f() { b b b; }", "fix that error first"),
    ] {
        let refusal =
            project.ask("rename", "new.ubl", text, json!({ "newName": "a" })).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
}

#[test]
fn completion_after_a_dot_follows_the_types() {
    let mut project = Project::new();
    let start = "use \"board.ubl\"; device Pad = 0x80 { _: u16, held: u8 }\nact f(cell: *board.Cell) {\n    var all: [2]board.Cell;\n    ";
    let (fields, sides) = (&["owner", "next"][..], &["Left", "Right"][..]);
    for (line, expected) in [
        ("cell.‸", fields),
        ("if all[1 + (2)].next.ow‸", fields),
        ("print(1, board.at(3).‸", fields),
        ("var copy = (*cell).‸", fields),
        ("match cell.owner { board.Side.‸ }", sides),
        ("cell.owner = board.Side.‸;", sides),
        ("while Pad.‸", &["held"]),
        ("var c: board.‸", &["WIDTH", "Cell", "Side", "cells", "at"]),
        ("all.‸", &[]),
        ("nope.‸", &[]),
        ("// cell.‸", &[]),
        ("print(\"cell.‸", &[]),
    ] {
        for end in ["", "\n}\n", "\n    f(cell);\n}\nact main() {}\n"] {
            assert_eq!(
                project.completions(&format!("{start}{line}{end}")),
                expected,
                "{line}{end}"
            );
        }
    }
}

#[test]
fn completion_of_a_name_offers_what_is_in_scope() {
    let mut project = Project::new();
    let names = project.completions("var top: u8;\nact f(given: u8) {\n    var outer: u8;\n    { var gone: u8; }\n    for i in 0..9 {\n        var print: u8;\n        o‸\n    }\n}\nact later(other: u8) {}");
    assert_eq!(names[..7], ["print", "i", "outer", "given", "top", "f", "later"]);
    let count = |name: &str| names.iter().filter(|it| *it == name).count();
    assert_eq!(
        ["print", "println", "while", "u16", "gone", "other"].map(count),
        [1, 1, 1, 1, 0, 0]
    );
    assert!(project.completions("use ‸").contains(&"screen".into()));
    assert!(!project.completions("act f(given: u8) {}‸").contains(&"given".into()));
}

#[test]
fn symbols_are_the_items_with_their_members() {
    let symbols = Project::new().ask("documentSymbol", "board.ubl", BOARD, json!({})).unwrap();
    let names = |symbols: &Value| {
        list(symbols)
            .iter()
            .map(|it| BOARD[bytes(BOARD, &it["selectionRange"])].to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(names(&symbols), ["WIDTH", "Cell", "Side", "_hidden", "cells", "at"]);
    assert_eq!(names(&symbols[2]["children"]), ["Left", "Right"]);
    assert_eq!(&BOARD[bytes(BOARD, &symbols[2]["range"])], "enum Side { Left = 3, Right = 0 }");
}

#[test]
fn formatting_is_one_edit_unless_the_text_is_broken() {
    let (mut project, options) =
        (Project::new(), json!({ "options": { "tabSize": 2, "insertSpaces": true } }));
    for mark in ["", "\u{feff}"] {
        let text = format!("{mark}// 😀\nvar a=\"é\" ;\nvar b: u8;\n");
        let edits = project.ask("formatting", "a.ubl", &text, options.clone()).unwrap();
        assert_eq!(edits[0]["newText"], "var a = \"é\";\n");
        let formatted = edited(&text, &edits);
        assert_eq!(formatted, format!("{mark}// 😀\nvar a = \"é\";\nvar b: u8;\n"));
        assert_eq!(project.ask("formatting", "a.ubl", &formatted, options.clone()), Ok(json!([])));
    }
    assert_eq!(project.ask("formatting", "a.ubl", "var a=", options), Ok(Value::Null));
}

#[test]
fn quick_fixes_mend_a_cast_a_misspelling_and_a_missing_use() {
    let mut project = Project::new();
    for (marked, mended) in [
        ("act f(é: u8) -> u16 { return ‸é; }", "act f(é: u8) -> u16 { return é as u16; }"),
        (
            "act f(count: u8) { print(\"😀\", ‸cuont); }",
            "act f(count: u8) { print(\"😀\", count); }",
        ),
        ("const A = ‸math.ONE;", "use math;\nconst A = math.ONE;"),
    ] {
        let actions = project
            .ask("codeAction", "a.ubl", marked, json!({ "context": { "diagnostics": [] } }))
            .unwrap();
        assert_eq!(actions[0]["kind"], "quickfix");
        assert_eq!(
            edited(&marked.replace('‸', ""), &actions[0]["edit"]["changes"][project.uri("a.ubl")]),
            mended
        );
        assert_eq!(project.edit("a.ubl", mended), [] as [Value; 0]);
    }
}

#[test]
fn colours_are_relative_and_keep_to_their_lines() {
    let tokens =
        Project::new().ask("semanticTokens/full", "a.ubl", "/* 😀\r\n*/ var é: u8;", json!({}));
    assert_eq!(
        tokens.unwrap()["data"],
        json!([0, 0, 5, 4, 0, 1, 0, 2, 4, 0, 0, 3, 3, 0, 0, 0, 7, 2, 1, 0])
    );
}

#[test]
fn odd_requests_get_answers_and_the_end_has_its_status() {
    let mut project = Project::new();
    project.edit("main.ubl", MAIN);
    let at = |uri: String| json!({ "textDocument": { "uri": uri }, "position": { "line": 999, "character": 999 } });
    for name in ["main.ubl", "closed.ubl"] {
        assert_eq!(
            project.editor.request("textDocument/hover", at(project.uri(name))),
            Ok(Value::Null)
        );
    }
    assert!(project.editor.request("textDocument/hover", json!(7)).is_err());
    project.editor.notify("textDocument/didChange", json!({}));
    assert_eq!(project.editor.request("shutdown", Value::Null), Ok(Value::Null));
    project.editor.notify("exit", Value::Null);
    assert_eq!(project.editor.server.wait().unwrap().code(), Some(0));

    let mut editor = Editor::start(None);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));
}

/// `UBLC_TYPE=FILE` types another program.
#[test]
fn a_program_is_typed_from_its_first_character_to_its_last() {
    let path = std::env::var("UBLC_TYPE").unwrap_or("examples/word_count.ubl".into());
    for text in [fs::read_to_string(path).unwrap(), MAIN.into()] {
        let mut project = Project::new();
        let (uri, mut diagnostics) = (project.uri("typed.ubl"), project.edit("typed.ubl", ""));
        for (at, character) in text.char_indices() {
            let (before, after) = (position(&text, at), position(&text, at + character.len_utf8()));
            diagnostics = project.editor.change(
                &uri,
                Some([before.clone(), before.clone()]),
                &character.to_string(),
            );
            let parameters = json!({
                "textDocument": { "uri": uri }, "position": after, "range": { "start": before, "end": after },
                "context": { "diagnostics": [], "includeDeclaration": true }, "options": { "tabSize": 4, "insertSpaces": true },
            });
            // These parse the text again, so they take turns.
            let slow = ["completion", "references", "formatting", "documentSymbol", "codeAction"];
            let slow = slow[if character == '.' { 0 } else { at % slow.len() }];
            for method in ["hover", "definition", "semanticTokens/full", slow] {
                let answer =
                    project.editor.request(&format!("textDocument/{method}"), parameters.clone());
                let answer = answer.unwrap_or_else(|error| panic!("{error} after {}", &text[..at]));
                if method == "completion" && character == '.' && text[at..].starts_with(".cells") {
                    assert_eq!(answer[0]["label"], "cells", "{}", &text[..at]);
                }
            }
        }
        assert_eq!(diagnostics, [] as [Value; 0]);
        project.editor.notify("exit", Value::Null);
        let mut errors = String::new();
        project.editor.server.stderr.take().unwrap().read_to_string(&mut errors).unwrap();
        assert_eq!(errors, "");
    }
}
