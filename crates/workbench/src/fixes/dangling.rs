//! Rewrites a dangling `else` with matched and open statements (the dragon book, section 4.3.2).
//!
//! ```text
//! S → if e S                 S        → MatchedS | OpenS
//!   | if e S else S    =>    MatchedS → if e MatchedS else MatchedS | other
//!   | other                  OpenS    → if e S | if e MatchedS else OpenS
//! ```
//!
//! A statement is *open* if it ends with an `if` that has no `else`. Only a matched one may stand before
//! an `else`, so each `else` goes with the nearest `if`. Every nonterminal that can end with the short
//! rule is split in this way. The alternatives keep their actions and comments.

use std::collections::{BTreeMap, BTreeSet};

use ublc_source::{Edit, Span};

use super::levels::read_rewritten;
use super::{Candidate, Fixer, GrammarChange};
use crate::conflicts::{Conflict, ConflictCause};
use crate::read::lalrpop::ast::{
    LalrpopAlternative, LalrpopDefinition, LalrpopSymbol, LalrpopSymbolKind,
};
use crate::read::lalrpop::comments::ListEntry;
use crate::sets::useless::reduce;
use crate::tables::lr::Action;

/// One way to read an alternative. One that ends with an optional `else` has two.
struct Form<'f> {
    alternative: &'f LalrpopAlternative<'f>,
    /// The edits that make the alternative this form.
    edits: Vec<Edit>,
    /// The nonterminal at its end.
    tail: Option<(Span, &'f str)>,
    /// The nonterminal at the end of an optional part that this form leaves out.
    absent: Option<(Span, &'f str)>,
    /// Whether it is the short rule, which is always open.
    is_dangling: bool,
}

struct Rewrite<'f, 'a> {
    fixer: &'f Fixer<'a>,
    /// The forms of each nonterminal that can be open.
    forms: BTreeMap<&'f str, (&'f LalrpopDefinition<'f>, Vec<Form<'f>>)>,
    /// The names of the matched and the open nonterminal, for each one that can be both.
    names: BTreeMap<&'f str, [String; 2]>,
}

