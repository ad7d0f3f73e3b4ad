//! The `ublc` command line. It parses the arguments and runs one command. Each command has its own
//! module.

mod assignment;
mod build;
mod check;
mod completions;
mod dap;
mod diff;
mod disk;
mod doc;
mod explore;
mod failure;
mod flags;
mod fmt;
mod grammar;
mod input;
mod interrupt;
mod language;
mod lsp;
mod output;
mod panics;
mod parts;
mod repl;
mod report;
mod run;
mod show;
mod terminal;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::failure::Failure;
use self::report::{Colour, MessageFormat, Reporter};

/// A compiler from UBL to the Uxn machine, with an interpreter and a workbench for grammars.
#[derive(Parser)]
#[command(name = "ublc", bin_name = "ublc", version, args_override_self = true)]
#[command(after_help = "Example:\n  ublc run examples/primes.ubl")]
struct CommandLine {
    #[command(subcommand)]
    command: MainSubcommand,

    /// When to use colour; `auto` follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    color: Colour,

    /// How to write errors and warnings
    #[arg(
        long,
        global = true,
        value_name = "FORMAT",
        default_value = "human",
        display_order = 100
    )]
    message_format: MessageFormat,
}

#[derive(Subcommand)]
enum MainSubcommand {
    Run(run::RunCommand),
    Build(build::BuildCommand),
    Check(check::CheckCommand),
    Eval(repl::eval::EvalCommand),
    Repl(repl::ReplCommand),
    Test(test::TestCommand),
    Fmt(fmt::FmtCommand),
    Doc(doc::DocCommand),
    Show(show::ShowCommand),
    Grammar(grammar::GrammarCommand),
    Assignment(assignment::AssignmentCommand),
    Explore(explore::ExploreCommand),
    Lsp(lsp::LspCommand),
    Dap(dap::DapCommand),
    Completions(completions::CompletionsCommand),
}

/// Runs the `ublc` command with this process's arguments and streams.
pub fn command_line() -> ExitCode {
    let arguments = parse_arguments();
    panics::report_panics(arguments.message_format, arguments.color);
    let mut reporter = Reporter::new(arguments.message_format, arguments.color);
    let result = match arguments.command {
        MainSubcommand::Run(command) => command.execute(&mut reporter),
        MainSubcommand::Build(command) => command.execute(&mut reporter).map(|()| 0),
        MainSubcommand::Check(command) => command.execute(&mut reporter),
        MainSubcommand::Eval(command) => command.execute(&mut reporter),
        MainSubcommand::Repl(command) => command.execute(&mut reporter),
        MainSubcommand::Test(command) => command.execute(&mut reporter),
        MainSubcommand::Lsp(command) => command.execute(&mut reporter),
        MainSubcommand::Dap(command) => command.execute(&mut reporter).map(|()| 0),
        MainSubcommand::Fmt(command) => command.execute(&mut reporter),
        MainSubcommand::Completions(command) => command.execute().map(|()| 0),
        MainSubcommand::Doc(command) => command.execute(&mut reporter).map(|()| 0),
        MainSubcommand::Show(command) => command.execute(&mut reporter),
        MainSubcommand::Grammar(command) => command.execute(&mut reporter),
        MainSubcommand::Assignment(command) => command.execute(&mut reporter).map(|()| 0),
        MainSubcommand::Explore(command) => command.execute(&mut reporter).map(|()| 0),
    };
    let status = result.unwrap_or_else(|failure| reporter.fail(failure));
    interrupt::exit_if_signalled();
    ExitCode::from(status)
}

/// Parses the arguments. It exits after printing help, and with status 2 after a usage error.
fn parse_arguments() -> CommandLine {
    let words = repl::eval::split_level_flags(std::env::args_os());
    if let Ok(arguments) = CommandLine::try_parse_from(&words) {
        return arguments;
    }
    // Help and usage errors are coloured too, so a parse that ignores errors first looks for
    // `--color`.
    let lenient = CommandLine::command().ignore_errors(true).try_get_matches_from(&words).ok();
    let colour = lenient.and_then(|matches| matches.get_one::<Colour>("color").copied());
    let matches =
        CommandLine::command().color(colour.unwrap_or(Colour::Auto)).get_matches_from(&words);
    CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}
