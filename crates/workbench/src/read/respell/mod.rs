//! Respelling: the step before the parser that turns a grammar, as a course prints it, into the
//! plain textbook notation. The parser knows only that notation.
//!
//! There is one rule. A spelling with one sensible reading gets that reading, and a note says so. A
//! spelling with two keeps its plain reading, and a warning names the other.
//!
//! | Step, in order | Rewrites |
//! | --- | --- |
//! | [`characters`] | ligatures, dashes, TeX's commands and the rest that a copy leaves |
//! | [`blocks`] | a table of productions and semantic rules, into blocks in braces |
//! | [`layout`] | titles, bullets, other arrows, and several rules on one line |
//! | [`endings`] | remarks beside a rule, rules of several lines, and the `;` or `.` after each |
//! | [`ranges`] | `0 \| 1 \| ... \| 9`, `a..z` and `[0-9]` |
//! | [`ebnf`] | options, repetitions and groups, into helper rules |
//! | [`letters`] | symbols with no spaces between them |
//! | [`alternatives`] | `/` between alternatives, and other signs for ε |
//!
//! [`spellings`] is the table of all that they recognise. Each step reads the text through a
//! [`mask`] or a [`sketch`], and returns its changes. [`mapped`] keeps the way back to the source.

mod alternatives;
mod blocks;
mod characters;
mod ebnf;
mod endings;
mod layout;
mod letters;
mod mapped;
mod mask;
mod ranges;
mod sketch;
pub(crate) mod spellings;

#[cfg(test)]
mod tests;

use std::ops::Range;

use ublc_source::wording::clipped;
use ublc_source::{Diagnostic, Edit, FileId, Sources, Span};

use super::MAX_GRAMMAR_BYTES;
pub(super) use blocks::has_equations;
pub(super) use characters::is_replaced;
pub(super) use mapped::MappedText;
use mapped::Piece;

/// How the bodies of the rules are spelt. `%notation` and `--notation` choose one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextbookNotation {
    /// Each word between spaces is one symbol.
    Plain,
    /// Symbols need no spaces, so `ab` is two terminals.
    Letters,
    /// Brackets, `?`, `*` and `+` make options, repetitions and groups.
    Ebnf,
}

impl TextbookNotation {
    pub const ALL: [TextbookNotation; 3] =
        [TextbookNotation::Plain, TextbookNotation::Letters, TextbookNotation::Ebnf];

    pub fn key(self) -> &'static str {
        ["plain", "letters", "ebnf"][self as usize]
    }

    pub fn named(key: &str) -> Option<TextbookNotation> {
        TextbookNotation::ALL.into_iter().find(|it| it.key().eq_ignore_ascii_case(key))
    }
}

/// What a step has found out, for the later steps and for the parser.
#[derive(Clone, Copy, Default)]
pub(super) struct Findings {
    /// The arrow of the rules, if it is one that can also mean something else, such as `=`.
    weak_arrow: Option<&'static str>,
    is_unspaced: bool,
    pub is_ebnf: bool,
    /// Whether the first rule has the number 0, as the rule `S' → S` has in the books.
    pub has_rule_zero: bool,
}

pub(super) struct Respelt {
    pub text: MappedText,
    pub findings: Findings,
    /// Their spans are in the source.
    pub messages: Vec<Diagnostic>,
}

/// What a step reads, and where it records its changes.
struct Respelling<'a> {
    source: &'a str,
    mapped: &'a MappedText,
    text: &'a str,
    file: FileId,
    is_definition: bool,
    /// `None` if the user has not chosen one.
    notation: Option<TextbookNotation>,
    findings: Findings,
    edits: Vec<(Range<usize>, Vec<Piece>)>,
    messages: Vec<Diagnostic>,
    /// The kinds of spelling that already have a message.
    reported: Vec<&'static str>,
}

