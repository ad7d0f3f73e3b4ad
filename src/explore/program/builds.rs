//! A cache of compiled programs. Several panes ask about the same text at once, and it is compiled
//! only once for all of them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ublc_source::{Diagnostic, Sources};

use crate::driver::{Analysed, CompiledProgram, Level};
use crate::explore::drawing::RangeConverter;
use crate::explore::question::QuestionSubject;

/// The cache holds a build for each optimisation level, a checked one and the debugger's.
const KEPT: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BuildKind {
    Plain(Level),
    Checked(Level),
    Debug,
}

pub struct CachedBuild {
    pub sources: Sources,
    pub places: RangeConverter,
    pub analysed: Analysed,
    pub program: Option<CompiledProgram>,
    pub diagnostics: Vec<Diagnostic>,
}

type BuildSlot = Arc<OnceLock<Arc<CachedBuild>>>;

/// The cached builds, with the newest first.
#[derive(Default)]
pub struct Builds(Mutex<VecDeque<((QuestionSubject, BuildKind), BuildSlot)>>);

impl Builds {
    /// Returns the cached build, or makes it. If another thread is already making it, this waits
    /// for that thread.
    pub fn get(
        &self,
        subject: &QuestionSubject,
        kind: BuildKind,
        make: impl FnOnce() -> CachedBuild,
    ) -> Arc<CachedBuild> {
        let mut key = (subject.clone(), kind);
        key.0.file.input = None;
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = kept.iter().find(|entry| entry.0 == key).map(|entry| entry.1.clone());
        let slot = slot.unwrap_or_else(|| {
            kept.truncate(KEPT - 1);
            kept.push_front((key, BuildSlot::default()));
            kept[0].1.clone()
        });
        drop(kept);
        slot.get_or_init(|| make().into()).clone()
    }

    /// Empties the cache, because the files that a program uses may have changed.
    pub fn forget(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}
