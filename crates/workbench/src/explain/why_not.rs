//! Explains why an entry is not in a set or a table. No chain of rules leads to a missing entry, so
//! each answer lists the places that could have supplied it.

use super::why::resolutions;
use crate::grammar::{GOAL_RULE, Item, Nonterminal, RuleId, Symbol, Terminal};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{ACCEPTING, ActionCell, LrTable, StateId};
use crate::tables::method::Method;
use crate::util::lists::{at_most, some_of};

pub fn nullable(analysis: &GrammarAnalysis, head: Nonterminal) -> Vec<String> {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    at_most(grammar.rules_of(head).iter().filter_map(|&rule| {
        let non_nullable = grammar.rules[rule].body.iter().find(|&&it| !sets.is_nullable(it))?;
        let (rule, name) = (grammar.spell_rule(rule), grammar.name(*non_nullable));
        Some(match non_nullable {
            Symbol::Terminal(_) => format!("{rule} holds the terminal {name}"),
            Symbol::Nonterminal(_) => format!("{rule} holds {name}, which is not nullable"),
        })
    }))
}

/// What each of a nonterminal's rules puts in its FIRST set.
pub fn first(analysis: &GrammarAnalysis, head: Nonterminal) -> Vec<String> {
    let grammar = analysis.grammar;
    at_most(grammar.rules_of(head).iter().map(|&rule| {
        let spelt = grammar.spell_rule(rule);
        match starters(analysis, &grammar.rules[rule].body) {
            Some(names) => format!("{spelt} can start only with {names}"),
            None => format!("{spelt} gives no token"),
        }
    }))
}

/// What each use of a nonterminal puts in its FOLLOW set.
pub fn follow(analysis: &GrammarAnalysis, head: Nonterminal) -> Vec<String> {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let name = grammar.name(head);
    at_most(grammar.uses_of(head).iter().map(|&item| {
        if item.rule == GOAL_RULE {
            return format!("{name} is the start symbol, which gives only $");
        }
        let (rest, user) = (grammar.after_dot(item.advanced()), grammar.head(item));
        let next = starters(analysis, rest).map(|names| format!("can be followed by {names}"));
        let end = sets.are_nullable(rest).then(|| match user == head {
            true => "can come last, which adds nothing".into(),
            false => {
                let names = some_of(&grammar.names(sets.follow[user].iter()));
                format!("can come last, which gives FOLLOW({}): {names}", grammar.name(user))
            }
        });
        let ways: Vec<String> = next.into_iter().chain(end).collect();
        format!("in {}, {name} {}", grammar.spell_rule(item.rule), ways.join(", and "))
    }))
}

/// FIRST of a string, unless that is empty.
fn starters(analysis: &GrammarAnalysis, symbols: &[Symbol]) -> Option<String> {
    let mut tokens = analysis.grammar.no_terminals();
    analysis.sets.add_first(symbols, &mut tokens);
    (!tokens.is_empty()).then(|| some_of(&analysis.grammar.names(tokens.iter())))
}

/// Why a rule is not in the LL(1) cell of a token.
pub fn prediction(analysis: &GrammarAnalysis, rule: RuleId, token: Terminal) -> String {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let (head, body) = (grammar.rules[rule].head, &grammar.rules[rule].body);
    let (spelt, token, name) = (grammar.spell_rule(rule), grammar.name(token), grammar.name(head));
    let unfollowed = format!("{token} is not in FOLLOW({name})");
    match (starters(analysis, body), sets.are_nullable(body)) {
        (None, _) => format!("{spelt} gives no token, and {unfollowed}"),
        (Some(names), true) => format!("{spelt} can start only with {names}, and {unfollowed}"),
        (Some(names), false) => format!("{spelt} can start only with {names}, and is not nullable"),
    }
}

/// Explains where the transition on a symbol leads, or why there is none.
pub fn transition(
    analysis: &GrammarAnalysis,
    table: &LrTable,
    state: StateId,
    symbol: Symbol,
) -> String {
    let (grammar, number) = (analysis.grammar, state.index());
    let name = grammar.name(symbol);
    let Some(target) = table.automaton.goto(state, symbol) else {
        return format!("no item of state {number} has its dot before {name}");
    };
    if let (Symbol::Terminal(token), None) = (symbol, table.step(state, symbol)) {
        return resolutions(analysis, table, ActionCell { state, token }).join(", and ");
    }
    let kernel = spell_items(analysis, table.automaton.states[target].kernel.iter().copied());
    // Two states of IELR(1) or LR(1) can differ only in their lookaheads.
    let lookaheads = if table.method > Method::Lalr { ", with these lookaheads," } else { "" };
    format!(
        "moving the dot over {name} gives {kernel}, which{lookaheads} is the kernel of state {}",
        target.index()
    )
}

/// Why a state that holds a rule's complete item does not reduce by it on a token.
pub fn reduction(
    analysis: &GrammarAnalysis,
    table: &LrTable,
    cell: ActionCell,
    rule: RuleId,
) -> String {
    let (grammar, token) = (analysis.grammar, analysis.grammar.name(cell.token));
    if table.resolutions.iter().any(|it| (it.cell, it.rule) == (cell, rule)) {
        return resolutions(analysis, table, cell).join(", and ");
    }
    let head = grammar.rules[rule].head;
    let (name, item) = (grammar.name(head), grammar.spell_item(grammar.completed(rule)));
    let follow = &analysis.sets.follow[head];
    if !follow.contains(cell.token) {
        let names = some_of(&grammar.names(follow.iter()));
        return format!("the state holds {item}, but {token} is not in FOLLOW({name}): {names}");
    }
    let names = some_of(&grammar.names(table.reduction_tokens(cell.state, rule).iter()));
    format!(
        "{token} is in FOLLOW({name}), but in this state {item} has only the lookaheads {names}"
    )
}

/// Explains why a state reduces only by the rules of its complete items.
pub fn other_reduction(analysis: &GrammarAnalysis, table: &LrTable, state: StateId) -> String {
    let (grammar, number) = (analysis.grammar, state.index());
    match &table.automaton.states[state].complete[..] {
        [] => format!("state {number} reduces nothing, since no rule's dot has reached its end"),
        rules => format!(
            "a rule is reduced only once its dot is at the end, and state {number} has just {}",
            spell_items(analysis, rules.iter().map(|&rule| grammar.completed(rule)))
        ),
    }
}

pub fn acceptance(analysis: &GrammarAnalysis) -> String {
    let item = analysis.grammar.spell_item(analysis.grammar.completed(GOAL_RULE));
    format!("only state {}, which holds {item}, accepts, and only on $", ACCEPTING.index())
}

fn spell_items(analysis: &GrammarAnalysis, items: impl Iterator<Item = Item>) -> String {
    at_most(items.map(|item| analysis.grammar.spell_item(item))).join(" and ")
}
