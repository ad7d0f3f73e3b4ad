//! Compiles and links a checked entry into a job that is ready to run. After the run, it updates
//! the session.

use std::collections::BTreeSet;
use std::rc::Rc;

use ublc_backend::codegen::END_LABEL;
use ublc_backend::ir::{DataKind, Linkage};
use ublc_source::{Diagnostic, Span};
use ublc_uxn::{Machine, RESET};

use super::cache::{Cache, CachedProgram};
use super::draft::DraftPurpose;
use super::identities::Identities;
use super::link::Linker;
use super::memory::{CODE, Contents, GlobalName, Memory, ObjectKey};
use super::{EntryDraft, EntryResult, ReplSession, value};
use crate::driver::memory::END;
use crate::driver::reach::RETURNED;
use crate::driver::{Checks, CompiledProgram, build_lowered, checks_to_try};
use crate::lower::{Lowered, Lowering};
use crate::syntax::ast::NodeId;

pub struct Job {
    pub draft: EntryDraft,
    /// The variables that are reset, because their type was declared again.
    pub cleared: Vec<String>,
    pub(super) linked: Linked,
}

/// An entry's program, and the session's state after that program is loaded.
pub(super) struct Linked {
    pub program: CompiledProgram,
    pub memory: Memory,
    pub cache: Cache,
    /// The entry's own variables, with their addresses.
    own: Vec<(String, u16)>,
    cleared: Vec<String>,
    /// The address after the program's code and locals.
    end: u16,
    /// Whether later entries may call code in this program.
    has_exports: bool,
    is_cached: bool,
}

/// Why an entry could not be linked.
enum LinkError {
    Errors(Vec<Diagnostic>),
    /// Compiling the entry in another way may succeed.
    NeedsRetry,
}

