//! Sentences of a grammar: the shortest ones, or random ones. Rules with an `error` token are used
//! only where there is no other way.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::rc::Rc;

use fastrand::Rng;
use index_vec::IndexVec;

use super::analysis::Analysis;
use super::grammar::{END, Nonterminal, Rule, RuleId, Symbol, Terminal};
use super::limits::{Budget, Refusal};
use super::terminal_set::components;

/// Strings compare by length first.
type Word = (usize, Rc<[Terminal]>);

/// Copying a long string counts as several steps.
const TOKENS_PER_STEP: usize = 16;

/// The first `count` sentences, by length and then in the order of the terminals.
///
/// Each nonterminal keeps its own first `count` strings, since no later one can be part of an earlier
/// sentence. The rules are applied until those lists stop changing.
pub fn shortest(analysis: &Analysis, count: usize) -> Result<Vec<Vec<Terminal>>, Refusal> {
    let grammar = analysis.grammar;
    let mut budget = analysis.limits.budget("listing the sentences");
    let uses = grammar
        .occurrences()
        .filter_map(|(item, it)| Some((grammar.head(item).index(), it.nonterminal()?.index())));
    let mut ranks = grammar.by_nonterminal(0);
    for (rank, component) in
        components(ranks.len(), &uses.collect::<Vec<_>>()).into_iter().enumerate()
    {
        component.into_iter().for_each(|member| ranks[member] = rank);
    }

    // Inner nonterminals are finished first, and the rules of one circle take turns.
    let mut lists = grammar.by_nonterminal(Vec::<Word>::new());
    let mut is_waiting = vec![true; grammar.rules.len()];
    let mut turns = 0..;
    let mut entry = |rule: RuleId| Reverse((ranks[grammar.rules[rule].head], turns.next(), rule));
    let mut queue: BinaryHeap<_> = grammar.rules.indices().map(&mut entry).collect();
    while let Some(Reverse((_, _, id))) = queue.pop() {
        is_waiting[id.index()] = false;
        let rule @ &Rule { head, ref body, .. } = &grammar.rules[id];
        if has_needless_error(analysis, rule) {
            continue;
        }
        let longest = lists[head].get(count.wrapping_sub(1)).map_or(usize::MAX, |word| word.0);
        let mut words: Vec<Word> = vec![(0, Rc::from([]))];
        let mut rest = analysis.sets.shortest.total(body).tokens as usize;
        for &symbol in body.iter().filter(|&&symbol| symbol != END.into()) {
            rest = rest.saturating_sub(analysis.sets.shortest.size(symbol).tokens as usize);
            let single = symbol.terminal().map(|terminal| [(1, Rc::from([terminal]))]);
            let endings =
                symbol.nonterminal().map_or(single.as_slice().as_flattened(), |it| &lists[it]);
            words = product(&words, endings, count, longest.saturating_sub(rest), &mut budget)?;
        }
        words.retain(|word| {
            lists[head].binary_search(word).is_err()
                && lists[head].get(count.wrapping_sub(1)).is_none_or(|last| word < last)
        });
        if !words.is_empty() {
            lists[head].extend(words);
            lists[head].sort();
            lists[head].truncate(count);
            for item in grammar.uses_of(head) {
                if !std::mem::replace(&mut is_waiting[item.rule.index()], true) {
                    queue.push(entry(item.rule));
                }
            }
        }
    }
    Ok(lists[grammar.start()].iter().map(|word| word.1.to_vec()).collect())
}

fn has_needless_error(analysis: &Analysis, rule: &Rule) -> bool {
    let shortest = &analysis.sets.shortest;
    let errors = shortest.total(&rule.body).errors;
    errors > shortest.size(rule.head.into()).errors
}

