//! Leaves the statements that are in doubt to the grammar's `!` rule. Each is cut down to a
//! `Broken` token, which stops the parser, the names that it seems to declare, and a `;`.

use std::ops::Range;

use rustc_hash::FxHashSet;
use unicode_ident::is_xid_continue;

use super::outline::{Holds, Outline};
use crate::syntax::is_name;
use crate::syntax::token::{Kind, Token};

/// `mended` is a valid file; or it is one up to the index `lost_from`, and then the item there and
/// all that follows is one broken item.
pub fn mark(
    text: &str,
    written: &[Token],
    mended: &[Token],
    mut doubts: Vec<u32>,
    lost_from: Option<usize>,
) -> Vec<Token> {
    let mut broken: Vec<(Range<usize>, Holds)> = Vec::new();
    let outline =
        Outline::visiting(mended, lost_from.unwrap_or(mended.len()), |statement, among| {
            // A doubt may lie on a deleted token, just before the statement.
            let start = statement.start.checked_sub(1).map_or(0, |previous| mended[previous].end);
            let extent = start..mended[statement.end - 1].end;
            if among != Holds::Arms && doubts.iter().any(|doubt| extent.contains(doubt)) {
                doubts.retain(|doubt| !extent.contains(doubt));
                broken.retain(|(inner, _)| inner.start < statement.start);
                broken.push((statement, among));
            }
        });
    let whole_items = outline.levels[0].statement;

    let mut tokens = Vec::with_capacity(mended.len());
    let mut next = 0;
    for (statement, among) in broken.into_iter().filter(|(range, _)| range.end <= whole_items) {
        tokens.extend(&mended[next..statement.start]);
        let (first, last) = (mended[statement.start], mended[statement.end - 1]);
        let index = |offset| written.partition_point(|token| token.start < offset);
        let words = &written[index(first.start)..index(last.end)];
        let declares = among == Holds::Items || first.kind.starts_declaration() || declares(words);
        let names = if declares { declared_names(text, words) } else { Vec::new() };
        push_broken(&mut tokens, first.start as usize..last.end as usize, names);
        next = statement.end;
    }
    tokens.extend(&mended[next..whole_items]);
    if lost_from.is_some() {
        let start = tokens.last().map_or(0, |token| token.end as usize);
        push_broken(&mut tokens, start..text.len(), lost_names(text, start));
    }
    tokens
}

fn push_broken(tokens: &mut Vec<Token>, extent: Range<usize>, names: Vec<Token>) {
    tokens.push(Token::new(Kind::Broken, extent.clone()));
    tokens.extend(names);
    tokens.push(Token::new(Kind::Semicolon, extent.end..extent.end));
}

/// Whether a statement looks like `var x …`, `x: u8` or `int x`.
fn declares(words: &[Token]) -> bool {
    let starts_with_keyword = words.first().is_some_and(|first| first.kind.starts_statement());
    let second = words.get(1).map(|token| token.kind);
    words.iter().take(2).any(|token| token.kind.starts_declaration())
        || !starts_with_keyword && matches!(second, Some(Kind::Name | Kind::Colon | Kind::Comma))
}

/// The names that open the declaration, or follow one of its commas.
fn declared_names(text: &str, words: &[Token]) -> Vec<Token> {
    const MAX_NAMES: usize = 100;
    let mut names = Vec::new();
    let (mut depth, mut in_head) = (0, true);
    for (index, &token) in words.iter().enumerate() {
        let is_c_type = index == 0 && words.get(1).is_some_and(|next| next.kind == Kind::Name);
        match token.kind {
            Kind::Name if in_head && !is_c_type => names.push(token),
            Kind::String if in_head => names.extend(module_name(text, token)),
            // As in C's `typedef struct { … } Name;`.
            Kind::Name if depth == 0 && index > 0 && words[index - 1].kind == Kind::CloseBrace => {
                names.push(token);
            }
            Kind::Comma if depth == 0 => in_head = true,
            Kind::Colon | Kind::Equal => in_head &= names.is_empty(),
            kind if kind.opens() => (depth, in_head) = (depth + 1, in_head && names.is_empty()),
            kind if kind.closes() => depth -= 1,
            _ => {}
        }
    }
    names.truncate(MAX_NAMES);
    names
}

/// The `board` of `"lib/board.ubl"`.
fn module_name(text: &str, path: Token) -> Option<Token> {
    let (stem, _) = text[path.range()].rsplit_once('.')?;
    let start = stem.rfind(['/', '"'])? + 1;
    let offset = path.start as usize;
    is_name(&stem[start..]).then(|| Token::new(Kind::Name, offset + start..offset + stem.len()))
}

/// The words after a declaring keyword, in text from `start` on that cannot be cut into tokens.
pub fn lost_names(text: &str, start: usize) -> Vec<Token> {
    const MOST_LOST_NAMES: usize = 50_000;
    const KEYWORDS: [&str; 8] = ["act", "as", "const", "device", "enum", "struct", "use", "var"];
    let mut names = Vec::new();
    let mut seen = FxHashSet::default();
    let (mut next, mut previous) = (start, "");
    for piece in text[start..].split_inclusive(|character| !is_xid_continue(character)) {
        let word = piece.trim_end_matches(|character| !is_xid_continue(character));
        if (KEYWORDS.contains(&previous) || word == "main") && is_name(word) && seen.insert(word) {
            names.push(Token::new(Kind::Name, next..next + word.len()));
        }
        if names.len() == MOST_LOST_NAMES {
            break;
        }
        next += piece.len();
        previous = if word.is_empty() { previous } else { word };
    }
    names
}
