//! The explorer: one page that shows every stage of a program, and every analysis of a grammar.
//!
//! The page, in `web/page/`, only draws and steps. It sends a [`question`], and an [`Answerer`]
//! answers it by running the compiler or the workbench. The server of `ublc explore` carries the
//! questions and the answers, and on the site a Worker does. A [`handout`] is a page with the answers inside it.

mod advice;
mod answers;
mod attributes;
mod drawing;
mod export;
mod files;
mod gallery;
mod grammar;
#[cfg(not(target_family = "wasm"))]
pub mod handout;
pub mod homework;
mod lessons;
mod messages;
pub mod page;
mod parser;
mod program;
mod question;
mod start;
mod string_table;

#[cfg(test)]
mod tests;

use serde::Serialize;
use ublc_document::json::{self, Json};
use ublc_workbench::limits::LimitExceeded;

pub use files::{Files, NoFiles};
pub use question::{EditorText, MAX_TEXT_BYTES};
use question::{Question, Topic};
pub use start::{Start, Tab};

/// Why a question has no answer, in a sentence or two.
#[derive(Serialize)]
pub struct Declined {
    declined: String,
    /// Whether a limit is the reason, and not a mistake that the next key may mend.
    is_too_large: bool,
}

impl Declined {
    fn new(reason: impl Into<String>) -> Declined {
        Declined { declined: advice::for_page(&reason.into()), is_too_large: false }
    }

    pub fn reason(&self) -> &str {
        &self.declined
    }

    /// Returns the JSON that the page receives.
    pub fn as_answer(&self) -> Json {
        json::of(self)
    }
}

impl From<LimitExceeded> for Declined {
    fn from(refusal: LimitExceeded) -> Declined {
        let reason = format!("This is too large: {}.", refusal.cause());
        Declined { is_too_large: true, ..Declined::new(reason) }
    }
}

type AnswerResult = Result<Json, Declined>;

/// Answers the page's questions. It caches parser tables and builds, which are slow to make.
pub struct Answerer {
    files: Files,
    languages: program::Languages,
    builds: program::Builds,
}

impl Answerer {
    /// `files` holds what a program can load with `use` and `embed`.
    pub fn new(files: Files) -> Answerer {
        Answerer { files, languages: Default::default(), builds: Default::default() }
    }

    fn answer(&self, Question { subject, topic }: &Question) -> Json {
        let answer = subject.check_size().and_then(|()| match topic {
            Topic::Program(topic) => program::answer(self, subject, topic),
            Topic::Grammar(topic) => grammar::answer(subject, topic),
            &Topic::Practice { ask, method, seed, ref wants } => homework::answer(
                subject,
                &ublc_course::questions::Question::new(ask, method.get(), seed),
                wants,
            ),
            Topic::Lesson { name } => lessons::answer(name),
            Topic::Page { template, files, modules } => {
                Ok(json::of(&page::for_site(template, files, modules)))
            }
        });
        answer.unwrap_or_else(|declined| declined.as_answer())
    }

    /// Answers the JSON that the page has sent. It fails only if the JSON is not a valid question.
    pub fn answer_request(&self, request: &[u8]) -> Result<Json, Declined> {
        let question = serde_json::from_slice(request)
            .map_err(|error| Declined::new(format!("This request is not a question: {error}.")))?;
        Ok(self.answer(&question))
    }

    /// Makes the next answer read the files again.
    pub fn forget_builds(&self) {
        self.builds.forget();
    }
}
