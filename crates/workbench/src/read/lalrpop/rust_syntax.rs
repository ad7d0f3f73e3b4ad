//! Checks the Rust that LALRPOP parses itself: types, the grammar's header, bindings and names. It
//! knows less than Rust does, and `grammar/rust.lalrpop` says how much.

use std::ops::Range;

use lalrpop_util::{ParseError, lalrpop_mod};
use ublc_source::Diagnostic;

use super::ast::{ExternPart, LalrpopFile, LalrpopSymbol, LalrpopSymbolKind, MatchEntry};
use super::{LalrpopToken, LalrpopTokenKind, lexer};
use crate::read::GrammarReader;

lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    parser,
    "/rust.rs"
);

const KEYWORDS: &str = "dyn else enum extern for grammar if in match mut pub type use where";

/// A token for the parser: its text, or the name of its class.
#[derive(Clone, Debug)]
pub struct Class<'a>(pub &'a str);

#[derive(Clone, Copy)]
enum Part {
    Header,
    Type,
    Binding,
    Name,
}

pub fn check(reader: &mut GrammarReader, file: &LalrpopFile) {
    let mut parts = vec![(Part::Header, file.header.range())];
    let is_plain = |it: &&LalrpopToken| matches!(it.kind, LalrpopTokenKind::Name);
    for definition in &file.definitions {
        let is_quoted = reader.text[definition.span.range()].starts_with('`');
        parts.extend((!is_quoted).then(|| (Part::Name, definition.span.range())));
        parts.extend(
            definition.parameters.iter().filter(is_plain).map(|it| (Part::Name, it.span.range())),
        );
        parts.extend(definition.ty.map(|it| (Part::Type, it.range())));
        let symbols = definition.alternatives.iter().flat_map(|it| &it.symbols);
        for symbol in symbols.flat_map(LalrpopSymbol::descendants) {
            if let LalrpopSymbolKind::Chosen(Some(binding), _) = symbol.form {
                let Range { start, end } = binding.span.range();
                parts.push((Part::Binding, start..end - ":".len()));
            }
        }
    }
    for part in file.extern_parts() {
        let (ExternPart::Type(_, ty) | ExternPart::Enum(_, ty, _)) = part;
        parts.push((Part::Type, ty.range()));
    }
    for conversion in file.conversions() {
        parts.extend(
            Some(&conversion.terminal).filter(is_plain).map(|it| (Part::Name, it.span.range())),
        );
        parts.extend(
            chosen_types(&after_arrow(reader, conversion.pattern)).map(|it| (Part::Type, it)),
        );
    }
    for entry in file.matches.iter().flat_map(|it| &it.tiers).flat_map(|it| &it.entries) {
        if let MatchEntry::Literal(_, Some(mapping)) = *entry {
            let tokens = after_arrow(reader, mapping);
            parts.extend(tokens.first().filter(is_plain).map(|it| (Part::Name, it.span.range())));
        }
    }
    for (part, range) in parts {
        let tokens = lexer::tokenize(reader, range).unwrap_or_default();
        if let Some(token) = unreadable(part, &tokens) {
            reader.object(refusal(part, token));
        }
    }
}

fn after_arrow<'a>(reader: &GrammarReader<'a>, action: LalrpopToken) -> Vec<LalrpopToken<'a>> {
    let Range { start, end } = action.span.range();
    lexer::tokenize(reader, start + "=>".len()..end).unwrap_or_default()
}

/// Returns the place of each `T` in a token's pattern such as `Pair(<T>, <T>)`.
fn chosen_types(pattern: &[LalrpopToken]) -> impl Iterator<Item = Range<usize>> {
    // The lexer does not know a character such as `'<'`, so it cannot split a pattern that has one.
    let is_split = pattern.iter().all(|it| it.kind != LalrpopTokenKind::Stray);
    let (mut depth, mut start) = (0, 0);
    pattern.iter().filter(move |_| is_split).filter_map(move |token| {
        let step = i32::from(token.text == "<") - i32::from(token.text == ">");
        depth += step;
        if (step, depth) == (1, 1) {
            start = token.span.range().end;
        }
        ((step, depth) == (-1, 0)).then(|| start..token.span.range().start)
    })
}

/// Returns the token at which LALRPOP's parser stops.
fn unreadable<'a>(part: Part, tokens: &[LalrpopToken<'a>]) -> Option<LalrpopToken<'a>> {
    let mut is_in_symbol = false;
    let classes = tokens.iter().enumerate().filter_map(|(index, token)| {
        is_in_symbol ^= token.text == "#";
        let class = match token.kind {
            _ if is_in_symbol => return None,
            _ if token.text == "#" => "the type of a symbol",
            _ if is_keyword(token) => token.text,
            LalrpopTokenKind::Name | LalrpopTokenKind::Macro => "a name",
            LalrpopTokenKind::OfType if token.text.starts_with('\'') => "a lifetime",
            _ => token.text,
        };
        Some((index, Class(class), index + 1))
    });
    let start = Class(["header:", "type:", "binding:", "name:"][part as usize]);
    match parser::PartParser::new().parse([(0, start, 0)].into_iter().chain(classes)).err()? {
        ParseError::UnrecognizedToken { token, .. } | ParseError::ExtraToken { token } => {
            Some(tokens[token.0])
        }
        _ => tokens.last().copied(),
    }
}

fn is_keyword(token: &LalrpopToken) -> bool {
    KEYWORDS.split(' ').any(|it| it == token.text)
}

fn refusal(part: Part, token: LalrpopToken) -> Diagnostic {
    let (place, help) = match part {
        Part::Name | Part::Binding if is_keyword(&token) => {
            let message =
                format!("`{}` is a keyword of LALRPOP, so it cannot be a name", token.text);
            return Diagnostic::error("lalrpop-refuses", token.span, message);
        }
        Part::Name | Part::Binding => ("binding", "write a name, or a tuple of names with a comma"),
        Part::Type => ("type", "give the type a name in Rust with `type`, and use that name"),
        Part::Header => {
            ("header", "write bounds after `where`, and give an unusual type a name in Rust")
        }
    };
    let message = format!("LALRPOP cannot read this {place} at `{}`", token.text);
    Diagnostic::error("lalrpop-refuses", token.span, message).help(help)
}
