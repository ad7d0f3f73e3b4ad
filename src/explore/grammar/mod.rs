//! Answers the page's questions about a grammar or a definition.

mod figures;
mod inputs;
mod language;
mod marking;
mod samples;
mod tables;

use ublc_document::json;
use ublc_source::{Diagnostic, Sources, has_errors};
use ublc_workbench::check::{self, CheckRequest, ConflictDetail, GrammarCheck};
use ublc_workbench::grammar::Notation;
use ublc_workbench::limits::Limits;
use ublc_workbench::read::equations::read_definition;
use ublc_workbench::read::is_definition;
use ublc_workbench::read::load;
use ublc_workbench::read::{GrammarSource, ReadOptions};
use ublc_workbench::sets::useless::Reduced;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;

use super::drawing::RangeConverter;
use super::question::{GrammarTopic, QuestionSubject};
use super::{AnswerResult, Declined, answers, export, messages};
use crate::dialect::Dialect;

pub(super) fn answer(subject: &QuestionSubject, topic: &GrammarTopic) -> AnswerResult {
    let mut sources = Sources::default();
    let file = sources.add(&subject.file.name, &subject.file.text);
    let places = &RangeConverter::new(&sources, file);
    let (reduced, diagnostics) = load(&sources, file, ReadOptions::default(), &Limits::USUAL);
    let source = GrammarSource { sources: &sources, file, options: ReadOptions::default() };
    let is_dialect = subject.dialect.is_some();
    let check = || Ok(json::of(&check(reduced.as_ref(), diagnostics, source, places, is_dialect)));
    let Some(reduced) = &reduced else {
        return match topic {
            GrammarTopic::Check => check(),
            _ => Err(Declined::new("The grammar has errors.")),
        };
    };
    let analysis = &GrammarAnalysis::new(&reduced.grammar, Limits::USUAL);
    let input = subject.file.input.as_deref();
    let opened = tables::OpenGrammar { analysis, source, places };
    match *topic {
        GrammarTopic::Check => check(),
        GrammarTopic::Class { method } => opened.class(method.get()),
        GrammarTopic::Conflicts { method } => opened.conflicts(method.get()),
        GrammarTopic::Fix { method } => opened.fix(method.get()),
        GrammarTopic::Trees { method } => opened.trees(method.get(), input),
        GrammarTopic::Sentences { count, seed } => opened.sentences(count, seed),
        GrammarTopic::Transform { ref steps, ref notation } => opened.transform(steps, notation),
        GrammarTopic::Diff { method, ref old } => opened.differences(method.get(), old),
        GrammarTopic::Export { figure, format, method, centre, recover } => {
            let choices = figures::FigureChoices {
                format: format.get(),
                method: method.get(),
                input,
                centre,
                recover,
            };
            export::answer(&opened.figure(figure, &choices)?, format)
        }
        GrammarTopic::Rules => Ok(opened.rules()),
        GrammarTopic::Sets => Ok(opened.sets()),
        GrammarTopic::WhySets { row } => opened.why_sets(row),
        GrammarTopic::Table { method } => opened.table(method.get()),
        GrammarTopic::WhyRow { method, row } => opened.why_row(method.get(), row),
        GrammarTopic::Automaton { method, centre, closures, arrows } => {
            opened.automaton(method.get(), centre, closures, arrows)
        }
        GrammarTopic::States { method } => opened.states(method.get()),
        GrammarTopic::Trace { method } => {
            inputs::trace(analysis, source, method.get(), input, false)
        }
        GrammarTopic::Recovery { method } => {
            inputs::trace(analysis, source, method.get(), input, true)
        }
        GrammarTopic::Eval => inputs::evaluation(analysis, &sources, file, input),
        GrammarTopic::Marks { sheet, ref rows } => marking::marks(analysis, sheet, rows),
        GrammarTopic::Phrases { sheet } => marking::phrase_book(analysis, sheet),
    }
}

fn check(
    reduced: Option<&Reduced>,
    mut diagnostics: Vec<Diagnostic>,
    source @ GrammarSource { sources, file, .. }: GrammarSource,
    places: &RangeConverter,
    is_dialect: bool,
) -> answers::GrammarCheck {
    // The grammar reader skips the equations, so a definition is read again to find the errors in
    // them.
    if is_definition(sources.file(file)) {
        diagnostics = read_definition(sources, file, ReadOptions::default()).1;
    }
    // A generator's file also gets that generator's messages.
    let mut method = Method::default();
    if reduced.is_some_and(|it| it.grammar.declarations.notation != Notation::Textbook) {
        let request =
            CheckRequest { method: None, detail: ConflictDetail::Counts, has_classes: false };
        let (mut all, own) =
            (Vec::new(), |it: &GrammarCheck| it.parsers.first().map(|it| it.method));
        if let Ok(Some(own)) = check::check(source, request, Limits::USUAL, &mut all, own) {
            (diagnostics, method) = (all, own.unwrap_or_default());
        }
    }
    // A grammar that parses programs must also have actions that the compiler can run.
    if is_dialect && !has_errors(&diagnostics) {
        let mut own = Vec::new();
        _ = Dialect::read(sources, file, &mut own);
        diagnostics.extend(own.into_iter().filter(Diagnostic::is_error));
    }
    let heads = reduced.map(|Reduced { grammar, .. }| grammar.names(grammar.heads()));
    let has_actions = reduced.is_some_and(|it| it.grammar.declarations.scheme.is_some());
    answers::GrammarCheck {
        messages: messages::list(&diagnostics, sources, places),
        nonterminals: heads.map(|names| names.into_iter().map(String::from).collect()),
        has_actions,
        method: method.into(),
    }
}