/// The first `count` different strings that join one of `starts` to one of `endings`.
fn product(
    starts: &[Word],
    endings: &[Word],
    count: usize,
    longest: usize,
    budget: &mut Budget,
) -> Result<Vec<Word>, Refusal> {
    let (mut words, mut queue) = (Vec::<Word>::new(), BinaryHeap::new());
    let mut offer = |start: usize, ending: usize, queue: &mut BinaryHeap<_>| {
        if let Some((first, second)) =
            starts.get(start).zip(endings.get(ending)).filter(|(a, b)| a.0 + b.0 <= longest)
        {
            let length = first.0 + second.0;
            budget.spend(1 + length / TOKENS_PER_STEP)?;
            let word: Word = (length, first.1.iter().chain(&*second.1).copied().collect());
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

/// Different sentences of at most `length` tokens, or of the least length if that is more. There are
/// fewer than `count` if new ones become too rare.
pub fn random(
    analysis: &Analysis,
    count: usize,
    length: usize,
    seed: u64,
) -> Result<Vec<Vec<Terminal>>, Refusal> {
    const MOST_REPEATS_IN_A_ROW: usize = 100;
    let mut budget = analysis.limits.budget("making random sentences");
    let (can_grow, mut random) = (can_grow(analysis), Rng::with_seed(seed));
    let (mut sentences, mut seen, mut repeats) = (Vec::new(), BTreeSet::new(), 0);
    while sentences.len() < count && repeats < MOST_REPEATS_IN_A_ROW {
        let sentence = derive(analysis, &can_grow, length, &mut random, &mut budget)?;
        repeats += 1;
        if seen.insert(sentence.clone()) {
            sentences.push(sentence);
            repeats = 0;
        }
    }
    Ok(sentences)
}

/// The tokens that a rule needs beyond the fewest of its head.
fn extra(analysis: &Analysis, rule: &Rule) -> u32 {
    let shortest = &analysis.sets.shortest;
    shortest.total(&rule.body).tokens.saturating_sub(shortest.size(rule.head.into()).tokens)
}

/// Which nonterminals derive strings of more than one length.
fn can_grow(analysis: &Analysis) -> IndexVec<Nonterminal, bool> {
    let (grammar, mut can_grow) = (analysis.grammar, analysis.grammar.by_nonterminal(false));
    let longer = grammar.rules.iter().filter(|rule| extra(analysis, rule) > 0);
    let mut waiting: Vec<Nonterminal> = longer.map(|rule| rule.head).collect();
    while let Some(head) = waiting.pop() {
        if !std::mem::replace(&mut can_grow[head], true) {
            waiting.extend(grammar.uses_of(head).iter().map(|&item| grammar.head(item)));
        }
    }
    can_grow
}

/// Each symbol is given some *slack*: the tokens that it may have beyond its fewest. What it leaves
/// unused goes to the next.
fn derive(
    analysis: &Analysis,
    can_grow: &IndexVec<Nonterminal, bool>,
    length: usize,
    random: &mut Rng,
    budget: &mut Budget,
) -> Result<Vec<Terminal>, Refusal> {
    /// After so many, only shortest rules are taken, which ends any cycle.
    const CHOICES_PER_TOKEN: usize = 50;
    const DRAWS: usize = 3;
    let (grammar, shortest) = (analysis.grammar, &analysis.sets.shortest);
    let start = Symbol::from(grammar.start());
    let most =
        u32::try_from(length).unwrap_or(u32::MAX).saturating_sub(shortest.size(start).tokens);
    let mut choices_left = length.saturating_add(1).saturating_mul(CHOICES_PER_TOKEN);
    let (mut sentence, mut waiting, mut slack) =
        (Vec::new(), vec![(start, 0)], random.u32(..=most).max(random.u32(..=most)));
    while let Some((symbol, share)) = waiting.pop() {
        budget.spend(1)?;
        slack += share;
        let Symbol::Nonterminal(head) = symbol else {
            sentence.extend(symbol.terminal().filter(|&terminal| terminal != END));
            continue;
        };
        let rules = grammar.rules_of(head).iter().map(|&rule| &grammar.rules[rule]);
        let fitting: Vec<&Rule> = rules
            .filter(|it| extra(analysis, it) <= slack && !has_needless_error(analysis, it))
            .collect();
        let grows = |symbol: &Symbol| symbol.nonterminal().is_some_and(|it| can_grow[it]);
        let draws = [(); DRAWS]
            .map(|()| fitting.get(random.u32(..fitting.len().max(1) as u32) as usize).copied());
        let drawn =
            draws.into_iter().flatten().max_by_key(|rule| slack > 1 && rule.body.iter().any(grows));
        choices_left = choices_left.saturating_sub(1);
        let rule =
            drawn.filter(|_| choices_left > 0).unwrap_or(&grammar.rules[shortest.rule(head)]);

        // The first symbol that can grow keeps what the others are not given.
        slack -= extra(analysis, rule);
        let mut sharers = rule.body.iter().filter(|it| grows(it)).count() as u32;
        for symbol in rule.body.iter().rev() {
            let is_given = grows(symbol) && sharers > 1;
            let share = if is_given { random.u32(..=slack.saturating_mul(2) / sharers) } else { 0 };
            (slack, sharers) = (slack - share, sharers - u32::from(is_given));
            waiting.push((*symbol, share));
        }
    }
    Ok(sentence)
}
