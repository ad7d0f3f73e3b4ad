//! Makes the fixes that keep the language in a file's text.
//!
//! One fix can change what the next should be, so they are made one at a time. After each, the text is
//! read again, and the fix stays only if the result is what its trial gave.

use std::collections::BTreeSet;

use ublc_source::{Edit, FileId, Sources};

use super::{CheckRequest, ConflictDetail, GrammarCheck, check};
use crate::fixes::GrammarChange;
use crate::limits::{LimitExceeded, Limits};
use crate::read::GrammarSource;

/// Each fix removes a cause of conflicts, and few grammars have more causes than this.
const MOST_FIXES: usize = 100;

pub struct Rewritten {
    pub text: String,
    /// A few words for each fix that was made.
    pub changes: Vec<String>,
    /// Whether a fix takes an action that Yacc did not take.
    pub changes_parses: bool,
    /// The operators whose precedence is a guess.
    pub guessed: Vec<String>,
}

/// The edits of one fix, and how to see that they have worked.
#[derive(Default)]
struct Plan {
    description: String,
    edits: Vec<Edit>,
    /// The index of a parser, and the numbers of rules and of cells with a conflict that it must have.
    result: Option<(usize, (usize, usize))>,
    changes_parses: bool,
    guessed: Vec<String>,
}

/// What a check says about a text, in numbers.
struct Standing {
    parsers: Vec<(usize, usize)>,
    refusals: usize,
}

pub fn rewrite(
    source: GrammarSource,
    request: CheckRequest,
    limits: Limits,
) -> Result<Rewritten, LimitExceeded> {
    let request = CheckRequest { has_classes: false, ..request };
    let (mut current, mut changes) = (None::<(Sources, FileId)>, Vec::new());
    let (mut failed, mut changes_parses, mut guessed) = (BTreeSet::new(), false, Vec::new());
    while changes.len() < MOST_FIXES {
        let source = current.as_ref().map_or(source, |(sources, file)| GrammarSource {
            sources,
            file: *file,
            ..source
        });
        let found = check(source, request, limits, &mut Vec::new(), |it| {
            (plans(it, !changes.is_empty()), standing(it))
        })?;
        let Some((plans, before)) = found else { break };
        let mut next = None;
        for plan in
            plans.into_iter().filter(|plan| !failed.contains(&plan.description)).collect::<Vec<_>>()
        {
            let Some((sources, file)) = source.edited(&plan.edits) else { continue };
            let (edited, counts) = (
                GrammarSource { sources: &sources, file, ..source },
                CheckRequest { detail: ConflictDetail::Counts, ..request },
            );
            if check(edited, counts, limits, &mut Vec::new(), standing)?
                .is_some_and(|after| plan.has_worked(&before, &after))
            {
                changes.push(plan.description);
                changes_parses |= plan.changes_parses;
                guessed.extend(plan.guessed);
                next = Some((sources, file));
                break;
            }
            failed.insert(plan.description);
        }
        let Some(next) = next else { break };
        current = Some(next);
    }
    let text = current.as_ref().map_or(source.text(), |(sources, file)| &sources.file(*file).text);
    Ok(Rewritten { text: text.into(), changes, changes_parses, guessed })
}

fn standing(check: &GrammarCheck) -> Standing {
    let parsers = check.parsers.iter().map(|it| (it.analysis.grammar.rules.len(), it.cells()));
    Standing {
        parsers: parsers.collect(),
        refusals: check.written.declarations.settings.refusals(),
    }
}

impl Plan {
    fn has_worked(&self, before: &Standing, after: &Standing) -> bool {
        let is_no_worse = before.parsers.len() == after.parsers.len()
            && before.parsers.iter().zip(&after.parsers).all(|(old, new)| new.1 <= old.1)
            && after.refusals <= before.refusals;
        is_no_worse && self.result.is_none_or(|(parser, result)| after.parsers[parser] == result)
    }
}

/// Returns what can be done to the text. `has_changed` says that earlier fixes have removed conflicts.
fn plans(check: &GrammarCheck, has_changed: bool) -> Vec<Plan> {
    let (settings, mut plans) = (&check.written.declarations.settings, Vec::new());
    let overlaps = settings.objections.iter().filter(|it| it.code == "overlapping-patterns");
    for fix in overlaps.flat_map(|it| &it.fixes).filter(|it| !it.edits.is_empty()) {
        let description = "a `match` block for the patterns that overlap".into();
        plans.push(Plan { description, edits: fix.edits.clone(), ..Plan::default() });
    }
    for (index, parser) in check.parsers.iter().enumerate() {
        let grammar = parser.analysis.grammar;
        for (conflict, fix) in parser.conflicts.iter().zip(&parser.fixes) {
            let Some(fix) = fix.as_ref().filter(|it| it.is_automatic()) else { continue };
            let token = grammar.name(conflict.cells[0].1);
            let description = match &fix.change {
                GrammarChange::Declare { levels, marked, .. } => {
                    let marks = marked.iter().map(|(rule, marker)| {
                        format!("`%prec {marker}` on {}", grammar.spell_rule(*rule))
                    });
                    levels
                        .iter()
                        .map(|level| format!("`{}`", level.line))
                        .chain(marks)
                        .collect::<Vec<_>>()
                        .join(", ")
                }
                GrammarChange::Levels { head, .. } => {
                    format!("precedence levels for `{}`", grammar.name(*head))
                }
                GrammarChange::MatchedAndOpen(_) => {
                    format!("matched and open statements for `{token}`")
                }
                GrammarChange::Inline(heads) => format!(
                    "inlining of `{}`",
                    grammar.names(heads.iter().copied()).join("` and `")
                ),
                GrammarChange::Transform(_) => continue,
            };
            plans.push(Plan {
                description,
                edits: fix.edits.clone(),
                result: Some((index, fix.result)),
                changes_parses: fix.changes_parses,
                guessed: fix.change.guessed().to_vec(),
            });
        }
        // Bison needs the exact number of conflicts.
        let Some(found) = parser.table().map(|it| it.conflict_counts()).filter(|_| has_changed)
        else {
            continue;
        };
        let declared = [
            ("%expect", settings.expected.shift_reduce, found.0),
            ("%expect-rr", settings.expected.reduce_reduce, found.1),
        ];
        for (directive, expected, found) in declared {
            if let Some(expected) = expected.filter(|it| found < it.count) {
                let edits = vec![Edit::new(expected.span, found.to_string())];
                plans.push(Plan {
                    description: format!("`{directive} {found}`"),
                    edits,
                    ..Plan::default()
                });
            }
        }
    }
    plans
}
