//! Writes a document as plain text, for a terminal.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Width, presets};
use unicode_width::UnicodeWidthStr;

use super::layout;
use crate::{Block, Graph, Table, Tree, TreeNode, Visit};

/// The width of the output, in columns. It fits a wide terminal and the pages of the manual.
const WIDTH: usize = 100;
const GAP: usize = 2;
const TREE_GAP: usize = 6;
/// Below this depth, a node shows its depth as a number and is not indented further. Otherwise the
/// size of the text would be quadratic in the depth of the tree.
const DEEPEST: usize = 40;

pub fn document(blocks: &[&Block]) -> String {
    let mut text = String::new();
    for (index, block) in blocks.iter().enumerate() {
        if index > 0 && !matches!(blocks[index - 1], Block::Heading(_)) {
            text.push('\n');
        }
        for line in lines(block) {
            text += line.trim_end();
            text.push('\n');
        }
    }
    text
}

pub fn lines(block: &Block) -> Vec<String> {
    match block {
        Block::Heading(text) => vec![format!("{text}:")],
        Block::Paragraph(text) => vec![text.clone()],
        Block::Lines(lines) | Block::Listing(_, lines) => lines.clone(),
        Block::Either { plain, .. } => lines(plain),
        Block::Steps(_) | Block::Vocabulary(_) | Block::Part(_) => Vec::new(),
        Block::Table(it) => table(it),
        Block::Trees(it) => trees(it),
        Block::Graph(it) => graph(it),
        Block::Overlay(it) => trees(&[it.flattened()]),
    }
}

