//! Chooses the widths of a table's columns. A width is that of 10-point text, unless its name says
//! otherwise.

use super::{Cell, FRAME, RULE};
use crate::Table;
use crate::formats::latex::line::{full_width, least_width};
use crate::formats::latex::slides::{Room, balanced};

/// A narrower column of broken lines would have one word on each line.
const NARROWEST: f64 = 60.0;
/// The least and the most room for a handwritten answer: a code such as `s5`, and anything else.
const CODE_ANSWER: (f64, f64) = (16.0, 30.0);
const ANSWER: (f64, f64) = (50.0, 130.0);
/// The width of a group's name, such as `ACTION`.
const GROUP_NAME: f64 = 42.0;

/// The width of a column with no line broken, and with its lines broken as far as is readable.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    natural: f64,
    least: f64,
}

pub fn extents<'a>(table: &Table, rows: impl Iterator<Item = &'a Vec<Cell>>) -> Vec<Extent> {
    let mut extents = vec![Extent::default(); table.header.len()];
    for (column, cell) in rows.flat_map(|row| row.iter().enumerate()) {
        for words in cell {
            let Extent { natural, least } = &mut extents[column];
            *natural = natural.max(full_width(words));
            *least = least.max(least_width(words));
        }
    }
    for (column, extent) in extents.iter_mut().enumerate() {
        if table.is_blank && table.is_answer(column) {
            extent.natural = extent.natural.max(answer_widths(table).0);
        }
        extent.least = extent.least.max(NARROWEST).min(extent.natural);
    }
    extents
}

fn answer_widths(table: &Table) -> (f64, f64) {
    if table.groups.is_empty() { ANSWER } else { CODE_ANSWER }
}

/// A size of type.
#[derive(Clone, Copy)]
pub struct TypeSize {
    pub points: u8,
    /// The width of its text, as a part of the width at 10 points.
    pub factor: f64,
}

impl TypeSize {
    /// The smaller fonts of Computer Modern have wider letters for their size. Beamer's sans-serif
    /// font has no design below 8 points.
    pub fn new(points: u8, room: Room) -> TypeSize {
        let factor = match points {
            10.. => 1.0,
            9 => 0.925,
            _ if room.is_slide => f64::from(points) * 0.105,
            8 => 0.85,
            7 => 0.8,
            _ => 0.735,
        };
        TypeSize { points, factor }
    }
}

/// Returns the space on each side of a cell, in points.
pub fn padding(size: TypeSize) -> f64 {
    f64::from(size.points) * 0.35
}

/// Returns what a column needs besides its text.
fn margin(table: &Table, column: usize, size: TypeSize) -> f64 {
    let double_rule = if table.starts_group(column) { 2.0 + RULE } else { 0.0 };
    let is_marked = table.marked.iter().any(|cell| cell.1 == column);
    (2.0 * padding(size) + RULE + double_rule) / size.factor + if is_marked { FRAME } else { 0.0 }
}

/// Returns the room for the columns. The name of a group may be wider than its columns.
fn room(table: &Table, size: TypeSize, points: f64, is_split: bool) -> f64 {
    let is_narrow = |group: &&(&str, usize)| !group.0.is_empty() && (is_split || group.1 < 3);
    let names = table.groups.iter().filter(is_narrow).count().min(1);
    points / size.factor - names as f64 * GROUP_NAME / 2.0
}

pub struct ColumnPlan {
    pub size: TypeSize,
    /// The index and the width of each column.
    pub columns: Vec<(usize, f64)>,
}

impl ColumnPlan {
    /// Returns `None` if the columns cannot all stand side by side in so many points.
    pub fn whole(
        table: &Table,
        extents: &[Extent],
        size: TypeSize,
        wraps: bool,
        points: f64,
    ) -> Option<ColumnPlan> {
        let margins: f64 = (0..extents.len()).map(|it| margin(table, it, size)).sum();
        let room = room(table, size, points, false) - margins;
        // Each column is brought as near to one common width as its own limits allow.
        let width = |column: usize, common: f64| {
            let Extent { natural, least } = extents[column];
            let is_answer = table.is_blank && table.is_answer(column);
            let most = if is_answer { natural.max(answer_widths(table).1) } else { natural };
            common.clamp(if wraps { least } else { natural }, most)
        };
        let columns = |common: f64| (0..extents.len()).map(move |it| (it, width(it, common)));
        let fits = |&common: &f64| columns(common).map(|it| it.1).sum::<f64>() <= room;
        let common = (0..=points as usize * 2).step_by(4).map(|it| it as f64).take_while(fits);
        Some(ColumnPlan { size, columns: columns(common.last()?).collect() })
    }

    pub fn narrowest(extents: &[Extent], size: TypeSize) -> ColumnPlan {
        ColumnPlan { size, columns: extents.iter().map(|it| it.least).enumerate().collect() }
    }

    /// Divides the columns into runs that fit, and puts the first column before each run.
    pub fn split(
        table: &Table,
        extents: &[Extent],
        size: TypeSize,
        points: f64,
    ) -> Vec<ColumnPlan> {
        let room = room(table, size, points, true);
        let widths = extents.iter().map(|it| (room / 3.0).clamp(it.least, it.natural));
        let columns: Vec<(usize, f64)> = widths.enumerate().collect();
        let margins: Vec<f64> = (0..extents.len()).map(|it| margin(table, it, size)).collect();
        let outer = |&(column, width): &(usize, f64)| width + margins[column];
        let (first, others) = columns.split_at(1);
        let runs = balanced(others, outer, room - outer(&first[0]));
        runs.into_iter().map(|run| ColumnPlan { size, columns: [first, run].concat() }).collect()
    }
}
