//! An expression after its names are looked up and its types are checked, for one kind of node. Each
//! call of a `%fun` has been replaced by the function's body.

use super::AttributeId;
use crate::notation::Operator;
use crate::values::{Heap, Value};

index_vec::define_index_type! { pub struct TermId = u32; }

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// An index into the table of the types' names.
    pub index: u16,
    pub is_list: bool,
}

impl Type {
    /// The table starts with these.
    pub const NAMES: [&str; 5] = ["Bool", "Int", "Text", "Node", "none"];
    pub const BOOL: Type = Type::at(0);
    pub const INT: Type = Type::at(1);
    pub const TEXT: Type = Type::at(2);
    pub const NODE: Type = Type::at(3);
    /// The type of `none`, which is both an `Int` and a `Node`.
    pub const NONE: Type = Type::at(4);

    pub const fn at(index: usize) -> Type {
        Type { index: index as u16, is_list: false }
    }

    pub fn list(self) -> Type {
        Type { is_list: true, ..self }
    }

    pub fn accepts(self, given: Type) -> bool {
        self == given || given == Type::NONE && matches!(self, Type::INT | Type::NODE)
    }
}

#[derive(Clone, Debug)]
pub enum Literal {
    Value(Value),
    Integer(i64),
    Text(String),
}

impl Literal {
    pub fn value(&self, heap: &mut Heap) -> Value {
        match self {
            Literal::Value(value) => *value,
            Literal::Integer(integer) => heap.add_integer(Some(*integer)),
            Literal::Text(text) => heap.add_text(text),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Term {
    Literal(Literal),
    This,
    /// The `i` of `body[i]`.
    Position,
    Field(u8),
    Children,
    Read(TermId, AttributeId),
    /// An attribute of each node of a list.
    Gather(TermId, AttributeId),
    Not(TermId),
    And(TermId, TermId),
    Or(TermId, TermId),
    If(TermId, TermId, TermId),
    Equal(TermId, TermId),
    /// Whether a value is one of a set of numbers below 64, which has a bit for each.
    Among(TermId, u64),
    Unary(Unary, TermId),
    Binary(Binary, TermId, TermId),
    /// A function of the host.
    Call(u16, Vec<TermId>),
}

#[derive(Clone, Copy, Debug)]
pub enum Unary {
    Kind,
    Parent,
    Length,
    Spell(Type),
    Fold(Fold),
}

/// A function of all the values of a list.
#[derive(Clone, Copy, Debug)]
pub enum Fold {
    All,
    Any,
    Count,
    Sum,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug)]
pub enum Binary {
    Element,
    Join,
    Min,
    Max,
    /// An operator on two integers.
    Integer(Operator),
}

/// What a check says when it fails.
#[derive(Clone, Copy, Debug)]
pub enum Complaint {
    /// A message of the host.
    Message(u16),
    /// These take a text and a node.
    Error,
    Warning,
}

pub struct TypedCheck {
    pub condition: TermId,
    pub complaint: Complaint,
    pub arguments: Vec<TermId>,
    /// The list whose every element is checked, if the check mentions `i`.
    pub list: Option<TermId>,
}
