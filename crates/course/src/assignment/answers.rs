//! The file that a student's page saves, which is JSON.

use serde::{Deserialize, Serialize};
use ublc_source::wording::clipped;

use super::{Homework, Task};
use crate::form::Rows;

pub const ANSWERS_VERSION: u32 = 1;
/// A full set of answers has a few thousand bytes.
pub const MOST_ANSWER_BYTES: usize = 1 << 20;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Answers {
    pub version: u32,
    /// The title, for a person who opens the file.
    #[serde(default)]
    pub assignment: String,
    /// The id.
    pub student: String,
    pub answers: Vec<Answer>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The question's [fingerprint](crate::questions::Posed::fingerprint).
    pub question: String,
    pub rows: Rows,
}

impl Answers {
    /// The error completes "cannot be read: ".
    pub fn read(text: &str) -> Result<Answers, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let text = text.trim_start_matches('\u{feff}').trim_start();
        if text.starts_with('<') {
            return Err(
                "it is the page itself, and not the file that its button \"Save answers\" makes"
                    .into(),
            );
        }
        let misread = |error: serde_json::Error| {
            format!("it is not a file of answers ({})", clipped(&error.to_string(), 200))
        };
        match serde_json::from_str::<Header>(text).map_err(misread)?.version {
            ANSWERS_VERSION => serde_json::from_str(text).map_err(misread),
            other => Err(format!(
                "it has version {other}, and this `ublc` reads version {ANSWERS_VERSION}"
            )),
        }
    }

    /// The answers of the key.
    pub fn of_key(homework: &Homework, tasks: &[Task]) -> Answers {
        let answers = tasks
            .iter()
            .map(|it| Answer { question: it.posed.fingerprint(), rows: it.posed.key() });
        let (assignment, student) =
            (homework.assignment.title.clone(), homework.student.id.clone());
        Answers { version: ANSWERS_VERSION, assignment, student, answers: answers.collect() }
    }

    /// Each answer has a line of its own.
    pub fn text(&self) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).expect("every key is a string")
        }
        let answers: Vec<String> =
            self.answers.iter().map(|it| format!("    {}", json(it))).collect();
        format!(
            "{{\n  \"version\": {},\n  \"assignment\": {},\n  \"student\": {},\n  \"answers\": [\n{}\n  ]\n}}\n",
            self.version,
            json(&self.assignment),
            json(&self.student),
            answers.join(",\n")
        )
    }
}
