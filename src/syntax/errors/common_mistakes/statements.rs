//! Recognises common mistakes in statements.

use ublc_source::{Diagnostic, Edit};

use super::{
    ErrorContext, MistakeRecogniser, Recovery, certain_fix, edit_without_fix, guessed_fix, quote,
    respelling, skip_clause, skip_statement,
};
use crate::syntax::errors::braces::{closing_line, width};
use crate::syntax::errors::outline::LevelContents;
use crate::syntax::token::Kind;

pub const RECOGNISERS: &[MistakeRecogniser] = &[
    foreign_keyword,
    switch,
    c_for,
    wildcard_arm,
    bare_arm,
    comma_after_arm,
    arm_after_else,
    assert_call,
    body_without_braces,
    else_without_if,
    value_without_return,
];

/// `elif`, `loop`.
fn foreign_keyword(context: &ErrorContext) -> Option<Recovery> {
    let first = context.clause;
    let follows_block = context.kind(first.wrapping_sub(1)) == Kind::CloseBrace;
    let spelling = match context.word(first) {
        "elif" | "elsif" | "elseif" if follows_block => "else if",
        "loop" if context.kind(first + 1) == Kind::OpenBrace => "while true",
        _ => return None,
    };
    let message = respelling(spelling, context.word(first));
    let diagnostic = Diagnostic::error("foreign-keyword", context.span(first), message);
    certain_fix(
        diagnostic.fix(format!("use `{spelling}`"), [context.replace(first..first + 1, spelling)]),
    )
}

fn switch(context: &ErrorContext) -> Option<Recovery> {
    if context.word(context.clause) != "switch" {
        return None;
    }
    let message = respelling("match", "switch");
    let diagnostic = Diagnostic::error("foreign-keyword", context.span(context.clause), message)
        .help("write `match x { 1, 2 => { … } else => { … } }`; one arm runs, with no `break`");
    skip_statement(context, diagnostic)
}

/// `for (i = 0; i < n; i++)`, `for (;;)`, `for (i in 0..n)`.
fn c_for(context: &ErrorContext) -> Option<Recovery> {
    if !context.reads(context.clause, &[Kind::For, Kind::OpenParen]) {
        return None;
    }
    let open = context.clause + 1;
    let close = context.closer(open)?;
    let header = context.clause..close + 1;
    let message = "a `for` loop runs over a range, as in `for i in 0..n`";
    let diagnostic = Diagnostic::error("foreign-loop", context.spans(open..close + 1), message);
    if context.kind(open + 2) == Kind::In {
        let edits = [context.replace(open..open + 1, ""), context.replace(close..close + 1, "")];
        return certain_fix(diagnostic.fix("leave out the parentheses", edits));
    }
    if context.reads(open + 1, &[Kind::Semicolon, Kind::Semicolon, Kind::CloseParen]) {
        return certain_fix(
            diagnostic.fix(
                "to loop for ever, write `while true`",
                [context.replace(header, "while true")],
            ),
        );
    }
    if let Some(counting) = counting_loop(context, open, close) {
        return guessed_fix(
            context,
            diagnostic.fix("give the range", [context.replace(header, counting)]),
        );
    }
    let diagnostic = diagnostic.help("for any other loop, use `while`");
    edit_without_fix(context, diagnostic, context.replace(header, "while true"), context.clause)
}

/// UBL's header for a C loop that counts up by one.
fn counting_loop(context: &ErrorContext, open: usize, close: usize) -> Option<String> {
    let equal = context.find(open + 1, |kind| kind == Kind::Equal)?;
    let first = context.find(equal, |kind| kind == Kind::Semicolon)?;
    let second = context.find(first + 1, |kind| kind == Kind::Semicolon)?;
    let name = context.word(equal - 1);
    let dots = match context.kind(first + 2) {
        Kind::Less => "..",
        Kind::LessEqual => "..=",
        _ => return None,
    };
    let step = context.words(second + 1..close).replace(' ', "");
    let steps = [format!("{name}++"), format!("++{name}"), format!("{name}+=1")];
    let (low, high) = (context.words(equal + 1..first), context.words(first + 3..second));
    (context.word(first + 1) == name && steps.contains(&step))
        .then(|| format!("for {name} in {low}{dots}{high}"))
}

/// `_ => { … }`.
fn wildcard_arm(context: &ErrorContext) -> Option<Recovery> {
    let is_wildcard = context.reads(context.at, &[Kind::Underscore, Kind::FatArrow]);
    if !is_wildcard || context.contents != LevelContents::Arms || !context.expects("else") {
        return None;
    }
    let message = "the arm for every other value starts with `else`";
    let diagnostic = Diagnostic::error("foreign-arm", context.span(context.at), message);
    certain_fix(diagnostic.fix("use `else`", [context.replace(context.at..context.at + 1, "else")]))
}

/// `1 => f(),`.
fn bare_arm(context: &ErrorContext) -> Option<Recovery> {
    if context.kind(context.previous()) != Kind::FatArrow || context.unclosed_braces < 0 {
        return None;
    }
    let ends =
        |kind| matches!(kind, Kind::Comma | Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace);
    let end = context.find(context.at, ends).filter(|&end| end > context.at)?;
    let closing = match context.kind(end) {
        Kind::OpenBrace => return None,
        Kind::CloseBrace => context.insert_after(end - 1, "; }"),
        _ => context.replace(end..end + 1, "; }"),
    };
    let message = "the body of an arm is a block";
    let diagnostic = Diagnostic::error("foreign-arm", context.spans(context.at..end), message);
    guessed_fix(
        context,
        diagnostic.fix("put it in braces", [context.insert_before(context.at, "{ "), closing]),
    )
}

