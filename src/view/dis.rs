//! Shows a ROM as addresses, bytes, labels and instructions.

use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, Column, Table, ViewDocument};
use ublc_source::wording::clipped;
use ublc_uxn::disassembler::{DisassemblyLine, disassemble};

use super::tal::narrow;
use super::{Focus, LONGEST_LABEL, clipped_hex};
use crate::driver::{CodeOrigin, CompiledProgram};

/// The most bytes that a row lists, which is the length of the longest instruction. Longer data is
/// shown in the row's text.
const MAX_BYTES: usize = 3;

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("bytes", &["lines.bytes"], Blank::Given),
        Part::new("instruction", &["lines.text", "lines.labels", "lines.kind"], Blank::Emptied),
    ],
    given: &["lines.address", "lines.bytes"],
};

pub struct DisView<'a> {
    focus: Focus<'a>,
    pub lines: Vec<(DisassemblyLine, CodeOrigin<'a>)>,
    /// Why the act in focus has no lines of its own.
    pub note: Option<&'static str>,
}

impl<'a> DisView<'a> {
    pub fn of_program(focus: Focus<'a>, program: &'a CompiledProgram) -> DisView<'a> {
        let origins = program.origins();
        let with_origin = |line: DisassemblyLine| {
            let origin = origins.at(line.address);
            (line, origin)
        };
        let mut lines = disassemble(&program.assembly).into_iter().map(with_origin).collect();
        let note = narrow(focus, &mut lines, |line| vec![line.1]);
        DisView { focus, lines, note }
    }

    /// Lines that have no UBL source.
    pub fn of_lines(focus: Focus<'a>, lines: Vec<DisassemblyLine>) -> DisView<'a> {
        let lines = lines.into_iter().map(|line| (line, CodeOrigin::default())).collect();
        DisView { focus, lines, note: None }
    }

    /// A label has a row to itself, since a column of them would be wide and nearly empty.
    pub fn document(&self) -> ViewDocument {
        let mut table = Table::new(&["address", "bytes", "instruction"], Vec::new());
        table.columns = vec![
            Column::CODE,
            Column::CODE.part("bytes").given(),
            Column::CODE.part("instruction"),
        ];
        for (line, origin) in &self.lines {
            let address = format!("{:04x}", line.address);
            for label in &line.labels {
                let label = format!("{}:", clipped(label, 2 * LONGEST_LABEL));
                table.rows.push(vec![address.clone(), String::new(), label]);
            }
            let bytes = clipped_hex(&line.bytes, MAX_BYTES);
            let text = format!("  {}", clipped(&line.text, 4 * LONGEST_LABEL));
            table.rows.push(vec![address, bytes, text]);
            table.spans.resize(table.rows.len(), origin.span);
        }
        vec![Block::Table(table)]
    }

    pub fn json(&self) -> Json {
        let line = |(line, origin): &(DisassemblyLine, CodeOrigin)| {
            json::object! {
                "address": line.address,
                "bytes": line.bytes,
                "labels": line.labels,
                "kind": if line.is_code { "code" } else { "data" },
                "text": line.text,
                "act": origin.act.map(|act| act.0),
                "span": self.focus.json(origin.span),
            }
        };
        json::object! { "lines": self.lines.iter().map(line).collect::<Vec<_>>() }
    }
}
