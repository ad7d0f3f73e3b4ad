//! `ublc assignment`, `ublc grammar mark` and `ublc grammar generate`, through the built program.

mod grammars;

use std::process::Command;

use insta::assert_snapshot;
use serde_json::Value;

use crate::programs::fenced_blocks;
use crate::support::folder::{Folder, finish};

const SHORT: &str = "version = 1\ntitle = 'T'\n[[question]]\nask = 'first'\npoints = 2.5\n[[question]]\nask = 'table'";
/// Each of these would be code in a spreadsheet, a page or LaTeX.
const AWKWARD_CLASS: &str = "id,name\n=1+a,@SUM(x)\nb\\{_%,</script><b>\\input{x} Łę 김 😀 #$&^~";

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// The cells of some columns, for each row of a CSV text.
fn columns(csv: &str, names: &[&str]) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let header = reader.headers().unwrap().clone();
    let cell = |row: &csv::StringRecord, name| {
        row[header.iter().position(|it| it == name).unwrap()].to_owned()
    };
    let rows = reader.records().map(Result::unwrap);
    rows.map(|row| names.iter().map(|&name| cell(&row, name)).collect::<Vec<_>>().join(" ¦ "))
        .collect()
}

/// A block with a name is a file. The answers there were stored with version 1, and must always be marked.
#[test]
fn the_manual_leads_from_nothing_to_a_marked_class() {
    let (page, folder, mut commands) =
        (std::fs::read_to_string("docs/homework.md").unwrap(), Folder::with(&[]), 0);
    for (kind, block) in fenced_blocks(&page) {
        if let Some((_, name)) = kind.split_once(' ') {
            folder.write(name, format!("{block}\n"));
        }
        for step in format!("\n{block}").split("\n$ ").skip(1).filter(|_| kind == "shell-session") {
            let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
            let found = match line.split_once(' ').unwrap() {
                ("cat", name) => text(&folder, name),
                (_, arguments) => folder.ublc(arguments).output().replace('\\', "/"),
            };
            assert_eq!(found.trim_end(), expected.trim_end(), "{line}");
            commands += 1;
        }
    }
    assert_eq!(commands, 5);
}

#[test]
fn the_examples_key_gets_full_marks_and_no_sheet_holds_it() {
    let folder = Folder::with(&[("class.csv", "s1")]);
    folder.ublc("assignment set @/examples/homework.toml class.csv -o set").output();
    folder
        .ublc("assignment mark @/examples/homework.toml class.csv set/lecturer/key -o marks")
        .output();
    assert_eq!(
        columns(&text(&folder, "marks/marks.csv"), &["result", "total", "out_of"]),
        ["marked ¦ 50 ¦ 50"]
    );

    let page = text(&folder, "set/students/s1.html");
    let given = page.split_once("id=\"given\">").unwrap().1.split_once("</script>").unwrap().0;
    let [sheet, key]: [Value; 2] = [given, &text(&folder, "set/lecturer/key/s1.json")]
        .map(|it| serde_json::from_str(it).unwrap());
    for (question, answer) in
        sheet["questions"].as_array().unwrap().iter().zip(key["answers"].as_array().unwrap())
    {
        // A short text, such as `yes` or a rule, is in the question by right.
        let cells = answer["rows"].as_array().unwrap().iter().flat_map(|it| it.as_array().unwrap());
        let lines = cells.flat_map(|it| it.as_str().unwrap().lines());
        for line in lines.filter(|it| {
            it.contains(['•', '⇒', '|'])
                || it.contains("reduce ")
                || it.contains(" = ") && it.contains('.')
        }) {
            let is_shown = |it: &Value| it.to_string().contains(line);
            assert!(!is_shown(question) && (line.contains('.') || !is_shown(&sheet)), "{line}");
        }
    }
    assert!(!page.contains("seed") && !page.contains("page/ask.js\":"));
}

