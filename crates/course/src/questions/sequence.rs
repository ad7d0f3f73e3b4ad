//! Lines up a student's steps with the right ones, so that a step that is left out or added does not
//! make all the later steps wrong. This is Levenshtein's edit distance.

use std::ops::Range;

pub enum Edit {
    /// The index of the right step, and of the one in its place.
    Changed(usize, usize),
    /// Right steps that are left out, before the student's step with this index.
    Missing(Range<usize>, usize),
    Extra(usize),
}

impl Edit {
    pub fn cost(&self) -> usize {
        if let Edit::Missing(steps, _) = self { steps.len() } else { 1 }
    }
}

pub fn edits(right: usize, written: usize, is_same: impl Fn(usize, usize) -> bool) -> Vec<Edit> {
    // Each entry is the cost of the steps from its two indices on.
    let mut costs = vec![vec![0; written + 1]; right + 1];
    for (wanted, found) in
        (0..=right).rev().flat_map(|it| (0..=written).rev().map(move |found| (it, found)))
    {
        costs[wanted][found] = if wanted == right || found == written {
            right - wanted + written - found
        } else {
            let paired = costs[wanted + 1][found + 1] + usize::from(!is_same(wanted, found));
            paired.min(1 + costs[wanted + 1][found].min(costs[wanted][found + 1]))
        };
    }
    let (mut edits, mut wanted, mut found) = (Vec::new(), 0, 0);
    while costs[wanted][found] > 0 {
        let cost = costs[wanted][found];
        let paired = (wanted < right && found < written).then(|| costs[wanted + 1][found + 1]);
        if paired == Some(cost) && is_same(wanted, found) || paired == Some(cost - 1) {
            edits.extend((paired != Some(cost)).then_some(Edit::Changed(wanted, found)));
            (wanted, found) = (wanted + 1, found + 1);
        } else if wanted < right && costs[wanted + 1][found] < cost {
            match edits.last_mut() {
                Some(Edit::Missing(steps, before)) if *before == found => steps.end += 1,
                _ => edits.push(Edit::Missing(wanted..wanted + 1, found)),
            }
            wanted += 1;
        } else {
            edits.push(Edit::Extra(found));
            found += 1;
        }
    }
    edits
}
