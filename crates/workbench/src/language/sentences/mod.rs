//! Generates sentences of a grammar: the [`shortest`](mod@shortest) ones, or [`random`](mod@random)
//! ones. A rule with an `error` token is used only if there is no alternative.

mod random;
mod shortest;

use crate::grammar::{END, Rule, Terminal};
use crate::limits::LimitExceeded;
use crate::parse::every_tree;
use crate::tables::analysis::GrammarAnalysis;
pub use random::random;
pub use shortest::{are_all_within, shortest, shortest_up_to};

fn has_needless_error(analysis: &GrammarAnalysis, rule: &Rule) -> bool {
    let shortest = &analysis.sets.shortest;
    let errors = shortest.total(&rule.body).errors;
    errors > shortest.size(rule.head.into()).errors
}

/// Removes the sentences that no input can match. A Yacc rule may contain the end marker, and no
/// token can follow that.
fn possible(
    analysis: &GrammarAnalysis,
    sentences: Vec<Vec<Terminal>>,
) -> Result<Vec<Vec<Terminal>>, LimitExceeded> {
    let grammar = analysis.grammar;
    if !grammar.own_rules().any(|(_, rule)| rule.body.contains(&END.into())) {
        return Ok(sentences);
    }
    let mut kept = Vec::new();
    for sentence in sentences {
        if !every_tree(analysis, &sentence, 1)?.is_empty() {
            kept.push(sentence);
        }
    }
    Ok(kept)
}
