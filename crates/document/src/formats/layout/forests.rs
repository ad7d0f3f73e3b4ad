//! Lays out a forest from left to right, with the nodes of one depth packed into a column. That takes
//! much less height than the layout of a general graph.

use super::PixelPoint;
use super::graphs::{GraphLayout, GraphShape};

/// Each node must have at most one edge into it, from an earlier node.
pub fn arrange_forest(shape: &GraphShape) -> GraphLayout {
    let GraphShape { sizes, edges, gaps, .. } = shape;
    let mut parents = vec![None; sizes.len()];
    edges.iter().for_each(|&(from, to, label)| parents[to] = Some((from, label)));
    let roots: Vec<usize> = (0..sizes.len()).filter(|&node| parents[node].is_none()).collect();
    // Children are in the order of their parents, so no two edges cross.
    let columns: Vec<Vec<usize>> = std::iter::successors(Some(roots), |column| {
        let children = |&node: &usize| edges.iter().filter(move |it| it.0 == node).map(|it| it.1);
        Some(column.iter().flat_map(children).collect::<Vec<_>>()).filter(|it| !it.is_empty())
    })
    .collect();
    let height_of = |nodes: &[usize]| nodes.iter().map(|&it| sizes[it].1 + gaps.0).sum::<f64>();
    let height = columns.iter().map(|column| height_of(column)).fold(0.0, f64::max);

    let (mut corners, mut right) = (vec![(0.0, 0.0); sizes.len()], 0.0);
    // For each node, where the gap before its column starts.
    let mut gap_starts = vec![0.0; sizes.len()];
    for column in &columns {
        let labels = column.iter().filter_map(|&node| Some(parents[node]?.1 + gaps.1));
        let (left, mut top) = (right + labels.fold(0.0, f64::max), 0.0);
        for (place, &node) in column.iter().enumerate() {
            // A family is centred on its parent, as far as the other nodes of the column allow.
            let parent = parents[node].map(|it| it.0);
            let rest = &column[place..];
            let family =
                rest.iter().take_while(|&&it| parents[it].map(|it| it.0) == parent).count();
            let is_eldest = place == 0 || parents[column[place - 1]].map(|it| it.0) != parent;
            let middle =
                parent.map_or(height / 2.0, |it| corners[it].1 + (sizes[it].1 + gaps.0) / 2.0);
            let wanted: f64 =
                if is_eldest { middle - height_of(&rest[..family]) / 2.0 } else { top };
            top = wanted.min(height - height_of(rest)).max(top);
            (corners[node], gap_starts[node]) = ((left, top), right);
            top += sizes[node].1 + gaps.0;
        }
        right = left + column.iter().map(|&node| sizes[node].0).fold(0.0, f64::max);
    }

    let route = |&(from, to, label): &(usize, usize, f64)| {
        let ((x, y), (width, height)): (PixelPoint, _) = (corners[from], sizes[from]);
        let end = (corners[to].0, corners[to].1 + sizes[to].1 / 2.0);
        let level = end.1.clamp(y + shape.line / 2.0, y + height - shape.line / 2.0);
        // An edge climbs in the first part of the gap, and its label is on the level part after it.
        let (gap, turn) = (gap_starts[to], gap_starts[to] + gaps.1 / 3.0);
        let mut bends = vec![(x + width, level), (gap, level), (turn, end.1), end];
        bends.dedup();
        (bends, (end.0 - gaps.1 / 2.0 - label / 2.0, end.1))
    };
    let routes = edges.iter().map(route).collect();
    GraphLayout {
        boxes: corners.into_iter().zip(sizes.iter().copied()).collect(),
        routes,
        size: (right, height),
    }
}
