//! Writes the program out as Uxntal.
//!
//! Memory holds, in order: the zero page, `@on-reset`, the other acts, the run-time routines, the
//! top-level raw blocks, the data, the data that starts as zeros, and the acts' variables. The ROM
//! ends before the zeros. What is left, from `@ubl-end` up, holds the frames of recursive calls.

mod atoms;
mod data;
mod labels;
mod listing;
mod places;

use std::fmt::Display;
use std::rc::Rc;

use super::instruction::{Instruction, Stack, Variable, sized};
use super::runtime::{self, Routine};
use super::storage::Storage;
use super::{ActCode, Level};
use crate::ir::{AssemblyId, CallGraph, Literal, Program, Size, Word};
use crate::source::Span;
use crate::uxn::{Opcode, RESET};
use atoms::{Atom, Encoder, Operand};
use labels::{Label, Labels};
use listing::Style;
pub use listing::{Listing, ListingLine, Part, PartKind};
pub use places::{Area, Location, Places, Pooled};

struct Writer<'a> {
    program: &'a Program,
    graph: &'a CallGraph,
    storage: &'a Storage,
    level: Level,
    labels: Labels<'a>,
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
    let labels = Labels::new(program, storage, !graph.uses_act[program.main]);
    let span = program.acts[program.entry].span;
    let (listing, scope, routines) = Default::default();
    let mut writer =
        Writer { program, graph, storage, level, labels, listing, scope, routines, span };

    // Memory gets a label wherever something refers to it, and that includes the zero page, which
    // comes first. So every reference is collected before anything is written.
    let acts: Vec<Vec<(Atom, Span)>> =
        codes.iter().map(|code| writer.encoder(code).act()).collect();
    for (code, atoms) in codes.iter().zip(&acts) {
        writer.labels.name(Label::Act(code.id));
        atoms.iter().for_each(|&(atom, _)| writer.note_references(atom, code));
    }
    program
        .top_level_assemblies
        .iter()
        .for_each(|&id| writer.note_references(Atom::Raw(id), &codes[0]));
    writer.note_references_in_data();

    writer.zero_page();
    writer.word(Style::Heading, format_args!("|{RESET:04x}"));
    codes.iter().zip(acts).for_each(|(code, atoms)| writer.act(code, &atoms));
    writer.routines();
    for &id in &program.top_level_assemblies {
        let start = writer.listing.word_count();
        writer.raw(id, &codes[0], Style::Heading);
        writer.listing.add_part(PartKind::Raw, program.statics.assemblies[id].span, start);
    }
    writer.data();
    writer.locals(codes);
    if writer.routines.contains(&Routine::Enter) {
        writer.word(Style::Heading, format_args!("@{}", runtime::END_LABEL));
    }
    if program.follows_variables {
        writer.listing.places = writer.places(codes);
    }
    writer.listing
}

impl<'a> Writer<'a> {
    fn encoder(&self, code: &'a ActCode) -> Encoder<'a> {
        Encoder {
            code,
            program: self.program,
            storage: self.storage,
            level: self.level,
            atoms: Vec::new(),
        }
    }

    fn word(&mut self, style: Style, text: impl Display) {
        self.listing.add(style, self.span, text);
    }

    fn note_references(&mut self, atom: Atom, code: &'a ActCode) {
        let operands = match atom {
            Atom::Push(operand, _) | Atom::Holder(_, operand, _) => [Some(operand), None],
            Atom::Pair(high, low, _) => [Some(high), Some(low)],
            Atom::Routine(_, routine) if !self.routines.contains(&routine) => {
                return self.routines.push(routine);
            }
            Atom::Raw(id) => {
                for (word, span) in &self.program.statics.assemblies[id].words {
                    if let &Word::Push(literal, size) = word {
                        self.backquoted(literal, size, *span, code)
                            .into_iter()
                            .for_each(|(atom, _)| self.note_references(atom, code));
                    }
                }
                return;
            }
            _ => return,
        };
        for operand in operands.into_iter().flatten() {
            if let Operand::ZeroPage(label) | Operand::Near(label) | Operand::Absolute(label) =
                operand
            {
                self.labels.name(label);
            }
        }
    }

    /// A label's name as it is written in the present scope, where a sublabel starts with `&`.
    fn spelling<'n>(&self, name: &'n str) -> [&'n str; 2] {
        match name.strip_prefix(&*self.scope).and_then(|rest| rest.strip_prefix('/')) {
            Some(sublabel) => ["&", sublabel],
            None => ["", name],
        }
    }

    fn reference(&mut self, style: Style, rune: &str, label: Label) {
        let name = self.labels.name(label);
        let [mark, name] = self.spelling(&name);
        // With no rune before it, `&name` would define the label and not call it.
        let mark = if rune.is_empty() && mark == "&" { "/" } else { mark };
        self.listing.add_pieces(style, self.span, &[rune, mark, name]);
    }

