//! Turns a fault of a run into a message like a compile error's: the place, the values, the
//! declaration, and the calls that led there.

mod calls;
mod checks;
mod stack_fault;

use std::collections::BTreeSet;

use ublc_backend::ir::DataKind;
use ublc_source::{Diagnostic, Sources, Span};
use ublc_uxn::monitor::{Note, Object, SiteId};
use ublc_uxn::{Fault, RESET, StackFault};

pub use self::calls::ends_call;
use super::CompiledProgram;
use super::values::{self, Address, ValueWriter};
use crate::lower::sites::{Site, SiteKind};
use crate::semantics::TypeShape;

/// A string is cut after this many bytes, so that a call fits on a line.
const LONGEST_STRING: usize = 32;

/// A program, with the text that it was compiled from.
#[derive(Clone, Copy)]
pub struct Loaded<'a> {
    pub program: &'a CompiledProgram,
    pub sources: &'a Sources,
}

/// What shares the machine's memory. That is one program, except in the REPL.
pub trait Resident<'a> {
    /// The program that runs comes first.
    fn programs(&self) -> Vec<Loaded<'a>>;

    fn program_at(&self, address: u16) -> Loaded<'a>;

    /// Returns the static object that holds an address.
    fn object_at(&self, address: u16) -> Option<Described<'a>>;

    /// Returns a span's place in the text that the user wrote.
    fn as_written(&self, span: Span, _sources: &Sources) -> Span {
        span
    }
}

/// An object, as a report names it.
pub struct Described<'a> {
    pub object: Object,
    pub kind: DataKind,
    /// The text of a string, and otherwise a name.
    pub name: Vec<u8>,
    pub declaration: Option<(Span, &'a Sources)>,
}

impl<'a> Resident<'a> for Loaded<'a> {
    fn programs(&self) -> Vec<Loaded<'a>> {
        vec![*self]
    }

    fn program_at(&self, _: u16) -> Loaded<'a> {
        *self
    }

    fn object_at(&self, address: u16) -> Option<Described<'a>> {
        let objects = &self.program.instrumentation.objects;
        let found = objects.iter().find(|it| it.object.holds(address, 1))?;
        let name = match found.kind {
            DataKind::Text => {
                let rest = self.program.assembly.rom.get((found.object.start - RESET).into()..);
                rest.unwrap_or_default().iter().take(found.object.size.into()).copied().collect()
            }
            _ => found.name.clone().into(),
        };
        let declaration = Some((found.span, self.sources));
        Some(Described { object: found.object, kind: found.kind, name, declaration })
    }
}

impl CompiledProgram {
    pub fn explain(&self, fault: &Fault, sources: &Sources) -> Diagnostic {
        Explainer::new(&Loaded { program: self, sources }).explain(fault).0
    }
}

pub struct Explainer<'r, 'a> {
    resident: &'r dyn Resident<'a>,
    programs: Vec<Loaded<'a>>,
}

impl<'r, 'a> Explainer<'r, 'a> {
    pub fn new(resident: &'r dyn Resident<'a>) -> Self {
        Explainer { resident, programs: resident.programs() }
    }

    /// Returns the message, and the sources that its places are in.
    pub fn explain(&self, fault: &Fault) -> (Diagnostic, &'a Sources) {
        let (error, loaded, trail) = match fault {
            Fault::Check(failure) => {
                let (error, loaded) = self.failed_check(failure);
                (error, loaded, &failure.trail)
            }
            Fault::Stack(fault) => {
                let (error, loaded) = self.stack_fault(fault);
                (error, loaded, &fault.trail)
            }
        };
        let mut error = self.with_calls(error, loaded, trail);
        error.move_spans(|span| self.resident.as_written(span, loaded.sources));
        (error, loaded.sources)
    }

    /// A deep recursion is the cause wherever the machine stopped, but only the program that contains
    /// it can detect it. So the program of each return address is asked.
    fn stack_fault(&self, fault: &StackFault) -> (Diagnostic, Loaded<'a>) {
        let ask = |address: u16| {
            let loaded = self.resident.program_at(address);
            (loaded.program.explain_stack_fault(fault), loaded)
        };
        let returns = fault.return_stack.array_windows().map(|&pair| u16::from_be_bytes(pair));
        let others = BTreeSet::from_iter(returns.filter(|_| self.programs.len() > 1));
        let mut answers = others.into_iter().map(ask);
        answers.find(|(error, _)| error.code == "stack-overflow").unwrap_or_else(|| ask(fault.pc))
    }

    fn site(&self, site: SiteId) -> Option<(&'a Site, Loaded<'a>)> {
        self.programs.iter().find_map(|&it| Some((it.program.instrumentation.site(site)?, it)))
    }

    fn describe(&self, object: Object) -> Option<Described<'a>> {
        let Some(site) = object.site else { return self.resident.object_at(object.start) };
        let (&Site { kind: SiteKind::Address { name }, .. }, Loaded { sources, .. }) =
            self.site(site)?
        else {
            return None;
        };
        let (kind, declaration) = (DataKind::Variable, Some((name, sources)));
        Some(Described { object, kind, name: sources.text(name).into(), declaration })
    }

    /// Formats a pointer or an act by what it points to. `origin` is the object that it came from, if
    /// the monitor knows that.
    pub fn address(&self, address: u16, origin: Option<Object>) -> Option<String> {
        let described = match origin {
            Some(object) => self.describe(object),
            None => self.resident.object_at(address),
        };
        let Some(Described { object, kind, name, .. }) = described else {
            return self
                .resident
                .program_at(address)
                .program
                .act_starting_at(address)
                .map(Into::into);
        };
        let offset = address.wrapping_sub(object.start);
        match kind {
            DataKind::Text => Some(values::string(name.get(offset.into()..)?, LONGEST_STRING)),
            _ => Some(values::inside(&String::from_utf8_lossy(&name), offset)),
        }
    }

    /// Formats the arguments and the operands among some notes.
    fn values(&self, notes: &[Note]) -> Vec<(&'a Site, String)> {
        let value = |(index, note): (usize, &Note)| {
            let (site, _) = self.site(note.site)?;
            let (SiteKind::Operand(shape) | SiteKind::Argument { shape: Some(shape), .. }) =
                &site.kind
            else {
                return None;
            };
            let text = match shape {
                TypeShape::Array(..) => "[…]".into(),
                TypeShape::Struct(_) => "{ … }".into(),
                _ => {
                    let words = notes
                        .get((index + 1).checked_sub(shape.size().div_ceil(2).into())?..=index)?;
                    let name_of = &|address: Address| self.address(address.value, words[0].object);
                    let bits =
                        words.iter().fold(0, |bits, word| bits << 16 | u32::from(word.value));
                    ValueWriter { longest: 0, name_of, memory: None }.spell_scalar(shape, bits)
                }
            };
            Some((site, text))
        };
        notes.iter().enumerate().filter_map(value).collect()
    }

    /// Formats a place as `FILE:LINE:COLUMN`.
    fn place(&self, span: Span, sources: &Sources) -> String {
        let at = sources.position(self.resident.as_written(span, sources));
        format!("{}:{}:{}", sources.file(span.file).path.display(), at.line, at.column)
    }
}
