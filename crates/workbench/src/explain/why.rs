//! Explains why an entry is in a set or a table. Each answer is a list of lines. The first line
//! states the fact, and each later line supports the lines before it.

use ublc_source::Span;

use super::splits;
use crate::grammar::{END, GOAL_RULE, Grammar, Item, Nonterminal, RuleId, Symbol, Terminal};
use crate::language::context::{ContextQuery, SentenceContext};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{Action, ActionCell, LrTable, ResolvedConflict, StateId, Winner};
use crate::tables::method::Method;
use crate::util::lists::{at_most, some_of};

pub fn nullable(analysis: &GrammarAnalysis, head: Nonterminal) -> Vec<String> {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let (mut lines, mut waiting) = (Vec::new(), vec![head]);
    let mut seen = grammar.by_nonterminal(false);
    while let Some(head) = waiting.pop() {
        if !std::mem::replace(&mut seen[head], true) {
            let rule = sets.shortest.rule(head);
            let (name, spelt) = (grammar.name(head), grammar.spell_rule(rule));
            lines.push(format!("{name} is nullable, by {spelt}"));
            waiting.extend(grammar.rules[rule].body.iter().rev().filter_map(|it| it.nonterminal()));
        }
    }
    lines
}

/// Explains why the token is in FIRST of a string. If the string starts with the token itself, the
/// answer is empty.
pub fn first(analysis: &GrammarAnalysis, symbols: &[Symbol], token: Terminal) -> Vec<String> {
    let grammar = analysis.grammar;
    let starting_with = analysis.shortest_starting_with(token);
    let chain =
        starting_with.measure(symbols).map(|(_, position)| starting_with.chain(symbols[position]));
    let line = |item: Item| {
        let (token, head) = (grammar.name(token), grammar.name(grammar.head(item)));
        let vanishing = vanishing(analysis, grammar.before_dot(item));
        format!("{token} is in FIRST({head}), by {}{vanishing}", grammar.spell_rule(item.rule))
    };
    chain.into_iter().flatten().map(line).collect()
}

pub fn follow(analysis: &GrammarAnalysis, head: Nonterminal, token: Terminal) -> Vec<String> {
    let grammar = analysis.grammar;
    let items = vec![grammar.completed(grammar.rules_of(head)[0])];
    let fact = |head| format!("{} is in FOLLOW({})", grammar.name(token), grammar.name(head));
    climb(analysis, &ContextQuery::anywhere(items, Some(token)), fact, |item| {
        grammar.spell_rule(item.rule)
    })
}

/// Goes up from a complete item to the rule that puts the token after it. `fact` words the
/// statement that the token follows a nonterminal. `spell` shows an item, or only its rule.
fn climb(
    analysis: &GrammarAnalysis,
    place: &ContextQuery,
    fact: impl Fn(Nonterminal) -> String,
    spell: impl Fn(Item) -> String,
) -> Vec<String> {
    let (grammar, mut lines) = (analysis.grammar, Vec::new());
    let (Some(context), Some(token)) = (SentenceContext::find(analysis, place), place.next_token)
    else {
        return lines;
    };
    for pair in context.levels.windows(2) {
        let (inner, level) = (grammar.head(pair[0].item), pair[1]);
        let (fact, name, outer) = (fact(inner), grammar.name(inner), spell(level.item));
        let rest = grammar.after_dot(level.rest);
        if level.item.rule == GOAL_RULE {
            lines.push(format!("{fact}, since {name} is the start symbol"));
        } else if level.supplies_token {
            let next = grammar.spell(analysis.sets.leading_symbols(rest));
            lines.push(format!("{fact}, since {next} comes after it in {outer}"));
            lines.extend(first(analysis, rest, token));
            break;
        } else {
            let vanishing = vanishing(analysis, rest);
            lines.push(format!("{fact}, since {name} can end {outer}{vanishing}"));
        }
    }
    lines
}

fn vanishing(analysis: &GrammarAnalysis, symbols: &[Symbol]) -> String {
    if symbols.is_empty() {
        String::new()
    } else {
        format!(", as {} is nullable", analysis.grammar.spell(symbols))
    }
}

/// Why a rule is in the LL(1) cell of a token.
pub fn prediction(analysis: &GrammarAnalysis, rule: RuleId, token: Terminal) -> Vec<String> {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let (head, body) = (grammar.rules[rule].head, &grammar.rules[rule].body);
    let (spelt, name) = (grammar.spell_rule(rule), grammar.name(token));
    if sets.can_start(body, token) {
        let line = format!("{spelt}, since its body can start with {name}");
        [vec![line], first(analysis, body, token)].concat()
    } else {
        let line = format!("{spelt}, since its body can be empty and {name} can follow");
        [vec![line], follow(analysis, head, token)].concat()
    }
}

/// Why an action is in a cell.
pub fn action(
    analysis: &GrammarAnalysis,
    table: &LrTable,
    cell: ActionCell,
    action: Action,
) -> Vec<String> {
    let grammar = analysis.grammar;
    let place = ContextQuery::of_action(grammar, table, cell, action);
    let (spelt, token) = (grammar.spell_item(place.items[0]), grammar.name(cell.token));
    let fact = format!("{}, since the state holds {spelt}", action.spell(grammar));
    let support = match (action, table.method) {
        (Action::Shift(_) | Action::Accept, _) => Vec::new(),
        (_, Method::Lr0) => vec!["LR(0) reduces on every token".into()],
        (Action::Reduce(rule), Method::Slr) => {
            follow(analysis, grammar.rules[rule].head, cell.token)
        }
        _ => {
            let fact = |head| format!("{token} can follow this {}", grammar.name(head));
            climb(analysis, &place, fact, |item| grammar.spell_item(item))
        }
    };
    [vec![fact], support].concat()
}

