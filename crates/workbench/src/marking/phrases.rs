//! Lists the usual spellings of an exercise's entries, for a program that has no reader of its own.
//!
//! That program cuts a text into pieces, and looks up the longest run of pieces each time. What a
//! phrase means is found here by reading it, so the tables cannot disagree with the readers.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;

use super::cell_text::{ACCEPT_WORDS, EMPTY_CELL_WORDS, GOTO_WORDS, SEPARATORS};
use super::{CONVENTIONS, Convention, Marker};
use crate::conflicts::TableRow;
use crate::grammar::{RuleId, Symbol};
use crate::limits::LimitExceeded;
use crate::view::table::rule_code;

/// Each phrase with its entry. A separator has none.
pub type Phrases = BTreeMap<String, Option<String>>;

/// The phrases for one kind of cell.
#[derive(Clone, Default, PartialEq)]
pub struct CellPhrases {
    /// The tables that hold phrases, as indices of [`PhraseBook::tables`]. An earlier one wins.
    pub tables: Vec<usize>,
    /// The whole texts that mean an empty cell.
    pub blanks: Vec<String>,
    /// Matches a text that has braces around it. Its group is the part to look up.
    pub braces: Option<&'static str>,
    /// What to say about text that is in no table.
    pub advice: String,
}

#[derive(Default)]
pub struct PhraseBook {
    /// A regular expression that matches each piece of a phrase, or of a text with a space at each end.
    pub piece: &'static str,
    pub tables: Vec<Phrases>,
    pub cells: Vec<CellPhrases>,
    /// For each row and each way to read it, the index in `cells` for each column. The way that
    /// gives the fewest faults counts, and of equal ways the first.
    pub rows: Vec<Vec<Vec<usize>>>,
    /// The entries that are shown by another name.
    pub names: BTreeMap<String, String>,
}

