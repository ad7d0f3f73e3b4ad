//! Draws a tree, which may have a graph of attributes over it. A large tree is drawn in numbered
//! parts. The root of a part is also a leaf of the part above it, so each part shows whole rules.

mod draw;
mod subtrees;

use super::line::{Line, widest, wrap};
use super::picture::{LINE, Picture, Step, is_within};
use super::slides::{Room, balanced};
use super::words::Typesetter;
use crate::formats::layout::SIBLING_GAP;
use crate::{Style, Tree, TreeNode, TreeOverlay, Vertex};
use subtrees::{Outline, cuts};

/// The width of one column of the layout, in points.
const COLUMN: f64 = 4.0;
/// Longer labels and captions are broken into lines.
const WIDEST_LABEL: f64 = 180.0;
const WIDEST_CAPTION: f64 = 80.0;
/// The gap between levels, without arrows and with them.
const LEVEL_GAP: f64 = 11.0;
const ARROW_GAP: f64 = 26.0;
/// The width of a reference such as `[part 12]`.
const REFERENCE: f64 = 40.0;

#[derive(Clone, Default)]
struct Node {
    label: Vec<Line>,
    notes: Vec<(Step, Line)>,
    children: Vec<usize>,
    /// The vertices on its left and on its right.
    sides: [Vec<usize>; 2],
    step: Step,
}

#[derive(Clone, Default)]
pub struct TreeFigure<'a> {
    title: Vec<Line>,
    nodes: Vec<Node>,
    vertices: &'a [Vertex],
    captions: Vec<Vec<Line>>,
}

/// The nodes of one part in postorder, each with the number of the part that goes on from it, if any.
type TreePart = Vec<(usize, Option<usize>)>;

fn columns(width: f64) -> usize {
    (width / COLUMN).ceil() as usize
}

fn part_name(number: usize) -> Line {
    Line { latex: format!("{{\\fontsize{{9}}{{9}}\\selectfont[part {number}]}}"), width: REFERENCE }
}

