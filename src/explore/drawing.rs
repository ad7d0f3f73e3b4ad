//! Converts documents and source spans into what the page draws.

use ublc_document::formats::curve;
use ublc_document::formats::layout::{self, PixelPoint};
use ublc_document::{Block, Graph, Tree};
use ublc_source::{FileId, Sources, Span};

use super::advice::for_page;
use super::answers::{self, Edge, GraphNode, Place, Point, TreeNode};

/// Converts spans of the file in the editor from byte offsets to UTF-16 offsets.
pub struct RangeConverter {
    file: FileId,
    /// For each non-ASCII character: the byte offset of its end, and the difference between byte
    /// offsets and UTF-16 offsets at that point.
    excess: Vec<(u32, u32)>,
}

impl RangeConverter {
    pub fn new(sources: &Sources, file: FileId) -> RangeConverter {
        let wide = sources.file(file).text.char_indices().filter(|(_, it)| !it.is_ascii());
        let excess = wide.scan(0, |excess, (at, character)| {
            *excess += character.len_utf8() - character.len_utf16();
            Some(((at + character.len_utf8()) as u32, *excess as u32))
        });
        RangeConverter { file, excess: excess.collect() }
    }

    /// Returns `None` for a span of another file.
    pub fn of(&self, span: impl Into<Option<Span>>) -> Option<Place> {
        let span = span.into().filter(|span| span.file == self.file)?;
        let [start, end] = [span.start, span.end].map(|at| {
            let before = &self.excess[..self.excess.partition_point(|entry| entry.0 <= at)];
            at - before.last().map_or(0, |entry| entry.1)
        });
        Some(Place(start, end))
    }

    fn all(&self, spans: &[Option<Span>]) -> Vec<Option<Place>> {
        spans.iter().map(|&span| self.of(span)).collect()
    }

    pub fn document(&self, blocks: &[Block]) -> Vec<answers::Block> {
        blocks.iter().filter_map(|block| self.block(block)).collect()
    }

    fn block(&self, block: &Block) -> Option<answers::Block> {
        let trees = |trees: &[Tree]| {
            let tree = |it: &Tree| answers::Tree { title: it.title.clone(), nodes: self.tree(it) };
            answers::Block::Trees { trees: trees.iter().map(tree).collect() }
        };
        Some(match block {
            Block::Heading(text) => answers::Block::Heading { text: text.clone() },
            Block::Paragraph(text) => answers::Block::Paragraph { text: for_page(text) },
            Block::Lines(lines) | Block::Listing(_, lines) => {
                answers::Block::Lines { text: for_page(&lines.join("\n")) }
            }
            Block::Table(table) => answers::Block::Table(answers::Table {
                header: table.header.clone(),
                rows: table.rows.clone(),
                places: self.all(&table.spans),
            }),
            Block::Trees(all) => trees(all),
            Block::Overlay(overlay) => trees(&[overlay.flattened()]),
            Block::Graph(graph) => answers::Block::Graph { graph: self.graph(graph) },
            Block::Either { plain, .. } => return self.block(plain),
            Block::Steps(_) | Block::Vocabulary(_) | Block::Part(_) => return None,
        })
    }

    pub fn tree(&self, tree: &Tree) -> Vec<TreeNode> {
        let nodes = tree.nodes.iter().map(|node| TreeNode {
            label: node.label.clone(),
            notes: Some(node.notes.clone()).filter(|notes| !notes.is_empty()),
            children: node.children.clone(),
            token: node.is_token,
            place: self.of(node.span),
        });
        nodes.collect()
    }

    /// Encodes a graph with the same layout as for SVG. Trees are different: the page lays them
    /// out, because the user can fold them.
    pub fn graph(&self, graph: &Graph) -> answers::Graph {
        let layout = layout::graph(graph);
        let whole = |(x, y): PixelPoint| Point(x.round() as i32, y.round() as i32);
        let nodes =
            graph.nodes.iter().zip(&layout.boxes).map(|(node, &(corner, size))| GraphNode {
                title: node.title.clone(),
                lines: node.lines.clone(),
                places: self.all(&node.spans),
                marked: node.is_marked,
                corner: whole(corner),
                size: whole(size),
            });
        let edges = graph.edges.iter().zip(&layout.routes).map(|(edge, (points, middle))| Edge {
            from: edge.from,
            to: edge.to,
            label: edge.label.clone(),
            path: curve(points),
            middle: whole(*middle),
        });
        answers::Graph { size: whole(layout.size), nodes: nodes.collect(), edges: edges.collect() }
    }
}
