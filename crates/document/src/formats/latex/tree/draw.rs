//! Draws one part of a tree.

use rustc_hash::FxHashMap;

use super::subtrees::Outline;
use super::{COLUMN, TreeFigure, TreePart, WIDEST_LABEL, part_name};
use crate::formats::latex::line::wrap;
use crate::formats::latex::picture::{LINE, Picture, at};
use crate::formats::latex::words::Typesetter;
use crate::formats::layout::{ArrowShape, PixelPoint, Reach, arrange_tree};
use crate::{Style, Tree, TreeNode};

/// How far an arrow within one level curves away from it.
const BEND: f64 = 12.0;

impl TreeFigure<'_> {
    /// `far` has the arrows that come from other parts.
    pub(super) fn draw(
        &self,
        part: &TreePart,
        number: Option<usize>,
        far: &[(usize, usize)],
    ) -> Picture {
        let place = |&node: &usize| part.partition_point(|it| it.0 < node);
        let skeleton = |&(node, reference): &(usize, Option<usize>)| {
            let children = self.nodes[node].children.iter().filter(|_| reference.is_none());
            TreeNode { children: children.map(place).collect(), ..TreeNode::default() }
        };
        let skeleton = Tree { title: String::new(), nodes: part.iter().map(skeleton).collect() };
        let outlines: Vec<Outline> =
            part.iter().map(|it| self.outline(it.0, it.1.is_some())).collect();
        let layout = arrange_tree(&skeleton, |index| outlines[index].reach);
        let mut tops = vec![0.0; layout.levels() + 1];
        for (outline, &(_, depth)) in outlines.iter().zip(&layout.places) {
            tops[depth + 1] = outline.levels[0].max(tops[depth + 1]);
        }
        (0..layout.levels()).for_each(|depth| tops[depth + 1] += tops[depth]);
        let top =
            |index: usize| (layout.places[index].0 as f64 * COLUMN, tops[layout.places[index].1]);

        let (mut picture, mut vertices) = (Picture::default(), FxHashMap::default());
        let name = number.map(part_name);
        for (index, line) in name.iter().chain(self.title.iter().rev()).enumerate() {
            let above = (top(part.len() - 1).0, -(index as f64 + 1.3) * LINE);
            picture.write_centred(None, above, line);
        }
        let style = if self.vertices.is_empty() { "" } else { "[densely dotted]" };
        for (index, &(id, reference)) in part.iter().enumerate() {
            let (node, (x, y), name) = (&self.nodes[id], top(index), reference.map(part_name));
            let notes = node.notes.iter().filter(|_| name.is_none()).map(|it| (it.0, &it.1));
            let lines = node.label.iter().chain(&name).map(|line| (node.step, line)).chain(notes);
            let mut bottom = y;
            for (step, line) in lines {
                picture.write_centred(step, (x, bottom), line);
                bottom += LINE;
            }
            for &child in &skeleton.nodes[index].children {
                let step = node.step.max(self.nodes[part[child].0].step);
                let (end_x, end_y) = top(child);
                let (start, end) = (at((x, bottom + 1.0)), at((end_x, end_y - 1.0)));
                picture.draw(step, format!("\\draw{style} {start} -- {end};"));
            }
            let half = self.half(id, reference.is_some());
            self.draw_vertices(
                &mut picture,
                id,
                (x, y),
                (outlines[index].reach.0, half),
                &mut vertices,
            );
        }
        self.draw_arrows(&mut picture, &vertices);
        list_arrows(&mut picture, far, tops[layout.levels()]);
        picture
    }

    /// `starts` has the columns from the node's middle to the start of each side. `boxes` gets the
    /// middle and the height of each vertex.
    fn draw_vertices(
        &self,
        picture: &mut Picture,
        node: usize,
        (x, y): PixelPoint,
        starts: Reach,
        boxes: &mut FxHashMap<usize, (PixelPoint, f64)>,
    ) {
        let edges = [x - starts.0 as f64 * COLUMN, x + starts.1 as f64 * COLUMN];
        for (side, mut edge) in self.nodes[node].sides.iter().zip(edges) {
            for &vertex in side {
                let (lines, step) = (&self.captions[vertex], Some(vertex));
                let (width, height) =
                    (self.caption_columns(vertex) as f64 * COLUMN, lines.len() as f64 * LINE);
                let corners = [(edge + 2.0, y), (edge + width - 2.0, y + height)];
                let [first, last] = corners.map(at);
                picture.draw(step, format!("\\fill[black!8] {first} rectangle {last};"));
                corners.into_iter().for_each(|corner| picture.cover(corner));
                for (index, line) in lines.iter().enumerate() {
                    picture.write(step, (edge + COLUMN, y + index as f64 * LINE), line);
                }
                boxes.insert(vertex, ((edge + width / 2.0, y + LINE / 2.0), height));
                edge += width;
            }
        }
    }

    fn draw_arrows(&self, picture: &mut Picture, boxes: &FxHashMap<usize, (PixelPoint, f64)>) {
        let mut heads: Vec<usize> = boxes.keys().copied().collect();
        heads.sort_unstable();
        for to in heads {
            let vertex = &self.vertices[to];
            for &from in vertex.sources.iter().filter(|from| boxes.contains_key(from)) {
                let [(mut start, start_height), (mut end, end_height)] =
                    [from, to].map(|it| boxes[&it]);
                let is_inner = self.vertices[from].node == vertex.node;
                // An arrow that touches the bottom of a box touches its last line.
                if is_inner {
                    start.1 += start_height.max(end_height) - LINE;
                    end.1 = start.1;
                } else if start.1 < end.1 {
                    start.1 += start_height - LINE;
                } else if end.1 < start.1 {
                    end.1 += end_height - LINE;
                }
                let shape = ArrowShape { column: COLUMN, line: LINE, bend: BEND };
                let curve = shape.between(start, end, is_inner);
                curve.into_iter().for_each(|point| picture.cover(point));
                let [start, first, second, end] = curve.map(at);
                let style = if vertex.marked_source == Some(from) { ", thick, red" } else { "" };
                picture.draw(
                    Some(to.max(from)),
                    format!(
                        "\\draw[-stealth{style}] {start} .. controls {first} and {second} .. {end};"
                    ),
                );
            }
        }
    }
}

fn list_arrows(picture: &mut Picture, arrows: &[(usize, usize)], top: f64) {
    if arrows.is_empty() {
        return;
    }
    let arrows: Vec<String> =
        arrows.iter().map(|it| format!("{}→{}", it.0 + 1, it.1 + 1)).collect();
    let text = format!("Arrows from other parts: {}", arrows.join(", "));
    let words = Typesetter { vocabulary: None }.words(&text, Style::Plain);
    for (index, line) in wrap(&words, picture.size().0.max(WIDEST_LABEL)).iter().enumerate() {
        picture.write(None, (0.0, top + (index as f64 - 1.0) * LINE), line);
    }
}
