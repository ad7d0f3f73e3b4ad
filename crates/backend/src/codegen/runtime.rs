//! The run-time routines, whose text is in `runtime.tal`.

use std::borrow::Cow;

use ublc_uxn::AssembledRom;

use crate::ir::{Goal, PrintFormat, PrintStream, Service, Size, WideOperation};

const TEXT: &str = include_str!("runtime.tal");
const SMALL_TEXT: &str = include_str!("runtime_small.tal");

/// The labels that routines use, and that the rest of the program defines.
pub const FRAME_POINTER_LABEL: &str = "ubl-frame";
pub const END_LABEL: &str = "ubl-end";

/// Returns the address of the frame pointer, or 0 if the program has no frames.
pub fn frame_pointer(assembly: &AssembledRom) -> u16 {
    assembly.labels.iter().find(|it| *it.name == *FRAME_POINTER_LABEL).map_or(0, |it| it.address)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    Service(Service),
    SignedDivide(Size),
    /// For a divisor that is known not to be negative.
    SignedDivideByPositive(Size),
    SignedRemainder(Size),
    SignedShift(Size),
    MultiplyHigh,
    /// Makes room for a frame, or ends the program.
    Enter,
    /// Like `Enter` for a small frame, and moves the caller's return address into that frame.
    EnterDeep,
    /// Frees such a frame, and returns to the address in it.
    LeaveDeep,
}

impl Routine {
    pub fn label(self) -> String {
        let signed = |size: Size| if size == Size::Byte { "i8" } else { "i16" };
        match self {
            Routine::Service(Service::Print(format, stream)) => {
                let format = match format {
                    PrintFormat::Unsigned => "unsigned",
                    PrintFormat::Signed => "signed",
                    PrintFormat::HexByte => "hex-byte",
                    PrintFormat::HexShort => "hex-short",
                    PrintFormat::Bool => "bool",
                    PrintFormat::Text => "text",
                    PrintFormat::WideUnsigned => "u32",
                    PrintFormat::WideSigned => "i32",
                    PrintFormat::Bytes => "bytes",
                    PrintFormat::NthText => "nth-text",
                };
                format!(
                    "ubl-{}-{format}",
                    if stream == PrintStream::Error { "eprint" } else { "print" }
                )
            }
            Routine::Service(Service::Getc) => "ubl-getc".into(),
            Routine::Service(Service::Eof) => "ubl-eof".into(),
            Routine::Service(Service::Copy) => "ubl-copy".into(),
            Routine::Service(Service::Clear) => "ubl-clear".into(),
            Routine::Service(Service::Fail) => "ubl-fail".into(),
            Routine::SignedDivide(size) => format!("ubl-divide-{}", signed(size)),
            Routine::SignedDivideByPositive(size) => {
                format!("ubl-divide-{}-by-positive", signed(size))
            }
            Routine::SignedRemainder(size) => format!("ubl-remainder-{}", signed(size)),
            Routine::SignedShift(size) => format!("ubl-shift-{}", signed(size)),
            Routine::Service(Service::Wide(operation)) => String::from(match operation {
                WideOperation::Divide => "ubl-divide-u32",
                WideOperation::SignedDivide => "ubl-divide-i32",
                WideOperation::Remainder => "ubl-remainder-u32",
                WideOperation::SignedRemainder => "ubl-remainder-i32",
                WideOperation::ShiftLeft => "ubl-shift-left-32",
                WideOperation::ShiftRight => "ubl-shift-right-32",
            }),
            Routine::MultiplyHigh => "ubl-multiply-high".into(),
            Routine::Enter => "ubl-enter".into(),
            Routine::EnterDeep => "ubl-enter-deep".into(),
            Routine::LeaveDeep => "ubl-leave-deep".into(),
        }
    }
}

/// The Uxntal of the routines with these labels, and of all that they need. A routine that has two
/// forms gets the one that suits the `goal`.
pub fn texts(mut labels: Vec<String>, goal: Goal) -> Vec<Cow<'static, str>> {
    let files: &[&str] = if goal == Goal::Size { &[SMALL_TEXT, TEXT] } else { &[TEXT] };
    let mut texts = Vec::new();
    let mut next = 0;
    while let Some(label) = labels.get(next) {
        if !labels[..next].contains(label)
            && let Some(text) = files.iter().find_map(|all| text_of(all, label))
        {
            let named = text
                .split_whitespace()
                .filter_map(|word| word.get(word.find("ubl-")?..)?.split('/').next());
            labels.extend(named.map(String::from));
            texts.push(text);
        }
        next += 1;
    }
    if goal == Goal::Size {
        join_at_jumps(&mut texts);
    }
    texts.into_iter().map(Cow::from).collect()
}

/// Puts a routine directly after one that ends with a jump to it, and removes the jump.
fn join_at_jumps(texts: &mut Vec<String>) {
    let jump_at_end = |texts: &[String], from: usize| {
        let (before, label) = texts[from].rsplit_once(" !")?;
        let to = texts.iter().position(|text| text.starts_with(&format!("@{label} ")))?;
        (to != from).then_some((from, before.len(), to))
    };
    while let Some((from, length, to)) = (0..texts.len()).find_map(|from| jump_at_end(texts, from))
    {
        texts[from] = format!("{}\n{}", &texts[from][..length], texts[to]);
        texts.remove(to);
    }
}

/// Finds the routine with a label in the text of `all` routines. The text may have LF or CRLF line
/// ends.
fn text_of(all: &str, label: &str) -> Option<String> {
    if let Some(format) = label.strip_prefix("ubl-eprint-") {
        let text = text_of(all, &format!("ubl-print-{format}"))?;
        return Some(text.replace("ubl-print-", "ubl-eprint-").replace("#18 DEO", "#19 DEO"));
    }
    // A routine may have code before its label.
    let (before, after) = all.split_at(all.find(&format!("\n@{label} "))? + 1);
    let is_text = |line: &&str| !line.is_empty();
    let mut lines = Vec::from_iter(before.lines().rev().take_while(is_text));
    lines.reverse();
    lines.extend(after.lines().take_while(is_text));
    Some(lines.join("\n"))
}

#[test]
fn a_routine_ends_at_a_blank_line_whatever_the_line_ends() {
    let all = "( routines )\n\n@one ( -- )\n    JMP2r\n\n@two ( -- )\n    BRK\n";
    for all in [all.into(), all.replace('\n', "\r\n")] {
        assert_eq!(text_of(&all, "one").unwrap(), "@one ( -- )\n    JMP2r");
        assert_eq!(text_of(&all, "two").unwrap(), "@two ( -- )\n    BRK");
    }
}
