//! A cache of the grammars that parse and check programs. Loading one takes longer than the rest of an
//! answer, so UBL's table is kept, and so are the last changed grammar and the last changed rules.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ublc_source::{Diagnostic, Sources};

use crate::dialect::{Dialect, DialectError};
use crate::explore::{Declined, EditorText};
use crate::semantics::AttributeGrammar;

/// The last text that was loaded, with the result or the reason for none.
type Last<Text, T> = Mutex<Option<(Text, Result<T, String>)>>;

#[derive(Default)]
pub struct Languages {
    own: OnceLock<Arc<Dialect>>,
    dialect: Last<String, Arc<Dialect>>,
    rules: Last<EditorText, AttributeGrammar>,
}

impl Languages {
    pub(super) fn dialect(&self, text: Option<&String>) -> Result<Arc<Dialect>, Declined> {
        match text {
            Some(text) => cached(&self.dialect, text, || build_dialect(text)),
            None => Ok(self.own.get_or_init(|| Dialect::ubl().into()).clone()),
        }
    }

    pub(super) fn rules(&self, file: &EditorText) -> Result<AttributeGrammar, Declined> {
        cached(&self.rules, file, || {
            let mut cause = String::new();
            let read = AttributeGrammar::read(&[(&file.name, &file.text)], |messages, rules| {
                cause = first_error(messages, rules.sources());
            });
            read.ok_or_else(|| {
                format!("Your rules in `{}` cannot check programs: {cause}.", file.name)
            })
        })
    }
}

fn cached<Text: Clone + PartialEq, T: Clone>(
    last: &Last<Text, T>,
    text: &Text,
    load: impl FnOnce() -> Result<T, String>,
) -> Result<T, Declined> {
    let mut kept = last.lock().unwrap_or_else(PoisonError::into_inner);
    kept.take_if(|(known, _)| known != text);
    kept.get_or_insert_with(|| (text.clone(), load())).1.clone().map_err(Declined::new)
}

fn first_error(messages: &[Diagnostic], sources: &Sources) -> String {
    let error = messages.iter().find(|message| message.is_error());
    let line = |error: &Diagnostic| sources.position(error.primary.span).line;
    error.map(|error| format!("in line {}, {}", line(error), error.message)).unwrap_or_default()
}

fn build_dialect(text: &str) -> Result<Arc<Dialect>, String> {
    let (mut sources, mut messages) = (Sources::default(), Vec::new());
    let file = sources.add("grammar.lalrpop", text);
    let cause = match Dialect::read(&sources, file, &mut messages) {
        Ok(dialect) => return Ok(dialect.into()),
        Err(DialectError::Conflicts(_)) => {
            "it has conflicts, which its Conflicts view explains".into()
        }
        Err(DialectError::Faulty) => first_error(&messages, &sources),
    };
    Err(format!("Your grammar cannot parse programs: {cause}."))
}
