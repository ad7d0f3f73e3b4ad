//! The parsers of a file with several start symbols. LALRPOP builds one for each `pub` nonterminal.
//! Bison builds one for all, whose first token says which start symbol is wanted.

use ublc_source::{Diagnostic, Severity};

use crate::grammar::{END, Grammar, Nonterminal, Notation, Rule};
use crate::sets::useless::{Reduced, reduce};

/// The grammar of one parser.
pub struct ParserGrammar {
    pub starts: Vec<Nonterminal>,
    pub reduced: Reduced,
}

/// Returns the grammars to check, and the start symbols of a LALRPOP file that derive no sentence,
/// which LALRPOP allows. Returns `None` after an error.
pub fn parsers(
    written: &Grammar,
    takes_all: bool,
    follows_generator: bool,
    messages: &mut Vec<Diagnostic>,
) -> Option<(Vec<ParserGrammar>, Vec<Nonterminal>)> {
    let (entries, notation) = (&written.declarations.entries, written.declarations.notation);
    let starts =
        if takes_all && entries.len() > 1 { entries.clone() } else { vec![written.start()] };
    let (mut parsers, mut empty) = (Vec::new(), Vec::new());
    for &start in &starts {
        let result = if start == written.start() {
            reduce(written)
        } else {
            reduce(&written.starting_at(start))
        };
        match result {
            Ok(reduced) => parsers.push(ParserGrammar { starts: vec![start], reduced }),
            Err(error) if follows_generator && notation == Notation::Lalrpop => {
                messages.push(Diagnostic { severity: Severity::Warning, ..*error });
                empty.push(start);
            }
            Err(error) => {
                messages.push(*error);
                return None;
            }
        }
    }
    if notation == Notation::Yacc && starts.len() > 1 {
        parsers =
            vec![ParserGrammar { reduced: reduce(&with_switch(written, &starts)).ok()?, starts }];
    }
    let is_new = |warning: &Diagnostic| match warning.code {
        "unproductive" => {
            empty.iter().all(|&it| written.nonterminals[it].span != warning.primary.span)
        }
        _ => true,
    };
    // Each parser has the same unused symbols, and may have cycles of its own.
    for (index, parser) in parsers.iter().enumerate() {
        messages.extend(
            parser
                .reduced
                .warnings()
                .into_iter()
                .filter(|it| is_new(it) && (index == 0 || it.code == "cyclic")),
        );
    }
    Some((parsers, empty))
}

/// Adds the rules `$start → YY_PARSE_a a $ | YY_PARSE_b b $`, as Bison does.
fn with_switch(written: &Grammar, starts: &[Nonterminal]) -> Grammar {
    let mut draft = written.draft();
    draft.start = draft.add_nonterminal("$start", true, written.nonterminals[starts[0]].span);
    for &start in starts {
        let (name, span) =
            (format!("YY_PARSE_{}", written.name(start)), written.nonterminals[start].span);
        let body = vec![draft.add_terminal(&name, &name, span).into(), start.into(), END.into()];
        draft.rules.push(Rule { head: draft.start, body, precedence: None, span });
    }
    draft.finish()
}
