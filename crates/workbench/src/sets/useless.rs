//! Removes the useless symbols of a grammar, and reports them and the grammar's cycles as warnings.

use index_vec::IndexVec;
use ublc_source::Diagnostic;

use super::GrammarSets;
use super::recursion::cycles;
use super::shortest::Shortest;
use crate::grammar::{GOAL, Grammar, Nonterminal, Rule};

/// A grammar without its useless symbols.
pub struct Reduced {
    pub grammar: Grammar,
    pub unproductive: Vec<Nonterminal>,
    pub unreachable: Vec<Nonterminal>,
}

/// Removes the unproductive symbols first, and then the unreachable symbols. The opposite order
/// would keep symbols that only a removed rule uses.
pub fn reduce(grammar: &Grammar) -> Result<Reduced, Box<Diagnostic>> {
    let shortest = Shortest::of(grammar);
    if !shortest.is_productive(grammar.start().into()) {
        let start = &grammar.nonterminals[grammar.start()];
        let message = format!("the language is empty: `{}` derives no sentence", start.name);
        return Err(Diagnostic::error("empty-language", start.span, message).note(ENDLESS).into());
    }
    let is_productive = |rule: &Rule| rule.body.iter().all(|&it| shortest.is_productive(it));
    let reached = reachable(grammar, &[GOAL], is_productive);
    let mut draft = grammar.draft();
    draft.rules.retain(|rule| reached[rule.head] && is_productive(rule));

    // There is no warning for a symbol that another start symbol uses, or for a generated symbol.
    let entries = [&[GOAL][..], &grammar.declarations.entries].concat();
    let used = reachable(grammar, &entries, is_productive);
    // Yacc's `%nterm` can declare a nonterminal that has no rule.
    let has_no_rule =
        |&it: &Nonterminal| grammar.rules_of(it).is_empty() && !grammar.uses_of(it).is_empty();
    let heads = grammar.heads().chain(grammar.nonterminals.indices().filter(has_no_rule));
    let unused = heads.filter(|&it| !used[it] && !grammar.nonterminals[it].is_generated);
    let (unreachable, unproductive) = unused.partition(|&head| shortest.is_productive(head.into()));
    Ok(Reduced { grammar: draft.finish(), unproductive, unreachable })
}

const ENDLESS: &str = "each of its rules uses a symbol that derives no string of terminals";

fn reachable(
    grammar: &Grammar,
    roots: &[Nonterminal],
    is_usable: impl Fn(&Rule) -> bool,
) -> IndexVec<Nonterminal, bool> {
    let (mut reached, mut waiting) = (grammar.by_nonterminal(false), roots.to_vec());
    while let Some(head) = waiting.pop() {
        if !std::mem::replace(&mut reached[head], true) {
            let rules = grammar.rules_of(head).iter().map(|&rule| &grammar.rules[rule]);
            let symbols = rules.filter(|rule| is_usable(rule)).flat_map(|rule| &rule.body);
            waiting.extend(symbols.filter_map(|symbol| symbol.nonterminal()));
        }
    }
    reached
}

impl Reduced {
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let grammar = &self.grammar;
        let mut warnings = Vec::new();
        for symbol in self.unproductive.iter().map(|&it| &grammar.nonterminals[it]) {
            let message = format!("`{}` derives no sentence, so it is left out", symbol.name);
            warnings.push(Diagnostic::warning("unproductive", symbol.span, message).note(ENDLESS));
        }
        for symbol in self.unreachable.iter().map(|&it| &grammar.nonterminals[it]) {
            let (name, start) = (&symbol.name, grammar.name(grammar.start()));
            let message = format!("no sentence of `{start}` uses `{name}`, so it is left out");
            warnings.push(Diagnostic::warning("unreachable", symbol.span, message));
        }
        for cycle in cycles(grammar, &GrammarSets::of(grammar)) {
            let name = grammar.name(grammar.head(cycle.items[0]));
            let message =
                format!("`{name}` derives itself, so a sentence can have infinitely many trees");
            let span = grammar.rules[cycle.items[0].rule].span;
            warnings.push(Diagnostic::warning("cyclic", span, message).note(cycle.spell(grammar)));
        }
        warnings.sort_by_key(|warning| warning.primary.span);
        warnings
    }
}
