//! The `ublc fmt` command, which formats UBL files.

use std::path::{Path, PathBuf};

use ublc_source::{MAX_SOURCE_BYTES, MemoryLoader, Sources};

use super::diff::unified_diff;
use super::disk;
use super::input::{InputKind, files_under};
use super::{Failure, Reporter, flags, language, output};
use crate::dialect::Dialect;
use crate::syntax;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Format UBL files in the standard style, in place
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc fmt game.ubl\n  ublc fmt --check std examples")]
pub struct FmtCommand {
    /// .ubl files, folders to search for them, or - to format standard input to standard output
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Change nothing; show a diff, with status 1, if a file is not formatted
    #[arg(long)]
    check: bool,

    /// The files are in this changed grammar. Its own statements stay as they are written
    #[arg(long, value_name = "G.lalrpop")]
    grammar: Option<PathBuf>,

    /// Accepted as the other commands do; attributes do not change the layout
    #[arg(long, value_name = "A.ag")]
    attributes: Vec<PathBuf>,
}

impl FmtCommand {
    /// Formats every file, even if earlier files have errors.
    pub fn execute(self, reporter: &mut Reporter) -> Result<u8, Failure> {
        let grammar =
            self.grammar.clone().map_or_else(flags::default_grammar, |it| Ok(Some(it)))?;
        let dialect = grammar.map(|path| language::load_dialect(&path, reporter)).transpose()?;
        let mut status = 0;
        for path in self.files.iter().flat_map(|path| own_files_under(path)) {
            let result = path.and_then(|path| self.format(&path, dialect.as_ref(), reporter));
            status = status.max(result.unwrap_or_else(|failure| reporter.fail(failure)));
        }
        Ok(status)
    }

    fn format(
        &self,
        argument: &Path,
        dialect: Option<&Dialect>,
        reporter: &mut Reporter,
    ) -> Result<u8, Failure> {
        let (loader, path) = disk::resolve(argument);
        if matches!(InputKind::of(path), Some(InputKind::Tal | InputKind::Rom)) {
            return Err(Failure::not_ubl(path));
        }
        // `Sources` drops a byte order mark, but the formatted file must keep it. So the raw bytes
        // are read first.
        let unreadable = |error| Failure::cannot_read(path, error);
        let bytes = loader.read(path, MAX_SOURCE_BYTES).map_err(unreadable)?;
        let mut sources = Sources::default();
        let held = MemoryLoader::default().with(path, bytes.as_slice());
        let file = sources.load(&held, path).map_err(unreadable)?;
        let old = &*sources.file(file).text;
        let new = syntax::format(&sources, file, dialect.map(Dialect::as_parser))
            .map_err(|errors| reporter.refuse(&errors, &sources))?;

        if self.check {
            output::print(&unified_diff(&path.to_string_lossy(), old, &new))?;
            return Ok((new != old).into());
        }
        let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
        if argument == "-" {
            output::print(&format!("{mark}{new}"))?;
        } else if new != old {
            disk::rewrite(path, format!("{mark}{new}").as_bytes())?;
        }
        Ok(0)
    }
}

/// A link that is found in a folder may lead to another project's file, so it is not formatted.
fn own_files_under(given: &Path) -> Vec<Result<PathBuf, Failure>> {
    let mut found = files_under(given);
    found.retain(|it| !it.as_ref().is_ok_and(|path| path != given && path.is_symlink()));
    found
}
