//! The ways to write a grammar's symbols, the empty string and an arrow.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::grammar::{END, Grammar, Symbol};
use crate::read::respell::spellings::{CHARACTERS, EMPTY_SIGNS, OTHER_ARROWS};
use crate::read::respell::spellings::{PLAIN_ARROWS, WEAK_ARROWS};
use crate::read::textbook::lexer::EMPTY_WORDS;

const MORE_EMPTY_WORDS: [&str; 5] = ["ϵ", "''", "\"\"", "\\epsilon", "\\varepsilon"];
/// `#` is left out, because some courses write it for ε.
const END_WORDS: [&str; 5] = ["$end", "$$", "EOF", "eof", "⊣"];
const QUOTES: [(char, char); 5] = [('\'', '\''), ('"', '"'), ('‘', '’'), ('“', '”'), ('`', '`')];

/// A symbol, or `None` for the empty string.
pub type Word = Option<Symbol>;

/// Each spelling has one meaning. A symbol's own name wins, so `eps` is not ε in a grammar that has
/// a terminal `eps`.
#[derive(Default)]
pub struct Vocabulary {
    meanings: FxHashMap<String, Word>,
    spellings: FxHashMap<Word, Vec<String>>,
    /// The length in bytes of the longest spelling.
    longest: usize,
}

impl Vocabulary {
    pub fn of(grammar: &Grammar) -> Vocabulary {
        let (mut vocabulary, alphabet) = (Vocabulary::default(), grammar.alphabet());
        for symbol in alphabet.iter().map(Symbol::from).chain(grammar.heads().map(Symbol::from)) {
            vocabulary.add(grammar.name(symbol), Some(symbol));
        }
        for terminal in alphabet.iter() {
            let (info, word) = (&grammar.terminals[terminal], Some(terminal.into()));
            vocabulary.add(&info.written, word);
            for (opening, closing) in QUOTES {
                vocabulary.add(&format!("{opening}{}{closing}", info.name), word);
            }
        }
        for head in grammar.heads() {
            let name = grammar.name(head);
            let bare = name.strip_prefix('<').and_then(|it| it.strip_suffix('>'));
            vocabulary.add(&bare.map_or(format!("<{name}>"), String::from), Some(head.into()));
        }
        for spelling in EMPTY_WORDS.iter().chain(&EMPTY_SIGNS).chain(&MORE_EMPTY_WORDS) {
            vocabulary.add(spelling, None);
        }
        for spelling in END_WORDS {
            vocabulary.add(spelling, Some(END.into()));
        }
        vocabulary
    }

    fn add(&mut self, spelling: &str, word: Word) {
        if !spelling.is_empty() && !self.meanings.contains_key(spelling) {
            self.meanings.insert(spelling.into(), word);
            self.spellings.entry(word).or_default().push(spelling.into());
            self.longest = self.longest.max(spelling.len());
        }
    }

    pub fn meaning(&self, spelling: &str) -> Option<Word> {
        self.meanings.get(spelling).copied()
    }

    pub fn is_terminal(&self, spelling: &str) -> bool {
        matches!(self.meaning(spelling), Some(Some(Symbol::Terminal(_))))
    }

    pub fn spellings(&self, word: Word) -> &[String] {
        self.spellings.get(&word).map_or(&[], Vec::as_slice)
    }

    /// The words that a text starts with, each with its length, and the longest first.
    pub fn starts<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Word, usize)> {
        let lengths = (1..=self.longest.min(text.len())).rev();
        lengths.filter_map(|length| Some((self.meaning(text.get(..length)?)?, length)))
    }
}

pub fn arrows() -> impl Iterator<Item = &'static str> {
    let signs = PLAIN_ARROWS.into_iter().chain(OTHER_ARROWS).chain(WEAK_ARROWS).map(str::trim);
    signs.chain(["-->", "--->", "\\to", "\\rightarrow"])
}

/// Replaces what a phone's keyboard or a word processor puts in place of a prime, a hyphen or a quote.
pub fn with_plain_characters(text: &str) -> String {
    let plain = |character: char| match CHARACTERS.iter().find(|row| row.0.contains(character)) {
        Some(row) => row.1.to_owned(),
        None if character == '‘' => "'".into(),
        None if character == '“' => "\"".into(),
        None => character.nfkc().collect(),
    };
    text.chars().map(plain).collect()
}

/// Whether an offset is between two letters or digits.
pub fn is_inside_word(text: &str, at: usize) -> bool {
    text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric)
}
