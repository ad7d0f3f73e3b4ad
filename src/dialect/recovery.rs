//! Reports all the syntax errors of a file in a dialect.
//!
//! After each error the tokens are repaired, and the parser starts again. UBL's own repair knows the
//! usual mistakes, so it is used where the dialect agrees with it. Anywhere else, the workbench finds
//! the cheapest repair from the dialect's table.

use ublc_workbench::grammar::Terminal;
use ublc_workbench::limits::Limits;
use ublc_workbench::parse::recovery::Repair;
use ublc_workbench::parse::recovery::repair::RepairSearch;
use ublc_workbench::parse::trial::Trial;
use ublc_workbench::scheme::TranslationError;

use super::Dialect;
use crate::syntax::Unit;
use crate::syntax::errors::{self, SyntaxErrors};
use crate::syntax::token::{Kind, Token};

/// The tokens of a file, with the repairs so far.
struct RepairedTokens {
    tokens: Vec<Token>,
    /// The dialect's own terminals that repairs have inserted, in order. Such a token has no text to be
    /// known by.
    inserted: Vec<Terminal>,
}

fn is_inserted(token: &Token) -> bool {
    token.kind == Kind::Added && token.range().is_empty()
}

impl Dialect {
    pub(super) fn report_errors(
        &self,
        unit: Unit,
        tokens: Vec<Token>,
        mut stuck: TranslationError,
        problems: &mut SyntaxErrors,
    ) {
        let (Dialect { terminals, phrases, .. }, text) = (self, problems.text);
        let mut steps = Limits::USUAL.steps;
        let mut file = RepairedTokens { tokens, inserted: Vec::new() };
        for _ in 0..errors::most_repairs(&file.tokens) {
            let tokens = &file.tokens;
            // UBL's messages may suggest any UBL token, so use them only if the dialect has all of those.
            let also_expects = |name: &str| {
                unit == Unit::File
                    && terminals.has_all_of_ubl()
                    && stuck.expected.iter().any(|&it| terminals.name(it) == name)
            };
            let plain = phrases.message(unit, &stuck, tokens, terminals, problems);
            let own = errors::report_for_dialect(tokens, stuck.at, also_expects, plain, problems);
            if unit == Unit::Expression || problems.is_full() || stuck.at == tokens.len() {
                return;
            }
            let place = tokens[stuck.at].start;
            let parse = |file: &RepairedTokens| self.recognise(&self.input(file, text), |_| {});
            let gets_further = |own: &RepairedTokens| {
                own.tokens.iter().filter(|it| is_inserted(it)).count() == own.inserted.len()
                    && parse(own)
                        .err()
                        .and_then(|next| own.tokens.get(next.at))
                        .is_none_or(|it| it.start > place)
            };
            let own = own.map(|tokens| RepairedTokens { tokens, inserted: file.inserted.clone() });
            let repaired =
                own.filter(gets_further).or_else(|| self.repaired(&file, &stuck, text, &mut steps));
            let Some(repaired) = repaired else { return };
            let Err(next) = parse(&repaired) else { return };
            (file, stuck) = (repaired, next);
        }
    }

    fn input(&self, file: &RepairedTokens, text: &str) -> Vec<Option<Terminal>> {
        let mut inserted = file.inserted.iter().copied();
        let terminal = |token: &Token| match is_inserted(token) {
            true => inserted.next(),
            false => self.terminals.of(*token, text),
        };
        file.tokens.iter().map(terminal).collect()
    }

    /// Makes the cheapest repair, if there is one.
    fn repaired(
        &self,
        file: &RepairedTokens,
        stuck: &TranslationError,
        text: &str,
        steps: &mut usize,
    ) -> Option<RepairedTokens> {
        let input = self.input(file, text);
        let mut search = RepairSearch { sets: &self.sets, input: &input, steps: *steps };
        let trial = Trial { grammar: &self.grammar, table: self.table(), base: &stuck.stack };
        let repairs = search.find(trial, stuck.at);
        *steps = search.steps;
        // An invalid token would silence the other errors of its line.
        let is_invalid = |repair: &Repair| matches!(*repair, Repair::Insert(it) if self.terminals.kind(it) == Some(Kind::Invalid));
        let best = repairs.iter().min_by_key(|it| it.iter().any(is_invalid))?;

        let (before, rest) = file.tokens.split_at(stuck.at);
        let (mut tokens, mut inserted, mut rest) =
            (before.to_vec(), file.inserted.clone(), rest.iter());
        for &repair in best {
            match repair {
                // Any later change is for another mistake, which must get its own message.
                Repair::Shift => break,
                Repair::Delete => _ = rest.next(),
                Repair::Insert(terminal) => {
                    let (at, kind) = (
                        tokens.last().map_or(0, |it| it.range().end),
                        self.terminals.kind(terminal),
                    );
                    inserted.extend(kind.is_none().then_some(terminal));
                    tokens.push(Token::new(kind.unwrap_or(Kind::Added), at..at));
                }
            }
        }
        tokens.extend(rest);
        Some(RepairedTokens { tokens, inserted })
    }
}
