//! The scanner, which splits a parser's input into the terminals of its grammar.

use std::ops::Range;
use std::sync::Arc;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, MatchKind};
use ublc_source::wording::counted;
use ublc_source::{Diagnostic, FileId, Span, lookalikes, nearest};

use super::record::SkippedText;
use crate::grammar::{Declarations, END, Grammar, Notation, Terminal, TokenDefinition};

/// The memory limit for all the compiled patterns of a grammar. A short pattern with counted
/// repetitions can compile to a huge automaton.
pub(super) const MAX_PATTERN_MEBIBYTES: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct InputToken {
    pub terminal: Terminal,
    pub span: Span,
}

/// A scanned input, in the forms that the parsers, views and messages need.
pub struct Scanned {
    pub terminals: Vec<Terminal>,
    /// The span of each token, and then an empty span for the end of the input.
    spans: Vec<Span>,
    pub text: Arc<str>,
}

impl Scanned {
    pub fn new(text: Arc<str>, file: FileId, tokens: &[InputToken]) -> Scanned {
        let end = tokens.last().map_or(Span::new(file, 0..0), |token| token.span.after());
        let spans = tokens.iter().map(|token| token.span).chain([end]).collect();
        Scanned { terminals: tokens.iter().map(|token| token.terminal).collect(), spans, text }
    }

    /// Each token as it was written.
    pub fn texts(&self) -> Vec<&str> {
        self.spans[..self.terminals.len()].iter().map(|span| &self.text[span.range()]).collect()
    }

    /// Returns the span of a range of tokens. The range may be empty, or may include the end
    /// marker.
    pub fn span(&self, tokens: Range<usize>) -> Span {
        let first = self.spans[tokens.start];
        tokens.last().map_or(first.before(), |last| first.hull(self.spans[last]))
    }
}

/// The tokens of a text, and the parts of it that no token matches.
#[derive(Default)]
pub struct WholeScan {
    pub tokens: Vec<InputToken>,
    pub unknown: Vec<Span>,
    /// The messages for the first few of those parts.
    pub errors: Vec<Diagnostic>,
}

impl WholeScan {
    pub fn new(
        tokens: Vec<InputToken>,
        unknown: Vec<Span>,
        describe: impl Fn(Span) -> Diagnostic,
    ) -> WholeScan {
        /// An input with more unknown parts than this was probably meant for another grammar.
        const MOST_DESCRIBED: usize = 20;
        let mut errors: Vec<_> =
            unknown.iter().take(MOST_DESCRIBED).map(|&it| describe(it)).collect();
        if unknown.len() > MOST_DESCRIBED {
            let more = counted(unknown.len() - MOST_DESCRIBED, "later part");
            errors[MOST_DESCRIBED - 1].notes.push(format!("no token matches {more} either"));
        }
        WholeScan { tokens, unknown, errors }
    }

    /// Returns the tokens, or the first error.
    pub fn into_tokens(self) -> Result<Vec<InputToken>, Box<Diagnostic>> {
        self.errors.into_iter().next().map_or(Ok(self.tokens), |error| Err(error.into()))
    }

    /// Returns the unknown parts, for the record of a parse that goes on without them.
    pub fn skipped(&self, text: &str) -> Vec<SkippedText> {
        let skipped = |span: &Span| SkippedText {
            position: self.tokens.partition_point(|it| it.span < *span),
            text: text[span.range()].into(),
        };
        self.unknown.iter().map(skipped).collect()
    }
}

/// Checks the syntax of a regular expression. The error message has one line.
pub fn check_pattern(pattern: &str) -> Result<(), String> {
    syntax::parse(pattern).map(drop).map_err(|cause| {
        cause.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").into()
    })
}

/// A grammar's spellings and patterns, with the one that wins a tie first.
pub struct Matcher<'a>(Vec<(&'a TokenDefinition, Option<Regex>)>);

