//! Marks a student's grammar against a key: by its language, and if wanted by how it groups sentences.

use ublc_source::wording::{clipped, counted};
use ublc_source::{Diagnostic, FileId, Sources};
use ublc_workbench::grammar::{END, Grammar, Notation, Symbol};
use ublc_workbench::language::difference::{SearchExtent, find_difference, translation};
use ublc_workbench::language::grouping::{find_regrouped, spell_groupings};
use ublc_workbench::limits::{LimitExceeded, Limits};
use ublc_workbench::read::{ReadOptions, TextbookNotation, load, notation_of};
use ublc_workbench::tables::analysis::GrammarAnalysis;

/// A message may quote a name, and a student's name for a symbol can be as long as the file.
const LONGEST_REASON: usize = 400;

#[derive(Debug)]
pub enum Verdict {
    Pass(SearchExtent),
    /// Only one of the grammars accepts the sentence.
    OtherLanguage {
        sentence: String,
        is_in_key: bool,
        /// A terminal of the student's that the key lacks. It is often a misspelt nonterminal.
        stranger: Option<String>,
    },
    /// The groupings are the key's, and then the student's.
    OtherTrees {
        sentence: String,
        groupings: [String; 2],
    },
    Unreadable(String),
}

impl Verdict {
    pub fn result(&self) -> &'static str {
        match self {
            Verdict::Pass(_) => "pass",
            Verdict::OtherLanguage { .. } | Verdict::OtherTrees { .. } => "fail",
            Verdict::Unreadable(_) => "unreadable",
        }
    }

    pub fn sentence(&self) -> Option<&str> {
        match self {
            Verdict::OtherLanguage { sentence, .. } | Verdict::OtherTrees { sentence, .. } => {
                Some(sentence)
            }
            Verdict::Pass(_) | Verdict::Unreadable(_) => None,
        }
    }

    pub fn reason(&self) -> String {
        match self {
            Verdict::Pass(SearchExtent { complete_below: None, .. }) => {
                "both languages are finite, and every sentence was tried".into()
            }
            Verdict::Pass(SearchExtent { tried, complete_below: Some(length) }) => format!(
                "no difference was found in {}, including all shorter than {}; this is not a proof",
                counted(tried, "sentence"),
                counted(length, "token")
            ),
            Verdict::OtherLanguage { sentence, is_in_key, stranger } => {
                let (verb, not) = if *is_in_key { ("rejects", "") } else { ("accepts", "not ") };
                let hint = stranger
                    .iter()
                    .map(|it| format!("; `{it}` is read as a terminal that the language lacks"));
                format!(
                    "the grammar {verb} `{sentence}`, which is {not}in the language{}",
                    hint.collect::<String>()
                )
            }
            Verdict::OtherTrees { sentence, groupings: [key, own] } => {
                format!("the grammar groups `{sentence}` as `{own}`, and the key as `{key}`")
            }
            Verdict::Unreadable(reason) => reason.clone(),
        }
    }
}

impl From<LimitExceeded> for Verdict {
    fn from(exceeded: LimitExceeded) -> Verdict {
        Verdict::Unreadable(format!("the grammar is too large to compare: {}", exceeded.cause()))
    }
}

pub struct Key<'a> {
    pub analysis: &'a GrammarAnalysis<'a>,
    pub compares_trees: bool,
    /// The number of each grammar's shortest sentences to try.
    pub count: usize,
}

