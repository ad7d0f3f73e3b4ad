//! Marks a collection of item sets by building it again, from the student's own states.
//!
//! Each state that the student wrote leads by GOTO to some sets, and those are looked for among the
//! other states. So the order of the states does not matter. A state that follows from a wrong state
//! is found too, and only the first wrong state is blamed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use ublc_workbench::grammar::Symbol;

use super::item_set::{Construction, ItemSet, is_kernel};

#[derive(Clone)]
pub struct Expected {
    pub state: ItemSet,
    /// The row and the symbol that lead to it, if the student has that row.
    pub origin: Option<(usize, Symbol)>,
}

#[derive(Default)]
pub struct Walk {
    /// Each row that is wrong, and what it should be.
    pub wrong: BTreeMap<usize, Expected>,
    pub missing: Vec<Expected>,
    /// The rows that nothing leads to. Each has the earlier row that it repeats, if any.
    pub extra: Vec<(usize, Option<usize>)>,
    /// The rows that follow rightly from a wrong row.
    pub followed: Vec<usize>,
    /// The number of right states that the student's own states do not lead to.
    pub vanished: usize,
    pub start: Option<usize>,
    pub transitions: BTreeMap<(usize, Symbol), usize>,
}

/// How alike two states are. A shared kernel item counts for more than all else.
pub fn likeness(expected: &ItemSet, written: &ItemSet) -> Option<(usize, usize)> {
    let shared = || expected.iter().filter_map(|(item, it)| Some((*item, it, written.get(item)?)));
    let kernel = shared().filter(|it| is_kernel(it.0)).count();
    let same = shared().map(|(_, wanted, found)| 1 + usize::from(wanted == found)).sum::<usize>();
    let unshared = 2 * (expected.len() + written.len() - same);
    (kernel > 0).then_some((kernel, usize::MAX - unshared))
}

/// `right` is the right collection. A blank row is an empty set.
pub fn walk(construction: Construction, right: &[ItemSet], rows: &[ItemSet]) -> Walk {
    let is_right = |state: &ItemSet| right.contains(state);
    let row_of = |state: &ItemSet| rows.iter().position(|it| it == state);
    let (mut walk, mut used) = (Walk::default(), BTreeSet::new());
    let mut targets: Vec<(ItemSet, Option<usize>)> = Vec::new();
    let start = Expected { state: construction.start(), origin: None };
    let written_right = rows.iter().filter(|it| is_right(it)).cloned();
    let mut queue: VecDeque<Expected> = [start]
        .into_iter()
        .chain(written_right.map(|state| Expected { state, origin: None }))
        .collect();
    // Exact matches go first, so that a row is never taken for a wrong copy of another state.
    let urgency = |it: &Expected| (row_of(&it.state).is_none(), !is_right(&it.state));
    while let Some(index) = (0..queue.len()).min_by_key(|&it| urgency(&queue[it])) {
        let expected = queue.remove(index).expect("the index is in the queue");
        let known = targets.iter().find(|it| it.0 == expected.state).map(|it| it.1);
        let row = known.unwrap_or_else(|| {
            let may_stand_for_it = |&row: &usize| match is_right(&rows[row]) {
                true => !is_right(&expected.state),
                false => !used.contains(&row),
            };
            let near = (0..rows.len()).rev().filter(may_stand_for_it);
            let near = near.filter_map(|row| Some((likeness(&expected.state, &rows[row])?, row)));
            row_of(&expected.state).or_else(|| Some(near.max_by_key(|it| it.0)?.1))
        });
        walk.transitions.extend(expected.origin.zip(row));
        if known.is_some() {
            continue;
        }
        targets.push((expected.state.clone(), row));
        let source = match row {
            Some(row) if !used.insert(row) => continue,
            Some(row) if is_right(&rows[row]) => &rows[row],
            Some(row) if rows[row] == expected.state => &rows[*walk.followed.push_mut(row)],
            Some(row) => {
                walk.wrong.insert(row, expected);
                &rows[row]
            }
            None if is_right(&expected.state) => &walk.missing.push_mut(expected).state,
            None => continue,
        };
        let successors = construction.successors(source).into_iter();
        queue.extend(
            successors
                .map(|(symbol, state)| Expected { state, origin: row.map(|it| (it, symbol)) }),
        );
    }
    let unused = (0..rows.len()).filter(|it| !used.contains(it) && !rows[*it].is_empty());
    walk.extra = unused.map(|row| (row, row_of(&rows[row]).filter(|&it| it < row))).collect();
    walk.vanished = right.len().saturating_sub(used.len() + walk.missing.len());
    walk.start = targets.iter().find(|it| it.0 == construction.start()).and_then(|it| it.1);
    walk
}
