//! The error messages that the readers share.

use std::convert::Infallible;

use lalrpop_util::ParseError;
use ublc_source::wording::series;
use ublc_source::{Diagnostic, FileId, Span, nearest};

use super::NotationToken;
use crate::grammar::Notation;
use crate::limits::LimitExceeded;

pub fn syntax<K>(
    error: ParseError<usize, NotationToken<K>, Infallible>,
    file: FileId,
) -> Diagnostic {
    /// A longer list of expected tokens does not help the user.
    const MOST_EXPECTED: usize = 5;
    /// A token can be a whole action, so only its start is quoted.
    const MOST_CHARACTERS: usize = 20;
    let (token, at, expected) = match error {
        ParseError::UnrecognizedToken { token: (at, token, _), expected } => {
            (Some(token), at, expected)
        }
        ParseError::ExtraToken { token: (at, token, _) } => (Some(token), at, Vec::new()),
        ParseError::UnrecognizedEof { location, expected } => (None, location, expected),
        ParseError::InvalidToken { location } => (None, location, Vec::new()),
    };
    let found = match token.as_ref().map(|token| token.text.lines().next()) {
        None => "the end of the file".to_owned(),
        Some(None | Some("")) => "the end of the line".to_owned(),
        Some(Some(text)) => format!("`{}`", text.chars().take(MOST_CHARACTERS).collect::<String>()),
    };
    // These two are only other ways to write a name, so the message omits them.
    let names = expected.iter().map(|name| name.trim_matches('"'));
    let words: Vec<String> =
        names.filter(|name| !["<name>", "quoted name"].contains(name)).map(describe).collect();
    let message = match words.len() {
        1..=MOST_EXPECTED => format!("expected {}, found {found}", series(words, "or")),
        _ => format!("{found} cannot stand here"),
    };
    let span = token.map_or(Span::new(file, at..at), |token| token.span);
    Diagnostic::error("grammar-syntax", span, message)
}

/// Describes a terminal of a reader's grammar. It is a keyword, a punctuation mark, or a kind of
/// token.
fn describe(terminal: &str) -> String {
    const KEYWORDS: [&str; 11] =
        ["use", "grammar", "extern", "enum", "type", "match", "else", "pub", "if", "then", "check"];
    match terminal {
        "end of line" => "the end of the line".into(),
        "action" | "attribute" => format!("an {terminal}"),
        _ if terminal.starts_with(|first: char| first.is_ascii_alphabetic())
            && !KEYWORDS.contains(&terminal) =>
        {
            format!("a {terminal}")
        }
        _ => format!("`{terminal}`"),
    }
}

/// `span` is the opening bracket or quote.
pub fn unclosed(what: &str, span: Span) -> Diagnostic {
    Diagnostic::error("grammar-unclosed", span, format!("this {what} is never closed"))
}

pub fn no_rules(span: Span, notation: Notation) -> Diagnostic {
    let example = match notation {
        Notation::Textbook => "S -> a S b | ε",
        Notation::Yacc => "S : 'a' S 'b' | %empty ;",
        Notation::Lalrpop => "pub S: () = { \"a\" S \"b\", => () };",
    };
    Diagnostic::error("no-rules", span, "this grammar has no rules")
        .note(format!("a rule looks like `{example}`"))
}

pub fn unknown_start<'a>(
    name: &str,
    span: Span,
    known: impl Iterator<Item = &'a str>,
) -> Diagnostic {
    let message = format!("`{name}` has no rule, so it cannot be the start symbol");
    suggest(Diagnostic::error("unknown-start", span, message), name, known)
}

/// `earlier` is the number of messages so far.
pub fn undefined<'a>(
    name: &str,
    span: Span,
    known: impl Iterator<Item = &'a str>,
    earlier: usize,
) -> Diagnostic {
    /// The search for a similar name reads every symbol. Doing it for every error would take
    /// quadratic time, so only the first messages get a suggestion.
    const MESSAGES_WITH_SUGGESTIONS: usize = 100;

    let message = format!("`{name}` has no rule, and is not declared as a token");
    let error = Diagnostic::error("undefined-symbol", span, message);
    if earlier < MESSAGES_WITH_SUGGESTIONS { suggest(error, name, known) } else { error }
}

pub fn suggest<'a>(
    diagnostic: Diagnostic,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> Diagnostic {
    match nearest(name, known) {
        Some(near) => diagnostic.help(format!("did you mean `{near}`?")),
        None => diagnostic,
    }
}

pub fn defined_twice(name: &str, span: Span, first: Span) -> Diagnostic {
    Diagnostic::error("defined-twice", span, format!("`{name}` is defined twice"))
        .related(first, "first here")
}

pub fn second_precedence(name: &str, span: Span) -> Diagnostic {
    Diagnostic::error("second-precedence", span, format!("`{name}` already has a precedence"))
}

pub fn not_a_terminal(name: &str, span: Span, rule: Span) -> Diagnostic {
    Diagnostic::error("not-a-terminal", span, format!("`{name}` has a rule, so it is not a token"))
        .related(rule, "its first rule")
}

pub fn bad_arguments<K>(directive: &NotationToken<K>, wanted: &str) -> Diagnostic {
    let message = format!("`{}` takes {wanted}", directive.text);
    Diagnostic::error("bad-directive", directive.span, message)
}

pub fn unknown_directive<K>(directive: &NotationToken<K>, known: &[&str]) -> Diagnostic {
    let message = format!("there is no directive `{}`", directive.text);
    let error = Diagnostic::error("unknown-directive", directive.span, message);
    suggest(error, directive.text, known.iter().copied())
}

pub fn not_empty(span: Span) -> Diagnostic {
    Diagnostic::error("not-empty", span, "this alternative is marked as empty, but has symbols")
}

pub fn bad_pattern(span: Span, cause: &str) -> Diagnostic {
    Diagnostic::error("bad-pattern", span, format!("this is not a regular expression: {cause}"))
}

pub fn too_large(span: Span, exceeded: &LimitExceeded) -> Diagnostic {
    Diagnostic::error("grammar-too-large", span, exceeded.to_string())
}

pub fn past_limit(span: Span, limit: usize, unit: &str) -> Diagnostic {
    Diagnostic::error("grammar-limit", span, format!("a grammar may have {limit} {unit} at most"))
}
