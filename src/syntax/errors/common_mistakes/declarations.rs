//! Recognises common mistakes in declarations and items.

use ublc_source::{Diagnostic, Edit};

use super::types::as_parameter;
use super::{
    ErrorContext, MistakeRecogniser, Recovery, certain_fix, guessed_fix, quote, respelling,
    skip_clause, skip_statement,
};
use crate::syntax::errors::outline::LevelContents;
use crate::syntax::token::Kind;

pub const RECOGNISERS: &[MistakeRecogniser] = &[
    foreign_keyword,
    modifier,
    foreign_item,
    c_declaration,
    c_members,
    bare_variable,
    bare_parameter,
    unfinished_declaration,
    shared_initialiser,
    empty_item,
    misplaced_item,
    misplaced_statement,
];

const NO_PROTOTYPES: &str =
    "an act can be called from anywhere in its file, so it needs no prototype";

/// `fn f()`, `let x`, `import x`.
fn foreign_keyword(context: &ErrorContext) -> Option<Recovery> {
    let first = context.clause + usize::from(context.kind(context.clause) == Kind::Deep);
    let end = first + 1 + usize::from(context.word(first + 1) == "mut");
    if context.at > end || context.kind(end) != Kind::Name || context.starts_line(end) {
        return None;
    }
    let (keyword, purpose) = match (context.word(first), context.kind(end + 1)) {
        ("fn" | "def" | "func" | "function" | "fun" | "proc", Kind::OpenParen) => {
            ("act", "a function is called an act")
        }
        (
            "let" | "auto" | "local" | "static" | "val",
            Kind::Equal | Kind::Colon | Kind::Semicolon,
        ) => ("var", "a variable is declared with `var`, and can always be assigned"),
        ("import" | "include" | "mod", _) => ("use", "a module is loaded with `use`"),
        _ => return None,
    };
    let message = respelling(keyword, context.words(first..end));
    let diagnostic = Diagnostic::error("foreign-keyword", context.spans(first..end), message);
    if keyword != "var" && context.contents != LevelContents::Items && context.unclosed_braces == 0
    {
        let note = format!("`{keyword}` is allowed only at the top level");
        return skip_statement(context, diagnostic.note(note));
    }
    certain_fix(diagnostic.fix(purpose, [context.replace(first..end, keyword)]))
}

/// `pub act`, `static int`, `var mut`.
fn modifier(context: &ErrorContext) -> Option<Recovery> {
    // No item starts with a name, so at the top level the parser stops one token sooner.
    let word = if context.at == context.clause { context.at } else { context.previous() };
    let next = context.kind(word + 1);
    let reason = match context.word(word) {
        "pub" | "public" | "private" | "export" => {
            "an item is public unless its name starts with `_`"
        }
        "static" | "extern" => "a variable that outlives a call is declared at the top level",
        "inline" | "register" | "volatile" => {
            "the compiler decides how to store variables and call acts"
        }
        "mut" => "every variable and parameter can be assigned",
        _ => return None,
    };
    if next != Kind::Name && !next.is_keyword() || context.starts_line(word + 1) {
        return None;
    }
    let message = format!("UBL has no `{}`", context.word(word));
    let removal = Edit::new(context.span(word).hull(context.span(word + 1).before()), "");
    let diagnostic = Diagnostic::error("foreign-modifier", context.span(word), message);
    certain_fix(diagnostic.note(reason).fix("remove it", [removal]))
}

/// `class`, `typedef`, `goto`.
fn foreign_item(context: &ErrorContext) -> Option<Recovery> {
    let word = context.word(context.clause);
    let advice = match word {
        "class" | "impl" | "trait" | "interface" => {
            "use a `struct`, and acts that take a pointer to it"
        }
        "typedef" | "type" => "a type gets a name from `struct Name { … }` or `enum Name { … }`",
        "union" => "to see the same bytes as another type, cast a pointer with `as`",
        "goto" => "use a loop with `break` or `continue`, or `return` early",
        _ => return None,
    };
    let next = context.kind(context.clause + 1);
    if context.at > context.clause + 1 || next != Kind::Name && !next.is_keyword() {
        return None;
    }
    let message = format!("UBL has no `{word}`");
    let diagnostic = Diagnostic::error("foreign-feature", context.span(context.clause), message);
    skip_statement(context, diagnostic.help(advice))
}

/// A name with its type as C writes it, such as `unsigned char *rows[4]`.
struct Declarator {
    start: usize,
    name: usize,
    end: usize,
    /// As UBL writes it.
    ty: String,
}

