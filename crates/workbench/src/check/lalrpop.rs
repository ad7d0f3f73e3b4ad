//! LALRPOP's verdict on the conflicts of one start symbol.

use ublc_source::Diagnostic;

use crate::grammar::{Grammar, Nonterminal};
use crate::limits::{LimitExceeded, Limits};
use crate::sets::shortest::Shortest;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::lane_table;
use crate::tables::method::Method;

/// Whether LALRPOP builds the parser. `method` becomes the one whose table shows why, or why not.
pub fn judge(
    written: &Grammar,
    analysis: &GrammarAnalysis,
    method: &mut Method,
    messages: &mut Vec<Diagnostic>,
) -> Result<bool, LimitExceeded> {
    let (start, limits) = (analysis.grammar.start(), analysis.limits);
    let is_built = builds(analysis)?;
    let shortest = Shortest::of(written);
    if written.rules.iter().flat_map(|it| &it.body).any(|&it| !shortest.is_productive(it)) {
        let refusal = check_useless_rules(written, start, limits)?;
        if refusal.is_some() == is_built {
            let is_built = refusal.is_none();
            messages.extend(refusal);
            return Ok(is_built);
        }
    }
    if !is_built && analysis.table(*method)?.conflicts.is_empty() {
        *method = Method::Lalr;
    }
    Ok(is_built)
}

fn builds(analysis: &GrammarAnalysis) -> Result<bool, LimitExceeded> {
    lane_table::succeeds(
        analysis.grammar,
        &analysis.sets,
        analysis.table(Method::Lalr)?,
        &analysis.limits,
    )
}

/// LALRPOP keeps the rules that derive no sentence. Returns an error if it then has a conflict.
pub fn check_useless_rules(
    written: &Grammar,
    start: Nonterminal,
    limits: Limits,
) -> Result<Option<Diagnostic>, LimitExceeded> {
    let grammar = &written.starting_at(start);
    let analysis = &GrammarAnalysis::new(grammar, limits);
    let table = analysis.table(Method::Lalr)?;
    let Some(&cell) = table.conflicts.first().filter(|_| builds(analysis) != Ok(true)) else {
        return Ok(None);
    };
    let rule = table.reduced(cell).next().expect("a conflict has a reduction");
    let message = format!(
        "LALRPOP has a conflict on `{}`, because it keeps the rules that derive no sentence",
        grammar.name(cell.token)
    );
    let error = Diagnostic::error("conflict", grammar.rules[rule].span, message);
    Ok(Some(error.label(format!("reduce {}", grammar.spell_item(grammar.completed(rule))))))
}
