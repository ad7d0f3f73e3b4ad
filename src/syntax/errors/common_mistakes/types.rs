//! Recognises common mistakes in types and initialisers.

use ublc_source::{Diagnostic, Edit};

use super::{
    ErrorContext, MistakeRecogniser, Recovery, certain_fix, edit_without_fix, guessed_fix, quote,
    skip_clause,
};
use crate::syntax::token::Kind;

pub const RECOGNISERS: &[MistakeRecogniser] = &[
    type_suffix,
    name_suffix,
    rust_array,
    reference,
    braced_elements,
    named_fields,
    list_as_operand,
];

fn names_type(kind: Kind) -> bool {
    kind.is_primitive_type() || kind == Kind::Name
}

/// Whether the token at `index` is in the list of an act's parameters, or of an act type's.
fn is_in_parameters(context: &ErrorContext, index: usize) -> bool {
    let opener =
        context.outline.levels[1..].iter().map(|level| level.opener).rfind(|&it| it < index);
    opener.is_some_and(|open| {
        context.reads(open.wrapping_sub(2), &[Kind::Act, Kind::Name, Kind::OpenParen])
            || context.reads(open.wrapping_sub(1), &[Kind::Act, Kind::OpenParen])
    })
}

/// Converts a type to what C means by it in a parameter. An array is not copied there, so it becomes a
/// slice.
pub fn as_parameter(ty: &str) -> String {
    let element = ty.strip_prefix('[').and_then(|rest| Some(rest.split_once(']')?.1));
    element.map_or(ty.into(), |element| format!("[]{element}"))
}

fn foreign_type(
    context: &ErrorContext,
    start: usize,
    end: usize,
    spelling: String,
) -> Option<Recovery> {
    let is_parameter = context.kind(start - 1) != Kind::Star && is_in_parameters(context, start);
    let spelling = if is_parameter { as_parameter(&spelling) } else { spelling };
    let message = format!("UBL writes this type as {}", quote(&spelling));
    let diagnostic = Diagnostic::error("foreign-type", context.spans(start..end), message);
    let advice = "a type reads from left to right, with the element or the target last";
    guessed_fix(context, diagnostic.fix(advice, [context.replace(start..end, spelling)]))
}

/// `u8[4]`, `u8*`.
fn type_suffix(context: &ErrorContext) -> Option<Recovery> {
    let base = context.previous();
    if !names_type(context.kind(base))
        || !matches!(context.kind(base.wrapping_sub(1)), Kind::Colon | Kind::Arrow)
    {
        return None;
    }
    let (mut end, mut prefix) = (context.at, String::new());
    while context.kind(end) == Kind::OpenBracket {
        let close =
            context.closer(end).filter(|&close| context.kind(close) == Kind::CloseBracket)?;
        prefix += if close == end + 1 { "[_]" } else { context.words(end..close + 1) };
        end = close + 1;
    }
    while context.kind(end) == Kind::Star {
        prefix += "*";
        end += 1;
    }
    use Kind::{CloseBrace, CloseParen, Comma, Equal, OpenBrace, Semicolon};
    let ends = matches!(
        context.kind(end),
        CloseBrace | CloseParen | Comma | Equal | OpenBrace | Semicolon
    );
    if prefix.is_empty() || !ends {
        return None;
    }
    foreign_type(context, base, end, prefix + context.word(base))
}

/// `var a[4]: u8`.
fn name_suffix(context: &ErrorContext) -> Option<Recovery> {
    if context.kind(context.at) != Kind::OpenBracket || !context.expects(":") {
        return None;
    }
    let colon = context.closer(context.at)? + 1;
    let element = context.word(colon + 1);
    if context.kind(colon) != Kind::Colon || !names_type(context.kind(colon + 1)) {
        return None;
    }
    let ty = format!("{}{element}", context.words(context.at..colon));
    let message = "an array's length is part of its type";
    let diagnostic = Diagnostic::error("foreign-type", context.spans(context.at..colon), message);
    let edit = context.replace(context.at..colon + 2, format!(": {ty}"));
    guessed_fix(context, diagnostic.fix("put it before the element's type", [edit]))
}

/// `[u8; 4]`, and the value `[0; 4]`.
fn rust_array(context: &ErrorContext) -> Option<Recovery> {
    let open = context.opener().filter(|&open| context.kind(open) == Kind::OpenBracket)?;
    let close = context.closer(open).filter(|&close| context.kind(close) == Kind::CloseBracket)?;
    let before = context.kind(open - 1);
    let semicolon = context.find(open + 1, |kind| kind == Kind::Semicolon)?;
    if semicolon == open + 1 || semicolon + 1 == close {
        return None;
    }
    let (element, length) =
        (context.words(open + 1..semicolon), context.words(semicolon + 1..close));
    match before {
        Kind::Colon | Kind::Arrow | Kind::Star => {
            foreign_type(context, open, close + 1, format!("[{length}]{element}"))
        }
        Kind::Equal => {
            let message = "an element cannot be repeated with `;`";
            let place = context.spans(open..close + 1);
            let diagnostic = Diagnostic::error("foreign-initialiser", place, message);
            let empty = Edit::new(place, "[]");
            if !matches!(element, "0" | "false" | "null") {
                return edit_without_fix(
                    context,
                    diagnostic.help("fill the array in a loop"),
                    empty,
                    context.clause,
                );
            }
            guessed_fix(context, diagnostic.fix("elements that are left out are zero", [empty]))
        }
        _ => None,
    }
}

