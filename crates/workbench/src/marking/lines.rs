//! Reads what a student writes outside the cells of a table: a string of symbols, a set, an item, a
//! parser's move, or a derivation.

use super::cell_text::{self, ACCEPT_WORDS, CellKind, CellReader, after_any};
use super::vocabulary::{Vocabulary, arrows, is_inside_word, with_plain_characters};
use super::{CONVENTIONS, Convention, set_text};
use crate::grammar::terminal_set::TerminalSet;
use crate::grammar::{END, GOAL, GOAL_RULE, Item, Nonterminal, RuleId, Symbol, Terminal};
use crate::limits::{LimitExceeded, StepBudget};
use crate::tables::analysis::GrammarAnalysis;

const DOTS: [&str; 9] = ["•", "·", "∙", "●", "◦", "⋅", "\\cdot", ".", "*"];
const READ_WORDS: [&str; 7] = ["shift", "match", "read", "consume", "sh", "s", "m"];
const APPLY_WORDS: [&str; 15] = [
    "reduce by rule",
    "reduce rule",
    "reduce by",
    "reduce with",
    "reduce",
    "predict",
    "output",
    "apply",
    "expand",
    "use",
    "rule",
    "re",
    "r",
    "p",
    "",
];
const ERROR_WORDS: [&str; 3] = ["error", "reject", "err"];
/// The longer of two signs with the same start comes first.
const STEP_SIGNS: [&str; 9] = ["\\Rightarrow", "==>", "=>", "⇒", "⟹", "-->", "->", "→", "⟶"];
const DOUBLE_SIGNS: usize = 5;

/// A parser's move, without the states, which depend on how they are numbered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ParserMove {
    /// A shift or a match. A student need not name the token.
    Read(Option<Terminal>),
    /// A reduction or a prediction.
    Apply(RuleId),
    Accept,
    Error,
}

pub struct WrittenSet {
    pub terminals: TerminalSet,
    pub has_empty: bool,
    /// The parts of the text that are no terminal.
    pub unread: Vec<String>,
}

/// An item with the lookaheads that were written after it.
pub type WrittenItem = (Item, TerminalSet);

pub struct LineReader<'a> {
    analysis: &'a GrammarAnalysis<'a>,
    vocabulary: Vocabulary,
    /// All the lines of one answer share it.
    budget: StepBudget<'a>,
}

