//! The syntax tree. The parser has already looked up its types and the members of its enums.

use std::ops::RangeInclusive;

use super::types::Type;
use super::values::{Operator, Value};

#[derive(Default)]
pub struct Program {
    pub globals: Vec<Declaration>,
    /// These constants have no stated type, so they are values and take no memory.
    pub constants: Vec<(String, Expression)>,
    pub acts: Vec<Act>,
    /// The bytes of all string literals, which lie at the start of memory.
    pub strings: Vec<u8>,
}

pub struct Act {
    pub name: String,
    pub parameters: Vec<(String, Type)>,
    pub result: Type,
    pub body: Body,
}

pub enum Body {
    Block(Block),
    Raw(String),
}

pub struct Declaration {
    pub name: String,
    pub ty: Option<Type>,
    pub initialiser: Option<Expression>,
}

pub type Block = Vec<Statement>;

pub enum Statement {
    Declare(Declaration),
    Assign(Expression, Option<Operator>, Expression),
    Call(Expression),
    Print(Vec<(Format, Expression)>),
    /// An `else if` is one more arm, so that a long chain needs no recursion.
    If {
        arms: Vec<(Expression, Block)>,
        otherwise: Block,
    },
    Match {
        value: Expression,
        arms: Vec<(Vec<RangeInclusive<i64>>, Block)>,
        otherwise: Block,
    },
    While(Expression, Block),
    DoWhile(Block, Expression),
    For {
        counter: String,
        ty: Option<Type>,
        range: Range,
        body: Block,
    },
    ForEach(String, Expression, Block),
    Break,
    Continue,
    Return(Option<Expression>),
    Block(Block),
    Raw(String),
}

pub struct Range {
    pub start: Expression,
    pub end: Expression,
    pub is_inclusive: bool,
}

/// How `print` writes an argument.
pub enum Format {
    Plain,
    Chr,
    Hex,
}

pub enum Expression {
    Literal(Value),
    Name(String),
    Len(Box<Expression>),
    /// Only fields have names.
    Compound(Vec<(Option<String>, Expression)>),
    Conditional(Box<[Expression; 3]>),
    Slice(Box<Expression>, Box<Range>),
    Negate(Box<Expression>),
    Complement(Box<Expression>),
    Not(Box<Expression>),
    AddressOf(Box<Expression>),
    Dereference(Box<Expression>),
    Cast(Box<Expression>, Type),
    Binary(Box<Expression>, Operator, Box<Expression>),
    Index(Box<Expression>, Box<Expression>),
    Field(Box<Expression>, String),
    Call(Box<Expression>, Vec<Expression>),
}
