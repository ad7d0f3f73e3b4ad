//! Gives the reasons for one row of a table or of the sets: why each entry is there, and why every
//! other entry would be wrong.

use std::collections::BTreeMap;

use serde::Serialize;

use super::table::{action_code, rule_code};
use crate::explain::{why, why_not};
use crate::grammar::{Nonterminal, Symbol, Terminal};
use crate::limits::LimitExceeded;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{Action, ActionCell, LrTable, StateId};

/// The reasons for one cell or one set.
#[derive(Default, Serialize)]
pub struct Reasons {
    /// Each entry with its chain of rules.
    pub present: Vec<(String, Vec<String>)>,
    /// Why an entry is absent. The reader looks up the whole entry, then only its letters, and then
    /// the empty key. For example, the key `r` covers every reduction that has no key of its own.
    pub absent: BTreeMap<String, Vec<String>>,
}

impl Reasons {
    /// Why the cell or the set does not hold an entry.
    pub fn why_not(&self, entry: &str) -> &[String] {
        let letters = entry.trim_end_matches(|it: char| it.is_ascii_digit());
        let kind = if matches!(letters, "s" | "r") { letters } else { entry };
        [entry, kind, ""].iter().find_map(|&key| self.absent.get(key)).map_or(&[], Vec::as_slice)
    }

    fn deny(&mut self, key: &str, reason: String) {
        self.absent.insert(key.into(), vec![reason]);
    }
}

/// FIRST, and then FOLLOW.
pub fn of_sets(
    analysis: &GrammarAnalysis,
    head: Nonterminal,
) -> Result<Vec<Reasons>, LimitExceeded> {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let mut budget = analysis.limits.budget("explaining a nonterminal's sets");
    let (mut first, mut follow) = (Reasons::default(), Reasons::default());
    for token in sets.first[head].iter() {
        budget.spend(grammar.rules.len())?;
        let lines = why::first(analysis, &[head.into()], token);
        first.present.push((grammar.name(token).into(), lines));
    }
    for token in sets.follow[head].iter() {
        budget.spend(grammar.rules.len())?;
        follow.present.push((grammar.name(token).into(), why::follow(analysis, head, token)));
    }
    if sets.is_nullable(head) {
        first.present.push(("ε".into(), why::nullable(analysis, head)));
    } else {
        first.absent.insert("ε".into(), why_not::nullable(analysis, head));
    }
    first.absent.insert(String::new(), why_not::first(analysis, head));
    follow.absent.insert(String::new(), why_not::follow(analysis, head));
    follow.deny("ε", "FOLLOW holds only terminals and $, never ε".into());
    Ok(vec![first, follow])
}

/// A cell of the LL(1) table.
pub fn of_prediction(analysis: &GrammarAnalysis, head: Nonterminal, token: Terminal) -> Reasons {
    let (grammar, mut reasons) = (analysis.grammar, Reasons::default());
    let chosen = analysis.ll_table().cell(grammar, head, token);
    for &rule in grammar.rules_of(head) {
        if chosen.contains(&rule) {
            reasons.present.push((rule_code(rule), why::prediction(analysis, rule, token)));
        } else {
            reasons.deny(&rule_code(rule), why_not::prediction(analysis, rule, token));
        }
    }
    reasons.deny("", format!("only a rule of {0} can replace {0}", grammar.name(head)));
    reasons
}

/// A cell of ACTION or of GOTO.
pub fn of_cell(
    analysis: &GrammarAnalysis,
    table: &LrTable,
    state: StateId,
    symbol: Symbol,
) -> Reasons {
    let mut reasons = Reasons::default();
    let transition = why_not::transition(analysis, table, state, symbol);
    let Symbol::Terminal(token) = symbol else {
        let target = table.automaton.goto(state, symbol);
        reasons.present.extend(target.map(|it| (it.index().to_string(), vec![transition.clone()])));
        reasons.deny("", transition);
        return reasons;
    };
    let cell = ActionCell { state, token };
    for action in table.actions(cell) {
        let mut lines = why::action(analysis, table, cell, action);
        lines.extend(matches!(action, Action::Shift(_)).then(|| transition.clone()));
        lines.extend(why::resolutions(analysis, table, cell));
        reasons.present.push((action_code(action), lines));
    }
    for (rule, _) in table.reductions(state).filter(|(_, tokens)| !tokens.contains(token)) {
        reasons.deny(&rule_code(rule), why_not::reduction(analysis, table, cell, rule));
    }
    reasons.deny("s", transition);
    reasons.deny("r", why_not::other_reduction(analysis, table, state));
    reasons.deny("acc", why_not::acceptance(analysis));
    reasons
}
