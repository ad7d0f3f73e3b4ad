//! Builds the program of a `launch` request.

use std::path::{self, Path, PathBuf};
use std::{env, io};

use serde::Deserialize;
use serde_json::{Value, json};
use ublc_source::{Diagnostic, FileId, Sources, Span, render};
use ublc_uxn::AssembledRom;
use ublc_uxn::varvara::script::{self, ScriptEvent};

use super::client::{Client, Request};
use crate::cli::flags::{ChecksFlag, Settings};
use crate::cli::input::InputKind;
use crate::cli::{Failure, disk};
use crate::debugger::Target;
use crate::driver::{Analysed, CompileInput, CompiledProgram, Language, Options};

/// `docs/debugging.md` describes these.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Configuration {
    pub program: PathBuf,
    #[serde(default)]
    pub args: Vec<String>,
    cwd: Option<PathBuf>,
    #[serde(default)]
    pub stop_on_entry: bool,
    #[serde(default)]
    pub no_debug: bool,
    pub input: Option<String>,
    events: Option<PathBuf>,
    pub window: Option<bool>,
    checks: Option<ChecksFlag>,
}

pub struct Launched {
    pub configuration: Configuration,
    pub sources: Sources,
    pub events: Vec<ScriptEvent>,
    built: Built,
}

enum Built {
    Ubl(Box<(CompiledProgram, Analysed)>),
    Uxntal(AssembledRom),
}

impl Launched {
    /// The inner error is the reason why the program cannot run. Its messages go to the editor's
    /// console.
    pub fn new(
        request: &Request,
        settings: &Settings,
        language: Language,
        client: &mut Client,
    ) -> io::Result<Result<Launched, String>> {
        let configuration: Configuration = match request.arguments() {
            Ok(configuration) => configuration,
            Err(reason) => return Ok(Err(reason)),
        };
        let checks = configuration.checks.map_or(settings.options.checks, Into::into);
        let (options, mut sources, mut diagnostics) =
            (Options { checks, ..settings.options }, Sources::default(), Vec::new());
        let built =
            build(&configuration, (settings, language, &options), &mut sources, &mut diagnostics);
        for diagnostic in render::most_important(&diagnostics) {
            client.output("stderr", &(render::human(diagnostic, &sources, false) + "\n"))?;
        }
        let (built, events) = match built {
            Ok(built) => built,
            Err(Failure::Message { text, .. }) => return Ok(Err(text)),
            Err(Failure::Reported) => {
                let first = diagnostics.iter().find(|it| it.is_error());
                return Ok(Err(first.map(|it| render::short(it, &sources)).unwrap_or_default()));
            }
        };
        if let Built::Ubl(ubl) = &built {
            ubl.0.debugging_limits(checks).into_iter().try_for_each(|it| client.say(it))?;
        }
        Ok(Ok(Launched { configuration, sources, events, built }))
    }

    pub fn target(&self) -> Target<'_> {
        match &self.built {
            Built::Ubl(ubl) => Target::of_program(&ubl.0, &ubl.1, &self.sources),
            Built::Uxntal(assembly) => Target::of_uxntal(assembly, &self.sources),
        }
    }
}

fn build(
    configuration: &Configuration,
    (settings, language, options): (&Settings, Language, &Options),
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(Built, Vec<ScriptEvent>), Failure> {
    if let Some(folder) = &configuration.cwd {
        env::set_current_dir(folder).map_err(|error| Failure::cannot_read(folder, error))?;
    }
    let path = &configuration.program;
    let kind = InputKind::of(path).filter(|&kind| kind != InputKind::Rom).ok_or_else(|| {
        Failure::usage(format!("`{}` is not a `.ubl` or a `.tal` file", path.display()))
    })?;
    let file =
        sources.load(&settings.disk, path).map_err(|error| Failure::cannot_read(path, error))?;
    let built = if kind == InputKind::Ubl {
        let analysed;
        (analysed, *diagnostics) =
            CompileInput::file(&settings.disk, file, language).analyse(sources, true);
        let program = analysed.compile_to_debug(sources, options, diagnostics);
        program.map(|program| Built::Ubl((program, analysed).into()))
    } else {
        let assembly;
        (assembly, *diagnostics) = ublc_uxn::assemble_file(sources, &settings.disk, file);
        assembly.map(Built::Uxntal)
    };
    let built = built.ok_or(Failure::Reported)?;
    let Some(path) = &configuration.events else { return Ok((built, Vec::new())) };
    let file = disk::open(sources, path)?;
    let events = script::read(sources, file).map_err(|errors| diagnostics.extend(errors));
    Ok((built, events.map_err(|()| Failure::Reported)?))
}

/// Returns the file that an editor names by a path, or by the number that [`place`] gave it.
pub fn find_file(target: &Target, path: Option<&Path>, reference: usize) -> Option<FileId> {
    let is_named = |id: &FileId| match (reference, path) {
        (0, Some(path)) => {
            same_file::is_same_file(path, &target.sources.file(*id).path).unwrap_or(false)
        }
        _ => id.index() + 1 == reference,
    };
    target.sources.ids().find(is_named)
}

/// Returns the fields that give a span's place. A standard module is on no disk, so the editor has to
/// ask for its text.
pub fn place(target: &Target, span: Span, client: &Client) -> Value {
    let file = target.sources.file(span.file);
    let name = file.path.file_name().unwrap_or_default().to_string_lossy();
    let source = match path::absolute(&file.path) {
        Ok(path) if !target.is_standard(span) => {
            json!({ "name": name, "path": path.to_string_lossy() })
        }
        _ => {
            json!({ "name": name, "sourceReference": span.file.index() + 1, "presentationHint": "deemphasize" })
        }
    };
    let line = file.line(span.start as usize);
    let column = file.text[file.line_start(line)..span.start as usize].encode_utf16().count();
    json!({ "source": source, "line": line - 1 + client.first_line, "column": column + client.first_column })
}
