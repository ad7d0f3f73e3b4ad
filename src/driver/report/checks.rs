//! The text of each failed check.

use ublc_backend::ir::DataKind;
use ublc_source::wording::{clipped, counted};
use ublc_source::{Diagnostic, Sources, Span};
use ublc_uxn::monitor::{Cause, CheckFailure, Note};

use super::{Described, Explainer, LONGEST_STRING, Loaded};
use crate::driver::values::{self, ValueWriter};
use crate::lower::sites::{Mention, PointerUse, Site, SiteKind};
use crate::semantics::TypeShape;

/// An expression is cut after this many characters, so that a message fits on a line.
const LONGEST_QUOTE: usize = 40;

/// One failure, and the program in which it happened.
struct Failed<'e, 'r, 'a> {
    explainer: &'e Explainer<'r, 'a>,
    failure: &'e CheckFailure,
    sources: &'a Sources,
    span: Span,
}

impl<'a> Explainer<'_, 'a> {
    pub(super) fn failed_check(&self, failure: &CheckFailure) -> (Diagnostic, Loaded<'a>) {
        let site = failure.site.and_then(|site| self.site(site));
        let loaded = site.map_or_else(|| self.resident.program_at(failure.pc), |it| it.1);
        let span = site.map_or_else(|| loaded.program.span_at(failure.pc), |it| it.0.span);
        let failed = Failed { explainer: self, failure, sources: loaded.sources, span };
        let error = match site.map(|it| &it.0.kind) {
            Some(SiteKind::Index { array, length, shape }) => {
                failed.index(*array, &failed.number(shape), *length)
            }
            Some(&SiteKind::Bounds { sequence, dots, has_length }) => {
                failed.bounds(sequence, dots, has_length)
            }
            Some(SiteKind::Member { name, shape }) => failed.member(*name, shape),
            Some(&SiteKind::Raw { is_body }) => failed.raw(is_body),
            Some(SiteKind::FailedAssertion { message }) => failed.assertion(message.as_deref()),
            Some(SiteKind::OutOfMemory) => return self.out_of_memory(&failure.trail, span, loaded),
            Some(&SiteKind::Pointer { pointer, usage }) if failure.cause == Cause::Null => {
                failed.null(pointer, usage)
            }
            Some(SiteKind::Pointer { pointer, .. }) if pointer.span == span => {
                failed.access(&format!("printing {}", failed.quote(span)))
            }
            Some(SiteKind::Pointer { .. }) => failed.access(&failed.quote(span)),
            _ => failed.access("the device"),
        };
        (error, loaded)
    }

    fn out_of_memory(
        &self,
        trail: &[Note],
        start: Span,
        loaded: Loaded<'a>,
    ) -> (Diagnostic, Loaded<'a>) {
        let calls = self.calls(trail, None);
        let latest = calls
            .first()
            .and_then(|call| Some((call.site.span?, self.site(call.notes[0].site)?.1)));
        let (span, loaded) = latest.unwrap_or((start, loaded));
        let error = Diagnostic::error("out-of-memory", span, "out of memory for calls")
            .label(format!(
                "there is no room for this call's frame, with {} active",
                counted(calls.len(), "call")
            ))
            .help("check that the recursion ends, or give it fewer or smaller local variables");
        (error, loaded)
    }
}

