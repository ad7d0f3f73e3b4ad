//! Where the nodes of a tree or a graph go. Widths are in characters, since all text is monospaced.

use dagre::graph::GraphOptions;
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use unicode_width::UnicodeWidthStr;

use crate::view::document::{Graph, Tree};

const SIBLING_GAP: usize = 2;

pub struct TreeLayout {
    /// For each node, the column of its middle, and its depth.
    pub places: Vec<(usize, usize)>,
    pub width: usize,
    pub levels: usize,
}

/// Each subtree gets columns of its own, and a parent stands over the middle of its children.
pub fn tree(tree: &Tree) -> TreeLayout {
    // How far each subtree reaches to the left and to the right of its root's middle.
    let mut reaches: Vec<(usize, usize)> = Vec::new();
    let mut offsets = vec![0; tree.nodes.len()];
    for node in &tree.nodes {
        let mut edge = 0;
        for &child in &node.children {
            offsets[child] = (edge + reaches[child].0) as isize;
            edge += reaches[child].0 + reaches[child].1 + SIBLING_GAP;
        }
        let middles = node.children.iter().map(|&child| offsets[child] as usize);
        let inner =
            middles.clone().nth(node.children.len() / 2).filter(|_| node.children.len() % 2 == 1);
        let middle =
            inner.unwrap_or((middles.clone().min().unwrap_or(0) + middles.max().unwrap_or(0)) / 2);
        node.children.iter().for_each(|&child| offsets[child] -= middle as isize);
        let width = node.label.width().max(1);
        let right = edge.saturating_sub(SIBLING_GAP + middle);
        reaches.push((middle.max(width / 2), right.max(width - width / 2)));
    }
    let (left, right) = reaches[tree.nodes.len() - 1];
    let mut places = vec![(left, 0); tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate().rev() {
        let (column, depth) = places[index];
        for &child in &node.children {
            places[child] = (column.saturating_add_signed(offsets[child]), depth + 1);
        }
    }
    let levels = places.iter().map(|place| place.1 + 1).max().unwrap_or_default();
    TreeLayout { places, width: left + right, levels }
}

/// The size of a character, in pixels.
pub const COLUMN: f64 = 8.45;
pub const LINE: f64 = 18.0;
pub const PADDING: f64 = 8.0;

pub type Point = (f64, f64);

/// In pixels.
pub struct GraphLayout {
    /// The top left corner and the size of each node.
    pub boxes: Vec<(Point, Point)>,
    /// The bends of each edge, and the middle of its label.
    pub routes: Vec<(Vec<Point>, Point)>,
    pub size: Point,
}

/// Layered from left to right, by dagre.
pub fn graph(graph: &Graph) -> GraphLayout {
    let options = GraphOptions { directed: true, multigraph: true, compound: true };
    let mut plan = dagre::graph::Graph::with_options(options);
    for (index, node) in graph.nodes.iter().enumerate() {
        let columns =
            node.lines.iter().chain([&node.title]).map(|line| line.width()).max().unwrap_or(0);
        let width = columns as f64 * COLUMN + 2.0 * PADDING;
        let height = (node.lines.len() + 1) as f64 * LINE + PADDING;
        plan.set_node(index.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    let links = || graph.edges.iter().enumerate().filter(|(_, edge)| edge.from != edge.to);
    for (index, edge) in links() {
        let width = edge.label.width() as f64 * COLUMN + PADDING;
        let label =
            EdgeLabel { width, height: LINE, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        plan.set_edge(
            edge.from.to_string(),
            edge.to.to_string(),
            Some(label),
            Some(&index.to_string()),
        );
    }
    // The gap between nodes leaves room for a loop above each.
    let (nodesep, ranksep, edgesep) = (3.0 * LINE, 2.5 * LINE, 1.2 * LINE);
    let options = LayoutOptions {
        rankdir: RankDir::LR,
        nodesep,
        ranksep,
        edgesep,
        marginy: 2.0 * LINE,
        ..LayoutOptions::default()
    };
    dagre::layout(&mut plan, Some(options));

    let nodes = (0..graph.nodes.len()).filter_map(|index| plan.node(&index.to_string()));
    let corner = |it: &NodeLabel| {
        (it.x.unwrap_or(0.0) - it.width / 2.0, it.y.unwrap_or(0.0) - it.height / 2.0)
    };
    let boxes: Vec<(Point, Point)> = nodes.map(|it| (corner(it), (it.width, it.height))).collect();
    let routes: Vec<(Vec<Point>, Point)> = (graph.edges.iter().enumerate())
        .map(|(index, edge)| {
            match plan.edge(&edge.from.to_string(), &edge.to.to_string(), Some(&index.to_string()))
            {
                Some(it) => (
                    it.points.iter().map(|point| (point.x, point.y)).collect(),
                    (it.x.unwrap_or(0.0), it.y.unwrap_or(0.0)),
                ),
                None => loop_above(boxes[edge.from]),
            }
        })
        .collect();
    let corners = boxes.iter().map(|(corner, size)| (corner.0 + size.0, corner.1 + size.1));
    let points = corners.chain(routes.iter().flat_map(|route| route.0.iter().copied()));
    let size = points.fold((0.0, 0.0), |size: Point, point| {
        (size.0.max(point.0), size.1.max(point.1 + LINE / 2.0))
    });
    GraphLayout { boxes, routes, size }
}

fn loop_above(((left, top), (width, _)): (Point, Point)) -> (Vec<Point>, Point) {
    let (middle, high) = (left + width / 2.0, top - 1.2 * LINE);
    let (start, end) = (middle - 1.3 * LINE, middle + 1.3 * LINE);
    (vec![(start, top), (start, high), (end, high), (end, top)], (middle, high))
}
