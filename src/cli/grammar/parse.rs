//! The `ublc grammar parse` command, which shows how an input is parsed.

use std::num::NonZeroUsize;

use ublc_document::{Block, part};
use ublc_workbench::explain::rejection;
use ublc_workbench::grammar::{Grammar, Nonterminal, Terminal};
use ublc_workbench::parse::recovery::{RecoveryStrategy, parse_with_recovery};
use ublc_workbench::parse::{ParseRecord, Scanned, WholeScan, every_tree, parse, scan_whole_names};
use ublc_workbench::sets::useless::reduce;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::view::parse::{ALL_OUTLINE, OUTLINE, ParseView};
use ublc_workbench::view::table::{self, TableOptions};

use super::{GrammarFile, GrammarOutput, GrammarSession};
use crate::cli::Failure;
use crate::cli::output::OutputFormat;
use crate::cli::parts::{OverlayFlag, PartFlags, offer};
use crate::dialect::scan_whole_input;

/// Parse an input, and show each step, the derivations and the tree
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ublc grammar parse examples/grammars/expression.txt 'id + id * id'\n  \
    ublc grammar parse examples/grammars/expression.txt --recover '( id + * id'\n  \
    ublc grammar parse examples/grammars/dangling_else.txt --all 'if e then if e then s else s'"
)]
#[command(mut_arg("only", offer(&[&OUTLINE])))]
pub struct ParseCommand {
    #[command(flatten)]
    file: GrammarFile,

    /// The text to parse, or - for standard input
    #[arg(allow_hyphen_values = true)]
    input: String,

    /// The input is the names of terminals, with spaces between them
    #[arg(long)]
    tokens: bool,

    /// Show every tree that the rules allow, for any grammar
    #[arg(long, conflicts_with = "overlays")]
    all: bool,

    /// Go on after an error: by the grammar's error rules, in panic mode, or by the cheapest repair
    #[arg(long, conflicts_with = "all")]
    recover: bool,

    /// The most trees that --all shows
    #[arg(long, value_name = "N", default_value = "100", requires = "all")]
    max_trees: NonZeroUsize,

    #[command(flatten)]
    parts: PartFlags,

    #[command(flatten)]
    overlays: OverlayFlag,
}

impl ParseCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let format = session.flags.format;
        let has_overlays = self.overlays.is_set(format)?;
        let selection = self.parts.select(if self.all { &ALL_OUTLINE } else { &OUTLINE })?;
        let file = session.open(&self.file.path)?;
        let written = session.read(file)?;
        let grammar = &session.reduce(&written)?.grammar;
        let (scanned, scan) = self.scan(session, grammar)?;
        let (input, texts) = (&scanned.terminals, &scanned.texts());

        let (analysis, most) =
            (&GrammarAnalysis::new(grammar, session.limits), self.max_trees.get());
        let trees =
            self.all.then(|| every_tree(analysis, input, most.saturating_add(1))).transpose()?;
        // The search for every tree needs no table, so `--all` works even if the table is too
        // large.
        let method = if self.all {
            session.method(analysis).unwrap_or_default()
        } else {
            session.method(analysis)?
        };
        let run = if self.recover { parse_with_recovery } else { parse };
        let parse = match run(analysis, method, input) {
            Err(refusal) if !self.all => return Err(refusal.into()),
            parse => {
                parse.ok().map(|it| ParseRecord { skipped: scan.skipped(&scanned.text), ..it })
            }
        };
        let all = trees.as_ref().map(|trees| (&trees[..trees.len().min(most)], trees.len() > most));
        let cause = parse
            .as_ref()
            .and_then(|it| rejection::cause(analysis, method, &scanned, it, &session.sources));
        let view = ParseView {
            grammar,
            method,
            input,
            texts,
            parse: parse.as_ref(),
            all,
            cause: cause.as_ref(),
        };
        let mut errors = view.errors(&scanned);
        if let Some(error) = errors.first_mut()
            && let Some(start) = other_start(&written, analysis, input)
        {
            *error = error.clone().help(format!(
                "the file's other start symbol accepts this input: add `--start {start}`"
            ));
        }
        errors.extend(scan.errors);
        errors.sort_by_key(|it| it.primary.span);
        session.diagnostics.extend(errors);

        let document = || {
            if parse.as_ref().is_none_or(|it| it.strategy != Some(RecoveryStrategy::PanicMode)) {
                return Ok(view.document());
            }
            let options =
                TableOptions { method, may_list: format == OutputFormat::Text, has_synch: true };
            let table = [Block::Heading("Table".into())]
                .into_iter()
                .chain(table::document(analysis, options)?);
            Ok(view.document_with(part("table", table)))
        };
        let text = match has_overlays {
            true => OutputFormat::write_steps(view.steps())?,
            false => format.write_parts(selection, document, || Ok(view.json()))?,
        };
        if text.is_empty() {
            let remark = "this parse has no such part: `descent` needs `--method ll1`, `table` needs \
                          panic mode, and the others need an input that is accepted";
            session.remarks.push(remark.into());
        }
        Ok(GrammarOutput { text, succeeds: view.is_accepted() })
    }

    /// Scans the input. Only `--recover` goes on after text that is no token.
    fn scan(
        &self,
        session: &mut GrammarSession,
        grammar: &Grammar,
    ) -> Result<(Scanned, WholeScan), Failure> {
        if !self.recover {
            return Ok((session.scan(grammar, &self.input, self.tokens)?, WholeScan::default()));
        }
        let file = session.open_input(&self.input)?;
        let text = session.sources.file(file).text.clone();
        let scan = match self.tokens {
            true => scan_whole_names(grammar, &text, file),
            false => {
                scan_whole_input(grammar, &text, file).map_err(|error| session.fail(*error))?
            }
        };
        Ok((Scanned::new(text, file, &scan.tokens), scan))
    }
}

/// Returns the name of another start symbol of the file that derives the input.
fn other_start<'a>(
    written: &'a Grammar,
    analysis: &GrammarAnalysis,
    input: &[Terminal],
) -> Option<&'a str> {
    let derives = |&start: &Nonterminal| {
        let reduced = (start != written.start()).then(|| reduce(&written.starting_at(start)).ok());
        reduced.flatten().is_some_and(|it| {
            every_tree(&analysis.of_copy(&it.grammar), input, 1).is_ok_and(|it| !it.is_empty())
        })
    };
    written.declarations.entries.iter().copied().find(derives).map(|start| written.name(start))
}
