//! The Uxntal that `ublc build -o FILE.tal` writes.

use super::*;

/// What the reference assembler can hold.
const LONGEST_WORD: usize = 47;
const MOST_LABELS: usize = 1024;

fn check_round_trip(program: &Path, level: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let written = folder.path().join("written.tal");
    let rom = ublc(&["build", level, "-o-"], program, &[]).stdout;
    ublc(&["build", level, "-o", written.to_str().unwrap()], program, &[]);
    let again = ublc(&["build", "-o-"], &written, &[]);
    if rom.is_empty() || again.stdout != rom {
        return Err(format!("the Uxntal gives another ROM\n{}", again.stderr));
    }

    // `-O0` keeps what the program does not use.
    let warns = |start| again.stderr.contains(&format!("label `{start}-"));
    if level != "-O0" && (warns("act") || warns("ubl")) {
        return Err(format!("the compiler's own labels give warnings\n{}", again.stderr));
    }

    let text = fs::read_to_string(&written).unwrap();
    let code = text.lines().map(|line| line.split("( ").next().unwrap());
    let words: Vec<&str> = code.flat_map(str::split_whitespace).collect();
    let labels = words.iter().filter(|word| word.starts_with(['@', '&'])).count();
    match words.iter().find(|word| word.len() > LONGEST_WORD) {
        Some(word) => Err(format!("`{word}` is too long")),
        None if labels > MOST_LABELS => Err(format!("it has {labels} labels")),
        None => Ok(()),
    }
}

#[test]
fn written_uxntal_assembles_to_the_same_rom() {
    let programs =
        ["tests/conformance/run", "benches/programs", "examples"].map(programs_in).concat();
    for level in LEVELS {
        check_each(&programs, |program| {
            check_round_trip(program, level).map_err(|fault| format!("{level}: {fault}"))
        });
    }
}
