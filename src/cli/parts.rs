//! The flags that choose what a result shows: `--only`, `--blank` and `--overlays`.

use clap::Arg;
use clap::builder::PossibleValuesParser;
use indexmap::IndexSet;
use ublc_document::parts::{Blank, Outline, Selection};
use ublc_document::{Block, Steps, ViewDocument};
use ublc_source::wording::series;

use super::Failure;
use super::output::OutputFormat;

#[derive(clap::Args)]
#[group(id = "parts")]
pub struct PartFlags {
    /// Show only these parts of the result
    #[arg(long, value_name = "PART", value_delimiter = ',', ignore_case = true)]
    pub only: Vec<String>,

    /// Leave the answers empty, for an exam
    #[arg(long)]
    pub blank: bool,
}

/// Makes `--only` list the parts of these results in its help, and offer them to a shell.
pub fn offer(outlines: &[&Outline]) -> impl FnOnce(Arg) -> Arg + use<> {
    let names: IndexSet<&str> = outlines.iter().flat_map(|outline| outline.names()).collect();
    |only| only.value_parser(PossibleValuesParser::new(names))
}

impl PartFlags {
    /// Checks the flags against the parts that this result has.
    pub fn select<'a>(&'a self, outline: &'a Outline) -> Result<Selection<'a>, Failure> {
        let quoted =
            |names: Vec<&str>| series(names.iter().map(|it| format!("`{it}`")).collect(), "and");
        let is_part = |name: &&String| outline.names().any(|it| it.eq_ignore_ascii_case(name));
        if let Some(name) = self.only.iter().find(|name| !is_part(name)) {
            let names = quoted(outline.names().collect());
            return Err(Failure::usage(format!(
                "this result has no part `{name}`; it has {names}"
            )));
        }
        let selection = Selection { outline, only: &self.only, is_blank: self.blank };
        let answers = outline.parts.iter().filter(|part| !matches!(part.blank, Blank::Given));
        let answers: Vec<&str> = answers.map(|part| part.name).collect();
        if self.blank && !answers.iter().any(|name| selection.has(name)) {
            return Err(Failure::usage(format!(
                "`--blank` empties only {}, which `--only` leaves out",
                quoted(answers)
            )));
        }
        Ok(selection)
    }
}

#[derive(clap::Args)]
pub struct OverlayFlag {
    /// With `--format latex`: one Beamer overlay for each step
    #[arg(long, conflicts_with = "parts")]
    overlays: bool,
}

impl OverlayFlag {
    pub fn is_set(&self, format: OutputFormat) -> Result<bool, Failure> {
        if self.overlays && format != OutputFormat::Latex {
            return Err(Failure::usage("`--overlays` needs `--format latex`".into()));
        }
        Ok(self.overlays)
    }
}

/// Refuses a document that has no steps, or too many.
pub fn checked_steps(document: ViewDocument) -> Result<ViewDocument, Failure> {
    let count = |block: &Block| if let Block::Steps(it) = block { it.table.rows.len() } else { 0 };
    match document.iter().map(count).sum() {
        0 => Err(Failure::usage("this result has no steps for `--overlays`".into())),
        1..=Steps::MOST => Ok(document),
        count => Err(Failure::usage(format!(
            "`--overlays` shows at most {} steps, and this result has {count}",
            Steps::MOST
        ))),
    }
}
