//! Explains the conflicts of an LR table.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::ambiguity::{self, Ambiguity, Breadth};
use super::costs::CostModel;
use super::operators::{InfixRules, OperatorOverlap};
use super::{
    Conflict, ConflictCause, ConflictChoice, ConflictVerdict, SearchBudget, TableRow, lookahead,
    merging,
};
use crate::grammar::Symbol;
use crate::language::context::{ContextQuery, SentenceContext};
use crate::limits::LimitExceeded;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{Action, ActionCell, LrTable};
use crate::tables::method::Method;
use crate::util::grouping::group_by_key;

/// One search may use the step limit divided by this number, so that one hard cell cannot use it
/// all.
const SEARCHES_PER_BUDGET: usize = 40;
/// If the search finds no ambiguity in one cell, it will probably find none in other cells with the
/// same cause. Their steps are divided again by this number.
const HARD_CAUSE_DIVISOR: usize = 10;
/// A narrow search either succeeds quickly or not at all, so it gets few steps.
const NARROW_STEPS: usize = 300;

struct CellVerdict<'a> {
    cell: ActionCell,
    pair: [Action; 2],
    verdict: ConflictVerdict,
    proof: Option<AmbiguityProof<'a>>,
}

/// The proof that the conflict in a cell is an ambiguity.
enum AmbiguityProof<'a> {
    Search(Box<Ambiguity<'a>>),
    /// The trees of an overlap are built only if the cell is shown.
    Overlap(OperatorOverlap),
}

pub fn explain(analysis: &GrammarAnalysis, method: Method) -> Result<Vec<Conflict>, LimitExceeded> {
    let table = analysis.table(method)?;
    if table.conflicts.is_empty() {
        return Ok(Vec::new());
    }
    // LR(0) and SLR(1) have the same states as LALR(1). Every LALR(1) lookahead really occurs in
    // some sentence, so the searches use that table.
    let exact = analysis.table(method.max(Method::Lalr))?;
    let without_precedence = (!exact.resolutions.is_empty()).then(|| exact.without_precedence());
    let (without_precedence, budget) =
        (without_precedence.as_ref(), SearchBudget(analysis.limits.steps / 2));
    let reserve = analysis.limits.steps / 2 / table.conflicts.len();
    let costs = &CostModel::new(analysis, exact);
    let operators = &InfixRules::of(analysis);
    let mut classifier =
        ConflictClassifier { analysis, costs, operators, table, exact, without_precedence, budget };
    let (mut findings, mut hard_causes) = (Vec::new(), FxHashSet::default());
    for (index, (cell, cause)) in causes(analysis, table).enumerate() {
        (analysis.limits.progress)("conflicts", index);
        let divisor = if hard_causes.contains(&cause) { HARD_CAUSE_DIVISOR } else { 1 };
        // Each cell adds its own share of steps, so the first cells cannot use the whole budget.
        classifier.budget.0 += reserve;
        let finding =
            classifier.cell(cell, analysis.limits.steps / SEARCHES_PER_BUDGET / divisor)?;
        if matches!(finding.verdict, ConflictVerdict::Lookahead(_) | ConflictVerdict::Unknown) {
            hard_causes.insert(cause.clone());
        }
        findings.push(((cause, finding.verdict.key()), finding));
    }
    let groups = group_by_key(findings.into_iter()).into_iter();
    Ok(groups.map(|((cause, _), findings)| classifier.report(cause, findings)).collect())
}

/// Returns each cell that has a conflict, with the cause of the conflict.
pub fn causes(
    analysis: &GrammarAnalysis,
    table: &LrTable,
) -> impl Iterator<Item = (ActionCell, ConflictCause)> {
    let grammar = analysis.grammar;
    table.conflicts.chunk_by(|a, b| a.state == b.state).flat_map(move |row| {
        // The operators are the tokens t of the kernel items `E → E • t β`.
        let mut operators = grammar.no_terminals();
        for &item in &table.automaton.states[row[0].state].kernel {
            if grammar.before_dot(item) == [grammar.head(item).into()] {
                analysis.sets.add_first(grammar.after_dot(item), &mut operators);
            }
        }
        row.iter().map(move |&cell| {
            let rules: SmallVec<[_; 2]> = table.reduced(cell).collect();
            let has_shift = table.shifts(cell.state).contains(cell.token);
            if let ([rule], true) = (&rules[..], has_shift && operators.contains(cell.token))
                && let [_, .., Symbol::Nonterminal(operand)] = grammar.rules[*rule].body[..]
            {
                return (cell, ConflictCause::Operators(operand));
            }
            (cell, ConflictCause::Reductions { rules: rules.into_vec(), has_shift })
        })
    })
}

struct ConflictClassifier<'a> {
    analysis: &'a GrammarAnalysis<'a>,
    costs: &'a CostModel<'a>,
    operators: &'a InfixRules<'a>,
    /// The table whose conflicts are classified.
    table: &'a LrTable,
    /// A table with the same states, in which every lookahead really occurs. The searches use it.
    exact: &'a LrTable,
    /// The table `exact` without precedence. `None` if precedence changes nothing.
    without_precedence: Option<&'a LrTable>,
    budget: SearchBudget,
}