impl<'a> LineReader<'a> {
    pub fn new(analysis: &'a GrammarAnalysis<'a>) -> LineReader<'a> {
        let budget = analysis.limits.budget("reading the answer");
        LineReader { analysis, vocabulary: Vocabulary::of(analysis.grammar), budget }
    }

    /// A terminal may itself be an unusual character, so a text is first tried as it is.
    fn as_typed_or_plain<T>(
        &mut self,
        text: &str,
        mut read: impl FnMut(&mut Self, &str) -> Result<Option<T>, LimitExceeded>,
    ) -> Result<Option<T>, LimitExceeded> {
        match read(self, text.trim())? {
            None => read(self, with_plain_characters(text).trim()),
            found => Ok(found),
        }
    }

    /// Reads symbols, which need no spaces between them. A `$` at the end is left out.
    pub fn symbols(&mut self, text: &str) -> Result<Option<Vec<Symbol>>, LimitExceeded> {
        self.as_typed_or_plain(text, |reader, text| {
            reader.budget.spend(text.len())?;
            // For each offset from which the rest can be read: its first word, and that word's length.
            let mut firsts = vec![None; text.len() + 1];
            firsts[text.len()] = Some((None, 0));
            for (at, character) in text.char_indices().rev() {
                let space = character.is_whitespace().then(|| (None, character.len_utf8()));
                let mut words = reader.vocabulary.starts(&text[at..]).chain(space);
                firsts[at] = words.find(|it| firsts[at + it.1].is_some());
            }
            let (mut symbols, mut at) = (Vec::new(), 0);
            while at < text.len() {
                let Some((word, length)) = firsts[at] else { return Ok(None) };
                symbols.extend(word);
                at += length;
            }
            symbols.pop_if(|last| *last == END.into());
            Ok(Some(symbols))
        })
    }

    /// Reads a set. If it has two meanings, the one nearer to `wanted` counts.
    pub fn set(&mut self, text: &str, wanted: &TerminalSet) -> Result<WrittenSet, LimitExceeded> {
        let (grammar, text) = (self.analysis.grammar, text.trim());
        let is_empty = cell_text::says_empty(text) && !self.vocabulary.is_terminal(text);
        let mut best: Option<(usize, WrittenSet)> = None;
        for text in [text, &with_plain_characters(text)].map(|it| if is_empty { "" } else { it }) {
            for convention in CONVENTIONS.into_iter().rev() {
                let reading =
                    set_text::read(grammar, &self.vocabulary, text, convention, &mut self.budget)?;
                let (terminals, unread) = (grammar.no_terminals(), reading.unread);
                let mut set = WrittenSet { terminals, has_empty: false, unread };
                for name in &reading.entries {
                    match self.vocabulary.meaning(name) {
                        Some(Some(Symbol::Terminal(terminal))) => set.terminals.insert(terminal),
                        _ => set.has_empty = true,
                    }
                }
                let shared = set.terminals.shared_with(wanted).count();
                let faults = set.unread.len() + set.terminals.count() + wanted.count() - 2 * shared;
                if best.as_ref().is_none_or(|best| faults < best.0) {
                    best = Some((faults, set));
                }
            }
        }
        Ok(best.expect("there is a convention").1)
    }

    /// Reads the items on one line, such as `E → E • + T` or `[A -> a.B, c/d]`. `is_lr1` says
    /// whether they should have lookaheads.
    pub fn items(
        &mut self,
        line: &str,
        is_lr1: bool,
    ) -> Result<Option<Vec<WrittenItem>>, LimitExceeded> {
        self.as_typed_or_plain(line, |reader, line| {
            // A state may have its name before it, and its items in braces.
            let line = after_state_name(line).unwrap_or(line);
            let is_enclosed = |it: char| {
                matches!(it, '{' | '}') && !reader.vocabulary.is_terminal(&it.to_string())
            };
            let line = line.trim_start_matches(is_enclosed).trim_start();
            let is_unopened = line.matches('}').count() > line.matches('{').count();
            let line =
                line.strip_suffix(|it| is_unopened && is_enclosed(it)).unwrap_or(line).trim_end();
            if is_remark_on_state(line) {
                return Ok(Some(Vec::new()));
            }
            let mut head = None;
            reader.series(line, &[';', ',', '|'], |reader, text| {
                let found = reader.item(text, head, is_lr1)?;
                head = found.as_ref().map(|it| reader.analysis.grammar.head(it.0)).or(head);
                Ok(found)
            })
        })
    }

    /// Reads parts with separators between them. A separator may also be a terminal, so each part
    /// is as long as it can be.
    fn series<T>(
        &mut self,
        mut text: &str,
        separators: &[char],
        mut read: impl FnMut(&mut Self, &str) -> Result<Option<T>, LimitExceeded>,
    ) -> Result<Option<Vec<T>>, LimitExceeded> {
        let mut parts = Vec::new();
        'parts: while !text.is_empty() {
            for end in
                [text.len()].into_iter().chain(text.rmatch_indices(separators).map(|it| it.0))
            {
                self.budget.spend(1 + end)?;
                if let Some(part) = read(self, text[..end].trim())? {
                    parts.push(part);
                    text = text.get(end + 1..).unwrap_or_default().trim();
                    continue 'parts;
                }
            }
            return Ok(None);
        }
        Ok(Some(parts))
    }

    /// `earlier` is the head of the item before it, which an alternative after `|` shares.
    fn item(
        &mut self,
        text: &str,
        earlier: Option<Nonterminal>,
        is_lr1: bool,
    ) -> Result<Option<WrittenItem>, LimitExceeded> {
        let grammar = self.analysis.grammar;
        let text = [('[', ']'), ('(', ')')]
            .into_iter()
            .find_map(|(opening, closing)| text.strip_prefix(opening)?.strip_suffix(closing))
            .filter(|inside| self.head(inside.trim()).is_some())
            .map_or(text, str::trim);
        let Some((head, body)) = self.head(text).or(earlier.map(|head| (head, text))) else {
            return Ok(None);
        };
        let mut found = Vec::new();
        for &rule in grammar.rules_of(head) {
            for dot in 0..=grammar.rules[rule].body.len() {
                self.budget.spend(1)?;
                let item = Item::new(rule, dot);
                let Some(rest) = self.after_item(item, body) else { continue };
                // In Appel's book, `?` stands for the lookahead that the first rule never needs.
                let rest = match rest.trim_start_matches([',', ' ', '\t']) {
                    "?" if rule == GOAL_RULE => ", $",
                    _ => rest,
                };
                found.extend(self.lookaheads(rest, is_lr1)?.map(|it| (rest.len(), item, it)));
            }
        }
        found.sort_by_key(|(rest, _, lookaheads)| (lookaheads.is_empty() == is_lr1, *rest));
        Ok(found.into_iter().next().map(|(_, item, lookaheads)| (item, lookaheads)))
    }

    /// Returns the head of a rule, and the text after its arrow. A name that the grammar lacks
    /// stands for `S'`, which each course names in its own way.
    fn head<'t>(&self, text: &'t str) -> Option<(Nonterminal, &'t str)> {
        let arrows = arrows().filter_map(|arrow| Some((text.find(arrow)?, arrow.len())));
        let (at, length) = arrows.min_by_key(|&(at, length)| (at, usize::MAX - length))?;
        let (name, body) = (text[..at].trim(), &text[at + length..]);
        match self.vocabulary.meaning(name) {
            Some(Some(Symbol::Nonterminal(head))) => Some((head, body)),
            _ if name.is_empty() || name.contains(|it: char| it == '[' || it.is_whitespace()) => {
                None
            }
            _ => Some((GOAL, body)),
        }
    }

    /// The text after an item's body with its dot.
    fn after_item<'t>(&self, item: Item, text: &'t str) -> Option<&'t str> {
        let grammar = self.analysis.grammar;
        let after = |text: &'t str, word| {
            let text = text.trim_start();
            Some(&text[self.vocabulary.starts(text).find(|it| it.0 == word)?.1..])
        };
        let after_all = |text, symbols: &[Symbol]| {
            symbols.iter().try_fold(text, |text, &symbol| after(text, Some(symbol)))
        };
        // An empty body may be written as ε, on either side of the dot.
        let is_empty = grammar.rules[item.rule].body.is_empty();
        let after_empty = |text| after(text, None).filter(|_| is_empty).unwrap_or(text);
        let text = after_empty(after_all(text, grammar.before_dot(item))?).trim_start();
        let text = DOTS.iter().find_map(|dot| text.strip_prefix(dot))?;
        let text = after_all(after_empty(text), grammar.after_dot(item))?;
        let after_end = after(text, Some(END.into())).filter(|_| item.rule == GOAL_RULE);
        Some(after_end.unwrap_or(text))
    }

    /// Lookaheads come after a comma, in brackets, or in a column of their own. Otherwise they could
    /// be more of the body.
    fn lookaheads(
        &mut self,
        text: &str,
        is_lr1: bool,
    ) -> Result<Option<TerminalSet>, LimitExceeded> {
        let is_column = is_lr1 && (text.starts_with("  ") || text.starts_with('\t'));
        let (none, text) = (self.analysis.grammar.no_terminals(), text.trim());
        if text.is_empty() {
            return Ok(Some(none));
        }
        let after_comma = text.strip_prefix([',', ';', ':']).map(str::trim);
        let text = after_comma.unwrap_or(text);
        let inside = [('{', '}'), ('[', ']')]
            .into_iter()
            .filter(|it| after_comma.is_none() || !self.vocabulary.is_terminal(&it.0.to_string()))
            .find_map(|(opening, closing)| text.strip_prefix(opening)?.strip_suffix(closing));
        let Some(text) = inside.or(after_comma).or(is_column.then_some(text)) else {
            return Ok(None);
        };
        let is_filler =
            |it: char| "/|".contains(it) && !self.vocabulary.is_terminal(&it.to_string());
        let set = self.set(&text.replace(is_filler, " "), &none)?;
        let is_read = set.unread.is_empty() && !set.has_empty && !set.terminals.is_empty();
        Ok(is_read.then_some(set.terminals))
    }

    /// Reads the moves on one line, such as `3. reduce E → T` or `s5 r6 r4`. A GOTO is no move of
    /// its own, and neither is the match of `$`.
    pub fn moves(&mut self, line: &str) -> Result<Option<Vec<ParserMove>>, LimitExceeded> {
        let moves = self.as_typed_or_plain(line, |reader, line| {
            let line = after_step_number(line).unwrap_or(line);
            let read = |reader: &mut Self, text: &str| match without_goto(text) {
                "" => Ok(Some(None)),
                _ => Ok(reader.parser_move(text)?.map(Some)),
            };
            let mut moves = reader.series(line, &[';', ','], read)?;
            // A rule has spaces in it, so they separate only the short forms.
            if moves.is_none() && arrows().all(|arrow| !line.contains(arrow)) {
                moves = reader.series(line, &[';', ',', ' ', '\t'], read)?;
            }
            // The books' rows have the stack and the input before the move.
            for (at, _) in line.match_indices([' ', '\t', '|']) {
                let text = line[at + 1..].trim_end_matches(['|', ' ']);
                if moves.is_none()
                    && line[..at].contains('$')
                    && text.starts_with(char::is_alphabetic)
                {
                    reader.budget.spend(text.len())?;
                    moves = reader.parser_move(text)?.map(|it| vec![Some(it)]);
                }
            }
            Ok(moves)
        })?;
        let is_move = |it: &ParserMove| *it != ParserMove::Read(Some(END));
        Ok(moves.map(|it| it.into_iter().flatten().filter(is_move).collect()))
    }

    fn parser_move(&mut self, text: &str) -> Result<Option<ParserMove>, LimitExceeded> {
        let is_one_of = |words: &[&str]| words.iter().any(|it| it.eq_ignore_ascii_case(text));
        if is_one_of(&ACCEPT_WORDS) {
            return Ok(Some(ParserMove::Accept));
        }
        if is_one_of(&ERROR_WORDS) {
            return Ok(Some(ParserMove::Error));
        }
        let text = without_goto(text);
        let grammar = self.analysis.grammar;
        let reader = CellReader { grammar, vocabulary: &self.vocabulary, kind: CellKind::Action };
        for rest in after_any(text, &APPLY_WORDS).map(str::trim).filter(|it| !it.is_empty()) {
            // A rule may come after its own number.
            let is_labelled = cell_text::number(rest).is_some_and(|it| !it.1.is_empty());
            let cell = if is_labelled { rest.into() } else { format!("r {rest}") };
            let reading = reader.read(&cell, Convention::Notation, &mut self.budget)?;
            if let ([entry], []) = (&reading.entries[..], &reading.unread[..])
                && let Some(Ok(rule)) = entry.strip_prefix('r').map(str::parse::<usize>)
            {
                return Ok(Some(ParserMove::Apply(rule.into())));
            }
        }
        let mut rests = after_any(text, &READ_WORDS);
        Ok(rests.find_map(|rest| match self.vocabulary.meaning(rest.trim()) {
            // A number is a state, even if a terminal has that name.
            _ if rest.trim().chars().all(|it| it.is_ascii_digit()) => Some(ParserMove::Read(None)),
            Some(Some(Symbol::Terminal(token)))
                if !is_inside_word(text, text.len() - rest.len()) =>
            {
                Some(ParserMove::Read(Some(token)))
            }
            _ => None,
        }))
    }

    /// Reads one step of a derivation, which may have its number before it and its rule after it.
    pub fn form(&mut self, text: &str) -> Result<Option<Vec<Symbol>>, LimitExceeded> {
        for text in [Some(text), after_step_number(text)].into_iter().flatten() {
            let remarks =
                [" (", " [", " by ", " rule ", " //", "  ", "\t"].map(|it| text.rfind(it));
            let is_remark = |&at: &usize| {
                text[at..].contains(|it: char| it.is_ascii_digit() || "→>".contains(it))
            };
            for end in
                [text.len()].into_iter().chain(remarks.into_iter().flatten().filter(is_remark))
            {
                if let found @ Some(_) = self.symbols(&text[..end])? {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }

    /// Cuts a derivation into the texts of its sentential forms.
    pub fn forms<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let mut forms: Vec<&str> = text.lines().collect();
        // If the steps have double arrows, a single arrow is in the rule that explains a step.
        let has_double = STEP_SIGNS[..DOUBLE_SIGNS].iter().any(|it| text.contains(it));
        let signs = if has_double { &STEP_SIGNS[..DOUBLE_SIGNS] } else { &STEP_SIGNS };
        for sign in signs.iter().filter(|it| self.vocabulary.meaning(it).is_none()) {
            forms = forms.into_iter().flat_map(|form| form.split(sign)).collect();
        }
        let bare = |form: &'t str| {
            let marks = ["_lm", "_rm", "lm ", "rm "].iter();
            let mut marks = marks.filter(|it| self.vocabulary.meaning(it.trim()).is_none());
            marks.find_map(|mark| form.strip_prefix(mark)).unwrap_or(form).trim()
        };
        let is_number = |form: &str| {
            after_step_number(&format!("{form} x")) == Some("x")
                && self.vocabulary.starts(form.trim_start_matches('(')).next().is_none()
        };
        forms.into_iter().map(bare).filter(|form| !form.is_empty() && !is_number(form)).collect()
    }
}

