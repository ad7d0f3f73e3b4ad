//! Recognises a grammar that is already augmented. Its own first rule is then rule 0, so that the
//! rules and the states keep the numbers that they have in the book.

use ublc_source::Diagnostic;

use super::{TextbookLine, TextbookToken, TextbookTokenKind, name};
use crate::read::GrammarReader;
use crate::read::respell::spellings::END_MARKERS;

/// Removes a first rule `S' → S`, and an end marker after the bodies of the start symbol. The
/// grammar stays as it is if the user has named its start symbol.
pub(super) fn remove_goal_rule(
    reader: &mut GrammarReader,
    lines: &mut Vec<TextbookLine>,
    is_rule_zero: bool,
) {
    let names_start = |line: &TextbookLine| matches!(line, TextbookLine::Declaration(it, _) if it.text == "%start");
    let rules = || {
        lines.iter().enumerate().filter_map(|(index, line)| match line {
            TextbookLine::Rules(head, alternatives) => Some((index, head, alternatives)),
            TextbookLine::Declaration(..) => None,
        })
    };
    let Some((first, &goal, _)) = rules().next() else { return };
    let goal_name = name(&goal);
    let is = |token: &TextbookToken, text: &str| {
        token.kind != TextbookTokenKind::Quoted && name(token) == text
    };
    let symbols = || rules().flat_map(|rule| rule.2).flat_map(|alternative| &alternative.parts);
    if reader.options.start.is_some()
        || lines.iter().any(names_start)
        || symbols().any(|it| is(it, &goal_name))
    {
        return;
    }
    let own = rules().filter(|rule| is(rule.1, &goal_name)).flat_map(|rule| rule.2);
    let bodies: Vec<&[TextbookToken]> = own.map(|alternative| &alternative.parts[..]).collect();
    let is_named_so = goal_name.ends_with('\'') || is_rule_zero;
    let marker = END_MARKERS.into_iter().find(|&marker| {
        (is_named_so || marker.starts_with('$'))
            && bodies.iter().all(|body| matches!(body, [_, .., last] if is(last, marker)))
            && symbols().filter(|it| is(it, marker)).count() == bodies.len()
            && !rules().any(|rule| is(rule.1, marker))
    });
    let span = bodies[0].last().map_or(goal.span, |last| goal.span.hull(last.span));
    let start = match (&bodies[..], marker) {
        ([[start]], None) if is_named_so => Some(*start),
        ([[start, _]], Some(_)) => Some(*start),
        _ => None,
    };
    if let Some(start) = start.filter(|start| rules().any(|rule| is(start, &name(rule.1)))) {
        let message = format!(
            "the grammar is already augmented, so `{}` is rule 0",
            &reader.text[span.range()]
        );
        reader.diagnostics.push(Diagnostic::remark("reading", span, message));
        reader.draft.declarations.goal_name = Some(goal_name);
        lines[first] =
            TextbookLine::Declaration(TextbookToken { text: "%start", ..goal }, vec![start]);
    } else if let Some(marker) = marker {
        let message =
            format!("the final `{marker}` is read as the end marker, which every grammar gets");
        reader.diagnostics.push(Diagnostic::remark("reading", span, message));
        for line in lines {
            let TextbookLine::Rules(_, alternatives) = line else { continue };
            alternatives.iter_mut().for_each(|it| it.parts.retain(|part| !is(part, marker)));
        }
    }
}
