//! `ublc grammar generate`, which makes a grammar for an exercise.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ublc_course::generate::{self, Bounds, Request, Trait};
use ublc_workbench::tables::method::Method;

use super::rewrite::rewrite;
use super::{GrammarOutput, GrammarSession, method_parser};
use crate::cli::Failure;

/// Make a small grammar for an exercise
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc grammar generate --seed 7 --class lalr --not slr\n  \
    ublc grammar generate --seed 7 --class ll1 --with nullable --rules 8..10")]
pub struct GenerateCommand {
    /// The same seed and flags give the same grammar, in every release
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// The classes that the grammar is in
    #[arg(long, value_name = "CLASSES", value_delimiter = ',', ignore_case = true, value_parser = method_parser())]
    class: Vec<Method>,

    /// The classes that the grammar is not in
    #[arg(long, value_name = "CLASSES", value_delimiter = ',', ignore_case = true, value_parser = method_parser())]
    not: Vec<Method>,

    /// The traits that the grammar has
    #[arg(long, value_name = "TRAITS", value_delimiter = ',', value_parser = trait_parser())]
    with: Vec<Trait>,

    /// The traits that the grammar does not have
    #[arg(long, value_name = "TRAITS", value_delimiter = ',', value_parser = trait_parser())]
    without: Vec<Trait>,

    /// The number of rules, or a range such as 5..8
    #[arg(long, value_name = "RANGE")]
    rules: Option<Bounds>,

    /// The number of states of the LR(0) automaton, or a range
    #[arg(long, value_name = "RANGE")]
    states: Option<Bounds>,
}

fn trait_parser() -> impl TypedValueParser<Value = Trait> {
    PossibleValuesParser::new(Trait::ALL.map(Trait::key))
        .map(|key| Trait::ALL.into_iter().find(|it| it.key() == key).expect("clap has checked it"))
}

impl GenerateCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let GenerateCommand { seed, class, not, with, without, rules, states } = self;
        if session.flags.method.is_some() {
            return Err(Failure::usage("`generate` takes `--class`, and not `--method`".into()));
        }
        let request = Request { classes: class, excluded: not, with, without, rules, states };
        let text = generate::grammar(&request, seed).map_err(|unfit| Failure::usage(unfit.0))?;
        let file = session.sources.add("<generated>", &text);
        rewrite(session, file, &[], None)
    }
}
