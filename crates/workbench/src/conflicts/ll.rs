//! Explains the conflicts of an LL(1) table. Their verdicts come from the LR conflicts of the same
//! rules.

use super::{Conflict, ConflictCause, ConflictChoice, ConflictVerdict, TableRow, lr};
use crate::grammar::{END, Grammar, Item, Nonterminal, RuleId, Terminal};
use crate::language::context::{ContextQuery, Example, SentenceContext};
use crate::sets::recursion::{RecursionCycle, left_recursion};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::method::Method;

/// The reason why a cell of the LL(1) table has several rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LlConflictKind {
    LeftRecursion,
    /// A FIRST/FIRST conflict: two rules can start with the token.
    First,
    /// A FIRST/FOLLOW conflict: one rule is nullable, and the token can follow the nonterminal.
    Follow,
}

/// Returns the kind of a conflict, and the two rules that show it best. `recursion_cycles` is the
/// left recursion of the grammar.
pub fn ll_conflict_kind(
    analysis: &GrammarAnalysis,
    recursion_cycles: &[RecursionCycle],
    head: Nonterminal,
    token: Terminal,
) -> (LlConflictKind, [RuleId; 2]) {
    let GrammarAnalysis { grammar, sets, .. } = analysis;
    let cycle = recursion_cycles.iter().find(|cycle| cycle.contains(head));
    let recurs = |rule: RuleId| {
        let mut leading = sets
            .leading_symbols(&grammar.rules[rule].body)
            .iter()
            .filter_map(|it| it.nonterminal());
        cycle.is_some_and(|cycle| leading.any(|it| cycle.contains(it)))
    };
    let starts = |rule: RuleId| sets.can_start(&grammar.rules[rule].body, token);
    let mut rules = analysis.ll_table().cell(grammar, head, token);
    rules.sort_by_key(|&rule| (!recurs(rule), !starts(rule)));
    let second = rules[1..].iter().copied().find(|&rule| !recurs(rule)).unwrap_or(rules[1]);
    let kind = match rules[0] {
        first if recurs(first) => LlConflictKind::LeftRecursion,
        _ if starts(second) => LlConflictKind::First,
        _ => LlConflictKind::Follow,
    };
    (kind, [rules[0], second])
}

pub fn explain(analysis: &GrammarAnalysis) -> Vec<Conflict> {
    let (grammar, cells) = (analysis.grammar, &analysis.ll_table().conflicts);
    if cells.is_empty() {
        return Vec::new();
    }
    let mut draft = grammar.draft();
    draft.drop_precedence();
    let plain = draft.finish();
    let bottom_up = lr::explain(&GrammarAnalysis::new(&plain, analysis.limits), Method::Lalr).ok();
    let recursion_cycles = left_recursion(grammar, &analysis.sets);

    let mut conflicts: Vec<Conflict> = Vec::new();
    for row in cells.chunk_by(|a, b| a.0 == b.0) {
        (analysis.limits.progress)("conflicts", conflicts.len());
        let head = row[0].0;
        let mut kinds: Vec<_> = row
            .iter()
            .map(|&(_, token)| (ll_conflict_kind(analysis, &recursion_cycles, head, token), token))
            .collect();
        // The first token of a rule's shortest string gives the shortest example.
        let opens = |rule: RuleId| analysis.sets.shortest.first(&grammar.rules[rule].body);
        kinds.sort_by_key(|&((kind, rules), token)| {
            (kind, !rules.map(opens).contains(&Some(token)))
        });
        for group in kinds.chunk_by(|a, b| a.0.0 == b.0.0) {
            let ((kind, rules), token) = group[0];
            let choices = rules.map(|rule| {
                let place = ContextQuery::anywhere(vec![Item::new(rule, 0)], Some(token));
                (
                    ConflictChoice::Predict(rule),
                    SentenceContext::find(analysis, &place).and_then(|it| it.example()),
                )
            });
            let verdict = bottom_up
                .as_ref()
                .map_or(ConflictVerdict::Unknown, |it| verdict_without_proof(grammar, head, it));
            let cells = group.iter().map(|it| (TableRow::Nonterminal(head), it.1)).collect();
            let cause = ConflictCause::Prediction(head, kind);
            conflicts.push(Conflict { cause, verdict, cells, choices });
        }
    }

    for proof in
        bottom_up.into_iter().flatten().filter(|it| it.verdict == ConflictVerdict::Ambiguous)
    {
        if let [(_, Some(first)), (_, Some(second))] = &proof.choices {
            mark_ambiguous(grammar, [first, second], &mut conflicts);
        }
    }
    conflicts
}

/// Two leftmost derivations of one sentence first differ at a cell that has two rules. Marks the
/// conflict of that cell as ambiguous, with the two derivations as its examples.
fn mark_ambiguous(grammar: &Grammar, examples: [&Example; 2], conflicts: &mut [Conflict]) {
    let (rules, position) = first_difference(grammar, examples);
    let token = examples[0].tree.sentence().get(position).copied().unwrap_or(END);
    let cell = (TableRow::Nonterminal(grammar.rules[rules[0]].head), token);
    for conflict in conflicts.iter_mut().filter(|it| it.verdict != ConflictVerdict::Ambiguous) {
        let Some(index) = conflict.cells.iter().position(|&other| other == cell) else { continue };
        conflict.cells[..=index].rotate_right(1);
        conflict.verdict = ConflictVerdict::Ambiguous;
        conflict.choices = [0, 1].map(|side| {
            (
                ConflictChoice::Predict(rules[side]),
                Some(Example { position, ..examples[side].clone() }),
            )
        });
    }
}

/// If no LALR(1) conflict involves the nonterminal, then LALR(1) does not have this conflict.
fn verdict_without_proof(
    grammar: &Grammar,
    head: Nonterminal,
    bottom_up: &[Conflict],
) -> ConflictVerdict {
    let concerns = |conflict: &&Conflict| match &conflict.cause {
        ConflictCause::Reductions { rules, .. } => {
            rules.iter().any(|&rule| grammar.rules[rule].head == head)
        }
        ConflictCause::Operators(nonterminal) | ConflictCause::Prediction(nonterminal, _) => {
            *nonterminal == head
        }
    };
    let verdicts = bottom_up.iter().filter(concerns).map(|conflict| conflict.verdict);
    match verdicts.max_by_key(|verdict| verdict.severity()) {
        None => ConflictVerdict::Method(Method::Lalr),
        Some(ConflictVerdict::Ambiguous) => ConflictVerdict::Unknown,
        Some(verdict) => verdict,
    }
}

/// Returns the first rules in which two trees differ, in preorder, and the number of tokens before
/// them.
fn first_difference(grammar: &Grammar, examples: [&Example; 2]) -> ([RuleId; 2], usize) {
    let [first, second] = examples.map(|example| example.tree.nodes(grammar));
    let (mut waiting, mut position) = (vec![(first.len() - 1, second.len() - 1)], 0);
    while let Some((a, b)) = waiting.pop() {
        match (first[a].rule, second[b].rule) {
            (Some(one), Some(other)) if one != other => return ([one, other], position),
            (None, _) => position += 1,
            _ => waiting.extend(
                first[a].children.iter().copied().zip(second[b].children.iter().copied()).rev(),
            ),
        }
    }
    unreachable!("the trees differ")
}