impl<'a> Matcher<'a> {
    /// Compiles the patterns so that each finds its longest match, as a scanner requires. Returns
    /// `None` if together they are too large.
    pub fn new(lexemes: impl IntoIterator<Item = &'a TokenDefinition>) -> Option<Matcher<'a>> {
        let (mut builder, mut room) = (Regex::builder(), MAX_PATTERN_MEBIBYTES << 20);
        builder.configure(Regex::config().match_kind(MatchKind::All));
        let mut compiled = Vec::new();
        for lexeme in lexemes {
            let pattern =
                if lexeme.is_pattern { Some(builder.build(&lexeme.text).ok()?) } else { None };
            room = room.checked_sub(pattern.as_ref().map_or(0, Regex::memory_usage))?;
            compiled.push((lexeme, pattern));
        }
        compiled.sort_by_key(|(lexeme, _)| (lexeme.rank, lexeme.is_pattern));
        Some(Matcher(compiled))
    }

    /// Returns each lexeme that matches at an offset, with the length of its match.
    pub fn matches(
        &self,
        text: &str,
        at: usize,
    ) -> impl DoubleEndedIterator<Item = (usize, &'a TokenDefinition)> {
        self.0.iter().filter_map(move |&(lexeme, ref pattern)| {
            let length = match pattern {
                Some(pattern) => {
                    pattern
                        .search_half(&Input::new(text).range(at..).anchored(Anchored::Yes))?
                        .offset()
                        - at
                }
                None => text[at..].starts_with(&lexeme.text).then_some(lexeme.text.len())?,
            };
            Some((length, lexeme))
        })
    }

    /// Returns the match that the scanner takes.
    pub fn longest(&self, text: &str, at: usize) -> Option<(usize, &'a TokenDefinition)> {
        self.matches(text, at).rev().max_by_key(|found| found.0)
    }
}

/// Like [`scan_whole_text`], but text that is no token is an error.
pub fn scan_text(
    grammar: &Grammar,
    text: &str,
    file: FileId,
) -> Result<Vec<InputToken>, Box<Diagnostic>> {
    scan_whole_text(grammar, text, file)?.into_tokens()
}

/// Reads text by the grammar's spellings and patterns.
pub fn scan_whole_text(
    grammar: &Grammar,
    text: &str,
    file: FileId,
) -> Result<WholeScan, Box<Diagnostic>> {
    let Declarations { lexemes, usual_patterns, .. } = &grammar.declarations;
    match scan_by(grammar, lexemes.iter().collect(), text, file) {
        Ok(scan) if !scan.unknown.is_empty() && !usual_patterns.is_empty() => {
            scan_by(grammar, lexemes.iter().chain(usual_patterns).collect(), text, file)
        }
        result => result,
    }
}

fn scan_by(
    grammar: &Grammar,
    lexemes: Vec<&TokenDefinition>,
    text: &str,
    file: FileId,
) -> Result<WholeScan, Box<Diagnostic>> {
    let matcher = Matcher::new(lexemes).ok_or_else(|| {
        let message = "the grammar's patterns are too large to read an input with";
        Diagnostic::error("patterns-too-large", Span::new(file, 0..0), message).note(
            "a counted repetition is expanded into copies, and `\\w` matches the letters of all \
             Unicode scripts",
        )
    })?;
    let longest = |at: usize| matcher.longest(text, at).map(|(length, it)| (length, it.terminal));
    let (tokens, unknown) = scan(text, file, grammar.declarations.skips_white_space, longest);
    let is_names = !unknown.is_empty() && scan_names(grammar, text, file).is_ok();
    Ok(WholeScan::new(tokens, unknown, |span| {
        if text[span.range()].trim().is_empty() {
            let message = format!(
                "no token of this grammar matches the white space {:?}",
                &text[span.range()]
            );
            return Diagnostic::error("unknown-token", span, message)
                .note("once a `match` block has an entry with `=> {}`, LALRPOP skips no white space of its own")
                .help("add `r\"\\s+\" => {}` to that block");
        }
        let error = unknown_token(grammar, text, span);
        match is_names {
            true => error.help("with `--tokens`, the input is read as the names of terminals"),
            false => error,
        }
    }))
}

/// Like [`scan_whole_names`], but a word that is no name is an error.
pub fn scan_names(
    grammar: &Grammar,
    text: &str,
    file: FileId,
) -> Result<Vec<InputToken>, Box<Diagnostic>> {
    scan_whole_names(grammar, text, file).into_tokens()
}

/// Reads the names of terminals, with white space between them. A name may itself hold a space.
pub fn scan_whole_names(grammar: &Grammar, text: &str, file: FileId) -> WholeScan {
    let longest = |at: usize| {
        let is_whole = |rest: &str| rest.chars().next().is_none_or(char::is_whitespace);
        let names = grammar.terminals.indices().skip(1).map(|it| (grammar.name(it), it));
        let found = names.filter(|(name, _)| text[at..].strip_prefix(name).is_some_and(is_whole));
        found.map(|(name, terminal)| (name.len(), Some(terminal))).max()
    };
    let (tokens, unknown) = scan(text, file, true, longest);
    WholeScan::new(tokens, unknown, |span| unknown_token(grammar, text, span))
}

/// Splits the text by longest match. Also returns the span of each word in which no token matches.
fn scan(
    text: &str,
    file: FileId,
    skips_white_space: bool,
    longest: impl Fn(usize) -> Option<(usize, Option<Terminal>)>,
) -> (Vec<InputToken>, Vec<Span>) {
    let (mut tokens, mut unknown, mut at) = (Vec::<InputToken>::new(), Vec::new(), 0);
    while let Some(next) = text[at..].chars().next() {
        if let Some((length @ 1.., terminal)) = longest(at) {
            let span = Span::new(file, at..at + length);
            tokens.extend(terminal.map(|terminal| InputToken { terminal, span }));
            at += length;
        } else if next.is_whitespace() && skips_white_space {
            at += next.len_utf8();
        } else if text[at..].trim() == "$" {
            // The textbooks write the end marker after the input.
            break;
        } else {
            let is_word = |it: char| next.is_alphanumeric() && (it.is_alphanumeric() || it == '_');
            let start = text[..at].trim_end_matches(is_word).len();
            let rest = text[at + next.len_utf8()..].trim_start_matches(is_word);
            at = text.len() - rest.len();
            tokens.truncate(tokens.partition_point(|it| it.span.range().start < start));
            unknown.push(Span::new(file, start..at));
        }
    }
    (tokens, unknown)
}

fn unknown_token(grammar: &Grammar, text: &str, span: Span) -> Diagnostic {
    /// A longer list of terminals would hide the message.
    const MOST_SHOWN: usize = 30;
    if let Some(error) = lookalikes::find(text, span, |_| true) {
        return error;
    }
    let word = &text[span.range()];
    let message = format!("no token of this grammar matches `{word}`");
    let error = Diagnostic::error("unknown-token", span, message);
    let can_be_typed = |&it: &Terminal| it != END && !grammar.terminals[it].is_error;
    let names = grammar.names(grammar.alphabet().iter().filter(can_be_typed));
    if let Some(name) = nearest(word, names.iter().copied()) {
        return error.help(format!("did you mean `{name}`?"));
    }
    if names.len() > MOST_SHOWN {
        return error
            .note("this grammar has no pattern for it; `grammar print` shows its terminals");
    }
    let error = error.note(format!("its terminals are: {}", names.join(" ")));
    let Declarations { notation, lexemes, .. } = &grammar.declarations;
    let lacks_patterns = *notation == Notation::Textbook && !lexemes.iter().any(|it| it.is_pattern);
    if lacks_patterns && names.iter().any(|name| name.len() > 1) {
        return error.help("a line such as `%token num /[0-9]+/` gives a terminal a pattern");
    }
    error
}