    fn define(&mut self, label: Label, style: Style) {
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

    fn act(&mut self, code: &'a ActCode, atoms: &[(Atom, Span)]) {
        let (act, start) = (&self.program.acts[code.id], self.listing.word_count());
        self.span = act.span;
        self.define(Label::Act(code.id), Style::Heading);
        // Where `main` has been inlined, it starts where the ROM does.
        if code.id == self.program.entry && !self.graph.uses_act[self.program.main] {
            self.define(Label::Act(self.program.main), Style::Heading);
        }
        for &(atom, span) in atoms {
            self.span = span;
            self.atom(atom, code);
        }
        self.listing.add_part(PartKind::Act(act.name.clone()), act.span, start);
    }

    fn atom(&mut self, atom: Atom, code: &'a ActCode) {
        let lit = |size: Size, stack: Stack| stack.opcode(sized(Opcode::LIT, size));
        let rune = |opcode: Opcode| match opcode {
            Opcode::JCI => "?",
            Opcode::JMI => "!",
            _ => "",
        };
        match atom {
            Atom::Op(opcode) => self.word(Style::Code, opcode),
            Atom::Push(operand, Stack::Working) => {
                self.operand(operand, ["#", ".", ",", ";"], Style::Code)
            }
            Atom::Pair(Operand::Byte(high), Operand::Byte(low), stack) => {
                self.atom(Atom::Push(Operand::Short(u16::from_be_bytes([high, low])), stack), code);
            }
            Atom::Push(operand, stack) => {
                self.word(Style::Code, lit(operand.size(), stack));
                self.bare(operand);
            }
            Atom::Pair(high, low, stack) => {
                self.word(Style::Code, lit(Size::Short, stack));
                [high, low].into_iter().for_each(|operand| self.bare(operand));
            }
            Atom::Holder(label, operand, stack) => {
                self.word(Style::Code, lit(operand.size(), stack));
                self.define(label, Style::Plain);
                self.bare(operand);
            }
            Atom::Jump(opcode, label) => self.reference(Style::Code, rune(opcode), label),
            Atom::Routine(opcode, routine) => {
                self.word(Style::Code, format_args!("{}{}", rune(opcode), routine.label()))
            }
            Atom::Address(label) => self.bare(Operand::Absolute(label)),
            Atom::Define(label) => self.define(label, Style::Label),
            Atom::Raw(id) => self.raw(id, code, Style::Label),
        }
    }

    /// An operand's bytes, with no `LIT` before them.
    fn bare(&mut self, operand: Operand) {
        self.operand(operand, ["", "-", "_", "="], Style::Plain);
    }

    fn operand(
        &mut self,
        operand: Operand,
        [number, zero_page, near, absolute]: [&str; 4],
        style: Style,
    ) {
        let (rune, label) = match operand {
            Operand::Byte(byte) => return self.word(style, format_args!("{number}{byte:02x}")),
            Operand::Short(short) => return self.word(style, format_args!("{number}{short:04x}")),
            Operand::ZeroPage(label) => (zero_page, label),
            Operand::Near(label) => (near, label),
            Operand::Absolute(label) => (absolute, label),
        };
        self.reference(style, rune, label);
    }

    fn raw(&mut self, id: AssemblyId, code: &'a ActCode, label_style: Style) {
        let assembly = &self.program.statics.assemblies[id];
        self.span = assembly.span;
        if assembly.needs_scope {
            let scope = self.labels.raw_scope();
            self.open_scope(&scope, label_style);
        }
        for (word, span) in &assembly.words {
            self.span = *span;
            match word {
                Word::Text(text) => match text.strip_prefix('@') {
                    Some(name) => self.open_scope(name, Style::Heading),
                    None => self.word(Style::Code, text),
                },
                &Word::Push(literal, size) => {
                    self.backquoted(literal, size, *span, code)
                        .into_iter()
                        .for_each(|(atom, _)| self.atom(atom, code));
                }
            }
        }
    }

    /// The code for a backquoted name.
    fn backquoted(
        &self,
        literal: Literal,
        size: Size,
        span: Span,
        code: &'a ActCode,
    ) -> Vec<(Atom, Span)> {
        let in_frame = match literal {
            Literal::Address(object, offset) => {
                code.frame.address(Variable::Inside(object, offset))
            }
            Literal::Number(_) => None,
        };
        let mut encoder = self.encoder(code);
        for instruction in in_frame.unwrap_or(smallvec::smallvec![Instruction::Push(
            literal,
            size,
            Stack::Working
        )]) {
            encoder.instruction(instruction, span);
        }
        encoder.atoms
    }

    fn routines(&mut self) {
        let start = self.listing.word_count();
        self.span = self.program.acts[self.program.entry].span;
        for text in runtime::texts(self.routines.iter().map(|routine| routine.label()).collect()) {
            for line in text.lines() {
                let (code, comment) = line.split_at(line.find(" (").unwrap_or(line.len()));
                for (index, word) in code.split_whitespace().enumerate() {
                    match (index, word.strip_prefix('@')) {
                        (_, Some(name)) => self.open_scope(name, Style::Heading),
                        (0, _) if word.starts_with('&') => self.word(Style::Label, word),
                        (0, _) => self.word(Style::First, word),
                        _ => self.word(Style::Plain, word),
                    }
                }
                if !comment.is_empty() {
                    self.word(Style::Comment, comment.trim_start());
                }
            }
        }
        self.listing.add_part(PartKind::Routines, self.span, start);
    }
}
