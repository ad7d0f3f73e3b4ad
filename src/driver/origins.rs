//! Maps the words and addresses of a compiled program back to the source.

use rustc_hash::FxHashMap;
use ublc_backend::codegen::{ListingLine, ListingPart, PartKind, PooledConstant, SymbolLocation};
use ublc_backend::ir::ActId;
use ublc_source::{Sources, Span};
use ublc_uxn::RESET;

use super::CompiledProgram;

/// Where a word or a byte of a program came from.
#[derive(Clone, Copy, Debug, Default)]
pub struct CodeOrigin<'a> {
    /// `None` for a run-time routine, and for the memory that local variables share.
    pub span: Option<Span>,
    /// The name of the act that contains the code, and the span of that name. Inlined code belongs
    /// to its caller.
    pub act: Option<(&'a str, Span)>,
}

/// Finds the origin of any address in logarithmic time.
pub struct Origins<'a> {
    program: &'a CompiledProgram,
    of_words: Vec<CodeOrigin<'a>>,
}

impl<'a> Origins<'a> {
    pub fn at(&self, address: u16) -> CodeOrigin<'a> {
        self.program.word_at(address).map(|word| self.of_words[word]).unwrap_or_default()
    }
}

pub struct TalLine<'a> {
    /// The indentation, in spaces. A line with no words is blank.
    pub indent: usize,
    pub words: Vec<TalWord<'a>>,
}

pub struct TalWord<'a> {
    /// A whole comment counts as one word.
    pub text: String,
    /// `None` for a comment.
    pub address: Option<u16>,
    pub origin: CodeOrigin<'a>,
}

impl CompiledProgram {
    pub fn origins(&self) -> Origins<'_> {
        let spans: Vec<Span> = self.listing.words().map(|word| word.span).collect();
        let mut of_words = vec![CodeOrigin::default(); spans.len()];
        for ListingPart { kind, span, words } in &self.listing.parts {
            let act = match kind {
                PartKind::Act(name) => Some((name.as_str(), *span)),
                PartKind::Routines => continue,
                _ => None,
            };
            words
                .clone()
                .for_each(|word| of_words[word] = CodeOrigin { span: Some(spans[word]), act });
        }
        Origins { program: self, of_words }
    }

    /// Returns the source of the word that holds an address, or else of the program's start.
    pub fn span_at(&self, address: u16) -> Span {
        let word = self.listing.words().nth(self.word_at(address).unwrap_or(0));
        word.expect("a program has a word").span
    }

    pub fn act_starting_at(&self, address: u16) -> Option<&str> {
        self.listing.parts.iter().find_map(|part| match &part.kind {
            PartKind::Act(name) if self.assembly.word_addresses[part.words.start] == address => {
                Some(name.as_str())
            }
            _ => None,
        })
    }

    /// Returns the word whose bytes hold an address.
    pub(super) fn word_at(&self, address: u16) -> Option<usize> {
        let addresses = &self.assembly.word_addresses;
        let first = self.listing.parts.first()?.words.start;
        let is_in_memory = address >= RESET && usize::from(address) < self.assembly.end;
        let after = addresses[first..].partition_point(|&start| start <= address);
        Some(first + after.checked_sub(1)?).filter(|_| is_in_memory)
    }

    /// Returns the text of [`CompiledProgram::uxntal`] as lines of words, each with its origin.
    pub fn uxntal_lines(&self, sources: &Sources) -> Vec<TalLine<'_>> {
        let (origins, mut next) = (self.origins().of_words, 0);
        let mut word = |(text, span, index): (String, Span, Option<usize>)| {
            // A comment that quotes the source belongs to the word after it.
            let origin = origins.get(next).copied().unwrap_or_default();
            next += usize::from(index.is_some());
            TalWord {
                text,
                address: index.map(|index| self.assembly.word_addresses[index]),
                origin: CodeOrigin { span: origin.span.and(Some(span)), ..origin },
            }
        };
        let line = |ListingLine { indent, words }| TalLine {
            indent,
            words: words.into_iter().map(&mut word).collect(),
        };
        self.listing.lines(sources).into_iter().map(line).collect()
    }

    /// Returns where each name is stored, and the constant pool. The key is the name's span in its
    /// declaration. Only a program from [`Analysed::compile`](super::Analysed::compile) has this
    /// information.
    pub fn places(&self) -> (FxHashMap<Span, Vec<SymbolLocation>>, Vec<PooledConstant>) {
        self.listing.places.resolve(&self.assembly)
    }

    /// Returns the address of each act that has code of its own.
    pub fn act_addresses(&self) -> FxHashMap<ActId, u16> {
        let start =
            |part: usize| self.assembly.word_addresses[self.listing.parts[part].words.start];
        self.listing.acts.iter().map(|act| (act.id, start(act.part))).collect()
    }
}
