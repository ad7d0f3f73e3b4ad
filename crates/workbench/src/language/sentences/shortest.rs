//! Enumerates the first sentences of a language, sorted by length and then by the order of the
//! terminals.
//!
//! To find n sentences, each nonterminal keeps only its first n strings, because a later string
//! cannot be part of one of the first n sentences. The rules are applied until these lists reach a
//! fixed point.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use index_vec::IndexVec;

use super::{has_needless_error, possible};
use crate::grammar::{END, Grammar, Nonterminal, Rule, RuleId, Symbol, Terminal};
use crate::limits::{LimitExceeded, StepBudget};
use crate::tables::analysis::GrammarAnalysis;
use crate::util::digraph::components;

/// A string of terminals. The length is the first field, so that strings are compared by length
/// first.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct TerminalString {
    length: usize,
    tokens: Rc<[Terminal]>,
}

/// Copying a long string takes longer, so this many tokens count as one more step.
const TOKENS_PER_STEP: usize = 16;

pub fn shortest(
    analysis: &GrammarAnalysis,
    count: usize,
) -> Result<Vec<Vec<Terminal>>, LimitExceeded> {
    shortest_up_to(analysis, count, usize::MAX)
}

/// Like [`shortest`], but lists no sentence of more than `most_tokens`.
pub fn shortest_up_to(
    analysis: &GrammarAnalysis,
    count: usize,
    most_tokens: usize,
) -> Result<Vec<Vec<Terminal>>, LimitExceeded> {
    let (grammar, shortest) = (analysis.grammar, &analysis.sets.shortest);
    let mut budget = analysis.limits.budget("listing the sentences");
    let mut lists = grammar.by_nonterminal(Vec::<TerminalString>::new());

    // A nonterminal is finished before the nonterminals that use it. Mutually recursive rules are
    // processed first in, first out.
    let (ranks, mut turns) = (ranks(grammar), 0..);
    let mut entry = |rule: RuleId| Reverse((ranks[grammar.rules[rule].head], turns.next(), rule));
    let mut queue: BinaryHeap<_> = grammar.rules.indices().map(&mut entry).collect();
    let mut is_waiting = vec![true; grammar.rules.len()];
    while let Some(Reverse((_, _, id))) = queue.pop() {
        is_waiting[id.index()] = false;
        let rule @ &Rule { head, ref body, .. } = &grammar.rules[id];
        if has_needless_error(analysis, rule) {
            continue;
        }
        // When the list of the head is full, a new string must be smaller than its last string.
        let last = lists[head].get(count.wrapping_sub(1));
        let longest = last.map_or(most_tokens, |word| word.length);
        let mut words = vec![TerminalString::default()];
        let mut rest = shortest.total(body).tokens as usize;
        for &symbol in body.iter().filter(|&&symbol| symbol != END.into()) {
            rest = rest.saturating_sub(shortest.size(symbol).tokens as usize);
            let endings: &[TerminalString] = match symbol {
                Symbol::Terminal(terminal) => {
                    &[TerminalString { length: 1, tokens: [terminal].into() }]
                }
                Symbol::Nonterminal(nonterminal) => &lists[nonterminal],
            };
            words = product(&words, endings, count, longest.saturating_sub(rest), &mut budget)?;
        }
        words.retain(|word| {
            lists[head].binary_search(word).is_err() && last.is_none_or(|last| word < last)
        });
        if words.is_empty() {
            continue;
        }
        lists[head].extend(words);
        lists[head].sort();
        lists[head].truncate(count);
        for item in grammar.uses_of(head) {
            if !std::mem::replace(&mut is_waiting[item.rule.index()], true) {
                queue.push(entry(item.rule));
            }
        }
    }
    possible(analysis, lists[grammar.start()].iter().map(|word| word.tokens.to_vec()).collect())
}

/// Whether every sentence has at most this many tokens. Precedence is ignored.
pub fn are_all_within(grammar: &Grammar, most_tokens: usize) -> bool {
    // The longest string of each nonterminal grows until it is stable, or until it passes the bound.
    let (mut longest, mut waiting) =
        (grammar.by_nonterminal(None), Vec::from_iter(grammar.rules.indices()));
    while let Some(id) = waiting.pop() {
        let Rule { head, ref body, .. } = grammar.rules[id];
        let length = |symbol: &Symbol| match *symbol {
            Symbol::Terminal(token) => Some(usize::from(token != END)),
            Symbol::Nonterminal(inner) => longest[inner],
        };
        let total: Option<usize> = body.iter().map(length).sum();
        if total > Some(most_tokens) {
            return false;
        }
        if total > longest[head] {
            longest[head] = total;
            waiting.extend(grammar.uses_of(head).iter().map(|item| item.rule));
        }
    }
    true
}

/// A nonterminal has a higher rank than those that it uses. Mutually recursive nonterminals have
/// the same rank.
fn ranks(grammar: &Grammar) -> IndexVec<Nonterminal, usize> {
    let uses: Vec<_> = (grammar.occurrences())
        .filter_map(|(item, it)| Some((grammar.head(item).index(), it.nonterminal()?.index())))
        .collect();
    let mut ranks = grammar.by_nonterminal(0);
    for (rank, component) in components(ranks.len(), &uses).into_iter().enumerate() {
        component.into_iter().for_each(|member| ranks[member] = rank);
    }
    ranks
}

/// Returns the first `count` different concatenations of one of `starts` with one of `endings`.
fn product(
    starts: &[TerminalString],
    endings: &[TerminalString],
    count: usize,
    longest: usize,
    budget: &mut StepBudget,
) -> Result<Vec<TerminalString>, LimitExceeded> {
    let (mut words, mut queue) = (Vec::<TerminalString>::new(), BinaryHeap::new());
    let mut offer = |start: usize, ending: usize, queue: &mut BinaryHeap<_>| {
        if let (Some(first), Some(second)) = (starts.get(start), endings.get(ending))
            && first.length + second.length <= longest
        {
            let length = first.length + second.length;
            budget.spend(1 + length / TOKENS_PER_STEP)?;
            let tokens = first.tokens.iter().chain(&*second.tokens).copied().collect();
            let word = TerminalString { length, tokens };
            queue.push(Reverse((word, start, ending)));
        }
        Ok(())
    };
    offer(0, 0, &mut queue)?;
    while let Some(Reverse((word, start, ending))) = queue.pop().filter(|_| words.len() < count) {
        if words.last() != Some(&word) {
            words.push(word);
        }
        offer(start, ending + 1, &mut queue)?;
        if ending == 0 {
            offer(start + 1, 0, &mut queue)?;
        }
    }
    Ok(words)
}
