//! Answers the questions of the exercises.

use ublc_document::json;
use ublc_workbench::marking::phrases::{self, PhraseBook};
use ublc_workbench::marking::{Exercise, Fault, Mark, Marker};
use ublc_workbench::tables::analysis::GrammarAnalysis;

use crate::explore::question::SheetName;
use crate::explore::{AnswerResult, Declined, answers};

fn exercise(sheet: SheetName) -> Exercise {
    match sheet {
        SheetName::First => Exercise::First,
        SheetName::Follow => Exercise::Follow,
        SheetName::Table(method) => Exercise::Table(method.get()),
    }
}

pub fn marks(
    analysis: &GrammarAnalysis,
    sheet: SheetName,
    rows: &[(usize, Vec<String>)],
) -> AnswerResult {
    let marker = Marker::new(analysis, exercise(sheet))?;
    if rows.len() > marker.row_count() || rows.iter().any(|it| it.0 >= marker.row_count()) {
        return Err(Declined::new("The grammar has no such row."));
    }
    analysis.limits.budget("marking so many cells").spend(rows.len() * marker.column_count())?;
    let fault = |Fault { entry, is_missing, reasons }| answers::Fault {
        entry,
        missing: is_missing,
        reasons,
    };
    let cell = |mark: Mark| mark.faults.into_iter().map(fault).collect();
    let mut marks = Vec::new();
    for (row, texts) in rows {
        marks.push(marker.mark_row(*row, texts)?.into_iter().map(cell).collect());
    }
    Ok(json::of(&answers::Marks(marks)))
}

pub fn phrase_book(analysis: &GrammarAnalysis, sheet: SheetName) -> AnswerResult {
    let marker = Marker::new(analysis, exercise(sheet))?;
    let size = marker.row_count() * marker.column_count();
    analysis.limits.budget("listing the spellings of so many cells").spend(size)?;
    let PhraseBook { piece, tables, cells, rows, names } = marker.phrase_book()?;
    let cell = |phrases::CellPhrases { tables, blanks, braces, advice }| answers::CellPhrases {
        tables,
        blanks,
        braces,
        advice,
    };
    let tables = tables.into_iter().map(Vec::from_iter).collect();
    let cells = cells.into_iter().map(cell).collect();
    Ok(json::of(&answers::PhraseBook { piece, tables, cells, rows, names }))
}
