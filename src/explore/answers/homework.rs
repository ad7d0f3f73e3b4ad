//! A question with its form, and the marks for it. [`ublc_course::form`] describes the fields.

use serde::Serialize;
#[cfg(test)]
use ts_rs::TS;

use super::Block;

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Paper {
    pub task: String,
    pub given: Vec<Block>,
    pub corner: &'static str,
    pub columns: Vec<String>,
    pub groups: Vec<(&'static str, usize)>,
    pub rows: Vec<(String, Vec<Field>)>,
    pub can_grow: bool,
    pub fingerprint: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Field {
    Line { characters: usize },
    Lines { lines: usize },
    Choice { choices: Vec<&'static str> },
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct QuestionMarks {
    pub parts: usize,
    pub lost: usize,
    pub slips: Vec<Slip>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Slip {
    pub cells: Vec<(usize, usize)>,
    pub text: String,
    pub reasons: Vec<String>,
}

/// All that a student's page holds.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
#[cfg(not(target_family = "wasm"))]
pub struct HomeworkSheet {
    /// The version of the file that the page saves.
    pub version: u32,
    pub assignment: String,
    pub student: String,
    /// The student's name and id.
    pub title: String,
    pub file: String,
    /// Each has its title and its points.
    pub questions: Vec<(String, String, Paper)>,
}
