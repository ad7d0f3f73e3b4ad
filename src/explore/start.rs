//! The initial state of the page.

use serde::Serialize;
use ublc_course::questions::Ask;
use ublc_source::Sources;
use ublc_workbench::limits::Limits;
use ublc_workbench::read::load;
use ublc_workbench::rewriter::RewriteStep;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;

use super::question::{LevelName, MethodName};
use super::{EditorText, gallery, lessons};
use crate::driver::Options;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Tab {
    Home,
    Program,
    Grammar,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Start {
    tab: Tab,
    /// The name and the title of each lesson.
    lessons: Vec<(&'static str, &'static str)>,
    /// The name and the purpose of each transformation.
    steps: Vec<(&'static str, &'static str)>,
    /// The name and the title of each kind of question, and whether it hides its subject.
    asks: Vec<(&'static str, &'static str, bool)>,
    /// Each list starts with the file that the user opened, followed by the examples.
    pub(super) programs: Vec<EditorText>,
    pub(super) grammars: Vec<EditorText>,
    /// Whether the first grammar parses the programs.
    pub(super) dialect: bool,
    /// The file that adds to the attribute grammar or changes it.
    pub(super) rules: Option<EditorText>,
    pub(super) drops_assertions: bool,
    level: LevelName,
    pub(super) method: MethodName,
    /// Whether the user opened files that are left out, because the request lacked the secret.
    pub withholds_files: bool,
}

impl Start {
    pub fn new(options: &Options, method: Method) -> Start {
        Start {
            tab: Tab::Home,
            lessons: lessons::titles(),
            steps: RewriteStep::NAMED.map(|(name, _, purpose)| (name, purpose)).into(),
            asks: Ask::ALL.map(|(ask, name, title)| (name, title, ask.hides_subject())).into(),
            programs: gallery::programs(),
            grammars: gallery::grammars(),
            dialect: false,
            rules: None,
            drops_assertions: !options.assertions,
            level: options.level.into(),
            method: method.into(),
            withholds_files: false,
        }
    }

    /// Puts a file in a tab's editor, and selects that tab.
    pub fn open(&mut self, tab: Tab, mut file: EditorText) {
        file.text = tidy(&file.text);
        let list = if tab == Tab::Program { &mut self.programs } else { &mut self.grammars };
        if let Some(same) = list.iter().position(|example| tidy(&example.text) == file.text) {
            file.input = file.input.or(list.remove(same).input);
        }
        list.insert(0, file);
        self.tab = tab;
    }

    /// Starts with the method that the first grammar's own generator uses.
    pub fn follow_grammar(&mut self) {
        let mut sources = Sources::default();
        let file = sources.add(&self.grammars[0].name, &self.grammars[0].text);
        let reduced = load(&sources, file, Default::default(), &Limits::USUAL).0;
        let own = reduced
            .and_then(|it| GrammarAnalysis::new(&it.grammar, Limits::USUAL).own_method().ok());
        self.method = own.unwrap_or_default().into();
    }

    /// Opens a changed `ubl.lalrpop`, and uses it to parse the programs.
    pub fn open_dialect(&mut self, file: EditorText) {
        self.open(Tab::Grammar, file);
        (self.dialect, self.tab) = (true, Tab::Program);
    }

    /// Uses a `.ag` file to check the programs.
    pub fn open_rules(&mut self, file: EditorText) {
        (self.rules, self.tab) =
            (Some(EditorText { text: tidy(&file.text), ..file }), Tab::Program);
    }
}

/// A browser's editor uses only LF as a line end.
fn tidy(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
