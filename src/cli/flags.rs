//! The flags of every command that compiles, and their defaults from `UBLC_FLAGS`.

use std::path::{Path, PathBuf};

use clap::{Args, Parser, ValueEnum};

use super::disk::{ConfinedFolder, DiskLoader, OutputKind, Outputs};
use super::language::{Changes, load_dialect, load_rules};
use super::{Failure, Reporter};
use crate::driver::{Checks, Level, Options};

const VARIABLE: &str = "UBLC_FLAGS";

#[derive(Args)]
#[command(next_help_heading = "Compiling (UBLC_FLAGS holds defaults)")]
pub struct CompileFlags {
    /// How to optimise; -O2 by default
    #[arg(short = 'O', value_name = "LEVEL")]
    level: Option<LevelFlag>,

    /// Leave assertions out
    #[arg(long, overrides_with = "assert")]
    no_assert: bool,

    /// Keep assertions, even if UBLC_FLAGS has --no-assert
    #[arg(long)]
    assert: bool,

    /// Parse with a changed grammar; `ublc grammar print ubl` gives one to start from
    #[arg(long, value_name = "G.lalrpop")]
    grammar: Option<PathBuf>,

    /// Check with more attributes or changed type rules; `ublc show rules --source` prints UBL's own
    #[arg(long, value_name = "A.ag")]
    attributes: Vec<PathBuf>,

    /// Let `use`, `embed` and Uxntal's `~` read only the files under this folder
    #[arg(long, value_name = "FOLDER")]
    confine: Option<PathBuf>,
}

/// The flags of a command that also runs the program.
#[derive(Args)]
#[command(next_help_heading = "Compiling (UBLC_FLAGS holds defaults)")]
pub struct RunFlags {
    /// Which mistakes stop the program; a level such as -O2 changes the default to `none`
    #[arg(long, value_name = "WHICH")]
    checks: Option<ChecksFlag>,

    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Clone, Copy, ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChecksFlag {
    /// Run the ROM that `build` writes
    None,
    /// A bad index, null pointer or enum, a write to a constant, and unbalanced raw code
    Basic,
    /// Also a pointer that is used outside its object, or after its block has ended
    All,
}

/// The settings that result from the flags and their defaults.
pub struct Settings {
    pub options: Options,
    pub grammar: Option<PathBuf>,
    pub attributes: Vec<PathBuf>,
    pub disk: DiskLoader,
}

impl Settings {
    /// Declares all files that the command will write, and checks them against its `inputs` and the
    /// grammars.
    pub fn plan_outputs<'a>(
        &'a mut self,
        outputs: Vec<(OutputKind, PathBuf)>,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<(), Failure> {
        let inputs: Vec<&Path> = inputs
            .into_iter()
            .chain(self.grammar.as_deref())
            .chain(self.attributes.iter().map(PathBuf::as_path))
            .collect();
        if let Some(folder) = &self.disk.confinement {
            for input in &inputs {
                folder.check_links(input).map_err(|error| Failure::cannot_read(input, error))?;
            }
            for (_, path) in &outputs {
                folder.check_links(path).map_err(|error| Failure::cannot_write(path, error))?;
            }
        }
        self.disk.outputs = Outputs::plan(outputs, &inputs)?;
        Ok(())
    }

    /// Reads the grammar and the attribute grammar, if they were given, and prints their messages.
    pub fn changes(&self, reporter: &mut Reporter) -> Result<Changes, Failure> {
        let dialect = self.grammar.as_ref().map(|path| load_dialect(path, reporter)).transpose()?;
        let paths = Some(&self.attributes).filter(|paths| !paths.is_empty());
        let rules = paths.map(|paths| load_rules(paths, reporter)).transpose()?;
        Ok(Changes { dialect, rules })
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum LevelFlag {
    /// The textbook translation
    #[value(name = "0")]
    Textbook,
    /// The fewest instructions run
    #[value(name = "2")]
    Fastest,
    /// The smallest ROM
    #[value(name = "s")]
    Smallest,
}

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true, disable_help_flag = true)]
struct Defaults {
    #[command(flatten)]
    flags: RunFlags,
}

impl From<ChecksFlag> for Checks {
    fn from(flag: ChecksFlag) -> Checks {
        match flag {
            ChecksFlag::None => Checks::None,
            ChecksFlag::Basic => Checks::Basic,
            ChecksFlag::All => Checks::All,
        }
    }
}

impl RunFlags {
    /// `usual` are the checks of a command that names neither checks nor a level. A command that
    /// `measures` the program takes no checks from `UBLC_FLAGS`.
    pub fn settings(&self, usual: Checks, measures: bool) -> Result<Settings, Failure> {
        let asked_for = |flags: &RunFlags, is_exact: bool| {
            let is_plain = is_exact || flags.compile.level.is_some();
            flags.checks.map(Checks::from).or(is_plain.then_some(Checks::None))
        };
        self.settings_with(
            asked_for(self, measures).or(asked_for(&defaults()?, false)).unwrap_or(usual),
        )
    }

    /// The debugger chooses its own level, so a level does not turn its checks off.
    pub fn settings_to_debug(&self) -> Result<Settings, Failure> {
        self.settings_with(self.checks.or(defaults()?.checks).map_or(Checks::All, Checks::from))
    }

    fn settings_with(&self, checks: Checks) -> Result<Settings, Failure> {
        let mut settings = self.compile.settings()?;
        settings.options.checks = checks;
        Ok(settings)
    }
}

impl CompileFlags {
    /// Combines these flags with the defaults in `UBLC_FLAGS`. These flags take priority.
    pub fn settings(&self) -> Result<Settings, Failure> {
        let defaults = defaults()?.compile;
        let level = match self.level.or(defaults.level) {
            Some(LevelFlag::Textbook) => Level::O0,
            Some(LevelFlag::Fastest) | None => Level::O2,
            Some(LevelFlag::Smallest) => Level::Os,
        };
        let assertions = self.assert || !(self.no_assert || defaults.no_assert);
        let grammar = self.grammar.clone().or(defaults.grammar);
        let attributes =
            if self.attributes.is_empty() { defaults.attributes } else { self.attributes.clone() };
        let confinement = self.confine.clone().or(defaults.confine).map(confinement).transpose()?;
        let disk = DiskLoader { confinement, ..DiskLoader::default() };
        Ok(Settings {
            options: Options { level, assertions, checks: Checks::None },
            grammar,
            attributes,
            disk,
        })
    }
}

fn confinement(folder: PathBuf) -> Result<ConfinedFolder, Failure> {
    ConfinedFolder::new(&folder, "it is outside the folder of `--confine`").map_err(|error| {
        Failure::cannot_read(&folder, format!("`--confine` needs a folder: {error}"))
    })
}

/// Returns the `--grammar` of `UBLC_FLAGS`.
pub fn default_grammar() -> Result<Option<PathBuf>, Failure> {
    Ok(defaults()?.compile.grammar)
}

fn defaults() -> Result<RunFlags, Failure> {
    let text = std::env::var_os(VARIABLE).unwrap_or_default();
    let text = text.to_string_lossy();
    let defaults = Defaults::try_parse_from(text.split_whitespace()).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().next().unwrap_or_default().trim_start_matches("error: ");
        Failure::usage(format!("{VARIABLE} is `{text}`: {cause}"))
    })?;
    Ok(defaults.flags)
}
