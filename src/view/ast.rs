//! Shows the abstract syntax tree: as it is, as a binary tree, or as fully bracketed source.

use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, Tree, TreeNode, ViewDocument};
use ublc_source::wording::{clipped, counted};

use super::parens;
use super::{Focus, LONGEST_LABEL};
use crate::syntax::ast::{Ast, Node, NodeId};

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("tree", &["root", "nodes", "bracketed"], Blank::Emptied),
        Part::new("summary", &["count"], Blank::Lines("Summary", 1)),
    ],
    given: &["root", "nodes.children", "nodes.span"],
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AstShape {
    Plain,
    /// The left link leads to the first child, and the right link to the next sibling.
    Binary,
    /// The source, with each operator's operands in brackets.
    Parens,
}

pub struct AstView<'a> {
    focus: Focus<'a>,
    ast: &'a Ast,
    /// The nodes that are shown, in postorder. Each has the indices of its children.
    pub(super) nodes: Vec<(NodeId, Vec<usize>)>,
}

impl<'a> AstView<'a> {
    pub fn new(focus: Focus<'a>, ast: &'a Ast, root: NodeId) -> AstView<'a> {
        // The act may be in another file, or inside an error node.
        let is_it = |&node: &NodeId| {
            matches!(ast[node], Node::Act { .. } | Node::Error { .. })
                && focus.act.is_some_and(|act| ast.span(node).contains(act))
        };
        let root = focus.act.and_then(|_| ast.nodes_from(0).filter(is_it).last()).unwrap_or(root);

        let (mut nodes, mut finished) = (Vec::new(), Vec::new());
        // Each node is popped twice. The second time, its children are finished, and it comes with
        // their number.
        let mut waiting = vec![(root, None)];
        while let Some((node, count)) = waiting.pop() {
            if let Some(count) = count {
                let children = finished.split_off(finished.len() - count);
                finished.push(nodes.len());
                nodes.push((node, children));
            } else {
                let mut children = Vec::new();
                ast.for_each_child(node, |child| children.push((child, None)));
                waiting.push((node, Some(children.len())));
                waiting.extend(children.into_iter().rev());
            }
        }
        AstView { focus, ast, nodes }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn tree_node(&self, node: NodeId, children: Vec<usize>) -> TreeNode {
        TreeNode {
            label: clipped(&self.ast.label(node), LONGEST_LABEL),
            is_token: children.is_empty() && self.ast.detail(node).is_some(),
            span: Some(self.ast.span(node)),
            children,
            notes: Vec::new(),
        }
    }

    pub fn tree(&self) -> Tree {
        let nodes =
            self.nodes.iter().map(|(node, children)| self.tree_node(*node, children.clone()));
        Tree { title: String::new(), nodes: nodes.collect() }
    }

    /// Returns the first child and the next sibling of each node.
    fn links(&self) -> Vec<[Option<usize>; 2]> {
        let mut links: Vec<_> = self.nodes.iter().map(|it| [it.1.first().copied(), None]).collect();
        for &[earlier, later] in self.nodes.iter().flat_map(|it| it.1.array_windows()) {
            links[earlier][1] = Some(later);
        }
        links
    }

    /// Builds the binary form. If a node has only one link, a `·` marks the missing link.
    fn binary_tree(&self) -> Tree {
        let (links, mut nodes, mut finished) = (self.links(), Vec::new(), Vec::new());
        let mut waiting = vec![(Some(self.nodes.len() - 1), false)];
        while let Some((link, is_ready)) = waiting.pop() {
            let node = match link.map(|index| (self.nodes[index].0, links[index])) {
                None => TreeNode { label: "·".into(), ..TreeNode::default() },
                Some((node, [None, None])) => self.tree_node(node, Vec::new()),
                Some((node, [first, _])) if is_ready => TreeNode {
                    is_token: first.is_none() && self.ast.detail(node).is_some(),
                    ..self.tree_node(node, finished.split_off(finished.len() - 2))
                },
                Some((_, [first, next])) => {
                    waiting.extend([(link, true), (next, false), (first, false)]);
                    continue;
                }
            };
            finished.push(nodes.len());
            nodes.push(node);
        }
        Tree { title: String::new(), nodes }
    }

    pub fn document(&self, shape: AstShape) -> ViewDocument {
        let mut summary = format!("The AST has {}.", counted(self.nodes.len(), "node"));
        let tree = match shape {
            AstShape::Plain => self.tree(),
            AstShape::Binary => {
                summary +=
                    " Under each are its first child and then its next sibling; `·` is none.";
                self.binary_tree()
            }
            AstShape::Parens => {
                return vec![Block::Part("tree"), parens::block(self.focus, self.ast, self.root())];
            }
        };
        vec![
            Block::Part("tree"),
            Block::Trees(vec![tree]),
            Block::Part("summary"),
            Block::Paragraph(summary),
        ]
    }

    fn root(&self) -> NodeId {
        self.nodes[self.nodes.len() - 1].0
    }

    pub(super) fn nodes_json(&self) -> Vec<Json> {
        let node =
            |((node, children), [first, next]): (&(NodeId, Vec<usize>), [Option<usize>; 2])| {
                json::object! {
                    "number": node.index(),
                    "kind": self.ast.kind(*node),
                    "detail": self.ast.detail(*node),
                    "children": children,
                    "first_child": first,
                    "next_sibling": next,
                    "span": self.focus.json(self.ast.span(*node)),
                }
            };
        self.nodes.iter().zip(self.links()).map(node).collect()
    }

    pub fn json(&self) -> Json {
        json::object! {
            "count": self.nodes.len(),
            "root": self.nodes.len() - 1,
            "nodes": self.nodes_json(),
            "bracketed": parens::text(self.focus.sources, self.ast, self.root()),
        }
    }
}
