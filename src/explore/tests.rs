//! Tests the explorer's answers, without a server or a browser.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::*;

fn ask(about: &str, file: &EditorText, mut topic: Value) -> Value {
    topic["about"] = about.into();
    let question = json!({ "subject": { "file": file }, "topic": topic });
    let answer = Answerer::new(Arc::new(NoFiles("this test has no files")))
        .answer(&serde_json::from_value(question).unwrap());
    serde_json::from_str(answer.get()).unwrap()
}

fn program(text: &str, input: &str) -> EditorText {
    EditorText { name: "a.ubl".into(), text: text.into(), input: Some(input.into()) }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

#[test]
fn the_gallery_has_every_example_and_an_input_that_it_accepts() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let grammars = gallery::grammars();
    let offered: Vec<String> =
        gallery::programs().iter().chain(&grammars).map(|it| it.name.clone()).collect();
    for folder in ["", "grammars", "definitions"] {
        for path in std::fs::read_dir(examples.join(folder)).unwrap().map(|it| it.unwrap().path()) {
            let is_example = path.extension().is_some_and(|it| {
                !["in", "out", "arguments", "events", "png", "toml"]
                    .iter()
                    .any(|other| it == *other)
            });
            let name = path.file_name().unwrap().to_str().unwrap().to_owned();
            assert_eq!(offered.contains(&name), is_example, "{name}");
        }
    }
    for grammar in &grammars {
        let parse = ask("grammar", grammar, json!({ "view": "trace", "method": "lalr" }));
        assert!(items(&parse["trace"]["texts"]).contains(&json!("accept")), "{}", grammar.name);
    }
}

#[test]
fn places_count_as_a_browser_does() {
    let text = "// 😀 é\nact main() { var 값: u8 = 1; println(\"😀\", 값); }";
    let units: Vec<u16> = text.encode_utf16().collect();
    let check = ask("program", &program(text, ""), json!({ "view": "check" }));
    let words = items(&check["colours"]).iter().map(|colour| {
        let [start, end] = [0, 1].map(|index| colour[index].as_u64().unwrap() as usize);
        String::from_utf16(&units[start..end]).unwrap()
    });
    assert_eq!(
        words.collect::<Vec<_>>().join("|"),
        "// 😀 é|act|main|(|)|{|var|값|:|u8|=|1|;|println|(|\"😀\"|,|값|)|;|}"
    );
}

#[test]
fn the_windows_of_a_run_are_the_whole_run() {
    let text =
        "act main() { var c = getc(); while !eof() { putc(c); c = getc(); for _ in 0..20 {} } }";
    let file = program(text, "안녕 😀!");
    let run =
        |window| ask("program", &file, json!({ "view": "run", "level": "O0", "window": window }));
    let (whole, mut moments) = (run(0), Vec::new());
    let count = whole["instructions"].as_u64().unwrap();
    for window in 0..=count / 1000 + 1 {
        moments.extend_from_slice(items(&run(window)["moments"]));
    }
    let options = crate::Options { level: crate::Level::O0, ..Default::default() };
    let rom = crate::compile(&crate::Input::new("a.ubl", text), &options).rom.unwrap();
    assert_eq!(count, crate::run(&rom, "안녕 😀!".as_bytes(), u64::MAX).instructions);
    assert!(count > 2000);
    assert_eq!(moments.len() as u64, count + 1);
    assert_eq!((&moments[0]["address"], &moments[0]["stacks"]), (&json!(256), &json!(["", ""])));
    let last = moments.last().unwrap();
    assert_eq!(
        [&last["address"], &last["written"], &last["read"]],
        [&Value::Null, &json!(6), &json!(12)]
    );
    assert_eq!(whole["output"], "안녕 😀!");
}

#[test]
fn a_stack_fault_ends_a_run_at_its_instruction() {
    let file = program("act main() { {@ POP @} }", "");
    let run = ask("program", &file, json!({ "view": "run", "level": "O0", "window": 0 }));
    assert_eq!(items(&run["moments"]).len() as u64, run["instructions"].as_u64().unwrap() + 1);
    assert_eq!(items(&run["moments"]).last().unwrap()["instruction"], "POP");
    assert!(run["ending"].as_str().unwrap().contains("the working stack ran empty in `main`"));
}

/// The page marks exercises by using these reasons. So they must match the table exactly, and
/// explain every entry.
#[test]
fn the_reasons_of_a_row_are_those_of_its_cells() {
    for grammar in gallery::grammars().iter().filter(|it| it.name != "ubl.lalrpop") {
        for method in ["ll1", "lr0", "slr", "lalr", "lr1"] {
            let table = ask("grammar", grammar, json!({ "view": "table", "method": method }));
            for (row, entries) in items(&table["rows"]).iter().enumerate().take(25) {
                let why = ask(
                    "grammar",
                    grammar,
                    json!({ "view": "whyrow", "method": method, "row": row }),
                );
                let mut cells = Vec::new();
                for (column, reasons) in items(&why["cells"]).iter().enumerate() {
                    let (present, absent) =
                        (items(&reasons["present"]), reasons["absent"].as_object().unwrap());
                    let codes: Vec<&str> =
                        present.iter().map(|it| it[0].as_str().unwrap()).collect();
                    cells.extend((!codes.is_empty()).then(|| json!([column, codes.join("/")])));
                    for lines in present.iter().map(|it| &it[1]).chain(absent.values()) {
                        assert!(lines[0].as_str().is_some_and(|it| !it.is_empty()), "{reasons}");
                    }
                    assert!(codes.iter().all(|&code| code == "acc" || !absent.contains_key(code)));
                }
                let mut expected = items(&entries["cells"]).to_vec();
                expected.sort_by_key(|cell| cell[0].as_u64());
                assert_eq!(cells, expected, "{} by {method}, row {row}", grammar.name);
            }
        }
    }
}

#[test]
fn every_prefix_of_a_program_has_an_answer_at_every_stage() {
    let (answerer, text) = (
        Answerer::new(Arc::new(NoFiles("this test has no files"))),
        include_str!("../../examples/bridge.ubl"),
    );
    let views = ["check", "tokens", "trace", "ast", "symbols", "attrs", "cfg", "tal", "dis", "run"];
    for end in (0..text.len()).step_by(7).chain([text.len()]) {
        for (index, view) in views.into_iter().enumerate() {
            let topic = json!({
                "about": "program", "view": view, "form": "binary", "level": "O2", "act": "main", "after": "", "window": 0,
            });
            let question =
                json!({ "subject": { "file": program(&text[..end], "") }, "topic": topic });
            let answer = answerer.answer(&serde_json::from_value(question).unwrap());
            let needs_whole = index >= 6 && end < text.trim_end().len();
            assert_eq!(answer.get().starts_with(r#"{"declined""#), needs_whole, "{view} at {end}");
        }
    }
}

#[test]
fn every_lesson_is_in_the_page_with_each_command_live() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/lessons");
    let names = std::fs::read_dir(&folder).unwrap().map(|it| it.unwrap().file_name());
    let lessons = names.filter(|it| it.to_str().unwrap().starts_with(char::is_numeric));
    assert_eq!(lessons.count(), lessons::titles().len());
    for (name, _) in lessons::titles() {
        let text = std::fs::read_to_string(folder.join(format!("{name}.md"))).unwrap();
        let page = ask("lesson", &EditorText::default(), json!({ "name": name })).to_string();
        let live = page.matches(r#""printed":""#).count();
        assert_eq!(live, text.matches("\n$ ublc ").count(), "{name}");
    }
}
