//! The fuzz targets, which `cargo fuzz` and the quick mutation tests call. Each target treats any
//! bytes as one kind of file, and processes them as a command would. It panics if it finds a bug.

mod grammars;
mod machine;
mod programs;
#[cfg(test)]
mod tests;

use ublc_document::ViewDocument;
use ublc_document::formats::{self, Format};
use ublc_source::render;
use ublc_source::{Diagnostic, FileId, MemoryLoader, Sources};

type FuzzTarget = fn(&[u8]);

/// Each target with its name.
pub const TARGETS: [(&str, FuzzTarget); 10] = [
    ("ubl", programs::ubl),
    ("repl", programs::repl),
    ("ag", programs::rules),
    ("uxntal", machine::uxntal),
    ("rom", machine::rom),
    ("events", machine::events),
    ("textbook", |bytes| grammars::grammar("g.txt", bytes)),
    ("yacc", |bytes| grammars::grammar("g.y", bytes)),
    ("lalrpop", |bytes| grammars::grammar("g.lalrpop", bytes)),
    ("sdd", grammars::definition),
];

/// Returns `None` if the bytes are not UTF-8. The loader lets the file include itself.
fn open(name: &str, bytes: &[u8]) -> Option<(Sources, FileId, MemoryLoader)> {
    let (mut sources, loader) = (Sources::default(), MemoryLoader::default().with(name, bytes));
    let file = sources.load(&loader, name.as_ref()).ok()?;
    Some((sources, file, loader))
}

/// Picks one of the choices, because trying all of them for each input would be slow. The input's
/// length decides, so the input stays an ordinary file with no extra header.
fn choose<T: Copy>(bytes: &[u8], choices: &[T]) -> T {
    choices[bytes.len() % choices.len()]
}

fn report(diagnostics: &[Diagnostic], sources: &Sources) {
    for diagnostic in render::most_important(diagnostics) {
        let drawn = render::human(diagnostic, sources, false);
        assert!(!drawn.contains('\x1b'), "the terminal would obey this: {drawn:?}");
        render::json(diagnostic, sources);
        let line = render::short(diagnostic, sources);
        assert!(!line.contains(char::is_control), "a short message is one plain line: {line:?}");
    }
}

/// Writes a document in one format. SVG and LaTeX are left out, because their graph layout is too
/// slow for fuzzing.
fn write(bytes: &[u8], document: &ViewDocument) {
    use Format::{Csv, Dot, Markdown, Text};
    formats::write(document, choose(&bytes[bytes.len() / 2..], &[Text, Markdown, Csv, Dot]));
}
