//! The questions that the page can ask. The page and the server come from the same build, so this
//! format may change in any release.

use serde::{Deserialize, Serialize};
use ublc_course::questions::Ask;
use ublc_document::formats::Format;
use ublc_workbench::tables::method::Method;

use super::Declined;
use crate::driver::Level;

/// The most bytes of a program, a grammar or an input. The limit bounds the work for one question.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Question {
    pub subject: QuestionSubject,
    pub topic: Topic,
}

/// What an editor holds.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
#[cfg_attr(test, ts(rename = "File"))]
pub struct EditorText {
    /// A file's name, with no folder.
    pub name: String,
    pub text: String,
    /// A program's standard input, or what a grammar parses.
    pub input: Option<String>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
pub struct QuestionSubject {
    pub file: EditorText,
    /// The grammar that parses a program, if it is not UBL's own.
    pub dialect: Option<String>,
    /// The file that adds to the attribute grammar or changes it.
    pub rules: Option<EditorText>,
    pub drops_assertions: bool,
    /// The page's other files that the program may use or embed: each name, and its bytes in base64.
    pub files: Vec<(String, String)>,
}

impl QuestionSubject {
    pub fn check_size(&self) -> Result<(), Declined> {
        let rules = self.rules.as_ref().map(|rules| &rules.text);
        let texts = [Some(&self.file.text), self.file.input.as_ref(), self.dialect.as_ref(), rules];
        if texts.into_iter().flatten().any(|text| text.len() > MAX_TEXT_BYTES) {
            let reason = format!("The explorer takes texts of at most {MAX_TEXT_BYTES} bytes.");
            return Err(Declined::new(reason));
        }
        Ok(())
    }
}

#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "about", rename_all = "lowercase")]
pub enum Topic {
    Program(ProgramTopic),
    Grammar(GrammarTopic),
    /// A question of the kind that an assignment has. The seed chooses its input or its subject.
    Practice {
        #[cfg_attr(test, ts(type = "string"))]
        ask: Ask,
        method: MethodName,
        seed: u64,
        wants: PracticeRequest,
    },
    Lesson {
        name: String,
    },
    /// The site's page, which its build asks for. The core does not hold the page's files, so that
    /// visitors do not get them twice.
    Page {
        template: String,
        /// Each script and style, with its name.
        files: Vec<(String, String)>,
        /// Each module's name, and the name of its file.
        modules: Vec<(String, String)>,
    },
}

#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "for", rename_all = "lowercase")]
pub enum PracticeRequest {
    /// A new grammar or definition, for the editor.
    Subject,
    Paper,
    Key,
    Marks {
        rows: Vec<Vec<String>>,
    },
}

impl From<ProgramTopic> for Topic {
    fn from(topic: ProgramTopic) -> Topic {
        Topic::Program(topic)
    }
}

impl From<GrammarTopic> for Topic {
    fn from(topic: GrammarTopic) -> Topic {
        Topic::Grammar(topic)
    }
}

#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "lowercase")]
pub enum ProgramTopic {
    /// The colours, the messages and the acts.
    Check,
    Tokens,
    /// The parser's table, which depends on the dialect alone.
    Table,
    Trace,
    Ast {
        form: AstForm,
    },
    Symbols {
        level: LevelName,
    },
    /// `only` has names with commas between them, or is `None` for all.
    Attrs {
        only: Option<String>,
    },
    /// The chain of instances behind one. `node` is an index into the tree of `Attrs`.
    Causes {
        node: usize,
        attribute: String,
    },
    Rules,
    /// The text of the built-in rules, and the messages about the user's.
    RulesFile,
    /// `after` names a pass, or is empty for the last.
    Cfg {
        level: LevelName,
        act: String,
        after: String,
    },
    Tal {
        level: LevelName,
    },
    Dis {
        level: LevelName,
    },
    /// The files that a build writes.
    Outputs {
        level: LevelName,
    },
    /// A stage as a file. `act`, `after`, `form` and `only` are as in the stage's own topic.
    Export {
        stage: ProgramFigure,
        format: FormatName,
        level: LevelName,
        act: String,
        after: String,
        form: AstForm,
        only: String,
    },
    /// A run, with the machine at each step of one of its windows.
    Run {
        level: LevelName,
        window: u64,
    },
    /// The report of a checked run, if a check fails.
    Verdict {
        level: LevelName,
    },
    /// The checked ROM for the player, with the table of its checks.
    Checked {
        level: LevelName,
    },
    /// The report of a fault that the player has found in that ROM.
    Explain {
        level: LevelName,
        fault: String,
    },
    /// `events` is a script for a program that draws.
    Debug {
        events: String,
        request: DebugRequest,
    },
}

/// Each is about the debugger's build. Its run is always the same, so a step's number names a moment.
#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "for", rename_all = "lowercase")]
pub enum DebugRequest {
    Rom,
    Run {
        window: u64,
    },
    /// The calls, and the variables of one of them. `open` lists the expressions whose parts are shown.
    Inspect {
        at: DebugMoment,
        frame: usize,
        watches: Vec<String>,
        open: Vec<String>,
    },
    /// Each breakpoint is a line of the editor, and a condition that may be empty.
    Travel {
        at: DebugMoment,
        frame: usize,
        motion: MotionName,
        is_backward: bool,
        breakpoints: Vec<(usize, String)>,
        watchpoints: Vec<String>,
    },
    /// Goes to the last write to the place that an expression names.
    Writer {
        at: DebugMoment,
        frame: usize,
        expression: String,
    },
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DebugMoment {
    pub step: u64,
    /// The address of the instruction whose write has led here.
    pub writer: Option<u16>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum MotionName {
    Continue,
    Over,
    Into,
    Out,
}

#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "lowercase")]
pub enum GrammarTopic {
    /// The messages and the nonterminals.
    Check,
    /// The numbered rules, which need no table.
    Rules,
    Class {
        method: MethodName,
    },
    Conflicts {
        method: MethodName,
    },
    /// The text with the fixes that keep its language.
    Fix {
        method: MethodName,
    },
    /// Every tree of the input, and its derivations.
    Trees {
        method: MethodName,
    },
    /// The shortest sentences, or random ones if there is a seed.
    Sentences {
        count: usize,
        seed: Option<u64>,
    },
    /// `steps` has names with commas between them. `notation` is empty for the grammar's own.
    Transform {
        steps: String,
        notation: String,
    },
    /// The differences from an older grammar.
    Diff {
        method: MethodName,
        old: EditorText,
    },
    Export {
        figure: GrammarFigure,
        format: FormatName,
        method: MethodName,
        centre: Option<usize>,
        recover: bool,
    },
    Sets,
    /// Why a nonterminal's sets are as they are.
    WhySets {
        row: usize,
    },
    Table {
        method: MethodName,
    },
    /// Why each cell of a row is as it is.
    WhyRow {
        method: MethodName,
        row: usize,
    },
    Automaton {
        method: MethodName,
        centre: Option<usize>,
        closures: bool,
        arrows: bool,
    },
    /// The item sets as a list, without their transitions.
    States {
        method: MethodName,
    },
    Trace {
        method: MethodName,
    },
    /// A parse that goes on after its errors.
    Recovery {
        method: MethodName,
    },
    Eval,
    /// The faults in an exercise. Each row comes with what was written in its cells.
    Marks {
        sheet: SheetName,
        rows: Vec<(usize, Vec<String>)>,
    },
    /// The usual spellings of an exercise's entries, which a handout marks with.
    Phrases {
        sheet: SheetName,
    },
}

/// `first`, `follow`, or the method of a table.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum SheetName {
    First,
    Follow,
    #[serde(untagged)]
    Table(MethodName),
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum AstForm {
    Plain,
    Binary,
    Parens,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum ProgramFigure {
    Tokens,
    Trace,
    Tree,
    Ast,
    Symbols,
    Attrs,
    Rules,
    Cfg,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum GrammarFigure {
    Class,
    Sets,
    Table,
    Automaton,
    Conflicts,
    Parse,
    Trees,
    Eval,
    Dependencies,
}

/// Declares a serialisable copy of one of the library's enums, so that the public API does not
/// depend on serde.
macro_rules! names {
    ($name:ident for $original:ident { $($variant:ident = $text:literal),* }) => {
        #[derive(Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
        pub enum $name { $(#[serde(rename = $text)] $variant),* }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];

            pub fn get(self) -> $original {
                match self { $($name::$variant => $original::$variant),* }
            }
        }

        impl From<$original> for $name {
            fn from(original: $original) -> $name {
                let twin = $name::ALL.iter().find(|name| name.get() == original);
                *twin.expect("each variant is listed below")
            }
        }
    };
}

names! { FormatName for Format { Svg = "svg", Latex = "latex", Csv = "csv", Dot = "dot", Markdown = "markdown", Text = "text" } }
names! { LevelName for Level { O0 = "O0", O2 = "O2", Os = "Os" } }
names! { MethodName for Method { Ll1 = "ll1", Lr0 = "lr0", Slr = "slr", Lalr = "lalr", Ielr = "ielr", Lr1 = "lr1" } }
