//! The `ublc doc` command, which prints a module's documentation.

use std::path::{Path, PathBuf};

use ublc_source::{Sources, has_errors, nearest};

use super::disk::AnyFile;
use super::flags::CompileFlags;
use super::input::{InputFile, InputKind, KindFlag};
use super::{Failure, Reporter, output};
use crate::driver::CompileInput;
use crate::driver::Language;
use crate::driver::load::module_name;
use crate::semantics::STANDARD_MODULES;
use crate::view::reference;

/// Print the public items of a file or a standard module, with their /// comments, as Markdown
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc doc screen\n  ublc doc lib/board.ubl > board.md")]
pub struct DocCommand {
    /// A .ubl file, - for standard input, or a standard module's name [default: all standard
    /// modules]
    #[arg(value_name = "FILE|MODULE")]
    subject: Option<PathBuf>,

    #[command(flatten)]
    kind: KindFlag,

    #[command(flatten)]
    flags: CompileFlags,
}

impl DocCommand {
    pub fn execute(self, reporter: &mut Reporter) -> Result<(), Failure> {
        let Some(path) = &self.subject else { return output::print(&all_standard_modules()) };
        let page = match STANDARD_MODULES.iter().find(|module| path == module.0) {
            Some(&(name, text)) => standard_module(name, text, 1),
            None if path != "-" && InputKind::of(path).is_none() && !path.exists() => {
                return Err(unknown_module(path));
            }
            None => self.file(path, reporter)?,
        };
        output::print(&page)
    }

    fn file(&self, path: &Path, reporter: &mut Reporter) -> Result<String, Failure> {
        let input = InputFile::ubl(path, &self.kind)?;
        let settings = self.flags.settings()?;
        let changes = settings.changes(reporter)?;
        let mut sources = Sources::default();
        let file = input.read_source(&settings.disk, &mut sources)?;
        let subject = CompileInput::file(&settings.disk, file, changes.language());
        let (analysed, diagnostics) = subject.analyse(&mut sources, false);
        if has_errors(&diagnostics) {
            return Err(reporter.refuse(&diagnostics, &sources));
        }
        let name = module_name(&sources, file);
        Ok(reference::module(&analysed.ast, &sources, analysed.root, &name, 1))
    }
}

fn standard_module(name: &str, text: &str, level: usize) -> String {
    let mut sources = Sources::default();
    let file = sources.add(name, text);
    let (parsed, _) = CompileInput::file(&AnyFile, file, Language::default()).parse(&sources);
    reference::module(&parsed.ast, &sources, parsed.root, name, level)
}

fn all_standard_modules() -> String {
    let links = STANDARD_MODULES.iter().map(|(name, _)| format!("[{name}](#{name})"));
    let opening = format!(
        "# The standard modules\n\n\
         `use screen;` loads a module, and `screen.clear(0)` uses one of its items. The modules are\n\
         written in UBL and built into `ublc`. Items that a program does not use take no space in its\n\
         ROM. This page is the output of `ublc doc`.\n\n{}\n",
        links.collect::<Vec<_>>().join(" ·\n")
    );
    let pages = STANDARD_MODULES.iter().map(|(name, text)| standard_module(name, text, 2));
    [opening].into_iter().chain(pages).collect::<Vec<_>>().join("\n")
}

fn unknown_module(path: &Path) -> Failure {
    let names: Vec<&str> = STANDARD_MODULES.iter().map(|module| module.0).collect();
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let exact = names.iter().copied().find(|&name| stem == name);
    let advice = match exact.or_else(|| nearest(&stem, names.iter().copied())) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the modules are {}", names.join(", ")),
    };
    Failure::cannot_read(path, format!("there is no such file or standard module; {advice}"))
}
