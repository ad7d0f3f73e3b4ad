//! Shows a parse tree, in a document or as JSON.

use ublc_document::json::{self, Json};
use ublc_document::{Tree, TreeNode};
use ublc_source::wording::visible;

use crate::grammar::Grammar;
use crate::grammar::derivation::Derivation;

/// `texts` are the tokens of the input. A token's text is shown if it differs from the name of its
/// terminal.
pub fn tree(grammar: &Grammar, derivation: &Derivation, title: String, texts: &[&str]) -> Tree {
    Tree { title, nodes: tree_nodes(grammar, derivation, texts).0 }
}

/// Returns the nodes to draw, and the index in them of each node of the derivation. The indices
/// differ, because each `ε` is drawn as a node too.
pub fn tree_nodes(
    grammar: &Grammar,
    derivation: &Derivation,
    texts: &[&str],
) -> (Vec<TreeNode>, Vec<usize>) {
    let (mut nodes, mut places, mut texts) = (Vec::new(), Vec::new(), texts.iter());
    for node in derivation.nodes(grammar) {
        let mut children: Vec<usize> = node.children.iter().map(|&child| places[child]).collect();
        if node.rule.is_some() && children.is_empty() {
            children.push(nodes.len());
            nodes.push(TreeNode { label: "ε".into(), ..TreeNode::default() });
        }
        let (name, is_token) = (grammar.name(node.symbol), node.symbol.terminal().is_some());
        let label = match is_token.then(|| texts.next()).flatten() {
            Some(text) if visible(text) != name => format!("{name}: {}", visible(text)),
            _ => name.into(),
        };
        places.push(nodes.len());
        nodes.push(TreeNode { label, children, is_token, ..TreeNode::default() });
    }
    (nodes, places)
}

/// An inner node has `symbol`, `rule` and `children`. A leaf has `symbol`, and `text` if it is
/// known.
pub fn tree_json(grammar: &Grammar, derivation: &Derivation, texts: &[&str]) -> Json {
    let nodes = derivation.nodes(grammar);
    let (mut written, mut texts) = (String::new(), texts.iter());
    // `None` marks the end of a node's children.
    let mut waiting = vec![Some(nodes.len() - 1)];
    while let Some(next) = waiting.pop() {
        let Some(node) = next.map(|index| &nodes[index]) else {
            written += "]}";
            continue;
        };
        written += if written.ends_with('}') { "," } else { "" };
        written += &format!("{{\"symbol\":{}", json::of(&grammar.name(node.symbol)));
        match node.rule {
            Some(rule) => {
                written += &format!(",\"rule\":{},\"children\":[", rule.index());
                waiting.push(None);
                waiting.extend(node.children.iter().rev().copied().map(Some));
            }
            None => {
                let text = node.symbol.terminal().and_then(|_| texts.next());
                written.extend(text.map(|text| format!(",\"text\":{}", json::of(text))));
                written += "}";
            }
        }
    }
    json::from_text(written)
}
