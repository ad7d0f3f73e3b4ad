mod assignment;
mod feedback;
mod generate;
mod properties;

use ublc_workbench::tables::method::Method;

use crate::form::{Marks, Rows};
use crate::questions::{Ask, OwnWork, Question, Subject};

/// A question with a generated subject.
struct Case {
    question: Question,
    subject: Subject,
}

impl Case {
    fn new(ask: Ask, method: Method, seed: u64) -> Case {
        let question = Question::new(ask, method, seed);
        Case { subject: question.practice_subject().unwrap(), question }
    }

    fn key(&self) -> Rows {
        self.question.pose(&self.subject).unwrap().key()
    }

    fn mark(&self, rows: &Rows) -> Marks {
        self.question.pose(&self.subject).unwrap().mark(rows, &mut OwnWork::default())
    }

    /// Marks an answer, and checks how many parts it loses.
    #[track_caller]
    fn loses(&self, rows: &Rows, parts: usize) -> Marks {
        let (marks, Question { ask, method, .. }) = (self.mark(rows), &self.question);
        let text = &self.subject.file().text;
        assert_eq!(marks.lost(), parts, "{ask:?} {method}\n{text}\n{rows:?}\n{marks:#?}");
        marks
    }
}

/// The number of seeds for a property. `UBLC_COURSE_SEEDS` asks for a long run.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("UBLC_COURSE_SEEDS").map_or(usual, |count| count.parse().unwrap())
}
