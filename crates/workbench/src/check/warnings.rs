//! Warns of two things that precedence can do with no conflict: it can leave a rule unused, and together
//! with the merging of LALR(1) it can lose sentences.

use index_vec::IndexVec;
use ublc_source::Diagnostic;

use crate::explain::splits::decision;
use crate::explain::why;
use crate::grammar::{Notation, RuleId};
use crate::language::sampling::ActionSampler;
use crate::parse::accepts;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{ActionCell, LrTable};
use crate::tables::method::Method;

/// Warns of each rule that the parser never reduces. If `takes_first` is set, the parser takes the first
/// action of a conflict, as a parser from Bison does.
pub fn never_reduced(
    analysis: &GrammarAnalysis,
    table: &LrTable,
    takes_first: bool,
) -> Vec<Diagnostic> {
    let grammar = analysis.grammar;
    let takes_first = takes_first && !grammar.declarations.settings.is_glr;
    if table.resolutions.is_empty() && (table.conflicts.is_empty() || !takes_first) {
        return Vec::new();
    }
    let mut is_reduced: IndexVec<RuleId, bool> = grammar.rules.iter().map(|_| false).collect();
    // For each rule, a cell in which another action wins.
    let mut losses: IndexVec<RuleId, Option<ActionCell>> =
        grammar.rules.iter().map(|_| None).collect();
    for state in table.automaton.states.indices().filter(|&it| table.is_reachable(it)) {
        for ((rule, tokens), (_, taken)) in
            table.reductions(state).zip(table.yacc_reductions(state))
        {
            is_reduced[rule] |= !if takes_first { &taken } else { tokens }.is_empty();
            losses[rule] =
                losses[rule].or(tokens.iter().next().map(|token| ActionCell { state, token }));
        }
        for resolution in table.resolutions_in(state) {
            losses[resolution.rule].get_or_insert(resolution.cell);
        }
    }
    let warning = |(rule, _): (RuleId, _)| {
        let message = format!("the parser never reduces `{}`", grammar.spell_rule(rule));
        let warning = Diagnostic::warning("never-reduced", grammar.rules[rule].span, message);
        let Some(cell) = losses[rule] else {
            return warning.note("precedence has removed every way to the end of this rule");
        };
        let place = format!("state {} on {}", cell.state.index(), grammar.name(cell.token));
        match (table.resolutions_at(cell).find(|it| it.rule == rule), table.yacc_action(cell)) {
            (Some(resolution), _)
                if !table.reduction_tokens(cell.state, rule).contains(cell.token) =>
            {
                let warning =
                    warning.note(format!("{place} has {}", why::resolution(grammar, resolution)));
                why::deciding_declaration(grammar, resolution)
                    .into_iter()
                    .fold(warning, |it, span| it.related(span, "this declaration decides"))
            }
            (_, Some(action)) => warning
                .note(format!("it loses every conflict: {place} takes {}", action.spell(grammar))),
            (_, None) => warning.note(format!("`%nonassoc` makes {place} an error")),
        }
    };
    grammar.own_rules().filter(|it| !is_reduced[it.0]).map(warning).collect()
}

/// Warns if LALR(1) rejects a sentence that LR(1) accepts with the same precedence. That needs a cell in
/// which the two take different actions, and IELR(1) finds those cells.
pub fn lost_by_merging(analysis: &GrammarAnalysis, lalr: &LrTable) -> Option<Diagnostic> {
    /// The search takes this many sentences in all, with up to so many detours each.
    const MOST_SAMPLES: usize = 600;
    const MOST_DETOURS: usize = 4;
    let grammar = analysis.grammar;
    if lalr.method != Method::Lalr || lalr.resolutions.is_empty() {
        return None;
    }
    let automaton = analysis.split_automaton().ok()??;
    let ielr = analysis.table(Method::Ielr).ok()?;
    let states = automaton
        .states
        .indices()
        .filter(|&it| automaton.originals.contains(&automaton.original(it)));
    let mut suspects = Vec::new();
    for state in states {
        for resolution in lalr.resolutions_in(automaton.original(state)) {
            let cell = ActionCell { state, ..resolution.cell };
            let action = ielr
                .yacc_action(cell)
                .filter(|_| decision(ielr, cell) != decision(lalr, resolution.cell));
            suspects.extend(action.map(|action| (cell, action, resolution)));
        }
    }

    let (mut sampler, budget) =
        (ActionSampler::new(analysis, ielr), &mut analysis.limits.budget(""));
    let mut draws = suspects.iter().cycle().take(MOST_SAMPLES).enumerate();
    let (sentence, resolution) = draws.find_map(|(index, &(cell, action, resolution))| {
        let round = index / suspects.len();
        let sentence = sampler.sample(cell, action, round.min(1 + round % MOST_DETOURS));
        let sentence =
            sentence.or_else(|| (round == 0).then(|| sampler.shortest(cell, action))?)?;
        let is_lost = accepts(analysis, Method::Lalr, &sentence, budget) == Ok(false)
            && accepts(analysis, Method::Ielr, &sentence, budget) == Ok(true);
        is_lost.then_some((sentence, resolution))
    })?;

    let message = format!(
        "LALR(1) rejects `{}`, which LR(1) with the same precedence accepts",
        grammar.spell(&sentence)
    );
    let ActionCell { state, token } = resolution.cell;
    let note = format!(
        "state {} merges ways on which {} can follow the rule with ways on which it cannot,\nand on all of them has {}",
        state.index(),
        grammar.name(token),
        why::resolution(grammar, resolution),
    );
    let advice = match grammar.declarations.notation {
        Notation::Yacc => "`%define lr.type ielr` splits the state",
        _ => "the method IELR(1) splits the state",
    };
    Some(
        Diagnostic::warning("lost-by-merging", grammar.rules[resolution.rule].span, message)
            .note(note)
            .help(advice),
    )
}
