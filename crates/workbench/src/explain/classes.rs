//! Classifies a grammar as LL(1), LR(0), SLR(1), LALR(1) or LR(1), and says why it is not in a
//! class.

use super::why;
use crate::conflicts::{Conflict, ConflictVerdict, LlConflictKind, ll_conflict_kind};
use crate::limits::LimitExceeded;
use crate::sets::recursion::left_recursion;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{Action, ActionCell, LrTable};
use crate::tables::method::Method;

pub struct ClassMembership {
    pub method: Method,
    /// Whether the grammar is in the class. `None` if a limit was reached before the answer was
    /// known.
    pub holds: Option<bool>,
    /// The number of cells with a conflict. `None` if the answer was found without building the
    /// table.
    pub cells: Option<usize>,
    pub reason: Vec<String>,
}

/// Returns the answer for each of the five classes. `conflicts` are the conflicts of LALR(1). The list
/// may be empty if they have not been explained.
pub fn classify(
    analysis: &GrammarAnalysis,
    conflicts: &[Conflict],
) -> Result<Vec<ClassMembership>, LimitExceeded> {
    let mut memberships = vec![predictive(analysis)];
    for method in [Method::Lr0, Method::Slr, Method::Lalr] {
        memberships.push(from_table(analysis, analysis.table(method)?, conflicts)?);
    }
    memberships.push(canonical(analysis, conflicts)?);
    Ok(memberships)
}

/// Decides whether the grammar is LR(1). The LR(1) automaton can be huge, so it is built only if
/// the conflicts of LALR(1) do not give the answer.
fn canonical(
    analysis: &GrammarAnalysis,
    conflicts: &[Conflict],
) -> Result<ClassMembership, LimitExceeded> {
    let inferred = |holds, reason: &str| {
        Ok(ClassMembership { method: Method::Lr1, holds, cells: None, reason: vec![reason.into()] })
    };
    let verdicts = || conflicts.iter().map(|conflict| conflict.verdict);
    let lalr = analysis.table(Method::Lalr)?;
    if lalr.conflicts.is_empty() {
        return inferred(Some(true), "as every LALR(1) grammar is");
    }
    if verdicts().any(|verdict| verdict == ConflictVerdict::Ambiguous) {
        return inferred(Some(false), "the grammar is ambiguous");
    }
    // Merging states never changes a shift, so LR(1) has every shift/reduce conflict of LALR(1).
    let (shift_reduce, _) = lalr.conflict_counts();
    if shift_reduce > 0
        || verdicts().any(|verdict| matches!(verdict, ConflictVerdict::Lookahead(_)))
    {
        return inferred(Some(false), "splitting states leaves a conflict of LALR(1) as it is");
    }
    match analysis.table(Method::Lr1) {
        Ok(table) => from_table(analysis, table, conflicts),
        Err(_) if are_all_from_merging(conflicts) => {
            inferred(Some(true), "every conflict of LALR(1) comes from merging states")
        }
        Err(exceeded) => inferred(None, &exceeded.to_string()),
    }
}

fn are_all_from_merging(conflicts: &[Conflict]) -> bool {
    let is_from_merging = |it: &Conflict| matches!(it.verdict, ConflictVerdict::Method(_));
    !conflicts.is_empty() && conflicts.iter().all(is_from_merging)
}

fn predictive(analysis: &GrammarAnalysis) -> ClassMembership {
    let (grammar, cells) = (analysis.grammar, &analysis.ll_table().conflicts);
    let recursion_cycles = left_recursion(grammar, &analysis.sets);
    let reason = match (recursion_cycles.first(), cells.first()) {
        (Some(cycle), _) => {
            let name = grammar.name(grammar.head(cycle.items[0]));
            vec![format!("{name} is left recursive: {}", cycle.spell(grammar))]
        }
        (None, Some(&(head, token))) => {
            let (kind, rules) = ll_conflict_kind(analysis, &recursion_cycles, head, token);
            let ([first, second], token) =
                (rules.map(|rule| grammar.spell_rule(rule)), grammar.name(token));
            vec![match kind {
                LlConflictKind::Follow => format!(
                    "on {token}, both {first} and {second} apply, since {token} is in FOLLOW({})",
                    grammar.name(head)
                ),
                _ => format!("both {first} and {second} can start with {token}"),
            }]
        }
        (None, None) => Vec::new(),
    };
    ClassMembership {
        method: Method::Ll1,
        holds: Some(cells.is_empty()),
        cells: Some(cells.len()),
        reason,
    }
}

fn from_table(
    analysis: &GrammarAnalysis,
    table: &LrTable,
    conflicts: &[Conflict],
) -> Result<ClassMembership, LimitExceeded> {
    let (method, cells) = (table.method, table.conflicts.len());
    // The best example is a conflict that the next stronger method does not have.
    let next = match method {
        Method::Lr0 => Some(analysis.table(Method::Slr)?),
        Method::Slr => Some(analysis.table(Method::Lalr)?),
        _ => None,
    };
    let is_own = |cell: &&ActionCell| next.is_some_and(|next| next.action_count(**cell) == 1);
    let own = table.conflicts.iter().find(is_own);
    let only_merging = method == Method::Lalr && are_all_from_merging(conflicts);
    let reason = own.or(table.conflicts.first()).map_or(Vec::new(), |&cell| {
        let actions: Vec<Action> = table.actions(cell).collect();
        let pair = [actions[0], actions[1]];
        let [first, second] = pair.map(|action| action.spell(analysis.grammar));
        let (state, token) = (cell.state.index(), analysis.grammar.name(cell.token));
        let mut lines = vec![format!("state {state} on {token}: {first}, or {second}")];
        if own.is_some() || only_merging {
            lines.extend(why::weakness(analysis, method, cell, pair));
        }
        lines
    });
    Ok(ClassMembership { method, holds: Some(cells == 0), cells: Some(cells), reason })
}
