//! The `ublc grammar eval` command, which evaluates a syntax-directed definition.

use std::path::PathBuf;

use clap::ValueEnum;
use ublc_source::has_errors;
use ublc_workbench::sdd::class::SddClass;
use ublc_workbench::sdd::order::Order;
use ublc_workbench::sdd::run::run;
use ublc_workbench::tables::method::Method;
use ublc_workbench::view::eval::{EvalPart, EvalView};

use super::{GrammarOutput, GrammarSession};
use crate::cli::Failure;

/// Classify a syntax-directed definition, and compute the attributes of an input
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ublc grammar eval examples/definitions/ast.sdd '1 + 2 + 3'\n  \
    ublc grammar eval examples/definitions/binary.sdd 10.1 --only graph --format svg"
)]
pub struct EvalDefinitionCommand {
    /// A textbook grammar with equations; - for standard input
    #[arg(value_name = "G.sdd")]
    path: PathBuf,

    /// The text to evaluate, or - for standard input; without it, only the class is shown
    #[arg(allow_hyphen_values = true)]
    input: Option<String>,

    /// The input is the names of terminals, with spaces between them
    #[arg(long, requires = "input")]
    tokens: bool,

    /// The order of evaluation [default: dfs if that works]
    #[arg(long, ignore_case = true)]
    order: Option<OrderName>,

    /// Show only these parts of the result
    #[arg(long, value_name = "PART", value_delimiter = ',', ignore_case = true)]
    only: Vec<PartName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum OrderName {
    /// One depth-first pass, from left to right
    Dfs,
    /// Each attribute after all attributes that it depends on
    Dependency,
}

#[derive(Clone, Copy, ValueEnum)]
enum PartName {
    Class,
    Tree,
    Graph,
    Order,
    Trace,
    Descent,
    Result,
}

impl EvalDefinitionCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let file = session.open(&self.path)?;
        let definition = &session.read_definition(file)?;
        let scan = |input: String| session.scan(&definition.grammar, &input, self.tokens);
        let input = self.input.map(scan).transpose()?;

        // Classifying the definition tests all possible trees, which can exceed the limit. The tree
        // of one input can still be evaluated.
        let class = match SddClass::of(definition, &session.limits) {
            Ok(class) => Some(class),
            Err(refusal) if input.is_none() => return Err(refusal.into()),
            Err(refusal) => {
                session.remarks.push(format!("the class is not known, since {refusal}"));
                None
            }
        };
        let order = self.order.map(|name| match name {
            OrderName::Dfs => Order::DepthFirst,
            OrderName::Dependency => Order::Dependency,
        });
        let asks_for_parser =
            self.only.iter().any(|it| matches!(it, PartName::Trace | PartName::Descent));
        let is_one_pass = matches!(class, Some(SddClass::SAttributed | SddClass::LAttributed(_)));
        if asks_for_parser && !(input.is_some() && is_one_pass) {
            let remark =
                "a parser's steps need an input, and an S-attributed or L-attributed definition";
            session.remarks.push(remark.into());
        }
        let (method, limits) = (session.flags.method.unwrap_or_default(), &session.limits);
        let run = input.as_ref().map(|input| run(definition, method, input, order, limits));
        let (run, sources) = (run.transpose()?, &session.sources);
        let view = EvalView {
            definition,
            sources,
            limits: *limits,
            class: class.as_ref(),
            run: input.as_ref().zip(run.as_ref()),
        };

        let parts = self.only.iter().map(|name| match name {
            PartName::Class => EvalPart::Class,
            PartName::Tree => EvalPart::Tree,
            PartName::Graph => EvalPart::Graph,
            PartName::Order => EvalPart::Order,
            PartName::Trace => EvalPart::Trace,
            PartName::Descent => EvalPart::Descent,
            PartName::Result => EvalPart::Result,
        });
        // By default the method chooses which of the two parsers is shown.
        let other_parser = if method == Method::Ll1 { EvalPart::Trace } else { EvalPart::Descent };
        let usual = EvalPart::ALL.into_iter().filter(|&part| part != other_parser);
        let parts: Vec<EvalPart> =
            if self.only.is_empty() { usual.collect() } else { parts.collect() };
        let errors = view.errors();
        let text = session.answer(|| view.document(&parts), || view.json()).map(|it| it.text);
        let succeeds = !has_errors(&errors);
        session.diagnostics.extend(errors);
        // After an error there may be nothing to draw. That is not reported as a usage error.
        Ok(GrammarOutput {
            text: if succeeds { text? } else { text.unwrap_or_default() },
            succeeds,
        })
    }
}
