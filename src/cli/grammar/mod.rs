//! The `ublc grammar` command: its subcommands and the flags that they share.

mod check;
mod eval;
mod generate;
mod language;
mod mark;
mod parse;
mod progress;
mod rewrite;
mod session;
mod tables;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ublc_document::{Block, Style, Table, ViewDocument};
use ublc_source::Diagnostic;
use ublc_workbench::grammar::Grammar;
use ublc_workbench::limits::Limits;
use ublc_workbench::read::TextbookNotation;
use ublc_workbench::tables::method::Method;
use ublc_workbench::view::vocabulary;

use super::output::{self, OutputFormat};
use super::{Failure, Reporter};
use progress::Spinner;
use session::GrammarSession;

/// Analyse a grammar: its sets, tables, parses, conflicts and attributes
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc grammar check examples/grammars/dangling_else.txt\n  \
    echo 'S -> a S b | ε' | ublc grammar table - --method slr")]
pub struct GrammarCommand {
    #[command(subcommand)]
    command: GrammarSubcommand,

    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Subcommand)]
enum GrammarSubcommand {
    Check(check::CheckGrammarCommand),
    Sets(tables::SetsCommand),
    Table(tables::TableCommand),
    Automaton(tables::AutomatonCommand),
    Parse(parse::ParseCommand),
    Eval(eval::EvalDefinitionCommand),
    Sentences(language::SentencesCommand),
    Transform(rewrite::TransformCommand),
    Print(rewrite::PrintCommand),
    Diff(language::DiffCommand),
    Generate(generate::GenerateCommand),
    Mark(mark::MarkGrammarsCommand),
}

#[derive(clap::Args)]
struct GrammarFile {
    /// A .lalrpop, Yacc or textbook grammar; `ubl` for the compiler's own; - for standard input
    #[arg(value_name = "G")]
    path: PathBuf,
}

#[derive(clap::Args)]
#[command(next_display_order = 50)]
struct Flags {
    /// The parsing method [default: the file's own, or lalr]
    #[arg(long, global = true, ignore_case = true, value_parser = method_parser())]
    method: Option<Method>,

    /// The start symbol, in place of the file's own
    #[arg(long, global = true, value_name = "SYMBOL")]
    start: Option<String>,

    /// How the rules of a textbook grammar are spelt, in place of the file's `%notation`
    #[arg(long, global = true, ignore_case = true, value_parser = notation_parser())]
    notation: Option<TextbookNotation>,

    /// The features that are on for LALRPOP's `#[cfg]`, with commas between them
    #[arg(long, global = true, value_name = "NAMES", value_delimiter = ',')]
    features: Vec<String>,

    /// How to write the result
    #[arg(long, global = true, default_value = "text")]
    format: OutputFormat,

    /// The most states of an automaton
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::USUAL.states)]
    max_states: usize,

    /// The most rules that macros or a transformation may make
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::USUAL.rules)]
    max_rules: usize,

    /// The most steps of a parse, a search or an evaluation
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::USUAL.steps)]
    max_steps: usize,
}

pub fn method_parser() -> impl TypedValueParser<Value = Method> {
    let named =
        |key: String| Method::ALL.into_iter().find(|it| it.key().eq_ignore_ascii_case(&key));
    PossibleValuesParser::new(Method::ALL.map(Method::key))
        .map(move |key| named(key).unwrap_or_default())
}

fn notation_parser() -> impl TypedValueParser<Value = TextbookNotation> {
    PossibleValuesParser::new(TextbookNotation::ALL.map(TextbookNotation::key))
        .map(|key| TextbookNotation::named(&key).unwrap_or(TextbookNotation::Plain))
}

/// What a command writes to standard output, and whether it then succeeds.
struct GrammarOutput {
    text: String,
    succeeds: bool,
}

impl From<String> for GrammarOutput {
    fn from(text: String) -> GrammarOutput {
        GrammarOutput { text, succeeds: true }
    }
}

/// Makes a document from lines. For a format that cannot hold plain lines, it makes a table of one
/// column.
fn listing(
    format: OutputFormat,
    header: &str,
    grammar: &Grammar,
    lines: impl Iterator<Item = String>,
) -> ViewDocument {
    vec![
        vocabulary([grammar]),
        match format {
            OutputFormat::Csv | OutputFormat::Dot | OutputFormat::Svg => {
                Block::Table(Table::new(&[header], lines.map(|line| vec![line]).collect()))
            }
            _ => Block::Listing(Style::Symbols, lines.collect()),
        },
    ]
}

impl GrammarCommand {
    pub fn execute(self, reporter: &mut Reporter) -> Result<u8, Failure> {
        let (flags, progress) = (&self.flags, Spinner::new());
        let report = |what: &str, count: usize| progress.report(what, count);
        let limits = Limits {
            states: flags.max_states,
            rules: flags.max_rules,
            steps: flags.max_steps,
            progress: &report,
        };
        let session = &mut GrammarSession::new(flags, limits, reporter.colours_output());
        let answer = match self.command {
            GrammarSubcommand::Check(command) => command.execute(session),
            GrammarSubcommand::Sets(command) => command.execute(session),
            GrammarSubcommand::Table(command) => command.execute(session),
            GrammarSubcommand::Automaton(command) => command.execute(session),
            GrammarSubcommand::Parse(command) => command.execute(session),
            GrammarSubcommand::Eval(command) => command.execute(session),
            GrammarSubcommand::Sentences(command) => command.execute(session),
            GrammarSubcommand::Transform(command) => command.execute(session),
            GrammarSubcommand::Print(command) => command.execute(session),
            GrammarSubcommand::Diff(command) => command.execute(session),
            GrammarSubcommand::Generate(command) => command.execute(session),
            GrammarSubcommand::Mark(command) => command.execute(session),
        };
        progress.clear();
        // How the grammar was read comes first, since the result depends on it. The other messages
        // come last, where a long result does not push them off the screen.
        let is_reading = |it: &mut Diagnostic| matches!(it.code, "reading" | "two-readings");
        let readings: Vec<Diagnostic> = session.diagnostics.extract_if(.., is_reading).collect();
        reporter.report(&readings, &session.sources);
        let printed =
            answer.and_then(|answer| output::print(&answer.text).map(|()| answer.succeeds));
        reporter.report(&session.diagnostics, &session.sources);
        session.remarks.iter().for_each(|remark| reporter.remark(remark));
        Ok(u8::from(!printed?))
    }
}
