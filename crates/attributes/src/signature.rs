//! What a host offers to the equations. A `.ag` file is checked against it.

use crate::values::Value;

/// Types and sorts are given by their names. The evaluator's own types are `Bool`, `Int`, `Text` and
/// `Node`, and `[T]` is a list.
pub struct Signature {
    /// The abstract syntax, with at most 64 kinds. The first is the root of every tree.
    pub kinds: &'static [NodeKind],
    /// The name of each sort, and its kinds or earlier sorts with spaces between them.
    pub sorts: &'static [(&'static str, &'static str)],
    /// The host's own types. Each must have a value for [`Value::ZERO`].
    pub types: &'static [&'static str],
    pub constants: &'static [Constant],
    /// These are given no access to attributes, so they cannot hide a dependency. They must accept
    /// all values of their parameters' types.
    pub functions: &'static [Function],
    /// What a built-in check may report. The host writes the text after the evaluation.
    pub messages: &'static [Function],
}

pub struct NodeKind {
    pub name: &'static str,
    pub fields: &'static [Field],
}

pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    /// The sort of a child, or the type of a value.
    pub sort: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Child,
    OptionalChild,
    Children,
    /// A part of the production that is not a child, such as an operator.
    Value,
    /// The value of the intrinsic attribute that has the same name.
    Intrinsic,
}

impl Shape {
    pub fn holds_children(self) -> bool {
        matches!(self, Shape::Child | Shape::OptionalChild | Shape::Children)
    }
}

pub struct Constant {
    pub name: &'static str,
    pub ty: &'static str,
    pub value: Value,
}

pub struct Function {
    pub name: &'static str,
    /// The name and the type of each.
    pub parameters: &'static [(&'static str, &'static str)],
    pub result: &'static str,
}

impl NodeKind {
    /// The body of its production, as in `test then otherwise?`.
    pub fn body(&self) -> Vec<String> {
        let written = self.fields.iter().filter(|field| field.shape != Shape::Intrinsic);
        let mark = |shape| match shape {
            Shape::OptionalChild => "?",
            Shape::Children => "*",
            _ => "",
        };
        written.map(|field| format!("{}{}", field.name, mark(field.shape))).collect()
    }

    pub fn field(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }
}

/// A set of kinds of node, with one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(pub(crate) u64);

impl Kinds {
    pub(crate) fn only(kind: usize) -> Kinds {
        Kinds(1 << kind)
    }

    #[inline]
    pub fn contains(self, kind: usize) -> bool {
        self.0.checked_shr(kind as u32).is_some_and(|bits| bits & 1 == 1)
    }

    pub(crate) fn union(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub(crate) fn meets(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn includes(self, other: Kinds) -> bool {
        other.0 & !self.0 == 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        (0..u64::BITS as usize).filter(move |&kind| self.contains(kind))
    }
}