impl Declarator {
    fn read(context: &ErrorContext, start: usize) -> Option<Declarator> {
        let (base, stars) = base_type(context, start)?;
        let name = (stars..).find(|&index| context.kind(index) != Kind::Star)?;
        if context.kind(name) != Kind::Name || context.starts_line(name) {
            return None;
        }
        let (mut end, mut ty) = (name + 1, String::new());
        while context.kind(end) == Kind::OpenBracket {
            let close = context.closer(end)?;
            ty += if close == end + 1 { "[_]" } else { context.words(end..close + 1) };
            end = close + 1;
        }
        let base = if base == "void" && name > stars { "u8" } else { base };
        Some(Declarator { start, name, end, ty: ty + &"*".repeat(name - stars) + base })
    }

    /// Returns the edits that change it into `{keyword}name: type`. The name itself is not edited.
    fn edits(&self, context: &ErrorContext, keyword: &str) -> [Edit; 2] {
        let after = context.span(self.name).after().hull(context.span(self.end - 1).after());
        [self.head(context, keyword), Edit::new(after, format!(": {}", self.ty))]
    }

    fn head(&self, context: &ErrorContext, keyword: &str) -> Edit {
        Edit::new(context.span(self.start).hull(context.span(self.name).before()), keyword)
    }

    fn message(&self, context: &ErrorContext) -> Diagnostic {
        let place = context.spans(self.start..self.name);
        Diagnostic::error("type-before-name", place, "in UBL, a type comes after the name")
    }
}

/// Returns the UBL type that is closest to the C type at `start`, and the index of the next token.
fn base_type<'a>(context: &ErrorContext<'a>, start: usize) -> Option<(&'a str, usize)> {
    const WORDS: [&str; 6] = ["unsigned", "signed", "char", "short", "int", "long"];
    let end = (start..).find(|&index| !WORDS.contains(&context.word(index)))?;
    let has = |word| (start..end).any(|index| context.word(index) == word);
    let word = context.word(start);
    let ty = match word {
        _ if has("char") => return Some((if has("signed") { "i8" } else { "u8" }, end)),
        _ if has("long") => return Some((if has("unsigned") { "u32" } else { "i32" }, end)),
        _ if end > start => return Some((if has("unsigned") { "u16" } else { "i16" }, end)),
        "struct" | "enum" if context.kind(start + 1) == Kind::Name => {
            return Some((context.word(start + 1), start + 2));
        }
        "uint8_t" | "byte" => "u8",
        "uint16_t" | "size_t" => "u16",
        "uint32_t" => "u32",
        "int32_t" => "i32",
        "int8_t" => "i8",
        "int16_t" | "float" | "double" => "i16",
        "void" => word,
        _ if context.kind(start).is_primitive_type() => word,
        // A capital marks a type's name, unless it is a keyword such as `Return`.
        _ if word.starts_with(char::is_uppercase)
            && crate::syntax::is_name(&word.to_lowercase()) =>
        {
            word
        }
        _ => return None,
    };
    Some((ty, start + 1))
}

/// `int x = 1;`, `const u8 N = 1;`, `void f(int a) {`.
fn c_declaration(context: &ErrorContext) -> Option<Recovery> {
    let has_keyword = context.kind(context.clause).starts_declaration();
    let declarator = Declarator::read(context, context.clause + usize::from(has_keyword))?;
    if context.at > declarator.name || context.contents == LevelContents::Arms {
        return None;
    }
    let diagnostic = declarator.message(context);
    let keyword = if has_keyword { "" } else { "var " };
    match context.kind(declarator.end) {
        Kind::OpenParen if context.contents == LevelContents::Items => {
            let close = context.closer(declarator.end)?;
            if context.kind(close + 1) == Kind::Semicolon {
                return skip_clause(context, diagnostic.note(NO_PROTOTYPES));
            }
            let mut edits = vec![declarator.head(context, "act ")];
            edits.extend(member_edits(context, declarator.end + 1, close));
            if declarator.ty != "void" && context.word(declarator.name) != "main" {
                edits.push(context.insert_after(close, format!(" -> {}", declarator.ty)));
            }
            if context.word(declarator.name) == "main" {
                edits.extend(zero_statuses(context, close + 1));
            }
            let advice = "declare a function with `act`, as in `act twice(n: u8) -> u8`";
            guessed_fix(context, diagnostic.fix(advice, edits))
        }
        Kind::Equal | Kind::Semicolon => {
            let edits = declarator.edits(context, keyword);
            let opening = if has_keyword { context.word(context.clause) } else { "var" };
            let example =
                quote(&format!("{opening} {}: {}", context.word(declarator.name), declarator.ty));
            guessed_fix(
                context,
                diagnostic.fix(format!("write the name first, as in {example}"), edits),
            )
        }
        Kind::Comma => {
            let example = quote(&format!("var a, b: {};", declarator.ty));
            skip_clause(context, diagnostic.help(format!("write {example}")))
        }
        _ => None,
    }
}

