//! Arithmetic on the words of a number. A 32-bit number is two shorts, with the high half first. Its
//! operations are split into operations on shorts here, so that every pass can improve them.
//!
//! ```text
//! a + b     =>     low = a.low + b.low
//!                  carry = widen (low < b.low)
//!                  high = a.high + b.high + carry
//! ```

use ublc_backend::ir::{
    AddressedObject, Binary, IrOp, Operands, Service, Size, Value, WideOperation,
};

use super::builder::ActBuilder;

/// Returns each word's part of a number.
pub fn split(number: i64, sizes: &[Size]) -> impl Iterator<Item = u16> {
    (0..sizes.len()).rev().map(move |index| (number >> (16 * index)) as u16)
}

impl ActBuilder {
    pub fn number(&mut self, number: i64, sizes: &[Size]) -> Operands {
        split(number, sizes).zip(sizes).map(|(part, &size)| self.act.number(part, size)).collect()
    }

    pub fn load_words(&mut self, object: AddressedObject, sizes: &[Size]) -> Operands {
        sizes.iter().zip([0, 2]).map(|(&size, offset)| self.load(object, offset, size)).collect()
    }

    /// The last word is on top of the stack, so it is stored first.
    pub fn store_words(&mut self, words: &[Value], object: AddressedObject, offset: u16) {
        for (index, &word) in words.iter().enumerate().rev() {
            self.store(word, object, offset + 2 * index as u16);
        }
    }

    /// Adds an instruction that gives no word, one, or two.
    pub fn add_giving(&mut self, op: IrOp, operands: &[Value], sizes: &[Size]) -> Operands {
        let first = self.add(op, operands, sizes.first().copied());
        let second = sizes.get(1).map(|&size| self.add(IrOp::SecondResult, &[], Some(size)));
        sizes.first().map(|_| first).into_iter().chain(second).collect()
    }

    /// Drops high bits, or adds them as `is_signed` requires.
    pub fn resize_words(&mut self, words: &[Value], sizes: &[Size], is_signed: bool) -> Operands {
        if words.len() == 2 && sizes.len() == 2 {
            return words.into();
        }
        let low = self.resize(words[words.len() - 1], sizes[sizes.len() - 1], is_signed);
        let high = (sizes.len() == 2).then(|| match is_signed {
            true => self.sign_of(low),
            false => self.act.number(0, Size::Short),
        });
        high.into_iter().chain([low]).collect()
    }

    /// All ones if a short is negative, and otherwise zero.
    fn sign_of(&mut self, value: Value) -> Value {
        let (zero, count) = (self.act.number(0, Size::Short), self.act.number(15, Size::Byte));
        let bit = self.binary(Binary::ShiftRight, value, count);
        self.binary(Binary::Subtract, zero, bit)
    }

    /// Adds `a op b`, for any operator but a comparison. A shift's count is one byte.
    pub fn arithmetic(&mut self, op: Binary, a: &[Value], b: &[Value]) -> Operands {
        let &[a_high, a_low] = a else { return [self.binary(op, a[0], b[0])][..].into() };
        let (b_high, b_low) = (b[0], b[b.len() - 1]);
        let halves = match op {
            Binary::Add | Binary::Subtract => {
                let low = self.binary(op, a_low, b_low);
                let wraps =
                    self.binary(Binary::Less, if op == Binary::Add { low } else { a_low }, b_low);
                let (carry, high) =
                    (self.resize(wraps, Size::Short, false), self.binary(op, a_high, b_high));
                [self.binary(op, high, carry), low]
            }
            Binary::Multiply => {
                let mut high = self.binary(Binary::MultiplyHigh, a_low, b_low);
                for (x, y) in [(a_high, b_low), (a_low, b_high)] {
                    let product = self.binary(op, x, y);
                    high = self.binary(Binary::Add, high, product);
                }
                [high, self.binary(op, a_low, b_low)]
            }
            Binary::And | Binary::Or | Binary::Xor => {
                [self.binary(op, a_high, b_high), self.binary(op, a_low, b_low)]
            }
            Binary::SignedShiftRight => return self.signed_shift([a_high, a_low], b_low),
            _ => {
                let service = IrOp::Service(Service::Wide(routine(op)));
                return self.add_giving(service, &[a, b].concat(), &[Size::Short; 2]);
            }
        };
        halves[..].into()
    }

    fn signed_shift(&mut self, a: [Value; 2], count: Value) -> Operands {
        let Some(bits) = self.act.as_number(count) else {
            // A negative number is complemented before and after, so that ones come in from the left.
            let sign = [self.sign_of(a[0]); 2];
            let natural = self.arithmetic(Binary::Xor, &a, &sign);
            let shifted = self.arithmetic(Binary::ShiftRight, &natural, &[count]);
            return self.arithmetic(Binary::Xor, &shifted, &sign);
        };
        let shift_high = |this: &mut Self, bits: u16| {
            let count = this.act.number(bits, Size::Byte);
            this.binary(Binary::SignedShiftRight, a[0], count)
        };
        let halves = match bits % 32 {
            bits @ 16.. => [self.sign_of(a[0]), shift_high(self, bits - 16)],
            bits => [shift_high(self, bits), self.arithmetic(Binary::ShiftRight, &a, &[count])[1]],
        };
        halves[..].into()
    }

    /// Uxn compares unsigned numbers. Adding the sign bit puts signed ones in the same order.
    pub fn compare(&mut self, op: Binary, a: &[Value], b: &[Value], is_signed: bool) -> Value {
        let is_ordered = matches!(op, Binary::Less | Binary::Greater);
        let bias = if is_signed && is_ordered { self.act.size(a[0]).sign_bit() } else { 0 };
        let [x, y] = [a[0], b[0]].map(|operand| self.with_number(Binary::Add, operand, bias));
        match (a.len(), is_ordered) {
            (1, _) => self.binary(op, x, y),
            (_, false) => {
                let differences = self.arithmetic(Binary::Xor, a, b);
                let any = self.binary(Binary::Or, differences[0], differences[1]);
                self.with_number(op, any, 0)
            }
            (_, true) => {
                let (high, tie) = (self.binary(op, x, y), self.binary(Binary::Equal, a[0], b[0]));
                let low = self.binary(op, a[1], b[1]);
                let low_decides = self.binary(Binary::And, tie, low);
                self.binary(Binary::Or, high, low_decides)
            }
        }
    }

    /// Adds `words op number`, or returns `words` if it only adds or subtracts zero.
    pub fn offset_by(&mut self, op: Binary, words: &[Value], number: i64) -> Operands {
        if let &[word] = words {
            return [self.with_number(op, word, number as u16)][..].into();
        }
        let other = self.number(number, &[Size::Short; 2]);
        if number == 0 { words.into() } else { self.arithmetic(op, words, &other) }
    }
}

fn routine(op: Binary) -> WideOperation {
    match op {
        Binary::Divide => WideOperation::Divide,
        Binary::SignedDivide => WideOperation::SignedDivide,
        Binary::Remainder => WideOperation::Remainder,
        Binary::SignedRemainder => WideOperation::SignedRemainder,
        Binary::ShiftLeft => WideOperation::ShiftLeft,
        Binary::ShiftRight => WideOperation::ShiftRight,
        _ => unreachable!("{op:?} is written out"),
    }
}
