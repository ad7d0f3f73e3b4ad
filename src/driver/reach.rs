//! Support for programs that start at an act other than `main`: tests and REPL entries. Such a
//! program contains only the items that the act reaches.

use std::collections::BTreeSet;

use ublc_uxn::{Machine, StackName};

use super::Analysed;
use crate::syntax::ast::NodeId;

/// The program leaves this number on the stack when its act returns. A call of `null` also ends in
/// a `BRK`, but does not leave the number.
pub const RETURNED: u16 = 0x600d;

/// Returns whether the act has returned normally.
pub fn has_returned(machine: &Machine) -> bool {
    machine.stack(StackName::Working).contents().ends_with(&RETURNED.to_be_bytes())
}

impl Analysed {
    /// Returns the top-level raw blocks and the Uxntal libraries. Every program includes them, because any other raw block
    /// may use their labels.
    pub fn raw_items(&self) -> impl Iterator<Item = NodeId> {
        self.items().filter(|item| self.raw_code.blocks.contains_key(item))
    }

    /// Adds the `roots` and all items that they reach to `items`. Calls `visit` on each node of the
    /// added items.
    pub fn reach(
        &self,
        roots: impl IntoIterator<Item = NodeId>,
        items: &mut BTreeSet<NodeId>,
        mut visit: impl FnMut(NodeId),
    ) {
        let mut waiting: Vec<NodeId> = roots.into_iter().filter(|&it| items.insert(it)).collect();
        while let Some(node) = waiting.pop() {
            visit(node);
            waiting.extend(self.analysis.item_named_by(node).filter(|&item| items.insert(item)));
            self.ast.for_each_child(node, |child| waiting.push(child));
        }
    }
}
