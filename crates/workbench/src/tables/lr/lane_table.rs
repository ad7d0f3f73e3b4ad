//! Decides whether LALRPOP can build a parser, by its method: Pager and Chen, "The lane table method
//! of constructing LR(1) parsers" (2012).
//!
//! For a state with a conflict, the method follows each reduction backwards to the states that
//! generate its lookaheads. Those paths are the *lanes*. A row of the lane table has the tokens that
//! one state adds to each action. The method then joins the rows along the lanes, and copies a state
//! whenever a token would belong to two actions. It fails if even a new copy cannot be joined. That
//! happens for every grammar that is not LR(1), and for a few that are.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::IndexVec;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ACCEPTING, Automaton, LrTable, StateId};
use crate::grammar::terminal_set::{TerminalSet, overlap};
use crate::grammar::{END, GOAL_RULE, Grammar, Item, Symbol};
use crate::limits::{LimitExceeded, Limits};
use crate::sets::GrammarSets;

/// The lookaheads of each action. The last entry is for all the shifts.
type Row = Vec<TerminalSet>;

fn is_consistent(row: &Row) -> bool {
    overlap(row).is_empty()
}

fn joined(first: &Row, second: &Row) -> Row {
    let mut row = first.clone();
    row.iter_mut().zip(second).for_each(|(own, other)| own.add(other));
    row
}

/// States are kept by their numbers in LALRPOP, because its result depends on their order.
struct LaneTable {
    rows: BTreeMap<usize, Row>,
    successors: BTreeMap<usize, BTreeSet<usize>>,
    /// The states that generate lookaheads, and that no lane passes through.
    beachheads: BTreeSet<usize>,
}

struct Construction<'a> {
    grammar: &'a Grammar,
    sets: &'a GrammarSets,
    limits: &'a Limits<'a>,
    automaton: Automaton,
    /// The states in LALRPOP's order, and the place of each in that order.
    order: Vec<StateId>,
    numbers: IndexVec<StateId, usize>,
    /// Whether a state has its lookaheads. LALRPOP then no longer compares them with the shifts.
    is_resolved: IndexVec<StateId, bool>,
}

/// Whether the method succeeds. `lalr` is the LALR(1) table of the grammar, which may have useless
/// symbols and must have no precedence.
pub fn succeeds(
    grammar: &Grammar,
    sets: &GrammarSets,
    lalr: &LrTable,
    limits: &Limits,
) -> Result<bool, LimitExceeded> {
    // In any other state the lanes only give the lookaheads of LALR(1).
    let inconsistent: FxHashSet<StateId> = lalr.conflicts.iter().map(|cell| cell.state).collect();
    if inconsistent.is_empty() {
        return Ok(true);
    }
    let automaton = Automaton::clone(&lalr.automaton);
    let order = automaton.discovery_order(|symbol| lalrpop_order(grammar, symbol));
    let mut numbers: IndexVec<StateId, usize> = order.iter().map(|_| 0).collect();
    order.iter().enumerate().for_each(|(number, &state)| numbers[state] = number);
    let is_resolved = order.iter().map(|_| false).collect();
    let mut construction =
        Construction { grammar, sets, limits, automaton, order, numbers, is_resolved };
    let mut number = 0;
    while let Some(&state) = construction.order.get(number) {
        if inconsistent.contains(&construction.automaton.original(state))
            && !construction.resolve(state)?
        {
            return Ok(false);
        }
        construction.is_resolved[state] = true;
        number += 1;
    }
    Ok(true)
}

/// LALRPOP sorts the nonterminals, the strings, the patterns and the named terminals, each by text.
fn lalrpop_order(grammar: &Grammar, symbol: Symbol) -> (u8, &str) {
    let Symbol::Terminal(terminal) = symbol else { return (0, grammar.name(symbol)) };
    let info = &grammar.terminals[terminal];
    let kind = match info.written.as_bytes() {
        _ if info.is_error => 4,
        [b'"', ..] => 1,
        [b'r', b'"' | b'#', ..] => 2,
        _ => 3,
    };
    (kind, &info.name)
}

