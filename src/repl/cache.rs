//! Caches the code of earlier entries in memory, so that an act is compiled only once.
//!
//! Code calls an act directly, or inlines it. So an act stays in the cache only while all acts that
//! it calls do, and a new declaration also evicts the callers of the old one. A pointer to an act
//! holds the address of a trampoline, which is a jump that never moves. So the whole cache can be
//! dropped when memory is low.

use std::rc::Rc;

use rpds::{RedBlackTreeMap, RedBlackTreeSet};
use ublc_source::Sources;

use super::items::Items;
use super::memory::{CODE, GlobalName};
use crate::driver::CompiledProgram;

#[derive(Clone, Copy)]
pub struct Compiled {
    pub address: u16,
    /// The number of acts in the longest chain of calls that starts with this act.
    pub height: usize,
}

/// An earlier entry's program. It is kept to check its code, and to explain a fault there.
pub struct CachedProgram {
    pub program: CompiledProgram,
    pub sources: Sources,
}

#[derive(Clone, Default)]
pub struct Cache {
    acts: RedBlackTreeMap<String, Compiled>,
    /// The programs, by their end address.
    programs: RedBlackTreeMap<u16, Rc<CachedProgram>>,
    /// The hash of each module's text at the time when the cached code was compiled.
    modules: RedBlackTreeMap<Rc<str>, u64>,
    /// The acts that have a trampoline. `missing` holds those of them whose code was evicted.
    with_trampoline: RedBlackTreeSet<GlobalName>,
    missing: RedBlackTreeSet<GlobalName>,
}

impl Cache {
    pub fn is_empty(&self) -> bool {
        self.programs.is_empty()
    }

    /// Returns the address at which the next program goes.
    pub fn end(&self) -> u16 {
        self.programs.last().map_or(CODE, |(&end, _)| end)
    }

    /// Returns whether the cache uses more than half of the memory below `bottom`, which frames
    /// also need. A cache with only one program is never too full, because compiling it again would
    /// not make it smaller.
    pub fn is_too_full(&self, bottom: u16) -> bool {
        self.programs.size() > 1 && self.end() - CODE > (bottom - CODE) / 2
    }

    pub fn find(&self, act: &str) -> Option<Compiled> {
        self.acts.get(act).copied()
    }

    pub fn programs(&self) -> impl Iterator<Item = &CachedProgram> {
        self.programs.values().map(|program| &**program)
    }

    pub fn program_at(&self, address: u16) -> Option<&CachedProgram> {
        let (_, program) = self.programs.range(address.checked_add(1)?..).next()?;
        (address >= CODE).then_some(program)
    }

    /// The acts that the next program has to include, since a pointer to them may be called.
    pub fn missing(&self) -> impl Iterator<Item = &GlobalName> {
        self.missing.iter()
    }

    pub fn has_trampoline(&self, act: &GlobalName) -> bool {
        self.with_trampoline.contains(act)
    }

    pub fn add_trampoline(&mut self, act: GlobalName) {
        self.with_trampoline.insert_mut(act);
    }

    pub fn take_missing(&mut self) -> RedBlackTreeSet<GlobalName> {
        std::mem::take(&mut self.missing)
    }

    pub fn add_act(&mut self, name: String, act: Compiled) {
        self.acts.insert_mut(name, act);
    }

    pub fn add_program(&mut self, end: u16, program: CachedProgram) {
        self.programs.insert_mut(end, program.into());
    }

    /// Records the hash of a module's current text. Returns whether the cached code was compiled
    /// from a different text.
    pub fn has_changed(&mut self, module: &Rc<str>, hash: u64) -> bool {
        let is_changed = self.modules.get(module).is_some_and(|&old| old != hash);
        self.modules.insert_mut(module.clone(), hash);
        is_changed
    }

    /// Forgets the code of the acts with these `names`, and of all that call them.
    pub fn evict(&mut self, mut names: Vec<String>, items: &Items) {
        while let Some(name) = names.pop() {
            if self.has_trampoline(&GlobalName::own(&name)) {
                self.missing.insert_mut(GlobalName::own(&name));
            }
            if self.acts.remove_mut(&name) {
                names.extend(items.users(&name).flat_map(|(_, user)| user.names.clone()));
            }
        }
    }

    pub fn flush(&mut self) {
        *self = Cache {
            with_trampoline: self.with_trampoline.clone(),
            missing: self.with_trampoline.clone(),
            ..Cache::default()
        };
    }
}
