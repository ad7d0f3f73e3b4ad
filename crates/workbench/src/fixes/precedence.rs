//! Suggests precedence declarations that could resolve a conflict.

use std::collections::BTreeSet;

use ublc_source::{Edit, Span};

use super::{Candidate, Fixer, GrammarChange};
use crate::conflicts::Conflict;
use crate::grammar::draft::GrammarDraft;
use crate::grammar::{
    Associativity, END, Grammar, Notation, Precedence, RuleId, Terminal, TerminalInfo,
};
use crate::print::GrammarPrinter;
use crate::read::yacc::YaccTokenKind;

/// Which action the declarations are to choose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Preference {
    /// The usual precedence of operators.
    Usual,
    /// The shift, as Yacc chooses now. The last terminal of each rule gets the lowest precedence.
    Shift,
    /// The shift, with a `%prec` on each rule, so that no other rule is affected.
    ShiftByMarker,
    Reduce,
}

/// Gives a precedence to all the rules and tokens of a conflict.
pub(super) fn declare(
    fixer: &Fixer,
    conflict: &Conflict,
    preference: Preference,
) -> Option<Candidate> {
    let grammar = fixer.analysis.grammar;
    let tokens: BTreeSet<Terminal> = conflict.action_cells().map(|cell| cell.token).collect();
    let rules: BTreeSet<RuleId> =
        conflict.action_cells().flat_map(|it| fixer.table.reduced(it)).collect();
    if tokens.contains(&END)
        || conflict.action_cells().all(|it| !fixer.table.shifts(it.state).contains(it.token))
    {
        return None;
    }
    let (copy, marked) = guess(grammar, &rules, &tokens, preference);
    let printer = GrammarPrinter::new(&copy, grammar.declarations.notation);
    // An edit must spell a terminal as the file does.
    let printer = if grammar.declarations.notation == Notation::Yacc {
        printer.as_written()
    } else {
        printer
    };
    let is_new =
        |it: Terminal| grammar.terminals.get(it).is_none_or(|info| info.precedence.is_none());
    let is_before =
        |it: Terminal| grammar.has_precedence() && copy.terminals[it].precedence == Some(SHORTER);
    let [before, after] =
        [true, false].map(|side| printer.levels(|it| is_new(it) && is_before(it) == side));
    let marked: Vec<_> =
        marked.into_iter().map(|(rule, it)| (rule, printer.terminal(it).to_owned())).collect();
    let edits = edits(fixer, [&before, &after], &marked).unwrap_or_default();
    Some(Candidate {
        change: GrammarChange::Declare { before, after, marked },
        edits,
        grammar: copy,
    })
}

/// Returns the changed grammar, and the rules that got a `%prec`, each with its terminal.
fn guess(
    grammar: &Grammar,
    rules: &BTreeSet<RuleId>,
    tokens: &BTreeSet<Terminal>,
    preference: Preference,
) -> (Grammar, Vec<(RuleId, Terminal)>) {
    let (mut draft, mut marked) = (grammar.draft(), Vec::new());
    for &rule in rules {
        let is_prefix = grammar.rules[rule].body.first().is_some_and(|it| it.terminal().is_some());
        let (own, terminal) = (grammar.precedence(rule), grammar.precedence_terminal(rule));
        let is_tied =
            own.is_some() && tokens.iter().any(|&it| grammar.terminals[it].precedence == own);
        let marker = match (preference, terminal) {
            (Preference::Reduce, _) if own.is_none() || is_tied => ("REDUCE", PREFIX),
            _ if is_tied => ("SHORTER", SHORTER),
            _ if own.is_some() => continue,
            // A prefix operator binds tighter than the infix operator with the same spelling.
            (Preference::Usual, Some(terminal)) if is_prefix && tokens.contains(&terminal) => {
                ("UNARY", PREFIX)
            }
            (Preference::Usual, Some(terminal)) => {
                set(
                    &mut draft,
                    terminal,
                    if is_prefix { PREFIX } else { usual_precedence(grammar, terminal) },
                );
                continue;
            }
            (Preference::Shift, Some(terminal)) => {
                set(
                    &mut draft,
                    terminal,
                    if tokens.contains(&terminal) { LONGER } else { SHORTER },
                );
                continue;
            }
            _ => ("SHORTER", SHORTER),
        };
        marked.push((rule, declare_marker(&mut draft, rule, marker.0, marker.1)));
    }
    for &token in tokens {
        let precedence = match preference {
            Preference::Usual => usual_precedence(grammar, token),
            Preference::Shift | Preference::ShiftByMarker => LONGER,
            Preference::Reduce => SHORTER,
        };
        set(&mut draft, token, precedence);
    }
    (draft.finish(), marked)
}

