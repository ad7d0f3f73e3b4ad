//! Fits a table to its room. It first tries smaller type, and then broken lines. A table that is
//! still too large is split by rows and by columns, and each piece repeats the header and the first
//! column.

mod columns;
mod tabular;

use super::line::{Line, Word, wrap};
use super::slides::{Piece, Room, balanced};
use super::words::Typesetter;
use crate::{Style, Table};
use columns::{ColumnPlan, Extent, TypeSize};

/// A size of type in points, and whether lines may be broken.
type Setting = (u8, bool);

/// The settings for a table in one piece, from the best to the worst.
const WHOLE: [Setting; 9] = [
    (10, false),
    (9, false),
    (8, false),
    (7, false),
    (9, true),
    (8, true),
    (7, true),
    (6, false),
    (6, true),
];
/// The settings for a table that must be split anyway, and so need not be as small.
const SPLIT: [Setting; 4] = [(8, false), (7, false), (8, true), (7, true)];
/// The thickness of a rule, in points.
const RULE: f64 = 0.4;
/// What the frame of a highlighted cell adds to its width and its height.
const FRAME: f64 = 4.0;

/// The words of each line of a cell.
type Cell = Vec<Vec<Word>>;

pub struct TableFigure<'a> {
    table: &'a Table,
    header: Vec<Cell>,
    rows: Vec<Vec<Cell>>,
    extents: Vec<Extent>,
}

/// The cells of a row in some columns, after their lines were broken.
pub struct Row {
    index: usize,
    cells: Vec<Vec<Line>>,
}

impl Row {
    fn line_count(&self) -> usize {
        self.cells.iter().map(Vec::len).max().unwrap_or_default().max(1)
    }
}

/// All the rows of some columns.
pub struct Strip<'a> {
    table: &'a Table,
    plan: ColumnPlan,
    header: Row,
    pub rows: Vec<Row>,
}

impl<'a> TableFigure<'a> {
    pub fn new(typesetter: Typesetter, table: &'a Table) -> TableFigure<'a> {
        let cells = |row: &Vec<String>, is_header: bool| -> Vec<Cell> {
            let cell = |(index, text): (usize, &String)| {
                let style = match table.column(index) {
                    column if !is_header => column.style,
                    column if column.is_symbol => Style::Symbols,
                    _ => Style::Plain,
                };
                text.lines().map(|line| typesetter.words(line, style)).collect()
            };
            row.iter().enumerate().map(cell).collect()
        };
        let header = cells(&table.header, true);
        let rows: Vec<Vec<Cell>> = table.rows.iter().map(|row| cells(row, false)).collect();
        let extents = columns::extents(table, rows.iter().chain([&header]));
        TableFigure { table, header, rows, extents }
    }

    fn strip(&self, plan: ColumnPlan) -> Strip<'a> {
        let row = |(index, cells): (usize, &Vec<Cell>)| {
            let cell = |&(column, width): &(usize, f64)| {
                cells[column].iter().flat_map(|words| wrap(words, width)).collect()
            };
            Row { index, cells: plan.columns.iter().map(cell).collect() }
        };
        let (header, rows) = (row((0, &self.header)), self.rows.iter().enumerate().map(row));
        Strip { table: self.table, header, rows: rows.collect(), plan }
    }

    fn plan(&self, (size, wraps): Setting, room: Room) -> Option<ColumnPlan> {
        ColumnPlan::whole(self.table, &self.extents, TypeSize::new(size, room), wraps, room.width)
    }

    pub fn pieces(&self, room: Room) -> Vec<Piece> {
        let may_fit =
            |setting: &Setting| self.rows.len() as f64 * f64::from(setting.0) < room.height;
        let plans = WHOLE.into_iter().filter(may_fit).filter_map(|it| self.plan(it, room));
        let mut wholes = plans.map(|plan| self.strip(plan));
        if let Some(strip) = wholes.find(|it| it.height(&it.rows) <= room.height) {
            return vec![strip.piece(&strip.rows)];
        }
        let plans = match SPLIT.into_iter().find_map(|it| self.plan(it, room)) {
            Some(plan) => vec![plan],
            None => ColumnPlan::split(
                self.table,
                &self.extents,
                TypeSize::new(SPLIT[3].0, room),
                room.width,
            ),
        };
        plans.into_iter().flat_map(|plan| self.strip(plan).pieces(room.height)).collect()
    }

    /// Returns every column in one strip, even if that is too wide.
    pub fn undivided(&self, room: Room) -> Strip<'a> {
        let plan = WHOLE[2..].iter().find_map(|&it| self.plan(it, room));
        self.strip(plan.unwrap_or_else(|| {
            ColumnPlan::narrowest(&self.extents, TypeSize::new(WHOLE[8].0, room))
        }))
    }
}

impl Strip<'_> {
    pub fn scale(&self) -> f64 {
        f64::from(self.plan.size.points) / 10.0
    }

    fn line_height(&self) -> f64 {
        f64::from(self.plan.size.points) * if self.table.is_blank { 1.6 } else { 1.25 }
    }

    fn row_height(&self, row: &Row) -> f64 {
        let is_marked = self.plan.columns.iter().any(|it| self.table.is_marked(row.index, it.0));
        let frame = if is_marked && row.line_count() > 1 { FRAME } else { 0.0 };
        row.line_count() as f64 * self.line_height() + frame + RULE
    }

    /// Returns the height of these rows and the header.
    pub fn height(&self, rows: &[Row]) -> f64 {
        let groups = if self.table.groups.is_empty() { 0.0 } else { self.line_height() + RULE };
        let rows = rows.iter().chain([&self.header]).map(|row| self.row_height(row));
        RULE + groups + rows.sum::<f64>()
    }

    fn piece(&self, rows: &[Row]) -> Piece {
        Piece::figure(&self.tabular(rows, false), self.height(rows), self.scale())
    }

    fn pieces(mut self, height: f64) -> Vec<Piece> {
        let room = (height - self.height(&[])).max(height / 2.0);
        let most = ((room - RULE) / self.line_height()) as usize;
        // A row that is taller than the room goes on in further rows.
        let divided = |row: Row| {
            (0..row.line_count()).step_by(most).map(move |start| {
                let part =
                    |lines: &Vec<Line>| lines.iter().skip(start).take(most).cloned().collect();
                Row { index: row.index, cells: row.cells.iter().map(part).collect() }
            })
        };
        let rows: Vec<Row> = std::mem::take(&mut self.rows).into_iter().flat_map(divided).collect();
        let runs = balanced(&rows, |row| self.row_height(row), room);
        runs.into_iter().map(|run| self.piece(run)).collect()
    }
}
