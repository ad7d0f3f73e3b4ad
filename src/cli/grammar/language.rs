//! The `sentences` and `diff` commands of `ublc grammar`, which examine a grammar's language.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use ublc_document::json;
use ublc_source::wording::counted;
use ublc_workbench::explain::diff;
use ublc_workbench::language::sentences;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::view::diff::{DiffView, OUTLINE};
use ublc_workbench::view::sentences_json;

use super::{GrammarFile, GrammarOutput, GrammarSession, listing};
use crate::cli::Failure;
use crate::cli::parts::{PartFlags, offer};

/// List the shortest sentences, or random ones
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc grammar sentences examples/grammars/expression.txt\n  \
    ublc grammar sentences ubl --seed 7 --count 3 --length 40")]
pub struct SentencesCommand {
    #[command(flatten)]
    file: GrammarFile,

    /// The number of sentences
    #[arg(long, short = 'n', value_name = "N", default_value = "10")]
    count: NonZeroUsize,

    /// Make random sentences
    #[arg(long)]
    random: bool,

    /// Make random sentences from this seed [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// The most tokens in a sentence [default: 20, for random ones]
    #[arg(long, value_name = "N")]
    length: Option<usize>,
}

impl SentencesCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        const USUAL_LENGTH: usize = 20;
        let grammar = &session.load(&self.file.path)?.grammar;
        let (analysis, count) = (&GrammarAnalysis::new(grammar, session.limits), self.count.get());
        let mut found = match self.seed.or(self.random.then_some(0)) {
            Some(seed) => {
                sentences::random(analysis, count, self.length.unwrap_or(USUAL_LENGTH), seed)?
            }
            None => sentences::shortest(analysis, count)?,
        };
        found.retain(|sentence| self.length.is_none_or(|length| sentence.len() <= length));
        if found.len() < count {
            let sentences = counted(found.len(), "sentence");
            session.remarks.push(format!("only {sentences} could be found"));
        }
        session.answer(
            || {
                listing(
                    session.flags.format,
                    "sentence",
                    grammar,
                    found.iter().map(|it| grammar.spell(it)),
                )
            },
            || json::object! { "sentences": sentences_json(grammar, &found) },
        )
    }
}

/// Compare two grammars: rules, conflicts, and sentences that only one accepts
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ublc grammar diff examples/grammars/expression.txt examples/grammars/expression_ll.txt"
)]
#[command(mut_arg("only", offer(&[&OUTLINE])))]
pub struct DiffCommand {
    /// The old grammar
    old: PathBuf,

    /// The new grammar
    new: PathBuf,

    /// How many of each grammar's shortest sentences to try, besides targeted and random ones
    #[arg(long, value_name = "N", default_value = "2000")]
    count: NonZeroUsize,

    /// Also compare how the sentences are grouped, whatever the nonterminals are called
    #[arg(long)]
    trees: bool,

    /// End with status 1 if a sentence shows a difference
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    parts: PartFlags,
}

impl DiffCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let selection = self.parts.select(&OUTLINE)?;
        let has_trees = self.trees || !self.parts.only.is_empty() && selection.has("trees");
        let grammars = [session.load(&self.old)?.grammar, session.load(&self.new)?.grammar];
        let [old, new] =
            &grammars.each_ref().map(|grammar| GrammarAnalysis::new(grammar, session.limits));
        let (method, count) = (session.method(new)?, self.count.get());
        let view = DiffView {
            sides: [
                (old.grammar, diff::compare(old, new, method, count)?),
                (new.grammar, diff::compare(new, old, method, count)?),
            ],
            regrouped: has_trees.then(|| diff::compare_trees(old, new, count)).transpose()?,
        };
        let format = session.flags.format;
        let text = format.write_parts(selection, || Ok(view.document()), || Ok(view.json()))?;
        Ok(GrammarOutput { text, succeeds: !(self.check && view.has_difference()) })
    }
}
