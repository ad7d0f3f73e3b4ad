//! Explains which states of LALR(1) the method IELR(1) splits, and why.

use ublc_source::wording::series;

use crate::grammar::{RuleId, Terminal};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{Action, ActionCell, LrTable, StateId};
use crate::tables::method::Method;
use crate::util::grouping::group_by_key;

pub struct Split {
    /// The state of LALR(1), and then its copies.
    pub states: Vec<StateId>,
    /// A token on which they act differently. `None` if they only lead to other copies.
    pub token: Option<Terminal>,
    /// The first line states the split, and the others give the reason.
    pub lines: Vec<String>,
}

/// What a parser does in a cell that is not empty, apart from the state that it goes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Shift,
    Reduce(RuleId),
    Error,
}

pub fn decision(table: &LrTable, cell: ActionCell) -> Option<Decision> {
    match table.yacc_action(cell) {
        Some(action) => Some(action.rule().map_or(Decision::Shift, Decision::Reduce)),
        None => table.is_forbidden(cell).then_some(Decision::Error),
    }
}

/// Returns the splits, with those that change an action first.
pub fn of(analysis: &GrammarAnalysis, table: &LrTable) -> Vec<Split> {
    let automaton = &table.automaton;
    let copies = automaton.states.indices().skip(table.state_count() - automaton.originals.len());
    let groups = group_by_key(copies.map(|copy| (automaton.original(copy), copy))).into_iter();
    let mut splits: Vec<Split> = groups
        .map(|(first, copies)| explain(analysis, table, [vec![first], copies].concat()))
        .collect();
    splits.sort_by_key(|split| (split.token.is_none(), split.states[0]));
    splits
}

fn explain(analysis: &GrammarAnalysis, table: &LrTable, states: Vec<StateId>) -> Split {
    let (grammar, automaton) = (analysis.grammar, &table.automaton);
    let numbers = |states: &[StateId]| {
        series(states.iter().map(|it| it.index().to_string()).collect(), "and")
    };
    let title = format!("state {} becomes states {}", states[0].index(), numbers(&states));
    let way = |state: StateId| match table.shortest_stack(&analysis.sets, state) {
        Some(stack) => {
            let symbols: Vec<_> =
                stack[1..].iter().map(|&it| automaton.entry_symbol(grammar, it)).collect();
            format!("state {} is reached by {}", state.index(), grammar.spell(&symbols))
        }
        None => format!("state {} is never reached", state.index()),
    };
    let differs = |&token: &Terminal| {
        let mut decisions =
            states.iter().filter_map(|&state| decision(table, ActionCell { state, token }));
        decisions.next().is_some_and(|first| decisions.any(|other| other != first))
    };
    let Some(token) = grammar.alphabet().iter().find(differs) else {
        let targets = |state: StateId| automaton.states[state].transitions.iter().map(|it| it.1);
        let parting = states
            .iter()
            .find_map(|&copy| targets(states[0]).zip(targets(copy)).find(|it| it.0 != it.1));
        let reason = parting.map_or(String::new(), |(first, second)| {
            format!(", to keep apart the ways to states {}", numbers(&[first, second]))
        });
        let lines = [title + &reason].into_iter().chain(states.iter().map(|&it| way(it))).collect();
        return Split { states, token: None, lines };
    };

    let (name, spell) = (grammar.name(token), |decision| match decision {
        Some(Decision::Shift) => "shifts".to_owned(),
        Some(Decision::Reduce(rule)) => format!("reduces {}", grammar.spell_rule(rule)),
        Some(Decision::Error) | None => "finds an error".into(),
    });
    let mut lines = vec![format!("{title}, which act differently on {name}")];
    lines.extend(states.iter().map(|&state| {
        format!("{}, and {}", way(state), spell(decision(table, ActionCell { state, token })))
    }));
    if let Ok(lalr) = analysis.table(Method::Lalr) {
        let cell = ActionCell { state: states[0], token };
        let rule = lalr.reduced(cell).next().or(lalr.resolutions_at(cell).next().map(|it| it.rule));
        let head = rule.map_or("", |rule| grammar.name(grammar.rules[rule].head));
        let result = match lalr.actions(cell).collect::<Vec<Action>>()[..] {
            [_, _, ..] => "has a conflict".into(),
            _ => format!("always {}", spell(decision(lalr, cell))),
        };
        lines.push(format!("{name} can follow {head} on only some of these ways, but LALR(1) merges them, and {result}"));
    }
    Split { states, token: Some(token), lines }
}