/// `&u8`, `&mut u8`.
fn reference(context: &ErrorContext) -> Option<Recovery> {
    let end = context.at + 1 + usize::from(context.word(context.at + 1) == "mut");
    let has_target = names_type(context.kind(end));
    if context.kind(context.at) != Kind::Ampersand || !context.expects("u8") || !has_target {
        return None;
    }
    let place = context.span(context.at).hull(context.span(end).before());
    let diagnostic = Diagnostic::error("foreign-type", place, "UBL has pointers, not references");
    certain_fix(diagnostic.fix("a pointer's type starts with `*`", [Edit::new(place, "*")]))
}

/// `= {1, 2, 3}`.
fn braced_elements(context: &ErrorContext) -> Option<Recovery> {
    let open = context.opener().filter(|&open| context.kind(open) == Kind::OpenBrace)?;
    let close = context.closer(open).filter(|&close| context.kind(close) == Kind::CloseBrace)?;
    let has_fields =
        context.find(open + 1, |kind| matches!(kind, Kind::Colon | Kind::Equal)).is_some();
    let is_value = open > context.clause;
    if !is_value
        || !context.expects(":") && !context.expects("NAME")
        || context.expects("INTEGER")
        || has_fields
        || context.at > open + 2
    {
        return None;
    }
    // The rows of a table are lists too, unless they may be structs.
    let has_rows = (open..close).all(|index| context.kind(index) != Kind::Colon);
    let braces = (open..=close).filter(|&index| has_rows || index == open || index == close);
    let edits = braces.filter_map(|index| match context.kind(index) {
        Kind::OpenBrace => Some(context.replace(index..index + 1, "[")),
        Kind::CloseBrace => Some(context.replace(index..index + 1, "]")),
        _ => None,
    });
    let message = "braces hold a struct's fields by name, as in `{ x: 1, y: 2 }`";
    let diagnostic = Diagnostic::error("foreign-initialiser", context.span(open), message);
    let is_struct = context.reads(context.clause + 2, &[Kind::Colon, Kind::Name])
        || !context.kind(context.clause).starts_declaration();
    let mut recovery =
        guessed_fix(context, diagnostic.fix("an array's elements go in square brackets", edits))?;
    if is_struct {
        recovery.diagnostic.fixes.clear();
    }
    Some(recovery)
}

/// `var p = Point { x: 1 };`, `return Point { x: 1 };`.
fn named_fields(context: &ErrorContext) -> Option<Recovery> {
    let name = context.previous();
    let before = context.kind(name.wrapping_sub(1));
    if !matches!(before, Kind::Equal | Kind::Return | Kind::OpenParen | Kind::Comma)
        || !context.reads(name, &[Kind::Name, Kind::OpenBrace, Kind::Name, Kind::Colon])
    {
        return None;
    }
    let mut edits = vec![Edit::new(context.span(name).hull(context.span(context.at).before()), "")];
    if name == context.clause + 3 && context.kind(context.clause).starts_declaration() {
        edits.insert(
            0,
            context.insert_after(context.clause + 1, format!(": {}", context.word(name))),
        );
    }
    let message = "a struct's name does not go before its fields";
    let diagnostic = Diagnostic::error("foreign-initialiser", context.span(name), message);
    guessed_fix(context, diagnostic.fix("the declared type says which struct it is", edits))
}

/// `a == [1, 2]`, `p += { x: 1 };`.
fn list_as_operand(context: &ErrorContext) -> Option<Recovery> {
    let is_list = context.kind(context.at) == Kind::OpenBracket
        || context.reads(context.at, &[Kind::OpenBrace, Kind::Name, Kind::Colon]);
    if !is_list
        || !context.expects("INTEGER")
        || context.expects("[")
        || context.at == context.clause
    {
        return None;
    }
    let close = context.closer(context.at)?;
    if !matches!(
        context.kind(close + 1),
        Kind::Semicolon | Kind::CloseParen | Kind::Comma | Kind::OpenBrace
    ) {
        return None;
    }
    let message =
        "a list of values can be declared, assigned, passed or returned, but it is no operand";
    let diagnostic =
        Diagnostic::error("misplaced-initialiser", context.spans(context.at..close + 1), message);
    skip_clause(context, diagnostic.help("declare a `const` or a `var` with it, and use that"))
}
