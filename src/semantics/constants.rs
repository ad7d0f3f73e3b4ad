//! Finds the part of an initialiser that gives a field or an element of a constant. A part that is
//! left out is zero.

use super::{Analysis, Meaning, Modules};
use crate::syntax::ast::{Ast, Node, NodeId};

pub fn part_at(ast: &Ast, init: NodeId, index: i64) -> Option<NodeId> {
    let Node::Elements { items } = ast[init] else { return None };
    ast[items].get(usize::try_from(index).ok()?).copied()
}

/// `name` is the `Identifier` after the dot.
pub fn part_named(ast: &Ast, init: NodeId, name: NodeId) -> Option<NodeId> {
    let Node::Fields { fields } = ast[init] else { return None };
    ast[fields].iter().find_map(|&field| match ast[field] {
        Node::FieldInit { name: own, init } if ast[own] == ast[name] => Some(init),
        _ => None,
    })
}

pub fn byte_at(ast: &Ast, modules: &Modules, init: NodeId, index: i64) -> Option<i64> {
    let bytes =
        if let Node::String(bytes) = ast[init] { &ast[bytes] } else { modules.embedded(init) };
    bytes.get(usize::try_from(index).ok()?).map(|&byte| byte.into())
}

impl Analysis {
    /// Returns the initialiser that a node stands for where a constant is needed, as the attribute
    /// `given` does. Most nodes stand for themselves.
    pub fn static_source(&self, node: NodeId, ast: &Ast) -> Option<NodeId> {
        let is_named =
            self.attributes.needs_constant(node) == Some(true) && self.value(node).is_none();
        if is_named { self.source(node, ast) } else { Some(node) }
    }

    fn source(&self, node: NodeId, ast: &Ast) -> Option<NodeId> {
        let attributes = &self.attributes;
        if attributes.is_known(node) != Some(true)
            || attributes.actual_type(node) != attributes.expected_type(node)
        {
            return Some(node);
        }
        ublc_source::stack::with_enough_stack(|| {
            let part = match (ast[node], self.meaning(node)) {
                (Node::Index { base, index }, _) => {
                    part_at(ast, self.source(base, ast)?, self.value(index)?)
                }
                (Node::Member { base, name }, Meaning::Field { .. }) => {
                    part_named(ast, self.source(base, ast)?, name)
                }
                _ => match ast[self.symbols.site(self.symbol(node)).declaration] {
                    Node::Const { init, .. } => Some(init),
                    _ => None,
                },
            };
            self.source(part?, ast)
        })
    }
}
