//! What a method of the builder takes or gives, when it is called by name.

use super::{Skipped, Tree, Trees};
use crate::syntax::ast::{Op, Prefix};
use crate::syntax::token::Token;

#[derive(Debug)]
pub enum Value<'a> {
    Tree(Tree),
    Maybe(Option<Tree>),
    Trees(Trees),
    Token(Token),
    Op(Op),
    Prefix(Prefix),
    Boolean(bool),
    Number(i64),
    String(&'a str),
    /// Anything that no method takes.
    Unusable,
}

impl<'a> Value<'a> {
    /// As in Rust, nodes move and the rest are copied.
    pub fn take(&mut self) -> Value<'a> {
        match *self {
            Value::Token(token) => Value::Token(token),
            Value::Op(op) => Value::Op(op),
            Value::Prefix(op) => Value::Prefix(op),
            Value::Boolean(value) => Value::Boolean(value),
            Value::Number(value) => Value::Number(value),
            Value::String(text) => Value::String(text),
            _ => std::mem::replace(self, Value::Unusable),
        }
    }
}

macro_rules! conversions {
    ($($variant:ident($rust:ty)),*) => {$(
        impl<'a> From<$rust> for Value<'a> {
            fn from(value: $rust) -> Value<'a> {
                Value::$variant(value)
            }
        }

        impl<'a> From<Value<'a>> for $rust {
            fn from(value: Value<'a>) -> $rust {
                let Value::$variant(value) = value else { unreachable!("the action was checked") };
                value
            }
        }
    )*};
}

conversions! {
    Tree(Tree), Maybe(Option<Tree>), Trees(Trees), Token(Token), Op(Op), Prefix(Prefix),
    Boolean(bool), Number(i64), String(&'a str)
}

impl From<Value<'_>> for Skipped {
    fn from(_: Value) -> Skipped {
        unreachable!("only a generated parser shifts `!`")
    }
}
