//! Finds which row of a student's LR table stands for which state.
//!
//! For a right table, following the transitions from the start gives the answer. A wrong table needs
//! the pairing with the fewest wrong cells, and finding that is NP-hard. So the search follows the
//! transitions where they agree, guesses where they do not, and then swaps rows while that helps.

use super::cells::{Cell, Entry, ParseTable};

/// The state of each row. Both tables are thought of as padded with blank rows to one length.
pub type Pairing = Vec<usize>;

static BLANK: Cell = Cell::new();

pub fn cell(table: &ParseTable, row: usize, column: usize) -> &Cell {
    table.rows.get(row).map_or(&BLANK, |cells| &cells[column])
}

/// Whether a student's cell says what another does, once its rows are renamed.
pub fn is_same(written: &Cell, right: &Cell, pairing: &[usize]) -> bool {
    let renamed = |&entry: &Entry| match entry {
        Entry::Go(row) => Entry::Go(pairing.get(row).copied().unwrap_or(usize::MAX)),
        other => other,
    };
    written.len() == right.len() && written.iter().all(|it| right.contains(&renamed(it)))
}

fn target(cell: &Cell) -> Option<usize> {
    if let Some(&Entry::Go(row)) = cell.first() { Some(row) } else { None }
}

struct Search<'a> {
    written: &'a ParseTable,
    right: &'a ParseTable,
    size: usize,
    /// For each row and state, the cells that are alike less those that differ, whatever their
    /// targets. Also whether none differs.
    likeness: Vec<Vec<(isize, bool)>>,
}

pub fn find(written: &ParseTable, right: &ParseTable) -> Pairing {
    /// A table is nearly always numbered from its start, and the other guesses are for the rest.
    const MOST_STARTS: usize = 3;
    // A row that is blank still counts if something leads to it.
    let most_rows = written.rows.len() + right.rows.len();
    let targets = written.rows.iter().flatten().filter_map(target).filter(|&it| it < most_rows);
    let size =
        targets.map(|it| it + 1).chain([written.rows.len(), right.rows.len()]).max().unwrap_or(0);
    let shape = |cell: &Cell| {
        cell.iter()
            .map(|&it| if let Entry::Go(_) = it { Entry::Go(0) } else { it })
            .collect::<Vec<_>>()
    };
    let shapes = |table: &ParseTable| -> Vec<Vec<_>> {
        let row =
            |row| (0..right.columns.len()).map(|column| shape(cell(table, row, column))).collect();
        (0..size).map(row).collect()
    };
    let (rows, states) = (shapes(written), shapes(right));
    let likeness = |row: &Vec<Vec<Entry>>, state: &Vec<Vec<Entry>>| {
        let pairs = || row.iter().zip(state);
        let differing = pairs().filter(|(a, b)| a != b).count();
        let alike = pairs().filter(|(a, b)| a == b && !a.is_empty()).count();
        (alike as isize - differing as isize, differing == 0)
    };
    let likeness =
        rows.iter().map(|row| states.iter().map(|it| likeness(row, it)).collect()).collect();
    let search = Search { written, right, size, likeness };

    let start = right.start.expect("the table is an LR table");
    let mut starts: Vec<usize> = (0..size).collect();
    let is_target = |row| written.rows.iter().flatten().any(|it| target(it) == Some(row));
    starts.sort_by_cached_key(|&row| (-search.likeness[row][start].0, is_target(row)));
    let mut best: Option<(usize, Pairing)> = None;
    for &row in starts.iter().take(MOST_STARTS) {
        let found = search.improved(search.followed(row, start));
        best = best.into_iter().chain([found]).min_by_key(|it| it.0);
        if best.as_ref().is_some_and(|it| it.0 == 0) {
            break;
        }
    }
    best.expect("there is a row").1
}

impl Search<'_> {
    /// Pairs one row after another. Each transition between a pair and an earlier pair is a vote for it.
    fn followed(&self, first_row: usize, start: usize) -> Pairing {
        let (size, columns) = (self.size, 0..self.right.columns.len());
        let (mut pairing, mut is_taken) = (vec![usize::MAX; size], vec![false; size]);
        let (mut votes, mut next) = (vec![vec![0; size]; size], Some((first_row, start)));
        while let Some((row, state)) = next {
            (pairing[row], is_taken[state]) = (state, true);
            for column in columns.clone() {
                let leads = |table, from| target(cell(table, from, column)).filter(|&it| it < size);
                if let Some((to_row, to_state)) =
                    leads(self.written, row).zip(leads(self.right, state))
                {
                    votes[to_row][to_state] += 2;
                }
                for from_row in (0..size).filter(|&it| leads(self.written, it) == Some(row)) {
                    let from_states = (0..size).filter(|&it| leads(self.right, it) == Some(state));
                    from_states.for_each(|from_state| votes[from_row][from_state] += 1);
                }
            }
            let free_rows = (0..size).rev().filter(|&it| pairing[it] == usize::MAX);
            let pairs = free_rows.flat_map(|row| {
                (0..size).rev().filter(|&it| !is_taken[it]).map(move |it| (row, it))
            });
            next = pairs.max_by_key(|&(row, state)| {
                let (likeness, is_alike) = self.likeness[row][state];
                (is_alike && votes[row][state] > 0, likeness + votes[row][state])
            });
        }
        pairing
    }

    fn wrong_cells(&self, pairing: &[usize], rows: impl IntoIterator<Item = usize>) -> usize {
        let is_wrong = |row: usize, column| {
            !is_same(
                cell(self.written, row, column),
                cell(self.right, pairing[row], column),
                pairing,
            )
        };
        let columns = || 0..self.right.columns.len();
        rows.into_iter().map(|row| columns().filter(|&column| is_wrong(row, column)).count()).sum()
    }

    /// Swaps two rows while that makes fewer cells wrong. Returns that number too.
    fn improved(&self, mut pairing: Pairing) -> (usize, Pairing) {
        let mut sources = vec![Vec::new(); self.size];
        for (row, cells) in self.written.rows.iter().enumerate() {
            cells
                .iter()
                .filter_map(target)
                .filter(|&it| it < self.size)
                .for_each(|it| sources[it].push(row));
        }
        loop {
            let before = self.wrong_cells(&pairing, 0..self.size);
            for (one, other) in (0..self.size)
                .flat_map(|one| (0..one).map(move |it| (one, it)))
                .filter(|_| before > 0)
            {
                // Only these two rows, and the rows that lead to them, can change.
                let mut rows = [&sources[one][..], &sources[other], &[one, other]].concat();
                rows.sort_unstable();
                rows.dedup();
                let unswapped = self.wrong_cells(&pairing, rows.iter().copied());
                pairing.swap(one, other);
                if self.wrong_cells(&pairing, rows) >= unswapped {
                    pairing.swap(one, other);
                }
            }
            if self.wrong_cells(&pairing, 0..self.size) >= before {
                return (before, pairing);
            }
        }
    }
}
