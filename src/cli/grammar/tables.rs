//! The `sets`, `table` and `automaton` commands of `ublc grammar`.

use ublc_source::nearest;
use ublc_workbench::conflicts::TableRow;
use ublc_workbench::grammar::{Grammar, Nonterminal, Symbol, Terminal};
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::lr::{self, START, StateId};
use ublc_workbench::tables::method::Method;
use ublc_workbench::view::{automaton, sets, table, why};

use super::{GrammarFile, GrammarOutput, GrammarSession};
use crate::cli::Failure;
use crate::cli::output::OutputFormat;
use crate::cli::parts::{OverlayFlag, PartFlags, offer};

/// Show nullable, FIRST and FOLLOW
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc grammar sets examples/grammars/expression_ll.txt\n  \
    ublc grammar sets examples/grammars/expression_ll.txt --why F ')'")]
#[command(mut_arg("only", offer(&[&sets::OUTLINE])))]
pub struct SetsCommand {
    #[command(flatten)]
    file: GrammarFile,

    /// Explain every entry, the entries of one nonterminal, or one token in that nonterminal's sets
    #[arg(long, num_args = 0..=2, value_names = ["NONTERMINAL", "TOKEN"], conflicts_with = "parts")]
    why: Option<Vec<String>>,

    #[command(flatten)]
    parts: PartFlags,
}

impl SetsCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let grammar = &session.load(&self.file.path)?.grammar;
        let analysis = &GrammarAnalysis::new(grammar, session.limits);
        let Some(names) = self.why else {
            let (selection, format) = (self.parts.select(&sets::OUTLINE)?, session.flags.format);
            let (document, json) = (|| Ok(sets::document(analysis)), || Ok(sets::json(analysis)));
            return Ok(format.write_parts(selection, document, json)?.into());
        };
        let head = names.first().map(|name| nonterminal(grammar, name)).transpose()?;
        let token = names.get(1).filter(|name| *name != "ε").map(|name| terminal(grammar, name));
        let explanations = &why::of_sets(analysis, head, token.transpose()?)?;
        session.answer(|| why::document(grammar, explanations), || why::json(explanations))
    }
}

/// Show ACTION and GOTO, or the LL(1) table
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ublc grammar table examples/grammars/expression.txt --method slr\n  \
    ublc grammar table examples/grammars/expression.txt --why 2 +\n  \
    ublc grammar table examples/grammars/expression.txt --blank --format latex"
)]
#[command(mut_arg("only", offer(&[&table::LR_OUTLINE, &table::LL_OUTLINE])))]
pub struct TableCommand {
    #[command(flatten)]
    file: GrammarFile,

    /// Explain every cell, one row, or one cell. A row is a state, or for LL(1) a nonterminal
    #[arg(long, num_args = 0..=2, value_names = ["ROW", "TOKEN"], conflicts_with = "parts")]
    why: Option<Vec<String>>,

    #[command(flatten)]
    parts: PartFlags,

    /// Add the `synch` entries that panic mode uses to the LL(1) table
    #[arg(long, conflicts_with = "why")]
    recover: bool,
}

impl TableCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let grammar = &session.load(&self.file.path)?.grammar;
        let (analysis, format) =
            (&GrammarAnalysis::new(grammar, session.limits), session.flags.format);
        let method = session.method(analysis)?;
        if self.recover && method != Method::Ll1 {
            return Err(Failure::usage(
                "only the table of `--method ll1` has entries for `--recover`".into(),
            ));
        }
        let Some(names) = self.why else {
            let outline =
                if method == Method::Ll1 { &table::LL_OUTLINE } else { &table::LR_OUTLINE };
            let selection = self.parts.select(outline)?;
            let options = table::TableOptions {
                method,
                may_list: format == OutputFormat::Text && selection.is_whole(),
                has_synch: self.recover,
            };
            let document = || Ok(table::document(analysis, options)?);
            return Ok(format
                .write_parts(selection, document, || Ok(table::json(analysis, options)?))?
                .into());
        };
        let row = names.first().map(|name| match method {
            Method::Ll1 => nonterminal(grammar, name).map(TableRow::Nonterminal),
            _ => state(analysis.table(method)?, name).map(TableRow::State),
        });
        let token = names.get(1).map(|name| terminal(grammar, name)).transpose()?;
        let explanations = &why::of_table(analysis, method, row.transpose()?, token)?;
        session.answer(|| why::document(grammar, explanations), || why::json(explanations))
    }
}