fn edits(fixer: &Fixer, lines: [&[String]; 2], marked: &[(RuleId, String)]) -> Option<Vec<Edit>> {
    let grammar = fixer.analysis.grammar;
    let declared = || grammar.terminals.iter().filter_map(|it| it.precedence_span);
    let mut edits = Vec::new();
    let places = if grammar.declarations.notation == Notation::Yacc {
        let file = fixer.yacc()?;
        let alternatives = || file.rules.iter().flat_map(|it| &it.alternatives);
        for (rule, marker) in marked {
            let alternative = alternatives().find(|it| it.span() == grammar.rules[*rule].span)?;
            let (old, action) = (
                alternative.directives(YaccTokenKind::Prec).next(),
                alternative.body_and_action().1,
            );
            let mut before_action = alternative
                .parts
                .iter()
                .map(|it| it.span())
                .filter(|&it| action.is_none_or(|action| it.end <= action.token.span.start));
            edits.push(match old {
                Some((_, old)) => Edit::new(old?.span, marker),
                None => Edit::new(
                    before_action.next_back().unwrap_or(alternative.opener.span).after(),
                    format!(" %prec {marker}"),
                ),
            });
        }
        // A new line goes after the line of the last level, or else just before the `%%`.
        let directives =
            || file.declarations.iter().map(|it| it.directive.span).chain([file.section.span]);
        let first = declared().min().and_then(|first| directives().filter(|&it| it < first).max());
        let last = declared().max().map(|last| fixer.line_end(last));
        let last = last.filter(|&end| {
            directives().any(|it| {
                it >= end
                    && fixer.source.text()[end.range().end..it.range().start].trim().is_empty()
            })
        });
        [first.unwrap_or(file.section.span).before(), last.unwrap_or(file.section.span.before())]
    } else {
        let rules = marked.iter().map(|(rule, marker)| (grammar.rules[*rule].span, marker));
        edits.extend(
            rules.map(|(span, marker)| Edit::new(span.after(), format!(" %prec {marker}"))),
        );
        let top: Span =
            fixer.line_start(grammar.nonterminals.iter().skip(1).map(|it| it.span).min()?);
        [
            declared().min().map_or(top, |it| fixer.line_start(it)),
            declared().max().map_or(top, |it| fixer.line_end(it)),
        ]
    };
    for (place, lines) in places.into_iter().zip(lines).filter(|it| !it.1.is_empty()) {
        let start = if fixer.margin(place).is_some() { "" } else { "\n" };
        edits.push(Edit::new(place, format!("{start}{}\n", lines.join("\n"))));
    }
    Some(edits)
}

/// The usual operators, from the lowest precedence to the highest. Unknown operators bind tighter
/// than these, and prefix operators bind tightest.
const USUAL_OPERATORS: [(&str, Associativity); 14] = [
    (", ;", Associativity::Left),
    ("= := += -= *= /= %= &= |= ^= <<= >>= -> =>", Associativity::Right),
    ("? :", Associativity::Right),
    ("|| or OR", Associativity::Left),
    ("&& and AND", Associativity::Left),
    ("|", Associativity::Left),
    ("xor", Associativity::Left),
    ("&", Associativity::Left),
    ("== != <>", Associativity::Left),
    ("< > <= >=", Associativity::Left),
    ("<< >>", Associativity::Left),
    ("+ - PLUS MINUS", Associativity::Left),
    ("* / % × TIMES DIVIDE", Associativity::Left),
    ("^ **", Associativity::Right),
];

/// A declared level is a byte offset in the file. New levels start far above any offset, so they
/// bind tighter than all declared levels. Only `SHORTER` goes below them.
const fn level(rank: usize, associativity: Associativity) -> Precedence {
    Precedence { level: u32::MAX as usize / 2 + rank, associativity }
}

const PREFIX: Precedence = level(USUAL_OPERATORS.len() + 1, Associativity::Right);
/// If a rule can either end or continue, as with a dangling `else`, it usually should continue.
const SHORTER: Precedence = Precedence { level: 0, associativity: Associativity::Nonassociative };
const LONGER: Precedence = level(0, Associativity::Right);

pub fn usual_precedence(grammar: &Grammar, terminal: Terminal) -> Precedence {
    let lexemes = grammar.declarations.lexemes.iter();
    let mut spellings =
        lexemes.clone().filter(|it| it.terminal == Some(terminal)).map(|it| it.text.as_str());
    // If the grammar also has `&`, then `^` is probably C's exclusive or, and not a power.
    let has_bit_operators = lexemes.clone().any(|it| it.text == "&");
    let rank = spellings.find_map(|text| {
        let text = if text == "^" && has_bit_operators { "xor" } else { text };
        USUAL_OPERATORS.iter().position(|(names, _)| names.split(' ').any(|name| name == text))
    });
    rank.map_or(level(USUAL_OPERATORS.len(), Associativity::Left), |rank| {
        level(rank, USUAL_OPERATORS[rank].1)
    })
}

fn set(draft: &mut GrammarDraft, terminal: Terminal, precedence: Precedence) {
    draft.terminals[terminal].precedence.get_or_insert(precedence);
}

/// Gives a rule a `%prec`, with a terminal that is used only for this purpose.
fn declare_marker(
    draft: &mut GrammarDraft,
    rule: RuleId,
    stem: &str,
    precedence: Precedence,
) -> Terminal {
    let is_marker =
        |it: &TerminalInfo| it.name.starts_with(stem) && it.precedence == Some(precedence);
    let marker = draft.terminals.position(is_marker).unwrap_or_else(|| {
        let name = draft.names().numbered(stem);
        draft.add_terminal(&name, &name, draft.terminals[END].span)
    });
    set(draft, marker, precedence);
    draft.rules[rule.index() - 1].precedence = Some(marker);
    marker
}
