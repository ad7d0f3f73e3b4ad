//! Shows the source with every expression fully bracketed, as its tree groups it.

use ublc_document::Block;
use ublc_source::wording::visible;
use ublc_source::{Sources, Span};

use super::Focus;
use crate::syntax::ast::{Ast, Node, NodeId};

enum BracketedPiece<'a> {
    Text(&'a str),
    Node(NodeId),
}

pub fn block(focus: Focus, ast: &Ast, root: NodeId) -> Block {
    let text = text(focus.sources, ast, root).replace('\t', "    ");
    Block::Lines(text.trim().lines().map(visible).collect())
}

pub fn text(sources: &Sources, ast: &Ast, root: NodeId) -> String {
    let (mut text, mut waiting) = (String::new(), vec![BracketedPiece::Node(root)]);
    while let Some(piece) = waiting.pop() {
        match piece {
            BracketedPiece::Text(part) => text += part,
            BracketedPiece::Node(node) => match ast[node] {
                // A dialect's actions can create these nodes, so their text may not be in the
                // source.
                Node::Integer(_) | Node::Name(_) => text.extend(ast.detail(node)),
                // Its braces show its extent, but at the start of a statement it needs its brackets.
                Node::Conditional { .. } if ast.outer_span(node) != ast.span(node) => {
                    text += "(";
                    waiting.push(BracketedPiece::Text(")"));
                    waiting.extend(pieces(sources, ast, node).into_iter().rev());
                }
                _ => waiting.extend(pieces(sources, ast, node).into_iter().rev()),
            },
        }
    }
    text
}

/// Splits a node into text and children. Postfix operators get no brackets, because they always
/// bind most tightly.
fn pieces<'a>(sources: &'a Sources, ast: &Ast, node: NodeId) -> Vec<BracketedPiece<'a>> {
    use BracketedPiece::{Node as Child, Text};
    match ast[node] {
        Node::Unary { op, operand } => {
            vec![Text("("), Text(op.symbol()), Child(operand), Text(")")]
        }
        Node::Binary { op, left, right } => {
            vec![
                Text("("),
                Child(left),
                Text(" "),
                Text(op.symbol()),
                Text(" "),
                Child(right),
                Text(")"),
            ]
        }
        Node::Cast { value, ty } => {
            vec![Text("("), Child(value), Text(" as "), Child(ty), Text(")")]
        }
        Node::Index { base, index } => vec![Child(base), Text("["), Child(index), Text("]")],
        Node::Member { base, name } => vec![Child(base), Text("."), Child(name)],
        Node::Call { callee, arguments } => {
            let listed = ast[arguments].iter().flat_map(|&it| [Text(", "), Child(it)]).skip(1);
            [Child(callee), Text("(")].into_iter().chain(listed).chain([Text(")")]).collect()
        }
        _ => {
            let (mut children, mut pieces, mut rest) = (Vec::new(), Vec::new(), ast.span(node));
            ast.for_each_child(node, |child| children.push((ast.outer_span(child), child)));
            children.sort_unstable();
            for (span, child) in children {
                if rest.contains(span) {
                    pieces.extend([
                        Text(sources.text(Span { end: span.start, ..rest })),
                        Child(child),
                    ]);
                    rest.start = span.end;
                }
            }
            pieces.push(Text(sources.text(rest)));
            pieces
        }
    }
}
