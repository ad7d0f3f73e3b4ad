//! Writes sentences as the text that a user would type.

use std::collections::BTreeMap;

use ublc_source::Sources;
use ublc_workbench::grammar::{Grammar, Terminal};
use ublc_workbench::language::sentences;
use ublc_workbench::parse::overlaps::match_sets;
use ublc_workbench::tables::analysis::GrammarAnalysis;

use crate::dialect::scan_input;

/// Returns a sentence to use when the user has given no input. It is short, but not the shortest,
/// which is often trivial.
pub fn sample(analysis: &GrammarAnalysis) -> String {
    const CANDIDATES: usize = 8;
    const LONGEST: usize = 9;
    let sentences = sentences::shortest(analysis, CANDIDATES).unwrap_or_default();
    let is_short = |sentence: &&Vec<_>| sentence.len() <= LONGEST;
    let chosen = sentences.iter().rfind(is_short).or(sentences.first());
    Speller::new(analysis.grammar).text(chosen.map_or(&[], Vec::as_slice))
}

pub struct Speller<'a> {
    grammar: &'a Grammar,
    /// A shortest text for each terminal that has a pattern or a spelling of its own.
    texts: BTreeMap<Terminal, String>,
}

impl<'a> Speller<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        let (lexemes, mut texts) = (&grammar.declarations.lexemes, BTreeMap::new());
        if lexemes.iter().any(|it| it.is_pattern) {
            let mut sets = match_sets(lexemes).unwrap_or_default();
            // A text that fewer patterns match is less likely to become another token.
            sets.sort_by_key(|set| set.lexemes.len());
            for set in sets.iter().filter(|set| !set.text.is_empty()) {
                for terminal in set.lexemes.iter().filter_map(|&it| lexemes[it].terminal) {
                    texts.entry(terminal).or_insert_with(|| set.text.clone());
                }
            }
        }
        Speller { grammar, texts }
    }

    /// Returns a text that scans as the sentence, or else the names of its terminals.
    pub fn text(&self, sentence: &[Terminal]) -> String {
        // Different digits show more of a definition than zeros do.
        let spell = |digits: &[&str]| {
            let mut digits = digits.iter().cycle();
            let words = sentence.iter().map(|terminal| match self.texts.get(terminal) {
                Some(text) if text == "0" => digits.next().unwrap_or(&"0"),
                Some(text) => text.as_str(),
                None => self.grammar.name(*terminal),
            });
            words.collect::<Vec<_>>().join(" ")
        };
        let is_right = |text: &String| {
            let tokens = scan_input(self.grammar, text, Sources::default().add("", text));
            tokens.is_ok_and(|tokens| tokens.iter().map(|it| &it.terminal).eq(sentence))
        };
        let text =
            [&["3", "5", "4", "2"][..], &["1", "0"], &["0"]].map(spell).into_iter().find(is_right);
        text.unwrap_or_else(|| self.grammar.names(sentence.iter().copied()).join(" "))
    }
}