#[test]
fn no_file_stops_the_rest_and_none_is_lost() {
    let class: String = (1..=9).map(|it| format!("s{it},Student {it}\n")).collect();
    let folder = Folder::with(&[("a.toml", SHORT), ("class.csv", &class)]);
    folder.ublc("assignment set a.toml class.csv -o set").output();
    let key = |student: &str| text(&folder, &format!("set/lecturer/key/{student}.json"));
    let files = [
        (
            "in/Student 1_77/answers (1).json",
            format!("\u{feff}{}", key("s1").replace('\n', "\r\n")),
        ),
        ("in/copy.json", key("s1")),
        ("in/s2.json", key("s2")),
        ("in/s2 (1).json", key("s2").replace("acc", "")),
        ("in/s3.json", key("s3")[..99].into()),
        ("in/s4.html", text(&folder, "set/students/s4.html")),
        ("in/s5.json", key("s6").replace("\"s6\",\n", "\"s5\",\n")),
        ("in/s7.json", key("s7").replace("\"version\": 1", "\"version\": 2")),
        ("in/s8.json", " ".repeat(2 << 20)),
        ("in/s9.json", "[".repeat(100_000)),
        ("in/x.json", key("s1").replace("\"s1\",\n", "\"=x\",\n")),
        ("in/.DS_Store", String::new()),
    ];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder.write("in/photo.jpg", [0xff, 0xd8]);
    let line = "assignment mark a.toml class.csv in -o in/marks";
    assert!(folder.ublc(line).output().starts_with("Marked 1 of 9 students.\n"));
    let marks = text(&folder, "in/marks/marks.csv");
    assert_snapshot!(columns(&marks, &["id", "result", "total", "file", "note"]).join("\n"));

    // The marks may have been changed by hand, so only the same results are written again.
    folder.ublc(line).output();
    folder.write("in/s6.json", key("s6"));
    folder.refuses(line, 1, "add `--replace`");
    assert_eq!(text(&folder, "in/marks/marks.csv"), marks);
    assert!(folder.ublc(&format!("{line} --replace")).output().starts_with("Marked 2 of"));
}

#[test]
fn students_text_stays_text() {
    let folder = Folder::with(&[("a.toml", SHORT), ("class.csv", AWKWARD_CLASS)]);
    folder.ublc("assignment set a.toml class.csv -o set").output();
    assert_eq!(text(&folder, "set/students/b____.html").matches("</script>").count(), 3);
    assert!(!text(&folder, "set/students/b____.tex").contains("\\input"));
    let mut answers: Value =
        serde_json::from_slice(&folder.read("set/lecturer/key/_1_a.json")).unwrap();
    answers["answers"][0]["rows"][0][0] = "\u{1b}[2J".into();
    folder.write("in/-a.json", answers.to_string());
    folder.ublc("assignment mark a.toml class.csv in -o marks").output();
    assert_eq!(
        columns(&text(&folder, "marks/marks.csv"), &["id", "name", "file"])[0],
        "'=1+a ¦ '@SUM(x) ¦ '-a.json"
    );
    assert!(text(&folder, "marks/feedback/_1_a.txt").contains("`\\u{1b}"));
}

#[test]
#[ignore = "needs pdflatex and TikZ; .ci/run runs it"]
fn every_kind_of_sheet_fits_its_pages() {
    let large = ["sets", "items", "table", "moves", "leftmost"]
        .map(|ask| format!("[[question]]\nask = '{ask}'\n"));
    let awkward = format!("{}/tests/slides/awkward.txt", env!("CARGO_MANIFEST_DIR"));
    let large = format!(
        "version = 1\ntitle = '{}'\ngenerate = {{ rules = '24..26' }}\n{}\
         [[question]]\nask = 'table'\nfile = '{awkward}'\n[[question]]\nask = 'sets'\nfile = '{awkward}'\n",
        "50% of \\everything_ ".repeat(9),
        large.concat()
    );
    let folder = Folder::with(&[("large.toml", &large), ("class.csv", AWKWARD_CLASS)]);
    for assignment in ["@/examples/homework.toml", "large.toml"] {
        folder.ublc(&format!("assignment set {assignment} class.csv -o set --replace")).output();
        for name in ["sheets", "key"] {
            let mut command = Command::new("pdflatex");
            command.args(["-interaction=batchmode", "-halt-on-error", name]);
            let status = finish(command.current_dir(folder.path("set/lecturer")), b"").status;
            let log = String::from_utf8_lossy(&folder.read(&format!("set/lecturer/{name}.log")))
                .into_owned();
            let is_fault = |line: &&str| {
                ["!", "Overfull", "Missing character"].iter().any(|it| line.starts_with(it))
            };
            assert_eq!((status, log.lines().find(is_fault)), (0, None), "{name} of {assignment}");
        }
    }
}
