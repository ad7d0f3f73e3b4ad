//! The signatures of the builder's methods, as data. A grammar that is read at run time is checked
//! against these signatures, and calls the methods by name.

use std::fmt;

use super::value::ActionValue;
use super::{Builder, Tree};
use crate::syntax::ast::Op;
use crate::syntax::token::Token;

/// Declares the *sorts*: kinds of value that are finer than Rust's types, such as `Expression` and
/// `Statement` for `Tree`. Each group starts with a Rust type. Each sort has a name, a description
/// for messages, and (after `or`) the other sorts that it accepts. In Rust, a sort is a type alias.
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

            /// Returns the most general sort of the same Rust type.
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
        Outcome "a type or `!`" or Type,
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
    /// Whether a value of sort `given` is accepted where this sort is expected.
    pub fn takes(self, given: Sort) -> bool {
        self == given || self.others().iter().any(|other| other.takes(given))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    One,
    Option,
    Vec,
    NonEmpty,
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SignatureType {
    pub container: Container,
    pub sort: Sort,
}

pub struct BuilderMethod {
    pub name: &'static str,
    pub parameters: &'static [(&'static str, SignatureType)],
    /// If its sort is `Tree`, the method returns the nodes that were passed to it.
    pub result: SignatureType,
    /// The arguments must have been checked against `parameters`.
    pub call: fn(&Builder, Vec<ActionValue>) -> ActionValue<'static>,
}

impl fmt::Display for SignatureType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.container {
            Container::One => write!(formatter, "{:?}", self.sort),
            container => write!(formatter, "{container:?}<{:?}>", self.sort),
        }
    }
}

impl fmt::Display for BuilderMethod {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let parameters = self.parameters.iter().map(|(name, slot)| format!("{name}: {slot}"));
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        write!(formatter, "b.{}({parameters}) -> {}", self.name, self.result)
    }
}

macro_rules! slot {
    ($sort:ident) => {
        SignatureType { container: Container::One, sort: Sort::$sort }
    };
    ($container:ident $sort:ident) => {
        SignatureType { container: Container::$container, sort: Sort::$sort }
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

        pub static METHODS: &[BuilderMethod] = &[$(BuilderMethod {
            name: stringify!($name),
            parameters: &[$((stringify!($parameter), slot!($outer $($inner)?))),*],
            result: slot!($result $($element)?),
            call: |builder, arguments| {
                let Ok([$($parameter),*]) = <[ActionValue; _]>::try_from(arguments) else {
                    unreachable!("the arguments were counted")
                };
                builder.$name($($parameter.into()),*).into()
            },
        }),*];
    };
}

pub(super) use {methods, slot};
