//! Encodes errors and warnings for the list under an editor.

use ublc_source::render::most_important;
use ublc_source::{Diagnostic, Fix, Sources, Span};

use super::advice::for_page;
use super::answers::{Message, MessageFix};
use super::drawing::RangeConverter;

pub fn list(
    diagnostics: &[Diagnostic],
    sources: &Sources,
    places: &RangeConverter,
) -> Vec<Message> {
    let fix = |fix: &Fix| {
        // The page can change only the file in its editor.
        let edits = fix.edits.iter().map(|edit| Some((places.of(edit.span)?, edit.text.clone())));
        let edits: Option<Vec<_>> = edits.collect();
        MessageFix { text: for_page(&fix.text), edits: edits.unwrap_or_default() }
    };
    let position = |span: Span| {
        let at = sources.position(span);
        match places.of(span) {
            Some(_) => format!("{}:{}", at.line, at.column),
            None => format!("{}:{}:{}", sources.file(span.file).path.display(), at.line, at.column),
        }
    };
    let message = |diagnostic: &Diagnostic| {
        let span = diagnostic.primary.span;
        let place = places.of(span);
        let labels = [&diagnostic.primary].into_iter().chain(&diagnostic.related);
        let labels = labels.filter(|label| !diagnostic.message.contains(&label.text));
        let labels = labels.map(|label| match label.span == span {
            true => (label.text.clone(), place),
            false => (format!("{} {}", position(label.span), label.text), places.of(label.span)),
        });
        let notes = diagnostic.notes.iter().map(|note| (for_page(note), None));
        Message {
            severity: diagnostic.severity.name(),
            text: for_page(&diagnostic.message),
            position: position(span),
            place,
            notes: labels.chain(notes).collect(),
            fixes: diagnostic.fixes.iter().map(fix).collect(),
        }
    };
    most_important(diagnostics).map(message).collect()
}