/// Returns edits that remove the `0` from each `return 0;` in the block at `open`, because `main`
/// has no result.
fn zero_statuses(context: &ErrorContext, open: usize) -> impl Iterator<Item = Edit> {
    let is_status = |&index: &usize| {
        context.reads(index, &[Kind::Return, Kind::Integer, Kind::Semicolon])
            && context.word(index + 1) == "0"
    };
    let returns = (open..context.closer(open).unwrap_or(open)).filter(is_status);
    returns.map(|index| Edit::new(context.span(index).after().hull(context.span(index + 1)), ""))
}

/// `act f(int a)`, `struct P { u8 x; u8 y; }`, `struct P { x: u8; y: u8; }`.
fn c_members(context: &ErrorContext) -> Option<Recovery> {
    let opener = context.opener().filter(|&opener| opener > context.clause)?;
    let has_fields = match (context.kind(context.clause), context.kind(opener)) {
        (Kind::Act | Kind::Deep, Kind::OpenParen) => false,
        (Kind::Struct | Kind::Device | Kind::Enum, Kind::OpenBrace) => true,
        _ => return None,
    };
    let member = (opener + 1..=context.at).rfind(|&index| context.kind(index - 1) == Kind::Comma);
    let member = member.unwrap_or(opener + 1);
    let edits = member_edits(context, member, context.closer(opener)?);
    if let Some(declarator) = Declarator::read(context, member).filter(|_| !edits.is_empty()) {
        return guessed_fix(context, declarator.message(context).fix("write `name: type`", edits));
    }
    if has_fields && context.kind(context.at) == Kind::Semicolon && context.expects(",") {
        let message = "members are separated by `,`, not `;`";
        let diagnostic = Diagnostic::error("semicolon-in-list", context.span(context.at), message);
        return guessed_fix(context, diagnostic.fix("use commas", edits));
    }
    None
}

/// Rewrites the parameters or fields from `start` up to `close`.
fn member_edits(context: &ErrorContext, mut start: usize, close: usize) -> Vec<Edit> {
    if context.words(start..close) == "void" {
        return vec![context.replace(start..close, "")];
    }
    let mut edits = Vec::new();
    while start < close {
        let is_separator = |kind| matches!(kind, Kind::Comma | Kind::Semicolon);
        let end = context.find(start, is_separator).unwrap_or(close);
        let declarator =
            Declarator::read(context, start).filter(|declarator| declarator.end == end);
        if let Some(mut declarator) = declarator {
            if context.kind(close) == Kind::CloseParen {
                declarator.ty = as_parameter(&declarator.ty);
            }
            edits.extend(declarator.edits(context, ""));
        }
        edits.extend(
            (context.kind(end) == Kind::Semicolon).then(|| context.replace(end..end + 1, ",")),
        );
        start = end + 1;
    }
    edits
}

/// `var x;`, `x := 1;`.
fn bare_variable(context: &ErrorContext) -> Option<Recovery> {
    let first = context.clause;
    if context.reads(first, &[Kind::Name, Kind::Colon, Kind::Equal]) {
        let operator = first + 1..first + 3;
        let edits = [context.insert_before(first, "var "), context.replace(operator.clone(), "=")];
        let diagnostic =
            Diagnostic::error("foreign-operator", context.spans(operator), "UBL has no `:=`");
        return guessed_fix(context, diagnostic.fix("declare a variable with `var`", edits));
    }
    if !context.reads(first, &[Kind::Var, Kind::Name, Kind::Semicolon]) {
        return None;
    }
    let message = format!("{} needs a type or an initial value", quote(context.word(first + 1)));
    let diagnostic = Diagnostic::error("variable-without-type", context.span(first + 1), message);
    guessed_fix(
        context,
        diagnostic.fix("give it a type", [context.insert_after(first + 1, ": u16")]),
    )
}

/// `act f(a, b)`.
fn bare_parameter(context: &ErrorContext) -> Option<Recovery> {
    let is_bare = |name: usize| {
        matches!(context.kind(name - 1), Kind::OpenParen | Kind::Comma)
            && context.kind(name) == Kind::Name
            && matches!(context.kind(name + 1), Kind::Comma | Kind::CloseParen)
    };
    let close = context.closer(context.opener()?)?;
    if !matches!(context.kind(context.clause), Kind::Act | Kind::Deep)
        || !context.expects(":")
        || !is_bare(context.previous())
    {
        return None;
    }
    let names = (context.previous()..close).filter(|&index| is_bare(index));
    let message = format!("the parameter {} needs a type", quote(context.word(context.previous())));
    let diagnostic =
        Diagnostic::error("parameter-without-type", context.span(context.previous()), message);
    guessed_fix(
        context,
        diagnostic.fix("give each its own", names.map(|name| context.insert_after(name, ": u16"))),
    )
}

