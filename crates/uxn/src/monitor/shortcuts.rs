//! The fast path for probes, when the monitor follows no pointers. Most checks then only ask
//! whether a value is in a range. A probe that its shortcut cannot settle is run in full.

use std::ops::Range;

use super::provenance::UNKNOWN;
use super::{Monitor, Probe, ProbeAction, ProbeOperand, SiteId, TaggedNote, short_at};
use crate::MEMORY_BYTES;

#[derive(Clone, Copy)]
pub(super) enum Shortcut {
    /// The `count` values from `first` on pass. The range may wrap around.
    Passes {
        first: u16,
        count: u16,
    },
    /// Notes a constant, or else the top of the stack.
    Note(SiteId, Option<u16>),
    Unwind(SiteId),
}

impl Shortcut {
    pub const NONE: Shortcut = Shortcut::Passes { first: 0, count: 0 };

    /// All strings and constants are within `read_only`.
    pub fn of(probe: &Probe, read_only: &Range<usize>) -> Shortcut {
        match (&probe.action, probe.operand) {
            (&ProbeAction::Below(count), ProbeOperand::Top) => Shortcut::Passes { first: 0, count },
            (ProbeAction::NotZero | ProbeAction::NotNull, ProbeOperand::Top) => {
                Shortcut::Passes { first: 1, count: u16::MAX }
            }
            (&ProbeAction::Write(bytes), ProbeOperand::Top) => {
                let count = (MEMORY_BYTES - read_only.len()).saturating_sub(bytes.max(1).into());
                Shortcut::Passes { first: read_only.end as u16, count: count as u16 }
            }
            (ProbeAction::Note, ProbeOperand::Top) => Shortcut::Note(probe.site, None),
            (ProbeAction::Note, ProbeOperand::Constant(it)) => Shortcut::Note(probe.site, Some(it)),
            (&ProbeAction::Unwind(mark), _) => Shortcut::Unwind(mark),
            _ => Shortcut::NONE,
        }
    }
}

impl Monitor {
    /// Returns whether the probe at `pc` looks at its stack. If it only tests a range, this also
    /// returns the first value that passes, and their number.
    pub(crate) fn describe_probe(&self, pc: u16) -> (bool, Option<(u16, u16)>) {
        let Some(Some(probe)) = self.probes.get(usize::from(pc)) else {
            return (false, Some((0, 1)));
        };
        let range = match self.shortcuts[usize::from(pc)] {
            Shortcut::Passes { first, count } => Some((first, count)),
            _ => None,
        };
        (probe.operand == ProbeOperand::Top, range)
    }

    /// Returns whether the probe at `pc` is done. This makes no call, so that the opcode's handler
    /// need not save the host's registers.
    #[inline(always)]
    pub(crate) fn take_shortcut(&mut self, pc: u16, top: u16, ram: &[u8; MEMORY_BYTES]) -> bool {
        match self.shortcuts.get(usize::from(pc)) {
            Some(&Shortcut::Passes { first, count }) => top.wrapping_sub(first) < count,
            Some(&Shortcut::Note(site, constant)) if self.trail.len() < self.trail.capacity() => {
                let frame_pointer = short_at(ram, self.frame_pointer);
                let value = constant.unwrap_or(top);
                self.trail.push(TaggedNote { site, value, frame_pointer, tag: UNKNOWN });
                true
            }
            Some(&Shortcut::Unwind(mark)) => {
                self.unwind(mark);
                true
            }
            _ => false,
        }
    }
}
