//! Cuts a large tree into parts that fit their room. Going up from the leaves, whenever a subtree has
//! grown too large, its largest branch becomes a part of its own.

use crate::formats::layout::{Reach, join};

/// The space that a node or a subtree needs.
#[derive(Clone)]
pub struct Outline {
    pub reach: Reach,
    /// The height of each level, with the gap under it.
    pub levels: Vec<f64>,
}

impl Outline {
    pub fn width(&self) -> usize {
        self.reach.0 + self.reach.1
    }

    fn height(&self) -> f64 {
        self.levels.iter().sum()
    }

    fn above<'a>(&self, subtrees: impl Iterator<Item = &'a Outline> + Clone) -> Outline {
        let reaches: Vec<Reach> = subtrees.clone().map(|it| it.reach).collect();
        let mut levels = self.levels.clone();
        for subtree in subtrees {
            levels.resize(levels.len().max(1 + subtree.levels.len()), 0.0);
            levels[1..].iter_mut().zip(&subtree.levels).for_each(|(all, own)| *all = all.max(*own));
        }
        Outline { reach: join(self.reach, &reaches).0, levels }
    }
}

/// Returns whether each node starts a part. Each node comes after its children. `outline` gives the
/// space for a node by itself, or for the reference that stands in its place.
pub fn cuts(
    children: &[&[usize]],
    outline: impl Fn(usize, bool) -> Outline,
    (most_columns, most_height): (usize, f64),
) -> Vec<bool> {
    let mut is_cut = vec![false; children.len()];
    let mut subtrees: Vec<Outline> = Vec::new();
    for (node, &own) in children.iter().enumerate() {
        let subtree = loop {
            let subtree = outline(node, false).above(own.iter().map(|&child| &subtrees[child]));
            let is_too_tall = subtree.height() > most_height;
            let size = |&child: &usize| match is_too_tall {
                true => subtrees[child].height() as usize,
                false => subtrees[child].width(),
            };
            let branches =
                own.iter().copied().filter(|&it| !is_cut[it] && !children[it].is_empty());
            match branches.max_by_key(size) {
                Some(child) if is_too_tall || subtree.width() > most_columns => {
                    (is_cut[child], subtrees[child]) = (true, outline(child, true));
                }
                _ => break subtree,
            }
        };
        subtrees.push(subtree);
    }
    is_cut
}
