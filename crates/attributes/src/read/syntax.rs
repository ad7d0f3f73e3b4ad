//! The syntax of a `.ag` file. A name is kept as its span, and is looked up later.

use index_vec::IndexVec;
use ublc_source::Span;

use crate::notation::{AttributeKind, Operator};

index_vec::define_index_type! { pub struct ExpressionId = u32; }
index_vec::define_index_type! { pub struct ProductionId = u32; }
index_vec::define_index_type! {
    /// An equation or a check. They are numbered in the order of the files.
    pub struct StatementId = u32;
}

/// What the built-in file and a user's file hold, in that order.
#[derive(Default)]
pub struct Syntax {
    pub attributes: Vec<AttributeDeclaration>,
    pub sorts: Vec<Group>,
    pub enums: Vec<Group>,
    pub functions: Vec<FunctionDeclaration>,
    pub productions: IndexVec<ProductionId, Production>,
    pub statements: IndexVec<StatementId, Statement>,
    pub expressions: IndexVec<ExpressionId, Expression>,
}

/// `%syn size: Int = 0 on Expr | Field`.
pub struct AttributeDeclaration {
    pub span: Span,
    pub kind: AttributeKind,
    pub name: Span,
    pub ty: Span,
    pub default: Option<ExpressionId>,
    pub sorts: Vec<Span>,
    pub is_open: bool,
    pub is_uncopied: bool,
    pub may_cycle: bool,
}

/// `%sort Loop = While | For`, or the same with `%enum`.
pub struct Group {
    pub span: Span,
    pub name: Span,
    pub members: Vec<Span>,
}

pub struct FunctionDeclaration {
    pub span: Span,
    pub name: Span,
    pub parameters: Vec<Span>,
    pub body: ExpressionId,
}

/// `If -> test then otherwise? when GUARD { STATEMENTS }`.
pub struct Production {
    pub head: Vec<Span>,
    /// The text from the arrow to the last field, if the body is written.
    pub body: Option<Span>,
    pub guard: Option<ExpressionId>,
}

pub struct Statement {
    pub span: Span,
    pub production: ProductionId,
    pub kind: StatementKind,
}

#[derive(Clone, Copy)]
pub enum StatementKind {
    /// `is_each` is for `node[i].attribute`, where `node` is a list.
    Equation {
        node: Span,
        is_each: bool,
        attribute: Span,
        value: ExpressionId,
    },
    Check {
        condition: ExpressionId,
        message: Option<ExpressionId>,
    },
}

pub struct Expression {
    pub span: Span,
    pub kind: ExpressionKind,
}

pub enum ExpressionKind {
    Integer(i64),
    Text(String),
    Name,
    Attribute(ExpressionId, Span),
    Index(ExpressionId, ExpressionId),
    Call(Span, Vec<ExpressionId>),
    Not(ExpressionId),
    Negate(ExpressionId),
    Binary(ExpressionId, Operator, ExpressionId),
    If(ExpressionId, ExpressionId, ExpressionId),
    /// `x is A | B`, for kinds of node or for constants.
    Is(ExpressionId, Vec<Span>),
}

impl Syntax {
    /// An expression, and all the expressions in it.
    pub fn parts(&self, whole: ExpressionId) -> Vec<ExpressionId> {
        use ExpressionKind::*;
        let (mut parts, mut next) = (vec![whole], 0);
        while let Some(&part) = parts.get(next) {
            match self.expressions[part].kind {
                Integer(_) | Text(_) | Name => {}
                Attribute(only, _) | Not(only) | Negate(only) | Is(only, _) => parts.push(only),
                Index(left, right) | Binary(left, _, right) => parts.extend([left, right]),
                If(condition, then, otherwise) => parts.extend([condition, then, otherwise]),
                Call(_, ref arguments) => parts.extend(arguments),
            }
            next += 1;
        }
        parts
    }
}
