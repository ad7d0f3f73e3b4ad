//! Writes a document as a LaTeX fragment for `\input`.

pub mod characters;
mod escape;
pub mod line;
pub mod words;

use super::layout::{self, LINE, PADDING, PixelPoint};
use crate::{Block, Graph, Table, Tree, TreeOverlay, Visit};
use escape::{escape, typewriter, with_spaces};

/// The size of one layout pixel, in points. A character of the 10-point typewriter font is 5.25
/// points wide.
const SCALE: f64 = 5.25 / layout::COLUMN;

/// Returns a comment that names the package to load. `forest` loads `tikz` too.
fn preamble(document: &[Block]) -> String {
    let has_trees = document.iter().any(|it| matches!(it, Block::Trees(_)));
    let has_graphs = document.iter().any(|it| matches!(it, Block::Graph(_) | Block::Overlay(_)));
    let needed = if has_trees { Some("forest") } else { has_graphs.then_some("tikz") };
    needed.map_or(String::new(), |name| format!("% Needs \\usepackage{{{name}}}.\n"))
}

pub(super) fn document(blocks: &[Block]) -> String {
    preamble(blocks)
        + &blocks.iter().filter_map(Block::plain).map(block).collect::<Vec<_>>().join("\n")
}

/// Sets any text as prose in the text font. What stands in backquotes is set as code.
pub fn text(text: &str) -> String {
    let vocabulary = crate::Vocabulary::default();
    line::flowing(
        &words::Typesetter { vocabulary: Some(&vocabulary) }.words(text, crate::Style::Prose),
    )
}

/// Sets a rule, an item, a sentence or a name.
pub fn symbols(text: &str) -> String {
    line::flowing(&words::Typesetter { vocabulary: None }.words(text, crate::Style::Symbols))
}

fn block(block: &Block) -> String {
    match block {
        Block::Either { .. } | Block::Vocabulary(_) | Block::Part(_) => String::new(),
        Block::Heading(text) => format!("\\subsection*{{{}}}\n", escape(text)),
        Block::Paragraph(text) => format!("\\noindent{}\n", typewriter(text)),
        Block::Lines(lines) | Block::Listing(_, lines) => {
            let line = |line: &String| format!("\\mbox{{{}}}", with_spaces(line));
            let lines: Vec<String> = lines.iter().map(line).collect();
            format!(
                "\\begin{{flushleft}}\\ttfamily\\frenchspacing\n{}\n\\end{{flushleft}}\n",
                lines.join("\\\\\n")
            )
        }
        Block::Table(it) => table(it),
        Block::Trees(trees) => {
            trees.iter().map(tree).map(fitted).collect::<Vec<_>>().join("\\qquad\n")
        }
        Block::Graph(it) => fitted(graph(it)),
        Block::Overlay(it) => fitted(overlay(it)),
    }
}

fn table(table: &Table) -> String {
    let is_grid = !table.groups.is_empty();
    let column = |index: usize| {
        let alignment = if table.right_aligned == Some(index) {
            "r"
        } else if is_grid {
            "c"
        } else {
            "l"
        };
        format!("{}{alignment}", if table.starts_group(index) { "||" } else { "|" })
    };
    let columns: String = (0..table.header.len()).map(column).collect();
    let mut rows: Vec<Vec<String>> = Vec::new();
    let groups = table.groups.iter().enumerate().map(|(index, (name, count))| {
        let before = if index == 0 { "|" } else { "" };
        let after = if index + 1 == table.groups.len() { "|" } else { "||" };
        format!("\\multicolumn{{{count}}}{{{before}c{after}}}{{{name}}}")
    });
    rows.extend(is_grid.then(|| groups.collect()));
    rows.push(table.header.iter().map(|cell| typewriter(cell)).collect());
    for (number, row) in table.rows.iter().enumerate() {
        let cell = |(column, cell): (usize, &String)| match table.is_marked(number, column) {
            _ if cell.is_empty() => String::new(),
            _ if cell.contains('\n') => {
                let line = |line| format!("\\texttt{{{}}}", with_spaces(line));
                let lines: Vec<String> = cell.lines().map(line).collect();
                format!(
                    "\\begin{{tabular}}[t]{{@{{}}l@{{}}}}{}\\end{{tabular}}",
                    lines.join("\\\\")
                )
            }
            true => format!("\\fbox{{{}}}", typewriter(cell)),
            false => typewriter(cell),
        };
        rows.push(row.iter().enumerate().map(cell).collect());
    }
    let rows: String =
        rows.iter().map(|row| format!("{} \\\\ \\hline\n", row.join(" & "))).collect();
    format!("\\begin{{tabular}}{{{columns}|}}\n\\hline\n{rows}\\end{{tabular}}\n")
}

