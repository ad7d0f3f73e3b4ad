//! Replaces the call of a 32-bit routine, if enough is known about its operands.
//!
//! ```text
//! t1 = wide_divide(0, a, 0, b)     =>     t1 = 0
//! t2 = second result                      t2 = a / b
//! ```

use super::ConstantFolder;
use crate::ir::{Binary, Size, Value, WideOperation};

impl ConstantFolder<'_> {
    /// Returns the high and the low half of the `call`'s result.
    pub(super) fn without_routine(
        &mut self,
        operation: WideOperation,
        call: Value,
    ) -> Option<[Value; 2]> {
        use WideOperation::*;
        let zero = self.act.number(0, Size::Short);
        match (operation, &self.act[call].operands.clone()[..]) {
            (ShiftLeft | ShiftRight, &[high, low, count]) => {
                let count = self.act.as_number(count)? % 32;
                Some(self.shifted(operation == ShiftLeft, [high, low], count))
            }
            (_, &[a_high, a, b_high, b])
                if self.maximum(a_high) == 0 && self.maximum(b_high) == 0 =>
            {
                let op = if matches!(operation, Divide | SignedDivide) {
                    Binary::Divide
                } else {
                    Binary::Remainder
                };
                Some([zero, self.binary(op, a, b)])
            }
            (Divide | Remainder, &[high, low, b_high, b_low]) => {
                let divisor = u32::from(self.act.as_number(b_high)?) << 16
                    | u32::from(self.act.as_number(b_low)?);
                let mask = divisor.is_power_of_two().then(|| divisor - 1)?;
                Some(match operation {
                    Divide => self.shifted(false, [high, low], divisor.ilog2() as u16),
                    _ => [(high, mask >> 16), (low, mask)]
                        .map(|(half, bits)| self.with_number(Binary::And, half, bits as u16)),
                })
            }
            _ => None,
        }
    }

    fn shifted(&mut self, is_left: bool, [high, low]: [Value; 2], count: u16) -> [Value; 2] {
        // Bits move from one half into the other.
        let ([from, into], [forth, back]) = match is_left {
            true => ([low, high], [Binary::ShiftLeft, Binary::ShiftRight]),
            false => ([high, low], [Binary::ShiftRight, Binary::ShiftLeft]),
        };
        let [from, into] = match count {
            0 => [from, into],
            16.. => [self.act.number(0, Size::Short), self.with_number(forth, from, count - 16)],
            _ => {
                let (kept, moved) = (
                    self.with_number(forth, into, count),
                    self.with_number(back, from, 16 - count),
                );
                let into = self.binary(Binary::Or, kept, moved);
                [self.with_number(forth, from, count), into]
            }
        };
        if is_left { [into, from] } else { [from, into] }
    }
}
