//! Times the setting and the marking of a class, and the generation of one grammar.
//!
//! `cargo bench --bench homework`. No other tool sets such work, so the peer is what a lecturer would
//! do for one question without it: a run of `ublc grammar diff` for each student.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

const STUDENTS: usize = 60;
const SEEDS: usize = 200;
const RUNS: usize = 5;
const REQUESTS: [&str; 7] = [
    "",
    "--class ll1 --with nullable",
    "--class slr --not lr0",
    "--class lalr --not slr",
    "--class lr1 --not lalr",
    "--with ambiguous",
    "--class lalr --not slr --rules 20..24",
];

/// Runs `ublc` as a whole process, and returns its time in seconds and its output.
fn run(folder: &Path, line: &str) -> (f64, String) {
    let (mut command, start) = (Command::new(env!("CARGO_BIN_EXE_ublc")), Instant::now());
    let words = line.split_whitespace().map(|it| it.replace('@', env!("CARGO_MANIFEST_DIR")));
    let output = command.args(words).current_dir(folder).output().expect("ublc runs");
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stdout).into())
}

fn best(time: impl Fn(usize) -> f64) -> f64 {
    (0..RUNS).map(time).fold(f64::INFINITY, f64::min)
}

/// A wrong answer takes longer to mark, because it needs reasons and an example. So every second
/// student's answers lose the last word of one cell in each question.
fn spoil(path: &Path, random: &mut fastrand::Rng) {
    let mut file: Value =
        serde_json::from_slice(&fs::read(path).expect("it was set")).expect("it is JSON");
    for answer in file["answers"].as_array_mut().expect("it has answers") {
        let rows = answer["rows"].as_array_mut().into_iter().flatten();
        let cells = rows.flat_map(|row| row.as_array_mut().into_iter().flatten());
        let cell = random
            .choice(cells.filter(|it| **it != "").collect::<Vec<_>>())
            .expect("it has a cell");
        let shorter = cell.as_str().and_then(|it| it.rsplit_once(' ')).map_or("", |it| it.0);
        *cell = shorter.to_owned().into();
    }
    fs::write(path, file.to_string()).expect("it can be written");
}

fn main() {
    let scratch = tempfile::tempdir().expect("there is a temporary folder");
    let folder = scratch.path();
    let write =
        |name: &str, text: &str| fs::write(folder.join(name), text).expect("it can be written");
    write("class.csv", &(0..STUDENTS).map(|it| format!("s{it}\n")).collect::<String>());
    let files = "@/examples/homework.toml class.csv";
    let set = best(|it| run(folder, &format!("assignment set {files} -o set{it}")).0);
    let random = &mut fastrand::Rng::with_seed(0);
    for student in (0..STUDENTS).step_by(2) {
        spoil(&folder.join(format!("set0/lecturer/key/s{student}.json")), random);
    }
    let mark = best(|it| {
        let (time, output) =
            run(folder, &format!("assignment mark {files} set0/lecturer/key -o marks{it}"));
        assert!(output.starts_with(&format!("Marked {STUDENTS} of")), "{output}");
        time
    });

    fs::create_dir(folder.join("grammars")).expect("it can be made");
    for student in 0..STUDENTS {
        let sum = ["E + T", "T + E", "E + E"][student % 3];
        write(
            &format!("grammars/{student}.txt"),
            &format!("E -> {sum} | T\nT -> T * F | F\nF -> ( E ) | id"),
        );
    }
    let key = "@/examples/grammars/expression.txt";
    let plain = best(|_| run(folder, &format!("grammar mark {key} grammars --trees")).0);
    let diffs = best(|_| {
        (0..STUDENTS)
            .map(|it| run(folder, &format!("grammar diff {key} grammars/{it}.txt")).0)
            .sum()
    });
    println!("| For {STUDENTS} students | Seconds |\n| --- | ---: |");
    println!("| `assignment set` | {set:.2} |\n| `assignment mark` | {mark:.2} |");
    println!(
        "| `grammar mark --trees` | {plain:.2} |\n| a loop of `grammar diff`, with no trees | {diffs:.2} |"
    );

    println!(
        "\n| `grammar generate` | Median, ms | Slowest of {SEEDS} seeds, ms |\n| --- | ---: | ---: |"
    );
    for request in REQUESTS {
        let time = |seed| {
            1000.0 * best(|_| run(folder, &format!("grammar generate --seed {seed} {request}")).0)
        };
        let mut times: Vec<f64> = (0..SEEDS).map(time).collect();
        times.sort_by(f64::total_cmp);
        println!("| `{request}` | {:.1} | {:.1} |", times[SEEDS / 2], times[SEEDS - 1]);
    }
}
