//! CSV, which holds one table. A tree or a graph becomes a table with a row for each node.

use super::table_of_graph;
use crate::{Block, Table, Tree, Visit};

/// Returns `None` if the block is only text.
pub fn block(block: &Block) -> Option<String> {
    Some(match block {
        Block::Table(it) => table(it),
        Block::Trees(trees) => table(&table_of_trees(trees)),
        Block::Graph(graph) => table(&table_of_graph(graph)),
        Block::Overlay(overlay) => table(&table_of_trees(&[overlay.flattened()])),
        _ => return None,
    })
}

fn table(table: &Table) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [&table.header].into_iter().chain(&table.rows) {
        writer
            .write_record(row.iter().map(|it| escape_formula(it)))
            .expect("the rows are of one length");
    }
    let bytes = writer.into_inner().expect("memory takes it all");
    String::from_utf8(bytes).expect("the cells are text")
}

/// Puts `'` before a cell that a spreadsheet would run as a formula, such as `=f(x)` or `+ id`. A
/// number or a bare operator such as `+=` cannot call anything, so it stays unchanged.
fn escape_formula(cell: &str) -> String {
    let is_formula = cell.starts_with(['=', '+', '-', '@'])
        && cell.contains(char::is_alphanumeric)
        && !cell.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{cell}") } else { cell.into() }
}

/// Makes a table with a row for each node. The nodes are numbered in preorder.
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
            let label = tree.nodes[node].joined("\n");
            rows.push(vec![number.to_string(), count.to_string(), parent, label]);
            path.push(count);
        }
    }
    Table::new(&["tree", "node", "parent", "label"], rows)
}