/// `1 => { … },`.
fn comma_after_arm(context: &ErrorContext) -> Option<Recovery> {
    let follows_arm = |index: usize| context.reads(index - 1, &[Kind::CloseBrace, Kind::Comma]);
    if context.contents != LevelContents::Arms || !follows_arm(context.at) {
        return None;
    }
    let next = |&index: &usize| context.find(index + 1, |kind| kind == Kind::Comma);
    let commas = std::iter::successors(Some(context.at), next).filter(|&index| follows_arm(index));
    let message = "no comma goes between the arms of a `match`";
    let diagnostic = Diagnostic::error("foreign-arm", context.span(context.at), message);
    certain_fix(
        diagnostic.fix("leave it out", commas.map(|index| context.replace(index..index + 1, ""))),
    )
}

/// `else => { … } 1 => { … }`.
fn arm_after_else(context: &ErrorContext) -> Option<Recovery> {
    let arrow =
        context.find(context.at, |kind| matches!(kind, Kind::FatArrow | Kind::Semicolon))?;
    if context.contents != LevelContents::Arms
        || context.expected().ne(["}"])
        || context.kind(arrow) != Kind::FatArrow
    {
        return None;
    }
    let message = "no arm can follow the `else` arm";
    let diagnostic = Diagnostic::error("arm-after-else", context.spans(context.at..arrow), message);
    let removal = context.replace(context.at..context.find(arrow, Kind::closes)?, "");
    edit_without_fix(
        context,
        diagnostic.help("move the `else` arm to the end"),
        removal,
        context.opener()?,
    )
}

/// `assert(test, "message");`.
fn assert_call(context: &ErrorContext) -> Option<Recovery> {
    let (open, close) = (context.clause + 1, context.at + 2);
    if !context.reads(context.clause, &[Kind::Assert, Kind::OpenParen])
        || !context.reads(context.at, &[Kind::Comma, Kind::String, Kind::CloseParen])
        || context.opener() != Some(open)
    {
        return None;
    }
    let opening = context.span(context.clause).after().hull(context.span(open));
    let edits = [Edit::new(opening, " "), context.replace(close..close + 1, "")];
    let message = "`assert` is a statement, not an act";
    let diagnostic = Diagnostic::error("assert-call", context.spans(open..close + 1), message);
    certain_fix(diagnostic.fix("leave out the parentheses", edits))
}

/// `if x y();`, and Python's `if x:` with indented lines.
fn body_without_braces(context: &ErrorContext) -> Option<Recovery> {
    use Kind::{Act, Deep, Do, Else, For, If, While};
    let has_body =
        matches!(context.kind(context.clause), Act | Deep | Do | Else | For | If | While);
    if !has_body
        || !context.expects("{")
        || context.at == context.clause
        || context.unclosed_braces < 0
    {
        return None;
    }
    let has_colon = context.kind(context.at) == Kind::Colon;
    let body = context.at + usize::from(has_colon);
    if context.kind(body) != Kind::Name && !context.kind(body).starts_statement() && !has_colon {
        return None;
    }
    let indentation = context.line_indentation(context.clause);
    let closing = if context.starts_line(body) {
        let is_outside = |&index: &usize| {
            context.indentation(index).is_some_and(|blanks| width(blanks) <= width(indentation))
        };
        let end = (body..context.tokens.len()).find(is_outside).unwrap_or(context.tokens.len());
        (end > body).then(|| closing_line(context, end, indentation))?
    } else {
        let end = context.find(body, |kind| matches!(kind, Kind::Semicolon | Kind::OpenBrace))?;
        (context.kind(end) == Kind::Semicolon).then(|| context.insert_after(end, " }"))?
    };
    let header_end = context.span(context.previous()).after();
    let opening = if has_colon { header_end.hull(context.span(context.at)) } else { header_end };
    let keyword =
        if context.kind(context.clause) == Act { "act" } else { context.word(context.clause) };
    let message = format!("the body of {} needs braces", quote(keyword));
    let diagnostic = Diagnostic::error("body-without-braces", context.span(context.at), message)
        .label("expected `{`")
        .fix("put it in braces", [Edit::new(opening, " {"), closing]);
    guessed_fix(context, diagnostic)
}

/// `act f() -> u8 { x + 1 }`.
fn value_without_return(context: &ErrorContext) -> Option<Recovery> {
    let [file, body, inner @ ..] = &context.outline.levels[..] else { return None };
    let has_result = (file.statement..body.opener).any(|index| context.kind(index) == Kind::Arrow);
    // In an inner block, a call is more likely to be missing its `;` than its `return`.
    let is_value = inner.is_empty() || context.kind(context.previous()) != Kind::CloseParen;
    if context.kind(context.at) != Kind::CloseBrace
        || !context.expects("+=")
        || !has_result
        || !is_value
        || context.unclosed_braces != 0
    {
        return None;
    }
    let edits = [
        context.insert_before(context.clause, "return "),
        context.insert_after(context.previous(), ";"),
    ];
    let (place, message) =
        (context.spans(context.clause..context.at), "a block has no value in UBL");
    let diagnostic = Diagnostic::error("value-without-return", place, message);
    guessed_fix(context, diagnostic.fix("give the result with `return`", edits))
}

fn else_without_if(context: &ErrorContext) -> Option<Recovery> {
    let has_body = matches!(context.kind(context.at + 1), Kind::OpenBrace | Kind::If);
    let is_statement =
        context.at == context.clause && context.contents == LevelContents::Statements;
    if context.kind(context.at) != Kind::Else
        || !has_body
        || !is_statement
        || context.unclosed_braces != 0
    {
        return None;
    }
    let message = "this `else` does not follow the block of an `if`";
    skip_clause(context, Diagnostic::error("lone-else", context.span(context.at), message))
}
