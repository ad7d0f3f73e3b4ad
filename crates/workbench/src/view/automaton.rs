//! Shows the item sets and the transitions of an LR automaton.

use std::collections::{BTreeMap, BTreeSet};

use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{
    Block, Column, Graph, GraphEdge, GraphNode, StepPicture, Steps, Table, ViewDocument,
};
use unicode_width::UnicodeWidthStr;

use super::{rules_json, vocabulary};
use crate::grammar::{GOAL_RULE, Grammar, Item, Terminal};
use crate::limits::{LimitExceeded, StepBudget};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{ActionCell, Closure, LrTable, StateId};
use crate::util::lists::{MOST_SHOWN, first_of, some_of};

/// These limits keep a drawing readable, and keep its layout fast. They are choices of taste.
const MOST_DRAWN_STATES: usize = 100;
const MOST_DRAWN_EDGES: usize = 300;
const MOST_DRAWN_NEIGHBOURS: usize = 40;
const MOST_DRAWN_ITEMS: usize = 40;
/// This many shown symbols count as one step, so that the step limit also bounds the output.
const SYMBOLS_PER_STEP: usize = 4;

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("items", &["states.items", "states.conflicts"], Blank::Emptied),
        Part::new("transitions", &["states.transitions"], Blank::Given),
    ],
    given: &["method", "rules", "states.state", "states.transitions"],
};

pub fn is_drawable(table: &LrTable) -> bool {
    let edges: usize = table.automaton.states.iter().map(|state| state.transitions.len()).sum();
    table.state_count() <= MOST_DRAWN_STATES && edges <= MOST_DRAWN_EDGES
}

/// Returns the states to show: all states, or one state with its predecessors and successors.
fn chosen(table: &LrTable, centre: Option<StateId>) -> Vec<StateId> {
    let states = &table.automaton.states;
    let Some(centre) = centre else { return states.indices().collect() };
    let leads = |from: StateId, to| states[from].transitions.iter().any(|it| it.1 == to);
    let mut after: Vec<StateId> = states[centre].transitions.iter().map(|it| it.1).collect();
    after.sort();
    let before = states
        .indices()
        .filter(|&state| after.binary_search(&state).is_err() && leads(state, centre));
    let neighbours = after.iter().copied().chain(before).filter(|&state| state != centre);
    [centre].into_iter().chain(neighbours).collect()
}

/// An item, with its lookaheads if the method has any.
struct ShownItem {
    item: Item,
    lookaheads: Vec<Terminal>,
}

fn entries(
    analysis: &GrammarAnalysis,
    table: &LrTable,
    state: StateId,
    has_closure: bool,
) -> Vec<ShownItem> {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let (kernel, known) = (&table.automaton.states[state].kernel, table.kernel_lookaheads(state));
    let closure = has_closure.then(|| Closure::of(grammar, sets, kernel));
    let entry = |(position, &item): (usize, &Item)| {
        let lookaheads = match (known.get(position), &closure) {
            (Some(tokens), _) => tokens.iter().collect(),
            (None, Some(closure)) if !known.is_empty() => {
                closure.lookahead(grammar.head(item), known).iter().collect()
            }
            _ => Vec::new(),
        };
        ShownItem { item, lookaheads }
    };
    closure.as_ref().map_or(kernel, |it| &it.items).iter().enumerate().map(entry).collect()
}

fn budget<'a>(analysis: &GrammarAnalysis<'a>) -> StepBudget<'a> {
    analysis.limits.budget("showing every state at once, and not one by `--state`,")
}

fn steps_to_show(grammar: &Grammar, entries: &[ShownItem]) -> usize {
    let rules = entries.iter().map(|entry| &grammar.rules[entry.item.rule]);
    rules.map(|rule| 1 + rule.body.len()).sum::<usize>() / SYMBOLS_PER_STEP
}

fn conflicts(table: &LrTable, state: StateId) -> &[ActionCell] {
    let from = &table.conflicts[table.conflicts.partition_point(|cell| cell.state < state)..];
    &from[..from.partition_point(|cell| cell.state == state)]
}

#[derive(Clone, Copy)]
pub struct AutomatonOptions {
    /// If set, only this state and its neighbours are shown. The neighbours show only their
    /// kernels.
    pub centre: Option<StateId>,
    /// Whether the graph is for a picture, in which long lists are shortened.
    pub is_drawn: bool,
    pub has_closures: bool,
    /// The number of lookaheads that an item shows when its list is shortened.
    pub most_lookaheads: usize,
}

