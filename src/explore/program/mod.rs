//! Answers the page's questions about a program. Each answer runs the compiler only up to the stage
//! that it shows.

mod attribute_grammar;
mod back_end;
mod builds;
mod debugging;
mod figures;
mod front_end;
mod languages;
mod machine;

use base64::prelude::{BASE64_STANDARD, Engine};
use ublc_document::json;
use ublc_source::Sources;

use super::answers::{CheckedRom, Outputs};
use super::drawing::RangeConverter;
use super::files::PageFiles;
use super::question::{LevelName, ProgramTopic, QuestionSubject};
use super::{AnswerResult, Answerer, Declined, export};
use crate::debugger::Scripted;
use crate::dialect::Dialect;
use crate::driver::{self, Options};
use crate::view::Focus;
use crate::view::rules::RulesView;
use builds::BuildKind;
pub use builds::Builds;
pub use languages::Languages;

/// The program in the editor.
struct OpenProgram<'a> {
    sources: Sources,
    subject: driver::CompileInput<'a>,
    /// The workbench's form of the grammar that parses the program. It is present even for UBL's
    /// own grammar.
    dialect: &'a Dialect,
    places: RangeConverter,
    assertions: bool,
}

impl OpenProgram<'_> {
    fn focus(&self) -> Focus<'_> {
        Focus::whole(&self.sources)
    }

    fn options(&self, level: LevelName) -> Options {
        Options { level: level.get(), assertions: self.assertions, ..Options::default() }
    }
}

pub(super) fn answer(
    answerer: &Answerer,
    subject: &QuestionSubject,
    topic: &ProgramTopic,
) -> AnswerResult {
    if let ProgramTopic::RulesFile = topic {
        return Ok(attribute_grammar::rules_file(subject.rules.as_ref()));
    }
    let dialect = &*answerer.languages.dialect(subject.dialect.as_ref())?;
    let rules = subject.rules.as_ref().map(|file| answerer.languages.rules(file)).transpose()?;
    let files = &PageFiles::new(&subject.files, &*answerer.files)?;
    let mut sources = Sources::default();
    let file = sources.add(&subject.file.name, &subject.file.text);
    // UBL's own grammar uses the generated parser, which builds the same tree and can also recover
    // from errors.
    let changed = subject.dialect.is_some().then_some(dialect);
    let mut opened = OpenProgram {
        places: RangeConverter::new(&sources, file),
        sources,
        subject: driver::CompileInput::file(
            files,
            file,
            driver::Language { dialect: changed, rules: rules.as_ref() },
        ),
        dialect,
        assertions: !subject.drops_assertions,
    };
    opened.allow_expression();
    let build_as =
        |opened: OpenProgram, kind| answerer.builds.get(subject, kind, || opened.build(kind));
    let build = |opened, level: LevelName| build_as(opened, BuildKind::Plain(level.get()));
    let checked = |opened, level: LevelName| build_as(opened, BuildKind::Checked(level.get()));
    let input = subject.file.input.as_deref().unwrap_or_default();
    let input_only = || Scripted::new(input.as_bytes(), Vec::new(), false);
    match *topic {
        ProgramTopic::Check => Ok(opened.check()),
        ProgramTopic::Tokens => Ok(opened.tokens()),
        ProgramTopic::Table => Ok(opened.table()),
        ProgramTopic::Trace => Ok(opened.trace()),
        ProgramTopic::Ast { form } => Ok(opened.ast(form)),
        ProgramTopic::Attrs { ref only } => Ok(opened.attributes(only.as_deref())),
        ProgramTopic::Causes { node, ref attribute } => Ok(opened.causes(node, attribute)),
        ProgramTopic::RulesFile => unreachable!("it needs no program"),
        ProgramTopic::Rules => Ok(json::of(&opened.places.document(
            &RulesView { rules: opened.subject.language.rules(), attributes: None }.document(),
        ))),
        ProgramTopic::Cfg { level, ref act, ref after } => opened.graph(level, act, after),
        ProgramTopic::Symbols { level } => Ok(build(opened, level).symbols()),
        ProgramTopic::Tal { level } => build(opened, level).uxntal(),
        ProgramTopic::Dis { level } => build(opened, level).rom(),
        ProgramTopic::Outputs { level } => {
            let rom = BASE64_STANDARD.encode(&build(opened, level).program()?.assembly.rom);
            Ok(json::of(&Outputs { rom }))
        }
        ProgramTopic::Export { stage, format, level, ref act, ref after, form, ref only } => {
            let choices =
                figures::FigureChoices { format: format.get(), level, act, after, form, only };
            export::answer(&opened.figure(stage, &choices)?, format)
        }
        ProgramTopic::Run { level, window } => {
            let build = build(opened, level);
            build.with_run(input_only(), |run| build.window(run, window))
        }
        ProgramTopic::Verdict { level } => {
            let build = checked(opened, level);
            build.with_run(input_only(), |run| json::of(&build.verdict(run)))
        }
        ProgramTopic::Checked { level } => {
            let build = checked(opened, level);
            let program = build.program()?;
            let checks = json::of(&program.instrumentation.table).get().into();
            Ok(json::of(&CheckedRom { rom: BASE64_STANDARD.encode(&program.assembly.rom), checks }))
        }
        ProgramTopic::Explain { level, ref fault } => {
            let fault =
                serde_json::from_str(fault).map_err(|_| Declined::new("This is not a fault."))?;
            Ok(json::of(&checked(opened, level).report(&fault)))
        }
        ProgramTopic::Debug { ref events, ref request } => {
            let grammar = answerer.languages.dialect(None)?;
            build_as(opened, BuildKind::Debug).debug((input, events), request, &grammar)
        }
    }
}
