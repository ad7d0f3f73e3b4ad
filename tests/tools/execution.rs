//! `run --profile` and `run --trace`.

use super::*;

const PROGRAM: &str = "\
act square(n: u16) -> u16 {
    return n * n;
}
act main() {
    var sum = getc() as u16;
    for i in 0..200 { sum += square(i); }
    println(sum);
}
";

#[test]
fn a_profile_accounts_for_every_instruction_in_the_act_where_it_was_written() {
    for level in LEVELS {
        let ran = Folder::with(&[("a.ubl", PROGRAM)])
            .ublc(&format!("run {level} a.ubl --profile --stats"));
        let (acts, lines) = ran.stderr.split_once("\n\n").unwrap();
        let rows: Vec<Vec<&str>> =
            acts.lines().skip(2).map(|row| row.split_whitespace().collect()).collect();
        let total: u64 = rows.iter().map(|row| row[0].parse::<u64>().unwrap()).sum();
        assert!(lines.contains(&format!("\ninstructions: {total}\n")), "{}", ran.stderr);
        for name in ["main", "square", "ubl-print-unsigned"] {
            assert!(rows.iter().any(|row| row[2] == name), "{level}\n{acts}");
        }
        assert!(
            lines.lines().any(|row| row.contains("a.ubl:2") && row.ends_with("return n * n;")),
            "{lines}"
        );
        assert_eq!(ran.stdout, "25260\n");
    }
}

#[test]
fn a_trace_has_a_line_for_each_instruction() {
    let ran = Folder::with(&[("a.ubl", PROGRAM)]).ublc("run -O0 a.ubl --trace --stats");
    let lines: Vec<&str> = ran.stderr.lines().collect();
    assert_eq!(lines[lines.len() - 2], format!("instructions: {}", lines.len() - 2));
    let last_product = lines
        .iter()
        .rfind(|line| line.contains("MUL2") && line.contains("square a.ubl:2"))
        .unwrap();
    assert!(last_product.contains(" 00 c7 00 c7  RST"), "{last_product}");
}

#[test]
fn uxntal_and_a_rom_go_by_their_labels() {
    let folder =
        Folder::with(&[("a.tal", "|10 @Console |100 #12 twice POP BRK @twice DUP &add ADD JMP2r")]);
    let expected = "\
0100  LIT 12     on-reset                     WST  RST
0102  JSI 0107   on-reset                     WST 12  RST
0107  DUP        twice                        WST 12  RST 01 05
0108  ADD        twice                        WST 12 12  RST 01 05
error: `--max-steps` stopped the program at instruction 4
";
    folder.ublc("build a.tal");
    for name in ["a.tal", "a.rom"] {
        let ran = folder.ublc(&format!("run {name} --trace --max-steps 4"));
        assert!(ran.status == 124 && ran.stderr.ends_with(expected), "{}", ran.stderr);
        assert!(folder.ublc(&format!("run {name} --profile")).stderr.contains("3   42.9%  twice"));
    }
}
