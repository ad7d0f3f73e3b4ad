//! Empties the answers in a document. The room that is left does not depend on the length of an
//! answer.

use super::Blank;
use crate::{Block, Graph, Style, Table, Tree};

/// Stands where a word or a value is to be written.
const GAP: &str = "______";
/// The length of an empty line, and of one in the node of a graph.
const LINE: usize = 48;
const NODE_LINE: usize = 20;
/// With more empty lines than this in every node, a graph would be mostly empty boxes.
const MOST_NODE_LINES: usize = 8;

/// Returns whether a text is a line to write on.
pub fn is_gap(text: &str) -> bool {
    (GAP.len()..=LINE).contains(&text.len()) && text.bytes().all(|it| it == b'_')
}

pub fn part(blocks: Vec<Block>, blank: Blank) -> Vec<Block> {
    match blank {
        Blank::Given => blocks,
        Blank::Emptied => blocks.into_iter().filter_map(emptied).collect(),
        Blank::Retitled(title) => {
            let retitled = |block| match block {
                Block::Heading(_) => Some(Block::Heading(title.into())),
                _ => emptied(block),
            };
            blocks.into_iter().filter_map(retitled).collect()
        }
        Blank::Lines(title, count) => vec![Block::Heading(title.into()), empty_lines(count)],
    }
}

fn empty_lines(count: usize) -> Block {
    Block::Listing(Style::Plain, vec![format!("  {}", "_".repeat(LINE)); count])
}

fn emptied(mut block: Block) -> Option<Block> {
    match &mut block {
        Block::Heading(_) | Block::Vocabulary(_) | Block::Part(_) => {}
        Block::Either { plain, typeset } => {
            let plain = emptied(std::mem::replace(plain, Block::Lines(Vec::new())))?;
            return Some(Block::either(plain, typeset.drain(..).filter_map(emptied).collect()));
        }
        Block::Paragraph(_) | Block::Steps(_) => return None,
        Block::Lines(lines) | Block::Listing(_, lines) => return Some(empty_lines(lines.len())),
        Block::Table(it) => table(it),
        Block::Trees(trees) => trees.iter_mut().for_each(tree),
        Block::Graph(it) => graph(it),
        Block::Overlay(overlay) => {
            for vertex in &mut overlay.vertices {
                vertex.label = without_value(&vertex.label).unwrap_or(vertex.label.clone());
                (vertex.sources, vertex.marked_source) = (Vec::new(), None);
            }
        }
    }
    Some(block)
}

/// Turns `val = 3` into `val = ______`.
fn without_value(text: &str) -> Option<String> {
    text.split_once(" = ").map(|(name, _)| format!("{name} = {GAP}"))
}

fn table(table: &mut Table) {
    let answers: Vec<usize> = (0..table.header.len()).filter(|&it| table.is_answer(it)).collect();
    for (index, row) in table.rows.iter_mut().enumerate() {
        let first = if index == 0 { table.given_start } else { 0 };
        for &column in answers.iter().filter(|&&column| column >= first) {
            row[column].clear();
        }
    }
    // A row that only continued an answer would show that the answer is long.
    table.rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    (table.is_blank, table.marked, table.spans) = (true, Vec::new(), Vec::new());
}

/// An annotated tree loses its values. Any other tree loses all labels but those of its tokens.
fn tree(tree: &mut Tree) {
    let is_annotated = tree.nodes.iter().any(|node| !node.notes.is_empty());
    tree.title.clear();
    for node in &mut tree.nodes {
        for note in &mut node.notes {
            // An effect such as `emit(a = b)` is an answer as a whole.
            let is_named = note.split(' ').next().is_some_and(|name| !name.contains('('));
            *note = without_value(note).filter(|_| is_named).unwrap_or(GAP.into());
        }
        if !is_annotated && !node.is_token {
            node.label = GAP.into();
        }
    }
}

fn graph(graph: &mut Graph) {
    let most = graph.nodes.iter().map(|node| node.lines.len()).max().unwrap_or_default();
    for node in &mut graph.nodes {
        node.lines = vec!["_".repeat(NODE_LINE); most.min(MOST_NODE_LINES)];
        (node.is_marked, node.spans) = (false, Vec::new());
    }
}
