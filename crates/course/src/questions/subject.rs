//! The grammar or the definition that a question is about, and the input that it parses.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use ublc_document::Block;
use ublc_source::{Diagnostic, FileId, SourceFile, Sources};
use ublc_workbench::grammar::{END, Grammar, Notation, Symbol, Terminal};
use ublc_workbench::language::sentences;
use ublc_workbench::language::spelling::Speller;
use ublc_workbench::parse::{accepts, scan_names, scan_text};
use ublc_workbench::print::GrammarPrinter;
use ublc_workbench::read::equations::read_definition;
use ublc_workbench::read::{ReadOptions, is_definition, load};
use ublc_workbench::sdd::definition::Sdd;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;
use ublc_workbench::view::numbered_rules;

use super::{Needs, Question};
use crate::comparison::{Key, Verdict};
use crate::generate::{self, DefinitionClass, Described, Description, Request};
use crate::random::Random;
use crate::{LIMITS, Unfit};

pub struct Subject {
    /// Holds the subject's text and nothing else.
    pub(super) sources: Sources,
    pub grammar: Grammar,
    /// The same with no precedence. Ambiguity and a grammar's class are about the rules alone.
    pub(super) plain: Grammar,
    pub(super) definition: Option<Sdd>,
    /// What a generated subject does, in words.
    pub(super) description: Option<Description>,
    /// The seed of a generated subject.
    pub(super) seed: Option<u64>,
}

/// A sentence, and the text of each of its tokens.
pub struct Input {
    pub terminals: Vec<Terminal>,
    pub texts: Vec<String>,
}

pub(super) fn without_precedence(grammar: &Grammar) -> Grammar {
    let mut draft = grammar.draft();
    draft.drop_precedence();
    draft.finish()
}

impl Subject {
    /// The name's extension may tell the notation. If the text has errors, returns the messages.
    pub fn read(name: &Path, text: &str) -> Result<Subject, Vec<Diagnostic>> {
        let mut sources = Sources::default();
        let (file, options) = (sources.add(name, text), ReadOptions::default());
        let (read, diagnostics) = if is_definition(sources.file(file)) {
            let (definition, diagnostics) = read_definition(&sources, file, options);
            (definition.map(|it| (it.grammar.clone(), Some(it))), diagnostics)
        } else {
            let (reduced, diagnostics) = load(&sources, file, options, &LIMITS);
            (reduced.map(|it| (it.grammar, None)), diagnostics)
        };
        match read {
            Some((grammar, definition)) => {
                let plain = without_precedence(&grammar);
                Ok(Subject { sources, grammar, plain, definition, description: None, seed: None })
            }
            None => Err(diagnostics),
        }
    }

    /// `request` applies to a grammar, and `classes` to a definition.
    pub fn generate(
        needs: Needs,
        request: &Request,
        classes: &[DefinitionClass],
        seed: u64,
    ) -> Result<Subject, Unfit> {
        let plain = |text| (text, None);
        let described = |Described { text, description }| (text, Some(description));
        let (text, description) = match needs {
            Needs::AnyGrammar => plain(generate::grammar(request, seed)?),
            Needs::GrammarThatIs(wanted) => {
                let with = [&request.with[..], &[wanted]].concat();
                plain(generate::grammar(&Request { with, ..request.clone() }, seed)?)
            }
            Needs::Operators => plain(generate::operators(seed)),
            Needs::Language => described(generate::language(seed)),
            Needs::Definition => described(generate::definition(classes, seed)),
        };
        let name = if needs == Needs::Definition { "exercise.sdd" } else { "exercise.txt" };
        let subject = Subject::read(name.as_ref(), &text).expect("a generated text has no errors");
        Ok(Subject { description, seed: Some(seed), ..subject })
    }

    /// Like [`Self::generate`], but avoids some families if it can. Otherwise one question could show
    /// the answer to another, with only the numbers changed.
    pub(crate) fn generate_unlike(
        families: &[&str],
        needs: Needs,
        request: &Request,
        classes: &[DefinitionClass],
        seed: u64,
    ) -> Result<Subject, Unfit> {
        const MOST_TRIES: u64 = 20;
        let mut tries = (0..MOST_TRIES)
            .map(|it| Subject::generate(needs, request, classes, seed.wrapping_add(it)));
        let is_taken = |it: &Subject| it.family().is_some_and(|it| families.contains(&it));
        let unlike = tries.find(|it| !it.as_ref().is_ok_and(is_taken));
        unlike.unwrap_or_else(|| Subject::generate(needs, request, classes, seed))
    }

