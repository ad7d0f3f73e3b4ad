//! The programs in `benches/programs`. Instructions are counted and not timed, so the result is the
//! same on every machine.

use super::*;

const COUNTS: &str = "benches/programs/counts.tsv";

fn run(program: &Path, level: &str) -> Ran {
    let ran = ublc(&["run", level, "--stats"], program, &[]);
    assert_eq!(compare_output(program, &ran), Ok(()), "{} {level}", program.display());
    ran
}

fn row(program: &Path) -> String {
    let [fast, small] = ["-O2", "-Os"].map(|level| {
        let ran = run(program, level);
        format!("{}\t{}", ran.figure("instructions"), ran.figure("rom bytes"))
    });
    format!("{}\t{fast}\t{small}\n", program.file_stem().unwrap().display())
}

/// A gain must be recorded too, or it could be lost again unnoticed.
#[test]
fn every_count_is_the_recorded_one() {
    let rows: String = programs_in("benches/programs").iter().map(|it| row(it)).collect();
    let actual = format!("name\tO2_instructions\tO2_bytes\tOs_instructions\tOs_bytes\n{rows}");
    if std::env::var_os("UBLC_RECORD").is_some() {
        fs::write(COUNTS, &actual).unwrap();
    }
    let recorded = fs::read_to_string(COUNTS).unwrap();
    let differing = recorded.lines().zip(actual.lines()).filter(|(old, new)| old != new);
    let changes: String = differing.map(|(old, new)| format!("was {old}\nnow {new}\n")).collect();
    assert!(actual == recorded, "{changes}If that is meant, set UBLC_RECORD to rewrite {COUNTS}.");
}

#[test]
fn unoptimised_and_checked_code_give_the_same_output() {
    for program in programs_in("benches/programs") {
        ["-O0", "--checks=basic", "--checks=all"]
            .into_iter()
            .for_each(|flag| _ = run(&program, flag));
    }
}