const STEPS: [fn(&mut Respelling); 12] = [
    characters::normalise,
    characters::replace_commands,
    blocks::add_braces,
    layout::join_iso_names,
    layout::find_rules,
    endings::remove_remarks,
    endings::join_lines,
    ranges::expand,
    ebnf::expand,
    letters::separate,
    alternatives::replace_slashes,
    alternatives::replace_empty_signs,
];

/// `chosen` overrides the file's own `%notation`.
pub(super) fn respell(
    source: &str,
    file: FileId,
    is_definition: bool,
    chosen: Option<TextbookNotation>,
) -> Respelt {
    let declared = source.split(['\n', '\r']).find_map(|line| {
        TextbookNotation::named(line.trim().strip_prefix("%notation")?.split_whitespace().next()?)
    });
    let (mut mapped, mut findings, mut messages) =
        (MappedText::new(source), Findings::default(), Vec::new());
    for step in STEPS {
        // The reader reports a text that is too large.
        if mapped.text.len() > MAX_GRAMMAR_BYTES {
            break;
        }
        let mut respelling = Respelling {
            source,
            mapped: &mapped,
            text: &mapped.text,
            file,
            is_definition,
            notation: chosen.or(declared),
            findings,
            edits: Vec::new(),
            messages: Vec::new(),
            reported: Vec::new(),
        };
        step(&mut respelling);
        findings = respelling.findings;
        for mut message in respelling.messages {
            message.move_spans(|span| mapped.source_span(span));
            messages.push(message);
        }
        let edits = respelling.edits;
        mapped.rewrite(edits);
    }
    Respelt { text: mapped, findings, messages }
}

/// Whether a text in the plain notation would be read in another way, or would get a message, if it
/// did not say `%notation plain`.
pub fn needs_plain_notation(text: &str, is_definition: bool) -> bool {
    let file = Sources::default().add("printed", "");
    !is_definition && has_equations(text)
        || !respell(text, file, is_definition, None).messages.is_empty()
}

impl Respelling<'_> {
    fn is_plain(&self) -> bool {
        self.notation == Some(TextbookNotation::Plain)
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }

    /// A part of the text in backticks, short enough for a message.
    fn quote(&self, range: Range<usize>) -> String {
        const LONGEST: usize = 40;
        format!("`{}`", clipped(self.text[range].trim(), LONGEST))
    }

    /// The edits of one step must not overlap.
    fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.edits.push((range.clone(), vec![Piece::New(text.into(), range)]));
    }

    fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// Only the first use of each `kind` of spelling gets a message.
    fn report(&mut self, kind: &'static str, message: impl FnOnce(&Self) -> Diagnostic) {
        if !self.reported.contains(&kind) {
            self.reported.push(kind);
            self.messages.push(message(self));
        }
    }

    /// Says in one line that the text at `range` is read as `reading`.
    fn note(&mut self, kind: &'static str, range: Range<usize>, reading: &str) {
        self.report(kind, |this| {
            let message = format!("{} is read as {reading}", this.quote(range.clone()));
            Diagnostic::remark("reading", this.span(range), message)
        });
    }

    /// Warns of a second reading that the user can choose with `%notation`.
    fn doubt(&mut self, range: Range<usize>, taken: &str, other: (&str, TextbookNotation)) {
        let (reading, key) = (other.0, other.1.key());
        self.report("doubt", |this| {
            let choice = Edit::new(this.span(0..0), format!("%notation {key}\n"));
            this.two_readings(range, taken, reading).fix(
                format!("for the other reading, add `%notation {key}` or give `--notation {key}`"),
                [choice],
            )
        });
    }

    fn two_readings(&self, range: Range<usize>, taken: &str, other: &str) -> Diagnostic {
        let message =
            format!("{} is read as {taken}, and not as {other}", self.quote(range.clone()));
        Diagnostic::warning("two-readings", self.span(range), message)
            .note("a line `%notation plain` keeps this reading with no warning")
    }
}
