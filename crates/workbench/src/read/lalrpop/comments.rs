//! Finds the comments that belong to an entry of a list, so that a fix can move them with it.

use ublc_source::Span;

use crate::read::code::{self, Language};

/// An alternative, or an entry of a `match` block.
pub struct ListEntry<'a> {
    /// The entry with no comment at its end. An action's token runs on to the comma.
    pub code: Span,
    /// The comments before its comma, and those that end its line.
    comments: Vec<&'a str>,
    /// The offset after its comma and its comments.
    pub end: usize,
}

impl<'a> ListEntry<'a> {
    pub fn at(text: &'a str, span: Span) -> ListEntry<'a> {
        let start = span.range().start;
        let code_end = start + code::length_before_comments(&text[span.range()], Language::Rust);
        let (mut comments, after) = leading_comments(&text[code_end..], char::is_whitespace);
        let rest = after.trim_start().strip_prefix(',').unwrap_or_else(|| {
            comments.clear();
            &text[code_end..]
        });
        let (last, after) = leading_comments(rest, |it| it == ' ' || it == '\t');
        // A comment before another entry on the same line belongs to that one.
        let is_last = after.trim_start_matches([' ', '\t']).starts_with(['\r', '\n', '}', ';']);
        comments.extend(last.into_iter().filter(|_| is_last));
        let end = text.len() - if is_last { after } else { rest }.len();
        ListEntry { code: Span::new(span.file, start..code_end), comments, end }
    }

    /// Returns the comments as they go after the comma, in a list whose lines have this margin.
    pub fn comments(&self, margin: &str) -> String {
        let (mut text, mut gap) = (String::new(), " ".to_owned());
        for comment in &self.comments {
            text += &format!("{gap}{comment}");
            gap = if comment.starts_with("//") { format!("\n{margin}") } else { " ".into() };
        }
        text
    }
}

/// Returns the comments at the start of a text, and what follows the last of them.
fn leading_comments(mut text: &str, is_gap: fn(char) -> bool) -> (Vec<&str>, &str) {
    let mut comments = Vec::new();
    loop {
        let next = text.trim_start_matches(is_gap);
        let Some(length) = code::comment(next, Language::Rust).flatten() else {
            return (comments, text);
        };
        let comment = next[..length].trim_end();
        comments.push(comment);
        text = &next[comment.len()..];
    }
}
