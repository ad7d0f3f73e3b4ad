//! The parts of a document, independent of any output format.

use std::rc::Rc;

use ublc_source::Span;
use unicode_width::UnicodeWidthStr;

use crate::parts::is_gap;
use crate::{Steps, Style, Vocabulary};

pub type ViewDocument = Vec<Block>;

pub enum Block {
    Heading(String),
    Paragraph(String),
    /// Lines whose spacing matters.
    Lines(Vec<String>),
    Table(Table),
    /// The trees are drawn side by side if there is room.
    Trees(Vec<Tree>),
    Graph(Graph),
    Overlay(TreeOverlay),
    /// Lines that say how they are typeset. Other formats treat them as [`Block::Lines`].
    Listing(Style, Vec<String>),
    /// Content that reads differently in print than in a terminal. Only LaTeX uses `typeset`.
    Either {
        plain: Box<Block>,
        typeset: Vec<Block>,
    },
    /// Only LaTeX shows steps.
    Steps(Box<Steps>),
    /// Shows nothing. The blocks after it speak of a grammar with these symbols.
    Vocabulary(Rc<Vocabulary>),
    /// Shows nothing. The blocks after it belong to the [`Part`](crate::parts::Part) of this name.
    Part(&'static str),
}

impl Block {
    pub fn either(plain: Block, typeset: Vec<Block>) -> Block {
        Block::Either { plain: Box::new(plain), typeset }
    }

