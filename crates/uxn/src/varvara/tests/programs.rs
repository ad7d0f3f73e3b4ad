//! Tests whole runs that use the System and Console devices.

use std::cell::RefCell;
use std::path::Path;

use super::*;
use crate::StackName;

const COUNTED: RunOptions =
    RunOptions { max_steps: Some(10_000_000), check_stacks: false, flush_lines: false };
const CHECKED: RunOptions = RunOptions { check_stacks: true, ..COUNTED };

struct FinishedRun {
    outcome: RunOutcome,
    output: Vec<u8>,
    error: String,
}

fn run_rom(rom: &[u8], arguments: &[&str], mut input: &[u8], options: RunOptions) -> FinishedRun {
    let (mut output, mut error) = (Vec::new(), Vec::new());
    let arguments: Vec<Vec<u8>> = arguments.iter().map(|text| text.bytes().collect()).collect();
    let host = Host::sealed(&mut output, &mut error);
    let outcome = Computer::new(rom, &arguments, host, options)
        .serve(&mut input, &mut Computer::run_until_idle);
    FinishedRun { outcome, output, error: String::from_utf8(error).unwrap() }
}

fn run_text(text: &str, options: RunOptions) -> FinishedRun {
    run_rom(&assemble(text), &[], b"", options)
}

fn output_of(text: &str) -> Vec<u8> {
    run_text(text, RunOptions::default()).output
}

#[test]
fn tuned_benchmarks_match_their_recorded_figures() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../benches/programs");
    let read = |name: String| std::fs::read_to_string(folder.join(name)).unwrap();
    let mut tuned = 0;
    for row in read("figures.tsv".into()).lines().skip(1).filter(|row| !row.ends_with('-')) {
        let [name, _, _, instructions, bytes] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("bad row: {row}");
        };
        let rom = assemble(&read(format!("{name}.tal")));
        let ran = run_rom(&rom, &[], read(format!("{name}.in")).as_bytes(), COUNTED);
        assert_eq!(ran.output, read(format!("{name}.out")).as_bytes(), "{name}");
        assert_eq!(ran.outcome.instructions.to_string(), instructions, "{name}");
        assert_eq!(rom.len().to_string(), bytes, "{name}");
        tuned += 1;
    }
    assert_eq!(tuned, 5);
}

#[test]
fn arguments_and_then_input_arrive_as_events() {
    let rom = assemble("#17 DEI #18 DEO ;on #10 DEO2 BRK @on #17 DEI #18 DEO #12 DEI #18 DEO BRK");
    let with = run_rom(&rom, &["ab", "", "c"], b"x\xff", COUNTED).output;
    assert_eq!(with, b"\x01\x02a\x02b\x03\n\x03\n\x02c\x04\n\x01x\x01\xff\x04\0");
    assert_eq!(run_rom(&rom, &[], b"", COUNTED).output, b"\0\x04\0");
}

#[test]
fn events_stop_when_the_vector_is_cleared() {
    let rom = assemble(";on #10 DEO2 BRK @on #12 DEI #18 DEO #0000 #10 DEO2 BRK");
    let ran = run_rom(&rom, &[], b"abc", COUNTED);
    assert!(matches!(ran.outcome.end, RunEnd::Exit(0)));
    assert_eq!(ran.output, b"a");
}

#[test]
fn the_state_counts_when_the_vector_ends() {
    let ran = run_text("#83 #0f DEO #41 #18 DEO BRK", COUNTED);
    assert!(matches!(ran.outcome.end, RunEnd::Exit(3)));
    assert_eq!(ran.output, b"A");
    let taken_back = run_text("#01 #0f DEO #00 #0f DEO BRK", COUNTED);
    assert!(matches!(taken_back.outcome.end, RunEnd::Exit(0)));
}

#[test]
fn the_step_limit_is_exact() {
    let limit = |steps| RunOptions { max_steps: Some(steps), ..COUNTED };
    assert!(matches!(run_text("#01 POP BRK", limit(3)).outcome.end, RunEnd::Exit(0)));
    let outcome = run_text("#01 POP BRK", limit(2)).outcome;
    assert!(matches!(outcome, RunOutcome { end: RunEnd::StepLimit, instructions: 2, .. }));
}

