//! The readers of grammar files. Each has a Logos lexer and a parser from `grammar/` in the crate's
//! root, and fills in a [`GrammarDraft`].
//!
//! | Read | For |
//! | --- | --- |
//! | [`respell`] | the step that turns the many spellings of books and slides into one |
//! | [`textbook`] | that plain notation |
//! | [`yacc`], [`lalrpop`] | the files of those parser generators |
//! | [`equations`] | the equations of a syntax-directed definition |
//! | [`code`], [`messages`] | what the readers share: skipping C and Rust code, and error messages |
//! | [`load`](mod@load) | reading a grammar and then removing its useless symbols |

mod code;
pub mod equations;
pub mod lalrpop;
mod load;
mod messages;
pub(crate) mod respell;
pub mod textbook;
pub mod yacc;

#[cfg(test)]
mod tests;

use ublc_source::{Diagnostic, FileId, SourceFile, Sources, Span, has_errors, lookalikes};

use crate::grammar::draft::GrammarDraft;
use crate::grammar::settings::{ExpectedConflicts, ExpectedCount};
use crate::grammar::{Associativity, Grammar, Nonterminal, Notation, Precedence, Terminal};
use crate::limits::Limits;
pub use load::{GrammarSource, load};
pub use messages::too_large;
use respell::{Findings, respell};
pub use respell::{TextbookNotation, needs_plain_notation};

/// This is about four times the size of PostgreSQL's grammar, which is among the largest real
/// grammars.
const MAX_GRAMMAR_BYTES: usize = 2 << 20;

/// Each set of terminals has one bit for every terminal, so memory grows with the square of their
/// number. This limit keeps one set at 2,500 bytes.
const MAX_TERMINALS: usize = 20_000;

/// The user's choices, which override those of the file.
#[derive(Clone, Copy, Default)]
pub struct ReadOptions<'a> {
    pub start: Option<&'a str>,
    pub notation: Option<TextbookNotation>,
    /// The features that are on for LALRPOP's `#[cfg]`.
    pub features: &'a [String],
    /// Whether to collect what Bison or LALRPOP would say against the text.
    pub collects_objections: bool,
}

/// Returns a grammar unless one of the diagnostics is an error.
pub fn read(
    sources: &Sources,
    file: FileId,
    options: ReadOptions,
    limits: &Limits,
) -> (Option<Grammar>, Vec<Diagnostic>) {
    let source = sources.file(file);
    let notation = notation_of(source);
    if notation == Notation::Textbook {
        let is_named_so = source.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("sdd"));
        let is_definition = is_named_so || options.notation.is_none() && is_definition(source);
        let read = |reader: &mut GrammarReader, findings| {
            if is_definition && !is_named_so {
                let message = "the text is read as a definition, and its equations are skipped";
                reader.diagnostics.push(Diagnostic::remark("reading", reader.top(), message));
            }
            textbook::read(reader, is_definition, findings).map(|_| reader.draft.clone().finish())
        };
        return read_respelt(&source.text, file, is_definition, options, read, Grammar::move_spans);
    }
    let mut reader = GrammarReader::new(&source.text, file, notation, options);
    let result = reader.within_limits(|reader| match notation {
        _ if source.text.trim().is_empty() => reader.choose_start(None),
        Notation::Yacc => yacc::read(reader),
        _ => lalrpop::read(reader, limits),
    });
    let diagnostics = reader.conclude(result.err());
    ((!has_errors(&diagnostics)).then(|| reader.draft.finish()), diagnostics)
}

/// Respells a text in the textbook notation, and reads it. Then it moves the spans of the result
/// and of the messages back to the source.
fn read_respelt<T>(
    source: &str,
    file: FileId,
    is_definition: bool,
    options: ReadOptions,
    read: impl FnOnce(&mut GrammarReader, Findings) -> Fatal<T>,
    move_spans: fn(&mut T, &dyn Fn(Span) -> Span),
) -> (Option<T>, Vec<Diagnostic>) {
    let respelt = respell(source, file, is_definition, options.notation);
    let mut reader = GrammarReader::new(&respelt.text.text, file, Notation::Textbook, options);
    let (mut result, fatal) = match reader.within_limits(|reader| read(reader, respelt.findings)) {
        Ok(result) => (Some(result), None),
        Err(error) => (None, Some(error)),
    };
    let moved = |span| respelt.text.source_span(span);
    let mut diagnostics = reader.conclude(fatal);
    diagnostics.iter_mut().for_each(|it| it.move_spans(moved));
    result.iter_mut().for_each(|it| move_spans(it, &moved));
    diagnostics.extend(respelt.messages);
    // Alternatives that share their equations would give each message again.
    diagnostics.sort_by_key(|it| it.primary.span);
    diagnostics.dedup();
    (result.filter(|_| !has_errors(&diagnostics)), diagnostics)
}

