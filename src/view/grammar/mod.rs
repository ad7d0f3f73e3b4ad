//! The workbench's views. Each has a `document` for people and a `json` for programs.

pub mod automaton;
pub mod check;
pub mod conflicts;
pub mod diff;
pub mod eval;
pub mod parse;
pub mod reasons;
pub mod sets;
pub mod table;
mod trace;

use super::document::{Block, Tree, TreeNode};
use super::json::{self, Json};
use crate::source::wording::visible;
use crate::workbench::derivation::Derivation;
use crate::workbench::grammar::{Grammar, Symbol, Terminal};

/// `texts` are the input's tokens. One that says more than its terminal's name is shown with it.
fn tree(grammar: &Grammar, derivation: &Derivation, title: String, texts: &[&str]) -> Tree {
    Tree { title, nodes: tree_nodes(grammar, derivation, texts).0 }
}

/// With them comes the place of each of the derivation's nodes, since an `ε` takes one too.
fn tree_nodes(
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

/// A node has `symbol`, and then `rule` and `children`, or else perhaps `text`.
fn tree_json(grammar: &Grammar, derivation: &Derivation, texts: &[&str]) -> Json {
    let nodes = derivation.nodes(grammar);
    let (mut written, mut texts) = (String::new(), texts.iter());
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
                written += &texts
                    .next()
                    .map_or("}".into(), |text| format!(",\"text\":{}}}", json::of(text)))
            }
        }
    }
    json::from_text(written)
}

/// The numbered rules, `S' → S` first, so that a rule's number is its index.
pub fn rules_json(grammar: &Grammar) -> Vec<Json> {
    let rules = grammar.rules.iter();
    let parts =
        rules.map(|rule| (grammar.name(rule.head), grammar.names(rule.body.iter().copied())));
    parts.map(|(head, body)| json::object! { "head": head, "body": body }).collect()
}

pub fn sentences_json<'a>(grammar: &'a Grammar, sentences: &[Vec<Terminal>]) -> Vec<Vec<&'a str>> {
    sentences.iter().map(|sentence| grammar.names(sentence.iter().copied())).collect()
}

/// An answer of `--why`.
pub struct Explanation {
    pub subject: String,
    pub lines: Vec<String>,
}

pub fn why_document(explanations: &[Explanation]) -> Vec<Block> {
    let blocks =
        |it: &Explanation| [Block::Heading(it.subject.clone()), Block::Lines(indented(&it.lines))];
    explanations.iter().flat_map(blocks).collect()
}

pub fn why_json(explanations: &[Explanation]) -> Json {
    let entries =
        explanations.iter().map(|it| json::object! { "subject": it.subject, "chain": it.lines });
    json::object! { "why": entries.collect::<Vec<_>>() }
}

fn indented(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| format!("  {line}")).collect()
}

/// The most symbols of a stack, an input or a sentential form that one line shows on each side.
const WINDOW: usize = 20;

/// The first few, and `…` if there are more.
fn opening<T: Into<Symbol>>(grammar: &Grammar, symbols: impl Iterator<Item = T>) -> Vec<&str> {
    let mut names = grammar.names(symbols.take(WINDOW + 1));
    names.get_mut(WINDOW).into_iter().for_each(|last| *last = "…");
    names
}

/// The last few, after `…` if there are more.
fn closing<'a, T: Into<Symbol> + Copy>(grammar: &'a Grammar, symbols: &[T]) -> Vec<&'a str> {
    let mut names = opening(grammar, symbols.iter().rev().copied());
    names.reverse();
    names
}
