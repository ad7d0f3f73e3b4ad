//! Loop-invariant sums in symbolic form. The terms are kept apart, so that it is easy to see when
//! two sums differ only by a number.

use smallvec::SmallVec;

use crate::ir::{Act, AddressedObject, Binary, Literal, Size, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum InvariantTerm {
    Value(Value),
    Address(AddressedObject),
}

/// A number, plus terms that each have a factor. All of it wraps at 16 bits.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct InvariantSum {
    /// Sorted, and no factor is zero.
    pub terms: SmallVec<[(InvariantTerm, u16); 2]>,
    pub number: u16,
}

impl InvariantSum {
    pub fn number(number: u16) -> InvariantSum {
        InvariantSum { number, ..InvariantSum::default() }
    }

    pub fn term(term: InvariantTerm, number: u16) -> InvariantSum {
        InvariantSum { terms: [(term, 1)][..].into(), number }
    }

    /// A byte counts as the short of the same value.
    pub fn of(act: &Act, value: Value) -> InvariantSum {
        let term = InvariantSum::term;
        match (act.as_literal(value), act.as_with_number(value)) {
            (Some(Literal::Number(number)), _) => InvariantSum::number(number),
            (Some(Literal::Address(object, offset)), _) => {
                term(InvariantTerm::Address(object), offset)
            }
            (_, Some((Binary::Add, base, addend))) if act.size(value) == Size::Short => {
                term(InvariantTerm::Value(base), addend)
            }
            _ => term(InvariantTerm::Value(value), 0),
        }
    }

    /// `self + factor * other`.
    pub fn plus(&self, factor: u16, other: &InvariantSum) -> InvariantSum {
        let mut sum = self.clone();
        sum.number = sum.number.wrapping_add(factor.wrapping_mul(other.number));
        for &(term, own) in &other.terms {
            let added = factor.wrapping_mul(own);
            match sum.terms.binary_search_by_key(&term, |entry| entry.0) {
                Ok(at) => sum.terms[at].1 = sum.terms[at].1.wrapping_add(added),
                Err(at) => sum.terms.insert(at, (term, added)),
            }
        }
        sum.terms.retain(|entry| entry.1 != 0);
        sum
    }

    pub fn minus(&self, other: &InvariantSum) -> InvariantSum {
        self.plus(u16::MAX, other)
    }

    pub fn times(&self, factor: u16) -> InvariantSum {
        InvariantSum::default().plus(factor, self)
    }

    /// The instructions needed to add this sum to a value: one `INC` for 1, and otherwise at most a
    /// push and an `ADD`.
    pub fn cost(&self) -> f32 {
        if self.terms.is_empty() { self.number.min(2).into() } else { 2.0 }
    }
}
