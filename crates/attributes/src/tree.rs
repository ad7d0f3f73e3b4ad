//! The host's tree, in the form that equations read. A node is a number from 1 on, which the host
//! chooses. Node 0 is `none`: the absent node, whose attributes all have their defaults.

use crate::signature::{Shape, Signature};
use crate::values::{Heap, Value};

/// What the host says about one node, besides the values of its fields.
pub struct Description {
    /// An index into [`Signature::kinds`].
    pub kind: usize,
    /// Whether the node keeps the built-in equations and checks, whatever a user's file says. Its
    /// descendants then do too.
    pub is_library: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TreeNode {
    /// [`NO_KIND`] for node 0, and for a node that no root reaches.
    pub kind: u8,
    /// The field of the parent that holds it, and its position if that field is a list.
    pub field: u8,
    pub is_library: bool,
    pub position: u32,
    pub parent: Value,
    /// Where its fields start in [`Tree::fields`].
    pub first_field: u32,
}

/// This is outside every set of kinds.
pub(crate) const NO_KIND: u8 = u64::BITS as u8;

#[derive(Debug)]
pub struct Tree {
    pub(crate) nodes: Vec<TreeNode>,
    pub(crate) fields: Vec<Value>,
    preorder: Vec<Value>,
}

impl Tree {
    /// Walks down from the roots. `describe` is given a node and its parent, and appends the value of
    /// each field. No node is larger than `last`.
    pub fn new(
        signature: &Signature,
        heap: &mut Heap,
        last: usize,
        roots: &[Value],
        mut describe: impl FnMut(Value, Value, &mut Heap, &mut Vec<Value>) -> Description,
    ) -> Tree {
        let mut nodes = vec![TreeNode { kind: NO_KIND, ..TreeNode::default() }; last + 1];
        let (mut fields, mut preorder) = (Vec::with_capacity(2 * last), Vec::with_capacity(last));
        let mut waiting: Vec<Value> = roots.iter().rev().copied().collect();
        while let Some(parent) = waiting.pop() {
            let (first, above) = (fields.len(), nodes[parent.index()].parent);
            let Description { kind, is_library } = describe(parent, above, heap, &mut fields);
            let node = &mut nodes[parent.index()];
            (node.kind, node.first_field) = (kind as u8, first as u32);
            node.is_library |= is_library;
            let is_library = node.is_library;
            preorder.push(parent);

            for (field, declared) in signature.kinds[kind].fields.iter().enumerate().rev() {
                let children = children_in(declared.shape, &fields[first + field], heap);
                for (position, &child) in children.iter().enumerate().rev() {
                    let node = &mut nodes[child.index()];
                    (node.parent, node.field) = (parent, field as u8);
                    (node.position, node.is_library) = (position as u32, is_library);
                    waiting.push(child);
                }
            }
        }
        Tree { nodes, fields, preorder }
    }

    /// Every node under the roots, each before its children.
    pub fn preorder(&self) -> &[Value] {
        &self.preorder
    }

    #[inline]
    pub fn parent(&self, node: Value) -> Value {
        self.nodes[node.index()].parent
    }

    pub fn kind(&self, node: Value) -> Option<usize> {
        Some(self.nodes[node.index()].kind).filter(|&kind| kind != NO_KIND).map(usize::from)
    }

    #[inline]
    pub(crate) fn field(&self, node: Value, field: u8) -> Value {
        self.fields[self.nodes[node.index()].first_field as usize + usize::from(field)]
    }

    pub(crate) fn children(&self, node: Value, signature: &Signature, heap: &Heap) -> Vec<Value> {
        let TreeNode { kind, first_field, .. } = self.nodes[node.index()];
        let fields = signature.kinds[usize::from(kind)].fields.iter();
        let fields = fields.zip(&self.fields[first_field as usize..]);
        fields.flat_map(|(field, value)| children_in(field.shape, value, heap)).copied().collect()
    }
}

#[inline]
fn children_in<'a>(shape: Shape, field: &'a Value, heap: &'a Heap) -> &'a [Value] {
    match shape {
        Shape::Children => heap.list(*field),
        Shape::Child | Shape::OptionalChild if field.is_true() => std::slice::from_ref(field),
        _ => &[],
    }
}
