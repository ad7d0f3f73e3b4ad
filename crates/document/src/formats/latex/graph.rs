//! Draws a graph. If it is too large, an automaton first loses all arrows but one into each state, as
//! in the dragon book's figures. After that, a graph is split into runs of consecutive nodes. An edge
//! that is not drawn is listed in the node that it leaves.

use std::ops::Range;

use super::line::{Line, tightened, widest, wrap};
use super::picture::{LINE, Picture, Step, at, is_within};
use super::slides::Room;
use super::words::Typesetter;
use crate::formats::layout::{GraphShape, PixelPoint, arrange_forest, arrange_graph};
use crate::{Graph, Style};

const PADDING: f64 = 3.0;
/// Longer lines are broken. A graph that runs down has no other layer beside a node.
const WIDEST_LINE: f64 = 200.0;
const WIDEST_CODE: f64 = 380.0;
/// The gap between the nodes of a layer, and between layers, where labels come in addition.
const GAPS: (f64, f64) = (7.0, 14.0);
/// A node lists this many of its edges on a line, however narrow it is.
const LISTED_ON_A_LINE: usize = 2;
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

/// Returns a point on the side of a box that faces the next layer. An edge that aimed at the middle of
/// the box could cross its neighbours.
fn facing(
    (corner, size): (PixelPoint, PixelPoint),
    towards: PixelPoint,
    runs_down: bool,
) -> PixelPoint {
    let side = |start: f64, length: f64, aim: f64| if aim < start { start } else { start + length };
    // The offset is halved, so that edges from one direction end at different points.
    let along = |start: f64, length: f64, aim: f64| {
        f64::midpoint(aim, start + length / 2.0).max(start + PADDING).min(start + length - PADDING)
    };
    match runs_down {
        true => (along(corner.0, size.0, towards.0), side(corner.1, size.1, towards.1)),
        false => (side(corner.0, size.0, towards.0), along(corner.1, size.1, towards.1)),
    }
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

    fn leaving(&self, nodes: &Range<usize>) -> &[Edge] {
        let [start, end] =
            [nodes.start, nodes.end].map(|it| self.edges.partition_point(|edge| edge.from < it));
        &self.edges[start..end]
    }

    /// Returns each text of a node with its place in the node, and the size of the node.
    fn contents(
        &self,
        index: usize,
        choice: &Choice,
    ) -> (Vec<(Step, PixelPoint, &Line)>, PixelPoint) {
        let node = &self.nodes[index];
        let listed = self.leaving(&(index..index + 1)).iter().filter(|edge| !choice.draws(edge));
        let listed: Vec<(Step, &Line)> =
            listed.filter_map(|edge| Some((edge.step, edge.reference.as_ref()?))).collect();
        let lines = node.title.iter().chain(&node.lines);
        let mut texts: Vec<(Step, PixelPoint, &Line)> = (lines.enumerate())
            .map(|(row, line)| (node.step, (PADDING, PADDING + row as f64 * LINE), line))
            .collect();

        let slot = widest(listed.iter().map(|it| it.1)) + 2.0 * PADDING;
        let own = widest(texts.iter().map(|it| it.2));
        let wanted = LISTED_ON_A_LINE.max(listed.len().div_ceil(SPARE_LINES - 1)) as f64;
        let on_a_line = ((own.max(slot * wanted).min(WIDEST_CODE) / slot + 0.01) as usize).max(1);
        let top = 2.0 * PADDING + texts.len() as f64 * LINE;
        for (index, (step, line)) in listed.into_iter().enumerate() {
            let (column, row) = ((index % on_a_line) as f64, (index / on_a_line) as f64);
            texts.push((step, (PADDING + column * slot, top + row * LINE), line));
        }
        let size = texts.iter().fold((0.0, 0.0), |size: PixelPoint, &(_, (x, y), line)| {
            (size.0.max(x + line.width + PADDING), size.1.max(y + LINE + PADDING))
        });
        (texts, size)
    }

    fn draw(&self, choice: &Choice) -> Picture {
        let first = choice.nodes.start;
        let (texts, sizes): (Vec<_>, Vec<_>) =
            choice.nodes.clone().map(|it| self.contents(it, choice)).unzip();
        let edges: Vec<&Edge> =
            self.leaving(&choice.nodes).iter().filter(|it| choice.draws(it)).collect();
        // A loop stands in the gap above or beside its node.
        let loops = edges.iter().filter(|edge| edge.from == edge.to);
        let loops =
            loops.map(|it| 2.0 * LINE + if choice.runs_down { it.label.width / 2.0 } else { 0.0 });
        let arrange =
            if choice.has_all_edges || choice.runs_down { arrange_graph } else { arrange_forest };
        let layout = arrange(&GraphShape {
            sizes,
            edges: edges
                .iter()
                .map(|it| (it.from - first, it.to - first, it.label.width))
                .collect(),
            runs_down: choice.runs_down,
            line: LINE,
            gaps: (loops.fold(GAPS.0, f64::max), GAPS.1),
        });

        let mut picture = Picture::default();
        for ((node, texts), &((x, y), size)) in
            self.nodes[first..].iter().zip(texts).zip(&layout.boxes)
        {
            let corners = [(x, y), (x + size.0, y + size.1)];
            corners.into_iter().for_each(|corner| picture.cover(corner));
            let ([start, end], style) =
                (corners.map(at), if node.is_marked { ", very thick, red" } else { "" });
            let rule = y + PADDING / 2.0 + node.title.len() as f64 * LINE;
            picture.draw(
                node.step,
                format!("\\fill[black!8] {start} rectangle {};", at((x + size.0, rule + 1.0))),
            );
            picture.draw(
                node.step,
                format!("\\draw[line join=round{style}] {start} rectangle {end};"),
            );
            for (step, (right, down), line) in texts {
                picture.write(step, (x + right, y + down), line);
            }
        }
        for (edge, (bends, _)) in edges.iter().zip(&layout.routes) {
            let mut bends = bends.clone();
            if edge.from != edge.to && choice.has_all_edges {
                let last = bends.len() - 1;
                for (end, next, node) in [(0, 1, edge.from), (last, last - 1, edge.to)] {
                    bends[end] = facing(layout.boxes[node - first], bends[next], choice.runs_down);
                }
            }
            bends.iter().for_each(|&bend| picture.cover(bend));
            let bends: Vec<String> = bends.iter().copied().map(at).collect();
            picture.draw(
                edge.step,
                format!("\\draw[-stealth, rounded corners=2pt] {};", bends.join(" -- ")),
            );
        }
        let labelled = edges.iter().zip(&layout.routes).filter(|it| !it.0.label.latex.is_empty());
        for (Edge { label, step, .. }, &(_, (x, y))) in labelled {
            picture.cover((x - label.width / 2.0, y - LINE / 2.0));
            picture.cover((x + label.width / 2.0, y + LINE / 2.0));
            let place = at((x, y));
            picture.draw(
                *step,
                format!("\\node[fill=white, inner sep=1pt] at {place} {{{}}};", label.latex),
            );
        }
        picture
    }
}

impl Choice {
    fn draws(&self, edge: &Edge) -> bool {
        self.nodes.contains(&edge.to)
            && (self.has_all_edges || edge.is_first && edge.from < edge.to)
    }
}
