//! `ublc show dis`, on files that are not UBL.

use std::fs;

use insta::assert_snapshot;

use super::*;

const ROUTINES: &str =
    "|00 @count $1 |0100 ;on-input #10 DEO2 { \"Hi 20 \"there 00 } STH2r POP2 BRK
    @on-input .count LDZ ,&skip JCN ;table LDA2 JSR2 &skip LIT &kept 05 POP BRK
    @twice DUP ADD JMP2r @table =twice 01 02 03 $20 04";

#[test]
fn a_rom_with_its_labels_without_them_and_with_damaged_ones() {
    let folder = tempfile::tempdir().unwrap();
    let (rom, labels) = (folder.path().join("a.rom"), folder.path().join("a.rom.sym"));
    output(&format!("build - --as tal -o '{}'", rom.display()), ROUTINES);
    let show = |flags: &str| {
        let ran = ublc(&format!("show dis '{}' {flags}", rom.display()), "");
        let stderr = ran.stderr.replace(&labels.display().to_string(), "a.rom.sym");
        format!("{}{stderr}(status {})\n", ran.stdout, ran.status)
    };
    let mut shown = vec![output("show dis - --as tal", ROUTINES)];
    shown.extend([show(""), show("--act twice"), show("--act twise")]);
    fs::remove_file(&labels).unwrap();
    let bare = show("");
    for damaged in [&b"\x01\x00cut"[..], b"\x01\x00a\x00\x01\x02\xff\x00"] {
        fs::write(&labels, damaged).unwrap();
        let lines = show("");
        let message = lines.strip_prefix(bare.trim_end_matches("(status 0)\n")).unwrap();
        shown.push(message.into());
    }
    shown.push(bare);
    assert_snapshot!(shown.join("\n"));
}

#[test]
fn the_code_of_a_bare_rom_is_told_from_its_data() {
    let folder = tempfile::tempdir().unwrap();
    let rom = folder.path().join("a.rom");
    let code = |listing: Value| -> Vec<Value> {
        let lines = list(&listing["lines"]).iter().filter(|line| line["kind"] == "code");
        lines.map(|line| line["address"].clone()).collect()
    };
    for program in [
        "examples/calculator.ubl",
        "examples/glider.ubl",
        "benches/programs/brainfuck.ubl",
        "-Os benches/programs/fib.ubl",
    ] {
        output(&format!("build {program} -o '{}'", rom.display()), "");
        let bare = json("show dis - --as rom", fs::read(&rom).unwrap());
        assert_eq!(code(bare), code(json(&format!("show dis {program}"), "")), "{program}");
    }
}

#[test]
fn any_bytes_are_each_shown_once() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in [1, 2, 3, 100, 5000, 0xff00] {
        let rom: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
        let listing = json("show dis - --as rom", &rom);
        let bytes = list(&listing["lines"]).iter().flat_map(|line| list(&line["bytes"]));
        let bytes: Vec<u8> = bytes.map(|byte| byte.as_u64().unwrap() as u8).collect();
        // The last instruction may run on into the zeros that a ROM leaves out.
        assert!(bytes.starts_with(&rom) && bytes[length..].iter().all(|&byte| byte == 0));
    }
}
