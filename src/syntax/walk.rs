//! Tree traversal: visits the children of any kind of node.

use super::ast::{Ast, List, Node, NodeId};

/// A field of a node that holds children.
trait Children {
    fn each(self, ast: &Ast, visit: &mut impl FnMut(NodeId));
}

impl Children for NodeId {
    #[inline(always)]
    fn each(self, _: &Ast, visit: &mut impl FnMut(NodeId)) {
        visit(self);
    }
}

impl Children for Option<NodeId> {
    #[inline(always)]
    fn each(self, _: &Ast, visit: &mut impl FnMut(NodeId)) {
        if let Some(child) = self {
            visit(child);
        }
    }
}

impl Children for List {
    fn each(self, ast: &Ast, visit: &mut impl FnMut(NodeId)) {
        ast[self].iter().copied().for_each(visit);
    }
}

impl Ast {
    /// Visits the children of `node` in source order.
    pub fn for_each_child(&self, node: NodeId, visit: impl FnMut(NodeId)) {
        self.for_each_child_of(&self[node], visit);
    }

    /// Like [`Self::for_each_child`], for a node that is not in the arena yet.
    #[inline]
    pub(super) fn for_each_child_of(&self, node: &Node, mut visit: impl FnMut(NodeId)) {
        macro_rules! each {
            ($($field:ident),*) => {{ $($field.each(self, &mut visit);)* }};
        }
        match *node {
            Node::File { futures, items } => each!(futures, items),
            Node::Future { name } => each!(name),
            Node::UseStandard { name, alias } => each!(name, alias),
            Node::UseFile { path, alias } => each!(path, alias),
            Node::Var { names, ty, init } => each!(names, ty, init),
            Node::Const { name, ty, init } => each!(name, ty, init),
            Node::Struct { name, fields } => each!(name, fields),
            Node::Field { name, ty } | Node::Port { name, ty } | Node::Parameter { name, ty } => {
                each!(name, ty)
            }
            Node::Enum { name, members } => each!(name, members),
            Node::EnumMember { name, value } => each!(name, value),
            Node::Device { name, base, ports } => each!(name, base, ports),
            Node::Act { deep: _, name, parameters, result, body } => {
                each!(name, parameters, result, body)
            }
            Node::Raw { names } | Node::Error { names } => each!(names),
            Node::RawName { target } | Node::PointerType { target } => each!(target),
            Node::Elements { items } => each!(items),
            Node::Fields { fields } => each!(fields),
            Node::FieldInit { name, init } => each!(name, init),
            Node::Embed { path } => each!(path),
            Node::NamedType { module, name } => each!(module, name),
            Node::ArrayType { length, element } => each!(length, element),
            Node::SliceType { element } => each!(element),
            Node::ActType { parameters, result } => each!(parameters, result),
            Node::Block { body } => each!(body),
            Node::Assign { op: _, target, value } => each!(target, value),
            Node::Evaluate { value } => each!(value),
            Node::If { test, then, otherwise } => each!(test, then, otherwise),
            Node::While { test, body } => each!(test, body),
            Node::DoWhile { body, test } => each!(body, test),
            Node::For { name, ty, range, body } => each!(name, ty, range, body),
            Node::Range { low, high, inclusive: _ } => each!(low, high),
            Node::Match { value, arms, otherwise } => each!(value, arms, otherwise),
            Node::Arm { patterns, body } => each!(patterns, body),
            Node::Return { value } => each!(value),
            Node::Assert { test, message } => each!(test, message),
            Node::Sizeof { ty } => each!(ty),
            Node::Unary { op: _, operand } => each!(operand),
            Node::Binary { op: _, left, right } => each!(left, right),
            Node::Cast { value, ty } => each!(value, ty),
            Node::Call { callee, arguments } => each!(callee, arguments),
            Node::Index { base, index } => each!(base, index),
            Node::Slice { base, range } => each!(base, range),
            Node::Conditional { test, then, otherwise } => each!(test, then, otherwise),
            Node::Member { base, name } => each!(base, name),
            Node::Let { name, init, body } => each!(name, init, body),
            Node::PrimitiveType(_)
            | Node::Break
            | Node::Continue
            | Node::Integer(_)
            | Node::Character(_)
            | Node::String(_)
            | Node::Boolean(_)
            | Node::Null
            | Node::Name(_)
            | Node::Identifier(_)
            | Node::Wildcard => {}
        }
    }
}
