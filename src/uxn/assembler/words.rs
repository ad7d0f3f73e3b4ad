//! Splits Uxntal into words, and drops its comments.

use super::{Problems, messages};
use crate::source::{Diagnostic, Sources, Span, lookalikes};

/// A run of characters between spaces, and the place that a message about it points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Word<'a> {
    /// Cuts a word that was read from a file in two.
    pub(super) fn split_at(self, at: usize) -> (Word<'a>, Word<'a>) {
        let (left, right) = self.text.split_at(at);
        let middle = self.span.start + at as u32;
        let left = Word { text: left, span: Span { end: middle, ..self.span } };
        (left, Word { text: right, span: Span { start: middle, ..self.span } })
    }
}

/// The words of a stretch of source that lie outside its comments.
pub fn split<'a>(sources: &'a Sources, stretch: Span, problems: &mut Problems) -> Vec<Word<'a>> {
    let mut words = Vec::new();
    let mut comment = stretch;
    let mut depth = 0;
    let mut start = stretch.start as usize;
    for text in sources.text(stretch).split(|character| character <= ' ') {
        let span = Span::new(stretch.file, start..start + text.len());
        start += text.len() + 1;
        match text {
            "" => {}
            "(" if depth > 0 => depth += 1,
            ")" if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            _ if !problems.allows_word(span) => return Vec::new(),
            _ if let Some(error) = hidden_space(sources, Word { text, span }) => {
                problems.report_lost_text(error);
            }
            _ if text.starts_with('(') => (comment, depth) = (span, 1),
            _ => words.push(Word { text, span }),
        }
    }
    if depth > 0 {
        problems.report_lost_text(messages::unclosed_comment(comment));
    }
    words
}

/// It would join two words into one name, with no other sign. In a string it is just text.
fn hidden_space(sources: &Sources, word: Word) -> Option<Diagnostic> {
    let is_suspect = !word.text.is_ascii() && !word.text.starts_with('"');
    let text = is_suspect.then(|| &sources.file(word.span.file).text)?;
    lookalikes::find(text, word.span, lookalikes::is_blank)
}
