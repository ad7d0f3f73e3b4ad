//! An editor names a place by its line and its UTF-16 units, where the compiler counts bytes.

use gen_lsp_types::{Position, Range};

use crate::source::{SourceFile, Sources, Span};

pub fn position(file: &SourceFile, offset: usize) -> Position {
    let line = file.line(offset);
    let units = file.text[file.line_start(line)..offset].encode_utf16().count();
    Position { line: line as u32 - 1, character: units as u32 }
}

pub fn range(sources: &Sources, span: Span) -> Range {
    let file = sources.file(span.file);
    Range { start: position(file, span.range().start), end: position(file, span.range().end) }
}

/// A place past the end of its line is at that end, and one inside a character is before it.
pub fn offset(text: &str, position: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let line = text[start..].lines().next().unwrap_or_default();
    let mut units = 0;
    let is_reached = |character: char| {
        units += character.len_utf16();
        units > position.character as usize
    };
    start + line.find(is_reached).unwrap_or(line.len())
}
