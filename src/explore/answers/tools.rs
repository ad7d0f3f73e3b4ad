//! The answers that make something: a changed grammar, sentences, a program's files, and a lesson.

use serde::Serialize;
#[cfg(test)]
use ts_rs::TS;

use super::{Block, Message};
use crate::explore::EditorText;

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct NewGrammar {
    /// `None` if the messages say why there is none.
    pub text: Option<String>,
    pub remarks: Vec<String>,
    pub messages: Vec<Message>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Sentences {
    /// Each is an input for the parser.
    pub sentences: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Trees {
    pub input: String,
    pub blocks: Vec<Block>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Outputs {
    /// The bytes in base64.
    pub rom: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Markup {
    Text {
        text: String,
    },
    Element {
        tag: &'static str,
        children: Vec<Markup>,
    },
    Lesson {
        name: String,
        children: Vec<Markup>,
    },
    /// A text that the page can show live. `printed` is what the lesson shows in its place.
    Example {
        file: EditorText,
        rules: Option<EditorText>,
        fields: Vec<(&'static str, String)>,
        printed: Option<String>,
        children: Vec<Markup>,
    },
}
