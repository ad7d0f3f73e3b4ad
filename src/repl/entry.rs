//! Analyses the text that a user types into the REPL: whether it is complete, where its parts end,
//! and what kind each part is.

use ublc_source::Sources;

use crate::dialect::Dialect;
use crate::syntax::ast::Ast;
use crate::syntax::lexer::{Scanner, lacks_end};
use crate::syntax::token::{Kind, Token};
use crate::syntax::{parse, parse_expression};

/// The kind and text of an entry. A final `;` that the user left out has been added.
pub enum ReplEntry {
    Items(String),
    Statements(String),
    Expression(String),
}

/// Returns the tokens outside all brackets, together with the outermost brackets. Also returns the
/// number of unclosed brackets.
fn outermost(text: &str) -> (Vec<Token>, usize) {
    let mut tokens: Vec<Token> = Scanner::new(text).without_comments().collect();
    let mut depth = 0_usize;
    tokens.retain(|token| {
        depth = depth.saturating_sub(token.kind.closes().into());
        let is_outermost = depth == 0;
        depth += usize::from(token.kind.opens());
        is_outermost
    });
    (tokens, depth)
}

/// Returns whether what starts with this token ends with a block, and not with a `;`.
fn ends_with_block(first: Kind) -> bool {
    use Kind::*;
    matches!(
        first,
        Act | Deep | Device | Enum | Struct | For | If | Match | While | OpenBrace | Raw
    )
}

/// Returns whether a token starts an item. A raw block is an item if it defines a label or a macro,
/// because those must be at the top level.
fn starts_item(first: Token, text: &str) -> bool {
    let defines = || {
        text[first.range()]["{@".len()..]
            .split_whitespace()
            .any(|word| word != "@}" && word.starts_with(['@', '%']))
    };
    first.kind.starts_item() || first.kind == Kind::Const || first.kind == Kind::Raw && defines()
}

/// Returns the outermost tokens of each statement or item.
fn parts(outermost: &[Token]) -> Vec<&[Token]> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (index, token) in outermost.iter().enumerate() {
        let next = outermost.get(index + 1).map(|next| next.kind);
        let ends_block =
            matches!(token.kind, Kind::CloseBrace | Kind::Raw) && next != Some(Kind::Else);
        if next.is_none()
            || token.kind == Kind::Semicolon
            || ends_block && ends_with_block(outermost[start].kind)
        {
            parts.push(&outermost[start..=index]);
            start = index + 1;
        }
    }
    parts
}

/// Returns whether the text could be a complete entry. If not, the REPL reads another line.
pub fn is_complete(text: &str) -> bool {
    let (outermost, depth) = outermost(text);
    if depth > 0 || Scanner::new(text).last().is_some_and(|last| lacks_end(last, text)) {
        return false;
    }
    let Some(&part) = parts(&outermost).last() else { return true };
    let (first, last) = (part[0].kind, part[part.len() - 1].kind);
    match last {
        Kind::Semicolon | Kind::Raw => true,
        Kind::CloseBrace => first != Kind::Do,
        Kind::Comma | Kind::Colon | Kind::Dot | Kind::As => false,
        _ => !last.is_operator() && !ends_with_block(first),
    }
}

pub fn starts_with_else(text: &str) -> bool {
    Scanner::new(text).without_comments().next().is_some_and(|token| token.kind == Kind::Else)
}

/// Splits a text into parts that are run one at a time. Consecutive items form one part, so that
/// they can refer to each other. With a dialect the text is not split, because the ends of its
/// statements are unknown.
pub fn split<'a>(text: &'a str, dialect: Option<&Dialect>) -> Vec<&'a str> {
    let (outermost, depth) = outermost(text);
    let mut parts = parts(&outermost);
    parts.retain(|part| part[0].kind != Kind::Semicolon);
    if depth > 0 || dialect.is_some() && !parts.is_empty() {
        return vec![text.trim()];
    }
    let runs = parts.chunk_by(|a, b| starts_item(a[0], text) && starts_item(b[0], text));
    let whole =
        |run: &[&[Token]]| Some(&text[run[0][0].range().start..run.last()?.last()?.range().end]);
    runs.filter_map(whole).collect()
}