/// `const N: u8;`, `act f();`.
fn unfinished_declaration(context: &ErrorContext) -> Option<Recovery> {
    let span = context.span(context.at);
    let ends = context.starts_line(context.at + 1) || context.kind(context.at + 1) == Kind::Broken;
    let diagnostic = match (context.kind(context.clause), context.kind(context.at)) {
        (Kind::Const, Kind::Semicolon) if context.expects("=") => {
            Diagnostic::error("constant-without-value", span, "a `const` needs a value")
                .label("expected `=` and the value")
        }
        (Kind::Act | Kind::Deep, Kind::Semicolon)
            if ends
                && context.expects("{")
                && context.kind(context.at + 1) != Kind::OpenBrace
                && context.unclosed_braces == 0 =>
        {
            Diagnostic::error("act-without-body", span, "an act needs a body").note(NO_PROTOTYPES)
        }
        _ => return None,
    };
    skip_clause(context, diagnostic)
}

/// `var a, b: u8 = 1;`, `var a = 1, b = 2;`.
fn shared_initialiser(context: &ErrorContext) -> Option<Recovery> {
    let is_shared = context.reads(context.clause, &[Kind::Var, Kind::Name, Kind::Comma])
        && context.kind(context.at) == Kind::Equal;
    let is_second = context.kind(context.clause).starts_declaration()
        && context.reads(context.at, &[Kind::Comma, Kind::Name])
        && matches!(context.kind(context.at + 2), Kind::Equal | Kind::Colon)
        && context.expects(";");
    if !is_shared && !is_second {
        return None;
    }
    let message = "names that are declared together share one type and have no initial value";
    let diagnostic = Diagnostic::error("shared-declaration", context.span(context.at), message);
    skip_clause(context, diagnostic.help("declare each name by itself"))
}

/// `struct Nothing {}`.
fn empty_item(context: &ErrorContext) -> Option<Recovery> {
    let message = match context.kind(context.clause) {
        Kind::Struct => "a struct needs at least one field",
        Kind::Enum => "an enum needs at least one member",
        Kind::Device => "a device needs at least one port",
        _ => return None,
    };
    if !context.reads(context.previous(), &[Kind::OpenBrace, Kind::CloseBrace])
        || context.unclosed_braces < 0
    {
        return None;
    }
    skip_clause(
        context,
        Diagnostic::error("empty-item", context.spans(context.previous()..context.at + 1), message),
    )
}

/// An act inside an act, or a `future` after an item.
fn misplaced_item(context: &ErrorContext) -> Option<Recovery> {
    let (keyword, span) = (context.kind(context.at), context.span(context.at));
    let is_named = matches!(context.kind(context.at + 1), Kind::Name | Kind::String | Kind::Act);
    let goes_on = matches!(context.kind(context.at + 2), Kind::Semicolon)
        == (keyword == Kind::Future)
        || keyword == Kind::Use;
    if context.at != context.statement || !keyword.starts_item() || !is_named || !goes_on {
        return None;
    }
    let message = match keyword {
        Kind::Future => "`future` must come before everything else in the file".to_owned(),
        _ if context.unclosed_braces > 0 || context.kind(context.at + 2) == Kind::Colon => {
            return None;
        }
        _ => format!("{} is allowed only at the top level", quote(context.word(context.at))),
    };
    skip_statement(context, Diagnostic::error("misplaced-item", span, message))
}

/// A statement outside any act.
fn misplaced_statement(context: &ErrorContext) -> Option<Recovery> {
    if context.contents != LevelContents::Items
        || context.at != context.statement
        || context.unclosed_braces < 0
    {
        return None;
    }
    let is_call = context.reads(context.at, &[Kind::Name, Kind::OpenParen])
        && context
            .closer(context.at + 1)
            .is_some_and(|close| context.kind(close + 1) == Kind::Semicolon);
    let has_keyword =
        context.kind(context.at).starts_statement() && context.starts_line(context.at);
    if !is_call && !has_keyword {
        return None;
    }
    let message = "a statement is allowed only inside an act";
    let diagnostic = Diagnostic::error("statement-outside-act", context.span(context.at), message);
    skip_statement(context, diagnostic.help("the program starts at `act main() { … }`"))
}