impl AutomatonOptions {
    pub const WHOLE: AutomatonOptions = AutomatonOptions {
        centre: None,
        is_drawn: false,
        has_closures: true,
        most_lookaheads: MOST_SHOWN,
    };
}

pub fn document(
    analysis: &GrammarAnalysis,
    table: &LrTable,
    options: AutomatonOptions,
) -> Result<ViewDocument, LimitExceeded> {
    Ok(vec![vocabulary([analysis.grammar]), Block::Graph(graph(analysis, table, options)?.0)])
}

/// Shows the construction: the first state, and then each transition of each state that was found.
pub fn steps(analysis: &GrammarAnalysis, table: &LrTable) -> Result<ViewDocument, LimitExceeded> {
    let options = AutomatonOptions { is_drawn: true, ..AutomatonOptions::WHOLE };
    let (graph, _) = graph(analysis, table, options)?;
    let start = analysis.grammar.spell_item(Item::new(GOAL_RULE, 0));
    let mut rows =
        vec![vec!["1".into(), format!("closure of {start}"), "state 0, which is new".into()]];
    let (mut found, mut edge_steps) = (vec![0], vec![0; graph.edges.len()]);
    let (mut is_found, mut done) = (BTreeSet::from([0]), 0);
    while let Some(&from) = found.get(done) {
        let first = graph.edges.partition_point(|edge| edge.from < from);
        for (index, edge) in (first..).zip(&graph.edges[first..]).take_while(|it| it.1.from == from)
        {
            edge_steps[index] = rows.len();
            let is_new = is_found.insert(edge.to);
            found.extend(is_new.then_some(edge.to));
            let age = if is_new { "new" } else { "known" };
            rows.push(vec![
                (rows.len() + 1).to_string(),
                format!("goto of state {from} on `{}`", edge.label),
                format!("state {}, which is {age}", edge.to),
            ]);
        }
        done += 1;
    }
    let columns = [Column::PLAIN, Column::PROSE, Column::PLAIN];
    let table = Table::new(&["step", "compute", "result"], rows).with_columns(&columns);
    let picture = StepPicture::Graph(graph, edge_steps);
    Ok(vec![vocabulary([analysis.grammar]), Steps::block(table, Some(picture))])
}

/// Returns the graph, and the state of each of its nodes.
pub fn graph(
    analysis: &GrammarAnalysis,
    table: &LrTable,
    AutomatonOptions { centre, is_drawn, has_closures, most_lookaheads }: AutomatonOptions,
) -> Result<(Graph, Vec<StateId>), LimitExceeded> {
    let grammar = analysis.grammar;
    let mut budget = budget(analysis);
    let mut states = chosen(table, centre);
    let most = if is_drawn && centre.is_some() { 1 + MOST_DRAWN_NEIGHBOURS } else { usize::MAX };
    let hidden = states.len().saturating_sub(most);
    states.truncate(most);
    let places: BTreeMap<StateId, usize> = states.iter().copied().zip(0..).collect();

    let mut graph = Graph { parts: Some(["items", "transitions"]), ..Graph::default() };
    for (from, &state) in states.iter().enumerate() {
        let is_whole = centre.is_none_or(|centre| centre == state);
        let entries = entries(analysis, table, state, is_whole && has_closures);
        budget.spend(steps_to_show(grammar, &entries))?;
        let is_cut = is_drawn || centre != Some(state);
        let mut lines =
            item_lines(grammar, &entries, if is_cut { most_lookaheads } else { usize::MAX });
        if is_drawn && lines.len() > MOST_DRAWN_ITEMS {
            let more = format!("and {} more items", lines.len() - MOST_DRAWN_ITEMS);
            lines.splice(MOST_DRAWN_ITEMS.., [more]);
        }
        if is_whole {
            lines.extend(conflict_lines(grammar, table, state, is_drawn));
            lines.extend((hidden > 0).then(|| format!("({hidden} neighbours are not drawn)")));
        }
        let rules = entries.iter().take(MOST_DRAWN_ITEMS).map(|entry| entry.item.rule);
        graph.nodes.push(GraphNode {
            title: match table.automaton.original(state) {
                original if original == state => format!("state {}", state.index()),
                original => format!("state {}, split from {}", state.index(), original.index()),
            },
            lines,
            is_marked: !conflicts(table, state).is_empty(),
            spans: rules.map(|it| (it != GOAL_RULE).then(|| grammar.rules[it].span)).collect(),
        });

        let transitions = table.automaton.states[state].transitions.iter();
        let mut shown: Vec<_> = transitions.filter(|it| is_whole || Some(it.1) == centre).collect();
        shown.sort_by_key(|&&(symbol, target)| (symbol.terminal().is_some(), target));
        graph.edges.extend(shown.into_iter().filter_map(|&(symbol, target)| {
            Some(GraphEdge { from, to: *places.get(&target)?, label: grammar.name(symbol).into() })
        }));
    }
    Ok((graph, states))
}

