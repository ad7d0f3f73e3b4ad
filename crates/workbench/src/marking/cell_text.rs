//! Reads a cell of a parse table, such as `s5/r2`, `E -> T E'` or `1 2`.
//!
//! A space, a comma or a slash may separate two entries, or be part of a rule. So the reader searches
//! for the fewest entries that account for the whole text.

use std::collections::{BTreeSet, VecDeque};

use super::vocabulary::{Vocabulary, arrows, is_inside_word};
use super::{Convention, Reading};
use crate::conflicts::TableRow;
use crate::grammar::{Grammar, Nonterminal, RuleId, Symbol};
use crate::limits::{LimitExceeded, StepBudget};
use crate::view::table::rule_code;

pub const EMPTY_CELL_WORDS: [&str; 9] = ["-", "–", "—", "--", "∅", "error", "err", "blank", "none"];
pub const SEPARATORS: [&str; 6] = ["/", ",", ";", "|", "or", "and"];
pub const SHIFT_WORDS: [&str; 3] = ["s", "sh", "shift"];
pub const REDUCE_WORDS: [&str; 3] = ["r", "re", "reduce"];
pub const ACCEPT_WORDS: [&str; 4] = ["a", "acc", "accept", "accepted"];
pub const GOTO_WORDS: [&str; 4] = ["", "g", "goto", "go to"];
pub const RULE_WORDS: [&str; 5] = ["r", "rule", "p", "predict", "#"];

