//! Suggests inlining, which lets the parser see more tokens before it has to choose a rule.

use ublc_source::{Edit, Span};

use super::{Candidate, Fixer, GrammarChange};
use crate::grammar::{Grammar, Nonterminal, Notation};
use crate::print::GrammarPrinter;
use crate::read::is_definition;
use crate::read::yacc::ast::{YaccAlternative, YaccPart, YaccRules};
use crate::read::yacc::references::{self, Referent};
use crate::sets::useless::reduce;
use crate::transform::inline;

/// More copies of one alternative, with its action, would not be an improvement to a file.
const MOST_COPIES: usize = 16;

pub(super) fn inline_all(fixer: &Fixer, targets: Vec<Nonterminal>) -> Option<Candidate> {
    let grammar = fixer.analysis.grammar;
    // LALRPOP's attribute applies to every use of a macro.
    let spans: Vec<Span> = targets.iter().map(|&it| grammar.nonterminals[it].span).collect();
    let is_lalrpop = grammar.declarations.notation == Notation::Lalrpop;
    let is_target = |it: &Nonterminal| {
        targets.contains(it) || is_lalrpop && spans.contains(&grammar.nonterminals[*it].span)
    };
    let mut draft = grammar.draft();
    inline(
        &mut draft,
        &grammar.heads().filter(is_target).collect::<Vec<_>>(),
        &fixer.analysis.limits,
    )
    .ok()?;
    let copy = reduce(&draft.finish()).ok()?.grammar;
    let edits = match grammar.declarations.notation {
        Notation::Lalrpop => attributes(fixer, spans)?,
        Notation::Yacc => {
            yacc_edits(fixer, &grammar.names(targets.iter().copied())).unwrap_or_default()
        }
        Notation::Textbook => textbook_edits(fixer, &targets, &copy).unwrap_or_default(),
    };
    Some(Candidate { change: GrammarChange::Inline(targets), edits, grammar: copy })
}

/// Returns `None` if LALRPOP cannot inline one of the nonterminals.
fn attributes(fixer: &Fixer, mut spans: Vec<Span>) -> Option<Vec<Edit>> {
    spans.dedup();
    let edit = |span: Span| {
        fixer.lalrpop()?.definitions.iter().find(|it| it.span == span && !it.is_public)?;
        let gap = fixer.margin(span).map_or(" ".into(), |margin| format!("\n{margin}"));
        Some(Edit::new(span.before(), format!("#[inline]{gap}")))
    };
    spans.into_iter().map(edit).collect()
}

fn textbook_edits(fixer: &Fixer, targets: &[Nonterminal], copy: &Grammar) -> Option<Vec<Edit>> {
    let (grammar, source) = (fixer.analysis.grammar, fixer.source);
    if grammar.declarations.is_from_ebnf || is_definition(source.sources.file(source.file)) {
        return None;
    }
    let (printer, mut edits) = (GrammarPrinter::new(copy, Notation::Textbook), Vec::new());
    for (_, rule) in grammar.own_rules() {
        if targets.contains(&rule.head) && rule.head != grammar.start() {
            let line = fixer.line_start(rule.span).hull(fixer.line_end(rule.span));
            let comment = source.text()[line.range()]
                .find("//")
                .map_or("", |at| &source.text()[line.range()][at..]);
            edits.push(Edit::new(line, comment));
        } else if targets.iter().any(|&it| rule.body.contains(&it.into())) {
            let copies = copy.own_rules().filter(|it| it.1.span == rule.span);
            let bodies: Vec<String> = copies.map(|(_, it)| printer.body(it, "ε", false)).collect();
            edits.push(Edit::new(rule.span, bodies.join(" | ")));
        }
    }
    edits.dedup();
    Some(edits)
}