impl<'a> TreeFigure<'a> {
    pub fn new(typesetter: Typesetter, tree: &Tree) -> TreeFigure<'a> {
        let node = |node: &TreeNode| {
            let notes = node.notes.iter().map(|note| typesetter.words(note, Style::Plain));
            let notes = notes.flat_map(|words| wrap(&words, WIDEST_LABEL));
            Node {
                label: wrap(&typesetter.label(&node.label, node.is_token), WIDEST_LABEL),
                notes: notes.map(|line| (None, line)).collect(),
                children: node.children.clone(),
                ..Node::default()
            }
        };
        let mut title = wrap(&typesetter.words(&tree.title, Style::Prose), WIDEST_LABEL);
        title.retain(|line| !line.latex.is_empty());
        TreeFigure { title, nodes: tree.nodes.iter().map(node).collect(), ..TreeFigure::default() }
    }

    /// Gives the step at which each node appears.
    pub fn growing(mut self, steps: &[usize]) -> TreeFigure<'a> {
        self.nodes.iter_mut().zip(steps).for_each(|(node, &step)| node.step = Some(step));
        self
    }

    pub fn with_arrows(typesetter: Typesetter, overlay: &'a TreeOverlay) -> TreeFigure<'a> {
        let mut figure = TreeFigure::new(typesetter, &overlay.tree);
        figure.nodes.iter_mut().zip(overlay.sides()).for_each(|(node, sides)| node.sides = sides);
        let caption = |vertex| {
            let text = overlay.caption(vertex);
            let set = |text: &str, width| wrap(&typesetter.words(text, Style::Plain), width);
            match (set(&text, WIDEST_CAPTION), text.find(" = ")) {
                (lines, Some(end)) if lines.len() > 1 => {
                    [set(&text[..end], WIDEST_LABEL), set(&text[end + 1..], WIDEST_CAPTION)]
                        .concat()
                }
                (lines, _) => lines,
            }
        };
        let captions = (0..overlay.vertices.len()).map(caption).collect();
        TreeFigure { vertices: &overlay.vertices, captions, ..figure }
    }

    /// Lists each vertex under its node, which takes much less width than arrows do.
    pub fn with_notes(typesetter: Typesetter, overlay: &TreeOverlay) -> TreeFigure<'a> {
        let mut figure = TreeFigure::new(typesetter, &overlay.tree);
        for (index, vertex) in overlay.vertices.iter().enumerate() {
            let lines = wrap(&typesetter.words(&overlay.note(index), Style::Plain), WIDEST_LABEL);
            figure.nodes[vertex.node].notes.extend(lines.into_iter().map(|it| (Some(index), it)));
        }
        figure
    }

    /// Returns `None` if even the children of one node do not fit side by side.
    pub fn uncrowded(&self, room: Room) -> Option<Vec<Picture>> {
        let pictures = self.whole(room).map_or_else(|| self.in_parts(room), |it| vec![it]);
        pictures.iter().all(|it| is_within(it.size(), room.for_whole())).then_some(pictures)
    }

    pub fn pictures(&self, room: Room) -> Vec<Picture> {
        self.whole(room).map_or_else(|| self.grouped(room).in_parts(room), |it| vec![it])
    }

    pub fn whole(&self, room: Room) -> Option<Picture> {
        let part: TreePart = (0..self.nodes.len()).map(|node| (node, None)).collect();
        Some(self.draw(&part, None, &[])).filter(|it| is_within(it.size(), room.for_whole()))
    }

    /// Puts the children of a node that has too many under new nodes, so that they can be cut off.
    fn grouped(&self, room: Room) -> TreeFigure<'a> {
        let mut figure = TreeFigure { nodes: Vec::new(), ..self.clone() };
        let (mut places, most) = (Vec::new(), room.for_piece().0 / COLUMN);
        for node in &self.nodes {
            let mut children: Vec<usize> = node.children.iter().map(|&it| places[it]).collect();
            loop {
                let width = |&child: &usize| {
                    let is_branch = !figure.nodes[child].children.is_empty();
                    let width = figure.outline(child, is_branch).width() + SIBLING_GAP;
                    (width as f64).min(most / 2.0)
                };
                let runs = balanced(&children, width, most);
                if runs.len() == 1 {
                    break;
                }
                let first = figure.nodes.len();
                figure.nodes.extend(runs.iter().map(|run| Node {
                    label: vec![Line { latex: "$\\cdots$".into(), width: 12.0 }],
                    children: run.to_vec(),
                    step: node.step,
                    ..Node::default()
                }));
                children = (first..figure.nodes.len()).collect();
            }
            places.push(figure.nodes.len());
            figure.nodes.push(Node { children, ..node.clone() });
        }
        figure
    }

    fn in_parts(&self, room: Room) -> Vec<Picture> {
        let children: Vec<&[usize]> = self.nodes.iter().map(|it| &it.children[..]).collect();
        let (width, height) = room.for_piece();
        let most = (columns(width), height - self.title.len() as f64 * LINE);
        let is_cut = cuts(&children, |node, is_reference| self.outline(node, is_reference), most);

        let (mut roots, mut parts) = (vec![self.nodes.len() - 1], Vec::<TreePart>::new());
        while let Some(&root) = roots.get(parts.len()) {
            let (mut part, mut waiting) = (Vec::new(), vec![root]);
            while let Some(node) = waiting.pop() {
                let is_reference = is_cut[node] && node != root;
                roots.extend(is_reference.then_some(node));
                part.push((node, is_reference.then_some(roots.len())));
                waiting.extend(children[node].iter().rev().filter(|_| !is_reference));
            }
            part.sort_unstable();
            parts.push(part);
        }

        let mut homes = vec![Vec::new(); self.nodes.len()];
        for (index, part) in parts.iter().enumerate() {
            part.iter().for_each(|&(node, _)| homes[node].push(index));
        }
        // An arrow whose ends share no part is listed under the part of its head.
        let mut listed = vec![Vec::new(); parts.len()];
        for (to, vertex) in self.vertices.iter().enumerate() {
            let own = &homes[vertex.node];
            let is_far = |&&from: &&usize| {
                homes[self.vertices[from].node].iter().all(|it| !own.contains(it))
            };
            listed[own[0]].extend(vertex.sources.iter().filter(is_far).map(|&from| (from, to)));
        }
        let numbered = parts.iter().zip(&listed).zip(1..);
        numbered.map(|((part, far), number)| self.draw(part, Some(number), far)).collect()
    }

    fn caption_columns(&self, vertex: usize) -> usize {
        columns(widest(&self.captions[vertex])) + 2
    }

    /// Returns the columns of half a node's own text.
    fn half(&self, node: usize, is_reference: bool) -> usize {
        let Node { label, notes, .. } = &self.nodes[node];
        let under = if is_reference { REFERENCE } else { widest(notes.iter().map(|it| &it.1)) };
        columns(widest(label).max(under) / 2.0)
    }

    fn vertex_height(&self, node: usize) -> f64 {
        let own = self.nodes[node].sides.iter().flatten();
        own.map(|&vertex| self.captions[vertex].len()).max().unwrap_or_default() as f64 * LINE
    }

    fn level_gap(&self) -> f64 {
        if self.vertices.is_empty() { LEVEL_GAP } else { ARROW_GAP }
    }

    fn outline(&self, node: usize, is_reference: bool) -> Outline {
        let Node { label, notes, sides, .. } = &self.nodes[node];
        let [left, right] = sides.each_ref().map(|side| {
            self.half(node, is_reference)
                + side.iter().map(|&it| self.caption_columns(it)).sum::<usize>()
        });
        let lines = label.len() + if is_reference { 1 } else { notes.len() };
        let height = (lines as f64 * LINE).max(self.vertex_height(node));
        Outline { reach: (left, right), levels: vec![height + self.level_gap()] }
    }
}
