//! Writes sentences as the text that a user would type.

use std::collections::BTreeMap;

use ublc_source::{Diagnostic, FileId, Sources};

use crate::grammar::{Declarations, Grammar, Terminal};
use crate::parse::InputToken;
use crate::parse::overlaps::match_sets;

/// Splits a text into a grammar's terminals, as [`scan_text`](crate::parse::scan_text) does.
pub type Scan = fn(&Grammar, &str, FileId) -> Result<Vec<InputToken>, Box<Diagnostic>>;

pub struct Speller<'a> {
    grammar: &'a Grammar,
    scan: Scan,
    /// A shortest text for each terminal that has a pattern or a spelling of its own.
    texts: BTreeMap<Terminal, String>,
}

impl<'a> Speller<'a> {
    pub fn new(grammar: &'a Grammar, scan: Scan) -> Self {
        let Declarations { lexemes, usual_patterns, .. } = &grammar.declarations;
        // A terminal such as `num` is better shown by a number than by its own name.
        let has_usual = |terminal| usual_patterns.iter().any(|it| it.terminal == terminal);
        let own = lexemes.iter().filter(|it| it.is_pattern || !has_usual(it.terminal));
        let lexemes: Vec<_> = own.chain(usual_patterns).cloned().collect();
        let mut texts = BTreeMap::new();
        if lexemes.iter().any(|it| it.is_pattern) {
            let mut sets = match_sets(&lexemes).unwrap_or_default();
            // A text that fewer patterns match is less likely to become another token.
            sets.sort_by_key(|set| set.lexemes.len());
            for set in sets.iter().filter(|set| !set.text.is_empty()) {
                for terminal in set.lexemes.iter().filter_map(|&it| lexemes[it].terminal) {
                    texts.entry(terminal).or_insert_with(|| set.text.clone());
                }
            }
        }
        Speller { grammar, scan, texts }
    }

    /// Returns a text that scans as the sentence, or else the names of its terminals.
    pub fn text(&self, sentence: &[Terminal]) -> String {
        // Different digits show more of a definition than zeros do.
        self.words(sentence, &["3", "5", "4", "2"]).join(" ")
    }

    /// Returns the text of each token. Numbers take the `digits` in turn, if the patterns allow them.
    pub fn words(&self, sentence: &[Terminal], digits: &[&str]) -> Vec<String> {
        let spell = |digits: &[&str]| -> Vec<String> {
            let mut digits = digits.iter().cycle();
            let words = sentence.iter().map(|terminal| match self.texts.get(terminal) {
                Some(text) if text == "0" => digits.next().unwrap_or(&"0"),
                Some(text) => text.as_str(),
                None => self.grammar.name(*terminal),
            });
            words.map(String::from).collect()
        };
        let is_right = |words: &Vec<String>| {
            let text = words.join(" ");
            let tokens = (self.scan)(self.grammar, &text, Sources::default().add("", &text));
            tokens.is_ok_and(|tokens| tokens.iter().map(|it| &it.terminal).eq(sentence))
        };
        let words = [digits, &["1", "0"], &["0"]].into_iter().map(spell).find(is_right);
        words.unwrap_or_else(|| sentence.iter().map(|&it| self.grammar.name(it).into()).collect())
    }
}
