//! Sentences of a grammar: the shortest ones, or random ones. Rules with an `error` token are used
//! only where there is no other way.

mod random;
mod shortest;

use super::analysis::Analysis;
use super::grammar::Rule;
pub use random::random;
pub use shortest::shortest;

fn has_needless_error(analysis: &Analysis, rule: &Rule) -> bool {
    let shortest = &analysis.sets.shortest;
    let errors = shortest.total(&rule.body).errors;
    errors > shortest.size(rule.head.into()).errors
}
