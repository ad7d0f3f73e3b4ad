//! LALRPOP's own checks of a file's attributes, blocks, bindings and names.

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_source::wording::{counted, series};
use ublc_source::{Diagnostic, Edit, Span};

use super::ast::*;
use super::terminals::LalrpopTerminals;
use super::{LalrpopToken, LalrpopTokenKind};
use crate::read::{GrammarReader, messages};

/// Makes the checks that come before `#[cfg]` removes anything.
pub fn check_file(reader: &mut GrammarReader, file: &LalrpopFile) {
    let known = ["LALR", "table_driven", "recursive_ascent", "test_all"];
    check_attribute_names(reader, &file.attributes, &known, "a grammar");
    check_blocks(reader, file);
    for definition in &file.definitions {
        check_definition(reader, definition);
        check_levels(reader, &definition.alternatives);
        for alternative in &definition.alternatives {
            check_alternative(reader, alternative);
            for symbol in alternative.symbols.iter().flat_map(LalrpopSymbol::descendants) {
                check_symbol(reader, file, symbol);
            }
        }
    }
}

fn refusal(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("lalrpop-refuses", span, message)
}

fn bad_attribute(attribute: &LalrpopAttribute, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("bad-attribute", attribute.name.span, message)
}

fn check_attribute_names(
    reader: &mut GrammarReader,
    attributes: &[LalrpopAttribute],
    known: &[&str],
    owner: &str,
) {
    for attribute in attributes.iter().filter(|it| !known.contains(&it.name.text)) {
        let name = attribute.name.text;
        let mut error = bad_attribute(attribute, format!("{owner} has no attribute `{name}`"));
        if !known.is_empty() {
            let names = known.iter().map(|it| format!("`{it}`")).collect();
            error = error.note(format!("it can have {}", series(names, "and")));
        }
        reader.object(messages::suggest(error, name, known.iter().copied()));
    }
}

fn check_blocks(reader: &mut GrammarReader, file: &LalrpopFile) {
    let enums = file.extern_parts().filter_map(|part| match part {
        ExternPart::Enum(keyword, ..) => Some(*keyword),
        ExternPart::Type(..) => None,
    });
    let enums: Vec<LalrpopToken> = enums.collect();
    let externs: Vec<LalrpopToken> = file.externs.iter().map(|it| it.keyword).collect();
    let matches: Vec<LalrpopToken> = file.matches.iter().map(|it| it.keyword).collect();
    for keywords in [&enums, &externs, &matches] {
        if let [first, second, ..] = keywords[..] {
            let error = refusal(second.span, format!("a file can have only one `{}`", first.text));
            reader.object(error.related(first.span, "the first"));
        }
    }
    if let (Some(block), Some(tokens)) = (matches.first(), enums.first()) {
        let error =
            refusal(block.span, "`match` is for LALRPOP's own lexer, and this file has another");
        reader.object(error.related(tokens.span, "the tokens of the other lexer"));
    }
    let attributes = file.externs.iter().map(|it| &it.attributes);
    for attributes in attributes.chain(file.matches.iter().map(|it| &it.attributes)) {
        check_attribute_names(reader, attributes, &[], "this block");
    }
    let mut types = FxHashMap::default();
    for part in file.extern_parts() {
        let ExternPart::Type(name, _) = part else { continue };
        if !matches!(name.text, "Location" | "Error") {
            reader.object(refusal(name.span, "the types of `extern` are `Location` and `Error`"));
        } else if let Some(first) = types.insert(name.text, name.span) {
            reader.object(messages::defined_twice(name.text, name.span, first));
        }
    }
    if enums.is_empty() && declares_input(&reader.text[file.header.range()]) {
        let message = "LALRPOP's own lexer declares `input` and `'input`, so the file must not";
        reader.object(refusal(file.header, message));
    }
    let entries = file.matches.iter().flat_map(|it| &it.tiers).flat_map(|it| &it.entries);
    let literals = entries.filter_map(|entry| match entry {
        MatchEntry::Literal(literal, _) => Some(literal),
        MatchEntry::Others => None,
    });
    for literal in literals.chain(file.conversions().map(|it| &it.terminal)) {
        check_escapes(reader, literal);
    }
}

/// Whether a grammar's header, such as `<'input>(input: &'input str)`, declares the lifetime or the
/// parameter `input`.
fn declares_input(header: &str) -> bool {
    let header: String = header.split_whitespace().collect();
    let (generics, parameters) = header.split_once('(').unwrap_or((&header, ""));
    generics.split(['<', ',', '>']).any(|it| it == "'input")
        || parameters.split(',').any(|it| it.starts_with("input:"))
}

