//! Draws some nodes of a graph, and the edges among them.

use std::ops::Range;

use super::{Choice, Edge, GraphFigure, SPARE_LINES, WIDEST_CODE};
use crate::formats::latex::line::{Line, widest};
use crate::formats::latex::picture::{LINE, Picture, Step, at};
use crate::formats::layout::{GraphShape, PixelPoint, arrange_forest, arrange_graph};

const PADDING: f64 = 3.0;
/// The gap between the nodes of a layer, and between layers, where labels come in addition.
const GAPS: (f64, f64) = (7.0, 14.0);
/// A node lists this many of its edges on a line, however narrow it is.
const LISTED_ON_A_LINE: usize = 2;

impl GraphFigure {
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

    pub(super) fn draw(&self, choice: &Choice) -> Picture {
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
