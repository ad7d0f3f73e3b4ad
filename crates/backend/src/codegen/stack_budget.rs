//! The stack budget: how many bytes an act may keep on the stacks while it waits for a call to
//! return.
//!
//! UBL guarantees 48 active calls, and each stack has 256 bytes. The innermost call gets the bytes
//! that it needs for its own work, and the waiting calls share the rest. Each gets 4 bytes of each
//! stack if the call graph allows a chain of 48 calls, and more if the chains are shorter.
//!
//! | Longest chain through the call | Bytes of values on the working stack | And on the return stack |
//! | --- | --- | --- |
//! | 48, as in a recursion | 4 | 2 |
//! | 3 | 94 | 92 |
//!
//! The other 68 bytes hold the values of the innermost act and of one act that it calls, and 32
//! bytes for raw code. A raw body with many arguments is called *heavy*. It needs 64 of those bytes
//! for itself, so the act around it must keep to the budget of a waiting call.

use crate::ir::{Act, ActId, CallGraph, Callee, IrOp, Linkage, Program, Value};

/// The number of active calls that the language guarantees.
pub const PROMISED_CALLS: u16 = 48;
/// The bytes of each stack that the waiting calls share. With 5 bytes for each of 47 calls, only 21
/// bytes would remain for the innermost call.
const SHARED_BYTES: u16 = 4 * (PROMISED_CALLS - 1);
pub const RETURN_ADDRESS_BYTES: u16 = 2;
/// A raw body with more bytes of arguments than this is heavy. Of the 68 bytes, raw code needs 32
/// and two acts need 16 each, which leaves 4.
const FEW_ARGUMENT_BYTES: u16 = 4;

/// The bytes of values that may wait on the working stack and on the return stack. Both are even.
pub type StackAllowance = [u16; 2];

/// The limits that a call puts on the values that are live across it. `may_reenter` is true if the
/// callee can call this act again.
#[derive(Clone, Copy, Default)]
pub struct CallConstraint {
    pub allowance: Option<StackAllowance>,
    pub may_reenter: bool,
}

pub struct StackBudget<'a> {
    pub graph: &'a CallGraph,
    /// For each group of the call graph, the longest chain of calls that starts there (`below`),
    /// and the longest that ends there (`above`).
    below: Vec<u16>,
    above: Vec<u16>,
    /// For each group, whether it leads to a raw body that has many arguments.
    leads_to_heavy: Vec<bool>,
}

/// Whether an instruction is a raw body that has many arguments.
fn is_heavy(act: &Act, value: Value) -> bool {
    let bytes = || act[value].operands.iter().map(|&it| act.size(it).bytes()).sum::<u16>();
    matches!(act[value].op, IrOp::Assembly(_)) && bytes() > FEW_ARGUMENT_BYTES
}

impl<'a> StackBudget<'a> {
    pub fn of(program: &Program, graph: &'a CallGraph) -> StackBudget<'a> {
        let extended = |group: usize, chain: u16| match &graph.groups[group] {
            group if group.is_recursive => PROMISED_CALLS,
            group => (chain + u16::from(!group.acts.is_empty())).min(PROMISED_CALLS),
        };
        let (mut below, mut above) = (vec![0; graph.groups.len()], vec![0; graph.groups.len()]);
        let mut leads_to_heavy = Vec::new();
        for (index, group) in graph.groups.iter().enumerate() {
            let mut acts = group.acts.iter().map(|&id| &program.acts[id]);
            let has_heavy = acts.any(|act| act.instructions().any(|value| is_heavy(act, value)));
            leads_to_heavy.push(has_heavy || group.callees.iter().any(|&it| leads_to_heavy[it]));
            // A heavy raw body counts as one more call.
            let chains = group.callees.iter().map(|&callee| below[callee]);
            below[index] = extended(index, chains.fold(u16::from(has_heavy), u16::max));
        }
        for (index, group) in graph.groups.iter().enumerate().rev() {
            above[index] = extended(index, above[index]);
            for &callee in &group.callees {
                above[callee] = above[callee].max(above[index]);
            }
        }
        StackBudget { graph, below, above, leads_to_heavy }
    }

    /// The limits for the values that are live across one instruction of the act `id`.
    pub fn constraint(
        &self,
        id: ActId,
        act: &Act,
        value: Value,
        callee: Option<Callee>,
    ) -> CallConstraint {
        let own = self.graph.group(Callee::Act(id));
        let group = callee.map(|callee| self.graph.group(callee));
        let is_heavy = is_heavy(act, value);
        let below = group.map_or(0, |group| self.below[group]);
        // An act and a callee that calls nothing count as the innermost call together.
        if below <= 1 && !is_heavy {
            return CallConstraint::default();
        }
        let chain = (self.above[own] + below.max(1)).min(PROMISED_CALLS);
        // If deep acts called it, a heavy body can have 48 waiting calls and not 47. So one of
        // those calls must keep nothing on the stacks.
        let is_tight = chain == PROMISED_CALLS
            && (is_heavy || group.is_some_and(|it| it != own && self.leads_to_heavy[it]));
        let share = (SHARED_BYTES / (chain - 1)) & !1;
        let allowance = match act.linkage == Linkage::Deep || is_tight {
            true => [0, 0],
            false => [share, share - RETURN_ADDRESS_BYTES],
        };
        CallConstraint { allowance: Some(allowance), may_reenter: group == Some(own) }
    }
}
