//! Recovery by `error` rules, as in a parser from Bison (the dragon book, section 4.9.4).
//!
//! The parser pops states until one can shift `error`, shifts it, and discards tokens until one fits.
//! Which states are on the stack by then depends on the *default reductions*, which make Yacc's tables
//! small: a state reduces by its commonest rule on every token that has no action. So they are made
//! here too.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::grammar::settings::DefaultReductions;
use crate::grammar::{END, RuleId, Terminal};
use crate::limits::{LimitExceeded, StepBudget};
use crate::parse::ParserOperation;
use crate::parse::shift_reduce::ShiftReduceParser;
use crate::tables::lr::{ACCEPTING, Action, ActionCell, StateId, Winner};
use crate::tables::method::Method;

/// After an error, no other is reported until the parser has shifted this many tokens.
const QUIET_SHIFTS: usize = 3;

/// What a state does when the token's cell is empty.
#[derive(Clone, Copy)]
struct DefaultAction {
    rule: Option<RuleId>,
    /// Whether the state has any other action. If not, the parser does not read the next token yet.
    reads_token: bool,
}

pub fn run(
    parser: &mut ShiftReduceParser,
    error: Terminal,
    budget: &mut StepBudget,
) -> Result<(), LimitExceeded> {
    let (grammar, table) = (parser.grammar, parser.table);
    let settings = &grammar.declarations.settings;
    let mut defaults: IndexVec<StateId, _> = table.automaton.states.iter().map(|_| None).collect();
    let (mut quiet, mut has_read, mut is_checked) = (0_usize, false, false);
    // For each token and state of an error that `yyerrok` let through, the height of the stack.
    let mut earlier = FxHashMap::default();
    while !parser.has_stopped {
        budget.spend(1)?;
        let cell = parser.cell();
        let default =
            *defaults[cell.state].get_or_insert_with(|| default_action(parser, cell.state, error));
        has_read |= default.reads_token;
        let by_default = default.rule.filter(|_| !table.is_forbidden(cell)).map(Action::Reduce);
        let mut action = table.yacc_action(cell).or(by_default);
        if settings.corrects_lookahead
            && default.reads_token
            && !std::mem::replace(&mut is_checked, true)
        {
            action = action
                .filter(|_| parser.trial().read(parser.trial().stack(), cell.token).is_some());
        }
        match action {
            Some(action @ Action::Reduce(rule)) => {
                parser.take(action);
                let own =
                    settings.rules.get(&grammar.rules[rule].span).copied().unwrap_or_default();
                quiet = if own.ends_recovery { 0 } else { quiet };
                if own.clears_lookahead
                    && std::mem::take(&mut has_read)
                    && cell.token != END
                    && !parser.has_stopped
                {
                    parser.discard();
                    is_checked = false;
                }
            }
            Some(action) => {
                parser.take(action);
                (quiet, has_read, is_checked) = (quiet.saturating_sub(1), false, false);
            }
            None => {
                if quiet == 0 {
                    let height = parser.stack.len();
                    let is_repeated = earlier
                        .insert((parser.position, cell.state), height)
                        .is_some_and(|it| it <= height);
                    parser.report_error().is_endless = is_repeated;
                    parser.has_stopped = is_repeated;
                } else {
                    parser.record.steps.push(ParserOperation::Reject.into());
                }
                // The token did not fit after `error` either.
                if quiet == QUIET_SHIFTS {
                    parser.has_stopped = cell.token == END;
                    (!parser.has_stopped).then(|| parser.discard());
                    has_read = false;
                }
                parser.has_stopped = parser.has_stopped || !shift_error(parser, error);
                (quiet, is_checked) = (QUIET_SHIFTS, false);
            }
        }
    }
    Ok(())
}

/// Pops states until one can shift `error`, and shifts it. Returns `false` if none can.
fn shift_error(parser: &mut ShiftReduceParser, error: Terminal) -> bool {
    let shift = |(height, &state): (usize, &StateId)| {
        let action = parser.table.yacc_action(ActionCell { state, token: error });
        Some((height, action.filter(|it| matches!(it, Action::Shift(_)))?))
    };
    let Some((height, action)) = parser.stack.iter().enumerate().rev().find_map(shift) else {
        return false;
    };
    parser.insert(error);
    (height + 1..parser.stack.len()).for_each(|_| parser.pop());
    parser.take(action);
    true
}

fn default_action(parser: &ShiftReduceParser, state: StateId, error: Terminal) -> DefaultAction {
    let ShiftReduceParser { grammar, table, .. } = *parser;
    let usual = if table.method == Method::Lr1 {
        DefaultReductions::Never
    } else {
        DefaultReductions::Most
    };
    let policy = grammar.declarations.settings.default_reductions.unwrap_or(usual);
    let own = &table.automaton.states[state];
    let has_shift =
        state == ACCEPTING || own.transitions.iter().any(|it| it.0.terminal().is_some());
    if let ([rule], false) = (&own.complete[..], has_shift || policy == DefaultReductions::Never) {
        return DefaultAction { rule: Some(*rule), reads_token: false };
    }
    let counts: Vec<(RuleId, usize)> = table
        .yacc_reductions(state)
        .map(|(rule, tokens)| (rule, tokens.count()))
        .filter(|it| it.1 > 0)
        .collect();
    let commonest = counts.iter().rev().max_by_key(|it| it.1).map(|it| it.0);
    let rule = commonest
        .filter(|_| policy == DefaultReductions::Most && !table.shifts(state).contains(error));
    let forbids = table.resolutions_in(state).iter().any(|it| it.winner == Winner::Neither);
    let has_others = !table.shifts(state).is_empty() || counts.len() > 1 || forbids;
    DefaultAction { rule, reads_token: rule.is_none() || has_others }
}