/// The items, with their lookaheads in a column.
fn item_lines(grammar: &Grammar, entries: &[ShownItem], most_lookaheads: usize) -> Vec<String> {
    let mut lines: Vec<String> = entries.iter().map(|it| grammar.spell_item(it.item)).collect();
    let width = lines.iter().map(|line| line.width()).max().unwrap_or_default();
    for (line, ShownItem { lookaheads, .. }) in lines.iter_mut().zip(entries) {
        if !lookaheads.is_empty() {
            let names = first_of(&grammar.names(lookaheads.iter().copied()), most_lookaheads);
            *line += &format!("{}  {{ {names} }}", " ".repeat(width - line.width()));
        }
    }
    lines
}

/// Describes the conflicts of a state. A drawing has space only for their tokens.
fn conflict_lines(
    grammar: &Grammar,
    table: &LrTable,
    state: StateId,
    is_drawn: bool,
) -> Vec<String> {
    let cells = conflicts(table, state);
    if is_drawn && !cells.is_empty() {
        let tokens = grammar.names(cells.iter().map(|cell| cell.token));
        return vec![format!("conflict on {}", some_of(&tokens))];
    }
    let line = |&cell: &ActionCell| {
        let actions: Vec<String> = table.actions(cell).map(|it| it.spell(grammar)).collect();
        format!("conflict on {}: {}", grammar.name(cell.token), actions.join(", or "))
    };
    cells.iter().map(line).collect()
}

/// Keeps only the first edge into each node, so that the graph becomes a tree and needs much less
/// space. The other edges are listed inside their source nodes, as in the dragon book's figures.
pub fn prune(graph: &mut Graph, states: &[StateId]) {
    /// More edges on one line would make the node too wide.
    const ON_A_LINE: usize = 4;
    let mut is_found: Vec<bool> = (0..graph.nodes.len()).map(|node| node == 0).collect();
    let (kept, listed): (Vec<GraphEdge>, Vec<GraphEdge>) =
        (graph.edges.drain(..)).partition(|edge| !std::mem::replace(&mut is_found[edge.to], true));
    for edges in listed.chunk_by(|a, b| a.from == b.from).flat_map(|all| all.chunks(ON_A_LINE)) {
        let ways = edges.iter().map(|it| format!("{}⇢{}", it.label, states[it.to].index()));
        graph.nodes[edges[0].from].lines.push(ways.collect::<Vec<_>>().join("  "));
    }
    graph.edges = kept;
}

pub fn json(
    analysis: &GrammarAnalysis,
    table: &LrTable,
    centre: Option<StateId>,
) -> Result<Json, LimitExceeded> {
    let grammar = analysis.grammar;
    let (mut states, mut budget) = (Vec::new(), budget(analysis));
    for id in chosen(table, centre) {
        let (state, entries) = (&table.automaton.states[id], entries(analysis, table, id, true));
        let lookaheads: usize = entries.iter().map(|entry| entry.lookaheads.len()).sum();
        budget.spend(steps_to_show(grammar, &entries) + lookaheads / SYMBOLS_PER_STEP)?;
        let items = entries.iter().enumerate().map(|(position, ShownItem { item, lookaheads })| {
            json::object! {
                "rule": item.rule.index(),
                "dot": item.dot,
                "text": grammar.spell_item(*item),
                "kernel": position < state.kernel.len(),
                "lookaheads": grammar.names(lookaheads.iter().copied()),
            }
        });
        let ways = state.transitions.iter().map(|&(symbol, to)| (grammar.name(symbol), to.index()));
        states.push(json::object! {
            "state": id.index(),
            "split_from": Some(table.automaton.original(id).index()).filter(|&it| it != id.index()),
            "items": items.collect::<Vec<_>>(),
            "transitions": json::map(ways),
            "conflicts": grammar.names(conflicts(table, id).iter().map(|cell| cell.token)),
        });
    }
    let (method, rules) = (table.method.key(), rules_json(grammar));
    Ok(json::object! { "method": method, "rules": rules, "states": states })
}
