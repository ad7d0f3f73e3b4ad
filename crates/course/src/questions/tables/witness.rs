//! Finds an input that a student's table gets wrong, by running it beside the right table.

use std::collections::{BTreeSet, VecDeque};

use ublc_source::wording::series;
use ublc_workbench::grammar::derivation::Derivation;
use ublc_workbench::grammar::{END, Grammar, Item, Symbol, Terminal};
use ublc_workbench::language::context::{ContextQuery, SentenceContext};
use ublc_workbench::language::difference::shortest_within_limits;
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::marking::lines::ParserMove;
use ublc_workbench::parse::accepts;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;

use super::cells::{Entry, ParseTable, Step, is_accepting, spell_move};

const SHORTEST: usize = 30;
/// An entry that does not belong is reached only by an input with an error, so the shortest of the
/// sentences are also tried with one token changed.
const MOST_CHANGED: usize = 40;

/// A sentence for each entry of the right table, and some short ones.
fn sentences(
    analysis: &GrammarAnalysis,
    method: Method,
    right: &ParseTable,
) -> Result<BTreeSet<Vec<Terminal>>, LimitExceeded> {
    let (grammar, table) = (analysis.grammar, analysis.table_if_lr(method)?);
    let mut sentences: BTreeSet<_> =
        shortest_within_limits(analysis, SHORTEST)?.0.into_iter().collect();
    for (row, cells) in right.rows.iter().enumerate() {
        for (&column, entry) in right
            .columns
            .iter()
            .zip(cells)
            .flat_map(|(column, cell)| cell.iter().map(move |it| (column, *it)))
        {
            let items = match (entry, table) {
                (Entry::Apply(rule), None) => vec![Item::new(rule, 0)],
                (Entry::Apply(rule), Some(_)) => vec![grammar.completed(rule)],
                (Entry::Go(target), Some(table)) => {
                    table.automaton.states[target].kernel.iter().map(|it| it.retreated()).collect()
                }
                _ => continue,
            };
            let stack = vec![vec![if table.is_some() { row } else { 0 }.into()]];
            let query = ContextQuery { table, stack, items, next_token: column.terminal() };
            let example = SentenceContext::find(analysis, &query).and_then(|it| it.example());
            sentences.extend(example.map(|it| Derivation::sentence(&it.tree)));
        }
    }
    Ok(sentences)
}

fn inputs(grammar: &Grammar, sentences: BTreeSet<Vec<Terminal>>) -> Vec<Vec<Terminal>> {
    let mut sentences = Vec::from_iter(sentences);
    sentences.sort_by_key(Vec::len);
    let (alphabet, mut changed) = (grammar.alphabet(), BTreeSet::new());
    for sentence in sentences.iter().take(MOST_CHANGED) {
        for at in 0..=sentence.len() {
            let (before, after) = sentence.split_at(at);
            let later = after.get(1..).unwrap_or_default();
            changed.extend([before.to_vec(), [before, later].concat()]);
            for token in alphabet.iter().filter(|&it| it != END) {
                changed.extend([after, later].map(|rest| [before, &[token], rest].concat()));
            }
        }
    }
    let mut changed = Vec::from_iter(changed);
    changed.sort_by_key(Vec::len);
    [sentences, changed].concat()
}

/// Runs both parsers together. Returns the position of the first token at which their moves differ,
/// and the moves of each.
fn first_difference(
    grammar: &Grammar,
    tables: [&ParseTable; 2],
    input: &[Terminal],
) -> Option<(usize, [Vec<ParserMove>; 2])> {
    /// Left recursion in an LL(1) table never ends.
    const STEPS_PER_TOKEN: usize = 20;
    let mut queue = VecDeque::from([tables.map(|it| it.first_configuration(grammar))]);
    for _ in 0..STEPS_PER_TOKEN * (input.len() + 1) {
        let from = queue.pop_front()?;
        let [own, right] = [0, 1].map(|side| tables[side].steps(grammar, &from[side], input));
        let moves =
            [&own, &right].map(|steps| steps.iter().map(|it: &Step| it.0).collect::<Vec<_>>());
        if moves[0] != moves[1] {
            return Some((from[0].position, moves));
        }
        queue
            .extend(own.into_iter().zip(right).filter_map(|(own, right)| Some([own.1?, right.1?])));
    }
    None
}

/// Prefers an input with the wrong verdict to one that only has wrong moves.
pub fn find(
    analysis: &GrammarAnalysis,
    method: Method,
    own: &ParseTable,
    right: &ParseTable,
) -> Result<String, LimitExceeded> {
    /// Once the moves have differed this often, a wrong verdict is unlikely to turn up.
    const MOST_DIFFERENCES: usize = 200;
    let (grammar, budget) =
        (analysis.grammar, &mut analysis.limits.budget("the search for an example"));
    let inputs = inputs(grammar, sentences(analysis, method, right)?);
    let differences =
        inputs.iter().filter_map(|it| Some((it, first_difference(grammar, [own, right], it)?)));
    let mut other_moves = None;
    for (input, (position, moves)) in differences.take(MOST_DIFFERENCES) {
        let (runs, is_complete) = own.runs(grammar, input);
        // An LL(1) table has no precedence, but a sentence is what the grammar's own parser accepts.
        let is_sentence = match method {
            Method::Ll1 => !ublc_workbench::parse::every_tree(analysis, input, 1)?.is_empty(),
            _ => accepts(analysis, method, input, budget)?,
        };
        let (is_accepted, text) = (runs.iter().any(|it| is_accepting(it)), grammar.spell(input));
        let [own_moves, right_moves] = moves.map(|moves| {
            let moves = moves
                .into_iter()
                .map(|it| format!("`{}`", spell_move(grammar, method != Method::Ll1, it)));
            series(moves.collect(), "or")
        });
        let token = grammar.name(input.get(position).map_or(Symbol::from(END), |&it| it.into()));
        let detail = format!(
            "at token {}, `{token}`, it gives {own_moves} and the right table gives {right_moves}",
            position + 1
        );
        match (is_sentence, is_accepted) {
            (true, false) if is_complete => {
                return Ok(format!("Your table rejects the sentence `{text}`: {detail}."));
            }
            (false, true) => {
                return Ok(format!("Your table accepts `{text}`, which is no sentence: {detail}."));
            }
            _ => other_moves
                .get_or_insert(format!("Your table makes a wrong move on `{text}`: {detail}.")),
        };
    }
    let tried = inputs.len();
    Ok(other_moves.unwrap_or(format!(
        "Your table still makes the right moves on all {tried} inputs that were tried."
    )))
}
