//! Answers the page's questions about a program. Each answer runs the compiler only up to the stage
//! that it shows.

mod attribute_grammar;
mod back_end;
mod builds;
mod figures;
mod front_end;
mod languages;
mod machine;

use base64::prelude::{BASE64_STANDARD, Engine};
use ublc_document::json;
use ublc_source::Sources;

use super::answers::Outputs;
use super::drawing::RangeConverter;
use super::files::PageFiles;
use super::question::{LevelName, ProgramTopic, QuestionSubject};
use super::{AnswerResult, Answerer, export};
use crate::dialect::Dialect;
use crate::driver::{self, Options};
use crate::view::Focus;
use crate::view::rules::RulesView;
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
        Options { level: level.get(), assertions: self.assertions }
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
    let build = |opened: OpenProgram, level: LevelName| {
        answerer.builds.get(subject, level.get(), || opened.build(level))
    };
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
            let input = subject.file.input.as_deref().unwrap_or_default();
            Ok(machine::run(build(opened, level).program()?, input, window))
        }
    }
}
