//! A program as Uxntal words. The assembler reads the words, and a person reads the same words
//! laid out under the source lines that they came from.

use std::fmt::{Display, Write};
use std::ops::Range;

use crate::source::{Sources, Span};
use crate::uxn::{Word, assembler};

/// Lines of code are broken before this column.
const WIDTH: usize = 80;
/// The most characters of a source line that a comment quotes, and the most bytes of one word
/// that the reference assembler reads.
const LONGEST_QUOTE: usize = 100;
pub const LONGEST_WORD: usize = 47;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Stands alone at the start of a line.
    Heading,
    /// Stands alone on an indented line.
    Label,
    /// Goes under a comment that quotes its source line.
    Code,
    /// Follows the word before it.
    Plain,
    /// Follows the word before it, even a label.
    Joined,
    /// Starts a line.
    First,
    /// Is no word for the assembler, and follows the word before it.
    Comment,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PartKind {
    Act(String),
    Variable(String),
    Constant(String),
    Text,
    Raw,
    Routines,
    /// The variables of an act, which may share their bytes with another's.
    Locals {
        act: String,
        bytes: usize,
    },
}

/// Something that takes memory.
#[derive(Clone, Debug)]
pub struct Part {
    pub kind: PartKind,
    pub span: Span,
    /// Indexes into [`Listing::words`].
    pub words: Range<usize>,
}

struct Entry {
    text: Range<usize>,
    span: Span,
    style: Style,
}

#[derive(Default)]
pub struct Listing {
    /// The text of every entry, end to end.
    text: String,
    entries: Vec<Entry>,
    word_count: usize,
    pub parts: Vec<Part>,
}

impl Listing {
    pub(super) fn add(&mut self, style: Style, span: Span, text: impl Display) {
        let start = self.text.len();
        _ = write!(self.text, "{text}");
        self.entries.push(Entry { text: start..self.text.len(), span, style });
        self.word_count += usize::from(style != Style::Comment);
    }

    pub(super) fn word_count(&self) -> usize {
        self.word_count
    }

    /// Makes a part of the words from `start` on.
    pub(super) fn add_part(&mut self, kind: PartKind, span: Span, start: usize) {
        self.parts.push(Part { kind, span, words: start..self.word_count });
    }

    pub fn words(&self) -> impl Iterator<Item = Word<'_>> {
        let words = self.entries.iter().filter(|entry| entry.style != Style::Comment);
        words.map(|entry| Word { text: &self.text[entry.text.clone()], span: entry.span })
    }

    /// The bytes that the program takes after the zero page, whether or not it fits.
    pub fn size(&self) -> usize {
        assembler::measure(self.words())
    }

    /// Each part with the bytes that it takes.
    pub fn sizes(&self) -> Vec<(&Part, usize)> {
        let words: Vec<Word> = self.words().collect();
        let size = |part: &Part| match part.kind {
            PartKind::Locals { bytes, .. } => bytes,
            _ => assembler::measure(words[part.words.clone()].iter().copied()),
        };
        self.parts.iter().map(|part| (part, size(part))).collect()
    }

    pub fn render(&self, sources: &Sources) -> String {
        let mut out = String::new();
        let (mut quoted, mut previous, mut line_start) = (None, Style::Heading, 0);
        for &Entry { ref text, span, style } in &self.entries {
            let text = &self.text[text.clone()];
            let mut starts_line = style != Style::Joined
                && matches!(previous, Style::Heading | Style::Label | Style::Comment)
                || style == Style::First
                || out.len() - line_start + text.len() >= WIDTH;
            if style == Style::Code {
                let line = sources.file(span.file).line(span.start as usize);
                if quoted.replace((span.file, line)) != Some((span.file, line)) {
                    _ = write!(
                        out,
                        "\n    ( {line}: {} )",
                        quotable(sources.file(span.file).line_text(line))
                    );
                    starts_line = true;
                }
            }
            let gap = match style {
                Style::Heading if out.is_empty() => "",
                Style::Heading if matches!(previous, Style::Heading | Style::Joined) => "\n",
                Style::Heading => "\n\n",
                Style::Label => "\n  ",
                Style::Code | Style::Plain | Style::Joined | Style::First if starts_line => {
                    "\n    "
                }
                _ => " ",
            };
            if gap != " " {
                line_start = out.len();
            }
            out.extend([gap, text]);
            previous = style;
        }
        out + "\n"
    }
}

/// A source line that cannot end the comment around it, nor open another.
fn quotable(line: &str) -> String {
    let line = line.trim();
    let end = line.char_indices().nth(LONGEST_QUOTE).map_or(line.len(), |(at, _)| at);
    let mut words: Vec<String> = Vec::new();
    for word in
        line[..end].split(|character: char| character <= ' ').filter(|word| !word.is_empty())
    {
        let mut quoted = String::new();
        for character in word.chars() {
            // Some assemblers take any byte past ASCII for a space.
            let follows_gap = quoted.chars().next_back().is_none_or(|last| !last.is_ascii());
            if matches!(character, '(' | ')')
                && follows_gap
                && (word.len() == 1 || !word.is_ascii())
            {
                quoted.push('\\');
            }
            quoted.push(character);
        }
        words.push(quoted);
    }
    words.join(" ") + if end < line.len() { " ..." } else { "" }
}