#[test]
fn a_stack_fault_gives_the_place_and_the_return_addresses() {
    let RunEnd::Fault(crate::Fault::Stack(fault)) =
        run_text("INCk @again again", CHECKED).outcome.end
    else {
        panic!()
    };
    assert_eq!((fault.stack, fault.overflow, fault.pc), (StackName::Working, false, 0x100));

    let RunEnd::Fault(crate::Fault::Stack(fault)) =
        run_text("#01 @again again", CHECKED).outcome.end
    else {
        panic!()
    };
    assert_eq!((fault.stack, fault.overflow, fault.pc), (StackName::Return, true, 0x102));
    assert_eq!(fault.return_stack, [0x01, 0x05].repeat(127));
}

#[test]
fn stacks_persist_from_one_vector_to_the_next() {
    let rom = assemble(";on #10 DEO2 BRK @on #12 DEI BRK");
    // The end of input is one more event.
    assert!(matches!(run_rom(&rom, &[], &[1; 254], CHECKED).outcome.end, RunEnd::Exit(0)));
    assert!(matches!(
        run_rom(&rom, &[], &[1; 255], CHECKED).outcome.end,
        RunEnd::Fault(crate::Fault::Stack(_))
    ));
}

#[test]
fn shorts_wrap_around_in_the_zero_page_and_in_memory() {
    assert_eq!(
        output_of("#1234 #ff STZ2 #00 LDZ #18 DEO #ff LDZ2 #18 DEO #18 DEO"),
        b"\x34\x34\x12"
    );
    assert_eq!(output_of("#1234 #ffff STA2 #00 LDZ #18 DEO #ffff LDA2 #18 DEO POP"), b"\x34\x34");
}

#[test]
fn code_that_has_run_can_be_rewritten() {
    let text = "go LIT SUB ;go/op STA go BRK @go #0502 &op ADD #18 DEO JMP2r";
    assert_eq!(output_of(text), [7, 3]);
}

#[test]
fn stack_pointers_can_be_read_and_set() {
    assert_eq!(output_of("#12 #04 DEI #18 DEO LIT2r 0000 #05 DEI #18 DEO"), [1, 2]);
    assert_eq!(output_of("#0a0b #0c #02 #04 DEO #18 DEO"), [0x0b]);
    assert_eq!(output_of("POP #04 DEI #18 DEO #07 #05 DEO #05 DEI #18 DEO"), [0xff, 7]);
}

#[test]
fn debug_prints_both_stacks() {
    let expected = "WST 00 00 00 00 00 00|12 34 <02\nRST 00 00 00 00 00 00 00 00|<00\n";
    assert_eq!(run_text("#1234 #010e DEO", COUNTED).error, expected);
}

/// Runs expansion records, and returns the four bytes at `@text`, which start as `abcd`.
fn after_commands(records: &[&str], extra_banks: &[u8]) -> Vec<u8> {
    let commands: String =
        records.iter().map(|record| format!("{{ {record} }} STH2r #02 DEO2 ")).collect();
    let print = ";text LDAk #18 DEO INC2 LDAk #18 DEO INC2 LDAk #18 DEO INC2 LDA #18 DEO BRK";
    let mut rom = assemble(&format!("{commands} {print} @text \"abcd"));
    rom.resize(0xff00, 0);
    rom.extend(extra_banks);
    run_rom(&rom, &[], b"", COUNTED).output
}

#[test]
fn expansion_fills_and_copies() {
    assert_eq!(after_commands(&["00 0002 0000 =text 2e"], b""), b"..cd");
    assert_eq!(after_commands(&["01 0004 0001 0001 0000 =text"], b"vwxyz"), b"wxyz");
    assert_eq!(
        after_commands(&["00 0002 0010 =text 2e", "01 0004 0010 0000 0000 =text"], b""),
        b"abcd"
    );
    let wrapping = ["00 0003 000f ffff 2e", "01 0004 000f 0000 0000 =text"];
    assert_eq!(after_commands(&wrapping, b""), b"..\0\0");
}

#[test]
fn banks_are_zero_past_the_end_of_the_rom() {
    assert_eq!(after_commands(&["01 0004 0001 0001 0000 =text"], b"xyz"), b"yz\0\0");
    assert_eq!(after_commands(&["01 0004 0007 0000 0000 =text"], b"xyz"), b"\0\0\0\0");
}

#[test]
fn overlapping_copies_go_a_byte_at_a_time() {
    let fetch = "01 0004 0001 0000 0000 =text";
    assert_eq!(after_commands(&["01 0003 0001 0000 0001 0001", fetch], b"wxyz"), b"wwww");
    assert_eq!(after_commands(&["02 0003 0001 0000 0001 0001", fetch], b"wxyz"), b"wwxy");
    let text = ";copy #02 DEO2 ;text @next LDAk #18 DEO INC2 LDAk ?next POP2 BRK
        @copy 01 0004 0000 =text 0000 =text/1 @text \"a &1 \"bcde 00";
    assert_eq!(output_of(text), b"aaaaa");
}

