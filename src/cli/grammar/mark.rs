//! `ublc grammar mark`, which compares a folder of grammars with a key.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use ublc_course::comparison::{Key, Verdict};
use ublc_document::{Block, Column, Table, json};
use ublc_source::Sources;
use ublc_source::wording::visible;
use ublc_workbench::read::ReadOptions;
use ublc_workbench::tables::analysis::GrammarAnalysis;

use super::{GrammarOutput, GrammarSession};
use crate::cli::Failure;
use crate::cli::disk::{GrammarFileText, Submission, submissions};
use crate::cli::output::OutputFormat;

/// Mark a folder of students' grammars against a key, as CSV
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ublc grammar mark key.txt handed-in --trees > marks.csv")]
pub struct MarkGrammarsCommand {
    /// A right grammar
    key: PathBuf,

    /// Every file in it, and in its folders, is marked
    folder: PathBuf,

    /// Also compare how the sentences are grouped, whatever the nonterminals are called
    #[arg(long)]
    trees: bool,

    /// How many of each grammar's shortest sentences to try, besides targeted and random ones
    #[arg(long, value_name = "N", default_value = "2000")]
    count: NonZeroUsize,

    /// How to write the result
    // This gives the flag of `ublc grammar` another default.
    #[arg(long, default_value = "csv")]
    format: OutputFormat,
}

impl MarkGrammarsCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        /// Reading a grammar takes time too, so a file that is far larger than the key is refused.
        const LEAST_LIMIT: usize = 256 << 10;
        let file = session.open(&self.key)?;
        let most_bytes = LEAST_LIMIT.max(4 * session.sources.file(file).text.len());
        let grammar = session.read(file).and_then(|it| session.reduce(&it))?.grammar;
        let analysis = &GrammarAnalysis::new(&grammar, session.limits);
        // A key that is too large is the lecturer's error, and no student's.
        analysis.table(analysis.own_method()?)?;
        let key = Key { analysis, compares_trees: self.trees, count: self.count.get() };
        // A student's start symbol may have any name.
        let options = ReadOptions { start: None, ..session.options() };

        let mark = |submission: &Submission| {
            let mut sources = Sources::default();
            let loader = submission.loader(most_bytes).map_err(|error| error.to_string())?;
            let file = GrammarFileText::load(&mut sources, &loader, &submission.path);
            let file = file.map_err(|error| error.to_string())?.id;
            let own = key.read(&sources, file, options, &session.limits)?;
            Ok(key.compare(&GrammarAnalysis::new(&own, session.limits)))
        };
        let verdicts: Vec<(String, Verdict)> = submissions(&self.folder, None)?
            .into_iter()
            .map(|it| (visible(&it.name), mark(&it).unwrap_or_else(Verdict::Unreadable)))
            .collect();

        let row = |(file, verdict): &(String, Verdict)| {
            let sentence = verdict.sentence().unwrap_or_default();
            vec![file.clone(), verdict.result().into(), sentence.into(), verdict.reason()]
        };
        let table = || {
            let table = Table::new(
                &["file", "result", "sentence", "reason"],
                verdicts.iter().map(row).collect(),
            );
            Table {
                wraps: true,
                ..table.with_columns(&[Column::CODE, Column::PLAIN, Column::SYMBOLS])
            }
        };
        let object = |(file, verdict): &(String, Verdict)| {
            let extent = if let Verdict::Pass(extent) = verdict { Some(extent) } else { None };
            json::object! {
                "file": file,
                "result": verdict.result(),
                "sentence": verdict.sentence(),
                "reason": verdict.reason(),
                "tried": extent.map(|it| it.tried),
                "complete_below": extent.and_then(|it| it.complete_below),
            }
        };
        let files = || json::object! { "files": verdicts.iter().map(object).collect::<Vec<_>>() };
        session.answer(|| vec![Block::Table(table())], files)
    }
}
