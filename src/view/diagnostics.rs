//! Draws a diagnostic for a person, as one line, or as JSON.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};
use serde_json::{Value, json};

use crate::source::wording::visible;
use crate::source::{Diagnostic, FileId, Label, Severity, SourceFile, Sources, Span};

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
        let excerpt = Excerpt::around(sources, here.clone().map(|(_, label)| label.span));
        main = main.element(excerpt.snippet().annotations(here.map(|(kind, label)| {
            let text = (!label.text.is_empty()).then_some(label.text.as_str());
            kind.span(excerpt.range(label.span)).label(text)
        })));
    }
    main = main.elements(diagnostic.notes.iter().map(|note| Level::NOTE.message(inert(note))));

    let mut mended = Vec::new();
    for fix in &diagnostic.fixes {
        let spans = fix.edits.iter().map(|edit| edit.span);
        let excerpt = (!fix.edits.is_empty()).then(|| Excerpt::around(sources, spans));
        let Some(excerpt) = excerpt.filter(Excerpt::is_narrow) else {
            main = main.element(Level::HELP.message(inert(&fix.text)));
            continue;
        };
        let patches = fix.edits.iter().map(|edit| Patch::new(excerpt.range(edit.span), &edit.text));
        let source = excerpt.snippet().patches(patches);
        mended.push(Level::HELP.secondary_title(inert(&fix.text)).element(source));
    }
    let groups: Vec<Group> = std::iter::once(main).chain(mended).collect();
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&groups)
}

/// The renderer would pass an escape sequence in a note on to the terminal.
fn inert(text: &str) -> String {
    text.split('\n').map(visible).collect::<Vec<_>>().join("\n")
}

/// Some lines of a file. The renderer reads all that it is given, which for a whole large file
/// takes longer than checking it.
struct Excerpt<'a> {
    file: &'a SourceFile,
    first_line: usize,
    bytes: Range<usize>,
}

impl<'a> Excerpt<'a> {
    /// The lines that hold the spans, and one more on each side, which an edit may join them to.
    fn around(sources: &'a Sources, spans: impl Iterator<Item = Span>) -> Excerpt<'a> {
        let hull = spans.reduce(Span::hull).expect("there is a span");
        let file = sources.file(hull.file);
        let first_line = (file.line(hull.start as usize) - 1).max(1);
        let last_line = file.line(hull.end as usize) + 1;
        let bytes = file.line_start(first_line)..file.line_start(last_line + 1);
        Excerpt { file, first_line, bytes }
    }

    /// The renderer cuts a long line that has a caret, but would print a mended one whole, twice.
    fn is_narrow(&self) -> bool {
        const LONGEST_LINE: usize = 400;
        self.file.text[self.bytes.clone()].lines().all(|line| line.len() <= LONGEST_LINE)
    }

    fn snippet<T: Clone>(&self) -> Snippet<'a, T> {
        Snippet::source(&self.file.text[self.bytes.clone()])
            .line_start(self.first_line)
            .path(self.file.path.to_string_lossy())
    }

    fn range(&self, span: Span) -> Range<usize> {
        span.start as usize - self.bytes.start..span.end as usize - self.bytes.start
    }
}

/// `FILE:LINE:COL: error: text`.
pub fn short(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let span = diagnostic.primary.span;
    let (path, at) =
        (visible(&sources.file(span.file).path.to_string_lossy()), sources.position(span));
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
