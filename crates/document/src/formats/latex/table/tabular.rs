//! Writes some rows of a table as a `tabular`.

use super::columns::padding;
use super::{Row, Strip};
use crate::formats::latex::line::Line;
use crate::formats::latex::picture::NEW;

impl Strip<'_> {
    /// In a step, the last row is highlighted, and each column has the width that all the rows need,
    /// so that nothing moves between steps.
    pub fn tabular(&self, rows: &[Row], is_step: bool) -> String {
        let (table, size) = (self.table, self.plan.size);
        let columns: String = (0..self.plan.columns.len())
            .map(|place| format!("{}{}", self.rule_before(place), self.alignment(place)))
            .collect();
        let mut text = format!(
            "\\fontsize{{{}}}{{{:.2}}}\\selectfont\\tabcolsep{:.2}pt\\fboxsep1pt\\def\\arraystretch{{1}}%\n\
             \\begin{{tabular}}[t]{{{columns}|}}\n\\hline\n",
            size.points,
            self.line_height(),
            padding(size)
        );
        text.extend((!table.groups.is_empty()).then(|| self.groups() + " \\\\ \\hline\n"));
        let header = self.header.cells.iter().enumerate().map(|(place, lines)| {
            let (column, width) = self.plan.columns[place];
            let (cell, side) = (self.cell(place, lines), self.alignment(place));
            match is_step || table.is_blank && table.is_answer(column) {
                true => format!("\\makebox[{:.0}pt][{side}]{{{cell}}}", width * size.factor),
                false => cell,
            }
        });
        text += &(header.collect::<Vec<_>>().join(" & ") + " \\\\ \\hline\n");
        // A plain list of rows is easier to read with no rules between them.
        let is_ruled = table.is_blank
            || table.columns.iter().any(|column| column.is_symbol)
            || self.rows.iter().chain(rows).any(|row| row.line_count() > 1);
        for (number, row) in (1..).zip(rows) {
            let is_last = number == rows.len();
            let cells = row.cells.iter().enumerate().map(|(place, lines)| {
                let mut cell = self.cell(place, lines);
                if table.is_marked(row.index, self.plan.columns[place].0) && !cell.is_empty() {
                    cell = format!("\\fbox{{{cell}}}");
                }
                if is_step && is_last { format!("\\textcolor{{{NEW}}}{{{cell}}}") } else { cell }
            });
            text += &cells.collect::<Vec<_>>().join(" & ");
            text += if is_ruled || is_last { " \\\\ \\hline\n" } else { " \\\\\n" };
        }
        text + "\\end{tabular}%\n"
    }

    fn alignment(&self, place: usize) -> char {
        match self.table.right_aligned == Some(self.plan.columns[place].0) {
            true => 'r',
            false if self.table.groups.is_empty() => 'l',
            false => 'c',
        }
    }

    /// Returns the index of the group that holds the column at this place.
    fn group(&self, place: usize) -> usize {
        let ends = self.table.groups.iter().scan(0, |end, group| {
            *end += group.1;
            Some(*end)
        });
        ends.take_while(|&end| end <= self.plan.columns[place].0).count()
    }

    fn rule_before(&self, place: usize) -> &'static str {
        let is_inside = (1..self.plan.columns.len()).contains(&place);
        if is_inside && self.group(place - 1) != self.group(place) { "||" } else { "|" }
    }

    fn groups(&self) -> String {
        let places: Vec<usize> = (0..self.plan.columns.len()).collect();
        let cell = |run: &[usize]| {
            let (before, count) = (if run[0] == 0 { "|" } else { "" }, run.len());
            let (after, name) =
                (self.rule_before(run[0] + count), self.table.groups[self.group(run[0])].0);
            format!("\\multicolumn{{{count}}}{{{before}c{after}}}{{{name}}}")
        };
        let runs = places.chunk_by(|&left, &right| self.group(left) == self.group(right));
        runs.map(cell).collect::<Vec<_>>().join(" & ")
    }

    fn cell(&self, place: usize, lines: &[Line]) -> String {
        let lines: Vec<&str> = lines.iter().map(|line| line.latex.as_str()).collect();
        match lines[..] {
            [] | [_] => lines.concat(),
            _ => format!(
                "\\begin{{tabular}}[t]{{@{{}}{}@{{}}}}{}\\end{{tabular}}",
                self.alignment(place),
                lines.join("\\\\\n")
            ),
        }
    }
}
