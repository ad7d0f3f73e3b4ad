//! The assembly listing: a program as Uxntal words. The assembler reads the words, and a person
//! reads the same words under the source lines that they came from.

use std::fmt::{Display, Write};
use std::ops::Range;

use ublc_source::{Sources, Span};
use ublc_uxn::{UxntalWord, assembler};

use super::{CheckLayout, SymbolLocations};
use crate::ir::ActId;

/// Lines of code are broken before this column, the usual width of a terminal.
const WIDTH: usize = 80;
/// The most characters of a source line that a comment quotes. The limit is only for readability.
const LONGEST_QUOTE: usize = 100;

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
    /// A comment. The assembler does not see it, and it follows the word before it.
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
pub struct ListingPart {
    pub kind: PartKind,
    pub span: Span,
    /// Indexes into [`Listing::words`].
    pub words: Range<usize>,
}

/// An act that has code of its own.
pub struct ActPart {
    pub id: ActId,
    /// An index into [`Listing::parts`].
    pub part: usize,
    pub is_deep: bool,
    /// Acts that call each other have the same group.
    pub group: usize,
}

struct ListingEntry {
    text: Range<usize>,
    span: Span,
    style: Style,
}

#[derive(Default)]
pub struct Listing {
    /// The text of every entry, end to end.
    text: String,
    entries: Vec<ListingEntry>,
    word_count: usize,
    pub parts: Vec<ListingPart>,
    pub acts: Vec<ActPart>,
    /// Empty unless the program follows variables.
    pub places: SymbolLocations,
    /// Empty unless the program is checked.
    pub checks: CheckLayout,
}

/// A line of the text.
#[derive(Default)]
pub struct ListingLine {
    /// In spaces.
    pub indent: usize,
    /// Each with its source, and its index in [`Listing::words`] unless it is a comment.
    pub words: Vec<(String, Span, Option<usize>)>,
}

impl Listing {
    pub(super) fn add(&mut self, style: Style, span: Span, text: impl Display) {
        let start = self.text.len();
        _ = write!(self.text, "{text}");
        self.end_entry(style, span, start);
    }

    pub(super) fn add_pieces(&mut self, style: Style, span: Span, pieces: &[&str]) {
        let start = self.text.len();
        self.text.extend(pieces.iter().copied());
        self.end_entry(style, span, start);
    }

    fn end_entry(&mut self, style: Style, span: Span, start: usize) {
        self.entries.push(ListingEntry { text: start..self.text.len(), span, style });
        self.word_count += usize::from(style != Style::Comment);
    }

    pub(super) fn word_count(&self) -> usize {
        self.word_count
    }

    /// Makes a part of the words from `start` on.
    pub(super) fn add_part(&mut self, kind: PartKind, span: Span, start: usize) {
        self.parts.push(ListingPart { kind, span, words: start..self.word_count });
    }

    /// Adds a byte to an empty program. A ROM omits its trailing zeros, `BRK` is zero, and
    /// emulators do not load an empty file.
    pub fn keep_from_being_empty(&mut self, span: Span) {
        self.add(Style::First, span, "01");
        self.add(Style::Comment, span, "( a ROM cannot be empty )");
    }

