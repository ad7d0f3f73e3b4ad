//! Reads an assignment's file, which is TOML.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use serde::Deserialize;
use toml::Spanned;
use ublc_source::wording::series;
use ublc_source::{Diagnostic, FileId, Loader, Sources, Span};
use ublc_workbench::tables::method::Method;

use super::{Assignment, Entry, Source};
use crate::generate::{Bounds, DefinitionClass, Request, Trait};
use crate::questions::{Ask, Needs, Question, Subject};

const VERSION: i64 = 1;
const MOST_QUESTIONS: usize = 100;
const MOST_POINTS: f64 = 10_000.0;

#[derive(Deserialize)]
struct Header {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: i64,
    title: String,
    #[serde(default)]
    seed: u64,
    method: Option<Spanned<String>>,
    grammar: Option<Spanned<String>>,
    file: Option<Spanned<String>>,
    generate: Option<Spanned<Generate>>,
    #[serde(default)]
    question: Vec<QuestionFields>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct QuestionFields {
    ask: Spanned<Ask>,
    points: Option<Spanned<f64>>,
    method: Option<Spanned<String>>,
    grammar: Option<Spanned<String>>,
    file: Option<Spanned<String>>,
    generate: Option<Spanned<Generate>>,
    input: Option<Spanned<String>>,
    text: Option<String>,
    trees: Option<Spanned<bool>>,
    answer: Option<Spanned<String>>,
    result: Option<Spanned<Words>>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Generate {
    class: Words,
    not: Words,
    with: Words,
    without: Words,
    rules: Option<Count>,
    states: Option<Count>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(untagged, expecting = "expected a word in quotes, or a list of them")]
enum Words {
    One(String),
    Many(Vec<String>),
    #[default]
    #[serde(skip)]
    None,
}

#[derive(PartialEq, Deserialize)]
#[serde(untagged, expecting = "expected a number, or a range in quotes such as \"5..8\"")]
enum Count {
    One(usize),
    Range(String),
}

impl Words {
    fn all(&self) -> &[String] {
        match self {
            Words::One(word) => std::slice::from_ref(word),
            Words::Many(words) => words,
            Words::None => &[],
        }
    }
}

/// The three ways to give a subject, at the top of the file or in a question.
#[derive(Clone, Copy)]
struct SubjectFields<'a> {
    grammar: Option<&'a Spanned<String>>,
    file: Option<&'a Spanned<String>>,
    generate: Option<&'a Spanned<Generate>>,
}

type Refused<T> = Result<T, Vec<Diagnostic>>;

struct Reader<'a> {
    sources: &'a mut Sources,
    file: FileId,
    loader: &'a dyn Loader,
}

impl Assignment {
    /// The files that the assignment names are added to `sources`.
    pub fn read(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Refused<Assignment> {
        let text = sources.file(file).text.clone();
        let mut reader = Reader { sources, file, loader };
        let misread = |error: toml::de::Error| {
            reader.error(error.span().unwrap_or_default(), error.message().trim())
        };
        // A later version may have fields that this one does not know, so the version is read first.
        match toml::from_str::<Header>(&text).map_err(misread)?.version {
            None => {
                return Err(reader.error(
                    0..0,
                    &format!("an assignment starts with the line `version = {VERSION}`"),
                ));
            }
            Some(version) if *version.get_ref() != VERSION => {
                let message = format!(
                    "this `ublc` reads assignments of version {VERSION}; a later release may read this one"
                );
                return Err(reader.error(version.span(), &message));
            }
            Some(_) => {}
        }
        let fields: File = toml::from_str(&text).map_err(misread)?;
        reader.assignment(&fields)
    }
}

impl Reader<'_> {
    fn error(&self, range: Range<usize>, message: &str) -> Vec<Diagnostic> {
        vec![Diagnostic::error("bad-assignment", Span::new(self.file, range), message)]
    }

    /// Finds each word among some names. Case and punctuation do not count, so `LALR(1)` is `lalr`.
    fn named<T: Copy>(
        &self,
        words: &[String],
        names: &[(&str, T)],
        range: Range<usize>,
    ) -> Refused<Vec<T>> {
        let plain = |text: &str| text.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
        let find = |word: &String| {
            let is_it = |name: &str| [plain(name), plain(name) + "1"].contains(&plain(word));
            names.iter().find(|it| is_it(it.0)).map(|it| it.1).ok_or_else(|| {
                let names = series(names.iter().map(|it| format!("`{}`", it.0)).collect(), "or");
                self.error(range.clone(), &format!("expected {names}, found `{word}`"))
            })
        };
        words.iter().map(find).collect()
    }

    fn methods(&self, words: &[String], range: Range<usize>) -> Refused<Vec<Method>> {
        self.named(words, &Method::ALL.map(|it| (it.key(), it)), range)
    }

    fn method(&self, word: Option<&Spanned<String>>) -> Refused<Option<Method>> {
        word.map(|it| Ok(self.methods(std::slice::from_ref(it.get_ref()), it.span())?[0]))
            .transpose()
    }

