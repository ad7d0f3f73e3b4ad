//! What can be wrong with a grammar before any table is built: useless symbols, cycles and left
//! recursion.

use std::collections::VecDeque;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::grammar::{GOAL, Grammar, Item, Nonterminal, Rule, Symbol};
use super::sets::Sets;
use super::shortest::Shortest;
use super::terminal_set::components;
use crate::source::Diagnostic;

/// A grammar without its useless symbols.
pub struct Reduced {
    pub grammar: Grammar,
    pub unproductive: Vec<Nonterminal>,
    pub unreachable: Vec<Nonterminal>,
}

/// Removes what derives no sentence, and then what can no longer be reached. The other order would
/// leave symbols that only a removed rule reached.
pub fn reduce(grammar: &Grammar) -> Result<Reduced, Box<Diagnostic>> {
    let shortest = Shortest::of(grammar);
    if !shortest.is_productive(grammar.start().into()) {
        let start = &grammar.nonterminals[grammar.start()];
        let message = format!("the language is empty: `{}` derives no sentence", start.name);
        return Err(Diagnostic::error("empty-language", start.span, message).note(ENDLESS).into());
    }
    let is_productive = |rule: &Rule| rule.body.iter().all(|&it| shortest.is_productive(it));
    let reached = reachable(grammar, &[GOAL], is_productive);
    let mut draft = grammar.draft();
    draft.rules.retain(|rule| reached[rule.head] && is_productive(rule));

    // What serves another start symbol is no fault, and nor is what nobody wrote.
    let entries = [&[GOAL][..], &grammar.declarations.entries].concat();
    let used = reachable(grammar, &entries, is_productive);
    let unused = grammar.heads().filter(|&it| !used[it] && !grammar.nonterminals[it].is_generated);
    let (unreachable, unproductive) = unused.partition(|&head| shortest.is_productive(head.into()));
    Ok(Reduced { grammar: draft.finish(), unproductive, unreachable })
}

const ENDLESS: &str = "each of its rules needs a symbol that can never be rid of nonterminals";

fn reachable(
    grammar: &Grammar,
    roots: &[Nonterminal],
    counts: impl Fn(&Rule) -> bool,
) -> IndexVec<Nonterminal, bool> {
    let (mut reached, mut waiting) = (grammar.by_nonterminal(false), roots.to_vec());
    while let Some(head) = waiting.pop() {
        if !std::mem::replace(&mut reached[head], true) {
            let rules = grammar.rules_of(head).iter().map(|&rule| &grammar.rules[rule]);
            let symbols = rules.filter(|rule| counts(rule)).flat_map(|rule| &rule.body);
            waiting.extend(symbols.filter_map(|symbol| symbol.nonterminal()));
        }
    }
    reached
}

impl Reduced {
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let grammar = &self.grammar;
        let mut warnings = Vec::new();
        for symbol in self.unproductive.iter().map(|&it| &grammar.nonterminals[it]) {
            let message = format!("`{}` derives no sentence, so it is left out", symbol.name);
            warnings.push(Diagnostic::warning("unproductive", symbol.span, message).note(ENDLESS));
        }
        for symbol in self.unreachable.iter().map(|&it| &grammar.nonterminals[it]) {
            let (name, start) = (&symbol.name, grammar.name(grammar.start()));
            let message = format!("no sentence of `{start}` uses `{name}`, so it is left out");
            warnings.push(Diagnostic::warning("unreachable", symbol.span, message));
        }
        for cycle in cycles(grammar, &Sets::of(grammar)) {
            let name = grammar.name(grammar.head(cycle.items[0]));
            let message = format!("`{name}` derives itself, so a sentence can have endless trees");
            let span = grammar.rules[cycle.items[0].rule].span;
            warnings.push(Diagnostic::warning("cyclic", span, message).note(cycle.spell(grammar)));
        }
        warnings.sort_by_key(|warning| warning.primary.span);
        warnings
    }
}

/// Nonterminals that lead to each other, with a shortest way round from the first of them.
pub struct Circle {
    pub members: Vec<Nonterminal>,
    /// Each item's dot stands before the head of the next.
    pub items: Vec<Item>,
}

impl Circle {
    pub fn spell(&self, grammar: &Grammar) -> String {
        const MOST_SHOWN: usize = 6;
        let shown = self.items.iter().take(MOST_SHOWN).map(|item| grammar.spell_rule(item.rule));
        let more = (self.items.len() > MOST_SHOWN).then(|| "…".to_owned());
        shown.chain(more).collect::<Vec<_>>().join(", then ")
    }
}

/// Where `A ⇒⁺ A β`.
pub fn left_recursion(grammar: &Grammar, sets: &Sets) -> Vec<Circle> {
    circles(grammar, sets.left_corners(grammar))
}

/// Where `A ⇒⁺ A`.
pub fn cycles(grammar: &Grammar, sets: &Sets) -> Vec<Circle> {
    let mut corners = sets.left_corners(grammar);
    corners.retain(|(item, _)| sets.are_nullable(grammar.after_dot(item.advanced())));
    circles(grammar, corners)
}

fn circles(grammar: &Grammar, corners: Vec<(Item, Symbol)>) -> Vec<Circle> {
    let (mut edges, mut leaving) = (Vec::new(), grammar.by_nonterminal(Vec::new()));
    for (item, next) in corners.into_iter().filter_map(|(item, it)| Some((item, it.nonterminal()?)))
    {
        edges.push((grammar.head(item).index(), next.index()));
        leaving[grammar.head(item)].push((item, next));
    }
    let circle = |component: Vec<usize>| {
        let mut members: Vec<Nonterminal> = component.into_iter().map(Nonterminal::new).collect();
        members.sort();
        let first = *members.iter().min_by_key(|&&member| grammar.rules_of(member).first())?;
        let (mut reached_by, mut queue) = (FxHashMap::default(), VecDeque::from([first]));
        while !reached_by.contains_key(&first) {
            for &(item, next) in &leaving[queue.pop_front()?] {
                if members.binary_search(&next).is_ok() && !reached_by.contains_key(&next) {
                    reached_by.insert(next, item);
                    queue.push_back(next);
                }
            }
        }
        let before =
            |&item: &Item| (grammar.head(item) != first).then(|| reached_by[&grammar.head(item)]);
        let mut items: Vec<Item> =
            std::iter::successors(Some(reached_by[&first]), before).collect();
        items.reverse();
        Some(Circle { members, items })
    };
    let all = components(grammar.nonterminals.len(), &edges);
    let mut circles: Vec<Circle> = all.into_iter().filter_map(circle).collect();
    circles.sort_by_key(|circle| circle.items[0]);
    circles
}
