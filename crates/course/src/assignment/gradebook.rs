//! Marks what a class has handed in.

use std::collections::BTreeMap;

use ublc_document::formats::{self, Format};
use ublc_document::{Block, Table};
use ublc_source::Diagnostic;
use ublc_source::wording::{clipped, series, visible};

use super::{Answers, Assignment, Student, Task, spell_points};
use crate::form::Marks;
use crate::questions::OwnWork;

/// One file of the folder.
pub struct HandIn {
    pub file: String,
    /// The error completes "cannot be read: ".
    pub answers: Result<Answers, String>,
}

pub struct GradebookRow<'a> {
    /// `None` for a file that belongs to nobody in the class.
    pub student: Option<&'a Student>,
    /// `marked`, `missing`, `unreadable` or `several`.
    pub result: &'static str,
    /// The points for each question. It is empty unless the work was marked.
    points: Vec<f64>,
    pub files: Vec<&'a str>,
    pub note: String,
    pub feedback: String,
}

pub struct Gradebook<'a> {
    assignment: &'a Assignment,
    pub rows: Vec<GradebookRow<'a>>,
}

fn rounded(points: f64) -> f64 {
    (points * 100.0).round() / 100.0
}

/// Returns `None` for each question that the file does not have.
fn mark(tasks: &[Task], answers: &Answers) -> Vec<Option<Marks>> {
    let (mut own, mut unused) =
        (BTreeMap::<usize, OwnWork>::new(), Vec::from_iter(&answers.answers));
    let marks = tasks.iter().map(|task| {
        // Two questions can be alike, so each answer is used once.
        let fingerprint = task.posed.fingerprint();
        let answer = unused.remove(unused.iter().position(|it| it.question == fingerprint)?);
        Some(task.posed.mark(&answer.rows, own.entry(task.subject).or_default()))
    });
    marks.collect()
}

/// One question's part of the feedback.
fn explained(task: &Task, marks: &Marks) -> String {
    let earned = |lost: usize| {
        rounded(task.points * (1.0 - lost.min(marks.parts) as f64 / marks.parts as f64))
    };
    let mut text = format!(
        "\n{}: {} of {}\n",
        task.title,
        spell_points(earned(marks.lost())),
        spell_points(task.points)
    );
    let mut lost = 0;
    for slip in &marks.slips {
        // Each cost is a difference of rounded totals, so the costs add up to what was lost.
        let cost = earned(lost) - earned(lost + slip.cost);
        lost += slip.cost;
        text += &format!("  {:<7}{}\n", format!("-{}", spell_points(cost)), visible(&slip.text));
        text.extend(slip.reasons.iter().map(|it| format!("           {}\n", visible(it))));
    }
    text.extend(marks.notes.iter().map(|it| format!("  {}\n", visible(it))));
    text
}

/// Whether a file's name has the id as a word of its own, as a course's website leaves it.
fn is_named_for(file: &str, student: &Student) -> bool {
    let (file, id) = (file.to_lowercase(), student.file_name().to_lowercase());
    file.match_indices(&id).any(|(at, _)| {
        !file[..at].ends_with(char::is_alphanumeric)
            && !file[at + id.len()..].starts_with(char::is_alphanumeric)
    })
}