impl<'a> ConflictClassifier<'a> {
    /// The verdict of a cell is the worst verdict of any pair of its actions.
    fn cell(&mut self, cell: ActionCell, steps: usize) -> Result<CellVerdict<'a>, LimitExceeded> {
        let actions: SmallVec<[Action; 2]> = self.table.actions(cell).collect();
        let mut worst: Option<CellVerdict> = None;
        for (index, &second) in actions.iter().enumerate() {
            for &first in &actions[..index] {
                let finding = self.pair(cell, [first, second], steps)?;
                if finding.verdict == ConflictVerdict::Ambiguous
                    || finding.verdict == ConflictVerdict::Unknown && self.budget.take(1).is_none()
                {
                    return Ok(finding);
                }
                if worst
                    .as_ref()
                    .is_none_or(|it| finding.verdict.severity() > it.verdict.severity())
                {
                    worst = Some(finding);
                }
            }
        }
        Ok(worst.expect("a conflict has two actions"))
    }

    fn pair(
        &mut self,
        cell: ActionCell,
        pair: [Action; 2],
        steps: usize,
    ) -> Result<CellVerdict<'a>, LimitExceeded> {
        let ConflictClassifier {
            analysis,
            costs,
            operators,
            table,
            exact,
            without_precedence,
            ref mut budget,
        } = *self;
        let finding = |verdict| CellVerdict { cell, pair, verdict, proof: None };
        for method in
            [Method::Slr, Method::Lalr].into_iter().filter(|&method| method > table.method)
        {
            let stronger = analysis.table(method)?;
            if !pair.iter().all(|&action| stronger.allows(cell, action)) {
                return Ok(finding(ConflictVerdict::Method(method)));
            }
        }
        if exact.reachability(&analysis.sets, cell.state).distance.is_none() {
            return Ok(finding(ConflictVerdict::Unknown));
        }
        if let Some(overlap) = operators.overlap(exact, cell, pair) {
            return Ok(CellVerdict {
                proof: Some(AmbiguityProof::Overlap(overlap)),
                ..finding(ConflictVerdict::Ambiguous)
            });
        }
        if let (Method::Lalr | Method::Ielr, [Action::Reduce(a), Action::Reduce(b)]) =
            (exact.method, pair)
            && budget.lend(steps, |it| merging::causes_conflict(analysis, exact, cell, [a, b], it))
                == Some(true)
        {
            return Ok(finding(ConflictVerdict::Method(Method::Lr1)));
        }
        // The best example is one whose two trees precedence allows. But the verdict is about the
        // rules, so an example that ignores precedence is also a proof.
        let narrow = (exact, Breadth::Narrow, steps.min(NARROW_STEPS));
        let full = [exact]
            .into_iter()
            .chain(without_precedence)
            .map(|table| (table, Breadth::Full, steps));
        for (table, breadth, steps) in [narrow].into_iter().chain(full) {
            let ambiguity =
                budget.lend(steps, |it| ambiguity::search(costs, table, cell, pair, breadth, it));
            if let Some(ambiguity) = ambiguity {
                let proof = Some(AmbiguityProof::Search(ambiguity.into()));
                return Ok(CellVerdict { proof, ..finding(ConflictVerdict::Ambiguous) });
            }
        }
        let rules_alone = without_precedence.unwrap_or(exact);
        let tokens = budget
            .lend(steps, |it| lookahead::tokens_needed(analysis, rules_alone, cell, pair, it));
        Ok(finding(tokens.map_or(ConflictVerdict::Unknown, ConflictVerdict::Lookahead)))
    }

    /// Makes one report for all the cells. It shows the cell with the worst verdict and the
    /// simplest example.
    fn report(&self, cause: ConflictCause, mut findings: Vec<CellVerdict>) -> Conflict {
        let ConflictClassifier { analysis, costs, exact, .. } = *self;
        let simplest = (0..findings.len()).min_by_key(|&index| {
            let CellVerdict { cell, pair, verdict, proof } = &findings[index];
            let is_real = exact.actions(*cell).any(|action| pair.contains(&action));
            let distance =
                exact.reachability(&analysis.sets, cell.state).distance.unwrap_or(u32::MAX);
            let tokens = match proof {
                Some(AmbiguityProof::Search(ambiguity)) => ambiguity.tokens,
                Some(AmbiguityProof::Overlap(overlap)) => overlap.tokens,
                None => distance,
            };
            (Reverse(verdict.severity()), !is_real, tokens)
        });
        findings[..=simplest.unwrap_or_default()].rotate_right(1);

        let CellVerdict { cell, pair, mut verdict, ref mut proof } = findings[0];
        let example = |action, next_token| {
            let place = ContextQuery {
                next_token,
                ..ContextQuery::of_action(analysis.grammar, exact, cell, action)
            };
            SentenceContext::find(analysis, &place)?.example()
        };
        // A narrow search may have missed a shorter example.
        let budget = &mut SearchBudget(NARROW_STEPS * 10);
        let mut second_look = || ambiguity::search(costs, exact, cell, pair, Breadth::Full, budget);
        let candidates = match proof.take() {
            Some(AmbiguityProof::Search(ambiguity)) => [Some(*ambiguity), second_look()],
            // The search goes first, because only it checks that precedence allows both trees.
            Some(AmbiguityProof::Overlap(overlap)) => {
                [second_look(), Some(self.operators.ambiguity(exact, cell, overlap))]
            }
            None => [None, None],
        };
        let mut examples = match candidates.iter().flatten().min_by_key(|it| it.tokens) {
            Some(ambiguity) => ambiguity.examples(analysis),
            None => pair.map(|action| example(action, Some(cell.token))),
        };
        if verdict == ConflictVerdict::Ambiguous && examples.iter().any(Option::is_none) {
            verdict = ConflictVerdict::Unknown;
        } else if examples.iter().all(Option::is_none) {
            // The token can follow neither rule. LR(0) ignores the token, so the example only has
            // to reach the state.
            examples = pair.map(|action| example(action, None));
        }
        let [first, second] = examples;
        let choices =
            [(ConflictChoice::Take(pair[0]), first), (ConflictChoice::Take(pair[1]), second)];
        let cells =
            findings.iter().map(|it| (TableRow::State(it.cell.state), it.cell.token)).collect();
        Conflict { cause, verdict, cells, choices }
    }
}
