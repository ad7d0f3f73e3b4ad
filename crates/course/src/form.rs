//! The three things that every kind of question has: a paper to read, a form to fill in, and marks.
//!
//! Every answer is a table of texts, even if it has one cell. So one widget draws all the forms, one
//! writer prints them, and one format stores the answers.

use ublc_document::Block;

pub type Rows = Vec<Vec<String>>;

/// What a student is shown. It holds no part of the answer.
pub struct Paper {
    /// Text in backquotes is code.
    pub task: String,
    pub given: Vec<Block>,
    pub form: Form,
}

#[derive(Clone, Default)]
pub struct Form {
    /// The heading over the names of the rows.
    pub corner: &'static str,
    pub columns: Vec<String>,
    /// The name and the number of columns of each group of columns. The list may be empty.
    pub groups: Vec<(&'static str, usize)>,
    /// Each row's name, and its fields.
    pub rows: Vec<(String, Vec<Field>)>,
    /// Whether the rows are numbered from 0, and the student may add more.
    pub can_grow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// Room for this many characters.
    Line(usize),
    /// Room for this many lines.
    Lines(usize),
    Choice(&'static [&'static str]),
}

impl Form {
    pub fn single(name: &str, field: Field) -> Form {
        Form::list("", name, [(String::new(), field)])
    }

    pub fn list(
        corner: &'static str,
        column: &str,
        rows: impl IntoIterator<Item = (String, Field)>,
    ) -> Form {
        let rows = rows.into_iter().map(|(name, field)| (name, vec![field])).collect();
        Form { corner, columns: vec![column.into()], rows, ..Form::default() }
    }

    /// A row for each state, and some more, so that the form does not tell the number of states.
    pub fn of_states(states: usize, columns: Vec<String>, field: Field) -> Form {
        let rows = 0..(states + 1).next_multiple_of(4);
        let rows = rows.map(|it| (it.to_string(), vec![field; columns.len()])).collect();
        Form { corner: "state", columns, rows, can_grow: true, ..Form::default() }
    }
}

/// An answer. A cell that it does not have is blank.
#[derive(Clone, Copy)]
pub struct Written<'a>(pub &'a [Vec<String>]);

impl<'a> Written<'a> {
    pub fn cell(self, row: usize, column: usize) -> &'a str {
        self.row(row).get(column).map_or("", |text| text.trim())
    }

    pub fn row(self, row: usize) -> &'a [String] {
        self.0.get(row).map_or(&[], Vec::as_slice)
    }

    /// The number of rows up to the last that is not blank.
    pub fn row_count(self) -> usize {
        let is_used = |row: &Vec<String>| row.iter().any(|text| !text.trim().is_empty());
        self.0.iter().rposition(is_used).map_or(0, |last| last + 1)
    }

    /// The index of the choice in a row's cell. Its first letters are enough.
    pub fn choice(self, row: usize, column: usize, choices: &[&str]) -> Option<usize> {
        let text = self.cell(row, column).to_lowercase();
        let mut found =
            (0..choices.len()).filter(|&it| choices[it].to_lowercase().starts_with(&text));
        found.next().filter(|_| found.next().is_none())
    }
}

/// One mistake. It costs its parts once, whatever follows from it.
#[derive(Clone, Debug, Default)]
pub struct Slip {
    /// The row and the column of each cell that it is in.
    pub cells: Vec<(usize, usize)>,
    pub cost: usize,
    pub text: String,
    pub reasons: Vec<String>,
}

impl Slip {
    pub fn at(row: usize, column: usize, text: String) -> Slip {
        Slip { cells: vec![(row, column)], cost: 1, text, reasons: Vec::new() }
    }

    pub fn costing(self, cost: usize) -> Slip {
        Slip { cost, ..self }
    }

    pub fn because(self, reasons: impl IntoIterator<Item = String>) -> Slip {
        let mut all = self.reasons;
        for reason in reasons {
            if !all.contains(&reason) {
                all.push(reason);
            }
        }
        Slip { reasons: all, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Marks {
    /// The number of equal parts that share the question's points.
    pub parts: usize,
    pub slips: Vec<Slip>,
    /// Remarks that cost nothing.
    pub notes: Vec<String>,
}

impl Marks {
    pub fn new(parts: usize, slips: impl IntoIterator<Item = Slip>) -> Marks {
        Marks { parts, slips: slips.into_iter().collect(), notes: Vec::new() }
    }

    /// No points, for one reason.
    pub fn nothing(reason: String) -> Marks {
        Marks::new(1, [Slip { cost: 1, text: reason, ..Slip::default() }])
    }

    pub fn lost(&self) -> usize {
        self.slips.iter().map(|slip| slip.cost).sum::<usize>().min(self.parts)
    }

    /// The share of the points that was earned, from 0 to 1.
    pub fn share(&self) -> f64 {
        (self.parts - self.lost()) as f64 / self.parts as f64
    }

    /// Whether later answers may build on this one. Otherwise one line of nonsense would make an
    /// easy wrong answer to the next question right.
    pub fn is_sound(&self) -> bool {
        self.lost() * 2 <= self.parts
    }
}