impl ReplSession<'_> {
    /// Compiles an entry. It tries three ways in order: beside the code in the cache, with an empty
    /// cache, and as a whole program. The last way gives the smallest code, but later entries
    /// cannot reuse it. If even that does not fit, the entry gets fewer checks.
    pub(super) fn compile(&self, draft: impl Fn(&ReplSession) -> EntryDraft) -> EntryResult {
        let (mut session, mut is_cached) = (self.clone(), true);
        if self.cache.is_too_full(self.memory.bottom()) {
            session.cache.flush();
        }
        let (mut checks, mut fewer_checks) =
            (self.options.checks, checks_to_try(self.options.checks).skip(1));
        loop {
            let mut draft = draft(&session);
            match session.link(&draft, is_cached, checks) {
                Ok(mut linked) => {
                    let cleared = std::mem::take(&mut linked.cleared);
                    return EntryResult::Run(Job { draft, cleared, linked }.into());
                }
                Err(LinkError::NeedsRetry) if !session.cache.is_empty() => session.cache.flush(),
                Err(LinkError::NeedsRetry) if is_cached => is_cached = false,
                Err(LinkError::NeedsRetry) if let Some(fewer) = fewer_checks.next() => {
                    checks = fewer
                }
                Err(error) => {
                    draft.diagnostics.extend(match error {
                        LinkError::Errors(errors) => errors,
                        LinkError::NeedsRetry => vec![self.too_large(&draft)],
                    });
                    return EntryResult::Refused(draft.into_messages());
                }
            }
        }
    }

    /// Compiles an expression as a separate program, for display. Its Uxntal has labels, where a
    /// linked entry would have numeric addresses.
    pub fn compile_to_show(&self, expression: &str) -> (EntryDraft, Option<CompiledProgram>) {
        let session = ReplSession { cache: Cache::default(), ..self.clone() };
        let mut draft = session.draft_expression(expression, DraftPurpose::Run);
        let program = self.lower(&draft, [], None, Checks::None).and_then(|lowered| {
            build_lowered(lowered, &draft.sources, self.options.level, &mut draft.diagnostics)
        });
        (draft, program)
    }

    /// Lowers what the entry and the `roots` reach. Returns `None` if the draft has errors.
    fn lower(
        &self,
        draft: &EntryDraft,
        roots: impl IntoIterator<Item = NodeId>,
        end_marker: Option<u16>,
        checks: Checks,
    ) -> Option<Lowered> {
        let (EntryDraft { analysed, sources, diagnostics, .. }, act) = (draft, draft.act?);
        let mut items = BTreeSet::new();
        analysed.reach(analysed.raw_items().chain(roots).chain([act]), &mut items, |_| {});
        let lowering = Lowering {
            is_entry: true,
            checks,
            end_marker,
            ..Lowering::new(self.options.assertions)
        };
        analysed.lower_from(&Vec::from_iter(items), &[act], sources, lowering, diagnostics)
    }

    fn link(
        &self,
        draft: &EntryDraft,
        is_cached: bool,
        checks: Checks,
    ) -> Result<Linked, LinkError> {
        let identities = Identities::of(draft, self.loader);
        let missing: BTreeSet<&GlobalName> = self.cache.missing().collect();
        let roots = identities.names.values().filter(|it| missing.contains(&it.0)).map(|it| it.1);
        let lowered = self.lower(draft, roots, Some(RETURNED), checks);
        let Lowered { mut graphs, source_map } = lowered.ok_or(LinkError::Errors(Vec::new()))?;
        let shapes = draft.shapes().map_err(|span| {
            let message = "this type has too many levels for its value to be kept";
            LinkError::Errors(vec![Diagnostic::error("type-too-deep", span, message)])
        })?;

        // Two cases need a whole program. With a vector, only a whole program can show that `getc`
        // is not also used. With the buffer for arguments, callers and callees agree on its address
        // only within one program. That buffer is the only variable without a declaration.
        let has_vector = graphs.acts.iter().filter(|it| it.linkage == Linkage::Vector).count() > 1;
        let has_buffer = (graphs.statics.data.iter())
            .any(|data| data.kind == DataKind::Variable && !shapes.contains_key(&data.span));
        let (mut cache, mut is_stale) = (self.cache.clone(), false);
        for (module, hash) in identities.modules.values() {
            is_stale |= cache.has_changed(module, *hash);
        }
        if is_cached && (has_vector || has_buffer) || is_stale && !cache.is_empty() {
            return Err(LinkError::NeedsRetry);
        }

        let mut linker = Linker::new(&identities, self.memory.clone(), cache);
        linker.link(&mut graphs, &shapes, is_cached).ok_or(LinkError::NeedsRetry)?;
        let mut errors = Vec::new();
        let lowered = Lowered { graphs, source_map };
        let Some(mut program) =
            build_lowered(lowered, &draft.sources, self.options.level, &mut errors)
        else {
            // `overwrite` means that the code reached the address of a raw item, so it is also a
            // lack of memory.
            let lacks_room = |it: &Diagnostic| matches!(it.code, "program-too-large" | "overwrite");
            let needs_retry = errors.iter().any(lacks_room);
            return Err(if needs_retry {
                LinkError::NeedsRetry
            } else {
                LinkError::Errors(errors)
            });
        };
        let end = program.assembly.labels.iter().rfind(|label| &*label.name == END_LABEL);
        let end = end.expect("a segment marks its end").address;
        if end > linker.memory.bottom() {
            return Err(LinkError::NeedsRetry);
        }
        linker.memory.next_site =
            program.instrumentation.number_sites_from(linker.memory.next_site);
        let has_exports = linker.load(&program, end);
        let Linker { memory, cache, own, cleared, .. } = linker;
        Ok(Linked { program, memory, cache, own, cleared, end, has_exports, is_cached })
    }

    fn too_large(&self, draft: &EntryDraft) -> Diagnostic {
        let (taken, room) = (END - usize::from(self.memory.bottom()), self.memory.bottom() - CODE);
        let message = format!(
            "the entry does not fit in memory: it may have {room} bytes, for its variables and all the \
             code that it calls"
        );
        let error = Diagnostic::error("program-too-large", Span::new(draft.typed, 0..0), message);
        if taken == 0 {
            return error;
        }
        error
            .note(format!(
                "earlier variables, and the data that pointers may point to, use {taken} bytes"
            ))
            .help("`:reset` removes them")
    }

    /// Saves the memory and the declarations of a job that has run to its end. Returns the entry's
    /// value as text, if it has one.
    pub fn finish(&mut self, job: Job, machine: &Machine) -> Option<String> {
        let (ram, monitor) = (&machine.ram, machine.monitor());
        let value = job.value(ram);
        let Linked { mut program, memory, cache, own, end, has_exports, is_cached, .. } =
            job.linked;
        (self.memory, self.cache) = (memory, cache);
        self.memory.ram = Rc::new(ram.to_vec());
        self.memory.pointers = monitor.pointers_from(self.memory.bottom()).into();
        self.memory.has_cast_zero = monitor.has_cast_zero();
        self.adopt(&job.draft);
        for (name, address) in own {
            if name == "_" {
                self.memory.release(address);
            } else {
                self.memory.bind(ObjectKey::Variable(GlobalName::own(&name)), address);
            }
        }
        if !is_cached {
            self.cache.flush();
        } else if has_exports {
            // The ROM is cut at the end of the code. The raw items are at high addresses, so each
            // cached program would otherwise keep almost 64 KiB.
            program.assembly.rom.truncate((end - RESET).into());
            program.assembly.rom.shrink_to_fit();
            self.cache.add_program(end, CachedProgram { program, sources: job.draft.sources });
        }
        value
    }
}

impl Job {
    /// Returns the memory after the zero page, as it must be when the entry starts.
    pub fn rom(&self) -> &[u8] {
        &self.linked.memory.ram[RESET.into()..]
    }

    /// Returns `value: type`, if the entry is an expression that has a value.
    fn value(&self, ram: &[u8]) -> Option<String> {
        let Linked { memory, own, .. } = &self.linked;
        let (ty, &(_, address)) = (self.draft.spelt_type()?, own.first()?);
        let Contents::Variable(shape) = &memory.object_at(address)?.0.contents else { return None };
        Some(format!("{}: {ty}", value::spell(shape, address, ram, memory)))
    }

    /// Returns the error for an entry whose run ended before its act returned.
    pub fn stopped(&self) -> Diagnostic {
        let file = self.draft.typed;
        let span = Span::new(file, 0..self.draft.sources.file(file).text.trim_end().len());
        Diagnostic::error("entry-stopped", span, "the entry stopped before its end").note(
            "possible causes: a call of `null`, a call through a pointer to an act that was \
             redeclared with another type, or a `BRK` in a raw block",
        )
    }
}
