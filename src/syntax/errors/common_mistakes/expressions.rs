//! Recognises common mistakes in expressions.

use std::ops::Range;

use ublc_source::{Diagnostic, Edit};

use super::{
    ErrorContext, MistakeRecogniser, Recovery, certain_fix, guessed_fix, respelling, skip_clause,
};
use crate::syntax::token::Kind;

pub const RECOGNISERS: &[MistakeRecogniser] = &[
    increment,
    foreign_operator,
    macro_call,
    conditional,
    incomplete_conditional,
    open_range,
    assignment_as_value,
    chained_comparison,
    foreign_cast,
];

/// `i++`, `--i`.
fn increment(context: &ErrorContext) -> Option<Recovery> {
    let at = context.at;
    let operator = match context.kind(at) {
        Kind::PlusPlus => "+=",
        Kind::MinusMinus => "-=",
        _ => return None,
    };
    let message = format!("UBL has no `{}`", context.word(at));
    let diagnostic = Diagnostic::error("increment", context.span(at), message);
    let (advice, step) = (format!("use `{operator} 1`"), format!(" {operator} 1"));
    if context.expects("+=")
        && (context.kind(at + 1) == Kind::Semicolon || context.starts_line(at + 1))
    {
        return guessed_fix(context, diagnostic.fix(advice, [context.replace(at..at + 1, step)]));
    }
    if at == context.statement && context.reads(at + 1, &[Kind::Name, Kind::Semicolon]) {
        let edits = [context.replace(at..at + 1, ""), context.insert_after(at + 1, step)];
        return guessed_fix(context, diagnostic.fix(advice, edits));
    }
    skip_clause(context, diagnostic.help(format!("{advice}, as a statement of its own")))
}

/// `and`, `p->x`, `A::B`, `===`.
fn foreign_operator(context: &ErrorContext) -> Option<Recovery> {
    let (at, previous) = (context.at, context.previous());
    let follows_operand = context.expects("||") && !context.starts_line(at);
    let has_name = |index| context.kind(index) == Kind::Name;
    let respell = |tokens: Range<usize>, spelling: &str| {
        let message = respelling(spelling, context.words(tokens.clone()));
        Diagnostic::error("foreign-operator", context.spans(tokens.clone()), message)
            .fix(format!("use `{spelling}`"), [context.replace(tokens, spelling)])
    };
    if context.word(previous) == "not" && follows_operand && has_name(at) {
        let mut diagnostic = respell(previous..at, "!");
        diagnostic.fixes[0].edits[0].span.end = context.span(at).start;
        // `not a == b` means `!(a == b)`.
        if let Some(left) = last_of_operand(context, at)
            && context.kind(left + 1).is_comparison()
            && let Some(right) = last_of_operand(context, left + 2)
        {
            diagnostic.fixes[0].edits[0].text += "(";
            diagnostic.fixes[0].edits.push(context.insert_after(right, ")"));
        }
        return guessed_fix(context, diagnostic);
    }
    let pair = if at > context.clause { context.words(previous..at + 1) } else { "" };
    certain_fix(match (context.word(at), pair) {
        ("and", _) if follows_operand => respell(at..at + 1, "&&"),
        ("or", _) if follows_operand => respell(at..at + 1, "||"),
        ("mod", _) if follows_operand => respell(at..at + 1, "%"),
        ("->", _) if follows_operand && has_name(at + 1) && !context.starts_line(at + 1) => {
            respell(at..at + 1, ".").note("`.` follows a pointer by itself")
        }
        (":", _)
            if context.words(at..at + 2) == "::" && context.expects(".") && has_name(at + 2) =>
        {
            respell(at..at + 2, ".")
        }
        ("=", _) if context.words(at..at + 2) == "=<" && !context.expects("=") => {
            respell(at..at + 2, "<=")
        }
        (_, "===") => respell(previous..at + 1, "=="),
        (_, "!==" | "<>") => respell(previous..at + 1, "!="),
        (_, "...") => respell(previous..at + 1, "..="),
        _ => return None,
    })
}

/// `println!(…)`.
fn macro_call(context: &ErrorContext) -> Option<Recovery> {
    if !context.reads(context.previous(), &[Kind::Name, Kind::Bang, Kind::OpenParen]) {
        return None;
    }
    let mut diagnostic =
        Diagnostic::error("macro-call", context.span(context.at), "UBL has no macros");
    if context.word(context.previous()).contains("print") {
        diagnostic = diagnostic.note("each argument is written in turn: `println(\"x is \", x)`");
    }
    guessed_fix(
        context,
        diagnostic.fix("call it without `!`", [context.replace(context.at..context.at + 1, "")]),
    )
}