/// Show the item sets and their transitions
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ublc grammar automaton examples/grammars/expression.txt --method lr0 --format svg\n  \
    ublc grammar automaton ubl --state 12"
)]
#[command(mut_arg("only", offer(&[&automaton::OUTLINE])))]
pub struct AutomatonCommand {
    #[command(flatten)]
    file: GrammarFile,

    /// Only this state and its neighbours
    #[arg(long, value_name = "N", conflicts_with = "overlays")]
    state: Option<String>,

    #[command(flatten)]
    parts: PartFlags,

    #[command(flatten)]
    overlays: OverlayFlag,
}

impl AutomatonCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let format = session.flags.format;
        if session.flags.method == Some(Method::Ll1) {
            return Err(Failure::usage(
                "LL(1) has no automaton; `grammar table` gives its table".into(),
            ));
        }
        let grammar = &session.load(&self.file.path)?.grammar;
        let analysis = &GrammarAnalysis::new(grammar, session.limits);
        let table = analysis.table(session.method(analysis)?)?;
        if self.overlays.is_set(format)? {
            return Ok(OutputFormat::write_steps(automaton::steps(analysis, table)?)?.into());
        }
        let selection = self.parts.select(&automaton::OUTLINE)?;
        let mut centre = self.state.map(|name| state(table, &name)).transpose()?;
        let is_drawn = format.of_document().is_some_and(|format| format.needs_layout());
        if is_drawn && centre.is_none() && !automaton::is_drawable(table) {
            centre = Some(START);
            let remark = "the automaton is too large to draw, so only state 0 and its neighbours \
                          are shown; `--state` picks another, and `--format dot` has them all";
            session.remarks.push(remark.into());
        }
        let options =
            automaton::AutomatonOptions { centre, is_drawn, ..automaton::AutomatonOptions::WHOLE };
        let document = || Ok(automaton::document(analysis, table, options)?);
        Ok(format
            .write_parts(selection, document, || Ok(automaton::json(analysis, table, centre)?))?
            .into())
    }
}

fn state(table: &lr::LrTable, name: &str) -> Result<StateId, Failure> {
    let number = name.parse().ok().filter(|&number| number < table.state_count());
    let last = table.state_count() - 1;
    number
        .map(StateId::new)
        .ok_or_else(|| Failure::usage(format!("`{name}` is not a state; they go from 0 to {last}")))
}

fn nonterminal(grammar: &Grammar, name: &str) -> Result<Nonterminal, Failure> {
    named(grammar, grammar.heads().collect(), name, "nonterminal")
}

fn terminal(grammar: &Grammar, name: &str) -> Result<Terminal, Failure> {
    named(grammar, grammar.alphabet().iter().collect(), name, "terminal")
}

fn named<T: Into<Symbol> + Copy>(
    grammar: &Grammar,
    symbols: Vec<T>,
    name: &str,
    kind: &str,
) -> Result<T, Failure> {
    symbols.iter().copied().find(|&symbol| grammar.name(symbol) == name).ok_or_else(|| {
        let near =
            nearest(name, grammar.names(symbols)).map(|near| format!("; did you mean `{near}`?"));
        Failure::usage(format!(
            "`{name}` is not a {kind} of this grammar{}",
            near.unwrap_or_default()
        ))
    })
}
