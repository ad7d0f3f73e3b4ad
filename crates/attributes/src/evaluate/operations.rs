//! The evaluator's own operators and functions. Arithmetic gives `none` if an operand is `none` or the
//! result is undefined, and a comparison of sizes with `none` is false.

use super::Evaluator;
use crate::notation::Operator;
use crate::rules::terms::{Binary, Fold, Unary};
use crate::values::{Heap, Value};

impl Evaluator<'_> {
    #[inline]
    pub(super) fn unary(&mut self, unary: Unary, operand: Value) -> Value {
        let (tree, heap) = (&self.result.tree, &mut self.result.heap);
        match unary {
            Unary::Kind => Value(tree.nodes[operand.index()].kind.into()),
            Unary::Parent => tree.parent(operand),
            Unary::Length => heap.add_integer(Some(heap.list(operand).len() as i64)),
            Unary::Fold(how) => fold(how, operand, heap),
            Unary::Spell(ty) => {
                let text = self.result.spell_as(self.rules, ty, operand, self.host);
                self.result.heap.add_text(&text)
            }
        }
    }
}

#[inline]
pub fn binary(binary: Binary, left: Value, right: Value, heap: &mut Heap) -> Value {
    let integers = || heap.integer(left).zip(heap.integer(right));
    let result = match binary {
        Binary::Element => {
            let index = heap.integer(right).and_then(|index| usize::try_from(index).ok());
            return index.and_then(|index| heap.list(left).get(index)).copied().unwrap_or_default();
        }
        Binary::Join => return join(left, right, heap),
        Binary::Min => integers().map(|(x, y)| x.min(y)),
        Binary::Max => integers().map(|(x, y)| x.max(y)),
        Binary::Integer(operator) => match (operator, integers()) {
            (_, None) => None,
            (Operator::Less, Some((x, y))) => return (x < y).into(),
            (Operator::AtMost, Some((x, y))) => return (x <= y).into(),
            (Operator::Greater, Some((x, y))) => return (x > y).into(),
            (Operator::AtLeast, Some((x, y))) => return (x >= y).into(),
            (Operator::Add, Some((x, y))) => x.checked_add(y),
            (Operator::Subtract, Some((x, y))) => x.checked_sub(y),
            (Operator::Multiply, Some((x, y))) => x.checked_mul(y),
            (Operator::Remainder, Some((x, y))) => x.checked_rem(y),
            (_, Some((x, y))) => x.checked_div(y),
        },
    };
    heap.add_integer(result)
}

fn join(left: Value, right: Value, heap: &mut Heap) -> Value {
    match heap.spend(heap.text(left).len() + heap.text(right).len()) {
        true => heap.add_text(&[heap.text(left), heap.text(right)].concat()),
        false => Value::ZERO,
    }
}

fn fold(how: Fold, list: Value, heap: &mut Heap) -> Value {
    let values = heap.list(list).iter();
    let mut integers = values.clone().map(|&value| heap.integer(value));
    let mut truths = values.map(|value| value.is_true());
    let result = match how {
        Fold::All => return truths.all(|truth| truth).into(),
        Fold::Any => return truths.any(|truth| truth).into(),
        Fold::Count => Some(truths.filter(|&truth| truth).count() as i64),
        Fold::Sum => integers.try_fold(0_i64, |sum, next| sum.checked_add(next?)),
        Fold::Min => integers.reduce(|x, y| Some(x?.min(y?))).flatten(),
        Fold::Max => integers.reduce(|x, y| Some(x?.max(y?))).flatten(),
    };
    heap.add_integer(result)
}
