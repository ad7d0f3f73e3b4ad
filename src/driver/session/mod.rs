//! A session of `ublc repl`, or the one entry of `ublc eval`. There is no second evaluator: each
//! entry is compiled as a whole program, and runs on Uxn.
//!
//! That program has every item that has been entered, and an act that holds the entry. A variable is
//! first a local of that act, so its initialiser can run, and from then on is a top-level one. The
//! [`memory`] makes each variable start as the last program left it.

mod draft;
mod items;
mod job;
mod memory;
mod value;

pub use self::draft::Draft;
use self::items::Item;
pub use self::job::Job;
use self::memory::Memory;
use super::Options;
use crate::source::{Diagnostic, Loader, Sources, has_errors};
use crate::syntax::Dialect;
use crate::syntax::entry::Entry;

#[derive(Clone)]
pub struct Session<'a> {
    /// What messages call an entry.
    name: &'static str,
    loader: &'a dyn Loader,
    /// It can parse an expression alone.
    grammar: &'a Dialect,
    is_dialect: bool,
    options: Options,
    items: Vec<Item>,
    memory: Memory,
}

/// What there is to say about an entry.
pub struct Messages {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

pub enum Step {
    Refused(Messages),
    /// The entry was items, which have nothing to run.
    Declared(Messages),
    Run(Box<Job>),
}

impl<'a> Session<'a> {
    /// `grammar` is UBL's own unless `is_dialect`.
    pub fn new(
        name: &'static str,
        loader: &'a dyn Loader,
        grammar: &'a Dialect,
        is_dialect: bool,
        options: Options,
    ) -> Self {
        Session {
            name,
            loader,
            grammar,
            is_dialect,
            options,
            items: Vec::new(),
            memory: Memory::default(),
        }
    }

    pub fn reset(&mut self) {
        (self.items, self.memory) = Default::default();
    }

    /// The text of each item, as the next program will have it.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| item.text.as_str())
    }

    /// `None` for UBL's own grammar.
    pub fn dialect(&self) -> Option<&'a Dialect> {
        self.is_dialect.then_some(self.grammar)
    }

    /// Takes items, a statement or an expression.
    pub fn enter(&mut self, text: &str) -> Step {
        match Entry::of(text, self.dialect()) {
            Entry::Items(text) => self.declare(&text),
            Entry::Statements(text) => self.compile(self.draft_statements(&text)),
            Entry::Expression(text) => self.evaluate(&text),
        }
    }

    pub fn evaluate(&self, expression: &str) -> Step {
        self.compile(self.draft_expression(expression, false))
    }

    fn declare(&mut self, text: &str) -> Step {
        let draft = self.draft_items(text);
        if has_errors(&draft.diagnostics) {
            return Step::Refused(draft.into_messages());
        }
        self.items = draft.items.clone();
        Step::Declared(draft.into_messages())
    }

    /// Keeps what a job has left in `ram`, once it has run to its end. Gives its value, if it has one.
    pub fn finish(&mut self, job: Job, ram: &[u8]) -> Option<String> {
        let value = job.value(ram);
        self.memory = job.layout.read(ram);
        self.items = job.draft.items;
        value
    }
}
