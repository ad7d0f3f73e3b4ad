//! The `ublc grammar eval` command, which evaluates a syntax-directed definition.

use std::path::PathBuf;

use clap::ValueEnum;
use ublc_source::has_errors;
use ublc_workbench::sdd::class::SddClass;
use ublc_workbench::sdd::order::Order;
use ublc_workbench::sdd::run::run;
use ublc_workbench::tables::method::Method;
use ublc_workbench::view::eval::{CLASS_OUTLINE, EvalPart, EvalView, OUTLINE};

use super::{GrammarOutput, GrammarSession};
use crate::cli::Failure;
use crate::cli::output::OutputFormat;
use crate::cli::parts::{OverlayFlag, PartFlags, offer};

/// Classify a syntax-directed definition, and compute the attributes of an input
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ublc grammar eval examples/definitions/ast.sdd '1 + 2 + 3'\n  \
    ublc grammar eval examples/definitions/binary.sdd 10.1 --only graph --format svg"
)]
#[command(mut_arg("only", offer(&[&OUTLINE])), mut_arg("overlays", |it| it.requires("input")))]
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

    #[command(flatten)]
    parts: PartFlags,

    #[command(flatten)]
    overlays: OverlayFlag,
}

#[derive(Clone, Copy, ValueEnum)]
enum OrderName {
    /// One depth-first pass, from left to right
    Dfs,
    /// Each attribute after all attributes that it depends on
    Dependency,
}

impl EvalDefinitionCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let format = session.flags.format;
        let has_overlays = self.overlays.is_set(format)?;
        let selection =
            self.parts.select(if self.input.is_some() { &OUTLINE } else { &CLASS_OUTLINE })?;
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
            !selection.only.is_empty() && (selection.has("trace") || selection.has("descent"));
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

        // By default the method chooses which of the two parsers is shown.
        let other_parser = if method == Method::Ll1 { EvalPart::Trace } else { EvalPart::Descent };
        let is_shown = |&part: &EvalPart| match part {
            // With no input, only a circular definition has a graph, so it would tell the class.
            EvalPart::Graph if input.is_none() && selection.is_blank => false,
            _ if selection.only.is_empty() => part != other_parser,
            _ => selection.has(part.name()),
        };
        let parts: Vec<EvalPart> = EvalPart::ALL.into_iter().filter(is_shown).collect();
        let errors = view.errors();
        let text = match has_overlays {
            true => OutputFormat::write_steps(view.overlays()),
            false => {
                format.write_parts(selection, || Ok(view.document(&parts)), || Ok(view.json()))
            }
        };
        let succeeds = !has_errors(&errors);
        session.diagnostics.extend(errors);
        // After an error there may be nothing to draw. That is not reported as a usage error.
        Ok(GrammarOutput {
            text: if succeeds { text? } else { text.unwrap_or_default() },
            succeeds,
        })
    }
}
