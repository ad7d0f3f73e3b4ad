//! Builds a checked program: one whose ROM has probes for [the monitor](ublc_uxn::monitor).

use ublc_backend::codegen::StaticObject;
use ublc_backend::ir::{Checks, ProbeId};
use ublc_source::{Diagnostic, Sources};
use ublc_uxn::monitor::{CheckTable, Monitor, ProbeAction, SiteId};

use super::{CompiledProgram, Level, build};
use crate::lower::Lowered;
use crate::lower::sites::{Site, SourceMap};

/// What the monitor and the reports need to know about a program. It is empty for a plain one.
#[derive(Default)]
pub struct Instrumentation {
    pub checks: Checks,
    pub table: CheckTable,
    pub objects: Vec<StaticObject>,
    pub source_map: SourceMap,
    /// The monitor's number for the first site.
    first_site: SiteId,
}

impl Instrumentation {
    pub fn site(&self, site: SiteId) -> Option<&Site> {
        self.source_map.sites.get(ProbeId::from_raw(site.checked_sub(self.first_site)?))
    }

    /// Returns a comment that says what the probe at an address is for, if there is one.
    pub fn remark_at(&self, address: u16) -> &'static str {
        let index = self.table.probes.binary_search_by_key(&address, |probe| probe.0);
        match index.map(|index| &self.table.probes[index].1.action) {
            Err(_) => "",
            Ok(ProbeAction::Note | ProbeAction::Unwind(_)) => " ( for a report )",
            Ok(ProbeAction::EnterBlock | ProbeAction::LeaveBlock(_)) => " ( a lifetime )",
            Ok(action) if action.marks_its_value() => " ( a pointer's origin )",
            Ok(_) => " ( a check )",
        }
    }

    /// Numbers the sites from `first` on, so that this program can share a monitor with others.
    /// Returns the number after the last.
    pub fn number_sites_from(&mut self, first: SiteId) -> SiteId {
        for (_, probe) in &mut self.table.probes {
            probe.site += first;
            probe.action.mark_mut().into_iter().for_each(|mark| *mark += first);
        }
        self.first_site = first;
        first + self.source_map.sites.len() as SiteId
    }
}

impl CompiledProgram {
    pub fn monitor(&self) -> Monitor {
        Monitor::new(&self.instrumentation.table)
    }

    /// Returns a sentence for the user, if the program has fewer checks than were `wanted`.
    pub fn missing_checks(&self, wanted: Checks) -> Option<&'static str> {
        (self.instrumentation.checks < wanted).then_some(match self.instrumentation.checks {
            Checks::None => "the program fills memory, so there is no room to check it as it runs",
            _ => "the program fills memory, so there is room only for the basic checks",
        })
    }

    /// Returns a sentence for each thing that the debugger cannot do with this program.
    pub fn debugging_limits(&self, wanted: Checks) -> Vec<&'static str> {
        let optimised = "the program fits in memory only if it is optimised, so its local variables cannot be shown";
        self.missing_checks(wanted)
            .into_iter()
            .chain((self.level != Level::O0).then_some(optimised))
            .collect()
    }
}

/// Like [`build`], and keeps what a checked run needs.
pub fn build_lowered(
    Lowered { graphs, source_map }: Lowered,
    sources: &Sources,
    level: Level,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<CompiledProgram> {
    let checks = graphs.statics.checks;
    let mut program = build(graphs, sources, level, diagnostics)?;
    if checks != Checks::None {
        let (table, objects) = program.listing.checks.resolve(&program.assembly);
        program.instrumentation =
            Instrumentation { checks, table, objects, source_map, first_site: 0 };
    }
    Some(program)
}

/// The `wanted` checks, and then those to fall back on. A probe takes a byte or more, and no program
/// may stop fitting in memory because of its checks.
pub fn checks_to_try(wanted: Checks) -> impl Iterator<Item = Checks> {
    [Checks::All, Checks::Basic, Checks::None].into_iter().filter(move |&it| it <= wanted)
}

/// Calls `attempt` with fewer and fewer checks, until it gives a program. Only the messages of the
/// last attempt are kept.
pub fn with_most_checks<T>(
    wanted: Checks,
    diagnostics: &mut Vec<Diagnostic>,
    mut attempt: impl FnMut(Checks, &mut Vec<Diagnostic>) -> Option<T>,
) -> Option<T> {
    let count = diagnostics.len();
    checks_to_try(wanted).find_map(|checks| {
        diagnostics.truncate(count);
        attempt(checks, diagnostics)
    })
}
