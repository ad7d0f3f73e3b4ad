//! One writer for each format. Text, Markdown and LaTeX can hold a whole document. DOT and SVG hold
//! the document's trees and graphs, or its tables if it has neither. CSV holds the first table.

mod colours;
mod csv;
mod dot;
pub mod latex;
pub mod layout;
mod markdown;
mod svg;
mod text;

pub use self::svg::curve;
use crate::{Block, Graph, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Markdown,
    Latex,
    Csv,
    Dot,
    Svg,
}

impl Format {
    /// Returns whether `ublc` itself has to lay out graphs for this format. That is slow for a
    /// large graph.
    pub fn needs_layout(self) -> bool {
        matches!(self, Format::Svg | Format::Latex)
    }
}

/// Returns `None` if the document has no block that the format can hold.
pub fn write(document: &[Block], format: Format) -> Option<String> {
    let plain: Vec<&Block> = document.iter().filter_map(Block::plain).collect();
    let of_kind = |is_wanted: fn(&Block) -> bool| -> Vec<&Block> {
        plain.iter().copied().filter(|block| is_wanted(block)).collect()
    };
    let drawn = of_kind(|it| matches!(it, Block::Trees(_) | Block::Graph(_) | Block::Overlay(_)));
    let tables = of_kind(|it| matches!(it, Block::Table(_)));
    let figures = if drawn.is_empty() { &tables } else { &drawn };
    match format {
        Format::Text => Some(text::document(&plain)),
        Format::Markdown => {
            Some(plain.iter().map(|it| markdown::block(it)).collect::<Vec<_>>().join("\n"))
        }
        Format::Latex => Some(latex::document(document)),
        Format::Csv => csv::block(tables.first().or(drawn.first())?),
        Format::Dot => (!figures.is_empty()).then(|| dot::figures(figures)),
        Format::Svg => (!figures.is_empty()).then(|| svg::figures(figures)),
    }
}

fn table_of_graph(graph: &Graph) -> Table {
    let rows = graph.nodes.iter().enumerate().map(|(index, node)| {
        let edges: Vec<String> = graph.ways_out(index).collect();
        vec![node.title.clone(), node.lines.join("\n"), edges.join("\n")]
    });
    Table::new(&["node", "contents", "edges"], rows.collect())
}

/// Escapes text for XML, and for the HTML-like labels of Graphviz. Control characters are replaced,
/// because XML forbids them.
fn escape_markup(text: &str) -> String {
    let escape = |character: char| match character {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '"' => "&quot;".into(),
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.to_string(),
        _ if character.is_control() => char::REPLACEMENT_CHARACTER.to_string(),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}
