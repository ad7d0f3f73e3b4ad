//! Parsers that go on after a syntax error. The grammar and the method decide how.
//!
//! | Read | For |
//! | --- | --- |
//! | [`predictive`](super::predictive) | panic mode, for LL(1) |
//! | [`yacc`] | rules with Yacc's `error` |
//! | [`lalrpop`] | rules with LALRPOP's `!` |
//! | [`repair`] | the cheapest change to the input, for an LR grammar with no such rules |

mod lalrpop;
pub mod repair;
mod yacc;

use super::shift_reduce::ShiftReduceParser;
use super::{ParseRecord, parse, predictive};
use crate::grammar::{Grammar, Notation, Terminal};
use crate::limits::LimitExceeded;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::method::Method;
pub use repair::Repair;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecoveryStrategy {
    PanicMode,
    YaccRules,
    LalrpopRules,
    CheapestRepair,
}

impl RecoveryStrategy {
    /// Returns the name that JSON uses.
    pub fn key(self) -> &'static str {
        ["panic", "yacc", "lalrpop", "repair"][self as usize]
    }
}

/// Parses the input, and recovers from its errors. At a conflict the parser takes the first action.
pub fn parse_with_recovery(
    analysis: &GrammarAnalysis,
    method: Method,
    input: &[Terminal],
) -> Result<ParseRecord, LimitExceeded> {
    let (grammar, budget) = (analysis.grammar, &mut analysis.limits.budget("the parse"));
    let (table, error) = (analysis.table_if_lr(method)?, error_token(grammar));
    // Error rules are there for a generator's parser, so the steps are always that parser's.
    if table.and(error).is_none() {
        let record = parse(analysis, method, input)?;
        if record.tree().is_some() {
            return Ok(record);
        }
    }
    let Some(table) = table else {
        return predictive::run(analysis, input, None, Some(RecoveryStrategy::PanicMode), budget);
    };
    let mut parser = ShiftReduceParser::new(grammar, table, input);
    let strategy = match error {
        Some(error) if grammar.declarations.notation == Notation::Lalrpop => {
            lalrpop::run(&mut parser, error, budget)?;
            RecoveryStrategy::LalrpopRules
        }
        Some(error) => {
            yacc::run(&mut parser, error, budget)?;
            RecoveryStrategy::YaccRules
        }
        None => {
            repair::run(&mut parser, analysis, budget)?;
            RecoveryStrategy::CheapestRepair
        }
    };
    Ok(ParseRecord { strategy: Some(strategy), ..parser.record })
}

/// Returns the terminal of the grammar's error rules. The textbooks write it as Yacc does.
fn error_token(grammar: &Grammar) -> Option<Terminal> {
    let is_textbook = grammar.declarations.notation == Notation::Textbook;
    let is_error = |&it: &Terminal| {
        grammar.terminals[it].is_error || is_textbook && grammar.name(it) == "error"
    };
    grammar.alphabet().iter().find(is_error)
}