/// The text after `3.` or `(3)`.
fn after_step_number(line: &str) -> Option<&str> {
    let rest = cell_text::number(line)?.1;
    let rest = rest.strip_prefix(['.', ')', ':']).or(line.starts_with('(').then_some(rest))?;
    Some(rest.trim()).filter(|it| !it.is_empty())
}

/// The text after `I3:`, `state 3 =` or `3:`.
fn after_state_name(line: &str) -> Option<&str> {
    let (_, rest) =
        after_any(line, &["state", "I_", "I", "S", "q", ""]).find_map(cell_text::number)?;
    let rest = rest.trim_start();
    let is_named = |after: &&str| {
        after.trim().is_empty() || arrows().any(|it| after.contains(it) && it.len() > 1)
    };
    rest.strip_prefix([':', '=']).or(rest.is_empty().then_some("")).filter(is_named).map(str::trim)
}

/// Whether a line among a state's items is a heading or a transition.
fn is_remark_on_state(line: &str) -> bool {
    let words = ["goto", "go to", "closure", "kernel", "--", "on "];
    let has_dot = DOTS[..DOTS.len() - 1].iter().any(|dot| line.contains(dot));
    !has_dot
        && (after_any(line, &words).next().is_some()
            || line.contains("goto")
            || line.contains("go to"))
}

/// Removes the end of `reduce 3, go to 5`.
fn without_goto(text: &str) -> &str {
    let before_state = text.trim_end_matches(|it: char| it.is_ascii_digit()).trim_end();
    let before_state = before_state.trim_end_matches("state").trim_end();
    let before = ["goto", "go to", "GOTO"].iter().find_map(|it| before_state.strip_suffix(it));
    let before = before.or((before_state == "g" && text != "g").then_some(""));
    let is_filler = |it: char| it == ',' || it == ';' || it == ' ';
    before.map_or(text, |it| it.trim_end().trim_end_matches(" and").trim_end_matches(is_filler))
}
