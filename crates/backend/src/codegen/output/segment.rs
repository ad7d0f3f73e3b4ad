//! Writes the start and the end of a segment: a program that shares the machine's memory with
//! others, as each entry of the REPL does.
//!
//! The reset vector, the frame pointer and the routines that have state are at the start of the ROM, at the same
//! addresses in every segment. So older segments call the copies that the newest segment loads.

use std::borrow::Cow;

use ublc_uxn::RESET;

use super::UxntalWriter;
use super::labels::AsmLabel;
use super::listing::Style;
use crate::codegen::ActCode;
use crate::codegen::runtime::{self, END_LABEL, Routine};
use crate::ir::{Goal, Segment, Service};

/// The routines that have state. Two know where the frames must stop, and the third knows whether
/// the input has ended.
pub(super) fn shared_routines() -> Vec<Cow<'static, str>> {
    runtime::texts(
        [Routine::Enter, Routine::EnterDeep, Routine::Service(Service::Getc)]
            .map(Routine::label)
            .into(),
        Goal::Speed,
    )
}

impl<'a> UxntalWriter<'a> {
    pub(super) fn open_segment(&mut self, &Segment { origin, frames, .. }: &Segment) {
        self.word(Style::Heading, format_args!("|{RESET:04x}"));
        self.reference(Style::First, "!", AsmLabel::Act(self.program.entry));
        self.frame_pointer(format_args!("{frames:04x}"));
        self.routine_texts(&shared_routines());
        self.word(Style::Heading, format_args!("|{origin:04x}"));
    }

    pub(super) fn close_segment(&mut self, segment: &Segment, code: &'a ActCode) {
        self.word(Style::Heading, format_args!("@{END_LABEL}"));
        for (&id, address) in self.program.top_level_assemblies.iter().zip(&segment.raw_blocks) {
            self.word(Style::Heading, format_args!("|{address:04x}"));
            self.raw_item(id, code);
        }
    }
}
