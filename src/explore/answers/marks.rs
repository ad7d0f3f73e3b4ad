//! The answers about what a student has written in an exercise.

use std::collections::BTreeMap;

use serde::Serialize;
#[cfg(test)]
use ts_rs::TS;

/// For each row that was sent, the faults of each of its cells.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Marks(pub Vec<Vec<Vec<Fault>>>);

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Fault {
    pub entry: String,
    /// Otherwise the entry was written, and does not belong.
    pub missing: bool,
    pub reasons: Vec<String>,
}

/// What a handout marks with. [`ublc_workbench::marking::phrases`] describes the fields.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct PhraseBook {
    pub piece: &'static str,
    pub tables: Vec<Vec<(String, Option<String>)>>,
    pub cells: Vec<CellPhrases>,
    pub rows: Vec<Vec<Vec<usize>>>,
    pub names: BTreeMap<String, String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct CellPhrases {
    pub tables: Vec<usize>,
    pub blanks: Vec<String>,
    pub braces: Option<&'static str>,
    pub advice: String,
}