    pub(crate) fn family(&self) -> Option<&'static str> {
        self.description.as_ref().map(|it| it.family)
    }

    /// Whether no short sentence tells the two grammars apart.
    pub(crate) fn has_language_of(&self, other: &Subject) -> bool {
        let key = Key { analysis: &self.analysis(), compares_trees: false, count: 50 };
        matches!(key.compare(&other.analysis()), Verdict::Pass(_))
    }

    pub fn file(&self) -> &SourceFile {
        &self.sources.files()[0]
    }

    pub(super) fn analysis(&self) -> GrammarAnalysis<'_> {
        GrammarAnalysis::new(&self.grammar, LIMITS)
    }

    pub(super) fn plain_analysis(&self) -> GrammarAnalysis<'_> {
        GrammarAnalysis::new(&self.plain, LIMITS)
    }

    /// The sentence that a task on a parser needs, if the grammar declares precedence.
    pub(super) fn on_precedence(&self, method: Method) -> &'static str {
        match self.grammar.has_precedence() && method != Method::Ll1 {
            true => " The precedence settles the conflicts that it can, as in Yacc.",
            false => "",
        }
    }

    /// The rules with their numbers.
    pub(super) fn plain_rules(&self) -> Vec<Block> {
        let (grammar, mut blocks) = (&self.grammar, vec![numbered_rules(&self.grammar)]);
        if grammar.heads().next() != Some(grammar.start()) {
            let start = grammar.name(grammar.start());
            blocks.push(Block::Paragraph(format!("The start symbol is {start}.")));
        }
        blocks
    }

    /// The rules, and any precedence.
    pub(super) fn rules(&self) -> Vec<Block> {
        let (grammar, mut blocks) = (&self.grammar, self.plain_rules());
        if grammar.has_precedence() {
            let mut lines = GrammarPrinter::new(grammar, Notation::Textbook).levels(|_| true);
            lines.extend(grammar.own_rules().filter_map(|(id, rule)| {
                Some(format!("rule {}: %prec {}", id.index(), grammar.name(rule.precedence?)))
            }));
            let words = "The precedence, from the loosest to the tightest:";
            blocks.extend([Block::Paragraph(words.into()), Block::Lines(lines)]);
        }
        blocks
    }

    /// Scans a text, or else the names of terminals.
    pub(super) fn scan(&self, text: &str) -> Result<Input, String> {
        let file: FileId = Sources::default().add("", text);
        let tokens = scan_text(&self.grammar, text, file)
            .or_else(|error| scan_names(&self.grammar, text, file).map_err(|_| error.message))?;
        let texts = tokens.iter().map(|token| text[token.span.range()].into()).collect();
        Ok(Input { terminals: tokens.iter().map(|token| token.terminal).collect(), texts })
    }

    /// The question's own input, or else a sentence whose tree has about this many inner nodes.
    pub(super) fn input(
        &self,
        question: &Question,
        nodes: RangeInclusive<usize>,
    ) -> Result<Input, Unfit> {
        if let Some(text) = &question.input {
            return self.scan(text).map_err(|reason| Unfit(format!("in the input, {reason}")));
        }
        let random = &mut Random::new(question.seed);
        let terminals = self.sentence(nodes, random)?;
        let digits = random.shuffled(&["2", "3", "4", "5", "6", "7"]);
        Ok(Input {
            texts: Speller::new(&self.grammar, scan_text).words(&terminals, &digits),
            terminals,
        })
    }

    /// Draws derivations, and keeps the one that is nearest to the size and uses the most rules. A
    /// stored answer is about this sentence, so the draws must stay the same in every release.
    fn sentence(
        &self,
        nodes: RangeInclusive<usize>,
        random: &mut Random,
    ) -> Result<Vec<Terminal>, Unfit> {
        const DRAWS: usize = 300;
        const TOKENS: RangeInclusive<usize> = 3..=9;
        let distance = |count: usize, range: &RangeInclusive<usize>| {
            count.abs_diff(count.clamp(*range.start(), *range.end()))
        };
        let (grammar, analysis, mut drawn) = (&self.grammar, self.analysis(), Vec::new());
        for _ in 0..DRAWS {
            let (mut waiting, mut sentence) = (vec![Symbol::from(grammar.start())], Vec::new());
            let mut rules = Vec::new();
            while let Some(symbol) = waiting.pop_if(|_| rules.len() <= 4 * nodes.end()) {
                match symbol {
                    Symbol::Terminal(token) => sentence.extend((token != END).then_some(token)),
                    Symbol::Nonterminal(head) => {
                        let rule = *rules.push_mut(random.pick(grammar.rules_of(head)));
                        waiting.extend(grammar.rules[rule].body.iter().rev());
                    }
                }
            }
            if waiting.is_empty() && sentence.iter().all(|&it| !grammar.terminals[it].is_error) {
                let miss = distance(rules.len(), &nodes) + distance(sentence.len(), &TOKENS);
                let unused = grammar.rules.len() - BTreeSet::from_iter(rules).len();
                drawn.push(((miss, unused), sentence));
            }
        }
        drawn.sort_by_key(|it| it.0);
        let budget = &mut LIMITS.budget("choosing a sentence");
        for sentence in drawn.into_iter().map(|it| it.1).chain(sentences::shortest(&analysis, 5)?) {
            // Precedence may rule a sentence out.
            if accepts(&analysis, Method::Lalr, &sentence, budget)? {
                return Ok(sentence);
            }
        }
        Err(Unfit("no sentence was found to ask about; give an `input`".into()))
    }
}