/// Whether an `if` gives a value. The blocks of a statement are empty, or have a `;` or raw code.
fn is_conditional(text: &str) -> bool {
    let kinds: Vec<Kind> = Scanner::new(text).without_comments().map(|it| it.kind).collect();
    kinds.contains(&Kind::Else)
        && !kinds.iter().any(|kind| matches!(kind, Kind::Semicolon | Kind::Raw))
        && !kinds.windows(2).any(|pair| pair == [Kind::OpenBrace, Kind::CloseBrace])
}

impl ReplEntry {
    /// Classifies `text`, which is one of the parts that [`split`] returns.
    pub fn of(text: &str, dialect: Option<&Dialect>) -> ReplEntry {
        let outermost = outermost(text).0;
        let (Some(&first), Some(&last), Some(part)) =
            (outermost.first(), outermost.last(), parts(&outermost).pop())
        else {
            return ReplEntry::Expression(text.into());
        };
        let (before_last, whole) = (&text[..last.range().start], &text[..last.range().end]);
        let bare = if last.kind == Kind::Semicolon { before_last } else { text };
        let is_ended = last.kind == Kind::Semicolon || ends_with_block(part[0].kind);
        let ended = if is_ended { text.into() } else { format!("{whole};") };
        let is_statement = first.kind.starts_statement()
            || matches!(first.kind, Kind::Var | Kind::OpenBrace | Kind::Raw | Kind::Else)
            || outermost.iter().any(|token| token.kind.is_assignment());
        match dialect {
            _ if starts_item(first, text) => ReplEntry::Items(ended),
            Some(dialect) if first.kind == Kind::Name => {
                ReplEntry::by_parsing(text, bare, ended, dialect)
            }
            _ if first.kind == Kind::If && is_conditional(bare) => {
                ReplEntry::Expression(bare.into())
            }
            _ if is_statement => ReplEntry::Statements(ended),
            _ => ReplEntry::Expression(bare.into()),
        }
    }

    /// Classifies an entry by trying to parse it. In a dialect, the first word may be a new keyword
    /// that starts any construct.
    fn by_parsing(text: &str, bare: &str, ended: String, dialect: &Dialect) -> ReplEntry {
        let (mut sources, mut as_items, mut as_expression) =
            (Sources::default(), Vec::new(), Vec::new());
        let (whole, expression) = (sources.add("", text), sources.add("", bare));
        parse(&mut Ast::default(), &sources, whole, Some(dialect), &mut as_items);
        parse_expression(&mut Ast::default(), &sources, expression, dialect, &mut as_expression);
        match (as_items.is_empty(), as_expression.is_empty()) {
            (true, _) => ReplEntry::Items(text.into()),
            (_, true) => ReplEntry::Expression(bare.into()),
            _ => ReplEntry::Statements(if text.ends_with('}') { text.into() } else { ended }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_goes_on_while_it_is_open() {
        let open = [
            "f(1,",
            "act f()",
            "act f() {",
            "1 +",
            "var x =",
            "do {}",
            "if a {} else",
            "/* a",
            "{@ @",
            "x; while a",
        ];
        assert_eq!(open.map(is_complete), [false; 10]);
        let complete =
            ["", "// a", "1", "x = 1", "if a {}", "do {} while a", "f(1))", "\"a", "act f() {@ @}"];
        assert_eq!(complete.map(is_complete), [true; 9]);
    }

    #[test]
    fn items_in_a_row_are_one_part() {
        let text = "act f() { g(); } act g() {}; var p: P = { x: 1 }; if a {} else {} f() // end";
        let parts =
            ["act f() { g(); } act g() {}", "var p: P = { x: 1 };", "if a {} else {}", "f()"];
        assert_eq!(split(text, None), parts);
    }
}