impl Key<'_> {
    /// Reads a student's grammar, or says why it cannot be read.
    ///
    /// `S -> aSb` and `S -> [ S ]` each have two readings. If the usual reading does not give the
    /// key's terminals and another does, the student meant the other.
    pub fn read(
        &self,
        sources: &Sources,
        file: FileId,
        options: ReadOptions,
        limits: &Limits,
    ) -> Result<Grammar, String> {
        let (usual, diagnostics) = load(sources, file, options, limits);
        let usual = usual.map(|it| self.with_empty_bodies(it.grammar));
        let has_choice =
            options.notation.is_none() && notation_of(sources.file(file)) == Notation::Textbook;
        if has_choice && !usual.as_ref().is_some_and(|it| self.has_same_terminals(it)) {
            for notation in TextbookNotation::ALL.map(Some) {
                let other = load(sources, file, ReadOptions { notation, ..options }, limits).0;
                let other = other.map(|it| self.with_empty_bodies(it.grammar));
                if let Some(other) = other.filter(|it| self.has_same_terminals(it)) {
                    return Ok(other);
                }
            }
        }
        usual.ok_or_else(|| first_error(&diagnostics, sources))
    }

    /// A body that is just `e` or `empty` means ε, unless the key has such a terminal.
    fn with_empty_bodies(&self, grammar: Grammar) -> Grammar {
        const EMPTY_WORDS: [&str; 7] = ["e", "eps", "empty", "null", "nil", "lambda", "#"];
        let translation = translation(&grammar, self.analysis.grammar);
        let mut draft = grammar.draft();
        for rule in &mut draft.rules {
            if let [Symbol::Terminal(only)] = rule.body[..]
                && !translation.contains_key(&only)
                && EMPTY_WORDS.contains(&grammar.name(only).to_lowercase().as_str())
            {
                rule.body.clear();
            }
        }
        draft.finish()
    }

    fn has_same_terminals(&self, grammar: &Grammar) -> bool {
        let (own, keys) = (grammar.alphabet(), self.analysis.grammar.alphabet());
        let translation = translation(grammar, self.analysis.grammar);
        own.count() == keys.count()
            && own.iter().all(|it| it == END || translation.contains_key(&it))
    }

    pub fn compare(&self, own: &GrammarAnalysis) -> Verdict {
        self.compare_within_limits(own).unwrap_or_else(Verdict::from)
    }

    fn compare_within_limits(&self, own: &GrammarAnalysis) -> Result<Verdict, LimitExceeded> {
        let (key, count) = (self.analysis, self.count);
        let mut searches = vec![find_difference(key, own, count)?];
        // A sentence that is missing settles the matter, even if the other search is too large.
        match find_difference(own, key, count) {
            Err(exceeded) if searches[0].sentences.is_empty() => return Err(exceeded),
            extra => searches.extend(extra),
        }
        let firsts = searches.iter().zip([(key, true), (own, false)]);
        let firsts = firsts.filter_map(|(search, side)| Some((search.sentences.first()?, side)));
        if let Some((sentence, (side, is_in_key))) = firsts.min_by_key(|it| it.0.len()) {
            let sentence = clipped(&side.grammar.spell(sentence), LONGEST_REASON);
            let (translation, alphabet) =
                (translation(own.grammar, key.grammar), own.grammar.alphabet());
            let stranger = alphabet.iter().find(|it| *it != END && !translation.contains_key(it));
            let stranger = stranger.map(|it| clipped(own.grammar.name(it), 40));
            return Ok(Verdict::OtherLanguage { sentence, is_in_key, stranger });
        }
        let mut extent = SearchExtent::of(&searches);
        if self.compares_trees {
            let search = find_regrouped(key, own, count)?;
            if let Some(sentence) = search.sentences.first() {
                let groupings = spell_groupings(key, own, sentence)?;
                return Ok(Verdict::OtherTrees {
                    sentence: key.grammar.spell(sentence),
                    groupings,
                });
            }
            searches.push(search);
            extent.complete_below = SearchExtent::of(&searches).complete_below;
        }
        Ok(Verdict::Pass(extent))
    }
}

/// `line 3: …`, for the first error in a student's text.
pub fn first_error(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    let error = diagnostics.iter().find(|it| it.is_error()).expect("a reader says why it fails");
    let line = sources.position(error.primary.span).line;
    format!("line {line}: {}", clipped(&error.message, LONGEST_REASON))
}
