//! Redundant check elimination: removes a probe whose value is known to pass.
//!
//! ```text
//! t1 = x & 7                t1 = x & 7
//! probe(t1 < 8)      =>     t2 = *(&a + t1)
//! t2 = *(&a + t1)
//! ```

use smallvec::smallvec;
use ublc_uxn::monitor::ProbeAction;

use super::ConstantFolder;
use crate::ir::{AddressedObject, Binary, Checks, DataKind, IrOp, Literal, Range, Value};

impl ConstantFolder<'_> {
    /// If the instruction is a check that stays, this also records what is known after it.
    pub(super) fn is_redundant_check(&mut self, probe: Value) -> bool {
        let (IrOp::Probe(id), &[value]) = (self.act[probe].op, &self.act[probe].operands[..])
        else {
            return false;
        };
        match self.statics.probes[id].action {
            ProbeAction::Below(limit) => {
                let (range, is_redundant) = (self.range(value), self.maximum(value) < limit);
                if !is_redundant && !self.act.is_literal(value) {
                    let passing = range.within(Range::between(0, limit - 1, range.size));
                    self.ranges.learn(self.block, &smallvec![(value, passing)]);
                }
                is_redundant
            }
            // The monitor lets a 0 pass if it was cast from an integer, so no range is learnt.
            ProbeAction::NotZero | ProbeAction::NotNull => {
                let earlier = self.not_null.get(&value);
                let is_redundant = self.object_of(value).is_some()
                    || !self.range(value).contains(0)
                    || earlier.is_some_and(|&block| self.dominators.dominates(block, self.block));
                if !is_redundant {
                    self.not_null.insert(value, self.block);
                }
                is_redundant
            }
            ProbeAction::Write(_) if self.statics.checks == Checks::Basic => {
                match self.object_of(value) {
                    Some(AddressedObject::Data(id)) => {
                        self.statics.data[id].kind == DataKind::Variable
                    }
                    object => matches!(object, Some(AddressedObject::Slot(_))),
                }
            }
            _ => false,
        }
    }

    /// The object whose address a value is computed from, if that is easy to see.
    fn object_of(&self, address: Value) -> Option<AddressedObject> {
        let terms = match self.act.as_binary(address) {
            Some((Binary::Add, left, right)) => [left, right],
            _ => [address; 2],
        };
        terms.into_iter().find_map(|term| match self.act.as_literal(term)? {
            Literal::Address(object, _) => Some(object),
            Literal::Number(_) => None,
        })
    }
}
