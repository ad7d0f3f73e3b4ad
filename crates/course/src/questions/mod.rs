//! The kinds of question. Each is an [`Exercise`], which words the question, knows an answer, and
//! marks a student's.
//!
//! Two rules hold for all of them. Any right answer is right, in whatever order and spelling. A slip
//! costs its points once, and what follows from it costs nothing more.
//!
//! | Read | For |
//! | --- | --- |
//! | `subject` | the grammar or the definition that a question is about |
//! | `own_work` | what a student's earlier answers said, and the search for the first slips |
//! | `sets`, `items`, `tables` | the steps from a grammar to its parser |
//! | `sequence`, `moves`, `derivation` | the steps of one parse |
//! | `class`, `grammars` | a grammar's class and ambiguity, and grammars that a student writes |
//! | `definitions` | the questions on syntax-directed definitions |

mod class;
mod definitions;
mod derivation;
mod grammars;
mod items;
mod moves;
mod own_work;
mod sequence;
mod sets;
mod subject;
mod tables;

use serde::{Deserialize, Serialize};
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::tables::method::Method;

pub use self::own_work::OwnWork;
use self::sets::SetKind;
pub use self::subject::Subject;
use crate::Unfit;
use crate::form::{Marks, Paper, Rows, Written};
use crate::generate::{DefinitionClass, Request, Trait};
use crate::random::{Random, hash};

/// No answer needs more, and these bounds keep the work on a hostile one small.
const MOST_ROWS: usize = 150;
const MOST_BYTES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ask {
    Sets,
    Nullable,
    First,
    Follow,
    Items,
    Table,
    Moves,
    Leftmost,
    Rightmost,
    Class,
    TwoTrees,
    Grammar,
    RemoveAmbiguity,
    RemoveLeftRecursion,
    Inherited,
    DefinitionClass,
    Order,
    Values,
    Equations,
}

/// What a question needs as its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    AnyGrammar,
    GrammarThatIs(Trait),
    Operators,
    Language,
    Definition,
}

impl Ask {
    /// Each with its name in an assignment, and its title.
    pub const ALL: [(Ask, &str, &str); 19] = [
        (Ask::Sets, "sets", "Nullable, FIRST and FOLLOW"),
        (Ask::Nullable, "nullable", "Nullable"),
        (Ask::First, "first", "FIRST"),
        (Ask::Follow, "follow", "FOLLOW"),
        (Ask::Items, "items", "Item sets"),
        (Ask::Table, "table", "The table"),
        (Ask::Moves, "moves", "The moves of a parse"),
        (Ask::Leftmost, "leftmost", "A leftmost derivation"),
        (Ask::Rightmost, "rightmost", "A rightmost derivation"),
        (Ask::Class, "class", "The grammar's class"),
        (Ask::TwoTrees, "two-trees", "A sentence with two trees"),
        (Ask::Grammar, "grammar", "A grammar for a language"),
        (Ask::RemoveAmbiguity, "remove-ambiguity", "Removing ambiguity"),
        (Ask::RemoveLeftRecursion, "remove-left-recursion", "Removing left recursion"),
        (Ask::Inherited, "inherited", "Inherited or synthesized"),
        (Ask::DefinitionClass, "definition-class", "The definition's class"),
        (Ask::Order, "order", "An order of evaluation"),
        (Ask::Values, "values", "The values on a tree"),
        (Ask::Equations, "equations", "Writing the equations"),
    ];

