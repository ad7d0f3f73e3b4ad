//! The explorer: one page that shows every stage of a program, and every analysis of a grammar.
//!
//! The page, in `web/page/`, only draws and steps. It sends a [`question`], and a [`Desk`] answers
//! with the work of the library. The [`server`] carries questions and answers; a [`handout`] has the
//! answers inside it.

mod attributes;
mod drawing;
mod folder;
mod gallery;
mod grammar;
pub mod handout;
mod messages;
mod page;
mod parser;
mod program;
mod question;
pub mod server;
mod start;
mod texts;

#[cfg(test)]
mod tests;

use serde::Serialize;

use crate::view::json::{self, Json};
use crate::workbench::limits::Refusal;
pub use folder::Folder;
pub use question::{MAX_TEXT_BYTES, Text};
use question::{Question, Topic};
pub use start::{Start, Tab};

/// Why a question has no answer, in a sentence or two.
#[derive(Serialize)]
struct Declined {
    declined: String,
}

impl Declined {
    fn new(reason: impl Into<String>) -> Declined {
        Declined { declined: reason.into() }
    }
}

impl From<Refusal> for Declined {
    fn from(refusal: Refusal) -> Declined {
        Declined::new(format!("This is too large here. With `ublc grammar`, {refusal}."))
    }
}

type Answer = Result<Json, Declined>;

/// Answers questions, and keeps what is slow to make and seldom changes.
struct Desk {
    folder: Folder,
    dialects: program::Dialects,
    builds: program::Builds,
}

impl Desk {
    fn new(folder: Folder) -> Desk {
        Desk { folder, dialects: Default::default(), builds: Default::default() }
    }

    fn answer(&self, Question { subject, topic }: &Question) -> Json {
        let answer = subject.check_size().and_then(|()| match topic {
            Topic::Program(topic) => program::answer(self, subject, topic),
            Topic::Grammar(topic) => grammar::answer(subject, topic),
        });
        answer.unwrap_or_else(|declined| json::of(&declined))
    }
}
