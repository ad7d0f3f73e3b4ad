//! Reports all the syntax errors of a file in a dialect.
//!
//! After each error the tokens are repaired, and the parser starts again. UBL's own repair knows the
//! usual mistakes, so it is used where the dialect agrees with it. Anywhere else, the workbench finds
//! the cheapest repair from the dialect's table.

use ublc_workbench::limits::Limits;
use ublc_workbench::parse::recovery::Repair;
use ublc_workbench::parse::recovery::repair::RepairSearch;
use ublc_workbench::parse::trial::Trial;
use ublc_workbench::scheme::TranslationError;

use super::Dialect;
use crate::syntax::Unit;
use crate::syntax::errors::{self, SyntaxErrors};
use crate::syntax::token::{Kind, Token};

impl Dialect {
    pub(super) fn report_errors(
        &self,
        unit: Unit,
        mut tokens: Vec<Token>,
        mut stuck: TranslationError,
        problems: &mut SyntaxErrors,
    ) {
        let (Dialect { terminals, phrases, .. }, text) = (self, problems.text);
        let mut steps = Limits::USUAL.steps;
        for _ in 0..errors::most_repairs(&tokens) {
            // UBL's messages may suggest any UBL token, so use them only if the dialect has all of those.
            let also_expects = |name: &str| {
                unit == Unit::File
                    && terminals.has_all_of_ubl()
                    && stuck.expected.iter().any(|&it| terminals.name(it) == name)
            };
            let plain = phrases.message(unit, &stuck, &tokens, terminals, problems);
            let own = errors::report_for_dialect(&tokens, stuck.at, also_expects, plain, problems);
            if unit == Unit::Expression || problems.is_full() || stuck.at == tokens.len() {
                return;
            }
            let place = tokens[stuck.at].start;
            let gets_further = |tokens: &Vec<Token>| match self.recognise(tokens, text, |_| {}) {
                Ok(()) => true,
                Err(next) => tokens.get(next.at).is_none_or(|token| token.start > place),
            };
            tokens = own
                .filter(gets_further)
                .unwrap_or_else(|| self.repaired(&tokens, &stuck, text, &mut steps));
            match self.recognise(&tokens, text, |_| {}) {
                Ok(()) => return,
                Err(next) => stuck = next,
            }
        }
    }

    /// Makes the cheapest repair that inserts only UBL's tokens, because any other has no text to be known
    /// by. If there is none, deletes the unexpected token.
    fn repaired(
        &self,
        tokens: &[Token],
        stuck: &TranslationError,
        text: &str,
        steps: &mut usize,
    ) -> Vec<Token> {
        let input: Vec<_> = tokens.iter().map(|&it| self.terminals.of(it, text)).collect();
        let mut search = RepairSearch { sets: &self.sets, input: &input, steps: *steps };
        let trial = Trial { grammar: &self.grammar, table: self.table(), base: &stuck.stack };
        let repairs = search.find(trial, stuck.at);
        *steps = search.steps;
        let apply = |repairs: &[Repair]| {
            let (mut result, mut rest) =
                (tokens[..stuck.at].to_vec(), tokens[stuck.at..].iter().copied());
            for &repair in repairs {
                match repair {
                    Repair::Shift => result.extend(rest.next()),
                    Repair::Delete => _ = rest.next(),
                    Repair::Insert(terminal) => {
                        let at = result.last().map_or(0, |token| token.range().end);
                        let kind =
                            self.terminals.kind(terminal).filter(|&it| it != Kind::Invalid)?;
                        result.push(Token::new(kind, at..at));
                    }
                }
            }
            Some(result.into_iter().chain(rest).collect())
        };
        repairs
            .iter()
            .find_map(|it| apply(it))
            .or_else(|| apply(&[Repair::Delete]))
            .unwrap_or_default()
    }
}
