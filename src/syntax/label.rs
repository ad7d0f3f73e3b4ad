//! What a node is called, where a tree is shown.

use super::ast::{Ast, Node, NodeId};
use super::literal;

impl Ast {
    /// The name of the node's variant of [`Node`].
    pub fn kind(&self, node: NodeId) -> String {
        let written = format!("{:?}", self[node]);
        written.chars().take_while(char::is_ascii_alphabetic).collect()
    }

    /// What the node holds besides its children: an operator, a name or a value.
    pub fn detail(&self, node: NodeId) -> Option<String> {
        Some(match self[node] {
            Node::Act { deep: true, .. } => "deep".into(),
            Node::PrimitiveType(primitive) => primitive.name().into(),
            Node::Assign { op, .. } => format!("{}=", op.map_or("", |op| op.symbol())),
            Node::Range { inclusive, .. } => if inclusive { "..=" } else { ".." }.into(),
            Node::Integer(value) => value.to_string(),
            Node::Character(byte) => literal::quoted(&[byte], '\''),
            Node::String(bytes) => literal::quoted(&self[bytes], '"'),
            Node::Boolean(value) => value.to_string(),
            Node::Name(name) | Node::Identifier(name) => self[name].into(),
            Node::Unary { op, .. } => op.symbol().into(),
            Node::Binary { op, .. } => op.symbol().into(),
            _ => return None,
        })
    }

    /// `Binary +`, or `While`.
    pub fn label(&self, node: NodeId) -> String {
        match self.detail(node) {
            Some(detail) => format!("{} {detail}", self.kind(node)),
            None => self.kind(node),
        }
    }
}
