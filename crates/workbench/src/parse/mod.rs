//! Table-driven parsers, which keep a [`record`] of each step.
//!
//! Read [`scanner`] first, and then [`predictive`] for LL(1) and [`shift_reduce`] for LR. [`trial`]
//! tries tokens on a stack without changing it, and [`recovery`] goes on after an error. [`overlaps`]
//! finds the texts that several of a scanner's patterns match.
//!
//! At a conflict, a parser takes the first action of the cell, as Yacc does. If the parse then
//! fails, the general parser in [`earley`] searches for a tree. The table-driven parser runs again
//! and follows that tree.

mod earley;
pub mod overlaps;
mod predictive;
mod record;
pub mod recovery;
mod scanner;
mod shift_reduce;
pub mod trial;

use crate::grammar::Terminal;
use crate::grammar::derivation::Derivation;
use crate::limits::{LimitExceeded, StepBudget};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::method::Method;
pub use earley::tokens_read;
pub use record::{ParseRecord, ParseStep, ParserOperation, SkippedText, SyntaxError};
pub use scanner::{
    InputToken, Matcher, Scanned, WholeScan, check_pattern, scan_names, scan_text,
    scan_whole_names, scan_whole_text,
};

pub fn parse(
    analysis: &GrammarAnalysis,
    method: Method,
    input: &[Terminal],
) -> Result<ParseRecord, LimitExceeded> {
    let mut record =
        parse_within(analysis, method, input, &mut analysis.limits.budget("the parse"))?;
    let table = analysis.table_if_lr(method)?;
    let is_deterministic = table
        .map_or_else(|| analysis.ll_table().conflicts.is_empty(), |it| it.conflicts.is_empty());
    // Other choices may read further than the first ones, or allow other tokens.
    if let [error] = &mut record.errors[..]
        && !is_deterministic
        && let Ok((position, expected)) = earley::dead_end(analysis, table, input)
    {
        error.state = error.state.filter(|_| position == error.position);
        (error.position, error.expected) = (position, expected);
    }
    Ok(record)
}

/// Whether the input is a sentence. The caller gives the budget, so that many parses can share it.
pub fn accepts(
    analysis: &GrammarAnalysis,
    method: Method,
    input: &[Terminal],
    budget: &mut StepBudget,
) -> Result<bool, LimitExceeded> {
    Ok(parse_within(analysis, method, input, budget)?.tree().is_some())
}

/// The first `most` trees that the rules allow.
pub fn every_tree(
    analysis: &GrammarAnalysis,
    input: &[Terminal],
    most: usize,
) -> Result<Vec<Derivation>, LimitExceeded> {
    let budget = &mut analysis.limits.budget("the search for parse trees");
    earley::trees(analysis, None, input, most, budget)
}

/// The first `most` trees that precedence allows. `method` must be an LR method.
pub fn allowed_trees(
    analysis: &GrammarAnalysis,
    method: Method,
    input: &[Terminal],
    most: usize,
    budget: &mut StepBudget,
) -> Result<Vec<Derivation>, LimitExceeded> {
    let table = analysis.table(method)?;
    if table.conflicts.is_empty() {
        let record = shift_reduce::run(analysis, table, input, None, budget)?;
        return Ok(record.tree().into_iter().cloned().collect());
    }
    earley::trees(analysis, Some(table), input, most, budget)
}

/// Returns two trees of the input, if precedence allows more than one. `method` must be an LR
/// method.
pub fn two_trees(
    analysis: &GrammarAnalysis,
    method: Method,
    input: &[Terminal],
) -> Result<Option<[Derivation; 2]>, LimitExceeded> {
    let budget = &mut analysis.limits.budget("the search for a second parse tree");
    Ok(allowed_trees(analysis, method, input, 2, budget)?.try_into().ok())
}

fn parse_within(
    analysis: &GrammarAnalysis,
    method: Method,
    input: &[Terminal],
    budget: &mut StepBudget,
) -> Result<ParseRecord, LimitExceeded> {
    let table = analysis.table_if_lr(method)?;
    let run = |guide: Option<&Derivation>, budget: &mut StepBudget| match table {
        Some(table) => shift_reduce::run(analysis, table, input, guide, budget),
        None => predictive::run(analysis, input, guide, None, budget),
    };
    let first_try = run(None, budget)?;
    if first_try.tree().is_some() || !first_try.made_choices() {
        return Ok(first_try);
    }
    match earley::trees(analysis, table, input, 1, budget)?.first() {
        Some(guide) => run(Some(guide), budget),
        None => Ok(first_try),
    }
}
