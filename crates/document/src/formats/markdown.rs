//! Writes a document as Markdown, with GitHub's tables.

use super::{table_of_graph, text};
use crate::{Block, Table};

pub fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("### {}\n", escape(text)),
        Block::Paragraph(text) => format!("{}\n", escape(text)),
        Block::Table(it) => table(it),
        Block::Graph(graph) if !graph.runs_down => table(&table_of_graph(graph)),
        _ => {
            let lines: String =
                text::lines(block).iter().map(|line| format!("{}\n", line.trim_end())).collect();
            let longest_run = lines.split(|character| character != '`').map(str::len).max();
            let fence = "`".repeat(longest_run.unwrap_or_default().max(2) + 1);
            format!("{fence}text\n{lines}{fence}\n")
        }
    }
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = |column| if table.right_aligned == Some(column) { "---:" } else { "---" }.to_owned();
    let mut text = line(table.header.iter().map(|cell| escape(cell)).collect());
    text += &line((0..table.header.len()).map(rule).collect());
    for (number, row) in table.rows.iter().enumerate() {
        let cell = |(column, cell): (usize, &String)| match table.is_marked(number, column) {
            true => format!("**{}**", escape(cell)),
            false => escape(cell),
        };
        text += &line(row.iter().enumerate().map(cell).collect());
    }
    text
}

fn escape(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '#' => {
            format!("\\{character}")
        }
        _ => character.to_string(),
    };
    let line = |line: &str| {
        let words = line.trim_start_matches(' ');
        "&nbsp;".repeat(line.len() - words.len()) + &words.chars().map(escape).collect::<String>()
    };
    text.split('\n').map(line).collect::<Vec<_>>().join("<br>")
}
