//! Searches for a sentence with two trees. Ambiguity is undecidable, so finding none proves nothing,
//! unless the grammar's table has no conflict.

use ublc_workbench::conflicts::{self, ConflictVerdict};
use ublc_workbench::grammar::Terminal;
use ublc_workbench::language::difference::shortest_within_limits;
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::parse::two_trees;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;

/// Tries every sentence up to some length, but fewer than `count` in all. The result does not
/// depend on the order in which sentences of one length are listed.
pub fn among_shortest(
    analysis: &GrammarAnalysis,
    count: usize,
) -> Result<Option<Vec<Terminal>>, LimitExceeded> {
    if analysis.table(Method::Lalr)?.conflicts.is_empty() {
        return Ok(None);
    }
    let (mut sentences, bound) = shortest_within_limits(analysis, count)?;
    sentences.retain(|it| bound.is_none_or(|bound| it.len() < bound));
    first_ambiguous(analysis, sentences)
}

/// Tries the shortest sentences, and then the examples of the table's conflicts.
pub fn find(analysis: &GrammarAnalysis) -> Result<Option<Vec<Terminal>>, LimitExceeded> {
    // Most ambiguities show at once, and the search from the conflicts finds the long ones.
    for count in [20, 200] {
        if let found @ Some(_) = among_shortest(analysis, count)? {
            return Ok(found);
        }
    }
    let conflicts = conflicts::explain(analysis, Method::Lalr)?;
    let ambiguous = conflicts.iter().filter(|it| it.verdict == ConflictVerdict::Ambiguous);
    first_ambiguous(analysis, ambiguous.filter_map(|it| Some(it.example()?.tree.sentence())))
}

fn first_ambiguous(
    analysis: &GrammarAnalysis,
    sentences: impl IntoIterator<Item = Vec<Terminal>>,
) -> Result<Option<Vec<Terminal>>, LimitExceeded> {
    for sentence in sentences {
        if two_trees(analysis, Method::Lalr, &sentence)?.is_some() {
            return Ok(Some(sentence));
        }
    }
    Ok(None)
}