    /// Returns what every format but LaTeX shows for this block.
    pub fn plain(&self) -> Option<&Block> {
        match self {
            Block::Either { plain, .. } => plain.plain(),
            Block::Steps(_) | Block::Vocabulary(_) | Block::Part(_) => None,
            _ => Some(self),
        }
    }
}

/// Marks some blocks as the part of this name.
pub fn part(name: &'static str, blocks: impl IntoIterator<Item = Block>) -> ViewDocument {
    [Block::Part(name)].into_iter().chain(blocks).collect()
}

pub fn section(title: &str, block: Block) -> ViewDocument {
    vec![Block::Heading(title.into()), block]
}

#[derive(Clone, Default)]
pub struct Table {
    /// The name of each group of adjacent columns, and its number of columns. The list may be
    /// empty.
    pub groups: Vec<(&'static str, usize)>,
    pub header: Vec<String>,
    /// A cell may have several lines.
    pub rows: Vec<Vec<String>>,
    /// The row and column of each highlighted cell, in sorted order.
    pub marked: Vec<(usize, usize)>,
    /// The column whose cells are aligned to the right, if there is one.
    pub right_aligned: Option<usize>,
    /// Whether long cells may be broken over several lines.
    pub wraps: bool,
    /// In plain text, the cells of the last column wrap at this width. Other columns do not wrap.
    pub last_width: Option<u16>,
    /// Whether plain text has a blank line between rows. That makes tall rows easier to read.
    pub is_spaced: bool,
    /// The source span of each row. The list may be empty.
    pub spans: Vec<Option<Span>>,
    /// What each column holds. Columns beyond the end of the list hold prose.
    pub columns: Vec<Column>,
    /// How many cells of the first row a blank keeps, because they state the problem.
    pub given_start: usize,
    /// Whether the empty cells need room for handwriting.
    pub is_blank: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Column {
    pub style: Style,
    /// Whether the header is a symbol of the grammar.
    pub is_symbol: bool,
    /// The part that the column is by itself, if any.
    pub part: Option<&'static str>,
    /// Whether a blank keeps the column. It always keeps the first one.
    pub is_given: bool,
}

impl Column {
    pub const PROSE: Column = Column::of(Style::Prose);
    pub const SYMBOLS: Column = Column::of(Style::Symbols);
    pub const PLAIN: Column = Column::of(Style::Plain);
    pub const CODE: Column = Column::of(Style::Code);
    pub const SYMBOL_HEADED: Column = Column { is_symbol: true, ..Column::PLAIN };
    pub const MIXED: Column = Column::of(Style::Mixed);

    const fn of(style: Style) -> Column {
        Column { style, is_symbol: false, part: None, is_given: false }
    }

    pub fn part(self, name: &'static str) -> Column {
        Column { part: Some(name), ..self }
    }

    pub fn given(self) -> Column {
        Column { is_given: true, ..self }
    }
}

impl Table {
    pub fn with_columns(self, columns: &[Column]) -> Table {
        Table { columns: columns.into(), ..self }
    }

    pub fn column(&self, index: usize) -> Column {
        self.columns.get(index).copied().unwrap_or_default()
    }

    /// Returns whether a blank empties a column.
    pub fn is_answer(&self, column: usize) -> bool {
        column > 0 && !self.column(column).is_given
    }

    pub fn new(header: &[&str], rows: Vec<Vec<String>>) -> Table {
        Table { header: header.iter().map(|&name| name.into()).collect(), rows, ..Table::default() }
    }

    /// Returns whether a column is the first of a group, and so has a line before it.
    pub fn starts_group(&self, column: usize) -> bool {
        let mut ends = self.groups.iter().scan(0, |end, group| {
            *end += group.1;
            Some(*end)
        });
        ends.any(|end| end == column)
    }

    pub fn is_marked(&self, row: usize, column: usize) -> bool {
        self.marked.binary_search(&(row, column)).is_ok()
    }
}

#[derive(Clone)]
pub struct Tree {
    pub title: String,
    /// Each node comes after its children, so the root is last.
    pub nodes: Vec<TreeNode>,
}

#[derive(Clone, Default)]
pub struct TreeNode {
    pub label: String,
    /// Further lines, under the label.
    pub notes: Vec<String>,
    pub children: Vec<usize>,
    pub is_token: bool,
    pub span: Option<Span>,
}

impl TreeNode {
    pub fn lines(&self) -> impl Iterator<Item = &String> {
        [&self.label].into_iter().chain(&self.notes)
    }

    pub fn joined(&self, separator: &str) -> String {
        self.lines().map(String::as_str).collect::<Vec<_>>().join(separator)
    }

    pub fn width(&self) -> usize {
        self.lines().map(|line| line.width()).max().unwrap_or_default()
    }
}

/// A point in the walk of a tree.
#[derive(Clone, Copy)]
pub enum Visit {
    Enter { node: usize, depth: usize, is_last: bool },
    Leave,
}

impl Tree {
    /// Walks the tree depth first. It uses an explicit stack, because a tree can be too deep for
    /// recursion.
    pub fn walk(&self) -> impl Iterator<Item = Visit> {
        let mut waiting =
            vec![Visit::Enter { node: self.nodes.len() - 1, depth: 0, is_last: true }];
        std::iter::from_fn(move || {
            let visit = waiting.pop()?;
            if let Visit::Enter { node, depth, .. } = visit {
                waiting.push(Visit::Leave);
                let children = self.nodes[node].children.iter().rev().enumerate();
                waiting.extend(children.map(|(index, &node)| Visit::Enter {
                    node,
                    depth: depth + 1,
                    is_last: index == 0,
                }));
            }
            Some(visit)
        })
    }
}

/// A graph that is drawn over a tree. Its vertices are numbered from 1, in the order of the list.
pub struct TreeOverlay {
    pub tree: Tree,
    pub vertices: Vec<Vertex>,
}

pub struct Vertex {
    /// The tree node beside which the vertex is drawn.
    pub node: usize,
    pub label: String,
    /// Whether the value flows down the tree. Such a vertex is drawn on the left of its node, and
    /// any other on the right.
    pub comes_down: bool,
    /// The vertices that have an arrow to this one.
    pub sources: Vec<usize>,
    /// One of the `sources`, if this vertex and the arrow from that source are highlighted.
    pub marked_source: Option<usize>,
}

impl TreeOverlay {
    /// Returns a vertex's number and label, such as `3 val`.
    pub fn caption(&self, vertex: usize) -> String {
        format!("{} {}", vertex + 1, self.vertices[vertex].label)
    }

    /// For each node, the vertices on its left and those on its right.
    pub fn sides(&self) -> Vec<[Vec<usize>; 2]> {
        let mut sides = vec![[Vec::new(), Vec::new()]; self.tree.nodes.len()];
        for (index, vertex) in self.vertices.iter().enumerate() {
            sides[vertex.node][usize::from(!vertex.comes_down)].push(index);
        }
        sides
    }

    /// Returns the two ends of each arrow, and whether the arrow is highlighted.
    pub fn arrows(&self) -> impl Iterator<Item = (usize, usize, bool)> {
        self.vertices.iter().enumerate().flat_map(|(to, vertex)| {
            vertex.sources.iter().map(move |&from| (from, to, vertex.marked_source == Some(from)))
        })
    }

    /// Describes a vertex and the arrows into it, as in `5 ↓inh ← 3, 4`.
    pub fn note(&self, index: usize) -> String {
        let vertex = &self.vertices[index];
        let sources = vertex_numbers(&vertex.sources);
        let way = if vertex.comes_down { '↓' } else { '↑' };
        let arrow = if sources.is_empty() { "" } else { " ← " };
        format!("{} {way}{}{arrow}{}", index + 1, vertex.label, sources.join(", "))
    }

    /// For a format that cannot draw arrows, each vertex becomes a note.
    pub fn flattened(&self) -> Tree {
        let mut tree = self.tree.clone();
        for (index, vertex) in self.vertices.iter().enumerate() {
            tree.nodes[vertex.node].notes.push(self.note(index));
        }
        tree
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<GraphNode>,
    /// The edges, sorted by the node that they leave.
    pub edges: Vec<GraphEdge>,
    /// Whether the graph is drawn from top to bottom, and not from left to right. Only control-flow
    /// graphs are. The last line of each of their nodes says where its edges lead.
    pub runs_down: bool,
    /// The parts that the nodes' lines and the edges are by themselves, if any.
    pub parts: Option<[&'static str; 2]>,
}

#[derive(Clone)]
pub struct GraphNode {
    pub title: String,
    pub lines: Vec<String>,
    pub is_marked: bool,
    /// The source span of each line. The list may be empty.
    pub spans: Vec<Option<Span>>,
}

impl GraphNode {
    pub fn title_and_lines(&self) -> impl Iterator<Item = &String> {
        [&self.title].into_iter().chain(&self.lines)
    }
}

pub struct GraphEdge {
    pub from: usize,
    pub to: usize,
    pub label: String,
}

impl Graph {
    /// Returns whether a node's own lines say where its edges lead. They do not if they were left
    /// out or emptied.
    pub fn has_jumps(&self, node: usize) -> bool {
        self.runs_down && self.nodes[node].lines.last().is_some_and(|line| !is_gap(line))
    }

    /// Describes each edge that leaves a node, as in `on + go to state 6`.
    pub fn ways_out(&self, node: usize) -> impl Iterator<Item = String> {
        let edges = self.edges[self.edges.partition_point(|edge| edge.from < node)..].iter();
        let leaving = edges.take_while(move |edge| edge.from == node);
        leaving.map(|edge| match (edge.label.as_str(), &self.nodes[edge.to].title) {
            ("", title) => format!("go to {title}"),
            (label, title) => format!("on {label} go to {title}"),
        })
    }
}

/// Returns the displayed numbers of some vertices. A long list is shortened to its first few
/// numbers and its last.
pub fn vertex_numbers(vertices: &[usize]) -> Vec<String> {
    const MOST: usize = 8;
    let number = |vertex: &usize| (vertex + 1).to_string();
    match vertices {
        [.., last] if vertices.len() > MOST => {
            vertices[..MOST - 2].iter().map(number).chain(["…".into(), number(last)]).collect()
        }
        _ => vertices.iter().map(number).collect(),
    }
}
