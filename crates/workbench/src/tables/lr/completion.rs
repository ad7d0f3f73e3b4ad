//! Finds the shortest input that takes an LR parser from a stack to the end of a sentence.
//!
//! Each step finishes one kernel item of the top state, and reduces by its rule. So the stack is always
//! a lower part of the first stack with one new state on top, and Dijkstra's algorithm can search those.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::{Automaton, StateId};
use crate::grammar::{GOAL_RULE, Grammar, Item};
use crate::sets::GrammarSets;
use crate::sets::shortest::TreeSize;

/// Returns the items to finish, in order. The input is what follows the dot in each. Precedence is
/// ignored.
pub fn shortest_completion(
    grammar: &Grammar,
    sets: &GrammarSets,
    automaton: &Automaton,
    stack: &[StateId],
) -> Vec<Item> {
    // Each entry has the size so far, the number of states below the top, the top, and the last step.
    let top = stack.len() - 1;
    let mut queue =
        BinaryHeap::from([Reverse((TreeSize::default(), top, Some(stack[top]), None::<usize>))]);
    let (mut steps, mut seen) = (Vec::<(Item, Option<usize>)>::new(), FxHashSet::default());
    while let Some(Reverse((size, below, state, last))) = queue.pop() {
        let Some(state) = state else {
            let path = std::iter::successors(last, |&step| steps[step].1);
            let mut items: Vec<Item> = path.map(|step| steps[step].0).collect();
            items.reverse();
            return items;
        };
        if !seen.insert((below, state)) {
            continue;
        }
        for &item in &automaton.states[state].kernel {
            let uncovered = below - item.dot as usize;
            let next = (item.rule != GOAL_RULE)
                .then(|| automaton.goto(stack[uncovered], grammar.head(item)))
                .flatten();
            let size = size + sets.shortest.total(grammar.after_dot(item));
            queue.push(Reverse((size, uncovered + 1, next, Some(steps.len()))));
            steps.push((item, last));
        }
    }
    unreachable!("every viable prefix is the start of a sentence")
}