fn table(table: &Table) -> Vec<String> {
    let divided = |row: &Vec<String>| {
        let cell = |(column, cell): (usize, &String)| match table.starts_group(column) {
            true => format!("│ {cell}"),
            false => cell.clone(),
        };
        row.iter().enumerate().map(cell).collect::<Vec<_>>()
    };
    let mut drawn = comfy_table::Table::new();
    drawn.load_style(presets::NOTHING).set_header(divided(&table.header));
    for (index, row) in table.rows.iter().enumerate() {
        drawn.add_rows((table.is_spaced && index > 0).then(|| vec![String::new()]));
        drawn.add_row(divided(row));
    }
    if table.wraps {
        drawn.set_content_arrangement(ContentArrangement::Dynamic).set_width(WIDTH as u16);
    }
    for (index, column) in drawn.column_iter_mut().enumerate() {
        column.set_padding((0, GAP as u16));
        if let Some(width) = table.last_width.filter(|_| index + 1 == table.header.len()) {
            column
                .set_constraint(ColumnConstraint::UpperBoundary(Width::Fixed(width + GAP as u16)));
        }
        if table.right_aligned == Some(index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    let mut lines: Vec<String> = drawn.lines().collect();

    // Draws a line under the header, and the names of the groups above the header.
    let width = lines.iter().map(|line| line.trim_end().width()).max().unwrap_or_default();
    let mut widths = drawn.column_max_content_widths().into_iter().map(|it| usize::from(it) + GAP);
    let (mut names, mut rule) = (String::new(), String::new());
    for (index, &(name, count)) in table.groups.iter().enumerate() {
        let (span, [bar, cross]) =
            (widths.by_ref().take(count).sum(), if index == 0 { ["", ""] } else { ["│ ", "┼"] });
        names += &padded(&format!("{bar}{name}"), span);
        rule += &format!("{cross}{}", "─".repeat(span - cross.width()));
    }
    lines.insert(1, rule.chars().chain(std::iter::repeat('─')).take(width).collect());
    lines.splice(..0, (!names.is_empty()).then_some(names));
    lines
}

fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

fn trees(trees: &[Tree]) -> Vec<String> {
    let (mut lines, mut row_start, mut used) = (Vec::<String>::new(), 0, 0);
    for tree in trees {
        let mut picture = top_down(tree).unwrap_or_else(|| indented(tree));
        picture.splice(..0, (!tree.title.is_empty()).then(|| tree.title.clone()));
        let width = picture.iter().map(|line| line.width()).max().unwrap_or_default();
        if used > 0 && used + width > WIDTH {
            lines.push(String::new());
            (row_start, used) = (lines.len(), 0);
        }
        lines.resize(lines.len().max(row_start + picture.len()), String::new());
        for (line, part) in lines[row_start..].iter_mut().zip(picture) {
            *line = padded(line, used) + &part;
        }
        used += width + TREE_GAP;
    }
    lines
}

/// Draws the tree with its root at the top, as textbooks do. Returns `None` if it does not fit.
fn top_down(tree: &Tree) -> Option<Vec<String>> {
    let layout = layout::tree(tree);
    if layout.width > WIDTH || layout.levels() > DEEPEST {
        return None;
    }
    let mut lines = vec![String::new(); layout.tops[layout.levels()] + layout.levels() - 1];
    // The nodes of one level are visited from left to right, so each line only grows at its end.
    for (node, &(middle, depth)) in tree.nodes.iter().zip(&layout.places) {
        let (top, fork) = (layout.tops[depth] + depth, layout.tops[depth + 1] + depth);
        let stem = (!node.children.is_empty()).then_some("│").into_iter().cycle();
        for (line, text) in
            lines[top..fork].iter_mut().zip(node.lines().map(String::as_str).chain(stem))
        {
            *line = padded(line, middle - text.width() / 2) + text;
        }
        let children: Vec<usize> =
            node.children.iter().map(|&child| layout.places[child].0).collect();
        let (Some(&first), Some(&last)) = (children.first(), children.last()) else { continue };
        let branch =
            (first..=last).map(|column| match (children.contains(&column), column == middle) {
                _ if first == last => '│',
                _ if column == first => '┌',
                _ if column == last => '┐',
                (true, true) => '┼',
                (true, false) => '┬',
                (false, true) => '┴',
                (false, false) => '─',
            });
        lines[fork] = padded(&lines[fork], first) + &branch.collect::<String>();
    }
    Some(lines)
}

/// Draws one node on each line. A node's notes go on the same line, unless some node has too many
/// notes for one line.
fn indented(tree: &Tree) -> Vec<String> {
    let joined = |node: &TreeNode| node.joined("   ");
    let stacks_notes =
        tree.nodes.iter().any(|it| it.notes.len() > 2 && joined(it).width() > WIDTH * 3 / 4);
    let (mut lines, mut margins) = (Vec::new(), Vec::new());
    for visit in tree.walk() {
        let Visit::Enter { node, depth, is_last } = visit else {
            margins.pop();
            continue;
        };
        let [branch, margin] = match (depth, is_last) {
            (0, _) => ["", ""],
            (_, true) => ["└ ", "  "],
            (_, false) => ["├ ", "│ "],
        };
        let number = if depth > DEEPEST { format!("({depth}) ") } else { String::new() };
        let (node, outer) = (&tree.nodes[node], margins[..depth.min(DEEPEST)].concat());
        if stacks_notes {
            let stem = if node.children.is_empty() { "  " } else { "│ " };
            lines.push(format!("{outer}{branch}{number}{}", node.label));
            lines.extend(node.notes.iter().map(|note| format!("{outer}{margin}{stem}  {note}")));
        } else {
            lines.push(format!("{outer}{branch}{number}{}", joined(node)));
        }
        margins.push(margin);
    }
    lines
}

fn graph(graph: &Graph) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, node) in graph.nodes.iter().enumerate() {
        if graph.runs_down {
            lines.push(format!("{}{}", if index == 0 { "" } else { "  " }, node.title));
            lines.extend(node.lines.iter().map(|line| format!("    {line}")));
            let ways = graph.ways_out(index).filter(|_| !graph.has_jumps(index));
            lines.extend(ways.map(|way| format!("    {way}")));
            continue;
        }
        lines.extend((index > 0).then(String::new));
        lines.push(node.title.clone());
        lines.extend(node.lines.iter().map(|line| format!("  {line}")));
        lines.extend(graph.ways_out(index).map(|way| format!("    {way}")));
    }
    lines
}