    fn assignment(&mut self, fields: &File) -> Refused<Assignment> {
        if !(1..=MOST_QUESTIONS).contains(&fields.question.len()) {
            let message = format!(
                "an assignment has from 1 to {MOST_QUESTIONS} questions, each under a line `[[question]]`"
            );
            return Err(self.error(0..0, &message));
        }
        let usual_method = self.method(fields.method.as_ref())?.unwrap_or_default();
        let mut entries: Vec<Entry> = Vec::new();
        for question in &fields.question {
            let earlier =
                entries.iter().filter(|it| it.question.ask == *question.ask.get_ref()).count();
            entries.push(self.entry(question, usual_method, earlier)?);
        }
        let top = SubjectFields {
            grammar: fields.grammar.as_ref(),
            file: fields.file.as_ref(),
            generate: fields.generate.as_ref(),
        };
        let is_fixed = self.fixed(top)?.is_some();
        // Each question with no subject of its own shares one with the other questions of its kind.
        let subjects = fields.question.iter().zip(&entries).map(|(it, entry)| {
            let own = SubjectFields {
                grammar: it.grammar.as_ref(),
                file: it.file.as_ref(),
                generate: it.generate.as_ref(),
            };
            match entry.question.ask {
                _ if own.grammar.or(own.file).is_some() || own.generate.is_some() => {
                    (entry.label.clone(), own)
                }
                _ if is_fixed => ("shared".into(), top),
                ask if ask.needs() == Needs::AnyGrammar => ("shared grammar".into(), top),
                Ask::Inherited | Ask::Order | Ask::Values => ("shared definition".into(), own),
                _ => (entry.label.clone(), own),
            }
        });
        let (subjects, mut labels, mut sources) =
            (subjects.collect::<Vec<_>>(), Vec::new(), Vec::new());
        for (index, (label, subject)) in subjects.iter().enumerate() {
            if !labels.contains(&label) {
                let users =
                    subjects.iter().zip(&entries).filter(|it| it.0.0 == *label).map(|it| it.1);
                sources.push(self.source(*subject, label, &users.collect::<Vec<_>>())?);
                labels.push(label);
            }
            entries[index].source = labels.iter().take_while(|&&it| it != label).count();
        }
        if let Some(unused) =
            top.generate.filter(|_| !labels.iter().any(|it| *it == "shared grammar"))
        {
            return Err(self.error(
                unused.span(),
                "no question uses this `generate`; put it in the question that it is for",
            ));
        }
        self.check_secrecy(&sources, &entries)?;
        Ok(Assignment { title: fields.title.trim().into(), seed: fields.seed, sources, entries })
    }

    /// `earlier` is the number of questions of the same kind before it.
    fn entry(
        &self,
        fields: &QuestionFields,
        usual_method: Method,
        earlier: usize,
    ) -> Refused<Entry> {
        let ask = *fields.ask.get_ref();
        let writes_grammar =
            matches!(ask, Ask::Grammar | Ask::RemoveAmbiguity | Ask::RemoveLeftRecursion);
        let optional = [
            ("method", fields.method.as_ref().map(Spanned::span), ask.has_method()),
            ("input", fields.input.as_ref().map(Spanned::span), ask.has_input()),
            (
                "trees",
                fields.trees.as_ref().map(Spanned::span),
                matches!(ask, Ask::Grammar | Ask::RemoveAmbiguity),
            ),
            ("answer", fields.answer.as_ref().map(Spanned::span), writes_grammar),
            ("result", fields.result.as_ref().map(Spanned::span), ask == Ask::Equations),
        ];
        if let Some((name, Some(range), _)) =
            optional.into_iter().find(|it| it.1.is_some() && !it.2)
        {
            return Err(self.error(range, &format!("a `{}` question has no `{name}`", ask.key())));
        }
        if let Some(points) =
            fields.points.as_ref().filter(|it| !(0.0..=MOST_POINTS).contains(it.get_ref()))
        {
            return Err(self
                .error(points.span(), &format!("a question has from 0 to {MOST_POINTS} points")));
        }
        let text = |field: &Option<Spanned<String>>| field.as_ref().map(|it| it.get_ref().clone());
        let question = Question {
            input: text(&fields.input),
            text: fields.text.clone(),
            compares_trees: fields.trees.as_ref().map(|it| *it.get_ref()),
            answer: text(&fields.answer),
            results: fields.result.iter().flat_map(|it| it.get_ref().all()).cloned().collect(),
            ..Question::new(ask, self.method(fields.method.as_ref())?.unwrap_or(usual_method), 0)
        };
        let (points, span) = (
            fields.points.as_ref().map_or(1.0, |it| *it.get_ref()),
            Span::new(self.file, fields.ask.span()),
        );
        Ok(Entry { question, points, source: 0, label: format!("{} {earlier}", ask.key()), span })
    }

