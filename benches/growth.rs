//! How each command's time and memory grow, from a large input of the usual kind to one ten times that.
//!
//! `cargo bench --bench growth`. The time is the processor's, and is the best of five whole runs.

#[path = "compiler/sources.rs"]
mod sources;

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use wait4::Wait4;

const ROUNDS: usize = 5;

struct Workload {
    /// What the size counts.
    unit: &'static str,
    size: usize,
    file: &'static str,
    make: fn(usize) -> String,
    /// The file is their standard input too.
    commands: &'static [&'static str],
}

const WORKLOADS: [Workload; 6] = [
    Workload {
        unit: "lines in many acts",
        size: 500,
        file: "a.ubl",
        make: sources::SHAPES[0].1,
        commands: &[
            "check a.ubl",
            "build -O0 a.ubl",
            "build -O2 a.ubl",
            "build -Os a.ubl",
            "fmt -",
            "doc a.ubl",
            "show tokens a.ubl",
            "show trace a.ubl",
            "show tree a.ubl",
            "show ast a.ubl",
            "show symbols a.ubl",
            "show attrs a.ubl",
            "show cfg a.ubl",
            "show tal a.ubl",
            "show dis a.ubl",
            "explore a.ubl --export a.html",
        ],
    },
    Workload {
        unit: "lines in one act",
        size: 1000,
        file: "a.ubl",
        make: sources::SHAPES[1].1,
        commands: &["build -O2 a.ubl", "build -Os a.ubl", "run a.ubl"],
    },
    Workload {
        unit: "acts",
        size: 30,
        file: "a.ubl",
        make: |count| {
            lines(count, |n| format!("act test_{n}() {{ assert getc() != 1; }}\nvar v{n} = {n};"))
        },
        commands: &["test a.ubl", "repl"],
    },
    Workload {
        unit: "lines of Uxntal",
        size: 500,
        file: "a.tal",
        make: |count| {
            lines(count, |n| format!("@Label{n} #01 ?{{ ;Label{n} POP2 }} ( a comment )"))
        },
        commands: &["build a.tal", "run a.tal"],
    },
    Workload {
        unit: "rules",
        size: 200,
        file: "g.txt",
        make: |count| {
            let statement = |n| format!("S -> k{n} A{n} ;\nA{n} -> A{n} , E | E\nA{n} -> ( )");
            format!("P -> P S | S\nE -> E + id | id\n{}", lines(count / 4, statement))
        },
        commands: &[
            "grammar check g.txt",
            "grammar sets g.txt",
            "grammar table g.txt",
            "grammar automaton g.txt",
            "grammar sentences g.txt",
            "grammar transform g.txt left-recursion",
            "grammar print g.txt --as yacc",
            "grammar diff g.txt g.txt",
        ],
    },
    Workload {
        unit: "tokens of input",
        size: 500,
        file: "input",
        make: |count| "1+".repeat(count / 2) + "1",
        commands: &["grammar parse sum.sdd -", "grammar eval sum.sdd -"],
    },
];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// Milliseconds and megabytes.
fn measure(folder: &Path, line: &str, input: &str) -> [f64; 2] {
    let once = |_| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
        command.args(line.split(' ')).current_dir(folder).env_remove("UBLC_FLAGS");
        command.stdin(File::open(folder.join(input)).expect("it was written"));
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let used = child.and_then(Wait4::wait4).expect("it runs");
        assert!(used.status.success(), "{line}");
        let time = used.rusage.utime + used.rusage.stime;
        [time.as_secs_f64() * 1e3, used.rusage.maxrss as f64 / 1e6]
    };
    (0..ROUNDS).map(once).min_by(|a, b| a[0].total_cmp(&b[0])).expect("there is a round")
}

fn main() {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let folder = folder.path();
    fs::copy("examples/definitions/calculator.sdd", folder.join("sum.sdd")).expect("it is there");
    println!("| Input | Command | ms | At ten times | Growth | MB | At ten times |");
    println!("| --- | --- |{}", " ---: |".repeat(5));
    for Workload { unit, size, file, make, commands } in WORKLOADS {
        for (index, line) in commands.iter().enumerate() {
            let [[time, memory], [more_time, more_memory]] = [size, 10 * size].map(|size| {
                fs::write(folder.join(file), make(size)).expect("the folder can be written");
                measure(folder, line, file)
            });
            let input = if index == 0 { format!("{size} {unit}") } else { String::new() };
            let words = line.split(' ').filter(|word| !word.contains('.') && *word != "-");
            let (name, growth) = (words.collect::<Vec<_>>().join(" "), more_time / time);
            println!(
                "| {input} | `{name}` | {time:.0} | {more_time:.0} | {growth:.1} | {memory:.0} | {more_memory:.0} |"
            );
        }
    }
}