fn check_definition(reader: &mut GrammarReader, definition: &LalrpopDefinition) {
    let LalrpopDefinition { attributes, parameters, is_public, .. } = definition;
    check_attribute_names(reader, attributes, &["inline", "cfg"], "a nonterminal");
    for (index, attribute) in attributes.iter().enumerate() {
        let name = attribute.name.text;
        if let Some(first) = find(&attributes[..index.min(2)], name) {
            reader.object(messages::defined_twice(name, attribute.name.span, first.name.span));
        } else if name == "inline" && *is_public {
            reader.object(bad_attribute(attribute, "a `pub` nonterminal cannot be inlined"));
        } else if name == "cfg" && !attribute.arguments.first().is_some_and(is_condition) {
            let message =
                "a condition is `feature = \"name\"`, or `not`, `any` or `all` of conditions";
            reader.object(bad_attribute(attribute, message));
        }
    }
    if *is_public && !parameters.is_empty() {
        reader.object(refusal(definition.span, "a macro cannot be `pub`"));
    }
    let mut places = FxHashMap::default();
    for parameter in parameters {
        if let Some(first) = places.insert(parameter.text, parameter.span) {
            reader.object(messages::defined_twice(parameter.text, parameter.span, first));
        }
    }
}

fn is_condition(attribute: &LalrpopAttribute) -> bool {
    match (attribute.name.text, &attribute.arguments[..]) {
        ("feature", _) => attribute.value.is_some(),
        ("not", [first, ..]) => is_condition(first),
        ("any" | "all", all @ [_, ..]) => all.iter().all(is_condition),
        _ => false,
    }
}

/// Checks `#[precedence]` and `#[assoc]`.
fn check_levels(reader: &mut GrammarReader, alternatives: &[LalrpopAlternative]) {
    let mut attributes = alternatives.iter().flat_map(|it| &it.attributes);
    if attributes.any(|it| matches!(it.name.text, "precedence" | "assoc"))
        && find(&alternatives[0].attributes, "precedence").is_none()
    {
        let (span, message) = (alternatives[0].span, "the first alternative needs a level too");
        let edit = Edit::new(span.before(), r#"#[precedence(level="0")] "#);
        reader.object(Diagnostic::error("bad-attribute", span, message).fix("add one", [edit]));
    }
    let mut levels = Vec::new();
    for LalrpopAlternative { attributes, .. } in alternatives {
        let [level, side] = ["precedence", "assoc"].map(|name| find(attributes, name));
        for (attribute, wanted) in [(level, "level"), (side, "side")] {
            if let Some(argument) = attribute.and_then(|it| it.arguments.first())
                && argument.name.text != wanted
            {
                reader.object(bad_attribute(argument, format!("this argument is `{wanted}`")));
            }
        }
        let number =
            level.and_then(|it| it.arguments.first()?.value?.unquoted().parse::<u32>().ok());
        levels.extend(number.map(|number| (number, side)));
    }
    let tightest = levels.iter().map(|it| it.0).min();
    if let Some(side) = levels.iter().filter(|it| Some(it.0) == tightest).find_map(|it| it.1) {
        reader.object(bad_attribute(side, "the tightest level can have no associativity"));
    }
}

fn check_alternative(reader: &mut GrammarReader, alternative: &LalrpopAlternative) {
    let LalrpopAlternative { attributes, symbols, action, .. } = alternative;
    match symbols.is_empty() {
        true => check_attribute_names(reader, attributes, &[], "an empty alternative"),
        false => {
            let known = ["precedence", "assoc", "cfg"];
            check_attribute_names(reader, attributes, &known, "an alternative");
        }
    }
    alternative.condition.inspect(|it| check_escapes(reader, &it.value));

    let (named, chosen) = marked(symbols);
    let mut places = FxHashMap::default();
    let plain = named.iter().filter(|it| !it.text.starts_with('('));
    for binding in plain.clone() {
        let name = binding.text.trim_end_matches(':').split_whitespace().last().unwrap_or_default();
        if let Some(first) = places.insert(name, binding.span) {
            reader.object(messages::defined_twice(name, binding.span, first));
        }
    }
    if let (Some(binding), Some(&span)) = (plain.clone().next(), chosen.first()) {
        let error = refusal(span, "this symbol needs a name, because another symbol has one");
        reader.object(error.related(binding.span, "the other symbol"));
    }
    match (named.first(), action) {
        (Some(binding), None) => {
            reader.object(refusal(binding.span, "a symbol with a name needs an action to use it"));
        }
        (None, Some(action)) => {
            check_placeholders(
                reader,
                action,
                if chosen.is_empty() { symbols.len() } else { chosen.len() },
            );
        }
        _ => {}
    }
}

/// Returns the bindings of the symbols `<name:X>`, and the spans of the symbols `<X>`.
fn marked<'a>(symbols: &[LalrpopSymbol<'a>]) -> (Vec<LalrpopToken<'a>>, Vec<Span>) {
    let (mut named, mut chosen) = (Vec::new(), Vec::new());
    for symbol in symbols {
        match symbol.form {
            LalrpopSymbolKind::Chosen(Some(binding), _) => named.push(binding),
            LalrpopSymbolKind::Chosen(None, _) => chosen.push(symbol.span),
            _ => {}
        }
    }
    (named, chosen)
}

