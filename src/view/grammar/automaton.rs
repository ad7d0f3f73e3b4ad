//! Item sets and transitions.

use std::collections::BTreeMap;

use unicode_width::UnicodeWidthStr;

use crate::view::document::{Edge, Graph, GraphNode};
use crate::view::json::{self, Json};
use crate::workbench::analysis::Analysis;
use crate::workbench::grammar::{GOAL_RULE, Item, Terminal};
use crate::workbench::limits::Refusal;
use crate::workbench::lr::{Cell, Closure, StateId, Table};
use crate::workbench::why::{MOST_SHOWN, first_of, some_of, spell_action};

/// What can be laid out in a moment, and still be read.
const MOST_DRAWN_STATES: usize = 100;
const MOST_DRAWN_EDGES: usize = 300;
const MOST_DRAWN_NEIGHBOURS: usize = 40;
const MOST_DRAWN_ITEMS: usize = 40;
const SYMBOLS_PER_STEP: usize = 4;

pub fn is_drawable(table: &Table) -> bool {
    let edges: usize = table.automaton.states.iter().map(|state| state.transitions.len()).sum();
    table.state_count() <= MOST_DRAWN_STATES && edges <= MOST_DRAWN_EDGES
}

/// The states to show: all, or one with those that lead to it and that it leads to.
fn chosen(table: &Table, centre: Option<StateId>) -> Vec<StateId> {
    let states = &table.automaton.states;
    let Some(centre) = centre else { return states.indices().collect() };
    let leads = |from: StateId, to| states[from].transitions.iter().any(|it| it.1 == to);
    let mut after: Vec<StateId> = states[centre].transitions.iter().map(|it| it.1).collect();
    after.sort();
    let before = states
        .indices()
        .filter(|&state| after.binary_search(&state).is_err() && leads(state, centre));
    [centre]
        .into_iter()
        .chain(after.iter().copied().chain(before).filter(|&state| state != centre))
        .collect()
}

/// Each item, with its lookaheads if the method has any.
fn items(
    analysis: &Analysis,
    table: &Table,
    state: StateId,
    with_closure: bool,
) -> Vec<(Item, Vec<Terminal>)> {
    let Analysis { grammar, sets, .. } = analysis;
    let (kernel, lookaheads) =
        (&table.automaton.states[state].kernel, table.kernel_lookaheads(state));
    let closure = Closure::of(grammar, sets, if with_closure { kernel } else { &[] });
    let own = kernel
        .iter()
        .enumerate()
        .map(|(position, &item)| (item, lookaheads.get(position).cloned()));
    let predicted = closure.items.iter().skip(kernel.len()).map(|&item| {
        (item, (!lookaheads.is_empty()).then(|| closure.lookahead(grammar.head(item), lookaheads)))
    });
    own.chain(predicted)
        .map(|(item, tokens)| (item, tokens.unwrap_or_default().iter().collect()))
        .collect()
}

fn steps_to_show(analysis: &Analysis, items: &[(Item, Vec<Terminal>)]) -> usize {
    let rules = items.iter().map(|(item, _)| &analysis.grammar.rules[item.rule]);
    rules.map(|rule| 1 + rule.body.len()).sum::<usize>() / SYMBOLS_PER_STEP
}

fn conflicts(table: &Table, state: StateId) -> &[Cell] {
    let from = &table.conflicts[table.conflicts.partition_point(|cell| cell.state < state)..];
    &from[..from.partition_point(|cell| cell.state == state)]
}

#[derive(Clone, Copy)]
pub struct Options {
    /// Only this state and its neighbours, which show only their kernels.
    pub centre: Option<StateId>,
    /// Cuts long lists short.
    pub is_drawn: bool,
    pub has_closures: bool,
    /// The most lookaheads of an item, where a list is cut short.
    pub most_lookaheads: usize,
}

impl Options {
    pub const WHOLE: Options =
        Options { centre: None, is_drawn: false, has_closures: true, most_lookaheads: MOST_SHOWN };
}