    pub fn words(&self) -> impl Iterator<Item = UxntalWord<'_>> {
        let words = self.entries.iter().filter(|entry| entry.style != Style::Comment);
        words.map(|entry| UxntalWord { text: &self.text[entry.text.clone()], span: entry.span })
    }

    /// The bytes that the program takes after the zero page, whether or not it fits.
    pub fn size(&self) -> usize {
        assembler::measure(self.words())
    }

    /// Each part with the bytes that it takes.
    pub fn sizes(&self) -> Vec<(&ListingPart, usize)> {
        let words: Vec<UxntalWord> = self.words().collect();
        let size = |part: &ListingPart| match part.kind {
            PartKind::Locals { bytes, .. } => bytes,
            _ => assembler::measure(words[part.words.clone()].iter().copied()),
        };
        self.parts.iter().map(|part| (part, size(part))).collect()
    }

    /// A copy to be printed, with another text for each word.
    pub(super) fn reworded(&self, mut reword: impl FnMut(usize, &str) -> String) -> Listing {
        let mut copy = Listing::default();
        for &ListingEntry { ref text, span, style } in &self.entries {
            match (style, &self.text[text.clone()]) {
                (Style::Comment, text) => copy.add(style, span, text),
                (_, text) => copy.add(style, span, reword(copy.word_count, text)),
            }
        }
        copy
    }

    pub fn render(&self, sources: &Sources) -> String {
        let mut out = String::new();
        self.lay_out(sources, |gap, text, _, _| out.extend([gap, text]));
        out + "\n"
    }

    /// The same text, a word at a time.
    pub fn lines(&self, sources: &Sources) -> Vec<ListingLine> {
        let (mut lines, mut indices) = (vec![ListingLine::default()], 0..);
        self.lay_out(sources, |gap, text, span, style| {
            let indents = gap.split('\n').skip(1).map(str::len);
            lines.extend(indents.map(|indent| ListingLine { indent, words: Vec::new() }));
            let (last, index) =
                (lines.len() - 1, (style != Style::Comment).then(|| indices.next()));
            lines[last].words.push((text.into(), span, index.flatten()));
        });
        lines
    }

    /// Calls `write` for each word and comment, with the white space before it.
    fn lay_out(&self, sources: &Sources, mut write: impl FnMut(&str, &str, Span, Style)) {
        let (mut quoted, mut previous, mut width) = (None, Style::Heading, 0);
        for (index, &ListingEntry { ref text, span, style }) in self.entries.iter().enumerate() {
            let text = &self.text[text.clone()];
            let mut starts_line = style != Style::Joined
                && matches!(previous, Style::Heading | Style::Label | Style::Comment)
                || style == Style::First
                || width + text.len() >= WIDTH;
            if style == Style::Code {
                let file = sources.file(span.file);
                let line = file.line(span.start as usize);
                if quoted.replace((span.file, line)) != Some((span.file, line)) {
                    let (start, source) = (file.line_start(line), file.line_text(line));
                    let whole = Span::new(span.file, start..start + source.len());
                    // The first word comes from the main file, whose lines need no name.
                    let name =
                        file.path.file_name().filter(|_| span.file != self.entries[0].span.file);
                    let name =
                        name.map_or(String::new(), |it| quotable(&it.to_string_lossy()) + ":");
                    let comment = format!("( {name}{line}: {} )", quotable(source));
                    write("\n    ", &comment, whole, Style::Comment);
                    starts_line = true;
                }
            }
            // A public label and its comment stand directly above the act's own label.
            let follows_heading = previous == Style::Comment
                && index > 1
                && self.entries[index - 2].style == Style::Heading;
            let gap = match style {
                Style::Heading if index == 0 => "",
                Style::Heading
                    if matches!(previous, Style::Heading | Style::Joined) || follows_heading =>
                {
                    "\n"
                }
                Style::Heading => "\n\n",
                Style::Label => "\n  ",
                Style::Code | Style::Plain | Style::Joined | Style::First if starts_line => {
                    "\n    "
                }
                _ => " ",
            };
            width = if gap == " " { width } else { 0 } + gap.len() + text.len();
            write(gap, text, span, style);
            previous = style;
        }
    }
}

/// Escapes a source line, so that it can neither end the comment around it nor open another.
pub(super) fn quotable(line: &str) -> String {
    let line = line.trim();
    let end = line.char_indices().nth(LONGEST_QUOTE).map_or(line.len(), |(at, _)| at);
    let mut words: Vec<String> = Vec::new();
    for word in
        line[..end].split(|character: char| character <= ' ').filter(|word| !word.is_empty())
    {
        let mut quoted = String::new();
        for character in word.chars() {
            // Some assemblers treat every byte outside ASCII as a space.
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
