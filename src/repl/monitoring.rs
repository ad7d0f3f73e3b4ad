//! The checks of an entry's run. The entry calls the code of earlier entries, so one monitor gets
//! the probes of them all, and a report may be about any of them.

use ublc_backend::ir::DataKind;
use ublc_source::{Diagnostic, Sources, Span};
use ublc_uxn::Fault;
use ublc_uxn::monitor::{CheckTable, Monitor, Object};

use super::Job;
use super::cache::CachedProgram;
use super::memory::Contents;
use crate::driver::report::{Described, Explainer, Loaded, Resident};

impl Job {
    pub fn monitor(&self) -> Monitor {
        let (own, memory) = (&self.linked.program.instrumentation.table, &self.linked.memory);
        if own.probes.is_empty() {
            return Monitor::default();
        }
        // The newest program is last, so its probes in the shared routines replace the older ones.
        let programs = Resident::programs(&self).into_iter().rev();
        Monitor::new(&CheckTable {
            probes: programs
                .flat_map(|it| it.program.instrumentation.table.probes.clone())
                .collect(),
            read_only: memory.constants().collect(),
            pointers: memory.pointers.to_vec(),
            has_cast_zero: memory.has_cast_zero,
            ..own.clone()
        })
    }

    /// Returns the error for a fault, with the sources of the program that caused it.
    pub fn explain(&self, fault: &Fault) -> (Diagnostic, &Sources) {
        Explainer::new(&self).explain(fault)
    }

    fn own(&self) -> Loaded<'_> {
        Loaded { program: &self.linked.program, sources: &self.draft.sources }
    }
}

fn loaded(CachedProgram { program, sources }: &CachedProgram) -> Loaded<'_> {
    Loaded { program, sources }
}

impl<'a> Resident<'a> for &'a Job {
    fn programs(&self) -> Vec<Loaded<'a>> {
        [self.own()].into_iter().chain(self.linked.cache.programs().map(loaded)).collect()
    }

    fn program_at(&self, address: u16) -> Loaded<'a> {
        self.linked.cache.program_at(address).map_or(self.own(), loaded)
    }

    fn as_written(&self, span: Span, sources: &Sources) -> Span {
        if std::ptr::eq(sources, &self.draft.sources) { self.draft.as_typed(span) } else { span }
    }

    fn object_at(&self, address: u16) -> Option<Described<'a>> {
        let memory = &self.linked.memory;
        let (found, offset) = memory.object_at(address)?;
        let (start, size) = (address - offset, found.value_size());
        let (kind, name) = match (&found.contents, &found.name) {
            (Contents::Constant, None) => {
                (DataKind::Text, memory.ram[start.into()..][..size.into()].into())
            }
            (Contents::Constant, Some(name)) => (DataKind::Constant, name.clone().into()),
            (Contents::Variable(_) | Contents::Outdated, name) => {
                (DataKind::Variable, name.clone()?.into())
            }
            _ => return None,
        };
        Some(Described {
            object: Object { start, size, ..Object::default() },
            kind,
            name,
            declaration: None,
        })
    }
}
