//! Transformations of a grammar that keep its language.
//!
//! | Read | For |
//! | --- | --- |
//! | [`left_factor`] | left factoring |
//! | [`left_recursion`] | the elimination of left recursion |
//! | [`empty_rules`], [`unit_rules`] | the removal of ε-rules and of unit rules |
//! | [`inline`](mod@inline) | replacing a nonterminal with its alternatives |
//! | [`stratify`] | replacing precedence declarations with one nonterminal for each level |

mod empty_rules;
mod inline;
mod left_factor;
mod left_recursion;
mod stratify;
mod unit_rules;

use ublc_source::Diagnostic;

use crate::grammar::draft::GrammarDraft;
use crate::grammar::{Grammar, Nonterminal, Rule};
use crate::limits::{LimitExceeded, Limits};
use crate::sets::GrammarSets;
use crate::sets::recursion::{cycles, left_recursion};
use crate::sets::useless::reduce;
pub use inline::inline;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transformation {
    Reduce,
    EmptyRules,
    UnitRules,
    LeftRecursion,
    LeftFactor,
    Stratify,
}

#[derive(Debug)]
pub enum TransformError {
    Inapplicable(Box<Diagnostic>),
    Limit(LimitExceeded),
}

impl From<LimitExceeded> for TransformError {
    fn from(exceeded: LimitExceeded) -> TransformError {
        TransformError::Limit(exceeded)
    }
}

impl From<Diagnostic> for TransformError {
    fn from(diagnostic: Diagnostic) -> TransformError {
        TransformError::Inapplicable(diagnostic.into())
    }
}

pub struct Transformed {
    pub grammar: Grammar,
    /// A note for the user about something that the resulting grammar does not show.
    pub remark: Option<String>,
}

/// Every transformation removes the useless symbols first.
pub fn transform(
    original: &Grammar,
    transformation: Transformation,
    limits: &Limits,
) -> Result<Transformed, TransformError> {
    let grammar = reduce(original).map_err(TransformError::Inapplicable)?.grammar;
    let unchanged = |grammar, reason: &str| {
        Ok(Transformed { grammar, remark: Some(format!("{reason}, so that step changed nothing")) })
    };
    let mut remarks = Vec::new();
    let (rewritten, reason) = match transformation {
        Transformation::Reduce if grammar.rules.len() < original.rules.len() => {
            return Ok(Transformed { grammar, remark: None });
        }
        Transformation::Reduce => return unchanged(grammar, "no symbol is useless"),
        Transformation::Stratify => return stratify::run(&grammar, limits),
        Transformation::EmptyRules => {
            (empty_rules::run(&grammar, limits)?, "there is no ε-rule to remove")
        }
        Transformation::UnitRules => (unit_rules::run(&grammar, limits)?, "there is no unit rule"),
        Transformation::LeftRecursion => {
            (without_left_recursion(&grammar, limits, &mut remarks)?, "there is no left recursion")
        }
        Transformation::LeftFactor => {
            (left_factor::run(&grammar, limits)?, "no common prefix can be factored out")
        }
    };
    let Some(rewritten) = rewritten else { return unchanged(grammar, reason) };
    remarks.extend(grammar.has_precedence().then_some(DROPPED_PRECEDENCE));
    Ok(Transformed {
        grammar: plain(rewritten),
        remark: (!remarks.is_empty()).then(|| remarks.join("; ")),
    })
}

pub const DROPPED_PRECEDENCE: &str =
    "precedence does not apply to the new rules, and was dropped; run `stratify` first to keep it";

/// The textbook's algorithm is sure to work only for a grammar with no ε-rules and no cycles. It often
/// works for others, so they are removed only if it has failed.
fn without_left_recursion(
    grammar: &Grammar,
    limits: &Limits,
    remarks: &mut Vec<&str>,
) -> Result<Option<GrammarDraft>, LimitExceeded> {
    let is_recursive =
        |grammar: &Grammar| !left_recursion(grammar, &GrammarSets::of(grammar)).is_empty();
    if !is_recursive(grammar) {
        return Ok(None);
    }
    let draft = left_recursion::run(grammar, limits)?;
    if !is_recursive(&draft.clone().finish()) {
        return Ok(Some(draft));
    }
    let mut grammar = grammar.clone();
    if let Some(draft) = empty_rules::run(&grammar, limits)? {
        remarks.push("the ε-rules hid some left recursion, so they were removed first");
        grammar = plain(draft);
    }
    if !cycles(&grammar, &GrammarSets::of(&grammar)).is_empty()
        && let Some(draft) = unit_rules::run(&grammar, limits)?
    {
        remarks.push("the unit rules formed a cycle, so they were removed first");
        grammar = plain(draft);
    }
    left_recursion::run(&grammar, limits).map(Some)
}

/// Finishes a draft without its useless symbols, its precedence and its `%expect` counts. Those
/// declarations described the old rules.
fn plain(mut draft: GrammarDraft) -> Grammar {
    draft.drop_precedence();
    draft.declarations.settings.expected = Default::default();
    draft.declarations.is_from_ebnf = false;
    reduce(&draft.finish()).expect("the language is kept").grammar
}

fn alternatives(grammar: &Grammar, head: Nonterminal) -> Vec<Rule> {
    grammar.rules_of(head).iter().map(|&rule| grammar.rules[rule].clone()).collect()
}

/// Counts the rules and symbols that a transformation creates, and stops it at the limit.
struct RuleCounter<'a> {
    limits: &'a Limits<'a>,
    work: &'static str,
    rules: usize,
    symbols: usize,
}

impl<'a> RuleCounter<'a> {
    fn new(limits: &'a Limits<'a>, work: &'static str) -> RuleCounter<'a> {
        RuleCounter { limits, work, rules: 0, symbols: 0 }
    }

    fn add_rule(&mut self, length: usize) -> Result<(), LimitExceeded> {
        self.rules += 1;
        self.add_symbols(length)
    }

    fn add_symbols(&mut self, count: usize) -> Result<(), LimitExceeded> {
        self.symbols += count;
        self.limits.allow_rules(self.work, self.rules, self.symbols)
    }
}
