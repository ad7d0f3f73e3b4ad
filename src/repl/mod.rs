//! A session of `ublc repl`, or the single entry of `ublc eval`. There is no separate interpreter:
//! each entry is compiled, and runs on Uxn in the memory that the previous entry left.
//!
//! An entry becomes the body of an act. A new variable starts as a local of that act, so that its
//! initialiser can run. Later entries see it as a top-level variable. The work for an entry depends
//! on what the entry uses and changes, and not on the length of the session.
//!
//! | File | Holds |
//! | --- | --- |
//! | [`entry`] | what a person has typed, and whether it is finished |
//! | [`items`], [`names`] | what has been declared, and which items use which |
//! | [`draft`] | an entry with the items that it needs, checked as one program |
//! | [`memory`] | the variables and other objects that pointers can reach, which never move |
//! | [`cache`] | the code of earlier entries, which later ones call |
//! | [`identities`], [`link`], [`rewrite`] | linking an entry with the memory and the cache |
//! | [`job`], [`monitoring`], [`value`] | an entry that is ready to run, its checks and its result; `finish` saves the memory that the run left |
//!
//! The collections are persistent data structures, so copying a session takes constant time. A
//! failed entry is undone by going back to such a copy.

mod cache;
mod draft;
pub mod entry;
mod identities;
mod items;
mod job;
mod link;
mod memory;
mod monitoring;
mod names;
mod rewrite;
mod value;

use ublc_source::{Diagnostic, Loader, Sources, has_errors};

use self::cache::Cache;
use self::draft::DraftPurpose;
pub use self::draft::EntryDraft;
use self::entry::ReplEntry;
use self::items::Items;
pub use self::job::Job;
use self::memory::{GlobalName, Memory};
use crate::dialect::Dialect;
use crate::driver::Language;
use crate::driver::Options;

#[derive(Clone)]
pub struct ReplSession<'a> {
    /// The file name that messages show for an entry.
    name: &'static str,
    loader: &'a dyn Loader,
    /// The grammar, which must be able to parse an expression alone.
    grammar: &'a Dialect,
    language: Language<'a>,
    options: Options,
    items: Items,
    memory: Memory,
    cache: Cache,
}

/// The messages about an entry, with the sources that they refer to.
pub struct Messages {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

pub enum EntryResult {
    Refused(Messages),
    /// The entry declared items, so there is nothing to run.
    Declared(Messages),
    Run(Box<Job>),
}

impl<'a> ReplSession<'a> {
    /// Starts an empty session. `grammar` is UBL's own grammar unless the language has a dialect.
    pub fn new(
        name: &'static str,
        loader: &'a dyn Loader,
        grammar: &'a Dialect,
        language: Language<'a>,
        options: Options,
    ) -> Self {
        let (items, memory, cache) = Default::default();
        ReplSession { name, loader, grammar, language, options, items, memory, cache }
    }

    pub fn reset(&mut self) {
        (self.items, self.memory, self.cache) = Default::default();
    }

    /// Returns the text of each item, from the oldest.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.items.texts()
    }

    /// Returns `None` for UBL's own grammar.
    pub fn dialect(&self) -> Option<&'a Dialect> {
        self.language.dialect
    }

    /// Handles one entry, which is items, a statement or an expression.
    pub fn enter(&mut self, text: &str) -> EntryResult {
        match ReplEntry::of(text, self.dialect()) {
            ReplEntry::Items(text) => self.declare(&text),
            ReplEntry::Statements(text) => self.compile(|session| session.draft_statements(&text)),
            ReplEntry::Expression(text) => self.evaluate(&text),
        }
    }

    pub fn evaluate(&self, expression: &str) -> EntryResult {
        self.compile(|session| session.draft_expression(expression, DraftPurpose::Run))
    }

    /// Checks an expression, and keeps its attribute instances if `is_recorded`.
    pub fn check_expression(&self, text: &str, is_recorded: bool) -> EntryDraft {
        self.draft_expression(
            text,
            if is_recorded { DraftPurpose::Record } else { DraftPurpose::Check },
        )
    }

    fn declare(&mut self, text: &str) -> EntryResult {
        let draft = self.draft_items(text);
        if has_errors(&draft.diagnostics) {
            return EntryResult::Refused(draft.into_messages());
        }
        self.adopt(&draft);
        EntryResult::Declared(draft.into_messages())
    }

    /// Keeps the items of a successful entry. It drops the variables and cached code that depend on
    /// the replaced items.
    fn adopt(&mut self, draft: &EntryDraft) {
        let change = &draft.change;
        change.replaced.iter().for_each(|name| self.memory.unbind(&GlobalName::own(name)));
        change.retyped.iter().for_each(|name| self.memory.retype(&GlobalName::own(name)));
        self.items = draft.items.clone();
        self.cache.evict([&change.replaced[..], &change.affected].concat(), &self.items);
    }
}