fn tree(tree: &Tree) -> String {
    let node = |visit: Visit| match visit {
        Visit::Enter { node, .. } => {
            let lines = tree.nodes[node].lines().map(|line| typewriter(line));
            let options =
                if tree.nodes[node].notes.is_empty() { "" } else { ", align=center, base=top" };
            format!("[{{{}}}{options}", lines.collect::<Vec<_>>().join("\\\\"))
        }
        Visit::Leave => "]".into(),
    };
    let nodes: String = tree.walk().map(node).collect();
    let forest = format!("\\begin{{forest}}\n{}\n\\end{{forest}}\n", nodes.replace("][", "]\n["));
    match tree.title.as_str() {
        "" => forest,
        title => format!(
            "\\begin{{tabular}}[t]{{c}}\n{} \\\\\n{forest}\\end{{tabular}}\n",
            typewriter(title)
        ),
    }
}

fn at((x, y): PixelPoint) -> String {
    format!("({x:.0},{y:.0})")
}

/// Starts a TikZ picture whose coordinates are the pixels of a layout.
fn begin_picture() -> String {
    format!(
        "\\begin{{tikzpicture}}[x={SCALE:.3}pt, y=-{SCALE:.3}pt, inner sep=0.5pt, \
         font=\\fontsize{{10}}{{11}}\\ttfamily\\frenchspacing]\n"
    )
}

fn overlay(overlay: &TreeOverlay) -> String {
    let (layout, mut text) = (layout::overlay(overlay), begin_picture());
    for (node, &(x, y)) in overlay.tree.nodes.iter().zip(&layout.nodes) {
        text += &format!("\\node at {} {{{}}};\n", at((x, y)), escape(&node.label));
        for (child_x, child_y) in node.children.iter().map(|&child| layout.nodes[child]) {
            let (from, to) = (at((x, y + LINE / 2.0)), at((child_x, child_y - LINE / 2.0)));
            text += &format!("\\draw[dotted] {from} -- {to};\n");
        }
    }
    for (index, &middle) in layout.vertices.iter().enumerate() {
        let caption = escape(&overlay.caption(index));
        text +=
            &format!("\\node[fill=black!8, inner sep=1.5pt] at {} {{{caption}}};\n", at(middle));
    }
    for &(curve, is_marked) in &layout.arrows {
        let ([start, first, second, end], style) =
            (curve.map(at), if is_marked { "thick, red" } else { "thin" });
        text += &format!(
            "\\draw[-stealth, {style}] {start} .. controls {first} and {second} .. {end};\n"
        );
    }
    text + "\\end{tikzpicture}\n"
}

fn graph(graph: &Graph) -> String {
    let (layout, mut text) = (layout::graph(graph), begin_picture());
    for (node, &((x, y), (width, height))) in graph.nodes.iter().zip(&layout.boxes) {
        let style = if node.is_marked { "very thick, red" } else { "thin" };
        text += &format!(
            "\\draw[rounded corners=2pt, {style}] {} rectangle {};\n",
            at((x, y)),
            at((x + width, y + height))
        );
        for (index, line) in node.title_and_lines().enumerate() {
            let place = at((x + PADDING, y + (index + 1) as f64 * LINE));
            text += &format!("\\node[anchor=base west] at {place} {{{}}};\n", with_spaces(line));
        }
    }
    for (points, _) in &layout.routes {
        let points: Vec<String> = points.iter().copied().map(at).collect();
        text += &format!("\\draw[-stealth, rounded corners=3pt] {};\n", points.join(" -- "));
    }
    let routes = graph.edges.iter().zip(&layout.routes);
    for (edge, &(_, middle)) in routes.filter(|(edge, _)| !edge.label.is_empty()) {
        text += &format!("\\node[fill=white] at {} {{{}}};\n", at(middle), escape(&edge.label));
    }
    text + "\\end{tikzpicture}\n"
}

/// Shrinks a picture that is wider than the line.
fn fitted(picture: String) -> String {
    format!(
        "\\noindent\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n{picture}}}\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_needs_forest_even_after_a_graph() {
        let document = [Block::Graph(Graph::default()), Block::Trees(Vec::new())];
        assert_eq!(preamble(&document[..1]), "% Needs \\usepackage{tikz}.\n");
        assert_eq!(preamble(&document), "% Needs \\usepackage{forest}.\n");
    }
}
