//! The assembler's main pass. It writes the bytes of each word and gives each label its address. A
//! reference to a label gets placeholder bytes and a `Fixup`, which the link step resolves.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use ublc_source::Span;

use super::token::{self, ReferenceMode};
use super::{AssemblerDiagnostics, UxntalToken, UxntalWord, messages};
use crate::{MEMORY_BYTES, Opcode, RESET};

/// The longest name. Each sublabel's full name repeats the name of its scope, so a huge name would
/// use a lot of memory.
pub const MAX_NAME_BYTES: usize = 255;

/// The symbol table's entry for a label, a lambda or a macro. It is created when the name first
/// appears.
pub(super) struct NameEntry {
    /// The full name, including the scope.
    pub name: Rc<str>,
    pub definition: Option<NameDefinition>,
    pub used: bool,
}

impl NameEntry {
    /// Returns the definition if it has an address. A macro has none.
    pub fn label(&self) -> Option<NameDefinition> {
        self.definition.filter(|definition| definition.kind != NameKind::Macro)
    }
}

#[derive(Clone, Copy)]
pub(super) struct NameDefinition {
    pub kind: NameKind,
    pub span: Span,
    pub address: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NameKind {
    Label,
    Sublabel,
    Lambda,
    Macro,
}

/// An operand that must be filled in when its label's address is known.
pub(super) struct Fixup<'a> {
    pub word: UxntalWord<'a>,
    pub entry: usize,
    pub operand: ReferenceMode,
    pub address: usize,
    pub scope: &'a str,
}

pub struct RomLayout<'a> {
    /// Memory from `0100` through the last byte that is not zero.
    pub(super) rom: Vec<u8>,
    /// Where the next byte goes.
    pub(super) address: usize,
    /// The highest value that `address` has had.
    pub(super) end: usize,
    /// The first word that moved `address` past the end of memory.
    pub(super) overrun: Option<Span>,
    /// Where each opcode was written.
    pub(super) instructions: Vec<(u16, Span)>,
    pub(super) padding_ends: Vec<u16>,
    pub(super) entries: Vec<NameEntry>,
    /// The entries that have an address, in order of definition.
    pub(super) defined: Vec<usize>,
    pub(super) fixups: Vec<Fixup<'a>>,
    /// The entry and the opening word of each lambda that has no `}` yet.
    pub(super) open_lambdas: Vec<(usize, Span)>,
    /// Each `}` that had no lambda to close.
    pub(super) stray_braces: Vec<Span>,
    by_name: FxHashMap<Rc<str>, usize>,
    scope: &'a str,
    /// Whether the `@label` that opened the scope was a duplicate.
    scope_is_repeated: bool,
    lambdas: usize,
    /// Whether a byte since the last `|` was at an invalid address. Later bytes are then skipped,
    /// because they would repeat the error.
    misplaced: bool,
    /// A reusable buffer for building `scope/name`, which avoids an allocation for each name.
    spelling: String,
}

