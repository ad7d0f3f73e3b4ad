//! Lays out graphs. The `dagre` crate arranges the nodes in layers. This file routes only the edges
//! from a node to itself.

use dagre::graph::GraphOptions;
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};

use super::{LINE, PADDING, PixelPoint, width_of};
use crate::{Graph, GraphNode};

/// The positions of a graph's parts, in pixels.
pub struct GraphLayout {
    /// The top left corner and the size of each node.
    pub boxes: Vec<(PixelPoint, PixelPoint)>,
    /// The bends of each edge, and the middle of its label.
    pub routes: Vec<(Vec<PixelPoint>, PixelPoint)>,
    pub size: PixelPoint,
}

/// All that the layout knows of a graph. The lengths may have any unit.
pub struct GraphShape {
    pub sizes: Vec<PixelPoint>,
    /// The two ends of each edge, and the width of its label.
    pub edges: Vec<(usize, usize, f64)>,
    pub runs_down: bool,
    /// The height of a line of text.
    pub line: f64,
    /// The gap between the nodes of one layer, and the gap between layers.
    pub gaps: (f64, f64),
}

/// Lays out a graph whose text is monospaced.
pub fn graph(graph: &Graph) -> GraphLayout {
    let size = |node: &GraphNode| {
        let widest = node.title_and_lines().map(|line| width_of(line)).fold(0.0, f64::max);
        (widest + 2.0 * PADDING, (node.lines.len() + 1) as f64 * LINE + PADDING)
    };
    let edges = graph.edges.iter().map(|it| (it.from, it.to, width_of(&it.label) + PADDING));
    // The gap between nodes leaves room for a loop above or beside each node.
    let gaps = if graph.runs_down { (4.0, 1.5) } else { (3.0, 2.5) };
    arrange_graph(&GraphShape {
        sizes: graph.nodes.iter().map(size).collect(),
        edges: edges.collect(),
        runs_down: graph.runs_down,
        line: LINE,
        gaps: (gaps.0 * LINE, gaps.1 * LINE),
    })
}

pub fn arrange_graph(shape: &GraphShape) -> GraphLayout {
    let &GraphShape { ref sizes, ref edges, runs_down, line, gaps } = shape;
    let options = GraphOptions { directed: true, multigraph: true, compound: true };
    let mut plan = dagre::graph::Graph::with_options(options);
    // `dagre` identifies a node by one string, and an edge by three strings.
    let names = |index: usize| [edges[index].0, edges[index].1, index].map(|it| it.to_string());
    for (index, &(width, height)) in sizes.iter().enumerate() {
        plan.set_node(index.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    for (index, &(_, _, width)) in edges.iter().enumerate().filter(|(_, edge)| edge.0 != edge.1) {
        let [from, to, name] = names(index);
        let label =
            EdgeLabel { width, height: line, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        plan.set_edge(from, to, Some(label), Some(&name));
    }
    let spacing = LayoutOptions {
        rankdir: if runs_down { RankDir::TB } else { RankDir::LR },
        nodesep: gaps.0,
        ranksep: gaps.1,
        edgesep: (1.2 * line).min(gaps.0),
        marginy: if runs_down { 0.0 } else { 2.0 * line },
        ..LayoutOptions::default()
    };
    dagre::layout(&mut plan, Some(spacing));

    let nodes = (0..sizes.len()).filter_map(|index| plan.node(&index.to_string()));
    let corner = |it: &NodeLabel| {
        (it.x.unwrap_or(0.0) - it.width / 2.0, it.y.unwrap_or(0.0) - it.height / 2.0)
    };
    let boxes: Vec<(PixelPoint, PixelPoint)> =
        nodes.map(|it| (corner(it), (it.width, it.height))).collect();
    let route = |index| {
        let [from, to, name] = names(index);
        match plan.edge(&from, &to, Some(&name)) {
            Some(it) => {
                let bends = it.points.iter().map(|point| (point.x, point.y));
                (bends.collect(), (it.x.unwrap_or(0.0), it.y.unwrap_or(0.0)))
            }
            None if runs_down => loop_beside(boxes[edges[index].0], line),
            None => loop_above(boxes[edges[index].0], line),
        }
    };
    let routes: Vec<(Vec<PixelPoint>, PixelPoint)> = (0..edges.len()).map(route).collect();

    let corners = boxes.iter().map(|(corner, size)| (corner.0 + size.0, corner.1 + size.1));
    let labels = edges.iter().zip(&routes);
    let labels = labels.map(|(edge, &(_, (x, y)))| (x + edge.2 / 2.0, y));
    let bends = routes.iter().flat_map(|route| route.0.iter().copied());
    let size = corners.chain(labels).chain(bends).fold((0.0, 0.0), |size: PixelPoint, point| {
        (size.0.max(point.0), size.1.max(point.1 + line / 2.0))
    });
    GraphLayout { boxes, routes, size }
}

fn loop_above(
    ((left, top), (width, _)): (PixelPoint, PixelPoint),
    line: f64,
) -> (Vec<PixelPoint>, PixelPoint) {
    let (middle, high) = (left + width / 2.0, top - 1.2 * line);
    let (start, end) = (middle - 1.3 * line, middle + 1.3 * line);
    (vec![(start, top), (start, high), (end, high), (end, top)], (middle, high))
}

fn loop_beside(
    ((left, top), (width, height)): (PixelPoint, PixelPoint),
    line: f64,
) -> (Vec<PixelPoint>, PixelPoint) {
    let (side, far) = (left + width, left + width + 1.8 * line);
    let (start, end) = (top + height - line / 3.0, top + line / 3.0);
    (vec![(side, start), (far, start), (far, end), (side, end)], (far, top + height / 2.0))
}
