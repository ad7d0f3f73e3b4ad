//! Watches the attribute pass: which equation wrote each attribute instance, and what it read.

use super::attributes::Attribute;
use crate::syntax::ast::NodeId;

/// The reads between `begin` and `write` are the edges of the dependency graph that lead to the
/// instance written. Any other read is a check's, or chooses between equations.
pub trait Tracer {
    /// A production starts to run, with `this` as its head. Productions nest.
    fn enter(&self, _production: &'static str, _this: NodeId) {}
    fn leave(&self) {}
    fn begin(&self, _equation: &'static str) {}
    fn read(&self, _node: NodeId, _attribute: Attribute) {}
    fn write(&self, _node: NodeId, _attribute: Attribute) {}
}

/// Records nothing, so that every call compiles to nothing.
pub struct Off;

impl Tracer for Off {}
