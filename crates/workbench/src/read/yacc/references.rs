//! Finds and checks the references to values in an action: `$$`, `$1`, `$name` and their forms with
//! `@`, which refer to locations.

use std::ops::Range;

use ublc_source::wording::counted;
use ublc_source::{Diagnostic, Span};

use super::YaccToken;
use super::ast::{YaccAlternative, YaccElement, YaccRules};
use crate::read::{code, messages};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Referent<'a> {
    /// The result of the action.
    Result,
    /// A position in the body. Positions below 1 are further down the parser's stack.
    Position(i64),
    Name(&'a str),
}

pub struct ValueReference<'a> {
    pub referent: Referent<'a>,
    /// The place of the whole reference in the action, and of its last part, such as `1`.
    pub range: Range<usize>,
    pub referent_range: Range<usize>,
    pub is_location: bool,
    /// Whether it names its own type, as in `$<number>1`.
    pub has_tag: bool,
}

pub fn find(action: &str) -> Vec<ValueReference<'_>> {
    let mut references: Vec<ValueReference> = Vec::new();
    for start in code::offsets(action, |rest| matches!(rest[0], b'$' | b'@')) {
        if references.last().is_none_or(|last| last.range.end <= start) {
            references.extend(read(action, start));
        }
    }
    references
}

fn read(action: &str, start: usize) -> Option<ValueReference<'_>> {
    let (is_location, rest) = (action[start..].starts_with('@'), &action[start + 1..]);
    let tag = if rest.starts_with('<') && !is_location { super::lexer::tag(rest)? } else { 0 };
    let rest = &rest[tag..];
    let length_of = |skipped: usize, is_part: fn(char) -> bool| {
        rest[skipped..].find(|it| !is_part(it)).map_or(rest.len(), |length| skipped + length)
    };
    let (length, referent) = match rest.chars().next()? {
        '$' => (1, Referent::Result),
        '-' | '0'..='9' => {
            let length = length_of(1, |it| it.is_ascii_digit());
            (length, Referent::Position(rest[..length].parse().ok()?))
        }
        '[' => {
            let length = length_of(1, |it| it.is_ascii_alphanumeric() || "_.-".contains(it));
            rest[length..]
                .starts_with(']')
                .then(|| (length + 1, Referent::Name(&rest[1..length])))?
        }
        'a'..='z' | 'A'..='Z' | '_' => {
            let length = length_of(1, |it| it.is_ascii_alphanumeric() || it == '_');
            (length, Referent::Name(&rest[..length]))
        }
        _ => return None,
    };
    let referent_range = start + 1 + tag..start + 1 + tag + length;
    let range = start..referent_range.end;
    Some(ValueReference { referent, range, referent_range, is_location, has_tag: tag > 0 })
}

/// Checks the references in the actions of a file, which must be given in order.
pub struct ReferenceChecker<F> {
    /// Whether a declaration gives a symbol a type.
    pub has_type: F,
    /// Once a file has used any type, every value needs one.
    pub needs_types: bool,
    pub objections: Vec<Diagnostic>,
}

impl<F: Fn(&YaccToken) -> bool> ReferenceChecker<F> {
    pub fn check(&mut self, rules: &YaccRules, alternative: &YaccAlternative) {
        let (body, action) = alternative.body_and_action();
        for (position, element) in body.iter().enumerate().filter(|it| it.1.is_action()) {
            self.check_action(element.token, *element, &body[..position]);
        }
        let head = YaccElement { tag: None, token: rules.head, label: rules.label };
        action.inspect(|action| self.check_action(action.token, head, &body));
    }

    /// `result` is what `$$` stands for, and `before` is the part of the body before the action.
    fn check_action(&mut self, action: YaccToken, result: YaccElement, before: &[YaccElement]) {
        for reference in find(action.text) {
            let (text, start) = (&action.text[reference.range.clone()], action.span.range().start);
            let Range { start: from, end: to } = reference.range;
            let error = |message: String| {
                let span = Span::new(action.span.file, start + from..start + to);
                Diagnostic::error("bad-reference", span, message)
            };
            let element = match reference.referent {
                Referent::Result => Some(&result),
                Referent::Position(..=0) => None,
                Referent::Position(position) => {
                    let Some(element) = before.get(position as usize - 1) else {
                        let count = counted(before.len(), "symbol");
                        self.objections.push(error(format!(
                            "`{text}` is past the {count} before this action"
                        )));
                        continue;
                    };
                    Some(element)
                }
                Referent::Name(name) => {
                    let visible = before.iter().chain([&result]);
                    let mut named = visible.clone().filter(|it| name_of(it) == name);
                    let (Some(element), None) = (named.next(), named.next()) else {
                        self.objections.push(match visible.clone().any(|it| name_of(it) == name) {
                            true => error(format!("`{text}` names several symbols of this rule"))
                                .help(format!("give each its own name, as in `{name}[left]`")),
                            false => messages::suggest(
                                error(format!("`{text}` names no symbol that this action can see")),
                                name,
                                visible.filter(|it| !it.is_action()).map(name_of),
                            ),
                        });
                        continue;
                    };
                    Some(element)
                }
            };
            self.needs_types |= reference.has_tag;
            let is_typed = reference.has_tag
                || element.is_some_and(|it| it.tag.is_some() || (self.has_type)(&it.token));
            if self.needs_types && !is_typed && !reference.is_location {
                let advice = match element.filter(|it| !it.is_action()) {
                    Some(it) => format!("declare one with `%type <…> {}`", it.token.text),
                    None => format!("name one, as in `$<…>{}`", &text[1..]),
                };
                self.objections.push(error(format!("`{text}` has no declared type")).help(advice));
            }
        }
    }
}

/// A label hides the symbol's own name.
fn name_of<'a>(element: &YaccElement<'a>) -> &'a str {
    element.label.map_or(element.token.text, |label| label.inside().trim())
}