impl Failed<'_, '_, '_> {
    fn quote(&self, span: Span) -> String {
        let words: Vec<&str> = self.sources.text(span).split_whitespace().collect();
        format!("`{}`", clipped(&words.join(" "), LONGEST_QUOTE))
    }

    fn number(&self, shape: &TypeShape) -> String {
        ValueWriter { longest: 0, name_of: &|_| None, memory: None }
            .spell_scalar(shape, self.failure.value.into())
    }

    fn with_declaration(&self, error: Diagnostic, declaration: Option<Span>) -> Diagnostic {
        declaration.into_iter().fold(error, |error, span| {
            error.related(span, format!("{} is declared here", self.quote(span)))
        })
    }

    fn index(&self, array: Mention, index: &str, length: u16) -> Diagnostic {
        let message = format!(
            "index {index}, but {} has {}",
            self.quote(array.span),
            counted(length, "element")
        );
        let error =
            Diagnostic::error("index-out-of-bounds", self.span, message).label(match length {
                0 => "an empty slice has no index".into(),
                _ => format!("this is {index}, and must be from 0 to {}", length - 1),
            });
        self.with_declaration(error, array.declaration)
    }

    /// The operands that were noted just before the failure.
    fn operands(&self) -> Vec<(&Site, String)> {
        let is_operand = |note: &&Note| {
            let kind = self.explainer.site(note.site).map(|it| &it.0.kind);
            matches!(kind, Some(SiteKind::Operand(_) | SiteKind::FirstWord))
        };
        let trail = &self.failure.trail;
        self.explainer
            .values(&trail[trail.len() - trail.iter().rev().take_while(is_operand).count()..])
    }

    fn bounds(&self, sequence: Mention, dots: Option<&str>, has_length: bool) -> Diagnostic {
        let mut operands = self.operands();
        let mut latest = || operands.pop().map(|it| it.1).unwrap_or_default();
        let length = has_length.then(&mut latest).and_then(|it| it.parse::<u16>().ok());
        let (last, first) = (latest(), latest());
        let Some(dots) = dots else { return self.index(sequence, &last, length.unwrap_or(0)) };
        let (range, name) = (format!("{first}{dots}{last}"), self.quote(sequence.span));
        let is_falling = first.parse::<i64>().ok() > last.parse().ok();
        let message = match length.filter(|_| !is_falling) {
            Some(length) => {
                format!("the range {range}, but {name} has {}", counted(length, "element"))
            }
            None => format!("the range {range} ends before it starts"),
        };
        let error = Diagnostic::error("slice-out-of-bounds", self.span, message)
            .label(format!("this is {range}"));
        self.with_declaration(error, sequence.declaration)
    }

    fn member(&self, name: Span, shape: &TypeShape) -> Diagnostic {
        let number = self.number(shape);
        let message = format!("{number} is not a member of {}", self.quote(name));
        let error = Diagnostic::error("not-a-member", self.span, message)
            .label(format!("the number is {number}"));
        self.with_declaration(error, Some(name))
    }

    fn null(&self, pointer: Mention, usage: PointerUse) -> Diagnostic {
        let (name, access) = (self.quote(pointer.span), self.quote(self.span));
        let state = if self.failure.value == 0 { "is null" } else { "was computed from null" };
        let error = match usage {
            PointerUse::Call => Diagnostic::error(
                "null-act",
                self.span,
                format!("{name} is null, but it is called"),
            )
            .label("there is no act to call"),
            _ => {
                let verb = if usage == PointerUse::Write { "writes" } else { "reads" };
                let message = match pointer.span == self.span {
                    true => format!("{name} {state}, but it is printed"),
                    false => format!("{name} {state}, but {access} {verb} through it"),
                };
                Diagnostic::error("null-pointer", self.span, message)
                    .label("nothing is stored there")
            }
        };
        self.with_declaration(error, pointer.declaration)
    }

    /// `subject` is what made the access.
    fn access(&self, subject: &str) -> Diagnostic {
        let (address, span) = (self.failure.value, self.span);
        let described = match self.failure.cause {
            Cause::Access { object, .. } | Cause::Unterminated(object) => {
                self.explainer.describe(object)
            }
            // A short may start just before the constant.
            _ => [0, 1].into_iter().find_map(|at| {
                let found = self.explainer.resident.object_at(address.wrapping_add(at));
                found.filter(|it| it.kind != DataKind::Variable)
            }),
        };
        let name = described.as_ref().map_or("its object".into(), spell);
        let error = match self.failure.cause {
            Cause::Access { object, writes, .. } if object.has_ended => {
                let verb = if writes { "writes to" } else { "reads" };
                let message = format!("{subject} {verb} {name} after its block has ended");
                Diagnostic::error("dangling-pointer", span, message)
                    .label(format!("{name} no longer exists"))
                    .help("declare the variable in a caller or at the top level, so that it lasts longer")
            }
            Cause::Access { object, bytes, writes } => {
                let verb = if writes { "writes to" } else { "reads" };
                // Addresses wrap around, so the offset is the one that is nearer to the object.
                let after = i32::from(address.wrapping_sub(object.start));
                let is_before = 0x10000 - after < after - i32::from(object.size);
                let used = byte_range(if is_before { after - 0x10000 } else { after }, bytes);
                let message = format!(
                    "{subject} {verb} {used} of {name}, which has only {}",
                    byte_range(0, object.size)
                );
                Diagnostic::error("outside-object", span, message)
                    .label(format!("this is outside {name}"))
            }
            Cause::Unterminated(_) => {
                let message = format!("{subject} reads past the end of {name}");
                Diagnostic::error("outside-object", span, message).label("no zero ends this string")
            }
            _ => {
                let is_text = described.as_ref().is_some_and(|it| it.kind == DataKind::Text);
                let kind = if is_text { "" } else { "the constant " };
                let help = match is_text {
                    true => {
                        "a string literal is constant; to get a copy, write `var name: [_]u8 = \"…\";`"
                    }
                    false => "to change it, declare it with `var`",
                };
                Diagnostic::error(
                    "write-to-constant",
                    span,
                    format!("{subject} writes to {kind}{name}"),
                )
                .label("this may only be read")
                .help(help)
            }
        };
        let Some(Described { kind, declaration: Some((at, sources)), .. }) = described else {
            return error;
        };
        match (std::ptr::eq(sources, self.sources), kind) {
            (true, DataKind::Text) => error.related(at, "the string is here"),
            (true, _) => self.with_declaration(error, Some(at)),
            (false, _) => {
                error.note(format!("{name} is from {}", self.explainer.place(at, sources)))
            }
        }
    }

    fn raw(&self, is_body: bool) -> Diagnostic {
        let Cause::Unbalanced(excess) = self.failure.cause else {
            unreachable!("raw code is unbalanced")
        };
        let stacks = ["working", "return"].into_iter().zip(excess).filter(|it| it.1 != 0);
        let parts = stacks.map(|(stack, excess)| {
            let way = if excess > 0 { "many" } else { "few" };
            format!("{} too {way} on the {stack} stack", counted(excess.unsigned_abs(), "byte"))
        });
        let message = format!("raw code leaves {}", Vec::from_iter(parts).join(", and "));
        Diagnostic::error("unbalanced-stack", self.span, message).note(match is_body {
            true => "a raw body must replace its arguments with its result",
            false => "a raw statement must leave both stacks as they were",
        })
    }

    fn assertion(&self, message: Option<&str>) -> Diagnostic {
        let message = message.map_or(String::new(), |it| format!(": {it}"));
        let error =
            Diagnostic::error("assertion-failed", self.span, format!("assertion failed{message}"));
        let mut values: Vec<String> = Vec::new();
        for (site, value) in self.operands() {
            let name = self.quote(site.span);
            let text = format!("{name} is {value}");
            if name.trim_matches('`') != value && !values.contains(&text) {
                values.push(text);
            }
        }
        error.label(if values.is_empty() { "this is false".into() } else { values.join(", ") })
    }
}

fn spell(described: &Described) -> String {
    match described.kind {
        DataKind::Text => format!("the string {}", values::string(&described.name, LONGEST_STRING)),
        _ => format!("`{}`", String::from_utf8_lossy(&described.name)),
    }
}

/// Names some bytes by their offsets in an object.
fn byte_range(first: i32, bytes: u16) -> String {
    match bytes {
        1 => format!("byte {first}"),
        _ => format!("bytes {first} to {}", first + i32::from(bytes) - 1),
    }
}
