//! Writes LALRPOP's `#[precedence]` and `#[assoc]` on the operators of a nonterminal.
//!
//! The levels are, from the tightest: operands, postfix operators, prefix operators, and the binary
//! operators in their usual order. That order keeps every sentence. LALRPOP also gives a level to the `E`
//! of `"(" E ")"`, which would lose `(a + b)`, so such a use goes through a second nonterminal.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ublc_source::Edit;

use super::usual::{UNKNOWN_RANK, usual_associativity, usual_rank};
use super::{Candidate, Fixer, GrammarChange};
use crate::conflicts::{Conflict, ConflictCause};
use crate::grammar::{Associativity, Grammar, Symbol};
use crate::read::lalrpop::ast::{LalrpopSymbol, LalrpopSymbolKind, find};
use crate::sets::useless::reduce;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Operand,
    Postfix,
    Prefix,
    /// The usual level of the operator, and its associativity.
    Binary(Reverse<usize>, &'static str),
}

pub(super) fn rewrite(fixer: &Fixer, conflict: &Conflict) -> Option<Candidate> {
    let (grammar, ConflictCause::Operators(head)) = (fixer.analysis.grammar, &conflict.cause)
    else {
        return None;
    };
    let definition = fixer
        .lalrpop()?
        .definitions
        .iter()
        .find(|it| it.span == grammar.nonterminals[*head].span)?;
    if !definition.parameters.is_empty()
        || definition.alternatives.iter().any(|it| find(&it.attributes, "precedence").is_some())
    {
        return None;
    }
    let is_own = |symbol: &&LalrpopSymbol| matches!(&symbol.form, LalrpopSymbolKind::Name(it) if *it == definition.name);
    let any = grammar.draft().names().numbered(&format!("Any{}", definition.name));
    let (mut edits, mut levels) = (Vec::new(), BTreeMap::<Level, (Vec<_>, Vec<&str>)>::new());
    let spell = |&operator: &Symbol| match operator == Symbol::from(*head) {
        true => "juxtaposition",
        false => grammar.name(operator),
    };
    let mut guessed = Vec::new();
    for alternative in &definition.alternatives {
        let symbols: Vec<&LalrpopSymbol> = alternative.read_symbols().collect();
        let [left, right] = [symbols.first(), symbols.last()]
            .map(|it| it.copied().filter(|it| is_own(it) && symbols.len() > 1));
        let rules = grammar
            .rules_of(*head)
            .iter()
            .map(|&it| &grammar.rules[it])
            .filter(|it| it.span == alternative.span);
        let operators: Vec<_> =
            rules.filter_map(|rule| rule.body.get(usize::from(left.is_some())).copied()).collect();
        let level = match (left, right) {
            (None, None) => Level::Operand,
            (Some(_), None) => Level::Postfix,
            (None, Some(_)) => Level::Prefix,
            (Some(_), Some(_)) => {
                let known = operators.first().and_then(|it| usual_rank(grammar, it.terminal()?));
                guessed.extend(operators.first().filter(|_| known.is_none()).map(|it| {
                    match it.terminal() {
                        Some(terminal) => format!("`{}`", grammar.name(terminal)),
                        None => spell(it).to_owned(),
                    }
                }));
                let rank = known.unwrap_or(UNKNOWN_RANK);
                let is_right = usual_associativity(rank) == Associativity::Right;
                Level::Binary(Reverse(rank), if is_right { "right" } else { "left" })
            }
        };
        let entry = levels.entry(level).or_default();
        entry.0.push(alternative.span);
        entry.1.extend(operators.iter().map(spell));
        let uses = alternative.symbols.iter().flat_map(LalrpopSymbol::descendants).filter(is_own);
        let inner =
            uses.filter(|it| [left, right].iter().flatten().all(|edge| edge.span != it.span));
        edits.extend(inner.map(|it| Edit::new(it.span, &any)));
    }
    if !edits.is_empty() {
        let text = format!(
            "\n\n// Inside `{0}`, the name `{0}` stands for one level only.\n{any} = {0};",
            definition.name
        );
        edits.push(Edit::new(definition.body.after(), text));
    }
    let mut lines = Vec::new();
    for (number, (level, (spans, operators))) in levels.into_iter().enumerate() {
        let mut attributes = format!(r#"#[precedence(level="{number}")]"#);
        let operators = operators.join(" ");
        lines.push(match level {
            Level::Operand => format!("level {number}: the operands"),
            Level::Postfix => format!("level {number}: postfix {operators}"),
            Level::Prefix => format!("level {number}: prefix {operators}"),
            Level::Binary(_, side) => {
                attributes += &format!(r#" #[assoc(side="{side}")]"#);
                format!("level {number}: {operators}, {side} associative")
            }
        });
        for span in spans {
            let gap = fixer.margin(span).map_or(" ".into(), |margin| format!("\n{margin}"));
            edits.push(Edit::new(span.before(), format!("{attributes}{gap}")));
        }
    }
    let grammar = read_rewritten(fixer, &edits).and_then(|it| reduce(&it).ok())?.grammar;
    Some(Candidate {
        change: GrammarChange::Levels { head: *head, lines, guessed },
        edits,
        grammar,
    })
}

/// Reads the edited file from the same start symbol. Returns `None` if LALRPOP would have a new reason
/// to refuse it.
pub(super) fn read_rewritten(fixer: &Fixer, edits: &[Edit]) -> Option<Grammar> {
    let (old, limits) = (fixer.analysis.grammar, &fixer.analysis.limits);
    let [before, after] = [&[][..], edits].map(|edits| fixer.source.read_edited(edits, limits));
    let grammar = after.filter(|it| {
        Some(it.declarations.settings.refusals())
            <= before.map(|it| it.declarations.settings.refusals())
    })?;
    let start = grammar.nonterminals.position(|it| it.name == old.name(old.start()))?;
    Some(grammar.starting_at(start))
}
