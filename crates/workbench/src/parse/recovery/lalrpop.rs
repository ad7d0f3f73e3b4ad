//! Recovery by `!` rules, as in a parser from LALRPOP.
//!
//! It differs from Yacc's in three ways. The parser first makes the reductions that `!` allows. It
//! shifts `!` only in a state from which the next token can then be read. And it reports every error,
//! however close it is to the last.

use crate::grammar::{END, Terminal};
use crate::limits::{LimitExceeded, StepBudget};
use crate::parse::shift_reduce::ShiftReduceParser;
use crate::tables::lr::{Action, ActionCell};

pub fn run(
    parser: &mut ShiftReduceParser,
    error: Terminal,
    budget: &mut StepBudget,
) -> Result<(), LimitExceeded> {
    while !parser.has_stopped {
        budget.spend(1)?;
        match parser.table.actions(parser.cell()).next() {
            Some(action) => parser.take(action),
            None => recover(parser, error, budget)?,
        }
    }
    Ok(())
}

fn recover(
    parser: &mut ShiftReduceParser,
    error: Terminal,
    budget: &mut StepBudget,
) -> Result<(), LimitExceeded> {
    parser.report_error();
    parser.insert(error);
    while !parser.has_stopped
        && let Some(action @ Action::Reduce(_)) = parser.table.actions(parser.cell()).next()
    {
        budget.spend(1)?;
        parser.take(action);
    }
    while !parser.has_stopped {
        budget.spend(parser.stack.len())?;
        let (trial, token) = (parser.trial(), parser.next_token());
        let found = (1..=parser.stack.len()).rev().find_map(|height| {
            let cell = ActionCell { state: parser.stack[height - 1], token: error };
            let action @ Action::Shift(target) = parser.table.actions(cell).next()? else {
                return None;
            };
            trial.read(trial.stack_with(height, target), token).map(|_| (height, action))
        });
        match found {
            Some((height, action)) => {
                (height..parser.stack.len()).for_each(|_| parser.pop());
                parser.take(action);
                break;
            }
            None if token == END => parser.has_stopped = true,
            None => parser.discard(),
        }
    }
    Ok(())
}
