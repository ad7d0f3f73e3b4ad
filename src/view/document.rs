//! What a view shows, in no particular format.

pub type Document = Vec<Block>;

pub enum Block {
    Heading(String),
    Paragraph(String),
    /// Lines whose spacing matters.
    Lines(Vec<String>),
    Table(Table),
    /// They are drawn side by side where there is room.
    Trees(Vec<Tree>),
    Graph(Graph),
}

#[derive(Clone, Default)]
pub struct Table {
    /// Names for runs of columns, each with the number that it spans. It may be empty.
    pub groups: Vec<(&'static str, usize)>,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The row and column of each cell that should stand out, in order.
    pub marked: Vec<(usize, usize)>,
    pub right_aligned: Option<usize>,
    /// Whether long cells may be broken over several lines.
    pub wraps: bool,
}

impl Table {
    pub fn new(header: &[&str], rows: Vec<Vec<String>>) -> Table {
        Table { header: header.iter().map(|&name| name.into()).collect(), rows, ..Table::default() }
    }

    /// Whether a column is the first of a group, and so has a line before it.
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

pub struct Tree {
    pub title: String,
    /// Each comes after its children, so the root is last.
    pub nodes: Vec<TreeNode>,
}

pub struct TreeNode {
    pub label: String,
    pub children: Vec<usize>,
    pub is_token: bool,
}

/// A point in the walk of a tree.
#[derive(Clone, Copy)]
pub enum Visit {
    Enter { node: usize, depth: usize, is_last: bool },
    Leave,
}

impl Tree {
    /// Depth first, with a stack of its own, since a tree may be as deep as its input is long.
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

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<GraphNode>,
    /// In the order of the nodes that they leave.
    pub edges: Vec<Edge>,
}

pub struct GraphNode {
    pub title: String,
    pub lines: Vec<String>,
    pub is_marked: bool,
}

pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: String,
}

impl Graph {
    /// `on + go to state 6`, for each edge that leaves a node.
    pub fn ways_out(&self, node: usize) -> impl Iterator<Item = String> {
        let edges = self.edges[self.edges.partition_point(|edge| edge.from < node)..].iter();
        let leaving = edges.take_while(move |edge| edge.from == node);
        leaving.map(|edge| format!("on {} go to {}", edge.label, self.nodes[edge.to].title))
    }
}
