//! Compares how two grammars group the tokens of a sentence.
//!
//! A tree's *grouping* is the set of the ranges of two or more tokens that its nodes cover. It ignores
//! the names of nonterminals, chains of single children, and empty nodes. So `E → E + T` and
//! `%left +` give the same grouping, `[a + b] + c`, and `E → T + E` gives another.

use std::collections::BTreeSet;

use super::difference::{LanguageDifference, search, translation};
use crate::grammar::derivation::{Derivation, Move};
use crate::grammar::{END, Grammar, Terminal};
use crate::limits::{LimitExceeded, StepBudget};
use crate::parse::allowed_trees;
use crate::tables::analysis::GrammarAnalysis;

/// The start and the end of each group.
type Grouping = BTreeSet<(usize, usize)>;

/// The number of trees of an ambiguous sentence grows exponentially, so only this many are listed.
const MOST_TREES: usize = 16;

fn grouping(grammar: &Grammar, tree: &Derivation) -> Grouping {
    let (mut groups, mut starts, mut read) = (Grouping::new(), Vec::new(), 0);
    for &step in &tree.moves {
        match step {
            Move::Leaf(symbol) => {
                starts.push(read);
                read += usize::from(symbol != END.into());
            }
            Move::Reduce(rule) => {
                let first = starts.len() - grammar.rules[rule].body.len();
                let start = starts.get(first).copied().unwrap_or(read);
                starts.splice(first.., [start]);
                groups.extend((read - start > 1).then_some((start, read)));
            }
        }
    }
    // Brackets group what is in them, whether or not a node covers them: `T → T * ( E )`.
    let (sentence, mut open) = (tree.sentence(), Vec::new());
    for (position, name) in grammar.names(sentence).into_iter().enumerate() {
        match name {
            "(" | "[" | "{" => open.push(position),
            ")" | "]" | "}" => _ = open.pop().map(|start| groups.remove(&(start, position + 1))),
            _ => {}
        }
    }
    groups
}

/// If both grammars accept a sentence and only one allows some grouping, returns a grouping from
/// each. At least one of those is not allowed by the other grammar.
fn regroupings(
    sides: [(&GrammarAnalysis, &[Terminal]); 2],
    budget: &mut StepBudget,
) -> Result<Option<[Grouping; 2]>, LimitExceeded> {
    let mut all = Vec::new();
    for (analysis, sentence) in sides {
        let trees = allowed_trees(analysis, analysis.own_method()?, sentence, MOST_TREES, budget)?;
        let groupings: BTreeSet<_> =
            trees.iter().map(|it| grouping(analysis.grammar, it)).collect();
        all.push((groupings, trees.len() < MOST_TREES));
    }
    let only_in = |side: usize| {
        let (others, is_complete) = &all[1 - side];
        all[side].0.difference(others).next().filter(|_| *is_complete)
    };
    if only_in(0).or(only_in(1)).is_none() {
        return Ok(None);
    }
    let [first, second] = [0, 1].map(|side| only_in(side).or(all[side].0.first()).cloned());
    Ok(first.zip(second).map(Into::into))
}

/// Searches for sentences of `own` that `other` accepts too, but groups in another way. `count` is
/// the number of shortest sentences to try.
pub fn find_regrouped(
    own: &GrammarAnalysis,
    other: &GrammarAnalysis,
    count: usize,
) -> Result<LanguageDifference, LimitExceeded> {
    search(own, other, count, |sentence, translated, budget| match translated {
        Some(same) => Ok(regroupings([(own, sentence), (other, same)], budget)?.is_some()),
        None => Ok(false),
    })
}

/// Shows a sentence that [`find_regrouped`] gave, as `own` groups it and as `other` does.
pub fn spell_groupings(
    own: &GrammarAnalysis,
    other: &GrammarAnalysis,
    sentence: &[Terminal],
) -> Result<[String; 2], LimitExceeded> {
    let translation = translation(own.grammar, other.grammar);
    let same: Vec<Terminal> = sentence.iter().map(|it| translation[it]).collect();
    let budget = &mut own.limits.budget("comparing");
    let groupings = regroupings([(own, sentence), (other, &same)], budget)?.unwrap_or_default();
    Ok(groupings.map(|it| spell(own.grammar, sentence, &it)))
}

/// Shows how a tree groups its sentence.
pub fn spell_grouping(grammar: &Grammar, tree: &Derivation) -> String {
    spell(grammar, &tree.sentence(), &grouping(grammar, tree))
}

/// Puts each group but the whole sentence in brackets of a kind that the sentence does not have.
fn spell(grammar: &Grammar, sentence: &[Terminal], groups: &Grouping) -> String {
    let names = grammar.names(sentence.iter().copied());
    let is_free = |pair: &[&str; 2]| pair.iter().all(|it| !names.concat().contains(it));
    let [opening, closing] =
        [["[", "]"], ["{", "}"]].into_iter().find(is_free).unwrap_or(["⟨", "⟩"]);
    let mut words: Vec<String> = names.iter().map(|&name| name.into()).collect();
    for &(start, end) in groups.iter().filter(|&&it| it != (0, sentence.len())) {
        words[start].insert_str(0, opening);
        words[end - 1] += closing;
    }
    words.join(" ")
}
