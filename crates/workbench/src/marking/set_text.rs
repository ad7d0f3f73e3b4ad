//! Reads a set of terminals, such as `{ +, ε }` or `) $`.

use super::vocabulary::{Vocabulary, is_inside_word};
use super::{Convention, Reading};
use crate::grammar::{Grammar, Symbol};
use crate::limits::{LimitExceeded, StepBudget};

pub fn read(
    grammar: &Grammar,
    vocabulary: &Vocabulary,
    text: &str,
    convention: Convention,
    budget: &mut StepBudget,
) -> Result<Reading, LimitExceeded> {
    let may_enclose = convention == Convention::Notation || !vocabulary.is_terminal("{");
    let inside = inside_braces(vocabulary, text).filter(|_| may_enclose);
    let text = inside.unwrap_or(text);
    let is_filler = |it: char| {
        let is_brace = matches!(it, '{' | '}') && !vocabulary.is_terminal(&it.to_string());
        it.is_whitespace() || it == ',' || is_brace
    };
    let (mut reading, mut gaps) = (Reading::default(), Vec::new());
    let (mut gap_start, mut at) = (0, 0);
    while let Some(next) = text[at..].chars().next() {
        budget.spend(1 + reading.entries.len() + reading.unread.len())?;
        let rest = &text[at..];
        let mut words = vocabulary.starts(rest);
        let word = words.find(|it| !is_inside_word(rest, it.1) && &rest[..it.1] != ",");
        let length = match word {
            Some((None, length)) => add(&mut reading.entries, "ε", length),
            Some((Some(symbol @ Symbol::Terminal(_)), length)) => {
                add(&mut reading.entries, grammar.name(symbol), length)
            }
            None if is_filler(next) => {
                at += next.len_utf8();
                continue;
            }
            _ => {
                let known = word.map_or(0, |it| it.1);
                let length = rest[known..].find(is_filler).map_or(rest.len(), |it| known + it);
                add(&mut reading.unread, &rest[..length], length)
            }
        };
        gaps.push(&text[gap_start..at]);
        at += length;
        gap_start = at;
    }
    gaps.push(&text[gap_start..]);
    if vocabulary.is_terminal(",") && has_comma(&gaps, inside.is_some()) {
        add(&mut reading.entries, ",", 0);
    }
    Ok(reading)
}

/// Adds a name unless it is there, and passes on the length of its spelling.
fn add(names: &mut Vec<String>, name: &str, length: usize) -> usize {
    if names.iter().all(|it| it != name) {
        names.push(name.into());
    }
    length
}

/// In `{, id, }` the commas separate the braces from `id`, so those braces enclose nothing.
fn inside_braces<'a>(vocabulary: &Vocabulary, text: &'a str) -> Option<&'a str> {
    let inside = text.strip_prefix('{')?.strip_suffix('}')?.trim();
    let is_listed = match vocabulary.is_terminal(",") {
        true => inside.strip_suffix(',').is_some_and(ends_in_entry),
        false => inside.starts_with(',') || inside.ends_with(','),
    };
    (!is_listed).then_some(inside)
}

fn ends_in_entry(text: &str) -> bool {
    text.ends_with(|it: char| it != ',' && !it.is_whitespace())
}

/// Whether a comma is a member of the set, and not just a separator. `gaps` has the text before,
/// between and after the other members.
fn has_comma(gaps: &[&str], is_in_braces: bool) -> bool {
    let [first, between @ .., last] = gaps else { return gaps[0].contains(',') };
    let stands_alone =
        |gap: &&str| gap.contains(',') && !gap.starts_with(',') && !gap.ends_with(',');
    // `a , b` is how the workbench prints three terminals, but `a , b , c` and `{ a , b }` are lists.
    let is_list = between.iter().all(|it| it.contains(',')) && (is_in_braces || between.len() > 1);
    first.contains(',')
        || last.contains(',') && !last.starts_with(',')
        || gaps.iter().any(|gap| gap.matches(',').count() > 1)
        || !is_list && between.iter().any(stands_alone)
}