impl Construction<'_> {
    fn resolve(&mut self, state: StateId) -> Result<bool, LimitExceeded> {
        let table = self.trace(state);
        let columns = table.rows.values().cloned().reduce(|all, row| joined(&all, &row));
        if columns.is_none_or(|columns| is_consistent(&columns)) {
            return Ok(true);
        }
        Ok(table.rows.values().all(is_consistent) && self.join_rows(&table, state)?)
    }

    /// Follows the lanes of a state's reductions, and builds its lane table.
    fn trace(&self, target: StateId) -> LaneTable {
        let Construction { grammar, sets, automaton, numbers, .. } = self;
        let accepting = (automaton.original(target) == ACCEPTING).then_some(GOAL_RULE);
        let rules: Vec<_> =
            automaton.states[target].complete.iter().copied().chain(accepting).collect();
        let empty = vec![grammar.no_terminals(); rules.len() + 1];
        let mut own = empty.clone();
        let shifted = automaton.states[target].transitions.iter().filter_map(|it| it.0.terminal());
        shifted.filter(|_| !self.is_resolved[target]).for_each(|it| own[rules.len()].insert(it));
        let mut rows = BTreeMap::from([(numbers[target], own)]);
        let mut successors = BTreeMap::<usize, BTreeSet<usize>>::new();

        let (predecessors, mut closures) = (automaton.predecessors(), FxHashMap::default());
        for (column, &rule) in rules.iter().enumerate() {
            let (mut waiting, mut seen) =
                (vec![(target, grammar.completed(rule))], FxHashSet::default());
            while let Some((state, item)) = waiting.pop() {
                if !seen.insert((state, item)) {
                    continue;
                } else if item.dot > 0 {
                    for &before in &predecessors[state] {
                        successors.entry(numbers[before]).or_default().insert(numbers[state]);
                        waiting.push((before, item.retreated()));
                    }
                    continue;
                }
                let tokens =
                    &mut rows.entry(numbers[state]).or_insert_with(|| empty.clone())[column];
                if item.rule == GOAL_RULE {
                    tokens.insert(END);
                }
                let items: &Vec<Item> =
                    closures.entry(state).or_insert_with(|| automaton.items(grammar, state));
                for &user in
                    items.iter().filter(|&&it| grammar.next(it) == Some(grammar.head(item).into()))
                {
                    if sets.add_first(grammar.after_dot(user.advanced()), tokens) {
                        waiting.push((state, user));
                    }
                }
            }
        }
        let passed: BTreeSet<usize> = successors.values().flatten().copied().collect();
        let beachheads = rows.keys().copied().filter(|it| !passed.contains(it)).collect();
        successors.keys().for_each(|&state| _ = rows.entry(state).or_insert_with(|| empty.clone()));
        LaneTable { rows, successors, beachheads }
    }

    /// Joins the rows along the lanes, depth first. Returns whether that is possible.
    fn join_rows(&mut self, table: &LaneTable, target: StateId) -> Result<bool, LimitExceeded> {
        let mut groups =
            Groups { members: UnionFind::new(self.order.len()), rows: table.rows.clone() };
        let (mut copies, mut visited) = (BTreeMap::<usize, Vec<usize>>::new(), BTreeSet::new());
        // Each entry is a step along a lane: a state, and one of its successors in the table.
        let mut waiting: Vec<(Option<usize>, usize)> =
            table.beachheads.iter().rev().map(|&it| (None, it)).collect();
        while let Some((from, successor)) = waiting.pop() {
            let mut chosen = successor;
            if let Some(from) = from.filter(|&from| !groups.join(from, successor)) {
                let copies = copies.entry(successor).or_default();
                chosen = match copies.iter().find(|&&copy| groups.join(from, copy)) {
                    Some(&copy) => copy,
                    None => {
                        let copy = self.copy(self.order[successor], target)?;
                        groups
                            .rows
                            .insert(groups.members.new_set(), table.rows[&successor].clone());
                        if !groups.join(from, copy) {
                            return Ok(false);
                        }
                        copies.push(copy);
                        copy
                    }
                };
                self.automaton.redirect(
                    self.order[from],
                    self.order[successor],
                    self.order[chosen],
                );
            }
            if visited.insert(chosen) {
                let next = table.successors.get(&successor).into_iter().flatten().rev();
                waiting.extend(next.map(|&next| (Some(chosen), next)));
            }
        }
        Ok(true)
    }

    /// Adds a copy of a state, and returns its number.
    fn copy(&mut self, state: StateId, target: StateId) -> Result<usize, LimitExceeded> {
        self.is_resolved.push(self.is_resolved[state] || state == target);
        self.numbers.push(self.order.len());
        self.order.push(self.automaton.split(state));
        self.limits.allow_states("LALRPOP's lane-table method", self.order.len(), 0)?;
        Ok(self.order.len() - 1)
    }
}

/// The sets of states whose rows have been joined. A set's row is kept under its representative.
struct Groups {
    members: UnionFind<usize>,
    rows: BTreeMap<usize, Row>,
}

impl Groups {
    /// Joins the groups of two states, unless a token would then belong to two actions.
    fn join(&mut self, first: usize, second: usize) -> bool {
        let [first, second] = [first, second].map(|state| self.members.find_mut(state));
        let row = joined(&self.rows[&first], &self.rows[&second]);
        let can_join = is_consistent(&row);
        if can_join {
            self.members.union(first, second);
            self.rows.insert(self.members.find_mut(first), row);
        }
        can_join
    }
}