impl<'a> RomLayout<'a> {
    pub fn new(scope: &'a str) -> RomLayout<'a> {
        RomLayout {
            rom: Vec::new(),
            address: RESET.into(),
            end: RESET.into(),
            overrun: None,
            instructions: Vec::new(),
            padding_ends: Vec::new(),
            entries: Vec::new(),
            defined: Vec::new(),
            fixups: Vec::new(),
            open_lambdas: Vec::new(),
            stray_braces: Vec::new(),
            by_name: FxHashMap::default(),
            scope,
            scope_is_repeated: false,
            lambdas: 0,
            misplaced: false,
            spelling: String::new(),
        }
    }

    /// Lays out the next word. Macros and includes must have been expanded.
    pub fn add(&mut self, word: UxntalWord<'a>, problems: &mut AssemblerDiagnostics) {
        let span = word.span;
        match UxntalToken::of(word.text) {
            UxntalToken::Bracket => {}
            UxntalToken::Opcode(opcode) => self.write_opcode(opcode, span, problems),
            UxntalToken::Number(digits) => self.write_number(digits, span, problems),
            UxntalToken::Literal(digits) if token::is_number(digits) => {
                let opcode = if digits.len() == 4 { Opcode::LIT.short() } else { Opcode::LIT };
                self.write_opcode(opcode, span, problems);
                self.write_number(digits, span, problems);
            }
            UxntalToken::Literal(_) => problems.report(messages::bad_number(word)),
            UxntalToken::Text(text) => self.write(text.as_bytes(), span, problems),
            UxntalToken::Origin(amount) => {
                let address = self.padding(amount, word, problems);
                self.misplaced = address.is_none();
                self.move_to(address.unwrap_or(self.address), span);
            }
            UxntalToken::Skip(amount) => {
                let length = self.padding(amount, word, problems).unwrap_or(0);
                self.move_to(self.address.saturating_add(length), span);
                self.padding_ends.push(self.address as u16);
            }
            UxntalToken::Label(name) => {
                let name = checked_name(name, span, problems);
                self.scope = token::scope_of(name);
                let entry = self.entry(name);
                self.define(entry, NameKind::Label, word, problems);
            }
            UxntalToken::Sublabel(name) => {
                let entry = self.scoped_entry(name);
                self.define(entry, NameKind::Sublabel, word, problems);
            }
            UxntalToken::Reference { opcode, operand, name } => {
                if let Some(opcode) = opcode {
                    self.write_opcode(opcode, span, problems);
                }
                self.refer(name, operand, word, problems);
            }
            UxntalToken::LambdaEnd => match self.open_lambdas.pop() {
                Some((entry, _)) => self.define(entry, NameKind::Lambda, word, problems),
                None => self.stray_braces.push(span),
            },
            // Here these words were not expanded. They are treated as references, and no label has
            // such a name.
            UxntalToken::Macro(_) | UxntalToken::Include(_) => {
                self.refer(word.text, ReferenceMode::Far, word, problems);
            }
        }
    }

    /// Reserves the name of the macro that `header` defines, so that no label can have it.
    pub fn declare_macro(&mut self, header: UxntalWord<'a>, problems: &mut AssemblerDiagnostics) {
        let entry = match header.text[1..].strip_prefix('/') {
            Some(name) => self.scoped_entry(name),
            None => self.entry(checked_name(&header.text[1..], header.span, problems)),
        };
        self.define(entry, NameKind::Macro, header, problems);
    }

    fn move_to(&mut self, address: usize, span: Span) {
        if address > MEMORY_BYTES {
            self.overrun.get_or_insert(span);
        }
        self.address = address;
        self.end = self.end.max(address);
    }

    fn write(&mut self, bytes: &[u8], span: Span, problems: &mut AssemblerDiagnostics) {
        let (start, end) = (self.address, self.address.saturating_add(bytes.len()));
        self.move_to(end, span);
        if self.misplaced || bytes.is_empty() {
            return;
        }
        let problem = match start.checked_sub(RESET.into()) {
            None => messages::write_in_zero_page(span, start),
            Some(_) if end > MEMORY_BYTES => messages::rom_too_large(span),
            Some(offset) if offset < self.rom.len() => messages::overwrite(span, start),
            Some(offset) => {
                // Zeros at the end are left out of a ROM, since memory starts as zeros.
                if let Some(last) = bytes.iter().rposition(|&byte| byte != 0) {
                    self.rom.resize(offset, 0);
                    self.rom.extend_from_slice(&bytes[..=last]);
                }
                return;
            }
        };
        self.misplaced = true;
        problems.report(problem);
    }

    fn write_opcode(&mut self, opcode: Opcode, span: Span, problems: &mut AssemblerDiagnostics) {
        self.instructions.push((self.address as u16, span));
        self.write(&[opcode.0], span, problems);
    }

    fn write_number(&mut self, digits: &str, span: Span, problems: &mut AssemblerDiagnostics) {
        let bytes = (token::hex_value(digits) as u16).to_be_bytes();
        self.write(&bytes[2 - digits.len() / 2..], span, problems);
    }

    /// Returns the number after `|` or `$`, which may be the address of an earlier label.
    fn padding(
        &mut self,
        amount: &str,
        word: UxntalWord,
        problems: &mut AssemblerDiagnostics,
    ) -> Option<usize> {
        if token::is_hex(amount) {
            return Some(token::hex_value(amount));
        }
        let entry = self.used_entry(amount);
        let label = self.entries[entry].label();
        if label.is_none() {
            problems.report_unless_text_is_lost(messages::bad_padding(word));
        }
        label.map(|label| label.address)
    }

    fn refer(
        &mut self,
        name: &str,
        operand: ReferenceMode,
        word: UxntalWord<'a>,
        problems: &mut AssemblerDiagnostics,
    ) {
        let entry = if name == "{" { self.open_lambda(word.span) } else { self.used_entry(name) };
        self.fixups.push(Fixup { word, entry, operand, address: self.address, scope: self.scope });
        // The placeholder is not zero, so the operand is never dropped with the zeros at the end of
        // the ROM.
        let placeholder: &[u8] = match operand {
            ReferenceMode::Near | ReferenceMode::ZeroPage => &[0xff],
            ReferenceMode::Far | ReferenceMode::Absolute => &[0xff, 0xff],
        };
        self.write(placeholder, word.span, problems);
    }

    fn open_lambda(&mut self, span: Span) -> usize {
        let name = format!("λ{:02x}", self.lambdas).into();
        self.lambdas += 1;
        self.open_lambdas.push((self.entries.len(), span));
        self.entries.push(NameEntry { name, definition: None, used: true });
        self.entries.len() - 1
    }

    fn define(
        &mut self,
        entry: usize,
        kind: NameKind,
        word: UxntalWord,
        problems: &mut AssemblerDiagnostics,
    ) {
        let definition = &mut self.entries[entry].definition;
        if let Some(first) = definition {
            // If a scope is defined twice, its repeated sublabels are not reported as further
            // errors.
            if kind != NameKind::Sublabel || !self.scope_is_repeated {
                problems.report(messages::duplicate_name(word, first.span));
            }
            self.scope_is_repeated |= kind == NameKind::Label;
            return;
        }
        *definition = Some(NameDefinition { kind, span: word.span, address: self.address });
        self.scope_is_repeated &= kind != NameKind::Label;
        if kind != NameKind::Macro {
            self.defined.push(entry);
        }
    }

    /// Returns the entry that a reference names.
    fn used_entry(&mut self, name: &str) -> usize {
        let entry = match name.strip_prefix(['&', '/']) {
            Some(name) => self.scoped_entry(name),
            None => self.entry(name),
        };
        self.entries[entry].used = true;
        entry
    }

    fn scoped_entry(&mut self, name: &str) -> usize {
        let mut spelling = std::mem::take(&mut self.spelling);
        spelling.clear();
        spelling.extend([self.scope, "/", name]);
        let entry = self.entry(&spelling);
        self.spelling = spelling;
        entry
    }

    fn entry(&mut self, name: &str) -> usize {
        if let Some(&entry) = self.by_name.get(name) {
            return entry;
        }
        let name: Rc<str> = name.into();
        self.by_name.insert(name.clone(), self.entries.len());
        self.entries.push(NameEntry { name, definition: None, used: false });
        self.entries.len() - 1
    }
}

/// Reports an invalid name for a label or a macro. The name is still returned and defined, so that
/// its uses cause no further errors.
pub fn checked_name<'a>(name: &'a str, span: Span, problems: &mut AssemblerDiagnostics) -> &'a str {
    if name.len() > MAX_NAME_BYTES {
        problems.report_lost_text(messages::name_too_long(span));
        return &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
    }
    if let Some(fault) = token::name_error(name) {
        problems.report(messages::invalid_name(name, span, fault));
    }
    name
}
