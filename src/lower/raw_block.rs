//! A raw block after the driver has checked it. This is the input of `raw.rs`.

use std::ops::Range;

use rustc_hash::FxHashMap;
use ublc_source::Span;
use ublc_uxn::RESET;

use crate::syntax::ast::NodeId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawBlock {
    /// With comments and macro definitions dropped, and macros expanded.
    pub words: Vec<RawWord>,
    /// Whether a sublabel is defined or used before the block's first `@label`. If so, the block
    /// needs a scope of its own around it.
    pub needs_scope: bool,
}

/// All of a program's Uxntal.
#[derive(Clone, Debug)]
pub struct RawCode {
    /// The key is a `Raw` node, or the `use` of an Uxntal library.
    pub blocks: FxHashMap<NodeId, RawBlock>,
    /// The part of the zero page that the libraries leave to the compiler.
    pub zero_page: Range<usize>,
    /// A word that needs a place in the zero page, if there is one.
    pub fixed_variable: Option<Span>,
}

impl Default for RawCode {
    fn default() -> RawCode {
        RawCode { blocks: FxHashMap::default(), zero_page: 0..RESET.into(), fixed_variable: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RawWord {
    Text(Box<str>, Span),
    /// A backquoted word, as its `RawName` node.
    Name(NodeId),
}
