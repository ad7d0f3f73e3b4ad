//! Makes sentences whose parse takes a given action of an LR table.
//!
//! A sentence has three parts. A path through the automaton leads to the action's state. The parser then
//! takes the action, and goes on until it has shifted the token. Last, the items on the stack are
//! finished. Each part is as short as it can be, except at a few random *detours*: another way into a
//! state, another item to finish, or another rule for a nonterminal. So the sentences stay near the
//! action, and still vary in all that could decide whether the action is needed.

use fastrand::Rng;

use super::context::{ContextQuery, SentenceContext};
use crate::grammar::{END, GOAL_RULE, Item, Symbol, Terminal};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::completion::shortest_completion;
use crate::tables::lr::{Action, ActionCell, LrTable, StateId};

/// A longer sentence is of no use as an example, and a grammar's shortest can be exponentially long.
const MOST_NODES: u32 = 5000;
/// A grammar with a cycle could reduce for ever on one token.
const MOST_REDUCTIONS: usize = 200;

pub struct ActionSampler<'a> {
    analysis: &'a GrammarAnalysis<'a>,
    table: &'a LrTable,
    random: Rng,
}

impl<'a> ActionSampler<'a> {
    /// The same calls always give the same sentences.
    pub fn new(analysis: &'a GrammarAnalysis<'a>, table: &'a LrTable) -> ActionSampler<'a> {
        ActionSampler { analysis, table, random: Rng::with_seed(0) }
    }

    /// Returns a shortest sentence for the action, by a search that is slower than a sample.
    pub fn shortest(&self, cell: ActionCell, action: Action) -> Option<Vec<Terminal>> {
        let place = ContextQuery::of_action(self.analysis.grammar, self.table, cell, action);
        Some(SentenceContext::find(self.analysis, &place)?.example()?.tree.sentence())
    }

    /// Returns a sentence with this many detours. Returns `None` if the token cannot follow the path
    /// that was drawn. Precedence may rule the sentence out.
    pub fn sample(
        &mut self,
        cell: ActionCell,
        action: Action,
        detours: usize,
    ) -> Option<Vec<Terminal>> {
        let (grammar, automaton) = (self.analysis.grammar, &self.table.automaton);
        let mut kinds = [0; 4];
        (0..detours).for_each(|_| kinds[self.below(4)] += 1);
        let [ways, items, expansions] = [kinds[0], kinds[1] + kinds[2], kinds[3]];

        let mut stack = self.path(cell.state, ways)?;
        let mut form: Vec<Symbol> =
            stack[1..].iter().map(|&it| automaton.entry_symbol(grammar, it)).collect();
        let centre = form.len();
        if self.read(&mut stack, cell.token, action)? {
            form.push(cell.token.into());
            self.finish(stack, items, &mut form);
        }
        for _ in 0..expansions {
            self.expand_near(centre, &mut form);
        }
        self.terminals(form)
    }

    fn below(&mut self, count: usize) -> usize {
        self.random.u32(..count.max(1) as u32) as usize
    }

    /// Draws a number below `count`. Small numbers are more likely, because they are near the action.
    fn near(&mut self, count: usize) -> usize {
        self.below(count).min(self.below(count))
    }

    /// Returns a stack with `top` on it.
    fn path(&mut self, top: StateId, detours: usize) -> Option<Vec<StateId>> {
        let (sets, table) = (&self.analysis.sets, self.table);
        let mut stack = table.shortest_stack(sets, top)?;
        for _ in 0..detours {
            let ways = |height: usize| &table.reachability(sets, stack[height]).predecessors;
            let forks: Vec<usize> =
                (1..stack.len()).rev().filter(|&it| ways(it).len() > 1).collect();
            let Some(&height) = forks.get(self.near(forks.len())) else { break };
            let before = ways(height)[self.below(ways(height).len())];
            stack.splice(..height, table.shortest_stack(sets, before)?);
        }
        Some(stack)
    }

    /// Takes the action, and then any actions until the token is read. Returns `false` if the parser
    /// has accepted.
    fn read(
        &mut self,
        stack: &mut Vec<StateId>,
        token: Terminal,
        mut action: Action,
    ) -> Option<bool> {
        for _ in 0..MOST_REDUCTIONS {
            match action {
                Action::Accept => return Some(false),
                Action::Shift(target) => {
                    stack.push(target);
                    return Some(true);
                }
                Action::Reduce(rule) => self.reduce(stack, self.analysis.grammar.completed(rule)),
            }
            let cell = ActionCell { state: stack[stack.len() - 1], token };
            action = self.table.actions(cell).nth(self.below(self.table.action_count(cell)))?;
        }
        None
    }

    /// Changes the stack as if the rest of an item were read, and its rule reduced.
    fn reduce(&self, stack: &mut Vec<StateId>, item: Item) {
        stack.truncate(stack.len() - item.dot as usize);
        stack.extend(
            self.table.automaton.goto(stack[stack.len() - 1], self.analysis.grammar.head(item)),
        );
    }

    /// Appends symbols that lead from the stack to the end of a sentence.
    fn finish(&mut self, mut stack: Vec<StateId>, detours: usize, form: &mut Vec<Symbol>) {
        let (GrammarAnalysis { grammar, sets, .. }, automaton) =
            (self.analysis, &self.table.automaton);
        for _ in 0..detours {
            // Follow the shortest way, and note each state on it that offers another item.
            let (mut forks, mut trial, mut symbols) = (Vec::new(), stack.clone(), Vec::new());
            for item in shortest_completion(grammar, sets, automaton, &stack) {
                let kernel = automaton.states[trial[trial.len() - 1]].kernel.iter().copied();
                let others: Vec<Item> =
                    kernel.filter(|&it| it != item && it.rule != GOAL_RULE).collect();
                forks.extend((!others.is_empty()).then(|| (trial.clone(), symbols.len(), others)));
                symbols.extend(grammar.after_dot(item));
                self.reduce(&mut trial, item);
            }
            if forks.is_empty() {
                break;
            }
            let (there, length, others) = forks.swap_remove(self.near(forks.len()));
            let item = others[self.below(others.len())];
            form.extend(symbols[..length].iter().chain(grammar.after_dot(item)));
            stack = there;
            self.reduce(&mut stack, item);
        }
        form.extend(
            shortest_completion(grammar, sets, automaton, &stack)
                .into_iter()
                .flat_map(|it| grammar.after_dot(it)),
        );
    }

    /// Replaces a nonterminal near the index `centre` with a random rule's body. It goes on through
    /// unit rules, which would otherwise change nothing.
    fn expand_near(&mut self, centre: usize, form: &mut Vec<Symbol>) {
        let grammar = self.analysis.grammar;
        let mut places: Vec<usize> =
            (0..form.len()).filter(|&it| form[it].nonterminal().is_some()).collect();
        places.sort_by_key(|&place| place.abs_diff(centre));
        let Some(&place) = places.get(self.near(places.len())) else { return };
        for _ in 0..grammar.nonterminals.len() {
            let Some(rules) = form[place].nonterminal().map(|it| grammar.rules_of(it)) else {
                break;
            };
            let body = &grammar.rules[rules[self.below(rules.len())]].body;
            form.splice(place..=place, body.iter().copied());
            if body.len() != 1 {
                break;
            }
        }
    }

    /// Replaces each nonterminal with its shortest string.
    fn terminals(&self, mut form: Vec<Symbol>) -> Option<Vec<Terminal>> {
        let GrammarAnalysis { grammar, sets, .. } = self.analysis;
        (sets.shortest.total(&form).nodes <= MOST_NODES).then_some(())?;
        let mut sentence = Vec::new();
        while let Some(symbol) = form.pop() {
            match symbol {
                Symbol::Terminal(terminal) => {
                    sentence.extend((terminal != END).then_some(terminal))
                }
                Symbol::Nonterminal(head) => {
                    form.extend(&grammar.rules[sets.shortest.rule(head)].body)
                }
            }
        }
        sentence.reverse();
        Some(sentence)
    }
}