impl Marker<'_> {
    pub fn phrase_book(&self) -> Result<PhraseBook, LimitExceeded> {
        let piece = match (self.rows[0], self.columns[0]) {
            (_, None) => r"[\p{L}\p{N}]+|.",
            (TableRow::Nonterminal(_), _) => r"[\p{L}\p{N}]+|\S",
            (TableRow::State(_), _) => r"\p{L}+|\p{N}+|\S",
        };
        let mut book = PhraseBook { piece, ..PhraseBook::default() };
        for (rule, _) in self.analysis.grammar.own_rules() {
            let (code, name) = (rule_code(rule), self.shown(&rule_code(rule)));
            book.names.extend((code != name).then_some((code, name)));
        }
        // All the columns of ACTION are read alike, and so are those of GOTO and all the states.
        let (mut shared, mut known) = (BTreeMap::new(), BTreeMap::new());
        for (number, &row) in self.rows.iter().enumerate() {
            let mut ways = Vec::new();
            for (way, convention) in CONVENTIONS.into_iter().enumerate().rev() {
                let mut cells = Vec::new();
                for &column in &self.columns {
                    let is_goto = matches!(column, Some(Symbol::Nonterminal(_)));
                    let is_own = column.is_some() && matches!(row, TableRow::Nonterminal(_));
                    let key = (is_own.then_some(number), is_goto, way);
                    if let Entry::Vacant(slot) = known.entry(key) {
                        let common = shared.entry(is_goto).or_default();
                        let cell = self.cell_phrases(row, column, convention, common, &mut book)?;
                        slot.insert(index_in(&mut book.cells, cell));
                    }
                    cells.push(known[&key]);
                }
                index_in(&mut ways, cells);
            }
            book.rows.push(ways);
        }
        Ok(book)
    }

    /// `common` is the table that all rows share. The first row makes it.
    fn cell_phrases(
        &self,
        row: TableRow,
        column: Option<Symbol>,
        convention: Convention,
        common: &mut Option<usize>,
        book: &mut PhraseBook,
    ) -> Result<CellPhrases, LimitExceeded> {
        let read = |text: &str, convention| {
            let budget = &mut self.analysis.limits.budget("listing the spellings of an entry");
            self.read(row, column, text, convention, budget)
        };
        let table = |texts: Vec<String>, convention| {
            let mut phrases = Phrases::new();
            for text in texts {
                let reading = read(&text, convention)?;
                if let ([entry], []) = (&reading.entries[..], &reading.unread[..]) {
                    phrases.insert(text, Some(entry.clone()));
                }
            }
            Ok::<_, LimitExceeded>(phrases)
        };
        let common = match *common {
            Some(index) => index,
            None => {
                let mut phrases = table(self.common_texts(row, column), Convention::Notation)?;
                phrases.extend(self.separators(column));
                *common.insert(index_in(&mut book.tables, phrases))
            }
        };
        let mut cell = CellPhrases { advice: self.advice(row, column), ..CellPhrases::default() };
        if let (TableRow::Nonterminal(head), Some(_)) = (row, column) {
            let rules = self.analysis.grammar.rules_of(head).iter();
            let bodies = table(rules.flat_map(|&rule| self.bodies(rule)).collect(), convention)?;
            cell.tables.push(index_in(&mut book.tables, bodies));
        }
        cell.tables.push(common);
        if column.is_some() {
            for text in EMPTY_CELL_WORDS.into_iter().flat_map(cases) {
                cell.blanks.extend(read(&text, convention)?.entries.is_empty().then_some(text));
            }
        } else if convention == Convention::Notation {
            cell.braces = Some(match self.vocabulary.is_terminal(",") {
                true => r"^\{(?!.*[^\s,],\s*\}$)(.*)\}$",
                false => r"^\{(?!\s*,|.*,\s*\}$)(.*)\}$",
            });
        }
        Ok(cell)
    }

    fn common_texts(&self, row: TableRow, column: Option<Symbol>) -> Vec<String> {
        let grammar = self.analysis.grammar;
        let numbered = |words: &[&str], numbers: &Range<usize>| -> Vec<String> {
            let words = words.iter().flat_map(|&word| cases(word));
            words.flat_map(|word| numbers.clone().map(move |it| format!("{word}{it}"))).collect()
        };
        let (states, rules) = (&(0..self.rows.len()), &(1..grammar.rules.len()));
        match (row, column) {
            (_, None) => {
                let terminals = grammar.alphabet();
                let words = terminals.iter().map(|it| Some(it.into())).chain([None]);
                words.flat_map(|word| self.vocabulary.spellings(word)).cloned().collect()
            }
            (TableRow::Nonterminal(_), _) => {
                let mut texts = numbered(&["", "r"], rules);
                for (id, rule) in grammar.own_rules() {
                    for arrow in ["->", "→", "::="] {
                        let whole = |body| format!("{} {arrow} {body}", grammar.name(rule.head));
                        texts.extend(self.bodies(id).into_iter().map(whole));
                    }
                }
                texts
            }
            (_, Some(Symbol::Terminal(_))) => {
                let accepts = ACCEPT_WORDS.into_iter().flat_map(cases).collect();
                [numbered(&["s", "shift"], states), numbered(&["r", "reduce"], rules), accepts]
                    .concat()
            }
            (_, Some(Symbol::Nonterminal(_))) => numbered(&GOTO_WORDS[..3], states),
        }
    }

    /// A body with spaces and without them.
    fn bodies(&self, rule: RuleId) -> Vec<String> {
        let grammar = self.analysis.grammar;
        match &grammar.names(grammar.rules[rule].body.iter().copied())[..] {
            [] => ["ε", "ϵ", "λ", "eps", "epsilon"].map(String::from).into(),
            names => vec![names.join(" "), names.concat()],
        }
    }

    fn separators(&self, column: Option<Symbol>) -> Vec<(String, Option<String>)> {
        let (fillers, commas): (Vec<&str>, &[&str]) = if column.is_some() {
            (SEPARATORS.into(), &[])
        } else {
            let braces = ["{", "}"].into_iter().filter(|it| !self.vocabulary.is_terminal(it));
            let has_comma = self.vocabulary.is_terminal(",");
            let commas: &[&str] = if has_comma { &[" , ", ",,", " ,,", ", ,"] } else { &[] };
            (braces.chain([" ", ","]).collect(), commas)
        };
        let commas = commas.iter().map(|&it| (it.into(), Some(",".into())));
        fillers.into_iter().map(|it| (it.into(), None)).chain(commas).collect()
    }
}

/// `shift`, `Shift` and `SHIFT`.
fn cases(word: &str) -> Vec<String> {
    let (first, rest) = word.split_at_checked(1).unwrap_or(("", word));
    let mut all = vec![word.into(), first.to_uppercase() + rest, word.to_uppercase()];
    all.dedup();
    all
}

/// Adds an item unless it is there, and returns its index.
fn index_in<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|it| *it == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
