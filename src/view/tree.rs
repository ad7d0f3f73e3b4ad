//! Shows the parse tree. The parser never builds one, so it is built here from the trace, with a
//! node for each shift and each reduction.

use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, Tree, TreeNode, ViewDocument};
use ublc_source::Span;
use ublc_source::wording::{clipped, counted};
use ublc_workbench::grammar::{RuleId, Symbol};
use ublc_workbench::parse::ParserOperation;
use ublc_workbench::view::vocabulary;

use super::LONGEST_LABEL;
use super::trace::TraceView;

/// A tree with more nodes than this is hard to read unless its chains are folded.
pub const LARGE: usize = 60;

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("tree", &["roots", "nodes"], Blank::Emptied),
        Part::new("summary", &["count"], Blank::Lines("Summary", 1)),
    ],
    given: &["roots", "nodes.text", "nodes.children"],
};

struct ParseNode {
    symbol: Symbol,
    /// `None` for a token.
    rule: Option<RuleId>,
    children: Vec<usize>,
    span: Option<Span>,
}

pub struct TreeView<'a> {
    trace: &'a TraceView<'a>,
    /// Each node comes after its children.
    nodes: Vec<ParseNode>,
    /// There is exactly one root, unless the parser stopped at an error.
    roots: Vec<usize>,
}

impl<'a> TreeView<'a> {
    pub fn new(trace: &'a TraceView<'a>) -> TreeView<'a> {
        let (spans, mut tokens) = (trace.spans(), trace.trace.tokens.iter());
        let (shown, mut nodes, mut roots) = (trace.shown(&spans), Vec::new(), Vec::new());
        for (index, step) in trace.trace.steps.iter().enumerate() {
            let (symbol, rule) = match step.step.operation {
                ParserOperation::Shift(_) => {
                    (tokens.next().and_then(|it| it.0).map(Symbol::from), None)
                }
                ParserOperation::Reduce(rule, _) => {
                    (Some(trace.dialect.grammar().rules[rule].head.into()), Some(rule))
                }
                _ => (None, None),
            };
            if let Some(symbol) = symbol.filter(|_| shown.contains(&index)) {
                let children = roots.split_off(roots.len().saturating_sub(trace.popped(step)));
                roots.push(nodes.len());
                nodes.push(ParseNode { symbol, rule, children, span: spans[index] });
            }
        }
        TreeView { trace, nodes, roots }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn name(&self, node: &ParseNode) -> &str {
        self.trace.dialect.grammar().name(node.symbol)
    }

    fn text(&self, node: &ParseNode) -> Option<&str> {
        node.span.filter(|_| node.rule.is_none()).map(|span| self.trace.focus.sources.text(span))
    }

    /// Builds the tree to draw. If `folds_chains` is true, a chain of nonterminals that each have
    /// one child becomes one node.
    pub fn tree(&self, folds_chains: bool) -> Tree {
        let (mut nodes, mut places) = (Vec::<TreeNode>::new(), Vec::<usize>::new());
        // For each node, the last of its chain and the chain's length.
        let mut chains: Vec<(&str, usize)> = Vec::new();
        for node in &self.nodes {
            let name = self.name(node);
            if let [child] = node.children[..]
                && folds_chains
                && self.nodes[child].rule.is_some()
            {
                let (last, length) = chains[child];
                let link = if length == 1 { "→" } else { "→ … →" };
                nodes[places[child]].label = format!("{name} {link} {last}");
                places.push(places[child]);
                chains.push((last, length + 1));
                continue;
            }
            let mut children: Vec<usize> = node.children.iter().map(|&it| places[it]).collect();
            if node.rule.is_some() && children.is_empty() {
                children.push(nodes.len());
                nodes.push(TreeNode { label: "ε".into(), ..TreeNode::default() });
            }
            let label = match self.text(node).filter(|&text| text != name) {
                Some(text) => format!("{name}: {}", clipped(text, LONGEST_LABEL)),
                None => name.into(),
            };
            places.push(nodes.len());
            chains.push((name, 1));
            let is_token = node.rule.is_none();
            nodes.push(TreeNode { label, children, is_token, span: node.span, notes: Vec::new() });
        }
        if self.roots.len() != 1 {
            let children = self.roots.iter().map(|&root| places[root]).collect();
            nodes.push(TreeNode { label: "(the stack)".into(), children, ..TreeNode::default() });
        }
        Tree { title: String::new(), nodes }
    }

    /// `ast_nodes` is the number of nodes in the AST of the same text, which the summary shows for
    /// comparison.
    pub fn document(&self, folds_chains: bool, ast_nodes: usize) -> ViewDocument {
        let count = counted(self.nodes.len(), "node");
        let mut summary = match self.trace.is_cut_short() {
            false => format!("The parse tree has {count}, and the AST has {ast_nodes}."),
            true => format!("The parser had {count} when it stopped at the first error."),
        };
        if folds_chains {
            summary += " A chain of nodes that each have one child is drawn as one node.";
        }
        vec![
            vocabulary([self.trace.dialect.grammar()]),
            Block::Part("tree"),
            Block::Trees(vec![self.tree(folds_chains)]),
            Block::Part("summary"),
            Block::Paragraph(summary),
        ]
    }

    pub fn json(&self) -> Json {
        let node = |node: &ParseNode| {
            json::object! {
                "symbol": self.name(node),
                "rule": node.rule.map(|rule| self.trace.dialect.grammar().spell_rule(rule)),
                "text": self.text(node),
                "children": node.children,
                "span": self.trace.focus.json(node.span),
            }
        };
        json::object! {
            "accepted": self.trace.trace.is_accepted,
            "count": self.nodes.len(),
            "roots": self.roots,
            "nodes": self.nodes.iter().map(node).collect::<Vec<_>>(),
        }
    }
}
