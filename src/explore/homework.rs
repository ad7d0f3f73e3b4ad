//! Shows the questions of [`ublc_course`]: in Practice, and on the page that a student hands in from.

use ublc_course::Unfit;
#[cfg(not(target_family = "wasm"))]
use ublc_course::assignment::{ANSWERS_VERSION, Homework, Task, spell_points};
use ublc_course::form::{Field, Form, Paper, Slip};
use ublc_course::questions::{OwnWork, Posed, Question, Subject};
use ublc_document::json;
use ublc_source::Sources;

use super::drawing::RangeConverter;
use super::question::{PracticeRequest, QuestionSubject};
use super::{AnswerResult, Declined, EditorText, answers};

impl From<Unfit> for Declined {
    fn from(Unfit(reason): Unfit) -> Declined {
        Declined::new(format!(
            "This question does not fit: {reason}. “New exercise” makes one that does."
        ))
    }
}

pub(super) fn answer(
    editor: &QuestionSubject,
    question: &Question,
    wants: &PracticeRequest,
) -> AnswerResult {
    let subject = if question.ask.hides_subject() || matches!(wants, PracticeRequest::Subject) {
        question.practice_subject()?
    } else {
        let read = Subject::read(editor.file.name.as_ref(), &editor.file.text);
        read.map_err(|_| Declined::new("The grammar has errors."))?
    };
    let posed = question.pose(&subject)?;
    Ok(match wants {
        PracticeRequest::Subject => {
            let file = subject.file();
            json::of(&EditorText {
                name: file.path.display().to_string(),
                text: file.text.to_string(),
                input: None,
            })
        }
        PracticeRequest::Paper => json::of(&paper(&posed)),
        PracticeRequest::Key => json::of(&posed.key()),
        PracticeRequest::Marks { rows } => {
            let marks = posed.mark(rows, &mut OwnWork::default());
            let (parts, lost) = (marks.parts, marks.lost());
            let slip = |Slip { cells, text, reasons, .. }| answers::Slip { cells, text, reasons };
            let slips = marks.slips.into_iter().map(slip).collect();
            json::of(&answers::QuestionMarks { parts, lost, slips, notes: marks.notes })
        }
    })
}

fn paper(posed: &Posed) -> answers::Paper {
    let Paper { task, given, form: Form { corner, columns, groups, rows, can_grow } } =
        posed.paper();
    // What is given points to no text, so any file will do for its places.
    let mut sources = Sources::default();
    let file = sources.add("", "");
    let given = RangeConverter::new(&sources, file).document(&given);
    let field = |field| match field {
        Field::Line(characters) => answers::Field::Line { characters },
        Field::Lines(lines) => answers::Field::Lines { lines },
        Field::Choice(choices) => answers::Field::Choice { choices: choices.into() },
    };
    let rows = rows
        .into_iter()
        .map(|(name, fields)| (name, fields.into_iter().map(field).collect()))
        .collect();
    answers::Paper {
        task,
        given,
        corner,
        columns,
        groups,
        rows,
        can_grow,
        fingerprint: posed.fingerprint(),
    }
}

/// Returns a student's sheet as one HTML file. It has the questions, and no code that marks.
#[cfg(not(target_family = "wasm"))]
pub fn page(Homework { assignment, student, .. }: &Homework, tasks: &[Task]) -> String {
    let question =
        |task: &Task| (task.title.clone(), spell_points(task.points), paper(&task.posed));
    super::page::homework(&json::of(&answers::HomeworkSheet {
        version: ANSWERS_VERSION,
        assignment: assignment.title.clone(),
        student: student.id.clone(),
        title: student.title(),
        file: format!("{}.json", student.file_name()),
        questions: tasks.iter().map(question).collect(),
    }))
}
