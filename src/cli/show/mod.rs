//! The `ublc show` command, which prints the result of one stage of the compiler.

mod rom;
mod stages;
mod unknown;

use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use ublc_attributes::{AttributeId, Rules};
use ublc_backend::ir::OptimisationPass;
use ublc_document::ViewDocument;
use ublc_document::json::Json;
use ublc_document::parts::{Outline, Selection};
use ublc_source::{Sources, has_errors};

use super::flags::{CompileFlags, Settings};
use super::input::{InputFile, InputKind, KindFlag};
use super::output::{self, OutputFormat};
use super::parts::{OverlayFlag, PartFlags, offer};
use super::{Failure, Reporter};
use crate::dialect::Dialect;
use crate::driver::{CompileInput, Language, Level};
use crate::syntax::Unit;
use crate::view;
use crate::view::fit::fit;
use crate::view::rules::RulesView;
use stages::StageRunner;

/// If the output has more lines than this, a note suggests `--act`. So many lines are hard to read
/// in a terminal.
const MANY_LINES: usize = 1000;

/// Show one stage of the compiler at work on a program or an expression
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ublc show trace -e 'a + b * c'\n  \
    ublc show ast examples/primes.ubl --act separator --format svg > ast.svg\n  \
    ublc show attrs -e '1 + getc()' --attr expected_type,actual_type\n  \
    ublc show cfg examples/primes.ubl --act main --after promote\n  \
    ublc show tal -O0 examples/primes.ubl\n  \
    ublc show dis game.rom")]
#[command(mut_arg("only", offer(&Stage::outlines())))]
pub struct ShowCommand {
    stage: Stage,

    /// A .ubl file, or - for standard input; `dis` also takes a .tal or a .rom
    #[arg(conflicts_with = "expression")]
    file: Option<PathBuf>,

    /// One expression, in place of FILE
    #[arg(short, long, value_name = "EXPR", allow_hyphen_values = true)]
    expression: Option<String>,

    /// Only this act; one in a module is `module.name`
    #[arg(long, value_name = "NAME", conflicts_with = "expression")]
    act: Option<String>,

    /// How to write the result
    #[arg(long, default_value = "text")]
    format: OutputFormat,

    /// Show everything: do not fold chains in a parse tree, shorten pictures, or limit the file's
    /// length
    #[arg(long)]
    full: bool,

    /// For `ast`: the source, fully bracketed
    #[arg(long, conflicts_with = "binary")]
    parens: bool,

    /// For `ast`: as first child and next sibling
    #[arg(long)]
    binary: bool,

    /// For `attrs` and `rules`: only these attributes, or `all`
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    attr: Vec<String>,

    /// For `rules`: the file itself, which `--attributes` takes
    #[arg(long, conflicts_with_all = ["attr", "format", "parts"])]
    source: bool,

    /// For `cfg`: stop after this pass has run once on each act
    #[arg(long, value_name = "PASS", value_parser = pass_parser())]
    after: Option<OptimisationPass>,

    #[command(flatten)]
    parts: PartFlags,

    #[command(flatten)]
    overlays: OverlayFlag,

    #[command(flatten)]
    kind: KindFlag,

    #[command(flatten)]
    flags: CompileFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Stage {
    /// What the lexer gives the parser
    Tokens,
    /// Each shift and reduce, with both stacks and the action that ran
    Trace,
    /// The parse tree
    Tree,
    /// The abstract syntax tree
    Ast,
    /// The symbol tables, where each name is stored, and the constant pool
    Symbols,
    /// The annotated tree, with dependencies and the order of evaluation
    Attrs,
    /// UBL's attribute grammar; it takes no FILE
    Rules,
    /// Basic blocks of three-address code
    Cfg,
    /// The Uxntal, under its source lines
    Tal,
    /// Addresses, bytes and instructions
    Dis,
}

impl Stage {
    fn outline(self) -> &'static Outline {
        match self {
            Stage::Tokens => &view::tokens::OUTLINE,
            Stage::Trace => &view::trace::OUTLINE,
            Stage::Tree => &view::tree::OUTLINE,
            Stage::Ast => &view::ast::OUTLINE,
            Stage::Symbols => &view::symbols::OUTLINE,
            Stage::Attrs => &view::attrs::OUTLINE,
            Stage::Rules => &view::rules::OUTLINE,
            Stage::Cfg => &view::cfg::OUTLINE,
            Stage::Tal => &Outline { parts: &[], given: &[] },
            Stage::Dis => &view::dis::OUTLINE,
        }
    }

    fn outlines() -> Vec<&'static Outline> {
        Stage::value_variants().iter().map(|stage| stage.outline()).collect()
    }
}

fn pass_parser() -> impl TypedValueParser<Value = OptimisationPass> {
    let values = OptimisationPass::ALL
        .iter()
        .map(|pass| PossibleValue::new(pass.name()).help(pass.purpose()));
    let named =
        |name: String| OptimisationPass::ALL.iter().copied().find(|pass| pass.name() == name);
    PossibleValuesParser::new(values).map(move |name| named(name).expect("it was a possible value"))
}

