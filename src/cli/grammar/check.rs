//! The `ublc grammar check` command, which judges a grammar and can fix its conflicts.

use ublc_source::FileId;
use ublc_source::wording::counted;
use ublc_workbench::check::rewrite::rewrite;
use ublc_workbench::check::{CheckRequest, ConflictDetail, GrammarCheck, check};
use ublc_workbench::read::GrammarSource;
use ublc_workbench::view::check::{CheckView, OUTLINE};
use ublc_workbench::view::conflicts::guess_warning;

use super::{GrammarFile, GrammarOutput, GrammarSession};
use crate::cli::disk::GrammarFileText;
use crate::cli::output::{self, OutputFormat};
use crate::cli::parts::{PartFlags, offer};
use crate::cli::{Failure, disk};

/// Show the grammar's classes and problems, and explain its conflicts
///
/// With no --method, a Yacc or LALRPOP file gets the verdict of its own generator.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc grammar check parser.y\n  \
    ublc grammar check parser.lalrpop --fix\n  ublc grammar check ubl --method ll1")]
#[command(mut_arg("only", offer(&[&OUTLINE])))]
pub struct CheckGrammarCommand {
    #[command(flatten)]
    file: GrammarFile,

    /// Also explain the conflicts that %expect covers
    #[arg(long)]
    all: bool,

    /// Make the fixes that keep the language, in the file. For -, print the fixed text
    #[arg(long)]
    fix: bool,

    #[command(flatten)]
    parts: PartFlags,
}

impl CheckGrammarCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let (method, format) = (session.flags.method, session.flags.format);
        let selection = self.parts.select(&OUTLINE)?;
        let detail = if self.all { ConflictDetail::All } else { ConflictDetail::Unexpected };
        let has_classes =
            method.is_none() || !self.parts.only.is_empty() && selection.has("classes");
        let mut request = CheckRequest { method, detail, has_classes };
        let saved = session.open_file(&self.file.path)?;
        let file = if self.fix { self.make_fixes(&saved, session, request)? } else { saved.id };
        if format == OutputFormat::Json {
            request.detail = ConflictDetail::All;
        }

        let source = GrammarSource { sources: &session.sources, file, options: session.options() };
        let colour = session.has_colour && format == OutputFormat::Text;
        let show = |check: &GrammarCheck| {
            let view = CheckView { check, sources: source.sources };
            let text = match self.fix && self.file.path == *"-" {
                true => Ok(String::new()),
                false => {
                    format.write_parts(selection, || Ok(view.document(colour)), || Ok(view.json()))
                }
            };
            let mark = check.generator.filter(|_| saved.has_byte_order_mark()).map(|generator| {
                format!("{generator} cannot read the byte order mark, so this is its verdict on the file without one")
            });
            (text, check.passes, mark.into_iter().chain(self.advice(check, format)))
        };
        let shown = check(source, request, session.limits, &mut session.diagnostics, show)?;
        let (text, succeeds, advice) = shown.ok_or(Failure::Reported)?;
        session.remarks.extend(advice);
        Ok(GrammarOutput { text: text?, succeeds })
    }

    /// Names the flag that would do more for this grammar.
    fn advice(&self, check: &GrammarCheck, format: OutputFormat) -> Option<String> {
        let fixes = check.parsers.iter().flat_map(|parser| parser.fixes.iter().flatten());
        let is_unexplained =
            check.parsers.iter().any(|it| it.is_expected && it.conflicts.is_empty());
        match fixes.filter(|fix| fix.is_automatic()).count() {
            _ if format != OutputFormat::Text || self.parts.blank => None,
            0 => is_unexplained
                .then(|| "`--all` explains the conflicts that `%expect` covers".into()),
            _ if self.fix || self.file.path == *"ubl" => None,
            _ => Some("`--fix` makes the changes that keep the language".into()),
        }
    }

    /// Rewrites the file, and returns its new text.
    fn make_fixes(
        &self,
        file: &GrammarFileText,
        session: &mut GrammarSession,
        request: CheckRequest,
    ) -> Result<FileId, Failure> {
        let path = &self.file.path;
        if path == "ubl" {
            return Err(Failure::usage(
                "`ubl` is built in, so `--fix` has no file to change".into(),
            ));
        }
        let source =
            GrammarSource { sources: &session.sources, file: file.id, options: session.options() };
        let rewritten = rewrite(source, request, session.limits)?;
        let bytes = file.encode(&rewritten.text).ok_or_else(|| {
            Failure::cannot_write(
                path,
                "a fix would copy text that is not UTF-8; save the file as UTF-8",
            )
        })?;
        if path == "-" {
            output::print_bytes(&bytes)?;
        } else if !rewritten.changes.is_empty() {
            disk::rewrite(path, &bytes)?;
        }
        let name = session.sources.file(file.id).path.clone();
        session.remarks.push(match &rewritten.changes[..] {
            [] => "`--fix` made no change".into(),
            changes => {
                format!("`--fix` made {}: {}", counted(changes.len(), "change"), changes.join("; "))
            }
        });
        if rewritten.changes_parses {
            session.remarks.push(
                "some parses change, because the parser used to shift at these conflicts".into(),
            );
        }
        session.remarks.extend(guess_warning(&rewritten.guessed));
        Ok(session.sources.add(name, &rewritten.text))
    }
}
