//! Writes the program's code: its acts, its raw blocks and the run-time routines.

use std::borrow::Cow;

use smallvec::smallvec;
use ublc_source::Span;
use ublc_uxn::Opcode;
use ublc_uxn::monitor::ProbeOperand;

use super::encoding::{AsmItem, Encoder, Immediate};
use super::labels::AsmLabel;
use super::listing::{ActPart, Style};
use super::{PartKind, UxntalWriter, segment};
use crate::codegen::instruction::{MachineInstruction, MemoryVariable, StackId, sized};
use crate::codegen::{ActCode, Level, runtime};
use crate::ir::{AssemblyId, Callee, Goal, InlineWord, Linkage, Literal, Size};

/// Stands in `runtime.tal` for the code that ends the program with status 1.
const EXIT_MARK: &str = "EXIT-1";

impl<'a> UxntalWriter<'a> {
    pub(super) fn encoder(&self, code: &'a ActCode) -> Encoder<'a> {
        Encoder {
            code,
            program: self.program,
            storage: self.storage,
            level: self.level,
            items: Vec::new(),
        }
    }

    /// Names the labels that an item refers to, and notes the routines that it calls.
    pub(super) fn note_references(&mut self, item: AsmItem, code: &'a ActCode) {
        let operands = match item {
            AsmItem::Push(operand, _) | AsmItem::Variable(_, operand, _) => [Some(operand), None],
            AsmItem::Pair(high, low, _) => [Some(high), Some(low)],
            AsmItem::Routine(_, routine) if !self.routines.contains(&routine) => {
                return self.routines.push(routine);
            }
            AsmItem::Raw(id) => {
                for (word, span) in &self.program.statics.assemblies[id].words {
                    if let &InlineWord::Push(literal, size) = word {
                        self.backquoted(literal, size, *span, code)
                            .into_iter()
                            .for_each(|(item, _)| self.note_references(item, code));
                    }
                }
                return;
            }
            _ => return,
        };
        for operand in operands.into_iter().flatten() {
            if let Immediate::ZeroPage(label)
            | Immediate::Near(label)
            | Immediate::Absolute(label) = operand
            {
                self.labels.name(label);
            }
        }
    }

    pub(super) fn act(&mut self, code: &'a ActCode, items: &[(AsmItem, Span)]) {
        let (act, start) = (&self.program.acts[code.id], self.listing.word_count());
        self.span = act.span;
        self.define(AsmLabel::Act(code.id), Style::Heading);
        // Where `main` has been inlined, it starts where the ROM does.
        if self.labels.is_inlined_main(code.id) {
            self.define(AsmLabel::Act(self.program.main), Style::Heading);
        }
        for &(item, span) in items {
            self.span = span;
            self.item(item, code);
        }
        self.listing.acts.push(ActPart {
            id: code.id,
            part: self.listing.parts.len(),
            is_deep: act.linkage == Linkage::Deep,
            group: self.graph.group(Callee::Act(code.id)),
        });
        self.listing.add_part(PartKind::Act(act.name.clone()), act.span, start);
    }

    fn item(&mut self, item: AsmItem, code: &'a ActCode) {
        let lit = |size: Size, stack: StackId| stack.opcode(sized(Opcode::LIT, size));
        let rune = |opcode: Opcode| match opcode {
            Opcode::JCI => "?",
            Opcode::JMI => "!",
            _ => "",
        };
        match item {
            AsmItem::Op(opcode) => self.word(Style::Code, opcode),
            AsmItem::Push(operand, StackId::Working) => {
                self.operand(operand, ["#", ".", ",", ";"], Style::Code)
            }
            AsmItem::Pair(Immediate::Byte(high), Immediate::Byte(low), stack) => {
                self.item(
                    AsmItem::Push(Immediate::Short(u16::from_be_bytes([high, low])), stack),
                    code,
                );
            }
            AsmItem::Push(operand, stack) => {
                self.word(Style::Code, lit(operand.size(), stack));
                self.bare(operand);
            }
            AsmItem::Pair(high, low, stack) => {
                self.word(Style::Code, lit(Size::Short, stack));
                [high, low].into_iter().for_each(|operand| self.bare(operand));
            }
            AsmItem::Variable(label, operand, stack) => {
                self.word(Style::Code, lit(operand.size(), stack));
                self.define(label, Style::Plain);
                self.bare(operand);
            }
            AsmItem::Jump(opcode, label) => self.reference(Style::Code, rune(opcode), label),
            AsmItem::Routine(opcode, routine) => {
                self.word(Style::Code, format_args!("{}{}", rune(opcode), routine.label()))
            }
            AsmItem::Address(label) => self.bare(Immediate::Absolute(label)),
            AsmItem::Define(label) => self.define(label, Style::Label),
            AsmItem::Raw(id) => self.raw(id, code, Style::Label),
            AsmItem::Probe(id, operand, opcode) => self.probe(id, operand, opcode),
        }
    }

    /// Writes an operand's bytes, with no `LIT` before them.
    fn bare(&mut self, operand: Immediate) {
        self.operand(operand, ["", "-", "_", "="], Style::Plain);
    }

    pub(super) fn raw_item(&mut self, id: AssemblyId, code: &'a ActCode) {
        let start = self.listing.word_count();
        self.raw(id, code, Style::Heading);
        self.listing.add_part(PartKind::Raw, self.program.statics.assemblies[id].span, start);
    }

    pub(super) fn raw(&mut self, id: AssemblyId, code: &'a ActCode, label_style: Style) {
        let assembly = &self.program.statics.assemblies[id];
        self.span = assembly.span;
        let probe = |writer: &mut Self, index: usize| {
            if let Some(probes) = assembly.probes {
                writer.span = assembly.span;
                writer.probe(probes[index], ProbeOperand::Depths, Opcode::POP.keep());
            }
        };
        probe(self, 0);
        if assembly.needs_scope {
            let scope = self.labels.raw_scope();
            self.open_scope(&scope, label_style);
        }
        for (word, span) in &assembly.words {
            self.span = *span;
            match word {
                InlineWord::Text(text) => match text.strip_prefix('@') {
                    Some(name) => self.open_scope(name, Style::Heading),
                    None => self.word(Style::Code, text),
                },
                &InlineWord::Push(literal, size) => {
                    self.backquoted(literal, size, *span, code)
                        .into_iter()
                        .for_each(|(item, _)| self.item(item, code));
                }
            }
        }
        probe(self, 1);
    }

    /// The code for a backquoted name.
    fn backquoted(
        &self,
        literal: Literal,
        size: Size,
        span: Span,
        code: &'a ActCode,
    ) -> Vec<(AsmItem, Span)> {
        let in_frame = match literal {
            Literal::Address(object, offset) => {
                code.frame.address(MemoryVariable::Inside(object, offset))
            }
            Literal::Number(_) => None,
        };
        let mut encoder = self.encoder(code);
        let push = MachineInstruction::Push(literal, size, StackId::Working);
        for instruction in in_frame.unwrap_or(smallvec![push]) {
            encoder.instruction(instruction, span);
        }
        encoder.items
    }

    /// Writes the routines that are called, except for those that a segment has already written.
    pub(super) fn routines(&mut self) {
        let is_small = self.level == Level::Os && self.program.segment.is_none();
        let goal = if is_small { Goal::Size } else { Goal::Speed };
        let mut texts = runtime::texts(self.routines.iter().map(|it| it.label()).collect(), goal);
        if self.program.segment.is_some() {
            let shared = segment::shared_routines();
            texts.retain(|text| !shared.contains(text));
        }
        self.routine_texts(&texts);
    }

    pub(super) fn routine_texts(&mut self, texts: &[Cow<str>]) {
        let start = self.listing.word_count();
        self.span = self.program.acts[self.program.entry].span;
        for text in texts {
            let text = match self.has_frame_pointer_in_page() {
                true => text.to_string(),
                false => text
                    .replace(".ubl-frame LDZ2", ";ubl-frame LDA2")
                    .replace(".ubl-frame STZ2", ";ubl-frame STA2"),
            };
            for line in text.lines() {
                let (code, comment) = line.split_at(line.find(" (").unwrap_or(line.len()));
                for (index, word) in code.split_whitespace().enumerate() {
                    match (index, word.strip_prefix('@')) {
                        (_, Some(name)) => self.open_scope(name, Style::Heading),
                        _ if word == EXIT_MARK => self.exit_after_failure(),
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

    /// The vectors are cleared first, as `exit` does.
    fn exit_after_failure(&mut self) {
        if let Some(id) = self.program.statics.out_of_memory {
            self.probe(id, ProbeOperand::Constant(0), Opcode::POP.keep());
        }
        let clears = self.program.vectors.iter().map(|port| format!("#0000 #{port:02x} DEO2 "));
        let text = clears.collect::<String>() + "#01 #0f DEO";
        text.split(' ').for_each(|word| self.word(Style::Plain, word));
    }
}
