//! The lexer for a dialect. UBL's lexer runs first. Each of its tokens is then replaced with the
//! longest new terminal that starts at the same position, if that terminal is at least as long.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use ublc_source::Diagnostic;
use ublc_workbench::grammar::{END, Grammar, Terminal, TerminalInfo};
use unicode_ident::is_xid_continue;

use crate::syntax::builder::signature::Sort;
use crate::syntax::lexer::Scanner;
use crate::syntax::token::{Kind, Token};

/// The terminals that are token classes, and so match many different texts.
const CLASSES: [(&str, Kind, Sort); 6] = [
    ("NAME", Kind::Name, Sort::Word),
    ("INTEGER", Kind::Integer, Sort::INTEGER),
    ("CHARACTER", Kind::Character, Sort::CHARACTER),
    ("STRING", Kind::String, Sort::STRING),
    ("RAW", Kind::Raw, Sort::RAW),
    ("INVALID", Kind::Invalid, Sort::INVALID),
];

pub struct DialectTerminals {
    /// The name of each terminal, and the sort of its value.
    all: IndexVec<Terminal, (String, Sort)>,
    /// The terminals that the rules use and that UBL's lexer knows.
    known: FxHashMap<Kind, Terminal>,
    /// The terminals that UBL's lexer does not know, by their spelling.
    added: FxHashMap<String, Terminal>,
    /// The lengths of those spellings, longest first.
    lengths: Vec<usize>,
}

impl DialectTerminals {
    pub fn new(grammar: &Grammar, errors: &mut Vec<Diagnostic>) -> DialectTerminals {
        let (mut all, mut known, mut added) =
            <(IndexVec<_, _>, FxHashMap<_, _>, FxHashMap<_, _>)>::default();
        let used = grammar.alphabet();
        for (id, terminal) in grammar.terminals.iter_enumerated() {
            let (kind, sort) = classify(terminal);
            all.push((terminal.name.clone(), sort));
            if id == END || terminal.is_error || !used.contains(id) {
                continue;
            }
            let duplicate = match kind {
                Kind::Added => added.insert(terminal.name.clone(), id),
                _ => known.insert(kind, id),
            };
            let twice = duplicate.map(|_| "another terminal is spelt the same");
            if let Some(reason) = why_unmatchable(terminal).or(twice) {
                let message = format!("no token can match {}: {reason}", terminal.written);
                errors.push(Diagnostic::error("unfit-terminal", terminal.span, message));
            }
        }
        let mut lengths: Vec<usize> = added.keys().map(String::len).collect();
        lengths.sort_unstable_by(|a, b| b.cmp(a));
        lengths.dedup();
        DialectTerminals { all, known, added, lengths }
    }

    pub fn name(&self, terminal: Terminal) -> &str {
        &self.all[terminal].0
    }

    pub fn sort(&self, terminal: Terminal) -> Sort {
        self.all[terminal].1
    }

    /// Returns the kind of UBL's token for a terminal, or `None` for one that the dialect has added.
    pub fn kind(&self, terminal: Terminal) -> Option<Kind> {
        self.known.iter().find(|it| *it.1 == terminal).map(|it| *it.0)
    }

    pub fn has_all_of_ubl(&self) -> bool {
        self.known.keys().filter(|kind| kind.is_terminal()).count() == Kind::TERMINALS
    }

    pub fn rescan(&self, token: Token, text: &str) -> Token {
        let (start, least) = (token.range().start, token.range().len());
        let matches = |&length: &usize| {
            let Some((spelling, rest)) = text[start..].split_at_checked(length) else {
                return false;
            };
            let splits_word =
                spelling.ends_with(is_xid_continue) && rest.starts_with(is_xid_continue);
            !splits_word && self.added.contains_key(spelling)
        };
        let is_word = token.kind.is_keyword() || token.kind == Kind::Underscore;
        match self.lengths.iter().copied().take_while(|&length| length >= least).find(matches) {
            Some(length) => Token::new(Kind::Added, start..start + length),
            None if is_word && !self.known.contains_key(&token.kind) => {
                Token { kind: Kind::Name, ..token }
            }
            None => token,
        }
    }

    pub fn of(&self, token: Token, text: &str) -> Option<Terminal> {
        match token.kind {
            Kind::Added => self.added.get(&text[token.range()]).copied(),
            kind => self.known.get(&kind).copied(),
        }
    }
}

fn classify(terminal: &TerminalInfo) -> (Kind, Sort) {
    let name = terminal.name.as_str();
    if let Some(&(_, kind, sort)) = CLASSES.iter().find(|class| class.0 == name) {
        return (kind, sort);
    }
    let whole = Scanner::new(name).next().filter(|token| token.range() == (0..name.len()));
    match whole.map(|token| token.kind) {
        _ if terminal.is_error => (Kind::Added, Sort::Skipped),
        Some(Kind::Name) => (Kind::Added, Sort::Word),
        Some(kind) if kind.is_keyword() => (kind, Sort::Word),
        Some(kind) if kind.is_terminal() => (kind, Sort::Token),
        _ => (Kind::Added, Sort::Token),
    }
}

/// Returns the reason why the lexer can never produce this terminal, if there is one.
fn why_unmatchable(terminal: &TerminalInfo) -> Option<&'static str> {
    let name = &terminal.name;
    Some(match Scanner::new(name).next().map(|token| token.kind) {
        _ if terminal.written.starts_with("r\"") || terminal.written.starts_with("r#") => {
            "the lexer is UBL's, and takes no new pattern"
        }
        _ if name.contains(char::is_whitespace) => {
            "a token holds no white space, so write each word in its own quotes"
        }
        None => "it is empty",
        Some(Kind::LineComment | Kind::BlockComment) => "it starts a comment",
        Some(Kind::Integer) => "it starts a number",
        Some(Kind::String | Kind::Character) => "it starts a literal in quotes",
        Some(Kind::Raw) => "it starts a raw block",
        _ => return None,
    })
}
