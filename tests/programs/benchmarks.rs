//! The programs in `benches/programs`, against the figures of a C compiler for Uxn. Instructions are
//! counted and not timed, so the result is the same on every machine.

use super::*;

fn run(program: &Path, level: &str) -> Ran {
    let ran = ublc(&["run", level, "--stats"], program, &[]);
    assert_eq!(compare_output(program, &ran), Ok(()), "{} {level}", program.display());
    ran
}

/// Each program's figure at a level, over the peer's figure in a column of `figures.tsv`.
fn ratios(level: &str, figure: &str, column: usize) -> Vec<(String, f64)> {
    let table = fs::read_to_string("benches/programs/figures.tsv").unwrap();
    let ratio = |row: &str| {
        let cells: Vec<&str> = row.split('\t').collect();
        let program = PathBuf::from(format!("benches/programs/{}.ubl", cells[0]));
        (
            cells[0].to_owned(),
            run(&program, level).figure(figure) / cells[column].parse::<f64>().unwrap(),
        )
    };
    table.lines().skip(1).map(ratio).collect()
}

#[track_caller]
fn check_ratios(ratios: &[(String, f64)], greatest_mean: f64) {
    assert_eq!(ratios.len(), programs_in("benches/programs").len());
    let mean =
        (ratios.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    assert!(
        ratios.iter().all(|&(_, ratio)| ratio < 1.0) && mean <= greatest_mean,
        "{mean} from {ratios:?}"
    );
}

#[test]
fn optimised_code_runs_fewer_instructions_than_the_peers() {
    check_ratios(&ratios("-O2", "instructions", 1), 0.4);
}

#[test]
fn small_code_takes_fewer_bytes_than_the_peers() {
    check_ratios(&ratios("-Os", "rom bytes", 2), 0.55);
}

#[test]
fn unoptimised_code_gives_the_same_output() {
    for program in programs_in("benches/programs") {
        run(&program, "-O0");
    }
}
