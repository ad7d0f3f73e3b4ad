//! The monitor, which checks a program while it runs. All that it knows is kept outside the
//! machine's memory.
//!
//! A compiler puts *probes* into the ROM. A probe is one `POPk`, in any of its four forms, which
//! does nothing on any other Uxn. Here it looks at the top of a stack, and does what the
//! [`CheckTable`] says for its address.
//!
//! ```text
//! ;i LDA2 POP2k ;scores ADD2 LDA          POP2k: the short must be below 8
//! ```
//!
//! Some probes check a value. Others note a call's arguments on the *trail*, a stack from which a
//! report can tell the active calls, even those that were inlined. The rest say where pointers come
//! from, and [`provenance`] follows them from there.

mod provenance;
mod shadow;
mod shortcuts;
mod table;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use self::provenance::{FROM_INTEGER, Provenance, Tag, UNKNOWN};
pub(crate) use self::shadow::shadow_instruction;
use self::shortcuts::Shortcut;
pub use self::table::{
    Cause, CheckFailure, CheckTable, Note, Object, Probe, ProbeAction, ProbeOperand, SiteId,
};
use crate::{MEMORY_BYTES, RESET};

/// A tail call leaves its notes to its caller's caller, so an endless chain of tail calls would fill
/// the host's memory. Calls that wait cannot make this many notes in Uxn's memory.
const MAX_NOTES: usize = 1 << 18;

#[derive(Clone, Default)]
pub struct Monitor {
    /// The probe at each address. Copies of a machine share them.
    probes: Arc<[Option<Probe>]>,
    shortcuts: Arc<[Shortcut]>,
    read_only: Arc<FixedBitSet>,
    frame_pointer: u16,
    trail: Vec<TaggedNote>,
    provenance: Option<Box<Provenance>>,
    has_cast_zero: bool,
    /// Whether an earlier program did that cast, so that its result has no tag.
    had_cast_zero: bool,
    failure: Option<(Option<SiteId>, u16, Cause)>,
}

#[derive(Clone, Copy)]
struct TaggedNote {
    site: SiteId,
    value: u16,
    frame_pointer: u16,
    tag: Tag,
}

/// What a probe can see of the machine.
pub(crate) struct Probed<'a> {
    pub ram: &'a [u8; MEMORY_BYTES],
    /// The stack of its opcode, and the index of that stack's top.
    pub place: (usize, usize),
    pub top: u16,
    pub depths: u16,
}

impl Monitor {
    pub fn new(table: &CheckTable) -> Monitor {
        let length = table.probes.iter().map(|&(address, _)| usize::from(address) + 1).max();
        let mut probes = vec![None; length.unwrap_or(0)];
        for (address, probe) in &table.probes {
            probes[usize::from(*address)] = Some(probe.clone());
        }
        let mut read_only = FixedBitSet::with_capacity(MEMORY_BYTES);
        table.read_only.iter().for_each(|it| read_only.insert_range(bytes_at(it.start, it.size)));
        let hull = read_only.minimum().unwrap_or(0)..read_only.maximum().map_or(0, |last| last + 1);
        let shortcut = |probe: &Option<Probe>| {
            probe.as_ref().map_or(Shortcut::NONE, |it| Shortcut::of(it, &hull))
        };
        Monitor {
            shortcuts: probes.iter().map(shortcut).collect(),
            probes: probes.into(),
            read_only: read_only.into(),
            frame_pointer: table.frame_pointer,
            provenance: table.follows_pointers.then(|| Provenance::new(&table.pointers).into()),
            has_cast_zero: table.has_cast_zero,
            had_cast_zero: table.has_cast_zero,
            ..Monitor::default()
        }
    }

    pub fn has_probes(&self) -> bool {
        !self.probes.is_empty()
    }

    pub fn follows_pointers(&self) -> bool {
        self.provenance.is_some()
    }

    pub(crate) fn stop_following_pointers(&mut self) {
        self.provenance = None;
    }

    pub fn has_cast_zero(&self) -> bool {
        self.has_cast_zero
    }

    /// Returns the pointers in memory from `start` on, in the form of [`CheckTable::pointers`].
    pub fn pointers_from(&self, start: u16) -> Vec<(u16, Object)> {
        self.provenance.as_ref().map_or(Vec::new(), |it| it.pointers_from(start))
    }

    /// Returns the object that the pointer at `address` came from, if that is known.
    pub fn target_of(&self, address: u16) -> Option<Object> {
        let provenance = self.provenance.as_ref()?;
        provenance.object(provenance.tag_in_memory(address))
    }

