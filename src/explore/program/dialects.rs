//! A cache of the grammars that parse programs. Building a parser table takes longer than the rest
//! of an answer, so the tables of UBL and of the last changed grammar are kept.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ublc_source::{Diagnostic, Sources};

use crate::dialect::{Dialect, DialectError};
use crate::explore::Declined;

type Built = Result<Arc<Dialect>, String>;

#[derive(Default)]
pub struct Dialects {
    own: OnceLock<Arc<Dialect>>,
    changed: Mutex<Option<(String, Built)>>,
}

impl Dialects {
    pub(super) fn get(&self, text: Option<&str>) -> Result<Arc<Dialect>, Declined> {
        let Some(text) = text else {
            return Ok(self.own.get_or_init(|| Dialect::ubl().into()).clone());
        };
        let mut kept = self.changed.lock().unwrap_or_else(PoisonError::into_inner);
        kept.take_if(|(known, _)| known != text);
        kept.get_or_insert_with(|| (text.into(), build(text))).1.clone().map_err(Declined::new)
    }
}

fn build(text: &str) -> Built {
    let (mut sources, mut messages) = (Sources::default(), Vec::new());
    let file = sources.add("grammar.lalrpop", text);
    let cause = match Dialect::read(&sources, file, &mut messages) {
        Ok(dialect) => return Ok(dialect.into()),
        Err(DialectError::Conflicts(_)) => {
            "it has conflicts, which its Conflicts view explains".into()
        }
        Err(DialectError::Faulty) => {
            let errors = messages.iter().filter(|message| message.is_error());
            let line = |error: &Diagnostic| sources.position(error.primary.span).line;
            errors
                .take(1)
                .map(|error| format!("in line {}, {}", line(error), error.message))
                .collect::<String>()
        }
    };
    Err(format!("Your grammar cannot parse programs: {cause}."))
}
