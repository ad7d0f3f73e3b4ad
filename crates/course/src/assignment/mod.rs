//! An assignment: the same questions for a whole class, each student with subjects of their own.
//!
//! Nothing is stored between setting and marking. A student's subjects follow from the assignment's
//! seed and the student's id, so marking makes them again.
//!
//! | Read | For |
//! | --- | --- |
//! | `file` | the lecturer's file |
//! | this file | one student's copy of it |
//! | `class` | the class list |
//! | [`latex`] | the sheets and the key, for printing |
//! | `answers` | the file that a student hands in |
//! | `gradebook` | the marks of a class, and each student's feedback |

mod answers;
mod class;
mod file;
mod gradebook;
pub mod latex;

use std::rc::Rc;

use ublc_source::{Diagnostic, Span};

pub use self::answers::{ANSWERS_VERSION, Answers, MOST_ANSWER_BYTES};
pub use self::class::{Student, read_class};
pub use self::gradebook::{Gradebook, HandIn};
use crate::Unfit;
use crate::generate::{DefinitionClass, Request};
use crate::questions::{Needs, Posed, Question, Subject};
use crate::random::hash;

pub struct Assignment {
    pub title: String,
    seed: u64,
    sources: Vec<Source>,
    entries: Vec<Entry>,
}

/// Where the subject of one or more questions comes from.
enum Source {
    Fixed(Rc<Subject>),
    Generated {
        needs: Needs,
        request: Request,
        classes: Vec<DefinitionClass>,
        /// Goes into the seed. It is not a position, so a new question leaves the others as they are.
        label: String,
    },
}

struct Entry {
    question: Question,
    points: f64,
    /// An index in `sources`.
    source: usize,
    label: String,
    span: Span,
}

/// One student's questions.
pub struct Homework<'a> {
    pub assignment: &'a Assignment,
    pub student: &'a Student,
    questions: Vec<Question>,
    /// One for each of the assignment's sources.
    subjects: Vec<Rc<Subject>>,
}

pub struct Task<'a> {
    /// `2. Item sets`.
    pub title: String,
    pub points: f64,
    pub posed: Posed<'a>,
    /// Tasks with the same number are about the same subject.
    subject: usize,
}

impl Assignment {
    pub fn points(&self) -> f64 {
        self.entries.iter().map(|entry| entry.points).sum()
    }

    fn refusal(&self, index: usize, student: &Student, Unfit(reason): Unfit) -> Box<Diagnostic> {
        let entry = &self.entries[index];
        let error = Diagnostic::error(
            "unfit-question",
            entry.span,
            format!("question {}: {reason}", index + 1),
        );
        match self.sources[entry.source] {
            Source::Fixed(_) => error.into(),
            Source::Generated { .. } => {
                error.note(format!("its subject is generated for `{}`", student.id)).into()
            }
        }
    }

    pub fn for_student<'a>(
        &'a self,
        student: &'a Student,
    ) -> Result<Homework<'a>, Box<Diagnostic>> {
        let seed = |kind, label: &str| hash(&[&self.seed.to_string(), &student.id, kind, label]);
        let mut subjects: Vec<Option<Rc<Subject>>> = vec![None; self.sources.len()];
        // The hidden subjects come last, because each must be unlike those that are shown.
        let mut entries: Vec<(usize, &Entry)> = self.entries.iter().enumerate().collect();
        entries.sort_by_key(|it| it.1.question.ask.hides_subject());
        for (index, entry) in entries {
            let subject = match &self.sources[entry.source] {
                _ if subjects[entry.source].is_some() => continue,
                Source::Fixed(subject) => subject.clone(),
                Source::Generated { needs, request, classes, label } => {
                    let others =
                        subjects.iter().flatten().filter(|_| entry.question.ask.hides_subject());
                    let taken: Vec<&str> = others.filter_map(|it| it.family()).collect();
                    let subject = Subject::generate_unlike(
                        &taken,
                        *needs,
                        request,
                        classes,
                        seed("subject", label),
                    );
                    Rc::new(subject.map_err(|unfit| self.refusal(index, student, unfit))?)
                }
            };
            subjects[entry.source] = Some(subject);
        }
        let questions = self
            .entries
            .iter()
            .map(|it| Question { seed: seed("input", &it.label), ..it.question.clone() });
        let subjects =
            subjects.into_iter().map(|it| it.expect("each source has a question")).collect();
        Ok(Homework { assignment: self, student, questions: questions.collect(), subjects })
    }
}

impl Homework<'_> {
    pub fn tasks(&self) -> Result<Vec<Task<'_>>, Box<Diagnostic>> {
        let tasks = self.assignment.entries.iter().zip(&self.questions).enumerate().map(
            |(index, (entry, question))| {
                let posed = question.pose(&self.subjects[entry.source]);
                Ok(Task {
                    title: format!("{}. {}", index + 1, question.ask.title()),
                    points: entry.points,
                    posed: posed
                        .map_err(|unfit| self.assignment.refusal(index, self.student, unfit))?,
                    subject: entry.source,
                })
            },
        );
        tasks.collect()
    }
}

/// Points to two decimals, with no zeros at the end.
pub fn spell_points(points: f64) -> String {
    format!("{points:.2}").trim_end_matches('0').trim_end_matches('.').into()
}
