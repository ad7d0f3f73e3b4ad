//! How much an act may leave on the stacks while it calls.
//!
//! UBL promises 48 active calls, and each stack has 256 bytes. The innermost call gets what it needs
//! for its own work, and the calls that wait share the rest: 4 bytes of each stack apiece where the
//! call graph allows a chain of 48, and more where its chains are short.
//!
//! | Longest chain through the call | Bytes of values on the working stack | And on the return stack |
//! | --- | --- | --- |
//! | 48, as in a recursion | 4 | 2 |
//! | 3 | 94 | 92 |

use crate::ir::{ActId, CallGraph, Callee, Linkage};

const PROMISED_CALLS: u16 = 48;
/// The bytes of each stack that the waiting calls share.
const SHARED_BYTES: u16 = 4 * (PROMISED_CALLS - 1);
const RETURN_ADDRESS_BYTES: u16 = 2;

/// The bytes of values that may wait on the working stack and on the return stack. Both are even.
pub type Allowance = [u16; 2];

/// What a step's call means for the values that wait for it.
#[derive(Clone, Copy, Default)]
pub struct Wait {
    pub allowance: Option<Allowance>,
    pub may_reenter: bool,
}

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
            let longest = group.callees.iter().map(|&callee| below[callee]).max();
            below[index] = extended(index, longest.unwrap_or(0));
        }
        for (index, group) in graph.groups.iter().enumerate().rev() {
            above[index] = extended(index, above[index]);
            for &callee in &group.callees {
                above[callee] = above[callee].max(above[index]);
            }
        }
        Budget { graph, below, above }
    }

    pub fn wait(&self, caller: ActId, linkage: Linkage, callee: Callee) -> Wait {
        let allowance = self.allowance(caller, linkage, callee);
        Wait { allowance, may_reenter: self.graph.may_reenter(caller, callee) }
    }

    /// `None` if the callee calls nothing, so that the two acts count as the innermost call.
    fn allowance(&self, caller: ActId, linkage: Linkage, callee: Callee) -> Option<Allowance> {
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