    /// Returns the notes, with the oldest first.
    pub fn trail(&self) -> impl DoubleEndedIterator<Item = Note> + ExactSizeIterator {
        self.trail.iter().map(|&TaggedNote { site, value, frame_pointer, tag }| {
            let object = self.provenance.as_ref().and_then(|it| it.object(tag));
            Note { site, value, frame_pointer, object }
        })
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub(crate) fn take_failure(&mut self, pc: u16) -> Option<CheckFailure> {
        let (site, value, cause) = self.failure.take()?;
        Some(CheckFailure { site, pc, value, cause, trail: self.trail().collect() })
    }

    /// Runs the probe at `pc`, if there is one. Returns whether the program may go on.
    pub(crate) fn run_probe(
        &mut self,
        pc: u16,
        Probed { ram, place, top, depths }: Probed,
    ) -> bool {
        let Some(Some(probe)) = self.probes.get(usize::from(pc)) else { return true };
        let value = match probe.operand {
            ProbeOperand::Top => top,
            ProbeOperand::Constant(value) => value,
            ProbeOperand::Depths => depths,
        };
        let (site, is_on_stack) = (probe.site, probe.operand == ProbeOperand::Top);
        let provenance = self.provenance.as_deref_mut();
        let tag =
            provenance.as_ref().filter(|_| is_on_stack).map_or(UNKNOWN, |it| it.tag_at(place));
        let cause = match (&probe.action, provenance) {
            (&ProbeAction::Below(limit), _) => (value >= limit).then_some(Cause::Value),
            (ProbeAction::OneOf(members), _) => {
                (!members.contains(&(value as u8))).then_some(Cause::Value)
            }
            (ProbeAction::Fail, _) => Some(Cause::Value),
            (ProbeAction::NotZero, _) => (value == 0).then_some(Cause::Null),
            (ProbeAction::NotNull, _) => self.is_null(value, tag).then_some(Cause::Null),
            (&ProbeAction::Read(bytes), _) => self.check_access(value, tag, bytes, false),
            (&ProbeAction::Write(bytes), _) => self.check_access(value, tag, bytes, true),
            (ProbeAction::ReadText, _) => self.check_text(value, tag, ram),
            (ProbeAction::Note, _) => {
                let frame_pointer = short_at(ram, self.frame_pointer);
                self.add_note(TaggedNote { site, value, frame_pointer, tag });
                None
            }
            (&ProbeAction::Unwind(mark), _) => self.unwind(mark).and(None),
            (&ProbeAction::Balance { mark, growth }, _) => self.check_balance(mark, growth, value),
            (ProbeAction::FromInteger, provenance) => {
                self.has_cast_zero |= value == 0;
                provenance.into_iter().for_each(|it| it.set_tag_at(place, FROM_INTEGER));
                None
            }
            (_, None) => None,
            (action, Some(provenance)) => {
                let on_trail = self.trail.iter().map(|note| note.tag);
                provenance.run_probe(action, site, value, place, on_trail);
                None
            }
        };
        if let Some(cause) = cause {
            self.failure = Some((Some(site), value, cause));
        }
        cause.is_none()
    }

    fn add_note(&mut self, note: TaggedNote) {
        // A report shows only the first calls and the latest.
        if self.trail.len() == MAX_NOTES {
            self.trail.drain(MAX_NOTES / 2..MAX_NOTES * 3 / 4);
        }
        self.trail.push(note);
    }

    /// Returns the value of the note at the mark.
    #[inline(always)]
    fn unwind(&mut self, mark: SiteId) -> Option<u16> {
        let index = self.trail.iter().rposition(|note| note.site == mark)?;
        let value = self.trail[index].value;
        self.trail.truncate(index);
        Some(value)
    }

    fn check_balance(&mut self, mark: SiteId, growth: i8, depths: u16) -> Option<Cause> {
        let [before, after] = [self.unwind(mark)?, depths].map(u16::to_be_bytes);
        let [working, returns] = [0, 1].map(|it| after[it].wrapping_sub(before[it]).cast_signed());
        let excess = [working.wrapping_sub(growth), returns];
        (excess != [0, 0]).then_some(Cause::Unbalanced(excess))
    }

    /// Without provenance, `null` looks like the number 0 after a cast, which a program may use.
    fn is_null(&self, address: u16, tag: Tag) -> bool {
        let may_be_cast =
            if self.follows_pointers() { self.had_cast_zero } else { self.has_cast_zero };
        address == 0 && tag == UNKNOWN && !may_be_cast
    }

    fn check_access(&self, address: u16, tag: Tag, bytes: u16, writes: bool) -> Option<Cause> {
        if let Some(provenance) = &self.provenance {
            match provenance.object(tag) {
                Some(object) if object.has_ended || !object.holds(address, bytes) => {
                    return Some(Cause::Access { object, bytes, writes });
                }
                // No object is in the zero page, so this pointer has moved a little from `null`.
                None if address < RESET && self.is_null(0, tag) => return Some(Cause::Null),
                _ => {}
            }
        }
        let changes_constant = || self.read_only.contains_any_in_range(bytes_at(address, bytes));
        (writes && changes_constant()).then_some(Cause::ReadOnly)
    }

    fn check_text(&self, address: u16, tag: Tag, ram: &[u8; MEMORY_BYTES]) -> Option<Cause> {
        self.check_access(address, tag, 1, false).or_else(|| {
            let object = self.provenance.as_ref()?.object(tag)?;
            let rest = bytes_at(address, object.size - address.wrapping_sub(object.start));
            (!ram[rest].contains(&0)).then_some(Cause::Unterminated(object))
        })
    }

    /// Checks that a device was allowed to use `bytes` bytes at the `address` in a `port`.
    pub(crate) fn check_device(&mut self, port: u8, address: u16, bytes: u16, writes: bool) {
        if self.has_probes() && bytes > 0 {
            let tag = self.provenance.as_ref().map_or(UNKNOWN, |it| it.ports[usize::from(port)]);
            // Raw code may have given the port any number.
            let tag = if tag == UNKNOWN { FROM_INTEGER } else { tag };
            let cause = self.check_access(address, tag, bytes, writes);
            self.failure = cause.map(|cause| (None, address, cause));
        }
    }

    /// Forgets the pointers that were in memory which a device has written.
    pub(crate) fn forget_pointers(&mut self, addresses: Range<usize>) {
        self.provenance.iter_mut().for_each(|it| it.memory[addresses.clone()].fill(UNKNOWN));
    }
}

/// The indices of some bytes, as far as memory goes.
fn bytes_at(address: u16, bytes: u16) -> Range<usize> {
    address.into()..(usize::from(address) + usize::from(bytes)).min(MEMORY_BYTES)
}

#[inline(always)]
fn short_at(ram: &[u8; MEMORY_BYTES], address: u16) -> u16 {
    u16::from_be_bytes([address, address.wrapping_add(1)].map(|at| ram[usize::from(at)]))
}