    pub fn key(self) -> &'static str {
        Ask::ALL[self as usize].1
    }

    pub fn title(self) -> &'static str {
        Ask::ALL[self as usize].2
    }

    pub fn needs(self) -> Needs {
        use Ask::*;
        match self {
            TwoTrees => Needs::GrammarThatIs(Trait::Ambiguous),
            RemoveLeftRecursion => Needs::GrammarThatIs(Trait::LeftRecursive),
            RemoveAmbiguity => Needs::Operators,
            Grammar => Needs::Language,
            Inherited | DefinitionClass | Order | Values | Equations => Needs::Definition,
            _ => Needs::AnyGrammar,
        }
    }

    /// The classes that a generated definition is drawn from, unless the lecturer names some.
    pub fn usual_classes(self) -> &'static [DefinitionClass] {
        match self {
            Ask::DefinitionClass => &DefinitionClass::ALL,
            Ask::Equations => &[DefinitionClass::SAttributed, DefinitionClass::LAttributed],
            _ => &[DefinitionClass::LAttributed, DefinitionClass::NonCircular],
        }
    }

    /// Whether the subject is itself the answer, and so is not shown.
    pub fn hides_subject(self) -> bool {
        matches!(self, Ask::Grammar | Ask::Equations)
    }

    pub fn has_method(self) -> bool {
        matches!(self, Ask::Items | Ask::Table | Ask::Moves)
    }

    pub fn has_input(self) -> bool {
        matches!(self, Ask::Moves | Ask::Leftmost | Ask::Rightmost | Ask::Order | Ask::Values)
    }
}

impl Request {
    /// What some questions need of a grammar, when the lecturer has asked for nothing.
    pub fn for_questions(questions: impl IntoIterator<Item = (Ask, Method)>) -> Request {
        let mut request = Request::default();
        for (ask, method) in questions {
            match ask {
                Ask::Table | Ask::Moves => request.classes.push(method),
                Ask::Sets | Ask::Nullable | Ask::First | Ask::Follow => {
                    request.with = vec![Trait::Nullable]
                }
                _ => {}
            }
        }
        request
    }
}

#[derive(Clone)]
pub struct Question {
    pub ask: Ask,
    pub method: Method,
    /// The text to parse. Without one, a sentence is drawn from `seed`.
    pub input: Option<String>,
    pub seed: u64,
    /// The lecturer's own words. They describe a subject that is hidden.
    pub text: Option<String>,
    /// Whether a student's grammar must group sentences as the subject does.
    pub compares_trees: Option<bool>,
    /// The lecturer's own grammar for the key.
    pub answer: Option<String>,
    /// The attributes of the root that a student's equations must get right. Empty for all.
    pub results: Vec<String>,
}

trait Exercise {
    fn paper(&self) -> Paper;

    /// One right answer. It is empty if none is known.
    fn key(&self) -> Rows;

    fn mark(&self, written: Written, own: &mut OwnWork) -> Result<Marks, LimitExceeded>;
}

/// A question on one subject.
pub struct Posed<'a> {
    question: &'a Question,
    subject: &'a Subject,
    exercise: Box<dyn Exercise + 'a>,
}

impl Question {
    pub fn new(ask: Ask, method: Method, seed: u64) -> Question {
        let (input, text, compares_trees, answer, results) = Default::default();
        Question { ask, method, input, seed, text, compares_trees, answer, results }
    }

    /// A subject for practice. Unlike a class, a student who practises should meet every case.
    pub fn practice_subject(&self) -> Result<Subject, Unfit> {
        use Method::{Lalr, Ll1, Lr0, Lr1, Slr};
        let mut request = Request::for_questions([(self.ask, self.method)]);
        let cases: &[(&[Method], &[Method])] = match (self.ask, self.method) {
            (Ask::Class, _) => &[
                (&[Lr0], &[]),
                (&[Ll1], &[]),
                (&[Slr], &[Lr0]),
                (&[Lalr], &[Slr]),
                (&[Lr1], &[Lalr]),
                (&[], &[Lr1]),
            ],
            (Ask::Table | Ask::Items, Slr) => &[(&[Slr], &[Lr0])],
            (Ask::Table | Ask::Items, Lalr) => &[(&[Lalr], &[Lr0]), (&[Lalr], &[Slr])],
            _ => &[],
        };
        if !cases.is_empty() {
            let (classes, excluded) = Random::new(self.seed).pick(cases);
            (request.classes, request.excluded) = (classes.into(), excluded.into());
        }
        Subject::generate(self.ask.needs(), &request, self.ask.usual_classes(), self.seed)
    }