    /// Reads a `grammar` or a `file`.
    fn fixed(
        &mut self,
        SubjectFields { grammar, file, generate }: SubjectFields,
    ) -> Refused<Option<Subject>> {
        let mut given =
            [grammar.map(Spanned::span), file.map(Spanned::span), generate.map(Spanned::span)]
                .into_iter()
                .flatten();
        if let Some(second) = given.nth(1) {
            return Err(self.error(second, "give only one of `grammar`, `file` and `generate`"));
        }
        let own = self.sources.file(self.file).path.clone();
        let id = match (grammar, file) {
            (Some(text), _) => {
                let line = self.sources.file(self.file).line(text.span().start);
                self.sources.add(
                    format!("<the grammar at line {line} of {}>", own.display()),
                    text.get_ref(),
                )
            }
            (_, Some(name)) => {
                let path = own.parent().unwrap_or(Path::new("")).join(name.get_ref());
                let loaded = self.sources.load(self.loader, &path);
                loaded.map_err(|error| {
                    self.error(name.span(), &format!("cannot read `{}`: {error}", path.display()))
                })?
            }
            _ => return Ok(None),
        };
        let source = self.sources.file(id);
        let subject = Subject::read(&source.path, &source.text).map_err(|mut messages| {
            messages.iter_mut().for_each(|it| it.move_spans(|span| Span { file: id, ..span }));
            messages
        });
        subject.map(Some)
    }

    fn source(&mut self, fields: SubjectFields, label: &str, users: &[&Entry]) -> Refused<Source> {
        if let Some(subject) = self.fixed(fields)? {
            return Ok(Source::Fixed(Rc::new(subject)));
        }
        let ask = users[0].question.ask;
        if let Some(user) =
            users.iter().find(|it| it.question.input.is_some() || it.question.answer.is_some())
        {
            let message =
                "each student's subject is generated, so no `input` or `answer` fits them all";
            return Err(self.error(user.span.range(), message));
        }
        let (needs, mut classes) = (ask.needs(), ask.usual_classes().to_vec());
        let mut request =
            Request::for_questions(users.iter().map(|it| (it.question.ask, it.question.method)));
        if let Some((range, wanted)) = fields
            .generate
            .map(|it| (it.span(), it.get_ref()))
            .filter(|it| *it.1 != Generate::default())
        {
            let others = [&wanted.not, &wanted.with, &wanted.without];
            let has_only_class = others.iter().all(|it| it.all().is_empty())
                && wanted.rules.is_none()
                && wanted.states.is_none();
            match needs {
                Needs::AnyGrammar | Needs::GrammarThatIs(_) => {
                    request = self.request(wanted, range)?
                }
                Needs::Definition if has_only_class => {
                    let names: Vec<_> =
                        DefinitionClass::NAMES.into_iter().zip(DefinitionClass::ALL).collect();
                    classes = Some(self.named(wanted.class.all(), &names, range)?)
                        .filter(|it| !it.is_empty())
                        .unwrap_or(classes);
                }
                Needs::Definition => {
                    return Err(self.error(range, "a generated definition takes only a `class`"));
                }
                Needs::Operators | Needs::Language => {
                    return Err(self.error(
                        range,
                        &format!(
                            "the subject of a `{}` question is generated with no choices",
                            ask.key()
                        ),
                    ));
                }
            }
        }
        Ok(Source::Generated { needs, request, classes, label: label.into() })
    }

    fn request(&self, wanted: &Generate, range: Range<usize>) -> Refused<Request> {
        let traits = |words: &Words| {
            self.named(words.all(), &Trait::ALL.map(|it| (it.key(), it)), range.clone())
        };
        let bounds = |count: &Option<Count>| match count {
            None => Ok(None),
            Some(Count::One(count)) => Ok(Some(Bounds { least: *count, most: *count })),
            Some(Count::Range(text)) => {
                text.parse().map(Some).map_err(|advice: String| self.error(range.clone(), &advice))
            }
        };
        Ok(Request {
            classes: self.methods(wanted.class.all(), range.clone())?,
            excluded: self.methods(wanted.not.all(), range.clone())?,
            with: traits(&wanted.with)?,
            without: traits(&wanted.without)?,
            rules: bounds(&wanted.rules)?,
            states: bounds(&wanted.states)?,
        })
    }

    /// A question whose subject is its answer must not find that subject printed in another.
    fn check_secrecy(&self, sources: &[Source], entries: &[Entry]) -> Refused<()> {
        let numbered = || (1..).zip(entries);
        for (number, hidden) in numbered().filter(|it| it.1.question.ask.hides_subject()) {
            let shows_it = |other: &Entry| match (&sources[hidden.source], &sources[other.source]) {
                (Source::Fixed(hidden_subject), Source::Fixed(subject)) => {
                    let ask = other.question.ask;
                    match hidden.question.ask {
                        Ask::Equations => {
                            ask != Ask::Equations
                                && ask.needs() == Needs::Definition
                                && hidden_subject.file().text == subject.file().text
                        }
                        _ => ask != Ask::Grammar && hidden_subject.has_language_of(subject),
                    }
                }
                _ => false,
            };
            if let Some((other, _)) = numbered().find(|it| shows_it(it.1)) {
                let message = format!(
                    "question {other} would show the answer to question {number}; give one of them another subject"
                );
                return Err(self.error(hidden.span.range(), &message));
            }
        }
        Ok(())
    }
}
