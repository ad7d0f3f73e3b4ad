//! Bison's verdict on the conflicts of a table.
//!
//! Bison only warns of conflicts, unless the file has `%expect`. The numbers must then be exactly right,
//! and a number that is not given is zero. A rule's own `%expect` counts the conflicts of that rule.

use ublc_source::Diagnostic;
use ublc_source::wording::counted;

use crate::grammar::settings::{ExpectedConflicts, ExpectedCount};
use crate::grammar::{Grammar, RuleId};
use crate::tables::lr::LrTable;

/// Returns whether Bison builds the parser, and whether it has conflicts that the file expects.
pub fn judge(grammar: &Grammar, table: &LrTable, messages: &mut Vec<Diagnostic>) -> (bool, bool) {
    let settings = &grammar.declarations.settings;
    let (found, mut expected) = (table.conflict_counts(), settings.expected);
    if let Some(ExpectedCount { span, .. }) = expected.reduce_reduce.take_if(|_| !settings.is_glr) {
        let message = "Bison ignores `%expect-rr` unless the file has `%glr-parser`";
        messages.push(Diagnostic::warning("unused-expect", span, message));
    }
    let mut errors = mismatches(expected, found, "the grammar");
    for (id, rule) in grammar.own_rules() {
        let Some(mut own) = settings.rules.get(&rule.span).map(|it| it.expected) else { continue };
        own.reduce_reduce = own.reduce_reduce.filter(|_| settings.is_glr);
        errors.extend(mismatches(own, counts_of_rule(table, id), "this rule"));
    }
    let passes = errors.is_empty();
    messages.extend(errors);
    (passes, passes && expected.are_declared() && found != (0, 0))
}

fn mismatches(expected: ExpectedConflicts, found: (usize, usize), owner: &str) -> Vec<Diagnostic> {
    let ExpectedConflicts { shift_reduce, reduce_reduce } = expected;
    let Some(any) = shift_reduce.or(reduce_reduce) else { return Vec::new() };
    let kinds = [
        ("shift/reduce conflict", shift_reduce, found.0),
        ("reduce/reduce conflict", reduce_reduce, found.1),
    ];
    let mismatch = |(kind, expected, found): (&str, Option<ExpectedCount>, usize)| {
        let ExpectedCount { count, span } = expected.unwrap_or(ExpectedCount { count: 0, ..any });
        let message = format!("{owner} has {}, but expects {count}", counted(found, kind));
        let error =
            (count != found).then(|| Diagnostic::error("unexpected-conflicts", span, message))?;
        Some(match expected {
            None => error.note("once one kind of conflict has a number, the other kind must have none or its own number"),
            Some(_) if found < count => error.note("Bison needs the exact number, not an upper bound"),
            Some(_) => error,
        })
    };
    kinds.into_iter().filter_map(mismatch).collect()
}

/// For one rule, Bison counts a reduce/reduce conflict with each other rule of a cell.
fn counts_of_rule(table: &LrTable, rule: RuleId) -> (usize, usize) {
    let cells = table.conflicts.iter().filter(|&&cell| table.reduced(cell).any(|it| it == rule));
    cells.fold((0, 0), |(shifts, reductions), &cell| {
        let has_shift = table.shifts(cell.state).contains(cell.token);
        (shifts + usize::from(has_shift), reductions + table.reduced(cell).count() - 1)
    })
}
