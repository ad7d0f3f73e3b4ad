//! The LL(1) predictive parser (the dragon book, algorithm 4.34), with recovery in panic mode
//! (section 4.4.5).

use super::recovery::RecoveryStrategy;
use super::{ParseRecord, ParseStep, ParserOperation};
use crate::grammar::derivation::{Derivation, Move};
use crate::grammar::terminal_set::TerminalSet;
use crate::grammar::{END, Nonterminal, Symbol, Terminal};
use crate::limits::{LimitExceeded, StepBudget};
use crate::tables::analysis::GrammarAnalysis;

/// Parses the input. If a `guide` is given, the parser predicts the rules of that tree. With no
/// `strategy`, it stops at the first error.
pub fn run(
    analysis: &GrammarAnalysis,
    input: &[Terminal],
    guide: Option<&Derivation>,
    strategy: Option<RecoveryStrategy>,
    budget: &mut StepBudget,
) -> Result<ParseRecord, LimitExceeded> {
    let (grammar, table) = (analysis.grammar, analysis.ll_table());
    let mut guided_rules = guide.map(|guide| guide.leftmost(grammar).into_iter());
    let mut record =
        ParseRecord { was_guided: guide.is_some(), strategy, ..ParseRecord::default() };
    // Below the symbols of each predicted body, the stack holds the move that finishes the rule's
    // node.
    let (mut stack, mut position) = (vec![Move::Leaf(grammar.start().into())], 0);
    let mut tree = Derivation::default();
    // The unfinished nonterminals that have matched no token yet.
    let mut unread: Vec<Nonterminal> = Vec::new();
    // FIRST of the nonterminals that were expanded since the last match.
    let mut passed = grammar.no_terminals();
    // Further errors before the next match are part of the same mistake.
    let mut is_recovering = false;
    loop {
        budget.spend(1)?;
        let token = input.get(position).copied().unwrap_or(END);
        let mut is_endless = false;
        match stack.last().copied() {
            None if token == END => {
                record.steps.push(ParserOperation::Accept.into());
                return Ok(ParseRecord { final_tree: Some(tree), ..record });
            }
            Some(Move::Reduce(_)) => {
                tree.moves.extend(stack.pop());
                unread.pop();
                continue;
            }
            Some(Move::Leaf(Symbol::Terminal(wanted))) if wanted == token => {
                record.steps.push(ParserOperation::Match.into());
                record.leaves.push((token != END).then_some(position));
                tree.moves.extend(stack.pop());
                position = input.len().min(position + 1);
                (passed, is_recovering) = (grammar.no_terminals(), false);
                unread.clear();
                continue;
            }
            Some(Move::Leaf(Symbol::Nonterminal(head))) => {
                let cell = table.cell(grammar, head, token);
                is_endless = guide.is_none() && unread.contains(&head) && !cell.is_empty();
                let rule = guided_rules.as_mut().map_or(cell.first().copied(), Iterator::next);
                if let Some(rule) = rule.filter(|_| !is_endless) {
                    let step = ParserOperation::Predict(rule).into();
                    record.steps.push(ParseStep { is_choice: cell.len() > 1, ..step });
                    passed.add(&analysis.sets.first[head]);
                    unread.push(head);
                    stack.pop();
                    stack.push(Move::Reduce(rule));
                    stack.extend(grammar.rules[rule].body.iter().rev().map(|&it| Move::Leaf(it)));
                    continue;
                }
            }
            _ => {}
        }

        if !std::mem::replace(&mut is_recovering, true) || is_endless {
            let expected = expected(analysis, &stack, passed.clone());
            record.add_error(position, None, expected).is_endless = is_endless;
        }
        if strategy.is_none() || is_endless {
            return Ok(record);
        } else if should_pop(analysis, &stack, token) {
            record.steps.push(ParserOperation::Pop.into());
            record.leaves.extend(
                matches!(stack.last(), Some(Move::Leaf(Symbol::Terminal(_)))).then_some(None),
            );
            tree.moves.extend(stack.pop());
        } else {
            record.steps.push(ParserOperation::Discard.into());
            position += 1;
            unread.clear();
        }
    }
}

/// The symbols that the parser still has to find, from the top of the stack.
fn symbols(stack: &[Move]) -> impl Iterator<Item = Symbol> {
    stack
        .iter()
        .rev()
        .filter_map(|it| if let Move::Leaf(symbol) = *it { Some(symbol) } else { None })
}

/// Adds FIRST of the stack to `tokens`. That is exact, where the row of the table has all of FOLLOW.
fn expected(analysis: &GrammarAnalysis, stack: &[Move], mut tokens: TerminalSet) -> TerminalSet {
    if symbols(stack).all(|symbol| analysis.sets.add_first(&[symbol], &mut tokens)) {
        tokens.insert(END);
    }
    let terminals = analysis.grammar.terminals.iter_enumerated();
    terminals.filter(|it| it.1.is_error).for_each(|(terminal, _)| tokens.remove(terminal));
    tokens
}

/// Panic mode either gives up the symbol on top of the stack, or skips the token. It gives up a
/// terminal at once, and a nonterminal at a token of its synchronising set. It keeps the last
/// nonterminal, because nothing could read the rest of the input without it.
fn should_pop(analysis: &GrammarAnalysis, stack: &[Move], token: Terminal) -> bool {
    let mut symbols = symbols(stack);
    match symbols.next() {
        None => false,
        Some(Symbol::Nonterminal(head)) if token != END => {
            analysis
                .ll_table()
                .synchronising(analysis.grammar, &analysis.sets, head)
                .contains(token)
                && symbols.next().is_some()
        }
        Some(_) => true,
    }
}
