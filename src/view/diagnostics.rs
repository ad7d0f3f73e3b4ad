//! Draws a diagnostic for a person, as one line, or as JSON.

use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};
use serde_json::{Value, json};

use crate::source::{Diagnostic, FileId, Label, Severity, Sources, Span};

/// The most messages that are shown for one build.
pub const MAX_MESSAGES: usize = 100;

/// The diagnostics to show, in order. If there are too many, warnings give way to errors.
pub fn most_important(diagnostics: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    let mut shown: Vec<usize> = (0..diagnostics.len()).collect();
    shown.sort_by_key(|&index| !diagnostics[index].is_error());
    shown.truncate(MAX_MESSAGES);
    shown.sort_unstable();
    shown.into_iter().map(|index| &diagnostics[index])
}

/// The source with carets, labels, notes and mended lines.
pub fn human(diagnostic: &Diagnostic, sources: &Sources, colour: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut main = Group::with_title(level.primary_title(&diagnostic.message));
    let primary = std::iter::once((AnnotationKind::Primary, &diagnostic.primary));
    let related = diagnostic.related.iter().map(|label| (AnnotationKind::Context, label));
    let labels: Vec<(AnnotationKind, &Label)> = primary.chain(related).collect();
    let mut files: Vec<FileId> = Vec::new();
    for (_, label) in &labels {
        if !files.contains(&label.span.file) {
            files.push(label.span.file);
        }
    }
    for file in files {
        let here = labels.iter().filter(|(_, label)| label.span.file == file);
        main = main.element(snippet(sources, file).annotations(here.map(|(kind, label)| {
            let text = (!label.text.is_empty()).then_some(label.text.as_str());
            kind.span(label.span.range()).label(text)
        })));
    }
    main = main.elements(diagnostic.notes.iter().map(|note| Level::NOTE.message(note)));

    let mut mended = Vec::new();
    for fix in &diagnostic.fixes {
        let Some(first) = fix.edits.first() else {
            main = main.element(Level::HELP.message(&fix.text));
            continue;
        };
        let patches = fix.edits.iter().map(|edit| Patch::new(edit.span.range(), &edit.text));
        let source = snippet(sources, first.span.file).patches(patches);
        mended.push(Level::HELP.secondary_title(&fix.text).element(source));
    }
    let groups: Vec<Group> = std::iter::once(main).chain(mended).collect();
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&groups)
}

fn snippet<T: Clone>(sources: &Sources, file: FileId) -> Snippet<'_, T> {
    let file = sources.file(file);
    Snippet::source(&*file.text).path(file.path.to_string_lossy())
}

/// `FILE:LINE:COL: error: text`.
pub fn short(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let span = diagnostic.primary.span;
    let (path, at) = (sources.file(span.file).path.display(), sources.position(span));
    let (severity, message) = (diagnostic.severity.name(), &diagnostic.message);
    format!("{path}:{}:{}: {severity}: {message}", at.line, at.column)
}

/// One JSON object on one line.
pub fn json(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let place = |span: Span, key: &str, text: &str| -> Value {
        let (start, end) = (sources.position(span), sources.position(span.after()));
        json!({
            "file": sources.file(span.file).path.to_string_lossy(),
            "line": start.line,
            "column": start.column,
            "end_line": end.line,
            "end_column": end.column,
            key: text,
        })
    };
    let mut object = place(diagnostic.primary.span, "label", &diagnostic.primary.text);
    object["severity"] = diagnostic.severity.name().into();
    object["code"] = diagnostic.code.into();
    object["message"] = diagnostic.message.as_str().into();
    object["notes"] = diagnostic.notes.as_slice().into();
    let related = diagnostic.related.iter();
    object["related"] = related.map(|label| place(label.span, "label", &label.text)).collect();
    object["fixes"] = (diagnostic.fixes.iter())
        .map(|fix| {
            let edits = fix.edits.iter().map(|edit| place(edit.span, "text", &edit.text));
            json!({ "message": fix.text, "edits": edits.collect::<Value>() })
        })
        .collect();
    object.to_string()
}