/// Detects the notation. Each notation has a line that the others cannot have, so standard input
/// needs no flag. If a file has no such line, or has both in its code, its extension decides.
pub fn notation_of(source: &SourceFile) -> Notation {
    let extension = source.path.extension().map(|extension| extension.to_ascii_lowercase());
    let lines = source.text.lines().map(str::trim);
    let is_header = |line: &str| {
        let unattributed = line.strip_prefix("#[").and_then(|rest| rest.split_once(']'));
        let line = unattributed.map_or(line, |(_, rest)| rest.trim_start());
        let rest = line.strip_prefix("grammar").map(str::trim_start);
        rest.is_some_and(|rest| rest.starts_with([';', '<', '(']))
    };
    let first = lines.clone().find(|line| !line.is_empty() && !line.starts_with(['%', '/']));
    let opens_with_arrow = first.and_then(|line| line.split_whitespace().nth(1)) == Some("->");
    let extension = extension.as_ref().and_then(|extension| extension.to_str());
    let named = match extension {
        Some("sdd") => return Notation::Textbook,
        Some("y" | "yy" | "ypp") => Some(Notation::Yacc),
        Some("lalrpop") => Some(Notation::Lalrpop),
        _ => None,
    };
    let mut marked = lines.filter_map(|line| match line.starts_with("%%") {
        true => Some(Notation::Yacc),
        false => is_header(line).then_some(Notation::Lalrpop),
    });
    let named_and_marked = named.filter(|&named| marked.clone().any(|it| it == named));
    let named = named.filter(|_| !opens_with_arrow);
    named_and_marked.or_else(|| marked.next()).or(named).unwrap_or(Notation::Textbook)
}

/// Whether the file is a syntax-directed definition. [`read`] skips its equations.
pub fn is_definition(source: &SourceFile) -> bool {
    source.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sdd"))
        || notation_of(source) == Notation::Textbook && respell::has_equations(&source.text)
}

/// The result of a step whose error stops the reader.
type Fatal<T = ()> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy, Debug)]
pub struct NotationToken<'a, K> {
    pub kind: K,
    pub text: &'a str,
    pub span: Span,
}

impl<'a, K> NotationToken<'a, K> {
    /// The text between its first and last characters.
    fn inside(&self) -> &'a str {
        let mut characters = self.text.chars();
        _ = (characters.next(), characters.next_back());
        characters.as_str()
    }
}

/// Adds the start and end offsets that LALRPOP's parsers need.
fn located<'a, K>(
    tokens: Vec<NotationToken<'a, K>>,
) -> impl Iterator<Item = (usize, NotationToken<'a, K>, usize)> {
    tokens.into_iter().map(|token| {
        let range = token.span.range();
        (range.start, token, range.end)
    })
}