pub(super) fn rewrite(fixer: &Fixer, conflict: &Conflict) -> Option<Candidate> {
    let (grammar, table, cell) =
        (fixer.analysis.grammar, fixer.table, conflict.action_cells().next()?);
    let (ConflictCause::Reductions { rules, has_shift: true }, shift @ Action::Shift(_)) =
        (&conflict.cause, table.actions(cell).next()?)
    else {
        return None;
    };
    let short = &grammar.rules[*rules.first()?];
    let statement = grammar.name(short.body.last()?.nonterminal()?);
    let long: Vec<Span> = conflict
        .action_cells()
        .flat_map(|it| table.items_of(grammar, it, table.actions(it).next().unwrap_or(shift)))
        .map(|it| grammar.rules[it.rule].span)
        .collect();

    let mut supply = grammar.draft().names();
    let [present, absent] = ["Present", "Absent"].map(|it| supply.numbered(it));
    let matched = supply.numbered(&format!("Matched{statement}"));
    let definitions = fixer.lalrpop()?.definitions.iter().filter(|it| it.parameters.is_empty());
    let mut all: BTreeMap<&str, (_, Vec<Form>)> = definitions
        .map(|definition| {
            let of = |it| forms(it, short.span, &long, [statement, &matched], [&present, &absent]);
            (
                definition.name.as_str(),
                (definition, definition.alternatives.iter().flat_map(of).collect()),
            )
        })
        .collect();
    let can_be_open =
        closure(&all, |forms, known| forms.iter().any(|it| it.is_dangling || it.ends_in(known)));
    let always_open = closure(&all, |forms, known| {
        !forms.is_empty() && forms.iter().all(|it| it.is_dangling || it.ends_in(known))
    });
    all.retain(|name, _| can_be_open.contains(name));
    // Only the nonterminals that can end the statement matter.
    let mut reached = BTreeSet::from([statement]);
    while let Some(next) = reached
        .iter()
        .filter_map(|it| all.get(it))
        .flat_map(|it| &it.1)
        .filter_map(|it| Some(it.tail?.1))
        .find(|it| !reached.contains(it))
    {
        reached.insert(next);
    }
    all.retain(|name, _| reached.contains(name));
    let names = all.keys().filter(|it| !always_open.contains(*it)).map(|&name| {
        let matched = if name == statement {
            matched.clone()
        } else {
            supply.numbered(&format!("Matched{name}"))
        };
        (name, [matched, supply.numbered(&format!("Open{name}"))])
    });
    let rewrite = Rewrite { fixer, names: names.collect(), forms: all };

    let edits_without = |unused: &[&str]| {
        let mut edits: Vec<Edit> = rewrite
            .forms
            .values()
            .map(|(it, forms)| rewrite.definition(it, forms, unused.contains(&it.name.as_str())))
            .collect();
        if rewrite.forms.values().any(|(it, forms)| forms.len() > it.alternatives.len()) {
            edits.last_mut()?.text += &format!(
                "\n\n#[inline]\n{present}<T>: Option<T> = T => Some(<>);\n\n#[inline]\n{absent}<T>: Option<T> = => None;"
            );
        }
        Some(edits)
    };
    // A nonterminal is dropped if only its two halves are still in use.
    let first = reduce(&read_rewritten(fixer, &edits_without(&[])?)?).ok()?;
    let edits = edits_without(&first.grammar.names(first.unreachable.iter().copied()))?;
    let grammar = reduce(&read_rewritten(fixer, &edits)?).ok()?.grammar;
    let is_new = |name: &str| {
        rewrite.names.iter().any(|(old, new)| name == *old || new.iter().any(|it| it == name))
    };
    let line = |head| {
        let bodies: Vec<String> = grammar
            .rules_of(head)
            .iter()
            .map(|&it| grammar.spell(&grammar.rules[it].body))
            .collect();
        format!("{} → {}", grammar.name(head), bodies.join(" | "))
    };
    let lines = grammar.heads().filter(|&it| is_new(grammar.name(it))).map(line).collect();
    Some(Candidate { change: GrammarChange::MatchedAndOpen(lines), edits, grammar })
}

/// Returns the smallest set of names that holds every nonterminal for which `belongs` is true.
fn closure<'f>(
    all: &BTreeMap<&'f str, (&LalrpopDefinition, Vec<Form>)>,
    belongs: impl Fn(&[Form], &BTreeSet<&'f str>) -> bool,
) -> BTreeSet<&'f str> {
    let mut known = BTreeSet::new();
    while let Some((name, _)) =
        all.iter().find(|(name, it)| !known.contains(*name) && belongs(&it.1, &known))
    {
        known.insert(name);
    }
    known
}

/// Returns the nonterminal at the end of a symbol, which may be a group.
fn tail<'f>(symbol: &'f LalrpopSymbol) -> Option<(Span, &'f str)> {
    match &symbol.unchosen().form {
        LalrpopSymbolKind::Name(name) => Some((symbol.unchosen().span, name)),
        LalrpopSymbolKind::Group(symbols) => tail(symbols.last()?),
        _ => None,
    }
}

