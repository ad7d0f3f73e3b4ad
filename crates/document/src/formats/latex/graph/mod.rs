//! Draws a graph. If it is too large, an automaton first loses all arrows but one into each state, as
//! in the dragon book's figures. After that, a graph is split into runs of consecutive nodes. An edge
//! that is not drawn is listed in the node that it leaves.

mod draw;

use std::ops::Range;

use super::line::{Line, tightened, widest, wrap};
use super::picture::{LINE, Picture, Step, is_within};
use super::slides::Room;
use super::words::Typesetter;
use crate::formats::layout::PixelPoint;
use crate::{Graph, Style};

/// Longer lines are broken. A graph that runs down has no other layer beside a node.
const WIDEST_LINE: f64 = 200.0;
const WIDEST_CODE: f64 = 380.0;
/// The lines that a tall node leaves free for its title and for listed edges.
const SPARE_LINES: usize = 5;

struct Node {
    title: Vec<Line>,
    lines: Vec<Line>,
    is_marked: bool,
    step: Step,
}

struct Edge {
    from: usize,
    to: usize,
    label: Line,
    /// What its source says if it is not drawn.
    reference: Option<Line>,
    /// Whether it is the first edge into its target.
    is_first: bool,
    step: Step,
}

pub struct GraphFigure {
    nodes: Vec<Node>,
    /// They are sorted by their source.
    edges: Vec<Edge>,
    runs_down: bool,
}

/// What one picture shows.
#[derive(Clone)]
struct Choice {
    nodes: Range<usize>,
    has_all_edges: bool,
    runs_down: bool,
}

pub fn pictures(typesetter: Typesetter, graph: &Graph, room: Room) -> Vec<Picture> {
    let figure = GraphFigure::new(typesetter, graph, None, room);
    figure.whole(room).map_or_else(|| figure.in_runs(room), |it| vec![it])
}

/// Returns the `5` of `state 5`, or the `B2` of `B2(x):  loop`.
fn short_name(title: &str) -> &str {
    let name = title.split([',', ':', '(']).next().unwrap_or(title);
    name.rsplit(' ').next().unwrap_or(name)
}

impl GraphFigure {
    /// `steps` has the step of each edge, if the graph grows.
    pub fn new(
        typesetter: Typesetter,
        graph: &Graph,
        steps: Option<&[usize]>,
        room: Room,
    ) -> GraphFigure {
        let (style, title_style, width) = match graph.runs_down {
            true => (Style::Code, Style::Code, WIDEST_CODE),
            false => (Style::Symbols, Style::Plain, WIDEST_LINE),
        };
        let set = |text: &str, style| {
            let words = typesetter.words(text, style);
            wrap(&if style == Style::Symbols { tightened(words) } else { words }, width)
        };
        let step = |edge: usize| steps.map(|steps| steps[edge]);
        let mut first_edges: Vec<Option<usize>> = vec![None; graph.nodes.len()];
        for (index, edge) in graph.edges.iter().enumerate().filter(|(_, edge)| edge.to > 0) {
            let first = first_edges[edge.to].get_or_insert(index);
            *first = if step(index) < step(*first) { index } else { *first };
        }

        // A node that is taller than the room goes on in further boxes. Edges lead to its first box
        // and from its last.
        let most = ((room.for_piece().1 / LINE) as usize).saturating_sub(SPARE_LINES).max(1);
        let (mut nodes, mut boxes) = (Vec::new(), Vec::new());
        for (node, first_edge) in graph.nodes.iter().zip(&first_edges) {
            let lines: Vec<Line> = node.lines.iter().flat_map(|line| set(line, style)).collect();
            let first = nodes.len();
            for start in (0..lines.len().max(1)).step_by(most) {
                let sequel = if start == 0 { "" } else { " (continued)" };
                nodes.push(Node {
                    title: set(&format!("{}{sequel}", node.title), title_style),
                    lines: lines[start..lines.len().min(start + most)].to_vec(),
                    is_marked: node.is_marked,
                    step: steps.map(|_| first_edge.and_then(step).unwrap_or(0)),
                });
            }
            boxes.push((first, nodes.len() - 1));
        }
        let edges = graph.edges.iter().enumerate().map(|(index, edge)| {
            let label = set(&edge.label, style).swap_remove(0);
            let name = short_name(&graph.nodes[edge.to].title);
            let target = set(&format!("↦{name}"), Style::Plain).swap_remove(0);
            let reference = Line {
                latex: format!("{}\\,{}", label.latex, target.latex),
                width: label.width + 2.0 + target.width,
            };
            Edge {
                from: boxes[edge.from].1,
                to: boxes[edge.to].0,
                label,
                reference: (!graph.has_jumps(edge.from)).then_some(reference),
                is_first: first_edges[edge.to] == Some(index),
                step: step(index),
            }
        });
        GraphFigure { edges: edges.collect(), nodes, runs_down: graph.runs_down }
    }

    pub fn whole(&self, room: Room) -> Option<Picture> {
        let best = |has_all_edges| self.best(0..self.nodes.len(), has_all_edges, room.for_whole());
        best(true).or_else(|| if self.runs_down { None } else { best(false) })
    }

    fn in_runs(&self, room: Room) -> Vec<Picture> {
        let (mut pictures, mut start) = (Vec::new(), 0);
        while start < self.nodes.len() {
            let alone =
                Choice { nodes: start..start + 1, has_all_edges: true, runs_down: self.runs_down };
            let ends = start + 2..=self.nodes.len();
            let longer =
                ends.map_while(|end| Some((end, self.best(start..end, true, room.for_piece())?)));
            let picture;
            (start, picture) = longer.last().unwrap_or_else(|| (start + 1, self.draw(&alone)));
            pictures.push(picture);
        }
        pictures
    }

    /// Draws some nodes in the direction that needs less shrinking, if they fit.
    fn best(&self, nodes: Range<usize>, has_all_edges: bool, most: PixelPoint) -> Option<Picture> {
        // This test saves the slow layout of a graph that cannot fit.
        let area = |node: &Node| {
            widest(node.title.iter().chain(&node.lines)) * (node.lines.len() + 2) as f64 * LINE
        };
        if self.nodes[nodes.clone()].iter().map(area).sum::<f64>() > most.0 * most.1 {
            return None;
        }
        let directions = [self.runs_down].into_iter().chain((!self.runs_down).then_some(true));
        let pictures = directions
            .map(|runs_down| self.draw(&Choice { nodes: nodes.clone(), has_all_edges, runs_down }));
        let fullness = |it: &Picture| (it.size().0 / most.0).max(it.size().1 / most.1);
        let best = pictures.min_by(|left, right| fullness(left).total_cmp(&fullness(right)));
        best.filter(|it| is_within(it.size(), most))
    }
}