/// Copies each alternative that uses a target, once for each choice among the target's own. Returns
/// `None` if a target has an action, or if an action uses a target's value.
fn yacc_edits(fixer: &Fixer, targets: &[&str]) -> Option<Vec<Edit>> {
    let (file, text) = (fixer.yacc()?, fixer.source.text());
    let (own, others): (Vec<&YaccRules>, Vec<_>) =
        file.rules.iter().partition(|it| targets.contains(&it.head.text));
    let (mut bodies, mut edits) = (Vec::new(), Vec::new());
    for rules in &own {
        for alternative in &rules.alternatives {
            let is_plain = |part: &YaccPart| match part {
                YaccPart::Element(it) => !it.is_action() && !targets.contains(&it.token.text),
                YaccPart::Directive(_, argument) => argument.is_none(),
            };
            alternative.parts.iter().all(is_plain).then_some(())?;
            let symbols: Vec<&str> =
                alternative.body_and_action().0.iter().map(|it| it.token.text).collect();
            bodies.push((rules.head.text, symbols));
        }
        // The rules go, and the comments among them stay.
        let last = rules.alternatives.last()?;
        let end = last.parts.last().map_or(last.opener.span, |part| part.span()).range().end;
        let end =
            text[end..].trim_start().strip_prefix(';').map_or(end, |rest| text.len() - rest.len());
        let whole = Span::new(rules.head.span.file, rules.head.span.range().start..end);
        let is_declared = file
            .declarations
            .iter()
            .flat_map(|it| &it.arguments)
            .any(|it| it.text == rules.head.text);
        if !is_declared
            && !text[whole.range()].contains("/*")
            && !text[whole.range()].contains("//")
        {
            let line = fixer.line_end(whole);
            let is_alone =
                fixer.margin(whole).is_some() && text[end..line.range().end].trim().is_empty();
            edits.push(Edit::new(if is_alone { whole.hull(line) } else { whole }, ""));
        }
    }
    for alternative in others.iter().flat_map(|it| &it.alternatives) {
        if alternative.body_and_action().0.iter().any(|it| targets.contains(&it.token.text)) {
            edits.push(copies(fixer, alternative, &bodies)?);
        }
    }
    (!own.is_empty()).then_some(edits)
}

fn copies(
    fixer: &Fixer,
    alternative: &YaccAlternative,
    bodies: &[(&str, Vec<&str>)],
) -> Option<Edit> {
    let (body, action) = alternative.body_and_action();
    // For each copy, what takes the place of each element. `None` keeps the element.
    let mut choices: Vec<Vec<Option<&Vec<&str>>>> = vec![Vec::new()];
    for element in &body {
        let mut own: Vec<_> =
            bodies.iter().filter(|it| it.0 == element.token.text).map(|it| Some(&it.1)).collect();
        own.extend(own.is_empty().then_some(None));
        choices = choices
            .iter()
            .flat_map(|start| own.iter().map(move |&it| [&start[..], &[it]].concat()))
            .collect();
        (choices.len() <= MOST_COPIES).then_some(())?;
    }
    let whole = alternative.parts.iter().map(|part| part.span()).reduce(Span::hull)?;
    let copy = |choice: &Vec<Option<&Vec<&str>>>| {
        let mut edits = Vec::new();
        for (element, symbols) in
            body.iter().zip(choice).filter_map(|(element, it)| Some((element, (*it)?)))
        {
            let span = YaccPart::Element(*element).span();
            let has_space = symbols.is_empty()
                && span.end < whole.end
                && fixer.source.text()[span.range().end..].starts_with(' ');
            edits.push(Edit::new(
                Span { end: span.end + u32::from(has_space), ..span },
                symbols.join(" "),
            ));
        }
        for code in body.iter().filter(|it| it.is_action()).chain(&action).map(|it| it.token) {
            for reference in references::find(code.text) {
                match reference.referent {
                    Referent::Position(position @ 1..) => {
                        let [before @ .., None] = choice.get(..position as usize)? else {
                            return None;
                        };
                        let moved =
                            1 + before.iter().map(|it| it.map_or(1, Vec::len)).sum::<usize>();
                        let (start, range) = (code.span.range().start, reference.referent_range);
                        edits.push(Edit::new(
                            Span::new(code.span.file, start + range.start..start + range.end),
                            moved.to_string(),
                        ));
                    }
                    // A new symbol could take the name, or the name could be a target's.
                    Referent::Name(_) => return None,
                    _ => {}
                }
            }
        }
        let text = fixer.text_with(whole, edits);
        Some(if text.trim().is_empty() { "%empty".into() } else { text.trim_end().to_owned() })
    };
    let separator = match fixer.margin(alternative.opener.span) {
        Some(margin) => format!("\n{margin}| "),
        None if action.is_some() => "\n  | ".into(),
        None => " | ".into(),
    };
    Some(Edit::new(
        whole,
        choices.iter().map(copy).collect::<Option<Vec<String>>>()?.join(&separator),
    ))
}