#[test]
fn the_two_ports_after_the_error_port_print_hex_and_keep_their_bytes() {
    let ran = run_text("#1234 #1a DEO2 #0a #19 DEO #1a DEI2 #18 DEO #18 DEO", COUNTED);
    assert_eq!((&*ran.error, &*ran.output), ("1234\n", &[0x34, 0x12][..]));
}

/// A stream that records each read or write in a shared log.
struct Logged<'a>(&'static str, &'a RefCell<Vec<String>>);

impl Write for Logged<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.borrow_mut().push(format!("{} {}", self.0, bytes.escape_ascii()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Logged<'_> {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.1.borrow_mut().push(self.0.to_owned());
        Ok(0)
    }
}

fn log_of(text: &str, options: RunOptions) -> Vec<String> {
    let log = RefCell::default();
    let [input, output, error] = &mut ["read", "out", "err"].map(|name| Logged(name, &log));
    run(&assemble(text), input, Host::sealed(output, error), options);
    log.take()
}

#[test]
fn output_is_buffered_in_order_and_flushed_before_a_read() {
    let text = "#6118 DEO #6218 DEO #6319 DEO #6418 DEO ;on #10 DEO2 BRK @on #6518 DEO BRK";
    assert_eq!(log_of(text, COUNTED), ["out ab", "err c", "out d", "read", "out e"]);
    let lines = "#6118 DEO #0a18 DEO #6218 DEO";
    assert_eq!(log_of(lines, COUNTED), ["out a\\nb"]);
    assert_eq!(log_of(lines, RunOptions { flush_lines: true, ..COUNTED }), ["out a\\n", "out b"]);
}

#[test]
fn output_is_written_while_the_program_goes_on_working() {
    for work in [
        "@again INC2 DUP2 ORA ?again INCr STHkr #05 NEQ ?again",
        "@again #812e DEO INC DUP #40 NEQ ?again",
    ] {
        let text = format!("#6118 DEO #0000 {work} #6218 DEO");
        assert_eq!(log_of(&text, COUNTED), ["out a", "out b"], "{work}");
    }
}

#[test]
fn output_that_fails_ends_an_endless_program() {
    let rom = assemble("@again #6118 DEO !again");
    let end = |output: &mut dyn Write| {
        run(&rom, &mut io::empty(), Host::sealed(output, &mut io::sink()), RunOptions::default())
            .end
    };
    let (reader, mut writer) = io::pipe().unwrap();
    drop(reader);
    assert!(matches!(end(&mut writer), RunEnd::ClosedPipe));
    assert!(matches!(end(&mut [0; 10].as_mut_slice()), RunEnd::OutputFailed(_)));
}

#[test]
fn the_title_is_the_first_line_of_the_metadata() {
    let title = |bytes: &str| {
        let mut title = None;
        drive(&format!(";meta #06 DEO2 BRK @meta {bytes}"), |computer| title = computer.title());
        title
    };
    assert_eq!(title("00 \"Tic 20 \"Tac 0a \"More 00 00").as_deref(), Some("Tic Tac"));
    assert_eq!(title("00 \"a 1b \"é ff").as_deref(), Some("a é\u{fffd}"));
    assert_eq!([title("00 0a \"More"), title("01 \"Later")], [None, None]);
}

#[test]
fn input_waits_for_a_vector() {
    let text =
        ";frame #20 DEO2 BRK @frame ;one #10 DEO2 BRK @one #12 DEI #18 DEO #0000 #10 DEO2 BRK";
    let output = drive(text, |computer| {
        assert!(computer.give_input(Ok(b"abc".to_vec())).is_continue());
        (0..2).for_each(|_| assert!(computer.run_frame(&mut Vec::new()).is_continue()));
    });
    assert_eq!(output, b"ab");
}

#[test]
fn a_pause_after_a_slice_of_work_loses_no_half_of_a_short() {
    // The high byte fills the Screen, and the low byte draws a sprite, which moves x on.
    let text = "#0126 DEO @again #8101 #2e DEO2 #28 DEI2 #0000 #28 DEO2 #18 DEO POP
        INC DUP #64 NEQ ?again";
    assert_eq!(drive(text, |_| {}), [8; 100]);
}
