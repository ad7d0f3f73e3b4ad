//! One writer for each format. Text, Markdown and LaTeX hold a whole document. A picture holds its
//! trees and graphs, or else its tables, and CSV holds its first table.

mod dot;
mod latex;
pub mod layout;
mod markdown;
mod svg;
mod text;

pub use self::svg::curve;
use super::document::{Block, Graph, Table, Tree, Visit};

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
    /// Whether this program has to place a graph's nodes, which is slow for a large one.
    pub fn needs_layout(self) -> bool {
        matches!(self, Format::Svg | Format::Latex)
    }
}

/// `None` if the document has nothing of a shape that the format can hold.
pub fn write(document: &[Block], format: Format) -> Option<String> {
    let (drawn, tables): (Vec<&Block>, Vec<&Block>) = (document.iter())
        .filter(|block| !matches!(block, Block::Heading(_) | Block::Paragraph(_) | Block::Lines(_)))
        .partition(|block| !matches!(block, Block::Table(_)));
    let figures = if drawn.is_empty() { &tables } else { &drawn };
    let whole =
        |block: fn(&Block) -> String| document.iter().map(block).collect::<Vec<_>>().join("\n");
    match format {
        Format::Text => Some(text::document(document)),
        Format::Markdown => Some(whole(markdown::block)),
        Format::Latex => Some(latex::preamble(document) + &whole(latex::block)),
        Format::Csv => match tables.first().or(drawn.first())? {
            Block::Table(table) => Some(csv(table)),
            Block::Trees(trees) => Some(csv(&table_of_trees(trees))),
            Block::Graph(graph) => Some(csv(&table_of_graph(graph))),
            Block::Overlay(overlay) => Some(csv(&table_of_trees(&[overlay.flattened()]))),
            _ => None,
        },
        Format::Dot => (!figures.is_empty()).then(|| dot::figures(figures)),
        Format::Svg => (!figures.is_empty()).then(|| svg::figures(figures)),
    }
}

fn csv(table: &Table) -> String {
    // A spreadsheet would run `=f(x)` or `+ id`. A mark alone, such as `+=`, can call nothing, and nor
    // can a number.
    let defused = |cell: &String| {
        let is_formula =
            cell.starts_with(['=', '+', '-', '@']) && cell.contains(char::is_alphanumeric);
        if is_formula && !cell.parse().is_ok_and(f64::is_finite) {
            format!("'{cell}")
        } else {
            cell.clone()
        }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [&table.header].into_iter().chain(&table.rows) {
        writer.write_record(row.iter().map(defused)).expect("the rows are of one length");
    }
    String::from_utf8(writer.into_inner().expect("memory takes it all"))
        .expect("the cells are text")
}

/// A row for each node, numbered in preorder.
fn table_of_trees(trees: &[Tree]) -> Table {
    let mut rows = Vec::new();
    for (number, tree) in (1..).zip(trees) {
        let (mut path, mut count) = (Vec::<usize>::new(), 0);
        for visit in tree.walk() {
            let Visit::Enter { node, .. } = visit else {
                path.pop();
                continue;
            };
            count += 1;
            let parent = path.last().map(usize::to_string).unwrap_or_default();
            rows.push(vec![
                number.to_string(),
                count.to_string(),
                parent,
                tree.nodes[node].lines().cloned().collect::<Vec<_>>().join("\n"),
            ]);
            path.push(count);
        }
    }
    Table::new(&["tree", "node", "parent", "label"], rows)
}

fn table_of_graph(graph: &Graph) -> Table {
    let rows = graph.nodes.iter().enumerate().map(|(index, node)| {
        vec![
            node.title.clone(),
            node.lines.join("\n"),
            graph.ways_out(index).collect::<Vec<_>>().join("\n"),
        ]
    });
    Table::new(&["node", "contents", "edges"], rows.collect())
}

/// Text for XML, and for the labels of Graphviz that look like it. XML can hold no control character.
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
