//! Holds the text of every file in one compilation, and converts offsets to lines and columns.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{FileId, LoadError, Loader, Span};

/// The most bytes that one source file may hold. The limit keeps offsets within 32 bits, and stops
/// the reading of an endless stream.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// A line and a column, both counted from 1. The column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug)]
pub struct SourceFile {
    /// The path as the user spelled it, which is how messages show it.
    pub path: PathBuf,
    /// Shared, so that a reader can hold the text while it loads further files.
    pub text: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
    /// The number of characters before each block of `STRIDE` bytes.
    character_counts: OnceLock<Vec<usize>>,
}

/// Computing a column counts characters from the start of a block of this many bytes. So it is fast
/// even in a very long line.
const STRIDE: usize = 256;

fn count_characters(bytes: &[u8]) -> usize {
    let is_continuation = |byte: u8| byte & 0xc0 == 0x80;
    bytes.iter().filter(|&&byte| !is_continuation(byte)).count()
}

impl SourceFile {
    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let later = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(later).collect()
        })
    }

    /// Returns the line that holds a byte offset, counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// Returns the offset at which a line starts. For a line after the last, returns the end of the
    /// text.
    pub fn line_start(&self, line: usize) -> usize {
        let start = self.line_starts().get(line - 1);
        start.copied().unwrap_or(self.text.len())
    }

    /// Returns a line's text, without its line end.
    pub fn line_text(&self, line: usize) -> &str {
        self.text[self.line_start(line)..self.line_start(line + 1)].trim_end_matches(['\r', '\n'])
    }

    pub fn position(&self, offset: usize) -> LineColumn {
        let line = self.line(offset);
        let column = self.characters_before(offset) - self.characters_before(self.line_start(line));
        LineColumn { line, column: column + 1 }
    }

    fn characters_before(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let counts = self.character_counts.get_or_init(|| {
            let totals = bytes.chunks(STRIDE).scan(0, |total, stretch| {
                *total += count_characters(stretch);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        counts[offset / STRIDE] + count_characters(&bytes[offset - offset % STRIDE..offset])
    }
}

#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    /// Adds a text. A byte order mark is dropped, so no later stage meets one.
    pub fn add(&mut self, path: impl Into<PathBuf>, text: &str) -> FileId {
        self.files.push(SourceFile {
            path: path.into(),
            text: text.strip_prefix('\u{feff}').unwrap_or(text).into(),
            line_starts: OnceLock::new(),
            character_counts: OnceLock::new(),
        });
        FileId(self.files.len() as u32 - 1)
    }

    /// Reads a UTF-8 file through `loader` and adds it.
    pub fn load(&mut self, loader: &dyn Loader, path: &Path) -> Result<FileId, LoadError> {
        let bytes = loader.read(path, MAX_SOURCE_BYTES)?;
        let text = str::from_utf8(&bytes).map_err(|error| {
            let valid = &bytes[..error.valid_up_to()];
            let line = valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
            LoadError::NotUtf8 { line }
        })?;
        Ok(self.add(path, text))
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    #[inline]
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    #[inline]
    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    /// Returns where a span starts.
    pub fn position(&self, span: Span) -> LineColumn {
        self.file(span.file).position(span.start as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MemoryLoader;

    #[test]
    fn columns_count_characters_and_skip_the_byte_order_mark() {
        let mut sources = Sources::default();
        let id = sources.add("a", "\u{feff}가나 x\r\ny");
        let file = sources.file(id);
        assert_eq!(file.position(7), LineColumn { line: 1, column: 4 });
        assert_eq!(file.position(10), LineColumn { line: 2, column: 1 });
        assert_eq!((file.line_text(1), file.line_text(2)), ("가나 x", "y"));
    }

    #[test]
    fn a_file_that_is_not_utf8_names_the_line() {
        let loader = MemoryLoader::default().with("a", b"ok\n\xe9t\xe9".as_slice());
        let error = Sources::default().load(&loader, Path::new("a"));
        assert!(matches!(error, Err(LoadError::NotUtf8 { line: 2 })));
    }
}
