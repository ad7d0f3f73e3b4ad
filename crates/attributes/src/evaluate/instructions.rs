//! The instructions of the machine that runs equations. It has an accumulator and a stack.

use super::Origin;
use crate::read::syntax::StatementId;
use crate::rules::AttributeId;
use crate::rules::terms::{Binary, Complaint, Unary};
use crate::values::Value;

/// An instruction leaves its result in the accumulator. A last operand is taken from there, and any
/// other from the stack. A jump counts its distance from the next instruction, so code can be copied.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Load(Value),
    This,
    Position,
    Field(u8),
    Children,
    Push,

    // Only these five read attributes.
    ReadThis(AttributeId),
    ReadField(u8, AttributeId),
    Read(AttributeId),
    /// Each of these two is followed by the same `JumpIfAmong`. It does that jump's work too, unless it
    /// has to wait for the instance. Most guards are one such test.
    TestThis {
        attribute: AttributeId,
        set: u64,
        when: bool,
        distance: i32,
    },
    TestField {
        field: u8,
        attribute: AttributeId,
        set: u64,
        when: bool,
        distance: i32,
    },

    Unary(Unary),
    Binary(Binary),
    Call {
        function: u16,
        arguments: u8,
    },

    Jump(i32),
    /// Each of these three jumps if the outcome of its test is `when`.
    JumpIfAmong {
        set: u64,
        when: bool,
        distance: i32,
    },
    JumpIfIs {
        value: Value,
        when: bool,
        distance: i32,
    },
    JumpIfEqual {
        when: bool,
        distance: i32,
    },

    /// These two loop to make a list of values. The stack has a list of nodes, the values so far, and
    /// their number. The first gives the next node, or else the finished list and a jump.
    NextNode(i32),
    KeepValue(i32),

    /// These three loop a check over the list in the accumulator.
    FirstPosition,
    JumpIfPastEnd(i32),
    NextPosition(i32),
    Fail {
        check: StatementId,
        complaint: Complaint,
        arguments: u8,
    },

    Return(Origin),
    ReturnValue(Value, Origin),
    Stop,
}

impl Instruction {
    pub fn distance_mut(&mut self) -> Option<&mut i32> {
        use Instruction::*;
        match self {
            Jump(distance)
            | JumpIfAmong { distance, .. }
            | JumpIfIs { distance, .. }
            | JumpIfEqual { distance, .. }
            | TestThis { distance, .. }
            | TestField { distance, .. }
            | NextNode(distance)
            | JumpIfPastEnd(distance) => Some(distance),
            _ => None,
        }
    }
}
