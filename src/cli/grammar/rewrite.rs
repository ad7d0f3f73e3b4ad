//! The `transform` and `print` commands of `ublc grammar`, which print a grammar.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use ublc_document::{Block, json};
use ublc_source::FileId;
use ublc_workbench::read::is_definition;
use ublc_workbench::rewriter::{PrintedNotation, RewriteError, RewriteStep, Rewriter};
use ublc_workbench::view::rules::{typeset_rules, typeset_text};
use ublc_workbench::view::rules_json;

use super::{GrammarFile, GrammarOutput, GrammarSession, listing};
use crate::cli::Failure;
use crate::cli::output::OutputFormat;

fn notation_parser() -> impl TypedValueParser<Value = PrintedNotation> {
    let named = |key: String| PrintedNotation::NAMED.into_iter().find(|it| it.0 == key);
    PossibleValuesParser::new(PrintedNotation::NAMED.map(|it| it.0))
        .try_map(move |key| named(key).map(|it| it.1).ok_or("there is no such notation"))
}

fn step_parser() -> impl TypedValueParser<Value = RewriteStep> {
    let values = RewriteStep::NAMED.map(|(name, step, purpose)| {
        let aliases: &[&str] = match name {
            "epsilon" => &["epsilon-rules", "empty-rules"],
            "unit" => &["unit-rules"],
            _ => &[],
        };
        (PossibleValue::new(name).help(purpose).aliases(aliases), step)
    });
    PossibleValuesParser::new(values.clone().map(|it| it.0)).try_map(move |key| {
        let named = values.iter().find(|it| it.0.matches(&key, false));
        named.map(|it| it.1).ok_or("there is no such step")
    })
}

/// Rewrite the grammar, keeping its language
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    ublc grammar transform examples/grammars/operators.y stratify left-recursion --as textbook")]
pub struct TransformCommand {
    #[command(flatten)]
    file: GrammarFile,

    /// The changes to make, in order
    #[arg(required = true, value_name = "STEP", value_parser = step_parser())]
    steps: Vec<RewriteStep>,

    /// The notation to write, in place of the grammar's own
    #[arg(long = "as", value_name = "NOTATION", value_parser = notation_parser())]
    target: Option<PrintedNotation>,
}

impl TransformCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let file = session.open(&self.file.path)?;
        rewrite(session, file, &self.steps, self.target)
    }
}

/// Print the grammar's source, or its expanded rules in another notation
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ublc grammar print ubl > my.lalrpop\n  ublc grammar print ubl --as yacc"
)]
pub struct PrintCommand {
    #[command(flatten)]
    file: GrammarFile,

    /// Expand the rules, and write them in this notation
    #[arg(long = "as", value_name = "NOTATION", value_parser = notation_parser())]
    target: Option<PrintedNotation>,
}

impl PrintCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let file = session.open(&self.file.path)?;
        rewrite(session, file, &[], self.target)
    }
}

pub(super) fn rewrite(
    session: &mut GrammarSession,
    file: FileId,
    steps: &[RewriteStep],
    target: Option<PrintedNotation>,
) -> Result<GrammarOutput, Failure> {
    let mut rewriter = Rewriter {
        options: session.options(),
        limits: session.limits,
        method: session.flags.method.unwrap_or_default(),
        sources: &mut session.sources,
        diagnostics: &mut session.diagnostics,
        remarks: &mut session.remarks,
    };
    let (grammar, text) = rewriter.rewrite(file, steps, target).map_err(|error| match error {
        RewriteError::Reported => Failure::Reported,
        RewriteError::Limit(exceeded) => exceeded.into(),
        RewriteError::MixedSteps => Failure::usage(error.to_string()),
    })?;
    let format = session.flags.format;
    if format == OutputFormat::Text {
        return Ok(text.into());
    }
    let has_actions = is_definition(session.sources.file(file));
    let is_ebnf = steps.is_empty() && grammar.declarations.is_from_ebnf;
    session.answer(
        || match format {
            OutputFormat::Latex => match target {
                // These two are asked for by their syntax, so they are set as code.
                Some(PrintedNotation::Yacc | PrintedNotation::Lalrpop) => {
                    vec![Block::Lines(text.lines().map(String::from).collect())]
                }
                Some(PrintedNotation::Ebnf) => typeset_text(&grammar, &text),
                None if has_actions || is_ebnf => typeset_text(&grammar, &text),
                _ => typeset_rules(&grammar),
            },
            _ => listing(format, "grammar", &grammar, text.lines().map(String::from)),
        },
        || json::object! { "text": text, "rules": rules_json(&grammar) },
    )
}
