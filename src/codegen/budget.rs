//! How much an act may leave on the stacks while it calls.
//!
//! UBL promises 48 active calls, and each stack has 256 bytes. The innermost call gets what it needs
//! for its own work, and the calls that wait share the rest: 4 bytes of each stack apiece where the
//! call graph allows a chain of 48, and more where its chains are short.

use crate::ir::{ActId, CallGraph, Callee, Linkage};

const PROMISED_CALLS: u16 = 48;
/// The bytes of each stack that the waiting calls share.
const SHARED_BYTES: u16 = 4 * (PROMISED_CALLS - 1);
const RETURN_ADDRESS_BYTES: u16 = 2;

/// The bytes of values that may wait on the working stack and on the return stack. Both are even.
pub type Allowance = [u16; 2];

pub struct Budget<'a> {
    pub graph: &'a CallGraph,
    /// For each group, the longest chain of calls that starts there, and that ends there.
    below: Vec<u16>,
    above: Vec<u16>,
}

impl<'a> Budget<'a> {
    pub fn of(graph: &'a CallGraph) -> Budget<'a> {
        let extended = |group: usize, chain: u16| match &graph.groups[group] {
            group if group.is_recursive => PROMISED_CALLS,
            group => (chain + u16::from(!group.acts.is_empty())).min(PROMISED_CALLS),
        };
        let (mut below, mut above) = (vec![0; graph.groups.len()], vec![0; graph.groups.len()]);
        for (index, group) in graph.groups.iter().enumerate() {
            below[index] = extended(
                index,
                group.callees.iter().map(|&callee| below[callee]).max().unwrap_or(0),
            );
        }
        for (index, group) in graph.groups.iter().enumerate().rev() {
            above[index] = extended(index, above[index]);
            group
                .callees
                .iter()
                .for_each(|&callee| above[callee] = above[callee].max(above[index]));
        }
        Budget { graph, below, above }
    }

    /// `None` if the callee calls nothing, so that the two acts count as the innermost call.
    pub fn allowance(&self, caller: ActId, linkage: Linkage, callee: Callee) -> Option<Allowance> {
        let below = self.below[self.graph.group(callee)];
        let chain = (self.above[self.graph.group(Callee::Act(caller))] + below).min(PROMISED_CALLS);
        (below > 1).then(|| match linkage {
            Linkage::Deep => [0, 0],
            _ => {
                let share = (SHARED_BYTES / (chain - 1)) & !1;
                [share, share - RETURN_ADDRESS_BYTES]
            }
        })
    }
}
