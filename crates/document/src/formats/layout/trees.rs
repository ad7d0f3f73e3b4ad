//! Lays out a tree in columns and lines of characters. A graph that is drawn over a tree is laid
//! out in pixels.

use unicode_width::UnicodeWidthStr;

use super::{COLUMN, LINE, PixelPoint};
use crate::{Tree, TreeOverlay};

pub const SIBLING_GAP: usize = 2;

pub struct TreeLayout {
    /// For each node, the column of its middle, and its depth.
    pub places: Vec<(usize, usize)>,
    pub width: usize,
    /// The first line of each level, without the gaps between levels. The last element is the total
    /// number of lines.
    pub tops: Vec<usize>,
}

impl TreeLayout {
    pub fn levels(&self) -> usize {
        self.tops.len() - 1
    }
}

pub fn tree(tree: &Tree) -> TreeLayout {
    arrange_tree(tree, |node| {
        let width = tree.nodes[node].width().max(1);
        (width / 2, width - width / 2)
    })
}

/// The number of columns to the left and to the right of a node's middle.
pub type Reach = (usize, usize);

/// Centres a node above its subtrees. Returns the reach of the whole, and the offset of each child.
pub fn join(own: Reach, subtrees: &[Reach]) -> (Reach, Vec<isize>) {
    let (mut edge, mut middles) = (0, Vec::new());
    for (left, right) in subtrees {
        middles.push(edge + left);
        edge += left + right + SIBLING_GAP;
    }
    let middle = match middles.len() {
        0 => 0,
        count if count % 2 == 1 => middles[count / 2],
        count => (middles[0] + middles[count - 1]) / 2,
    };
    let right = edge.saturating_sub(SIBLING_GAP + middle);
    let offsets = middles.into_iter().map(|it| it as isize - middle as isize);
    ((middle.max(own.0), right.max(own.1)), offsets.collect())
}

/// Gives each subtree its own columns. `own` returns the reach of a node by itself.
pub fn arrange_tree(tree: &Tree, own: impl Fn(usize) -> Reach) -> TreeLayout {
    let mut reaches: Vec<Reach> = Vec::new();
    let mut offsets = vec![0; tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate() {
        let subtrees: Vec<Reach> = node.children.iter().map(|&child| reaches[child]).collect();
        let (reach, own_offsets) = join(own(index), &subtrees);
        node.children.iter().zip(own_offsets).for_each(|(&child, it)| offsets[child] = it);
        reaches.push(reach);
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
    let mut tops = vec![0; levels + 1];
    for (node, &(_, depth)) in tree.nodes.iter().zip(&places) {
        tops[depth + 1] = tops[depth + 1].max(node.lines().count());
    }
    (0..levels).for_each(|depth| tops[depth + 1] += tops[depth]);
    TreeLayout { places, width: left + right, tops }
}

/// The positions of an overlay's parts, in pixels.
pub struct OverlayLayout {
    /// The middle of each node and of each vertex.
    pub nodes: Vec<PixelPoint>,
    pub vertices: Vec<PixelPoint>,
    /// Each arrow as a Bézier curve, and whether it is highlighted.
    pub arrows: Vec<([PixelPoint; 4], bool)>,
    pub size: PixelPoint,
}

/// Lays out an overlay in the style of the dragon book: each node is in one row with its vertices.
pub fn overlay(overlay: &TreeOverlay) -> OverlayLayout {
    const BEND: f64 = 1.4 * LINE;
    let (tree, sides) = (&overlay.tree, overlay.sides());
    let columns = |&vertex: &usize| overlay.caption(vertex).width() + 2;
    // Long captions put the nodes far apart. The levels then need more space too, or the arrows
    // between them would be almost horizontal.
    let is_wide = (0..overlay.vertices.len()).any(|vertex| columns(&vertex) > 16);
    let level = if is_wide { 6.0 } else { 4.0 } * LINE;
    let half = |node: usize| tree.nodes[node].width().div_ceil(2) + 1;
    let layout = arrange_tree(tree, |node| {
        let [left, right] = sides[node].each_ref().map(|it| it.iter().map(columns).sum::<usize>());
        (half(node) + left, half(node) + right + 1)
    });
    let point =
        |column: f64, depth: usize| (column * COLUMN, depth as f64 * level + LINE / 2.0 + BEND);
    let mut vertices = vec![(0.0, 0.0); overlay.vertices.len()];
    for (node, (&(middle, depth), [left, right])) in layout.places.iter().zip(&sides).enumerate() {
        let start = middle - half(node) - left.iter().map(columns).sum::<usize>();
        for (side, mut edge) in [(left, start), (right, middle + half(node))] {
            for vertex in side {
                vertices[*vertex] = point(edge as f64 + columns(vertex) as f64 / 2.0, depth);
                edge += columns(vertex);
            }
        }
    }
    let arrows = overlay.arrows().map(|(from, to, is_marked)| {
        let is_inner = overlay.vertices[from].node == overlay.vertices[to].node;
        let shape = ArrowShape { column: COLUMN, line: LINE, bend: BEND };
        (shape.between(vertices[from], vertices[to], is_inner), is_marked)
    });
    let nodes = layout.places.iter().map(|&(middle, depth)| point(middle as f64, depth)).collect();
    let (width, bottom) = point(layout.width as f64, layout.levels() - 1);
    OverlayLayout {
        nodes,
        arrows: arrows.collect(),
        vertices,
        size: (width, bottom + LINE / 2.0 + BEND),
    }
}

/// The lengths that shape the arrows of an overlay.
pub struct ArrowShape {
    pub column: f64,
    /// The height of a vertex.
    pub line: f64,
    /// The furthest that an arrow within one level curves away from that level.
    pub bend: f64,
}

impl ArrowShape {
    /// Returns the Bézier curve between the middles of two vertices. `is_inner` says whether they
    /// belong to one node.
    pub fn between(&self, start: PixelPoint, end: PixelPoint, is_inner: bool) -> [PixelPoint; 4] {
        let &ArrowShape { column, line, bend } = self;
        if start.1 == end.1 {
            // An arrow between two nodes curves upwards. An arrow within one node curves downwards.
            let way = if is_inner { 1.0 } else { -1.0 };
            let shift = if end.0 < start.0 { -column } else { column };
            let (left, right) = (start.0 + shift, end.0 - shift);
            let y = start.1 + way * line / 2.0;
            [(left, y), (left + shift, y + way * bend), (right - shift, y + way * bend), (right, y)]
        } else {
            // Arrows from different sides end at different points, so that each arrowhead is
            // visible.
            let way = (end.1 - start.1).signum() * line / 2.0;
            let lean = ((start.0 - end.0) / 8.0).clamp(-1.5 * column, 1.5 * column);
            let (start, end) = ((start.0, start.1 + way), (end.0 + lean, end.1 - way));
            let third = ((end.0 - start.0) / 3.0, (end.1 - start.1) / 3.0);
            [start, (start.0 + third.0, start.1 + third.1), (end.0 - third.0, end.1 - third.1), end]
        }
    }
}
