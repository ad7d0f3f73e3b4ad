//! Tests a candidate fix: that it removes its conflict, that it keeps what precedence has settled, and
//! whether it loses a sentence.
//!
//! Whether a change keeps a language is undecidable, so the last part is a search and not a proof. A
//! sentence can be lost only if all its parses take an action that the change removes. So the search
//! draws sentences for each such action, and parses them with the new table.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Candidate, ConflictFix, Fixer, GrammarChange};
use crate::conflicts::Conflict;
use crate::grammar::{Grammar, Nonterminal, Terminal};
use crate::language::difference::translation;
use crate::language::sampling::ActionSampler;
use crate::limits::{LimitExceeded, Limits};
use crate::parse::accepts;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{Action, ActionCell, LrTable, ResolvedConflict, Winner};

/// The parses of one trial may use the step limit divided by this number.
const TRIALS_PER_BUDGET: usize = 4;
/// The search draws one sentence for this many steps of the step limit, and at least one for each
/// removed action.
const STEPS_PER_SAMPLE: usize = 500;
/// The sentences get up to this many detours from the shortest one.
const MOST_DETOURS: usize = 5;

impl Fixer<'_> {
    pub(super) fn try_out(&self, conflict: &Conflict, candidate: Candidate) -> Option<ConflictFix> {
        self.trials_left.set(self.trials_left.get().checked_sub(1)?);
        let (Candidate { change, edits, grammar }, table) = (candidate, self.table);
        let copy = self.analysis.of_copy(&grammar);
        let changed = copy.table(table.method).ok()?;
        let keeps_spans =
            matches!(change, GrammarChange::Declare { .. } | GrammarChange::Inline(_));
        if !self.is_removed(conflict, &grammar, changed, keeps_spans) {
            return None;
        }

        let all = |cell: ActionCell| table.actions(cell).map(move |action| (cell, action));
        let (mut removed, mut changes_parses): (Vec<_>, _) =
            (conflict.action_cells().flat_map(all).collect(), false);
        if let GrammarChange::Declare { .. } = change {
            // A declaration can also decide cells that belong to other conflicts, or to none.
            let declared = table.with_precedence_of(&grammar);
            if !keeps_settled_cells(table, &declared) {
                return None;
            }
            let cells: BTreeSet<ActionCell> =
                declared.resolutions.iter().map(|it| it.cell).collect();
            let cells = cells.iter().copied().filter(|it| table.is_reachable(it.state));
            changes_parses =
                cells.clone().any(|cell| table.yacc_action(cell) != declared.yacc_action(cell));
            removed = cells
                .flat_map(all)
                .filter(|&(cell, action)| !declared.allows(cell, action))
                .collect();
        }
        if let GrammarChange::Inline(heads) = &change
            && !self.keeps_resolutions(heads, &grammar, changed)
        {
            return None;
        }
        // Inlining keeps the language, but it can change the terminal that gives a rule its precedence.
        let is_safe = matches!(change, GrammarChange::Inline(_)) && !grammar.has_precedence();
        let lost =
            if is_safe { None } else { self.lost_sentence(conflict, &copy, &removed).ok()? };
        let result = (grammar.rules.len(), changed.conflicts.len());
        Some(ConflictFix { change, lost, changes_parses, edits, result })
    }

    /// Whether inlining leaves each decision of precedence as it is. The states change, so a decision
    /// is known by its token and the place of its rule.
    fn keeps_resolutions(
        &self,
        heads: &[Nonterminal],
        grammar: &Grammar,
        changed: &LrTable,
    ) -> bool {
        let old = self.analysis.grammar;
        let key =
            |grammar: &Grammar, it: &ResolvedConflict| (it.cell.token, grammar.rules[it.rule].span);
        let mut winners: FxHashMap<_, Vec<Winner>> = FxHashMap::default();
        for resolution in &self.table.resolutions {
            // An inlined rule takes its precedence with it.
            if heads.contains(&old.rules[resolution.rule].head) {
                return false;
            }
            winners.entry(key(old, resolution)).or_default().push(resolution.winner);
        }
        let is_kept = |it: &ResolvedConflict| {
            winners.get(&key(grammar, it)).is_none_or(|winners| winners.contains(&it.winner))
        };
        changed.resolutions.iter().all(is_kept)
    }

    /// Whether the changed table has lost the conflict, and has no new one. State numbers change with
    /// the grammar, so a conflict is known by its token and the places of its rules.
    fn is_removed(
        &self,
        conflict: &Conflict,
        grammar: &Grammar,
        changed: &LrTable,
        keeps_spans: bool,
    ) -> bool {
        let keys = |grammar: &Grammar, table: &LrTable, cell: ActionCell| -> Vec<_> {
            let spans =
                table.reduced(cell).map(|rule| keeps_spans.then_some(grammar.rules[rule].span));
            spans.map(|span| (grammar.terminals[cell.token].written.clone(), span)).collect()
        };
        let own: BTreeSet<ActionCell> = conflict.action_cells().collect();
        let others = self.table.conflicts.iter().filter(|cell| !own.contains(cell));
        let allowed: FxHashSet<_> =
            others.flat_map(|&cell| keys(self.analysis.grammar, self.table, cell)).collect();
        changed.conflicts.len() + own.len() <= self.table.conflicts.len()
            && changed
                .conflicts
                .iter()
                .flat_map(|&cell| keys(grammar, changed, cell))
                .all(|it| allowed.contains(&it))
    }

    /// Returns a short sentence that needs a removed action. It is an error if the steps end before
    /// each action has had one sentence.
    fn lost_sentence(
        &self,
        conflict: &Conflict,
        copy: &GrammarAnalysis,
        removed: &[(ActionCell, Action)],
    ) -> Result<Option<Vec<Terminal>>, LimitExceeded> {
        let (analysis, method, steps) =
            (self.analysis, self.table.method, self.analysis.limits.steps);
        let names = translation(analysis.grammar, copy.grammar);
        let budget = &mut Limits { steps: steps / TRIALS_PER_BUDGET, ..analysis.limits }
            .budget("trying a fix");
        let (mut seen, mut sampler) =
            (FxHashSet::default(), ActionSampler::new(analysis, self.table));
        let mut best: Option<Vec<Terminal>> = None;
        let rank = |sentence: &[Terminal]| {
            (sentence.iter().any(|&it| analysis.grammar.terminals[it].is_error), sentence.len())
        };
        let mut test = |sentence: Vec<Terminal>| {
            if best.as_ref().is_none_or(|best| rank(&sentence) < rank(best))
                && seen.insert(sentence.clone())
            {
                let translated: Vec<Terminal> =
                    sentence.iter().map(|it| *names.get(it).unwrap_or(it)).collect();
                if !accepts(copy, method, &translated, budget)?
                    && accepts(analysis, method, &sentence, budget)?
                {
                    best = Some(sentence);
                }
            }
            Ok::<bool, LimitExceeded>(best.is_some())
        };

        let mut is_found = false;
        for example in conflict.examples() {
            is_found = test(example.tree.sentence())?;
        }
        for &(cell, action) in removed {
            let sentence =
                sampler.sample(cell, action, 0).or_else(|| sampler.shortest(cell, action));
            match sentence.map(&mut test) {
                Some(Err(_)) if is_found => break,
                result => is_found = result.unwrap_or(Ok(is_found))?,
            }
        }
        let draws = removed.iter().cycle().take(steps / STEPS_PER_SAMPLE).enumerate();
        for (index, &(cell, action)) in draws.take_while(|_| !is_found) {
            let detours = 1 + (index / removed.len() + index % removed.len()) % MOST_DETOURS;
            if sampler.sample(cell, action, detours).is_some_and(|it| test(it) != Ok(false)) {
                break;
            }
        }
        Ok(best)
    }
}

/// Whether each cell that the file's precedence has settled acts as before. The tables have the same
/// states.
fn keeps_settled_cells(old: &LrTable, new: &LrTable) -> bool {
    let cells = old.resolutions.iter().map(|it| it.cell);
    cells.filter(|&cell| old.action_count(cell) <= 1).all(|cell| {
        old.actions(cell).eq(new.actions(cell)) && old.yacc_action(cell) == new.yacc_action(cell)
    })
}
