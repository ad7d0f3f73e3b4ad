//! Sets each step of a process as a slide: the picture as far as it has grown, and under it the
//! latest rows of the table. Both keep their place from one step to the next.

use super::graph::{self, GraphFigure};
use super::picture::{Picture, Step, scaled};
use super::slides::{GAP, Piece, Placement, Room, SLIDE, SLIDE_HEIGHT};
use super::table::{Strip, TableFigure};
use super::tree::TreeFigure;
use super::words::Typesetter;
use crate::{Graph, GraphEdge, StepPicture, Steps};

/// Under a tree, the table has room for at least this many rows. An automaton needs nearly the whole
/// slide, so it gets one row.
const ROWS_UNDER_TREE: usize = 2;

pub fn pieces(typesetter: Typesetter, steps: &Steps) -> Vec<Piece> {
    let strip = TableFigure::new(typesetter, &steps.table).undivided(SLIDE);
    let count = strip.rows.len();
    let least_rows =
        if matches!(steps.picture, Some(StepPicture::Graph(..))) { 1 } else { ROWS_UNDER_TREE };
    let windows = strip.rows.windows(least_rows.min(count).max(1));
    let least_height = windows.map(|rows| strip.height(rows)).fold(0.0, f64::max);
    let height = SLIDE_HEIGHT - 2.0 * GAP;
    let room = Room { height: (height - least_height).max(height / 2.0), ..SLIDE };

    let (pictures, shown) = match &steps.picture {
        Some(picture) => pictures(typesetter, picture, count, room),
        None => (Vec::new(), vec![Vec::new(); count]),
    };
    let size_of = |shown: &Vec<(usize, Step)>| {
        let sizes = shown.iter().map(|it| pictures[it.0].size());
        sizes.fold((0.0, 0.0), |all: (f64, f64), size| {
            (all.0 + size.0 + 2.0 * GAP, all.1.max(size.1))
        })
    };
    let scales: Vec<f64> = shown.iter().map(|it| room.scale_for(size_of(it))).collect();
    let picture_height =
        shown.iter().zip(&scales).map(|(it, scale)| size_of(it).1 * scale).fold(0.0, f64::max);
    let table_height = (height - picture_height).min(strip.height(&strip.rows));

    let piece = |step: usize| {
        let drawn: Vec<String> =
            shown[step].iter().map(|&(it, now)| pictures[it].latex(now)).collect();
        let picture = scaled(&drawn.join("\\quad\n"), scales[step]);
        // On a page, the picture stays with its table.
        let picture = (!drawn.is_empty()).then(|| fixed(&picture, picture_height) + "\\nobreak\n");
        let table = fixed(&latest_rows(&strip, step, table_height), table_height);
        Piece {
            latex: picture.unwrap_or_default() + &table,
            height,
            scale: strip.scale(),
            placement: Placement::Alone,
        }
    };
    (0..count).map(piece).collect()
}

/// Returns a figure that has this height, however little it shows.
fn fixed(content: &str, height: f64) -> String {
    Piece::figure(&format!("\\rule[-{height:.0}pt]{{0pt}}{{0pt}}%\n{content}"), height, 1.0).latex
}

fn latest_rows(strip: &Strip, step: usize, height: f64) -> String {
    let firsts =
        (0..step).rev().take_while(|&first| strip.height(&strip.rows[first..=step]) <= height);
    strip.tabular(&strip.rows[firsts.last().unwrap_or(step)..=step], true)
}

/// Returns some pictures, and for each step those that it shows and how far they have grown.
fn pictures(
    typesetter: Typesetter,
    picture: &StepPicture,
    count: usize,
    room: Room,
) -> (Vec<Picture>, Vec<Vec<(usize, Step)>>) {
    let pictures = match picture {
        StepPicture::Tree(tree, steps) => {
            TreeFigure::new(typesetter, tree).growing(steps).pictures(room)
        }
        StepPicture::Overlay(overlay) => {
            match TreeFigure::with_arrows(typesetter, overlay).whole(room) {
                Some(picture) => vec![picture],
                None => TreeFigure::with_notes(typesetter, overlay).pictures(room),
            }
        }
        StepPicture::Graph(graph, steps) => {
            match GraphFigure::new(typesetter, graph, Some(steps), room).whole(room) {
                Some(picture) => vec![picture],
                None => return close_ups(typesetter, graph, steps, count, room),
            }
        }
    };
    // Of a tree in parts, a step shows the part that changes most.
    let mut current = 0;
    let choose = |step: usize| {
        let changed = (0..pictures.len()).filter(|&it| pictures[it].changes(step) > 0);
        current = changed.max_by_key(|&it| pictures[it].changes(step)).unwrap_or(current);
        vec![(current, Some(step))]
    };
    let shown = (0..count).map(choose).collect();
    (pictures, shown)
}

/// For a graph that is too large for a slide, each step shows only its edge and the two ends.
fn close_ups(
    typesetter: Typesetter,
    graph: &Graph,
    steps: &[usize],
    count: usize,
    room: Room,
) -> (Vec<Picture>, Vec<Vec<(usize, Step)>>) {
    let (mut pictures, mut shown) = (Vec::new(), Vec::new());
    for step in 0..count {
        let edge = steps.iter().position(|&it| it == step).map(|it| &graph.edges[it]);
        let mut ends = edge.map_or(vec![0], |edge| vec![edge.from, edge.to]);
        ends.dedup();
        let edge =
            edge.map(|it| GraphEdge { from: 0, to: ends.len() - 1, label: it.label.clone() });
        let nodes = ends.iter().map(|&it| graph.nodes[it].clone()).collect();
        let first = pictures.len();
        let part = Graph { nodes, edges: Vec::from_iter(edge), ..Graph::default() };
        pictures.extend(graph::pictures(typesetter, &part, room));
        shown.push((first..pictures.len()).map(|it| (it, None)).collect());
    }
    (pictures, shown)
}
