//! Converts between the evaluator's untagged values and Rust's types.

use ublc_attributes::signature::Constant;
use ublc_attributes::values::{Heap, Value};

use super::cases::CaseTable;
use super::environment::Env;
use super::types::{self, TypeId};
use crate::syntax::ast::{NodeId, Op, Prefix};

/// The types that UBL adds to the evaluator's own.
pub const TYPES: &[&str] = &["Type", "Env", "Cases", "Op", "Prefix"];

pub fn constants() -> Vec<Constant> {
    let constant = |name, ty, index: usize| Constant { name, ty, value: Value(index as u32) };
    let mut all = vec![constant("EMPTY", "Env", 0), constant("NO_CASES", "Cases", 0)];
    all.extend(types::NAMES.iter().zip(0..).map(|(name, index)| constant(name, "Type", index)));
    let named = |op: &dyn std::fmt::Debug| &*format!("{op:?}").leak();
    all.extend(Op::ALL.iter().zip(0..).map(|(op, index)| constant(named(op), "Op", index)));
    all.extend(Prefix::ALL.iter().zip(0..).map(|(op, index)| constant(named(op), "Prefix", index)));
    all
}

/// A Rust type that stands for one of the notation's.
pub trait NamedType {
    const NAME: &str;
}

pub trait FromValue<'h>: Sized {
    /// Returns `None` for a `none` that this type cannot hold.
    fn from_value(value: Value, heap: &'h Heap) -> Option<Self>;
}

pub trait IntoValue {
    fn into_value(self, heap: &mut Heap) -> Value;
}

#[inline]
pub fn node_of(value: Value) -> Option<NodeId> {
    value.index().checked_sub(1).map(NodeId::at)
}

#[inline]
pub fn value_of(node: NodeId) -> Value {
    Value(node.index() as u32 + 1)
}

macro_rules! conversions {
    ($($rust:ty as $name:literal: |$value:ident, $heap:pat_param| $from:expr, |$it:ident| $into:expr;)*) => {$(
        impl NamedType for $rust {
            const NAME: &str = $name;
        }

        impl FromValue<'_> for $rust {
            #[inline]
            fn from_value($value: Value, $heap: &Heap) -> Option<$rust> {
                $from
            }
        }

        impl IntoValue for $rust {
            #[inline]
            fn into_value(self, $heap: &mut Heap) -> Value {
                let $it = self;
                $into
            }
        }
    )*};
}

/// The text of a name, by its number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spelling(pub u32);

conversions! {
    bool as "Bool": |value, _| Some(value.is_true()), |truth| truth.into();
    i64 as "Int": |value, heap| heap.integer(value), |number| heap.add_integer(Some(number));
    Option<i64> as "Int": |value, heap| Some(heap.integer(value)), |number| heap.add_integer(number);
    NodeId as "Node": |value, _| node_of(value), |node| value_of(node);
    Option<NodeId> as "Node": |value, _| Some(node_of(value)), |node| node.map_or(Value::ZERO, value_of);
    Spelling as "Text": |value, _| Some(Spelling(value.0)), |text| Value(text.0);
    TypeId as "Type": |value, _| Some(TypeId::at(value.index())), |ty| Value(ty.index() as u32);
    Env as "Env": |value, _| Some(Env(value.0)), |env| Value(env.0);
    CaseTable as "Cases": |value, _| Some(CaseTable(value.0)), |table| Value(table.0);
    Op as "Op": |value, _| Some(Op::ALL[value.index()]), |op| position(&Op::ALL, op);
    Prefix as "Prefix": |value, _| Some(Prefix::ALL[value.index()]), |op| position(&Prefix::ALL, op);
}

fn position<T: PartialEq>(all: &[T], one: T) -> Value {
    Value(all.iter().position(|it| *it == one).expect("the list has every operator") as u32)
}

impl IntoValue for Value {
    fn into_value(self, _: &mut Heap) -> Value {
        self
    }
}

impl FromValue<'_> for Value {
    fn from_value(value: Value, _: &Heap) -> Option<Value> {
        Some(value)
    }
}

impl NamedType for &str {
    const NAME: &'static str = "Text";
}

impl<'h> FromValue<'h> for &'h str {
    fn from_value(value: Value, heap: &'h Heap) -> Option<&'h str> {
        Some(heap.text(value))
    }
}

impl NamedType for Box<[TypeId]> {
    const NAME: &str = "[Type]";
}

impl FromValue<'_> for Box<[TypeId]> {
    fn from_value(value: Value, heap: &Heap) -> Option<Box<[TypeId]>> {
        heap.list(value).iter().map(|&ty| TypeId::from_value(ty, heap)).collect()
    }
}

/// The row of a signature for a Rust function with these parameters.
macro_rules! signature {
    ($name:ident($($parameter:ident: $ty:ty),*) -> $result:expr) => {
        ublc_attributes::signature::Function {
            name: stringify!($name),
            parameters: &[$((stringify!($parameter), <$ty as $crate::semantics::values::NamedType>::NAME)),*],
            result: $result,
        }
    };
}

pub(super) use signature;
