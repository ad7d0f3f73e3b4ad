//! Answers questions about an input: its parse by a grammar, and its evaluation by a definition.

use ublc_document::json;
use ublc_source::{Diagnostic, FileId, Sources};
use ublc_workbench::explain::rejection;
use ublc_workbench::grammar::Grammar;
use ublc_workbench::parse::recovery::parse_with_recovery;
use ublc_workbench::parse::{ParseRecord, Scanned, WholeScan, parse, scan_whole_names};
use ublc_workbench::read::equations::read_definition;
use ublc_workbench::read::is_definition;
use ublc_workbench::read::{GrammarSource, ReadOptions};
use ublc_workbench::sdd::class::SddClass;
use ublc_workbench::sdd::run::run;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;
use ublc_workbench::view::eval::{EvalPart, EvalView};
use ublc_workbench::view::parse::ParseView;

use super::samples::sample;
use crate::dialect::scan_whole_input;
use crate::explore::answers::{DefinitionRun, GrammarTrace, TraceError};
use crate::explore::attributes::{self, AttributeRow};
use crate::explore::drawing::RangeConverter;
use crate::explore::parser::{Columns, TraceToken};
use crate::explore::{AnswerResult, Declined, messages};

pub struct ParsedInput {
    pub scanned: Scanned,
    /// The messages for the first few parts of the text that are no token.
    pub unknown: Vec<Diagnostic>,
    pub record: ParseRecord,
}

/// Parses the input, or a sample if the user has written none.
pub fn parse_input(
    analysis: &GrammarAnalysis,
    method: Method,
    input: Option<&str>,
    recovers: bool,
) -> Result<ParsedInput, Declined> {
    let text = input.map_or_else(|| sample(analysis), String::from);
    let (scanned, whole) = scan(analysis.grammar, &text, &mut Sources::default(), recovers)?;
    let run = if recovers { parse_with_recovery } else { parse };
    let record = ParseRecord {
        skipped: whole.skipped(&scanned.text),
        ..run(analysis, method, &scanned.terminals)?
    };
    Ok(ParsedInput { scanned, unknown: whole.errors, record })
}

pub fn trace(
    analysis: &GrammarAnalysis,
    source: GrammarSource,
    method: Method,
    input: Option<&str>,
    recovers: bool,
) -> AnswerResult {
    let grammar = analysis.grammar;
    let ParsedInput { scanned, unknown, record } = parse_input(analysis, method, input, recovers)?;
    let (input, texts, parse) = (&scanned.terminals, &scanned.texts(), &record);
    let cause = rejection::cause(analysis, method, &scanned, parse, source.sources);
    let view = ParseView {
        grammar,
        method,
        input,
        texts,
        parse: Some(parse),
        all: None,
        cause: cause.as_ref(),
    };
    let errors = parse.errors.iter().zip(view.errors(&scanned));
    let errors = errors.map(|(error, it)| TraceError {
        step: error.step,
        message: it.message,
        notes: it.notes,
    });
    let skipped = parse.skipped.iter().zip(unknown).map(|(it, error)| (it.position, error.message));
    let columns = Columns::new(grammar);
    let tokens = input.iter().zip(texts);
    let tokens = tokens.map(|(&it, text)| TraceToken { terminal: Some(it), text, place: None });
    let steps = parse.steps.iter().map(|&step| (step, [""; 2]));
    Ok(json::of(&GrammarTrace {
        input: scanned.text.to_string(),
        trace: columns.trace(tokens, steps),
        guided: parse.was_guided,
        errors: errors.collect(),
        skipped: skipped.collect(),
        synch: (recovers && method == Method::Ll1).then(|| columns.synchronising(analysis)),
    }))
}

pub fn evaluation(
    analysis: &GrammarAnalysis,
    sources: &Sources,
    file: FileId,
    input: Option<&str>,
) -> AnswerResult {
    with_run(analysis, sources, file, input, |view, text, file| {
        let sources = view.sources;
        let places = &RangeConverter::new(sources, file);
        let evaluation = view.steps().map(|(tree, steps)| {
            let speller = attributes::Speller::new(view.definition, sources, &tree, &steps);
            let instances = steps.iter().map(|step| AttributeRow {
                node: step.node,
                name: step.name,
                kind: step.kind,
                value: &step.value,
                equation: step.equation.as_ref().map_or("", |it| &it.0),
                production: "",
                needs: step.needs.clone(),
                spellings: speller.spellings(step),
                span: step.equation.as_ref().map(|it| it.1),
                is_faulty: step.has_error,
            });
            attributes::evaluation(&tree, instances, places)
        });
        Ok(json::of(&DefinitionRun {
            input: text,
            evaluation,
            summary: places.document(&view.document(&[EvalPart::Class, EvalPart::Result])),
            messages: messages::list(&view.errors(), sources, places),
        }))
    })
}

/// Evaluates an input, and gives `show` the result, the input's text and the definition's file.
pub fn with_run<T>(
    analysis: &GrammarAnalysis,
    sources: &Sources,
    file: FileId,
    input: Option<&str>,
    show: impl FnOnce(&EvalView, String, FileId) -> Result<T, Declined>,
) -> Result<T, Declined> {
    let source = sources.file(file);
    if !is_definition(source) {
        return Err(Declined::new(
            "This grammar has no equations. Write some in braces, or take a definition \
             from the examples.",
        ));
    }
    // The definition and the input go into the same `Sources`, so that a message can point at
    // either.
    let sources = &mut Sources::default();
    let file = sources.add(&source.path, &source.text);
    let (definition, _) = read_definition(sources, file, ReadOptions::default());
    let definition = &definition.ok_or(Declined::new("The definition has errors."))?;
    let text = input.map_or_else(|| sample(analysis), String::from);
    let scanned = &scan(&definition.grammar, &text, sources, false)?.0;

    let class = SddClass::of(definition, &analysis.limits).ok();
    let run = &run(definition, Method::default(), scanned, None, &analysis.limits)?;
    let view = EvalView {
        definition,
        sources,
        limits: analysis.limits,
        class: class.as_ref(),
        run: Some((scanned, run)),
    };
    show(&view, text, file)
}

/// Scans an input as text, or as the names of terminals if that reads more of it. Text that is no token
/// is an error, unless the parse `recovers`.
fn scan(
    grammar: &Grammar,
    text: &str,
    sources: &mut Sources,
    recovers: bool,
) -> Result<(Scanned, WholeScan), Declined> {
    let file = sources.add("input", text);
    let text = sources.file(file).text.clone();
    let describe = |error: &Diagnostic| {
        let column = sources.position(error.primary.span).column;
        Declined::new(format!("In the input, at column {column}: {}.", error.message))
    };
    let mut whole = scan_whole_input(grammar, &text, file);
    let unknown = whole.as_ref().map_or(usize::MAX, |it| it.unknown.len());
    if unknown > 0 {
        let names = scan_whole_names(grammar, &text, file);
        if names.unknown.is_empty() || (recovers && names.unknown.len() < unknown) {
            whole = Ok(names);
        }
    }
    let whole = whole.map_err(|error| describe(&error))?;
    match whole.errors.first() {
        Some(error) if !recovers => Err(describe(error)),
        _ => Ok((Scanned::new(text, file, &whole.tokens), whole)),
    }
}
