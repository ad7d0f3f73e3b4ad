//! Times `ublc lsp` from an edit to its diagnostics, beside the C compiler's check of the same program.
//!
//! `cargo bench --bench editor`. A line is typed into the middle of 3,000, a character at a time, so
//! most of the texts have a syntax error. Each time is that of the round trip through both pipes.

#[expect(dead_code, reason = "the tests use more of it")]
#[path = "../tests/support/editor.rs"]
mod editor;
#[path = "compiler/sources.rs"]
mod sources;

use std::process::Command;
use std::time::Instant;

use editor::{Editor, position};

const LINES: usize = 3000;
const ROUNDS: usize = 5;
const URI: &str = "untitled:large.ubl";
const TYPED: &str = "if table[seed + 1] > sum { println(\"over \", hex(sum), math.abs(-3)); }";

/// The milliseconds that each character takes, in order of size.
fn type_into(text: &str) -> Vec<f64> {
    let (mut editor, mut times) = (Editor::start(None), Vec::new());
    let middle =
        text.len() / 2 + text[text.len() / 2..].find("    while").expect("there is a loop");
    for _ in 0..ROUNDS {
        editor.open(URI, text);
        let mut diagnostics = Vec::new();
        for (column, character) in TYPED.char_indices() {
            let mut place = position(text, middle);
            place["character"] = column.into();
            let start = Instant::now();
            diagnostics = editor.change(URI, Some([place.clone(), place]), &character.to_string());
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
        assert!(diagnostics.is_empty(), "{diagnostics:?}");
    }
    times.sort_by(f64::total_cmp);
    times
}

/// These programs are so plain that a few replacements make them C.
fn in_c(text: &str) -> String {
    let line = |line: &str| match line.trim_start().split_once(' ') {
        Some(("device", _)) => "struct { unsigned char read; } Console; void println(int);".into(),
        Some(("act", rest)) => {
            format!("int {}", rest.replace("seed: u8", "int seed").replace(" -> u8", ""))
        }
        Some(("var", "table: [256]u8;")) => "unsigned char table[256];".into(),
        Some(("var", rest)) => format!("unsigned char {}", rest.replace(": u8", "")),
        Some((keyword @ ("if" | "while"), rest)) => {
            format!("{keyword} ({}", rest.replace(" {", ") {"))
        }
        _ => line.to_owned(),
    };
    text.lines().map(|it| line(it) + "\n").collect()
}

/// The median milliseconds of `cc -fsyntax-only`, from its start to its end.
fn check_in_c(text: &str) -> f64 {
    let file = tempfile::NamedTempFile::with_suffix(".c").expect("there is a temporary folder");
    std::fs::write(&file, in_c(text)).expect("it can be written");
    let once = |_| {
        let start = Instant::now();
        assert!(
            Command::new("cc")
                .arg("-fsyntax-only")
                .arg(file.path())
                .status()
                .expect("`cc` is there")
                .success()
        );
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (0..21).map(once).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() {
    println!("| 3,000 lines | Median, ms | 99th percentile | Slowest | `cc -fsyntax-only`, ms |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    for (name, shape) in sources::SHAPES {
        let times = type_into(&format!("use math;\n{}", shape(LINES)));
        let [median, high, slowest] =
            [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
        println!(
            "| {name} | {median:.1} | {high:.1} | {slowest:.1} | {:.1} |",
            check_in_c(&shape(LINES))
        );
    }
    println!("\nEach row is of {} edits.", ROUNDS * TYPED.len());
}