/// Checks the `<>` in an action whose `values` have no names.
fn check_placeholders(reader: &mut GrammarReader, action: &LalrpopToken, values: usize) {
    let Some((before, after)) = action.text.split_once("<>") else { return };
    let is_in_string = [before, after].iter().all(|it| it.matches('"').count() % 2 == 1);
    let count = action.text.matches("<>").count();
    if before.trim_end().ends_with('{') && after.trim_start().starts_with('}') && !is_in_string {
        reader.object(refusal(action.span, "`{<>}` needs symbols with names, as in `<x:X>`"));
    } else if count > 1 && count != values {
        let message = format!("this action has {count} `<>` for {}", counted(values, "value"));
        let note = "since LALRPOP 0.23, each `<>` takes the next value; give the symbols names";
        reader.object(refusal(action.span, message).note(note));
    }
}

fn check_symbol(reader: &mut GrammarReader, file: &LalrpopFile, symbol: &LalrpopSymbol) {
    match &symbol.form {
        LalrpopSymbolKind::Literal(LalrpopToken { kind: LalrpopTokenKind::Bang, .. }) => {
            let names = ["recursive_ascent", "test_all"];
            if let Some(attribute) = names.iter().find_map(|it| find(&file.attributes, it)) {
                let message = "a recursive-ascent parser cannot recover from errors";
                reader.object(
                    refusal(symbol.span, message).related(attribute.name.span, "chosen here"),
                );
            }
        }
        LalrpopSymbolKind::Literal(literal) => check_escapes(reader, literal),
        LalrpopSymbolKind::Location(token) => {
            let is_location =
                |it: &ExternPart| matches!(it, ExternPart::Type(it, _) if it.text == "Location");
            if file.has_extern_lexer() && !file.extern_parts().any(is_location) {
                let message =
                    format!("`{}` needs `type Location` in the `extern` block", token.text);
                reader.object(refusal(token.span, message));
            }
        }
        LalrpopSymbolKind::Group(symbols) => {
            if let Some(binding) = marked(symbols).0.iter().find(|it| !it.text.starts_with('(')) {
                reader.object(refusal(
                    binding.span,
                    "a symbol inside parentheses cannot have a name",
                ));
            }
        }
        _ => {}
    }
}

fn check_escapes(reader: &mut GrammarReader, literal: &LalrpopToken) {
    let mut rest = if literal.kind == LalrpopTokenKind::String { literal.unquoted() } else { "" };
    while let Some((_, escape)) = rest.split_once('\\') {
        match escape.as_bytes() {
            [b'\\' | b'"' | b'n' | b'r' | b't' | b'0', ..] => rest = &escape[1..],
            [b'x', b'0'..=b'7', low, ..] if low.is_ascii_hexdigit() => rest = escape,
            _ => {
                let letter = escape.chars().next().unwrap_or_default();
                let error =
                    refusal(literal.span, format!("LALRPOP has no escape sequence `\\{letter}`"));
                return reader
                    .object(error.note(r#"it has \\, \", \n, \r, \t, \0 and \x00 to \x7f"#));
            }
        }
    }
}

/// Checks the names that expansion does not reach: those in macros that nothing uses.
pub fn check_names(reader: &mut GrammarReader, file: &LalrpopFile, terminals: &LalrpopTerminals) {
    let arities: FxHashMap<&str, usize> =
        file.definitions.iter().map(|it| (it.name.as_str(), it.parameters.len())).collect();
    if !file.definitions.iter().any(|it| it.is_public) {
        let error =
            refusal(file.keyword.span, "no nonterminal is `pub`, so there is no parser to build");
        let first = file.definitions.iter().find(|it| it.parameters.is_empty());
        let edit = first.map(|it| Edit::new(it.span.before(), "pub "));
        reader.object(error.fix("mark the start symbol", edit));
    }
    for definition @ LalrpopDefinition { name, span, parameters, .. } in &file.definitions {
        if let Some(terminal) = terminals.named(name) {
            reader.object(messages::defined_twice(
                name,
                *span,
                reader.draft.terminals[terminal].span,
            ));
        }
        let parameters: FxHashSet<&str> = parameters.iter().map(LalrpopToken::unquoted).collect();
        let symbols = definition.alternatives.iter().flat_map(|it| &it.symbols);
        for symbol in symbols.flat_map(LalrpopSymbol::descendants) {
            let (name, arity) = match &symbol.form {
                LalrpopSymbolKind::Name(name) => (name.as_str(), 0),
                LalrpopSymbolKind::Macro(name, arguments) => (name.text, arguments.len()),
                _ => continue,
            };
            let is_plain = parameters.contains(name) || terminals.named(name).is_some();
            match if is_plain { Some(0) } else { arities.get(name).copied() } {
                Some(wanted) if wanted == arity => {}
                Some(wanted) => {
                    let message = format!("`{name}` takes {}", counted(wanted, "argument"));
                    reader.object(Diagnostic::error("macro-arguments", symbol.span, message));
                }
                None => reader.object(messages::undefined(name, symbol.span, [].into_iter(), 0)),
            }
        }
    }
}
