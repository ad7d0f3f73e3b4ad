//! Chooses parts of a result, and empties its answers for an exam.
//!
//! A view puts a [`Block::Part`] before each part of its document, and describes the parts in an
//! [`Outline`]. A [`Selection`] then works on the finished document or JSON, so no view has code of
//! its own for `--only` or `--blank`.

mod blank;
mod fields;

use crate::json::Json;
use crate::{Block, Graph, Table, ViewDocument};
pub use blank::is_gap;

/// The parts of one kind of result.
///
/// A JSON field is named by its path, such as `rows.state`. A path goes through a list to each of
/// its elements.
pub struct Outline {
    pub parts: &'static [Part],
    /// The JSON fields that state the question. A blank has `null` in every other field, so a new
    /// field cannot give an answer away. `first.` keeps only the keys of `first`, and `action{}`
    /// makes `action` an empty object.
    pub given: &'static [&'static str],
}

pub struct Part {
    pub name: &'static str,
    /// The JSON fields that are left out if no chosen part lists them.
    pub fields: &'static [&'static str],
    pub blank: Blank,
}

/// What a blank shows of a part.
#[derive(Clone, Copy)]
pub enum Blank {
    /// Everything, because the part is no answer.
    Given,
    /// The headings, tables and pictures, with their contents emptied.
    Emptied,
    /// The same under this heading, because the part's own heading tells the answer.
    Retitled(&'static str),
    /// This heading and so many empty lines, because even the shape of the part tells the answer.
    Lines(&'static str, usize),
}

impl Part {
    pub const fn new(name: &'static str, fields: &'static [&'static str], blank: Blank) -> Part {
        Part { name, fields, blank }
    }
}

impl Outline {
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.parts.iter().map(|part| part.name)
    }
}

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub outline: &'a Outline,
    /// The names of the chosen parts. An empty list chooses all.
    pub only: &'a [String],
    pub is_blank: bool,
}

impl Selection<'_> {
    pub fn has(&self, part: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|it| it.eq_ignore_ascii_case(part))
    }

    /// Returns whether the result is shown as it is.
    pub fn is_whole(&self) -> bool {
        self.only.is_empty() && !self.is_blank
    }

    pub fn document(&self, document: ViewDocument) -> ViewDocument {
        let mut runs: Vec<(Option<&str>, Vec<Block>)> = vec![(None, Vec::new())];
        let mut chosen = Vec::new();
        for block in document {
            match block {
                Block::Part(name) => runs.push((Some(name), Vec::new())),
                Block::Vocabulary(_) => chosen.push(block),
                _ => runs.last_mut().expect("there is a run").1.push(block),
            }
        }
        for (name, mut blocks) in runs {
            let part = self.outline.parts.iter().find(|part| Some(part.name) == name);
            let is_chosen = name.map_or(self.only.is_empty(), |name| self.has(name));
            if self.is_blank {
                blocks = blank::part(blocks, part.map_or(Blank::Emptied, |part| part.blank));
            }
            if !is_chosen {
                blocks.retain_mut(|block| match block {
                    Block::Table(table) => self.keep_columns(table),
                    Block::Graph(graph) => self.keep_contents(graph),
                    _ => false,
                });
            }
            chosen.extend(blocks);
        }
        chosen
    }

    /// Removes the columns that are other parts. Returns whether any column is a chosen part.
    fn keep_columns(&self, table: &mut Table) -> bool {
        let choices: Vec<Option<bool>> = (0..table.header.len())
            .map(|index| table.column(index).part.map(|name| self.has(name)))
            .collect();
        let kept: Vec<usize> =
            (0..choices.len()).filter(|&it| choices[it] != Some(false)).collect();
        let place = |column: usize| kept.binary_search(&column).ok();
        table.columns = kept.iter().map(|&column| table.column(column)).collect();
        for row in table.rows.iter_mut().chain([&mut table.header]) {
            *row = kept.iter().map(|&column| std::mem::take(&mut row[column])).collect();
        }
        table.marked =
            table.marked.iter().filter_map(|&(row, column)| Some((row, place(column)?))).collect();
        table.right_aligned = table.right_aligned.and_then(place);
        let mut columns = 0..;
        table.groups.retain_mut(|(_, count)| {
            *count = columns.by_ref().take(*count).filter_map(place).count();
            *count > 0
        });
        choices.contains(&Some(true))
    }

    /// Removes the nodes' lines or the edges. Returns whether either is a chosen part.
    fn keep_contents(&self, graph: &mut Graph) -> bool {
        let [has_lines, has_edges] = graph.parts.map_or([false; 2], |it| it.map(|it| self.has(it)));
        for node in graph.nodes.iter_mut().filter(|_| !has_lines) {
            node.lines.clear();
            node.spans.clear();
        }
        graph.edges.retain(|_| has_edges);
        has_lines || has_edges
    }

    pub fn json(&self, mut json: Json) -> Json {
        let fields_of = |is_chosen: bool| -> Vec<&str> {
            let parts = self.outline.parts.iter().filter(|it| self.has(it.name) == is_chosen);
            parts.flat_map(|part| part.fields).copied().collect()
        };
        let (wanted, mut unwanted) = (fields_of(true), fields_of(false));
        unwanted.retain(|field| !wanted.contains(field));
        if self.is_blank {
            json = fields::blank(&json, self.outline.given);
        }
        if unwanted.is_empty() { json } else { fields::without(&json, &unwanted) }
    }
}
