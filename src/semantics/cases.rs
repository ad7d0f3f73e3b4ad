//! Finds duplicate and missing values among the members of an enum or the patterns of a `match`.
//!
//! Each member or pattern *claims* a range of values in a table. A table is immutable, so a claim makes
//! a new one, which shares most of the old.

use rpds::RedBlackTreeMapSync;
use ublc_source::wording::counted;

use super::types::{TypeId, bounds};
use crate::syntax::ast::NodeId;

/// `CaseTable(0)` is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CaseTable(pub u32);

/// A value that an earlier node has already claimed.
#[derive(Clone, Copy, Debug)]
pub struct DuplicateValue {
    pub earlier: NodeId,
    pub value: i64,
}

#[derive(Clone, Debug, Default)]
struct ClaimedRanges {
    /// Each range's first value, with its last value and the node that claimed it.
    claims: RedBlackTreeMapSync<i64, (i64, NodeId)>,
    count: u64,
    /// Whether a claim has failed. The table is then incomplete, and must cause no further errors.
    is_spoilt: bool,
}

#[derive(Debug)]
pub struct Cases(Vec<ClaimedRanges>);

impl Default for Cases {
    fn default() -> Cases {
        Cases(vec![ClaimedRanges::default()])
    }
}

impl Cases {
    fn ranges(&self, table: CaseTable) -> &ClaimedRanges {
        &self.0[table.0 as usize]
    }

    pub fn is_spoilt(&self, table: CaseTable) -> bool {
        self.ranges(table).is_spoilt
    }

    /// Finds a value of `first..=last` that is already claimed.
    pub fn clash(&self, table: CaseTable, first: i64, last: i64) -> Option<DuplicateValue> {
        let (&start, &(end, earlier)) = self.ranges(table).claims.range(..=last).next_back()?;
        (first <= last && end >= first)
            .then_some(DuplicateValue { earlier, value: start.max(first) })
    }

    /// Returns a table in which `node` has `first..=last`. If that range is missing, empty or taken, the
    /// table is spoilt instead.
    pub fn claim(
        &mut self,
        table: CaseTable,
        node: NodeId,
        first: Option<i64>,
        last: Option<i64>,
    ) -> CaseTable {
        let mut ranges = self.ranges(table).clone();
        match first.zip(last) {
            Some((first, last)) if first <= last && self.clash(table, first, last).is_none() => {
                ranges.claims.insert_mut(first, (last, node));
                ranges.count = ranges.count.saturating_add(last.abs_diff(first)).saturating_add(1);
            }
            _ => ranges.is_spoilt = true,
        }
        self.0.push(ranges);
        CaseTable(self.0.len() as u32 - 1)
    }

    /// Returns the `members` of an enum that are not in the table.
    pub fn missing(&self, table: CaseTable, members: CaseTable) -> impl Iterator<Item = NodeId> {
        (self.ranges(members).claims.iter())
            .filter(move |&(&value, _)| {
                !self.is_spoilt(table) && self.clash(table, value, value).is_none()
            })
            .map(|(_, &(_, member))| member)
    }

    /// Whether the table covers every value of an integer type. A spoilt table is assumed to.
    pub fn fills(&self, table: CaseTable, ty: TypeId) -> bool {
        let (lowest, highest) = bounds(ty).into_inner();
        self.is_spoilt(table) || self.ranges(table).count > highest.abs_diff(lowest)
    }

    pub fn spell(&self, table: CaseTable) -> String {
        counted(self.ranges(table).count, "value")
            + if self.is_spoilt(table) { ", spoilt" } else { "" }
    }
}