impl ShowCommand {
    pub fn execute(self, reporter: &mut Reporter) -> Result<u8, Failure> {
        let settings = self.flags.settings()?;
        self.check_flags(&settings)?;
        let changes = settings.changes(reporter)?;
        let language = changes.language();
        let attributes = self.attributes(language.rules())?;
        let mut sources = Sources::default();
        let (file, unit) = match (&self.file, &self.expression) {
            (None, None) if self.source => {
                return output::print(&language.rules().source()).map(|()| 0);
            }
            (None, None) if self.stage == Stage::Rules => {
                let view = RulesView { rules: language.rules(), attributes: attributes.as_deref() };
                return self.print(reporter, || view.document(), || view.json()).map(|()| 0);
            }
            _ if self.stage == Stage::Rules => {
                let text = "`show rules` takes no program; `show attrs` applies the rules to one";
                return Err(Failure::usage(text.into()));
            }
            (None, None) => return Err(Failure::usage("give a FILE, or `-e EXPR`".into())),
            (None, Some(text)) => (sources.add("<expression>", text), Unit::Expression),
            (Some(path), _) => match InputFile::new(path, &self.kind)? {
                input if input.kind == InputKind::Ubl => {
                    (input.read_source(&settings.disk, &mut sources)?, Unit::File)
                }
                input if self.stage == Stage::Dis => {
                    return self.disassemble(&input, &settings.disk, reporter);
                }
                input => {
                    let path = input.path.display();
                    return Err(Failure::usage(format!(
                        "`{path}` is not UBL, so only `show dis` takes it"
                    )));
                }
            },
        };

        let is_watched =
            unit == Unit::Expression || matches!(self.stage, Stage::Trace | Stage::Tree);
        let own = (is_watched && language.dialect.is_none()).then(Dialect::ubl);
        let language = Language { dialect: language.dialect.or(own.as_ref()), ..language };
        if unit == Unit::Expression && !language.dialect.is_some_and(Dialect::has_expressions) {
            let text = "`-e` needs a grammar in which an `Expression` can be followed by `;`";
            return Err(Failure::usage(text.into()));
        }
        let mut runner = StageRunner {
            show: &self,
            subject: CompileInput { loader: &settings.disk, file, language, unit },
            options: &settings.options,
            attributes: attributes.as_deref(),
            reporter,
            diagnostics: Vec::new(),
        };
        let printed = runner.run(&mut sources);
        // The messages come last, where a long result does not push them off the screen.
        runner.reporter.report(&runner.diagnostics, &sources);
        printed.map(|()| has_errors(&runner.diagnostics).into())
    }

    fn check_flags(&self, settings: &Settings) -> Result<(), Failure> {
        let stage = self.stage;
        let faults = [
            (self.parens && stage != Stage::Ast, "`--parens` is for `show ast`"),
            (self.binary && stage != Stage::Ast, "`--binary` is for `show ast`"),
            (
                !self.attr.is_empty() && !matches!(stage, Stage::Attrs | Stage::Rules),
                "`--attr` is for `show attrs` and `show rules`",
            ),
            (self.source && stage != Stage::Rules, "`--source` is for `show rules`"),
            (self.act.is_some() && stage == Stage::Rules, "`show rules` has no acts"),
            (
                stage == Stage::Tal && (self.parts.blank || !self.parts.only.is_empty()),
                "`show tal` has no parts for `--only` or `--blank`; `show dis` has",
            ),
            (
                self.overlays.is_set(self.format)? && !matches!(stage, Stage::Trace | Stage::Attrs),
                "`--overlays` is for `show trace` and `show attrs`",
            ),
            (self.after.is_some() && stage != Stage::Cfg, "`--after` is for `show cfg`"),
            (
                self.after.is_some() && settings.options.level == Level::O0,
                "`-O0` runs no pass, so `--after` needs `-O2` or `-Os`",
            ),
        ];
        match faults.into_iter().find(|fault| fault.0) {
            Some((_, text)) => Err(Failure::usage(text.into())),
            None => self.selection().map(drop),
        }
    }

    fn selection(&self) -> Result<Selection<'_>, Failure> {
        self.parts.select(self.stage.outline())
    }

    /// Returns the attributes that `--attr` names, or `None` without that flag.
    fn attributes(&self, rules: &Rules) -> Result<Option<Vec<AttributeId>>, Failure> {
        let mut chosen = Vec::new();
        for name in &self.attr {
            match rules.attribute(name) {
                Some(attribute) => chosen.push(attribute),
                None if name == "all" => chosen.extend(rules.attributes().indices()),
                None => {
                    let names: Vec<&str> = rules.attributes().iter().map(|it| &*it.name).collect();
                    return Err(unknown::attribute(name, &names));
                }
            }
        }
        Ok((!chosen.is_empty()).then_some(chosen))
    }

    fn is_picture(&self) -> bool {
        matches!(self.format, OutputFormat::Dot | OutputFormat::Svg | OutputFormat::Latex)
    }

    /// Returns whether the format cannot hold headings or plain lines.
    fn is_flat(&self) -> bool {
        matches!(self.format, OutputFormat::Dot | OutputFormat::Svg | OutputFormat::Csv)
    }

    fn print(
        &self,
        reporter: &mut Reporter,
        document: impl FnOnce() -> ViewDocument,
        json: impl FnOnce() -> Json,
    ) -> Result<(), Failure> {
        let (mut notes, selection) = (Vec::new(), self.selection()?);
        let fitted = || {
            let mut document = selection.document(document());
            if self.is_picture() {
                notes = fit(&mut document, self.full, self.format != OutputFormat::Dot);
            }
            Ok(document)
        };
        let text = self.format.write(fitted, || Ok(selection.json(json())))?;
        let is_long = self.format == OutputFormat::Text && text.lines().count() > MANY_LINES;
        output::print(&text)?;
        notes.iter().for_each(|note| reporter.remark(note));
        if !notes.is_empty() && !self.full {
            reporter.remark("`--full` draws as much as it can");
        }
        if (is_long || !notes.is_empty()) && self.act.is_none() && self.file.is_some() {
            reporter.remark("`--act NAME` shows one act");
        }
        Ok(())
    }
}
