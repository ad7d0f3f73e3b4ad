//! The builder's methods as data, so that a grammar that is read at run time can be checked against
//! them and call them by name.

use std::fmt;

use super::value::Value;
use super::{Builder, Tree};
use crate::syntax::ast::Op;
use crate::syntax::token::Token;

/// Each line is a Rust type, and then the sorts of it that a method can ask for: a name, what to
/// call it in a message, and the other sorts that will do in its place. To Rust a sort is an alias.
macro_rules! sorts {
    ($($base:ident $base_noun:literal { $($sort:ident $noun:literal $(or $other:ident)*,)* })*) => {
        $($(
            #[allow(dead_code, clippy::upper_case_acronyms)]
            pub type $sort = $base;
        )*)*

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Sort { $($base, $($sort,)*)* }

        impl Sort {
            pub const ALL: &[Sort] = &[$(Sort::$base, $(Sort::$sort,)*)*];

            /// The sort of all the values of its Rust type.
            pub fn base(self) -> Sort {
                match self { $(Sort::$base $(| Sort::$sort)* => Sort::$base,)* }
            }

            pub fn noun(self) -> &'static str {
                match self { $(Sort::$base => $base_noun, $(Sort::$sort => $noun,)*)* }
            }

            fn others(self) -> &'static [Sort] {
                match self {
                    $(Sort::$base => &[$(Sort::$sort),*], $(Sort::$sort => &[$(Sort::$other),*],)*)*
                }
            }
        }
    };
}

sorts! {
    Tree "a node" {
        File "a file",
        Future "a `future` line",
        Item "an item" or Declaration or Raw or Mistake,
        Declaration "a declaration",
        Field "a field",
        EnumMember "a member of an enum",
        Port "a port",
        Parameter "a parameter",
        Initialiser "an initialiser" or Expression,
        FieldInit "the initialiser of a field",
        Type "a type" or Invalid,
        Statement "a statement" or Body or Declaration or Mistake,
        Body "a block or a raw block" or Block or Raw,
        Block "a block",
        Raw "a raw block",
        Arm "an arm of a `match`",
        Pattern "a pattern" or Expression or Range,
        Range "a range",
        Expression "an expression" or Text or Invalid,
        Text "a string",
        Binding "an identifier or `_`" or Identifier,
        Identifier "an identifier",
        Invalid "faulty text",
        Mistake "a faulty statement",
    }
    Token "a token" {
        Word "a NAME token or a keyword",
        INTEGER "an INTEGER token",
        CHARACTER "a CHARACTER token",
        STRING "a STRING token",
        RAW "a RAW token",
        INVALID "an INVALID token",
    }
    Op "an operator such as `Op::Add`" {
        Arithmetic "an arithmetic or bitwise operator",
        Condition "an operator that gives a `bool`",
    }
    Prefix "a prefix operator" {}
    bool "`true` or `false`" {}
    i64 "a number" {}
    Str "text in quotes" {}
    Skipped "the value of `!`" {}
    Unusable "a value that no method takes, such as that of several symbols" {}
}

pub type Str<'a> = &'a str;
pub type NonEmpty<T> = Vec<T>;

impl Sort {
    /// Whether a value of sort `given` will do where this one is asked for.
    pub fn takes(self, given: Sort) -> bool {
        self == given || self.others().iter().any(|other| other.takes(given))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    One,
    Option,
    Vec,
    NonEmpty,
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub holder: Holder,
    pub sort: Sort,
}

pub struct Method {
    pub name: &'static str,
    pub parameters: &'static [(&'static str, Slot)],
    /// Where its sort is `Tree`, the nodes are those that were passed in.
    pub result: Slot,
    /// The arguments must have been checked against `parameters`.
    pub call: fn(&Builder, Vec<Value>) -> Value<'static>,
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.holder {
            Holder::One => write!(formatter, "{:?}", self.sort),
            holder => write!(formatter, "{holder:?}<{:?}>", self.sort),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let parameters = self.parameters.iter().map(|(name, slot)| format!("{name}: {slot}"));
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        write!(formatter, "b.{}({parameters}) -> {}", self.name, self.result)
    }
}

macro_rules! slot {
    ($sort:ident) => {
        Slot { holder: Holder::One, sort: Sort::$sort }
    };
    ($holder:ident $sort:ident) => {
        Slot { holder: Holder::$holder, sort: Sort::$sort }
    };
}

/// Makes each function a method of the builder, and a row of `METHODS`.
macro_rules! methods {
    ($(
        $(#[$doc:meta])*
        fn $name:ident(&$this:ident $(, $parameter:ident: $outer:ident $(<$inner:ident>)?)* $(,)?)
            -> $result:ident $(<$element:ident>)? $body:block
    )*) => {
        impl Builder<'_> {$(
            $(#[$doc])*
            pub fn $name(&$this $(, $parameter: $outer $(<$inner>)?)*) -> $result $(<$element>)? $body
        )*}

        pub static METHODS: &[Method] = &[$(Method {
            name: stringify!($name),
            parameters: &[$((stringify!($parameter), slot!($outer $($inner)?))),*],
            result: slot!($result $($element)?),
            call: |builder, arguments| {
                let Ok([$($parameter),*]) = <[Value; _]>::try_from(arguments) else {
                    unreachable!("the arguments were counted")
                };
                builder.$name($($parameter.into()),*).into()
            },
        }),*];
    };
}

pub(super) use {methods, slot};