/// `a ? b : c`.
fn conditional(context: &ErrorContext) -> Option<Recovery> {
    let ends = |kind| matches!(kind, Kind::Colon | Kind::Semicolon | Kind::OpenBrace);
    let colon = context.find(context.at, ends).filter(|&it| context.kind(it) == Kind::Colon)?;
    if context.word(context.at) != "?" {
        return None;
    }
    let diagnostic =
        Diagnostic::error("conditional-expression", context.span(context.at), "UBL has no `?`");
    let is_boundary =
        |kind: Kind| kind.is_assignment() || matches!(kind, Kind::Return | Kind::Comma);
    let mut start = context.opener().map_or(0, |it| it + 1).max(context.clause);
    while let Some(boundary) = context.find(start, is_boundary).filter(|&it| it < context.at) {
        start = boundary + 1;
    }
    let end =
        context.find(colon, |kind| kind.closes() || matches!(kind, Kind::Semicolon | Kind::Comma));
    let is_simple = |&end: &usize| {
        start > context.clause
            && end > colon + 1
            && colon > context.at + 1
            && (context.at + 1..end).all(|index| context.word(index) != "?")
    };
    let Some(end) = end.filter(is_simple) else {
        return skip_clause(context, diagnostic.help("write `if a { b } else { c }`"));
    };
    let edits = [
        context.insert_before(start, "if "),
        context.replace(context.at..context.at + 1, "{"),
        context.replace(colon..colon + 1, "} else {"),
        context.insert_after(end - 1, " }"),
    ];
    guessed_fix(context, diagnostic.fix("`if` can give a value", edits))
}

/// `a[1..]`, `a[..2]`.
fn open_range(context: &ErrorContext) -> Option<Recovery> {
    let (before, at) = (context.previous(), context.at);
    let diagnostic =
        Diagnostic::error("open-range", context.span(at), "a slice needs both of its bounds");
    match (context.word(before), context.word(at)) {
        ("[", ".." | "..=") => {
            guessed_fix(context, diagnostic.fix("start at 0", [context.insert_before(at, "0")]))
        }
        (".." | "..=", "]") => {
            skip_clause(context, diagnostic.help("to take the rest of `a`, write `a[i..len(a)]`"))
        }
        _ => None,
    }
}

/// `x = if a { b };`, `x = if a { b; } else { c; };`.
fn incomplete_conditional(context: &ErrorContext) -> Option<Recovery> {
    let at = context.at;
    if context.expected().eq(["else"]) {
        let message = "an `if` that gives a value needs an `else`";
        let place = context.span(context.previous()).after();
        return skip_clause(
            context,
            Diagnostic::error("conditional-expression", place, message).label("expected `else`"),
        );
    }
    let open = context
        .opener()
        .filter(|&it| it > context.clause && context.kind(it) == Kind::OpenBrace)?;
    let is_arm = context.kind(open + 2) != Kind::Colon
        && (context.clause + 1..open).any(|it| context.kind(it) == Kind::If);
    if !is_arm || !context.reads(at, &[Kind::Semicolon, Kind::CloseBrace]) {
        return None;
    }
    let message = "the arm of an `if` that gives a value is one expression, with no `;`";
    let diagnostic = Diagnostic::error("conditional-expression", context.span(at), message);
    let mut ends = vec![at];
    // The other arms were probably written in the same way.
    while context.kind(ends[ends.len() - 1] + 2) == Kind::Else {
        let is_end = |&it: &usize| {
            matches!(context.kind(it), Kind::Semicolon | Kind::CloseBrace | Kind::Broken)
        };
        let next = (ends[ends.len() - 1] + 3..).find(is_end);
        let Some(next) = next.filter(|&it| context.reads(it, &[Kind::Semicolon, Kind::CloseBrace]))
        else {
            break;
        };
        ends.push(next);
    }
    certain_fix(
        diagnostic.fix("leave it out", ends.into_iter().map(|it| context.replace(it..it + 1, ""))),
    )
}

