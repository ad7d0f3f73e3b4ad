//! Errors and warnings, for the list under an editor.

use super::drawing::Places;
use crate::source::{Diagnostic, Fix, Sources};
use crate::view::diagnostics::most_important;
use crate::view::json::{self, Json};

pub fn list(diagnostics: &[Diagnostic], sources: &Sources, places: &Places) -> Vec<Json> {
    let fix = |fix: &Fix| {
        // The page can change only the file in its editor.
        let edits = fix.edits.iter().map(|edit| Some((places.of(edit.span)?, &edit.text)));
        let edits: Option<Vec<_>> = edits.collect();
        json::object! { "text": fix.text, "edits": edits.unwrap_or_default() }
    };
    let message = |diagnostic: &Diagnostic| {
        let span = diagnostic.primary.span;
        let (place, at) = (places.of(span), sources.position(span));
        let position = match place {
            Some(_) => format!("{}:{}", at.line, at.column),
            None => format!("{}:{}:{}", sources.file(span.file).path.display(), at.line, at.column),
        };
        let labels = [&diagnostic.primary].into_iter().chain(&diagnostic.related);
        let labels = labels.filter(|label| !diagnostic.message.contains(&label.text));
        let labels = labels.map(|label| (&label.text, places.of(label.span)));
        let notes = diagnostic.notes.iter().map(|note| (note, None));
        json::object! {
            "severity": diagnostic.severity.name(),
            "text": diagnostic.message,
            "position": position,
            "place": place,
            "notes": labels.chain(notes).collect::<Vec<_>>(),
            "fixes": diagnostic.fixes.iter().map(fix).collect::<Vec<_>>(),
        }
    };
    most_important(diagnostics).map(message).collect()
}
