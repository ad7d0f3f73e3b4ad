//! The questions that ask for an ambiguous sentence, or for a grammar.

use ublc_document::Block;
use ublc_source::Sources;
use ublc_source::wording::{clipped, series};
use ublc_workbench::grammar::{Grammar, Notation, Terminal};
use ublc_workbench::language::grouping::spell_grouping;
use ublc_workbench::language::sentences;
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::marking::lines::LineReader;
use ublc_workbench::parse::{allowed_trees, two_trees};
use ublc_workbench::print::print;
use ublc_workbench::read::ReadOptions;
use ublc_workbench::sets::recursion::left_recursion;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;
use ublc_workbench::transform::{Transformation, transform};

use super::subject::without_precedence;
use super::{Ask, Exercise, OwnWork, Question, Subject};
use crate::comparison::{Key, Verdict};
use crate::form::{Field, Form, Marks, Paper, Rows, Slip, Written};
use crate::{LIMITS, Unfit, ambiguity};

/// This many of each grammar's shortest sentences are tried, besides the targeted and random ones.
const SHORTEST: usize = 200;

pub struct TwoTrees<'a> {
    subject: &'a Subject,
    analysis: GrammarAnalysis<'a>,
    example: Vec<Terminal>,
}

impl<'a> TwoTrees<'a> {
    pub fn new(subject: &'a Subject) -> Result<TwoTrees<'a>, Unfit> {
        let analysis = subject.plain_analysis();
        let example = ambiguity::find(&analysis)?;
        let example = example
            .ok_or_else(|| Unfit("no sentence with two trees was found in this grammar".into()))?;
        Ok(TwoTrees { subject, analysis, example })
    }
}

impl Exercise for TwoTrees<'_> {
    fn paper(&self) -> Paper {
        let task =
            "Show that the grammar is ambiguous: write a sentence that has two parse trees.".into();
        Paper {
            task,
            given: self.subject.plain_rules(),
            form: Form::single("sentence", Field::Line(40)),
        }
    }

    fn key(&self) -> Rows {
        vec![vec![self.analysis.grammar.spell(&self.example)]]
    }

    fn mark(&self, written: Written, _: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        let (text, grammar) = (written.cell(0, 0), self.analysis.grammar);
        let symbols = LineReader::new(&self.analysis).symbols(text)?;
        let sentence =
            symbols.and_then(|it| it.iter().map(|it| it.terminal()).collect::<Option<Vec<_>>>());
        let fault = match sentence.or_else(|| Some(self.subject.scan(text).ok()?.terminals)) {
            None => "is not made of the grammar's terminals",
            Some(sentence) => match allowed_trees(
                &self.analysis,
                Method::Lalr,
                &sentence,
                2,
                &mut LIMITS.budget("the parse"),
            )?
            .len()
            {
                0 => "is no sentence of the grammar",
                1 => "has only one tree",
                _ => return Ok(Marks::new(1, [])),
            },
        };
        let slip = Slip::at(0, 0, format!("`{}` {fault}.", clipped(text, 80)));
        Ok(Marks::new(
            1,
            [slip.because([format!("{} has two trees", grammar.spell(&self.example))])],
        ))
    }
}

pub struct Writing<'a> {
    subject: &'a Subject,
    analysis: GrammarAnalysis<'a>,
    ask: Ask,
    compares_trees: bool,
    answer: Option<String>,
}

