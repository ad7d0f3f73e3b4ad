//! Searches for sentences that one grammar accepts and another grammar rejects.
//!
//! The equality of two context-free languages is undecidable, so this is a test and not a proof. It
//! parses the shortest sentences, some sentences that use each changed rule, and random sentences.
//!
//! Here a grammar *accepts* an input if the table of its own method can parse it. Precedence is applied,
//! and every action of a conflict is tried. Terminals are matched by name.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{ContextQuery, SentenceContext};
use super::sentences;
use crate::grammar::derivation::{Derivation, Move};
use crate::grammar::{Grammar, Item, Nonterminal, RuleId, Terminal};
use crate::limits::{LimitExceeded, StepBudget};
use crate::parse::accepts;
use crate::tables::analysis::GrammarAnalysis;

/// The number and the length of the random sentences. They reach cases that the shortest sentences
/// miss. Larger numbers would find more differences, and would take longer.
const RANDOM_SENTENCES: usize = 300;
const RANDOM_LENGTH: usize = 24;
/// The limit on each kind of sentence that is built for the changed rules. A large grammar has too
/// many pairs of rules to try them all.
const MOST_FOR_CHANGED_RULES: usize = 4000;

/// The sentences of one grammar that another treats differently, and how far the search went.
pub struct LanguageDifference {
    /// The sentences are sorted by length.
    pub sentences: Vec<Vec<Terminal>>,
    pub tried: usize,
    /// Every sentence shorter than this length was tried. `None` if every sentence was tried.
    pub complete_below: Option<usize>,
}

/// How far several searches went together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchExtent {
    pub tried: usize,
    /// Every sentence shorter than this length was tried. `None` if every sentence was tried.
    pub complete_below: Option<usize>,
}

impl SearchExtent {
    pub fn of<'a>(searches: impl IntoIterator<Item = &'a LanguageDifference> + Clone) -> Self {
        SearchExtent {
            tried: searches.clone().into_iter().map(|it| it.tried).sum(),
            complete_below: searches.into_iter().filter_map(|it| it.complete_below).min(),
        }
    }
}

/// Searches for sentences that `own` accepts and `other` rejects. `count` is the number of shortest
/// sentences to try. If the step limit ends the search, the result says how far the search went.
pub fn find_difference(
    own: &GrammarAnalysis,
    other: &GrammarAnalysis,
    count: usize,
) -> Result<LanguageDifference, LimitExceeded> {
    let (own_method, other_method) = (own.own_method()?, other.own_method()?);
    search(own, other, count, |sentence, translated, budget| {
        let is_shared =
            translated.map_or(Ok(false), |it| accepts(other, other_method, it, budget))?;
        Ok(!is_shared && accepts(own, own_method, sentence, budget)?)
    })
}

/// Tries sentences of `own`. `differs` gets each of them, and the same sentence in the terminals of
/// `other`, if that has them all.
pub(super) fn search(
    own: &GrammarAnalysis,
    other: &GrammarAnalysis,
    count: usize,
    differs: impl Fn(&[Terminal], Option<&[Terminal]>, &mut StepBudget) -> Result<bool, LimitExceeded>,
) -> Result<LanguageDifference, LimitExceeded> {
    let (mut candidates, mut complete_below) = shortest_within_limits(own, count)?;
    candidates.extend(sentences_using(own, &changed_rules(own.grammar, other.grammar)));
    candidates
        .extend(sentences::random(own, RANDOM_SENTENCES, RANDOM_LENGTH, 0).unwrap_or_default());
    let candidates: BTreeSet<_> =
        candidates.into_iter().map(|sentence| (sentence.len(), sentence)).collect();

    let translation = translation(own.grammar, other.grammar);
    // A table that is too large is an error. A parse that is too long only ends the search.
    own.table(own.own_method()?).and(other.table(other.own_method()?))?;
    let budget = &mut own.limits.budget("comparing");
    let (mut sentences, mut tried) = (Vec::new(), 0);
    for (length, sentence) in candidates {
        let translated: Option<Vec<Terminal>> =
            sentence.iter().map(|it| translation.get(it).copied()).collect();
        let Ok(differs) = differs(&sentence, translated.as_deref(), budget) else {
            complete_below = Some(complete_below.map_or(length, |bound| bound.min(length)));
            break;
        };
        sentences.extend(differs.then_some(sentence));
        tried += 1;
    }
    Ok(LanguageDifference { sentences, tried, complete_below })
}

/// Returns the rules of `own` that `other` does not have.
pub fn changed_rules(own: &Grammar, other: &Grammar) -> Vec<RuleId> {
    let theirs: FxHashSet<String> =
        other.own_rules().map(|(id, _)| spell_with_prec(other, id)).collect();
    let rules = own.own_rules().map(|(id, _)| id);
    rules.filter(|&id| !theirs.contains(&spell_with_prec(own, id))).collect()
}

/// Returns the text of a rule, with its `%prec` if it has one.
pub fn spell_with_prec(grammar: &Grammar, rule: RuleId) -> String {
    let marker = grammar.rules[rule].precedence.map(|it| format!(" %prec {}", grammar.name(it)));
    grammar.spell_rule(rule) + &marker.unwrap_or_default()
}