impl<'a> Gradebook<'a> {
    pub fn new(
        assignment: &'a Assignment,
        class: &'a [Student],
        hand_ins: &'a [HandIn],
    ) -> Result<Gradebook<'a>, Box<Diagnostic>> {
        let owner = |hand_in: &HandIn| match &hand_in.answers {
            Ok(answers) => class.iter().position(|it| it.id == answers.student),
            Err(_) => (0..class.len())
                .filter(|&it| is_named_for(&hand_in.file, &class[it]))
                .max_by_key(|&it| class[it].id.len()),
        };
        let mut owned = BTreeMap::<Option<usize>, Vec<&HandIn>>::new();
        hand_ins.iter().for_each(|it| owned.entry(owner(it)).or_default().push(it));
        let mut book = Gradebook { assignment, rows: Vec::new() };
        for (index, student) in class.iter().enumerate() {
            book.rows.push(book.row(student, &owned.remove(&Some(index)).unwrap_or_default())?);
        }
        for HandIn { file, answers } in owned.into_values().flatten() {
            let note = match answers {
                Ok(answers) => {
                    format!("`{}` is not in the class list", clipped(&answers.student, 60))
                }
                Err(reason) => format!("the file cannot be read: {reason}"),
            };
            let (points, feedback) = Default::default();
            book.rows.push(GradebookRow {
                student: None,
                result: "unreadable",
                points,
                files: vec![file],
                note,
                feedback,
            });
        }
        Ok(book)
    }

    fn row(
        &self,
        student: &'a Student,
        hand_ins: &[&'a HandIn],
    ) -> Result<GradebookRow<'a>, Box<Diagnostic>> {
        let homework = self.assignment.for_student(student)?;
        let tasks = homework.tasks()?;
        let (mut marked, mut notes) = (Vec::<(&HandIn, Vec<Marks>)>::new(), Vec::new());
        for &hand_in in hand_ins {
            let HandIn { file, answers } = hand_in;
            let marks = match answers {
                Ok(_) if marked.iter().any(|it| it.0.answers == *answers) => continue,
                Ok(answers) => mark(&tasks, answers),
                Err(reason) => {
                    notes.push(format!("`{file}` cannot be read: {reason}"));
                    continue;
                }
            };
            // A zero for a question that the student never saw would be wrong, so nothing is marked.
            let absent = (1..).zip(&marks).filter(|it| it.1.is_none()).map(|it| it.0.to_string());
            match series(absent.collect(), "and") {
                numbers if numbers.is_empty() => marked.push((hand_in, marks.into_iter().flatten().collect())),
                numbers => notes.push(format!(
                    "`{file}` lacks question {numbers}: it is for another assignment or another student, or the \
                     assignment has changed since it was set"
                )),
            }
        }
        let points = |marks: &[Marks]| -> Vec<f64> {
            tasks.iter().zip(marks).map(|(task, it)| rounded(task.points * it.share())).collect()
        };
        let total = |marks: &[Marks]| spell_points(points(marks).iter().sum());
        let mut feedback = format!("{}\n{}\n", visible(&self.assignment.title), student.title());
        let (result, points) = match &marked[..] {
            [(_, marks)] => {
                feedback += &format!(
                    "Total: {} of {}\n",
                    total(marks),
                    spell_points(self.assignment.points())
                );
                feedback
                    .extend(tasks.iter().zip(marks).map(|(task, marks)| explained(task, marks)));
                ("marked", points(marks))
            }
            [] if hand_ins.is_empty() => ("missing", Vec::new()),
            [] => ("unreadable", Vec::new()),
            _ => {
                let totals = marked
                    .iter()
                    .map(|(it, marks)| format!("`{}` gives {}", it.file, total(marks)));
                notes.insert(
                    0,
                    format!("{}; keep one of them in the folder", series(totals.collect(), "and")),
                );
                ("several", Vec::new())
            }
        };
        let note = visible(&notes.join("; "));
        if result != "marked" {
            feedback += &format!(
                "\nNot marked: {}.\n",
                if hand_ins.is_empty() { "no file was handed in" } else { &note }
            );
        }
        let files = hand_ins.iter().map(|it| it.file.as_str()).collect();
        Ok(GradebookRow { student: Some(student), result, points, files, note, feedback })
    }

    /// Work that was not marked has no total, so that nobody takes it for a zero.
    pub fn csv(&self) -> String {
        let count = self.assignment.entries.len();
        let questions = (1..=count).map(|number| format!("q{number}"));
        let header = ["id", "name", "result", "total", "out_of"]
            .map(String::from)
            .into_iter()
            .chain(questions);
        let rows = self.rows.iter().map(|row| {
            let (id, name) =
                row.student.map(|it| (it.id.clone(), it.name.clone())).unwrap_or_default();
            let total = if row.points.is_empty() {
                String::new()
            } else {
                spell_points(row.points.iter().sum())
            };
            let start =
                [id, name, row.result.into(), total, spell_points(self.assignment.points())];
            let points = (0..count)
                .map(|it| row.points.get(it).map_or(String::new(), |&it| spell_points(it)));
            start
                .into_iter()
                .chain(points)
                .chain([visible(&row.files.join("; ")), row.note.clone()])
                .collect()
        });
        let table = Table {
            header: header.chain(["file".into(), "note".into()]).collect(),
            rows: rows.collect(),
            ..Table::default()
        };
        formats::write(&[Block::Table(table)], Format::Csv).expect("CSV holds a table")
    }
}
