//! Compares two grammars: their rules, their precedence, their conflicts and their languages.

use std::collections::BTreeMap;

use crate::conflicts::{self, ConflictCause};
use crate::language::difference::{
    LanguageDifference, changed_rules, find_difference, spell_with_prec,
};
use crate::language::grouping::{find_regrouped, spell_groupings};
use crate::limits::LimitExceeded;
use crate::print::GrammarPrinter;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::Action;
use crate::tables::method::Method;

/// What one grammar has and the other does not have.
pub struct GrammarChanges {
    pub rules: Vec<String>,
    pub precedence: Vec<String>,
    /// Each cause of conflicts, with its number of cells.
    pub conflicts: Vec<(String, usize)>,
    pub language: LanguageDifference,
}

/// Returns what `own` has and `other` does not have. The conflicts are those of `method`. `count`
/// is the number of shortest sentences to try.
pub fn compare(
    own: &GrammarAnalysis,
    other: &GrammarAnalysis,
    method: Method,
    count: usize,
) -> Result<GrammarChanges, LimitExceeded> {
    let language = find_difference(own, other, count)?;
    let changed = changed_rules(own.grammar, other.grammar);
    let [precedence, their_precedence] = [own, other].map(|it| {
        GrammarPrinter::new(it.grammar, own.grammar.declarations.notation).levels(|_| true)
    });
    Ok(GrammarChanges {
        rules: changed.iter().map(|&rule| spell_with_prec(own.grammar, rule)).collect(),
        precedence: if precedence == their_precedence { Vec::new() } else { precedence },
        conflicts: surplus(causes(own, method)?, &causes(other, method)?),
        language,
    })
}

/// The sentences that two grammars both accept, but group in different ways.
pub struct Regrouped {
    pub search: LanguageDifference,
    /// For the first few of those sentences: a grouping by the old grammar, and one by the new.
    pub groupings: Vec<[String; 2]>,
}

/// The shortest few sentences are enough to show a difference.
pub const MOST_SENTENCES: usize = 10;

pub fn compare_trees(
    old: &GrammarAnalysis,
    new: &GrammarAnalysis,
    count: usize,
) -> Result<Regrouped, LimitExceeded> {
    let search = find_regrouped(old, new, count)?;
    let shown = search.sentences.iter().take(MOST_SENTENCES);
    let groupings = shown.map(|it| spell_groupings(old, new, it)).collect::<Result<_, _>>()?;
    Ok(Regrouped { search, groupings })
}

/// For each cause, returns how many more cells `own` has than `other`.
fn surplus(own: BTreeMap<String, usize>, other: &BTreeMap<String, usize>) -> Vec<(String, usize)> {
    let beyond = |(cause, cells): (String, usize)| {
        let more = cells.saturating_sub(other.get(&cause).copied().unwrap_or(0));
        (more > 0).then_some((cause, more))
    };
    own.into_iter().filter_map(beyond).collect()
}

fn causes(
    analysis: &GrammarAnalysis,
    method: Method,
) -> Result<BTreeMap<String, usize>, LimitExceeded> {
    let (grammar, mut causes) = (analysis.grammar, BTreeMap::new());
    if method == Method::Ll1 {
        for &(head, _) in &analysis.ll_table().conflicts {
            *causes.entry(format!("the rules of {}", grammar.name(head))).or_default() += 1;
        }
        return Ok(causes);
    }
    let table = analysis.table(method)?;
    for (_, cause) in conflicts::causes(analysis, table) {
        let description = match cause {
            ConflictCause::Reductions { rules, has_shift } => {
                let shift = has_shift.then(|| "shift".to_owned());
                let reductions = rules.iter().map(|&rule| Action::Reduce(rule).spell(grammar));
                shift.into_iter().chain(reductions).collect::<Vec<_>>().join(", or ")
            }
            ConflictCause::Operators(head) | ConflictCause::Prediction(head, _) => {
                format!("the operators of {}", grammar.name(head))
            }
        };
        *causes.entry(description).or_default() += 1;
    }
    Ok(causes)
}