struct GrammarReader<'a> {
    text: &'a str,
    file: FileId,
    options: ReadOptions<'a>,
    draft: GrammarDraft,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> GrammarReader<'a> {
    fn new(text: &'a str, file: FileId, notation: Notation, options: ReadOptions<'a>) -> Self {
        let draft = GrammarDraft::new(notation, Span::new(file, 0..0));
        GrammarReader { text, file, options, draft, diagnostics: Vec::new() }
    }

    /// Records a message of the file's generator about a text that is clear enough to analyse.
    fn object(&mut self, objection: Diagnostic) {
        if self.options.collects_objections {
            self.draft.declarations.settings.objections.push(objection);
        }
    }

    fn within_limits<T>(&mut self, read: impl FnOnce(&mut Self) -> Fatal<T>) -> Fatal<T> {
        let top = self.top();
        if self.text.len() > MAX_GRAMMAR_BYTES {
            return Err(messages::past_limit(top, MAX_GRAMMAR_BYTES, "bytes").into());
        }
        let result = read(self)?;
        // The end marker does not count, because the file does not declare it.
        if self.draft.terminals.len() - 1 > MAX_TERMINALS {
            return Err(messages::past_limit(top, MAX_TERMINALS, "terminals").into());
        }
        Ok(result)
    }

    /// Returns the span for a message about the whole file.
    fn top(&self) -> Span {
        Span::new(self.file, 0..0)
    }

    fn token<K>(&self, kind: K, range: std::ops::Range<usize>) -> NotationToken<'a, K> {
        NotationToken { kind, text: &self.text[range.clone()], span: Span::new(self.file, range) }
    }

    /// Removes and returns all the messages, sorted by position.
    fn conclude(&mut self, fatal: Option<Box<Diagnostic>>) -> Vec<Diagnostic> {
        let is_textbook = self.draft.declarations.notation == Notation::Textbook;
        let accepts = |character| is_textbook && textbook::is_accepted_character(character);
        let fatal = fatal.map(|error| self.blame_quote(*error));
        let all = self.diagnostics.drain(..).chain(fatal);
        let mut all: Vec<_> = all.map(|it| lookalikes::blame(it, self.text, accepts)).collect();
        all.sort_by_key(|diagnostic| diagnostic.primary.span);
        all
    }

    /// Improves the error for an unclosed straight quote, if the author closed it with a curly
    /// quote.
    fn blame_quote(&self, error: Diagnostic) -> Diagnostic {
        let (span, rest) = (error.primary.span, &self.text[error.primary.span.range().start..]);
        if error.code != "grammar-unclosed" || !rest.starts_with(['"', '\'']) {
            return error;
        }
        let line = Span { end: span.start + rest.find('\n').unwrap_or(rest.len()) as u32, ..span };
        lookalikes::find(self.text, line, lookalikes::is_quote).unwrap_or(error)
    }

    /// Sets the start symbol: the one that the caller asked for, or else the one from the file.
    fn choose_start(&mut self, own: Option<(&str, Span)>) -> Fatal {
        let top = self.top();
        let Some((name, span)) = self.options.start.map(|name| (name, top)).or(own) else {
            return Err(messages::no_rules(top, self.draft.declarations.notation).into());
        };
        self.draft.start = self.start_symbol(name, span)?;
        Ok(())
    }

    fn start_symbol(&self, name: &str, span: Span) -> Fatal<Nonterminal> {
        let names = self.draft.nonterminals.iter_enumerated().skip(1);
        let names = names.map(|(id, nonterminal)| (id, nonterminal.name.as_str()));
        let found = names.clone().find(|&(_, other)| other == name);
        let unknown = || messages::unknown_start(name, span, names.map(|(_, name)| name));
        Ok(found.ok_or_else(unknown)?.0)
    }

    /// Gives the terminals a new precedence level, which binds tighter than all earlier levels.
    fn declare_level(&mut self, associativity: Associativity, members: &[(Terminal, Span)]) {
        let Some(&(_, first)) = members.first() else { return };
        let precedence = Precedence { level: first.range().start, associativity };
        for &(terminal, span) in members {
            let terminal = &mut self.draft.terminals[terminal];
            terminal.precedence_span = Some(span);
            if terminal.precedence.replace(precedence).is_some() {
                self.diagnostics.push(messages::second_precedence(&terminal.name, span));
            }
        }
    }

    /// `%expect N` or `%expect-rr N`.
    fn declare_expectation<K>(
        &mut self,
        directive: &NotationToken<K>,
        arguments: &[NotationToken<K>],
    ) -> Fatal {
        expect(&mut self.draft.declarations.settings.expected, directive, arguments)
    }
}

/// Records the count of an `%expect N` or an `%expect-rr N`.
fn expect<K>(
    expected: &mut ExpectedConflicts,
    directive: &NotationToken<K>,
    arguments: &[NotationToken<K>],
) -> Fatal {
    let count = match arguments {
        [token] => number(token.text).map(|count| ExpectedCount { count, span: token.span }),
        _ => None,
    };
    let count = count.ok_or_else(|| messages::bad_arguments(directive, "one number"))?;
    match directive.text {
        "%expect" => expected.shift_reduce = Some(count),
        _ => expected.reduce_reduce = Some(count),
    }
    Ok(())
}

/// Reads a decimal or a hexadecimal number. Yacc keeps numbers in a C `int`.
fn number(text: &str) -> Option<usize> {
    let hexadecimal = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let value = hexadecimal.map_or(text.parse(), |digits| i32::from_str_radix(digits, 16));
    value.ok()?.try_into().ok()
}

fn associativity_of(directive: &str) -> Option<Associativity> {
    match directive {
        "%left" => Some(Associativity::Left),
        "%right" => Some(Associativity::Right),
        "%nonassoc" | "%binary" => Some(Associativity::Nonassociative),
        "%precedence" => Some(Associativity::Unstated),
        _ => None,
    }
}
