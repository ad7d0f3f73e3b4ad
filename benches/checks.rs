//! Times checked runs beside the plain run, for the programs in `benches/programs` at `-O2`.
//!
//! `cargo bench --bench checks`. Each time covers making a machine, loading it and running it.

use std::fs;
use std::time::Instant;

use ublc::{CheckedProgram, Checks, Input, Options};

const ROUNDS: usize = 50;

fn main() {
    let folder = fs::read_dir("benches/programs").expect("this runs in the package's folder");
    let mut paths = Vec::from_iter(folder.flatten().map(|entry| entry.path()));
    paths.retain(|path| path.extension().is_some_and(|it| it == "ubl"));
    paths.sort();

    println!("| Program | Plain, ms | `basic` | `all` |\n| --- | ---: | ---: | ---: |");
    let mut logarithms = [0.0; 2];
    for path in &paths {
        let [text, input, output] =
            ["ubl", "in", "out"].map(|it| fs::read(path.with_extension(it)).expect("it is there"));
        let source = Input::new(path, String::from_utf8_lossy(&text));
        let programs = [Checks::None, Checks::Basic, Checks::All].map(|checks| {
            CheckedProgram::compile(&source, &Options::default(), checks).expect("it compiles")
        });
        // The three take turns, so that a slow spell of the host falls on all of them.
        let mut best = [f64::INFINITY; 3];
        for _ in 0..ROUNDS {
            for (program, best) in programs.iter().zip(&mut best) {
                let start = Instant::now();
                let run = program.run(&input, u64::MAX);
                *best = best.min(start.elapsed().as_secs_f64());
                assert_eq!(run.output, output, "{}", path.display());
            }
        }
        let [basic, all] = [best[1] / best[0], best[2] / best[0]];
        logarithms = [logarithms[0] + basic.ln(), logarithms[1] + all.ln()];
        let name = path.file_stem().unwrap_or_default().display();
        println!("| {name} | {:.2} | {basic:.2} | {all:.2} |", best[0] * 1e3);
    }
    let [basic, all] = logarithms.map(|sum| (sum / paths.len() as f64).exp());
    println!(
        "| geometric mean | | **{basic:.2}** | **{all:.2}** |\n\nEach time is the best of {ROUNDS}."
    );
}