/// With the graph comes the state of each of its nodes.
pub fn graph(
    analysis: &Analysis,
    table: &Table,
    Options { centre, is_drawn, has_closures, most_lookaheads }: Options,
) -> Result<(Graph, Vec<StateId>), Refusal> {
    let grammar = analysis.grammar;
    let mut budget =
        analysis.limits.budget("showing every state at once, and not one by `--state`,");
    let mut states = chosen(table, centre);
    let hidden = if is_drawn && centre.is_some() {
        states.len().saturating_sub(1 + MOST_DRAWN_NEIGHBOURS)
    } else {
        0
    };
    states.truncate(states.len() - hidden);
    let places: BTreeMap<StateId, usize> = states.iter().copied().zip(0..).collect();

    let mut graph = Graph::default();
    for (from, &state) in states.iter().enumerate() {
        let is_whole = centre.is_none_or(|centre| centre == state);
        let items = items(analysis, table, state, is_whole && has_closures);
        budget.spend(steps_to_show(analysis, &items))?;
        let spelt: Vec<String> = items.iter().map(|it| grammar.spell_item(it.0)).collect();
        let width = spelt.iter().map(|item| item.width()).max().unwrap_or_default();
        let line = |(item, (_, tokens)): (String, &(Item, Vec<Terminal>))| match grammar
            .names(tokens.iter().copied())
        {
            names if names.is_empty() => item,
            names => {
                let names = if is_drawn || centre != Some(state) {
                    first_of(&names, most_lookaheads)
                } else {
                    names.join(" ")
                };
                format!("{item}{}  {{ {names} }}", " ".repeat(width - item.width()))
            }
        };
        let mut lines: Vec<String> = spelt.into_iter().zip(&items).map(line).collect();
        let rules = items.iter().take(MOST_DRAWN_ITEMS).map(|(item, _)| item.rule);
        let spans = rules.map(|it| (it != GOAL_RULE).then(|| grammar.rules[it].span)).collect();
        if is_drawn && lines.len() > MOST_DRAWN_ITEMS {
            let more = format!("and {} more items", lines.len() - MOST_DRAWN_ITEMS);
            lines.splice(MOST_DRAWN_ITEMS.., [more]);
        }
        let conflicts = conflicts(table, state);
        if is_whole && is_drawn && !conflicts.is_empty() {
            lines.push(format!(
                "conflict on {}",
                some_of(&grammar.names(conflicts.iter().map(|it| it.token)))
            ));
        } else if is_whole {
            lines.extend(conflicts.iter().map(|&cell| {
                let actions: Vec<String> =
                    table.actions(cell).map(|it| spell_action(analysis, it)).collect();
                format!("conflict on {}: {}", grammar.name(cell.token), actions.join(", or "))
            }));
        }
        lines.extend(
            (is_whole && hidden > 0).then(|| format!("({hidden} neighbours are not drawn)")),
        );
        graph.nodes.push(GraphNode {
            title: format!("state {}", state.index()),
            lines,
            is_marked: !conflicts.is_empty(),
            spans,
        });

        let transitions = table.automaton.states[state].transitions.iter();
        let mut shown: Vec<_> = transitions.filter(|it| is_whole || Some(it.1) == centre).collect();
        shown.sort_by_key(|&&(symbol, target)| (symbol.terminal().is_some(), target));
        graph.edges.extend(shown.into_iter().filter_map(|&(symbol, target)| {
            Some(Edge { from, to: *places.get(&target)?, label: grammar.name(symbol).into() })
        }));
    }
    Ok((graph, states))
}

/// Keeps only the edge by which each node was found, and lists the others inside the node that they
/// leave, as the dragon book's figures do. A tree is left, which takes far less room.
pub fn prune(graph: &mut Graph, states: &[StateId]) {
    const ON_A_LINE: usize = 4;
    let mut is_found: Vec<bool> = (0..graph.nodes.len()).map(|node| node == 0).collect();
    let (kept, listed): (Vec<Edge>, Vec<Edge>) =
        (graph.edges.drain(..)).partition(|edge| !std::mem::replace(&mut is_found[edge.to], true));
    for edges in listed.chunk_by(|a, b| a.from == b.from).flat_map(|all| all.chunks(ON_A_LINE)) {
        let ways = edges.iter().map(|it| format!("{}⇢{}", it.label, states[it.to].index()));
        graph.nodes[edges[0].from].lines.push(ways.collect::<Vec<_>>().join("  "));
    }
    graph.edges = kept;
}

pub fn json(analysis: &Analysis, table: &Table, centre: Option<StateId>) -> Result<Json, Refusal> {
    let grammar = analysis.grammar;
    let mut budget =
        analysis.limits.budget("showing every state at once, and not one by `--state`,");
    let mut states = Vec::new();
    for id in chosen(table, centre) {
        let (state, items) = (&table.automaton.states[id], items(analysis, table, id, true));
        let lookaheads: usize = items.iter().map(|it| it.1.len()).sum();
        budget.spend(steps_to_show(analysis, &items) + lookaheads / SYMBOLS_PER_STEP)?;
        let item = |(position, (item, tokens)): (usize, &(Item, Vec<Terminal>))| {
            json::object! {
                "rule": item.rule.index(),
                "dot": item.dot,
                "text": grammar.spell_item(*item),
                "kernel": position < state.kernel.len(),
                "lookaheads": grammar.names(tokens.iter().copied()),
            }
        };
        states.push(json::object! {
            "state": id.index(),
            "items": items.iter().enumerate().map(item).collect::<Vec<_>>(),
            "transitions": json::map(state.transitions.iter().map(|&(symbol, to)| (grammar.name(symbol), to.index()))),
            "conflicts": grammar.names(conflicts(table, id).iter().map(|cell| cell.token)),
        });
    }
    Ok(
        json::object! { "method": table.method.key(), "rules": super::rules_json(grammar), "states": states },
    )
}