impl<'a> Writing<'a> {
    pub fn new(subject: &'a Subject, question: &Question) -> Result<Writing<'a>, Unfit> {
        let (analysis, grammar, ask) = (subject.analysis(), &subject.grammar, question.ask);
        let transformed =
            |grammar: &Grammar, step| Some(transform(grammar, step, &LIMITS).ok()?.grammar);
        let stratified = || transformed(grammar, Transformation::Stratify);
        let model = match ask {
            Ask::RemoveAmbiguity => {
                if ambiguity::find(&subject.plain_analysis())?.is_none() {
                    return Err(Unfit(
                        "no sentence with two trees was found in this grammar".into(),
                    ));
                }
                stratified()
            }
            Ask::RemoveLeftRecursion if left_recursion(grammar, &analysis.sets).is_empty() => {
                return Err(Unfit("the grammar has no left recursion".into()));
            }
            Ask::RemoveLeftRecursion => {
                transformed(stratified().as_ref().unwrap_or(grammar), Transformation::LeftRecursion)
            }
            _ => Some(grammar.clone()),
        };
        let compares_trees = question
            .compares_trees
            .unwrap_or(ask == Ask::RemoveAmbiguity && grammar.has_precedence());
        let answer = question.answer.clone().or(model.map(|it| print(&it, Notation::Textbook)));
        let mut writing = Writing { subject, analysis, ask, compares_trees, answer };
        // A generated subject is known to have a right key, and marking it again would be slow.
        if let Some(answer) =
            writing.answer.as_ref().filter(|_| subject.seed.is_none() || question.answer.is_some())
            && let Some(slip) = writing.marks_for(answer)?.slips.first()
        {
            if question.answer.is_some() || compares_trees && ask != Ask::Grammar {
                return Err(Unfit(format!(
                    "the key's own answer would lose points. {}",
                    slip.text
                )));
            }
            writing.answer = None;
        }
        Ok(writing)
    }

    fn marks_for(&self, text: &str) -> Result<Marks, LimitExceeded> {
        // The right language with the wrong grouping earns half of the points.
        let parts = 1 + usize::from(self.compares_trees);
        let wrong =
            |cost, text: String| Ok(Marks::new(parts, [Slip::at(0, 0, text).costing(cost)]));
        let key =
            Key { analysis: &self.analysis, compares_trees: self.compares_trees, count: SHORTEST };
        let mut sources = Sources::default();
        let file = sources.add("answer", text);
        let grammar = match key.read(&sources, file, ReadOptions::default(), &LIMITS) {
            // The task is to do with rules what the declarations do.
            Ok(grammar) if self.ask == Ask::RemoveAmbiguity => without_precedence(&grammar),
            Ok(grammar) => grammar,
            Err(reason) => {
                return wrong(parts, format!("The grammar cannot be read. In {reason}."));
            }
        };
        let own = GrammarAnalysis::new(&grammar, LIMITS);
        if self.ask == Ask::RemoveLeftRecursion
            && let Some(cycle) = left_recursion(&grammar, &own.sets).first()
        {
            return wrong(
                parts,
                format!("The grammar is still left recursive: `{}`.", cycle.spell(&grammar)),
            );
        }
        if self.ask == Ask::RemoveAmbiguity
            && let Some(sentence) = ambiguity::find(&own)?
        {
            let trees =
                two_trees(&own, Method::Lalr, &sentence)?.expect("the sentence is ambiguous");
            let [one, other] = trees.map(|it| spell_grouping(&grammar, &it));
            let groupings =
                if one == other { String::new() } else { format!(", `{one}` and `{other}`") };
            return wrong(
                parts,
                format!(
                    "The grammar is still ambiguous: `{}` has two trees{groupings}.",
                    grammar.spell(&sentence)
                ),
            );
        }
        let verdict = key.compare(&own);
        let reason = verdict.reason();
        let sentence = format!("{}{}.", reason[..1].to_uppercase(), &reason[1..]);
        match verdict {
            Verdict::Pass(_) => Ok(Marks { parts, slips: Vec::new(), notes: vec![sentence] }),
            Verdict::OtherTrees { .. } => wrong(1, sentence),
            Verdict::OtherLanguage { .. } | Verdict::Unreadable(_) => wrong(parts, sentence),
        }
    }
}

impl Exercise for Writing<'_> {
    fn paper(&self) -> Paper {
        let task = match self.ask {
            Ask::RemoveAmbiguity => {
                "Write an unambiguous grammar for the same language, with no declarations of precedence."
            }
            Ask::RemoveLeftRecursion => {
                "Write a grammar for the same language that has no left recursion."
            }
            _ => "Write a grammar for this language.",
        };
        let trees = match self.ask {
            _ if !self.compares_trees => "",
            Ask::Grammar => " Its trees must group each sentence as described.",
            _ => " Its trees must group each sentence as the precedence does.",
        };
        let task = format!(
            "{task}{trees} Write rules such as `S -> a S b | ε`, with the start symbol's first. You may use any names for nonterminals."
        );
        let given = if self.ask == Ask::Grammar {
            let (grammar, alphabet) = (self.analysis.grammar, self.analysis.grammar.alphabet());
            let code = |text: &str| format!("`{text}`");
            let mut terminals: Vec<String> =
                grammar.names(alphabet.iter()).into_iter().map(code).collect();
            // The end marker is last. The order of the others would hint at the key's rules.
            terminals.pop();
            terminals.sort();
            let examples = sentences::shortest(&self.analysis, 3).unwrap_or_default();
            let examples =
                series(examples.iter().map(|it| code(&grammar.spell(it))).collect(), "and");
            vec![Block::Paragraph(format!(
                "The terminals are {}. The shortest sentences include {examples}.",
                series(terminals, "and")
            ))]
        } else {
            self.subject.rules()
        };
        Paper { task, given, form: Form::single("grammar", Field::Lines(8)) }
    }

    fn key(&self) -> Rows {
        self.answer.iter().map(|it| vec![it.trim().into()]).collect()
    }

    fn mark(&self, written: Written, _: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        self.marks_for(written.cell(0, 0))
    }
}