    pub fn pose<'a>(&'a self, subject: &'a Subject) -> Result<Posed<'a>, Unfit> {
        fn boxed<'a>(exercise: impl Exercise + 'a) -> Box<dyn Exercise + 'a> {
            Box::new(exercise)
        }
        let sets = |kinds| sets::Sets::new(subject, kinds).map(boxed);
        let exercise = match self.ask {
            Ask::Sets => sets(&[SetKind::Nullable, SetKind::First, SetKind::Follow]),
            Ask::Nullable => sets(&[SetKind::Nullable]),
            Ask::First => sets(&[SetKind::First]),
            Ask::Follow => sets(&[SetKind::Follow]),
            Ask::Items => items::Items::new(subject, self.method).map(boxed),
            Ask::Table => tables::Table::new(subject, self.method).map(boxed),
            Ask::Moves => moves::Moves::new(subject, self).map(boxed),
            Ask::Leftmost | Ask::Rightmost => derivation::Steps::new(subject, self).map(boxed),
            Ask::Class => class::Class::new(subject).map(boxed),
            Ask::TwoTrees => grammars::TwoTrees::new(subject).map(boxed),
            Ask::Grammar | Ask::RemoveAmbiguity | Ask::RemoveLeftRecursion => {
                grammars::Writing::new(subject, self).map(boxed)
            }
            Ask::Inherited => definitions::Kinds::new(subject).map(boxed),
            Ask::DefinitionClass => definitions::Class::new(subject).map(boxed),
            Ask::Order => definitions::Order::new(subject, self).map(boxed),
            Ask::Values => definitions::Values::new(subject, self).map(boxed),
            Ask::Equations => definitions::Equations::new(subject, self).map(boxed),
        }?;
        if self.ask.hides_subject() && self.text.is_none() && subject.description.is_none() {
            let reason =
                "the subject is the answer, so the question needs a `text` that describes it";
            return Err(Unfit(reason.into()));
        }
        Ok(Posed { question: self, subject, exercise })
    }
}

impl Posed<'_> {
    pub fn paper(&self) -> Paper {
        let paper = self.exercise.paper();
        let description = self
            .subject
            .description
            .iter()
            .map(|it| &it.words)
            .filter(|_| self.question.ask.hides_subject());
        let parts = self.question.text.iter().chain(description).chain([&paper.task]);
        Paper { task: parts.map(|it| it.trim()).collect::<Vec<_>>().join(" "), ..paper }
    }

    pub fn key(&self) -> Rows {
        self.exercise.key()
    }

    /// `own` has what the student's earlier answers said about the same subject.
    pub fn mark(&self, rows: &[Vec<String>], own: &mut OwnWork) -> Marks {
        let written = Written(rows);
        if written.row_count() == 0 {
            return Marks::nothing("There is no answer.".into());
        }
        let bytes: usize = rows.iter().flatten().map(String::len).sum();
        if written.row_count() > MOST_ROWS || bytes > MOST_BYTES {
            let limits = format!("{MOST_ROWS} rows and {MOST_BYTES} bytes");
            return Marks::nothing(format!(
                "The answer is too long to mark: the limits are {limits}."
            ));
        }
        self.exercise.mark(written, own).unwrap_or_else(|exceeded| {
            Marks::nothing(format!("The answer is too large to mark: {}.", exceeded.cause()))
        })
    }

    /// Tells this question from any other, so that an answer is never marked against the wrong one.
    /// It is stored with the answer, so it depends on no wording and on nothing that is hidden.
    pub fn fingerprint(&self) -> String {
        let (Question { ask, method, input, seed, .. }, subject) = (self.question, self.subject);
        let grammar = &subject.grammar;
        let mut parts = vec![ask.key().to_owned()];
        parts.extend(ask.has_method().then(|| method.key().into()));
        parts.extend(ask.has_input().then(|| input.clone().unwrap_or(seed.to_string())));
        if *ask != Ask::Grammar {
            parts.extend(grammar.own_rules().map(|(id, _)| grammar.spell_rule(id)));
        }
        parts.extend(subject.seed.map(|seed| hash(&[&seed.to_string()]).to_string()));
        let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
        format!("{:08x}", hash(&parts) >> 32)
    }
}