/// Lists the shortest sentences, and asks for fewer if the step limit is reached. Also returns a
/// length below which no sentence is missing, or `None` if the list is the whole language.
pub fn shortest_within_limits(
    analysis: &GrammarAnalysis,
    mut count: usize,
) -> Result<(Vec<Vec<Terminal>>, Option<usize>), LimitExceeded> {
    // A language such as aⁿbⁿ has few sentences of each length. Its hundredth sentence is very long,
    // takes long to list and to parse, and shows nothing that the twentieth does not.
    let least = analysis.sets.shortest.size(analysis.grammar.start().into()).tokens as usize;
    let most_tokens = least + 30 + count / 10;
    loop {
        match sentences::shortest_up_to(analysis, count, most_tokens) {
            Ok(all) => {
                let is_whole = || sentences::are_all_within(analysis.grammar, most_tokens);
                let bound = all.last().filter(|_| all.len() == count).map(Vec::len);
                return Ok((all, bound.or_else(|| (!is_whole()).then_some(most_tokens + 1))));
            }
            Err(exceeded) if count <= 1 => return Err(exceeded),
            Err(_) => count = count.div_ceil(5),
        }
    }
}

/// Returns a shortest sentence for each changed rule, and for each pair of that rule with a parent
/// or a child rule. Precedence may have changed too, so every rule with a precedence counts as
/// changed.
fn sentences_using(analysis: &GrammarAnalysis, changed: &[RuleId]) -> Vec<Vec<Terminal>> {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let operators =
        grammar.own_rules().map(|it| it.0).filter(|&it| grammar.precedence(it).is_some());
    let suspects: Vec<RuleId> = changed.iter().copied().chain(operators).collect();
    let alone = suspects.iter().map(|&rule| (grammar.completed(rule), None));
    let below = suspects.iter().flat_map(|&rule| {
        let items = (0..grammar.rules[rule].body.len()).map(move |dot| Item::new(rule, dot));
        let inner = items.filter_map(|item| Some((item, grammar.next(item)?.nonterminal()?)));
        inner
            .flat_map(|(item, head)| grammar.rules_of(head).iter().map(move |&it| (item, Some(it))))
    });
    let above = suspects.iter().flat_map(|&rule| {
        grammar.uses_of(grammar.rules[rule].head).iter().map(move |&item| (item, Some(rule)))
    });
    let plans = alone
        .take(MOST_FOR_CHANGED_RULES)
        .chain(below.take(MOST_FOR_CHANGED_RULES))
        .chain(above.take(MOST_FOR_CHANGED_RULES));

    let mut known = FxHashMap::default();
    let sentence = |(item, inner): (Item, Option<RuleId>)| {
        let head = grammar.head(item);
        let [before, after] =
            known.entry(head).or_insert_with(|| surroundings(analysis, head)).as_ref()?;
        let mut form = Derivation::default();
        form.push_leaves(grammar.before_dot(item));
        if let Some(inner) = inner {
            form.push_leaves(&grammar.rules[inner].body);
            form.moves.push(Move::Reduce(inner));
            form.push_leaves(grammar.after_dot(item.advanced()));
        }
        Some([&before[..], &sets.shortest.complete(grammar, &form)?.sentence(), after].concat())
    };
    plans.filter_map(sentence).collect()
}

/// Returns the tokens before and after a nonterminal, in a shortest sentence that uses it.
fn surroundings(analysis: &GrammarAnalysis, head: Nonterminal) -> Option<[Vec<Terminal>; 2]> {
    let shortest = &analysis.sets.shortest;
    let place = ContextQuery::anywhere(vec![Item::new(shortest.rule(head), 0)], None);
    let example = SentenceContext::find(analysis, &place)?.example()?;
    let (whole, own) = (example.tree.sentence(), shortest.size(head.into()).tokens as usize);
    Some([whole.get(..example.position)?.to_vec(), whole.get(example.position + own..)?.to_vec()])
}

/// Maps each terminal of `from` to the terminal of `to` with the same name, or else with the same
/// spelling or pattern.
pub fn translation(from: &Grammar, to: &Grammar) -> FxHashMap<Terminal, Terminal> {
    // An earlier alias has priority. A later entry overwrites an earlier one, so the order is
    // reversed.
    let targets: FxHashMap<&str, Terminal> = aliases(to).rev().collect();
    let matched = |(alias, terminal)| Some((terminal, *targets.get(alias)?));
    aliases(from).rev().filter_map(matched).collect()
}

/// Returns every name, spelling and pattern of each terminal.
fn aliases(grammar: &Grammar) -> impl DoubleEndedIterator<Item = (&str, Terminal)> {
    let terminals = || grammar.terminals.iter_enumerated().skip(1);
    let errors = terminals().filter(|(_, it)| it.is_error).map(|(id, _)| ("error", id));
    let shown = terminals().map(|(id, _)| (grammar.name(id), id));
    let bare = terminals().map(|(id, it)| (it.name.as_str(), id));
    let lexemes = grammar.declarations.lexemes.iter();
    let spellings = lexemes.filter_map(|it| Some((it.text.as_str(), it.terminal?)));
    errors.chain(shown).chain(bare).chain(spellings)
}