/// Explains which actions precedence removed from a cell.
pub fn resolutions(analysis: &GrammarAnalysis, table: &LrTable, cell: ActionCell) -> Vec<String> {
    table.resolutions_at(cell).map(|it| resolution(analysis.grammar, it)).collect()
}

pub fn resolution(
    grammar: &Grammar,
    &ResolvedConflict { cell, rule, winner }: &ResolvedConflict,
) -> String {
    let (spelt, token) = (grammar.spell_rule(rule), grammar.name(cell.token));
    let rule_token = grammar.name(grammar.precedence_terminal(rule).unwrap_or(END));
    let precedence = grammar.terminals[cell.token].precedence;
    let reason = match (winner, precedence) {
        (_, Some(it)) if grammar.precedence(rule) == precedence => {
            format!("{token} is {}, on the rule's own level", it.associativity.directive())
        }
        (Winner::Shift, _) => format!("{token} binds tighter than {rule_token}"),
        _ => format!("{rule_token} binds tighter than {token}"),
    };
    match winner {
        Winner::Shift => format!("no reduction by {spelt}, since {reason}"),
        Winner::Reduce => format!("no shift in place of {spelt}, since {reason}"),
        Winner::Neither => format!("neither a shift nor {spelt}, since {reason}"),
    }
}

/// Returns the place of the declaration that decided a conflict: that of the side that won.
pub fn deciding_declaration(grammar: &Grammar, resolution: &ResolvedConflict) -> Option<Span> {
    let of_rule = grammar
        .precedence_terminal(resolution.rule)
        .filter(|_| resolution.winner == Winner::Reduce);
    grammar.terminals[of_rule.unwrap_or(resolution.cell.token)].precedence_span
}

/// Explains why a method puts two actions in a cell, although a stronger method does not.
pub fn weakness(
    analysis: &GrammarAnalysis,
    method: Method,
    cell: ActionCell,
    pair: [Action; 2],
) -> Vec<String> {
    let (grammar, token) = (analysis.grammar, analysis.grammar.name(cell.token));
    let Ok(lalr) = analysis.table(method.max(Method::Lalr)) else { return Vec::new() };
    let is_false = |&action: &Action| !lalr.allows(cell, action);
    let Some(rule) = pair.into_iter().filter(is_false).find_map(Action::rule) else {
        return vec![merger(analysis, lalr, cell, pair)];
    };
    let head = grammar.rules[rule].head;
    let name = grammar.name(head);
    if !analysis.sets.follow[head].contains(cell.token) {
        return vec![format!(
            "{method} reduces on every token, but {token} is not in FOLLOW({name})"
        )];
    }
    let real = lalr.reduction_tokens(cell.state, rule).iter();
    let conclusion =
        format!("but in this state only {} can follow {name}", some_of(&grammar.names(real)));
    [follow(analysis, head, cell.token), vec![conclusion]].concat()
}

/// Names the states of canonical LR(1) whose merging caused the conflict.
fn merger(
    analysis: &GrammarAnalysis,
    lalr: &LrTable,
    cell: ActionCell,
    pair: [Action; 2],
) -> String {
    let kernel = &lalr.automaton.states[cell.state].kernel;
    let states = pair.map(|action| {
        let lr1 = analysis.table(Method::Lr1).ok()?;
        lr1.automaton.states.indices().find(|&state| {
            lr1.automaton.states[state].kernel == *kernel
                && lr1.allows(ActionCell { state, ..cell }, action)
        })
    });
    let (state, token) = (cell.state.index(), analysis.grammar.name(cell.token));
    let merged = match states.map(|state| state.map(StateId::index)) {
        [Some(first), Some(second)] => format!("LR(1) states {first} and {second}"),
        _ => "LR(1) states".into(),
    };
    format!("state {state} merges {merged}, each of which reduces only one of the rules on {token}")
}

/// Explains where the kernel of a state comes from, and why the closure adds the other items.
pub fn state(analysis: &GrammarAnalysis, table: &LrTable, state: StateId) -> Vec<String> {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let kernel = &table.automaton.states[state].kernel;
    let sources =
        table.reachability(sets, state).predecessors.iter().map(|it| it.index().to_string());
    let origin = match (grammar.before_dot(kernel[0]).last(), &sources.collect::<Vec<_>>()[..]) {
        (None, _) => format!("the parser starts here, with {}", grammar.spell_item(kernel[0])),
        (_, []) => "precedence has made this state unreachable".into(),
        (Some(&symbol), sources) => format!(
            "the kernel comes from moving the dot over {} in state{} {}",
            grammar.name(symbol),
            if sources.len() > 1 { "s" } else { "" },
            some_of(sources)
        ),
    };
    let mut is_predicted = grammar.by_nonterminal(false);
    let predictions = table.automaton.items(grammar, state).into_iter().filter_map(|item| {
        let next = grammar.next(item)?.nonterminal()?;
        let (name, item) = (grammar.name(next), grammar.spell_item(item));
        let is_new = !std::mem::replace(&mut is_predicted[next], true);
        is_new.then(|| format!("the closure adds the rules of {name}, for the dot in {item}"))
    });
    let split = splits::of(analysis, table).into_iter().find(|it| it.states.contains(&state));
    [vec![origin], split.map(|it| it.lines).unwrap_or_default(), at_most(predictions)].concat()
}
