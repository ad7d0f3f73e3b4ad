//! Chooses a font for each word of a line: italic for a nonterminal, bold for a terminal, and
//! typewriter for code. The views write symbols and English in one string, so a [`Vocabulary`] tells
//! them apart. A wrong guess only gives a word the wrong font.

use super::characters::Font;
use super::line::{Gap, Word, Words};
use crate::{Style, SymbolKind, Vocabulary};

/// Words of the reports that a grammar may also have as symbols. Their place in the sentence decides
/// which they are.
const ENGLISH: &str = "a an and as at be begin body both but by can case cell class do does empty \
    end error first for from has if in input is it item its match no not of on one only or return \
    rule rules shift since so start state step symbol than that the then this to token tree when \
    with yes";
/// The word before one of these is the subject of a sentence about a symbol.
const AFTER_SYMBOL: [&str; 6] = ["→", "is", "comes", "can", "in", "not"];

#[derive(Clone, Copy)]
pub struct Typesetter<'a> {
    /// With `None`, a name that starts with a capital is taken to be a nonterminal.
    pub vocabulary: Option<&'a Vocabulary>,
}

impl Typesetter<'_> {
    pub fn words(&self, line: &str, style: Style) -> Vec<Word> {
        let line = line.replace('\t', "    ").replace('\n', " ");
        let (mut words, mut rest, mut is_in_rule) = (Words::default(), line.as_str(), false);
        let is_code = style == Style::Code || style == Style::Mixed && line.starts_with(' ');
        loop {
            let start = rest.trim_start_matches(' ');
            if start.is_empty() {
                return words.finish();
            }
            words.gap(Gap::of_spaces(rest.len() - start.len()));
            let word;
            (word, rest) = start.split_at(start.find(' ').unwrap_or(start.len()));
            let next = rest.trim_start_matches(' ').split(' ').next().unwrap_or_default();
            match style {
                _ if is_code => words.push(word, Font::Code),
                Style::Plain => words.push(word, upright(word)),
                Style::Symbols if self.is_new_nonterminal(word) => words.push(word, Font::Italic),
                Style::Symbols => _ = self.word(&mut words, word, true),
                _ => {
                    if let Some((before, quoted, after)) = self.quotation(word, start) {
                        words.push(before, Font::Roman);
                        self.quoted(&mut words, quoted);
                        (rest, is_in_rule) = (after, false);
                        continue;
                    }
                    let is_symbol = is_in_rule || next == "→" || self.reads_as_symbol(word, next);
                    let goes_on = self.word(&mut words, word, is_symbol);
                    is_in_rule = word == "→" || is_in_rule && goes_on;
                }
            }
        }
    }

    /// Sets the label of a tree's node, such as `E`, `id: x` or `Name x`.
    pub fn label(&self, label: &str, is_token: bool) -> Vec<Word> {
        if self.known(label).is_some() || !is_token && label.contains(" → ") {
            return self.words(label, Style::Symbols);
        }
        let (first, rest) = label.split_once(' ').unwrap_or((label, ""));
        let name = first.strip_suffix(':').filter(|_| !rest.is_empty()).unwrap_or(first);
        let kind = if is_token { SymbolKind::Terminal } else { SymbolKind::Nonterminal };
        let mut words = Words::default();
        words.push(name, font(name, kind));
        words.push(&first[name.len()..], Font::Roman);
        for word in rest.split(' ').filter(|word| !word.is_empty()) {
            words.gap(Gap::Spaces(1));
            words.push(word, Font::Code);
        }
        words.finish()
    }

    fn known(&self, name: &str) -> Option<SymbolKind> {
        self.vocabulary?.kind(name)
    }

    fn kind(&self, name: &str) -> Option<SymbolKind> {
        match self.vocabulary {
            Some(vocabulary) => vocabulary.kind(name),
            None if name.starts_with(char::is_uppercase) => Some(SymbolKind::Nonterminal),
            None => Some(SymbolKind::Terminal),
        }
    }

    /// A marker or a fix may have a nonterminal that the grammar lacks.
    fn is_new_nonterminal(&self, word: &str) -> bool {
        word.starts_with(char::is_uppercase)
            && word.chars().all(|it| it.is_alphanumeric() || it == '\'' || it == '_')
            && self.known(word).or(self.known(word.trim_end_matches(is_digit))).is_none()
    }

    /// Judges a word of prose that is not in a rule.
    fn reads_as_symbol(&self, word: &str, next: &str) -> bool {
        let name = word.trim_end_matches([',', ':', '.', ';']);
        let is_english = || ENGLISH.split_whitespace().any(|it| it.eq_ignore_ascii_case(name));
        let is_last = next.is_empty() || name.len() < word.len();
        let is_article = name == "A" && next.starts_with(char::is_lowercase) && next.len() > 3;
        self.vocabulary.is_some()
            && (!is_english()
                || AFTER_SYMBOL.contains(&next)
                || is_last && !matches!(name, "it" | "no" | "yes" | "cell" | "rule" | "error")
                || name == "A" && !is_article)
    }

    /// Sets one word. Returns whether it is a whole symbol or a dot, after which a rule may go on.
    fn word(&self, words: &mut Words, word: &str, may_be_symbol: bool) -> bool {
        if let Some(kind) = self.kind(word).filter(|_| may_be_symbol) {
            words.push(word, font(word, kind));
            return true;
        }
        // These are the places of a name in `S,`, `FIRST(S)`, `S()`, `S.val` and `S1.val`.
        let bare = word.strip_suffix([',', ':', '.', ';']).unwrap_or(word);
        let argument = ["FIRST(", "FOLLOW(", "goto("]
            .iter()
            .find_map(|it| Some((it.len(), bare.strip_prefix(it)?.strip_suffix(')')?)));
        let head = &word[..word.find(['(', '.']).unwrap_or(0)];
        let numbered = word.trim_end_matches(is_digit);
        // `s5` is a shift, even if `s` is a terminal.
        let is_nonterminal = self.known(numbered) == Some(SymbolKind::Nonterminal);
        let numbered = if is_nonterminal { numbered } else { "" };
        let names = [bare, head, head.trim_end_matches(is_digit), numbered];
        let mut candidates = argument.into_iter().chain(names.map(|name| (0, name)));
        let found = candidates.find_map(|(start, name)| {
            Some((start, name, self.known(name).filter(|_| may_be_symbol && !name.is_empty())?))
        });
        match found {
            Some((start, name, kind)) => {
                words.push(&word[..start], Font::Roman);
                words.push(name, font(name, kind));
                let rest = &word[start + name.len()..];
                let (digits, rest) =
                    rest.split_at(rest.len() - rest.trim_start_matches(is_digit).len());
                words.push(&digits.chars().filter_map(subscript).collect::<String>(), Font::Roman);
                words.push(rest, Font::Roman);
            }
            None => words.push(word, upright(word)),
        }
        word == "•"
    }

    /// If a quotation in backquotes starts in the first word of `text`, returns the text before it,
    /// in it and after it.
    fn quotation<'t>(&self, word: &str, text: &'t str) -> Option<(&'t str, &'t str, &'t str)> {
        let open = word.find('`').filter(|_| self.known(word).is_none())?;
        let inside = &text[open + 1..];
        let close = inside.char_indices().skip(1).find(|it| it.1 == '`')?.0;
        Some((&text[..open], &inside[..close], &inside[close + 1..]))
    }

    fn quoted(&self, words: &mut Words, text: &str) {
        let is_sentence = text.split(' ').all(|it| it == "•" || self.known(it).is_some());
        for (index, word) in text.split(' ').enumerate() {
            if index > 0 {
                words.gap(Gap::Spaces(1));
            }
            match is_sentence {
                true => _ = self.word(words, word, true),
                false => words.push(word, Font::Code),
            }
        }
    }
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

fn subscript(digit: char) -> Option<char> {
    char::from_u32('₀' as u32 + digit.to_digit(10)?)
}

/// Returns the font of a word that is no symbol. Without letters, its `-` is a minus sign.
fn upright(word: &str) -> Font {
    if word.contains(char::is_alphabetic) { Font::Roman } else { Font::Sign }
}

fn font(name: &str, kind: SymbolKind) -> Font {
    match kind {
        // A bar in any other font would look like the one between alternatives.
        SymbolKind::Terminal if name == "|" => Font::Code,
        _ if !name.contains(char::is_alphabetic) => Font::Sign,
        SymbolKind::Terminal => Font::Bold,
        SymbolKind::Nonterminal => Font::Italic,
    }
}