/// `short` is the place of the rule with no `else`, and `long` has those of the rules with one.
fn forms<'f>(
    alternative: &'f LalrpopAlternative<'f>,
    short: Span,
    long: &[Span],
    [statement, matched]: [&str; 2],
    [present, absent]: [&str; 2],
) -> Vec<Form<'f>> {
    let mut symbols: Vec<&LalrpopSymbol> = alternative.read_symbols().collect();
    let (last, is_short, is_long) =
        (symbols.pop(), alternative.span == short, long.contains(&alternative.span));
    let guarded = symbols.iter().rev().filter_map(|it| tail(it)).find(|it| it.1 == statement);
    let guard =
        Vec::from_iter(guarded.filter(|_| is_long).map(|(span, _)| Edit::new(span, matched)));
    let form = Form {
        alternative,
        edits: guard,
        tail: last.and_then(tail),
        absent: None,
        is_dangling: is_short,
    };
    match last.map(|it| &it.form) {
        Some(LalrpopSymbolKind::Repeated(inner, mark))
            if mark.text == "?" && is_short && is_long =>
        {
            let wrapped = |name: &str| {
                vec![Edit::new(inner.span.before(), format!("{name}<")), Edit::new(mark.span, ">")]
            };
            vec![
                Form {
                    alternative,
                    edits: wrapped(absent),
                    tail: None,
                    absent: tail(inner),
                    is_dangling: true,
                },
                Form {
                    edits: [form.edits.clone(), wrapped(present)].concat(),
                    tail: tail(inner),
                    is_dangling: false,
                    ..form
                },
            ]
        }
        _ => vec![form],
    }
}

impl Form<'_> {
    fn ends_in(&self, names: &BTreeSet<&str>) -> bool {
        self.tail.is_some_and(|it| names.contains(it.1))
    }
}

impl Rewrite<'_, '_> {
    /// Replaces a definition with one for its matched forms and one for its open forms.
    fn definition(&self, definition: &LalrpopDefinition, forms: &[Form], is_unused: bool) -> Edit {
        let text = self.fixer.source.text();
        let (mut halves, mut next) =
            ([String::new(), String::new()], definition.body.range().start);
        next += usize::from(text[next..].starts_with('{'));
        for forms in forms.chunk_by(|a, b| a.alternative.span == b.alternative.span) {
            let entry = ListEntry::at(text, forms[0].alternative.extent);
            // The comments around an alternative go with its first copy.
            let (mut before, mut after) =
                (text[next..entry.code.range().start].trim(), entry.comments("    "));
            next = entry.end;
            for (half, body) in forms.iter().flat_map(|form| self.copies(form, entry.code)) {
                halves[half].extend((!before.is_empty()).then(|| format!("    {before}\n")));
                halves[half] += &format!("    {body},{after}\n");
                (before, after) = ("", String::new());
            }
        }
        let end = text[next..definition.body.range().end]
            .trim_end_matches(';')
            .trim_end()
            .trim_end_matches('}')
            .trim();
        halves[1].extend((!end.is_empty()).then(|| format!("    {end}\n")));

        let header = &text[definition.span.range().end..definition.body.range().start];
        let block = |name: &str, body: &str| format!("{name}{header}{{\n{body}}};");
        let blocks = match self.names.get(definition.name.as_str()) {
            None => vec![block(&definition.name, &halves[1])],
            Some([matched, open]) => {
                let both = (!is_unused)
                    .then(|| block(&definition.name, &format!("    {matched},\n    {open},\n")));
                both.into_iter()
                    .chain([block(matched, &halves[0]), block(open, &halves[1])])
                    .collect()
            }
        };
        Edit::new(definition.span.hull(definition.body), blocks.join("\n\n"))
    }

    /// Returns the texts of a form whose code is at `code`, each with its half: 0 for matched and 1 for open.
    fn copies(&self, form: &Form, code: Span) -> Vec<(usize, String)> {
        let renamed = |tail: Option<(Span, &str)>, half: usize| {
            let edit =
                tail.and_then(|(span, name)| Some(Edit::new(span, &self.names.get(name)?[half])));
            self.fixer.text_with(code, form.edits.iter().cloned().chain(edit).collect())
        };
        match form.tail.map(|it| it.1).filter(|it| self.forms.contains_key(it)) {
            _ if form.is_dangling => vec![(1, renamed(form.absent, 0))],
            Some(name) if self.names.contains_key(name) => {
                vec![(0, renamed(form.tail, 0)), (1, renamed(form.tail, 1))]
            }
            Some(_) => vec![(1, renamed(None, 1))],
            None => vec![(0, renamed(None, 0))],
        }
    }
}