pub fn says_empty(text: &str) -> bool {
    EMPTY_CELL_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CellKind {
    /// A cell in a nonterminal's row of the LL(1) table.
    Prediction(Nonterminal),
    Action,
    Goto,
}

impl CellKind {
    pub fn of(row: TableRow, column: Symbol) -> CellKind {
        match (row, column) {
            (TableRow::Nonterminal(head), _) => CellKind::Prediction(head),
            (_, Symbol::Terminal(_)) => CellKind::Action,
            (_, Symbol::Nonterminal(_)) => CellKind::Goto,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    /// `E → T`.
    WholeRule,
    /// `T`.
    Body,
    /// `2`, for a rule.
    Number,
    /// `r2`, `shift 5`, `acc` or a state.
    Code,
}

/// An entry at the start of a text, and the text after it.
struct Found<'t> {
    code: String,
    form: Form,
    rest: &'t str,
}

pub struct CellReader<'a> {
    pub grammar: &'a Grammar,
    pub vocabulary: &'a Vocabulary,
    pub kind: CellKind,
}

impl CellReader<'_> {
    pub fn read(
        &self,
        text: &str,
        convention: Convention,
        budget: &mut StepBudget,
    ) -> Result<Reading, LimitExceeded> {
        if text.is_empty() {
            return Ok(Reading::default());
        }
        let avoided = if convention == Convention::Symbols { Form::Number } else { Form::Body };
        for avoided in [Some(avoided), None] {
            if let Some(entries) = self.search(text, avoided, budget)? {
                return Ok(Reading { entries, unread: Vec::new() });
            }
        }
        let unread = if says_empty(text) { Vec::new() } else { vec![text.into()] };
        Ok(Reading { entries: Vec::new(), unread })
    }

    /// A breadth-first search, whose states are the unread text and the form of the entry before it.
    fn search(
        &self,
        text: &str,
        avoided: Option<Form>,
        budget: &mut StepBudget,
    ) -> Result<Option<Vec<String>>, LimitExceeded> {
        let mut queue = VecDeque::from([(text, None, Vec::<String>::new())]);
        let mut seen = BTreeSet::new();
        while let Some((text, previous, entries)) = queue.pop_front() {
            budget.spend(1 + entries.len())?;
            for Found { code, form, rest } in self.entries_at(text, budget)? {
                // What follows `A → a` after just a space would be more of that rule's body.
                let runs_on =
                    previous == Some(Form::WholeRule) && matches!(form, Form::Body | Form::Number);
                // A repeated entry is a wrong body, as in `a a` for `a`.
                if Some(form) == avoided || runs_on || entries.contains(&code) {
                    continue;
                }
                let (entries, next) = ([&entries[..], &[code]].concat(), rest.trim_start());
                if next.is_empty() {
                    return Ok(Some(entries));
                }
                let is_apart = next.len() < rest.len() || self.kind == CellKind::Action;
                let separated = SEPARATORS.iter().filter_map(|it| {
                    let after = next.strip_prefix(it)?;
                    let is_joined =
                        [next, after].map(|it| is_inside_word(text, text.len() - it.len()));
                    (is_joined == [false; 2]).then_some((after.trim_start(), None))
                });
                for (next, previous) in separated.chain(is_apart.then_some((next, Some(form)))) {
                    if !next.is_empty()
                        && seen.insert((next.len(), previous, entries.last().cloned()))
                    {
                        queue.push_back((next, previous, entries.clone()));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Every entry that a text can start with, the likeliest first.
    fn entries_at<'t>(
        &self,
        text: &'t str,
        budget: &mut StepBudget,
    ) -> Result<Vec<Found<'t>>, LimitExceeded> {
        let mut found = Vec::new();
        let code = |code: String, rest| Found { code, form: Form::Code, rest };
        let numbers = |words| after_any(text, words).filter_map(number);
        let rule_numbers = |words| numbers(words).filter(|it| self.is_rule(it.0));
        let verbs: &[&str] = match self.kind {
            CellKind::Goto => {
                return Ok(numbers(&GOTO_WORDS)
                    .map(|(it, rest)| code(it.to_string(), rest))
                    .collect());
            }
            CellKind::Action => {
                found.extend(numbers(&SHIFT_WORDS).map(|(it, rest)| code(format!("s{it}"), rest)));
                let accepts = after_any(text, &ACCEPT_WORDS);
                let accepts = accepts.filter(|rest| !is_inside_word(text, text.len() - rest.len()));
                found.extend(accepts.map(|rest| code("acc".into(), rest)));
                &REDUCE_WORDS
            }
            CellKind::Prediction(head) => {
                self.add_bodies(head, text, Form::Body, &mut found, budget)?;
                let bare = number(text).filter(|it| self.is_rule(it.0));
                found.extend(bare.map(|(it, rest)| Found {
                    code: rule_code(it.into()),
                    form: Form::Number,
                    rest,
                }));
                &RULE_WORDS
            }
        };
        found.extend(rule_numbers(verbs).map(|(it, rest)| code(rule_code(it.into()), rest)));
        for text in [text].into_iter().chain(after_any(text, verbs)) {
            self.add_whole_rules(text.trim_start(), &mut found, budget)?;
        }
        // A rule may come after its own number, as it does in a list of the rules.
        if let Some((label, rest)) = number(text).filter(|it| self.is_rule(it.0)) {
            let (rest, mut rules) = (rest.trim_start_matches(['.', ':', ')']), Vec::new());
            self.add_whole_rules(rest.trim_start(), &mut rules, budget)?;
            found.extend(rules.into_iter().filter(|it| it.code == rule_code(label.into())));
        }
        Ok(found)
    }

    fn is_rule(&self, number: usize) -> bool {
        (1..self.grammar.rules.len()).contains(&number)
    }

    fn add_whole_rules<'t>(
        &self,
        text: &'t str,
        found: &mut Vec<Found<'t>>,
        budget: &mut StepBudget,
    ) -> Result<(), LimitExceeded> {
        for (word, length) in self.vocabulary.starts(text) {
            let Some(Symbol::Nonterminal(head)) = word else { continue };
            let rest = text[length..].trim_start();
            // In `A -> x` the arrow is all of `->`, and not `-` before a terminal `>`.
            let bodies = arrows().filter_map(|arrow| rest.strip_prefix(arrow));
            if let Some(body) = bodies.min_by_key(|it| it.len()) {
                self.add_bodies(head, body, Form::WholeRule, found, budget)?;
            }
        }
        Ok(())
    }

    fn add_bodies<'t>(
        &self,
        head: Nonterminal,
        text: &'t str,
        form: Form,
        found: &mut Vec<Found<'t>>,
        budget: &mut StepBudget,
    ) -> Result<(), LimitExceeded> {
        let mut rules = self.grammar.rules_of(head).to_vec();
        budget.spend(rules.len())?;
        // If `ab` can be one symbol or two, it is one.
        rules.sort_by_key(|&rule| self.grammar.rules[rule].body.len());
        for rule in rules {
            let is_left_out = form == Form::WholeRule && self.grammar.rules[rule].body.is_empty();
            let rests = self.after_body(rule, text).into_iter().chain(is_left_out.then_some(text));
            found.extend(rests.map(|rest| Found { code: rule_code(rule), form, rest }));
        }
        Ok(())
    }

    /// The text after a rule's body, whose symbols need no spaces between them.
    fn after_body<'t>(&self, rule: RuleId, text: &'t str) -> Option<&'t str> {
        let after = |text: &'t str, word| {
            let text = text.trim_start();
            let (_, length) = self.vocabulary.starts(text).find(|it| it.0 == word)?;
            // A symbol that stands between spaces is not cut in two.
            let is_cut = self.vocabulary.starts(text).any(|(other, end)| {
                let is_whole = text[end..].chars().next().is_none_or(char::is_whitespace);
                end > length
                    && is_whole
                    && other.is_some_and(|it| self.grammar.name(it) == &text[..end])
            });
            (!is_cut).then(|| &text[length..])
        };
        match &self.grammar.rules[rule].body[..] {
            [] => after(text, None),
            body => body.iter().try_fold(text, |text, &symbol| after(text, Some(symbol))),
        }
    }
}

/// The text after each of the words that it starts with, in either case.
pub fn after_any<'t>(text: &'t str, words: &[&str]) -> impl Iterator<Item = &'t str> {
    words.iter().filter_map(move |word| {
        let (start, rest) = text.split_at_checked(word.len())?;
        start.eq_ignore_ascii_case(word).then_some(rest)
    })
}

/// Reads `5` or `(5)`.
pub fn number(text: &str) -> Option<(usize, &str)> {
    let text = text.trim_start();
    let inside = text.strip_prefix('(');
    let digits = inside.unwrap_or(text);
    let rest = digits.trim_start_matches(|it: char| it.is_ascii_digit());
    let value = digits[..digits.len() - rest.len()].parse().ok()?;
    Some((value, if inside.is_some() { rest.strip_prefix(')')? } else { rest }))
}
