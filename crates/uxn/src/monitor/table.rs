//! What a compiler tells the monitor about a ROM, and what the monitor reports back.

use serde::{Deserialize, Serialize};

/// The compiler's number for a place in the source. The monitor only compares and reports it.
pub type SiteId = u32;

/// Everything that the monitor needs besides the ROM.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CheckTable {
    /// Each probe, with the address of its opcode.
    pub probes: Vec<(u16, Probe)>,
    /// The strings and the constants.
    pub read_only: Vec<Object>,
    /// Whether the monitor follows which object each pointer came from.
    pub follows_pointers: bool,
    /// The address of each pointer that memory starts with, and the object that it came from.
    pub pointers: Vec<(u16, Object)>,
    /// Whether the number 0 has been cast to a pointer already. Such a pointer may be used.
    pub has_cast_zero: bool,
    /// The address of the frame pointer, whose value goes into each [`Note`].
    pub frame_pointer: u16,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probe {
    pub site: SiteId,
    pub operand: ProbeOperand,
    pub action: ProbeAction,
}

/// The value that a probe looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ProbeOperand {
    /// The byte or the short that its opcode would pop.
    Top,
    Constant(u16),
    /// The depth of the working stack in the high byte, and of the return stack in the low byte.
    Depths,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProbeAction {
    // These check their value.
    Below(u16),
    OneOf(Box<[u8]>),
    NotZero,
    /// Like `NotZero`, but a 0 that was cast from an integer passes.
    NotNull,
    /// The value is an address at which this many bytes are about to be read.
    Read(u16),
    Write(u16),
    /// The value is the address of a string that is about to be read.
    ReadText,
    /// Control must not get here.
    Fail,

    // These keep the trail.
    Note,
    /// Removes the latest note of this site, and all later notes.
    Unwind(SiteId),
    /// Unwinds, and checks that the value is the note's, with `growth` added to its high byte.
    Balance {
        mark: SiteId,
        growth: i8,
    },

    // These say where pointers come from.
    /// The value is the address of a variable or a constant with `size` bytes. A local variable
    /// belongs to the latest block that was entered at the site `block`.
    Take {
        size: u16,
        block: Option<SiteId>,
    },
    FromInteger,
    /// The value is a number that was computed from pointers.
    ToInteger,
    EnterBlock,
    LeaveBlock(SiteId),
}

impl ProbeAction {
    /// Whether the program must go on with the very value that the probe has seen, and not with an
    /// equal one.
    pub fn marks_its_value(&self) -> bool {
        matches!(self, Self::Take { .. } | Self::FromInteger | Self::ToInteger)
    }

    /// The earlier site that this action closes or belongs to.
    pub fn mark_mut(&mut self) -> Option<&mut SiteId> {
        match self {
            Self::Unwind(mark) | Self::Balance { mark, .. } | Self::LeaveBlock(mark) => Some(mark),
            Self::Take { block, .. } => block.as_mut(),
            _ => None,
        }
    }
}

/// The memory of a variable, a constant or a string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Object {
    pub start: u16,
    pub size: u16,
    /// For a local variable, the site at which its address was taken.
    pub site: Option<SiteId>,
    /// Whether it is a local variable whose block has ended.
    pub has_ended: bool,
}

impl Object {
    /// Returns whether `bytes` bytes from `address` on are all inside.
    pub fn holds(&self, address: u16, bytes: u16) -> bool {
        u32::from(address.wrapping_sub(self.start)) + u32::from(bytes) <= self.size.into()
    }
}

/// A value on the trail, such as an argument of a call that has not returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub site: SiteId,
    pub value: u16,
    pub frame_pointer: u16,
    /// The object that the value came from, if it is a pointer that the monitor follows.
    pub object: Option<Object>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckFailure {
    /// `None` if a device made the access.
    pub site: Option<SiteId>,
    pub pc: u16,
    pub value: u16,
    pub cause: Cause,
    /// The oldest note is first.
    pub trail: Vec<Note>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// The value is not among those that the probe allows.
    Value,
    Null,
    ReadOnly,
    /// The value is an address that `object` does not hold, or no longer holds.
    Access {
        object: Object,
        bytes: u16,
        writes: bool,
    },
    /// The object ends before the string does.
    Unterminated(Object),
    /// The number of bytes too many on the working stack and on the return stack.
    Unbalanced([i8; 2]),
}
