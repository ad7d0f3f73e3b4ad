//! Code emission: writes the program as Uxntal.
//!
//! Memory holds, in order: the zero page, `@on-reset`, the other acts, the run-time routines, the
//! top-level raw blocks, the data, the data that starts as zeros, and the acts' variables. The ROM
//! ends before the zeros. What is left, from `@ubl-end` up, holds the frames of recursive calls.

mod checks;
mod code;
mod data;
mod encoding;
mod fall_through;
mod labels;
mod library;
mod listing;
mod locations;
mod portable;
mod segment;
mod shortening;

use std::fmt::Display;
use std::rc::Rc;

use ublc_source::Span;
use ublc_uxn::RESET;

use super::runtime::{self, Routine};
use super::storage_allocation::{Storage, StorageKey};
use super::{ActCode, Level};
use crate::ir::{CallGraph, Checks, Program};
pub use checks::{CheckLayout, StaticObject};
use encoding::{AsmItem, Immediate};
use labels::{AsmLabel, LabelNames};
use listing::Style;
pub use listing::{ActPart, Listing, ListingLine, ListingPart, PartKind};
pub use locations::{Area, PooledConstant, SymbolLocation, SymbolLocations};

struct UxntalWriter<'a> {
    program: &'a Program,
    graph: &'a CallGraph,
    storage: &'a Storage,
    level: Level,
    labels: LabelNames<'a>,
    listing: Listing,
    /// The scope that `&labels` are in.
    scope: Rc<str>,
    routines: Vec<Routine>,
    /// The source of the words that are written next.
    span: Span,
}

pub(super) fn write(
    codes: &[ActCode],
    program: &Program,
    graph: &CallGraph,
    storage: &Storage,
    level: Level,
) -> Listing {
    let labels = LabelNames::new(program, storage, !graph.uses_act[program.main]);
    let span = program.acts[program.entry].span;
    let (listing, scope, routines) = Default::default();
    let mut writer =
        UxntalWriter { program, graph, storage, level, labels, listing, scope, routines, span };

    // Memory gets a label wherever something refers to it, and that includes the zero page, which
    // comes first. So every reference is collected before anything is written.
    let mut acts: Vec<Vec<(AsmItem, Span)>> =
        codes.iter().map(|code| writer.encoder(code).act()).collect();
    encoding::drop_unused_labels(&mut acts);
    if level != Level::O0 {
        acts = acts.into_iter().map(shortening::run).collect();
    }
    for (code, items) in codes.iter().zip(&acts) {
        writer.labels.name(AsmLabel::Act(code.id));
        items.iter().for_each(|&(item, _)| writer.note_references(item, code));
    }
    for &id in &program.top_level_assemblies {
        writer.note_references(AsmItem::Raw(id), &codes[0]);
    }
    writer.note_references_in_data();

    let has_frames =
        [Routine::Enter, Routine::EnterDeep].iter().any(|it| writer.routines.contains(it));
    if has_frames {
        writer.labels.name(AsmLabel::Memory(StorageKey::FRAME_POINTER, 0));
    }

    if let Some(segment) = &program.segment {
        writer.open_segment(segment);
    } else if program.library.is_none() {
        writer.zero_page();
        writer.word(Style::Heading, format_args!("|{RESET:04x}"));
    }
    // A library puts labels between its acts, and the REPL replaces single acts.
    let order = match level != Level::O0 && program.library.is_none() && program.segment.is_none() {
        true => fall_through::order(codes, &mut acts),
        false => (0..codes.len()).collect(),
    };
    for (code, items) in order.into_iter().map(|index| (&codes[index], &acts[index])) {
        if program.library.is_none() || code.id != program.entry {
            writer.export(code.id);
            writer.act(code, items);
        }
    }
    writer.routines();
    if has_frames && program.library.is_some() {
        writer.private_frames(codes);
    } else if has_frames && program.segment.is_none() && !writer.has_frame_pointer_in_page() {
        writer.frame_pointer("0000");
    }
    if program.segment.is_none() {
        program.top_level_assemblies.iter().for_each(|&id| writer.raw_item(id, &codes[0]));
    }
    writer.data();
    writer.locals(codes);
    if let Some(segment) = &program.segment {
        writer.close_segment(segment, &codes[0]);
    } else if has_frames && program.library.is_none() {
        writer.word(Style::Heading, format_args!("@{}", runtime::END_LABEL));
    }
    if program.follows_variables {
        writer.listing.places = writer.places(codes);
    }
    if program.statics.checks != Checks::None {
        writer.describe_data();
    }
    writer.listing
}

impl UxntalWriter<'_> {
    fn word(&mut self, style: Style, text: impl Display) {
        self.listing.add(style, self.span, text);
    }

    fn has_frame_pointer_in_page(&self) -> bool {
        self.storage.places.contains_key(&StorageKey::FRAME_POINTER)
    }

    /// Writes a frame pointer that has no place in the zero page.
    fn frame_pointer(&mut self, value: impl Display) {
        self.open_scope(runtime::FRAME_POINTER_LABEL, Style::Heading);
        self.word(Style::Joined, value);
    }

    /// A label's name as it is written in the present scope, where a sublabel starts with `&`.
    fn spelling<'n>(&self, name: &'n str) -> [&'n str; 2] {
        match name.strip_prefix(&*self.scope).and_then(|rest| rest.strip_prefix('/')) {
            Some(sublabel) => ["&", sublabel],
            None => ["", name],
        }
    }

    fn reference(&mut self, style: Style, rune: &str, label: AsmLabel) {
        let name = self.labels.name(label);
        let [mark, name] = self.spelling(&name);
        // With no rune before it, `&name` would define the label and not call it.
        let mark = if rune.is_empty() && mark == "&" { "/" } else { mark };
        self.listing.add_pieces(style, self.span, &[rune, mark, name]);
    }

    fn define(&mut self, label: AsmLabel, style: Style) {
        let name = self.labels.name(label);
        match self.spelling(&name) {
            ["", _] => self.open_scope(&name, style),
            sublabel => self.listing.add_pieces(style, self.span, &sublabel),
        }
    }

    fn open_scope(&mut self, name: &str, style: Style) {
        self.scope = name.split_once('/').map_or(name, |(scope, _)| scope).into();
        self.word(style, format_args!("@{name}"));
    }

    /// Writes an operand, after the one of these four runes (prefix characters) that suits it.
    fn operand(
        &mut self,
        operand: Immediate,
        [number, zero_page, near, absolute]: [&str; 4],
        style: Style,
    ) {
        let (rune, label) = match operand {
            Immediate::Byte(byte) => return self.word(style, format_args!("{number}{byte:02x}")),
            Immediate::Short(short) => {
                return self.word(style, format_args!("{number}{short:04x}"));
            }
            Immediate::ZeroPage(label) => (zero_page, label),
            Immediate::Near(label) => (near, label),
            Immediate::Absolute(label) => (absolute, label),
        };
        self.reference(style, rune, label);
    }
}