/// `if x = 1`, `a = b = 0;`.
fn assignment_as_value(context: &ErrorContext) -> Option<Recovery> {
    let at = context.at;
    if context.kind(at) != Kind::Equal || !context.expects("||") {
        return None;
    }
    let message = "an assignment is a statement, and has no value";
    let diagnostic = Diagnostic::error("assignment-as-value", context.span(at), message);
    if matches!(context.kind(context.clause), Kind::If | Kind::Else | Kind::While | Kind::Assert) {
        return guessed_fix(
            context,
            diagnostic.fix("to compare, use `==`", [context.replace(at..at + 1, "==")]),
        );
    }
    let shape = [Kind::Equal, Kind::Name, Kind::Equal];
    if !context.reads(at.wrapping_sub(2), &shape) || context.starts_line(at - 1) {
        return None;
    }
    skip_clause(context, diagnostic.help("write one assignment for each place"))
}

/// `a < b < c`.
fn chained_comparison(context: &ErrorContext) -> Option<Recovery> {
    if !context.kind(context.at).is_comparison() || !context.expects("||") {
        return None;
    }
    let first = (context.clause..context.at).rfind(|&index| context.kind(index).is_comparison())?;
    let message = "comparisons do not chain";
    let diagnostic = Diagnostic::error("chained-comparison", context.span(context.at), message)
        .related(context.span(first), "this is already a comparison");
    if matches!(context.kind(context.at), Kind::EqualEqual | Kind::BangEqual) {
        return skip_clause(
            context,
            diagnostic.help("join two with `&&`, or put one in parentheses"),
        );
    }
    // The fix repeats the middle operand, so it would make a call twice.
    if (first + 1..context.at).any(|index| context.reads(index, &[Kind::Name, Kind::OpenParen])) {
        let advice = "store the middle value in a variable, and join two comparisons with `&&`";
        return skip_clause(context, diagnostic.help(advice));
    }
    let middle =
        context.insert_before(context.at, format!("&& {} ", context.words(first + 1..context.at)));
    guessed_fix(context, diagnostic.fix("join two with `&&`", [middle]))
}

/// `(u8) x`, `(int) x`, `u8(x)`.
fn foreign_cast(context: &ErrorContext) -> Option<Recovery> {
    let (at, previous) = (context.at, context.previous());
    let is_primitive =
        context.kind(at).is_primitive_type() && context.expects("INTEGER") && at > context.clause;
    let is_named = context
        .reads(at.wrapping_sub(3), &[Kind::OpenParen, Kind::Name, Kind::CloseParen])
        && matches!(context.word(at - 2), "int" | "char" | "short" | "unsigned");
    let (written, ty) = if is_named {
        let ty = match context.word(at - 2) {
            "char" => "u8",
            "unsigned" => "u16",
            _ => "i16",
        };
        (at - 3..at, ty.to_owned())
    } else if is_primitive && context.kind(at + 1) == Kind::OpenParen {
        (at..at + 1, context.word(at).to_owned())
    } else if is_primitive && context.kind(previous) == Kind::OpenParen {
        let close = (at + 1..).find(|&index| context.kind(index) != Kind::Star)?;
        if context.kind(close) != Kind::CloseParen {
            return None;
        }
        (previous..close + 1, "*".repeat(close - at - 1) + context.word(at))
    } else {
        return None;
    };
    let last = last_of_operand(context, written.end)?;
    let place = context.spans(written.clone());
    let removal = Edit::new(place.hull(context.span(written.end).before()), "");
    let edits = [removal, context.insert_after(last, format!(" as {ty}"))];
    let diagnostic = Diagnostic::error("foreign-cast", place, "a cast is written with `as`");
    guessed_fix(context, diagnostic.fix("put the type after the value", edits))
}

/// The last token of the operand at `start`, with its prefixes and suffixes.
fn last_of_operand(context: &ErrorContext, start: usize) -> Option<usize> {
    let atom = (start..).find(|&index| !context.kind(index).is_prefix())?;
    let mut last = match context.kind(atom) {
        Kind::OpenParen => context.closer(atom)?,
        Kind::Name | Kind::Integer | Kind::Character | Kind::String => atom,
        _ => return None,
    };
    loop {
        last = match context.kind(last + 1) {
            Kind::OpenParen | Kind::OpenBracket => context.closer(last + 1)?,
            Kind::Dot if context.kind(last + 2) == Kind::Name => last + 2,
            _ => return Some(last),
        };
    }
}
