//! The parsing methods.

/// A way to build a parser's table. Each LR method accepts every grammar that the previous one
/// accepts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Method {
    /// Predictive parsing with one token of lookahead.
    Ll1,
    /// Reduces whatever the next token is.
    Lr0,
    /// Reduces on the FOLLOW set of the rule's head.
    Slr,
    /// Yacc's method.
    #[default]
    Lalr,
    /// LALR(1), with a state split wherever merging would change what the parser does.
    Ielr,
    /// Canonical LR(1).
    Lr1,
}

impl Method {
    // `ublc` exports this type, but these two items are not part of its stable interface.
    #[doc(hidden)]
    pub const ALL: [Method; 6] =
        [Method::Ll1, Method::Lr0, Method::Slr, Method::Lalr, Method::Ielr, Method::Lr1];

    /// Returns the name that the command line and JSON use.
    #[doc(hidden)]
    pub fn key(self) -> &'static str {
        ["ll1", "lr0", "slr", "lalr", "ielr", "lr1"][self as usize]
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(["LL(1)", "LR(0)", "SLR(1)", "LALR(1)", "IELR(1)", "LR(1)"][*self as usize])
    }
}
